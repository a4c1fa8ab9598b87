//! `reddit_search`

use dom_query::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{PostLink, SITE};
use crate::Result;
use crate::driver::Browser;
use crate::sites::address::{Post, segments};
use crate::sites::convert::{Json, Markup, keyword, parse_count, url_with};
use crate::sites::listing::{Gaps, Keyed, Listing, Numbered, numbered};
use crate::sites::{Obstacle, Parsed, Seen, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};

const CARDS: &str = "[data-testid=search-post-unit], [data-testid=search-post-with-content-preview], \
    [data-testid=search-crosspost-unit]";
const TRACKING: &str = "data-faceplate-tracking-context";

/// Searches Reddit posts.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[schemars(length(min = 1, max = 500))]
    keyword: String,
    #[serde(default)]
    sort: Sort,
    #[serde(default = "number::<10>")]
    #[schemars(range(min = 1, max = 20))]
    limit: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sort {
    #[default]
    Relevance,
    Hot,
    Top,
    New,
    Comments,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    keyword: String,
    sort: Sort,
    items: Vec<Numbered<Hit>>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Hit {
    post_id: String,
    url: String,
    title: String,
    subreddit: String,
    author: String,
    published_at: String,
    score: i64,
    comments: u64,
}

impl Keyed for Hit {
    fn key(&self) -> &str {
        &self.post_id
    }
}

impl Tool for Search {
    const NAME: &'static str = "reddit_search";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Results>;
}

impl SiteTool for Search {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let keyword = keyword(&self.keyword)?;
        let sort = json!(self.sort).text("").unwrap_or_default();
        let query = [("q", &*keyword), ("type", "posts"), ("sort", &sort)];
        let mut visit = Visit::begin(browser, &SITE).await?;
        visit.open(&url_with("https://www.reddit.com/search/", &query)).await?;
        let listing = visit.gather("posts", hits, |all| all.items.len() >= self.limit).await?;
        let warnings = listing.warnings();
        let items = numbered(listing.items.into_iter().take(self.limit), 0);
        Ok(Record(Results { keyword, sort: self.sort, items, warnings }))
    }
}

pub(super) fn hits(seen: &Seen) -> Result<Parsed<Listing<Hit>>> {
    let dom = seen.dom();
    let (cards, old_cards) = (dom.select(CARDS), dom.select(".search-result-link[data-fullname]"));
    if cards.exists() {
        let has_more = dom.has(r#"faceplate-partial[src*="/svc/shreddit/search"]"#);
        return Ok(Parsed::best(Listing::of(cards.iter(), Some(has_more), Hit::from_card)));
    }
    if old_cards.exists() {
        return Ok(Parsed::best(Listing::of(old_cards.iter(), Some(false), Hit::from_old_card)));
    }
    // One element says both "no results" and "the search failed".
    let is_failure =
        |message: &str| ["wrong", "error", "trouble", "unable"].iter().any(|w| message.contains(w));
    match dom.text_of("[data-testid=search-error-message], .search-result-listing .info") {
        Some(message) if is_failure(&message.to_lowercase()) && !message.contains("any results") => {
            Err(SITE.error(&Obstacle::Refused(message)))
        }
        message => Ok(Parsed::best(message.map(|_| Listing::empty()))),
    }
}

impl Hit {
    /// A crosspost's card holds the original too. Its own link is first and its own counts are last.
    fn from_card(card: Selection, gaps: &mut Gaps) -> Option<Self> {
        let title = card.select_single("a[data-testid=post-title], a[data-testid=post-title-text]");
        let link = PostLink::from_href(&title.value("href")?)?;
        let trackers = card.parent().add_selection(&card.select("search-telemetry-tracker"));
        let tracked: Vec<Value> = trackers
            .iter()
            .filter_map(|tracker| serde_json::from_str(&tracker.value(TRACKING)?).ok())
            .filter(|data: &Value| data.text("post.id") == Some(format!("t3_{}", link.id)))
            .collect();
        let tracked = |path| tracked.iter().find_map(|data| data.text(path));
        let numbers = card.select("[data-testid=search-counter-row]").last().select("faceplate-number");
        let numbers: Vec<_> = numbers.iter().filter_map(|number| number.value("number")).collect();
        let community = || Some(segments(&link.url()).strip_prefix(&["r"])?.first()?.to_string());
        Some(Self {
            url: link.url().into(),
            // The title that is shown may be a machine translation.
            title: gaps
                .or_empty("title", tracked("post.title").or(title.value("aria-label")).or(title.line())),
            subreddit: gaps.or_empty("subreddit", tracked("subreddit.name").or_else(community)),
            author: gaps.or_empty("author", tracked("profile.name")),
            published_at: gaps.or_empty("published_at", card.value_of("faceplate-timeago", "ts")),
            score: gaps.or_empty("score", numbers.first().and_then(|score| score.parse().ok())),
            comments: gaps.or_empty("comments", numbers.get(1).and_then(|count| count.parse().ok())),
            post_id: link.id,
        })
    }

    fn from_old_card(card: Selection, gaps: &mut Gaps) -> Option<Self> {
        let link = PostLink::from_href(&card.value_of("a.search-title", "href")?)?;
        let count = |selector| parse_count(&card.text_of(selector)?);
        let community =
            card.text_of(".search-subreddit-link").map(|name| name.trim_start_matches("r/").into());
        Some(Self {
            url: link.url().into(),
            post_id: link.id,
            title: gaps.or_empty("title", card.text_of("a.search-title")),
            subreddit: gaps.or_empty("subreddit", community),
            author: gaps.or_empty("author", card.text_of(".search-author .author")),
            published_at: gaps.or_empty("published_at", card.value_of("time", "datetime")),
            score: gaps.or_empty("score", count(".search-score").and_then(|score| score.try_into().ok())),
            comments: gaps.or_empty("comments", count(".search-comments")),
        })
    }
}
