//! A manual is read whole. Its signatures, types, notes and captions look like clutter to the scorer,
//! and nothing in a reply would show the hole.

use super::super::cues::Cue;
use super::super::genre::Genre;
use super::{Mender, NOTICES};
use crate::page::dom::NodeId;

impl Mender<'_> {
    /// A text with code in it, from its headline to the end of its landmark.
    pub(super) fn manual(&mut self) {
        let (blocks, dom) = (self.blocks, self.blocks.page.dom);
        let has_code = |index: &usize| {
            self.kept[*index]
                && blocks.list[*index]
                    .nodes
                    .clone()
                    .any(|id| blocks.inherited[id].has(Cue::Code) || dom[id].is_code)
        };
        if self.genre == Genre::Discussion || blocks.all().filter(has_code).nth(1).is_none() {
            return;
        }
        let kept = blocks.text_where(&|index| self.kept[index]);
        let own = blocks.text_where(&|index| self.kept[index] || !self.is_foreign[index]);
        let holds_most = |id: &NodeId| kept.over(&blocks.within(*id)) >= 0.9 * kept.over(&blocks.all());
        let holder = (0..dom.nodes.len()).rfind(holds_most).unwrap_or(0);
        // Around a blog's post, the landmark also holds teasers and the author's biography.
        let is_post = self.genre != Genre::Unknown;
        let is_landmark = |id: &NodeId| !is_post && blocks.cues[*id].any(&[Cue::Main, Cue::Article]);
        let holder = [holder].into_iter().chain(dom.ancestors(holder)).find(is_landmark).unwrap_or(holder);
        let text = blocks.within(holder);
        if kept.over(&text) * 2.0 < own.over(&text) {
            return;
        }
        let start = text.clone().find(|index| self.kept[*index] || blocks.headline == Some(*index));
        for index in start.unwrap_or(text.end)..text.end {
            let block = &blocks.list[index];
            let is_notice = !is_landmark(&holder) && self.cues(index).any(&NOTICES);
            let is_subject = !is_post && !is_notice && self.is_plain(index, holder);
            self.kept[index] |= (!self.is_foreign[index] || is_subject) && block.operable < block.text;
        }
    }
}
