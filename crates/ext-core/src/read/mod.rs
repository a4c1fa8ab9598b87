//! A whole page as the logged-in user sees it, from a background tab.

pub mod file;
mod noscript;
mod settle;
mod traffic;
mod virtual_list;
pub mod whole;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::settle::{TIMERS_MS, settled};
use crate::base::text::{cut, one_line};
use crate::driver::{Browser, Call, Go, Page, PageText, Place, Purpose, Tab};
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

/// Reads an address in a tab of its own.
pub async fn address(call: &Call, url: Url, mode: Mode, wait_ms: Option<u32>) -> Result<(String, About)> {
    let tab = call.open_blank(&url, Purpose::Read).await?;
    if mode == Mode::Xhr {
        tab.record().await?;
    }
    tab.go(Go::Url(url.clone())).await?;
    let style = if mode == Mode::Readability { Style::Article } else { Style::Text };
    let mut page =
        content(&tab, &url, style, wait_ms, matches!(mode, Mode::Readability | Mode::Text)).await?;
    let mut text = text(&tab, mode, &mut page).await?;
    page.warnings.extend(cut_to_limit(&mut text));
    let about = About {
        url: url.into(),
        final_url: page.url,
        extract_mode: mode,
        extracted_in: page.place,
        load_timed_out: page.timed_out,
        warnings: page.warnings,
    };
    Ok((text, about))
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
    tab.admit_page(tab.call()).await?;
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

async fn text(tab: &Tab, mode: Mode, page: &mut PageText) -> Result<String> {
    let body = match mode {
        Mode::Xhr => {
            let report = traffic::report(tab, &mut page.warnings).await?;
            return Ok(format!("URL: {}\n{report}", page.url));
        }
        Mode::Raw if page.is_html => tab.look(PageHtml { max_chars: TEXT_CHARS * 2 }).await?,
        _ => std::mem::take(&mut page.body),
    };
    let title = one_line(&page.title);
    Ok(format!("# {:.500}\nURL: {}\n\n{body}", if title.is_empty() { &page.url } else { &title }, page.url))
}
