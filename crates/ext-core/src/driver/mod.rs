//! The one way to a page: calls, the tabs that they own, and what can be done to those.

mod act;
pub mod actionable;
pub mod call;
mod frame;
pub mod guard;
mod handler;
pub mod input;
pub mod keyboard;
pub mod listeners;
mod navigation;
pub mod owners;
mod screenshot;
pub mod settle;
pub mod tab;
pub mod typing;
pub mod window;

pub use act::{Input, Locator};
pub use call::Call;
pub use frame::{Frame, Framed, Place, Script};
pub use handler::Handler;
pub use navigation::load_error;
pub use screenshot::Screenshot;
pub use tab::{Tab, TabId};
pub use window::TabInfo;
