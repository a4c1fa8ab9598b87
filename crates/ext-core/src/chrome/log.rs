//! One log for each tab: its open requests, and what it has fetched.
//!
//! `webRequest` tells of every request without the debugger, but a service worker's have no tab and
//! are matched by their origin. The debugger adds bodies, and the replies that a worker makes up.

use std::collections::{HashMap, VecDeque};

use base64::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Position, Url};

use super::console::Replay;
use super::state::{ABORTED, FrameId, TOP_FRAME};
use super::{Cdp, Response, TabId, TabState, Watched};
use crate::Result;

/// Past this many that nobody has taken, the oldest go.
const MAX_EXCHANGES: usize = 5_000;
/// How the ids of a service worker's requests begin. Those outlive a document.
pub(super) const BY_WORKER: &str = "worker ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Initiator {
    Document,
    #[serde(rename = "XHR")]
    Xhr,
    Fetch,
}

/// A request of the page's and its response. Headers are never kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub id: String,
    pub initiator: Initiator,
    pub method: String,
    pub url: Url,
    pub request_body: String,
    pub status: u16,
    pub media_type: String,
}

#[derive(Default)]
pub struct Log {
    is_recording: bool,
    /// Whether the debugger tells of requests.
    pub(super) is_debugged: bool,
    open: HashMap<String, Exchange>,
    ended: VecDeque<Exchange>,
    /// Where the document's fetches have been redirected.
    pub redirects: HashMap<Url, Url>,
    pub(super) replay: Option<Replay>,
    /// The request for the top document, and why it failed.
    pub(crate) document: Option<(String, Option<String>)>,
}

/// The fields that we use of all `webRequest` and `webNavigation` events.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Details {
    pub tab_id: TabId,
    pub frame_id: FrameId,
    pub document_id: String,
    pub url: String,
    pub request_id: String,
    #[serde(rename = "type")]
    pub resource: String,
    pub initiator: String,
    pub status_code: u16,
    pub headers: Vec<(String, String)>,
    pub error: String,
}

pub(super) fn is_same_document(one: &Url, other: &Url) -> bool {
    one[..Position::AfterQuery] == other[..Position::AfterQuery]
}

impl TabState {
    /// Whether a request that began at or after `since` is open and younger than `max_age_ms`.
    /// Older ones are taken for streams and long polls.
    pub fn is_fetching(&self, since: f64, max_age_ms: f64) -> bool {
        let oldest = since.max(super::clock::now() - max_age_ms);
        self.requests.values().any(|began| *began >= oldest)
    }

    /// Whether recorded exchanges have ended and have not been taken.
    pub fn has_replies(&self) -> bool {
        !self.log.ended.is_empty()
    }

    pub(super) fn on_request(&mut self, step: &str, details: Details, now: f64) {
        let Ok(url) = Url::parse(&details.url) else { return };
        let by_worker = details.tab_id < 0;
        let id = if by_worker { format!("{BY_WORKER}{}", details.request_id) } else { details.request_id };
        let is_awaited = self.awaited.as_ref().is_some_and(|awaited| is_same_document(awaited, &url));
        if step == "began"
            && (details.resource == "main_frame" || (by_worker && is_awaited && self.log.document.is_none()))
        {
            self.log.document = Some((id.clone(), None));
            self.awaited = Some(url.clone());
        }
        let is_top =
            details.resource == "main_frame" || self.log.document.as_ref().is_some_and(|(top, _)| *top == id);
        let frame = if is_top {
            Some(TOP_FRAME)
        } else {
            (details.resource == "sub_frame").then_some(details.frame_id)
        };
        // A worker's request can overtake the news that its page has arrived.
        let mut documents = self.frames.values().chain(&self.awaited);
        let mut is_ours = || documents.any(|shown| shown.origin().ascii_serialization() == details.initiator);
        if by_worker && !is_top && !self.requests.contains_key(&id) && !is_ours() {
            return;
        }
        let response = Response::new(url.clone(), details.status_code, details.headers);
        // Nobody waits for the end of a stream or of a download.
        let is_stream = matches!(&*response.media_type(), "text/event-stream" | "multipart/x-mixed-replace");
        let is_download = details.resource == "other" || (frame.is_some() && !response.is_shown());
        match (step, frame, response.location()) {
            ("began", Some(frame), _) => self.hops.entry(frame).or_default().push(url),
            ("answered", Some(frame), Some(next)) if next.scheme().starts_with("http") => {
                self.hops.entry(frame).or_default().push(next.clone());
                if is_top {
                    (self.awaited, self.log.document) = (Some(next), None);
                }
            }
            ("answered", Some(frame), None) => {
                // A worker may fetch the document anew after it has answered from its store.
                if is_top && self.awaited.is_some() {
                    self.response = Some(response.clone());
                }
                if !by_worker {
                    self.arriving.insert(frame, response);
                }
            }
            ("answered", None, Some(next)) => drop(self.log.redirects.insert(url, next)),
            ("ended", ..) if is_top && !matches!(&*details.error, "" | ABORTED) => {
                self.log.document.iter_mut().for_each(|(_, failure)| *failure = Some(details.error.clone()))
            }
            _ => {}
        }
        match step {
            // Of the rest, only a link that downloads is worth waiting for.
            "began" if !is_top && (details.resource != "other" || self.acting.is_some()) => {
                self.open_request(id, now)
            }
            _ if step == "ended" || (step == "answered" && (is_stream || is_download)) => {
                self.end_request(&id, now)
            }
            _ => {}
        }
    }

