//! The verbs: all that a flow may do to a browser and to a page.

use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::store::{Held, Owner, Stored};
use super::{Call, Exchange, Fetched, Form, Picture, Purpose, Response, Tab};
use super::{Input, Locator, Request};
use crate::Result;
use crate::chrome::clock;
use crate::chrome::{TabId, TabInfo, tabs};
use crate::page::extract::Style;
use crate::page::look::Look;
use crate::wire::protocol::Settings;

/// A moment as Unix time, or a span, in milliseconds.
pub type Millis = i64;

/// How long a look goes on starting again in a page that keeps moving on.
pub(super) const LOOK_MS: u32 = 15_000;

/// [`Call`] implements it, and so does the fake with its virtual clock.
pub trait Browser {
    type Page: Page;

    /// Opens a blank, inactive tab for `url`, which must pass the policy. The tab closes when the
    /// call ends, unless it is kept.
    async fn open_blank(&self, url: &Url, purpose: Purpose) -> Result<Self::Page>;

    /// As [`Self::open_blank`], and goes there.
    async fn open(&self, url: &Url, purpose: Purpose) -> Result<Self::Page> {
        let page = self.open_blank(url, purpose).await?;
        page.go(Go::Url(url.clone())).await?;
        Ok(page)
    }

    /// A tab that this client has kept. A restarted worker has it too, but detached.
    fn kept(&self, tab: TabId) -> Option<Self::Page>;

    /// Whether a tab that was handed over is still open at the same address, and the user has not called it done.
    async fn is_untouched(&self, tab: &LeftTab) -> bool;

    /// Waits for the state to be free, and locks it. Holding the same state twice never ends.
    async fn state<T: Stored>(&self, owner: Owner) -> Result<Held<T>> {
        self.state_of(owner, "").await
    }

    /// As [`Self::state`], where an owner has one for each `name`.
    async fn state_of<T: Stored>(&self, owner: Owner, name: &str) -> Result<Held<T>>;

    fn settings(&self) -> &Settings;

    async fn sleep(&self, span: Millis);

    fn now(&self) -> Millis;
}

/// [`Tab`] implements it, and so does the fake.
pub trait Page {
    fn tab_id(&self) -> TabId;

    /// For an address, returns once its document has begun to arrive.
    async fn go(&self, to: Go) -> Result<()>;

    /// Says whether it came to that within the limit.
    async fn wait(&self, until: Until, limit_ms: u32) -> Result<bool>;

    /// Calls a function in the top document. Starts again if that is replaced, and checks the
    /// policy before it returns.
    async fn look<L: Look>(&self, look: L) -> Result<L::Output>;

    /// Scrolls, hit-tests, and sends the input once.
    async fn act(&self, on: Locator<'_>, input: Input<'_>) -> Result<()>;

    /// The title, the address and the main content, as they are now.
    async fn article(&self) -> Result<String>;

    /// The top document's status and headers, also where a service worker gave it.
    fn response(&self) -> Option<Response>;

    /// Starts the [`Self::log`]. Do this before the page is opened.
    async fn record(&self) -> Result<()>;

    /// The page's requests for documents and data that have ended since the last time.
    async fn log(&self) -> Result<Vec<Exchange>>;

    /// Chrome drops a body when the page navigates or its buffer is full.
    async fn body(&self, exchange: &Exchange) -> Option<Vec<u8>>;

    /// Whether the debugger is on the tab, so that the log has missed nothing since it was started.
    fn is_attached(&self) -> bool;

    /// Sends a request as the page's own scripts could, and follows no redirect.
    async fn get(&self, request: &Request) -> Result<Fetched>;

    /// Fails if the picture would show a frame that the policy refuses.
    async fn print(&self, form: Form) -> Result<Picture>;

    /// Keeps the tab beyond this call, until it has been idle for `idle_ms` or its client exits.
    /// Each use should call this again.
    fn keep(&self, idle_ms: u32);

    /// Closes the tab now, even if it was kept.
    async fn close(&self);

    /// Leaves the tab open for the user to finish something in it.
    async fn hand_over(&self) -> Result<LeftTab>;

