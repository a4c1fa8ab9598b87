//! The comments of a Zhihu answer, article or question. The site answers a plain request from its own page.

use dom_query::Document;
use serde_json::Value;
use url::Url;

use super::{ContentLink, SITE, initial_state, refusal};
use crate::Result;
use crate::sites::address::{Post, is_digits, parameter, segments};
use crate::sites::comments::collector::{Comment, Link, TOP};
use crate::sites::comments::source::{CommentSource, Commented, Drive, Opened, Reading, Subject, page};
use crate::sites::convert::{Json, date, prose, url, url_with, web_url};
use crate::sites::page::{Page, Response};
use crate::sites::{Obstacle, Parsed, Visit};

const API: &str = "https://www.zhihu.com/api/v4/comment_v5";

impl Commented for ContentLink {
    const SOURCE: &'static CommentSource =
        &CommentSource { site: &SITE, drive: Drive::Request(address), read, date: date::china_second };

    async fn open<'p, P: Page>(page: &'p P, input: &str) -> Result<(Visit<'p, P>, Opened)> {
        let (mut visit, link) = Visit::to_post::<Self>(page, input).await?;
        let kinds = format!("{}s", link.kind());
        let count = |seen: &_| initial_state(seen).at("entities")[&kinds][link.id()].count("comment_count");
        let total = visit.until(link.kind(), |seen| Ok(Parsed::Done(count(seen)))).await?;
        if link.url().host() != url(API).host() {
            // Articles have a host of their own, and the request must come from the API's.
            visit.open(&url(SITE.home)).await?;
            visit.until("home page", |_| Ok(Parsed::Done(()))).await?;
        }
        let subject =
            Subject { key: format!("{kinds}/{}", link.id()), ..Subject::new(link.id(), link.url()) };
        Ok((visit, Opened { subject, total, embedded: None }))
    }
}

fn address(post: &Subject, stream: &str, cursor: &str) -> Url {
    let (path, order) = match stream {
        TOP => (format!("{}/root_comment", post.key), "score"),
        root => (format!("comment/{root}/child_comment"), "ts"),
    };
    url_with(&format!("{API}/{path}"), &[("order_by", order), ("limit", "20"), ("offset", cursor)])
}

fn read(response: &Response, _: &Subject) -> Reading {
    let root = match segments(&response.url)[..] {
        [.., "root_comment"] => None,
        [.., root, "child_comment"] => Some(root),
        _ => return Reading::Unrelated,
    };
    let body = response.json();
    // A brief refusal fails the page, which is then asked for again.
    if let Some(obstacle) = refusal(body).filter(|obstacle| !matches!(obstacle, Obstacle::Refused(_))) {
        return Reading::Stopped(obstacle);
    }
    page(|batch| {
        let next = match body.flag("paging.is_end")? {
            true => None,
            false => Some(parameter(&web_url(&response.url, &body.text("paging.next")?)?, "offset")?),
        };
        batch.links.push(Link::new(
            root.unwrap_or(TOP),
            &parameter(&response.url, "offset").unwrap_or_default(),
            next,
        ));
        for entry in body["data"].as_array()? {
            let comment = comment(entry, root)?;
            let replies =
                entry.list("child_comments").iter().map(|reply| self::comment(reply, Some(&comment.id)));
            let replies = replies.collect::<Option<_>>()?;
            batch.thread(comment, replies);
        }
        Some(())
    })
}

fn comment(entry: &Value, root: Option<&str>) -> Option<Comment> {
    let text = |path| entry.text(path).unwrap_or_default();
    let place = entry.list("comment_tag").iter().find(|tag| tag.at("type") == "ip_info");
    let html = Document::from(text("content"));
    Some(Comment {
        // The id goes into the address of the next request.
        id: entry.text("id").filter(|id| is_digits(id))?,
        parent: root.map(|root| entry.text("reply_comment_id").filter(|id| id != "0").unwrap_or(root.into())),
        root: root.map(String::from),
        user_id: text("author.id"),
        author: text("author.name"),
        text: prose::markdown(&html.select_single("body"), &url(SITE.home), |_| None),
        published_ms: entry.seconds("created_time"),
        ip_location: place
            .and_then(|tag| tag.text("text"))
            .unwrap_or_default()
            .trim_start_matches("IP 属地")
            .into(),
        likes: entry.text("like_count"),
        reply_count: entry.count("child_comment_count").unwrap_or_default(),
        reply_to: text("reply_to_author.name"),
    })
}
