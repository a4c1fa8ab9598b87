//! Comments and lists: one collector, with no I/O, for every site.
//!
//! A site describes each as a [`source::Source`]. `walk` brings about its pages and feeds the
//! [`collector`], and `run` spreads that over calls, between which a `session` is stored.

mod aim;
pub mod collector;
pub mod report;
mod run;
mod session;
pub mod source;
#[cfg(test)]
mod tests;
pub mod tools;
pub mod walk;
