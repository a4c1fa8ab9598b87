//! The comments of a Bilibili video. The list lies in shadow trees, and threads have a pager.

use serde_json::Value;
use url::Url;

use super::{VideoLink, refusal, video};
use crate::Result;
use crate::sites::address::{Links, parameter, post_at};
use crate::sites::comments::collector::{Batch, Item, Link, START, TOP};
use crate::sites::comments::source::{CommentSource, Controls, Label, Reading, Source, Subject, page};
use crate::sites::convert::{Json, date, https, url};
use crate::sites::{Obstacle, Parsed, Response, Seen};

/// The uploader has turned comments off.
const CLOSED: [i64; 2] = [12_002, 12_061];

pub const SOURCE: CommentSource = CommentSource {
    links: Links::of::<VideoLink>(),
    source: Source {
        subject,
        controls: Some(Controls {
            list: Some("bili-comments"),
            expander: Some("#view-more bili-text-button, #pagination-body bili-text-button"),
            hosts: Some("bili-comments, bili-comment-thread-renderer, bili-comment-replies-renderer"),
            label: Label::HoldsOneOf(&["点击查看", "下一页"]),
            ..Controls::SCROLL
        }),
        read,
        date: date::china_second,
        ..Source::PLAIN
    },
};

fn subject(seen: &Seen, address: &Url) -> Result<Parsed<Subject>> {
    let subject = |video: video::Video| Subject {
        key: video.aid.to_string(),
        ..Subject::new(&video.bvid, url(&video.url))
    };
    Ok(Parsed::best(video::find(seen, &post_at(address)?)?.map(subject)))
}

fn read(response: &Response, video: &Subject) -> Reading {
    let asked = |name| parameter(&response.url, name);
    let root = match response.url.path().rsplit_once("/v2/reply/") {
        _ if asked("oid").is_none_or(|aid| aid != video.key) => return Reading::Unrelated,
        Some((_, "main" | "wbi/main")) => None,
        Some((_, "reply")) => asked("root"),
        _ => return Reading::Unrelated,
    };
    if response.json().integer("code").is_some_and(|code| CLOSED.contains(&code)) {
        return Reading::Stopped(Obstacle::Private("comments are turned off".into()));
    } else if let Some(obstacle) = refusal(response) {
        return Reading::Stopped(obstacle);
    }
    let data = response.json().at("data");
    let paging: Value = asked("pagination_str").and_then(|json| json.parse().ok()).unwrap_or_default();
    page(|batch| {
        data.get("replies")?;
        match &root {
            Some(root) => thread_page(batch, root, data),
            None => top_page(batch, &paging.text("offset").unwrap_or_default(), data),
        }
    })
}

fn top_page(batch: &mut Batch, offset: &str, data: &Value) -> Option<()> {
    let next = || data.text("cursor.pagination_reply.next_offset").unwrap_or_default();
    batch.links.push(Link::new(TOP, offset, (!data.flag("cursor.is_end")?).then(next)));
    batch.total = data.count("cursor.all_count");
    for entry in data.list("top_replies").iter().chain(data.list("replies")) {
        batch.thread(comment(entry)?, entry.list("replies").iter().map(comment).collect::<Option<_>>()?);
    }
    Some(())
}

fn thread_page(batch: &mut Batch, root: &str, data: &Value) -> Option<()> {
    let (number, size, count) =
        (data.count("page.num")?, data.count("page.size")?, data.count("page.count")?);
    let cursor = if number > 1 { number.to_string() } else { START.into() };
    let next = (number.saturating_mul(size) < count).then(|| number.saturating_add(1).to_string());
    batch.links.push(Link::new(root, &cursor, next));
    batch.items = data.list("replies").iter().map(comment).collect::<Option<_>>()?;
    Some(())
}

fn comment(entry: &Value) -> Option<Item> {
    let text = |path| entry.text(path).unwrap_or_default();
    let id = |path| entry.text(path).filter(|id| id != "0");
    Some(Item {
        id: id("rpid_str|rpid")?,
        parent: id("parent_str|parent"),
        root: id("root_str|root"),
        user_id: text("member.mid"),
        author: text("member.uname"),
        text: text("content.message"),
        published_ms: entry.seconds("ctime"),
        ip_location: text("reply_control.location").trim_start_matches("IP属地：").into(),
        likes: entry.text("like"),
        reply_count: entry.count("rcount"),
        pictures: entry.texts("content.pictures", "img_src").into_iter().map(https).collect(),
        reply_to: text("parent_reply_member.name"),
        ..Item::default()
    })
}
