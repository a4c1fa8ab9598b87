//! Long texts, kept so that a client can page through them without Chrome.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use ext_core::wire::limits::PART_BYTES;
use ext_core::wire::tool::{Cut, Shelf, Slice};
use ext_core::{Error, Kind, Result};
use serde_json::Value;

use crate::lock;

/// Both hold for each shelf. A client may send hundreds of reads before it looks at the first reply.
/// What the worker keeps is bound by its bytes alone.
const MAX_SNAPSHOTS: usize = 1000;
const MAX_BYTES: usize = 32 << 20;
const LIFETIME: Duration = Duration::from_secs(2 * 60 * 60);

/// Least recently used first.
#[derive(Default)]
pub struct Store(Mutex<VecDeque<Snapshot>>);

struct Snapshot {
    id: String,
    shelf: Shelf,
    made: Instant,
    about: Value,
    text: String,
    cut: Cut,
    bytes: usize,
    total_chars: usize,
}

/// The part of a text that is wanted.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub offset: usize,
    pub max_chars: usize,
    /// The most bytes that the slice may have as JSON, with its other fields.
    pub room: usize,
}

impl Store {
    /// Keeps a text and returns its id. Each slice of it carries the fields of `about`.
    pub fn add(&self, shelf: Shelf, about: Value, text: String) -> String {
        self.add_cut(shelf, about, text, Cut::default())
    }

    pub fn add_cut(&self, shelf: Shelf, about: Value, text: String, cut: Cut) -> String {
        let (id, made) = (crate::random_id(), Instant::now());
        let (bytes, total_chars) = (text.len() + about.to_string().len(), text.chars().count());
        self.expire(made);
        let mut all = lock(&self.0);
        let shelved = all.iter().filter(|snapshot| snapshot.shelf == shelf);
        let (mut count, mut held) =
            shelved.fold((1, bytes), |(count, held), other| (count + 1, held + other.bytes));
        all.retain(|other| {
            let goes =
                other.shelf == shelf && (count > MAX_SNAPSHOTS && shelf != Shelf::Worker || held > MAX_BYTES);
            if goes {
                (count, held) = (count - 1, held - other.bytes);
            }
            !goes
        });
        all.push_back(Snapshot { id: id.clone(), shelf, made, about, text, cut, bytes, total_chars });
        id
    }

    pub fn slice(&self, shelf: Shelf, id: &str, wanted: Wanted) -> Result<Slice<Value>> {
        self.look(shelf, id, |snapshot| snapshot.slice(wanted))?
    }

    /// The whole text.
    pub fn text(&self, shelf: Shelf, id: &str) -> Result<String> {
        self.look(shelf, id, |snapshot| snapshot.text.clone())
    }

    fn look<T>(&self, shelf: Shelf, id: &str, read: impl FnOnce(&Snapshot) -> T) -> Result<T> {
        self.expire(Instant::now());
        let mut all = lock(&self.0);
        let at = all
            .iter()
            .position(|snapshot| snapshot.shelf == shelf && snapshot.id.eq_ignore_ascii_case(id.trim()));
        let snapshot = at.and_then(|at| all.remove(at)).ok_or_else(|| {
            let limits = format!("the last {MAX_SNAPSHOTS} or {} MiB are kept, for two hours", MAX_BYTES >> 20);
            let hint = "Read the page again. Ids from browser_read go to browser_read_page, and those of site tools to site_read_page.";
            Error::new(Kind::UnknownSnapshot, format!("snapshot {id:?} is unknown or has expired: {limits}"), hint)
        })?;
        let seen = read(&snapshot);
        all.push_back(snapshot);
        Ok(seen)
    }

    fn expire(&self, now: Instant) {
        lock(&self.0).retain(|snapshot| snapshot.shelf == Shelf::Worker || now - snapshot.made < LIFETIME);
    }
}

