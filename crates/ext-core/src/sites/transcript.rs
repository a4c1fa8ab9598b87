//! `site_transcript`: a video's details, and one track of its subtitles as paragraphs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::address::{Links, site_of};
use super::{Obstacle, Parsed, Seen, Site, SiteTool, Visit, number};
use crate::base::text::one_line;
use crate::driver::{Browser, Millis, Request};
use crate::sites::Response;
use crate::wire::tool::{Effect, Paged, Shelf, Tool};
use crate::{Error, Kind, Result};

/// How long the page gets to ask for the list of tracks, to have its player, and to load a track.
const PATIENCE: Millis = 4_000;
/// A paragraph ends with the first sentence after the one time, and after the other in any case.
const PARAGRAPH: (Millis, Millis) = (30_000, 60_000);

pub struct TranscriptSource {
    pub links: Links,
    pub video: fn(&Seen, &Url) -> Result<Parsed<Video>>,
    /// What the page and the responses so far say about the video's tracks.
    pub offer: fn(&Seen, &Video) -> Offer,
    /// The request for the tracks, for when the page does not name any.
    pub ask: fn(&Video) -> Option<Request>,
    /// The ways to a track, best first.
    pub ways: fn(&Seen, &Video, &Track) -> Vec<Way>,
    /// The track's cues, if this response has them.
    pub cues: fn(&Response, &Video, &Track) -> Option<Vec<Cue>>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Video {
    pub video_id: String,
    /// What the site's requests call the video and its part.
    #[serde(skip)]
    pub keys: (String, String),
    pub url: String,
    pub title: String,
    pub author: String,
    pub published_at: String,
    pub duration_seconds: Option<u64>,
    pub views: Option<u64>,
    pub likes: Option<u64>,
}

#[derive(Default)]
pub struct Offer {
    /// `None` until the site has said which there are.
    pub tracks: Option<Vec<Track>>,
    pub needs_login: bool,
    pub chapters: Vec<Chapter>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Track {
    pub language: String,
    pub name: String,
    pub machine_made: bool,
    /// Whether the site would show it first.
    #[serde(skip)]
    pub is_default: bool,
    /// The site's own record of it.
    #[serde(skip)]
    pub record: Value,
}

#[derive(Serialize, JsonSchema)]
pub struct Chapter {
    pub start_seconds: u64,
    pub title: String,
}

pub struct Cue {
    pub start: Millis,
    pub text: String,
}

pub enum Way {
    Fetch(Request),
    /// Calls methods of an element of the page, so that the page asks. `undo` puts back what they changed.
    Call {
        element: &'static str,
        methods: Vec<Method>,
        undo: Vec<Method>,
    },
}

/// A name, and the list of arguments.
pub type Method = (&'static str, Value);

#[derive(Deserialize, JsonSchema)]
#[schemars(description = format!(
    "Reads a {} video's details and transcript. Continue with site_read_page.",
    super::names(|site| site.has_transcripts)
))]
pub struct Transcript {
    #[schemars(length(min = 1, max = 2083))]
    url: String,
    /// Such as en.
    #[schemars(length(max = 64))]
    language: Option<String>,
    #[serde(default = "number::<20_000>")]
    #[schemars(range(min = 1, max = 100_000))]
    max_chars: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct About {
    platform: &'static str,
    kind: &'static str,
    #[serde(flatten)]
    video: Video,
    language: String,
    machine_made: bool,
    languages: Vec<Track>,
    chapters: Vec<Chapter>,
    warnings: Vec<String>,
}

impl Tool for Transcript {
    const NAME: &'static str = "site_transcript";
    const EFFECT: Effect = Effect::READS;
    type Output = Paged<About>;
}

impl SiteTool for Transcript {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let takes = |site: &Site| {
            site.transcripts.as_ref().is_some_and(|source| (source.links.parse)(&self.url).is_ok())
        };
        let site = site_of(&self.url, |site| site.transcripts.is_some(), takes)?;
        let source =
            site.transcripts.as_ref().ok_or_else(|| Error::internal("the site has no transcripts"))?;
        let start = (source.links.parse)(&self.url)?;
        let mut visit = Visit::begin(browser, site).await?;
        let address = visit.reach(&start, &source.links.canonical).await?;
        let video = visit.until("video", |seen| (source.video)(seen, &address)).await?;

