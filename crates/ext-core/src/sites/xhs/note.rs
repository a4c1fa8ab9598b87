//! `xhs_note`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cards::{image_url, shown_count};
use super::{NOTES, NoteLink};
use crate::Result;
use crate::driver::{Browser, Millis};
use crate::sites::address::Post;
use crate::sites::convert::{Json, Markup, date, https, parse_count};
use crate::sites::listing::Gaps;
use crate::sites::{Parsed, Seen, SiteTool, Visit};
use crate::wire::tool::{Effect, Record, Tool};

/// Reads one Xiaohongshu note: text, counts, images and video.
#[derive(Deserialize, JsonSchema)]
pub struct ReadNote {
    /// A link with its xsec_token, or share text.
    #[schemars(length(min = 1, max = 2083))]
    url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Note {
    pub note_id: String,
    pub note_type: String,
    pub url: String,
    pub title: String,
    description: String,
    author: String,
    published_at: String,
    published_at_ms: Option<Millis>,
    likes: String,
    likes_count: Option<u64>,
    collects: String,
    collects_count: Option<u64>,
    comments: String,
    pub comments_count: Option<u64>,
    pub images: Vec<Image>,
    pub video_url: Option<String>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Image {
    pub url: String,
}

impl Tool for ReadNote {
    const NAME: &'static str = "xhs_note";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Note>;
}

impl SiteTool for ReadNote {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (_, link, record) = open(browser, &self.url).await?;
        Ok(Record(Note::new(&link, &record)))
    }
}

/// Opens a note behind the login gate, and returns the site's record of it.
pub async fn open<'b, B: Browser>(browser: &'b B, input: &str) -> Result<(Visit<'b, B>, NoteLink, Value)> {
    let (mut visit, link) = Visit::to_post::<NoteLink>(browser, input).await?;
    let record = visit.until("note", |seen| Ok(find(seen, &link.id))).await?;
    Ok((visit, link, record))
}

pub fn find(seen: &Seen, id: &str) -> Parsed<Value> {
    Parsed::of(record(seen, id).cloned(), || rendered(seen, id))
}

/// The note in the page's state, else in the response that a click on its card brings.
pub fn record<'s>(seen: &'s Seen, id: &str) -> Option<&'s Value> {
    let fed = seen.responses_to("/feed").flat_map(|response| response.json().list("data.items"));
    std::iter::once(seen.state(NOTES)[id].at("note"))
        .chain(fed.map(|item| item.at("note_card")))
        .find(|note| note.at("note_id") == id)
}

/// What the page shows of the note, in the form of the site's record.
fn rendered(seen: &Seen, id: &str) -> Option<Value> {
    let dom = seen.dom();
    let count =
        |button| dom.text_of(&format!(".interact-container .{button}-wrapper .count")).map(shown_count);
    let slides = dom.select(".swiper-slide:not(.swiper-slide-duplicate)");
    let is_shown = NoteLink::at(&seen.url)?.id == id && dom.text_of("#detail-title, #detail-desc").is_some();
    is_shown.then(|| {
        json!({
            "type": if dom.has(".player-container video") { "video" } else { "normal" },
            "title": dom.text_of("#detail-title"),
            "desc": dom.text_of("#detail-desc"),
            "user": {"nickname": dom.text_of(".author-wrapper .username")},
            "image_list": slides.iter().map(|slide| json!({"url": slide.value_of("img", "src")})).collect::<Value>(),
            "interact_info": {
                "liked_count": count("like"),
                "collected_count": count("collect"),
                "comment_count": count("chat"),
            },
        })
    })
}

/// The best of a video's streams: H.264 if there is one, and then the largest picture.
pub fn best_stream(groups: &Value) -> Option<&Value> {
    let streams =
        groups.as_object()?.iter().flat_map(|(name, group)| group.list("").iter().map(move |s| (name, s)));
    let rank = |(group, stream): &(&String, &Value)| {
        let is_h264 = *group == "h264" || stream.at("video_codec") == "h264";
        (is_h264, stream.count("height"), stream.count("size"))
    };
    streams.filter(|(_, stream)| stream.text("master_url").is_some()).max_by_key(rank).map(|(_, s)| s)
}

impl Note {
    pub fn new(link: &NoteLink, note: &Value) -> Self {
        let mut gaps = Gaps::default();
        let likes = gaps.or_empty("likes", note.text("interact_info.liked_count"));
        let collects = gaps.or_empty("collects", note.text("interact_info.collected_count"));
        let comments = gaps.or_empty("comments", note.text("interact_info.comment_count"));
        let time = note.integer("time");
        let stream = best_stream(note.at("video.media.stream"));
        let video_url = stream.and_then(|stream| stream.text("master_url")).map(https);
        if note.at("type") == "video" {
            gaps.or_empty("video_url", video_url.clone());
        }
        Self {
            note_id: link.id.clone(),
            note_type: gaps.or_empty("note_type", note.text("type")),
            url: link.url().into(),
            title: note.text("title").unwrap_or_default(),
            description: note.text("desc").unwrap_or_default(),
            author: gaps.or_empty("author", note.text("user.nickname|user.nick_name")),
            published_at: gaps.or_empty("published_at", time.map(date::china_day)),
            published_at_ms: time,
            likes_count: parse_count(&likes),
            likes,
            collects_count: parse_count(&collects),
            collects,
            comments_count: parse_count(&comments),
            comments,
            images: note.list("image_list").iter().filter_map(image_url).map(|url| Image { url }).collect(),
            video_url,
            warnings: gaps.warnings(),
        }
    }
}
