//! The inputs of the scorer: a row of bytes for each block.
//!
//! The weights know an input by its place in the row, so any change here calls for new ones.

use std::ops::Range;

use super::blocks::{Block, Blocks, Totals};
use super::cues::{CUES, Cue, Cues};
use super::genre::Genre;
use super::groups::{Groups, number};
use super::wording::{PHRASES, Phrase};
use crate::page::dom::{NodeId, flag};
use crate::page::extract::measured::share;

/// The cues that tell something however much of the page they hold.
const WRAPPERS: [Cue; 10] = [
    Cue::Main,
    Cue::Article,
    Cue::Content,
    Cue::Story,
    Cue::Body,
    Cue::Product,
    Cue::Message,
    Cue::Comments,
    Cue::Reviews,
    Cue::Table,
];

#[derive(Default)]
pub struct Row(pub Vec<u8>);

impl Row {
    pub fn flag(&mut self, is: bool) {
        self.0.push(is.into());
    }

    /// A value from 0 to 1.
    pub fn share(&mut self, share: f32) {
        self.0.push((share * 100.0) as u8);
    }

    /// A count or a length, in four steps to each doubling.
    pub fn amount(&mut self, amount: f32) {
        self.0.push(steps(amount));
    }

    /// A distance that is negative before its mark.
    pub fn offset(&mut self, offset: f32) {
        self.0.extend([(offset < 0.0).into(), (offset > 0.0).into(), steps(-offset), steps(offset)]);
    }
}

/// Read from the bits, since a logarithm may round differently in wasm.
fn steps(amount: f32) -> u8 {
    (((amount.max(0.0) + 1.0).to_bits() >> 21) - (127 << 2)).min(127) as u8
}

/// The sums over the blocks at one path.
#[derive(Clone, Copy, Default)]
struct Likes {
    count: u32,
    text: u32,
    linked: u32,
    worth: u32,
}

pub struct Features<'a> {
    blocks: &'a Blocks<'a>,
    groups: &'a Groups<'a>,
    page_wide: Row,
    /// For each cue, how much of the page the innermost element with it holds.
    reach: Vec<[u8; CUES]>,
    /// For each node, its entry in `reach`.
    reach_of: Vec<usize>,
    likes: Vec<Likes>,
    /// For each block, the first with the same words, and for that one the count of all.
    first_copy: Vec<usize>,
    copies: Vec<u32>,
    prices: Totals,
    /// By node.
    pictures: Totals,
    /// By node.
    fields: Totals,
    /// Comments, pointers to other pages and small print, which come when the content is over.
    endings: [Totals; 3],
    /// The element with the longest run of paragraphs.
    core: NodeId,
    /// For each node, the innermost element that holds both it and the core.
    with_core: Vec<NodeId>,
    with_headline: Vec<NodeId>,
}

impl<'a> Features<'a> {
    pub fn new(blocks: &'a Blocks<'a>, groups: &'a Groups<'a>) -> Self {
        let (page, list) = (blocks.page, &blocks.list);
        let mut likes = vec![Likes::default(); list.len()];
        let first_copy = number(list.iter().map(|block| block.wording.hash));
        let mut copies = vec![0; list.len()];
        for (index, block) in list.iter().enumerate() {
            let likes = &mut likes[groups.path[index]];
            likes.count += 1;
            likes.text += block.text;
            likes.linked += block.linked;
            likes.worth += block.worth();
            copies[first_copy[index]] += 1;
        }
        let count = |test: &dyn Fn(&Block) -> bool| Totals::of(list.iter().map(|it| test(it).into()));
        let tagged = |tags: &[&str]| {
            let nodes = page.dom.nodes.iter().enumerate();
            Totals::of(nodes.map(|(id, node)| (tags.contains(&node.tag()) && page.is_present(id)).into()))
        };
        let ending = |cue: Cue, phrase: Phrase| {
            count(&|it| {
                it.text < 50 && it.linked == 0 && it.wording.has(phrase)
                    || it.prose() > 0 && blocks.inherited[it.holder].has(cue)
            })
        };
        let core = (0..groups.run.len()).max_by_key(|id| groups.run[*id]).unwrap_or(0);
        let (reach, reach_of) = reaches(blocks);
        let mut features = Self {
            blocks,
            groups,
            page_wide: Row::default(),
            reach,
            reach_of,
            likes,
            first_copy,
            copies,
            prices: count(&|it| it.wording.has_price),
            pictures: tagged(&["img"]),
            fields: tagged(&["input", "select", "textarea"]),
            endings: [
                ending(Cue::Comments, Phrase::Comments),
                ending(Cue::Related, Phrase::Further),
                ending(Cue::Foot, Phrase::SmallPrint),
            ],
            core,
            with_core: blocks.nearest(&|id| page.dom.subtree(id).contains(&core)),
            with_headline: blocks
                .nearest(&|id| blocks.headline.is_some_and(|it| blocks.within(id).contains(&it))),
        };
        features.page_wide = features.of_page();
        features
    }

