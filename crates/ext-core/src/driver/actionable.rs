//! An element that input can be sent to: whether it still means the same, and a point that reaches it.

use serde::{Deserialize, Serialize};

use super::input::{Click, Point};
use super::{Frame, Framed, Next, Rule, Script, Tab};
use crate::chrome::clock;
use crate::page::analysis::Job;
use crate::page::dom::Key;
use crate::page::look::looks;
use crate::page::outline::{Fingerprint, Scope};
use crate::{Error, Kind, Result};

/// How long an element gets to become still, enabled and uncovered.
const READY_MS: u32 = 3_000;
const RETRY_MS: [u32; 4] = [0, 20, 50, 100];
/// The first tries leave the scroll position alone. The later ones get out from under sticky bars.
const ALIGNMENTS: [Option<&str>; 4] = [None, Some("center"), Some("end"), Some("start")];
/// How often a press that the page shifted away from is aimed anew. None of those reached the page.
const PRESS_TRIES: usize = 3;

looks! { in Script::ACTING;
    pub struct RecordControls { extent: Extent } = recordControls -> String;
    pub struct FocusKey = focusKey -> Option<Key>;
    pub struct FocusElement { key: Key } = focusElement -> bool;
    pub struct WheelPoint { sideways: bool } = wheelPoint -> Point;
    struct LettersShown { key: Key } = lettersShown -> Option<String>;
    struct TakeAim { key: Key, purpose: Purpose, align: Option<&'static str> } = aim -> Aim;
    struct Project { frame: Key, point: Point } = project -> Aim;
    struct ConfirmAim { presses: bool } = confirmAim -> Aim;
    struct PressOutcome = pressOutcome -> Option<Press>;
}

/// How much of a document is captured for its controls.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    View,
    Page,
    #[serde(untagged)]
    Element(Key),
}

impl From<&Scope> for Extent {
    fn from(scope: &Scope) -> Self {
        if *scope == Scope::Viewport { Self::View } else { Self::Page }
    }
}

pub struct Element {
    /// What errors call it.
    name: String,
    pub frame: Frame,
    pub key: Key,
    /// The frames around it, innermost first, each with the key of the frame element in it.
    outer: Vec<(Frame, Key)>,
    meaning: Meaning,
}

/// What an element must still be when the input is sent.
enum Meaning {
    Any,
    /// Its text, without white space.
    Letters(String),
    Listed(Framed, Fingerprint),
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Click,
    Focus,
    Point,
}

