//! The comments of a Douyin post.

use serde_json::Value;

use super::{PostLink, SITE, post};
use crate::Result;
use crate::sites::Visit;
use crate::sites::address::{Post, parameter};
use crate::sites::comments::collector::{Comment, Link, START, TOP};
use crate::sites::comments::source::{
    CommentSource, Commented, Controls, Drive, Label, Opened, Reading, Subject, page,
};
use crate::sites::convert::{Json, date};
use crate::sites::page::{Page, Response};

impl Commented for PostLink {
    const SOURCE: &'static CommentSource = &CommentSource {
        site: &SITE,
        drive: Drive::Input(Controls {
            list: r#"[data-e2e="comment-list"], [data-scroll="comment"], .comment-mainContent"#,
            opener: Some(r#"[data-e2e="feed-comment-icon"]"#),
            expander: ".comment-reply-expand-btn",
            hosts: None,
            label: Label::HoldsOneOf(&["展开"]),
        }),
        read,
        date: date::china_second,
    };

    async fn open<'p, P: Page>(page: &'p P, input: &str) -> Result<(Visit<'p, P>, Opened)> {
        let (visit, link, post) = post::open(page, input).await?;
        let total = post.count("statistics.comment_count|stats.comment_count");
        Ok((visit, Opened { subject: Subject::new(&link.id, link.url()), total, embedded: None }))
    }
}

fn read(response: &Response, post: &Subject) -> Reading {
    let asked = |name| parameter(&response.url, name);
    let is_ours = asked("aweme_id").or(asked("item_id")).is_some_and(|id| id == post.key);
    if !is_ours || !response.url.path().contains("/comment/list/") {
        return Reading::Unrelated;
    }
    let (root, data) = (asked("comment_id"), response.json());
    page(|batch| {
        // A page without comments has null for them, so the member itself must be there.
        data.get("comments").filter(|_| data.integer("status_code") == Some(0))?;
        let cursor = asked("cursor").filter(|offset| offset != "0").unwrap_or(START.into());
        let next = data.flag("has_more")?.then(|| data.text("cursor").unwrap_or_default());
        batch.links.push(Link::new(root.as_deref().unwrap_or(TOP), &cursor, next));
        batch.total = data.count("total").filter(|_| root.is_none());
        for entry in data.list("comments") {
            let comment = comment(entry, root.as_deref())?;
            let replies =
                entry.list("reply_comment").iter().map(|reply| self::comment(reply, Some(&comment.id)));
            let replies = replies.collect::<Option<_>>()?;
            batch.thread(comment, replies);
        }
        Some(())
    })
}

fn comment(entry: &Value, root: Option<&str>) -> Option<Comment> {
    let text = |path| entry.text(path).unwrap_or_default();
    let id = |path| entry.text(path).filter(|id| id != "0");
    let root = id("reply_id").or(root.map(String::from));
    Some(Comment {
        id: id("cid")?,
        parent: id("reply_to_reply_id").or(root.clone()),
        root,
        user_id: text("user.uid"),
        author: text("user.nickname"),
        text: text("text"),
        published_ms: entry.seconds("create_time"),
        ip_location: text("ip_label"),
        likes: entry.text("digg_count"),
        reply_count: entry.count("reply_comment_total").unwrap_or_default(),
        reply_to: text("reply_to_username"),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::sites::comments::source::testing::{batch, reading};
    use crate::sites::fake::capture;

    const API: &str = "https://www.douyin.com/aweme/v1/web/comment/list";

    #[test]
    #[ignore = "reads real captures"]
    fn reads_a_page_and_opens_its_threads() {
        let url = format!("{API}/?aweme_id=1&cursor=0");
        let page = batch(reading(read, "1", &url, capture("douyin", "comment-list.json")));
        assert_eq!((page.comments.len(), page.links.len(), page.total), (20, 12, Some(3296)));
        assert_eq!(page.links[0], Link::new(TOP, START, Some("20".into())));
        assert_eq!((&*page.comments[3].id, page.comments[3].reply_count), ("7594442679767089957", 24));
    }

    #[test]
    fn reads_replies_but_not_their_total() {
        let url = format!("{API}/reply/?item_id=1&comment_id=5&cursor=3");
        let reply = json!({"cid": "7", "reply_id": "5", "reply_to_reply_id": "6"});
        let page = batch(reading(
            read,
            "1",
            &url,
            json!({"status_code": 0, "has_more": 0, "total": 4, "comments": [reply]}),
        ));
        assert_eq!((page.links, page.total), (vec![Link::new("5", "3", None)], None));
        assert_eq!(page.comments[0].parent.as_deref(), Some("6"));
        assert_eq!(reading(read, "1", &url, ""), Reading::Failed);
    }
}
