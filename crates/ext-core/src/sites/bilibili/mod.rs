//! Bilibili. Its pages are rendered on the server and carry their data. No login is needed.

mod comments;
pub mod download;
mod lists;
pub mod search;
mod subtitles;
#[cfg(test)]
mod tests;
pub mod video;

use url::Url;

use super::address::{Post, is_digits, is_under, parameter, segments};
use super::convert::{Json, url};
use super::{Obstacle, Seen, Site};
use crate::driver::Handler;
use crate::sites::Response;
use crate::{Error, Result};

const VIDEO: &str = "__INITIAL_STATE__.videoData";
/// An event's page has the video, its counts and its cover in these.
const EVENT: [&str; 3] =
    ["__INITIAL_STATE__.videoInfo", "__INITIAL_STATE__.videoStatus", "__INITIAL_STATE__.sectionEpisodes"];
const TAGS: &str = "__INITIAL_STATE__.tags";
const ERROR: &str = "__INITIAL_STATE__.error";
pub const PLAY_INFO: &str = "__playinfo__";
const VOUCHER: &str = "_riskdata_.v_voucher";
const RESULTS: &str = "__pinia.searchTypeResponse.searchTypeResponse";

/// The requests that bring what the tools read. The page survives a refusal of the others.
const ESSENTIAL: [&str; 3] = ["/search/type", "/web-interface/view", "/web-interface/wbi/view"];
const SHORT_HOSTS: [&str; 2] = ["b23.tv", "bili2233.cn"];

pub static SITE: Site = Site {
    id: "bilibili",
    name: "Bilibili",
    home: "https://www.bilibili.com/",
    sample: "https://search.bilibili.com/video?keyword=tea",
    owns: |host| is_under(host, &["bilibili.com"]) || is_under(host, &SHORT_HOSTS),
    gap: 2_000,
    requests: &[
        ESSENTIAL[0],
        ESSENTIAL[1],
        ESSENTIAL[2],
        "/playurl",
        "/v2/reply",
        subtitles::PLAYER,
        lists::UPLOADS,
    ],
    state: &[VIDEO, TAGS, ERROR, PLAY_INFO, VOUCHER, RESULTS, EVENT[0], EVENT[1], EVENT[2]],
    obstacle,
    tool_for: |url| match url.domain() {
        Some("search.bilibili.com") => Some("bilibili_search"),
        _ => VideoLink::from_url(url).map(|_| "bilibili_video"),
    },
    tools: &[
        Handler::of::<search::Search>(),
        Handler::of::<video::ReadVideo>(),
        Handler::of::<download::DownloadVideo>(),
        Handler::of::<download::DownloadAudio>(),
    ],
    is_short: |url| url.domain().is_some_and(|host| is_under(host, &SHORT_HOSTS)),
    has_telling_ids: true,
    comments: Some(comments::SOURCE),
    lists: lists::SOURCES,
    transcripts: Some(subtitles::SOURCE),
    ..Site::PLAIN
};

#[derive(Clone, Debug, PartialEq)]
pub struct VideoLink {
    /// `BV…` or `av…`.
    pub id: String,
    /// Counted from 1. An unreadable `?p=` is 0.
    pub part: usize,
}

impl Post for VideoLink {
    const SITE: &'static Site = &SITE;
    const EXAMPLE: &'static str = "https://www.bilibili.com/video/<BV id>";

    fn from_url(url: &Url) -> Option<Self> {
        let video = match segments(url)[..] {
            ["video", id] | ["s", "video", id] | [id] => Self::from_id(id),
            _ => None,
        };
        let part = parameter(url, "p").map_or(1, |part| part.parse().unwrap_or(0));
        Some(Self { part, ..video.or_else(|| Self::from_id(&parameter(url, "bvid")?))? })
    }

    fn from_id(id: &str) -> Option<Self> {
        let (prefix, rest) = id.split_at_checked(2)?;
        let id = match prefix.to_lowercase().as_str() {
            "bv" if rest.len() == 10 && rest.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
                format!("BV{rest}")
            }
            "av" if is_digits(rest) => format!("av{rest}"),
            _ => return None,
        };
        Some(Self { id, part: 1 })
    }

    fn check(&self) -> Result<()> {
        match self.part {
            1..=1000 => Ok(()),
            _ => Err(Error::invalid("`?p=` must be a number from 1 to 1000", "Correct it or leave it out.")),
        }
    }

    fn url(&self) -> Url {
        let query = if self.part > 1 { format!("?p={}", self.part) } else { String::new() };
        url(&format!("https://www.bilibili.com/video/{}/{query}", self.id))
    }
}

fn obstacle(seen: &Seen) -> Option<Obstacle> {
    if !seen.state(VOUCHER).is_null() {
        return Some(Obstacle::Challenge("v_voucher".into()));
    }
    let is_essential = |url: &Url| ESSENTIAL.iter().any(|part| url.path().contains(part));
    let latest = seen.responses.iter().rev().find(|response| is_essential(&response.url));
    (seen.status == 412)
        .then(|| Obstacle::Refused("HTTP 412".into()))
        .or_else(|| coded(seen.state(ERROR).integer("trueCode")?))
        .or_else(|| refusal(latest?))
        .or_else(|| seen.title().starts_with("视频去哪了呢").then(|| Obstacle::Deleted(seen.title())))
}

/// What an API response's status or code says against its request.
pub fn refusal(response: &Response) -> Option<Obstacle> {
    match response.status {
        412 => Some(Obstacle::Refused("HTTP 412".into())),
        _ if response.json().text("data.v_voucher").is_some() => {
            Some(Obstacle::Challenge("v_voucher".into()))
        }
        _ => coded(response.json().integer("code")?),
    }
}

fn coded(code: i64) -> Option<Obstacle> {
    let obstacle = match code {
        -101 | -403 => return Some(Obstacle::LoggedOut),
        -404 => Obstacle::Deleted,
        62_002 | 62_004 | 62_012 => Obstacle::Private,
        -352 => Obstacle::Challenge,
        -412 => Obstacle::Refused,
        -799 => Obstacle::RateLimited,
        _ => return None,
    };
    Some(obstacle(format!("code {code}")))
}
