//! Tabs in which pages are operated: ours, the popups that they open, and those that the user lends.

use serde_json::json;

use super::{Browser, Call, Driver, Purpose, Tab, guard};
use crate::chrome::{TabId, TabInfo, Watched, tabs};
use crate::{Error, Kind, Result};

impl TabInfo {
    /// The tabs that this call's relay may know of: not another relay's, and none that the policy refuses.
    pub async fn list(call: &Call) -> Result<Vec<Self>> {
        let mut tabs = tabs::query(json!({})).await?;
        tabs.retain(|tab| {
            let is_anothers = call
                .driver
                .owners
                .find(tab.id)
                .is_some_and(|(owner, _)| owner.client != call.client_id() && !owner.borrowed);
            !is_anothers && tab.url.parse().is_ok_and(|url| call.settings().policy.check(&url).is_ok())
        });
        Ok(tabs)
    }

    /// The tab that the user is looking at.
    pub async fn of_user() -> Result<Option<Self>> {
        tabs::of_user().await
    }

    /// Brings the tab and its window to the front.
    pub async fn select(&self) -> Result<()> {
        tabs::update(self.id, json!({"active": true})).await?;
        tabs::update_window(self.window_id, json!({"focused": true})).await.map(drop)
    }

    /// Closes a tab of the user's. It waits for as long as the page asks whether to leave.
    pub async fn close(&self) -> Result<()> {
        tabs::close(self.id).await
    }
}

impl Tab {
    /// As [`Self::open`], but in our own window, and downloads work.
    pub async fn open_for_work(call: &Call) -> Result<Self> {
        call.create(Purpose::Work).await
    }

    /// Takes up one of the user's tabs, which is never closed. Its address must pass the policy.
    pub async fn borrow(call: &Call, info: &TabInfo) -> Result<Self> {
        if let Some(tab) = call.kept(info.id) {
            return Ok(tab);
        }
        let url = info.url.parse().ok().filter(|url: &url::Url| url.scheme().starts_with("http"));
        let no_page = || {
            Error::new(Kind::NoPage, "the user's tab shows no web page", "Pass the url of the page to open.")
        };
        call.admit(&url.ok_or_else(no_page)?).await?;
        if call.driver.owners.find(info.id).is_some() {
            return Err(Error::new(
                Kind::NoPage,
                "another client is using that tab",
                "Pass its url, to open it in a tab of your own.",
            ));
        }
        let tab = call.hold(info.id, Purpose::User, true);
        tab.resume().await;
        tab.thaw(info).await?;
        Ok(tab)
    }

    pub fn is_borrowed(&self) -> bool {
        self.call().driver.owners.find(self.id()).is_some_and(|(owner, _)| owner.borrowed)
    }

    /// Until [`Self::end_action`], what the tab opens is ours, and the policy holds even in a user's tab.
    pub async fn begin_action(&self, call: &Call) -> Result<()> {
        self.update(|state| state.acting = true);
        if self.is_borrowed() {
            self.guard(&call.settings().policy, true).await?;
        }
        tabs::note_attention().await
    }

    pub fn end_action(&self) {
        self.update(|state| state.acting = false);
        if self.is_borrowed() {
            guard::lift(self.id());
        }
    }

    /// The popups that this tab has opened since the last time, now under the policy's rules.
    pub async fn take_popups(&self, call: &Call) -> Result<Vec<Self>> {
        let ids = self.update(|state| std::mem::take(&mut state.popups));
        let popups: Vec<Self> = ids.into_iter().filter_map(|id| call.kept(id)).collect();
        for popup in &popups {
            tabs::windows_settled().await?;
            popup.guard(&call.settings().policy, true).await?;
        }
        Ok(popups)
    }
}

impl Driver {
    /// A popup shares its opener's owner, so that it is closed with it.
    pub(super) fn adopt_popup(&self, opener: &Watched, popup: TabId) {
        let acting = opener.state(|state| state.acting);
        let Some((owner, _)) = self.owners.find(opener.id()).filter(|(owner, _)| acting || !owner.borrowed)
        else {
            return;
        };
        self.owners
            .hold(super::owners::Holder { tab: popup, borrowed: false, ..owner })
            .update(|state| state.is_popup = true);
        opener.update(|state| state.popups.push(popup));
        if acting {
            tabs::restore_attention(popup);
        }
    }
}
