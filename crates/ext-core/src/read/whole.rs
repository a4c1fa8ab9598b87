//! One whole page for a tool that builds on it, read as `browser_read` reads it.

use std::time::Duration;

use url::Url;

use super::{About, Mode, content, cut_to_limit};
use crate::base::{link, retry};
use crate::driver::{Browser, Call, Form, Go, Page, PageText, Place, Purpose, Response, Tab};
use crate::page::extract::Style;
use crate::page::look::PageHtml;
use crate::wire::limits::TEXT_CHARS;
use crate::wire::tool::Image;
use crate::{Error, Kind, Result};

/// A server that asks for a longer pause is not waited for.
const LONGEST_PAUSE_MS: u32 = 15_000;
/// No try begins later, so that the reply comes before a client gives up.
const LAST_TRY_MS: i64 = 35_000;

#[derive(Clone, Copy)]
pub struct Wanted {
    pub style: Style,
    pub html: bool,
    pub picture: bool,
    /// Try again after a fault that may pass, and leave a bot check open for the user.
    pub insist: bool,
}

pub struct Whole {
    pub url: String,
    pub status: Option<u16>,
    pub title: String,
    pub text: String,
    /// Whether the page is HTML, and not a PDF or text file.
    pub is_html: bool,
    pub place: Place,
    pub html: Option<String>,
    pub picture: Option<Image>,
    pub warnings: Vec<String>,
}

impl About {
    /// For a text that did not come by `browser_read`.
    pub fn of(url: String, extract_mode: Mode, extracted_in: Place) -> Self {
        Self {
            final_url: url.clone(),
            url,
            extract_mode,
            extracted_in,
            load_timed_out: false,
            warnings: Vec::new(),
        }
    }
}

/// Why there is no content, and what the server said.
pub struct Failure {
    pub error: Error,
    pub status: Option<u16>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, status: None }
    }
}

pub async fn load(call: &Call, address: &str, wanted: Wanted) -> Result<Whole, Failure> {
    let (url, last_try) = (link::parse(address)?, call.now() + LAST_TRY_MS);
    let mut attempt = 1;
    loop {
        let tab = call.open_blank(&url, Purpose::Read).await?;
        let outcome = read(&tab, &url, wanted).await;
        let response = tab.response();
        let status = response.as_ref().map(|response| response.status);
        let mut error = match outcome {
            Ok(page) => return Ok(Whole { status, ..page }),
            Err(error) => error,
        };
        match pause_ms(&error, response.as_ref(), attempt, call.now()) {
            Some(ms) if ms > LONGEST_PAUSE_MS => {
                error.hint = format!("The site asks for a pause. Call again in {} s.", ms / 1000);
            }
            Some(ms)
                if wanted.insist && attempt < retry::ATTEMPTS && call.now() + i64::from(ms) < last_try =>
            {
                tab.close().await;
                call.stage("Waiting to try again");
                call.sleep(ms.into()).await;
                attempt += 1;
                continue;
            }
            _ if wanted.insist && error.kind == Kind::Challenge => {
                tab.hand_over().await?;
                error.hint =
                    "Its tab is left open in Chrome. Ask the user to pass the check there, then call again."
                        .into();
            }
            _ => {}
        }
        return Err(Failure { error, status });
    }
}

async fn read(tab: &Tab, url: &Url, wanted: Wanted) -> Result<Whole> {
    tab.go(Go::Url(url.clone())).await?;
    // A page with no text may still have markup or a picture to give.
    let mut page = content(tab, url, wanted.style, None, !wanted.html).await?;
    let mut html = match wanted.html && page.is_html {
        true => Some(tab.look(PageHtml { max_chars: TEXT_CHARS * 2 }).await?),
        false => None,
    };
    let mut picture = None;
    if wanted.picture {
        let drawn = tab.print(Form::View).await;
        page.warnings.extend(drawn.as_ref().err().map(|cause| format!("There is no picture: {cause}.")));
        picture = drawn.ok().map(|picture| picture.image);
    }
    tab.check().await?;
    page.warnings.extend(cut_to_limit(&mut page.body).or(html.as_mut().and_then(cut_to_limit)));
    let PageText { url, title, body: text, is_html, place, warnings, .. } = page;
    Ok(Whole { url, status: None, title, text, is_html, place, html, picture, warnings })
}

/// How long to wait before another attempt, if the fault is one that may pass.
fn pause_ms(error: &Error, response: Option<&Response>, attempt: u32, now: i64) -> Option<u32> {
    let asked = match (error.kind, response) {
        (Kind::Network, _) => "",
        (Kind::Http, Some(response)) if retry::may_pass(response.status) => response.header("retry-after"),
        _ => return None,
    };
    Some(retry::pause_ms(attempt, asked, Duration::from_millis(now.unsigned_abs())))
}
