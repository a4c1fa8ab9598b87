//! Chrome's APIs, events, storage and clock. Nothing here decides.

pub mod asking;
mod binding;
mod body;
pub mod clock;
pub mod console;
pub mod debugger;
pub mod downloads;
pub mod events;
pub mod host;
pub mod log;
pub mod response;
pub mod scripting;
pub mod state;
pub mod storage;
pub mod tabs;
pub mod task;
mod watched;

pub use binding::Sent;
pub use body::Body;
pub use debugger::Cdp;
pub use response::Response;
pub use state::{ABORTED, Dialog, TabState};
pub use tabs::{TabId, TabInfo};
pub use watched::Watched;
