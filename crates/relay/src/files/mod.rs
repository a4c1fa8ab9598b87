//! All that a tool reads or writes on disk.

pub mod download;
pub mod uploads;
