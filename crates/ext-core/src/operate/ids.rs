//! Element ids. One stays with its element while that lives, and is never given to another.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::driver::actionable::stale;
use crate::driver::{Stored, TabId};
use crate::page::dom::Key;
use crate::page::outline::{Control, Fingerprint};
use crate::{Error, Result};

/// Past this many, the quarter that was shown longest ago is forgotten, and their ids become stale.
const MAX_KNOWN: usize = 80_000;
/// About this much of what was shown last outlives the worker.
const STORED_BYTES: usize = 150_000;
/// Numbers are reserved in blocks, so that few calls wait for the disk.
const BLOCK: u32 = 100;
/// A new client counts from 1 again once the numbers have grown past this.
const LONGEST_START: u32 = 90_000;
const MAX_CLIENTS: usize = 200;

/// The numbers that have been reserved. It outlives Chrome and the clients.
#[derive(Default, Serialize, Deserialize)]
pub struct Counter {
    /// Where a new client starts, which may be an earlier one whose server was restarted.
    highest: u32,
    /// The latest clients last.
    clients: Vec<(String, u32)>,
}

impl Stored for Counter {
    const NAME: &str = "element-numbers";
}

impl Counter {
    pub fn knows(&self, client: &str) -> bool {
        self.clients.iter().any(|(known, _)| known == client)
    }

    /// The number after which a client goes on.
    pub fn start_for(&mut self, client: &str) -> u32 {
        if let Some((_, reserved)) = self.clients.iter().find(|(known, _)| known == client) {
            return *reserved;
        } else if self.highest > LONGEST_START {
            self.highest = 0;
        }
        self.highest
    }

