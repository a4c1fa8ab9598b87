//! The state of check boxes, switches, tabs, sliders and buttons, as `[x]`, `[30]` or `[disabled]`
//! beside their labels.

use super::measured::Measured;
use super::writer::{Gap, Writer};
use crate::base::text::cut;
use crate::page::dom::{Dom, Node, NodeId};

/// A taller box holds more than a tick and its label.
const TALLEST_ROW: f32 = 80.0;
/// A slider's value is not drawn as text, so it must be too short to carry instructions.
const LONGEST_VALUE: usize = 20;
/// In a lower box no tick is drawn.
const SMALLEST: f32 = 8.0;

fn is_check_box(node: &Node) -> bool {
    node.tag() == "input" && matches!(node.attribute("type"), Some("checkbox" | "radio"))
}

/// Whether a node is a check box or a slider that is hidden, so that its label or the box under it can draw a finer one.
pub fn is_drawn_by_page(dom: &Dom, id: NodeId) -> bool {
    let (node, wrapper) = (&dom[id], &dom[dom[id].parent]);
    // A box of one pixel hides it from the eye, and not from a screen reader.
    let is_wrapped = !wrapper.seen && wrapper.rect.width.max(wrapper.rect.height) <= 1.0;
    let parent = if is_wrapped { &dom[wrapper.parent] } else { wrapper };
    if node.attribute("type") == Some("range") {
        return is_wrapped && parent.seen && parent.rect.height >= SMALLEST;
    }
    if !is_check_box(node) || !parent.seen || node.attribute("aria-hidden") == Some("true") {
        return false;
    }
    let is_words = |node: &Node| node.seen && node.text().is_some_and(|text| !text.trim().is_empty());
    let has_words = |other: NodeId| dom.nodes[dom.subtree(other)].iter().any(is_words);
    // A label may hold only the drawing, and the words stand beside it.
    let draws = |label: NodeId| {
        let row = dom[label].parent;
        dom.subtree(label).contains(&id)
            && dom.nodes[dom.subtree(label)]
                .iter()
                .any(|node| node.seen && !matches!(node.tag(), "" | "label" | "input"))
            && (dom[row].rect.height <= TALLEST_ROW || dom[row].tag() == "li")
            && has_words(row)
    };
    let is_label = |other: NodeId| {
        dom[other].tag() == "label"
            && dom[other].attribute(":far").is_none()
            && (has_words(other) || draws(other))
    };
    let is_value = || {
        parent.rect.height >= SMALLEST
            && !parent.is_stated_cell()
            && dom.ancestors(id).take(8).any(|it| dom[it].is_stated_cell())
    };
    let lies_over = dom.overlay(id).is_some_and(|over| over.width.min(over.height) >= SMALLEST);
    lies_over || dom.ancestors(id).take(3).chain(dom.later_siblings(id).take(2)).any(is_label) || is_value()
}

fn is_choice(page: &Measured, id: NodeId, role: Option<&str>) -> bool {
    let node = &page.dom[id];
    let is_button = node.tag() == "button" && role.is_none()
        || matches!(role, Some("button" | "radio" | "option" | "tab"));
    is_button && page.mass[id].text > 0 && page.find(id, |inner| is_check_box(&page.dom[inner])).is_none()
        || is_check_box(node) && node.attribute("type") == Some("radio")
}

pub fn state(page: &Measured, id: NodeId) -> Option<String> {
    let node = Some(&page.dom[id]).filter(|_| page.is_shown(id))?;
    let wraps_one = || page.find(id, |inner| is_check_box(&page.dom[inner])).is_some();
    let is_true = |name| node.attribute(name) == Some("true");
    let is_disabled = node.attribute("disabled").is_some() || is_true("aria-disabled");
    let is_off =
        node.attribute(":checked").is_none() && !is_true("aria-checked") && !is_true("aria-selected");
    let inside = match node.attribute("role") {
        // A size that is sold out or a time that is taken. Lists of tasks disable all their check boxes.
        role if is_disabled && is_off && is_choice(page, id, role) => "disabled",
        _ if is_check_box(node) => {
            node.attribute(":checked").map_or(" ", |state| if state == "mixed" { "-" } else { "x" })
        }
        Some("checkbox" | "radio" | "switch" | "cell" | "gridcell")
            if node.attribute("aria-checked").is_some() && !wraps_one() =>
        {
            match node.attribute("aria-checked")? {
                "true" => "x",
                "mixed" => "-",
                _ => " ",
            }
        }
        role if (role == Some("slider") || node.attribute("type") == Some("range"))
            && page.mass[id].text == 0 =>
        {
            cut(node.attribute("aria-valuetext").or(node.attribute("aria-valuenow"))?, LONGEST_VALUE)
        }
        // Which tab or button is chosen says what the text under it is about.
        role if page.mass[id].text > 0
            && (is_true("aria-pressed")
                || node.attribute(":far") == Some("chosen")
                || node.tag() == "button" && page.dom.is_styled_as_chosen(id)
                || matches!(role, Some("tab" | "option" | "treeitem")) && is_true("aria-selected"))
            && !(is_true("aria-selected") && role == Some("option") && wraps_one()) =>
        {
            "x"
        }
        _ => return None,
    };
    Some(format!("[{}]", inside.replace(char::is_control, " ")))
}

/// Writes a node's state, if it has one. On a line of its own it could belong to either neighbour.
pub fn write(page: &Measured, id: NodeId, writer: &mut Writer) {
    let Some(state) = state(page, id) else { return };
    let dom = page.dom;
    let row = std::iter::once(id).chain(dom.ancestors(id).take(3)).find(|it| page.mass[*it].text > 0);
    let row = row.filter(|row| dom[*row].rect.height <= TALLEST_ROW && dom[*row].tag() != "tr");
    let has_label =
        dom.later_siblings(id).take(2).any(|next| dom[next].tag() == "label" && page.mass[next].text > 0);
    let leads =
        has_label || row.is_some_and(|row| (id..dom.subtree(row).end).any(|it| page.mass[it].text > 0));
    if row.is_some() && !leads {
        writer.hold(Gap::Space)
    } else {
        writer.gap(Gap::Space)
    }
    writer.put(&state);
    if leads { writer.hold(Gap::Space) } else { writer.gap(Gap::Space) }
}
