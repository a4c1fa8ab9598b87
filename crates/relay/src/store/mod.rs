//! Long texts, kept so that a client can page through them without Chrome.

pub mod comments;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ext_core::wire::tool::Slice;
use ext_core::{Error, Kind, Result};
use serde_json::Value;

const MAX_SNAPSHOTS: usize = 32;
const MAX_BYTES: usize = 32 << 20;
const LIFETIME: Duration = Duration::from_secs(2 * 60 * 60);
/// Keeps a slice within every client's budget, whatever the script.
const MAX_SLICE_BYTES: usize = 24_000;

/// Least recently used first.
#[derive(Default)]
pub struct Store(VecDeque<Snapshot>);

struct Snapshot {
    id: String,
    made: Instant,
    about: Value,
    text: String,
    total_chars: usize,
}

impl Store {
    /// Keeps a text and returns its id.
    pub fn add(&mut self, about: Value, text: String, now: Instant) -> String {
        let id = crate::random_id();
        self.expire(now);
        let bytes = |store: &Self| store.0.iter().map(|snapshot| snapshot.text.len()).sum::<usize>();
        while !self.0.is_empty() && (self.0.len() >= MAX_SNAPSHOTS || bytes(self) + text.len() > MAX_BYTES) {
            self.0.pop_front();
        }
        self.0.push_back(Snapshot {
            id: id.clone(),
            made: now,
            about,
            total_chars: text.chars().count(),
            text,
        });
        id
    }

    pub fn slice(&mut self, id: &str, offset: usize, max_chars: usize, now: Instant) -> Result<Slice<Value>> {
        self.expire(now);
        let at = self.0.iter().position(|snapshot| snapshot.id.eq_ignore_ascii_case(id.trim()));
        let snapshot = at.and_then(|at| self.0.remove(at)).ok_or_else(|| {
            let limits = format!("the last {MAX_SNAPSHOTS} or {} MiB are kept, for two hours", MAX_BYTES >> 20);
            let hint = "Read the page again. Ids from browser_read go to browser_read_page, and those of site tools to site_read_page.";
            Error::new(Kind::UnknownSnapshot, format!("snapshot {id:?} is unknown or has expired: {limits}"), hint)
        })?;
        let slice = snapshot.slice(offset, max_chars);
        self.0.push_back(snapshot);
        slice
    }

    fn expire(&mut self, now: Instant) {
        self.0.retain(|snapshot| now - snapshot.made < LIFETIME);
    }
}

impl Snapshot {
    fn slice(&self, offset: usize, max_chars: usize) -> Result<Slice<Value>> {
        let total_chars = self.total_chars;
        if offset > total_chars {
            let message =
                format!("offset {offset} is past the end of the snapshot's {total_chars} characters");
            return Err(Error::invalid(message, "Pass the previous part's next_offset."));
        }
        let mut bytes = 0;
        let fits = |c: &char| {
            bytes += c.len_utf8();
            bytes <= MAX_SLICE_BYTES
        };
        let content: String = self.text.chars().skip(offset).take(max_chars).take_while(fits).collect();
        let range_end = offset + content.chars().count();
        Ok(Slice {
            snapshot_id: self.id.clone(),
            about: self.about.clone(),
            total_chars,
            range_start: offset,
            range_end,
            complete: range_end == total_chars,
            next_offset: (range_end < total_chars).then_some(range_end),
            content,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn slices_join_to_the_whole_text(piece in "[a中😀\n\u{301}]{0,40}", times in 0..1500usize, max_chars in 500..100_000usize) {
            let (text, now) = (piece.repeat(times), Instant::now());
            let mut store = Store::default();
            let id = store.add(Value::Null, text.clone(), now);
            let (mut joined, mut next) = (String::new(), Some(0));
            while let Some(offset) = next {
                let slice = store.slice(&id, offset, max_chars, now).unwrap();
                prop_assert!(slice.content.len() <= MAX_SLICE_BYTES && slice.content.chars().count() <= max_chars);
                joined += &slice.content;
                next = slice.next_offset;
            }
            prop_assert_eq!(joined, text);
        }
    }

    #[test]
    fn drops_the_least_recently_used_the_excess_and_the_old() {
        let (mut store, now) = (Store::default(), Instant::now());
        let ids: Vec<String> = (0..MAX_SNAPSHOTS).map(|_| store.add(Value::Null, "ab".into(), now)).collect();
        store.slice(&ids[0], 0, 1, now).unwrap();
        store.add(Value::Null, "ab".into(), now);
        assert!(store.slice(&ids[0], 0, 1, now).is_ok());
        assert_eq!(store.slice(&ids[1], 0, 1, now).unwrap_err().kind, Kind::UnknownSnapshot);

        let large = store.add(Value::Null, "a".repeat(MAX_BYTES), now);
        assert!(store.slice(&ids[0], 0, 1, now).is_err() && store.slice(&large, 0, 1, now).is_ok());
        assert!(store.slice(&large, 0, 1, now + LIFETIME).is_err());
    }

    #[test]
    fn the_end_is_an_empty_slice_and_beyond_it_an_error() {
        let (mut store, now) = (Store::default(), Instant::now());
        let id = store.add(Value::Null, "中文".into(), now);
        let last = store.slice(&id, 2, 9, now).unwrap();
        assert_eq!((last.content.as_str(), last.complete), ("", true));
        assert_eq!(store.slice(&id, 3, 9, now).unwrap_err().kind, Kind::InvalidArgument);
    }
}
