//! The result of a call, in the forms that the three tools publish.

use schemars::JsonSchema;
use serde::Serialize;

use super::collector::Entry;
use crate::sites::convert::parse_count;
use crate::sites::page::Millis;

/// `Post` holds the tool's name for the post's id, and `Likes` its form of that count.
#[derive(Serialize, JsonSchema)]
pub struct Report<Post, Likes> {
    #[serde(flatten)]
    pub post: Post,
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
    pub items: Vec<Item<Likes>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Item<Likes> {
    index: usize,
    comment_id: String,
    root_comment_id: String,
    parent_comment_id: Option<String>,
    depth: u32,
    user_id: String,
    author: String,
    text: String,
    published_at: String,
    published_at_ms: Option<Millis>,
    ip_location: String,
    #[serde(flatten)]
    likes: Likes,
    reply_count: u64,
    reply_to: String,
}

impl<Likes: From<String>> Item<Likes> {
    pub fn new(entry: &Entry, date: fn(Millis) -> String) -> Self {
        let Entry { index, root, depth, comment } = entry.clone();
        Self {
            index,
            comment_id: comment.id,
            root_comment_id: root,
            parent_comment_id: comment.parent,
            depth,
            user_id: comment.user_id,
            author: comment.author,
            text: comment.text,
            published_at: comment.published_ms.map(date).unwrap_or_default(),
            published_at_ms: comment.published_ms,
            ip_location: comment.ip_location,
            likes: comment.likes.unwrap_or_default().into(),
            reply_count: comment.reply_count,
            reply_to: comment.reply_to,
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
