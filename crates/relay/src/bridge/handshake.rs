//! Lets in only an extension that knows the secret, and proves the same to it.

use std::time::Duration;

use ext_core::base::policy::Policy;
use ext_core::wire::limits::MESSAGE_BYTES;
use ext_core::wire::protocol::{Identity, Party, Settings, ToRelay, ToWorker, Transcript};
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::Bridge;

pub type Socket = WebSocketStream<TcpStream>;

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

pub async fn admit(bridge: &Bridge, stream: TcpStream, policy: &Policy) -> Option<(Socket, Identity)> {
    let admitted = async { authenticate(bridge, upgrade(stream, bridge.address.port).await?, policy).await };
    tokio::time::timeout(HANDSHAKE_TIME, admitted).await.ok()?
}

async fn upgrade(mut stream: TcpStream, port: u16) -> Option<Socket> {
    stream.set_nodelay(true).ok()?;
    let mut head = [0; 2048];
    stream.peek(&mut head[..1]).await.ok()?;
    // The worker sends HEAD to learn that something listens. The answer tells nothing more.
    if head[0] == b'H' {
        stream.read(&mut head).await.ok().filter(|length| *length > 0)?;
        stream.write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n").await.ok()?;
        return None;
    }
    let limits = WebSocketConfig::default()
        .read_buffer_size(16 << 10)
        .max_message_size(Some(MESSAGE_BYTES))
        .max_frame_size(Some(MESSAGE_BYTES));
    tokio_tungstenite::accept_hdr_async_with_config(stream, FromExtension { port }, Some(limits)).await.ok()
}

/// A web page cannot forge `Origin`, and DNS rebinding cannot forge `Host`.
struct FromExtension {
    port: u16,
}

impl Callback for FromExtension {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let header =
            |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        if header("origin").starts_with("chrome-extension://")
            && header("host") == format!("127.0.0.1:{}", self.port)
        {
            return Ok(response);
        }
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        Err(refusal)
    }
}

async fn authenticate(bridge: &Bridge, mut socket: Socket, policy: &Policy) -> Option<(Socket, Identity)> {
    let relay_nonce = crate::random_id();
    send(&mut socket, &ToWorker::Challenge { nonce: relay_nonce.clone() }).await?;
    let ToRelay::Hello { session, nonce, proof } = receive(&mut socket).await? else { return None };
    if session != bridge.address.session {
        return None;
    }
    let transcript =
        Transcript { port: bridge.address.port, relay_nonce: &relay_nonce, worker_nonce: &nonce };
    let Some(secret) =
        bridge.secrets.iter().find(|secret| transcript.verifies(Party::Worker, secret, &proof))
    else {
        bridge.state.send_modify(|state| state.met_stranger = true);
        return None;
    };
    let welcome = ToWorker::Welcome {
        proof: transcript.proof(Party::Relay, secret),
        session: bridge.address.session.clone(),
        settings: Settings { policy: policy.clone(), ..bridge.config.settings.clone() },
    };
    send(&mut socket, &welcome).await?;
    let ToRelay::Ready(identity) = receive(&mut socket).await? else { return None };
    Some((socket, identity))
}

pub async fn send(socket: &mut Socket, message: &ToWorker) -> Option<()> {
    socket.send(serde_json::to_string(message).ok()?.into()).await.ok()
}

/// The next message. `None` ends the connection, for a message that cannot be read as well.
pub async fn receive(socket: &mut Socket) -> Option<ToRelay> {
    let text = socket.next().await?.ok()?.into_text().ok()?;
    serde_json::from_str(&text).ok()
}
