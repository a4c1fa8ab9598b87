//! ARIA roles, as far as an agent acts on them.

use crate::page::dom::{Dom, Node, NodeId};

/// Roles that are operated and take their name from their content.
const LABELLED_WIDGETS: [&str; 11] = [
    "button",
    "checkbox",
    "link",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "switch",
    "tab",
    "treeitem",
];
/// Roles that are operated and whose content is their value.
const VALUE_WIDGETS: [&str; 5] = ["combobox", "searchbox", "slider", "spinbutton", "textbox"];

/// The other roles that a snapshot makes use of. A role that is in no list counts as absent.
const STRUCTURES: [&str; 22] = [
    "alert",
    "alertdialog",
    "cell",
    "columnheader",
    "dialog",
    "grid",
    "gridcell",
    "heading",
    "img",
    "list",
    "listbox",
    "listitem",
    "menu",
    "meter",
    "progressbar",
    "row",
    "rowheader",
    "separator",
    "status",
    "table",
    "tooltip",
    "treegrid",
];

/// The element's role, or nothing for one that has no meaning of its own.
pub fn of(dom: &Dom, id: NodeId) -> &str {
    let node = &dom[id];
    let native = native(node);
    // A control stays one, whatever else it is declared to be.
    let counts = |role: &&str| is_widget(role) || (!is_widget(native) && STRUCTURES.contains(role));
    node.attribute("role").and_then(|roles| roles.split_whitespace().find(counts)).unwrap_or(native)
}

fn native(node: &Node) -> &str {
    match node.tag() {
        "a" | "area" if node.attribute(":href").is_some() => "link",
        "button" | "summary" => "button",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "dialog" => "dialog",
        "select" => "combobox",
        "textarea" => "textbox",
        "input" => match node.attribute(":type").unwrap_or_default() {
            "button" | "submit" | "reset" | "image" | "file" => "button",
            kind @ ("checkbox" | "radio") => kind,
            "range" => "slider",
            "number" => "spinbutton",
            "search" => "searchbox",
            _ => "textbox",
        },
        _ if node.has(super::state::EDITABLE) || node.attribute(":editor").is_some() => "textbox",
        _ => "",
    }
}

pub fn is_widget(role: &str) -> bool {
    LABELLED_WIDGETS.contains(&role) || holds_value(role)
}

pub fn is_ticked(role: &str) -> bool {
    matches!(role, "checkbox" | "radio" | "switch")
}

pub fn holds_value(role: &str) -> bool {
    VALUE_WIDGETS.contains(&role)
}

pub fn is_named_by_content(role: &str) -> bool {
    LABELLED_WIDGETS.contains(&role)
        || matches!(role, "heading" | "cell" | "gridcell" | "columnheader" | "rowheader" | "tooltip")
}
