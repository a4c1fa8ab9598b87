//! `site_comments`, `site_list`, and the frame of a site's own comment tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::aim::{Aim, Wanted};
use super::report::{AsShown, Comment, Listed, Report};
use super::run::{DEFAULT_LIMIT, Order, collect};
use super::session::aim_of;
use crate::driver::{Browser, Millis};
use crate::sites::{self, Site, SiteTool};
use crate::wire::tool::{Delivery, Effect, Tool};
use crate::{Error, Result};

/// Every call has a budget of its own, and opening the page comes on top of it at worst.
pub const TIME_LIMIT_MS: u32 = 240_000;

/// The result of a comment tool. `Id` holds its name for the post's id, and `Likes` its form of that count.
pub type Comments<Id, Likes> = Delivery<Report<Id, Comment<Likes>>>;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments<const MOST: usize> {
    #[schemars(length(min = 1, max = 2083))]
    url: String,
    /// For the whole session.
    #[schemars(range(min = 1, max = MOST), extend("default" = DEFAULT_LIMIT))]
    max_comments: Option<usize>,
    #[serde(flatten)]
    part: Part,
}

/// One call's part in a session.
#[derive(Deserialize, JsonSchema)]
struct Part {
    #[schemars(length(max = 64))]
    session_id: Option<String>,
    #[serde(default = "default_budget")]
    #[schemars(range(min = 5, max = 170))]
    time_budget_seconds: f64,
    /// An absolute path for a new JSON Lines file, in place of `items`.
    #[schemars(length(max = 4096))]
    #[expect(dead_code, reason = "the relay writes the file")]
    output_file: Option<String>,
    /// How many of the session's items the client has. The relay fills in this and the next.
    #[serde(default)]
    #[schemars(skip)]
    delivered: usize,
    #[serde(default)]
    #[schemars(skip)]
    to_file: bool,
}

fn default_budget() -> f64 {
    40.0
}

impl Part {
    fn session_id(&self) -> Option<String> {
        self.session_id.as_deref().map(str::trim).filter(|id| !id.is_empty()).map(String::from)
    }

    fn order(self, aim: Aim, limit: Option<usize>) -> Order {
        let (session_id, Self { time_budget_seconds, delivered, to_file, .. }) = (self.session_id(), self);
        Order { aim, session_id, limit, budget: (time_budget_seconds * 1000.0) as Millis, delivered, to_file }
    }
}

impl<const MOST: usize> Arguments<MOST> {
    /// Collects on `site`, or on the site of the link. `name` gets the site and the post's id.
    pub async fn collect<Id, Likes: From<String>>(
        self,
        browser: &impl Browser,
        site: Option<&'static Site>,
        name: impl FnOnce(&'static Site, String) -> Id,
    ) -> Result<Comments<Id, Likes>> {
        let aim = Aim::comments(site, &self.url)?;
        collect(browser, self.part.order(aim, self.max_comments), name).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(description = format!(
    "Collects the comments under a {} link. While `session_id` is not null, call again with it.",
    sites::names(|site| site.has_comments)
))]
pub struct SiteComments(Arguments<20_000>);

#[derive(Serialize, JsonSchema)]
pub struct PostId {
    platform: &'static str,
    post_id: String,
}

impl Tool for SiteComments {
    const NAME: &'static str = "site_comments";
    const EFFECT: Effect = Effect::READS;
    type Output = Comments<PostId, AsShown>;
}

impl SiteTool for SiteComments {
    const TIME_LIMIT_MS: u32 = TIME_LIMIT_MS;

    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        self.0.collect(browser, None, |site, post_id| PostId { platform: site.id, post_id }).await
    }
}

/// Collects a list: by the `url` of an author, a folder or a Zhihu question, or by `platform` and `list`.
/// While `session_id` is not null, call again with it.
#[derive(Deserialize, JsonSchema)]
pub struct SiteList {
    #[schemars(length(max = 2083))]
    url: Option<String>,
    #[schemars(extend("enum" = sites::ids(|site| site.has_lists)))]
    platform: Option<String>,
    list: Option<Named>,
    #[schemars(range(min = 1, max = 20_000), extend("default" = DEFAULT_LIMIT))]
    max_items: Option<usize>,
    #[serde(flatten)]
    part: Part,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Named {
    Saved,
    Hot,
}

#[derive(Serialize, JsonSchema)]
pub struct Platform {
    platform: &'static str,
}

impl Tool for SiteList {
    const NAME: &'static str = "site_list";
    const EFFECT: Effect = Effect::READS;
    type Output = Delivery<Report<Platform, Listed>>;
}

impl SiteTool for SiteList {
    const TIME_LIMIT_MS: u32 = TIME_LIMIT_MS;

    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let unnamed = || {
            Error::invalid(
                "the arguments do not name one list",
                "Pass either `url`, or both `platform` and `list`.",
            )
        };
        let url = self.url.filter(|url| !url.trim().is_empty());
        let aim = match (url, &self.platform, self.list, self.part.session_id()) {
            (Some(url), _, None, _) => Aim::linked_list(&url)?,
            (None, Some(platform), Some(Named::Saved), _) => {
                Aim::named_list(sites::named(platform)?, Wanted::Saved)?
            }
            (None, Some(platform), Some(Named::Hot), _) => {
                Aim::named_list(sites::named(platform)?, Wanted::Hot)?
            }
            (None, _, None, Some(id)) => {
                Some(aim_of(browser, &id).await?).filter(Aim::is_list).ok_or_else(unnamed)?
            }
            _ => return Err(unnamed()),
        };
        collect(browser, self.part.order(aim, self.max_items), |site, _| Platform { platform: site.id }).await
    }
}
