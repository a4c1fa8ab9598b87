//! What outlives the worker, as opaque data: long texts, and how far comments have been delivered.

pub mod comments;
mod journal;
mod texts;

pub use journal::Journal;
pub use texts::{Store, Wanted, json_bytes};
