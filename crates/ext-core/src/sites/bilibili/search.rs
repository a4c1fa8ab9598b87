//! `bilibili_search`

use dom_query::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{RESULTS, SITE, VideoLink};
use crate::Result;
use crate::driver::{Browser, Millis};
use crate::sites::address::{Post, segments};
use crate::sites::convert::{Json, Markup, date, https, keyword, strip_tags, url, url_with, web_url};
use crate::sites::listing::{Gaps, Keyed, Listing, Numbered, numbered};
use crate::sites::{Parsed, Seen, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};

/// Searches Bilibili videos.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[schemars(length(min = 1, max = 200))]
    keyword: String,
    #[serde(default = "number::<1>")]
    #[schemars(range(min = 1, max = 50))]
    page: usize,
    /// By relevance, views, date, danmaku or favourites.
    #[serde(default)]
    order: Order,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Order {
    #[default]
    TotalRank,
    Click,
    PubDate,
    Dm,
    Stow,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    keyword: String,
    page: usize,
    order: Order,
    total: u64,
    total_pages: u64,
    has_more: bool,
    items: Vec<Numbered<Hit>>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    bvid: String,
    aid: u64,
    url: String,
    title: String,
    description: String,
    author: String,
    author_id: u64,
    category: String,
    duration: String,
    published_at: String,
    published_at_ms: Option<Millis>,
    views: u64,
    danmaku: u64,
    favorites: u64,
    comments: u64,
    likes: u64,
    cover_url: String,
    tags: Vec<String>,
}

impl Keyed for Hit {
    fn key(&self) -> &str {
        &self.bvid
    }
}

impl Tool for Search {
    const NAME: &'static str = "bilibili_search";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Results>;
}

impl SiteTool for Search {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let keyword = keyword(&self.keyword)?;
        let order = json!(self.order).text("").unwrap_or_default();
        let query = [("keyword", &*keyword), ("order", &order), ("page", &self.page.to_string())];
        let mut visit = Visit::begin(browser, &SITE).await?;
        visit.open(&url_with("https://search.bilibili.com/video", &query)).await?;
        let read = |seen: &Seen| Ok(Parsed::of(stated(seen, self.page), || rendered(seen)));
        let (mut listing, totals) = visit.until("search results", read).await?;
        let total_pages = listing.gaps.or_empty("total_pages", totals.pages);
        Ok(Record(Results {
            keyword,
            page: self.page,
            order: self.order,
            total: listing.gaps.or_empty("total", totals.results),
            total_pages,
            has_more: (self.page as u64) < total_pages,
            warnings: listing.warnings(),
            items: numbered(listing.items, 0),
        }))
    }
}

struct Totals {
    results: Option<u64>,
    pages: Option<u64>,
}

fn stated(seen: &Seen, page: usize) -> Option<(Listing<Hit>, Totals)> {
    let responses = seen.responses_to("/search/type").rev().map(|response| response.json().at("data"));
    std::iter::once(seen.state(RESULTS)).chain(responses).find_map(|data| {
        let totals = Totals { results: data.count("numResults"), pages: data.count("numPages") };
        let listing = match totals.pages {
            Some(last) if page as u64 > last => Listing::empty(),
            _ if data.count("page").is_some_and(|shown| shown != page as u64) => return None,
            _ if totals.results == Some(0) => Listing::empty(),
            _ => Listing::of(data.list("result"), None, Hit::from_json)?,
        };
        Some((listing, totals))
    })
}

fn rendered(seen: &Seen) -> Option<(Listing<Hit>, Totals)> {
    let dom = seen.dom();
    let pages =
        dom.select(".vui_pagenation--btn-num").iter().filter_map(|page| page.line()?.parse().ok()).max();
    let from_card = |card: Selection, gaps: &mut Gaps| Hit::from_json(&card_record(&card)?, gaps);
    let listing = Listing::of(dom.select(".bili-video-card").iter(), None, from_card)
        .or_else(|| dom.has(".search-nodata-container").then(Listing::empty))?;
    Some((listing, Totals { results: None, pages }))
}

/// What a card shows, in the form of the site's record.
fn card_record(card: &Selection) -> Option<Value> {
    let link = |selector| web_url(&url(SITE.home), &card.value_of(selector, "href")?);
    let counts: Vec<_> =
        card.select(".bili-video-card__stats--item").iter().map(|item| item.line()).collect();
    let title = card.value_of("h3", "title").or_else(|| card.text_of("h3"))?;
    Some(json!({
        "bvid": VideoLink::at(&link(r#"a[href*="/video/BV"]"#)?)?.id,
        "title": title.replace('&', "&amp;").replace('<', "&lt;"),
        "author": card.text_of(".bili-video-card__info--author"),
        "mid": link("a.bili-video-card__info--owner").and_then(|space| Some(segments(&space).first()?.to_string())),
        "play": counts.first(),
        "danmaku": counts.get(1),
        "duration": card.text_of(".bili-video-card__stats__duration"),
        "pic": card.value_of("picture img", "src").and_then(|src| Some(src.split('@').next()?.to_owned())),
    }))
}

impl Hit {
    fn from_json(entry: &Value, gaps: &mut Gaps) -> Option<Self> {
        // Courses and advertisements stand among the videos.
        let is_video = entry.text("type").is_none_or(|kind| kind == "video");
        let link = VideoLink::from_id(&entry.text("bvid").filter(|_| is_video)?)?;
        let time = entry.seconds("pubdate");
        let tags = entry.text("tag").unwrap_or_default();
        Some(Self {
            aid: gaps.or_empty("aid", entry.count("aid")),
            url: link.url().into(),
            title: gaps.or_empty("title", entry.text("title").map(strip_tags)),
            description: entry.text("description").unwrap_or_default(),
            author: gaps.or_empty("author", entry.text("author")),
            author_id: gaps.or_empty("author_id", entry.count("mid")),
            category: gaps.or_empty("category", entry.text("typename")),
            duration: gaps.or_empty("duration", entry.text("duration")),
            published_at: gaps.or_empty("published_at", time.map(date::china_second)),
            published_at_ms: time,
            views: gaps.or_empty("views", entry.count("play")),
            danmaku: gaps.or_empty("danmaku", entry.count("danmaku|video_review")),
            favorites: gaps.or_empty("favorites", entry.count("favorites")),
            comments: gaps.or_empty("comments", entry.count("review")),
            likes: gaps.or_empty("likes", entry.count("like")),
            cover_url: gaps.or_empty("cover_url", entry.text("pic").map(https)),
            tags: tags.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(String::from).collect(),
            bvid: link.id,
        })
    }
}
