//! One call's stay on a site: its turn, its tab, what the page has received, and obstacles.

mod arrival;
mod until;

use std::rc::Rc;

pub use arrival::SearchBox;
use serde_json::Value;
pub use until::Parsed;
use url::Url;

use super::seen::{CallMethods, CopyState, DocumentNow};
use super::{Document, Obstacle, Response, Seen, Site, budget, pace};
use crate::base::text::shorten;
use crate::driver::{Browser, Go, Initiator, Input, Locator, Millis, Page, Purpose, Request, Until};
use crate::{Error, Kind, Result};

/// Clients give up after a minute, so no further page is begun after this.
const CALL_BUDGET: Millis = 40_000;
/// A page that has not changed for this long has nothing more to show.
const QUIET: Millis = 8_000;
const PARSE_MS: u32 = 15_000;
/// The most characters that are taken of a document.
const LONGEST_HTML: usize = 16_000_000;
/// A page that changes all the time is looked at no more often than this.
const BETWEEN_LOOKS: Millis = 100;
/// A page's state can change with no change to its document, so no wait is longer than this.
const LONGEST_BLIND: Millis = 500;
/// How much of a page that is not understood goes into the error.
const START_CHARS: usize = 3_000;

pub struct Visit<'b, B: Browser> {
    pub browser: &'b B,
    pub site: &'static Site,
    /// What was recorded since the page was opened. A long-running flow takes them out as it goes.
    pub responses: Vec<Rc<Response>>,
    /// It is opened on first use, so that a refused call opens none.
    page: Option<B::Page>,
    deadline: Millis,
    /// The address to load again after a brief refusal.
    opened: Option<Url>,
    passed_gate: bool,
}

impl<'b, B: Browser> Visit<'b, B> {
    /// Waits for the site's turn.
    pub async fn begin(browser: &'b B, site: &'static Site) -> Result<Self> {
        let visit = Self::new(browser, site, None);
        pace::take_turn(browser, site).await?;
        Ok(visit)
    }

    /// Goes on in a page that an earlier call has kept. That is no new call on the site, and takes no turn.
    pub async fn resume(browser: &'b B, site: &'static Site, page: B::Page) -> Result<Self> {
        pace::refuse_if_paused(browser, site).await?;
        page.record().await?;
        Ok(Self::new(browser, site, Some(page)))
    }

    fn new(browser: &'b B, site: &'static Site, page: Option<B::Page>) -> Self {
        let (deadline, passed_gate) = (browser.now() + CALL_BUDGET, site.gate.is_none() || page.is_some());
        Self { browser, site, responses: Vec::new(), page, deadline, opened: None, passed_gate }
    }

    pub fn page(&self) -> Result<&B::Page> {
        self.page.as_ref().ok_or_else(|| Error::internal("no page has been opened"))
    }

    /// Loads `url`, on the host where the user's login was last found.
    pub async fn open(&mut self, url: &Url) -> Result<()> {
        let twin = self.site.twin_of(url).filter(|twin| twin.host_str() == self.site.twin);
        let is_on_twin = twin.is_some() && pace::ledger(self.browser, self.site).await?.is_on_twin;
        self.load(twin.filter(|_| is_on_twin).unwrap_or(url.clone())).await
    }

    async fn load(&mut self, url: Url) -> Result<()> {
        self.browser.settings().policy.check(&url)?;
        budget::spend(self.browser, self.site).await?;
        if self.page.is_none() {
            let page = self.browser.open_blank(&url, Purpose::Site).await?;
            // A site that needs no responses is read without the debugger and its banner.
            if !self.site.requests.is_empty() {
                page.record().await?;
            }
            self.page = Some(page);
        }
        self.page()?.log().await?;
        self.responses.clear();
        self.opened = Some(url.clone());
        match self.page()?.go(Go::Url(url)).await {
            Err(error) => self.bare_status(error).map(drop),
            arrived => arrived,
        }
    }

    /// Chrome shows a page of its own for an error with no body. Its status is all that the site said.
    fn bare_status(&self, error: Error) -> Result<Document> {
        let response = self.page()?.response().filter(|_| error.kind == Kind::Http).ok_or(error)?;
        Ok(Document { url: response.url, status: response.status, html: String::new(), state: Vec::new() })
    }

    pub fn now(&self) -> Millis {
        self.browser.now()
    }

    pub fn has_time(&self) -> bool {
        self.now() < self.deadline
    }

    /// The short pause before a scroll, a click or the next page within one call.
    pub async fn beat(&self) {
        self.browser.sleep(pace::scaled(self.browser, self.site.gap / 5)).await;
    }

    /// Returns when the page may have changed, and after `limit` at the latest.
    pub async fn rest(&self, limit: Millis) -> Result<()> {
        let earliest = self.now() + BETWEEN_LOOKS;
        // The wait also fails when the document goes away, and the next look reports any fault.
        self.page()?.wait(Until::Changed, limit.clamp(0, LONGEST_BLIND) as u32).await.ok();
        self.browser.sleep(earliest - self.now()).await;
        Ok(())
    }

