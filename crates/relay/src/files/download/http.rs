//! Requests to media hosts, with every hop checked before it is sent. No cookie is stored or sent.

use std::error::Error as _;
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use ext_core::base::policy::{self, HostList, Policy, host_of};
use ext_core::base::retry;
use ext_core::wire::download::Job;
use ext_core::{Error, Kind, Result};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{self, HeaderName};
use reqwest::{Client, ClientBuilder, Response, StatusCode, redirect};
use url::Url;

const MAX_REDIRECTS: usize = 5;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection that is silent for this long counts as dropped.
const STALL_TIMEOUT: Duration = Duration::from_secs(20);

/// A failed attempt, and whether the same address deserves another.
#[derive(Debug)]
pub enum Failure {
    /// It may pass, after the wait that the server named, if it named one.
    Passing(Error, Option<Duration>),
    /// Only another mirror can help.
    Mirror(Error),
    /// Nothing can help.
    Final(Error),
}

pub struct Http {
    client: Client,
    guard: Guard,
    referer: String,
    range_bytes: Option<u64>,
}

/// Says where a request may go, by its URL and then by the addresses that it would connect to.
#[derive(Clone)]
pub struct Guard {
    pub hosts: HostList,
    pub policy: Policy,
}

impl Http {
    pub fn new(builder: ClientBuilder, job: &Job, policy: Policy) -> Result<Self> {
        install_tls();
        let guard = Guard { hosts: job.hosts.clone(), policy };
        let builder = (builder.redirect(redirect::Policy::none()).user_agent(&job.user_agent))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(STALL_TIMEOUT)
            .dns_resolver(guard.clone());
        let client = builder.build().map_err(|cause| {
            Error::new(
                Kind::Configuration,
                format!("downloads cannot start: {}", root_cause(&cause)),
                "Check the system's certificates, SSL_CERT_FILE and the proxy variables.",
            )
        })?;
        Ok(Self { client, guard, referer: job.referer.clone(), range_bytes: job.range_bytes })
    }

    /// Asks for the bytes of `url` from `offset` on, or for one range of them. The status is 200, 206 or 416.
    pub async fn get(&self, url: &Url, offset: u64) -> Result<Response, Failure> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            self.guard.check(&url).map_err(Failure::Mirror)?;
            let mut request = (self.client.get(url.clone()))
                .header(header::REFERER, &self.referer)
                .header(header::ACCEPT_ENCODING, "identity");
            if offset > 0 || self.range_bytes.is_some() {
                let last = self.range_bytes.map(|bytes| (offset + bytes - 1).to_string()).unwrap_or_default();
                request = request.header(header::RANGE, format!("bytes={offset}-{last}"));
            }
            let response = request.send().await.map_err(|cause| unreachable(&url, &cause))?;
            let target = text(&response, header::LOCATION).and_then(|location| url.join(location).ok());
            match (response.status(), target) {
                (status, Some(target)) if status.is_redirection() => url = target,
                (StatusCode::OK | StatusCode::PARTIAL_CONTENT, _) => return Ok(response),
                (StatusCode::RANGE_NOT_SATISFIABLE, _) if offset > 0 => return Ok(response),
                _ => return Err(refusal(&response)),
            }
        }
        let message = format!("{} redirects more than {MAX_REDIRECTS} times", host_of(&url));
        Err(Failure::Mirror(Error::new(Kind::Http, message, "Call again later.")))
    }
}

impl Guard {
    fn check(&self, url: &Url) -> Result<()> {
        if !self.hosts.contains(host_of(url)) {
            return Err(Error::new(
                Kind::UrlRefused,
                format!("{} is not one of the site's media hosts", host_of(url)),
                "Nothing was requested from it. If the site has moved its media, report this as a bug.",
            ));
        }
        self.policy.check(url).map(drop)
    }
}

/// The connection uses the very addresses that were checked. Behind a proxy only the proxy's name
/// comes here, and it is no media host, so it may be local.
impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let host = name.as_str().trim_end_matches('.').to_owned();
        let must_be_public = self.hosts.contains(&host) && !self.policy.allowed.contains(&host);
        Box::pin(async move {
            let found: Vec<SocketAddr> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if must_be_public {
                policy::check_addresses(&host, &found.iter().map(SocketAddr::ip).collect::<Vec<_>>())?;
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

pub fn install_tls() {
    // This fails only when an earlier request has installed it.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, which public media can do without")]
    rustls::crypto::ring::default_provider().install_default().ok();
}

pub fn text(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    std::iter::successors(error.source(), |cause| (*cause).source())
}

/// The innermost cause. Unlike the outer error, it does not repeat the signed URL.
pub fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map_or("the request failed".into(), ToString::to_string)
}

fn unreachable(url: &Url, error: &reqwest::Error) -> Failure {
    if let Some(refused) = causes(error).find_map(|cause| cause.downcast_ref::<Error>()) {
        return Failure::Mirror(refused.clone());
    }
    let failure = Error::new(
        Kind::Network,
        format!("{} cannot be reached: {}", host_of(url), root_cause(error)),
        "Check the network. If only Chrome has a proxy, set HTTPS_PROXY for browser-mcp too.",
    );
    Failure::Passing(failure, None)
}

fn refusal(response: &Response) -> Failure {
    let status = response.status();
    let message = format!("{} answered HTTP {status}", host_of(response.url()));
    let wait = asked_pause(response);
    match (retry::may_pass(status.as_u16()), wait) {
        (true, Some(wait)) => {
            let hint = format!("It asks for a pause. Call again in {} s.", wait.as_secs());
            Failure::Passing(Error::new(Kind::RateLimited, message, hint), Some(wait))
        }
        (true, None) => {
            let kind = if status == StatusCode::TOO_MANY_REQUESTS { Kind::RateLimited } else { Kind::Http };
            Failure::Passing(Error::new(kind, message, "Call again later."), None)
        }
        _ => {
            Failure::Mirror(Error::new(Kind::Http, message, "Media links expire. Call again for fresh ones."))
        }
    }
}

/// The pause that a refusal asks for.
pub fn asked_pause(response: &Response) -> Option<Duration> {
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    retry::asked_pause(text(response, header::RETRY_AFTER)?, now)
}
