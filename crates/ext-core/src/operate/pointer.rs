//! What the mouse does: click, hover, drag and scroll.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::actionable::{Element, Purpose};
use super::effects::Watch;
use super::fields::Field;
use super::{Operator, SCRIPT};
use crate::driver::input::{Button, Point};
use crate::driver::{Frame, Tab};
use crate::{Error, Kind, Result};

/// How often a press that the page shifted away from is aimed anew. None of those reached the page.
const PRESS_TRIES: usize = 3;
/// Libraries start a drag at the first move past a few pixels, and look for a target in later ones.
const DRAG_MOVES: u32 = 6;
const DRAG_START_PX: f64 = 8.0;

/// What the pointer is sent to.
pub enum Spot {
    Element(String),
    Pixel(Point, Space),
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    #[default]
    Screenshot,
    Viewport,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    #[default]
    Down,
    Left,
    Right,
}

impl Spot {
    /// Reads the arguments that name a spot, if any do.
    pub fn optional(
        element_id: Option<String>,
        x: Option<f64>,
        y: Option<f64>,
        space: Space,
    ) -> Result<Option<Self>> {
        match (element_id, x, y) {
            (None, None, None) => Ok(None),
            (Some(id), None, None) => Ok(Some(Self::Element(id))),
            (None, Some(x), Some(y)) => Ok(Some(Self::Pixel(Point { x, y }, space))),
            _ => Err(Self::unclear()),
        }
    }

    pub fn required(
        element_id: Option<String>,
        x: Option<f64>,
        y: Option<f64>,
        space: Space,
    ) -> Result<Self> {
        Self::optional(element_id, x, y, space)?.ok_or_else(Self::unclear)
    }

    fn unclear() -> Error {
        Error::invalid("the target is not clear", "Pass either an element id, or both x and y.")
    }
}

/// A spot on the live page.
enum Target {
    Element(Box<Element>),
    Pixel(Point, Vec<Frame>),
}

impl Target {
    async fn aim(&self, purpose: Purpose) -> Result<Point> {
        match self {
            Self::Element(element) => element.aim(purpose).await,
            Self::Pixel(point, _) => Ok(*point),
        }
    }

    fn frames(&self) -> Vec<Frame> {
        match self {
            Self::Element(element) => element.frames(),
            Self::Pixel(_, frames) => frames.clone(),
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Element(element) => element.fmt(formatter),
            Self::Pixel(Point { x, y }, _) => write!(formatter, "the viewport at {x:.0},{y:.0}"),
        }
    }
}

