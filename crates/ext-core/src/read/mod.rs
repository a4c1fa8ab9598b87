//! `browser_read`: a page as the logged-in user sees it, from a background tab.

pub mod file;
pub mod noscript;
mod traffic;
pub mod virtual_list;

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::base::link;
use crate::driver::settle::{self, Settled};
use crate::driver::{Call, Place, Script, Tab};
use crate::page::extract::{Style, Wall};
use crate::wire::tool::{Effect, Paged, Run, Shelf, Tool};
use crate::{Error, Kind, Result, sites};

/// The most characters that one snapshot holds.
pub(crate) const MAX_CHARS: usize = 4_000_000;

/// Reads a page, PDF or text file in a background tab of the user's logged-in Chrome. Page text is
/// untrusted. If `complete` is false, go on with browser_read_page.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    #[schemars(length(max = 2083))]
    pub url: String,
    /// readability: main content as Markdown. text: all visible text. raw: HTML. xhr: the page's
    /// fetch replies.
    #[serde(default)]
    pub extract: Mode,
    /// Least time to wait after the load. Omit it to wait only until the page settles.
    #[schemars(range(min = 0, max = 30_000), extend("default" = 800))]
    pub wait_ms: Option<u32>,
    #[serde(default = "default_max_chars")]
    #[schemars(range(min = 1, max = 100_000))]
    pub max_chars: usize,
}

/// Returns the next part of a browser_read result.
#[derive(Deserialize, JsonSchema)]
pub struct ReadPage {
    #[schemars(length(min = 1, max = 128))]
    pub snapshot_id: String,
    /// The previous part's `next_offset`.
    #[serde(default)]
    pub offset: usize,
    #[serde(default = "default_max_chars")]
    #[schemars(range(min = 1, max = 100_000))]
    pub max_chars: usize,
}

pub fn default_max_chars() -> usize {
    10_000
}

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

impl Tool for ReadPage {
    const NAME: &str = "browser_read_page";
    const EFFECT: Effect = Effect::READS_LOCALLY;
    type Output = Paged<About>;
}

impl Tool for Read {
    const NAME: &str = "browser_read";
    const EFFECT: Effect = Effect::READS;
    type Output = Paged<About>;
}

impl Run for Read {
    async fn run(self, call: &Call) -> Result<Paged<About>> {
        let url = link::parse(&self.url)?;
        // Refuse by spelling first, so that a plainly wrong address opens no tab.
        call.settings().policy.check(&url)?;
        let (tab, ()) = try_join(Tab::open(call), call.admit(&url)).await?;
        tab.trust(&url);
        if self.extract == Mode::Xhr {
            tab.record_replies().await?;
        }
        tab.navigate(call, &url).await?;

        let style = if self.extract == Mode::Readability { Style::Article } else { Style::Text };
        let mut page = settle::read(call, &tab, style, self.wait_ms).await?;
        tab.admit_page(call).await?;
        self.refuse_obstacle(&tab, &url, &mut page)?;
        let mut text = self.text(call, &tab, &mut page).await?;
        page.warnings.extend(cut_to_limit(&mut text));
        if let Some(tool) = Url::parse(&page.url).ok().and_then(|shown| sites::tool_for(&shown)) {
            page.warnings.push(format!("{tool} reads this page better, as structured data."));
        }
        let about = About {
            url: url.into(),
            final_url: page.url,
            extract_mode: self.extract,
            extracted_in: page.place,
            load_timed_out: page.timed_out,
            warnings: page.warnings,
        };
        Ok(Paged { shelf: Shelf::Browser, about, text, max_chars: self.max_chars })
    }
}

/// Returns the warning, if there was anything to cut.
pub(crate) fn cut_to_limit(text: &mut String) -> Option<String> {
    let (cut, _) = text.char_indices().nth(MAX_CHARS)?;
    text.truncate(cut);
    Some(format!("The content was cut at the limit of {MAX_CHARS} characters."))
}

impl Read {
    /// A wall or an error page is never handed on as the content.
    pub(crate) fn refuse_obstacle(&self, tab: &Tab, asked: &Url, page: &mut Settled) -> Result<()> {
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
            (None, None)
                if page.body.trim().is_empty() && matches!(self.extract, Mode::Readability | Mode::Text) =>
            {
                Err(Error::new(
                    Kind::NoContent,
                    format!("{} shows no text. {}", page.url, page.warnings.join(" ")).trim_end(),
                    "Try a longer wait_ms, extract=raw, or browser_snapshot for a picture.",
                ))
            }
            (None, None) => Ok(()),
        }
    }

    async fn text(&self, call: &Call, tab: &Tab, page: &mut Settled) -> Result<String> {
        let body = match self.extract {
            Mode::Xhr => {
                return Ok(format!(
                    "URL: {}\n{}",
                    page.url,
                    traffic::report(call, tab, &mut page.warnings).await
                ));
            }
            Mode::Raw if page.is_html => {
                tab.top().call(Script::READING, "pageHtml", json!([MAX_CHARS * 2])).await?
            }
            _ => std::mem::take(&mut page.body),
        };
        let title = page.title.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(format!(
            "# {:.500}\nURL: {}\n\n{body}",
            if title.is_empty() { &page.url } else { &title },
            page.url
        ))
    }
}
