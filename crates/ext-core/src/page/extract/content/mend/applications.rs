//! Forms, dashboards and inboxes have short lines, each of which counts.

use super::super::blocks::Block;
use super::super::cues::Cue;
use super::super::genre::Genre;
use super::{Mender, NEAR_LABELS, NOTICES};
use crate::page::dom::NodeId;

/// The most text of a box that holds one figure with its labels.
const TILE: f32 = 150.0;
/// The most text of the short lines around a record.
const PARTICULARS: f32 = 500.0;

impl Mender<'_> {
    /// A form that is much of what the page is about.
    pub(super) fn forms(&mut self) {
        let (blocks, page) = (self.blocks, self.blocks.page);
        let is_field = |id: &NodeId| {
            page.is_shown(*id) && matches!(page.dom[*id].tag(), "input" | "select" | "textarea")
        };
        for id in self.outermost(&["form"]) {
            let inside = blocks.within(id);
            if self.region.contains(&inside.start)
                && blocks.text.over(&inside) > 0.15 * blocks.text.over(&self.region)
                && blocks.link_share(&inside) < 0.2
                && blocks.prose.over(&inside) < 0.5 * blocks.text.over(&inside)
                && page.dom.subtree(id).filter(is_field).count() >= 3
            {
                self.keep(inside);
            }
        }
    }

    /// A question keeps all of its fields and choices.
    pub(super) fn field_groups(&mut self) {
        let kept = self.blocks.text_where(&|index| self.kept[index]);
        for id in self.outermost(&["fieldset"]) {
            let inside = self.blocks.within(id);
            if kept.over(&inside) * 2.0 > self.blocks.text.over(&inside) {
                self.keep(inside);
            }
        }
    }

    /// A page with few paragraphs, such as an inbox or a dashboard, loses only what stands around it.
    pub(super) fn application(&mut self) {
        let own = || self.region.clone().filter(|it| !self.is_foreign[*it]).map(|it| &self.blocks.list[it]);
        let (prose, text) = (own().map(Block::prose).sum::<u32>(), own().map(|it| it.text).sum::<u32>());
        let is_undeclared = self.genre == Genre::Unknown;
        let has_few = (prose as f32) < 0.3 * text as f32 && prose < 1000
            || (prose as f32) < 0.6 * text as f32 && is_undeclared && !self.has_sure_text;
        if !has_few || self.is_beside_a_text(&self.region) {
            return;
        }
        self.keep(self.region.clone());
        for index in self.region.clone().filter(|_| is_undeclared) {
            self.kept[index] |= self.is_plain(index, 0) && !self.cues(index).any(&NOTICES);
        }
    }

    /// A mail, a ticket or a commit has a few short lines over and amid its text, which say whose and of
    /// when it is.
    pub(super) fn particulars(&mut self) {
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        let Some(last) = self.region.clone().rfind(|index| self.kept[*index]) else { return };
        let start = blocks.headline.filter(|it| self.region.contains(it)).unwrap_or(self.region.start);
        let is_own = |index: &usize| {
            let (dom, block) = (blocks.page.dom, &blocks.list[*index]);
            let is_label = dom.ancestors(block.nodes.start).take(3).any(|id| dom[id].tag() == "label");
            let is_byline = self.cues(*index).has(Cue::Byline) && block.prose() == 0;
            (self.is_plain(*index, 0) || is_label) && (is_byline || !self.is_foreign[*index])
        };
        let lines: Vec<_> = (start..last).filter(|index| !self.kept[*index]).filter(is_own).collect();
        let text: u32 = lines.iter().map(|index| blocks.list[*index].text).sum();
        if self.is_private && (text as f32) < (0.3 * kept.over(&self.region)).min(PARTICULARS) {
            lines.into_iter().for_each(|index| self.kept[index] = true);
        }
    }

    /// Three or more labels with their values, between the headline and the text, as a ticket has them.
    pub(super) fn fields(&mut self) {
        let (blocks, dom) = (self.blocks, self.blocks.page.dom);
        let start = blocks.headline.unwrap_or(self.region.start);
        let is_text = |index: &usize| self.kept[*index] && blocks.list[*index].prose() > 100;
        let end = (start + 1..self.region.end).find(is_text).unwrap_or(start);
        let pair = |index: usize| {
            let label = &blocks.list[index];
            let pair = blocks.within(dom[label.parent].parent);
            let is_label = label.wording.introduces() && label.wording.words <= 4 && self.is_plain(index, 0);
            (is_label && !self.cues(index).any(&NOTICES)).then(|| index..pair.end.min(index + 2))
        };
        let pairs: Vec<_> = (start..end).filter_map(pair).collect();
        if pairs.len() >= 3 {
            pairs.into_iter().for_each(|pair| self.kept[pair].fill(true));
        }
    }

    /// Words that stand side by side, as "Posted in" and a link do, are kept or left out together.
    pub(super) fn lines(&mut self) {
        const LINE_HEIGHT: f32 = 40.0;
        let (blocks, dom) = (self.blocks, self.blocks.page.dom);
        for index in blocks.all().skip(1) {
            let (label, value) = (&blocks.list[index - 1], &blocks.list[index]);
            let (left, right) = (dom[label.parent].rect, dom[value.parent].rect);
            let is_beside = (1.0..=LINE_HEIGHT).contains(&left.height.max(right.height))
                && (left.y - right.y).abs() < left.height / 2.0
                && (-1.0..LINE_HEIGHT).contains(&(right.x - left.right()));
            let is_label = self.kept[index - 1] && label.wording.words <= 3 && label.linked == 0;
            self.kept[index] |= is_label && is_beside && value.operable < value.text;
        }
    }

    /// A label never stays without its value, so one of a row of small boxes is kept whole or not at all.
    pub(super) fn tiles(&mut self) {
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        let is_tile = |id: &NodeId| {
            let (inside, text) = (blocks.within(*id), blocks.text.over(&blocks.within(*id)));
            self.groups.twins[*id] > 1
                && inside.len() <= NEAR_LABELS
                && text <= TILE
                && kept.over(&inside) * 3.0 >= text
        };
        let tiles: Vec<_> =
            (0..blocks.cues.len()).filter(|_| self.genre != Genre::Article).filter(is_tile).collect();
        for id in tiles {
            blocks.within(id).for_each(|index| self.kept[index] |= self.is_plain(index, id));
        }
    }
}
