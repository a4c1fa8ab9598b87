//! A collection between two calls. It is stored, so it outlives the worker.

use std::pin::pin;

use futures_util::future::{Either, select};
use serde::{Deserialize, Serialize};
use url::Url;

use super::aim::Aim;
use super::collector::Collector;
use super::source::Subject;
use super::walk::Trail;
use crate::driver::{Browser, Held, Millis, Owner, Stored, TabId};
use crate::{Error, Kind, Result};

/// After this long without a call, the session ends and its tab closes.
pub const IDLE_MS: u32 = 5 * 60_000;
/// A call that was just cancelled lets go of its session within this time.
const HANDING_OVER: Millis = 3_000;

#[derive(Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    /// As the first call named it, which may be by a short link.
    pub asked: Aim,
    /// The canonical address, which chooses the source.
    pub address: Url,
    pub subject: Subject,
    pub tab: Option<TabId>,
    pub collector: Collector,
    pub trail: Trail,
    /// Whether nothing is left to collect. The session then holds only what the client may still lack.
    pub is_over: bool,
    /// When the last call ended. There is none if it was cancelled, or died with the worker.
    pub rested_at: Option<Millis>,
}

/// The place of one session. If a call is cancelled, dropping it stores what the call had gathered.
#[derive(Default, Serialize, Deserialize)]
pub struct Kept(pub Option<Session>);

impl Stored for Kept {
    const NAME: &'static str = "collection";
    const IDLE_MS: Option<u32> = Some(IDLE_MS);
}

#[derive(Default, Serialize, Deserialize)]
struct Count(u64);

impl Stored for Count {
    const NAME: &'static str = "collections";
}

/// An id that no other session of any client has, or has had.
pub async fn new_id(browser: &impl Browser) -> Result<String> {
    let mut count = browser.state::<Count>(Owner::Profile).await?;
    count.0 += 1;
    Ok(format!("{:x}-{}", browser.now(), count.0))
}

/// A client sees only its own sessions.
pub async fn hold(browser: &impl Browser, id: &str) -> Result<Held<Kept>> {
    let (held, patience) = (pin!(browser.state_of(Owner::Client, id)), pin!(browser.sleep(HANDING_OVER)));
    match select(held, patience).await {
        Either::Left((held, _)) => held,
        Either::Right(_) => {
            Err(Error::invalid("another call is working on this session", "Wait for its result."))
        }
    }
}

/// What the session's first call asked for.
pub async fn aim_of(browser: &impl Browser, id: &str) -> Result<Aim> {
    Ok(hold(browser, id).await?.resume(id, browser.now())?.asked.clone())
}

impl Kept {
    pub fn resume(&mut self, id: &str, now: Millis) -> Result<&mut Session> {
        self.0.take_if(|session| session.rested_at.is_some_and(|at| now - at > IDLE_MS.into()));
        self.0.as_mut().ok_or_else(|| {
            Error::new(
                Kind::UnknownSession,
                format!("the session {id:?} is unknown, or ended after 5 idle minutes"),
                "Call again without `session_id` to start from the first item.",
            )
        })
    }
}
