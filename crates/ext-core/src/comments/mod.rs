//! Comments: one collector, with no I/O, for every site.

pub mod collector;
