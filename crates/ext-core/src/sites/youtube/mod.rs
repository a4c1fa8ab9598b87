//! YouTube. Its pages carry their data, and nothing here needs a login. Video files need signatures, so none is saved.

mod comments;
mod search;
mod subtitles;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};
use url::Url;

use super::address::{Post, is_under, is_word, parameter, segments};
use super::convert::{Json, Markup, embedded, url};
use super::{Obstacle, Seen, Site};
use crate::driver::{Handler, Request};

/// These two describe the video that was loaded, even after the player has moved on.
const PLAYER: &str = "ytInitialPlayerResponse";
const DATA: &str = "ytInitialData";
const CONTEXT: &str = "ytcfg.data_.INNERTUBE_CONTEXT";

pub static SITE: Site = Site {
    id: "youtube",
    name: "YouTube",
    home: "https://www.youtube.com/",
    sample: "https://www.youtube.com/results?search_query=tea",
    owns: |host| is_under(host, &["youtube.com", "youtu.be", "youtube-nocookie.com"]),
    has_telling_ids: true,
    gap: 2_000,
    requests: &[search::MORE, comments::NEXT, subtitles::TRACK, subtitles::PANELS[0], subtitles::PANELS[1]],
    state: &[PLAYER, DATA, CONTEXT],
    obstacle,
    tool_for: |url| match url.path() {
        "/results" => Some("youtube_search"),
        _ => VideoLink::from_url(url).map(|_| "site_transcript"),
    },
    tools: &[Handler::of::<search::Search>()],
    comments: Some(comments::SOURCE),
    transcripts: Some(subtitles::SOURCE),
    ..Site::PLAIN
};

#[derive(Clone, Debug, PartialEq)]
pub struct VideoLink {
    id: String,
}

impl Post for VideoLink {
    const SITE: &'static Site = &SITE;
    const EXAMPLE: &'static str = "https://www.youtube.com/watch?v=<id>";

    fn from_url(url: &Url) -> Option<Self> {
        match segments(url)[..] {
            ["watch"] => Self::from_id(&parameter(url, "v")?),
            ["shorts" | "live" | "embed" | "v", id] => Self::from_id(id),
            [id] if url.domain()?.ends_with("youtu.be") => Self::from_id(id),
            _ => None,
        }
    }

    fn from_id(id: &str) -> Option<Self> {
        (id.len() == 11 && is_word(id)).then(|| Self { id: id.into() })
    }

    fn url(&self) -> Url {
        url(&format!("https://www.youtube.com/watch?v={}", self.id))
    }
}

/// Text in any of the site's three forms.
fn words(text: &Value) -> Option<String> {
    text.text("simpleText|content")
        .or_else(|| Some(text.texts("runs", "text").concat()).filter(|words| !words.is_empty()))
}

/// The video's details, once the page has those of `link`.
fn details<'s>(seen: &'s Seen, link: &VideoLink) -> Option<&'s Value> {
    Some(seen.state(PLAYER).at("videoDetails")).filter(|details| details.at("videoId") == link.id.as_str())
}

/// What the page says of itself in each of its requests, or null.
fn context(seen: &Seen) -> Value {
    let configured = |name: &str| {
        let name = format!("\"{name}\":");
        seen.dom()
            .select("script")
            .iter()
            .find_map(|script| embedded::literal(script.text().split_once(&name)?.1))
    };
    let of_version = |version| json!({"client": {"clientName": "WEB", "clientVersion": version}});
    let live = Some(seen.state(CONTEXT).clone()).filter(Value::is_object);
    live.or_else(|| configured("INNERTUBE_CONTEXT"))
        .or_else(|| configured("INNERTUBE_CLIENT_VERSION").map(of_version))
        .unwrap_or_default()
}

/// A request as the page itself makes it. It needs no signature.
fn posted(path: &str, context: &Value, mut body: Value) -> Option<Request> {
    body["context"] = context.as_object()?.clone().into();
    Some(Request::post(url(&format!("https://www.youtube.com{path}?prettyPrint=false")), &body))
}

/// Only the reason, in the user's language, tells the causes of `LOGIN_REQUIRED` apart.
fn obstacle(seen: &Seen) -> Option<Obstacle> {
    let (player, has_data) = (seen.state(PLAYER), !seen.state(DATA).is_null());
    let reason = player.text("playabilityStatus.reason").unwrap_or("it cannot be played".into());
    let says = |words: &[&str]| words.iter().any(|word| reason.to_lowercase().contains(word));
    match player.at("playabilityStatus.status").as_str() {
        Some("ERROR") => Some(Obstacle::Deleted(reason)),
        Some("LOGIN_REQUIRED") if says(&["bot", "机器人", "機器人"]) => {
            Some(Obstacle::Challenge(reason))
        }
        Some("LOGIN_REQUIRED") if says(&["priv", "私享", "私人"]) => Some(Obstacle::Private(reason)),
        Some("LOGIN_REQUIRED") => Some(Obstacle::LoggedOut),
        _ if has_data || !player.is_null() => None,
        _ if seen.dom().has(".g-recaptcha") => Some(Obstacle::Challenge("its CAPTCHA".into())),
        _ if seen.url.domain() == Some("consent.youtube.com")
            || seen.dom().has(r#"form[action*="consent.youtube.com"]"#) =>
        {
            Some(Obstacle::Consent)
        }
        _ => None,
    }
}
