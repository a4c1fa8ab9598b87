//! Which elements get a number.

use std::collections::HashMap;

use super::control::{self, CLICKABLE, Control, HANDLE, MAX_CAPTION, PANE, TEXT};
use super::name::Names;
use super::state::{BLOCKED, LISTENS, POINTER, RESIZES, VEIL};
use super::visibility::Visibility;
use super::{Scope, role};
use crate::base::text::{one_line, shorten};
use crate::page::dom::{Dom, NodeId, flag};

struct Finder<'a> {
    dom: &'a Dom,
    names: &'a Names<'a>,
    visibility: &'a Visibility<'a>,
    inside_widget: Vec<bool>,
    /// Each control by the node that is drawn for it.
    found: HashMap<NodeId, Control>,
}

pub(super) fn controls(
    dom: &Dom,
    names: &Names,
    visibility: &Visibility,
    scope: &Scope,
) -> HashMap<NodeId, Control> {
    let mut finder =
        Finder { dom, names, visibility, inside_widget: vec![false; dom.nodes.len()], found: HashMap::new() };
    let hidden_selects = finder.add_widgets();
    finder.add_clickables();
    hidden_selects.into_iter().for_each(|select| finder.add_stand_in(select));
    if let Scope::Find(phrase) = scope {
        finder.add_texts(phrase);
    }
    finder.found
}

