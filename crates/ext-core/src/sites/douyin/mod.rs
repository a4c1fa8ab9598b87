//! Douyin. Its pages sign their own requests, so the adapter only watches them.

mod comments;
pub mod download;
mod embedded;
mod lists;
pub mod post;
pub mod search;
#[cfg(test)]
mod tests;
pub mod toggle;

use serde_json::Value;
use url::Url;

use super::address::{Post, is_digits, is_under, parameter, segments};
use super::budget::Budget;
use super::convert::{Json, Markup, url};
use super::{Gate, Login, Obstacle, Seen, Site};
use crate::driver::Handler;
use crate::sites::Response;

const SHARE_PAGE: &str = "_ROUTER_DATA.loaderData";
const DETAIL: &str = "/aweme/detail/";
const SEARCHES: [&str; 2] = ["/general/search/", "/search/item/"];

pub static SITE: Site = Site {
    id: "douyin",
    name: "Douyin",
    home: "https://www.douyin.com/",
    sample: "https://www.douyin.com/search/tea?type=general",
    owns: |host| is_under(host, &["douyin.com", "iesdouyin.com"]),
    gap: 4_000,
    requests: &[
        DETAIL,
        SEARCHES[0],
        SEARCHES[1],
        "/comment/list/",
        "/commit/item/digg/",
        "/aweme/collect/",
        lists::POSTS,
        lists::SAVED,
    ],
    state: &[SHARE_PAGE],
    gate: Some(Gate { login_url: "https://www.douyin.com/", login }),
    obstacle,
    tool_for: |url| match segments(url)[..] {
        _ if PostLink::from_url(url).is_some() || (SITE.is_short)(url) => Some("douyin_video"),
        ["search", _] => Some("douyin_search"),
        _ => None,
    },
    tools: &[
        Handler::of::<search::Search>(),
        Handler::of::<post::ReadVideo>(),
        Handler::of::<toggle::Like>(),
        Handler::of::<toggle::Collect>(),
        Handler::of::<download::Download>(),
        Handler::of::<comments::DouyinComments>(),
    ],
    is_short: |url| matches!(url.domain(), Some("v.douyin.com" | "jx.douyin.com")),
    budget: Budget { hour: 200, day: 1_000 },
    comments: Some(comments::SOURCE),
    lists: lists::SOURCES,
    ..Site::PLAIN
};

#[derive(Clone, Debug, PartialEq)]
pub struct PostLink {
    pub id: String,
    /// An image post, and not a video.
    pub is_note: bool,
}

impl Post for PostLink {
    const SITE: &'static Site = &SITE;
    const EXAMPLE: &'static str = "https://www.douyin.com/video/<id>";

    fn from_url(url: &Url) -> Option<Self> {
        if let Some(in_overlay) = parameter(url, "modal_id") {
            return Self::from_id(&in_overlay);
        }
        match segments(url)[..] {
            ["video", id] | ["share", "video", id] => Self::from_id(id),
            ["note", id] | ["share", "note" | "slides", id] => {
                Some(Self { is_note: true, ..Self::from_id(id)? })
            }
            _ => None,
        }
    }

    fn from_id(id: &str) -> Option<Self> {
        is_digits(id).then(|| Self { id: id.into(), is_note: false })
    }

    fn url(&self) -> Url {
        url(&format!("https://www.douyin.com/{}/{}", self.kind(), self.id))
    }
}

impl PostLink {
    fn kind(&self) -> &'static str {
        if self.is_note { "note" } else { "video" }
    }
}

/// The link to `/user/self` is no sign of a login: logged-out pages have it too.
fn login(seen: &Seen) -> Login {
    let (data, dom) = (embedded::render_data(seen), seen.dom());
    let has_button = || dom.select("button").iter().any(|button| button.line().is_some_and(|t| t == "登录"));
    match data.flag("app.user.is_login") {
        Some(true) => Login::In(data.text("app.user.info.nickname")),
        Some(false) => Login::Out,
        None if dom.shows(r#"[id^="login-full-panel-"], #login-panel-new"#) || has_button() => Login::Out,
        None => Login::Unknown,
    }
}

fn obstacle(seen: &Seen) -> Option<Obstacle> {
    // A post's title can hold the word too, but it ends with the site's name.
    let is_check_page = seen.title().contains("验证码") && !seen.title().contains("抖音");
    if is_check_page || seen.dom().shows("#captcha_container > *") {
        return Some(Obstacle::Challenge("验证码".into()));
    }
    let is_wanted = |url: &Url| url.path().contains(DETAIL) || is_search(url);
    let latest = seen.responses.iter().rev().find(|response| is_wanted(&response.url));
    let is_check = |response: &Response| values(response).iter().find_map(check);
    let gone = || seen.notice(&["你要观看的视频不存在", "你要观看的图文不存在"]);
    seen.responses
        .iter()
        .find_map(|response| is_check(response))
        .or_else(|| gone().map(|sign| Obstacle::Deleted(sign.into())))
        .or_else(|| blocked(latest?))
}

fn is_search(url: &Url) -> bool {
    SEARCHES.iter().any(|part| url.path().contains(part))
}

fn check(value: &Value) -> Option<Obstacle> {
    if value.at("search_nil_info.search_nil_type") == "verify_check" {
        return Some(Obstacle::Challenge("verify_check".into()));
    }
    (value.integer("status_code") == Some(2483)).then_some(Obstacle::LoggedOut)
}

fn blocked(response: &Response) -> Option<Obstacle> {
    let start = response.body.trim_start().get(..7).unwrap_or_default();
    let is_blocked = response.body.trim().is_empty() || start.eq_ignore_ascii_case("blocked");
    (is_blocked && response.status == 200).then(|| Obstacle::Refused("a blocked request".into()))
}

/// The JSON values of a response. The search stream keeps its chunk framing in the body: a line
/// with a size in hex stands before each piece.
fn values(response: &Response) -> Vec<Value> {
    let mut follows_size = false;
    let is_data = |line: &&str| {
        follows_size = !follows_size && line.len() <= 8 && u32::from_str_radix(line, 16).is_ok();
        !follows_size
    };
    let joined: String = response.body.split("\r\n").filter(is_data).collect();
    serde_json::Deserializer::from_str(&joined).into_iter().map_while(Result::ok).collect()
}
