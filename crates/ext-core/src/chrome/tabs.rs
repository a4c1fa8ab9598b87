//! Tabs and windows.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::binding::bind;

pub type TabId = i32;

/// A tab as Chrome lists it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TabInfo {
    pub id: TabId,
    pub window_id: i32,
    pub url: String,
    pub pending_url: String,
    pub title: String,
    pub active: bool,
    pub discarded: bool,
    pub frozen: bool,
    pub status: String,
}

impl TabInfo {
    /// Whether it shows nothing, and is on its way to nothing.
    pub fn is_blank(&self) -> bool {
        [&self.url, &self.pending_url, &self.title]
            .iter()
            .all(|text| matches!(text.as_str(), "" | "about:blank"))
    }

    pub async fn get(id: TabId) -> Option<Self> {
        get(id).await.ok()
    }
}

bind! { ["chrome", "tabs"]:
    fn get = get(tab: TabId) -> TabInfo;
    pub fn query = query(filter: Value) -> Vec<TabInfo>;
    pub fn update = update(tab: TabId, change: Value) -> IgnoredAny;
    pub fn reload = reload(tab: TabId) -> ();
}

bind! { ["chrome", "windows"]:
    pub fn update_window = update(window: i32, change: Value) -> IgnoredAny;
}

bind! { ["host"]:
    /// Opens a blank, inactive tab in one of the user's windows.
    pub fn open = openTab() -> TabId;
    /// Opens a blank, inactive tab in our own window.
    pub fn open_for_work = openWorkTab() -> TabId;
    pub fn close = closeTab(tab: TabId) -> ();
    /// Starts to forward the tab's events.
    pub(super) fn watch = watchTab(tab: TabId) -> ();
    pub fn unwatch = unwatchTab(tab: TabId) -> ();
    /// Replaces all `declarativeNetRequest` rules.
    pub fn set_rules = setRules(rules: &[Value]) -> ();
    pub fn extension_id = extensionId() -> String;
    /// The tab that the user is looking at, in any window but ours.
    pub fn of_user = userTab() -> Option<TabInfo>;
    /// A PNG in base64, if the tab is in front and stays there.
    pub fn capture_front = captureFrontTab(tab: TabId) -> Option<String>;
    /// Remembers which window and tabs are in front.
    pub fn note_attention = noteAttention() -> ();
    /// Moves a page's new tab into our window, and brings back what was in front.
    pub fn restore_attention = restoreAttention(popup: TabId) -> ();
    pub fn windows_settled = windowsSettled() -> ();
}
