//! [`Page`] in a background tab of Chrome.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::pace::{Ledger, LeftTab};
use super::page::{Action, Document, Millis, Page, Response, Target};
use super::{Site, SiteTool};
use crate::chrome::storage::SESSION;
use crate::chrome::{clock, host};
use crate::driver::input::Point;
use crate::driver::keyboard::Stroke;
use crate::driver::{Call, Script, Tab, load_error};
use crate::wire::tool::Run;
use crate::{Error, Kind, Result};

const SCRIPT: Script = Script(&["page/document.js", "page/activity.js", "page/site.js"]);
/// The most characters that are taken of a document or a response.
const LONGEST_TEXT: usize = 16_000_000;
const PARSE_MS: u32 = 15_000;
/// A page that changes all the time is looked at no more often than this.
const BETWEEN_LOOKS_MS: u32 = 100;
/// A page's state can change with no change to its document, so no wait is longer than this.
const LONGEST_BLIND_MS: Millis = 500;
/// A page can navigate in the middle of a look, and then once more.
const TRIES_PER_LOOK: u32 = 4;

thread_local! {
    static LEDGERS: RefCell<HashMap<&'static str, Ledger>> = RefCell::default();
}

impl<T: SiteTool> Run for T {
    async fn run(self, call: &Call) -> Result<T::Output> {
        self.read(&ChromePage::new(call)).await
    }
}

pub struct ChromePage<'c> {
    call: &'c Call,
    /// The tab is opened on first use, so that a refused call opens none.
    opened: OnceCell<(Tab, &'static Site)>,
    /// How many changes the document had made at the last look.
    changes: Cell<u64>,
}

impl<'c> ChromePage<'c> {
    pub fn new(call: &'c Call) -> Self {
        Self { call, opened: OnceCell::new(), changes: Cell::new(0) }
    }

    /// Goes on in a tab that an earlier call has kept.
    pub async fn in_tab(call: &'c Call, tab: Tab, site: &'static Site) -> Result<Self> {
        let page = Self::new(call);
        page.take(tab, site).await?;
        Ok(page)
    }

    async fn take(&self, tab: Tab, site: &'static Site) -> Result<()> {
        // A site that needs no responses is read without the debugger and its banner.
        if !site.requests.is_empty() {
            tab.record_exchanges().await?;
        }
        self.opened.get_or_init(|| (tab, site));
        Ok(())
    }

    pub fn tab(&self) -> Result<&Tab> {
        self.opened.get().map(|(tab, _)| tab).ok_or_else(|| Error::internal("no page has been opened"))
    }

    async fn look(&self, tab: &Tab, paths: &[&str]) -> Result<Document> {
        #[derive(Deserialize)]
        struct Shown {
            url: Url,
            html: String,
            changes: u64,
        }
        let top = tab.top();
        let Shown { url, html, changes } = top.call(SCRIPT, "siteDocument", json!([LONGEST_TEXT])).await?;
        self.changes.set(changes);
        let texts =
            if paths.is_empty() { Value::Null } else { top.call_main("copyState", json!([paths])).await? };
        let parsed =
            |text: &Value| serde_json::from_str(text.as_str().unwrap_or_default()).unwrap_or_default();
        let state = texts.as_array().into_iter().flatten().map(parsed).collect();
        let status = tab.state(|state| state.response.as_ref().map_or(0, |response| response.status));
        Ok(Document { url, status, html, state })
    }
}

/// Chrome shows a page of its own for an error with no body. Its status is all that the site said.
fn bare_status(tab: &Tab, error: Error) -> Result<Document> {
    match tab.state(|state| state.response.clone()).filter(|_| error.kind == Kind::Http) {
        Some(response) => Ok(Document {
            url: response.url,
            status: response.status,
            html: String::new(),
            state: Vec::new(),
        }),
        None => Err(error),
    }
}

