//! Reddit, in its current and its old layout. The data is in the attributes of the markup.

mod comments;
mod lists;
pub mod post;
pub mod search;
#[cfg(test)]
mod tests;

use url::Url;

use super::address::{Post, is_under, segments};
use super::convert::{Markup, url, web_url};
use super::{Gate, Login, Obstacle, Seen, Site};
use crate::driver::Handler;

pub static SITE: Site = Site {
    id: "reddit",
    name: "Reddit",
    home: "https://www.reddit.com/",
    sample: "https://www.reddit.com/search/?q=tea&type=posts",
    owns: |host| is_under(host, &["reddit.com"]) || host == "redd.it",
    gap: 3_000,
    requests: &[
        "/svc/shreddit/search",
        "/svc/shreddit/more-comments",
        "/svc/shreddit/comments",
        "-more-posts/",
        "/svc/shreddit/feeds/",
    ],
    gate: Some(Gate { login_url: "https://www.reddit.com/login/", login }),
    obstacle,
    tool_for: |url| match segments(url)[..] {
        ["search"] => Some("reddit_search"),
        _ => (PostLink::from_url(url).is_some() || (SITE.is_short)(url)).then_some("reddit_post"),
    },
    tools: &[Handler::of::<search::Search>(), Handler::of::<post::ReadPost>()],
    is_short: |url| matches!(segments(url)[..], ["r" | "user" | "u", _, "s", _]),
    comments: Some(comments::SOURCE),
    lists: lists::SOURCES,
    ..Site::PLAIN
};

#[derive(Clone, Debug, PartialEq)]
pub struct PostLink {
    /// In base 36, without `t3_`.
    pub id: String,
    /// The longest form that is known, which spares a redirect.
    path: String,
}

impl PostLink {
    fn from_href(href: &str) -> Option<Self> {
        Self::at(&web_url(&url(SITE.home), href)?)
    }
}

impl Post for PostLink {
    const SITE: &'static Site = &SITE;
    const EXAMPLE: &'static str = "https://www.reddit.com/r/<community>/comments/<id>/";

    fn from_url(url: &Url) -> Option<Self> {
        match segments(url)[..] {
            [id] if url.domain() == Some("redd.it") => Self::from_id(id),
            ["comments" | "gallery", id, ..] => Self::from_id(id),
            [kind @ ("r" | "user" | "u"), name, "comments", id, ref rest @ ..] => {
                let id = Self::from_id(id)?.id;
                // What follows the slug would narrow the page to one comment.
                let slug = rest.first().filter(|slug| **slug != "comment" && !slug.ends_with(".json"));
                let slug = slug.map(|slug| format!("{slug}/")).unwrap_or_default();
                Some(Self { path: format!("/{kind}/{name}/comments/{id}/{slug}"), id })
            }
            _ => None,
        }
    }

    fn from_id(id: &str) -> Option<Self> {
        let id = id.trim_start_matches("t3_").to_lowercase();
        let is_id = (1..=13).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_id.then(|| Self { path: format!("/comments/{id}/"), id })
    }

    fn url(&self) -> Url {
        url(&format!("https://www.reddit.com{}", self.path))
    }
}

fn login(seen: &Seen) -> Login {
    let dom = seen.dom();
    if seen.url.path().starts_with("/login") {
        Login::Out
    } else if dom.has("shreddit-app[user-logged-in=true], body.loggedin") {
        Login::In(dom.text_of("#header-bottom-right .user > a"))
    } else if dom.has("#login-button, #header-bottom-right .login-required") {
        Login::Out
    } else if dom.has("#expand-user-drawer-button") {
        Login::In(None)
    } else if dom.has("shreddit-app") {
        Login::Out
    } else {
        Login::Unknown
    }
}

fn obstacle(seen: &Seen) -> Option<Obstacle> {
    if seen.dom().has("shreddit-post, .thing, search-telemetry-tracker, [data-testid=search-error-message]") {
        return None;
    }
    let says =
        |phrases: &[&str], obstacle: fn(String) -> Obstacle| seen.notice(phrases).map(|p| obstacle(p.into()));
    says(&["Prove your humanity"], Obstacle::Challenge)
        .or_else(|| says(&["blocked by network security", "whoa there, pardner"], Obstacle::RateLimited))
        .or_else(|| {
            says(&["private community", "community is private", "has been banned"], Obstacle::Private)
        })
}
