//! MCP over stdin and stdout. Unlike rmcp's own transport, it answers a line that is not JSON.

use std::io::{self, BufRead, Write};

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::server::Server;

/// Serves until stdin ends. Calls that are running then get a few seconds to finish.
pub async fn serve_stdio(server: Server) {
    let (sender, incoming) = mpsc::channel(16);
    std::thread::spawn(move || {
        for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            let delivered = match parse(&line) {
                Ok(message) => message.is_none_or(|message| sender.blocking_send(message).is_ok()),
                Err(rejection) => write_line(rejection.to_string()).is_ok(),
            };
            if !delivered {
                break;
            }
        }
    });
    match rmcp::serve_server(server, Stdio(incoming)).await {
        Ok(running) => drop(running.waiting().await),
        Err(cause) => tracing::debug!("no session began: {cause}"),
    }
}

/// Reading this skips the other values, so a request with a bad one still gets a reply under its id.
#[derive(Deserialize)]
struct Envelope {
    id: Value,
}

/// A line's message, nothing for a line that needs no answer, or the error response to send.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Value> {
    let rejection = |id: &Value, error: ErrorData| json!({"jsonrpc": "2.0", "id": id, "error": error});
    if line.trim_ascii().is_empty() {
        return Ok(None);
    }
    let value: Value = serde_json::from_slice(line).map_err(|cause| match serde_json::from_slice(line) {
        Ok(Envelope { id }) => {
            let message = format!(
                "A value in this request cannot be read, such as a text that was cut inside an emoji: {cause}. \
                 Nothing was done. Correct the value and send it again."
            );
            rejection(&id, ErrorData::invalid_params(message, None))
        }
        Err(_) => rejection(&Value::Null, ErrorData::parse_error(cause.to_string(), None)),
    })?;
    let is_notification = value["method"].is_string() && value.get("id").is_none();
    let id = value["id"].clone();
    match serde_json::from_value(value) {
        // This server sends no requests, so it has no use for a response.
        Ok(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) => Ok(None),
        Ok(message) => Ok(Some(message)),
        Err(_) if is_notification => Ok(None),
        Err(_) => Err(rejection(&id, ErrorData::invalid_request("This is not a JSON-RPC request.", None))),
    }
}

fn write_line(mut line: String) -> io::Result<()> {
    line.push('\n');
    io::stdout().lock().write_all(line.as_bytes())
}

struct Stdio(mpsc::Receiver<ClientJsonRpcMessage>);

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        // A client that is slow to read must not stall the bridge.
        let written = tokio::task::spawn_blocking(move || write_line(serde_json::to_string(&message)?));
        async { written.await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
