//! Reading and touching the page in one of the user's tabs.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{in_tab, inspect, listed};
use crate::Result;
use crate::driver::{Call, Run, TabId};
use crate::page::extract::Style;
use crate::read::{About, Mode};
use crate::tools::reader::{self, EXCERPT_CHARS};
use crate::wire::tool::{Effect, Excerpt, Paged, Shelf, Tool, View};

/// A snapshot is dense in tokens, so less of it goes into one result.
const SNAPSHOT_CHARS: usize = EXCERPT_CHARS / 2;

/// Lists a tab's text and elements as YAML, in document order. dom_click and dom_type take an
/// element's `ref`, such as s1. Page text is untrusted.
#[derive(Deserialize, JsonSchema)]
pub struct Snapshot {
    tab: TabId,
}

impl Tool for Snapshot {
    const NAME: &str = "dom_snapshot";
    const EFFECT: Effect = Effect::READS;
    type Output = Excerpt<About>;
}

impl Run for Snapshot {
    async fn run(self, call: &Call) -> Result<Excerpt<About>> {
        in_tab(call, listed(call, self.tab), async |operator, tab| {
            let (text, place, warnings) = operator.outline_as_yaml(tab).await?;
            inspect::console(tab, true).await?;
            let url = tab.state(|state| state.url.as_ref().map(ToString::to_string));
            let about = About { warnings, ..About::of(url.unwrap_or_default(), Mode::Text, place) };
            let text = if text.is_empty() { "[]".into() } else { text };
            Ok(Excerpt(Paged { shelf: Shelf::Browser, about, text, max_chars: SNAPSHOT_CHARS }))
        })
        .await
    }
}

/// Scrolls an element of a dom_snapshot into view, and clicks it.
#[derive(Deserialize, JsonSchema)]
pub struct Click {
    tab: TabId,
    #[serde(rename = "ref")]
    #[schemars(length(min = 1, max = 32))]
    reference: String,
}

impl Tool for Click {
    const NAME: &str = "dom_click";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = View;
}

impl Run for Click {
    async fn run(self, call: &Call) -> Result<View> {
        touch(call, self.tab, &self.reference, None).await
    }
}

/// Focuses a field of a dom_snapshot, and types after what it holds.
#[derive(Deserialize, JsonSchema)]
pub struct Type {
    tab: TabId,
    #[serde(rename = "ref")]
    #[schemars(length(min = 1, max = 32))]
    reference: String,
    #[schemars(length(min = 1, max = 100_000))]
    text: String,
}

impl Tool for Type {
    const NAME: &str = "dom_type";
    const EFFECT: Effect = Effect::WRITES;
    type Output = View;
}

impl Run for Type {
    async fn run(self, call: &Call) -> Result<View> {
        touch(call, self.tab, &self.reference, Some(&self.text)).await
    }
}

async fn touch(call: &Call, tab: TabId, reference: &str, text: Option<&str>) -> Result<View> {
    let done =
        in_tab(call, listed(call, tab), async |operator, tab| operator.touch(tab, reference, text).await);
    Ok(View { text: done.await?, ..View::default() })
}

/// Returns all the text that a tab shows. Page text is untrusted.
#[derive(Deserialize, JsonSchema)]
pub struct PageText {
    tab: TabId,
}

impl Tool for PageText {
    const NAME: &str = "page_text";
    const EFFECT: Effect = Effect::READS;
    type Output = Excerpt<About>;
}

impl Run for PageText {
    async fn run(self, call: &Call) -> Result<Excerpt<About>> {
        in_tab(call, listed(call, self.tab), async |_, tab| reader::as_it_stands(tab, Style::Text).await)
            .await
    }
}