impl Finder<'_> {
    fn add(&mut self, id: NodeId, drawn: NodeId, role: &str) {
        let describe = || control::describe(self.dom, self.names, self.visibility, id, drawn, role);
        self.found.entry(drawn).or_insert_with(describe);
    }

    /// A link around floated content has no box of its own.
    fn is_shown(&self, id: NodeId) -> bool {
        let has_area = |id: NodeId| self.dom[id].rect.width > 1.0 && self.dom[id].rect.height > 1.0;
        self.visibility.shows(id) && self.dom.subtree(id).any(has_area)
    }

    fn shown_label(&self, field: NodeId) -> Option<NodeId> {
        self.names.originals(field, ":labels").find(|label| self.visibility.shows(*label))
    }

    /// Returns the selects that are hidden.
    fn add_widgets(&mut self) -> Vec<NodeId> {
        let (dom, mut hidden_selects) = (self.dom, Vec::new());
        for id in (0..self.names.first_reference).filter(|id| !dom[*id].has(flag::TEXT)) {
            let (node, role) = (&dom[id], role::of(dom, id));
            let is_widget = role::is_widget(role);
            self.inside_widget[id] =
                self.inside_widget[node.parent] || is_widget || node.attribute(":control").is_some();
            if !is_widget {
                if id != 0
                    && !self.inside_widget[id]
                    && node.attribute(":scroll").is_some()
                    && self.is_shown(id)
                {
                    self.add(id, id, PANE);
                }
                continue;
            }
            let in_editor =
                || dom.ancestors(id).take(4).any(|outer| dom[outer].attribute(":editor").is_some());
            match node.tag() {
                "textarea" | "div" if role == "textbox" && in_editor() => {}
                // It only carries a value for the form.
                "input"
                    if role == "textbox"
                        && node.has(flag::TRANSPARENT)
                        && node.attribute("aria-hidden") == Some("true") => {}
                "input" | "select"
                    if self.visibility.shows_field(id) && (role != "combobox" || node.rect.width > 12.0) =>
                {
                    self.add(id, id, role)
                }
                "select" => hidden_selects.push(id),
                // A styled checkbox or file button is a hidden input, operated through its label.
                "input" => match self.wrapper_of(id, role) {
                    Some(wrapper) if role == "combobox" => self.add(id, wrapper, role),
                    wrapper => self
                        .shown_label(id)
                        .or(wrapper)
                        .into_iter()
                        .for_each(|drawn| self.add(id, drawn, role)),
                },
                _ if self.is_shown(id) => self.add(id, id, role),
                _ => {}
            }
        }
        hidden_selects
    }

    /// What is drawn around an input that is too small to see: a box to tick, a select that searches,
    /// or the boxes of a code.
    fn wrapper_of(&self, input: NodeId, role: &str) -> Option<NodeId> {
        let dom = self.dom;
        let wrapper = match role {
            _ if dom[input].has(flag::UNSEEN | super::state::UNDRAWN) => None,
            "combobox" => dom.ancestors(input).take(4).find(|id| dom[*id].rect.width >= 40.0).map(|id| {
                // The chosen value lies beside the input's own wrapper.
                let outer = dom[id].parent;
                if dom[outer].rect.height <= dom[id].rect.height * 2.0 && !has_text(dom, id) {
                    outer
                } else {
                    id
                }
            }),
            "checkbox" | "radio" => {
                Some(dom[input].parent).filter(|id| !has_text(dom, *id) && dom[*id].rect.width < 100.0)
            }
            // A row of boxes for a code passes its clicks on to one field. A trap for robots hears none.
            "textbox" => Some(dom[input].parent).filter(|id| {
                dom[input].has(flag::TRANSPARENT)
                    && dom.subtree(*id).any(|inner| inner != input && dom[inner].has(LISTENS))
            }),
            _ => None,
        };
        let is_alone = |id: &NodeId| {
            dom.subtree(*id)
                .filter(|inner| {
                    let is_spacer = *inner != input && dom[*inner].attribute("aria-hidden") == Some("true");
                    dom[*inner].tag() == "input"
                        && dom[*inner].attribute(":type") != Some("hidden")
                        && !is_spacer
                })
                .count()
                == 1
        };
        wrapper.filter(|id| dom[*id].rect.height < 120.0 && self.is_shown(*id)).filter(is_alone)
    }

    /// Libraries hide a select, and draw their own after or around it. That one gets its name and its value.
    fn add_stand_in(&mut self, select: NodeId) {
        let dom = self.dom;
        let next = dom.later_siblings(select).find(|id| !dom[*id].has(flag::TEXT));
        let after = next.into_iter().flat_map(|next| dom.subtree(next)).take(60);
        let is_drawn_select = |id: &NodeId| {
            let is_own = dom[*id].tag() != "select" && self.shown_label(*id).is_none();
            self.found
                .get(id)
                .is_some_and(|control| is_own && (control.takes_text() || control.role == CLICKABLE))
        };
        let around = dom.ancestors(select).take(2).filter(|id| role::of(dom, *id) == "combobox");
        let Some(drawn) = around.chain(after).find(is_drawn_select) else {
            return self
                .shown_label(select)
                .into_iter()
                .for_each(|label| self.add(select, label, "combobox"));
        };
        let hidden = control::describe(dom, self.names, self.visibility, select, select, "combobox");
        let Some(control) = self.found.get_mut(&drawn) else { return };
        if !hidden.name.is_empty() {
            control.name = hidden.name;
            control.details.retain(|(label, _)| label != "guess");
        }
        (control.role, control.value) = (hidden.role, hidden.value.or(control.value.take()));
        let told = hidden.states.into_iter().filter(|state| matches!(&**state, "multiple" | "required"));
        control.states.extend(told.filter(|state| !control.states.contains(state)).collect::<Vec<_>>());
    }

    /// Frameworks listen on large containers, so a listener counts only on what holds no other control.
    /// A pointer cursor or `draggable` is the page's own word, and counts unless it merely wraps one.
    fn add_clickables(&mut self) {
        let (dom, end) = (self.dom, self.names.first_reference);
        let mut is_item = vec![false; dom.nodes.len()];
        for list in (1..end).filter(|id| dom[*id].has(LISTENS | POINTER) && !self.inside_widget[*id]) {
            let items = items_of(dom, list).into_iter().flat_map(|item| grid_cells_or_whole(dom, item));
            items.for_each(|item| is_item[item] = true);
        }
        // A label that passes clicks on to its field is no second control.
        let mut is_label = vec![false; dom.nodes.len()];
        for (id, _) in self.found.iter().filter(|(_, control)| control.takes_text()) {
            let labels = self.names.originals(*id, ":labelledby");
            labels.for_each(|label| is_label[dom.subtree(label)].fill(true));
        }
        let mut holds_control = vec![false; dom.nodes.len()];
        let mut has_own_text = vec![false; dom.nodes.len()];
        for id in (1..end).rev() {
            let (node, role) = (&dom[id], role::of(dom, id));
            let takes_focus = node.attribute("tabindex").is_some();
            let is_cell = matches!(role, "gridcell" | "row" | "columnheader")
                && (takes_focus || node.attribute("aria-selected").is_some());
            let is_marked = node.has(POINTER)
                || is_item[id]
                || node.attribute("draggable") == Some("true")
                || node.attribute("onclick").is_some();
            let is_screen_sized = node.rect.width * node.rect.height > dom.viewport.0 * dom.viewport.1 * 0.6;
            let reacts = ((is_marked || is_cell) && (has_own_text[id] || !holds_control[id]))
                || (node.has(LISTENS) && !holds_control[id] && !is_screen_sized);
            let resizes = (node.has(RESIZES) || (role == "separator" && takes_focus))
                && !holds_control[id]
                && !is_screen_sized;
            let is_free = !matches!(node.tag(), "body" | "iframe" | "frame" | "")
                && !self.inside_widget[id]
                && !is_label[id];
            if is_free && resizes && self.visibility.shows_edge(id) {
                self.add(id, id, HANDLE);
            } else if is_free && reacts && self.is_shown(id) {
                self.add(id, id, if is_cell { role } else { CLICKABLE });
            }
            let is_control = self.found.contains_key(&id) || role::is_widget(role);
            holds_control[node.parent] |= holds_control[id] || is_control;
            has_own_text[node.parent] |=
                !is_control && (has_own_text[id] || node.text().is_some_and(|text| !text.trim().is_empty()));
        }
    }

    fn add_texts(&mut self, phrase: &str) {
        let dom = self.dom;
        let holds_phrase =
            |id: &NodeId| dom[*id].text().is_some_and(|text| one_line(text).to_lowercase().contains(phrase));
        for text in (0..self.names.first_reference).filter(holds_phrase) {
            let is_clickable =
                |id| self.found.get(&id).is_some_and(|control| !control.is_pane() && control.role != TEXT);
            let element = dom[text].parent;
            if self.visibility.shows(text)
                && !self.inside_widget[element]
                && !dom.ancestors(text).take(3).any(is_clickable)
            {
                self.add(element, element, TEXT);
            }
        }
    }
}

