//! `xhs_comments`, `douyin_comments` and `site_comments`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::{AsNumber, AsShown, Report};
use super::run::{DEFAULT_LIMIT, Order, Source, collect};
use crate::Result;
use crate::driver::Call;
use crate::sites::page::Millis;
use crate::sites::{douyin, xhs};
use crate::wire::tool::{Delivery, Effect, Run, Tool};

/// Collects a Xiaohongshu note's comments and replies. While `session_id` is not null, call again with it.
#[derive(Deserialize, JsonSchema)]
pub struct XhsComments(Request<5_000>);

/// Collects a Douyin post's comments and replies. While `session_id` is not null, call again with it.
#[derive(Deserialize, JsonSchema)]
pub struct DouyinComments(Request<5_000>);

/// Collects the comments and replies under a Bilibili, Zhihu, Reddit or X link. While `session_id`
/// is not null, call again with it.
#[derive(Deserialize, JsonSchema)]
pub struct SiteComments(Request<20_000>);

#[derive(Deserialize, JsonSchema)]
struct Request<const MOST: usize> {
    #[schemars(length(min = 1, max = 2083))]
    url: String,
    /// For the whole session.
    #[schemars(range(min = 1, max = MOST), extend("default" = DEFAULT_LIMIT))]
    max_comments: Option<usize>,
    #[schemars(length(max = 64))]
    session_id: Option<String>,
    #[serde(default = "default_budget")]
    #[schemars(range(min = 5, max = 170))]
    time_budget_seconds: f64,
    /// An absolute path for a new JSON Lines file, which takes the comments in place of `items`.
    #[schemars(length(max = 4096))]
    #[expect(dead_code, reason = "the relay writes the file")]
    output_file: Option<String>,
    /// How many of the session's comments the client has. The relay fills it in.
    #[serde(default)]
    #[schemars(skip)]
    delivered: usize,
}

impl<const MOST: usize> From<Request<MOST>> for Order {
    fn from(request: Request<MOST>) -> Self {
        let Request { url, max_comments: limit, session_id, time_budget_seconds, delivered, .. } = request;
        let session_id = session_id.map(|id| id.trim().to_owned()).filter(|id| !id.is_empty());
        Self { url, session_id, limit, budget: (time_budget_seconds * 1000.0) as Millis, delivered }
    }
}

fn default_budget() -> f64 {
    40.0
}

#[derive(Serialize, JsonSchema)]
pub struct NoteId {
    note_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct AwemeId {
    aweme_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct PostId {
    platform: &'static str,
    post_id: String,
}

/// Every call has a budget of its own, and opening the post comes on top of it at worst.
const TIME_LIMIT_MS: u32 = 240_000;

impl Tool for XhsComments {
    const NAME: &'static str = "xhs_comments";
    const EFFECT: Effect = Effect::READS;
    type Output = Delivery<Report<NoteId, AsShown>>;
}

impl Run for XhsComments {
    async fn run(self, call: &Call) -> Result<Self::Output> {
        collect(call, Source::of::<xhs::NoteLink>(), self.0.into(), |note_id| NoteId { note_id }).await
    }

    fn time_limit_ms(&self) -> u32 {
        TIME_LIMIT_MS
    }
}

impl Tool for DouyinComments {
    const NAME: &'static str = "douyin_comments";
    const EFFECT: Effect = Effect::READS;
    type Output = Delivery<Report<AwemeId, AsNumber>>;
}

impl Run for DouyinComments {
    async fn run(self, call: &Call) -> Result<Self::Output> {
        collect(call, Source::of::<douyin::PostLink>(), self.0.into(), |aweme_id| AwemeId { aweme_id }).await
    }

    fn time_limit_ms(&self) -> u32 {
        TIME_LIMIT_MS
    }
}

impl Tool for SiteComments {
    const NAME: &'static str = "site_comments";
    const EFFECT: Effect = Effect::READS;
    type Output = Delivery<Report<PostId, AsShown>>;
}

impl Run for SiteComments {
    async fn run(self, call: &Call) -> Result<Self::Output> {
        let source = Source::for_link(&self.0.url)?;
        let platform = source.board.site.id;
        collect(call, source, self.0.into(), |post_id| PostId { platform, post_id }).await
    }

    fn time_limit_ms(&self) -> u32 {
        TIME_LIMIT_MS
    }
}
