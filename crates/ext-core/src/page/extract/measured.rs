//! A capture with what extraction knows about it: what is kept, and how much text lies where.

use super::markdown::heading_level;
use super::{Embeds, copies, plain, signs, ticks};
use crate::base::text::one_line;
use crate::page::dom::{Dom, NodeId, flag};

/// From this weight on, a block's own text reads as a paragraph and not as a label.
pub const PARAGRAPH: u32 = 60;

/// Amounts of text, in the unit of [`weight`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Mass {
    pub text: u32,
    /// The part that is inside links.
    pub linked: u32,
    /// The part that is in paragraphs or code.
    pub prose: u32,
}

impl Mass {
    pub fn link_share(self) -> f32 {
        share(self.linked, self.text)
    }
}

impl std::ops::AddAssign for Mass {
    fn add_assign(&mut self, other: Self) {
        self.text += other.text;
        self.linked += other.linked;
        self.prose += other.prose;
    }
}

pub fn share(part: u32, whole: u32) -> f32 {
    part as f32 / whole.max(1) as f32
}

pub struct Measured<'a> {
    pub dom: &'a Dom,
    embeds: &'a Embeds,
    /// Seen by the user, and not removed since.
    shown: Vec<bool>,
    /// Shown, or above something that is.
    present: Vec<bool>,
    weights: Vec<u32>,
    /// For each block, the text that is in none of the blocks below it.
    pub own: Vec<Mass>,
    /// For each node, the text of its subtree.
    pub mass: Vec<Mass>,
}

impl<'a> Measured<'a> {
    pub fn new(dom: &'a Dom, embeds: &'a Embeds) -> Self {
        let mut page = Self {
            dom,
            embeds,
            shown: dom.seen(),
            present: vec![],
            weights: vec![],
            own: vec![],
            mass: vec![],
        };
        for id in 0..dom.nodes.len() {
            if page.embed(id).is_some() {
                page.shown[id + 1..dom.subtree(id).end].fill(false);
            }
            page.shown[id] |= ticks::is_drawn_by_page(dom, id);
        }
        copies::find(dom).into_iter().for_each(|copy| page.shown[dom.subtree(copy)].fill(false));
        page.weights = (0..dom.nodes.len()).map(|id| page.own_text(id).map_or(0, weight)).collect();
        page.measure();
        page
    }

    /// The document's title, or else its first top heading.
    pub fn title(&self) -> String {
        if !self.dom.title.trim().is_empty() {
            return self.dom.title.clone();
        }
        self.find(0, |id| self.dom[id].tag() == "h1").map(|id| self.line(id)).unwrap_or_default()
    }

    pub fn is_shown(&self, id: NodeId) -> bool {
        self.shown[id]
    }

    pub fn is_present(&self, id: NodeId) -> bool {
        self.present[id]
    }

    pub fn is_main(&self, id: NodeId) -> bool {
        self.dom[id].tag() == "main" || self.dom[id].attribute("role") == Some("main")
    }