    pub fn write(&self, index: usize, row: &mut Row) {
        let block = &self.blocks.list[index];
        row.0.clone_from(&self.page_wide.0);
        row.0.extend(self.reach[self.reach_of[block.holder]]);
        WRAPPERS.iter().for_each(|cue| row.flag(self.blocks.inherited[block.holder].has(*cue)));
        self.of_text(index, row);
        self.of_position(index, row);
        self.of_neighbours(index, row);
        self.of_groups(index, row);
        self.of_box(block, row);
    }

    fn of_page(&self) -> Row {
        let (blocks, all, mut row) = (self.blocks, self.blocks.all(), Row::default());
        let genre = Genre::of(blocks.page.dom);
        for kind in [Genre::Article, Genre::Discussion, Genre::Product] {
            row.flag(genre == kind);
        }
        row.amount(blocks.prose.over(&all) / 256.0);
        row.share(blocks.prose.over(&all) / blocks.text.over(&all).max(1.0));
        row.share(self.groups.run[self.core] as f32 / blocks.worth.over(&all).max(1.0));
        row.amount(self.prices.over(&all));
        let list = &self.groups.main_list;
        row.share(blocks.share(list));
        row.share(blocks.link_share(list));
        row.flag(self.prices.over(list) > 3.0);
        for cue in [Cue::Main, Cue::Article, Cue::Body, Cue::Message] {
            let inside = blocks.list.iter().filter(|block| blocks.inherited[block.holder].has(cue));
            row.share(inside.map(Block::worth).sum::<u32>() as f32 / blocks.worth.over(&all).max(1.0));
        }
        row
    }

    fn of_text(&self, index: usize, row: &mut Row) {
        let block = &self.blocks.list[index];
        let (wording, tag) = (&block.wording, self.blocks.page.dom[block.parent].tag());
        row.amount(block.text as f32);
        row.amount(block.links as f32);
        for part in [block.linked, block.jumping, block.emphasised, block.operable, wording.digits] {
            row.share(share(part, block.text));
        }
        row.share(share(wording.capitals, block.text));
        for part in [wording.commas, wording.stops, wording.dividers, wording.personal, wording.addressing] {
            row.share(share(part, wording.words).min(1.0));
        }
        for is in [wording.has_price, wording.has_year, wording.ends_a_sentence(), wording.introduces()] {
            row.flag(is);
        }
        row.flag(wording.last == '…' || wording.last == ']' || wording.last == '.' && wording.stops == 3);
        (0..PHRASES).for_each(|bit| row.flag(wording.has_bit(bit)));
        row.flag(block.heading.is_some());
        row.flag(block.heading == Some(1));
        row.flag(block.prose() > 0);
        row.flag(tag == "p");
        row.flag(tag == "li");
        row.share(block.in_title.0);
        row.share(block.in_title.1);
        row.amount(self.copies[self.first_copy[index]] as f32);
        row.flag(self.first_copy[index] == index);
    }

    fn of_position(&self, index: usize, row: &mut Row) {
        let (blocks, holder) = (self.blocks, self.blocks.list[index].holder);
        let headline = blocks.headline.unwrap_or(0);
        let core = blocks.within(self.core);
        row.share(blocks.share(&(0..index)));
        row.amount(blocks.prose.over(&(0..index)) / 32.0);
        row.amount(blocks.prose.over(&(index + 1..blocks.list.len())) / 32.0);
        row.offset(index as f32 - headline as f32);
        row.offset(distance(&blocks.prose, index, &(headline..headline + 1)) / 32.0);
        row.offset(distance(&blocks.worth, index, &core) / 8.0);
        for endings in &self.endings {
            let passed = endings.over(&(headline.min(index)..index + 1));
            row.flag(passed > 0.0);
            row.amount(passed);
        }
        let with_headline = self.with_headline[holder];
        row.share(blocks.share(&blocks.within(with_headline)));
        row.flag(with_headline == 0);
        row.share(blocks.share(&blocks.within(self.with_core[holder])) - blocks.share(&core));
        // Whether it lies in the smallest element that holds both the headline and the core.
        row.flag(blocks.within(self.with_headline[self.core]).contains(&index));
    }

    fn of_neighbours(&self, index: usize, row: &mut Row) {
        let (blocks, none) = (self.blocks, Block::default());
        for other in [index.wrapping_sub(1), index + 1] {
            let other = blocks.list.get(other).unwrap_or(&none);
            row.amount(other.text as f32);
            row.share(other.link_share());
            row.flag(other.heading.is_some());
            row.flag(self.groups.flow[other.parent] == self.groups.flow[blocks.list[index].parent]);
        }
        for near in [index.saturating_sub(5)..index, index + 1..blocks.list.len().min(index + 6)] {
            row.amount(blocks.prose.over(&near) / 16.0);
            row.share(blocks.link_share(&near));
        }
    }

