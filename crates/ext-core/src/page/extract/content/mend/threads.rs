//! A thread keeps every reply, with who wrote it and when.

use std::collections::HashMap;

use super::super::blocks::Block;
use super::super::cues::Cue;
use super::super::genre::Genre;
use super::super::wording::Phrase;
use super::{Mender, NEAR_LABELS, SLIM_CHANCE, is_name};
use crate::page::dom::NodeId;

/// No more of a post is searched for its labels.
const MOST_BLOCKS: usize = 100;
/// A longer line says more than a date.
const DATE_WORDS: u32 = 9;

/// Indexes of blocks.
pub(super) struct Post {
    labels: Vec<usize>,
    other_dates: Vec<usize>,
}

impl Mender<'_> {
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

    /// A tracker lists what was changed among the replies, each under a heading like theirs.
    pub(super) fn events(&mut self) {
        let (blocks, groups) = (self.blocks, self.groups);
        let kind = |index: usize| (blocks.list[index].heading > Some(1)).then_some(groups.path[index]);
        let mut counts = HashMap::new();
        for index in self.region.clone().filter(|_| self.genre == Genre::Discussion) {
            let Some(kind) = kind(index) else { continue };
            *counts.entry(kind).or_insert(0) +=
                usize::from(groups.section[index].clone().any(|it| self.kept[it]));
        }
        for index in self.region.clone() {
            let heading = groups.section[index].start;
            let is_entry =
                !groups.section[index].is_empty() && kind(heading).and_then(|it| counts.get(&it)) >= Some(&2);
            let is_change =
                self.tag(index) == "li" && blocks.list[index].wording.words > 3 && self.is_plain(index, 0);
            self.kept[index] |= is_entry && is_change && !self.is_foreign[index];
        }
    }

    /// A kept post keeps its author and its date.
    pub(super) fn post_labels(&mut self, posts: &[Post]) {
        posts.iter().flat_map(|post| &post.labels).for_each(|index| self.kept[*index] = true);
    }

    /// The day on which an author joined would be taken for that of the post.
    pub(super) fn drop_other_dates(&mut self, posts: &[Post]) {
        posts.iter().flat_map(|post| &post.other_dates).for_each(|index| self.kept[*index] = false);
    }

    /// The kept posts. Their parts count too, since a quotation has an author of its own.
    pub(super) fn posts(&self) -> Vec<Post> {
        let (blocks, kept) = (self.blocks, self.blocks.text_where(&|index| self.kept[index]));
        let is_post = |id: &NodeId| {
            let inside = blocks.within(*id);
            let is_like = self.groups.twins[*id] > 1 && self.genre == Genre::Discussion;
            inside.len() > 1
                && (blocks.cues[*id].any(&[Cue::Comments, Cue::Message]) && kept.over(&inside) > 0.0
                    || is_like && kept.over(&inside) * 3.0 >= blocks.text.over(&inside))
        };
        // A whole post may be named after its author too.
        let is_profile =
            |id: NodeId| blocks.prose.over(&blocks.within(id)) * 2.0 < blocks.text.over(&blocks.within(id));
        let profiles = blocks.nearest(&|id| blocks.cues[id].has(Cue::Member));
        let posts = (0..blocks.cues.len()).filter(is_post);
        posts
            .filter(|id| profiles[*id] == 0 || !is_profile(profiles[*id]))
            .map(|id| self.post(id, &profiles))
            .collect()
    }

    /// `profiles` holds, for each node, the innermost box about a member that it lies in.
    fn post(&self, id: NodeId, profiles: &[NodeId]) -> Post {
        let (list, inside) = (&self.blocks.list, self.blocks.within(id));
        let in_profile = |index: &usize| profiles[list[*index].holder] > id;
        let all = || inside.clone().take(MOST_BLOCKS);
        let (profile, rest) =
            (|| all().filter(in_profile), || all().filter(|it| !in_profile(it)).take(NEAR_LABELS));
        let is_credit = |index: &usize| {
            let Block { wording, text, heading, .. } = &list[*index];
            let is_worded = wording.words > 1 && *text > wording.digits + 2 && heading.is_none();
            wording.digits > 0
                && (wording.has(Phrase::Credit) || is_worded && self.cues(*index).has(Cue::Byline))
        };
        let is_joining = |index: &usize| {
            let (own, before) = (&list[*index].wording, &list[index.saturating_sub(1)].wording);
            own.tells_membership || before.tells_membership && before.words <= 2 && before.digits == 0
        };
        let is_date =
            |index: &usize| (list[*index].wording.has_year || is_credit(index)) && !is_joining(index);
        let is_word = |index: &usize| {
            let Block { wording, text, .. } = &list[*index];
            *text > wording.digits.max(1)
                && wording.words <= 4
                && !wording.has(Phrase::Command)
                && !is_date(index)
        };
        let is_member =
            |index: &usize| is_word(index) && (list[*index].linked > 0 || list[*index].heading.is_some());
        let is_signature =
            |index: &usize| is_word(index) && (in_profile(index) || self.cues(*index).has(Cue::Byline));
        let own_date = rest().find(is_date);
        let mut labels = Vec::from_iter(all().take(NEAR_LABELS).find(|index| is_name(&list[*index])));
        labels.extend(profile().find(is_member));
        if labels.is_empty() {
            labels.extend(all().take(2).find(is_signature));
        }
        // Some boards put the post's date in the box with the name, and give an editor such a box too.
        labels.extend(own_date.or_else(|| profile().find(is_date)));
        for signed in profile().filter(|index| is_credit(index) && is_date(index)) {
            let name = (signed + 1..inside.end).take(2).filter(in_profile).find(is_member);
            labels.extend(name.into_iter().flat_map(|name| [signed, name]));
        }
        let is_other = |index: &usize| {
            let block = &list[*index];
            let is_second = own_date.is_some() && in_profile(index) && !is_credit(index);
            let is_said =
                self.chances[*index] >= 0.5 || block.wording.ends_a_sentence() || block.wording.personal > 0;
            let is_bare_date =
                block.wording.has_year && block.wording.words <= DATE_WORDS && block.linked == 0;
            is_bare_date && !is_said && (is_joining(index) || is_second)
        };
        Post { other_dates: profile().chain(rest()).filter(is_other).collect(), labels }
    }
}
