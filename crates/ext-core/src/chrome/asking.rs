//! Bringing a tab before the user, beside the extension's own window with the request.

use serde::{Deserialize, Serialize};

use super::TabId;
use super::binding::bind;

/// What was in front before, and the window with the request.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Front {
    /// Chrome's window that had the focus, if any of them had it.
    focused_window: Option<i32>,
    /// The tab that was active in the shown tab's window.
    tab: Option<TabId>,
    card: Option<i32>,
}

bind! { ["host"]:
    pub fn show = showToUser(tab: TabId) -> Front;
    pub fn put_back = putBackFront(front: &Front) -> ();
    /// Marks the toolbar button, whose popup has the requests too.
    pub fn mark = markAsking(on: bool) -> ();
}

/// Closes the window with the request, and leaves the user where they are.
pub fn withdraw(front: &Front) {
    put_back(&Front { focused_window: None, tab: None, card: front.card });
}
