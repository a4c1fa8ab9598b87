//! What the mouse does: click, hover, drag and scroll.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::effects::Watch;
use super::{Operator, SCRIPT};
use crate::driver::actionable::{Element, Purpose, refusal};
use crate::driver::input::{Button, Click, Point};
use crate::driver::{Frame, Tab};
use crate::page::field::Field;
use crate::{Error, Kind, Result};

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

    async fn point_at(&self, tab: &Tab, point: Point, purpose: Purpose) -> Result<Point> {
        match self {
            Self::Element(element) => element.point_at(point, purpose).await,
            Self::Pixel(..) => tab.hover(point).await.map(|()| point),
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
        let click = Click { button, double: times > 1, modifiers: 0 };
        let done = format!("{verb} {target}.");
        let effects = match &target {
            Target::Element(element) => {
                let before = element.field().await?;
                refuse_native_popup(&before, element)?;
                let point = element.aim(Purpose::Click).await?;
                let watch = Watch::over(self.call, &tab, element.frames()).await?;
                let sent = element.click(point, click).await;
                let effects = self.conclude(watch, sent, done).await?;
                if !effects.interrupted && (button, times) == (Button::Left, 1) {
                    check_toggled(&before, element).await?;
                }
                effects
            }
            Target::Pixel(point, frames) => {
                let watch = Watch::over(self.call, &tab, frames.clone()).await?;
                let sent = tab.click_with(*point, click).await;
                self.conclude(watch, sent, done).await?
            }
        };
        self.note_if_unchanged(effects.any);
        Ok(())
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
        let sent = target.point_at(&tab, point, Purpose::Point).await.map(drop);
        self.conclude(watch, sent, format!("The pointer is over {target}.")).await.map(drop)
    }

    pub async fn drag(&mut self, from: &Spot, to: &Spot) -> Result<()> {
        let ((tab, from), (_, to)) = (self.target(from).await?, self.target(to).await?);
        // Refuse a target that is out of reach before anything is picked up.
        let planned = to.aim(Purpose::Point).await?;
        let start = from.aim(Purpose::Click).await?;
        let watch = Watch::over(self.call, &tab, self.all_frames(&tab).await?).await?;
        let sent = async {
            let mut drag = tab.pick_up(from.point_at(&tab, start, Purpose::Click).await?).await?;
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
                Target::Element(element) if !matches!(spot, Spot::Element(id) if self.desk.ids.find(id)?.is_pane) =>
                {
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

/// These open a window of Chrome's own, which the agent cannot see and the user would.
fn refuse_native_popup(field: &Field, element: &Element) -> Result<()> {
    match field.kind.as_str() {
        "select" => Err(refusal(format!("{element} is a native select"), "Use browser_select.")),
        "color" => Err(refusal(
            format!("{element} is a colour picker"),
            "Use browser_type with a value such as #ff8800.",
        )),
        _ => Ok(()),
    }
}

/// Checks that a click changed a checkbox, or left a radio button on.
async fn check_toggled(before: &Field, element: &Element) -> Result<()> {
    let wanted = match before.kind.as_str() {
        "checkbox" => !before.checked,
        "radio" => true,
        _ => return Ok(()),
    };
    match element.field().await {
        Ok(now) if now.checked != wanted => {
            let message = format!("{element} was clicked, but the page did not let its state change");
            Err(Error::new(Kind::NoEffect, message, "Take a browser_snapshot to see why."))
        }
        _ => Ok(()),
    }
}
