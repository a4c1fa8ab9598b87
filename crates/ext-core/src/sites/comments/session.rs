//! A collection between two calls. It is stored, so it outlives the worker.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};

use futures_util::lock::Mutex;
use serde::{Deserialize, Serialize};

use super::collector::Collector;
use super::source::{Opened, Subject};
use super::walk::Trail;
use crate::chrome::clock;
use crate::chrome::storage::SESSION;
use crate::driver::Call;
use crate::{Error, Kind, Result};

/// After this long without a call, the session ends and its tab closes.
pub const IDLE_MS: u32 = 5 * 60_000;
/// The stored list of sessions, each with the time at which it ends.
const ENDS: &str = "comment-sessions";

thread_local! {
    static IN_USE: RefCell<HashSet<String>> = RefCell::default();
}

#[derive(Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    /// The post as the first call named it, which may be by a short link.
    pub asked: String,
    pub subject: Subject,
    pub tab: Option<i32>,
    pub collector: Collector,
    pub trail: Trail,
    /// Whether nothing is left to collect. The session then waits only in case its last reply is lost.
    pub is_over: bool,
}

impl Session {
    /// Goes on in a page that has just been opened. What it repeats is dropped by its id.
    pub fn start_over(&mut self, Opened { total, embedded, .. }: Opened) {
        self.trail.restart();
        self.collector.total = self.collector.total.or(total);
        embedded.into_iter().for_each(|batch| self.collector.absorb(batch));
    }
}

/// A session that a call works on. If the call is cancelled, dropping this stores what it had gathered.
pub struct Held {
    pub session: Session,
    key: String,
    /// Whether the client knows the session, and has not been answered.
    is_owed: bool,
}

/// A relay sees only its own sessions.
fn key(call: &Call, id: &str) -> String {
    format!("comments/{}/{id}", call.session_id())
}

/// Removes the sessions that have ended. If the one at `key` is left or `is_new`, it lasts from now on.
async fn renew(key: &str, is_new: bool) -> Result<()> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().await;
    let mut ends: BTreeMap<String, f64> = SESSION.get(ENDS).await?.unwrap_or_default();
    let now = clock::now();
    ends.retain(|other, end| {
        let lasts = *end > now || (is_new && other == key);
        if !lasts {
            SESSION.remove(other);
        }
        lasts
    });
    if is_new || ends.contains_key(key) {
        ends.insert(key.into(), now + f64::from(IDLE_MS));
    }
    SESSION.set(ENDS, &ends).await
}

impl Held {
    pub fn new(call: &Call, session: Session) -> Self {
        Self { key: key(call, &session.id), session, is_owed: false }
    }

    pub async fn resume(call: &Call, id: &str) -> Result<Self> {
        let key = key(call, id);
        renew(&key, false).await?;
        let session = SESSION.get(&key).await?.ok_or_else(|| {
            Error::new(
                Kind::UnknownSession,
                format!("the comment session {id:?} is unknown, or ended after 5 idle minutes"),
                "Call again without `session_id` to start from the first comment.",
            )
        })?;
        if !IN_USE.with_borrow_mut(|keys| keys.insert(key.clone())) {
            return Err(Error::invalid("another call is working on this session", "Wait for its result."));
        }
        Ok(Self { session, key, is_owed: true })
    }

    pub fn is_resumed(&self) -> bool {
        self.is_owed
    }

    pub async fn store(&mut self) -> Result<()> {
        renew(&self.key, true).await?;
        SESSION.set(&self.key, &self.session).await?;
        self.is_owed = false;
        Ok(())
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.is_owed {
            // The call may have taken responses that it had no time to read.
            self.session.trail.may_have_missed = true;
            SESSION.save(&self.key, &self.session);
        }
        IN_USE.with_borrow_mut(|keys| keys.remove(&self.key));
    }
}
