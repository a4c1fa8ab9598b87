//! What every layer shares: errors, links, the URL policy and masking. Nothing here does I/O.

pub mod error;
pub mod link;
pub mod policy;
pub mod secrets;
