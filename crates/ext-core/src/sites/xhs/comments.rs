//! The comments of a Xiaohongshu note.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{NoteLink, SITE, cards, note};
use crate::Result;
use crate::driver::Browser;
use crate::sites::address::{Links, parameter, post_at};
use crate::sites::comments::collector::{Item, Link, START, TOP};
use crate::sites::comments::report::AsShown;
use crate::sites::comments::source::{CommentSource, Controls, Label, Reading, Source, Subject, page};
use crate::sites::comments::tools::{Arguments, Comments, TIME_LIMIT_MS};
use crate::sites::convert::{Json, date};
use crate::sites::{Parsed, Response, Seen, SiteTool};
use crate::wire::tool::{Effect, Tool};

/// Collects a Xiaohongshu note's comments and replies. While `session_id` is not null, call again with it.
#[derive(Deserialize, JsonSchema)]
pub struct XhsComments(Arguments<5_000>);

#[derive(Serialize, JsonSchema)]
pub struct NoteId {
    note_id: String,
}

impl Tool for XhsComments {
    const NAME: &'static str = "xhs_comments";
    const EFFECT: Effect = Effect::READS;
    type Output = Comments<NoteId, AsShown>;
}

impl SiteTool for XhsComments {
    const TIME_LIMIT_MS: u32 = TIME_LIMIT_MS;

    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        self.0.collect(browser, Some(&SITE), |_, note_id| NoteId { note_id }).await
    }
}

pub const SOURCE: CommentSource = CommentSource {
    links: Links::of::<NoteLink>(),
    source: Source {
        subject,
        controls: Some(Controls {
            list: Some(".note-scroller, .comments-container"),
            expander: Some(".show-more"),
            label: Label::HoldsOneOf(&["回复", "repl"]),
            ..Controls::SCROLL
        }),
        read,
        date: date::china_day,
        ..Source::PLAIN
    },
};

fn subject(seen: &Seen, url: &Url) -> Result<Parsed<Subject>> {
    let link: NoteLink = post_at(url)?;
    // A count such as `1万+` is rounded, and so no total.
    let total = |note: Value| note.text("interact_info.comment_count")?.parse().ok();
    Ok(note::find(seen, &link.id)
        .map(|note| Subject { total: total(note), ..Subject::new(&link.id, url.clone()) }))
}

fn read(response: &Response, note: &Subject) -> Reading {
    let asked = |name| parameter(&response.url, name);
    let root = match response.url.path().rsplit_once("/comment/") {
        _ if asked("note_id").is_none_or(|id| id != note.key) => return Reading::Unrelated,
        Some((_, "page")) => None,
        Some((_, "sub/page")) => asked("root_comment_id"),
        _ => return Reading::Unrelated,
    };
    let data = response.json().at("data");
    page(|batch| {
        let next = data.flag("has_more")?.then(|| data.text("cursor").unwrap_or_default());
        batch.links.push(Link::new(
            root.as_deref().unwrap_or(TOP),
            &asked("cursor").unwrap_or_default(),
            next,
        ));
        for entry in data.at("comments").as_array()? {
            let comment = comment(entry, root.as_deref())?;
            if entry.flag("sub_comment_has_more") == Some(true) {
                // The replies that come with a comment are the first page of its thread.
                batch.links.push(Link::new(
                    &comment.id,
                    START,
                    Some(entry.text("sub_comment_cursor").unwrap_or_default()),
                ));
            }
            let replies =
                entry.list("sub_comments").iter().map(|reply| self::comment(reply, Some(&comment.id)));
            let replies: Vec<_> = replies.collect::<Option<_>>()?;
            batch.items.extend([comment].into_iter().chain(replies));
        }
        Some(())
    })
}

fn comment(entry: &Value, root: Option<&str>) -> Option<Item> {
    let text = |path| entry.text(path).unwrap_or_default();
    Some(Item {
        id: entry.text("id")?,
        parent: root.map(|root| entry.text("target_comment.id").unwrap_or(root.into())),
        root: root.map(String::from),
        user_id: text("user_info.user_id"),
        author: text("user_info.nickname"),
        text: text("content"),
        published_ms: entry.integer("create_time"),
        ip_location: text("ip_location"),
        likes: entry.text("like_count"),
        reply_count: entry.count("sub_comment_count"),
        pictures: entry.list("pictures").iter().filter_map(cards::image_url).collect(),
        reply_to: text("target_comment.user_info.nickname"),
        ..Item::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sites::comments::source::testing::{batch, reading};
    use crate::sites::testing::capture;

    const API: &str = "https://edith.xiaohongshu.com/api/sns/web/v2/comment";

    #[test]
    #[ignore = "reads real captures"]
    fn reads_a_page_with_its_inline_replies() {
        let page = batch(reading(
            read,
            "1",
            &format!("{API}/page?note_id=1&cursor="),
            capture("xhs", "comment-page.json"),
        ));
        let (root, reply) = (&page.items[0], &page.items[1]);
        assert_eq!((page.items.len(), page.links.len()), (19, 7));
        assert_eq!(page.links[0], Link::new(TOP, START, Some("66c993bc00000000150390e6".into())));
        assert_eq!(
            (&*root.id, root.likes.as_deref(), root.reply_count),
            ("66971acb0000000005020d08", Some("17"), Some(8))
        );
        assert_eq!((reply.parent.as_ref(), &*reply.reply_to), (Some(&root.id), "用户02"));
    }

    #[test]
    #[ignore = "reads real captures"]
    fn a_reply_takes_its_root_from_the_request() {
        let url = format!("{API}/sub/page?note_id=1&root_comment_id=r&cursor=c");
        let page = batch(reading(read, "1", &url, capture("xhs", "comment-sub-page.json")));
        let first = &page.items[0];
        assert_eq!(
            (first.root.as_deref(), first.parent.as_deref()),
            (Some("r"), Some("66f60002000000000f00769e"))
        );
        assert_eq!((&*page.links[0].stream, &*page.links[0].from), ("r", "c"));
    }

    #[test]
    fn a_changed_reply_is_not_an_empty_page() {
        let body = r#"{"success": true, "data": {"has_more": false, "items": [{}]}}"#;
        assert_eq!(reading(read, "1", &format!("{API}/page?note_id=1"), body), Reading::Failed);
        assert_eq!(reading(read, "1", &format!("{API}/page?note_id=2"), body), Reading::Unrelated);
    }
}
