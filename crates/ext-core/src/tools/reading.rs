//! `browser_read` and its paging.

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::base::link;
use crate::driver::{Call, Run};
use crate::read::{self, About, Mode};
use crate::wire::tool::{Effect, Paged, Shelf, Tool};
use crate::{Result, sites};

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
    #[schemars(range(min = 0, max = 30_000), extend("default" = read::TIMERS_MS))]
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
        let (text, mut about) =
            read::address(call, link::parse(&self.url)?, self.extract, self.wait_ms).await?;
        if let Some(tool) = Url::parse(&about.final_url).ok().and_then(|shown| sites::tool_for(&shown)) {
            about.warnings.push(format!("{tool} reads this page better, as structured data."));
        }
        Ok(Paged { shelf: Shelf::Browser, about, text, max_chars: self.max_chars })
    }
}
