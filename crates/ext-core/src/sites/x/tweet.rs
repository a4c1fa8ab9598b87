//! One post, as the tools return it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{PostLink, timeline};
use crate::sites::address::Post;
use crate::sites::convert::Json;
use crate::sites::listing::{Gaps, Item};

#[derive(Default, Serialize, JsonSchema)]
pub struct Tweet {
    pub post_id: String,
    pub url: String,
    pub author: String,
    pub handle: String,
    pub text: String,
    pub published_at: String,
    #[serde(flatten)]
    pub counts: Counts,
    pub media_urls: Vec<String>,
    pub links: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quoted: Option<Quoted>,
    /// For a repost, the original, whose author, text and counts these are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repost_of: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Counts {
    replies: String,
    replies_count: Option<u64>,
    reposts: String,
    reposts_count: Option<u64>,
    likes: String,
    likes_count: Option<u64>,
    views: String,
    views_count: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Quoted {
    pub url: String,
    pub handle: String,
    pub text: String,
}

impl Item for Tweet {
    fn key(&self) -> &str {
        &self.post_id
    }
}

impl Counts {
    pub fn new([replies, reposts, likes, views]: [Option<u64>; 4], gaps: &mut Gaps) -> Self {
        let mut text = |field, count: Option<u64>| gaps.or_empty(field, count.map(|count| count.to_string()));
        Self {
            replies: text("replies", replies),
            replies_count: replies,
            reposts: text("reposts", reposts),
            reposts_count: reposts,
            likes: text("likes", likes),
            likes_count: likes,
            views: text("views", views),
            views_count: views,
        }
    }
}

impl Tweet {
    pub fn from_json(post: &Value, gaps: &mut Gaps) -> Option<Self> {
        let handle = post
            .text("core.user_results.result.core.screen_name|core.user_results.result.legacy.screen_name");
        let link = PostLink::from_id(&post.text("rest_id")?)?.by(handle.as_deref().unwrap_or_default());
        // The outer text of a repost is a cut copy.
        if let Some(original) =
            Self::from_json(timeline::unwrap(post.at("legacy.retweeted_status_result.result")), gaps)
        {
            let repost_of = Some(original.url.clone());
            return Some(Self { url: link.url().into(), post_id: link.id, repost_of, ..original });
        }
        let name = post.text("core.user_results.result.core.name|core.user_results.result.legacy.name");
        let counts = ["legacy.reply_count", "legacy.retweet_count", "legacy.favorite_count", "views.count"];
        let quoted =
            Self::from_json(timeline::unwrap(post.at("quoted_status_result.result")), &mut Gaps::default());
        let (text, links) = text_and_links(post)?;
        Some(Self {
            url: link.url().into(),
            post_id: link.id,
            author: gaps.or_empty("author", name),
            handle: gaps.or_empty("handle", handle.map(|handle| format!("@{handle}"))),
            text,
            published_at: gaps
                .or_empty("published_at", post.text("legacy.created_at").and_then(|time| iso(&time))),
            counts: Counts::new(counts.map(|path| post.count(path)), gaps),
            media_urls: post.list("legacy.extended_entities.media").iter().filter_map(media_url).collect(),
            links,
            quoted: quoted.map(|Self { url, handle, text, .. }| Quoted { url, handle, text }),
            repost_of: None,
        })
    }
}

/// The whole text with its `t.co` links expanded, and those links.
fn text_and_links(post: &Value) -> Option<(String, Vec<String>)> {
    let long = post.at("note_tweet.note_tweet_results.result");
    let short = post["legacy"]["full_text"].as_str()?;
    let mut text = long
        .text("text")
        .unwrap_or_else(|| short.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"));
    for to_media in post.texts("legacy.extended_entities.media", "url") {
        text = text.replace(&to_media, "");
    }
    let mut links = Vec::new();
    for link in long.list("entity_set.urls").iter().chain(post.list("legacy.entities.urls")) {
        if let Some((wrapped, target)) = link.text("url").zip(link.text("expanded_url")) {
            text = text.replace(&wrapped, &target);
            links.extend(Some(target).filter(|target| !links.contains(target)));
        }
    }
    let title = post.text("article.article_results.result.title").unwrap_or_default();
    Some((format!("{title}\n{text}").trim().into(), links))
}

/// A video's best file, or the picture.
fn media_url(media: &Value) -> Option<String> {
    let files = media.list("video_info.variants").iter().filter(|file| file["content_type"] == "video/mp4");
    files
        .max_by_key(|file| file.count("bitrate"))
        .and_then(|best| best.text("url"))
        .or(media.text("media_url_https"))
}

/// `Wed Jul 08 21:59:10 +0000 2026` as the page writes it: `2026-07-08T21:59:10.000Z`.
pub fn iso(time: &str) -> Option<String> {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let [_, month, day, clock, "+0000", year] = time.split(' ').collect::<Vec<_>>()[..] else { return None };
    let month = MONTHS.iter().position(|name| *name == month)? + 1;
    Some(format!("{year}-{month:02}-{day}T{clock}.000Z"))
}
