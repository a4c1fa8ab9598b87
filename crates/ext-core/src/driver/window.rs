//! Tabs in which pages are operated: ours, the popups that they open, and those that the user lends.

use std::rc::Rc;

use futures_util::future::{join, try_join};
use serde_json::json;

use super::{Browser, Call, Driver, Purpose, Tab};
use crate::chrome::state::TOP_FRAME;
use crate::chrome::{TabId, TabInfo, Watched, clock, tabs, task};
use crate::page::look::looks;
use crate::{Error, Kind, Result};

/// Chrome lets a page open a popup for so long after a click.
const ACTIVATION_MS: u32 = 5_000;
/// A download that begins later in the user's tab is the user's.
const USER_DOWNLOAD_MS: f64 = 1_500.0;

looks! { in super::network::SCRIPT;
    struct HoldBackSites<'a> { sites: &'a [&'a str] } = holdBackSites -> ();
    /// Resolves with the address that was held back, or with nothing when that ends.
    struct HeldBack = heldBack -> Option<url::Url>;
}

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
            !is_anothers
                && !call.driver.requests.has_tab(tab.id)
                && tab.url.parse().is_ok_and(|url| call.settings().policy.check(&url).is_ok())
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
    /// Takes up one of the user's tabs, which is never closed. Its address must pass the policy.
    pub async fn borrow(call: &Call, info: &TabInfo) -> Result<Self> {
        call.need_tab_back(info.id)?;
        if let Some(tab) = call.kept(info.id) {
            return Ok(tab);
        }
        let url = info.url.parse().ok().filter(|url: &url::Url| url.scheme().starts_with("http"));
        let no_page = || {
            Error::new(Kind::NoPage, "the user's tab shows no web page", "Pass the url of the page to open.")
        };
        let url = url.ok_or_else(no_page)?;
        if call.driver.owners.find(info.id).is_some() {
            return Err(Error::new(
                Kind::NoPage,
                "another client is using that tab",
                "Pass its url, to open it in a tab of your own.",
            ));
        }
        let tab = call.admitted(&url, async { Ok(call.hold(info.id, Purpose::User, true)) }).await?;
        tab.resume().await;
        tab.thaw(info).await?;
        Ok(tab)
    }

    pub fn is_borrowed(&self) -> bool {
        self.call().driver.owners.find(self.id()).is_some_and(|(owner, _)| owner.borrowed)
    }

    pub(super) fn purpose(&self) -> Option<Purpose> {
        Some(self.call().driver.owners.find(self.id())?.0.purpose)
    }

    /// Until [`Self::end_action`] or the end of the call, what the tab opens and downloads is ours,
    /// and the policy holds even in a user's tab.
    pub async fn begin_action(&self) -> Result<()> {
        let call = self.call();
        let keeps_downloads = call.may_write && self.purpose() != Some(Purpose::Site);
        self.update(|state| {
            state.acting = Some(call.serial);
            state.downloads.kept_until =
                if keeps_downloads { f64::INFINITY } else { state.downloads.kept_until };
        });
        join(try_join(call.driver.enforce(), tabs::note_attention()), self.hold_back_denied())
            .await
            .0
            .map(drop)
    }

    /// A denied site's service worker would take up a navigation before any rule for this tab sees it.
    async fn hold_back_denied(&self) {
        let sites: Vec<&str> = self.call().settings().policy.denied.sites().collect();
        let top = self.top();
        if sites.is_empty() || top.look(HoldBackSites { sites: &sites }).await.is_err() {
            return;
        }
        task::spawn(async move {
            if let Ok(Some(url)) = top.look(HeldBack).await {
                top.tab.update(|state| state.hops.entry(TOP_FRAME).or_default().push(url));
            }
        });
    }

    pub fn end_action(&self) {
        if self.update(|state| state.acting.take()).is_none() {
            return;
        }
        if self.call().settings().policy.denied.sites().next().is_some() {
            self.top().tell(HoldBackSites { sites: &[] });
        }
        if self.is_borrowed() {
            self.update(|state| {
                state.downloads.kept_until = state.downloads.kept_until.min(clock::now() + USER_DOWNLOAD_MS)
            });
            self.call().driver.enforce_after(0);
        } else {
            self.stay_busy();
        }
    }

    /// Keeps up the rules for the tab's popups and service workers for a while.
    pub(super) fn stay_busy(&self) {
        self.update(|state| state.busy_until = clock::now() + f64::from(ACTIVATION_MS));
        self.call().driver.enforce_after(ACTIVATION_MS + 50);
    }

    /// The popups that this tab has opened since the last time. Some may have closed again.
    pub async fn take_popups(&self) -> Result<Vec<Self>> {
        let call = self.call();
        let ids = self.update(|state| std::mem::take(&mut state.popups));
        if !ids.is_empty() {
            try_join(tabs::windows_settled(), call.driver.enforce()).await?;
        }
        Ok(ids.into_iter().filter_map(|id| call.kept(id)).collect())
    }
}

impl Call {
    /// A cancelled call ends no action by itself.
    pub(super) fn end_actions(&self) {
        for tab in self.driver.owners.all().iter().filter_map(|(holder, _)| self.kept(holder.tab)) {
            if tab.state(|state| state.acting == Some(self.serial)) {
                tab.end_action();
            }
        }
    }
}

impl Driver {
    /// A popup shares its opener's owner, so that it is closed with it.
    pub(super) fn adopt_popup(self: &Rc<Self>, opener: &Watched, popup: TabId) {
        let (is_acting, is_busy, kept_until) = opener.state(|state| {
            (state.acting.is_some(), clock::now() < state.busy_until, state.downloads.kept_until)
        });
        let Some((owner, _)) =
            self.owners.find(opener.id()).filter(|(owner, _)| is_acting || !owner.borrowed)
        else {
            return;
        };
        self.owners.hold(super::owners::Holder { tab: popup, borrowed: false, ..owner }).update(|state| {
            (state.is_popup, state.downloads.kept_until) = (true, kept_until);
        });
        opener.update(|state| state.popups.push(popup));
        self.enforce_after(0);
        if is_acting || (is_busy && owner.purpose == Purpose::Work) {
            tabs::restore_attention(popup);
        }
    }
}
