//! A document as the recorder captured it: the composed tree, flat and in document order, with all
//! that it says spelled out as text.

mod chosen;
#[cfg(feature = "worker")]
mod html;
mod seen;
#[cfg(test)]
pub(crate) mod testing;
mod wording;

use std::ops::Range;

use serde::Deserialize;

use crate::base::text;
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
    /// An element with hidden `visibility`, though a descendant may override it. On a text node:
    /// too small, indented out of sight, transparent or in the colour of its background.
    pub const UNSEEN: u32 = 1 << 3;
    /// Has a fixed or sticky position.
    pub const PINNED: u32 = 1 << 4;
    /// Has a fixed or absolute position.
    pub const OUT_OF_FLOW: u32 = 1 << 5;
    /// Has any position but static.
    pub const POSITIONED: u32 = 1 << 6;
    /// Has next to no opacity, or is wiped away as it would be before an entrance.
    pub const TRANSPARENT: u32 = 1 << 7;
    /// Is transparent, but has a transition, an animation or a transform.
    pub const ANIMATED: u32 = 1 << 8;
    /// Cuts off what overflows its box.
    pub const CLIPS: u32 = 1 << 9;
    /// The user can scroll to what overflows its box.
    pub const SCROLLS: u32 = 1 << 10;
    /// Draws none of its content, because of `clip`, `clip-path` or `content-visibility`, or because
    /// it is the back of a card. On a text node: squashed flat, or indented out of its box.
    pub const CONCEALED: u32 = 1 << 11;
    /// Has `display: contents`, so its empty box means nothing.
    pub const BOXLESS: u32 = 1 << 12;
    /// A box of its own within a line, such as an `inline-block`.
    pub const SPACED: u32 = 1 << 13;
    /// Text in a font of fixed width, whose white space is kept.
    pub const FIXED_PITCH: u32 = 1 << 14;
    /// Blurred past reading.
    pub const BLURRED: u32 = 1 << 15;
    /// Sets a pointer or grab cursor that its parent does not have. This and the next nine bits come
    /// from `extension/page/controls.js`, and the recorder keeps the one after them for itself.
    pub const POINTER: u32 = 1 << 16;
    /// Has a mouse listener.
    pub const LISTENS: u32 = 1 << 17;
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
#[derive(Debug, Default, Deserialize)]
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
    /// Whether the user can see it, at once or by scrolling. A seen node may have an unseen parent.
    #[serde(skip)]
    pub seen: bool,
    /// Whether it is a text that would be seen, were it not blurred.
    #[serde(skip)]
    pub is_blurred: bool,
    /// Whether it is in a block of code, where every space counts.
    #[serde(skip)]
    pub is_code: bool,
    #[serde(skip)]
    pub part: Part,
}

/// What a node is to the text around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Content,
    /// The text of a `::before` or `::after`.
    Generated,
    /// The number of a list item, which starts the item's first line.
    Marker,
    /// The `^` or `_` before a raised or lowered word, or the empty text after it.
    Script,
    /// An element whose one child is its TeX.
    Formula,
    /// An element that is one line of a listing, outside any `pre`.
    CodeLine,
    /// An element whose boxes line up as a table does, though no tag or role says so.
    Table,
    /// A cell whose place its tag does not tell: whether it starts a row, and how many columns
    /// before it are covered by other cells.
    Cell { is_first: bool, skipped: u8 },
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

    /// A cell by its tag, or by how it is drawn.
    pub fn is_table_cell(&self) -> bool {
        matches!(self.tag(), "td" | "th") || matches!(self.part, Part::Cell { .. })
    }

    /// A cell by its tag or its role.
    pub fn is_stated_cell(&self) -> bool {
        self.is_stated_as(&["td", "th"], &["cell", "gridcell", "columnheader", "rowheader"])
    }

    pub fn is_stated_row(&self) -> bool {
        self.is_stated_as(&["tr"], &["row"])
    }

    /// A table of data by its tag or its role.
    pub fn is_stated_table(&self) -> bool {
        self.is_stated_as(&["table"], &["table", "grid", "treegrid"])
    }

    fn is_stated_as(&self, tags: &[&str], roles: &[&str]) -> bool {
        match self.attribute("role") {
            Some("presentation" | "none") => false,
            role => tags.contains(&self.tag()) || role.is_some_and(|role| roles.contains(&role)),
        }
    }

    pub fn starts_row(&self) -> bool {
        matches!(self.part, Part::Cell { is_first: true, .. })
    }

    pub fn skipped_columns(&self) -> usize {
        if let Part::Cell { skipped, .. } = self.part { skipped.into() } else { 0 }
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }

    fn take_attribute(&mut self, name: &str) -> Option<String> {
        let at = self.attributes.iter().position(|(known, _)| known == name)?;
        Some(self.attributes.swap_remove(at).1)
    }
}

impl Rect {
    pub fn right(&self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(&self) -> f32 {
        self.y + self.height
    }

    /// The common area, if there is any.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (width, height) = (self.right().min(other.right()) - x, self.bottom().min(other.bottom()) - y);
        (width > 0.0 && height > 0.0).then_some(Self { x, y, width, height })
    }
}

impl Dom {
    pub fn parse(capture: &str) -> Result<Self> {
        let dom: Self = serde_json::from_str(capture)?;
        if dom.nodes.is_empty() || dom.nodes.iter().enumerate().any(|(id, node)| node.parent >= id.max(1)) {
            return Err(Error::internal("the page capture is not a tree"));
        }
        Ok(dom.finish())
    }

    fn finish(mut self) -> Self {
        clean(&mut self.title);
        for node in &mut self.nodes {
            clean(&mut node.value);
            node.attributes.iter_mut().for_each(|(_, value)| clean(value));
        }
        self.find_ends();
        self.find_seen();
        wording::spell_out(&mut self);
        self
    }

    fn find_ends(&mut self) {
        for id in (0..self.nodes.len()).rev() {
            let end = self.nodes[id].end.max(id + 1);
            self.nodes[id].end = end;
            let parent = self.nodes[id].parent;
            self.nodes[parent].end = self.nodes[parent].end.max(end);
        }
    }

    /// The node and all below it.
    pub fn subtree(&self, id: NodeId) -> Range<NodeId> {
        id..self[id].end
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.siblings_in(id + 1..self[id].end)
    }

    pub fn later_siblings(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.siblings_in(self[id].end..self[self[id].parent].end)
    }

    fn siblings_in(&self, Range { start, end }: Range<NodeId>) -> impl Iterator<Item = NodeId> + '_ {
        let within = move |id: NodeId| (id < end).then_some(id);
        std::iter::successors(within(start), move |id| within(self[*id].end))
    }

    /// The parent, its parent and so on, up to the root.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(id), |id| (*id != 0).then(|| self[*id].parent)).skip(1)
    }
}

/// Drops invisible writing, soft hyphens, and the noncharacters that extraction uses as signs.
fn clean(value: &mut String) {
    if !value.is_ascii() {
        *value = text::visible(value).replace(|c| matches!(c, '\u{ad}' | '\u{fdd0}'..='\u{fdef}'), "");
    }
}

impl std::ops::Index<NodeId> for Dom {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}
