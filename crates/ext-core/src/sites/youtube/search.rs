//! `youtube_search`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DATA, SITE, VideoLink, words};
use crate::Result;
use crate::driver::Browser;
use crate::sites::address::Post;
use crate::sites::convert::{Json, keyword, parse_count, url_with};
use crate::sites::listing::{Gaps, Keyed, Listing, Numbered, numbered};
use crate::sites::{Parsed, Seen, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};

pub const MORE: &str = "/youtubei/v1/search";

/// Searches YouTube videos.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[schemars(length(min = 1, max = 500))]
    keyword: String,
    #[serde(default = "number::<10>")]
    #[schemars(range(min = 1, max = 50))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    keyword: String,
    has_more: bool,
    items: Vec<Numbered<Hit>>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    video_id: String,
    url: String,
    title: String,
    author: String,
    author_id: String,
    duration: String,
    views: String,
    views_count: Option<u64>,
    /// Such as "2 hours ago".
    published: String,
    snippet: String,
}

impl Keyed for Hit {
    fn key(&self) -> &str {
        &self.video_id
    }
}

impl Tool for Search {
    const NAME: &'static str = "youtube_search";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Results>;
}

impl SiteTool for Search {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let keyword = keyword(&self.keyword)?;
        let mut visit = Visit::begin(browser, &SITE).await?;
        visit.open(&url_with("https://www.youtube.com/results", &[("search_query", &keyword)])).await?;
        let listing = visit
            .gather("videos", |seen| Ok(Parsed::best(hits(seen))), |all| all.items.len() >= self.limit)
            .await?;
        let (has_more, warnings) = (listing.has_more || listing.items.len() > self.limit, listing.warnings());
        Ok(Record(Results {
            keyword,
            has_more,
            items: numbered(listing.items.into_iter().take(self.limit), 0),
            warnings,
        }))
    }
}

fn hits(seen: &Seen) -> Option<Listing<Hit>> {
    let mut listing = Listing::new();
    for body in
        std::iter::once(seen.state(DATA)).chain(seen.responses_to(MORE).map(|response| response.json()))
    {
        let sections = body.list(
            "contents.twoColumnSearchResultsRenderer.primaryContents.sectionListRenderer.contents\
             |onResponseReceivedCommands.0.appendContinuationItemsAction.continuationItems",
        );
        // Shelves hold other videos, so only a section's own members count.
        let members: Vec<_> =
            sections.iter().flat_map(|section| section.list("itemSectionRenderer.contents")).collect();
        let is_video = |member: &&&Value| {
            member.get("videoRenderer").is_some()
                || member.at("lockupViewModel.contentType") == "LOCKUP_CONTENT_TYPE_VIDEO"
        };
        let says_none = |member: &&Value| !member.at("backgroundPromoRenderer|messageRenderer").is_null();
        let has_more = sections.iter().any(|section| section.get("continuationItemRenderer").is_some());
        if members.iter().any(|member| is_video(&member) || says_none(member)) {
            listing
                .add_page(members.iter().filter(is_video), Some(has_more), |member, gaps| hit(member, gaps));
        }
    }
    listing.understood()
}

/// A live stream has no length and no age.
fn hit(member: &Value, gaps: &mut Gaps) -> Option<Hit> {
    let video = member.at("videoRenderer|lockupViewModel");
    let link = VideoLink::from_id(&video.text("videoId|contentId")?)?;
    let text = |path| words(video.at(path));
    let views = gaps.or_empty("views", text("viewCountText"));
    Some(Hit {
        url: link.url().into(),
        video_id: link.id,
        title: gaps.or_empty("title", text("title|metadata.lockupMetadataViewModel.title")),
        author: gaps.or_empty("author", text("ownerText")),
        author_id: gaps
            .or_empty("author_id", video.text("ownerText.runs.0.navigationEndpoint.browseEndpoint.browseId")),
        duration: gaps.or_empty("duration", text("lengthText")),
        views_count: count_in(&views),
        views,
        published: gaps.or_empty("published", text("publishedTimeText")),
        snippet: text("detailedMetadataSnippets.0.snippetText").unwrap_or_default(),
    })
}

/// The first number of a label. Some languages put a word before it, or spaces between its thousands.
pub fn count_in(label: &str) -> Option<u64> {
    parse_count(&label.trim_start_matches(|c: char| !c.is_ascii_digit()).replace(['\u{a0}', '\u{202f}'], ""))
}
