//! Comments: one collector, with no I/O, for every site.
//!
//! A site describes its comments as a [`source::CommentSource`]. [`walk`] makes the page load them and feeds
//! the [`collector`], and `run` spreads that over calls, between which `session` stores it.

mod chrome;
pub mod collector;
pub mod report;
mod run;
mod session;
pub mod source;
pub mod tools;
pub mod walk;