/// What the page's hit tests return. All but the first two are reasons to try again.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Aim {
    At(Point),
    Gone,
    Hidden,
    Disabled,
    Moving,
    Outside,
    Covered(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Press {
    Landed,
    Swallowed,
    Unseen,
}

impl std::fmt::Display for Element {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

/// The error for a name that no longer stands for what it did.
pub fn stale(name: impl std::fmt::Display, fate: &str) -> Error {
    let message = format!("{name} {fate}; nothing was done");
    Error::new(Kind::StaleElement, message, "Take a new browser_snapshot and use an id from it.")
}

pub fn refusal(message: String, hint: &str) -> Error {
    Error::new(Kind::NotActionable, format!("{message}; nothing was done"), hint)
}

impl Element {
    pub fn new(name: impl Into<String>, frame: Frame, key: Key) -> Self {
        Self { name: name.into(), frame, key, outer: Vec::new(), meaning: Meaning::Any }
    }

    /// An element of `frames[at]`, which must keep its fingerprint if it has one.
    pub fn in_frames(
        name: String,
        frames: &[Framed],
        at: usize,
        key: Key,
        fingerprint: Option<Fingerprint>,
    ) -> Self {
        let slots = std::iter::successors(frames[at].slot, |(parent, _)| frames[*parent].slot);
        Self {
            outer: slots.map(|(parent, key)| (frames[parent].frame.clone(), key)).collect(),
            meaning: fingerprint.map_or(Meaning::Any, |known| Meaning::Listed(frames[at].clone(), known)),
            ..Self::new(name, frames[at].frame.clone(), key)
        }
    }

    pub(super) fn showing(self, text: Option<&str>) -> Self {
        Self {
            meaning: text.map_or(Meaning::Any, |text| Meaning::Letters(text.split_whitespace().collect())),
            ..self
        }
    }

    pub fn tab(&self) -> &Tab {
        &self.frame.tab
    }

    /// Its own document and those around it.
    pub fn frames(&self) -> Vec<Frame> {
        [&self.frame].into_iter().chain(self.outer.iter().map(|(frame, _)| frame)).cloned().collect()
    }

    pub fn gone(&self) -> Error {
        stale(self, "is gone from the page")
    }

    pub async fn check_meaning(&self) -> Result<()> {
        match &self.meaning {
            Meaning::Any => Ok(()),
            Meaning::Letters(known) => match self.frame.look(LettersShown { key: self.key }).await? {
                Some(now) if now == *known => Ok(()),
                Some(_) => Err(stale(self, "shows another text now")),
                None => Err(self.gone()),
            },
            Meaning::Listed(framed, known) => {
                let (now, _): (Option<Fingerprint>, _) = framed
                    .examine(RecordControls { extent: Extent::Element(self.key) }, &Job::Identify)
                    .await?;
                match now.ok_or_else(|| self.gone())? {
                    now if known.matches(&now) => Ok(()),
                    now if now.name == known.name => {
                        Err(stale(self, &format!("now belongs to {:?}", now.row.unwrap_or_default())))
                    }
                    now => Err(stale(self, &format!("was {:?} and is now {:?}", known.name, now.name))),
                }
            }
        }
    }

    /// Scrolls the element into view, and waits until it is enabled and uncovered.
    pub async fn aim(&self, purpose: Purpose) -> Result<Point> {
        let point = self.await_ready(purpose, Pointer::Stays).await?;
        // Scrolling to it may have made a virtual list reuse the node.
        self.check_meaning().await.map(|()| point)
    }

    async fn await_ready(&self, purpose: Purpose, pointer: Pointer) -> Result<Point> {
        let patience = Patience { ends: clock::now() + f64::from(READY_MS), attempts: 0, blocked: 0 };
        let mut rule = Readiness { element: self, purpose, pointer, patience };
        // A slow page gets all its tries, so the limit here is only a backstop.
        self.point_of(self.tab().wait_by(&mut rule, READY_MS * 20).await?.unwrap_or(Aim::Moving))
    }

    async fn hit_test(&self, purpose: Purpose, align: Option<&'static str>) -> Result<Aim> {
        let mut aim = self.frame.look(TakeAim { key: self.key, purpose, align }).await?;
        for (frame, key) in &self.outer {
            let Aim::At(point) = aim else { break };
            aim = frame.look(Project { frame: *key, point }).await?;
        }
        Ok(aim)
    }

    fn point_of(&self, aim: Aim) -> Result<Point> {
        let refuse = |state: &str, hint| refusal(format!("{self} {state}"), hint);
        Err(match aim {
            Aim::At(point) => return Ok(point),
            Aim::Gone => self.gone(),
            Aim::Hidden => refuse("is hidden", "Open the menu or section that holds it first."),
            Aim::Disabled => refuse("is disabled", "Fill in what the page needs first."),
            Aim::Moving => refuse("keeps moving", "Try again, or click by x and y."),
            Aim::Outside => refuse("cannot be scrolled into view", "Open the panel that holds it first."),
            Aim::Covered(cover) => Error {
                kind: Kind::Covered,
                ..refuse(&format!("is covered by {cover}"), "Close or move what covers it, then try again.")
            },
        })
    }

    /// Moves the pointer to a point from [`Self::aim`], and follows the element until it rests under it.
    pub async fn point_at(&self, point: Point, purpose: Purpose) -> Result<Point> {
        match self.await_ready(purpose, Pointer::GoesTo(point)).await {
            // A page may answer the pointer by drawing the element anew.
            Err(error) if error.kind == Kind::StaleElement && purpose == Purpose::Point => Ok(point),
            rested => rested,
        }
    }

    /// Whether the press that followed [`Self::point_at`] reached the element. One that did not has reached nothing.
    pub async fn took_press(&self) -> Result<bool> {
        // A document that cannot answer has been left or blocked by the press.
        let left = self.tab().when(|state| state.navigating.then_some(Ok(None)));
        match clock::either(left, self.frame.look(PressOutcome)).await.ok().flatten() {
            Some(Press::Unseen) => {
                let message = format!("the click was sent, but {self} did not receive it");
                Err(Error::new(Kind::NoEffect, message, "Take a browser_snapshot before you try again."))
            }
            press => Ok(!matches!(press, Some(Press::Swallowed))),
        }
    }

    /// Clicks at a point from [`Self::aim`], making sure that the press lands on the element and on nothing else.
    pub async fn click(&self, point: Point, click: Click) -> Result<()> {
        self.tab().hover(point).await?;
        self.click_under_pointer(point, click).await
    }

    /// As [`Self::click`], once the pointer is at that point.
    pub async fn click_under_pointer(&self, point: Point, click: Click) -> Result<()> {
        let mut pointer = Pointer::IsAt(point);
        for _ in 0..PRESS_TRIES {
            let point = self.await_ready(Purpose::Click, pointer).await?;
            self.tab().press_button(point, click).await?;
            if self.took_press().await? {
                return Ok(());
            }
            pointer = Pointer::GoesTo(self.aim(Purpose::Click).await?);
        }
        let message = format!("something covers {self} whenever the pointer comes to it; nothing was done");
        Err(Error::new(Kind::Covered, message, "Take a browser_snapshot to see what it is."))
    }

    pub async fn focus(&self) -> Result<()> {
        self.aim(Purpose::Focus).await?;
        match self.frame.look(FocusElement { key: self.key }).await? {
            true => Ok(()),
            false => Err(self.takes_no_focus()),
        }
    }

    pub(super) fn takes_no_focus(&self) -> Error {
        refusal(format!("{self} does not take the focus"), "Click it, then call again without a target.")
    }
}

/// Waits until input would reach an element.
struct Readiness<'a> {
    element: &'a Element,
    purpose: Purpose,
    pointer: Pointer,
    patience: Patience,
}

/// Where the pointer goes to an element, that must pass the test again. A point here has passed the first.
#[derive(Clone, Copy, PartialEq)]
enum Pointer {
    Stays,
    Follows,
    GoesTo(Point),
    IsAt(Point),
}

struct Patience {
    ends: f64,
    attempts: usize,
    /// How many of those found the element covered or out of view.
    blocked: usize,
}

impl Rule for Readiness<'_> {
    type Signs = Aim;
    type Outcome = Aim;

    async fn signs(&mut self, tab: &Tab) -> Result<Aim> {
        let (element, align) = (self.element, ALIGNMENTS.get(self.patience.blocked).copied().flatten());
        let point = match self.pointer {
            Pointer::Stays => return element.hit_test(self.purpose, align).await,
            Pointer::GoesTo(point) | Pointer::IsAt(point) => point,
            Pointer::Follows => match element.hit_test(self.purpose, align).await? {
                Aim::At(point) => element.check_meaning().await.map(|()| point)?,
                aim => return Ok(aim),
            },
        };
        if std::mem::replace(&mut self.pointer, Pointer::Follows) != Pointer::IsAt(point) {
            tab.hover(point).await?;
        }
        Ok(match element.frame.look(ConfirmAim { presses: self.purpose == Purpose::Click }).await? {
            Aim::At(_) => Aim::At(point),
            aim => aim,
        })
    }

    fn judge(&mut self, aim: Aim, now: f64) -> Next<Aim> {
        self.patience.judge(aim, now)
    }
}

impl Patience {
    fn judge(&mut self, aim: Aim, now: f64) -> Next<Aim> {
        if matches!(aim, Aim::At(_) | Aim::Gone) || (now >= self.ends && self.attempts >= ALIGNMENTS.len()) {
            return Next::Done(aim);
        }
        self.blocked += usize::from(matches!(aim, Aim::Outside | Aim::Covered(_)));
        self.attempts += 1;
        Next::Again(RETRY_MS[self.attempts.min(RETRY_MS.len()) - 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_page_gets_every_alignment_before_its_cover_is_reported() {
        let mut patience = Patience { ends: 3_000.0, attempts: 0, blocked: 0 };
        let covered = || Aim::Covered("a bar".into());
        let verdicts = [(); 5].map(|()| patience.judge(covered(), 9_000.0));
        assert_eq!(
            verdicts,
            [Next::Again(0), Next::Again(20), Next::Again(50), Next::Again(100), Next::Done(covered())]
        );
        assert_eq!(
            Patience { ends: 3_000.0, attempts: 0, blocked: 0 }.judge(Aim::Gone, 0.0),
            Next::Done(Aim::Gone)
        );
    }
}
