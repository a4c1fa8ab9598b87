//! The comments of a Douyin post.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{PostLink, SITE, embedded, post};
use crate::Result;
use crate::driver::Browser;
use crate::sites::address::{Links, parameter, post_at};
use crate::sites::comments::collector::{Batch, Item, Link, START, TOP};
use crate::sites::comments::report::AsNumber;
use crate::sites::comments::source::{CommentSource, Controls, Label, Reading, Source, Subject, batch};
use crate::sites::comments::tools::{Arguments, Comments, TIME_LIMIT_MS};
use crate::sites::convert::{Json, Markup, date, https};
use crate::sites::{Parsed, Response, Seen, SiteTool};
use crate::wire::tool::{Effect, Tool};

/// Collects a Douyin post's comments and replies. While `session_id` is not null, call again with it.
#[derive(Deserialize, JsonSchema)]
pub struct DouyinComments(Arguments<5_000>);

#[derive(Serialize, JsonSchema)]
pub struct AwemeId {
    aweme_id: String,
}

impl Tool for DouyinComments {
    const NAME: &'static str = "douyin_comments";
    const EFFECT: Effect = Effect::READS;
    type Output = Comments<AwemeId, AsNumber>;
}

impl SiteTool for DouyinComments {
    const TIME_LIMIT_MS: u32 = TIME_LIMIT_MS;

    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        self.0.collect(browser, Some(&SITE), |_, aweme_id| AwemeId { aweme_id }).await
    }
}

pub const SOURCE: CommentSource = CommentSource {
    links: Links::of::<PostLink>(),
    source: Source {
        subject,
        served: |seen, post| comments_page(&embedded::comments(seen, &post.id)?, None, START),
        controls: Some(Controls {
            list: Some(r#"[data-e2e="comment-list"], [data-scroll="comment"], .comment-mainContent"#),
            opener: Some(opener),
            expander: Some(".comment-reply-expand-btn"),
            label: Label::HoldsOneOf(&["展开"]),
            ..Controls::SCROLL
        }),
        read,
        date: date::china_second,
        ..Source::PLAIN
    },
};

fn subject(seen: &Seen, url: &Url) -> Result<Parsed<Subject>> {
    let link: PostLink = post_at(url)?;
    let total = |post: Value| post.count("statistics.comment_count|stats.comment_count");
    let subject = |post| Subject { total: total(post), ..Subject::new(&link.id, url.clone()) };
    Ok(Parsed::best(post::record(seen, &link.id)?.map(subject)))
}

/// An image post's page has a tab such as 评论(12), which only its text tells. An overlay has an icon.
fn opener(seen: &Seen) -> Option<(String, Option<String>)> {
    const ICON: &str = r#"[data-e2e="feed-comment-icon"]"#;
    let is_tab = |text: &String| {
        let count = text.strip_prefix("评论").map(|rest| rest.trim().trim_matches(['(', ')', '（', '）']));
        count.is_some_and(|count| count.len() < 12 && count.starts_with(|c: char| c.is_ascii_digit()))
    };
    let tab = |element: dom_query::Selection| {
        Some((element.nodes().first()?.node_name()?.to_string(), Some(element.line().filter(is_tab)?)))
    };
    let mut candidates = seen.dom().select(":is(div, span, li):not(:has(div, a)), button, [role=tab]").iter();
    candidates.find_map(tab).or_else(|| seen.dom().has(ICON).then(|| (ICON.into(), None)))
}

fn read(response: &Response, post: &Subject) -> Reading {
    let asked = |name| parameter(&response.url, name);
    let is_ours = asked("aweme_id").or(asked("item_id")).is_some_and(|id| id == post.key);
    if !is_ours || !response.url.path().contains("/comment/list/") {
        return Reading::Unrelated;
    }
    let cursor = asked("cursor").filter(|offset| offset != "0").unwrap_or(START.into());
    comments_page(response.json(), asked("comment_id").as_deref(), &cursor)
        .map_or(Reading::Failed, Reading::Page)
}

fn comments_page(data: &Value, root: Option<&str>, cursor: &str) -> Option<Batch> {
    batch(|batch| {
        // A page without comments has null for them, so the member itself must be there.
        data.get("comments").filter(|_| data.integer("status_code") == Some(0))?;
        let next = data.flag("has_more")?.then(|| data.text("cursor").unwrap_or_default());
        batch.links.push(Link::new(root.unwrap_or(TOP), cursor, next));
        batch.total = data.count("total").filter(|_| root.is_none());
        for entry in data.list("comments") {
            let comment = comment(entry, root)?;
            let replies =
                entry.list("reply_comment").iter().map(|reply| self::comment(reply, Some(&comment.id)));
            let replies = replies.collect::<Option<_>>()?;
            batch.thread(comment, replies);
        }
        Some(())
    })
}

fn comment(entry: &Value, root: Option<&str>) -> Option<Item> {
    let text = |path| entry.text(path).unwrap_or_default();
    let id = |path| entry.text(path).filter(|id| id != "0");
    let root = id("reply_id").or(root.map(String::from));
    let pictures = entry.texts("image_list", "origin_url.url_list.0").into_iter();
    Some(Item {
        id: id("cid")?,
        parent: id("reply_to_reply_id").or(root.clone()),
        root,
        user_id: text("user.uid"),
        author: text("user.nickname"),
        text: text("text"),
        published_ms: entry.seconds("create_time"),
        ip_location: text("ip_label"),
        likes: entry.text("digg_count"),
        reply_count: entry.count("reply_comment_total"),
        pictures: pictures.chain(entry.text("sticker.static_url.url_list.0")).map(https).collect(),
        reply_to: text("reply_to_username"),
        ..Item::default()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::sites::comments::source::testing::{batch, reading};
    use crate::sites::testing::capture;

    const API: &str = "https://www.douyin.com/aweme/v1/web/comment/list";

    #[test]
    #[ignore = "reads real captures"]
    fn reads_a_page_and_opens_its_threads() {
        let url = format!("{API}/?aweme_id=1&cursor=0");
        let page = batch(reading(read, "1", &url, capture("douyin", "comment-list.json")));
        assert_eq!((page.items.len(), page.links.len(), page.total), (20, 12, Some(3296)));
        assert_eq!(page.links[0], Link::new(TOP, START, Some("20".into())));
        assert_eq!((&*page.items[3].id, page.items[3].reply_count), ("7594442679767089957", Some(24)));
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
        assert_eq!(page.items[0].parent.as_deref(), Some("6"));
        assert_eq!(reading(read, "1", &url, ""), Reading::Failed);
    }
}
