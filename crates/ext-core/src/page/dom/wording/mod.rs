//! Spells out what a page says by other means than its text, as text nodes. Markdown, plain text,
//! snapshots and the names of controls all read the one tree that results.
//!
//! A control's name is computed again from a capture of that control alone. So what is put inside a
//! link or a button depends on nothing outside it.

mod code;
mod diffs;
mod figures;
mod gaps;
mod generated;
mod grids;
mod gutters;
mod icons;
mod ligatures;
mod marks;
mod math;
mod shapes;
mod stars;
#[cfg(test)]
mod tests;
mod verdicts;

use std::cmp::Reverse;

use super::{Dom, Node, NodeId, Part, flag};

pub fn spell_out(dom: &mut Dom) {
    let mut edits = Edits::default();
    math::spell(dom, &mut edits);
    edits.apply(dom);
    generated::spell(dom, &mut edits);
    edits.apply(dom);
    code::find(dom, &mut edits);
    diffs::strike_words(dom);
    grids::find(dom);
    gaps::find_shifts(dom);
    icons::spell(dom, &mut edits);
    stars::spell(dom, &mut edits);
    ligatures::spell(dom);
    figures::spell(dom, &mut edits);
    marks::spell(dom, &mut edits);
    gaps::settle(dom, &mut edits);
    edits.apply(dom);
    gaps::part_boxes(dom, &mut edits);
    edits.apply(dom);
}

/// Where a text goes, against an element. Texts that meet at one point stand in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    First,
    After,
    Before,
    Last,
}

#[derive(Default)]
struct Edits {
    /// Each with the node that it goes before.
    added: Vec<(NodeId, Place, Node)>,
    /// The elements that lose their children.
    emptied: Vec<NodeId>,
}

impl Edits {
    /// Adds a text that is seen if the element is.
    fn add(&mut self, dom: &Dom, place: Place, id: NodeId, text: impl Into<String>) -> &mut Node {
        let (at, parent) = match place {
            Place::First => (id + 1, id),
            Place::Last => (dom[id].end, id),
            Place::Before => (id, dom[id].parent),
            Place::After => (dom[id].end, dom[id].parent),
        };
        let (seen, is_code) = (dom[id].shows_text(), dom[id].is_code);
        let node = Node { parent, flags: flag::TEXT, value: text.into(), seen, is_code, ..Node::default() };
        self.added.push((at, place, node));
        &mut self.added.last_mut().expect("one was just added").2
    }

    fn apply(&mut self, dom: &mut Dom) {
        let Self { mut added, emptied } = std::mem::take(self);
        if added.is_empty() {
            return;
        }
        let mut kept = vec![true; dom.nodes.len()];
        emptied.into_iter().for_each(|id| kept[id + 1..dom[id].end].fill(false));
        added.sort_by_key(|(at, place, node)| (*at, Reverse(node.parent), *place));
        let mut nodes = Vec::with_capacity(dom.nodes.len() + added.len());
        let (mut moved, mut added) = (vec![0; dom.nodes.len()], added.into_iter().peekable());
        for (id, node) in std::mem::take(&mut dom.nodes).into_iter().enumerate() {
            moved[id] = nodes.len();
            let following =
                std::iter::from_fn(|| added.next_if(|(at, ..)| *at == id + 1)).map(|(.., node)| node);
            for node in kept[id].then_some(node).into_iter().chain(following) {
                nodes.push(Node { parent: moved[node.parent], end: 0, ..node });
            }
        }
        dom.nodes = nodes;
        dom.find_ends();
    }
}

impl Dom {
    /// The text nodes below a node that are more than white space.
    fn words_in(&self, id: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + '_ {
        self.subtree(id).filter(|id| self[*id].is_words())
    }

    fn seen_words_in(&self, id: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + '_ {
        self.words_in(id).filter(|id| self[*id].seen)
    }

    /// The text that follows a node in its line.
    fn text_after(&self, id: NodeId) -> &str {
        let block = self.ancestors(id).find(|above| self[*above].has(flag::BLOCK)).unwrap_or(0);
        first_in_line(self.nodes[self[id].end..self[block].end].iter())
    }
}

/// The first text among some nodes, unless a block or many elements come before it.
fn first_in_line<'a>(nodes: impl Iterator<Item = &'a Node>) -> &'a str {
    nodes.take(8).take_while(|node| !node.has(flag::BLOCK)).find_map(Node::text).unwrap_or_default()
}

impl Node {
    fn is_words(&self) -> bool {
        self.text().is_some_and(|text| !text.trim_start().is_empty())
    }

    fn is_cell(&self) -> bool {
        self.is_table_cell() || self.is_stated_cell()
    }

    /// A snapshot also numbers what has a pointer cursor or a listener.
    pub(super) fn is_operable(&self) -> bool {
        self.is_control() || self.has(flag::POINTER | flag::LISTENS)
    }

    fn is_drawing(&self) -> bool {
        matches!(self.tag(), "svg" | "img") || self.attribute(":paints").is_some()
    }

    fn is_control(&self) -> bool {
        const ROLES: [&str; 7] = ["button", "link", "tab", "menuitem", "option", "checkbox", "switch"];
        matches!(self.tag(), "a" | "button" | "summary" | "label")
            || self.attribute("role").is_some_and(|role| ROLES.contains(&role))
    }

    /// A fact that is a list of numbers.
    fn numbers<const COUNT: usize>(&self, name: &str) -> Option<[f32; COUNT]> {
        let numbers: Vec<f32> = self.attribute(name)?.split(' ').flat_map(str::parse).collect();
        numbers.try_into().ok()
    }

    fn play(&mut self, part: Part) -> &mut Self {
        self.part = part;
        self
    }
}
