//! What every layer shares: errors, links, the URL policy, masking and text cutting. Nothing here does I/O.

pub mod error;
pub mod link;
pub mod policy;
pub mod retry;
pub mod secrets;
pub mod text;
