//! Cuts a page's text into the blocks that are kept or left out, and adds up what lies where.

use std::ops::Range;

use super::chapters;
use super::cues::{Cue, Cues};
use super::wording::{Wording, mix, words};
use crate::page::dom::{Node, NodeId, flag};
use crate::page::extract::markdown::heading_level;
use crate::page::extract::measured::{Measured, PARAGRAPH, share};

/// A table row that holds more lays out a page, and its cells are judged apart.
const MAX_ROW: u32 = 300;

/// A run of text between two line breaks of the layout, a short table row or a piece of code.
#[derive(Default)]
pub struct Block {
    /// From its first text to its last.
    pub nodes: Range<NodeId>,
    /// The innermost element around all of its text.
    pub holder: NodeId,
    /// The element whose lines it fills.
    pub parent: NodeId,
    pub heading: Option<usize>,
    pub text: u32,
    pub linked: u32,
    /// The part that links to this page or runs a script.
    pub jumping: u32,
    pub emphasised: u32,
    /// The part that is on buttons and in fields.
    pub operable: u32,
    pub links: u32,
    pub wording: Wording,
    /// The shares of its words that are in the page's title, and of the title's that are in it.
    pub in_title: (f32, f32),
}

impl Block {
    pub fn link_share(&self) -> f32 {
        share(self.linked, self.text)
    }

    pub fn prose(&self) -> u32 {
        let plain = self.text - self.linked;
        if plain >= PARAGRAPH && self.link_share() < 0.7 { plain } else { 0 }
    }

    /// Its text, with links at a third, so that a large menu does not dwarf the content.
    pub fn worth(&self) -> u32 {
        self.text - self.linked * 2 / 3
    }

    pub fn write(&self, page: &Measured, text: &mut String) {
        for id in self.nodes.clone() {
            let node = &page.dom[id];
            let is_apart = node.has(flag::BLOCK | flag::SPACED) || matches!(node.tag(), "br" | "button");
            text.push_str(if is_apart { " " } else { "" });
            text.push_str(page.own_text(id).unwrap_or_default());
        }
    }
}

/// Running totals, which give the sum over any range at once.
pub struct Totals(Vec<f64>);

impl Totals {
    pub fn of(values: impl Iterator<Item = f32>) -> Self {
        let mut totals = vec![0.0];
        values.for_each(|value| totals.push(totals[totals.len() - 1] + f64::from(value)));
        Self(totals)
    }

    pub fn over(&self, range: &Range<usize>) -> f32 {
        (self.0[range.end] - self.0[range.start]) as f32
    }
}

/// What a node passes down to its children.
#[derive(Clone, Copy, Default)]
struct Place {
    parent: NodeId,
    heading: Option<usize>,
    link: Option<NodeId>,
    is_jump: bool,
    is_emphasised: bool,
    is_operable: bool,
    /// Inside a row or a piece of code.
    is_unbroken: bool,
}

pub struct Blocks<'a> {
    pub page: &'a Measured<'a>,
    pub list: Vec<Block>,
    /// For each node, its own cues.
    pub cues: Vec<Cues>,
    /// For each node, its cues and those of its ancestors.
    pub inherited: Vec<Cues>,
    /// For each element, a hash of the tags and classes on the way to it.
    pub paths: Vec<u32>,
    /// The block that names the page.
    pub headline: Option<usize>,
    /// For each node, the number of blocks that start before it.
    before: Vec<usize>,
    pub text: Totals,
    pub linked: Totals,
    pub prose: Totals,
    pub worth: Totals,
}

