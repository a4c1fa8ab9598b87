//! A whole page as the logged-in user sees it, from a background tab.

mod choice;
pub mod contents;
pub mod file;
mod find;
mod gathered;
pub mod noscript;
pub mod rows;
pub mod selection;
mod settle;
mod traffic;
mod virtual_list;
pub mod whole;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use self::contents::{Contents, Form};
pub use self::settle::{TIMERS_MS, settled};
use crate::base::secrets::{Masking, fit_to_show};
use crate::base::text::{cut, one_line};
use crate::driver::{Browser, Call, Go, Page, PageText, Place, Purpose, Tab, Until};
use crate::page::extract::{Style, Wall};
use crate::page::look::PageHtml;
use crate::wire::limits::TEXT_CHARS;
use crate::{Error, Kind, Result};

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Readability,
    Text,
    Raw,
    Xhr,
    Rows,
}

#[derive(Serialize, JsonSchema)]
pub struct About {
    pub url: String,
    pub final_url: String,
    pub extract_mode: Mode,
    pub extracted_in: Place,
    pub load_timed_out: bool,
    pub warnings: Vec<String>,
}

impl Mode {
    pub fn style(self) -> Style {
        if self == Self::Readability { Style::Article } else { Style::Text }
    }
}

impl About {
    pub fn new(url: String, extract_mode: Mode, page: PageText) -> Self {
        let PageText { url: final_url, place: extracted_in, timed_out: load_timed_out, warnings, .. } = page;
        Self { url, final_url, extract_mode, extracted_in, load_timed_out, warnings }
    }
}

/// The whole text of an address.
pub async fn address(call: &Call, url: Url, mode: Mode) -> Result<(String, About)> {
    let (tab, mut page) = open(call, &url, mode, None).await?;
    let text = contents_of(&tab, mode, &mut page).await?.into_text();
    Ok((text, About::new(url.into(), mode, page)))
}

/// Loads an address in a tab of its own, and waits for its content.
pub async fn open(call: &Call, url: &Url, mode: Mode, wait_ms: Option<u32>) -> Result<(Tab, PageText)> {
    let tab = call.open_blank(url, Purpose::Read).await?;
    if mode == Mode::Xhr {
        tab.record().await?;
    }
    tab.go(Go::Url(url.clone())).await?;
    if mode != Mode::Rows || tab.response().is_some_and(|response| !response.media_type().contains("html")) {
        let needs_text = matches!(mode, Mode::Readability | Mode::Text);
        let page = content(&tab, url, mode.style(), wait_ms, needs_text).await?;
        return Ok((tab, page));
    }
    // Waiting for text scrolls through lists, which for rows is a matter of `max_pages`.
    let is_loaded = tab.wait(Until::Content, settle::SETTLE_MS).await?;
    tab.wait(Until::Elapsed, wait_ms.unwrap_or(0)).await?;
    let mut page = PageText { timed_out: !is_loaded, ..tab.text(Style::Text).await? };
    page.warnings.extend((!is_loaded).then(|| settle::UNFINISHED.into()));
    refuse_obstacle(&tab, url, &mut page, false)?;
    Ok((tab, page))
}

/// Reads a tab as it stands. What it shows is what was asked for, even an error page.
pub async fn standing(tab: &Tab, mode: Mode) -> Result<PageText> {
    let response = tab.response();
    if let Some(response) = &response
        && let Some(extracted) = file::read(tab, response).await?
    {
        return Ok(PageText::new(response.url.to_string(), extracted, false, Place::Worker));
    }
    let mut page = tab.text(mode.style()).await?;
    if page.body.trim().is_empty() && mode != Mode::Raw {
        return Err(Error::new(
            Kind::NoContent,
            format!("{} shows no text", page.url),
            "browser_snapshot gives a picture.",
        ));
    }
    let failed = response.filter(|response| response.status >= 400);
    page.warnings.extend(failed.map(|response| format!("The page came with HTTP {}.", response.status)));
    Ok(page)
}

/// Reads a tab that has been sent to `asked`. A wall or an error page is never handed on as the content.
pub async fn content(
    tab: &Tab,
    asked: &Url,
    style: Style,
    wait_ms: Option<u32>,
    needs_text: bool,
) -> Result<PageText> {
    let mut page = settled(tab, style, wait_ms).await?;
    tab.check().await?;
    refuse_obstacle(tab, asked, &mut page, needs_text)?;
    Ok(page)
}

/// Returns the warning, if there was anything to cut.
pub fn cut_to_limit(text: &mut String) -> Option<String> {
    let end = Some(cut(text, TEXT_CHARS).len()).filter(|end| *end < text.len())?;
    text.truncate(end);
    Some(format!("The content was cut at the limit of {TEXT_CHARS} characters."))
}

fn refuse_obstacle(tab: &Tab, asked: &Url, page: &mut PageText, needs_text: bool) -> Result<()> {
    let failed = tab.state(|state| state.response.clone()).filter(|response| response.status >= 400);
    let moved = Url::parse(&page.url).is_ok_and(|shown| {
        (shown.host(), shown.path().trim_end_matches('/'))
            != (asked.host(), asked.path().trim_end_matches('/'))
    });
    match (&page.wall, failed) {
        (Some(Wall::Challenge(sign)), _) => Err(Error::new(
            Kind::Challenge,
            format!("{} shows a bot check ({sign})", page.url),
            "Ask the user to open the address in Chrome and pass the check, then try again.",
        )),
        (_, Some(response)) => Err(response.status_error(&page.body)),
        (Some(Wall::Login), _) if moved => Err(Error::new(
            Kind::LoginRequired,
            format!("{asked} led to a sign-in form at {}", page.url),
            "Ask the user to log in there in Chrome, then try again.",
        )),
        (Some(Wall::Login), _) => {
            page.warnings.push("The page is a sign-in form. The user may need to log in.".into());
            Ok(())
        }
        (None, None) if page.body.trim().is_empty() && needs_text => Err(Error::new(
            Kind::NoContent,
            format!("{} shows no text. {}", page.url, page.warnings.join(" ")).trim_end(),
            "Try a longer wait_ms, extract=raw, or browser_snapshot for a picture.",
        )),
        (None, None) => Ok(()),
    }
}

/// The lines that every text begins with.
fn header(page: &PageText) -> String {
    let title = one_line(&page.title);
    let title = cut(if title.is_empty() { &page.url } else { &title }, 500);
    format!("# {}\nURL: {}\n\n", fit_to_show(title, Masking::Page), fit_to_show(&page.url, Masking::Page))
}

/// The text is masked here already, since that moves its offsets.
async fn contents_of(tab: &Tab, mode: Mode, page: &mut PageText) -> Result<Contents> {
    let (header, mut body) = match mode {
        Mode::Xhr => (
            format!("URL: {}\n", fit_to_show(&page.url, Masking::Page)),
            traffic::report(tab, &mut page.warnings).await?,
        ),
        Mode::Raw if page.is_html => (header(page), tab.look(PageHtml { max_chars: TEXT_CHARS * 2 }).await?),
        _ => (header(page), std::mem::take(&mut page.body)),
    };
    body = fit_to_show(&body, Masking::Link);
    let landmarks =
        if matches!(mode, Mode::Raw | Mode::Xhr) { Vec::new() } else { std::mem::take(&mut page.landmarks) };
    body.insert_str(0, &header);
    page.warnings.extend(cut_to_limit(&mut body));
    let form = match mode {
        _ if !page.is_html => Form::Wrapped,
        Mode::Readability => Form::Markdown,
        _ => Form::Lines,
    };
    Ok(Contents::new(body, header.len(), landmarks, form))
}
