//! `bilibili_download_video` and `bilibili_download_audio`

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::video::{self, Video};
use super::{PLAY_INFO, SITE, refusal};
use crate::driver::Browser;
use crate::sites::address::parameter;
use crate::sites::convert::Json;
use crate::sites::download::{Cdn, Offer, Request, mirrored};
use crate::sites::{Parsed, Seen, SiteTool, number};
use crate::wire::download::{Job, Media, Plan, Source};
use crate::wire::tool::{Effect, Tool};
use crate::{Error, Kind, Result};

const CDN: Cdn = Cdn {
    site: &SITE,
    hosts: "*.bilivideo.com, *.bilivideo.cn, upos-hz-mirrorakam.akamaized.net",
    referer: "https://www.bilibili.com/",
};

/// The codecs of video tracks, from the one that most players know.
const CODECS: [&str; 4] = ["avc1", "hvc1", "hev1", "av01"];
/// HDR and Dolby Vision, whose colours are wrong in most players.
const SPECIAL_COLOURS: [u64; 2] = [125, 126];
/// A stream may be this much shorter than its part before it counts as a preview.
const ROUNDING_SECONDS: u64 = 5;

/// Saves a Bilibili video (?p=N picks a part) as one MP4. Repeat a call that timed out: it resumes.
#[derive(Deserialize, JsonSchema)]
pub struct DownloadVideo(Arguments);

/// Saves a Bilibili video's sound (?p=N picks a part) as an M4A file.
#[derive(Deserialize, JsonSchema)]
pub struct DownloadAudio(Arguments);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    request: Request,
    #[serde(default = "number::<2048>")]
    #[schemars(range(min = 1, max = 8192))]
    max_file_mb: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct About {
    platform: &'static str,
    post_id: String,
    cid: u64,
    page: usize,
    media: Media,
    quality_id: Option<u64>,
    quality_label: String,
    codec: String,
    /// Whether one file holds the whole video. The relay clears it if it cannot join the tracks.
    muxed: bool,
}

impl Tool for DownloadVideo {
    const NAME: &'static str = "bilibili_download_video";
    const EFFECT: Effect = Effect::WRITES;
    type Output = Plan<About>;
}

impl Tool for DownloadAudio {
    const NAME: &'static str = "bilibili_download_audio";
    const EFFECT: Effect = Effect::WRITES;
    type Output = Plan<About>;
}

impl SiteTool for DownloadVideo {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        self.0.plan(browser, Media::Video).await
    }
}

impl SiteTool for DownloadAudio {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        self.0.plan(browser, Media::Audio).await
    }
}

impl Arguments {
    async fn plan(self, browser: &impl Browser, media: Media) -> Result<Plan<About>> {
        let (mut visit, video) = video::open(browser, &self.request.url).await?;
        let streams = visit.until("media tracks", |seen| streams(seen, &video).map(Parsed::best)).await?;
        let choice = Choice::of(&streams, media).ok_or_else(|| {
            let message = format!("{} has no separate {media} track", video.bvid);
            Error::new(Kind::NoContent, message, "bilibili_download_video saves all that it has.")
        })?;
        let about = About {
            platform: SITE.id,
            post_id: video.bvid.clone(),
            cid: video.cid,
            page: video.page,
            media,
            quality_id: choice.quality,
            quality_label: choice.label,
            codec: choice.codec,
            muxed: media == Media::Video && (choice.are_tracks || choice.sources.len() == 1),
        };
        let warnings =
            choice.warning.map(String::from).into_iter().chain(preview(&video, &streams)).collect();
        let id = format!("{}_p{:02}", video.bvid, video.page);
        let offer = Offer { id, title: Some(video.title), sources: choice.sources };
        let job = self.request.job(&visit, &CDN, offer, self.max_file_mb).await?;
        Ok(Plan {
            about,
            job: Job { tracks: choice.are_tracks, range_bytes: Some(RANGE_BYTES), warnings, ..job },
        })
    }
}

/// The streams of the part that was asked for. The page can hold another part's, whose addresses name it.
fn streams(seen: &Seen, video: &Video) -> Result<Option<Value>> {
    let cid = video.cid.to_string();
    let address = |data: &Value| data.text("dash.video.0.base_url|dash.audio.0.base_url|durl.0.url");
    let others = || video.parts.iter().filter(|part| part.cid != video.cid);
    let embedded = seen.state(PLAY_INFO).at("data");
    if address(embedded)
        .is_some_and(|address| !others().any(|part| address.contains(&format!("/{0}/{0}", part.cid))))
    {
        return Ok(Some(embedded.clone()));
    }
    let mut asked =
        seen.responses_to("/playurl").filter(|r| parameter(&r.url, "cid").is_some_and(|id| id == cid));
    let Some(response) = asked.next_back() else { return Ok(None) };
    match refusal(response) {
        Some(obstacle) => Err(SITE.error(&obstacle)),
        None => Ok(Some(response.json().at("data").clone()).filter(|data| address(data).is_some())),
    }
}

fn preview(video: &Video, streams: &Value) -> Option<String> {
    let (offered, whole) =
        (streams.count("timelength")? / 1000, video.parts.get(video.page - 1)?.duration_seconds);
    (offered + ROUNDING_SECONDS < whole)
        .then(|| format!("This is a preview: the account is offered {offered} of {whole} seconds."))
}

/// The media hosts refuse a request unless it asks for a closed range.
const RANGE_BYTES: u64 = 10 << 20;

struct Choice {
    sources: Vec<Source>,
    are_tracks: bool,
    quality: Option<u64>,
    label: String,
    codec: String,
    warning: Option<&'static str>,
}