    pub fn embed(&self, id: NodeId) -> Option<&'a str> {
        let key = self.dom[id].key;
        (key != 0 && self.shown[id]).then(|| self.embeds.get(&key)).flatten().map(String::as_str)
    }

    /// The text that a node itself contributes.
    pub fn own_text(&self, id: NodeId) -> Option<&'a str> {
        let node = &self.dom[id];
        let stand_in = || self.embed(id).or_else(|| node.attribute(":shown"));
        self.shown[id].then(|| node.text().or_else(stand_in)).flatten()
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.dom.children(id).filter(|child| self.present[*child])
    }

    /// The first node of a subtree that is present and passes a test.
    pub fn find(&self, root: NodeId, test: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        self.dom.subtree(root).find(|id| self.present[*id] && test(*id))
    }

    /// Whether a list item stands below another, and so would run into it on one line.
    pub fn follows_item(&self, id: NodeId) -> bool {
        let (dom, node) = (self.dom, &self.dom[id]);
        let is_above = |other: NodeId| self.mass[other].text > 0 && dom[other].rect.x == node.rect.x;
        node.tag() == "li"
            && self.mass[id].text > 0
            && self.children(node.parent).take_while(|other| *other < id).any(is_above)
    }

    /// A subtree's text on one line.
    pub fn line(&self, id: NodeId) -> String {
        one_line(&signs::take_landmarks(&plain::render(self, id)).0)
    }

    /// As [`Self::line`], with the state of its check boxes and the like.
    pub fn value(&self, id: NodeId) -> String {
        one_line(&signs::take_landmarks(&plain::render_with_states(self, id)).0)
    }

    /// The signs of the anchors and headings among some nodes.
    pub fn landmarks(&self, ids: std::ops::Range<NodeId>) -> String {
        let mut found = String::new();
        for id in ids.filter(|id| self.present[*id]) {
            let node = &self.dom[id];
            let names = [node.attribute("id"), node.attribute("name").filter(|_| node.tag() == "a")];
            found.extend(
                names
                    .into_iter()
                    .flatten()
                    .filter(|name| !name.is_empty())
                    .map(|name| signs::landmark(None, name)),
            );
            if let Some(level) = heading_level(node).filter(|_| self.mass[id].text > 0) {
                found += &signs::landmark(Some(level), self.line(id).trim_matches(['¶', '§', '🔗', ' ']));
            }
        }
        found
    }

    /// Removes the outermost elements below `root` that fail, and returns the text that went.
    /// Code is never looked into, because highlighters use names such as `comment`.
    pub fn remove(&mut self, root: NodeId, fails: impl Fn(&Self, NodeId) -> bool) -> Mass {
        let (mut id, mut removed, mut changed) = (root + 1, Mass::default(), false);
        while id < self.dom.subtree(root).end {
            let (node, subtree) = (&self.dom[id], self.dom.subtree(id));
            if !self.present[id] || matches!(node.tag(), "" | "pre" | "code") {
                id = subtree.end;
            } else if node.tag() != "body" && fails(self, id) {
                removed += self.mass[id];
                changed = true;
                id = subtree.end;
                self.shown[subtree].fill(false);
            } else {
                id += 1;
            }
        }
        if changed {
            self.measure();
        }
        removed
    }

    /// Removes each node that is not marked in `kept`.
    pub fn retain(&mut self, kept: &[bool]) {
        self.shown.iter_mut().zip(kept).for_each(|(shown, kept)| *shown &= kept);
        self.measure();
    }

    fn measure(&mut self) {
        let nodes = &self.dom.nodes;
        // For each node: its block, and whether it is inside a link.
        let mut places = vec![(0, false); nodes.len()];
        self.own = vec![Mass::default(); nodes.len()];
        self.mass = self.own.clone();
        for (id, node) in nodes.iter().enumerate() {
            let (block, in_link) = places[node.parent];
            let is_embed = self.embed(id).is_some();
            let block = if node.has(flag::BLOCK) || is_embed { id } else { block };
            let in_link = in_link || node.tag() == "a" && node.attribute("href").is_some();
            places[id] = (block, in_link);
            let text = if self.shown[id] { self.weights[id] } else { 0 };
            self.mass[id] = Mass { text, linked: if in_link { text } else { 0 }, ..Mass::default() };
            self.own[block] += self.mass[id];
        }
        self.present.clone_from(&self.shown);
        for (id, node) in nodes.iter().enumerate().rev() {
            let own = &mut self.own[id];
            if own.text - own.linked >= PARAGRAPH && own.link_share() < 0.7 || node.has(flag::PRESERVES_SPACE)
            {
                own.prose = own.text - own.linked;
                self.mass[id].prose += own.prose;
            }
            if id > 0 {
                let mass = self.mass[id];
                self.mass[node.parent] += mass;
                self.present[node.parent] |= self.present[id];
            }
        }
    }
}

/// How much a text says: its characters without spaces, where a Chinese, Japanese or Korean one counts as three.
pub fn weight(text: &str) -> u32 {
    let of = |character| match character {
        '\0'..=' ' | '\u{a0}' | '\u{200b}' | '\u{3000}' | '\u{feff}' => 0,
        '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => 3,
        _ => 1,
    };
    text.chars().map(of).sum()
}
