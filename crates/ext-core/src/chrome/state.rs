//! What is known of a tab from Chrome's events.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use url::Url;

use super::TabId;
use super::debugger::CdpSession;
use super::replies::Recording;

pub type FrameId = i64;
pub const TOP_FRAME: FrameId = 0;
/// Chrome's code for a navigation that ended with no new document.
pub const ABORTED: &str = "net::ERR_ABORTED";

#[derive(Default)]
pub struct TabState {
    pub closed: bool,
    pub crashed: bool,
    /// Whether we are closing the tab or letting go of it.
    pub(crate) leaving: bool,

    /// How many documents the top frame has shown. An error page does not count.
    pub commits: u32,
    pub url: Option<Url>,
    /// Whether a new top document has been asked for and has neither come nor failed.
    pub navigating: bool,
    pub parsed: bool,
    pub loaded: bool,
    /// Where the document's fetches have been redirected.
    pub redirects: HashMap<Url, String>,
    /// The address and Chrome's error code, if the latest navigation failed.
    pub failure: Option<(String, String)>,
    /// The latest response to a top-level request, from the moment that its headers arrive.
    pub response: Option<Response>,
    /// The responses for frames that have yet to commit.
    pub(crate) arriving: HashMap<FrameId, Response>,
    /// The CSP headers of each frame's document, where we saw its response.
    pub(crate) policies: HashMap<FrameId, Vec<String>>,
    /// Every address that each frame has requested since the policy last passed it.
    pub(crate) hops: HashMap<FrameId, Vec<Url>>,
    pub(crate) admitted_hosts: HashSet<String>,

    /// When each open request for a script, style, frame or data began.
    pub requests: HashMap<String, f64>,
    /// When such a request last began or ended.
    pub last_request_at: f64,

    pub attached: bool,
    /// Whether the user has pressed Cancel on the debugger's banner.
    pub cancelled_by_user: bool,
    /// Whether Chrome has taken the debugger off by itself.
    pub thrown_out: bool,
    /// Whether dialogs wait for an answer. Otherwise they are dismissed.
    pub holds_dialogs: bool,
    pub dialog: Option<Dialog>,
    pub(crate) recording: Option<Recording>,
    pub(crate) nodes: DebuggerNodes,
    /// What is being dragged, once Chrome has begun an HTML drag.
    pub(crate) dragged: Option<serde_json::Value>,

    /// Whether an action of ours is under way.
    pub(crate) acting: bool,
    pub is_popup: bool,
    /// The tabs that the page has opened and the files that it has begun to download, until they are reported.
    pub(crate) popups: Vec<TabId>,
    pub downloads: Vec<String>,
}

/// What only the debugger knows of the page.
#[derive(Default)]
pub(crate) struct DebuggerNodes {
    /// The debugger's sessions for frames in other processes.
    pub children: Vec<String>,
    /// The content script's execution contexts.
    pub contexts: Vec<(CdpSession, i64)>,
    pub known_listeners: HashSet<(CdpSession, i64)>,
    /// The input whose file chooser was held back.
    pub chooser: Option<(CdpSession, i64)>,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub url: Url,
    pub status: u16,
    headers: HashMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    #[serde(default, rename(deserialize = "defaultPrompt"))]
    pub default_prompt: String,
}

impl TabState {
    pub fn shows_error_page(&self) -> bool {
        self.failure.as_ref().is_some_and(|(_, code)| code != ABORTED)
    }

    /// Whether a request that began at or after `since` is open and younger than `max_age_ms`.
    /// Older ones are taken for streams and long polls.
    pub fn is_fetching(&self, since: f64, max_age_ms: f64) -> bool {
        let oldest = since.max(super::clock::now() - max_age_ms);
        self.requests.values().any(|began| *began >= oldest)
    }
}

impl Response {
    /// Repeated headers are joined by commas.
    pub fn new(url: Url, status: u16, headers: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut joined = HashMap::<String, String>::new();
        for (name, value) in headers {
            joined
                .entry(name.to_ascii_lowercase())
                .and_modify(|all| *all += &format!(", {value}"))
                .or_insert(value);
        }
        Self { url, status, headers: joined }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    /// The media type in lower case, without parameters.
    pub fn media_type(&self) -> String {
        self.header("content-type").split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// A parameter of a header, such as the `charset` of `content-type`.
    pub fn parameter(&self, header: &str, name: &str) -> Option<&str> {
        let mut pairs = self.header(header).split(';').filter_map(|part| part.split_once('='));
        pairs
            .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
            .map(|(_, value)| value.trim_matches([' ', '"']))
    }

    pub fn is_attachment(&self) -> bool {
        self.header("content-disposition").to_ascii_lowercase().starts_with("attachment")
    }
}
