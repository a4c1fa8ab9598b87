//! Which elements get a number, and what is said of each.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::name::Names;
use super::sight::Sight;
use super::state::{DISABLED, EDITABLE, FOCUSED, LISTENS, POINTER};
use super::{Scope, role, shorten, squeeze};
use crate::page::dom::{Dom, Key, NodeId, flag};

/// Our own roles: something that only reacts to the mouse, a scrolling box, and text that was searched for.
pub const CLICKABLE: &str = "clickable";
pub const PANE: &str = "pane";
pub const TEXT: &str = "text";

const MAX_NAME: usize = 240;
const MAX_VALUE: usize = 500;
/// A clickable box with more text than this is named by its start, and its text follows it.
const MAX_CAPTION: usize = 80;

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

    /// Whether its name, its value or its row holds a lower-case phrase.
    pub fn mentions(&self, phrase: &str) -> bool {
        let texts = [Some(&self.name), self.value.as_ref(), self.fingerprint.row.as_ref()];
        self.role == TEXT || texts.into_iter().flatten().any(|text| text.to_lowercase().contains(phrase))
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

pub(super) fn find(dom: &Dom, names: &Names, sight: &Sight, scope: &Scope) -> HashMap<NodeId, Control> {
    let mut found = HashMap::new();
    let is_widget = |id: NodeId| role::is_widget(role::of(dom, id));
    let mut inside_widget = vec![false; dom.nodes.len()];
    for id in (0..names.first_reference).filter(|id| !dom[*id].has(flag::TEXT)) {
        let (node, role) = (&dom[id], role::of(dom, id));
        inside_widget[id] =
            inside_widget[node.parent] || is_widget(id) || node.attribute(":control").is_some();
        let is_shown =
            if node.tag() == "input" { sight.shows_field(id) } else { sight.shows(id) && has_area(dom, id) };
        if is_widget(id) && is_shown {
            found.insert(id, describe(dom, names, sight, id, role));
        } else if is_widget(id) {
            // A styled checkbox or file button is a hidden input, operated through its label.
            if let Some(label) = names.originals(id, ":labels").find(|label| sight.shows(*label)) {
                let (key, fingerprint) = (dom[label].key, Fingerprint::of(dom, names, label));
                found.insert(label, Control { key, fingerprint, ..describe(dom, names, sight, id, role) });
            }
        } else if is_shown && !inside_widget[id] && node.attribute(":scroll").is_some() && id != 0 {
            found.insert(id, describe(dom, names, sight, id, PANE));
        }
    }
    add_clickables(dom, names, sight, &inside_widget, &mut found);
    if let Scope::Find(phrase) = scope {
        let holds_phrase =
            |id: &NodeId| dom[*id].text().is_some_and(|text| squeeze(text).to_lowercase().contains(phrase));
        for text in (0..names.first_reference).filter(holds_phrase).filter(|id| sight.shows(*id)) {
            let element = dom[text].parent;
            if !inside_widget[element]
                && !dom
                    .ancestors(text)
                    .take(3)
                    .any(|id| found.get(&id).is_some_and(|it| it.role == CLICKABLE))
            {
                found.entry(element).or_insert_with(|| describe(dom, names, sight, element, TEXT));
            }
        }
    }
    found
}

/// Frameworks listen on large containers, so a listener counts only on what holds no other control.
/// A pointer cursor or `draggable` is the page's own word, and counts unless it merely wraps one.
fn add_clickables(
    dom: &Dom,
    names: &Names,
    sight: &Sight,
    inside_widget: &[bool],
    found: &mut HashMap<NodeId, Control>,
) {
    let mut holds_control = vec![false; dom.nodes.len()];
    let mut has_own_text = vec![false; dom.nodes.len()];
    for id in (1..names.first_reference).rev() {
        let node = &dom[id];
        let is_marked = node.has(POINTER)
            || node.attribute("draggable") == Some("true")
            || node.attribute("onclick").is_some();
        let is_screen_sized = node.rect.width * node.rect.height > dom.viewport.0 * dom.viewport.1 * 0.6;
        let reacts = (is_marked && (has_own_text[id] || !holds_control[id]))
            || (node.has(LISTENS) && !holds_control[id] && !is_screen_sized);
        if reacts
            && !matches!(node.tag(), "body" | "iframe" | "frame")
            && !inside_widget[id]
            && sight.shows(id)
            && has_area(dom, id)
        {
            found.entry(id).or_insert_with(|| describe(dom, names, sight, id, CLICKABLE));
        }
        let is_control = found.contains_key(&id) || role::is_widget(role::of(dom, id));
        holds_control[node.parent] |= holds_control[id] || is_control;
        has_own_text[node.parent] |=
            !is_control && (has_own_text[id] || node.text().is_some_and(|text| !text.trim().is_empty()));
    }
}

/// A link around floated content has no box of its own.
fn has_area(dom: &Dom, id: NodeId) -> bool {
    dom.subtree(id).any(|id| dom[id].rect.width > 1.0 && dom[id].rect.height > 1.0)
}

fn describe(dom: &Dom, names: &Names, sight: &Sight, id: NodeId, role: &str) -> Control {
    let node = &dom[id];
    let attribute = |name| node.attribute(name).filter(|value| !value.is_empty()).map(String::from);
    let fingerprint = Fingerprint::of(dom, names, id);
    let is_field = role::holds_value(role) || node.tag() == "input";
    let name = match fingerprint.name.as_str() {
        "" if is_field => text_beside(dom, sight, id, matches!(role, "checkbox" | "radio")),
        "" if role != PANE => {
            shorten(&shown_text(dom, sight, id), if role == TEXT { MAX_NAME } else { MAX_CAPTION })
        }
        name => name.into(),
    };
    let name =
        Some(name).filter(|name| !name.is_empty()).or_else(|| attribute("name")).or_else(|| attribute("id"));
    let value = ["aria-valuetext", "aria-valuenow", ":value"].into_iter().find_map(attribute);
    let own_text = || {
        (role::holds_value(role) && node.attribute(":value").is_none()).then(|| shown_text(dom, sight, id))
    };
    let details = [
        ("options", ":options"),
        ("min", "min"),
        ("max", "max"),
        ("accept", "accept"),
        ("scrolled", ":scroll"),
    ];
    Control {
        key: node.key,
        tag: node.tag().into(),
        role: role.into(),
        name: shorten(&name.unwrap_or_default(), MAX_NAME),
        input_type: attribute(":type"),
        value: value
            .or_else(own_text)
            .filter(|value| !value.is_empty())
            .map(|value| shorten(&value, MAX_VALUE)),
        href: attribute(":href").filter(|href| href.starts_with("http")),
        states: states(dom, id),
        details: details
            .into_iter()
            .filter_map(|(label, name)| Some((label.into(), attribute(name)?)))
            .collect(),
        fingerprint,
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
    let states = [
        ("checked", aria(":checked", "true") || aria("aria-checked", "true")),
        ("mixed", aria(":checked", "mixed") || aria("aria-checked", "mixed")),
        ("selected", aria("aria-selected", "true")),
        ("pressed", aria("aria-pressed", "true")),
        ("expanded", aria("aria-expanded", "true") || aria(":open", "true")),
        ("collapsed", aria("aria-expanded", "false") || aria(":open", "false")),
        ("disabled", node.has(DISABLED)),
        ("readonly", has("readonly") || aria("aria-readonly", "true")),
        ("required", has("required") || aria("aria-required", "true")),
        ("invalid", has(":invalid") || aria("aria-invalid", "true")),
        ("filled", has(":filled")),
        ("draggable", aria("draggable", "true")),
        ("focused", node.has(FOCUSED)),
    ];
    states.into_iter().filter(|(_, holds)| *holds).map(|(word, _)| word.into()).collect()
}

fn shown_text(dom: &Dom, sight: &Sight, id: NodeId) -> String {
    let piece =
        |id: NodeId| match dom[id].text().or(dom[id].attribute("alt").filter(|_| dom.subtree(id).len() == 1))
        {
            Some(text) if sight.shows(id) => text,
            _ if dom[id].has(flag::BLOCK | flag::SPACED) => " ",
            _ => "",
        };
    squeeze(&dom.subtree(id).map(piece).collect::<String>())
}

/// The text that stands just before a field, or just after a box that is ticked.
fn text_beside(dom: &Dom, sight: &Sight, id: NodeId, after: bool) -> String {
    let near = dom.subtree(dom.ancestors(id).take(3).last().unwrap_or(0));
    let around: Vec<NodeId> =
        if after { (id + 1..near.end).take(8).collect() } else { (near.start..id).rev().take(8).collect() };
    let unclaimed = around.into_iter().take_while(|other| !role::is_widget(role::of(dom, *other)));
    let texts =
        unclaimed.filter(|other| sight.shows(*other) && !role::is_widget(role::of(dom, dom[*other].parent)));
    let text = texts
        .filter_map(|other| dom[other].text())
        .map(squeeze)
        .find(|text| text.chars().any(char::is_alphanumeric));
    shorten(&text.unwrap_or_default(), MAX_CAPTION)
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
