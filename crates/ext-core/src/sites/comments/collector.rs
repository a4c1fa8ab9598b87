//! Keeps each item once, and knows whether any page is still missing.
//!
//! A post has one stream of top-level comments, and a stream for each thread of replies. A page leads
//! from the cursor that it was asked with to the next cursor, or to the end. A stream is complete when
//! the pages seen form a path from its start to its end, in whatever order they came. A list of posts
//! is the same, with a stream for each folder.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The name of the top-level stream, and the cursor of any stream's first page.
pub const TOP: &str = "";
pub const START: &str = "";

/// Stands for the stream that has led to a page's cursor.
const ANY: &str = "*";

/// A comment, or a post in a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    /// The comment that this one answers.
    pub parent: Option<String>,
    /// The top-level comment of the thread, where the site names it.
    pub root: Option<String>,
    pub user_id: String,
    pub author: String,
    pub text: String,
    pub pictures: Vec<String>,
    pub published_ms: Option<i64>,
    /// Such as "4 years ago", where the site tells no more.
    pub age: Option<String>,
    pub ip_location: String,
    /// As the site writes it.
    pub likes: Option<String>,
    pub reply_count: Option<u64>,
    pub reply_to: String,
    /// Only a post has the rest.
    pub kind: String,
    pub url: String,
    pub title: String,
    pub views: Option<u64>,
}

/// An item and its place in the collection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// From 1, across all calls of a session.
    pub index: usize,
    pub root: String,
    pub depth: u32,
    pub item: Item,
}

/// What one reply of the site holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// Parents come before their replies.
    pub items: Vec<Item>,
    pub links: Vec<Link>,
    /// How many comments the site says that the post has.
    pub total: Option<u64>,
    /// The start of the same items in another order, for when the first ends short of the total.
    pub other_order: Option<Link>,
    /// The site shows only some of a comment's replies, and offers no page with the others.
    pub hides_replies: bool,
}

/// One page's place in a stream. `to` is `None` on the last page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub stream: String,
    pub from: String,
    pub to: Option<String>,
}

impl Link {
    pub fn new(stream: &str, from: &str, to: Option<String>) -> Self {
        Self { stream: stream.into(), from: from.into(), to }
    }

    /// A page of whichever stream has led to `from`, where a reply does not name its stream.
    pub fn after(from: &str, to: Option<String>) -> Self {
        Self::new(ANY, from, to)
    }

    /// The only page of a stream.
    pub fn whole(stream: &str) -> Self {
        Self::new(stream, START, None)
    }

    /// A stream that is named by an address is a web page of its own, which must be loaded.
    pub fn is_page(&self) -> bool {
        is_page(&self.stream)
    }

    /// Says that a stream exists, and that none of it has been seen.
    pub fn unread(stream: &str) -> Self {
        Self::new(stream, START, Some(START.into()))
    }
}

