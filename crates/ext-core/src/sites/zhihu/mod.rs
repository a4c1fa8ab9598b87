//! Zhihu. Content pages carry their data, and lists come from the page's own requests.

mod comments;
pub mod content;
pub mod invitations;
mod lists;
pub mod search;
#[cfg(test)]
mod tests;

use serde_json::Value;
use url::Url;

use super::address::{Post, is_digits, is_under, parameter, segments};
use super::convert::{Json, Markup, url, web_url};
use super::{Gate, Login, Obstacle, Response, Seen, Site};
use crate::driver::Handler;

const SEARCH: &str = "/search_v3";

pub static SITE: Site = Site {
    id: "zhihu",
    name: "Zhihu",
    home: "https://www.zhihu.com/",
    sample: "https://www.zhihu.com/search?type=content&q=tea",
    owns: |host| is_under(host, &["zhihu.com"]),
    gap: 3_000,
    requests: &[SEARCH, lists::FEEDS],
    gate: Some(Gate { login_url: "https://www.zhihu.com/signin", login }),
    obstacle,
    tool_for: |url| match url.path() {
        "/search" => Some("zhihu_search"),
        _ => ContentLink::from_url(url).map(|_| "zhihu_content"),
    },
    tools: &[
        Handler::of::<search::Search>(),
        Handler::of::<content::ReadContent>(),
        Handler::of::<invitations::Invitations>(),
    ],
    comments: Some(comments::SOURCE),
    lists: lists::SOURCES,
    ..Site::PLAIN
};

#[derive(Clone, Debug, PartialEq)]
pub enum ContentLink {
    Question(String),
    Answer { question: Option<String>, id: String },
    Article(String),
}

impl ContentLink {
    pub fn id(&self) -> &str {
        let (Self::Question(id) | Self::Answer { id, .. } | Self::Article(id)) = self;
        id
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Question(_) => "question",
            Self::Answer { .. } => "answer",
            Self::Article(_) => "article",
        }
    }
}

impl Post for ContentLink {
    const SITE: &'static Site = &SITE;
    const EXAMPLE: &'static str = "https://www.zhihu.com/question/<id> or https://zhuanlan.zhihu.com/p/<id>";

    fn from_url(url: &Url) -> Option<Self> {
        let segments = segments(url);
        let link = match segments.strip_prefix(&["api", "v4"]).unwrap_or(&segments)[..] {
            ["question", question, "answer", id] => {
                Self::Answer { question: is_digits(question).then(|| question.into()), id: id.into() }
            }
            ["answer" | "answers", id] => Self::Answer { question: None, id: id.into() },
            ["question" | "questions", id] | ["question", id, "answers", ..] => Self::Question(id.into()),
            ["p" | "articles", id] => Self::Article(id.into()),
            _ => return None,
        };
        is_digits(link.id()).then_some(link)
    }

    /// A bare number does not say whether it is a question, an answer or an article.
    fn from_id(_id: &str) -> Option<Self> {
        None
    }

    fn url(&self) -> Url {
        url(&match self {
            Self::Question(id) => format!("https://www.zhihu.com/question/{id}"),
            Self::Answer { question: None, id } => format!("https://www.zhihu.com/answer/{id}"),
            Self::Answer { question: Some(question), id } => {
                format!("https://www.zhihu.com/question/{question}/answer/{id}")
            }
            Self::Article(id) => format!("https://zhuanlan.zhihu.com/p/{id}"),
        })
    }
}

/// Read from the script's text, since the live object has rounded its 19-digit numbers.
fn initial_state(seen: &Seen) -> Value {
    let data = serde_json::from_str::<Value>(&seen.dom().select("script#js-initialData").text());
    data.ok().and_then(|mut data| data.get_mut("initialState").map(Value::take)).unwrap_or_default()
}

fn login(seen: &Seen) -> Login {
    let (state, dom) = (initial_state(seen), seen.dom());
    match state["currentUser"].as_str() {
        _ if seen.url.path().starts_with("/signin") => Login::Out,
        Some("") => Login::Out,
        Some(id) => Login::In(state.at("entities.users")[id].text("name")),
        None if dom.has(".AppHeader-profileEntry, .AppHeader-profileAvatar") => Login::In(None),
        None if dom.has(".AppHeader-login, .signFlowModal") => Login::Out,
        None => Login::Unknown,
    }
}

fn obstacle(seen: &Seen) -> Option<Obstacle> {
    if seen.url.path().starts_with("/account/unhuman") {
        return Some(Obstacle::Challenge("安全验证".into()));
    }
    // An error can be the whole page.
    let as_page = seen.dom().text_of("body > pre").and_then(|text| serde_json::from_str(&text).ok());
    let gone = || seen.notice(&["你似乎来到了没有知识存在的荒原"]).map(|sign| Obstacle::Deleted(sign.into()));
    refusal(&as_page.unwrap_or_default())
        .or_else(|| refusal(seen.responses_to(SEARCH).next_back()?.json()))
        .or_else(gone)
}

/// What the error in an API response means.
pub fn refusal(body: &Value) -> Option<Obstacle> {
    let code = body.integer("error.code")?;
    let obstacle = match code {
        40_352 => Obstacle::Challenge,
        40_362 => Obstacle::RateLimited,
        10_003 => Obstacle::Refused,
        _ if code == 40_353 || body.flag("error.need_login") == Some(true) => {
            return Some(Obstacle::LoggedOut);
        }
        _ => return None,
    };
    Some(obstacle(format!("code {code}")))
}

/// A brief refusal only fails its page, which is then asked for again.
fn lasting_refusal(body: &Value) -> Option<Obstacle> {
    refusal(body).filter(|obstacle| !matches!(obstacle, Obstacle::Refused(_)))
}

/// The cursor of the next page, which the last page lacks. Its link can name another host, so only the cursor is taken.
fn next_cursor(response: &Response, name: &str) -> Option<Option<String>> {
    match response.json().flag("paging.is_end")? {
        true => Some(None),
        false => parameter(&web_url(&response.url, &response.json().text("paging.next")?)?, name).map(Some),
    }
}
