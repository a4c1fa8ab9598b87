//! A tab that a relay holds: its life, its state, and waiting on both.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Poll, Waker};

use futures_channel::oneshot;
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::owners::{self, Owner};
use super::{Call, TabInfo, guard};
use crate::chrome::{Cdp, TabState, clock, host};
use crate::{Error, Kind, Result};

pub type TabId = i32;

/// How long Chrome gets to close a tab before the call goes on without it.
const CLOSE_MS: u32 = 3_000;

#[derive(Clone)]
pub struct Tab(Rc<Shared>);

struct Shared {
    id: TabId,
    state: RefCell<TabState>,
    waiting: RefCell<Vec<Waker>>,
}

impl Tab {
    /// Opens a blank, inactive tab in which nothing is downloaded. It closes when the call ends,
    /// unless it is kept.
    pub async fn open(call: &Call) -> Result<Self> {
        let tab = Self::create(call, "openTab", json!([])).await?;
        tab.guard(&call.settings().policy, false).await?;
        Ok(tab)
    }

    /// Takes the tab that a `host` function opens. That goes on even if the call is cancelled, so
    /// that the tab is found and closed.
    pub(crate) async fn create(call: &Call, opener: &str, arguments: Value) -> Result<Self> {
        let (call, opening) = (call.clone(), host::invoke(opener, arguments));
        let (sender, opened) = oneshot::channel();
        spawn_local(async move {
            let tab = opening.await.map(|id| Self::hold(&call, id, false));
            match tab {
                Ok(tab) if !call.is_running() => tab.close().await,
                tab => drop(sender.send(tab)),
            }
        });
        opened.await.map_err(Error::internal)?
    }

    pub(crate) fn hold(call: &Call, tab: TabId, borrowed: bool) -> Self {
        let session = call.session_id().into();
        owners::hold(Owner { tab, session, call: Some(call.id), idle_at: None, borrowed })
    }

    pub(crate) fn watch(id: TabId) -> Self {
        host::notify("watchTab", json!([id]));
        Self(Rc::new(Shared { id, state: RefCell::default(), waiting: RefCell::default() }))
    }

    /// Learns the state of a tab whose earlier events we missed.
    pub(crate) async fn resume(&self) {
        let found = host::invoke::<Value>("tabs.get", json!([self.id()])).await;
        self.update(|state| match found {
            Ok(tab) => {
                state.url = tab["url"].as_str().and_then(|url| url.parse().ok());
                (state.commits, state.parsed, state.loaded) = (1, true, true);
            }
            Err(_) => state.closed = true,
        });
    }

    /// Keeps the tab beyond this call, until it has been idle for `idle_ms` or its relay exits.
    /// Each use should call this again.
    pub fn keep(&self, idle_ms: u32) {
        owners::update(self.id(), |owner| {
            (owner.call, owner.idle_at) = (None, Some(clock::now() + f64::from(idle_ms)))
        });
    }

    /// A tab that this call's relay kept. A restarted worker has it too, but detached.
    pub fn kept(call: &Call, id: TabId) -> Option<Self> {
        let (owner, tab) = owners::find(id)?;
        (owner.session == call.session_id() && !tab.state(|state| state.leaving)).then_some(tab)
    }

    /// Closes the tab now, or lets go of it if it is the user's.
    pub async fn close(&self) {
        owners::release(|owner| owner.tab == self.id()).await;
    }

    /// Lets go of the tab and leaves it open, for the user to finish something in it.
    pub async fn leave_to_user(&self) {
        owners::update(self.id(), |owner| owner.borrowed = true);
        host::notify("tabs.update", json!([self.id(), {"muted": false}]));
        self.close().await;
    }

    pub(crate) async fn dispose(&self, close: bool) {
        if close {
            if self.state(|state| state.dialog.is_some()) {
                self.post(Cdp::HandleDialog, json!({"accept": false}));
            }
            clock::within(CLOSE_MS, host::command("closeTab", json!([self.id()]))).await;
        } else {
            self.detach();
        }
        self.update(|state| state.closed = true);
        host::notify("unwatchTab", json!([self.id()]));
        guard::lift(self.id());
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
        self.0.waiting.take().into_iter().for_each(Waker::wake);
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
        self.race(ms, work).await?.ok_or_else(|| {
            let message = format!("the page did not respond within {} s", ms / 1000);
            Error::new(Kind::Timeout, message, "Its scripts may be stuck. Open the address again.")
        })
    }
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
