//! One running tool call.

use std::rc::Rc;

use futures_channel::oneshot;
use futures_util::future::join;
use serde::de::DeserializeOwned;

use super::client::cancelled;
use super::owners::Holder;
use super::{Client, Driver, Purpose};
use crate::Result;
use crate::chrome::{clock, task};
use crate::wire::protocol::{Question, Settings, ToRelay};

/// The tabs that a call opened and did not keep, and the state that it locked, are released when
/// it ends in any way.
#[derive(Clone)]
pub struct Call {
    pub(super) driver: Rc<Driver>,
    pub(super) client: Rc<Client>,
    /// The relay's settings, with the popup's denied sites added.
    settings: Rc<Settings>,
    /// The relay's number for the call.
    id: u64,
    /// Tells it from the calls of all clients.
    pub(super) serial: u64,
    /// Whether its tool is marked as one that acts or writes.
    pub(super) may_write: bool,
}

impl Driver {
    /// Begins a call, which can be cancelled from now on. Cancelling drops the future of `work`.
    pub fn run<T, F: Future<Output = Result<T>>, W: FnOnce(Call) -> F>(
        self: &Rc<Self>,
        client: &Rc<Client>,
        id: u64,
        work: W,
    ) -> impl Future<Output = Result<T>> + use<T, F, W> {
        let (stop, stopped) = oneshot::channel();
        client.running.borrow_mut().insert(id, stop);
        let settings = Rc::new(Settings { policy: self.policy(client), ..client.settings.borrow().clone() });
        let serial = self.calls.replace(self.calls.get() + 1);
        let call =
            Call { driver: self.clone(), client: client.clone(), settings, id, serial, may_write: false };
        async move {
            let stop = async { Err(stopped.await.unwrap_or_else(|_| cancelled())) };
            let outcome = clock::either(stop, task::contain_panic(work(call.clone()))).await;
            let stored = call.end(outcome.is_ok()).await;
            outcome.and_then(|result| stored.map(|()| result))
        }
    }
}

impl Call {
    /// After a panic no destructor has run, so nothing here relies on one.
    async fn end(&self, has_succeeded: bool) -> Result<()> {
        self.client.cancel(self.id);
        self.end_actions();
        let Driver { owners, store, turns, .. } = &*self.driver;
        let is_own = |holder: &Holder| holder.call == Some(self.serial);
        let is_read = |holder: &Holder| is_own(holder) && holder.purpose == Purpose::Read && !holder.borrowed;
        if let Some((_, tab)) = owners.all().iter().find(|(holder, _)| has_succeeded && is_read(holder)) {
            self.pass_to_next_read(owners.release(&is_read), tab.state(|state| state.url.clone()));
        }
        let released = owners.release(&is_own);
        turns.end_call(self.serial);
        join(released, store.writes_of(self.serial)).await.1
    }

    pub(super) fn is_running(&self) -> bool {
        self.client.running.borrow().contains_key(&self.id)
    }

    /// Names the relay, for as long as it runs. State of one relay is never shown to another.
    pub fn client_id(&self) -> &str {
        &self.client.id
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Says what the call is doing, for the client's progress display.
    pub fn stage(&self, stage: impl Into<String>) {
        self.client.send(&ToRelay::Stage { id: self.id, stage: stage.into() });
    }

    pub async fn ask<T: DeserializeOwned>(&self, question: Question) -> Result<T> {
        Ok(serde_json::from_value(self.client.ask(self.id, question).await?)?)
    }
}
