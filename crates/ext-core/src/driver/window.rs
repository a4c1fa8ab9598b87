//! Tabs in which pages are operated: ours, the popups that they open, and those that the user lends.

use serde::Deserialize;
use serde_json::json;

use super::owners::{self, Owner};
use super::{Call, Tab, TabId, guard};
use crate::chrome::host;
use crate::{Error, Kind, Result};

/// A tab as Chrome lists it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TabInfo {
    pub id: TabId,
    pub window_id: i32,
    pub url: String,
    pub title: String,
    pub active: bool,
    pub discarded: bool,
    pub status: String,
}

impl TabInfo {
    /// The tabs that this call's relay may know of: not another relay's, and none that the policy refuses.
    pub async fn list(call: &Call) -> Result<Vec<Self>> {
        let mut tabs: Vec<Self> = host::invoke("tabs.query", json!([{}])).await?;
        tabs.retain(|tab| {
            let is_anothers = owners::find(tab.id)
                .is_some_and(|(owner, _)| owner.session != call.session_id() && !owner.borrowed);
            !is_anothers && tab.url.parse().is_ok_and(|url| call.settings().policy.check(&url).is_ok())
        });
        Ok(tabs)
    }

    /// The tab that the user is looking at.
    pub async fn of_user() -> Result<Option<Self>> {
        host::invoke("userTab", json!([])).await
    }

    pub async fn get(id: TabId) -> Option<Self> {
        host::invoke("tabs.get", json!([id])).await.ok()
    }
}

impl Tab {
    /// As [`Self::open`], but in our own window, and downloads work.
    pub async fn open_for_work(call: &Call) -> Result<Self> {
        let tab = Self::create(call, "openWorkTab", json!([])).await?;
        tab.guard(&call.settings().policy, true).await?;
        Ok(tab)
    }

    /// Takes up one of the user's tabs, which is never closed. Its address must pass the policy.
    pub async fn borrow(call: &Call, info: &TabInfo) -> Result<Self> {
        if let Some(tab) = Self::kept(call, info.id) {
            return Ok(tab);
        }
        let url = info.url.parse().ok().filter(|url: &url::Url| url.scheme().starts_with("http"));
        let no_page = || {
            Error::new(Kind::NoPage, "the user's tab shows no web page", "Pass the url of the page to open.")
        };
        call.admit(&url.ok_or_else(no_page)?).await?;
        if owners::find(info.id).is_some() {
            return Err(Error::new(
                Kind::NoPage,
                "another client is using that tab",
                "Pass its url, to open it in a tab of your own.",
            ));
        }
        let tab = Self::hold(call, info.id, true);
        tab.resume().await;
        Ok(tab)
    }

    pub fn is_borrowed(&self) -> bool {
        owners::find(self.id()).is_some_and(|(owner, _)| owner.borrowed)
    }

    /// Until [`Self::end_action`], what the tab opens is ours, and the policy holds even in a user's tab.
    pub async fn begin_action(&self, call: &Call) -> Result<()> {
        self.update(|state| state.acting = true);
        if self.is_borrowed() {
            self.guard(&call.settings().policy, true).await?;
        }
        host::command("noteAttention", json!([])).await
    }

    pub fn end_action(&self) {
        self.update(|state| state.acting = false);
        if self.is_borrowed() {
            guard::lift(self.id());
        }
    }

    /// A popup shares its opener's owner, so that it is closed with it.
    pub(crate) fn adopt_popup(&self, popup: TabId) {
        let acting = self.state(|state| state.acting);
        let Some((owner, _)) = owners::find(self.id()).filter(|(owner, _)| acting || !owner.borrowed) else {
            return;
        };
        owners::hold(Owner { tab: popup, borrowed: false, ..owner }).update(|state| state.is_popup = true);
        self.update(|state| state.popups.push(popup));
        if acting {
            host::notify("restoreAttention", json!([popup]));
        }
    }

    /// The popups that this tab has opened since the last time, now under the policy's rules.
    pub async fn take_popups(&self, call: &Call) -> Result<Vec<Self>> {
        let ids = self.update(|state| std::mem::take(&mut state.popups));
        let popups: Vec<Self> = ids.into_iter().filter_map(|id| Self::kept(call, id)).collect();
        for popup in &popups {
            host::command("windowsSettled", json!([])).await?;
            popup.guard(&call.settings().policy, true).await?;
        }
        Ok(popups)
    }
}
