//! Connected relays and their running calls.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::net::IpAddr;
use std::rc::Rc;

use futures_channel::oneshot;
use futures_util::future::{FutureExt, Shared, join_all};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;
use wasm_bindgen_futures::spawn_local;
use web_sys::WebSocket;

use super::owners;
use crate::base::policy::{self, Verdict};
use crate::chrome::{clock, host};
use crate::tools::catalog;
use crate::wire::protocol::{Listing, Question, Settings, ToRelay, ToWorker};
use crate::worker::{bridge, panel};
use crate::{Error, Kind, Result};

/// How long a reload for a new build waits for running calls.
const FINISH_MS: u32 = 5_000;

thread_local! {
    static SESSIONS: RefCell<Vec<Rc<Session>>> = RefCell::default();
}

struct Turn {
    call: u64,
    _holder: oneshot::Sender<()>,
    ended: Shared<oneshot::Receiver<()>>,
}

/// One connected relay.
pub(crate) struct Session {
    pub relay: Listing,
    /// The MCP client's name for itself, known from its first call.
    pub client: RefCell<String>,
    settings: Settings,
    socket: WebSocket,
    /// Sending an error ends a running call with it.
    running: RefCell<HashMap<u64, oneshot::Sender<Error>>>,
    questions: RefCell<HashMap<u64, oneshot::Sender<Result<Value>>>>,
    asked: Cell<u64>,
    /// The calls that take turns, oldest first. Dropping a sender lets the later ones go on.
    queue: RefCell<Vec<Turn>>,
}

pub(crate) fn sessions() -> Vec<Rc<Session>> {
    SESSIONS.with_borrow(Clone::clone)
}

pub(crate) fn enter(session: &Rc<Session>) {
    SESSIONS.with_borrow_mut(|sessions| sessions.push(session.clone()));
}

pub(crate) fn leave(session: &Rc<Session>) {
    SESSIONS.with_borrow_mut(|sessions| sessions.retain(|other| !Rc::ptr_eq(other, session)));
    session.stop_calls(&cancelled());
}

pub(crate) async fn finish_all() {
    let deadline = clock::Deadline::after(FINISH_MS);
    while !deadline.passed() && sessions().iter().any(|session| !session.running.borrow().is_empty()) {
        clock::sleep(50).await;
    }
}

fn cancelled() -> Error {
    Error::new(Kind::Disconnected, "the call was cancelled", "Call again if it is still needed.")
}

impl Session {
    pub fn new(relay: Listing, settings: Settings, socket: WebSocket) -> Self {
        let (client, running, questions, asked, queue) = Default::default();
        Self { relay, client, settings, socket, running, questions, asked, queue }
    }

    pub fn send(&self, message: &ToRelay) {
        bridge::send(&self.socket, message);
    }

    pub fn handle(self: &Rc<Self>, message: ToWorker) {
        match message {
            ToWorker::Call { id, client, tool, arguments } => {
                self.client.replace(client);
                let (stop, stopped) = oneshot::channel();
                self.running.borrow_mut().insert(id, stop);
                let mut settings = self.settings.clone();
                settings.policy.denied.extend(&panel::denied());
                spawn_local(
                    Call { session: self.clone(), settings: Rc::new(settings), id }
                        .run(tool, arguments, stopped),
                );
            }
            ToWorker::Cancel { id } => drop(self.running.borrow_mut().remove(&id)),
            ToWorker::Ping { id } => self.send(&ToRelay::Pong { id, paused: panel::is_paused() }),
            ToWorker::Answer { id, answer } => {
                if let Some(asker) = self.questions.borrow_mut().remove(&id) {
                    drop(asker.send(answer));
                }
            }
            ToWorker::Challenge { .. } | ToWorker::Welcome { .. } => {}
        }
    }

    pub fn stop_calls(&self, reason: &Error) {
        for stop in self.running.take().into_values() {
            drop(stop.send(reason.clone()));
        }
    }
}

/// One running tool call. Its future is dropped when the call is cancelled, and the tabs that it
/// opened and did not keep are closed when it ends in any way.
#[derive(Clone)]
pub struct Call {
    session: Rc<Session>,
    /// The relay's settings, with the popup's denied sites added.
    settings: Rc<Settings>,
    pub(crate) id: u64,
}

impl Call {
    async fn run(self, tool: String, arguments: Value, stopped: oneshot::Receiver<Error>) {
        let entry = panel::begin(&self.session.client.borrow(), &tool, &arguments);
        let outcome = if panel::is_paused() {
            Err(panel::paused())
        } else {
            let stop = async { Err(stopped.await.unwrap_or_else(|_| cancelled())) };
            clock::either(stop, host::contain_panic(catalog::dispatch(&tool, arguments, &self))).await
        };
        self.session.running.borrow_mut().remove(&self.id);
        self.session.queue.borrow_mut().retain(|turn| turn.call != self.id);
        owners::release(|owner| owner.session == self.session_id() && owner.call == Some(self.id)).await;
        panel::end(entry, outcome.as_ref().err().map(|error| error.kind));
        self.session.send(&ToRelay::Done { id: self.id, outcome });
    }

    /// Waits until all of this relay's calls that asked earlier have ended, in whatever way.
    pub async fn turn(&self) {
        let earlier: Vec<_> = self
            .session
            .queue
            .borrow()
            .iter()
            .filter(|turn| turn.call != self.id)
            .map(|turn| turn.ended.clone())
            .collect();
        let (_holder, ended) = oneshot::channel();
        self.session.queue.borrow_mut().push(Turn { call: self.id, _holder, ended: ended.shared() });
        join_all(earlier).await;
    }

    pub(crate) fn is_running(&self) -> bool {
        self.session.running.borrow().contains_key(&self.id)
    }

    /// Names the relay, for as long as it runs. State of one relay is never shown to another.
    pub fn session_id(&self) -> &str {
        &self.session.relay.session
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Says what the call is doing, for the client's progress display.
    pub fn stage(&self, stage: impl Into<String>) {
        self.session.send(&ToRelay::Stage { id: self.id, stage: stage.into() });
    }

    pub async fn ask<T: DeserializeOwned>(&self, question: Question) -> Result<T> {
        let id = self.session.asked.replace(self.session.asked.get() + 1);
        let (asker, answer) = oneshot::channel();
        self.session.questions.borrow_mut().insert(id, asker);
        self.session.send(&ToRelay::Ask { id, question });
        Ok(serde_json::from_value(answer.await.map_err(Error::internal)??)?)
    }

    /// Applies the whole URL policy, with the relay resolving the host's name.
    pub async fn admit(&self, url: &Url) -> Result<()> {
        match self.settings().policy.check(url)? {
            Verdict::Allowed => Ok(()),
            Verdict::Resolve(host) => {
                let addresses: Vec<IpAddr> = self.ask(Question::Resolve(host.clone())).await?;
                policy::check_addresses(&host, &addresses)
            }
        }
    }
}
