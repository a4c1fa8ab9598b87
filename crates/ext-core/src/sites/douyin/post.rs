//! `douyin_video`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DETAIL, PostLink, SITE, embedded};
use crate::Result;
use crate::driver::{Browser, Millis};
use crate::sites::address::{Post, parameter};
use crate::sites::comments::collector::Item;
use crate::sites::convert::{Json, date, https};
use crate::sites::listing::{Gaps, Keyed};
use crate::sites::{Obstacle, Parsed, Seen, SiteTool, Visit};
use crate::wire::tool::{Effect, Record, Tool};

const TOO_OLD: &str = "版本过低，升级后可展示全部信息";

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

impl Keyed for Summary {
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
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (_, link, post) = open(browser, &self.url).await?;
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
pub async fn open<'b, B: Browser>(browser: &'b B, input: &str) -> Result<(Visit<'b, B>, PostLink, Value)> {
    let (mut visit, link) = Visit::to_post::<PostLink>(browser, input).await?;
    let post = visit.until("post", |seen| record(seen, &link.id).map(Parsed::best)).await?;
    Ok((visit, link, post))
}

/// The page also loads other posts, so every source is checked for the id.
pub fn record(seen: &Seen, id: &str) -> Result<Option<Value>> {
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

/// The site cuts a long `desc`, and ends it with a notice. `caption` can have the whole text, without the title.
pub fn description(post: &Value, gaps: &mut Gaps) -> String {
    let uncut =
        |text: &str| text.split_once(TOO_OLD).map(|(start, _)| start.trim_end_matches(['…', '.']).to_owned());
    let desc = post.text("desc").unwrap_or_default();
    let Some(start) = uncut(&desc) else { return desc };
    let caption = post.text("caption").filter(|caption| uncut(caption).is_none());
    let titled = |caption: String| match post.text("item_title").filter(|title| !caption.starts_with(title)) {
        Some(title) => format!("{title} {caption}"),
        None => caption,
    };
    caption.map(titled).filter(|whole| whole.len() > start.len()).unwrap_or_else(|| {
        gaps.note("Douyin cut a description short. It ends with an ellipsis.");
        start + "…"
    })
}

impl Summary {
    /// An entry of a list, as the collector keeps it.
    pub fn listed(post: &Value) -> Option<Item> {
        let summary = Self::new(PostLink::from_id(&post.text("aweme_id")?)?, post, &mut Gaps::default());
        Some(Item {
            id: summary.aweme_id,
            kind: summary.aweme_type,
            url: summary.url,
            title: post.text("item_title").unwrap_or_default(),
            author: summary.author,
            text: summary.description,
            published_ms: summary.published_at_ms,
            likes: post.text("statistics.digg_count"),
            reply_count: post.count("statistics.comment_count"),
            ..Item::default()
        })
    }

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
            description: description(post, gaps),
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
