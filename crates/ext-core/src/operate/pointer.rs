//! What the mouse does: click, hover, drag and scroll.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::Deserialize;

use super::fields::DescribeKeyboard;
use super::{Operator, Space, Spot};
use crate::driver::actionable::{Element, Purpose, WheelPoint, refusal};
use crate::driver::effects::Watch;
use crate::driver::input::{Button, Click, Point};
use crate::driver::keyboard::click_modifiers;
use crate::driver::{Frame, Script, Tab};
use crate::page::dom::Key;
use crate::page::field::Field;
use crate::page::look::looks;
use crate::{Error, Kind, Result};

/// In pixels.
pub const DEFAULT_SCROLL: u32 = 600;
/// Libraries start a drag at the first move past a few pixels, and look for a target in later ones.
const DRAG_MOVES: u32 = 6;
const DRAG_START_PX: f64 = 8.0;
/// How long a list may want the button held before it lets go of a row.
const HOLD_MS: u32 = 1_100;
/// How long its rows may take to make room. They ignore the pointer meanwhile.
const SHIFT_MS: u32 = 450;

looks! { in Script::ACTING;
    struct Centre { key: Key } = centre -> ();
    struct PlaceOf { key: Key } = placeOf -> Option<Vec<f64>>;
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

/// A spot on the live page.
enum Located {
    Element(Box<Element>),
    Pixel(Point, Vec<Frame>),
}

impl Located {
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

    async fn place(&self) -> Option<Vec<f64>> {
        let Self::Element(element) = self else { return None };
        element.frame.look(PlaceOf { key: element.key }).await.ok()?
    }

    fn frames(&self) -> Vec<Frame> {
        match self {
            Self::Element(element) => element.frames(),
            Self::Pixel(_, frames) => frames.clone(),
        }
    }
}

impl std::fmt::Display for Located {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Element(element) => element.fmt(formatter),
            Self::Pixel(Point { x, y }, _) => write!(formatter, "the viewport at {x:.0},{y:.0}"),
        }
    }
}

/// Moves the pointer to an element, and gets ready for the press. Chrome delivers a move only with
/// the next frame, so that wait is used. A user's tab has no rules until the watch stands.
async fn approach(element: &Element, point: Point) -> Result<Watch> {
    let tab = element.tab();
    let watching = Watch::over(tab, element.frames());
    if tab.is_borrowed() {
        let watch = watching.await?;
        return tab.hover(point).await.map(|()| watch);
    }
    try_join(tab.hover(point), watching).await.map(|((), watch)| watch)
}