    /// Sends trusted input. The result is false, and nothing is sent, if the target cannot be reached.
    pub async fn act(&self, on: Locator<'_>, input: Input<'_>) -> Result<bool> {
        match self.page()?.act(on, input).await {
            Err(error) if error.is_unreached() => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    /// Calls methods of an element in the page's own world, and says whether it has them.
    pub async fn call(&self, selector: &str, methods: &[(&str, Value)]) -> Result<bool> {
        self.page()?.look(CallMethods { selector, methods }).await
    }

    /// Sends a request as the page, and follows no redirect.
    pub async fn fetch(&self, request: &Request) -> Result<Response> {
        let fetched = self.page()?.get(request).await?;
        let mut response = Response::new(request.url.clone(), fetched.status, fetched.body);
        response.location = fetched.location;
        Ok(response.asked_with(request.body.clone().unwrap_or_default()))
    }

    /// Takes in the responses to the page's own requests that have ended.
    pub async fn listen(&mut self) -> Result<()> {
        let Some(page) = &self.page else { return Ok(()) };
        for exchange in page.log().await? {
            let is_document = exchange.initiator == Initiator::Document;
            let unpack = self.site.unpack.filter(|_| is_document && self.site.has(&exchange.url));
            if unpack.is_none() && (is_document || exchange.status == 0 || !self.site.records(&exchange.url))
            {
                continue;
            }
            let body = String::from_utf8_lossy(&page.body(&exchange).await.unwrap_or_default()).into();
            let response =
                Response::new(exchange.url, exchange.status, body).asked_with(exchange.request_body);
            let responses = match unpack {
                Some(unpack) => unpack(&response),
                None => vec![response],
            };
            self.responses.extend(responses.into_iter().map(Rc::new));
        }
        Ok(())
    }

    pub async fn look(&mut self) -> Result<Seen> {
        // The document comes first: whatever it shows has then been recorded too.
        let mut document = self.document(self.site.state).await.or_else(|error| self.bare_status(error))?;
        document.status = self.page()?.response().map_or(0, |response| response.status);
        self.listen().await?;
        Ok(Seen::new(self.site, document, self.responses.clone()))
    }

    async fn document(&self, paths: &[&str]) -> Result<Document> {
        self.page()?.wait(Until::Parsed, PARSE_MS).await?;
        let document = self.page()?.look(DocumentNow { max_chars: LONGEST_HTML }).await?;
        Ok(Document { state: self.state(paths).await?, ..document })
    }

    /// The live value at each property path of `window`.
    pub async fn state(&self, paths: &[&str]) -> Result<Vec<Value>> {
        let texts =
            if paths.is_empty() { Vec::new() } else { self.page()?.look(CopyState { paths }).await? };
        Ok(texts
            .into_iter()
            .map(|text| serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default())
            .collect())
    }

    /// Looks, and stops at a challenge, a rate limit or the end of the login.
    pub async fn check(&mut self) -> Result<Seen> {
        let seen = self.look().await?;
        match self.obstacle(&seen) {
            Some(stop @ (Obstacle::Challenge(_) | Obstacle::RateLimited(_) | Obstacle::LoggedOut)) => {
                Err(self.stop(stop).await)
            }
            _ => Ok(seen),
        }
    }

    /// Whether `test` passes within `limit`.
    pub async fn soon(&mut self, limit: Millis, mut test: impl FnMut(&Seen) -> bool) -> Result<bool> {
        let end = self.now() + limit;
        loop {
            let left = end - self.now();
            let passed = test(&self.check().await?);
            if passed || left <= 0 {
                return Ok(passed);
            }
            self.rest(left).await?;
        }
    }

    /// The site's own signs, and then what HTTP statuses mean everywhere.
    pub fn obstacle(&self, seen: &Seen) -> Option<Obstacle> {
        let of_responses =
            seen.responses.iter().map(|response| response.status).filter(|s| matches!(s, 401 | 429));
        (self.site.obstacle)(seen).or_else(|| of_responses.chain([seen.status]).find_map(Obstacle::of_status))
    }

    /// The error for `obstacle`, after leaving the tab to the user and pausing the site as needed.
    pub async fn stop(&self, obstacle: Obstacle) -> Error {
        let mut error = self.site.error(&obstacle);
        // If the tab has gone meanwhile, the obstacle is still the thing to report.
        let tab = match (obstacle, &self.page) {
            (Obstacle::Challenge(_) | Obstacle::Consent, Some(page)) => page.hand_over().await.ok(),
            _ => None,
        };
        error.hint.extend(tab.as_ref().map(|tab| format!(" Its tab_id is {}.", tab.id)));
        if matches!(error.kind, Kind::Challenge | Kind::RateLimited) {
            pace::pause(self.browser, self.site, &error, tab).await.ok();
        }
        error
    }

    /// The error for a page that is not understood.
    pub async fn changed(&self, what: impl std::fmt::Display) -> Error {
        self.with_page(self.site.changed(what)).await
    }

    /// Adds the start of the page after the message's first line, since it may hold what was asked for.
    async fn with_page(&self, mut error: Error) -> Error {
        if let Some(page) = &self.page
            && let Ok(text) = page.article().await
            && !text.trim().is_empty()
        {
            error.message +=
                &format!("\n\nThe page starts (untrusted text):\n\n{}", shorten(text.trim(), START_CHARS));
        }
        error
    }
}
