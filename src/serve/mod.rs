//! Starts a relay, and the Chrome that it may need.

pub mod connect;
pub mod launch;
