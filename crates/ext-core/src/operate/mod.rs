//! Operating a page: each client has one current tab, and its calls on it run in order.

mod asking;
mod downloads;
mod effects;
mod fields;
mod ids;
mod logs;
mod pages;
mod passage;
mod plan;
mod pointer;
mod popups;
pub mod render;
mod state;
mod synthetic;
mod target;
mod upload;
mod view;

use self::ids::Counter;
pub use self::plan::Plan;
pub use self::pointer::{DEFAULT_SCROLL, Direction};
use self::state::OperatorState;
pub use self::target::{Space, Spot};
pub use self::view::Show;
use crate::Result;
use crate::driver::{Browser, Call, Held, Owner, Page};

/// One call's hold on its client's tabs. It performs [`Plan`]s, and [`Operator::view`] then reports.
pub struct Operator<'a> {
    call: &'a Call,
    pub state: Held<OperatorState>,
    /// What was done and what came of it, for the reply.
    notes: Vec<String>,
    /// What the page has said meanwhile, which may be gone or out of view.
    messages: Vec<String>,
}

impl<'a> Operator<'a> {
    /// Waits for the client's earlier page calls to end.
    pub async fn new(call: &'a Call) -> Result<Self> {
        let state = call.state(Owner::Client).await?;
        let mut operator = Self { call, state, notes: Vec::new(), messages: Vec::new() };
        if !std::mem::replace(&mut operator.state.is_warm, true) {
            let mut counter = call.state::<Counter>(Owner::Installation).await?;
            let first = counter.start_for(call.client_id());
            if operator.state.ids.start_after(first) && !counter.knows(call.client_id()) {
                operator.state.ref_offset = first;
            }
            drop(counter);
            operator.recover_dialog().await;
        }
        Ok(operator)
    }

    /// What a point most likely refers to: the latest screenshot, if there has been one.
    pub fn usual_space(&self) -> Space {
        if self.state.picture.is_some() { Space::Screenshot } else { Space::Viewport }
    }

    fn note(&mut self, note: impl Into<String>) {
        self.notes.extend(Some(note.into()).filter(|note| !note.is_empty()));
    }

    /// Must come before new ids are handed out, so that no restart gives them again.
    async fn reserve_ids(&mut self) -> Result<()> {
        let Some(reserved) = self.state.ids.to_reserve() else { return Ok(()) };
        let mut counter = self.call.state::<Counter>(Owner::Installation).await?;
        counter.reserve(self.call.client_id(), reserved);
        counter.save().await.map(|()| self.state.ids.note_reserved(reserved))
    }
}

impl Drop for Operator<'_> {
    fn drop(&mut self) {
        let mut dialog = None;
        for tab in self.state.tabs.iter().filter_map(|id| self.call.kept(*id)) {
            Page::keep(&tab, self.call.settings().tab_idle_ms);
            dialog = tab.state(|state| state.dialog.clone());
        }
        self.state.dialog = dialog.map(|open| {
            [open.kind, open.message, open.default_prompt]
                .map(|text| crate::base::text::shorten(&text, 2_000))
        });
    }
}