    fn open_request(&mut self, id: String, now: f64) {
        self.requests.insert(id, now);
        self.last_request_at = now;
    }

    fn end_request(&mut self, id: &str, now: f64) {
        if self.requests.remove(id).is_some() {
            self.last_request_at = now;
        }
    }

    /// An event of the debugger's `Network` domain.
    pub(super) fn on_network(&mut self, step: &str, event: &Value, now: f64) -> Option<()> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        // The two kinds of id are numbered apart.
        let (id, key) = (text(&event["requestId"]), format!("debugger {}", event["requestId"]));
        if step == "requestWillBeSent" {
            let (initiator, request) = (Initiator::deserialize(&event["type"]).ok()?, &event["request"]);
            let url =
                Url::parse(request["url"].as_str()?).ok().filter(|url| url.scheme().starts_with("http"))?;
            if initiator != Initiator::Document {
                self.open_request(key, now);
            }
            let (method, request_body) = (text(&request["method"]), text(&request["postData"]));
            let exchange = Exchange {
                id: id.clone(),
                initiator,
                method,
                url,
                request_body,
                status: 0,
                media_type: String::new(),
            };
            self.log.open.extend(self.log.is_recording.then_some((id, exchange)));
            return None;
        }
        // A body that the page never reads never ends, so the headers end the wait.
        self.end_request(&key, now);
        if step == "responseReceived" {
            let exchange = self.log.open.get_mut(&id)?;
            exchange.status = event["response"]["status"].as_u64()? as u16;
            exchange.media_type = text(&event["response"]["mimeType"]);
            return None;
        }
        self.log.ended.extend(self.log.open.remove(&id).filter(|exchange| exchange.status != 0));
        self.log.ended.drain(..self.log.ended.len().saturating_sub(MAX_EXCHANGES));
        None
    }
}

impl Watched {
    /// Attaches the debugger and keeps the exchanges from now on.
    pub async fn record_exchanges(&self) -> Result<()> {
        self.attach().await?;
        self.update(|state| (state.log.is_recording, state.log.is_debugged) = (true, true));
        self.send(Cdp::EnableNetwork, json!({"maxPostDataSize": 65_536})).await
    }

    /// Lets the debugger tell of the requests that a service worker answers by itself.
    pub fn see_past_worker(&self) {
        if self.update(|state| state.attached && !std::mem::replace(&mut state.log.is_debugged, true)) {
            self.post(Cdp::EnableNetwork, json!({"maxTotalBufferSize": 1, "maxResourceBufferSize": 1}));
        }
    }

    /// Counts the exchanges that have a response as ended. One whose body the page never reads stays open.
    pub fn end_answered(&self) {
        self.update(|TabState { log, .. }| {
            log.ended
                .extend(log.open.extract_if(|_, exchange| exchange.status != 0).map(|(_, exchange)| exchange))
        });
    }

    /// The exchanges that have ended since the last time, in that order.
    pub fn take_exchanges(&self) -> Vec<Exchange> {
        self.update(|state| state.log.ended.drain(..).collect())
    }

    /// Chrome drops a body when the page navigates or its buffer is full.
    pub async fn recorded_body(&self, exchange: &Exchange) -> Option<Vec<u8>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Body {
            body: String,
            base64_encoded: bool,
        }
        match self.query(Cdp::ResponseBody, json!({"requestId": exchange.id})).await.ok()? {
            Body { body, base64_encoded: true } => BASE64_STANDARD.decode(body).ok(),
            Body { body, .. } => Some(body.into_bytes()),
        }
    }
}