impl Page for ChromePage<'_> {
    async fn open(&self, site: &'static Site, url: &Url) -> Result<()> {
        if self.opened.get().is_none() {
            self.take(Tab::open(self.call).await?, site).await?;
        }
        let tab = self.tab()?;
        tab.navigate(self.call, url).await.or_else(|error| bare_status(tab, error).map(drop))
    }

    async fn document(&self, paths: &[&str]) -> Result<Document> {
        let tab = self.tab()?;
        let mut tries = 0;
        loop {
            tab.until(PARSE_MS, |state| state.failure.is_some() || (state.parsed && !state.navigating))
                .await?;
            tab.admit_page(self.call).await?;
            // A navigation that was given up leaves the page as it was.
            let is_aborted =
                tab.state(|state| state.failure.as_ref().is_some_and(|(_, code)| code.ends_with("ABORTED")));
            if let Some(error) = load_error(tab).filter(|_| !is_aborted) {
                return bare_status(tab, error);
            }
            let commits = tab.state(|state| state.commits);
            let outcome = self.look(tab, paths).await;
            let was_disturbed = match &outcome {
                Ok(_) => tab.state(|state| state.commits != commits),
                Err(error) => error.kind == Kind::Browser,
            };
            tries += 1;
            if !was_disturbed || tries == TRIES_PER_LOOK {
                tab.admit_page(self.call).await?;
                return outcome;
            }
        }
    }

    async fn responses(&self) -> Result<Vec<Response>> {
        let Some((tab, site)) = self.opened.get() else { return Ok(Vec::new()) };
        let mut responses = Vec::new();
        for observed in tab.take_exchanges().into_iter().filter(|observed| site.records(&observed.url)) {
            let body = tab.recorded_body(&observed).await.unwrap_or_default();
            let mut response =
                Response::new(observed.url, observed.status, String::from_utf8_lossy(&body).into());
            response.request_body = observed.request_body;
            responses.push(response);
        }
        Ok(responses)
    }

    async fn get(&self, url: &Url) -> Result<Response> {
        #[derive(Deserialize)]
        struct Got {
            status: u16,
            body: String,
            is_redirect: bool,
        }
        let tab = self.tab()?;
        let got: Got = tab.top().call(SCRIPT, "siteGet", json!([url, LONGEST_TEXT])).await?;
        let mut response = Response::new(url.clone(), got.status, got.body);
        if got.is_redirect {
            // A page is not told where a redirect leads, but the extension is.
            response.location =
                clock::within(3_000, tab.when(|state| state.log.redirects.get(url).map(Url::to_string)))
                    .await;
        }
        Ok(response)
    }

    async fn act(&self, target: Target<'_>, action: Action<'_>) -> Result<bool> {
        let tab = self.tab()?;
        tab.attach().await?;
        let is_wheel = matches!(action, Action::Wheel(_));
        let point: Option<Point> = tab.top().call(SCRIPT, "siteAim", json!([target, is_wheel])).await?;
        let Some(point) = point else { return Ok(false) };
        match action {
            Action::Click => tab.click(point).await?,
            Action::Hover => tab.hover(point).await?,
            Action::Wheel(distance) => tab.wheel(point, 0.0, distance).await?,
            Action::Submit(text) => {
                tab.click(point).await?;
                tab.press(&Stroke::parse("Control+A")?).await?;
                tab.insert_text(text).await?;
                tab.press(&Stroke::parse("Enter")?).await?;
            }
        }
        Ok(true)
    }

    async fn changed(&self, limit: Millis) -> Result<()> {
        let (tab, earliest) = (self.tab()?, clock::Deadline::after(BETWEEN_LOOKS_MS));
        // The call also ends when the document goes away, and the next look reports any fault.
        let mutated =
            async { drop(tab.top().call::<Value>(SCRIPT, "nextChange", json!([self.changes.get()])).await) };
        let answered = tab.when(|state| state.has_replies().then_some(()));
        clock::within(limit.clamp(0, LONGEST_BLIND_MS) as u32, clock::either(answered, mutated)).await;
        clock::sleep(earliest.left_ms()).await;
        Ok(())
    }

    async fn sleep(&self, span: Millis) {
        clock::sleep(span.try_into().unwrap_or_default()).await;
    }

    fn now(&self) -> Millis {
        clock::now() as Millis
    }

    fn pace(&self) -> f64 {
        self.call.settings().site_pace.unwrap_or(1.0)
    }

    async fn ledger<T>(&self, site: &Site, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        let key = format!("ledger {}", site.id);
        let is_known = LEDGERS.with_borrow(|ledgers| ledgers.contains_key(site.id));
        let stored = if is_known { None } else { SESSION.get(&key).await? };
        Ok(LEDGERS.with_borrow_mut(|ledgers| {
            let ledger = ledgers.entry(site.id).or_insert_with(|| stored.unwrap_or_default());
            let result = change(ledger);
            SESSION.save(&key, ledger);
            result
        }))
    }

    async fn leave(&self) -> Result<LeftTab> {
        let tab = self.tab()?;
        let left = LeftTab { id: tab.id(), url: address_of(tab.id()).await.unwrap_or_default() };
        tab.leave_to_user().await;
        Ok(left)
    }

    async fn is_untouched(&self, tab: &LeftTab) -> bool {
        address_of(tab.id).await.is_some_and(|url| url == tab.url)
    }
}

/// A tab's address without its query, which the script of a challenge may change by itself.
async fn address_of(tab: i32) -> Option<String> {
    let found: Value = host::invoke("tabs.get", json!([tab])).await.ok()?;
    Some(found["url"].as_str()?.split(['?', '#']).next()?.into())
}