impl Snapshot {
    fn slice(&self, Wanted { offset, max_chars, room }: Wanted) -> Result<Slice<Value>> {
        /// The names and values of a slice's own fields.
        const FRAME_BYTES: usize = 250;
        let total_chars =
            self.cut.seam.filter(|seam| offset < *seam).unwrap_or(usize::MAX).min(self.total_chars);
        if offset > total_chars {
            let message =
                format!("offset {offset} is past the end of the snapshot's {total_chars} characters");
            return Err(Error::invalid(message, "Pass the previous part's next_offset."));
        }
        let room = room.saturating_sub(self.bytes - self.text.len() + FRAME_BYTES);
        let (mut bytes, mut escaped) = (0, 0);
        let fits = |c: &char| {
            (bytes, escaped) = (bytes + c.len_utf8(), escaped + json_bytes(*c));
            bytes <= PART_BYTES && escaped <= room
        };
        let wanted = self.text.chars().skip(offset).take(max_chars.min(total_chars - offset));
        let mut content: String = wanted.take_while(fits).collect();
        if self.cut.whole_lines && offset + content.chars().count() < total_chars {
            content.truncate(content.rfind('\n').map_or(content.len(), |end| end + 1));
        }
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

/// The bytes of a character inside a JSON string.
pub fn json_bytes(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => 2,
        ..' ' => 6,
        _ => c.len_utf8(),
    }
}

#[cfg(test)]
mod tests {
    use ext_core::wire::limits::REPLY_BYTES;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn add(store: &Store, text: &str) -> String {
        store.add(Shelf::Browser, json!({}), text.into())
    }

    fn slice(store: &Store, id: &str, offset: usize, max_chars: usize) -> Result<Slice<Value>> {
        store.slice(Shelf::Browser, id, Wanted { offset, max_chars, room: REPLY_BYTES })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn slices_join_to_the_whole_text(piece in "[a中😀\n\"\u{1}\u{301}]{0,40}", times in 0..1500usize, max_chars in 500..100_000usize) {
            let (text, store) = (piece.repeat(times), Store::default());
            let id = add(&store, &text);
            let (mut joined, mut next) = (String::new(), Some(0));
            while let Some(offset) = next {
                let slice = slice(&store, &id, offset, max_chars).unwrap();
                prop_assert!(slice.content.len() <= PART_BYTES && slice.content.chars().count() <= max_chars);
                prop_assert!(json!(slice).to_string().len() <= REPLY_BYTES);
                joined += &slice.content;
                next = slice.next_offset;
            }
            prop_assert_eq!(joined, text);
        }
    }

    #[test]
    fn drops_the_least_recently_used_the_excess_and_the_old() {
        let store = Store::default();
        let elsewhere = store.add(Shelf::Site, json!({}), "site".into());
        let ids: Vec<String> = (0..MAX_SNAPSHOTS).map(|_| add(&store, "ab")).collect();
        slice(&store, &ids[0], 0, 1).unwrap();
        add(&store, "ab");
        assert!(slice(&store, &ids[0], 0, 1).is_ok());
        assert_eq!(slice(&store, &ids[1], 0, 1).unwrap_err().kind, Kind::UnknownSnapshot);

        let large = add(&store, &"a".repeat(MAX_BYTES));
        assert!(slice(&store, &ids[0], 0, 1).is_err() && slice(&store, &large, 0, 1).is_ok());
        assert_eq!(store.text(Shelf::Site, &elsewhere).unwrap(), "site");
        assert!(slice(&store, &elsewhere, 0, 1).is_err());
        store.expire(Instant::now() + LIFETIME);
        assert!(slice(&store, &large, 0, 1).is_err());
    }

    #[test]
    fn the_end_is_an_empty_slice_and_beyond_it_an_error() {
        let store = Store::default();
        let id = add(&store, "中文");
        let last = slice(&store, &id, 2, 9).unwrap();
        assert_eq!((last.content.as_str(), last.complete), ("", true));
        assert_eq!(slice(&store, &id, 3, 9).unwrap_err().kind, Kind::InvalidArgument);
    }

    #[test]
    fn a_slice_ends_at_the_seam_and_at_a_line_end() {
        let (store, cut) = (Store::default(), Cut { start: 0, seam: Some(6), whole_lines: true });
        let id = store.add_cut(Shelf::Browser, json!({}), "一\n二三\n四after".into(), cut);
        let seen = |offset, max_chars| {
            let slice = slice(&store, &id, offset, max_chars).unwrap();
            (slice.content, slice.total_chars, slice.complete)
        };
        assert_eq!(seen(0, 4), ("一\n".into(), 6, false));
        assert_eq!(seen(2, 1), ("二".into(), 6, false));
        assert_eq!(seen(2, 99), ("二三\n四".into(), 6, true));
        assert_eq!(seen(6, 99), ("after".into(), 11, true));
    }
}
