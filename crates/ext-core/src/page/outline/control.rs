//! What is said of an element that gets a number.

use serde::{Deserialize, Serialize};

use super::name::Names;
use super::state::{ACTIVE, DISABLED, EDITABLE, FOCUSED};
use super::visibility::Visibility;
use super::{guess, label, role, squeeze};
use crate::base::text::{one_line, shorten};
use crate::page::dom::{Dom, Key, NodeId, flag};

/// Our own roles: something that only reacts to the mouse, an edge that resizes, a scrolling box, and
/// text that was searched for.
pub const CLICKABLE: &str = "clickable";
pub const HANDLE: &str = "resizer";
pub const PANE: &str = "pane";
pub const TEXT: &str = "text";

pub(super) const MAX_NAME: usize = 240;
const MAX_VALUE: usize = 500;
const MAX_OPTION: usize = 80;
/// A clickable box with more text than this is named by its start, and its text follows it.
pub(super) const MAX_CAPTION: usize = 80;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Control {
    pub key: Key,
    pub tag: String,
    pub role: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub href: Option<String>,
    /// Words such as `checked`, `disabled` and `expanded`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    /// A select's options, a field's range or format, or a pane's position.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<(String, String)>,
    pub fingerprint: Fingerprint,
    /// How far the panes around it are scrolled, in sum.
    pub scrolled: i32,
}

/// What a control meant to the agent. A list may reuse its node for another row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub name: String,
    /// The text of the row that it stands in, where its name does not tell it from others.
    pub row: Option<String>,
}

impl Control {
    pub fn is_pane(&self) -> bool {
        self.role == PANE
    }

    pub fn is_text(&self) -> bool {
        self.role == TEXT
    }

    /// Whether the wheel over it moves its own content.
    pub fn scrolls(&self) -> bool {
        self.detail("scrolled").is_some() || matches!(self.input_type.as_deref(), Some("editor" | "terminal"))
    }

    pub fn takes_text(&self) -> bool {
        role::holds_value(&self.role)
    }

    pub fn detail(&self, name: &str) -> Option<&str> {
        self.details.iter().find(|(known, _)| known == name).map(|(_, detail)| detail.as_str())
    }

    /// Whether its name, its value or its row holds a phrase, which is in lower case and on one line.
    pub fn mentions(&self, phrase: &str) -> bool {
        let texts =
            [Some(&*self.name), self.value.as_deref(), self.fingerprint.row.as_deref(), self.detail("guess")];
        self.role == TEXT
            || texts.into_iter().flatten().any(|text| one_line(text).to_lowercase().contains(phrase))
    }
}

impl Fingerprint {
    pub(super) fn of(dom: &Dom, names: &Names, id: NodeId) -> Self {
        Self { name: shorten(&names.of(id), MAX_NAME), row: dom[id].attribute(":row").map(squeeze) }
    }

    /// Whether a control that had this fingerprint still means the same.
    pub fn matches(&self, now: &Self) -> bool {
        self.name == now.name && (self.row.is_none() || now.row.is_none() || self.row == now.row)
    }
}

/// Takes a select's first labels and their count. Where a label holds a bar, each gets a line of its own.
fn options(captured: &str) -> Option<String> {
    let (labels, count): (Vec<String>, usize) = serde_json::from_str(captured).ok()?;
    let between = if labels.iter().any(|label| label.contains('|')) { "\n" } else { " | " };
    let more = (count > labels.len()).then(|| format!("… {count} in all"));
    let shown = labels.iter().map(|label| shorten(&one_line(label), MAX_OPTION));
    Some(shown.chain(more).collect::<Vec<_>>().join(between))
}

