//! Accessible names, by the W3C's Accessible Name and Description Computation.
//!
//! The recorder appends whole copies of the elements that names refer to, hidden parts included,
//! and links to them by key in `:labelledby`, `:labels` and `:owns`.

use std::collections::HashMap;

use super::state::UNDRAWN;
use super::{role, squeeze};
use crate::page::dom::{Dom, Key, NodeId, flag};

/// Bounds the work on a page whose references form a long chain.
const MAX_DEPTH: usize = 250;

pub struct Names<'a> {
    dom: &'a Dom,
    /// Where the page's own nodes end and the copies begin.
    pub first_reference: NodeId,
    copies: HashMap<Key, NodeId>,
    originals: HashMap<Key, NodeId>,
}

/// One computation of a name.
struct Walk<'a> {
    names: &'a Names<'a>,
    /// The element that is being named.
    subject: Key,
    /// The elements that are being named or walked now, which must not be entered again.
    path: Vec<Key>,
    follows_labelledby: bool,
    includes_hidden: bool,
}

impl<'a> Names<'a> {
    pub fn new(dom: &'a Dom) -> Self {
        let holder = dom.children(0).find(|id| dom[*id].tag() == ":references");
        let copies: HashMap<Key, NodeId> =
            holder.iter().flat_map(|holder| dom.children(*holder)).map(|id| (dom[id].key, id)).collect();
        let first_reference = holder.unwrap_or(dom.nodes.len());
        let originals = (0..first_reference)
            .map(|id| (dom[id].key, id))
            .filter(|(key, _)| copies.contains_key(key))
            .collect();
        Self { dom, first_reference, copies, originals }
    }

    pub fn of(&self, id: NodeId) -> String {
        let mut walk = Walk {
            names: self,
            subject: self.dom[id].key,
            path: Vec::new(),
            follows_labelledby: true,
            includes_hidden: false,
        };
        squeeze(&walk.element(id))
    }

    /// The text of the elements that a reference attribute points to, hidden or not.
    pub fn referred_text(&self, id: NodeId, attribute: &str) -> String {
        let read = |target| {
            Walk {
                names: self,
                subject: 0,
                path: Vec::new(),
                follows_labelledby: false,
                includes_hidden: true,
            }
            .element(target)
        };
        squeeze(&self.copies(id, attribute).into_iter().map(read).collect::<Vec<_>>().join(" "))
    }

    /// Whether some name refers to this element.
    pub fn is_referred_to(&self, id: NodeId) -> bool {
        self.copies.contains_key(&self.dom[id].key)
    }

    /// The page's own nodes that a reference attribute points to.
    pub fn originals(&self, id: NodeId, attribute: &str) -> impl Iterator<Item = NodeId> {
        self.keys(id, attribute).filter_map(|key| self.originals.get(&key).copied())
    }

    fn copies(&self, id: NodeId, attribute: &str) -> Vec<NodeId> {
        self.keys(id, attribute).filter_map(|key| self.copies.get(&key).copied()).collect()
    }

    fn keys(&self, id: NodeId, attribute: &str) -> impl Iterator<Item = Key> {
        self.dom[id].attribute(attribute).unwrap_or_default().split(' ').filter_map(|key| key.parse().ok())
    }
}

