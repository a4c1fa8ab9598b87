//! `douyin_search`

use std::cell::Cell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::post::Summary;
use super::{PostLink, SITE, is_search, values};
use crate::Result;
use crate::driver::Browser;
use crate::sites::address::Post;
use crate::sites::convert::{Json, keyword, url};
use crate::sites::listing::{Gaps, Listing, Numbered, numbered};
use crate::sites::{Parsed, Seen, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};

/// Searches Douyin videos and image posts.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[schemars(length(min = 1, max = 200))]
    keyword: String,
    #[serde(default = "number::<20>")]
    #[schemars(range(min = 1, max = 20))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    keyword: String,
    has_more: bool,
    cursor: Option<u64>,
    items: Vec<Numbered<Summary>>,
    warnings: Vec<String>,
}

impl Tool for Search {
    const NAME: &'static str = "douyin_search";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Results>;
}

impl SiteTool for Search {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let keyword = keyword(&self.keyword)?;
        let mut visit = Visit::begin(browser, &SITE).await?;
        visit.open(&results_url(&keyword)).await?;
        let cursor = Cell::new(None);
        let read = |seen: &Seen| Ok(Parsed::best(hits(seen, &cursor)));
        let listing = visit.gather("search results", read, |all| all.items.len() >= self.limit).await?;
        Ok(Record(Results {
            keyword,
            has_more: listing.has_more || listing.items.len() > self.limit,
            cursor: cursor.get(),
            warnings: listing.warnings(),
            items: numbered(listing.items.into_iter().take(self.limit), 0),
        }))
    }
}

pub fn results_url(keyword: &str) -> url::Url {
    let encoded = percent_encoding::utf8_percent_encode(keyword, percent_encoding::NON_ALPHANUMERIC);
    url(&format!("https://www.douyin.com/search/{encoded}?type=general"))
}

fn hits(seen: &Seen, cursor: &Cell<Option<u64>>) -> Option<Listing<Summary>> {
    let mut listing = Listing::new();
    for response in seen.responses.iter().filter(|response| is_search(&response.url)) {
        let mut pieces = values(response);
        pieces.retain(|piece| piece.get("data").is_some() && piece.flag("status_code") != Some(true));
        // Entries of other types are suggestions and cards.
        let is_post = |entry: &&Value| {
            entry["type"].as_u64().is_none_or(|kind| kind == 1) || entry["aweme_info"].is_object()
        };
        let entries = pieces.iter().flat_map(|piece| piece.list("data")).filter(is_post);
        listing.add_page(entries, pieces.iter().rev().find_map(|piece| piece.flag("has_more")), hit);
        cursor.set(pieces.iter().rev().find_map(|piece| piece.count("cursor")).or(cursor.get()));
    }
    listing.understood()
}

fn hit(entry: &Value, gaps: &mut Gaps) -> Option<Summary> {
    let post = entry.at("aweme_info");
    Some(Summary::new(PostLink::from_id(&post.text("aweme_id")?)?, post, gaps))
}
