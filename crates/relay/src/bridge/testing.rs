//! A stand-in for the extension's worker, on the real socket.

use std::path::Path;

use ext_core::wire::protocol::{Identity, Party, Settings, ToRelay, ToWorker, Transcript};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use super::Bridge;
use super::handshake::Socket;
use crate::config::Config;
use crate::config::build_info::Build;

pub static BUILD: Build = Build { version: "0", id: "1-a", commit: None, source_dir: "", extension: &[] };

/// The settings of a user whose home is `home`. Port 0 keeps the tests off the ports of real servers.
pub fn config(home: &Path, flags: &[(&str, &str)]) -> Config {
    Config { first_port: 0, ..Config::of_process(Some(home.into()), &|_| None, flags).unwrap() }
}

pub struct Worker {
    socket: Socket,
    pub settings: Settings,
}

impl Worker {
    pub async fn join(bridge: &Bridge, profile: &str) -> Self {
        let secret = bridge.folders[0].secret().unwrap();
        Self::knock(bridge, "chrome-extension://id", &secret, profile).await.unwrap()
    }

    pub async fn knock(bridge: &Bridge, origin: &str, secret: &str, profile: &str) -> Option<Self> {
        let port = bridge.address.port;
        let mut request = format!("ws://127.0.0.1:{port}/").into_client_request().unwrap();
        request.headers_mut().insert("origin", origin.parse().unwrap());
        let stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
        let (socket, _) = tokio_tungstenite::client_async(request, stream).await.ok()?;
        let mut worker = Self { socket, settings: Settings::default() };
        let ToWorker::Challenge { nonce } = worker.next().await? else { return None };
        let transcript = Transcript { port, relay_nonce: &nonce, worker_nonce: "w" };
        let (session, proof) = (bridge.address.session.clone(), transcript.proof(Party::Worker, secret));
        worker.send(ToRelay::Hello { session, nonce: "w".into(), proof }).await;
        let ToWorker::Welcome { proof, settings, .. } = worker.next().await? else { return None };
        assert!(transcript.verifies(Party::Relay, secret, &proof));
        let identity = Identity { profile: profile.into(), version: "0".into(), build_id: BUILD.id.into() };
        worker.send(ToRelay::Ready(identity)).await;
        Some(Self { settings, ..worker })
    }

    pub async fn send(&mut self, message: ToRelay) {
        self.socket.send(serde_json::to_string(&message).unwrap().into()).await.unwrap();
    }

    /// The next message that is neither a heartbeat nor news of relays.
    pub async fn next(&mut self) -> Option<ToWorker> {
        loop {
            let text = self.socket.next().await?.ok()?.into_text().ok()?;
            match serde_json::from_str(&text).ok()? {
                ToWorker::Ping { id: 0 } | ToWorker::RelaysChanged => {}
                message => return Some(message),
            }
        }
    }

    /// The id of the next message, which must be a call.
    pub async fn call(&mut self) -> u64 {
        match self.next().await {
            Some(ToWorker::Call { id, .. }) => id,
            other => panic!("expected a call, not {other:?}"),
        }
    }
}
