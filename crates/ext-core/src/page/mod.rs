//! From a capture of a document to its text, Markdown and controls. Nothing here waits.

pub mod analysis;
mod colour;
pub mod csp;
pub mod dom;
pub mod extract;
pub mod field;
mod icon_name;
pub mod look;
pub mod messages;
pub mod outline;
pub mod reading;