        let (languages, mut chapters) = offer(&mut visit, source, &video).await?;
        let wanted = self.language.as_deref().map(str::trim).filter(|language| !language.is_empty());
        let track = choose(&languages, wanted)?.clone();
        let cues = cues(&mut visit, source, &video, &track).await?;
        chapters.sort_by_key(|chapter| chapter.start_seconds);
        let made = "This track is machine-made, so names and numbers in it can be wrong.";
        let about = About {
            platform: site.id,
            kind: "transcript",
            video,
            language: track.language,
            machine_made: track.machine_made,
            languages,
            warnings: track.machine_made.then(|| made.into()).into_iter().collect(),
            chapters,
        };
        Ok(Paged {
            shelf: Shelf::Site,
            text: paragraphs(&cues, &about.chapters),
            about,
            max_chars: self.max_chars,
        })
    }
}

/// The tracks, of which there is at least one, and the chapters.
async fn offer(
    visit: &mut Visit<'_, impl Browser>,
    source: &TranscriptSource,
    video: &Video,
) -> Result<(Vec<Track>, Vec<Chapter>)> {
    visit.soon(PATIENCE, |seen| (source.offer)(seen, video).tracks.is_some()).await?;
    let mut offer = (source.offer)(&visit.check().await?, video);
    let is_settled = offer.tracks.as_ref().is_some_and(|tracks| !tracks.is_empty() || !offer.needs_login);
    if let Some(request) = (source.ask)(video).filter(|_| !is_settled) {
        take(visit, &request).await?;
        offer = (source.offer)(&visit.check().await?, video);
    }
    match offer.tracks {
        Some(tracks) if !tracks.is_empty() => Ok((tracks, offer.chapters)),
        _ if offer.needs_login => {
            let message = format!("{} shows this video's subtitles only after a login", visit.site.name);
            Err(Error { message, ..visit.site.error(&Obstacle::LoggedOut) })
        }
        Some(_) => Err(Error::new(
            Kind::NoContent,
            format!("the video {:?} has no subtitles", video.title),
            "Read its description with browser_read, or its comments with site_comments.",
        )),
        None => Err(visit.changed("found no list of subtitles").await),
    }
}

/// Adds the answer to those that the page has had. A request that fails leaves the next way open.
async fn take(visit: &mut Visit<'_, impl Browser>, request: &Request) -> Result<()> {
    match visit.fetch(request).await {
        Ok(response) => visit.responses.push(response.into()),
        Err(error) if error.kind == Kind::Network => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

/// An uploaded track comes before a machine's. `zh` takes `zh-CN`, and so does `zh-TW` if it is not offered itself.
fn choose<'t>(tracks: &'t [Track], wanted: Option<&str>) -> Result<&'t Track> {
    let plain = |code: &str| code.to_lowercase().replace('_', "-");
    let code = plain(wanted.unwrap_or_default());
    let is_named =
        |track: &Track| plain(&track.name) == code || (code.contains('-') && plain(&track.language) == code);
    let is_of_language = |track: &Track| {
        plain(&track.language).split('-').next() == code.split('-').next()
            || plain(&track.name).split([' ', '（']).next() == Some(&code)
    };
    let fitting = tracks.iter().filter(|track| wanted.is_none() || is_named(track) || is_of_language(track));
    fitting.min_by_key(|track| (!is_named(track), track.machine_made, !track.is_default)).ok_or_else(|| {
        let mut offered: Vec<_> = tracks.iter().map(|track| track.language.as_str()).collect();
        offered.dedup();
        Error::invalid(
            format!(
                "the language {:?} is not offered; the video has {}",
                wanted.unwrap_or_default(),
                offered.join(", ")
            ),
            "Pass one of these as `language`, or leave it out.",
        )
    })
}

