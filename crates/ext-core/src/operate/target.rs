//! From an id, a name or a point to the live thing that an action is for.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Operator;
use super::render::{control_line, fold, quote};
use super::view::gather;
use crate::base::text::shorten;
use crate::driver::actionable::{Element, FocusKey, refusal, stale};
use crate::driver::input::Point;
use crate::driver::{Frame, Framed, Tab};
use crate::page::outline::{Content, Control, Scope};
use crate::{Error, Kind, Result};

/// How many candidates an error lists.
const MAX_LISTED: usize = 12;

/// What an action is for.
#[derive(Clone)]
pub enum Spot {
    Element(String),
    Named { name: String, role: Option<String> },
    Pixel(Point, Space),
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    #[default]
    Screenshot,
    Viewport,
}

impl Spot {
    /// Reads the arguments that name an element, if any do.
    pub fn element(id: Option<String>, name: Option<String>, role: Option<String>) -> Result<Option<Self>> {
        match (id, name, role) {
            (id, None, None) => Ok(id.map(Self::Element)),
            (None, Some(name), role) if !name.trim().is_empty() => Ok(Some(Self::Named { name, role })),
            _ => Err(Error::invalid(
                "the target is not clear",
                "Pass either element_id, or name with an optional role.",
            )),
        }
    }

    /// The element, or else the point.
    pub fn or_point(
        element: Option<Self>,
        x: Option<f64>,
        y: Option<f64>,
        space: Space,
    ) -> Result<Option<Self>> {
        match (element, x, y) {
            (element, None, None) => Ok(element),
            (None, Some(x), Some(y)) => Ok(Some(Self::Pixel(Point { x, y }, space))),
            _ => Err(Self::unclear()),
        }
    }

    pub fn needed(spot: Option<Self>) -> Result<Self> {
        spot.ok_or_else(Self::unclear)
    }

    fn unclear() -> Error {
        Error::invalid("the target is not clear", "Pass an element id, a name, or both x and y.")
    }
}

impl Operator<'_> {
    /// A name is looked for first among the controls that `suits` the action.
    pub(super) async fn element(&mut self, spot: &Spot, suits: fn(&Control) -> bool) -> Result<Element> {
        let tab = self.tab().await?;
        match spot {
            Spot::Element(id) => self.element_in(tab, id).await,
            Spot::Named { name, role } => {
                let (number, found) = self.find_named(&tab, name, role.as_deref(), suits).await?;
                if bare(&found) != bare(name) {
                    self.note(format!("{} is e{number} {}.", quote(name), quote(&shorten(&found, 80))));
                }
                self.element_in(tab, &number.to_string()).await
            }
            Spot::Pixel(..) => Err(Error::invalid("this action takes no point", "Pass element_id or name.")),
        }
    }

    pub(super) async fn element_in(&mut self, tab: Tab, id: &str) -> Result<Element> {
        let address = self.state.ids.find(id)?;
        let name = format!("e{}", address.number);
        if address.tab != tab.id() {
            let message = format!("{name} is in tab {}, which is not the current one", address.tab);
            let hint = "Go there first with the step switch_tab of browser_steps.";
            return Err(Error::new(Kind::StaleElement, message, hint));
        }
        tab.check().await?;
        let frames = tab.frames_to(&address.document).await?;
        let at = frames.iter().position(|framed| framed.frame.document.as_ref() == Some(&address.document));
        let at = at.ok_or_else(|| stale(&name, "is gone, with the document that it was in"))?;
        let element = Element::in_frames(name, &frames, at, address.key, address.fingerprint.clone());
        element.check_meaning().await?;
        self.state.ids.confirm(&address);
        Ok(element)
    }

    /// What has the focus, in whichever frame.
    pub(super) async fn focused(&mut self) -> Result<Element> {
        let tab = self.tab().await?;
        let frames = self.frames(&tab).await?.0;
        for (at, framed) in frames.iter().enumerate() {
            if let Some(key) = framed.frame.look(FocusKey).await? {
                return Ok(Element::in_frames("the focused element".into(), &frames, at, key, None));
            }
        }
        Err(refusal("nothing has the focus".into(), "Pass element_id or name."))
    }

    /// The number and the whole name of the one control on the page that is called so.
    async fn find_named(
        &mut self,
        tab: &Tab,
        name: &str,
        role: Option<&str>,
        suits: fn(&Control) -> bool,
    ) -> Result<(u32, String)> {
        let frames = self.frames(tab).await?.0;
        tab.hand_over_listeners(tab.find_listeners().await).await;
        let (items, ..) = gather(&frames, 0, &Scope::Find(fold(name))).await?;
        let controls: Vec<(usize, Control)> = items
            .into_iter()
            .filter_map(|(frame, item)| match item.content {
                Content::Control(control) => Some((frame, *control)),
                _ => None,
            })
            .collect();
        let best = |role| best_matches(controls.iter().map(|(_, control)| control), name, role, suits);
        let (found, under_other_roles) = (best(role), best(None));
        let mut lines = Vec::new();
        for at in if found.is_empty() { &under_other_roles } else { &found }.iter().take(MAX_LISTED) {
            let (frame, control) = &controls[*at];
            let number = self.state.ids.number(
                tab.id(),
                frames[*frame].frame.document.as_deref().unwrap_or_default(),
                control,
            );
            self.reserve_ids().await?;
            if found.len() == 1 {
                return Ok((number, called(control).into()));
            }
            let row = control.fingerprint.row.as_ref().map(|row| format!(" in {}", quote(row)));
            lines.push(shorten(&control_line(number, control, None), 200) + &row.unwrap_or_default());
        }
        let (name, list) = (quote(name), lines.join("; "));
        if found.is_empty() {
            let others = if list.is_empty() { list } else { format!(", only {list}") };
            let message = format!(
                "the page has no {} named {name}{others}; nothing was done",
                role.unwrap_or("element")
            );
            return Err(Error::new(Kind::NotFound, message, "Use a name or an id that the page shows."));
        }
        let message = format!("{} elements are named {name}, so nothing was done: {list}", found.len());
        Err(Error::new(Kind::Ambiguous, message, "Pass the element_id of one, or a role."))
    }

    /// The frames of a tab whose page the policy admits.
    pub(super) async fn frames(&self, tab: &Tab) -> Result<(Vec<Framed>, Vec<String>)> {
        tab.check().await?;
        tab.frames().await
    }

    pub(super) async fn all_frames(&self, tab: &Tab) -> Result<Vec<Frame>> {
        Ok(self.frames(tab).await?.0.into_iter().map(|framed| framed.frame).collect())
    }
}

