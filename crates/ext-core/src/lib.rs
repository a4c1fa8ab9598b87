//! Everything that browser-mcp knows about pages and sites.
//!
//! The crate runs as wasm in the extension's service worker and content scripts. The relay links
//! it natively for the tool catalog, the bridge protocol and the URL policy.

#![cfg_attr(not(feature = "worker"), allow(dead_code))]

pub mod analysis;
pub mod catalog;
pub mod comments;
pub mod csp;
pub mod dom;
pub mod download;
pub mod error;
pub mod extract;
pub mod keyboard;
pub mod link;
pub mod operate;
pub mod outline;
pub mod policy;
pub mod protocol;
pub mod read;
pub mod schema;
pub mod secrets;
pub mod sites;
pub mod status;
pub mod tool;
pub mod toolsets;
pub mod worker;

pub use error::{Error, Kind, Result};