    fn of_groups(&self, index: usize, row: &mut Row) {
        let (blocks, groups, block) = (self.blocks, self.groups, &self.blocks.list[index]);
        let dom = blocks.page.dom;
        let containers = groups.containers(block);
        for container in containers {
            let inside = blocks.within(container);
            row.share(blocks.share(&inside).sqrt());
            row.share(blocks.link_share(&inside));
            row.amount(blocks.text.over(&inside) / inside.len().max(1) as f32);
        }
        for container in [containers[0], containers[3]] {
            let (inside, nodes) = (blocks.within(container), dom.subtree(container));
            row.share((self.pictures.over(&nodes) / inside.len().max(1) as f32).min(1.0));
            row.amount(self.fields.over(&nodes));
            row.share(index.saturating_sub(inside.start) as f32 / inside.len().max(1) as f32);
            row.share(self.prices.over(&inside) / inside.len().max(1) as f32);
        }
        let run = groups.run[groups.flow[block.parent]];
        row.amount(run as f32 / 32.0);
        row.share(share(run, groups.run[self.core]));

        let likes = self.likes[groups.path[index]];
        row.amount(likes.count as f32);
        row.amount(share(likes.text, likes.count));
        row.share(share(likes.linked, likes.text));
        row.share((likes.worth as f32 / blocks.worth.over(&blocks.all()).max(1.0)).sqrt());

        let item = groups.item[block.holder];
        let inside = if item == 0 { 0..0 } else { blocks.within(item) };
        row.amount(if item == 0 { 0.0 } else { groups.twins[item] as f32 });
        row.amount(blocks.text.over(&inside) / 8.0);
        row.share(blocks.link_share(&inside));
        row.share(if item == 0 { 0.0 } else { blocks.share(&blocks.within(dom[item].parent)) });

        let is_listed = groups.main_list.contains(&index);
        row.flag(self.prices.over(&inside) > 0.0);
        row.flag(item != 0 && self.pictures.over(&dom.subtree(item)) > 0.0);
        row.share(if is_listed { blocks.share(&groups.main_list) } else { 0.0 });
        row.amount(if is_listed { self.prices.over(&groups.main_list) } else { 0.0 });
        row.flag(index >= groups.main_list.end);

        let section = &groups.section[index];
        let label = blocks.list.get(section.start).filter(|_| !section.is_empty());
        (0..PHRASES).for_each(|bit| row.flag(label.is_some_and(|label| label.wording.has_bit(bit))));
        row.flag(label.is_some());
        row.flag(label.is_some_and(|label| label.heading > Some(3)));
        row.share(label.map_or(0.0, |label| label.in_title.0));
        row.amount(blocks.prose.over(section) / 32.0);
        row.share(blocks.link_share(section));
    }

    /// How a block lies to the column of the page's longest text.
    fn of_box(&self, block: &Block, row: &mut Row) {
        let dom = self.blocks.page.dom;
        let boxed = |id: NodeId| if dom[id].has(flag::BOXLESS) { dom[0].rect } else { dom[id].rect };
        let (own, column) = (boxed(block.parent), boxed(self.core));
        let overlap = own.right().min(column.right()) - own.x.max(column.x);
        row.flag(overlap > own.width.min(column.width) / 2.0);
    }
}

/// The amount between a block and some others, which is negative before them.
pub fn distance(totals: &Totals, index: usize, to: &Range<usize>) -> f32 {
    if index < to.start {
        -totals.over(&(index..to.start))
    } else {
        totals.over(&(to.end.min(index + 1)..index + 1))
    }
}

/// A name on a wrapper of the whole page, such as `sidebar-layout`, says nothing, so each cue comes with a size.
fn reaches(blocks: &Blocks) -> (Vec<[u8; CUES]>, Vec<usize>) {
    let (mut reach, mut reach_of) = (vec![[0; CUES]], vec![0; blocks.cues.len()]);
    for (id, node) in blocks.page.dom.nodes.iter().enumerate() {
        reach_of[id] = reach_of[node.parent];
        if blocks.cues[id] != Cues::default() && !blocks.within(id).is_empty() {
            let smallness = 21 - (blocks.share(&blocks.within(id)).sqrt() * 20.0) as u8;
            let mut own = reach[reach_of[id]];
            (0..CUES).filter(|bit| blocks.cues[id].has_bit(*bit)).for_each(|bit| own[bit] = smallness);
            reach_of[id] = reach.len();
            reach.push(own);
        }
    }
    (reach, reach_of)
}
