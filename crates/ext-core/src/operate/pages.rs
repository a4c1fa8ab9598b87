//! Which tab is current and what it shows: opening, history, switching, dialogs and waiting.

use serde_json::{Value, json};
use url::Url;

use super::effects::Watch;
use super::{Operator, SCRIPT};
use crate::base::link;
use crate::chrome::clock::Deadline;
use crate::chrome::{Cdp, host};
use crate::driver::settle;
use crate::driver::{Tab, TabId, TabInfo};
use crate::page::analysis::Job;
use crate::page::extract::{Embeds, Style};
use crate::page::reading::Reading;
use crate::{Error, Kind, Result};

/// Outlasts any call, so that a tab cannot turn idle during one.
const BUSY_MS: u32 = 300_000;
const WAIT_POLL_MS: u32 = 100;

impl Operator<'_> {
    /// The current tab, ready for input.
    pub async fn tab(&mut self) -> Result<Tab> {
        let tab = self.current()?;
        self.desk.listing = None;
        self.attach(&tab).await?;
        Ok(tab)
    }

    /// The current tab, which may be detached.
    pub(super) fn current(&mut self) -> Result<Tab> {
        let none = || Error::new(Kind::NoPage, "no page is open", "Call browser_snapshot with a url first.");
        let id = *self.desk.tabs.last().ok_or_else(none)?;
        let Some(tab) = self.living(id) else {
            self.desk.drop_tab(id);
            let message = "the current tab was closed, or was released after being idle; nothing was done";
            return Err(Error::new(Kind::TabClosed, message, "Call browser_snapshot to go on."));
        };
        self.take(&tab);
        if tab.update(|state| std::mem::take(&mut state.cancelled_by_user)) {
            self.note("The user had cancelled Chrome's debugging banner. The debugger is attached again.");
        }
        Ok(tab)
    }

    pub(super) fn living(&self, id: TabId) -> Option<Tab> {
        Tab::kept(self.call, id).filter(|tab| !tab.state(|state| state.closed || state.crashed))
    }

    /// Makes a tab the current one.
    pub(super) fn take(&mut self, tab: &Tab) {
        tab.keep(BUSY_MS);
        tab.update(|state| state.holds_dialogs = true);
        self.desk.make_current(tab.id());
    }

    pub(super) async fn attach(&mut self, tab: &Tab) -> Result<()> {
        if tab.state(|state| state.attached) {
            return Ok(());
        }
        if TabInfo::get(tab.id()).await.is_some_and(|info| info.discarded) {
            self.note("Chrome had discarded the tab, so it was loaded again.");
            let commits = tab.state(|state| state.commits);
            host::command("tabs.reload", json!([tab.id()])).await?;
            tab.until(settle::SETTLE_MS, |state| state.commits > commits && state.parsed).await?;
        }
        // Another extension's frame may not have loaded yet, and would then throw the debugger out again.
        let top = tab.top();
        let clear = || top.call::<()>(SCRIPT, "removeForeignFrames", json!([]));
        if tab.update(|state| std::mem::take(&mut state.thrown_out)) {
            drop(clear().await);
        }
        match tab.attach().await {
            Err(error)
                if error.kind == Kind::DebuggerDetached && !tab.state(|state| state.cancelled_by_user) =>
            {
                clear().await.map_err(|_| error)?;
                tab.attach().await
            }
            attached => attached,
        }
    }

    /// Shows an address in the current tab, unless it is there already. A user's tab is never sent away.
    pub async fn open(&mut self, address: &str) -> Result<()> {
        let url = link::parse(address)?;
        let tab = match self.current() {
            Ok(tab) if tab.state(|state| state.url.as_ref() == Some(&url) && !state.shows_error_page()) => {
                return Ok(());
            }
            Ok(tab) if !tab.is_borrowed() => tab,
            Err(error) if error.kind == Kind::TabClosed => {
                self.note("The previous tab had been closed.");
                return self.open_in_new_tab(&url).await;
            }
            _ => return self.open_in_new_tab(&url).await,
        };
        // Opening an address is the way out of a dialog, too.
        if let Some(dialog) = tab.update(|state| state.dialog.take()) {
            tab.send(Cdp::HandleDialog, json!({"accept": false})).await?;
            self.note(format!("Dismissed the open {} dialog.", dialog.kind));
        }
        self.load(&tab, &url).await
    }

    pub async fn open_in_new_tab(&mut self, url: &Url) -> Result<()> {
        self.call.admit(url).await?;
        let tab = Tab::open_for_work(self.call).await?;
        tab.trust(url);
        self.take(&tab);
        let loaded = self.load(&tab, url).await;
        if loaded.is_err() && tab.state(|state| state.commits == 0) {
            self.desk.drop_tab(tab.id());
            tab.close().await;
        }
        loaded
    }

    async fn load(&mut self, tab: &Tab, url: &Url) -> Result<()> {
        // An error page may refuse the debugger, and the new page is attached to in any case.
        drop(self.attach(tab).await);
        match tab.navigate(self.call, url).await {
            Err(error) if error.kind == Kind::DialogOpen => Ok(()),
            Err(error) => Err(error),
            Ok(()) => self.await_page(tab).await,
        }
    }

    /// Waits for a new document to have its content.
    pub(super) async fn await_page(&mut self, tab: &Tab) -> Result<()> {
        match settle::await_page(self.call, tab).await {
            Ok(true) => {}
            Ok(false) => self.note("The page is still loading."),
            Err(error) if error.kind == Kind::DialogOpen => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// For a snapshot with no address: the current tab, its page again if it was lost, or the user's.
    pub async fn resume(&mut self) -> Result<()> {
        while let Err(error) = self.current() {
            if error.kind == Kind::TabClosed {
                self.note("The previous tab had been closed.");
                continue;
            }
            return match self.desk.last_url.take() {
                Some(url) => {
                    self.note("Its page was opened again.");
                    self.open(&url).await
                }
                None => self.adopt_user_tab().await,
            };
        }
        Ok(())
    }

    pub async fn adopt_user_tab(&mut self) -> Result<()> {
        let none =
            || Error::new(Kind::NoPage, "the user has no tab open", "Pass the url of the page to open.");
        let tab = Tab::borrow(self.call, &TabInfo::of_user().await?.ok_or_else(none)?).await?;
        self.take(&tab);
        self.note("This is the user's own tab.");
        Ok(())
    }

    /// Makes a listed tab the current one, without bringing it to the front.
    pub async fn switch_to(&mut self, id: TabId) -> Result<()> {
        let listed = TabInfo::list(self.call).await?.into_iter().find(|info| info.id == id);
        let info = listed.ok_or_else(|| {
            Error::invalid(format!("there is no tab {id}"), "Use a tab_id from browser_tabs.")
        })?;
        self.take(&Tab::borrow(self.call, &info).await?);
        self.note(format!("Switched to tab {id}."));
        Ok(())
    }

    pub async fn close_tab(&mut self, id: Option<TabId>) -> Result<()> {
        let id = id.map_or_else(|| self.current().map(|tab| tab.id()), Ok)?;
        let ours = self.living(id).filter(|tab| !tab.is_borrowed() && self.desk.tabs.contains(&id));
        let refusal = || {
            Error::invalid(
                format!("tab {id} was not opened by these tools, so it stays open"),
                "Ask the user to close it.",
            )
        };
        ours.ok_or_else(refusal)?.close().await;
        self.desk.drop_tab(id);
        self.desk.last_url = None;
        self.note(format!("Closed tab {id}."));
        Ok(())
    }

    /// Goes back (-1) or forward (1) in the tab's history.
    pub async fn travel(&mut self, by: i64) -> Result<()> {
        let (tab, way) = (self.tab().await?, if by < 0 { "back" } else { "forward" });
        let history: Value = tab.query(Cdp::History, json!({})).await?;
        let index = history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + by).ok());
        let entry = index.map_or(&Value::Null, |index| &history["entries"][index]);
        let Some(url) = entry["url"].as_str().filter(|url| url.starts_with("http")) else {
            return Err(Error::new(
                Kind::NoEffect,
                format!("there is no page to go {way} to"),
                "Open an address with browser_snapshot.",
            ));
        };
        tab.admit(self.call, &link::parse(url)?).await?;
        let watch = Watch::new(self.call, &tab).await?.expecting_navigation();
        let sent = tab.send(Cdp::GoToHistoryEntry, json!({"entryId": entry["id"]})).await;
        self.conclude(watch, sent, format!("Went {way}.")).await.map(drop)
    }

    pub async fn reload(&mut self) -> Result<()> {
        let tab = self.tab().await?;
        let watch = Watch::new(self.call, &tab).await?.expecting_navigation();
        let sent = host::command("tabs.reload", json!([tab.id()])).await;
        self.conclude(watch, sent, "Reloaded.".into()).await.map(drop)
    }

    pub async fn answer_dialog(&mut self, accept: bool, text: Option<&str>) -> Result<()> {
        let tab = self.current()?;
        let Some(dialog) = tab.update(|state| state.dialog.take()) else {
            self.note("No dialog was open, so nothing was answered.");
            return Ok(());
        };
        let mut watch = Watch::new(self.call, &tab).await?;
        let sent = tab
            .send(
                Cdp::HandleDialog,
                json!({"accept": accept, "promptText": text.unwrap_or(&dialog.default_prompt)}),
            )
            .await;
        if accept && dialog.kind == "beforeunload" {
            watch = watch.expecting_navigation();
        } else {
            // The page may be leaving already, or be showing its next dialog.
            drop(watch.look_at(vec![tab.top()]).await);
        }
        let done = format!("{} the {} dialog.", if accept { "Accepted" } else { "Dismissed" }, dialog.kind);
        self.conclude(watch, sent, done).await.map(drop)
    }

    /// Waits until the visible text of the page or a frame holds a phrase, or until none does.
    pub async fn wait_for(&mut self, phrase: &str, gone: bool, ms: u32) -> Result<()> {
        let (tab, deadline) = (self.tab().await?, Deadline::after(ms));
        let (wanted, fate) = (super::render::fold(phrase), if gone { "gone" } else { "there" });
        self.call.stage("Waiting for text");
        loop {
            match self.shows_text(&tab, &wanted).await {
                Ok(shown) if shown != gone => break,
                // A page that is being replaced shows nothing yet.
                Err(error) if error.kind != Kind::Browser => return Err(error),
                _ if deadline.passed() => {
                    let message = format!("the text {phrase:?} was not {fate} within {ms} ms");
                    return Err(Error::new(
                        Kind::Timeout,
                        message,
                        "Take a browser_snapshot to see what the page shows.",
                    ));
                }
                _ => drop(tab.until(WAIT_POLL_MS, |_| false).await?),
            }
        }
        self.note(format!("The text {phrase:?} is {fate}."));
        Ok(())
    }

    async fn shows_text(&self, tab: &Tab, wanted: &str) -> Result<bool> {
        let job = Job::Read { style: Style::Text, embeds: Embeds::new() };
        for framed in tab.frames(self.call).await?.0 {
            let (reading, _): (Reading, _) = framed.analyse("recordReading", json!([]), &job).await?;
            if super::render::fold(&reading.extracted.body).contains(wanted) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