impl Choice {
    /// The qualities that the streams name overstate what is on offer, so only the tracks count.
    fn of(streams: &Value, media: Media) -> Option<Self> {
        let track = |media, track| mirrored(media, track, "base_url", "backup_url");
        let sound = streams.list("dash.audio").iter().max_by_key(|track| track.count("bandwidth"));
        if media == Media::Audio {
            return sound.map(|sound| Self {
                sources: vec![track(media, sound)],
                are_tracks: true,
                quality: sound.count("id"),
                label: sound
                    .count("bandwidth")
                    .map(|bits| format!("{} kbps", bits / 1000))
                    .unwrap_or_default(),
                codec: sound.text("codecs").unwrap_or_default(),
                warning: None,
            });
        }
        let Some(picture) = streams.list("dash.video").iter().max_by_key(|track| rank(track)) else {
            return Self::of_whole_files(streams);
        };
        Some(Self {
            sources: [track(media, picture)]
                .into_iter()
                .chain(sound.map(|s| track(Media::Audio, s)))
                .collect(),
            are_tracks: true,
            quality: picture.count("id"),
            label: label(streams, picture.count("id")),
            codec: picture.text("codecs").unwrap_or_default(),
            warning: sound.is_none().then_some("The video has no sound."),
        })
    }

    /// Older videos come as files with both picture and sound.
    fn of_whole_files(streams: &Value) -> Option<Self> {
        let pieces = Some(streams.list("durl")).filter(|pieces| !pieces.is_empty())?;
        Some(Self {
            sources: pieces.iter().map(|piece| mirrored(Media::Video, piece, "url", "backup_url")).collect(),
            are_tracks: false,
            quality: streams.count("quality"),
            label: label(streams, streams.count("quality")),
            codec: String::new(),
            warning: (pieces.len() > 1)
                .then_some("The video comes in consecutive pieces, each saved as a file."),
        })
    }
}

fn rank(track: &Value) -> impl Ord + use<> {
    let (quality, codecs) = (track.count("id").unwrap_or_default(), track.text("codecs").unwrap_or_default());
    let codec = CODECS.iter().position(|codec| codecs.starts_with(codec)).unwrap_or(CODECS.len());
    (!SPECIAL_COLOURS.contains(&quality), quality, Reverse(codec), track.count("bandwidth"))
}

fn label(streams: &Value, quality: Option<u64>) -> String {
    let place = streams.list("accept_quality").iter().position(|id| id.as_u64() == quality);
    place.and_then(|place| streams.text(&format!("accept_description.{place}"))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::VIDEO;
    use super::*;
    use crate::sites::testing::{Mock, Screen, assert_has, capture};

    fn page(streams: Value) -> Screen {
        let parts = [json!({"cid": 11, "duration": 221}), json!({"cid": 22, "duration": 600})];
        let video = json!({"bvid": "BV18nxfzPESy", "title": "t", "pages": parts});
        Screen::default().state(VIDEO, video).state(PLAY_INFO, streams)
    }

    fn plan<T: SiteTool>(screen: Screen, query: &str) -> Result<Value> {
        let url = format!("https://www.bilibili.com/video/BV18nxfzPESy{query}");
        Ok(Mock::showing(screen).call::<T>(json!({"url": url}))?["download"].take())
    }

    #[test]
    #[ignore = "reads real captures"]
    fn chooses_the_best_compatible_tracks() {
        let screen = page(capture("bilibili", "playurl.json").parse().unwrap());
        let video = plan::<DownloadVideo>(screen.clone(), "").unwrap();
        let about =
            json!({"quality_id": 32, "quality_label": "清晰 480P", "codec": "avc1.64001F", "muxed": true});
        assert_has(&video, json!({"about": about, "job": {"tracks": true, "warnings": []}}));
        assert!(video.text("job.sources.1.urls.1").unwrap().contains("-30280.m4s"));
        let audio = plan::<DownloadAudio>(screen, "").unwrap();
        assert_has(
            &audio,
            json!({"about": {"quality_id": 30280, "muxed": false}, "job": {"sources": {"length": 1}}}),
        );
    }

    #[test]
    fn never_takes_the_tracks_of_another_part_and_names_a_preview() {
        let streams =
            |url| json!({"code": 0, "data": {"timelength": 30_000, "dash": {"video": [{"baseUrl": url}]}}});
        let first = page(streams("https://cdn/11/11-1.m4s"));
        assert_eq!(plan::<DownloadVideo>(first.clone(), "?p=2").unwrap_err().kind, Kind::SiteChanged);

        let asked = first
            .json("https://api.bilibili.com/x/player/wbi/playurl?cid=22", streams("https://cdn/22/22-1.m4s"));
        let job = json!({
            "name": {"post": "bilibili_BV18nxfzPESy_p02"},
            "sources": {"0": {"urls": ["https://cdn/22/22-1.m4s"]}},
            "warnings": ["The video has no sound.", "This is a preview: the account is offered 30 of 600 seconds."],
        });
        assert_has(&plan::<DownloadVideo>(asked, "?p=2").unwrap()["job"], job);
    }

    #[test]
    fn a_whole_file_needs_no_muxing_and_has_no_audio_track() {
        let screen = page(json!({"data": {"quality": 16, "durl": [{"url": "https://cdn/a.mp4"}]}}));
        let video = plan::<DownloadVideo>(screen.clone(), "").unwrap();
        assert_has(&video, json!({"about": {"muxed": true}, "job": {"tracks": false}}));
        assert_eq!(plan::<DownloadAudio>(screen, "").unwrap_err().kind, Kind::NoContent);
    }
}