impl Operator<'_> {
    async fn target(&mut self, spot: &Spot) -> Result<(Tab, Located)> {
        let tab = self.tab().await?;
        let Spot::Pixel(point, space) = *spot else {
            return Ok((tab, Located::Element(Box::new(self.element(spot, |_| true).await?))));
        };
        let frames = self.all_frames(&tab).await?;
        let point = match space {
            Space::Screenshot => self.in_viewport(point)?,
            Space::Viewport => {
                let viewport = super::view::describe(&frames[0]).await?.2;
                scaled(point, (1.0, viewport.width, viewport.height))?
            }
        };
        Ok((tab, Located::Pixel(point, frames)))
    }

    /// Where a point of the latest screenshot lies.
    pub(super) fn in_viewport(&self, point: Point) -> Result<Point> {
        let none = || {
            Error::invalid("there is no screenshot to take the point from", "Call browser_snapshot first.")
        };
        scaled(point, self.state.picture.ok_or_else(none)?)
    }

    pub(super) async fn click(&mut self, spot: &Spot, mut click: Click) -> Result<()> {
        let (tab, target) = self.target(spot).await?;
        let verb = match (click.button, click.double) {
            (Button::Left, false) => "Clicked",
            (Button::Left, true) => "Double-clicked",
            _ => "Right-clicked",
        };
        if click.modifiers != 0 {
            click.modifiers = click_modifiers(click.modifiers, tab.top().look(DescribeKeyboard).await?.mac);
        }
        let done = format!("{verb} {target}.");
        let effects = match &target {
            Located::Element(element) => {
                let described = async {
                    let field = element.field().await?;
                    refuse_native_popup(&field, element).map(|()| field)
                };
                let (before, point) = try_join(described, element.aim(Purpose::Click)).await?;
                let watch = approach(element, point).await?;
                let sent = element.click_under_pointer(point, click).await;
                let effects = self.conclude(watch, sent, done).await?;
                if !effects.interrupted && (click.button, click.double) == (Button::Left, false) {
                    check_toggled(&before, element).await?;
                }
                effects
            }
            Located::Pixel(point, frames) => {
                let watch = Watch::over(&tab, frames.clone()).await?;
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

    pub(super) async fn hover(&mut self, spot: &Spot) -> Result<()> {
        let (tab, target) = self.target(spot).await?;
        let point = target.aim(Purpose::Point).await?;
        let watch = Watch::over(&tab, target.frames()).await?;
        let sent = target.point_at(&tab, point, Purpose::Point).await.map(drop);
        self.conclude(watch, sent, format!("The pointer is over {target}.")).await.map(drop)
    }

    pub(super) async fn drag(&mut self, from: &Spot, to: &Spot) -> Result<()> {
        let ((tab, from), (_, to)) = (self.target(from).await?, self.target(to).await?);
        // Refuse a target that is out of reach before anything is picked up.
        let planned = to.aim(Purpose::Point).await?;
        let start = from.aim(Purpose::Click).await?;
        let place = from.place().await;
        let watch = Watch::over(&tab, self.all_frames(&tab).await?).await?;
        let sent = async {
            let mut drag = tab.pick_up(from.point_at(&tab, start, Purpose::Click).await?).await?;
            if let Located::Element(element) = &from
                && !element.took_press().await?
            {
                return Err(refusal(format!("{element} moved away as it was picked up"), "Try again."));
            }
            watch.rest(HOLD_MS).await?;
            let toward = |from: f64, to: f64| from + DRAG_START_PX.copysign(to - from);
            drag.move_to(Point { x: toward(start.x, planned.x), y: toward(start.y, planned.y) }).await?;
            watch.rest(SHIFT_MS).await?;
            // Reaching the source may have scrolled the target away.
            let end = to.aim(Purpose::Point).await?;
            for step in 1..=DRAG_MOVES {
                let between =
                    |from: f64, to: f64| from + (to - from) * f64::from(step) / f64::from(DRAG_MOVES);
                drag.move_to(Point { x: between(start.x, end.x), y: between(start.y, end.y) }).await?;
                watch.rest(SHIFT_MS).await?;
            }
            drag.drop_at(end).await
        };
        let sent = sent.await;
        let effects = self.conclude(watch, sent, format!("Dragged {from} to {to}.")).await?;
        if effects.any && !effects.interrupted && place.is_some() && from.place().await == place {
            self.note(format!("{from} itself is still where it was."));
        }
        self.note_if_unchanged(effects.any);
        Ok(())
    }

    /// Turns the wheel over a pane, a point or the page. Any other element is brought to the middle.
    pub(super) async fn scroll(
        &mut self,
        spot: Option<&Spot>,
        direction: Direction,
        amount: u32,
    ) -> Result<()> {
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
            None => frames[0].look(WheelPoint { sideways: down == 0.0 }).await?,
            Some(spot) => match self.target(spot).await?.1 {
                Located::Element(element) if !self.state.ids.find(&element.to_string())?.scrolls => {
                    let watch = Watch::over(&tab, frames).await?;
                    let sent = element.frame.look(Centre { key: element.key }).await;
                    return self.conclude(watch, sent, format!("{element} is in view.")).await.map(drop);
                }
                target => target.aim(Purpose::Point).await?,
            },
        };
        let watch = Watch::over(&tab, frames).await?.expecting_scroll();
        let sent = tab.wheel(point, across, down).await;
        let position = self.notes.len();
        let effects = self.conclude(watch, sent, "Scrolled.".into()).await?;
        if !effects.scrolled && !effects.interrupted {
            self.notes[position] = "Nothing moved: this is the end, or nothing scrolls that way here.".into();
        }
        Ok(())
    }
}

/// Takes a point from a picture of this scale and size to the viewport.
fn scaled(Point { x, y }: Point, (scale, width, height): (f64, u32, u32)) -> Result<Point> {
    if x >= f64::from(width) || y >= f64::from(height) {
        let message = format!("the point {x},{y} lies outside the {width}x{height} picture");
        return Err(Error::invalid(message, "Scroll first, or use an element id."));
    }
    Ok(Point { x: x * scale, y: y * scale })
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