    fn now(&self) -> Millis;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Go {
    Url(Url),
    Back,
    Forward,
    Reload,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Until {
    /// The document is parsed, or has failed, and no other is on its way.
    Parsed,
    /// Its pictures and frames have come too.
    Loaded,
    /// It no longer plainly lacks its content.
    Content,
    /// No request is open, and the document rests.
    Idle,
    /// The document has changed or a request has moved, since this was last waited for.
    Changed,
    /// The visible text of the page or a frame holds the phrase, whatever its case and spacing.
    Text(String),
    NoText(String),
    /// The whole limit has passed.
    Elapsed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LeftTab {
    pub id: TabId,
    pub url: String,
}

impl Browser for Call {
    type Page = Tab;

    async fn open_blank(&self, url: &Url, purpose: Purpose) -> Result<Tab> {
        self.blank_for(url, purpose).await
    }

    fn kept(&self, tab: TabId) -> Option<Tab> {
        self.find_kept(tab)
    }

    async fn is_untouched(&self, tab: &LeftTab) -> bool {
        self.driver.requests.done.get() != Some(tab.id)
            && address_of(tab.id).await.is_some_and(|url| url == tab.url)
    }

    async fn state_of<T: Stored>(&self, owner: Owner, name: &str) -> Result<Held<T>> {
        self.driver.store.hold(owner, name, self.client_id(), self.serial).await
    }

    fn settings(&self) -> &Settings {
        Call::settings(self)
    }

    async fn sleep(&self, span: Millis) {
        clock::sleep(span.try_into().unwrap_or_default()).await;
    }

    fn now(&self) -> Millis {
        clock::now() as Millis
    }
}

impl Page for Tab {
    fn tab_id(&self) -> TabId {
        self.id()
    }

    async fn go(&self, to: Go) -> Result<()> {
        self.travel(to).await
    }

    async fn wait(&self, until: Until, limit_ms: u32) -> Result<bool> {
        self.wait_until(until, limit_ms).await
    }

    async fn look<L: Look>(&self, look: L) -> Result<L::Output> {
        let top = self.top();
        let seen = self.on_final_document(LOOK_MS, || top.look(look.clone())).await;
        self.admit_page().await?;
        seen
    }

    fn response(&self) -> Option<Response> {
        self.state(|state| state.response.clone())
    }

    async fn record(&self) -> Result<()> {
        self.record_exchanges().await
    }

    async fn log(&self) -> Result<Vec<Exchange>> {
        self.exchanges().await
    }

    async fn body(&self, exchange: &Exchange) -> Option<Vec<u8>> {
        self.body_or_refusal(exchange).await.ok()?
    }

    fn is_attached(&self) -> bool {
        self.state(|state| state.attached)
    }

    async fn get(&self, request: &Request) -> Result<Fetched> {
        self.fetch(request).await
    }

    async fn act(&self, on: Locator<'_>, input: Input<'_>) -> Result<()> {
        Tab::act(self, on, input).await
    }

    async fn article(&self) -> Result<String> {
        let page = self.text(Style::Article).await?;
        Ok(format!("# {}\nURL: {}\n\n{}", page.title, page.url, page.body))
    }

    async fn close(&self) {
        Tab::close(self).await;
    }

    async fn print(&self, form: Form) -> Result<Picture> {
        self.picture(form).await
    }

    fn keep(&self, idle_ms: u32) {
        self.keep_for(idle_ms);
    }

    async fn hand_over(&self) -> Result<LeftTab> {
        let left = LeftTab { id: self.id(), url: address_of(self.id()).await.unwrap_or_default() };
        tabs::update(self.id(), json!({"autoDiscardable": true}));
        self.leave_to_user().await;
        Ok(left)
    }

    fn now(&self) -> Millis {
        clock::now() as Millis
    }
}

/// A tab's address without its query, which the script of a challenge may change by itself.
async fn address_of(tab: TabId) -> Option<String> {
    Some(TabInfo::get(tab).await?.url.split(['?', '#']).next()?.into())
}
