//! An element that input can be sent to: whether it still means the same, and a point that reaches it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::input::{Click, Point};
use super::{Frame, Framed, Script, Tab};
use crate::chrome::clock::{self, Deadline};
use crate::page::analysis::Job;
use crate::page::dom::Key;
use crate::page::outline::Fingerprint;
use crate::{Error, Kind, Result};

/// How long an element gets to become still, enabled and uncovered.
const READY_MS: u32 = 3_000;
const RETRY_MS: [u32; 4] = [0, 20, 50, 100];
/// The first tries leave the scroll position alone. The later ones get out from under sticky bars.
const ALIGNMENTS: [Option<&str>; 4] = [None, Some("center"), Some("end"), Some("start")];
/// How often a press that the page shifted away from is aimed anew. None of those reached the page.
const PRESS_TRIES: usize = 3;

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
#[derive(Deserialize)]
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

    pub async fn call<T: DeserializeOwned>(&self, function: &str, more: &[Value]) -> Result<T> {
        let arguments = [json!(self.key)].iter().chain(more).cloned().collect();
        self.frame.call(Script::ACTING, function, arguments).await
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
            Meaning::Letters(known) => match self.call::<Option<String>>("lettersShown", &[]).await? {
                Some(now) if now == *known => Ok(()),
                Some(_) => Err(stale(self, "shows another text now")),
                None => Err(self.gone()),
            },
            Meaning::Listed(framed, known) => {
                let (now, _): (Option<Fingerprint>, _) =
                    framed.analyse("recordControls", json!([self.key]), &Job::Identify).await?;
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
        let deadline = Deadline::after(READY_MS);
        let (mut attempts, mut blocked) = (0, 0);
        loop {
            let align = ALIGNMENTS.get(blocked).copied().flatten();
            let mut aim: Aim = self.call("aim", &[json!(purpose), json!(align)]).await?;
            for (frame, key) in &self.outer {
                let Aim::At(point) = aim else { break };
                aim = frame.call(Script::ACTING, "project", json!([key, point])).await?;
            }
            blocked += usize::from(matches!(aim, Aim::Outside | Aim::Covered(_)));
            match self.judge(aim) {
                // Scrolling to it may have made a virtual list reuse the node.
                Ok(point) => return self.check_meaning().await.map(|()| point),
                Err(error) if error.kind == Kind::StaleElement => return Err(error),
                Err(error) if deadline.passed() && attempts >= ALIGNMENTS.len() => return Err(error),
                Err(_) => self.tab().until(RETRY_MS[attempts.min(RETRY_MS.len() - 1)], |_| false).await?,
            };
            attempts += 1;
        }
    }

    fn judge(&self, aim: Aim) -> Result<Point> {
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
    pub async fn point_at(&self, mut point: Point, purpose: Purpose) -> Result<Point> {
        let deadline = Deadline::after(READY_MS);
        loop {
            self.tab().hover(point).await?;
            let aim =
                self.frame.call(Script::ACTING, "confirmAim", json!([purpose == Purpose::Click])).await?;
            match self.judge(aim) {
                Ok(_) => return Ok(point),
                // A page may answer the pointer by drawing the element anew.
                Err(error) if error.kind == Kind::StaleElement && purpose == Purpose::Point => {
                    return Ok(point);
                }
                Err(error) if error.kind == Kind::StaleElement || deadline.passed() => return Err(error),
                Err(_) => point = self.aim(purpose).await?,
            }
        }
    }

    /// Clicks at a point from [`Self::aim`], making sure that the press lands on the element and on nothing else.
    pub async fn click(&self, mut point: Point, click: Click) -> Result<()> {
        let tab = self.tab();
        for _ in 0..PRESS_TRIES {
            point = self.point_at(point, Purpose::Click).await?;
            tab.press_button(point, click).await?;
            // A document that cannot answer has been left or blocked by the click.
            let outcome = self.frame.call::<Option<Press>>(Script::ACTING, "pressOutcome", json!([]));
            let left = tab.when(|state| state.navigating.then_some(Ok(None)));
            match clock::either(left, outcome).await.ok().flatten() {
                Some(Press::Swallowed) => point = self.aim(Purpose::Click).await?,
                Some(Press::Unseen) => {
                    let message = format!("the click was sent, but {self} did not receive it");
                    return Err(Error::new(
                        Kind::NoEffect,
                        message,
                        "Take a browser_snapshot before you try again.",
                    ));
                }
                Some(Press::Landed) | None => return Ok(()),
            }
        }
        let message = format!("something covers {self} whenever the pointer comes to it; nothing was done");
        Err(Error::new(Kind::Covered, message, "Take a browser_snapshot to see what it is."))
    }

    pub async fn focus(&self) -> Result<()> {
        self.aim(Purpose::Focus).await?;
        match self.call("focusElement", &[]).await? {
            true => Ok(()),
            false => Err(self.takes_no_focus()),
        }
    }

    pub(super) fn takes_no_focus(&self) -> Error {
        refusal(format!("{self} does not take the focus"), "Click it, then call again without a target.")
    }
}
