//! What the sites' download tools share: their arguments, and the frame of a plan.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::convert::{Json, https};
use super::{Site, Visit, number};
use crate::base::policy::HostList;
use crate::driver::Browser;
use crate::wire::download::{Destination, Job, Media, Name, Plan, Source};
use crate::{Error, Kind, Result};

/// Where a site keeps its media, and what those hosts want to hear.
pub struct Cdn {
    pub site: &'static Site,
    /// As in `BROWSER_MCP_ALLOW_HOSTS`.
    pub hosts: &'static str,
    pub referer: &'static str,
}

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// A link or share text.
    #[schemars(length(min = 1, max = 2083))]
    pub url: String,
    /// An absolute folder. Default: downloads in the data folder.
    #[schemars(length(max = 4096))]
    output_dir: Option<String>,
    #[serde(default)]
    overwrite: bool,
    /// Start file names with the post's title.
    #[serde(default)]
    use_title: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct PostRequest {
    #[serde(flatten)]
    pub request: Request,
    #[serde(default)]
    media: Wanted,
    #[serde(default = "number::<1024>")]
    #[schemars(range(min = 1, max = 4096))]
    max_file_mb: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Wanted {
    #[default]
    All,
    Images,
    Video,
}

#[derive(Serialize, JsonSchema)]
pub struct About {
    platform: &'static str,
    post_id: String,
}

/// What a post offers.
pub struct Offer {
    pub id: String,
    pub title: Option<String>,
    pub sources: Vec<Source>,
}

/// A file with these mirrors. One whose addresses are unreadable still counts, so that it is missed.
pub fn source(media: Media, mirrors: impl IntoIterator<Item = String>, bytes: Option<u64>) -> Source {
    let mut urls: Vec<Url> = mirrors.into_iter().filter_map(|address| https(address).parse().ok()).collect();
    urls.dedup();
    Source { media, urls, bytes: bytes.filter(|bytes| *bytes > 0) }
}

/// A file whose record has its address in one member and a list of further mirrors in another.
pub fn mirrored(media: Media, record: &Value, first: &str, others: &str) -> Source {
    source(media, record.text(first).into_iter().chain(record.texts(others, "")), record.count("size"))
}

impl Request {
    /// The job that fetches `offer` as the open page would.
    pub async fn job(
        self,
        visit: &Visit<'_, impl Browser>,
        cdn: &Cdn,
        offer: Offer,
        max_file_mb: usize,
    ) -> Result<Job> {
        if let Some(lost) = offer.sources.iter().find(|source| source.urls.is_empty()) {
            return Err(visit.changed(format!("found no address for the post's {}", lost.media)).await);
        }
        let [agent, host] = &visit.state(&["navigator.userAgent", "location.host"]).await?[..] else {
            return Err(Error::internal("the page gave no user agent"));
        };
        let twin = cdn.site.twin.filter(|twin| host == twin);
        let Self { output_dir, overwrite, use_title, .. } = self;
        Ok(Job {
            name: Name {
                title: offer.title.filter(|_| use_title),
                post: format!("{}_{}", cdn.site.id, offer.id),
            },
            sources: offer.sources,
            tracks: false,
            hosts: HostList::parse(cdn.hosts).map_err(Error::internal)?,
            denied: HostList::default(),
            range_bytes: None,
            referer: twin.map_or(cdn.referer.into(), |host| format!("https://{host}/")),
            user_agent: agent.text("").unwrap_or_default(),
            destination: Destination { output_dir, overwrite, max_file_mb: max_file_mb as u64 },
            warnings: Vec::new(),
        })
    }
}

impl PostRequest {
    pub async fn plan(
        self,
        visit: &Visit<'_, impl Browser>,
        cdn: &Cdn,
        mut offer: Offer,
    ) -> Result<Plan<About>> {
        let (wanted, name) = match self.media {
            Wanted::All => (None, "images or video"),
            Wanted::Images => (Some(Media::Image), "images"),
            Wanted::Video => (Some(Media::Video), "video"),
        };
        offer.sources.retain(|source| wanted.is_none_or(|media| source.media == media));
        if offer.sources.is_empty() {
            let hint = "Read the post to see what it holds, and choose `media` to match.";
            return Err(Error::new(Kind::NoContent, format!("the post {} has no {name}", offer.id), hint));
        }
        let about = About { platform: cdn.site.id, post_id: offer.id.clone() };
        Ok(Plan { about, job: self.request.job(visit, cdn, offer, self.max_file_mb).await? })
    }
}