/// Describes the element `id`, which a person sees and operates as `drawn`: itself, its label or its wrapper.
pub(super) fn describe(
    dom: &Dom,
    names: &Names,
    visibility: &Visibility,
    id: NodeId,
    drawn: NodeId,
    role: &str,
) -> Control {
    let node = &dom[id];
    let attribute = |name| node.attribute(name).filter(|value| !value.is_empty()).map(String::from);
    let is_field = role::holds_value(role) || role::is_ticked(role) || node.tag() == "input";
    // A library's select may give its role to the frame around the field that has the label.
    let is_named_field =
        |inner: &NodeId| matches!(dom[*inner].tag(), "input" | "select") && !names.of(*inner).is_empty();
    let core = if role == "combobox" { dom.subtree(id).skip(1).find(is_named_field) } else { None };
    let name = match names.of(core.filter(|_| names.of(id).is_empty()).unwrap_or(id)) {
        name if !name.is_empty() => name,
        _ if is_field => label::beside(dom, names, visibility, drawn, role::is_ticked(role)),
        _ if role == PANE => String::new(),
        _ => shorten(&shown_text(dom, visibility, id), if role == TEXT { MAX_NAME } else { MAX_CAPTION }),
    };
    let own_text = || {
        let shows_value =
            node.attribute(":editor").is_none() && (drawn != id || node.attribute(":value").is_none());
        (role::holds_value(role)
            && shows_value
            && dom[drawn].tag() != "label"
            && node.attribute(":filled").is_none())
        .then(|| shown_text(dom, visibility, drawn))
        .map(|text| match core.and_then(|core| dom[core].attribute(":value")) {
            Some("") => text.strip_prefix(&name).unwrap_or(&text).trim().into(),
            value => value.map_or(text, String::from),
        })
    };
    let value =
        ["aria-valuetext", "aria-valuenow", ":value"].into_iter().find_map(attribute).or_else(own_text);
    let value = value.filter(|value| !value.is_empty());
    let either = |native, aria| attribute(native).or_else(|| attribute(aria));
    let details = [
        ("guess", name.is_empty().then(|| guess::of(dom, id, drawn, role == PANE)).flatten()),
        (
            "placeholder",
            either("placeholder", "aria-placeholder").filter(|hint| value.is_none() && squeeze(hint) != name),
        ),
        ("length", attribute(":length").filter(|_| node.attribute(":editor").is_none())),
        ("options", node.attribute(":options").and_then(options)),
        ("min", either("min", "aria-valuemin")),
        ("max", either("max", "aria-valuemax")),
        ("accept", attribute("accept")),
        ("scrolled", attribute(":scroll")),
        (
            "error",
            attribute(":fault").or_else(|| Some(shorten(&names.referred_text(id, ":explained"), MAX_NAME))),
        ),
    ];
    Control {
        key: dom[drawn].key,
        tag: node.tag().into(),
        role: role.into(),
        name: shorten(&name, MAX_NAME),
        input_type: either(":type", ":editor"),
        value: value.map(|value| shorten(&value, MAX_VALUE)),
        href: attribute(":href").filter(|href| href.starts_with("http")),
        states: states(dom, id),
        details: details
            .into_iter()
            .filter_map(|(label, detail)| Some((label.into(), detail.filter(|detail| !detail.is_empty())?)))
            .collect(),
        fingerprint: Fingerprint::of(dom, names, drawn),
        scrolled: dom
            .ancestors(id)
            .filter_map(|id| dom[id].attribute(":scrolled")?.parse::<i32>().ok())
            .fold(0, i32::wrapping_add),
    }
}

fn states(dom: &Dom, id: NodeId) -> Vec<String> {
    let node = &dom[id];
    let aria = |name, value| node.attribute(name) == Some(value);
    let has = |name| node.attribute(name).is_some();
    let is_current = node.attribute("aria-current").is_some_and(|kind| !matches!(kind, "" | "false"));
    let states = [
        ("checked", aria(":checked", "true") || aria("aria-checked", "true")),
        ("mixed", aria(":checked", "mixed") || aria("aria-checked", "mixed")),
        ("selected", aria("aria-selected", "true")),
        ("active", node.has(ACTIVE)),
        ("current", is_current || !has(":type") && dom.is_styled_as_chosen(id)),
        ("multiple", has("multiple") || aria("aria-multiselectable", "true")),
        ("pressed", aria("aria-pressed", "true")),
        ("expanded", aria("aria-expanded", "true") || aria(":open", "true")),
        ("collapsed", aria("aria-expanded", "false") || aria(":open", "false")),
        ("disabled", node.has(DISABLED)),
        ("readonly", has("readonly") || aria("aria-readonly", "true")),
        ("required", has("required") || aria("aria-required", "true")),
        ("invalid", has(":fault") || aria("aria-invalid", "true")),
        ("filled", has(":filled")),
        ("draggable", aria("draggable", "true")),
        ("focused", node.has(FOCUSED)),
    ];
    states.into_iter().filter(|(_, holds)| *holds).map(|(word, _)| word.into()).collect()
}

pub(super) fn shown_text(dom: &Dom, visibility: &Visibility, id: NodeId) -> String {
    let piece =
        |id: NodeId| match dom[id].text().or(dom[id].attribute("alt").filter(|_| dom.subtree(id).len() == 1))
        {
            Some(text) if visibility.shows(id) => text,
            _ if dom[id].has(flag::BLOCK | flag::SPACED) => " ",
            _ => "",
        };
    squeeze(&dom.subtree(id).map(piece).collect::<String>())
}

/// The subtrees whose text a control's line gives, as its name or its value.
pub(super) fn spoken_by(dom: &Dom, names: &Names, id: NodeId, control: &Control) -> Vec<NodeId> {
    let text_of =
        |id| squeeze(&dom.subtree(id).filter_map(|id| dom[id].text()).collect::<String>()).replace(' ', "");
    let said = format!("{}{}", control.name, control.value.as_deref().unwrap_or_default()).replace(' ', "");
    let labels = names.originals(id, ":labels").chain(names.originals(id, ":labelledby"));
    let own = (control.role != PANE).then_some(id);
    own.into_iter()
        .chain(labels)
        .filter(|source| dom[*source].has(EDITABLE) || said.contains(&text_of(*source)))
        .collect()
}