async fn cues(
    visit: &mut Visit<'_, impl Browser>,
    source: &TranscriptSource,
    video: &Video,
    track: &Track,
) -> Result<Vec<Cue>> {
    let found = |seen: &Seen| {
        let all = seen.responses.iter().filter_map(|response| (source.cues)(response, video, track));
        all.into_iter().find(|cues| cues.iter().any(|cue| !cue.text.trim().is_empty()))
    };
    let mut seen = visit.check().await?;
    for way in (source.ways)(&seen, video, track) {
        if found(&seen).is_some() {
            break;
        }
        match way {
            Way::Fetch(request) => take(visit, &request).await?,
            Way::Call { element, methods, undo } => {
                // A player that has not started yet ignores the first calls.
                for _ in 0..2 {
                    let is_called = visit.call(element, &methods).await?;
                    let limit = if is_called { PATIENCE } else { PATIENCE / 2 };
                    if visit.soon(limit, |seen| found(seen).is_some()).await? {
                        break;
                    }
                }
                visit.call(element, &undo).await?;
            }
        }
        seen = visit.check().await?;
    }
    found(&seen).ok_or_else(|| {
        Error::new(
            Kind::Unreadable,
            format!("{} lists subtitles in {}, but sent none of their text", visit.site.name, track.language),
            "The video does have subtitles. Call again in a few minutes, or with another `language`.",
        )
    })
}

fn paragraphs(cues: &[Cue], chapters: &[Chapter]) -> String {
    let (mut text, mut began, mut chapters) = (String::new(), None, chapters.iter().peekable());
    for cue in cues.iter().filter(|cue| !cue.text.trim().is_empty()) {
        while let Some(chapter) =
            chapters.next_if(|chapter| chapter.start_seconds as Millis * 1000 <= cue.start)
        {
            text += &format!("\n\n## {}", one_line(&chapter.title));
            began = None;
        }
        let longest =
            if text.ends_with(['.', '!', '?', '。', '！', '？']) { PARAGRAPH.0 } else { PARAGRAPH.1 };
        if began.is_none_or(|began| cue.start - began >= longest) {
            text += &format!("\n\n[{}]", clock(cue.start / 1000));
            began = Some(cue.start);
        }
        text.extend([" ", &one_line(&cue.text)]);
    }
    text.trim_start().into()
}

/// `1:05`, or `1:02:03`.
fn clock(seconds: i64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paragraphs_end_at_sentences_chapters_and_silences() {
        let cues = [(0, "One\ntwo"), (35, "three."), (40, "Four."), (65, "Five"), (70, " "), (3723, "Six")];
        let cues = cues.map(|(second, text)| Cue { start: second * 1000, text: text.into() });
        assert_eq!(
            paragraphs(&cues, &[Chapter { start_seconds: 60, title: "Later".into() }]),
            "[0:00] One two three.\n\n[0:40] Four.\n\n## Later\n\n[1:05] Five\n\n[1:02:03] Six"
        );
    }

    #[test]
    fn takes_a_language_as_people_name_it() {
        let tracks = [
            ("en", "English (auto)", true),
            ("zh", "中文（自动）", true),
            ("zh-CN", "中文", false),
            ("zh-TW", "繁體", true),
        ];
        let tracks = tracks.map(|(language, name, machine_made)| Track {
            language: language.into(),
            name: name.into(),
            machine_made,
            is_default: false,
            record: Value::Null,
        });
        for (wanted, chosen) in [
            (None, "zh-CN"),
            (Some("ZH"), "zh-CN"),
            (Some("zh_tw"), "zh-TW"),
            (Some("en-US"), "en"),
            (Some("english"), "en"),
        ] {
            assert_eq!(choose(&tracks, wanted).ok().unwrap().language, chosen, "{wanted:?}");
        }
        assert!(choose(&tracks, Some("fr")).err().unwrap().message.ends_with("has en, zh, zh-CN, zh-TW"));
    }
}
