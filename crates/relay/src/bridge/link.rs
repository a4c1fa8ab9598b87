//! One authenticated connection to the extension, and the calls in flight on it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ext_core::base::policy::Policy;
use ext_core::wire::protocol::{Identity, Question, ToRelay, ToWorker};
use ext_core::wire::tool::Reply;
use ext_core::{Error, Kind, Result};
use futures_util::future::OptionFuture;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::MissedTickBehavior;

use super::Bridge;
use super::handshake::{self, Socket};
use super::progress::Progress;
use crate::lock;

/// A text message this often also keeps Chrome from stopping the worker.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// A Chrome that misses this many heartbeats in a row is frozen.
const MAX_MISSED: u32 = 3;

/// Ids never repeat within a relay, so a late message cannot reach another call. 0 is the heartbeat's.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub struct Link {
    pub identity: Identity,
    /// The host lists that the worker has.
    told: Mutex<Policy>,
    outbox: mpsc::UnboundedSender<ToWorker>,
    waiting: Mutex<HashMap<u64, mpsc::UnboundedSender<ToRelay>>>,
}

/// The messages about one request. Dropping it before the last one cancels the request.
struct Exchange<'a> {
    link: &'a Link,
    id: u64,
    messages: mpsc::UnboundedReceiver<ToRelay>,
}

impl Link {
    pub(super) fn new(identity: Identity, told: Policy) -> (Arc<Self>, mpsc::UnboundedReceiver<ToWorker>) {
        let (outbox, queued) = mpsc::unbounded_channel();
        (Arc::new(Self { identity, told: Mutex::new(told), outbox, waiting: Mutex::default() }), queued)
    }

    /// Carries messages until the socket ends, then fails whatever is in flight.
    pub(super) async fn run(
        &self,
        mut socket: Socket,
        mut queued: mpsc::UnboundedReceiver<ToWorker>,
        bridge: &Bridge,
    ) {
        let mut heartbeat = tokio::time::interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut missed = 0;
        while missed <= MAX_MISSED {
            tokio::select! {
                incoming = handshake::receive(&mut socket) => {
                    let Some(message) = incoming else { break };
                    missed = 0;
                    self.deliver(message, bridge);
                }
                Some(message) = queued.recv() => {
                    let sent = tokio::time::timeout(HEARTBEAT * MAX_MISSED, handshake::send(&mut socket, &message)).await;
                    if sent != Ok(Some(())) {
                        break;
                    }
                }
                _ = heartbeat.tick() => {
                    missed += 1;
                    self.send(ToWorker::Ping { id: 0 });
                }
            }
        }
        queued.close();
        lock(&self.waiting).clear();
    }

    fn deliver(&self, message: ToRelay, bridge: &Bridge) {
        let mut waiting = lock(&self.waiting);
        let waiter = match message {
            ToRelay::Stage { id, .. } => waiting.get(&id).cloned(),
            ToRelay::Done { id, .. } | ToRelay::Pong { id, .. } => waiting.remove(&id),
            ToRelay::Ask { id, call, question } => {
                // A request to a service ends with its call. The other answers cost nothing to finish.
                let asker = waiting.get(&call).cloned().filter(|_| matches!(question, Question::Post(_)));
                let (outbox, answer) = (self.outbox.clone(), bridge.questions.clone().answer(question));
                tokio::spawn(async move {
                    let answer = tokio::select! {
                        answer = answer => answer,
                        Some(()) = OptionFuture::from(asker.as_ref().map(|asker| asker.closed())) => Err(Error::internal("the call has ended")),
                    };
                    drop(outbox.send(ToWorker::Answer { id, answer }));
                });
                return;
            }
            ToRelay::Stopped(reason) => {
                if bridge.state.borrow().chosen.as_ref() == Some(&self.identity.profile) {
                    bridge.stop.send_replace(Some(reason));
                }
                return;
            }
            ToRelay::Hello { .. } | ToRelay::Ready(_) => None,
        };
        if let Some(waiter) = waiter {
            drop(waiter.send(message));
        }
    }

    pub(super) fn tell(&self, policy: &Policy) {
        let mut told = lock(&self.told);
        if *told != *policy {
            told.clone_from(policy);
            self.send(ToWorker::Policy(policy.clone()));
        }
    }

    pub(super) fn announce_relays(&self) {
        self.send(ToWorker::RelaysChanged);
    }

    fn send(&self, message: ToWorker) -> bool {
        self.outbox.send(message).is_ok()
    }

    fn begin(&self, request: impl FnOnce(u64) -> ToWorker) -> Exchange<'_> {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (waiter, messages) = mpsc::unbounded_channel();
        let mut waiting = lock(&self.waiting);
        if self.send(request(id)) {
            waiting.insert(id, waiter);
        }
        Exchange { link: self, id, messages }
    }

    /// Runs a tool in the worker. It is sent once, whatever happens to the connection.
    pub async fn call(
        &self,
        client: &str,
        tool: &str,
        arguments: Value,
        progress: &Progress,
    ) -> Result<Reply> {
        let mut exchange =
            self.begin(|id| ToWorker::Call { id, client: client.into(), tool: tool.into(), arguments });
        loop {
            match exchange.messages.recv().await {
                Some(ToRelay::Stage { stage, .. }) => progress.stage(stage),
                Some(ToRelay::Done { outcome, .. }) => return outcome,
                _ => {
                    return Err(Error::new(
                        Kind::Disconnected,
                        "the connection to Chrome was lost during the call, so its outcome is unknown",
                        "It reconnects by itself. Repeat a read; look at the page before you repeat an action.",
                    ));
                }
            }
        }
    }

    /// Makes a round trip, and returns whether the user has paused the extension.
    pub async fn ping(&self) -> Option<bool> {
        match self.begin(|id| ToWorker::Ping { id }).messages.recv().await? {
            ToRelay::Pong { paused, .. } => Some(paused),
            _ => None,
        }
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        if lock(&self.link.waiting).remove(&self.id).is_some() {
            self.link.send(ToWorker::Cancel { id: self.id });
        }
    }
}
