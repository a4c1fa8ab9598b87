//! The result of a call, in the forms that the tools publish.

use schemars::JsonSchema;
use serde::Serialize;

use super::collector::{Entry, Item};
use crate::driver::Millis;
use crate::sites::convert::parse_count;

/// `About` holds the tool's names for what was collected.
#[derive(Serialize, JsonSchema)]
pub struct Report<About, Shown> {
    #[serde(flatten)]
    pub about: About,
    pub url: String,
    pub total: Option<u64>,
    pub fetched: usize,
    pub collected_total: usize,
    pub complete: bool,
    pub limit_reached: bool,
    pub budget_exhausted: bool,
    pub session_id: Option<String>,
    pub pages_fetched: u32,
    pub scrolls: u32,
    /// The kind of error that ended the call early. `warnings` has its message.
    pub stopped_by: Option<String>,
    /// Set by the relay, which then writes `items` there and empties them.
    pub output_file: Option<String>,
    pub warnings: Vec<String>,
    pub items: Vec<Shown>,
}

/// A field that a site should give, and the test for its absence.
pub type Expected = (&'static str, fn(&Item) -> bool);

/// A published form of an item.
pub trait Shown {
    const EXPECTED: &'static [Expected] = &[];

    fn new(entry: Entry, published_at: String) -> Self;
}

#[derive(Serialize, JsonSchema)]
pub struct Comment<Likes> {
    index: usize,
    comment_id: String,
    root_comment_id: String,
    parent_comment_id: Option<String>,
    depth: u32,
    user_id: String,
    author: String,
    text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pictures: Vec<String>,
    published_at: String,
    published_at_ms: Option<Millis>,
    ip_location: String,
    #[serde(flatten)]
    likes: Likes,
    reply_count: u64,
    reply_to: String,
}

impl<Likes: From<String>> Shown for Comment<Likes> {
    const EXPECTED: &'static [Expected] = &[
        ("author", |item| item.author.is_empty()),
        ("published_at", |item| item.published_ms.is_none() && item.age.is_none()),
        ("likes", |item| item.likes.is_none()),
    ];

    fn new(Entry { index, root, depth, item }: Entry, published_at: String) -> Self {
        Self {
            index,
            comment_id: item.id,
            root_comment_id: root,
            parent_comment_id: item.parent,
            depth,
            user_id: item.user_id,
            author: item.author,
            text: item.text,
            pictures: item.pictures,
            published_at,
            published_at_ms: item.published_ms,
            ip_location: item.ip_location,
            likes: item.likes.unwrap_or_default().into(),
            reply_count: item.reply_count.unwrap_or_default(),
            reply_to: item.reply_to,
        }
    }
}

/// What a list does not tell of a post is empty or null.
#[derive(Serialize, JsonSchema)]
pub struct Listed {
    index: usize,
    id: String,
    kind: String,
    url: String,
    title: String,
    author: String,
    text: String,
    published_at: String,
    published_at_ms: Option<Millis>,
    #[serde(flatten)]
    likes: AsShown,
    comments_count: Option<u64>,
    views_count: Option<u64>,
}

impl Shown for Listed {
    fn new(Entry { index, item, .. }: Entry, published_at: String) -> Self {
        Self {
            index,
            id: item.id,
            kind: item.kind,
            url: item.url,
            title: item.title,
            author: item.author,
            text: item.text,
            published_at,
            published_at_ms: item.published_ms,
            likes: item.likes.unwrap_or_default().into(),
            comments_count: item.reply_count,
            views_count: item.views,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct AsShown {
    likes: String,
    likes_count: Option<i64>,
}

impl From<String> for AsShown {
    fn from(likes: String) -> Self {
        // A score on Reddit can be negative.
        let likes_count = likes.parse().ok().or_else(|| parse_count(&likes)?.try_into().ok());
        Self { likes, likes_count }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct AsNumber {
    likes: i64,
}

impl From<String> for AsNumber {
    fn from(likes: String) -> Self {
        Self { likes: AsShown::from(likes).likes_count.unwrap_or_default() }
    }
}
