//! Finds the running relays, and keeps one authenticated socket to each.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use futures_channel::mpsc;
use futures_util::StreamExt;
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{MessageEvent, WebSocket};

use super::panel;
use crate::chrome::{clock, host};
use crate::driver::call::{self, Session};
use crate::driver::owners;
use crate::wire::protocol::{
    Identity, Listing, PAIRING_FILE, PORTS_FILE, Pairing, Party, ToRelay, ToWorker, Transcript,
};

/// A relay cannot wake the worker, so the worker looks for new ones this often.
const DISCOVERY_MS: u32 = 250;
const HANDSHAKE_MS: u32 = 10_000;
/// Chrome throttles failing sockets, so a port that fails the handshake is left alone this long.
const RETRY_MS: u32 = 3_000;

thread_local! {
    /// The sessions that have a connection or an attempt under way.
    static TENDED: RefCell<HashSet<String>> = RefCell::default();
}

/// The worker's entry point. It resolves once events and popup messages can be handled.
pub async fn start(version: String, build_id: String) -> crate::Result<()> {
    let identity = Identity { profile: panel::restore().await?, version, build_id };
    owners::restore().await?;
    spawn_local(discover(identity));
    Ok(())
}

async fn discover(identity: Identity) {
    loop {
        let listed: Vec<Listing> = read_own_file(PORTS_FILE).await.unwrap_or_default();
        let unseen: Vec<&Listing> = listed.iter().filter(|relay| !is_tended(&relay.session)).collect();
        // Only a relay that starts can have replaced our files.
        if !unseen.is_empty() && host::invoke("isOutdated", json!([])).await == Ok(true) {
            call::finish_all().await;
            owners::release(|_| true).await;
            return host::notify("runtime.reload", json!([]));
        }
        for relay in unseen {
            TENDED.with_borrow_mut(|tended| tended.insert(relay.session.clone()));
            spawn_local(tend(relay.clone(), identity.clone()));
        }
        spawn_local(owners::release(|owner| owner.is_idle() || !is_tended(&owner.session)));
        clock::sleep(DISCOVERY_MS).await;
    }
}

fn is_tended(session: &str) -> bool {
    TENDED.with_borrow(|tended| tended.contains(session))
}

async fn read_own_file<T: serde::de::DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_str(&host::invoke::<String>("readOwnFile", json!([name])).await.ok()?).ok()
}

/// Serves one relay until it is gone. Its tabs survive a dropped socket, as long as it comes back.
async fn tend(relay: Listing, identity: Identity) {
    while connect(&relay, &identity).await.is_some() {}
    owners::release(|owner| owner.session == relay.session).await;
    crate::operate::forget_session(&relay.session);
    clock::sleep(RETRY_MS).await;
    TENDED.with_borrow_mut(|tended| tended.remove(&relay.session));
}

/// Returns `Some` when a working connection has ended, and `None` when none could be made.
async fn connect(relay: &Listing, identity: &Identity) -> Option<()> {
    // A failed fetch is not throttled as a failed socket is.
    host::command("probe", json!([relay.port])).await.ok()?;
    let mut socket = Socket::open(relay.port)?;
    let session = Rc::new(clock::within(HANDSHAKE_MS, handshake(&mut socket, relay)).await??);
    session.send(&ToRelay::Ready(identity.clone()));
    call::enter(&session);
    while let Some(message) = socket.next().await {
        session.handle(message);
    }
    call::leave(&session);
    Some(())
}

async fn handshake(socket: &mut Socket, relay: &Listing) -> Option<Session> {
    let Pairing { secret } = read_own_file(PAIRING_FILE).await?;
    let ToWorker::Challenge { nonce: relay_nonce } = socket.next().await? else { return None };
    let nonce = host::random_id();
    let transcript = Transcript { port: relay.port, relay_nonce: &relay_nonce, worker_nonce: &nonce };
    send(
        &socket.inner,
        &ToRelay::Hello {
            session: relay.session.clone(),
            nonce: nonce.clone(),
            proof: transcript.proof(Party::Worker, &secret),
        },
    );
    let ToWorker::Welcome { proof, session, settings } = socket.next().await? else { return None };
    let genuine = transcript.verifies(Party::Relay, &secret, &proof) && session == relay.session;
    genuine.then(|| Session::new(relay.clone(), settings, socket.inner.clone()))
}

/// A message to a closed socket is dropped: the relay has failed that socket's calls already.
pub(crate) fn send(socket: &WebSocket, message: &ToRelay) {
    if let Ok(text) = serde_json::to_string(message) {
        drop(socket.send_with_str(&text));
    }
}

struct Socket {
    inner: WebSocket,
    texts: mpsc::UnboundedReceiver<String>,
    _listener: Closure<dyn FnMut(JsValue)>,
}

impl Socket {
    fn open(port: u16) -> Option<Self> {
        let inner = WebSocket::new(&format!("ws://127.0.0.1:{port}/")).ok()?;
        let (sender, texts) = mpsc::unbounded();
        let listener = Closure::<dyn FnMut(JsValue)>::new(move |event: JsValue| {
            match event.dyn_ref::<MessageEvent>().and_then(|message| message.data().as_string()) {
                Some(text) => drop(sender.unbounded_send(text)),
                None => sender.close_channel(),
            }
        });
        inner.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        inner.set_onclose(Some(listener.as_ref().unchecked_ref()));
        Some(Self { inner, texts, _listener: listener })
    }

    /// The next message. One that only a newer build knows is skipped.
    async fn next(&mut self) -> Option<ToWorker> {
        loop {
            if let Ok(message) = serde_json::from_str(&self.texts.next().await?) {
                return Some(message);
            }
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.inner.set_onmessage(None);
        self.inner.set_onclose(None);
        drop(self.inner.close());
    }
}