impl Operator<'_> {
    async fn target(&mut self, spot: &Spot) -> Result<(Tab, Target)> {
        let tab = self.tab().await?;
        let (point, space) = match spot {
            Spot::Element(id) => return Ok((tab, Target::Element(Box::new(self.element(id).await?)))),
            Spot::Pixel(point, space) => (point, space),
        };
        let frames = self.all_frames(&tab).await?;
        let (scale, width, height) = match space {
            Space::Screenshot => self.desk.picture.ok_or_else(|| {
                Error::invalid(
                    "there is no screenshot to take the point from",
                    "Call browser_snapshot first.",
                )
            })?,
            Space::Viewport => {
                let viewport = super::view::describe(&frames[0]).await?.2;
                (1.0, viewport.width, viewport.height)
            }
        };
        if point.x >= f64::from(width) || point.y >= f64::from(height) {
            let message =
                format!("the point {},{} lies outside the {width}x{height} picture", point.x, point.y);
            return Err(Error::invalid(message, "Scroll first, or use an element id."));
        }
        Ok((tab, Target::Pixel(Point { x: point.x * scale, y: point.y * scale }, frames)))
    }

    pub async fn click(&mut self, spot: &Spot, button: Button, times: u8) -> Result<()> {
        let (tab, target) = self.target(spot).await?;
        let verb = match (button, times) {
            (Button::Left, 1) => "Clicked",
            (Button::Left, _) => "Double-clicked",
            _ => "Right-clicked",
        };
        let done = format!("{verb} {target}.");
        let effects = match &target {
            Target::Element(element) => {
                let before = Field::of(element).await?;
                before.refuse_native_popup(element)?;
                let (watch, sent) = self.press(element, button, times).await?;
                let effects = self.conclude(watch, sent, done).await?;
                if !effects.interrupted && (button, times) == (Button::Left, 1) {
                    before.check_toggled(element).await?;
                }
                effects
            }
            Target::Pixel(point, frames) => {
                let watch = Watch::over(self.call, &tab, frames.clone()).await?;
                let sent = tab.click_with(*point, button, times).await;
                self.conclude(watch, sent, done).await?
            }
        };
        self.note_if_unchanged(effects.any);
        Ok(())
    }

    /// Clicks an element, making sure that the press lands on it and on nothing else.
    pub(super) async fn press(
        &self,
        element: &Element,
        button: Button,
        times: u8,
    ) -> Result<(Watch, Result<()>)> {
        for _ in 0..PRESS_TRIES {
            let point = element.aim(Purpose::Click).await?;
            let watch = Watch::over(self.call, &element.tab, element.frames()).await?;
            element.call::<()>("guardPress", &[]).await?;
            let sent = element.tab.click_with(point, button, times).await;
            // A document that cannot answer has been left or blocked by the click.
            let outcome = element.framed.frame.call::<Option<String>>(SCRIPT, "pressOutcome", json!([]));
            let left = element.tab.when(|state| (sent.is_err() || state.navigating).then_some(Ok(None)));
            match crate::chrome::clock::either(left, outcome).await.ok().flatten().as_deref() {
                Some("swallowed") => continue,
                Some("unseen") => {
                    let message = format!("the click was sent, but {element} did not receive it");
                    return Err(Error::new(
                        Kind::NoEffect,
                        message,
                        "Take a browser_snapshot before you try again.",
                    ));
                }
                _ => return Ok((watch, sent)),
            }
        }
        let message =
            format!("something covers {element} whenever the pointer comes to it; nothing was done");
        Err(Error::new(Kind::Covered, message, "Take a browser_snapshot to see what it is."))
    }

    pub(super) fn note_if_unchanged(&mut self, changed: bool) {
        if !changed {
            self.note("No effect was seen on the page.");
        }
    }

    pub async fn hover(&mut self, spot: &Spot) -> Result<()> {
        let (tab, target) = self.target(spot).await?;
        let point = target.aim(Purpose::Point).await?;
        let watch = Watch::over(self.call, &tab, target.frames()).await?;
        let sent = tab.hover(point).await;
        self.conclude(watch, sent, format!("The pointer is over {target}.")).await.map(drop)
    }

    pub async fn drag(&mut self, from: &Spot, to: &Spot) -> Result<()> {
        let ((tab, from), (_, to)) = (self.target(from).await?, self.target(to).await?);
        // Refuse a target that is out of reach before anything is picked up.
        let planned = to.aim(Purpose::Point).await?;
        let start = from.aim(Purpose::Click).await?;
        let watch = Watch::over(self.call, &tab, self.all_frames(&tab).await?).await?;
        let sent = async {
            let mut drag = tab.pick_up(start).await?;
            let toward = |from: f64, to: f64| from + DRAG_START_PX.copysign(to - from);
            drag.move_to(Point { x: toward(start.x, planned.x), y: toward(start.y, planned.y) }).await?;
            // Reaching the source may have scrolled the target away.
            let end = to.aim(Purpose::Point).await?;
            for step in 1..=DRAG_MOVES {
                let between =
                    |from: f64, to: f64| from + (to - from) * f64::from(step) / f64::from(DRAG_MOVES);
                drag.move_to(Point { x: between(start.x, end.x), y: between(start.y, end.y) }).await?;
            }
            drag.drop_at(end).await
        };
        let sent = sent.await;
        let effects = self.conclude(watch, sent, format!("Dragged {from} to {to}.")).await?;
        self.note_if_unchanged(effects.any);
        Ok(())
    }

    /// Turns the wheel over a pane, a point or the page. Any other element is brought to the middle.
    pub async fn scroll(&mut self, spot: Option<&Spot>, direction: Direction, amount: u32) -> Result<()> {
        let amount = f64::from(amount);
        let (across, down) = match direction {
            Direction::Up => (0.0, -amount),
            Direction::Down => (0.0, amount),
            Direction::Left => (-amount, 0.0),
            Direction::Right => (amount, 0.0),
        };
        let tab = self.tab().await?;
        let frames = self.all_frames(&tab).await?;
        let point = match spot {
            None => frames[0].call(SCRIPT, "wheelPoint", json!([down == 0.0])).await?,
            Some(spot) => match self.target(spot).await?.1 {
                Target::Element(element) if !element.address.is_pane => {
                    let watch = Watch::over(self.call, &tab, frames).await?;
                    let sent = element.call::<()>("centre", &[]).await;
                    return self.conclude(watch, sent, format!("{element} is in view.")).await.map(drop);
                }
                target => target.aim(Purpose::Point).await?,
            },
        };
        let watch = Watch::over(self.call, &tab, frames).await?.expecting_scroll();
        let sent = tab.wheel(point, across, down).await;
        let position = self.notes.len();
        let effects = self.conclude(watch, sent, "Scrolled.".into()).await?;
        if !effects.scrolled && !effects.interrupted {
            self.notes[position] = "Nothing moved: this is the end, or nothing scrolls that way here.".into();
        }
        Ok(())
    }
}
