//! A text has no holes, and keeps its lists, headings and figures.

use super::super::cues::Cue;
use super::super::wording::Phrase;
use super::Mender;

/// What is put into a text under these cues is no part of it, even in whole sentences.
const INSERTS: [Cue; 11] = [
    Cue::Figure,
    Cue::Caption,
    Cue::Gallery,
    Cue::Advert,
    Cue::Byline,
    Cue::Comments,
    Cue::Offer,
    Cue::Popup,
    Cue::Nav,
    Cue::Widget,
    Cue::Form,
];

impl Mender<'_> {
    /// The text under a top heading that matches the title is never lost whole, whatever it is wrapped in.
    pub(super) fn opening(&mut self) {
        let (blocks, Some(index)) = (self.blocks, self.blocks.headline) else { return };
        let headline = &blocks.list[index];
        let below = |id| index + 1..blocks.within(id).end.max(index + 1);
        let around = blocks.page.dom.ancestors(headline.holder).map(below);
        let text = around.take_while(|it| blocks.share(it) < 0.5).find(|it| blocks.prose.over(it) > 300.0);
        let paragraphs = text.unwrap_or_default().filter(|it| blocks.list[*it].prose() > 0);
        if headline.heading == Some(1)
            && headline.in_title.0 > 0.8
            && !paragraphs.clone().any(|it| self.kept[it])
        {
            paragraphs.for_each(|it| self.kept[it] = true);
        }
    }

    /// An element that is nearly all kept is a text, and keeps its other paragraphs, lists and tables too.
    pub(super) fn body(&mut self) {
        let blocks = self.blocks;
        let (kept, own) = (
            self.blocks.text_where(&|it| self.kept[it]),
            self.blocks.text_where(&|it| self.kept[it] || !self.is_foreign[it]),
        );
        let kept_prose = self.blocks.text_where(&|index| self.kept[index] && blocks.list[index].prose() > 0);
        let bodies = blocks.nearest(&|id| {
            let inside = blocks.within(id);
            inside.len() > 1
                && kept_prose.over(&inside) > 200.0
                && kept.over(&inside) >= 0.8 * own.over(&inside)
        });
        let inserts = blocks.nearest(&|id| blocks.cues[id].any(&INSERTS));
        for (index, block) in blocks.list.iter().enumerate() {
            let body = bodies[block.holder];
            let inside = blocks.within(body);
            if body == 0 || inserts[block.holder] > body || kept_prose.over(&(inside.start..index)) == 0.0 {
                continue;
            }
            // Only a tag or a name says where a text ends. Elsewhere, it ends with its last kept paragraph.
            let is_marked = blocks.cues[body].any(&[Cue::Article, Cue::Main, Cue::Body]);
            let is_amid = kept_prose.over(&(index..inside.end)) > 0.0;
            let is_item = matches!(self.tag(index), "li" | "tr" | "td" | "dt" | "dd");
            let is_paragraph = matches!(self.tag(index), "p" | "blockquote" | "aside")
                || block.prose() > 0
                || is_marked && blocks.page.dom[block.parent].parent == body;
            let is_stock =
                [Phrase::Appeal, Phrase::Command, Phrase::Credit].iter().any(|it| block.wording.has(*it));
            let is_plain = block.link_share() < 0.5 && !is_stock;
            // A name such as `cookie-table` may be the topic of what stands in the midst of a text.
            let is_topical = is_amid && is_plain && (is_item || block.wording.ends_a_sentence());
            let fits = is_amid && (is_item || block.heading.is_some() && block.link_share() < 0.9)
                || (is_amid || is_marked) && is_plain && (is_item || is_paragraph);
            self.kept[index] |= fits && (!self.is_foreign[index] || is_topical);
        }
    }

    /// The list or table after a kept sentence that ends in a colon, or a kept heading.
    pub(super) fn introduced(&mut self) {
        for id in self.outermost(&["ul", "ol", "dl", "table"]) {
            let inside = self.blocks.within(id);
            if inside.start > 0
                && self.kept[inside.start - 1]
                && (self.blocks.list[inside.start - 1].wording.introduces()
                    || self.blocks.list[inside.start - 1].heading > Some(1))
            {
                self.keep(inside);
            }
        }
    }

    /// The headline, and the heading over a kept block.
    pub(super) fn headings(&mut self) {
        for index in self.blocks.all().rev().filter(|index| self.blocks.list[*index].heading.is_some()) {
            let is_over_kept = self.groups.section[index].contains(&(index + 1)) && self.kept[index + 1];
            self.kept[index] |= is_over_kept || self.blocks.headline == Some(index);
        }
    }

    /// A figure between two kept blocks. The labels leave captions out.
    pub(super) fn captions(&mut self) {
        let page = self.blocks.page;
        for id in self.outermost(&["figure"]) {
            let inside = self.blocks.within(id);
            let is_kept = |index: usize| self.kept.get(index) == Some(&true);
            let caption = page.find(id, |inner| page.dom[inner].tag() == "figcaption");
            let is_plain = caption.is_some_and(|it| page.mass[it].text == page.mass[id].text);
            if is_plain && is_kept(inside.start.wrapping_sub(1)) && is_kept(inside.end) {
                self.kept[inside].fill(true);
            }
        }
    }
}
