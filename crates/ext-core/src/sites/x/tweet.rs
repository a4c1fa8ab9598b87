//! One post, as the tools return it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::attached::{self, Card, Poll};
use super::{PostLink, timeline};
use crate::sites::address::Post;
use crate::sites::comments::collector::Item;
use crate::sites::convert::{Json, date};
use crate::sites::listing::{Gaps, Keyed};

const MEDIA: &str = "media_entities2|legacy.extended_entities.media";
pub const LINKS: &str = "url_entities|legacy.entities.urls";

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
    pub poll: Option<Poll>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<Card>,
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

impl Keyed for Tweet {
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

impl From<Tweet> for Item {
    fn from(tweet: Tweet) -> Self {
        Self {
            id: tweet.post_id,
            kind: if tweet.repost_of.is_some() { "repost" } else { "post" }.into(),
            url: tweet.url,
            user_id: tweet.handle,
            author: tweet.author,
            text: tweet.text,
            pictures: tweet.media_urls,
            published_ms: date::from_iso(&tweet.published_at),
            likes: tweet.counts.likes_count.map(|likes| likes.to_string()),
            reply_count: tweet.counts.replies_count,
            views: tweet.counts.views_count,
            ..Self::default()
        }
    }
}

impl Tweet {
    pub fn from_json(post: &Value, gaps: &mut Gaps) -> Option<Self> {
        let handle = post
            .text("core.user_results.result.core.screen_name|core.user_results.result.legacy.screen_name");
        let link = PostLink::from_id(&post.text("rest_id")?)?.by(handle.as_deref().unwrap_or_default());
        // The outer text of a repost is a cut copy.
        if let Some(original) = Self::from_json(
            timeline::unwrap(
                post.at("legacy.retweeted_status_result.result|legacy.retweeted_status_results.result"),
            ),
            gaps,
        ) {
            let repost_of = Some(original.url.clone());
            return Some(Self { url: link.url().into(), post_id: link.id, repost_of, ..original });
        }
        let name = post.text("core.user_results.result.core.name|core.user_results.result.legacy.name");
        let counts = [
            "counts.reply_count|legacy.reply_count",
            "counts.retweet_count|legacy.retweet_count",
            "counts.favorite_count|legacy.favorite_count",
            "views.count",
        ];
        let quoted = Self::from_json(
            timeline::unwrap(post.at("quoted_status_result.result|quoted_tweet_results.result")),
            &mut Gaps::default(),
        );
        let (mut text, mut links) = text_and_links(post)?;
        let mut media_urls: Vec<_> = post.list(MEDIA).iter().filter_map(media_url).collect();
        if let Some((article, pictures)) = attached::article(post, gaps) {
            text = format!("{article}\n\n{text}").trim().into();
            media_urls.extend(pictures);
        }
        let card = Card::of(post);
        links.extend(card.iter().filter_map(|card| card.url.clone()).find(|url| !links.contains(url)));
        let time =
            post.integer("details.created_at_ms").or_else(|| parse_time(&post.text("legacy.created_at")?));
        Some(Self {
            url: link.url().into(),
            post_id: link.id,
            author: gaps.or_empty("author", name),
            handle: gaps.or_empty("handle", handle.map(|handle| format!("@{handle}"))),
            text,
            published_at: gaps.or_empty("published_at", time.map(date::utc)),
            counts: Counts::new(counts.map(|path| post.count(path)), gaps),
            media_urls,
            links,
            poll: Poll::of(post),
            card,
            quoted: quoted.map(|Self { url, handle, text, .. }| Quoted { url, handle, text }),
            repost_of: None,
        })
    }
}

/// The whole text with its `t.co` links expanded, and those links.
fn text_and_links(post: &Value) -> Option<(String, Vec<String>)> {
    let long = post.at("note_tweet.note_tweet_results.result");
    let short = post["details"]["full_text"].as_str().or(post["legacy"]["full_text"].as_str())?;
    let mut text = long
        .text("text")
        .unwrap_or_else(|| short.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"));
    // The new client names no link for a medium, only its place in the short text.
    let placed = |medium: &Value| {
        let after: String = short.chars().skip(medium.count("indices.0")? as usize).collect();
        after.split_whitespace().find(|word| word.starts_with("https://t.co/")).map(String::from)
    };
    for to_media in post.list(MEDIA).iter().filter_map(|medium| medium.text("url").or_else(|| placed(medium)))
    {
        text = text.replace(&to_media, "");
    }
    let mut links = Vec::new();
    for link in long.list("entity_set.urls").iter().chain(post.list(LINKS)) {
        if let Some((wrapped, target)) = link.text("url").zip(link.text("expanded_url")) {
            text = text.replace(&wrapped, &target);
            links.extend(Some(target).filter(|target| !links.contains(target)));
        }
    }
    Some((text.trim().into(), links))
}

/// A video's best file, or the picture.
fn media_url(media: &Value) -> Option<String> {
    let files = media.list("video_info.variants").iter().filter(|file| file["content_type"] == "video/mp4");
    files
        .max_by_key(|file| file.count("bitrate"))
        .and_then(|best| best.text("url"))
        .or(media.text("media_url_https"))
}

/// `Wed Jul 08 21:59:10 +0000 2026`
fn parse_time(time: &str) -> Option<i64> {
    jiff::Timestamp::strptime("%a %b %d %T %z %Y", time).ok().map(jiff::Timestamp::as_millisecond)
}
