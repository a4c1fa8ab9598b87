//! Turns a capture into what an agent needs to operate a page: its text and its controls, in order.

mod control;
mod find;
mod guess;
mod label;
mod lines;
mod name;
mod role;
#[cfg(test)]
mod tests;
mod visibility;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

pub use self::control::{Control, Fingerprint};
use self::lines::Writer;
use self::name::Names;
use self::visibility::Visibility;
use super::dom::{Dom, Key, Rect, flag};
use crate::base::text::is_private;

/// The bits that `extension/page/controls.js` adds to [`flag`].
mod state {
    pub use crate::page::dom::flag::{LISTENS, POINTER};
    pub const FOCUSED: u32 = 1 << 18;
    pub const DISABLED: u32 = 1 << 19;
    /// The outermost element of an editable region.
    pub const EDITABLE: u32 = 1 << 20;
    /// Inert, or under a modal's backdrop.
    pub const BLOCKED: u32 = 1 << 21;
    /// Has `display: none`. Such nodes are recorded only where a name refers to them.
    pub const UNDRAWN: u32 = 1 << 22;
    /// Sets a resize cursor that its parent does not have.
    pub const RESIZES: u32 = 1 << 23;
    /// The `aria-activedescendant` of what has the focus.
    pub const ACTIVE: u32 = 1 << 24;
    /// A modal dialog, or a fixed layer over the whole viewport.
    pub const VEIL: u32 = 1 << 25;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    #[default]
    Viewport,
    Page,
    /// The whole page, where text that holds this lower-case phrase gets a number too.
    Find(String),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub items: Vec<Item>,
    pub viewport: Rect,
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub rect: Rect,
    pub content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Content {
    /// A line of text. `role` is empty, or says that it is a heading or an alert.
    Text {
        role: String,
        text: String,
    },
    Control(Box<Control>),
    /// Where a frame's own outline belongs.
    Frame(Key),
}

pub fn outline(dom: &Dom, scope: &Scope) -> Outline {
    let (names, visibility) = (Names::new(dom), Visibility::new(dom, *scope == Scope::Viewport));
    let mut controls = find::controls(dom, &names, &visibility, scope);
    let mut writer = Writer::new(dom);
    // Text that a control's line already gives is not given again.
    let mut spoken = vec![false; dom.nodes.len()];
    for (id, control) in &controls {
        for source in control::spoken_by(dom, &names, *id, control) {
            spoken[dom.subtree(source)].fill(true);
        }
    }
    let mut blocks = vec![0; dom.nodes.len()];
    for (id, node) in dom.nodes.iter().enumerate() {
        // The cells of a row share a line.
        let starts_line = node.has(flag::BLOCK) && !node.is_table_cell();
        if node.starts_row() || node.tag() == "tr" && !node.is_code {
            writer.start_row(node.parent);
        }
        blocks[id] = if starts_line { id } else { blocks[node.parent] };
        if let Some(name) = find::dialog_name(dom, &names, &visibility, id) {
            writer.push(node.rect, Content::Text { role: "open dialog".into(), text: name });
        }
        if let Some(control) = controls.remove(&id) {
            writer.push(node.rect, Content::Control(Box::new(control)));
        } else if spoken[id] || !visibility.shows(id) {
            continue;
        } else if let Some(text) = node.text() {
            writer.write(blocks[id], id, visibility.part_in_view(id, text));
        } else if matches!(node.tag(), "iframe" | "frame") {
            writer.push(node.rect, Content::Frame(node.key));
        } else if node.tag() == "img"
            && dom.subtree(id).len() == 1
            && node.attribute("alt").is_some_and(|alt| !alt.trim().is_empty())
        {
            writer.push(node.rect, Content::Text { role: "img".into(), text: names.of(id) });
        } else {
            writer.part(id);
        }
    }
    writer.end_line();
    mark_twins(&mut writer.items);
    Outline { items: writer.items, viewport: visibility::viewport(dom), truncated: dom.truncated }
}

/// The fingerprint that the capture's root has now.
pub fn identify(dom: &Dom) -> Fingerprint {
    Fingerprint::of(dom, &Names::new(dom), 0)
}

/// Controls that read alike can only be told apart by the row that they stand in.
fn mark_twins(items: &mut [Item]) {
    let mut controls: Vec<&mut Control> = items
        .iter_mut()
        .filter_map(|item| match &mut item.content {
            Content::Control(control) => Some(&mut **control),
            _ => None,
        })
        .collect();
    let mut counts = HashMap::<(String, String), u32>::new();
    for control in &controls {
        *counts.entry((control.role.clone(), control.fingerprint.name.clone())).or_default() += 1;
    }
    for control in &mut controls {
        let is_unique = counts[&(control.role.clone(), control.fingerprint.name.clone())] == 1;
        if is_unique && control.role != control::CLICKABLE && control.role != control::TEXT {
            control.fingerprint.row = None;
        }
    }
}

/// Collapses white space, and drops the private-use characters that icon fonts draw.
fn squeeze(text: &str) -> String {
    let text = text.replace(is_private, " ");
    text.replace(['\u{200b}', '\u{feff}'], "").split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
