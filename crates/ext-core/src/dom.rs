//! A document as the recorder captured it: the composed tree, flat and in document order.

use std::ops::Range;

use serde::Deserialize;

use crate::{Error, Result};

/// A node's position in [`Dom::nodes`]. The root is 0, and a parent comes before its children.
pub type NodeId = usize;

/// The recorder's lasting handle for an element, unique within its document.
pub type Key = u32;

/// Facts about a node, as bits. `extension/page/recorder.js` holds the same values.
pub mod flag {
    /// A text node.
    pub const TEXT: u32 = 1;
    /// Starts on a line of its own.
    pub const BLOCK: u32 = 1 << 1;
    /// White space in its text is kept.
    pub const PRESERVES_SPACE: u32 = 1 << 2;
    /// Its own text cannot be seen, though a descendant's may be.
    pub const UNSEEN: u32 = 1 << 3;
    /// Has a fixed or sticky position.
    pub const PINNED: u32 = 1 << 4;
    /// Bits from here up belong to `extension/page/controls.js`.
    pub const FIRST_CONTROL_BIT: u32 = 16;
}

#[derive(Debug, Deserialize)]
pub struct Dom {
    pub url: String,
    /// What relative links resolve against.
    pub base: String,
    pub title: String,
    /// The viewport's width and height in CSS pixels.
    pub viewport: (f32, f32),
    /// Whether the recorder stopped at its limit.
    pub truncated: bool,
    pub nodes: Vec<Node>,
}

/// One row of the capture. Trailing fields are left out where they are empty.
#[derive(Debug, Deserialize)]
pub struct Node {
    pub parent: NodeId,
    pub flags: u32,
    /// An element's lower-case tag, or a text node's text.
    pub value: String,
    #[serde(default)]
    attributes: Vec<(String, String)>,
    #[serde(default)]
    pub rect: Rect,
    /// Zero for an element that nothing will ask for again.
    #[serde(default)]
    pub key: Key,
    /// One past the last descendant.
    #[serde(skip)]
    end: NodeId,
}

/// A border box in CSS pixels, relative to the viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, Deserialize)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Node {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The tag, which is empty for a text node.
    pub fn tag(&self) -> &str {
        if self.has(flag::TEXT) { "" } else { &self.value }
    }

    pub fn text(&self) -> Option<&str> {
        self.has(flag::TEXT).then_some(&self.value)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

impl Dom {
    pub fn parse(capture: &str) -> Result<Self> {
        let mut dom: Self = serde_json::from_str(capture)?;
        if dom.nodes.is_empty() || dom.nodes.iter().enumerate().any(|(id, node)| node.parent >= id.max(1)) {
            return Err(Error::internal("the page capture is not a tree"));
        }
        for id in (0..dom.nodes.len()).rev() {
            let end = dom.nodes[id].end.max(id + 1);
            dom.nodes[id].end = end;
            let parent = dom.nodes[id].parent;
            dom.nodes[parent].end = dom.nodes[parent].end.max(end);
        }
        Ok(dom)
    }

    /// The node and all below it.
    pub fn subtree(&self, id: NodeId) -> Range<NodeId> {
        id..self[id].end
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let within = move |child: NodeId| (child < self[id].end).then_some(child);
        std::iter::successors(within(id + 1), move |child| within(self[*child].end))
    }

    /// The parent, its parent and so on, up to the root.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(id), |id| (*id != 0).then(|| self[*id].parent)).skip(1)
    }
}

impl std::ops::Index<NodeId> for Dom {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}
