//! Takes back what the scorer left out of a structure that a reader needs whole.
//!
//! The scorer learned from labels that favour running text, and from no page of an application.

mod applications;
mod lists;
mod manuals;
mod text;
mod threads;

use std::ops::Range;

use super::blocks::{Block, Blocks, Totals};
use super::cues::{Cue, Cues};
use super::genre::Genre;
use super::groups::Groups;
use super::wording::Phrase;
use crate::page::dom::NodeId;

/// The cues of what stands beside the content or is put into it.
const FOREIGN: [Cue; 24] = [
    Cue::Nav,
    Cue::Footer,
    Cue::Floating,
    Cue::Menu,
    Cue::Sidebar,
    Cue::Crumbs,
    Cue::Contents,
    Cue::Filter,
    Cue::Share,
    Cue::Related,
    Cue::Signup,
    Cue::Advert,
    Cue::Foot,
    Cue::Consent,
    Cue::Popup,
    Cue::Button,
    Cue::Comments,
    Cue::Reviews,
    Cue::Byline,
    Cue::Tags,
    Cue::Caption,
    Cue::Gallery,
    Cue::Offer,
    Cue::Member,
];

/// What is no part of a manual or an application either. Other names, such as `member` or `stats`, are their subjects.
const FURNITURE: [Cue; 10] = [
    Cue::Nav,
    Cue::Menu,
    Cue::Sidebar,
    Cue::Crumbs,
    Cue::Contents,
    Cue::Share,
    Cue::Signup,
    Cue::Advert,
    Cue::Button,
    Cue::Comments,
];

/// What stands around them, beside that furniture.
const NOTICES: [Cue; 6] = [Cue::Foot, Cue::Footer, Cue::Consent, Cue::Popup, Cue::Related, Cue::Filter];

/// Calendars, tables of the layout and a forum's rules have less of a chance than this.
const SLIM_CHANCE: f32 = 0.03;
/// The labels of an item or a post are among so many of its first blocks.
const NEAR_LABELS: usize = 10;

struct Mender<'a> {
    blocks: &'a Blocks<'a>,
    groups: &'a Groups<'a>,
    chances: &'a [f32],
    kept: &'a mut [bool],
    genre: Genre,
    /// Whether the page tells search engines nothing, as those behind a login do.
    is_private: bool,
    /// For each block, whether a name, a tag or a heading sets it apart from the content.
    is_foreign: Vec<bool>,
    /// For each node, the innermost piece of furniture that it lies in, or else the root.
    furniture: Vec<NodeId>,
    /// The main landmark, or else the element around the headline that holds most of the page.
    region: Range<usize>,
    /// Whether the scorer is sure of a run of paragraphs.
    has_sure_text: bool,
    /// The text that the scorer did not keep.
    dropped: Totals,
    /// The text that it gave next to no chance.
    hopeless: Totals,
}

pub fn mend(blocks: &Blocks, groups: &Groups, chances: &[f32], kept: &mut [bool]) {
    let is_sure_text = |(block, chance): (&Block, &f32)| {
        let run = groups.run[groups.flow[block.parent]];
        *chance > 0.9 && block.prose() > 0 && (run > block.prose().max(200) || run > 600)
    };
    let mut mender = Mender {
        blocks,
        groups,
        chances,
        genre: Genre::of(blocks.page.dom),
        is_private: [":kinds", ":published"].iter().all(|name| blocks.page.dom[0].attribute(name).is_none()),
        is_foreign: Vec::new(),
        furniture: blocks
            .nearest(&|id| blocks.cues[id].any(&FURNITURE) && blocks.share(&blocks.within(id)) < 0.5),
        region: region(blocks),
        has_sure_text: blocks.list.iter().zip(chances).any(is_sure_text),
        dropped: blocks.text_where(&|index| !kept[index]),
        hopeless: blocks.text_where(&|index| chances[index] < 0.1),
        kept,
    };
    mender.set_apart();
    mender.drop_further_reading();
    mender.opening();
    mender.offer();
    mender.data();
    mender.forms();
    mender.application();
    mender.results();
    mender.thread();
    mender.likes();
    mender.grids();
    mender.tables();
    mender.events();
    let posts = mender.posts();
    mender.field_groups();
    mender.tiles();
    mender.item_labels();
    mender.post_labels(&posts);
    mender.body();
    mender.manual();
    mender.particulars();
    mender.fields();
    mender.lines();
    mender.introduced();
    mender.headings();
    mender.captions();
    mender.drawn_tables();
    mender.drop_other_dates(&posts);
}

/// Whether a block can be the title of an item or the author of a post.
fn is_name(block: &Block) -> bool {
    block.linked > block.jumping
        && !block.wording.has(Phrase::Command)
        && block.wording.digits < block.text / 2
}

fn region(blocks: &Blocks) -> Range<usize> {
    let share = |id: NodeId| blocks.share(&blocks.within(id));
    let main = (0..blocks.cues.len()).find(|id| blocks.cues[*id].has(Cue::Main) && share(*id) > 0.2);
    let holder = blocks.headline.map_or(0, |headline| blocks.list[headline].holder);
    blocks.within(main.or_else(|| blocks.page.dom.ancestors(holder).find(|id| share(*id) > 0.5)).unwrap_or(0))
}

