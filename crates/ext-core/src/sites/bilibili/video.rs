//! `bilibili_video`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{EVENT, TAGS, VIDEO, VideoLink};
use crate::driver::{Browser, Millis};
use crate::sites::address::Post;
use crate::sites::convert::{Json, date, https};
use crate::sites::listing::Gaps;
use crate::sites::{Parsed, Seen, SiteTool, Visit};
use crate::wire::tool::{Effect, Record, Tool};
use crate::{Error, Result};

/// Reads one Bilibili video's details, counts and parts.
#[derive(Deserialize, JsonSchema)]
pub struct ReadVideo {
    /// A link (?p=N picks a part), share text, or a BV or av id.
    #[schemars(length(min = 1, max = 2083))]
    url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Video {
    pub bvid: String,
    pub aid: u64,
    pub cid: u64,
    pub page: usize,
    pub url: String,
    pub title: String,
    description: String,
    category: String,
    cover_url: String,
    pub author: String,
    author_id: u64,
    pub published_at: String,
    published_at_ms: Option<Millis>,
    duration_seconds: u64,
    pub views: u64,
    danmaku: u64,
    pub comments: u64,
    favorites: u64,
    coins: u64,
    shares: u64,
    pub likes: u64,
    tags: Vec<String>,
    pub parts: Vec<Part>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Part {
    index: usize,
    pub cid: u64,
    pub title: String,
    pub duration_seconds: u64,
    url: String,
}

impl Tool for ReadVideo {
    const NAME: &'static str = "bilibili_video";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Video>;
}

impl SiteTool for ReadVideo {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        Ok(Record(open(browser, &self.url).await?.1))
    }
}

/// Opens a video at the part that its link names.
pub async fn open<'b, B: Browser>(browser: &'b B, input: &str) -> Result<(Visit<'b, B>, Video)> {
    let (mut visit, link) = Visit::to_post::<VideoLink>(browser, input).await?;
    let video = visit.until("video", |seen| find(seen, &link).map(Parsed::best)).await?;
    Ok((visit, video))
}

pub fn find(seen: &Seen, link: &VideoLink) -> Result<Option<Video>> {
    if seen.url.path().starts_with("/bangumi/") {
        return Err(Error::invalid(
            format!("{} is a licensed show, which this tool does not read", link.id),
            "Read its page with browser_read.",
        ));
    }
    let responses = seen.responses_to("/view").map(|response| response.json().at("data"));
    let on_event_page = on_event_page(seen);
    let mut sources = [(seen.state(VIDEO), seen.state(TAGS)), (&on_event_page, &Value::Null)]
        .into_iter()
        .chain(responses.map(|data| (data.at("View|"), data.at("Tags"))));
    let is_asked = |video: &Value| {
        video.at("bvid") == link.id.as_str()
            || video.text("aid").is_some_and(|aid| link.id == format!("av{aid}"))
    };
    let found = sources.find(|(video, _)| is_asked(video) && video.text("title").is_some());
    found.map(|(video, tags)| Video::new(link, video, tags)).transpose()
}

/// What an event's page has, in the form of the site's record.
fn on_event_page(seen: &Seen) -> Value {
    let [info, counts, episodes] = EVENT.map(|path| seen.state(path));
    let episode = episodes.list("").iter().find(|episode| episode.at("bvid") == info.at("bvid"));
    let Value::Object(mut video) = info.clone() else { return Value::Null };
    let mut stat = counts.as_object().cloned().unwrap_or_default();
    stat.entry("view").or_insert(info.at("viewCount").clone());
    let duration: Option<u64> = info.list("pages").iter().map(|part| part.count("duration")).sum();
    for (name, value) in [
        ("owner", json!({"name": info.at("upName"), "mid": info.at("upMid")})),
        ("stat", stat.into()),
        ("pic", json!(episode.map(|episode| episode.at("cover")))),
        ("duration", json!(duration)),
    ] {
        video.entry(name).or_insert(value);
    }
    video.into()
}

impl Video {
    fn new(link: &VideoLink, video: &Value, tags: &Value) -> Result<Self> {
        let mut gaps = Gaps::default();
        let id = video.text("bvid").and_then(|id| VideoLink::from_id(&id)).unwrap_or(link.clone()).id;
        let url_of = |part| String::from(VideoLink { id: id.clone(), part }.url());
        let part = |(part, index): (&Value, usize)| Part {
            index,
            cid: gaps.or_empty("cid", part.count("cid")),
            title: part.text("part").unwrap_or_default(),
            duration_seconds: gaps.or_empty("duration_seconds", part.count("duration")),
            url: url_of(index),
        };
        let parts: Vec<_> = video.list("pages").iter().zip(1..).map(part).collect();
        let cid = match parts.get(link.part.wrapping_sub(1)) {
            Some(part) => part.cid,
            None if link.part == 1 => gaps.or_empty("cid", video.count("cid")),
            None => {
                let message = format!("{id} has no part {}: its last is {}", link.part, parts.len().max(1));
                return Err(Error::invalid(message, "Correct `?p=` or leave it out."));
            }
        };
        let time = video.seconds("pubdate");
        Ok(Self {
            aid: gaps.or_empty("aid", video.count("aid")),
            cid,
            page: link.part,
            url: url_of(link.part),
            title: video.text("title").unwrap_or_default(),
            description: video.text("desc").unwrap_or_default(),
            category: gaps.or_empty("category", video.text("tname|tname_v2")),
            cover_url: gaps.or_empty("cover_url", video.text("pic").map(https)),
            author: gaps.or_empty("author", video.text("owner.name")),
            author_id: gaps.or_empty("author_id", video.count("owner.mid")),
            published_at: gaps.or_empty("published_at", time.map(date::china_second)),
            published_at_ms: time,
            duration_seconds: gaps.or_empty("duration_seconds", video.count("duration")),
            views: gaps.or_empty("views", video.count("stat.view")),
            danmaku: gaps.or_empty("danmaku", video.count("stat.danmaku")),
            comments: gaps.or_empty("comments", video.count("stat.reply")),
            favorites: gaps.or_empty("favorites", video.count("stat.favorite")),
            coins: gaps.or_empty("coins", video.count("stat.coin")),
            shares: gaps.or_empty("shares", video.count("stat.share")),
            likes: gaps.or_empty("likes", video.count("stat.like")),
            tags: gaps.or_empty("tags", tags.is_array().then(|| tags.texts("", "tag_name"))),
            parts,
            warnings: gaps.warnings(),
            bvid: id,
        })
    }
}