impl<'a> Blocks<'a> {
    /// The blocks outside the site's frame.
    pub fn new(page: &'a Measured<'a>, title: &str) -> Self {
        let nodes = &page.dom.nodes;
        let cues: Vec<_> = (0..nodes.len())
            .map(|id| if page.mass[id].text > 0 { Cues::of(page, id) } else { Cues::default() })
            .collect();
        let (mut inherited, mut paths) = (cues.clone(), vec![0; nodes.len()]);
        for (id, node) in nodes.iter().enumerate() {
            let above = inherited[node.parent];
            inherited[id] |= above;
            if !node.has(flag::TEXT) {
                paths[id] = mix(paths[node.parent], kind(node));
            }
        }
        let mut list = cut(page, &cues, &inherited);
        read(page, &mut list, title);
        chapters::clear_phrases(&mut list, &paths, &inherited);
        let mut before = Vec::with_capacity(nodes.len() + 1);
        for (index, block) in list.iter().enumerate() {
            before.resize(block.nodes.start + 1, index);
        }
        before.resize(nodes.len() + 1, list.len());
        let totals = |of: fn(&Block) -> u32| Totals::of(list.iter().map(|block| of(block) as f32));
        let (text, linked) = (totals(|it| it.text), totals(|it| it.linked));
        let (prose, worth) = (totals(Block::prose), totals(Block::worth));
        let headline = headline(&list);
        Self { page, list, cues, inherited, paths, headline, before, text, linked, prose, worth }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.list.len()
    }

    /// The blocks that start in an element.
    pub fn within(&self, id: NodeId) -> Range<usize> {
        self.before[id]..self.before[self.page.dom.subtree(id).end]
    }

    /// The part of the page's worth that some blocks have.
    pub fn share(&self, range: &Range<usize>) -> f32 {
        self.worth.over(range) / self.worth.over(&self.all()).max(1.0)
    }

    pub fn link_share(&self, range: &Range<usize>) -> f32 {
        self.linked.over(range) / self.text.over(range).max(1.0)
    }

    /// The running totals of the text of the blocks that pass a test.
    pub fn text_where(&self, test: &dyn Fn(usize) -> bool) -> Totals {
        Totals::of(self.all().map(|index| if test(index) { self.list[index].text as f32 } else { 0.0 }))
    }

    /// For each node, the innermost element that passes a test, among itself and its ancestors, or else the root.
    pub fn nearest(&self, test: &dyn Fn(NodeId) -> bool) -> Vec<NodeId> {
        let mut nearest = vec![0; self.cues.len()];
        for (id, node) in self.page.dom.nodes.iter().enumerate() {
            let passes = !node.has(flag::TEXT) && !self.within(id).is_empty() && test(id);
            nearest[id] = if passes { id } else { nearest[node.parent] };
        }
        nearest
    }
}

/// An element's tag and first class, without the digits that tell items apart.
fn kind(node: &Node) -> u32 {
    let bytes = node.tag().bytes().chain(node.classes().next().unwrap_or_default().bytes());
    bytes.filter(|byte| !byte.is_ascii_digit()).fold(1, |hash, byte| mix(hash, byte.into()))
}

fn cut(page: &Measured, cues: &[Cues], inherited: &[Cues]) -> Vec<Block> {
    let dom = page.dom;
    let mut places = vec![Place::default(); dom.nodes.len()];
    let mut list: Vec<Block> = Vec::new();
    let (mut id, mut is_open, mut last_link) = (0, false, None);
    while id < dom.nodes.len() {
        let (node, above) = (&dom[id], places[dom[id].parent]);
        if page.mass[id].text == 0 || is_frame(page, id, cues[id], inherited[node.parent]) {
            is_open &= page.mass[id].text == 0;
            id = dom.subtree(id).end;
            continue;
        }
        let place = enter(page, id, cues[id], above);
        places[id] = place;
        is_open &= place.parent != id;
        if page.own_text(id).is_some() {
            let text = page.mass[id].text - page.children(id).map(|child| page.mass[child].text).sum::<u32>();
            if !is_open || list.last().is_none_or(|block| block.parent != place.parent) {
                let holder = if node.has(flag::TEXT) { node.parent } else { id };
                let Place { parent, heading, .. } = place;
                list.push(Block { nodes: id..id, holder, parent, heading, ..Block::default() });
            }
            let index = list.len() - 1;
            let block = &mut list[index];
            while !dom.subtree(block.holder).contains(&id) {
                block.holder = dom[block.holder].parent;
            }
            let part = |is: bool| if is { text } else { 0 };
            block.nodes.end = id + 1;
            block.text += text;
            block.linked += part(place.link.is_some());
            block.jumping += part(place.is_jump);
            block.emphasised += part(place.is_emphasised);
            block.operable += part(place.is_operable);
            block.links += u32::from(place.link.is_some() && place.link != last_link);
            (is_open, last_link) = (true, place.link);
        }
        id += 1;
    }
    list
}