    pub fn reserve(&mut self, client: &str, reserved: u32) {
        let before = self.clients.extract_if(.., |(known, _)| known == client).last();
        // One that began before the count started again does not undo that.
        if before.is_none_or(|(_, before)| before <= self.highest) {
            self.highest = self.highest.max(reserved);
        }
        self.clients.push((client.into(), reserved));
        self.clients.drain(..self.clients.len().saturating_sub(MAX_CLIENTS));
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Ids {
    last: u32,
    reserved: u32,
    /// Counts every showing of an element.
    clock: u64,
    #[serde(serialize_with = "latest_shown")]
    documents: HashMap<String, Document>,
}

#[derive(Serialize, Deserialize)]
struct Document<K = Known> {
    tab: TabId,
    elements: HashMap<Key, K>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    number: u32,
    shown_at: u64,
    fingerprint: Fingerprint,
    /// The scroll position at which it was last listed, unless it has been acted on since.
    scrolled: Option<i32>,
    is_pane: bool,
    scrolls: bool,
}

fn latest_shown<S: serde::Serializer>(
    documents: &HashMap<String, Document>,
    writer: S,
) -> Result<S::Ok, S::Error> {
    let mut all: Vec<_> = documents
        .iter()
        .flat_map(|(id, document)| {
            document.elements.iter().map(move |(key, known)| (id, document.tab, *key, known))
        })
        .collect();
    all.sort_unstable_by_key(|(.., known)| std::cmp::Reverse(known.shown_at));
    let (mut kept, mut bytes) = (HashMap::new(), 0);
    for (id, tab, key, known) in all {
        bytes += 130 + known.fingerprint.name.len() + known.fingerprint.row.as_ref().map_or(0, String::len);
        if bytes > STORED_BYTES {
            break;
        }
        kept.entry(id)
            .or_insert_with(|| Document { tab, elements: HashMap::new() })
            .elements
            .insert(key, known);
    }
    kept.serialize(writer)
}

/// Where an id points, and what the agent was told of it.
#[derive(Clone, Debug)]
pub struct Address {
    pub number: u32,
    pub tab: TabId,
    pub document: String,
    pub key: Key,
    /// A pane has none, since its content is meant to change.
    pub fingerprint: Option<Fingerprint>,
    pub scrolls: bool,
}

impl Ids {
    /// Goes on after a number from the [`Counter`], unless numbers have been given already.
    /// Says whether it did, which is only while no number has been given.
    pub fn start_after(&mut self, number: u32) -> bool {
        let is_unused = self.last == 0;
        if is_unused {
            (self.last, self.reserved) = (number, number);
        }
        is_unused
    }

    pub fn to_reserve(&self) -> Option<u32> {
        (self.last > self.reserved).then(|| self.last.next_multiple_of(BLOCK))
    }

    pub fn note_reserved(&mut self, reserved: u32) {
        self.reserved = reserved;
    }

    /// The number of a control that the agent is about to be shown.
    pub fn number(&mut self, tab: TabId, document: &str, control: &Control) -> u32 {
        let elements = &mut self
            .documents
            .entry(document.into())
            .or_insert_with(|| Document { tab, elements: HashMap::new() })
            .elements;
        // A node that means something else after a scroll is a virtual list's, showing another row.
        let is_same = |known: &&Known| {
            known.fingerprint.matches(&control.fingerprint)
                || known.scrolled.is_none_or(|at| at == control.scrolled)
        };
        let number = elements.get(&control.key).filter(is_same).map_or(self.last + 1, |known| known.number);
        self.last = self.last.max(number);
        self.clock += 1;
        let known = Known {
            number,
            shown_at: self.clock,
            fingerprint: control.fingerprint.clone(),
            scrolled: Some(control.scrolled),
            is_pane: control.is_pane(),
            scrolls: control.scrolls(),
        };
        if elements.insert(control.key, known).is_none() && number.is_multiple_of(BLOCK) {
            self.forget_oldest();
        }
        number
    }

    fn forget_oldest(&mut self) {
        if self.documents.values().map(|document| document.elements.len()).sum::<usize>() > MAX_KNOWN {
            let oldest = self.clock - MAX_KNOWN as u64 * 3 / 4;
            self.documents
                .values_mut()
                .for_each(|document| document.elements.retain(|_, known| known.shown_at > oldest));
        }
    }

    pub fn find(&self, id: &str) -> Result<Address> {
        let bare =
            id.trim_matches([' ', '[', ']', '@']).trim_start_matches("ref=").trim_start_matches(['e', 'E']);
        let number = bare.parse().ok().filter(|number| (1..=self.last).contains(number));
        let unknown = || {
            Error::invalid(
                format!("no snapshot has listed the id {id:?}"),
                "Use an id such as e12 from browser_snapshot.",
            )
        };
        let number = number.ok_or_else(unknown)?;
        let address = self.documents.iter().find_map(|(document, Document { tab, elements })| {
            let (key, known) = elements.iter().find(|(_, known)| known.number == number)?;
            let (document, fingerprint) =
                (document.clone(), (!known.is_pane).then(|| known.fingerprint.clone()));
            Some(Address { number, tab: *tab, document, key: *key, fingerprint, scrolls: known.scrolls })
        });
        address.ok_or_else(|| stale(format!("e{number}"), "is gone from the page"))
    }

    /// Notes that the element was just checked, so that scrolling to it does not cost it its id.
    pub fn confirm(&mut self, address: &Address) {
        if let Some(known) = self
            .documents
            .get_mut(&address.document)
            .and_then(|document| document.elements.get_mut(&address.key))
        {
            known.scrolled = None;
        }
    }

    /// Forgets a tab's documents, except these.
    pub fn keep_documents(&mut self, tab: TabId, living: &[&str]) {
        self.documents.retain(|id, document| document.tab != tab || living.contains(&id.as_str()));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Kind;

    fn control(key: Key, name: &str, scrolled: i32) -> Control {
        Control {
            key,
            fingerprint: Fingerprint { name: name.into(), row: None },
            scrolled,
            ..Control::default()
        }
    }

    #[test]
    fn a_renamed_element_keeps_its_id_but_a_recycled_row_does_not() {
        let mut ids = Ids::default();
        assert_eq!(ids.number(1, "doc", &control(7, "Like", 0)), 1);
        assert_eq!(ids.number(1, "doc", &control(7, "Liked", 0)), 1);
        assert_eq!(ids.number(1, "doc", &control(7, "Liked", 500)), 1);
        assert_eq!(ids.number(1, "doc", &control(7, "Row 108", 900)), 2);
        assert_eq!(ids.find("e1").unwrap_err().kind, Kind::StaleElement);
        assert_eq!(ids.find(" [E2]").unwrap().key, 7);
        assert_eq!(ids.find("e3").unwrap_err().kind, Kind::InvalidArgument);
    }

    #[test]
    fn a_large_page_keeps_its_ids_and_stores_only_the_latest() {
        let mut ids = Ids::default();
        for key in 1..=25_000 {
            ids.number(1, "doc", &control(key, &"链".repeat(85), 0));
        }
        assert_eq!(ids.find("e4").unwrap().key, 4);
        let stored = serde_json::to_string(&ids).unwrap();
        assert!(stored.len() < STORED_BYTES * 11 / 10, "{}", stored.len());
        let mut restored: Ids = serde_json::from_str(&stored).unwrap();
        assert_eq!(restored.find("e25000").unwrap().key, 25_000);
        assert_eq!(restored.find("e4").unwrap_err().kind, Kind::StaleElement);
        assert_eq!(restored.number(1, "doc", &control(4, "", 0)), 25_001);
    }

    #[test]
    fn what_was_shown_longest_ago_is_forgotten_first() {
        let mut ids = Ids::default();
        for key in 1..=200_000 {
            ids.number(1, "doc", &control(key, "", 0));
            ids.number(1, "doc", &control(1, "", 0));
        }
        assert!(ids.documents["doc"].elements.len() <= MAX_KNOWN + BLOCK as usize);
        assert_eq!(["e1", "e2", "e200000"].map(|id| ids.find(id).is_ok()), [true, false, true]);
    }

    #[test]
    fn numbers_go_on_after_chrome_or_the_server_has_restarted() {
        let mut counter = Counter::default();
        counter.reserve("first", 300);
        assert_eq!([counter.start_for("first"), counter.start_for("second")], [300, 300]);
        counter.reserve("first", 200_000);
        assert_eq!(counter.start_for("third"), 0);
        counter.reserve("third", 100);
        counter.reserve("first", 200_100);
        assert_eq!([counter.start_for("first"), counter.start_for("fourth")], [200_100, 100]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn an_id_never_moves_to_another_element(events in prop::collection::vec((0..3u8, 1..6u32, 0..8u8), 0..80)) {
            let (mut ids, mut owners) = (Ids::default(), HashMap::new());
            for (document, key, event) in events {
                match event {
                    0 => ids.keep_documents(1, &["0"]),
                    1 => ids = serde_json::from_str(&serde_json::to_string(&ids).unwrap()).unwrap(),
                    _ => {
                        let number = ids.number(1, &document.to_string(), &control(key, &event.to_string(), event.into()));
                        prop_assert_eq!(*owners.entry(number).or_insert((document, key)), (document, key));
                        prop_assert_eq!(ids.find(&format!("e{number}")).unwrap().key, key);
                    }
                }
            }
        }
    }
}
