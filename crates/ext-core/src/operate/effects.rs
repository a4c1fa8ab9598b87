//! Waits for what an action caused, and reports it.

use super::Operator;
use crate::driver::effects::{ANNOUNCE_MS, Effects, NAVIGATION_MS, Watch};
use crate::driver::{Tab, TabState};
use crate::{Error, Kind, Result};

impl Operator<'_> {
    /// Takes the result of sending the input, waits for its effects, and notes `done` and those.
    pub(super) async fn conclude(&mut self, watch: Watch, sent: Result<()>, done: String) -> Result<Effects> {
        let (tab, url_before) = (watch.tab.clone(), watch.url.clone());
        let interrupted = Effects { any: true, interrupted: true, ..Effects::default() };
        let mut effects = match async {
            sent?;
            watch.settle().await
        }
        .await
        {
            Err(error) if error.kind == Kind::DialogOpen => interrupted,
            Err(error) if error.kind == Kind::TabClosed && tab.state(|state| state.is_popup) => {
                self.desk.drop_tab(tab.id());
                self.note(format!("{done} The popup closed, so the previous tab is current again."));
                return Ok(interrupted);
            }
            settled => settled?,
        };
        let has_left = tab.state(|state| watch.has_left(state));
        drop(watch);
        self.note(done);
        self.messages.append(&mut effects.messages);
        if has_left {
            self.await_page(&tab).await.map_err(after_action)?;
        } else if effects.still_busy {
            self.note("The page is still busy.");
        }
        if tab.state(|state| has_left || state.url != url_before) {
            self.note("The page navigated.");
        }
        if tab.state(TabState::asks_for_files) {
            effects.any = true;
            self.note("The page asks for a file: use browser_upload.");
        }
        tab.await_downloads().await;
        for id in self.call.take_downloads() {
            effects.any = true;
            let name = crate::driver::Download::get(id).await.unwrap_or_default().final_url;
            self.note(format!("Chrome began to download {name:.200} into its download folder."));
        }
        effects.any |= self.follow_new_tabs(&tab, &effects.links).await.map_err(after_action)?;
        Ok(effects)
    }

    /// Returns whether there were any.
    async fn follow_new_tabs(&mut self, opener: &Tab, links: &[String]) -> Result<bool> {
        let popups = opener.take_popups(self.call).await?;
        for popup in &popups {
            self.take(popup);
            drop(self.attach(popup).await);
            // A popup that its opener writes into never navigates.
            if popup
                .until(ANNOUNCE_MS as u32, |state| {
                    state.navigating || state.commits > 0 || state.failure.is_some()
                })
                .await?
            {
                popup.until(NAVIGATION_MS, |state| !state.navigating).await?;
                if let Err(error) = self.await_page(popup).await {
                    self.desk.drop_tab(popup.id());
                    popup.close().await;
                    return Err(error);
                }
            }
        }
        if let Some(link) = links.first() {
            match self.open_in_new_tab(&crate::base::link::parse(link)?).await {
                Err(error) if error.kind == Kind::Download => {
                    self.note(format!("Chrome began a download: {error}."))
                }
                opened => opened?,
            }
        }
        if let Some(current) = self.desk.tabs.last().filter(|current| **current != opener.id()) {
            self.note(format!(
                "A new tab {current} opened and is now current; the previous one is {}.",
                opener.id()
            ));
        }
        Ok(!popups.is_empty() || !links.is_empty())
    }
}

/// The agent must not take this for a failure of the action itself, and repeat it.
fn after_action(error: Error) -> Error {
    Error { message: format!("the action was done, but {}", error.message), ..error }
}
