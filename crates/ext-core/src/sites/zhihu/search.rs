//! `zhihu_search`

use dom_query::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ContentLink, SEARCH, SITE};
use crate::Result;
use crate::base::text::shorten;
use crate::driver::Browser;
use crate::sites::address::{Post, is_digits};
use crate::sites::convert::{Json, Markup, keyword, strip_tags, url, url_with, web_url};
use crate::sites::listing::{Gaps, Keyed, Listing, Numbered, numbered};
use crate::sites::{Parsed, Seen, SiteTool, Visit};
use crate::wire::tool::{Effect, Record, Tool};

const PAGE_SIZE: usize = 20;
const LONGEST_EXCERPT: usize = 300;

/// Searches Zhihu, 20 results a call.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[schemars(length(min = 1, max = 200))]
    keyword: String,
    #[serde(default)]
    search_type: Wanted,
    /// How many results to skip.
    #[serde(default)]
    #[schemars(range(min = 0, max = 10_000))]
    offset: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Wanted {
    #[default]
    Content,
    Answer,
    Article,
    Question,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    keyword: String,
    search_type: Wanted,
    offset: usize,
    has_more: bool,
    items: Vec<Numbered<Hit>>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    kind: &'static str,
    title: String,
    author: String,
    voteup: u64,
    comments: u64,
    excerpt: String,
    url: String,
}

impl Keyed for Hit {
    fn key(&self) -> &str {
        &self.url
    }
}

impl Tool for Search {
    const NAME: &'static str = "zhihu_search";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Results>;
}

impl SiteTool for Search {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (keyword, end) = (keyword(&self.keyword)?, self.offset + PAGE_SIZE);
        let mut query = vec![("type", "content"), ("q", &keyword)];
        match self.search_type {
            Wanted::Answer => query.push(("vertical", "answer")),
            Wanted::Article => query.push(("vertical", "article")),
            Wanted::Content | Wanted::Question => {}
        }
        let mut visit = Visit::begin(browser, &SITE).await?;
        visit.open(&url_with("https://www.zhihu.com/search", &query)).await?;
        let read = |seen: &Seen| Ok(hits(seen, self.search_type));
        let listing = visit.gather("search results", read, |all| all.items.len() >= end).await?;
        listing.reaches(self.offset)?;
        Ok(Record(Results {
            keyword,
            search_type: self.search_type,
            offset: self.offset,
            has_more: listing.has_more || listing.items.len() > end,
            warnings: listing.warnings(),
            items: numbered(listing.items.into_iter().take(end).skip(self.offset), self.offset),
        }))
    }
}

fn hits(seen: &Seen, wanted: Wanted) -> Parsed<Listing<Hit>> {
    let parse = |object: Value, gaps: &mut Gaps| Hit::new(&object, gaps);
    let mut listing = Listing::new();
    for body in
        seen.responses_to(SEARCH).map(|response| response.json()).filter(|body| body["data"].is_array())
    {
        // The other entries are advertisements and cards.
        let results = body.list("data").iter().filter(|entry| entry["type"] == "search_result");
        let objects: Vec<_> = results.map(|entry| entry.at("object")).collect();
        let picked: Vec<_> = objects.iter().filter_map(|object| wanted.pick(object)).collect();
        let has_more = body.flag("paging.is_end").map(|is_end| !is_end);
        if picked.is_empty() && objects.iter().any(|object| Wanted::Content.pick(object).is_some()) {
            listing.end_page(has_more);
        } else {
            listing.add_page(picked, has_more, parse);
        }
    }
    Parsed::of(listing.understood(), || {
        let cards = seen.dom().select(".SearchResult-Card").iter();
        Listing::of(cards.filter_map(|card| wanted.pick(&card_record(&card)?)), None, parse)
    })
}

impl Wanted {
    /// The page has no filter for questions, so an answer stands for the question that it answers.
    fn pick(self, object: &Value) -> Option<Value> {
        match (self, object["type"].as_str()) {
            (Self::Question, Some("answer")) => Some(json!({
                "type": "question",
                "id": object.at("question.id"),
                "title": object.at("question.name|title"),
            })),
            (_, None)
            | (Self::Content | Self::Answer, Some("answer"))
            | (Self::Content | Self::Article, Some("article"))
            | (Self::Content | Self::Question, Some("question")) => Some(object.clone()),
            _ => None,
        }
    }
}

/// What a card shows, in the form of the site's record.
fn card_record(card: &Selection) -> Option<Value> {
    let link = ContentLink::at(&web_url(&url(SITE.home), &card.value_of("h2 a", "href")?)?)?;
    let question = if let ContentLink::Answer { question, .. } = &link { question.clone() } else { None };
    let html = |selector| card.select_single(selector).try_inner_html().map(String::from);
    Some(json!({
        "type": link.kind(),
        "id": link.id(),
        "question": {"id": question},
        "title": html("h2 a"),
        "excerpt": html(".RichText"),
    }))
}

impl Hit {
    fn new(object: &Value, gaps: &mut Gaps) -> Option<Self> {
        let id_at = |path| object.text(path).filter(|id| is_digits(id));
        let link = match object["type"].as_str()? {
            "answer" => ContentLink::Answer { question: id_at("question.id"), id: id_at("id")? },
            "article" => ContentLink::Article(id_at("id")?),
            _ => ContentLink::Question(id_at("id")?),
        };
        let excerpt = object.text("excerpt|content|description").map(strip_tags).unwrap_or_default();
        Some(Self {
            kind: link.kind(),
            title: gaps.or_empty("title", object.text("title|question.name|name").map(strip_tags)),
            author: gaps.or_empty("author", object.text("author.name").map(strip_tags)),
            voteup: gaps.or_empty("voteup", object.count("voteup_count")),
            comments: gaps.or_empty("comments", object.count("comment_count")),
            excerpt: shorten(&excerpt, LONGEST_EXCERPT),
            url: link.url().into(),
        })
    }
}
