//! X (Twitter), in both of its web clients. The GraphQL responses hold more than a page shows, so they come first.

mod attached;
mod comments;
mod lists;
mod rendered;
mod served;
#[cfg(test)]
mod tests;
mod timeline;
mod tools;
mod tweet;

use url::Url;

use super::address::{Post, is_digits, is_under, segments};
use super::convert::{Json, Markup, url};
use super::{Gate, Login, Obstacle, Seen, Site};
use crate::driver::Handler;
use crate::sites::Response;

/// Operations, by the start of their names: the two clients end them differently.
const SEARCH: &str = "/Search";
const DETAIL: &str = "/TweetDetail";
const ONE_POST: &str = "/TweetResultByRestId";
const BY_AUTHOR: [&str; 2] = ["/UserTweets", "/UserOriginalsTimeline"];
const BOOKMARKS: [&str; 2] = ["/Bookmarks", "/bookmarksQuery"];
const LOGIN_PATHS: [&str; 3] = ["/i/flow/login", "/i/jf/onboarding/web", "/login"];

pub static SITE: Site = Site {
    id: "x",
    name: "X",
    home: "https://x.com/home",
    sample: "https://x.com/search?q=tea",
    owns: |host| is_under(host, &["x.com", "twitter.com"]) || host == "t.co",
    gap: 3_000,
    requests: &[SEARCH, DETAIL, ONE_POST, BY_AUTHOR[0], BY_AUTHOR[1], BOOKMARKS[0], BOOKMARKS[1]],
    gate: Some(Gate { login_url: "https://x.com/i/flow/login", login }),
    obstacle,
    tool_for: |url| match url.path() {
        "/search" => Some("x_search"),
        _ => PostLink::from_url(url).map(|_| "x_post"),
    },
    tools: &[Handler::of::<tools::Search>(), Handler::of::<tools::ReadPost>()],
    is_short: |url| url.domain() == Some("t.co"),
    unpack: Some(served::responses),
    comments: Some(comments::SOURCE),
    lists: lists::SOURCES,
    ..Site::PLAIN
};

#[derive(Clone, Debug, PartialEq)]
pub struct PostLink {
    pub id: String,
    /// Without its `@`. Any handle leads to the post, and `i` stands in for an unknown one.
    pub handle: String,
}

impl PostLink {
    fn by(self, handle: &str) -> Self {
        let is_handle = !handle.is_empty() && handle.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        if is_handle { Self { handle: handle.into(), ..self } } else { self }
    }
}

impl Post for PostLink {
    const SITE: &'static Site = &SITE;
    const EXAMPLE: &'static str = "https://x.com/<handle>/status/<id>";

    fn from_url(url: &Url) -> Option<Self> {
        match segments(url)[..] {
            ["i", "web", "status", id, ..] => Self::from_id(id),
            [handle, "status" | "statuses", id, ..] => Some(Self::from_id(id)?.by(handle)),
            _ => None,
        }
    }

    fn from_id(id: &str) -> Option<Self> {
        is_digits(id).then(|| Self { id: id.into(), handle: "i".into() })
    }

    fn url(&self) -> Url {
        url(&format!("https://x.com/{}/status/{}", self.handle, self.id))
    }
}

fn login(seen: &Seen) -> Login {
    const PROFILE: &str = "[data-testid=AppTabBar_Profile_Link]";
    const LOGIN_CONTROLS: &str = r#"[data-testid=loginButton], [data-testid=signupButton], a[href="/login"],
        a[href^="/i/flow/login"], a[href^="/i/jf/onboarding/web"]"#;
    let dom = seen.dom();
    // The new client has a script for each state.
    let entry = dom.value_of(r#"script[src*="/x-web/"][src*="/entry-client-"]"#, "src");
    if LOGIN_PATHS
        .iter()
        .any(|path| seen.url.path().strip_prefix(path).is_some_and(|rest| matches!(rest, "" | "/")))
    {
        Login::Out
    } else if let Some(entry) = entry {
        if entry.contains("-logged-out") { Login::Out } else { Login::In(None) }
    } else if dom.has(PROFILE) || dom.has("[data-testid=SideNav_AccountSwitcher_Button]") {
        Login::In(dom.value_of(PROFILE, "href").map(|path| format!("@{}", path.trim_start_matches('/'))))
    } else if dom.has(LOGIN_CONTROLS) {
        Login::Out
    } else {
        Login::Unknown
    }
}

fn obstacle(seen: &Seen) -> Option<Obstacle> {
    if seen.url.path().starts_with("/account/access") {
        return Some(Obstacle::Challenge("the account is locked".into()));
    }
    if seen.dom().has("#challenge-form, #challenge-stage, #challenge-error-text") {
        return Some(Obstacle::Challenge("a bot check".into()));
    }
    seen.responses.last().and_then(|response| refusal(response)).or_else(|| {
        let missing = seen.dom().text_of("[data-testid=error-detail]");
        missing.filter(|_| PostLink::at(&seen.url).is_some()).map(Obstacle::Deleted)
    })
}

fn refusal(response: &Response) -> Option<Obstacle> {
    let body = response.json();
    // A response can hold both errors and usable data.
    if timeline::instructions(body).is_some() || timeline::single(body).is_object() {
        return None;
    }
    let coded = body.list("errors").iter().find_map(|error| match error.integer("code")? {
        88 => Some(Obstacle::RateLimited("code 88".into())),
        32 => Some(Obstacle::LoggedOut),
        326 => Some(Obstacle::Challenge("code 326: the account is locked".into())),
        144 => Some(Obstacle::Deleted("code 144".into())),
        179 => Some(Obstacle::Private("code 179".into())),
        _ => None,
    });
    coded.or_else(|| match response.status {
        _ if body.to_string().contains("No status found") => {
            Some(Obstacle::Deleted("no status found".into()))
        }
        403 if response.body.trim_start().starts_with('<') => Some(Obstacle::Challenge("a bot check".into())),
        403 => Some(Obstacle::LoggedOut),
        _ => None,
    })
}
