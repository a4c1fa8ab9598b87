//! Numbers the texts that the worker keeps here. No number is given twice, whatever restarts in Chrome.

use std::collections::VecDeque;

use ext_core::wire::service::{Entry, Recalled};
use ext_core::wire::tool::Shelf;
use serde_json::Value;

use super::Store;

/// The store bounds the texts by their bytes. This bounds the list of them.
const MAX_ENTRIES: usize = 10_000;

#[derive(Default)]
pub struct Journal {
    /// How many of the earliest entries are no longer listed.
    dropped: usize,
    /// Each entry's names, and its id in the store.
    entries: VecDeque<(Vec<String>, String)>,
}

impl Journal {
    pub fn keep(&mut self, store: &Store, names: Vec<String>, text: String) -> usize {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
            self.dropped += 1;
        }
        self.entries.push_back((names, store.add(Shelf::Worker, Value::Null, text)));
        self.dropped + self.entries.len() - 1
    }

    pub fn recall(&self, store: &Store, entry: &Entry) -> Recalled {
        let count = self.dropped + self.entries.len();
        let number = match entry {
            Entry::Numbered(number @ ..0) => usize::try_from(number + count as i64).ok(),
            Entry::Numbered(number) => usize::try_from(*number).ok().filter(|number| *number < count),
            Entry::Named(name) => {
                self.entries.iter().rposition(|(names, _)| names.contains(name)).map(|at| self.dropped + at)
            }
        };
        let listed = number.and_then(|number| self.entries.get(number.checked_sub(self.dropped)?));
        Recalled { count, number, text: listed.and_then(|(_, id)| store.text(Shelf::Worker, id).ok()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_texts_go_and_their_numbers_are_not_used_again() {
        let (store, mut journal) = (Store::default(), Journal::default());
        let numbers =
            ["a", "b", "c"].map(|letter| journal.keep(&store, vec!["page".into()], letter.repeat(12 << 20)));
        assert_eq!(numbers, [0, 1, 2]);
        let recall = |entry| {
            let Recalled { number, text, .. } = journal.recall(&store, &entry);
            (number, text.and_then(|text| text.chars().next()))
        };
        assert_eq!(recall(Entry::Numbered(0)), (Some(0), None));
        assert_eq!(recall(Entry::Numbered(-2)), (Some(1), Some('b')));
        assert_eq!(recall(Entry::Named("page".into())), (Some(2), Some('c')));
        assert_eq!([3, -4, i64::MIN].map(|number| recall(Entry::Numbered(number))), [(None, None); 3]);
    }
}
