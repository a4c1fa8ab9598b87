//! MCP over Streamable HTTP, on loopback and behind a bearer token.
//!
//! Each client gets a relay of its own, so the worker keeps its tabs and snapshots apart exactly as
//! it does for clients on stdio.

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use ext_core::{Error, Kind, Result};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use hyper::http::request::Parts;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use relay::bridge::folder::create_private_dir;
use relay::config::{Config, table};
use relay::{Relay, Server, Visitor, lock, random_id};
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

pub const DEFAULT_PORT: u16 = 8767;
pub const PATH: &str = "/mcp";
const LOCAL_ORIGINS: [&str; 2] = ["http://localhost:*", "http://127.0.0.1:*"];
/// A client that has gone without a word loses its state after this long.
const IDLE_TIME: Duration = Duration::from_secs(60 * 60);
const MAX_SESSIONLESS: usize = 32;

type Service = StreamableHttpService<Server, LocalSessionManager>;
type Reply = Response<BoxBody<Bytes, Infallible>>;

/// The token in the settings, or else the one in the data folder, which is made on first use.
pub fn token(config: &Config) -> Result<String> {
    if let Some(token) = &config.http_token {
        return Ok(token.clone());
    }
    let path = config.data_dir.join("http-token");
    let stored = || {
        create_private_dir(&config.data_dir)?;
        let mut fresh = tempfile::NamedTempFile::new_in(&config.data_dir)?;
        fresh.write_all((random_id() + &random_id()).as_bytes())?;
        // A token that is there already stays.
        drop(fresh.persist_noclobber(&path));
        table::token(std::fs::read_to_string(&path)?.trim())
            .ok_or(io::Error::other(format!("it must hold {}", table::TOKEN_FORM)))
    };
    stored().map_err(|cause| {
        let hint = "Delete the file to get a new token, or set BROWSER_MCP_HTTP_TOKEN.";
        Error::new(Kind::Configuration, format!("cannot use {}: {cause}", path.display()), hint)
    })
}

/// Serves for ever. `start` starts one more relay.
pub async fn serve(port: u16, start: impl Fn() -> Result<Relay> + Send + Sync + 'static) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|cause| {
        let message = format!("cannot listen on 127.0.0.1:{port}: {cause}");
        Error::new(Kind::Configuration, message, "Choose another port with --port.")
    })?;
    // This relay takes no calls. It keeps the extension's folder, and a launched Chrome, ready.
    let host = Arc::new(start()?);
    let token: Arc<str> = token(&host.config)?.into();
    let relays = Arc::new(Relays { start: Box::new(start), sessionless: Mutex::default() });
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(IDLE_TIME);
    let service = Service::new(
        move || {
            Ok(Server::visited(host.clone(), HttpVisitor { relays: relays.clone(), own: Mutex::default() }))
        },
        Arc::new(sessions),
        // By default only loopback names pass as the `Host`.
        StreamableHttpServerConfig::default().with_allowed_origins(LOCAL_ORIGINS),
    );
    let address = listener.local_addr().map_err(Error::internal)?;
    eprintln!("Serving MCP at http://{address}{PATH}. `browser-mcp token` prints the bearer token.");
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely, which only time mends.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        drop(stream.set_nodelay(true));
        let (service, token) = (service.clone(), token.clone());
        let respond =
            hyper::service::service_fn(move |request| respond(service.clone(), token.clone(), request));
        tokio::spawn(
            hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), respond),
        );
    }
}

async fn respond(service: Service, token: Arc<str>, request: Request<Incoming>) -> Result<Reply, Infallible> {
    if request.uri().path().trim_end_matches('/') != PATH {
        return Ok(refusal(StatusCode::NOT_FOUND, "MCP is served at /mcp.\n"));
    }
    if !request.headers().get(AUTHORIZATION).is_some_and(|header| bears(header, &token)) {
        let advice =
            "Send the header `Authorization: Bearer <token>`. `browser-mcp token` prints the token.\n";
        let mut reply = refusal(StatusCode::UNAUTHORIZED, advice);
        reply.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        return Ok(reply);
    }
    Ok(service.handle(request).await)
}

/// The time taken says nothing of the token but its length.
fn bears(header: &HeaderValue, token: &str) -> bool {
    header.to_str().ok().and_then(|text| text.split_once(' ')).is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer") && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
    })
}

fn refusal(status: StatusCode, text: &'static str) -> Reply {
    let mut reply = Response::new(Full::new(Bytes::from(text)).boxed());
    *reply.status_mut() = status;
    reply
}

struct Relays {
    start: Box<dyn Fn() -> Result<Relay> + Send + Sync>,
    /// MCP 2026-07-28 has no sessions, so its clients are told apart by name. Least recently used first.
    sessionless: Mutex<Vec<(String, Instant, Arc<Relay>)>>,
}

/// One session, or one request of a client that has none.
struct HttpVisitor {
    relays: Arc<Relays>,
    own: Mutex<Option<Arc<Relay>>>,
}

impl Visitor for HttpVisitor {
    fn own(&self) -> Option<Arc<Relay>> {
        lock(&self.own).clone()
    }

    fn relay(&self, client: &str, context: &RequestContext<RoleServer>) -> Result<Arc<Relay>> {
        let or_start =
            |relay: Option<Arc<Relay>>| relay.map_or_else(|| (self.relays.start)().map(Arc::new), Ok);
        if context.extensions.get::<Parts>().is_some_and(|parts| parts.headers.contains_key("mcp-session-id"))
        {
            let mut own = lock(&self.own);
            let relay = or_start(own.take())?;
            return Ok(own.insert(relay).clone());
        }
        let mut known = lock(&self.relays.sessionless);
        known.retain(|(_, used, _)| used.elapsed() < IDLE_TIME);
        let relay =
            or_start(known.iter().position(|(name, ..)| name == client).map(|at| known.remove(at).2))?;
        if known.len() == MAX_SESSIONLESS {
            known.remove(0);
        }
        known.push((client.into(), Instant::now(), relay.clone()));
        Ok(relay)
    }
}
