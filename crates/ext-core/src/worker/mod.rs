//! The extension's service worker: the bridge to relays, and Chrome as tools see it.

mod bridge;
mod call;
pub mod clock;
mod debugger;
mod events;
#[cfg(feature = "worker")]
mod exports;
mod frame;
mod guard;
mod handover;
pub mod host;
pub mod input;
mod navigation;
mod owners;
mod panel;
mod replies;
mod screenshot;
mod state;
pub mod storage;
mod tab;
mod window;

pub use call::Call;
pub use debugger::Cdp;
pub use frame::{Frame, Framed, Place, Script};
pub use navigation::load_error;
pub use replies::Observed;
pub use screenshot::Screenshot;
pub use state::{ABORTED, Dialog, Response, TabState};
pub use tab::{Tab, TabId};
pub use window::TabInfo;
