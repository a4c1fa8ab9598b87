//! What is known of a tab from Chrome's events.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use url::Url;

use super::debugger::CdpSession;
use super::downloads::Download;
use super::log::Log;
use super::{Response, TabId};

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
    /// The address that it is asked for at, after the redirects so far.
    pub(crate) awaited: Option<Url>,
    /// For a blank tab that is kept ready: an address of the site that it is most likely sent to.
    pub(crate) likely: Option<Url>,
    /// The top document's id if it is a blob, which Chrome does not list among the frames.
    pub(crate) blob: Option<String>,
    /// What each frame shows.
    pub(crate) frames: HashMap<FrameId, Url>,
    /// Chrome's error code for each frame whose document began to arrive and then broke off.
    pub(crate) broken: HashMap<FrameId, String>,
    /// The address and Chrome's error code, if the latest navigation failed.
    pub failure: Option<(String, String)>,
    /// The latest response to a top-level request, from the moment that its headers arrive.
    pub response: Option<Response>,
    /// Whether the top document came with no response that we saw, as from a service worker.
    pub(crate) came_unseen: bool,
    /// Whether `response` then still has to be compared with what the document says.
    pub(crate) is_response_doubtful: bool,
    /// The responses for frames that have yet to commit.
    pub(crate) arriving: HashMap<FrameId, Response>,
    /// The CSP headers of each frame's document, where we saw its response.
    pub(crate) policies: HashMap<FrameId, Vec<String>>,
    /// The frames that show a file, and no page.
    pub(crate) files: HashSet<FrameId>,
    /// Every address that each frame has requested since the policy last passed it.
    pub(crate) hops: HashMap<FrameId, Vec<Url>>,
    pub(crate) admitted_hosts: HashSet<String>,

    /// When each open request for a script, style, frame or data began.
    pub requests: HashMap<String, f64>,
    /// When such a request last began or ended.
    pub last_request_at: f64,
    pub log: Log,

    pub attached: bool,
    /// Whether the user has pressed Cancel on the debugger's banner.
    pub cancelled_by_user: bool,
    /// Whether Chrome has taken the debugger off by itself.
    pub thrown_out: bool,
    /// Whether dialogs wait for an answer. Otherwise they are dismissed.
    pub holds_dialogs: bool,
    pub dialog: Option<Dialog>,
    pub(crate) nodes: DebuggerNodes,
    /// What is being dragged, once Chrome has begun an HTML drag.
    pub(crate) dragged: Option<serde_json::Value>,

    /// The call whose action is under way.
    pub(crate) acting: Option<u64>,
    /// Until then the page may still do what an action or a load has set off.
    pub(crate) busy_until: f64,
    pub is_popup: bool,
    /// The tabs that the page has opened, until they are reported.
    pub(crate) popups: Vec<TabId>,
    pub(crate) downloads: DownloadSigns,
    /// When the latest logged error that a reply has mentioned was logged.
    pub errors_told_until: f64,
}

/// What tells a download of this tab's from one of the user's.
#[derive(Default)]
pub(crate) struct DownloadSigns {
    /// The addresses that may be about to become downloads, each with the time of that sign.
    pub expected: Vec<(String, f64)>,
    /// From when to when the document's scripts ran before we could keep them from downloading.
    pub unguarded: (f64, f64),
    /// Until then a download is the result of an action, and is kept.
    pub kept_until: f64,
    /// The latest one that Chrome began for this tab.
    pub begun: Option<Download>,
}

/// What only the debugger knows of the page.
#[derive(Default)]
pub(crate) struct DebuggerNodes {
    /// The debugger's sessions for frames in other processes, each with its parent's, parents first.
    pub children: Vec<(CdpSession, CdpSession)>,
    /// The content script's execution contexts.
    pub contexts: Vec<(CdpSession, i64)>,
    pub known_listeners: HashSet<(CdpSession, i64)>,
    /// The input whose file chooser was held back.
    pub chooser: Option<(CdpSession, i64)>,
}

impl DebuggerNodes {
    /// Chrome says nothing of the nested sessions that go with it.
    pub fn end_session(&mut self, session: CdpSession) {
        let mut gone = vec![session];
        self.children.retain(|(own, parent)| {
            let goes = gone.contains(own) || gone.contains(parent);
            gone.extend(goes.then(|| own.clone()));
            !goes
        });
    }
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
    /// Whether the top frame has no document that could be used: Chrome's error page, or half of one.
    pub fn shows_error_page(&self) -> bool {
        self.failure.as_ref().is_some_and(|(_, code)| code != ABORTED)
            || (self.broken.contains_key(&TOP_FRAME) && !self.navigating)
    }
}
