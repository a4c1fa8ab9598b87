//! Element ids. One stays with its element while that lives, and is never given to another.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::driver::TabId;
use crate::driver::actionable::stale;
use crate::page::dom::Key;
use crate::page::outline::{Control, Fingerprint};
use crate::{Error, Result};

/// Past this many in one document, the oldest half is forgotten, and their ids become stale.
const MAX_PER_DOCUMENT: usize = 20_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Ids {
    last: u32,
    documents: HashMap<String, Document>,
    #[serde(skip)]
    changed: bool,
}

#[derive(Serialize, Deserialize)]
struct Document {
    tab: TabId,
    elements: HashMap<Key, Known>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Known {
    number: u32,
    fingerprint: Fingerprint,
    /// The scroll position at which it was last listed, unless it has been acted on since.
    scrolled: Option<i32>,
    is_pane: bool,
}

/// Where an id points, and what the agent was told of it.
#[derive(Clone, Debug)]
pub struct Address {
    pub number: u32,
    pub tab: TabId,
    pub document: String,
    pub key: Key,
    pub fingerprint: Fingerprint,
    pub is_pane: bool,
}

impl Ids {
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
        let known = Known {
            number,
            fingerprint: control.fingerprint.clone(),
            scrolled: Some(control.scrolled),
            is_pane: control.is_pane(),
        };
        if elements.get(&control.key) != Some(&known) {
            elements.insert(control.key, known);
            self.changed = true;
        }
        if elements.len() > MAX_PER_DOCUMENT {
            elements.retain(|_, known| (self.last - known.number) < MAX_PER_DOCUMENT as u32 / 2);
        }
        number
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
            let (document, fingerprint) = (document.clone(), known.fingerprint.clone());
            Some(Address { number, tab: *tab, document, key: *key, fingerprint, is_pane: known.is_pane })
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
        let before = self.documents.len();
        self.documents.retain(|id, document| document.tab != tab || living.contains(&id.as_str()));
        self.changed |= self.documents.len() != before;
    }

    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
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