pub fn is_page(stream: &str) -> bool {
    stream.starts_with("https://")
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Stream {
    /// The cursors that an unbroken run of pages leads to, besides the start.
    reached: Vec<String>,
    /// Pages whose predecessor has not been seen.
    detached: Vec<(String, Option<String>)>,
}

impl Stream {
    /// Adds a page, and says whether the stream is now complete.
    fn add(&mut self, from: String, to: Option<String>) -> bool {
        self.detached.push((from, to));
        while let Some(at) = self.detached.iter().position(|(from, _)| self.reaches(from)) {
            match self.detached.swap_remove(at).1 {
                None => return true,
                Some(cursor) if !self.reaches(&cursor) => self.reached.push(cursor),
                Some(_) => {}
            }
        }
        false
    }

    fn reaches(&self, cursor: &str) -> bool {
        cursor == START || self.reached.iter().any(|reached| reached == cursor)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collector {
    pub limit: usize,
    pub total: Option<u64>,
    pub pages: u32,
    /// Each comment kept, with its parent.
    seen: BTreeMap<String, Option<String>>,
    undelivered: Vec<Entry>,
    open: BTreeMap<String, Stream>,
    finished: BTreeSet<String>,
    other_order: Option<Link>,
    /// How many direct replies each comment is said to have, where the site hides some.
    reply_counts: BTreeMap<String, u64>,
    /// Whether the limit made us drop an item.
    cut: bool,
}

impl Collector {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            total: None,
            pages: 0,
            seen: BTreeMap::new(),
            undelivered: Vec::new(),
            open: BTreeMap::from([(TOP.into(), Stream::default())]),
            finished: BTreeSet::new(),
            other_order: None,
            reply_counts: BTreeMap::new(),
            cut: false,
        }
    }

    pub fn absorb(&mut self, batch: Batch) {
        self.pages += 1;
        self.total = batch.total.or(self.total);
        let answered = batch.items.iter().filter(|item| batch.hides_replies && item.reply_count > Some(0));
        self.reply_counts
            .extend(answered.map(|item| (item.id.clone(), item.reply_count.unwrap_or_default())));
        batch.items.into_iter().for_each(|item| self.keep(item));
        batch.links.into_iter().for_each(|link| self.join(link));
        self.other_order = self.other_order.take().or(batch.other_order);
    }

    fn join(&mut self, Link { stream, from, to }: Link) {
        let leading = || {
            self.open.iter().find(|(_, stream)| stream.reached.contains(&from)).map(|(name, _)| name.clone())
        };
        let Some(stream) = (if stream == ANY { leading() } else { Some(stream) }) else { return };
        if !self.finished.contains(&stream) && self.open.entry(stream.clone()).or_default().add(from, to) {
            self.open.remove(&stream);
            self.finished.insert(stream);
        }
    }

    /// Opens the site's other order, if the first has ended short of the total. A few missing items
    /// are deleted ones, unless the list is long enough for the site to have capped it.
    pub fn try_other_order(&mut self) {
        const SHORTEST_CAP: usize = 200;
        let lacks_some = self.total.is_some_and(|total| total > self.count() as u64);
        let may_be_capped = lacks_some && self.count() >= SHORTEST_CAP;
        let link = self
            .other_order
            .clone()
            .filter(|link| self.is_well_short() || (may_be_capped && !link.is_page()));
        link.filter(|_| self.is_read_to_the_end()).into_iter().for_each(|link| self.join(link));
    }

    fn keep(&mut self, item: Item) {
        if self.seen.contains_key(&item.id) {
            return;
        } else if self.count() >= self.limit {
            self.cut = true;
            return;
        }
        let (root, depth) = match &item.root {
            // Sites that name the root show all its replies on one level.
            Some(root) => (root.clone(), u32::from(*root != item.id)),
            None => {
                let parents = std::iter::successors(item.parent.as_ref(), |id| self.seen.get(*id)?.as_ref());
                // The bound ends a circle of parents, which only damaged data has.
                let (depth, root) = (1..).zip(parents.take(self.count() + 1)).last().unwrap_or((0, &item.id));
                (root.clone(), depth)
            }
        };
        self.seen.insert(item.id.clone(), item.parent.clone());
        self.undelivered.push(Entry { index: self.count(), root, depth, item });
    }

    /// Forgets the text of the first `count` comments, which the client has.
    pub fn confirm(&mut self, count: usize) {
        self.undelivered.retain(|entry| entry.index > count);
    }

    pub fn undelivered(&self) -> &[Entry] {
        &self.undelivered
    }

    pub fn count(&self) -> usize {
        self.seen.len()
    }

    /// About how many bytes the undelivered items take in a reply.
    pub fn undelivered_bytes(&self) -> usize {
        const NAMES_AND_NUMBERS: usize = 300;
        let bytes = |Entry { item, .. }: &Entry| {
            [&item.text, &item.title, &item.url]
                .into_iter()
                .chain(&item.pictures)
                .map(String::len)
                .sum::<usize>()
                + NAMES_AND_NUMBERS
        };
        self.undelivered.iter().map(bytes).sum()
    }

    pub fn is_read_to_the_end(&self) -> bool {
        self.open.is_empty() && !self.cut
    }

    /// Whether the site counts more than deleted and hidden items explain: over five, and over a tenth.
    fn is_well_short(&self) -> bool {
        self.total.is_some_and(|total| total.saturating_sub(self.count() as u64) > (total / 10).max(5))
    }

    /// How many comments have more replies than were shown.
    pub fn hidden_threads(&self) -> usize {
        let mut lacking: BTreeMap<_, _> = self.reply_counts.iter().map(|(id, count)| (id, *count)).collect();
        for parent in self.seen.values().flatten() {
            lacking.entry(parent).and_modify(|count| *count = count.saturating_sub(1));
        }
        lacking.values().filter(|count| **count > 0).count()
    }

    pub fn is_complete(&self) -> bool {
        self.is_read_to_the_end() && !self.is_well_short() && self.hidden_threads() == 0
    }

    pub fn is_limited(&self) -> bool {
        self.cut || (self.count() >= self.limit && !self.is_read_to_the_end())
    }

    /// The streams that lack a page, each with the cursor to go on from. Threads come before the top level.
    pub fn missing(&self) -> impl Iterator<Item = (&str, &str)> {
        let next = self.open.iter().rev();
        next.map(|(name, stream)| (name.as_str(), stream.reached.last().map_or(START, String::as_str)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn comment(id: &str, parent: Option<&str>) -> Item {
        Item { id: id.into(), parent: parent.map(String::from), ..Item::default() }
    }

    /// The pages of one stream. Each also repeats the `overlap` comments before it.
    fn paginate(stream: &str, ids: &[String], size: usize, overlap: usize) -> Vec<Batch> {
        let cursor = |offset: usize| if offset == 0 { START.into() } else { offset.to_string() };
        let page = |from: usize| {
            let to = ids.len().min(from + size);
            let parent = Some(stream).filter(|stream| *stream != TOP);
            Batch {
                items: ids[from.saturating_sub(overlap)..to].iter().map(|id| comment(id, parent)).collect(),
                links: vec![Link::new(stream, &cursor(from), (to < ids.len()).then(|| cursor(to)))],
                ..Batch::default()
            }
        };
        (0..ids.len().max(1)).step_by(size).map(page).collect()
    }

    /// Every page of a post whose top-level comments have these numbers of replies.
    fn post(replies: &[usize], size: usize, overlap: usize) -> Vec<Batch> {
        let roots: Vec<String> = (0..replies.len()).map(|root| root.to_string()).collect();
        let mut pages = paginate(TOP, &roots, size, overlap);
        for (root, count) in replies.iter().enumerate().filter(|(_, count)| **count > 0) {
            pages[root / size].links.push(Link::unread(&roots[root]));
            let ids: Vec<String> = (0..*count).map(|reply| format!("{root}.{reply}")).collect();
            pages.extend(paginate(&roots[root], &ids, size, overlap));
        }
        pages
    }

    /// A post's pages, and an order of arrival in which each comes at least once.
    fn arrivals() -> impl Strategy<Value = (Vec<Batch>, Vec<usize>)> {
        (prop::collection::vec(0..9_usize, 0..20), 1..6_usize, 0..3_usize).prop_flat_map(
            |(replies, size, overlap)| {
                let pages = post(&replies, size, overlap);
                let count = pages.len();
                let repeats = prop::collection::vec(0..count, 0..=count);
                (
                    Just(pages),
                    repeats.prop_map(move |extra| (0..count).chain(extra).collect::<Vec<_>>()).prop_shuffle(),
                )
            },
        )
    }

    fn ids_of(pages: &[Batch]) -> BTreeSet<String> {
        pages.iter().flat_map(|page| &page.items).map(|comment| comment.id.clone()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::with_cases(128)
        })]

        #[test]
        fn is_complete_exactly_when_every_page_came((pages, order) in arrivals()) {
            let (mut collector, mut came) = (Collector::new(usize::MAX), BTreeSet::new());
            for page in order {
                collector.absorb(pages[page].clone());
                came.insert(page);
                prop_assert_eq!(collector.is_complete(), came.len() == pages.len());
            }
        }

        #[test]
        fn delivers_each_comment_once_across_restarts_and_lost_replies(
            (pages, order) in arrivals(),
            is_lost in prop::collection::vec(any::<bool>(), 7),
        ) {
            let (mut stored, mut client) = (serde_json::to_string(&Collector::new(9999))?, Vec::new());
            let calls = order.chunks(4).zip(is_lost.into_iter().cycle()).chain([(&[][..], false)]);
            for (call, is_lost) in calls {
                let mut collector: Collector = serde_json::from_str(&stored)?;
                collector.confirm(client.len());
                call.iter().for_each(|page| collector.absorb(pages[*page].clone()));
                client.extend(collector.undelivered().iter().filter(|_| !is_lost).cloned());
                stored = serde_json::to_string(&collector)?;
            }
            prop_assert!(client.iter().map(|entry| entry.index).eq(1..=ids_of(&pages).len()));
            prop_assert_eq!(client.into_iter().map(|entry| entry.item.id).collect::<BTreeSet<_>>(), ids_of(&pages));
        }

        #[test]
        fn the_limit_is_reported_only_when_it_cuts((pages, order) in arrivals(), limit in 1..80_usize) {
            let (mut collector, all) = (Collector::new(limit), ids_of(&pages).len());
            order.into_iter().for_each(|page| collector.absorb(pages[page].clone()));
            prop_assert_eq!(collector.undelivered().len(), all.min(limit));
            prop_assert_eq!((collector.is_limited(), collector.is_complete()), (all > limit, all <= limit));
        }
    }

    #[test]
    fn finds_the_root_and_depth_of_nested_replies() {
        let mut collector = Collector::new(9);
        let flat = Item { root: Some("a".into()), ..comment("d", Some("c")) };
        let items = vec![comment("a", None), comment("b", Some("a")), comment("c", Some("b")), flat];
        collector.absorb(Batch { items, ..Batch::default() });
        let places: Vec<_> =
            collector.undelivered().iter().map(|entry| (&*entry.root, entry.depth)).collect();
        assert_eq!(places, [("a", 0), ("a", 1), ("a", 2), ("a", 1)]);
    }
}
