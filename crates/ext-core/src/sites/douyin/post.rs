//! `douyin_video`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DETAIL, PostLink, SITE, embedded};
use crate::Result;
use crate::sites::address::{Post, parameter};
use crate::sites::convert::{Json, date, https};
use crate::sites::listing::{Gaps, Item};
use crate::sites::page::{Millis, Page};
use crate::sites::{Obstacle, Parsed, Seen, SiteTool, Visit};
use crate::wire::tool::{Effect, Record, Tool};

/// Reads one Douyin video or image post: text, counts and media links.
#[derive(Deserialize, JsonSchema)]
pub struct ReadVideo {
    /// A link, share text or id.
    #[schemars(length(min = 1, max = 2083))]
    url: String,
}

/// What a search result and a whole post have in common.
#[derive(Serialize, JsonSchema)]
pub struct Summary {
    pub aweme_id: String,
    pub aweme_type: String,
    pub url: String,
    pub description: String,
    author: String,
    author_id: String,
    sec_uid: String,
    published_at: String,
    published_at_ms: Option<Millis>,
    duration_ms: Option<u64>,
    likes: u64,
    pub comments: u64,
    collects: u64,
    shares: u64,
    cover_url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Video {
    #[serde(flatten)]
    summary: Summary,
    media_urls: Vec<String>,
    music_title: String,
    music_author: String,
    warnings: Vec<String>,
}

impl Item for Summary {
    fn key(&self) -> &str {
        &self.aweme_id
    }
}

impl Tool for ReadVideo {
    const NAME: &'static str = "douyin_video";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Video>;
}

impl SiteTool for ReadVideo {
    async fn read(self, page: &impl Page) -> Result<Self::Output> {
        let (_, link, post) = open(page, &self.url).await?;
        let mut gaps = Gaps::default();
        Ok(Record(Video {
            summary: Summary::new(link, &post, &mut gaps),
            media_urls: gaps.or_empty("media_urls", Some(media_urls(&post)).filter(|urls| !urls.is_empty())),
            music_title: gaps.or_empty("music_title", post.text("music.title")),
            music_author: gaps.or_empty("music_author", post.text("music.author")),
            warnings: gaps.warnings(),
        }))
    }
}

/// Opens a post behind the login gate, and returns the site's record of it.
pub async fn open<'p, P: Page>(page: &'p P, input: &str) -> Result<(Visit<'p, P>, PostLink, Value)> {
    let (mut visit, link) = Visit::to_post::<PostLink>(page, input).await?;
    let post = visit.until("post", |seen| record(seen, &link.id).map(Parsed::best)).await?;
    Ok((visit, link, post))
}

/// The page also loads other posts, so every source is checked for the id.
fn record(seen: &Seen, id: &str) -> Result<Option<Value>> {
    for response in seen.responses_to(DETAIL) {
        let (post, filter) = (response.json().at("aweme_detail"), response.json().at("filter_detail"));
        if post.text("aweme_id").as_deref() == Some(id) {
            return Ok(Some(post.clone()));
        }
        let is_asked = parameter(&response.url, "aweme_id").is_none_or(|asked| asked == id);
        if let Some(reason) = filter.text("filter_reason").filter(|_| is_asked) {
            let obstacle = if reason.contains("delete") { Obstacle::Deleted } else { Obstacle::Private };
            return Err(SITE.error(&obstacle(reason)));
        }
    }
    Ok(embedded::post(seen, id))
}

/// One address for each image, or the mirrors of the video. An image post's `video` is its music.
fn media_urls(post: &Value) -> Vec<String> {
    let urls = match post.list("images") {
        [] => post.texts("video.play_addr.url_list|video.play_addr", "src|"),
        _ => post.texts("images", "url_list.0"),
    };
    urls.into_iter().map(https).collect()
}

impl Summary {
    pub fn new(link: PostLink, post: &Value, gaps: &mut Gaps) -> Self {
        let link = PostLink { is_note: !post.list("images").is_empty(), ..link };
        let (author, counts) = (post.at("author|author_info"), post.at("statistics|stats"));
        let time = post.seconds("create_time");
        let cover = post.text(
            "video.cover.url_list.0|video.origin_cover.url_list.0|video.cover_url_list.0|images.0.url_list.0",
        );
        Self {
            aweme_type: link.kind().into(),
            url: link.url().into(),
            description: post.text("desc").unwrap_or_default(),
            author: gaps.or_empty("author", author.text("nickname")),
            author_id: gaps.or_empty("author_id", author.text("uid")),
            sec_uid: gaps.or_empty("sec_uid", author.text("sec_uid")),
            published_at: gaps.or_empty("published_at", time.map(date::china_second)),
            published_at_ms: time,
            duration_ms: post.count("video.duration|duration").filter(|length| *length > 0 && !link.is_note),
            likes: gaps.or_empty("likes", counts.count("digg_count")),
            comments: gaps.or_empty("comments", counts.count("comment_count")),
            collects: gaps.or_empty("collects", counts.count("collect_count")),
            shares: gaps.or_empty("shares", counts.count("share_count")),
            cover_url: gaps.or_empty("cover_url", cover.map(https)),
            aweme_id: link.id,
        }
    }
}
