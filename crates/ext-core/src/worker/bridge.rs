//! Keeps one authenticated socket to each running relay.

use std::rc::Rc;

use futures_channel::mpsc;
use futures_util::StreamExt;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WebSocket};

use super::Worker;
use crate::chrome::{clock, host, task};
use crate::driver::Client;
use crate::wire::protocol::{PAIRING_FILE, Pairing, Party, RelayAddress, ToRelay, ToWorker, Transcript};

const HANDSHAKE_MS: u32 = 10_000;
/// Chrome throttles failing sockets, so a port that fails is left alone, for longer each time.
const FIRST_RETRY_MS: u32 = 3_000;
const LAST_RETRY_MS: u32 = 48_000;
/// How long a reload for a new build waits for running calls.
const FINISH_MS: u32 = 5_000;

impl Worker {
    pub(super) async fn reload(&self) {
        let deadline = clock::Deadline::after(FINISH_MS);
        while !deadline.passed() && self.driver.clients().iter().any(|client| client.is_busy()) {
            clock::sleep(50).await;
        }
        self.driver.sweep(clock::now(), |_| true).await;
        host::reload_extension();
    }

    /// Serves one relay until it is off the list. Its tabs survive a dropped socket, as long as it comes back.
    pub(super) async fn tend(self: Rc<Self>, relay: RelayAddress) {
        let mut pause = FIRST_RETRY_MS;
        loop {
            while self.connect(&relay).await.is_some() {
                pause = FIRST_RETRY_MS;
                self.discovery.hurry();
            }
            self.driver.sweep(clock::now(), |client| client == relay.session).await;
            clock::sleep(pause).await;
            pause = LAST_RETRY_MS.min(pause * 2);
            if !self.discovery.retains(&relay) {
                return;
            }
        }
    }

    /// Returns `Some` when a working connection has ended, and `None` when none could be made.
    async fn connect(self: &Rc<Self>, relay: &RelayAddress) -> Option<()> {
        // A failed fetch is not throttled as a failed socket is.
        host::probe(relay.port).await.ok()?;
        let mut socket = Socket::open(relay.port)?;
        let client = Rc::new(clock::within(HANDSHAKE_MS, handshake(&mut socket, relay)).await??);
        client.send(&ToRelay::Ready(self.identity.clone()));
        self.driver.enter(&client);
        while let Some(message) = socket.next().await {
            if task::attempt(|| self.handle(&client, message)).is_err() {
                // The relay fails this socket's calls, and the next socket starts afresh.
                break;
            }
        }
        self.driver.leave(&client);
        Some(())
    }
}

pub(super) async fn read_own_file<T: serde::de::DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_str(&host::read_own_file(name).await.ok()?).ok()
}

async fn handshake(socket: &mut Socket, relay: &RelayAddress) -> Option<Client> {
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
    let socket = socket.inner.clone();
    genuine.then(|| Client::new(session, relay.port, settings, move |message| send(&socket, message)))
}

/// A message to a closed socket is dropped: the relay has failed that socket's calls already.
fn send(socket: &WebSocket, message: &ToRelay) {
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
