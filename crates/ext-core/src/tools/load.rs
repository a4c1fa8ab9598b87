//! The step under `open` and `browser_fetch`: one whole page, read as `browser_read` reads it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::base::link;
use crate::chrome::{Response, clock};
use crate::driver::settle;
use crate::driver::{Call, Script, Tab};
use crate::page::extract::Style;
use crate::read::cut_to_limit;
use crate::wire::tool::{Effect, Record, Run, Tool};
use crate::{Error, Kind, Result};

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE_MS: u32 = 500;
/// A server that asks for a longer pause is not waited for.
const LONGEST_PAUSE_MS: u32 = 15_000;

/// Loads a page for another tool.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Load {
    pub url: String,
    /// Markdown with every link, in place of plain text.
    pub links: bool,
    pub html: bool,
    pub screenshot: bool,
    /// Try again after a fault that may pass, and leave a bot check open for the user.
    pub insist: bool,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Loaded {
    pub url: String,
    pub status: Option<u16>,
    pub title: String,
    pub text: String,
    /// Whether the page is HTML, and not a PDF or text file.
    pub is_html: bool,
    pub html: Option<String>,
    /// A JPEG, in base64.
    pub screenshot: Option<String>,
    pub warnings: Vec<String>,
    /// Why there is no content. The status still tells what the server said.
    #[schemars(skip)]
    pub failure: Option<Error>,
}

impl Tool for Load {
    const NAME: &str = "load_page";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Loaded>;
}

impl Run for Load {
    async fn run(self, call: &Call) -> Result<Record<Loaded>> {
        let url = link::parse(&self.url)?;
        call.admit(&url).await?;
        let mut attempt = 1;
        loop {
            let tab = Tab::open(call).await?;
            tab.trust(&url);
            let outcome = self.read(call, &tab, &url).await;
            let response = tab.state(|state| state.response.clone());
            let status = response.as_ref().map(|response| response.status);
            let mut error = match outcome {
                Ok(page) => return Ok(Record(Loaded { status, ..page })),
                Err(error) => error,
            };
            let pause = pause_ms(&error, response.as_ref(), attempt);
            if let Some(ms) = pause.filter(|ms| self.insist && attempt < ATTEMPTS && *ms <= LONGEST_PAUSE_MS)
            {
                tab.close().await;
                call.stage("Waiting to try again");
                clock::sleep(ms).await;
                attempt += 1;
                continue;
            }
            if let Some(ms) = pause.filter(|ms| *ms > LONGEST_PAUSE_MS) {
                error.hint = format!("The site asks for a pause. Call again in {} s.", ms / 1000);
            }
            if self.insist && error.kind == Kind::Challenge {
                tab.leave_to_user().await;
                error.hint =
                    "Its tab is left open in Chrome. Ask the user to pass the check there, then call again."
                        .into();
            }
            return Ok(Record(Loaded { url: url.into(), status, failure: Some(error), ..Loaded::default() }));
        }
    }

    fn time_limit_ms(&self) -> u32 {
        200_000
    }
}

impl Load {
    async fn read(&self, call: &Call, tab: &Tab, url: &Url) -> Result<Loaded> {
        tab.navigate(call, url).await?;
        let style = if self.links { Style::Document } else { Style::Text };
        // A page with no text may still have markup or a picture to give.
        let mut page = crate::read::content(tab, url, style, None, !self.html).await?;
        let html = match self.html && page.is_html {
            true => Some(
                tab.top().call(Script::READING, "pageHtml", json!([crate::wire::limits::TEXT_CHARS])).await?,
            ),
            false => None,
        };
        let mut screenshot = None;
        if self.screenshot {
            tab.attach().await?;
            screenshot = tab.screenshot().await.map(|picture| picture.image.base64);
            page.warnings.extend(screenshot.is_none().then(|| "Chrome drew no picture.".into()));
        }
        tab.admit_page(call).await?;
        page.warnings.extend(cut_to_limit(&mut page.body));
        let settle::Settled { url, title, body: text, is_html, warnings, .. } = page;
        Ok(Loaded { url, title, text, is_html, html, screenshot, warnings, ..Loaded::default() })
    }
}

/// How long to wait before another attempt, if the fault is one that may pass.
fn pause_ms(error: &Error, response: Option<&Response>, attempt: u32) -> Option<u32> {
    let backoff = FIRST_PAUSE_MS << (attempt - 1);
    match (error.kind, response) {
        (Kind::Network, _) => Some(backoff),
        (Kind::Http, Some(response)) if matches!(response.status, 408 | 429 | 500..) => {
            let asked = response.header("retry-after").trim();
            let ms = asked
                .parse::<f64>()
                .map_or_else(|_| js_sys::Date::parse(asked) - clock::now(), |s| s * 1000.0);
            Some(backoff.max(ms as u32))
        }
        _ => None,
    }
}
