//! What the relay and the worker agree on: tools, schemas, replies, plans and messages.

pub mod definition;
pub mod download;
mod gate;
pub mod limits;
pub mod protocol;
pub mod schema;
pub mod service;
pub mod tool;
