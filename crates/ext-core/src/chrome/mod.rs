//! Chrome's APIs, events, storage and clock. Nothing here decides.

mod binding;
pub mod clock;
pub mod debugger;
pub mod events;
pub mod host;
pub mod replies;
pub mod scripting;
pub mod state;
pub mod storage;
pub mod tabs;
pub mod task;
mod watched;

pub use binding::Sent;
pub use debugger::Cdp;
pub use replies::Observed;
pub use state::{ABORTED, Dialog, Response, TabState};
pub use tabs::{TabId, TabInfo};
pub use watched::Watched;
