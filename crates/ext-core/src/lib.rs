//! Everything that browser-mcp knows about pages and sites.
//!
//! The crate runs as wasm in the extension's service worker and content scripts. The relay links
//! it natively for the tool catalog, the bridge protocol and the URL policy. Without the `worker`
//! feature it is the small module that pages load.

#![cfg_attr(not(feature = "worker"), allow(dead_code))]

pub mod base;
#[cfg(feature = "worker")]
pub mod chrome;
#[cfg(feature = "worker")]
pub mod driver;
#[cfg(feature = "worker")]
pub mod operate;
pub mod page;
#[cfg(feature = "worker")]
pub mod read;
#[cfg(feature = "worker")]
pub mod sites;
#[cfg(feature = "worker")]
pub mod tools;
#[cfg(feature = "worker")]
pub mod wire;
pub mod worker;

pub use base::error::{Error, Kind, Result};
