//! The one way to a page: calls, the tabs that they own, and what can be done to those.

mod act;
pub mod actionable;
mod asking;
pub mod call;
mod client;
mod downloads;
pub mod effects;
#[cfg(test)]
pub mod fake;
mod file;
mod frame;
mod gate;
mod glance;
mod handler;
pub mod input;
pub mod keyboard;
pub mod listeners;
mod navigation;
mod network;
pub mod owners;
mod page;
mod picture;
mod ready;
mod root;
mod rules;
mod store;
pub mod tab;
mod turns;
pub mod typing;
mod wait;
pub mod window;

pub use act::{Input, Locator};
pub use asking::Ending;
pub use call::Call;
pub use client::Client;
pub use frame::{Frame, Framed, Place};
pub use glance::{Glance, PageText};
pub use handler::{Handler, Run};
pub use navigation::Link;
pub use network::{Fetched, Request};
pub use page::{Browser, Go, LeftTab, Millis, Page, Until};
pub use picture::{Form, Picture};
pub use root::Driver;
pub use store::{Held, Owner, Stored};
pub use tab::{Purpose, Tab};
pub use wait::{Content, Next, Rule};

pub use crate::chrome::console::{Message, Topic};
pub use crate::chrome::downloads::{Download, DownloadId, Progress};
pub use crate::chrome::host::random_id;
pub use crate::chrome::log::{Exchange, Initiator};
pub use crate::chrome::{Cdp, Dialog, Response, TabId, TabInfo, TabState, clock};
pub use crate::page::look::Script;
