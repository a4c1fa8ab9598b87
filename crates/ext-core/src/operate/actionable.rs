//! From an id to a live element that still means the same, and to a point that reaches it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::ids::{Address, stale};
use super::{Operator, SCRIPT};
use crate::chrome::clock::Deadline;
use crate::driver::input::Point;
use crate::driver::{Frame, Framed, Tab};
use crate::page::analysis::Job;
use crate::page::dom::Key;
use crate::page::outline::Fingerprint;
use crate::{Error, Kind, Result};

/// How long an element gets to become still, enabled and uncovered.
const READY_MS: u32 = 3_000;
const RETRY_MS: [u32; 4] = [0, 20, 50, 100];
/// The first tries leave the scroll position alone. The later ones get out from under sticky bars.
const ALIGNMENTS: [Option<&str>; 4] = [None, Some("center"), Some("end"), Some("start")];

pub struct Element {
    pub address: Address,
    pub tab: Tab,
    pub framed: Framed,
    /// The frames around it, innermost first, each with the key of the frame element in it.
    outer: Vec<(Frame, Key)>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Click,
    Focus,
    Point,
}

/// What the page functions `aim` and `project` return. All but the first two are reasons to try again.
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

impl std::fmt::Display for Element {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "e{}", self.address.number)
    }
}

impl Element {
    pub async fn call<T: serde::de::DeserializeOwned>(
        &self,
        function: &str,
        more: &[serde_json::Value],
    ) -> Result<T> {
        let arguments = [json!(self.address.key)].iter().chain(more).cloned().collect();
        self.framed.frame.call(SCRIPT, function, arguments).await
    }

    /// Its own document and those around it.
    pub fn frames(&self) -> Vec<Frame> {
        [&self.framed.frame].into_iter().chain(self.outer.iter().map(|(frame, _)| frame)).cloned().collect()
    }

    pub fn gone(&self) -> Error {
        stale(self.address.number, "is gone from the page")
    }

    async fn check_meaning(&self) -> Result<()> {
        let Address { number, key, fingerprint, is_pane, .. } = &self.address;
        let (now, _): (Option<Fingerprint>, _) =
            self.framed.analyse("recordControls", json!([key]), &Job::Identify).await?;
        match now.ok_or_else(|| self.gone())? {
            now if *is_pane || fingerprint.matches(&now) => Ok(()),
            now if now.name == fingerprint.name => {
                Err(stale(*number, &format!("now belongs to {:?}", now.row.unwrap_or_default())))
            }
            now => Err(stale(*number, &format!("was {:?} and is now {:?}", fingerprint.name, now.name))),
        }
    }

    /// Scrolls the element into view, and waits until it is still, enabled and uncovered.
    pub async fn aim(&self, purpose: Purpose) -> Result<Point> {
        let deadline = Deadline::after(READY_MS);
        let (mut attempts, mut blocked) = (0, 0);
        loop {
            let align = ALIGNMENTS.get(blocked).copied().flatten();
            let mut aim: Aim = self.call("aim", &[json!(purpose), json!(align)]).await?;
            for (frame, key) in &self.outer {
                let Aim::At(point) = aim else { break };
                aim = frame.call(SCRIPT, "project", json!([key, point])).await?;
            }
            let (kind, state, hint) = match aim {
                // Scrolling to it may have made a virtual list reuse the node.
                Aim::At(point) => return self.check_meaning().await.map(|()| point),
                Aim::Gone => return Err(self.gone()),
                Aim::Hidden => {
                    (Kind::NotActionable, "is hidden".into(), "Open the menu or section that holds it first.")
                }
                Aim::Disabled => {
                    (Kind::NotActionable, "is disabled".into(), "Fill in what the page needs first.")
                }
                Aim::Moving => {
                    (Kind::NotActionable, "keeps moving".into(), "Try again, or click by x and y.")
                }
                Aim::Outside => (
                    Kind::NotActionable,
                    "cannot be scrolled into view".into(),
                    "Open the panel that holds it first.",
                ),
                Aim::Covered(ref cover) => (
                    Kind::Covered,
                    format!("is covered by {cover}"),
                    "Close or move what covers it, then try again.",
                ),
            };
            if deadline.passed() && attempts >= ALIGNMENTS.len() {
                return Err(Error::new(kind, format!("{self} {state}; nothing was done"), hint));
            }
            blocked += usize::from(matches!(aim, Aim::Outside | Aim::Covered(_)));
            self.tab.until(RETRY_MS[attempts.min(RETRY_MS.len() - 1)], |_| false).await?;
            attempts += 1;
        }
    }
}

impl Operator<'_> {
    pub(super) async fn element(&mut self, id: &str) -> Result<Element> {
        let tab = self.tab().await?;
        self.element_in(tab, id).await
    }

    pub(super) async fn element_in(&mut self, tab: Tab, id: &str) -> Result<Element> {
        let address = self.desk.ids.find(id)?;
        if address.tab != tab.id() {
            let message =
                format!("e{} is in tab {}, which is not the current one", address.number, address.tab);
            return Err(Error::new(
                Kind::StaleElement,
                message,
                "Go there first with the step switch_tab of browser_steps.",
            ));
        }
        let frames = self.frames(&tab).await?.0;
        let framed = frames.iter().find(|framed| framed.frame.document.as_ref() == Some(&address.document));
        let framed =
            framed.ok_or_else(|| stale(address.number, "is gone, with the document that it was in"))?.clone();
        let slots = std::iter::successors(framed.slot, |(parent, _)| frames[*parent].slot);
        let outer = slots.map(|(parent, key)| (frames[parent].frame.clone(), key)).collect();
        let element = Element { address, tab, framed, outer };
        element.check_meaning().await?;
        self.desk.ids.confirm(&element.address);
        Ok(element)
    }

    /// The frames of a tab whose page the policy admits.
    pub(super) async fn frames(&self, tab: &Tab) -> Result<(Vec<Framed>, Vec<String>)> {
        tab.admit_page(self.call).await?;
        match crate::driver::load_error(tab) {
            Some(error) if tab.state(crate::chrome::TabState::shows_error_page) => Err(error),
            _ => tab.frames(self.call).await,
        }
    }

    pub(super) async fn all_frames(&self, tab: &Tab) -> Result<Vec<Frame>> {
        Ok(self.frames(tab).await?.0.into_iter().map(|framed| framed.frame).collect())
    }
}
