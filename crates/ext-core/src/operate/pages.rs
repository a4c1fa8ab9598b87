//! Which tab is current and what it shows: opening, history, switching, dialogs and waiting.

use serde_json::json;
use url::Url;

use super::Operator;
use super::render::quote;
use super::view::describe;
use crate::base::link;
use crate::base::text::shorten;
use crate::driver::effects::Watch;
use crate::driver::{Browser, Cdp, Dialog, Go, Page, Purpose, Script, Tab, TabId, TabInfo, Until};
use crate::page::look::looks;
use crate::{Error, Kind, Result};

/// Outlasts any call, so that a tab cannot turn idle during one.
const BUSY_MS: u32 = 300_000;
const LOAD_MS: u32 = 20_000;
/// A page that does not answer within this time is stuck, or stopped by a dialog.
const ANSWER_MS: u32 = 3_000;

/// How long Chrome gets to tell that a tab in which a load failed has closed.
const CLOSING_MS: u32 = 1_000;

looks! { in Script::ACTING;
    struct RemoveForeignFrames = removeForeignFrames -> ();
}

async fn is_stuck(tab: &Tab) -> bool {
    matches!(tab.race(ANSWER_MS, describe(&tab.top())).await, Ok(None))
}

impl Operator<'_> {
    /// The current tab, ready for input.
    pub async fn tab(&mut self) -> Result<Tab> {
        let tab = self.current()?;
        self.state.kept_page = None;
        self.attach(&tab).await?;
        Ok(tab)
    }

    /// The current tab, which may be detached.
    pub(super) fn current(&mut self) -> Result<Tab> {
        let none = || Error::new(Kind::NoPage, "no page is open", "Call browser_snapshot with a url first.");
        let id = *self.state.tabs.last().ok_or_else(none)?;
        self.call.need_tab_back(id)?;
        let Some(tab) = self.living(id) else {
            self.state.drop_tab(id);
            let message = "the current tab was closed, or was released after being idle; nothing was done";
            return Err(Error::new(Kind::TabClosed, message, "Call browser_snapshot to go on."));
        };
        self.take(&tab);
        if tab.update(|state| std::mem::take(&mut state.cancelled_by_user)) {
            self.note("The user had cancelled Chrome's debugging banner. The debugger is attached again.");
        }
        Ok(tab)
    }

    pub fn shows_dialog(&self) -> bool {
        self.state
            .tabs
            .last()
            .and_then(|id| self.living(*id))
            .is_some_and(|tab| tab.state(|state| state.dialog.is_some()))
    }

    pub(super) fn living(&self, id: TabId) -> Option<Tab> {
        self.call.kept(id).filter(|tab| !tab.state(|state| state.closed || state.crashed))
    }

    /// Makes a tab the current one.
    pub(super) fn take(&mut self, tab: &Tab) {
        Page::keep(tab, BUSY_MS);
        tab.update(|state| state.holds_dialogs = true);
        self.state.make_current(tab.id());
    }

    pub(super) async fn attach(&mut self, tab: &Tab) -> Result<()> {
        if tab.state(|state| state.attached) {
            return Ok(());
        }
        // Attaching anew would give up the only session that can answer a dialog.
        if tab.state(|state| state.dialog.is_some()) {
            return tab.until(ANSWER_MS, |_| false).await.map(drop);
        }
        if TabInfo::get(tab.id()).await.is_some_and(|info| info.discarded) {
            self.note("Chrome had discarded the tab, so it was loaded again.");
            let commits = tab.state(|state| state.commits);
            tab.go(Go::Reload).await?;
            tab.until(LOAD_MS, |state| state.commits > commits && state.parsed).await?;
        }
        // Another extension's frame may not have loaded yet, and would then throw the debugger out again.
        let top = tab.top();
        let clear = || top.look(RemoveForeignFrames);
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

    /// A new worker has missed the event of a dialog that is open, but the page shows it by standing still.
    pub(super) async fn recover_dialog(&mut self) {
        let Some(tab) = self.state.tabs.last().and_then(|id| self.living(*id)) else { return };
        let known = self.state.dialog.take();
        if (known.is_some() || !tab.is_borrowed())
            && !tab.state(|state| state.attached)
            && is_stuck(&tab).await
        {
            let unknown = || {
                ["page", "(its text is not known, and a stuck script would look the same)", ""]
                    .map(String::from)
            };
            let [kind, message, default_prompt] = known.unwrap_or_else(unknown);
            tab.update(|state| state.dialog = Some(Dialog { kind, message, default_prompt }));
        }
    }

    /// Shows an address in the current tab, unless it is there already. A user's tab is never sent away.
    pub async fn open(&mut self, address: &str) -> Result<()> {
        let url = link::parse(address)?;
        if let Some(rest) = link::left_out(address) {
            self.note(format!("Only the link was opened, without {}.", quote(&shorten(&rest, 200))));
        }
        let tab = match self.current() {
            Ok(tab) if tab.state(|state| state.url.as_ref() == Some(&url) && !state.shows_error_page()) => {
                let is_lost = tab.state(|state| state.dialog.is_some() && !state.attached);
                if tab.is_borrowed() || !(is_lost || is_stuck(&tab).await) {
                    self.note("This address was open already, so it was not loaded again; the step reload does that.");
                    return Ok(());
                }
                // The same address would load in the process that is stuck.
                self.note("The page did not respond, so it was loaded afresh.");
                self.state.drop_tab(tab.id());
                tab.close().await;
                return self.open_in_new_tab(&url).await;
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
            // If it cannot be answered, leaving the page closes it.
            drop(tab.send(Cdp::HandleDialog, json!({"accept": false})).await);
            self.note(format!("Dismissed the open {} dialog.", dialog.kind));
        }
        let Err(error) = self.load(&tab, &url).await else { return Ok(()) };
        // A popup that was refused may still be closing, and Chrome says so only afterwards.
        if error.kind == Kind::Browser || tab.state(|state| state.is_popup) {
            drop(tab.until(CLOSING_MS, |state| state.closed).await);
            if tab.state(|state| state.closed) {
                self.state.drop_tab(tab.id());
                self.note("The previous tab had been closed.");
                return self.open_in_new_tab(&url).await;
            }
        }
        Err(error)
    }

    pub(super) async fn open_in_new_tab(&mut self, url: &Url) -> Result<()> {
        let tab = self.call.open_blank(url, Purpose::Work).await?;
        self.take(&tab);
        let loaded = self.load(&tab, url).await;
        if tab.state(|state| state.commits == 0 && (loaded.is_err() || state.failure.is_some())) {
            self.state.drop_tab(tab.id());
            tab.close().await;
        }
        loaded
    }

    async fn load(&mut self, tab: &Tab, url: &Url) -> Result<()> {
        // An error page may refuse the debugger, and the new page is attached to in any case.
        drop(self.attach(tab).await);
        match tab.go(Go::Url(url.clone())).await {
            Err(error) if error.kind == Kind::DialogOpen => Ok(()),
            Err(error) if error.kind == Kind::Download && self.call.has_downloads() => Ok(()),
            Err(error) => Err(error),
            Ok(()) => self.await_page(tab).await,
        }
    }

    /// Waits for a new document to have its content.
    pub(super) async fn await_page(&mut self, tab: &Tab) -> Result<()> {
        match tab.wait(Until::Content, LOAD_MS).await {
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
            if error.kind == Kind::UserHasTab {
                return Err(error);
            }
            if error.kind == Kind::TabClosed {
                self.note("The previous tab had been closed.");
                continue;
            }
            return match self.state.last_url.take() {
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
        let tab = self.call.borrow(TabInfo::of_user().await?.ok_or_else(none)?.id).await?;
        self.take(&tab);
        self.note("This is the user's own tab.");
        Ok(())
    }

    /// Makes a listed tab the current one, without bringing it to the front.
    pub(super) async fn switch_to(&mut self, id: TabId) -> Result<()> {
        let listed = TabInfo::list(self.call).await?.into_iter().find(|info| info.id == id);
        let info = listed.ok_or_else(|| {
            Error::invalid(format!("there is no tab {id}"), "Use a tab_id from browser_tabs.")
        })?;
        self.take(&self.call.borrow(info.id).await?);
        self.note(format!("Switched to tab {id}."));
        Ok(())
    }

    pub(super) async fn close_tab(&mut self, id: Option<TabId>) -> Result<()> {
        let id = id.map_or_else(|| self.current().map(|tab| tab.id()), Ok)?;
        let ours = self.living(id).filter(|tab| !tab.is_borrowed() && self.state.tabs.contains(&id));
        let refusal = || {
            Error::invalid(
                format!("tab {id} was not opened by these tools, so it stays open"),
                "Ask the user to close it.",
            )
        };
        ours.ok_or_else(refusal)?.close().await;
        self.state.drop_tab(id);
        self.state.last_url = None;
        self.note(format!("Closed tab {id}."));
        Ok(())
    }

    pub(super) async fn travel(&mut self, to: Go) -> Result<()> {
        let done = match to {
            Go::Back => "Went back.",
            Go::Forward => "Went forward.",
            _ => "Reloaded.",
        };
        let tab = self.tab().await?;
        let watch = Watch::over(&tab, Vec::new()).await?.expecting_navigation();
        let sent = tab.go(to).await;
        self.conclude(watch, sent, done.into()).await.map(drop)
    }

    /// The size holds for as long as the debugger is on the tab.
    pub(super) async fn resize(&mut self, width: u32, height: u32) -> Result<()> {
        let tab = self.tab().await?;
        let watch = Watch::over(&tab, self.all_frames(&tab).await?).await?;
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 0, "mobile": false});
        let sent = tab.send(Cdp::EmulateSize, size).await;
        self.state.picture = None;
        self.conclude(watch, sent, format!("The viewport is {width}x{height}.")).await.map(drop)
    }

    pub(super) async fn answer_dialog(&mut self, accept: bool, text: Option<&str>) -> Result<()> {
        let tab = self.current()?;
        let Some(dialog) = tab.update(|state| state.dialog.take()) else {
            self.note("No dialog was open, so nothing was answered.");
            return Ok(());
        };
        let mut watch = Watch::over(&tab, Vec::new()).await?;
        let sent = tab
            .send(
                Cdp::HandleDialog,
                json!({"accept": accept, "promptText": text.unwrap_or(&dialog.default_prompt)}),
            )
            .await;
        if !tab.state(|state| state.attached) {
            sent.clone().map_err(|_| {
                let message = format!(
                    "the extension was restarted under the {} dialog, and can no longer answer it",
                    dialog.kind
                );
                Error::new(Kind::DebuggerDetached, message, "Open the address again with browser_snapshot.")
            })?;
            drop(self.attach(&tab).await);
        }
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
    pub(super) async fn wait_for(&mut self, phrase: &str, gone: bool, ms: u32) -> Result<()> {
        let (until, fate) =
            if gone { (Until::NoText(phrase.into()), "gone") } else { (Until::Text(phrase.into()), "there") };
        self.call.stage("Waiting for text");
        if !self.tab().await?.wait(until, ms).await? {
            let message = format!("the text {phrase:?} was not {fate} within {ms} ms");
            return Err(Error::new(Kind::Timeout, message, "See what the page shows instead."));
        }
        self.note(format!("The text {phrase:?} is {fate}."));
        Ok(())
    }
}
