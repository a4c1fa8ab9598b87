//! Starts relays, the Chrome that they may need, and the servers in front of them.

pub mod connect;
pub mod http;
pub mod launch;
pub mod owner;
pub mod session;
#[cfg(windows)]
pub mod windows;
