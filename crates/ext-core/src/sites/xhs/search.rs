//! `xhs_search`

use dom_query::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cards::{self, Card};
use super::{SEARCH_FEEDS, SITE};
use crate::Result;
use crate::driver::{Browser, Input, Locator};
use crate::sites::Response;
use crate::sites::convert::{Json, Markup, keyword, parse_count, url_with};
use crate::sites::listing::{Gaps, Keyed, Listing, Numbered, numbered};
use crate::sites::{Parsed, SearchBox, Seen, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};

const PAGE_SIZE: usize = 20;
/// The page can hold several boxes, of which one is shown.
const FORM: SearchBox =
    SearchBox { selector: "#search-input-in-feeds, #search-input, #search-input-ai", always: true };

/// Searches Xiaohongshu (RedNote) notes, 20 a page.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[schemars(length(min = 1, max = 200))]
    keyword: String,
    #[serde(default = "number::<1>")]
    #[schemars(range(min = 1, max = 100))]
    page: usize,
    #[serde(default)]
    sort: Sort,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    #[default]
    General,
    TimeDescending,
    PopularityDescending,
}

impl Sort {
    /// Its name in requests, and its label in the filter panel.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::General => ("general", "综合"),
            Self::TimeDescending => ("time_descending", "最新"),
            Self::PopularityDescending => ("popularity_descending", "最多点赞"),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    keyword: String,
    page: usize,
    sort: Sort,
    has_more: bool,
    items: Vec<Numbered<Hit>>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    #[serde(flatten)]
    card: Card,
    collects: String,
    collects_count: Option<u64>,
    comments: String,
    comments_count: Option<u64>,
}

impl Keyed for Hit {
    fn key(&self) -> &str {
        &self.card.note_id
    }
}

impl Tool for Search {
    const NAME: &'static str = "xhs_search";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Results>;
}

impl SiteTool for Search {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (keyword, sort) = (keyword(&self.keyword)?, self.sort);
        let query = [("keyword", &*keyword), ("source", "web_explore_feed"), ("sort", sort.names().0)];
        let mut visit = Visit::begin(browser, &SITE).await?;
        visit.search(&FORM, &keyword, &url_with("https://www.xiaohongshu.com/search_result", &query)).await?;
        if sort != Sort::General {
            choose(&mut visit, sort).await?;
        }
        let enough = |listing: &Listing<Hit>| end_of(listing, self.page).is_some();
        let listing = visit.gather("notes in this order", |seen| Ok(hits(seen, sort)), enough).await?;

        let end_or_all = |page| end_of(&listing, page).unwrap_or(listing.items.len());
        let (start, end) = (end_or_all(self.page - 1), end_or_all(self.page));
        listing.reaches(start)?;
        let (has_more, warnings) = (listing.has_more || end < listing.items.len(), listing.warnings());
        let items = numbered(listing.items.into_iter().take(end).skip(start), (self.page - 1) * PAGE_SIZE);
        Ok(Record(Results { keyword, page: self.page, sort, has_more, items, warnings }))
    }
}

/// How many notes there are up to the end of `page`, once it has loaded. A rendered list does not
/// show where the site's pages end.
fn end_of(listing: &Listing<Hit>, page: usize) -> Option<usize> {
    let Some(index) = page.checked_sub(1) else { return Some(0) };
    match listing.page_ends[..] {
        [length] if length > PAGE_SIZE * 3 / 2 => (length >= page * PAGE_SIZE).then_some(page * PAGE_SIZE),
        _ => listing.page_ends.get(index).copied(),
    }
}

