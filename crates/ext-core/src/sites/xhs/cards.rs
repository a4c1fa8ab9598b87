//! The cards that stand for notes in search results and on profiles.

use dom_query::Selection;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{NoteLink, SITE};
use crate::driver::Millis;
use crate::sites::address::Post;
use crate::sites::comments::collector::Item;
use crate::sites::convert::{Json, Markup, https, parse_count, url};
use crate::sites::listing::Gaps;

pub const RENDERED: &str = "section.note-item:has(a.cover)";

#[derive(Debug, Serialize, JsonSchema)]
pub struct Card {
    pub note_id: String,
    xsec_token: String,
    url: String,
    title: String,
    author: String,
    cover: String,
    note_type: String,
    likes: String,
    likes_count: Option<u64>,
}

/// The note inside an entry of a list. Some lists wrap it and some do not.
pub fn inner(entry: &Value) -> &Value {
    entry.get("note_card").or(entry.get("noteCard")).unwrap_or(entry)
}

/// An image's address, from whichever member holds it.
pub fn image_url(image: &Value) -> Option<String> {
    let full_size = image.list("info_list").iter().find(|info| info.at("image_scene") == "WB_DFT");
    let listed = || full_size?.text("url");
    image.text("url_default").or_else(listed).or_else(|| image.text("url|url_pre")).map(https)
}

/// A count as the page shows it. In place of zero it shows the button's name.
pub fn shown_count(text: String) -> String {
    if matches!(text.as_str(), "赞" | "点赞" | "收藏" | "评论") { "0".into() } else { text }
}

impl Card {
    pub fn from_json(entry: &Value, source: &str, gaps: &mut Gaps) -> Option<Self> {
        let note = inner(entry);
        let bare = NoteLink::from_id(&entry.text("id|note_id|note_card.note_id")?)?;
        let token = gaps.or_empty("xsec_token", entry.text("xsec_token|note_card.xsec_token"));
        let link = NoteLink { token, source: source.into(), ..bare };
        Some(Self {
            title: note.text("display_title|title").unwrap_or_default(),
            author: gaps.or_empty("author", note.text("user.nickname|user.nick_name")),
            cover: gaps.or_empty("cover", image_url(note.at("cover"))),
            note_type: gaps.or_empty("note_type", note.text("type")),
            ..Self::new(link, gaps.or_empty("likes", note.text("interact_info.liked_count")))
        })
    }

    pub fn from_html(card: &Selection, gaps: &mut Gaps) -> Option<Self> {
        let link = NoteLink::at(&url(SITE.home).join(&card.value_of("a.cover", "href")?).ok()?)?;
        Some(Self {
            title: card.text_of(".title").unwrap_or_default(),
            author: gaps.or_empty("author", card.text_of(".author .name")),
            cover: gaps.or_empty("cover", card.value_of("a.cover img", "src")),
            note_type: if card.has(".play-icon") { "video" } else { "normal" }.into(),
            ..Self::new(link, gaps.or_empty("likes", card.text_of(".like-wrapper .count").map(shown_count)))
        })
    }

    /// An id starts with the second in which the note was made.
    pub fn made_at(&self) -> Option<Millis> {
        Some(Millis::from_str_radix(&self.note_id[..8], 16).ok()? * 1000)
    }

    /// An entry of a profile's lists, as the collector keeps it.
    pub fn listed(entry: &Value) -> Option<Item> {
        let card = Self::from_json(entry, "pc_user", &mut Gaps::default())?;
        Some(Item {
            published_ms: inner(entry).integer("time").or(card.made_at()),
            kind: if card.note_type == "video" { "video" } else { "note" }.into(),
            id: card.note_id,
            url: card.url,
            title: card.title,
            author: card.author,
            likes: Some(card.likes),
            ..Item::default()
        })
    }

    fn new(link: NoteLink, likes: String) -> Self {
        let (title, author, cover, note_type) = Default::default();
        let (url, likes_count) = (link.url().into(), parse_count(&likes));
        Self {
            note_id: link.id,
            xsec_token: link.token,
            url,
            title,
            author,
            cover,
            note_type,
            likes,
            likes_count,
        }
    }
}
