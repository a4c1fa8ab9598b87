//! `x_search` and `x_post`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tweet::Tweet;
use super::{DETAIL, ONE_POST, PostLink, SEARCH, SITE, rendered, timeline};
use crate::Result;
use crate::driver::Browser;
use crate::sites::convert::{Json, Markup, keyword, url_with};
use crate::sites::listing::{Gaps, Listing, Numbered, numbered};
use crate::sites::{Obstacle, Parsed, Seen, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};

/// Searches X (Twitter) posts. Operators such as from: work.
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

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sort {
    #[default]
    Top,
    Latest,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    keyword: String,
    sort: Sort,
    items: Vec<Numbered<Tweet>>,
    warnings: Vec<String>,
}

impl Tool for Search {
    const NAME: &'static str = "x_search";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Results>;
}

impl SiteTool for Search {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let keyword = keyword(&self.keyword)?;
        let tab = if self.sort == Sort::Latest { "live" } else { "top" };
        let mut visit = Visit::begin(browser, &SITE).await?;
        visit
            .open(&url_with("https://x.com/search", &[("q", &keyword), ("src", "typed_query"), ("f", tab)]))
            .await?;
        let listing =
            visit.gather("posts", |seen| Ok(hits(seen)), |all| all.items.len() >= self.limit).await?;
        let warnings = listing.warnings();
        let items = numbered(listing.items.into_iter().take(self.limit), 0);
        Ok(Record(Results { keyword, sort: self.sort, items, warnings }))
    }
}

fn hits(seen: &Seen) -> Parsed<Listing<Tweet>> {
    let mut listing = Listing::new();
    for instructions in
        seen.responses_to(SEARCH).filter_map(|response| timeline::instructions(response.json()))
    {
        let slots = timeline::slots(instructions);
        let posts: Vec<_> = slots.iter().filter(|slot| slot.is_for_post()).map(|slot| slot.post()).collect();
        // Entries of which none is a post are a form that is not understood, and no end of the list.
        let is_odd = posts.is_empty() && slots.iter().any(|slot| slot.cursor().is_none());
        listing.add_page(
            posts,
            Some(is_odd || timeline::next_cursor(instructions, &slots).is_some()),
            Tweet::from_json,
        );
    }
    Parsed::of(listing.understood(), || {
        let says_none = || seen.dom().has("[data-testid=empty_state_header_text]").then(Listing::empty);
        Listing::of(rendered::articles(seen), None, rendered::tweet).or_else(says_none)
    })
}

/// Reads one X (Twitter) post in full, with counts, links and media.
#[derive(Deserialize, JsonSchema)]
pub struct ReadPost {
    /// A link or an id.
    #[schemars(length(min = 1, max = 2083))]
    url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Whole {
    #[serde(flatten)]
    pub tweet: Tweet,
    warnings: Vec<String>,
}

impl Tool for ReadPost {
    const NAME: &'static str = "x_post";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Whole>;
}

impl SiteTool for ReadPost {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (mut visit, link) = Visit::to_post::<PostLink>(browser, &self.url).await?;
        Ok(Record(visit.until("post", |seen| find(seen, &link.id)).await?))
    }
}

/// The parents of a reply come before it, so the post is picked by its id.
pub fn find(seen: &Seen, id: &str) -> Result<Parsed<Whole>> {
    let whole = |parse: &dyn Fn(&mut Gaps) -> Option<Tweet>| {
        let mut gaps = Gaps::default();
        let tweet = parse(&mut gaps).filter(|tweet| tweet.post_id == id)?;
        Some(Whole { tweet, warnings: gaps.warnings() })
    };
    let singles = seen.responses_to(ONE_POST).map(|response| {
        let is_asked = timeline::variables(response).at("restId|tweetId") == id;
        (timeline::single(response.json()), is_asked)
    });
    // The timeline can have a second, poorer copy.
    let timelines = seen.responses_to(DETAIL).filter_map(|response| timeline::instructions(response.json()));
    let slots = timelines
        .flat_map(|steps| timeline::slots(steps))
        .map(|slot| (slot.post(), slot.entry_id == format!("tweet-{id}")));
    for (post, is_asked) in singles.chain(slots) {
        if let Some(found) = whole(&|gaps| Tweet::from_json(post, gaps)) {
            return Ok(Parsed::Done(found));
        }
        if let Some(obstacle) = withheld(post).filter(|_| is_asked) {
            return Err(SITE.error(&obstacle));
        }
    }
    let shown =
        rendered::articles(seen).find_map(|article| whole(&|gaps| rendered::tweet(article.clone(), gaps)));
    Ok(Parsed::of(None, || shown))
}

fn withheld(result: &Value) -> Option<Obstacle> {
    let reason = result.text("tombstone.text.text|reason").unwrap_or("it is unavailable".into());
    let is_deleted = ["delete", "no longer exists", "删除", "削除"].iter().any(|word| reason.contains(word));
    let obstacle = if is_deleted { Obstacle::Deleted } else { Obstacle::Private };
    matches!(result["__typename"].as_str(), Some("TweetTombstone" | "TweetUnavailable"))
        .then(|| obstacle(reason))
}
