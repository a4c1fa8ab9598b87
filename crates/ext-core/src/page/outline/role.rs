//! ARIA roles, as far as an agent acts on them.

use crate::page::dom::{Dom, NodeId};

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

/// The element's role, or nothing for one that has no meaning of its own.
pub fn of(dom: &Dom, id: NodeId) -> &str {
    let node = &dom[id];
    let stated = node.attribute("role").and_then(|roles| roles.split_whitespace().next());
    // A control stays one although it is declared to be decoration.
    if let Some(role) = stated.filter(|role| !matches!(*role, "none" | "presentation" | "generic")) {
        return role;
    }
    match node.tag() {
        "a" | "area" if node.attribute(":href").is_some() => "link",
        "button" | "summary" => "button",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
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
        _ if node.has(super::state::EDITABLE) => "textbox",
        _ => "",
    }
}

pub fn is_widget(role: &str) -> bool {
    LABELLED_WIDGETS.contains(&role) || holds_value(role)
}

pub fn holds_value(role: &str) -> bool {
    VALUE_WIDGETS.contains(&role)
}

pub fn is_named_by_content(role: &str) -> bool {
    LABELLED_WIDGETS.contains(&role)
        || matches!(role, "heading" | "cell" | "gridcell" | "columnheader" | "rowheader" | "tooltip")
}
