//! Xiaohongshu (RedNote). Its pages sign their own requests, so the adapter only watches them.

mod cards;
mod comments;
pub mod download;
mod lists;
pub mod note;
pub mod profile;
pub mod search;
#[cfg(test)]
mod tests;
pub mod toggle;

use url::Url;

use super::address::{Post, is_under, parameter, segments};
use super::budget::Budget;
use super::convert::{Json, Markup, url_with};
use super::{Gate, Login, Obstacle, Seen, Site};
use crate::driver::Handler;
use crate::sites::Response;
use crate::{Error, Result};

const LOGGED_IN: &str = "__INITIAL_STATE__.user.loggedIn";
const VIEWER: &str = "__INITIAL_STATE__.user.userInfo";
const PROFILE: &str = "__INITIAL_STATE__.user.userPageData.basicInfo";
const PROFILE_NOTES: &str = "__INITIAL_STATE__.user.notes.0";
const PROFILE_QUERY: &str = "__INITIAL_STATE__.user.noteQueries.0";
const SAVED_NOTES: &str = "__INITIAL_STATE__.user.notes.1";
const SAVED_QUERY: &str = "__INITIAL_STATE__.user.noteQueries.1";
const NOTES: &str = "__INITIAL_STATE__.note.noteDetailMap";
const SEARCH_FEEDS: &str = "__INITIAL_STATE__.search.feeds";

const OWN_PROFILE_LINK: &str = r#"li.user a[href^="/user/profile/"]"#;
const HOST: &str = "www.xiaohongshu.com";
/// Accounts from outside mainland China belong here.
const TWIN: &str = "www.rednote.com";
const SHORT_HOSTS: [&str; 2] = ["xhslink.com", "xhslink.cn"];

pub static SITE: Site = Site {
    id: "xhs",
    name: "Xiaohongshu",
    home: "https://www.xiaohongshu.com/explore",
    sample: "https://www.xiaohongshu.com/search_result?keyword=tea",
    owns: |host| is_under(host, &["xiaohongshu.com", "rednote.com"]) || is_under(host, &SHORT_HOSTS),
    gap: 6_000,
    requests: &[
        "/search/notes",
        "/feed",
        "/user_posted",
        "/user/me",
        "/comment/",
        "/v1/note/",
        "/note/collect/page",
    ],
    state: &[
        LOGGED_IN,
        VIEWER,
        PROFILE,
        PROFILE_NOTES,
        PROFILE_QUERY,
        SAVED_NOTES,
        SAVED_QUERY,
        NOTES,
        SEARCH_FEEDS,
    ],
    gate: Some(Gate { login_url: "https://www.xiaohongshu.com/explore", login }),
    obstacle,
    tool_for: |url| match segments(url)[..] {
        _ if NoteLink::from_url(url).is_some() || (SITE.is_short)(url) => Some("xhs_note"),
        ["user", "profile", _] => Some("xhs_user_notes"),
        ["search_result"] => Some("xhs_search"),
        _ => None,
    },
    tools: &[
        Handler::of::<search::Search>(),
        Handler::of::<note::ReadNote>(),
        Handler::of::<profile::UserNotes>(),
        Handler::of::<toggle::Like>(),
        Handler::of::<toggle::Collect>(),
        Handler::of::<download::Download>(),
        Handler::of::<comments::XhsComments>(),
    ],
    is_short: |url| url.domain().is_some_and(|host| is_under(host, &SHORT_HOSTS)),
    budget: Budget { hour: 150, day: 600 },
    twin: Some(TWIN),
    comments: Some(comments::SOURCE),
    lists: lists::SOURCES,
    ..Site::PLAIN
};

/// A note, with the token without which it does not open.
#[derive(Clone, Debug, PartialEq)]
pub struct NoteLink {
    pub id: String,
    pub token: String,
    pub source: String,
    pub host: &'static str,
}

fn host_of(url: &Url) -> &'static str {
    if url.domain().is_some_and(|host| is_under(host, &["rednote.com"])) { TWIN } else { HOST }
}