impl Mender<'_> {
    fn tag(&self, index: usize) -> &str {
        self.blocks.page.dom[self.blocks.list[index].parent].tag()
    }

    fn cues(&self, index: usize) -> Cues {
        self.blocks.inherited[self.blocks.list[index].holder]
    }

    /// Keeps what is not foreign among some blocks.
    fn keep(&mut self, range: Range<usize>) {
        range.for_each(|index| self.kept[index] |= !self.is_foreign[index]);
    }

    /// Whether a block is neither a link nor a control, and in no furniture inside an element.
    fn is_plain(&self, index: usize, within: NodeId) -> bool {
        let block = &self.blocks.list[index];
        block.link_share() < 0.7 && block.operable < block.text && self.furniture[block.holder] <= within
    }

    /// The elements with text and one of some tags, without those inside another.
    fn outermost(&self, tags: &[&str]) -> Vec<NodeId> {
        let (dom, mut end) = (self.blocks.page.dom, 0);
        let is_next = |id: &NodeId| {
            let is = *id >= end && tags.contains(&dom[*id].tag()) && !self.blocks.within(*id).is_empty();
            end = if is { dom.subtree(*id).end } else { end };
            is
        };
        (0..dom.nodes.len()).filter(is_next).collect()
    }

    /// Whether a block stands under a heading with a stock phrase.
    fn is_under(&self, index: usize, phrase: Phrase) -> bool {
        let section = &self.groups.section[index];
        !section.is_empty()
            && Some(section.start) != self.blocks.headline
            && self.blocks.list[section.start].wording.has(phrase)
    }

    fn set_apart(&mut self) {
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        let is_thread = self.genre == Genre::Discussion;
        let named = blocks.nearest(&|id| {
            let mut cues = FOREIGN.iter().filter(|cue| blocks.cues[id].has(**cue));
            // Highlighters use names such as `comment`, and a name on a wrapper of the content says nothing.
            cues.any(|cue| !(is_thread && matches!(cue, Cue::Comments)))
                && !blocks.inherited[id].has(Cue::Code)
                && kept.over(&blocks.within(id)) * 2.0 < kept.over(&blocks.all()).max(1.0)
        });
        // "Related work" cites within its sentences, where "Related posts" has lines that are links.
        let links = self.blocks.text_where(&|index| blocks.list[index].link_share() > 0.8);
        let is_foreign = |index: usize| {
            named[blocks.list[index].holder] != 0
                || self.is_under(index, Phrase::Further) && links.over(&self.groups.section[index]) > 0.0
                || self.is_under(index, Phrase::Comments) && !is_thread
        };
        self.is_foreign = blocks.all().map(is_foreign).collect();
    }

    /// Whether the scorer is sure of a text, and as sure that some other blocks are clutter. Within a
    /// main landmark, the page's own word counts for more.
    fn is_beside_a_text(&self, range: &Range<usize>) -> bool {
        self.has_sure_text
            && (self.genre == Genre::Article || self.hopeless.over(range) > 0.7 * self.dropped.over(range))
            && !self.cues(range.start).has(Cue::Main)
    }

    /// Drops a few links under a heading such as "Related posts".
    fn drop_further_reading(&mut self) {
        for index in self.blocks.all() {
            let section = &self.groups.section[index];
            self.kept[index] &= !(self.is_under(index, Phrase::Further)
                && self.blocks.link_share(&(section.start + 1..section.end)) > 0.8
                && self.blocks.share(section) < 0.1);
        }
    }

    /// The first price near the headline, and what is said beside it.
    fn offer(&mut self) {
        const NEAR: usize = 15;
        let (blocks, Some(headline)) = (self.blocks, self.blocks.headline) else { return };
        let is_label = |block: &Block| block.prose() == 0 && block.linked == 0 && block.operable < block.text;
        let is_price =
            |index: &usize| blocks.list[*index].wording.has_price && is_label(&blocks.list[*index]);
        let reach = if self.genre == Genre::Product { 4 * NEAR } else { NEAR };
        let Some(price) = (headline + 1..blocks.list.len()).take(reach).find(is_price) else { return };
        let form =
            blocks.page.dom.ancestors(blocks.list[price].holder).find(|id| blocks.cues[*id].has(Cue::Form));
        let boxes = form.into_iter().chain([self.groups.containers(&blocks.list[price])[0]]);
        let beside =
            boxes.map(|id| blocks.within(id)).find(|it| it.len() <= NEAR).unwrap_or(price..price + 1);
        for index in
            (headline + 1..blocks.list.len().min(price + NEAR)).filter(|it| is_label(&blocks.list[*it]))
        {
            self.kept[index] |=
                beside.contains(&index) || self.cues(index).has(Cue::Price) && !self.is_foreign[index];
        }
    }

    /// Tables of data, code and the text of frames.
    fn data(&mut self) {
        let blocks = self.blocks;
        for (index, block) in blocks.list.iter().enumerate() {
            let is_row = blocks.page.dom[block.parent].is_stated_row();
            let is_data = is_row && block.link_share() < 0.7 && self.chances[index] > SLIM_CHANCE;
            if is_data || self.tag(index) == "pre" || blocks.page.embed(block.parent).is_some() {
                self.keep(index..index + 1);
            }
        }
    }
}