/// A name without its case, and without the marks that end a label.
fn bare(name: &str) -> String {
    fold(name).trim_end_matches([':', '：', '*', ' ']).into()
}

fn called(control: &Control) -> &str {
    Some(&*control.name).filter(|name| !name.is_empty()).or(control.detail("guess")).unwrap_or_default()
}

/// The places of the controls that fit a name best. An exact name comes before one in another case or
/// with a label's marks, that before plain text, and all of those before a name that only holds the words.
fn best_matches<'a>(
    controls: impl Iterator<Item = &'a Control>,
    name: &str,
    role: Option<&str>,
    suits: fn(&Control) -> bool,
) -> Vec<usize> {
    let wanted = bare(name);
    let rank = |control: &Control| {
        let own = bare(called(control));
        let closeness = match own == wanted {
            true if control.is_text() => 2,
            true => u8::from(control.name != name.trim()),
            false if control.detail("placeholder").is_some_and(|hint| bare(hint) == wanted) => 1,
            false if holds_words(&own, &wanted) => 3 + u8::from(control.is_text()),
            false => return None,
        };
        role.is_none_or(|role| control.role.eq_ignore_ascii_case(role.trim()))
            .then_some((!suits(control), closeness))
    };
    let ranks: Vec<_> = controls.map(rank).collect();
    let best = ranks.iter().flatten().min().copied();
    (0..ranks.len()).filter(|at| best.is_some() && ranks[*at] == best).collect()
}

/// Whether `words` stand in `text` whole. Scripts that set no spaces have no word ends.
fn holds_words(text: &str, words: &str) -> bool {
    let joins = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{0e00}');
    let is_whole = |(at, _): (usize, &str)| {
        !joins(text[..at].chars().next_back()) && !joins(text[at + words.len()..].chars().next())
    };
    !words.is_empty() && text.match_indices(words).any(is_whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_wins_and_equals_are_all_given() {
        let page = [
            ("button", "Save draft"),
            ("button", "Save"),
            ("link", "SAVE"),
            ("text", "Save"),
            ("link", "Email"),
            ("textbox", "Email: *"),
            ("button", "Delete"),
            ("button", "Delete"),
            ("button", "Unfollow"),
            ("button", "立即购买"),
        ];
        let page =
            page.map(|(role, name)| Control { role: role.into(), name: name.into(), ..Control::default() });
        let any = |name, role| best_matches(page.iter(), name, role, |_| true);
        assert_eq!(any("Save", None), [1]);
        assert_eq!(any("save", None), [1, 2]);
        assert_eq!(any("save", Some("link")), [2]);
        assert_eq!(any("draft", None), [0]);
        assert_eq!(any("Delete", None), [6, 7]);
        assert_eq!(any("购买", None), [9]);
        assert!(any("follow", None).is_empty());
        assert_eq!(best_matches(page.iter(), "Email", None, Control::takes_text), [5]);
    }
}
