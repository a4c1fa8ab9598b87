//! The tabs that an action opens. Each becomes the current one, until it closes itself.

use super::Operator;
use crate::base::link;
use crate::driver::effects::{ANNOUNCE_MS, NAVIGATION_MS};
use crate::driver::{Browser, Link, Page, Purpose, Tab, Until};
use crate::{Error, Kind, Result};

/// A popup that only hands something to its opener closes within this time of its load.
const ERRAND_MS: u32 = 300;
/// Some openers look only now and then whether their popup has closed.
const NOTICE_MS: u32 = 600;
const REACTION_MS: u32 = 5_000;

impl Operator<'_> {
    /// Returns whether there were any.
    pub(super) async fn follow_new_tabs(&mut self, opener: &Tab, links: &[Link]) -> Result<bool> {
        let popups = opener.take_popups().await?;
        for popup in &popups {
            match self.enter(popup).await {
                Err(error) if self.has_closed_itself(popup, &error).await => self.return_from(popup).await?,
                Err(error) => self.abandon(popup, error).await?,
                Ok(()) => {}
            }
        }
        if let Some(link) = links.first() {
            let url = link::parse(&link.url)?;
            let tab = self.call.open_blank(&url, Purpose::Work).await?;
            self.take(&tab);
            match tab.follow(&url, &link.clone().under(opener)).await {
                Ok(()) => self.await_page(&tab).await?,
                Err(error) if error.kind == Kind::DialogOpen => {}
                Err(error) => self.abandon(&tab, error).await?,
            }
        }
        let any = !popups.is_empty() || !links.is_empty();
        if let Some(current) = self.state.tabs.last().filter(|current| any && **current != opener.id()) {
            self.note(format!(
                "A new tab {current} opened and is now current; the previous one is {}.",
                opener.id()
            ));
        }
        Ok(any)
    }

    async fn enter(&mut self, popup: &Tab) -> Result<()> {
        self.take(popup);
        // The debugger has nothing to do in a popup that is refused.
        popup.check().await?;
        drop(self.attach(popup).await);
        let arrive = async {
            // A popup that its opener writes into never navigates.
            if popup
                .until(ANNOUNCE_MS as u32, |state| {
                    state.navigating || state.commits > 0 || state.failure.is_some()
                })
                .await?
            {
                popup.until(NAVIGATION_MS, |state| !state.navigating).await?;
                popup.check().await?;
                if popup.state(|state| state.commits == 0 && state.failure.is_some()) {
                    return Err(Error::new(
                        Kind::Download,
                        "the new tab got no page",
                        "Take a browser_snapshot.",
                    ));
                }
                self.await_page(popup).await?;
            }
            popup.wait(Until::Elapsed, ERRAND_MS).await.map(drop)
        };
        arrive.await.or_else(|error| if error.kind == Kind::DialogOpen { Ok(()) } else { Err(error) })
    }

    /// Closes a new tab that got no page. That is no fault if it was there for a download.
    async fn abandon(&mut self, tab: &Tab, cause: Error) -> Result<()> {
        tab.await_downloads().await;
        self.state.drop_tab(tab.id());
        tab.close().await;
        if cause.kind == Kind::Download && self.call.has_downloads() { Ok(()) } else { Err(cause) }
    }

    /// Whether that is the cause of `error`. A call into a closing tab fails before the event says why.
    pub(super) async fn has_closed_itself(&self, tab: &Tab, error: &Error) -> bool {
        let may_have = tab.state(|state| state.is_popup) && error.kind != Kind::UrlRefused;
        may_have
            && tab.until(ERRAND_MS, |_| false).await.is_err()
            && tab.state(|state| state.closed && !state.crashed)
    }

    /// Goes back to the tab before a popup that has closed, and lets its page take in what happened.
    pub(super) async fn return_from(&mut self, popup: &Tab) -> Result<()> {
        popup.await_downloads().await;
        self.state.drop_tab(popup.id());
        popup.close().await;
        // Chrome closes a tab that was opened for a download.
        if popup.state(|state| state.commits == 0) && self.call.has_downloads() {
            return Ok(());
        }
        self.note("The popup closed, so the previous tab is current again.");
        let Ok(opener) = self.current() else { return Ok(()) };
        drop(opener.wait(Until::Changed, NOTICE_MS).await);
        drop(opener.wait(Until::Idle, REACTION_MS).await);
        self.await_page(&opener).await
    }
}
