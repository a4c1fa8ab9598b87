//! Lists and grids are not cut short, and their items keep what tells them apart.

use super::super::blocks::Block;
use super::super::genre::Genre;
use super::super::groups::number;
use super::super::wording::{Phrase, mix};
use super::{Mender, NEAR_LABELS, is_name};
use crate::page::dom::{NodeId, Part};
use crate::page::extract::markdown::table;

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

    /// Nothing would show a missing row or cell, so a table of data stays whole.
    pub(super) fn tables(&mut self) {
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        for id in self.outermost(&["table"]) {
            let has = |tag: &str| {
                blocks.page.find(id, |inner| inner != id && blocks.page.dom[inner].tag() == tag).is_some()
            };
            let inside = blocks.within(id);
            if kept.over(&inside) > 0.0
                && (has("th") && !has("table") || table::grid(blocks.page, id).is_some())
            {
                self.kept[inside].fill(true);
            }
        }
    }

    /// A table that a page builds from roles holds the data of an application, whatever the classes
    /// of its library are called.
    pub(super) fn grids(&mut self) {
        let (blocks, page) = (self.blocks, self.blocks.page);
        let is_header = |id: NodeId| page.dom[id].attribute("role") == Some("columnheader");
        let is_grid =
            |id: &NodeId| page.dom[*id].is_stated_table() && page.dom[*id].attribute("role").is_some();
        for grid in page.dom.subtree(0).filter(is_grid).filter(|grid| page.find(*grid, is_header).is_some()) {
            if !page
                .dom
                .ancestors(grid)
                .any(|above| matches!(page.dom[above].tag(), "aside" | "nav" | "footer"))
            {
                self.kept[blocks.within(grid)].fill(true);
            }
        }
    }

    /// Each cell of a table that is drawn with boxes is a block of its own, and none may be missing.
    pub(super) fn drawn_tables(&mut self) {
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        let tables = (0..blocks.cues.len()).filter(|id| blocks.page.dom[*id].part == Part::Table);
        for inside in tables.map(|id| blocks.within(id)).filter(|inside| kept.over(inside) > 0.0) {
            self.kept[inside].fill(true);
        }
    }

    /// A kept result or card keeps its first link, price and date: its title, how much it is and of when.
    pub(super) fn item_labels(&mut self) {
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        for id in 0..blocks.cues.len() {
            let (inside, twins) = (blocks.within(id), self.groups.twins[id]);
            let is_item = twins > 2 || twins > 1 && inside.len() < NEAR_LABELS;
            let is_kept = kept.over(&inside) * 3.0 >= blocks.text.over(&inside);
            if inside.len() < 2 || !is_item || !is_kept {
                continue;
            }
            let own = || inside.clone().take(NEAR_LABELS).filter(|index| !self.is_foreign[*index]);
            let name = own().find(|index| *index < inside.start + 2 && is_name(&blocks.list[*index]));
            let price = own().find(|index| blocks.list[*index].wording.has_price);
            let is_date = |index: &usize| {
                let wording = &blocks.list[*index].wording;
                wording.has_year && wording.words <= 6 && !wording.tells_membership && self.is_private
            };
            let date = inside.clone().take(NEAR_LABELS).find(is_date);
            name.into_iter().chain(price).chain(date).for_each(|index| self.kept[index] = true);
        }
    }
}