/// Picks the order in the filter panel, unless the page has taken it from the address.
async fn choose(visit: &mut Visit<'_, impl Browser>, sort: Sort) -> Result<()> {
    let is_sorted = |seen: &Seen| {
        let orders: Vec<_> = seen.responses_to("/search/notes").map(order_of).collect();
        let is_sorted = (!orders.is_empty()).then(|| orders.contains(&sort));
        Ok(Parsed::of(is_sorted, || rendered(seen).map(|_| false)))
    };
    if visit.until("search results", is_sorted).await? {
        return Ok(());
    }
    let (button, option) = ("div.filter", ".filter-panel .tags");
    visit.beat().await;
    let is_chosen = visit.soon(3_000, |seen| seen.dom().has(button)).await?
        && visit.act(Locator::css(button), Input::Hover).await?
        && visit.soon(3_000, |seen| seen.dom().has(option)).await?
        && visit.act(Locator::css(option).with_text(sort.names().1), Input::Click).await?;
    if is_chosen {
        Ok(())
    } else {
        Err(visit.changed("the filter panel that sorts results was not found").await)
    }
}

/// The order that the page asked for. Newer pages name it among their filters.
fn order_of(response: &Response) -> Sort {
    let request: Value = serde_json::from_str(&response.request_body).unwrap_or_default();
    let filter = request.list("filters").iter().find(|filter| filter["type"] == "sort_type");
    let names = [filter.map_or(&Value::Null, |filter| filter.at("tags.0")), request.at("sort")];
    let known = names.into_iter().filter_map(|name| Sort::deserialize(name).ok());
    known.into_iter().find(|sort| *sort != Sort::General).unwrap_or_default()
}

fn hits(seen: &Seen, sort: Sort) -> Parsed<Listing<Hit>> {
    let mut listing = Listing::new();
    let mut requests = Vec::new();
    for response in seen.responses_to("/search/notes").filter(|response| order_of(response) == sort) {
        // A request that the page repeats is not a further page.
        if !response.request_body.is_empty() && requests.contains(&&response.request_body) {
            continue;
        }
        let (data, pages) = (response.json().at("data"), listing.page_ends.len());
        listing.add_page(data.list("items").iter().filter(is_note), has_more(data), Hit::from_json);
        requests.extend((listing.page_ends.len() > pages).then_some(&response.request_body));
    }
    // Only a request tells the order, so the rendered list counts if the last one had the right one.
    let shown_order = seen.responses_to("/search/notes").next_back().map(order_of).unwrap_or_default();
    Parsed::of(listing.understood(), || rendered(seen).filter(|_| shown_order == sort))
}

/// A last page may lack `items`, but not if its entries have moved to another member.
fn has_more(data: &Value) -> Option<bool> {
    let has_entries = data.as_object()?.values().any(|member| !member.list("").is_empty());
    data.flag("has_more").filter(|_| data.get("items").is_some() || !has_entries)
}

fn rendered(seen: &Seen) -> Option<Listing<Hit>> {
    if !seen.url.path().starts_with("/search_result") {
        return None;
    }
    Listing::of(seen.state(SEARCH_FEEDS).list("").iter().filter(is_note), None, Hit::from_json)
        .or_else(|| Listing::of(seen.dom().select(cards::RENDERED).iter(), None, Hit::from_html))
}

/// Suggested searches and live streams stand among the notes.
fn is_note(entry: &&Value) -> bool {
    !matches!(entry.at("model_type").as_str(), Some("rec_query" | "hot_query" | "live_v2" | "ads"))
}

impl Hit {
    fn from_json(entry: &Value, gaps: &mut Gaps) -> Option<Self> {
        let counts = entry.at("note_card").as_object().and(Some(entry.at("note_card.interact_info")))?;
        Some(Self::new(Card::from_json(entry, "pc_search", gaps)?, counts, gaps))
    }

    fn from_html(card: Selection, gaps: &mut Gaps) -> Option<Self> {
        Some(Self::new(Card::from_html(&card, gaps)?, &Value::Null, gaps))
    }

    fn new(card: Card, counts: &Value, gaps: &mut Gaps) -> Self {
        let collects = gaps.or_empty("collects", counts.text("collected_count"));
        let comments = gaps.or_empty("comments", counts.text("comment_count"));
        let (collects_count, comments_count) = (parse_count(&collects), parse_count(&comments));
        Self { card, collects, collects_count, comments, comments_count }
    }
}
