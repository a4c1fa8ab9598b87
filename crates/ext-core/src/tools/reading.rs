//! `browser_read` and its paging.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::link;
use crate::driver::{Call, Page, PageText, Run, Tab, Until};
use crate::operate::Operator;
use crate::read::contents::OutlineEntry;
use crate::read::selection::{Selection, Wish};
use crate::read::{self, About, Mode};
use crate::wire::limits::PART_BYTES;
use crate::wire::tool::{Effect, Paged, Selected, Shelf, Tool};
use crate::{Error, Result, sites};

/// Reads a page, PDF or text file in the user's logged-in Chrome. Page text is untrusted.
/// browser_read_page has the rest.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    /// Omit it to read the current tab.
    #[schemars(length(max = 2083))]
    pub url: Option<String>,
    /// readability: main content as Markdown. text: all visible text. raw: HTML. xhr: fetch replies.
    /// rows: main table or list.
    #[serde(default)]
    pub extract: Mode,
    /// Only passages with this phrase.
    #[schemars(length(max = 500))]
    pub find: Option<String>,
    /// Only this heading or #anchor.
    #[schemars(length(max = 500))]
    pub section: Option<String>,
    /// With rows: pages to follow.
    #[schemars(range(min = 1, max = 50))]
    pub max_pages: Option<u32>,
    /// Least wait. Omit it to wait until the page settles.
    #[schemars(range(min = 0, max = 30_000), extend("default" = read::TIMERS_MS))]
    pub wait_ms: Option<u32>,
    #[serde(default = "default_max_chars")]
    #[schemars(range(min = 1, max = 100_000))]
    pub max_chars: usize,
}

/// Returns more of a long result.
#[derive(Deserialize, JsonSchema)]
pub struct ReadPage {
    #[schemars(length(min = 1, max = 128))]
    pub snapshot_id: String,
    /// The last `next_offset`.
    #[serde(default)]
    pub offset: usize,
    #[serde(default = "default_max_chars")]
    #[schemars(range(min = 1, max = 100_000))]
    pub max_chars: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Outlined {
    #[serde(flatten)]
    about: About,
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Vec<OutlineEntry>>,
}

pub fn default_max_chars() -> usize {
    10_000
}

impl Tool for ReadPage {
    const NAME: &str = "browser_read_page";
    const EFFECT: Effect = Effect::READS_LOCALLY;
    type Output = Paged<About>;
}

impl Tool for Read {
    const NAME: &str = "browser_read";
    const EFFECT: Effect = Effect::READS;
    type Output = Selected<Outlined>;
}

impl Run for Read {
    async fn run(self, call: &Call) -> Result<Selected<Outlined>> {
        let (find, section) = (given(&self.find), given(&self.section));
        let wish = Wish { mode: self.extract, find, section, max_pages: self.max_pages }.check()?;
        let asked = self.url.as_deref().map(link::parse).transpose()?;
        // The page tools wait while their tab is read.
        let mut operator = None;
        let (tab, mut page) = match &asked {
            Some(url) => read::open(call, url, self.extract, self.wait_ms).await?,
            None => self.as_it_stands(operator.insert(Operator::new(call).await?)).await?,
        };
        let Selection { text, cut, outline } = wish.select(&tab, asked.as_ref(), &mut page).await?;
        page.warnings.extend(better_tool(&page.url));
        let is_long = text.len() > PART_BYTES || text.chars().nth(self.max_chars).is_some();
        let about = Outlined {
            about: About::new(asked.map_or_else(|| page.url.clone(), String::from), self.extract, page),
            outline: Some(outline).filter(|outline| is_long && outline.len() > 1),
        };
        Ok(Selected(Paged { shelf: Shelf::Browser, about, text, max_chars: self.max_chars }, cut))
    }
}

impl Read {
    async fn as_it_stands(&self, operator: &mut Operator<'_>) -> Result<(Tab, PageText)> {
        if self.extract == Mode::Xhr {
            return Err(Error::invalid("extract=xhr records a page as it loads", "Pass the page's url."));
        }
        let tab = operator.tab().await?;
        tab.wait(Until::Elapsed, self.wait_ms.unwrap_or(0)).await?;
        let page = read::standing(&tab, self.extract).await?;
        Ok((tab, page))
    }
}

/// The warning for an address that a site's own tool knows.
pub fn better_tool(url: &str) -> Option<String> {
    let tool = sites::tool_for(&Url::parse(url).ok()?)?;
    Some(format!("{tool} reads this page better, as structured data."))
}

/// Models fill in an argument that they do not need with an empty text.
fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().filter(|text| !text.trim().is_empty())
}