fn enter(page: &Measured, id: NodeId, cues: Cues, mut place: Place) -> Place {
    let node = &page.dom[id];
    if !place.is_unbroken && node.has(flag::BLOCK) || page.embed(id).is_some() {
        place.parent = id;
        place.is_unbroken = cues.has(Cue::Code) || node.is_stated_row() && page.mass[id].text < MAX_ROW;
    }
    if let Some(address) = node.attribute("href").filter(|_| node.tag() == "a") {
        place.link = Some(id);
        place.is_jump = address.starts_with('#') || address.starts_with("javascript:");
    }
    place.heading = heading_level(node).or(place.heading);
    place.is_emphasised |= matches!(node.tag(), "b" | "strong" | "i" | "em");
    place.is_operable |= cues.has(Cue::Control);
    place
}

/// Whether an element is one of the site's menus, footers or notices, which need no scoring.
/// Sites misuse tags and names, so nothing that holds much of the page is.
pub fn is_frame(page: &Measured, id: NodeId, own: Cues, above: Cues) -> bool {
    let (part, whole) = (page.mass[id], page.mass[0]);
    let is_site_wide = !above.any(&[Cue::Main, Cue::Article]);
    let is_landmark = own.any(&[Cue::Nav, Cue::Footer]) && is_site_wide || own.has(Cue::Floating);
    let is_minor = share(part.prose, whole.prose.max(500)) <= 0.5 && share(part.text, whole.text) <= 0.8;
    // A consent notice can have more to say than the page under it.
    let is_notice = own.has(Cue::Consent)
        && (own.any(&[Cue::Popup, Cue::Floating])
            || own.has(Cue::Hero) && is_site_wide
            || page.dom[id].has(flag::PINNED));
    (is_landmark && is_minor || is_notice)
        && page.find(id, |inner| page.is_main(inner) && page.mass[inner].text > 0).is_none()
}

/// Fills in what the blocks' words say.
fn read(page: &Measured, list: &mut [Block], title: &str) {
    /// No headline is longer, in words.
    const MAX_HEADLINE: usize = 60;
    let title = title.to_lowercase();
    let mut title: Vec<_> = words(&title).take(MAX_HEADLINE).collect();
    let title_words = title.len() as u32;
    title.sort_unstable();
    let mut text = String::new();
    for block in list {
        text.clear();
        block.write(page, &mut text);
        let lower = text.to_lowercase();
        block.wording = Wording::of(&text, &lower);
        let shared = words(&lower).take(MAX_HEADLINE).filter(|word| title.binary_search(word).is_ok());
        let shared = (shared.count() as u32).min(title_words);
        block.in_title = (share(shared, block.wording.words), share(shared, title_words));
    }
}

/// The block that is most like the title, with a lead for headings.
fn headline(list: &[Block]) -> Option<usize> {
    let rank = |block: &Block| {
        let lead = match block.heading {
            Some(1) => 0.6,
            Some(_) => 0.2,
            None => 0.0,
        };
        (100.0 * (block.in_title.0 * block.in_title.1.sqrt() + lead - 0.3 * block.link_share())) as i32
    };
    (0..list.len()).rev().max_by_key(|index| rank(&list[*index])).filter(|index| rank(&list[*index]) >= 55)
}
