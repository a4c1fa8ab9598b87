//! One connected relay, which speaks for one MCP client.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use futures_channel::oneshot;
use serde_json::Value;

use super::ready::Readiness;
use crate::wire::protocol::{Question, Settings, ToRelay};
use crate::{Error, Kind, Result};

pub struct Client {
    /// Names the relay, for as long as it runs.
    pub id: String,
    pub port: u16,
    /// The MCP client's name for itself, known from its first call.
    pub name: RefCell<String>,
    pub(super) settings: RefCell<Settings>,
    send: Box<dyn Fn(&ToRelay)>,
    /// Sending an error ends a running call with it.
    pub(super) running: RefCell<HashMap<u64, oneshot::Sender<Error>>>,
    questions: RefCell<HashMap<u64, oneshot::Sender<Result<Value>>>>,
    asked: Cell<u64>,
    pub(super) readiness: Cell<Readiness>,
}

pub(super) fn cancelled() -> Error {
    Error::new(Kind::Disconnected, "the call was cancelled", "Call again if it is still needed.")
}

impl Client {
    pub fn new(id: String, port: u16, settings: Settings, send: impl Fn(&ToRelay) + 'static) -> Self {
        let (name, running, questions, asked, readiness) = Default::default();
        Self {
            id,
            port,
            name,
            settings: settings.into(),
            send: Box::new(send),
            running,
            questions,
            asked,
            readiness,
        }
    }

    pub fn send(&self, message: &ToRelay) {
        (self.send)(message);
    }

    pub fn is_busy(&self) -> bool {
        !self.running.borrow().is_empty()
    }

    pub fn cancel(&self, call: u64) {
        self.running.borrow_mut().remove(&call);
    }

    pub(super) fn stop_calls(&self, reason: &Error) {
        for stop in self.running.take().into_values() {
            drop(stop.send(reason.clone()));
        }
    }

    /// As [`Self::stop_calls`], and the relay ends its transfers too.
    pub(super) fn stop_all(&self, reason: &Error) {
        self.stop_calls(reason);
        self.send(&ToRelay::Stopped(reason.clone()));
    }

    pub(super) async fn ask(&self, call: u64, question: Question) -> Result<Value> {
        let id = self.asked.replace(self.asked.get() + 1);
        let (asker, answer) = oneshot::channel();
        self.questions.borrow_mut().insert(id, asker);
        self.send(&ToRelay::Ask { id, call, question });
        answer.await.map_err(Error::internal)?
    }

    pub fn answer(&self, question: u64, answer: Result<Value>) {
        if let Some(asker) = self.questions.borrow_mut().remove(&question) {
            drop(asker.send(answer));
        }
    }
}
