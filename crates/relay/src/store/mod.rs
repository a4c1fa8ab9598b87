//! What outlives the worker, as opaque data: long texts and the journal.

mod journal;
mod texts;

pub use journal::Journal;
pub use texts::{Store, Wanted, json_bytes};
