//! A video's subtitles. Most tracks need a token that only the player can make, so the player is made to ask.

use serde_json::{Value, json};
use url::Url;

use super::{DATA, PLAYER, SITE, VideoLink, context, details, posted, words};
use crate::Result;
use crate::driver::{Millis, Request};
use crate::sites::address::{Links, parameter, post_at};
use crate::sites::convert::{Json, url, web_url};
use crate::sites::transcript::{Chapter, Cue, Offer, Track, TranscriptSource, Video, Way};
use crate::sites::{Obstacle, Parsed, Response, Seen};

pub const TRACK: &str = "/api/timedtext";
/// The transcript panel, in its newer and its older layout. It has the default track, to the second.
pub const PANELS: [&str; 2] = ["/youtubei/v1/get_panel", "/youtubei/v1/get_transcript"];

pub const SOURCE: TranscriptSource =
    TranscriptSource { links: Links::of::<VideoLink>(), video, offer, ask: |_| None, ways, cues };

fn video(seen: &Seen, url: &Url) -> Result<Parsed<Video>> {
    let (link, player) = (post_at(url)?, seen.state(PLAYER));
    let Some(details) = details(seen, &link) else { return Ok(Parsed::Pending) };
    // A video that is withheld names no tracks, whether it has any or not.
    if player.at("playabilityStatus.status") == "UNPLAYABLE" && player.at("captions").is_null() {
        return Err(
            SITE.error(&Obstacle::Private(player.text("playabilityStatus.reason").unwrap_or_default()))
        );
    }
    let facts = player.at("microformat.playerMicroformatRenderer");
    Ok(Parsed::Done(Video {
        video_id: link.id,
        url: url.to_string(),
        title: details.text("title").unwrap_or_default(),
        author: details.text("author").unwrap_or_default(),
        published_at: facts.text("publishDate").unwrap_or_default(),
        duration_seconds: details.count("lengthSeconds"),
        views: details.count("viewCount"),
        likes: facts.count("likeCount"),
        ..Video::default()
    }))
}

fn offer(seen: &Seen, _: &Video) -> Offer {
    let captions = seen.state(PLAYER).at("captions");
    let list = captions.at("playerCaptionsTracklistRenderer");
    let records = list.list("captionTracks");
    let audio = list.list("audioTracks").get(list.count("defaultAudioTrackIndex").unwrap_or(0) as usize);
    // Where none is named, the panel shows what is spoken, from an uploaded track if there is one.
    let spoken = records.iter().find(|record| record["kind"] == "asr").or(records.first());
    let uploaded = |record: &Value| {
        record["kind"] != "asr"
            && spoken.is_some_and(|spoken| spoken["languageCode"] == record["languageCode"])
    };
    let default = audio.and_then(|audio| Some(audio.count("defaultCaptionTrackIndex")? as usize));
    let default = default
        .or_else(|| records.iter().position(uploaded))
        .or_else(|| records.iter().position(|record| Some(record) == spoken));
    let track = |(index, record): (usize, &Value)| {
        Some(Track {
            language: record.text("languageCode")?,
            name: words(record.at("name")).unwrap_or_default(),
            machine_made: record["kind"] == "asr",
            is_default: default == Some(index),
            record: record.clone(),
        })
    };
    let chapter = |chapter: &Value| {
        Some(Chapter {
            start_seconds: chapter.count("timeRangeStartMillis")? / 1000,
            title: words(chapter.at("title"))?,
        })
    };
    let tracks: Option<Vec<_>> = records.iter().enumerate().map(track).collect();
    Offer {
        // Only a video without `captions` has none.
        tracks: tracks.filter(|tracks| !tracks.is_empty() || captions.is_null() || list.is_object()),
        needs_login: false,
        chapters: seen
            .state(DATA)
            .at("playerOverlays")
            .all("chapterRenderer")
            .into_iter()
            .filter_map(chapter)
            .collect(),
    }
}

fn ways(seen: &Seen, _: &Video, track: &Track) -> Vec<Way> {
    let address = track.record.text("baseUrl").and_then(|address| web_url(&url(SITE.home), &address));
    let needs_token =
        |url: &Url| parameter(url, "exp").is_some_and(|flags| flags.contains("xpe") || flags.contains("xpv"));
    let plain = address.filter(|url| SITE.has(url) && !needs_token(url)).map(|mut url| {
        url.query_pairs_mut().append_pair("fmt", "json3");
        Way::Fetch(Request::get(url))
    });
    let mut wanted = json!({"languageCode": track.language, "vss_id": track.record["vssId"]});
    if track.machine_made {
        wanted["kind"] = "asr".into();
    }
    let were_on = !seen.dom().select(".ytp-subtitles-button[aria-pressed=true]").is_empty();
    let by_player = Way::Call {
        element: "#movie_player",
        methods: vec![
            ("loadModule", json!(["captions"])),
            ("setOption", json!(["captions", "track", wanted])),
        ],
        undo: (!were_on).then(|| ("setOption", json!(["captions", "track", {}]))).into_iter().collect(),
    };
    let commands = seen.state(DATA).all("videoDescriptionTranscriptSectionRenderer");
    let params =
        commands.first().and_then(|section| section.all("globalConfiguration").first()?.text("params"));
    let body = params.map(|params| json!({"panelId": "PAmodern_transcript_view", "params": params}));
    let panel = body.and_then(|body| posted(PANELS[0], &context(seen), body)).map(Way::Fetch);
    let element = "ytd-video-description-transcript-section-renderer button";
    let button = Way::Call { element, methods: vec![("click", json!([]))], undo: Vec::new() };
    let of_default = panel.into_iter().chain([button]).filter(|_| track.is_default);
    plain.into_iter().chain([by_player]).chain(of_default).collect()
}

fn cues(response: &Response, video: &Video, track: &Track) -> Option<Vec<Cue>> {
    let body = response.json();
    if PANELS.contains(&response.url.path()) && track.is_default {
        let segments =
            [body.all("transcriptSegmentViewModel"), body.all("transcriptSegmentRenderer")].concat();
        return segments.into_iter().map(segment).collect();
    }
    // The player also asks for the user's own choice of track, and for those of advertisements.
    let is_asked = |name, value: Option<&str>| parameter(&response.url, name).as_deref() == value;
    let is_track = is_asked("v", Some(&video.video_id))
        && is_asked("lang", Some(&track.language))
        && is_asked("kind", track.machine_made.then_some("asr"))
        && is_asked("tlang", None);
    let events =
        body["events"].as_array().filter(|_| is_track)?.iter().filter(|event| event.get("segs").is_some());
    events
        .map(|event| {
            Some(Cue { start: event.integer("tStartMs")?, text: event.texts("segs", "utf8").concat() })
        })
        .collect()
}

fn segment(segment: &Value) -> Option<Cue> {
    let add = |seconds: Millis, part: &str| seconds.checked_mul(60)?.checked_add(part.trim().parse().ok()?);
    let shown = || segment.text("timestamp")?.split(':').try_fold(0, add)?.checked_mul(1000);
    let text = segment.text("simpleText").or_else(|| words(segment.at("snippet"))).unwrap_or_default();
    Some(Cue { start: segment.integer("startMs").or_else(shown)?, text })
}
