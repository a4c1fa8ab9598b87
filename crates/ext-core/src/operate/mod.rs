//! Operating a page: each relay has one current tab, and its calls on it run in order.

pub mod desk;
mod effects;
mod fields;
pub mod ids;
mod pages;
mod pointer;
pub mod render;
pub mod steps;
mod synthetic;
mod target;
mod upload;
mod view;

use self::desk::Desk;
pub use self::desk::forget_session;
pub use self::pointer::{Direction, Space, Spot};
pub use self::view::Show;
use crate::Result;
use crate::driver::{Call, Script, Tab};

const SCRIPT: Script = Script::ACTING;

/// One call's hold on its relay's tabs. Its methods act, and [`Operator::view`] then reports.
pub struct Operator<'a> {
    call: &'a Call,
    pub desk: Desk,
    /// What was done and what came of it, for the reply.
    notes: Vec<String>,
}

impl<'a> Operator<'a> {
    /// Waits for the relay's earlier page calls to end.
    pub async fn new(call: &'a Call) -> Result<Self> {
        call.turn().await;
        Ok(Self { call, desk: Desk::load(call.session_id()).await?, notes: Vec::new() })
    }

    /// What a point most likely refers to: the latest screenshot, if there has been one.
    pub fn usual_space(&self) -> Space {
        if self.desk.picture.is_some() { Space::Screenshot } else { Space::Viewport }
    }

    fn note(&mut self, note: impl Into<String>) {
        self.notes.extend(Some(note.into()).filter(|note| !note.is_empty()));
    }
}

impl Drop for Operator<'_> {
    fn drop(&mut self) {
        for tab in self.desk.tabs.iter().filter_map(|id| Tab::kept(self.call, *id)) {
            tab.keep(self.call.settings().tab_idle_ms);
        }
        std::mem::take(&mut self.desk).store(self.call.session_id());
    }
}
