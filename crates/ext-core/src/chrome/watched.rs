//! A tab whose events we follow: its state, and waiting on that.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Poll, Waker};

use super::{TabId, TabInfo, TabState, clock, tabs};
use crate::{Error, Kind, Result};

#[derive(Clone)]
pub struct Watched(Rc<Shared>);

struct Shared {
    id: TabId,
    state: RefCell<TabState>,
    waiting: RefCell<Vec<Waker>>,
}

impl Watched {
    pub(crate) fn new(id: TabId) -> Self {
        tabs::watch(id);
        Self(Rc::new(Shared { id, state: RefCell::default(), waiting: RefCell::default() }))
    }

    /// Learns the state of a tab whose earlier events we missed.
    pub(crate) async fn resume(&self) {
        let found = TabInfo::get(self.id()).await;
        self.update(|state| match found {
            Some(tab) => {
                state.url = tab.url.parse().ok();
                state.frames.extend(state.url.clone().map(|url| (super::state::TOP_FRAME, url)));
                (state.commits, state.parsed, state.loaded) = (1, true, true);
            }
            None => state.closed = true,
        });
    }

    /// Whether a panic struck while the state was in use, so that it can never be used again.
    pub(crate) fn is_wrecked(&self) -> bool {
        self.0.state.try_borrow_mut().is_err()
    }

    pub(crate) fn wake(&self) {
        self.0.waiting.take().into_iter().for_each(Waker::wake);
    }

    pub fn id(&self) -> TabId {
        self.0.id
    }

    pub fn state<T>(&self, read: impl FnOnce(&TabState) -> T) -> T {
        read(&self.0.state.borrow())
    }

    /// Changes the state and wakes all that wait on it.
    pub fn update<T>(&self, edit: impl FnOnce(&mut TabState) -> T) -> T {
        let result = edit(&mut self.0.state.borrow_mut());
        self.wake();
        result
    }

    /// Resolves when `found` gives a value. It has no deadline of its own.
    pub async fn when<T>(&self, mut found: impl FnMut(&TabState) -> Option<T>) -> T {
        std::future::poll_fn(|context| match self.state(&mut found) {
            Some(value) => Poll::Ready(value),
            None => {
                let mut waiting = self.0.waiting.borrow_mut();
                if !waiting.iter().any(|waker| waker.will_wake(context.waker())) {
                    waiting.push(context.waker().clone());
                }
                Poll::Pending
            }
        })
        .await
    }

    /// Waits at most `ms` for a state, and says whether it came.
    pub async fn until(&self, ms: u32, mut reached: impl FnMut(&TabState) -> bool) -> Result<bool> {
        Ok(self.race(ms, self.when(|state| reached(state).then_some(Ok(())))).await?.is_some())
    }

    /// Runs `work` for at most `ms`. It ends early, with the reason, if the tab is closed, the
    /// user cancels the debugger or a dialog blocks the page.
    pub async fn race<T>(&self, ms: u32, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match clock::within(ms, clock::either(work, async { Err(self.when(obstacle).await) })).await {
            // Chrome fails the commands in flight before it sends the event that says why.
            Some(Err(error)) if error.kind == Kind::Browser => {
                // Without the debugger, no event tells of a crash.
                let info = TabInfo::get(self.id()).await;
                if info.is_some_and(|info| info.status == "unloaded" && !info.discarded) {
                    self.update(|state| state.crashed = true);
                }
                Err(clock::within(100, self.when(obstacle)).await.unwrap_or(error))
            }
            outcome => outcome.transpose(),
        }
    }

    /// As [`Self::race`], for work that must finish.
    pub async fn expect<T>(&self, ms: u32, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.race(ms, work).await?.ok_or_else(|| unresponsive(ms))
    }
}

pub(super) fn unresponsive(ms: u32) -> Error {
    let message = format!("the page did not respond within {} s", ms / 1000);
    Error::new(Kind::Timeout, message, "Its scripts may be stuck. Open the address again.")
}

fn obstacle(state: &TabState) -> Option<Error> {
    if state.crashed {
        let hint = "Open the address again. If it crashes again, Chrome cannot draw this page.";
        return Some(Error::new(Kind::TabClosed, "the page crashed in Chrome", hint));
    }
    if state.closed {
        return Some(Error::new(Kind::TabClosed, "the tab was closed in Chrome", "Open the address again."));
    }
    if state.cancelled_by_user {
        let message = "the user pressed Cancel on Chrome's debugging banner";
        return Some(Error::new(
            Kind::DebuggerDetached,
            message,
            "Ask the user before you go on. The next call attaches again.",
        ));
    }
    let dialog = state.dialog.as_ref()?;
    let message = format!("a {} dialog is open: {:?}", dialog.kind, dialog.message);
    Some(Error::new(Kind::DialogOpen, message, "Answer it with browser_dialog."))
}
