//! Chrome's APIs, events, storage and clock. Nothing here decides.

pub mod clock;
pub mod debugger;
pub mod events;
pub mod host;
pub mod replies;
pub mod state;
pub mod storage;

pub use debugger::Cdp;
pub use replies::Observed;
pub use state::{ABORTED, Dialog, Response, TabState};
