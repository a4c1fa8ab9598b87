//! Lists, grids and threads are not cut short, and their items keep what tells them apart.

use super::super::blocks::Block;
use super::super::cues::Cue;
use super::super::genre::Genre;
use super::super::groups::number;
use super::super::wording::{Phrase, mix};
use super::{Mender, SLIM_CHANCE};
use crate::page::dom::NodeId;

impl Mender<'_> {
    /// A list that is much of the page, as search results and indexes are.
    pub(super) fn results(&mut self) {
        /// A run of paragraphs this long is a text, and a list of short lines beside it is an extra.
        const TEXT: u32 = 1500;
        let (blocks, groups, dom) = (self.blocks, self.groups, self.blocks.page.dom);
        let has_text =
            matches!(self.genre, Genre::Article | Genre::Product) || groups.run.iter().any(|run| *run > TEXT);
        let own = self.blocks.text_where(&|index| !self.is_foreign[index]);
        let lines = self.region.clone().filter(|index| !self.is_foreign[*index]).count();
        let start = blocks.headline.filter(|it| self.region.contains(it)).unwrap_or(self.region.start);
        let is_item = |id: &NodeId| {
            groups.twins[*id] >= 5 && (start..self.region.end).contains(&blocks.within(*id).start)
        };
        let items: Vec<_> = (1..dom.nodes.len()).filter(is_item).collect();
        // For each list, its text, its blocks and its links.
        let mut sums = vec![(0.0, 0, 0.0); dom.nodes.len()];
        for (id, inside) in
            items.iter().map(|id| (*id, blocks.within(*id))).filter(|(_, it)| own.over(it) > 0.0)
        {
            let (text, count, linked) = &mut sums[dom[id].parent];
            *text += own.over(&inside);
            *count += inside.len();
            *linked += blocks.linked.over(&inside);
        }
        let mut done = 0;
        for id in items {
            let ((text, count, linked), inside) = (sums[dom[id].parent], blocks.within(id));
            let is_large =
                text > 0.3 * own.over(&self.region) || !has_text && count * 2 > lines && count >= 8;
            if is_large
                && !self.is_beside_a_text(&blocks.within(dom[id].parent))
                && linked > 0.1 * text
                && inside.start >= done
            {
                done = inside.end;
                self.keep(inside);
            }
        }
    }

    /// Every reply of a thread.
    pub(super) fn thread(&mut self) {
        if self.genre != Genre::Discussion {
            return;
        }
        for index in self.blocks.headline.unwrap_or(0)..self.blocks.list.len() {
            let block = &self.blocks.list[index];
            let is_short_reply =
                self.groups.twins[block.parent] >= 3 && block.wording.words > 5 && block.link_share() < 0.7;
            let is_in_thread = self.region.contains(&index) && self.chances[index] > SLIM_CHANCE
                || self.cues(index).any(&[Cue::Comments, Cue::Message]);
            if is_in_thread
                && (block.prose() > 0 || is_short_reply || self.tag(index) == "p" && block.linked == 0)
            {
                self.keep(index..index + 1);
            }
        }
    }

    /// If half of the like parts of a list's items are kept, all are. So are paragraphs of one kind.
    pub(super) fn likes(&mut self) {
        let (blocks, groups) = (self.blocks, self.groups);
        let key = |(index, block): (usize, &Block)| {
            let path = groups.path[index] as u32;
            match if matches!(self.tag(index), "li" | "tr" | "dt") {
                block.parent
            } else {
                groups.item[block.holder]
            } {
                0 if block.prose() > 0 && !self.is_foreign[index] => mix(1, path),
                0 => mix(2, index as u32),
                item => mix(mix(3, blocks.page.dom[item].parent as u32), path),
            }
        };
        let numbers = number(blocks.list.iter().enumerate().map(key));
        let mut sums = vec![(0, 0); numbers.len()];
        for (index, block) in blocks.list.iter().enumerate() {
            sums[numbers[index]].0 += if self.kept[index] { block.text } else { 0 };
            sums[numbers[index]].1 += block.text;
        }
        for (index, (kept, all)) in numbers.iter().map(|number| sums[*number]).enumerate() {
            self.kept[index] |= kept * 2 >= all && !self.is_under(index, Phrase::Further);
        }
    }

    /// A missing cell would read as an empty one, so a table with a header stays whole.
    pub(super) fn tables(&mut self) {
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        for id in self.outermost(&["table"]) {
            let has = |tag: &str| {
                blocks.page.find(id, |inner| inner != id && blocks.page.dom[inner].tag() == tag).is_some()
            };
            let inside = blocks.within(id);
            if kept.over(&inside) * 2.0 > blocks.text.over(&inside) && has("th") && !has("table") {
                self.kept[inside].fill(true);
            }
        }
    }

    /// A kept result, card or post keeps its first link, date and price: its title or author, and when or how much.
    pub(super) fn item_labels(&mut self) {
        const NEAR: usize = 10;
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        for id in 0..blocks.cues.len() {
            let (inside, twins) = (blocks.within(id), self.groups.twins[id]);
            let is_named_post = blocks.cues[id].any(&[Cue::Comments, Cue::Message]);
            let is_post = is_named_post || twins > 1 && self.genre == Genre::Discussion;
            let is_item = twins > 2 || twins > 1 && inside.len() < NEAR;
            let is_kept = is_named_post && kept.over(&inside) > 0.0
                || (is_post || is_item) && kept.over(&inside) * 3.0 >= blocks.text.over(&inside);
            if inside.len() < 2 || !is_kept {
                continue;
            }
            let is_name = |index: usize| {
                let block = &blocks.list[index];
                let is_link = block.linked > block.jumping && !block.wording.has(Phrase::Command);
                let is_in_place = is_post || !self.is_foreign[index] && index < inside.start + 2;
                is_link && is_in_place && block.wording.digits < block.text / 2
            };
            let is_date = |index: usize| {
                let wording = &blocks.list[index].wording;
                let is_credit = wording.has(Phrase::Credit) || self.cues(index).has(Cue::Byline);
                is_post && (wording.has_year || wording.digits > 0 && is_credit)
            };
            let is_price = |index: usize| blocks.list[index].wording.has_price && !self.is_foreign[index];
            let tests: [&dyn Fn(usize) -> bool; 3] = [&is_name, &is_date, &is_price];
            let found = tests.map(|test| inside.clone().take(NEAR).find(|index| test(*index)));
            found.into_iter().flatten().for_each(|index| self.kept[index] = true);
        }
    }
}