fn has_text(dom: &Dom, id: NodeId) -> bool {
    dom.subtree(id).any(|id| dom[id].text().is_some_and(|text| !text.trim().is_empty()))
}

/// In a grid, such as a calendar, each cell is a thing of its own.
fn grid_cells_or_whole(dom: &Dom, item: NodeId) -> Vec<NodeId> {
    let cells: Vec<_> =
        dom.children(item).filter(|id| dom[*id].attribute("role") == Some("gridcell")).collect();
    if cells.is_empty() { vec![item] } else { cells }
}

/// The items of a list that has one listener, or one cursor, for them all.
fn items_of(dom: &Dom, holder: NodeId) -> Vec<NodeId> {
    let elements = |id| dom.children(id).filter(|child| !dom[*child].has(flag::TEXT)).collect::<Vec<_>>();
    let (mut list, mut items) = (holder, elements(holder));
    for _ in 0..2 {
        let body = items.iter().find(|id| dom[**id].tag() == "tbody");
        if let Some(inner) = body.or(items.first().filter(|_| items.len() == 1)).copied() {
            (list, items) = (inner, elements(inner));
        }
    }
    if matches!(dom[list].tag(), "ul" | "ol" | "menu") && dom[holder].tag() != "body" {
        return dom.subtree(list).filter(|id| dom[*id].tag() == "li").collect();
    }
    let is_list = dom[list].tag() == "tbody" || role::of(dom, list) == "list";
    // Parts of a card look alike too, but the card shows the pointer itself.
    let kind = |id: &NodeId| {
        (dom[*id].tag(), dom[*id].attribute("class").and_then(|all| all.split_whitespace().next()))
    };
    let Some(usual) = items.get(items.len() / 2).map(kind) else { return items };
    let count = items.len();
    items.retain(|id| is_list || kind(id) == usual);
    let is_prose = matches!(usual.0, "p" | "section" | "article" | "br" | "path" | "script");
    let is_repeated = items.len() >= 3 && items.len() + 1 >= count && !is_prose && !dom[holder].has(POINTER);
    // The rows of a form are no items, though a framework listens above them.
    let is_small = |id: &NodeId| {
        dom[*id].rect.height < dom.viewport.1 / 3.0
            && !dom.subtree(*id).any(|id| role::holds_value(role::of(dom, id)))
    };
    if dom[holder].tag() != "body" && (is_list || (is_repeated && items.iter().all(is_small))) {
        items
    } else {
        Vec::new()
    }
}

/// The name of the dialog that begins at this node, which may be empty. A layer that shuts off the page's
/// text is one too, unless the page has marked another.
pub(super) fn dialog_name(dom: &Dom, names: &Names, visibility: &Visibility, id: NodeId) -> Option<String> {
    let is_marked = |id: NodeId| {
        (matches!(role::of(dom, id), "dialog" | "alertdialog")
            || dom[id].attribute("aria-modal") == Some("true"))
            && dom.subtree(id).any(|inner| {
                dom[inner].text().is_some_and(|text| !text.trim().is_empty()) && visibility.shows(inner)
            })
    };
    let page = 0..names.first_reference;
    let shuts_off = |id: NodeId| {
        dom[id].text().is_some_and(|text| !text.trim().is_empty())
            && visibility.is_drawn(id)
            && dom[dom[id].parent].has(BLOCKED)
    };
    let is_layer = || dom[id].has(VEIL) && page.clone().any(shuts_off) && !page.clone().any(is_marked);
    if !page.contains(&id) || !(is_marked(id) || is_layer()) {
        return None;
    }
    let heading = || {
        dom.subtree(id)
            .find(|id| role::of(dom, *id) == "heading" && visibility.shows(*id))
            .map(|id| names.of(id))
    };
    Some(shorten(
        &Some(names.of(id)).filter(|name| !name.is_empty()).or_else(heading).unwrap_or_default(),
        MAX_CAPTION,
    ))
}
