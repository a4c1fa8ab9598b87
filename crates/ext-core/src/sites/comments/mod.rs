//! Comments: one collector, with no I/O, for every site.
//!
//! A site describes its comments as a [`board::Board`]. [`walk`] makes the page load them and feeds
//! the [`collector`], and `run` spreads that over calls, between which `session` stores it.

pub mod board;
mod chrome;
pub mod collector;
pub mod report;
mod run;
mod session;
pub mod tools;
pub mod walk;
