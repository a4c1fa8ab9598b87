//! What one client's page calls remember. It is stored, so that ids outlive the worker.

use serde::{Deserialize, Serialize};

use super::ids::Ids;
use super::view::KeptPage;
use crate::driver::{Picture, Stored, TabId};

#[derive(Default, Serialize, Deserialize)]
pub struct OperatorState {
    /// The client's tabs. The last is the current one.
    pub tabs: Vec<TabId>,
    /// The address of the latest snapshot, for opening it again if its tab is lost.
    pub last_url: Option<String>,
    /// Viewport pixels per pixel of the latest screenshot, and that screenshot's size.
    pub picture: Option<(f64, u32, u32)>,
    pub ids: Ids,
    /// An element's number less its `ref` in the `tabs` toolset, where each new client counts from `s1`.
    pub ref_offset: u32,
    /// The kind, message and preset of the dialog that the current tab showed when the latest call ended.
    pub dialog: Option<[String; 3]>,
    /// Whether this worker has seen the client before.
    #[serde(skip)]
    pub is_warm: bool,
    /// The document and lines of the latest viewport snapshot, for telling what has changed.
    #[serde(skip)]
    pub last_lines: Option<(String, Vec<String>)>,
    #[serde(skip)]
    pub last_screenshot: Option<Picture>,
    #[serde(skip)]
    pub kept_page: Option<KeptPage>,
}

impl Stored for OperatorState {
    const NAME: &str = "operator";
}

impl OperatorState {
    pub fn make_current(&mut self, tab: TabId) {
        self.tabs.retain(|other| *other != tab);
        self.tabs.push(tab);
    }

    pub fn drop_tab(&mut self, tab: TabId) {
        self.tabs.retain(|other| *other != tab);
        self.ids.keep_documents(tab, &[]);
    }
}