fn is_id(text: &str) -> bool {
    text.len() == 24 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Post for NoteLink {
    const SITE: &'static Site = &SITE;
    const EXAMPLE: &'static str = "https://www.xiaohongshu.com/explore/<id>?xsec_token=<token>";

    fn from_url(url: &Url) -> Option<Self> {
        let (["explore" | "search_result", id] | ["discovery", "item", id] | ["user", "profile", _, id]) =
            segments(url)[..]
        else {
            return None;
        };
        Some(Self {
            token: parameter(url, "xsec_token").unwrap_or_default(),
            source: parameter(url, "xsec_source").unwrap_or("pc_search".into()),
            host: host_of(url),
            ..Self::from_id(id)?
        })
    }

    fn from_id(id: &str) -> Option<Self> {
        is_id(id).then(|| Self {
            id: id.to_lowercase(),
            token: String::new(),
            source: String::new(),
            host: HOST,
        })
    }

    fn check(&self) -> Result<()> {
        if !self.token.is_empty() {
            return Ok(());
        }
        Err(Error::invalid(
            format!("Xiaohongshu opens the note {} only with its xsec_token", self.id),
            "Pass the whole `url` from xhs_search or xhs_user_notes, or the link from the app's Share button.",
        ))
    }

    fn url(&self) -> Url {
        let base = format!("https://{}/explore/{}", self.host, self.id);
        url_with(&base, &[("xsec_token", &self.token), ("xsec_source", &self.source)])
    }
}

fn login(seen: &Seen) -> Login {
    let me = seen.responses_to("/user/me").next_back().map(|response| response.json().at("data"));
    let viewer = me.filter(|me| me.is_object()).unwrap_or(seen.state(VIEWER));
    match (seen.state(LOGGED_IN).as_bool(), viewer.flag("guest")) {
        (_, Some(true)) => Login::Out,
        (Some(true), _) => Login::In(viewer.text("nickname")),
        _ if seen.dom().shows(".login-container, #login-btn") || seen.url.path() == "/login" => Login::Out,
        (_, Some(false)) => Login::In(viewer.text("nickname")),
        _ if seen.dom().has(OWN_PROFILE_LINK) => Login::In(None),
        (Some(false), _) => Login::Out,
        _ if seen.notice(&["登录后查看"]).is_some() => Login::Out,
        _ => Login::Unknown,
    }
}

fn obstacle(seen: &Seen) -> Option<Obstacle> {
    let code = parameter(&seen.url, "error_code").and_then(|code| code.parse().ok());
    match segments(&seen.url)[..] {
        ["website-login", "captcha", ..] => Some(Obstacle::Challenge("its CAPTCHA page".into())),
        ["website-login", ..] => code.and_then(coded).or(Some(Obstacle::Challenge("安全限制".into()))),
        ["404", ..] => {
            code.and_then(coded).or_else(|| notice(seen)).or(Some(Obstacle::Deleted("its 404 page".into())))
        }
        _ => seen.responses.iter().find_map(|response| refusal(response)).or_else(|| notice(seen)),
    }
}

fn refusal(response: &Response) -> Option<Obstacle> {
    match response.status {
        461 | 471 => Some(Obstacle::Challenge(format!("HTTP {}", response.status))),
        _ => coded(response.json().integer("code")?),
    }
}

fn coded(code: i64) -> Option<Obstacle> {
    let sign = |meaning: &str| format!("code {code}: {meaning}");
    Some(match code {
        -100 | -101 => Obstacle::LoggedOut,
        300_011 => Obstacle::Challenge(sign("the account is restricted")),
        300_012 => Obstacle::Challenge(sign("the network address is blocked")),
        300_015 => Obstacle::Challenge(sign("the browser was rejected")),
        300_017 => Obstacle::Challenge(sign("the link is judged abnormal")),
        300_013 => Obstacle::RateLimited(sign("requests are too frequent")),
        300_031 => Obstacle::Deleted(sign("also given for an expired xsec_token and for a rate limit")),
        -510_000 => Obstacle::Deleted(sign("the note is missing")),
        -510_001 => Obstacle::Private(sign("the note is hidden")),
        _ => return None,
    })
}

fn notice(seen: &Seen) -> Option<Obstacle> {
    let text = seen.dom().text_of(".access-wrapper, .error-wrapper, .not-found-wrapper, .blocked-wrapper")?;
    let find =
        |phrases: &[&str]| phrases.iter().find(|phrase| text.contains(**phrase)).map(|p| p.to_string());
    find(&["私密笔记", "仅作者可见", "因违规无法查看"])
        .map(Obstacle::Private)
        .or_else(|| find(&["笔记不存在", "页面不见了", "已被删除", "暂时无法浏览"]).map(Obstacle::Deleted))
}
