//! A video's subtitles. The player asks for their list, and each track is one plain file.

use serde_json::Value;
use url::Url;

use super::{VideoLink, video};
use crate::Result;
use crate::driver::{Millis, Request};
use crate::sites::address::{Links, is_under, post_at};
use crate::sites::convert::{Json, https, url_with};
use crate::sites::transcript::{Chapter, Cue, Offer, Track, TranscriptSource, Video, Way};
use crate::sites::{Parsed, Response, Seen};

/// The unsigned `/x/player/v2` is never used: it can answer with another video's subtitles.
pub const PLAYER: &str = "/x/player/wbi/v2";
/// It has the same list, and needs no signature.
const DANMAKU: &str = "https://api.bilibili.com/x/v2/dm/view";

pub const SOURCE: TranscriptSource = TranscriptSource {
    links: Links::of::<VideoLink>(),
    video,
    offer,
    ask: |Video { keys: (aid, cid), .. }| {
        Some(Request::get(url_with(DANMAKU, &[("aid", aid), ("oid", cid), ("type", "1")])))
    },
    ways: |_, _, track| {
        file(track).map(|url| Way::Fetch(Request::get(url).anonymous())).into_iter().collect()
    },
    cues,
};

fn video(seen: &Seen, url: &Url) -> Result<Parsed<Video>> {
    let details = |video: video::Video| Video {
        keys: (video.aid.to_string(), video.cid.to_string()),
        duration_seconds: video.parts.get(video.page - 1).map(|part| part.duration_seconds),
        video_id: video.bvid,
        url: video.url,
        title: video.title,
        author: video.author,
        published_at: video.published_at,
        views: Some(video.views),
        likes: Some(video.likes),
    };
    Ok(Parsed::best(video::find(seen, &post_at(url)?)?.map(details)))
}

fn offer(seen: &Seen, Video { keys: (_, cid), .. }: &Video) -> Offer {
    let of_part =
        |response: &&Response| response.asked("cid").or(response.asked("oid")).as_ref() == Some(cid);
    let answers = seen.responses_to(PLAYER).chain(seen.responses_to("/dm/view")).filter(of_part);
    let mut offer = Offer::default();
    for data in answers.map(|response| response.json().at("data")).filter(|data| data.is_object()) {
        offer.needs_login |= data.flag("need_login_subtitle") == Some(true);
        if offer.tracks.as_ref().is_none_or(Vec::is_empty) && data.get("subtitle").is_some() {
            offer.tracks = data.list("subtitle.subtitles").iter().map(track).collect();
        }
        if offer.chapters.is_empty() {
            let chapter = |point: &Value| {
                Some(Chapter { start_seconds: point.count("from")?, title: point.text("content")? })
            };
            offer.chapters = data.list("view_points").iter().filter_map(chapter).collect();
        }
    }
    offer
}

/// `ai-zh` is recognised speech, and the other `ai-` tracks are translations of it.
fn track(record: &Value) -> Option<Track> {
    let code = record.text("lan")?;
    Some(Track {
        language: code.trim_start_matches("ai-").into(),
        name: record.text("lan_doc").unwrap_or_default(),
        machine_made: code.starts_with("ai-"),
        is_default: code.contains("zh"),
        record: record.clone(),
    })
}

fn file(track: &Track) -> Option<Url> {
    let url = Url::parse(&https(track.record.text("subtitle_url")?)).ok()?;
    is_under(url.domain()?, &["hdslb.com", "bilibili.com"]).then_some(url)
}

fn cues(response: &Response, _: &Video, track: &Track) -> Option<Vec<Cue>> {
    let cue = |line: &Value| {
        Some(Cue {
            start: (line["from"].as_f64()? * 1000.0) as Millis,
            text: line["content"].as_str()?.into(),
        })
    };
    response.json()["body"]
        .as_array()
        .filter(|_| file(track).as_ref() == Some(&response.url))?
        .iter()
        .map(cue)
        .collect()
}