impl Walk<'_> {
    fn node(&mut self, id: NodeId) -> String {
        let (dom, node) = (self.names.dom, &self.names.dom[id]);
        if let Some(text) = node.text() {
            return if dom[node.parent].has(flag::UNSEEN) && !self.includes_hidden { "" } else { text }
                .into();
        }
        let is_hidden = node.has(UNDRAWN) || node.attribute("aria-hidden") == Some("true");
        let is_decoration =
            node.tag() == "img" && matches!(node.attribute("role"), Some("none" | "presentation"));
        if (is_hidden && !self.includes_hidden) || is_decoration {
            return String::new();
        } else if self.path.contains(&node.key) || self.path.len() > MAX_DEPTH {
            return " ".into();
        }
        let text =
            if node.has(flag::UNSEEN) && !self.includes_hidden { self.content(id) } else { self.element(id) };
        let stands_apart = node.has(flag::BLOCK | flag::SPACED) || matches!(node.tag(), "br" | "img" | "svg");
        if stands_apart { format!(" {text} ") } else { text }
    }

    fn element(&mut self, id: NodeId) -> String {
        self.path.push(self.names.dom[id].key);
        let text = self.first_source(id);
        self.path.pop();
        text
    }

    fn first_source(&mut self, id: NodeId) -> String {
        let (dom, node) = (self.names.dom, &self.names.dom[id]);
        let (role, is_subject) = (role::of(dom, id), node.key == self.subject);
        let attribute = |name| filled(node.attribute(name).unwrap_or_default().into());
        if let Some(text) = self.by_labelledby(id) {
            return text;
        }
        if !is_subject && node.attribute("role") == Some("menu") {
            return String::new();
        } else if !is_subject && (role::holds_value(role) || role == "listbox") {
            return self.embedded_value(id, role);
        }
        let stated =
            attribute("aria-label").filter(|_| node.tag() != "slot").or_else(|| self.by_host_language(id));
        if let Some(text) = stated {
            return text;
        }
        let reads_content = !is_subject || !self.follows_labelledby || role::is_named_by_content(role);
        let content = if reads_content { self.content(id) } else { String::new() };
        // White space is kept, since it may be all that parts two words.
        filled(content.clone())
            .or_else(|| attribute("title"))
            .or_else(|| attribute("placeholder"))
            .or_else(|| attribute("aria-placeholder"))
            .unwrap_or(content)
    }

    fn by_labelledby(&mut self, id: NodeId) -> Option<String> {
        if !self.follows_labelledby {
            return None;
        }
        let name = |target: NodeId| {
            let node = &self.names.dom[target];
            let includes_hidden =
                node.has(UNDRAWN | flag::UNSEEN) || node.attribute("aria-hidden") == Some("true");
            Walk { path: Vec::new(), follows_labelledby: false, includes_hidden, ..*self }.element(target)
        };
        filled(self.names.copies(id, ":labelledby").into_iter().map(name).collect::<Vec<_>>().join(" "))
    }

    fn by_host_language(&mut self, id: NodeId) -> Option<String> {
        let (dom, node) = (self.names.dom, &self.names.dom[id]);
        let mut labels = self.names.copies(id, ":labels");
        labels.retain(|label| !self.path.contains(&dom[*label].key));
        let caption = match node.tag() {
            "fieldset" => "legend",
            "table" => "caption",
            _ => ":none",
        };
        labels.extend(dom.children(id).find(|child| dom[*child].tag() == caption));
        let text = labels.into_iter().map(|label| self.element(label)).collect::<Vec<_>>().join(" ");
        filled(text)
            .or_else(|| [":caption", "alt"].iter().find_map(|name| filled(node.attribute(name)?.into())))
    }

    /// A control inside a label stands for its value.
    fn embedded_value(&mut self, id: NodeId, role: &str) -> String {
        let (dom, node) = (self.names.dom, &self.names.dom[id]);
        if let Some(value) =
            ["aria-valuetext", "aria-valuenow", ":value"].iter().find_map(|name| node.attribute(name))
        {
            return value.into();
        }
        let mut inside: Vec<NodeId> = dom.subtree(id).collect();
        let mut next = 0;
        while next < inside.len().min(10_000) {
            inside.extend(
                self.names.copies(inside[next], ":owns").into_iter().flat_map(|owned| dom.subtree(owned)),
            );
            next += 1;
        }
        let chosen = inside
            .into_iter()
            .find(|option| *option != id && dom[*option].attribute("aria-selected") == Some("true"));
        match (role, chosen) {
            ("combobox" | "listbox", Some(option)) => self.node(option),
            ("combobox" | "textbox" | "searchbox", _) => self.content(id),
            _ => String::new(),
        }
    }

    fn content(&mut self, id: NodeId) -> String {
        let (dom, node) = (self.names.dom, &self.names.dom[id]);
        let mut text = node.attribute(":before").unwrap_or_default().to_owned();
        let owned = self.names.copies(id, ":owns");
        let own = dom.children(id).filter(|child| {
            *child != self.names.first_reference
                && !owned.iter().any(|copy| dom[*copy].key == dom[*child].key)
        });
        for child in own.collect::<Vec<_>>().into_iter().chain(owned) {
            text += &self.node(child);
        }
        text + node.attribute(":after").unwrap_or_default()
    }
}

fn filled(text: String) -> Option<String> {
    (!text.trim_ascii().is_empty()).then_some(text)
}
