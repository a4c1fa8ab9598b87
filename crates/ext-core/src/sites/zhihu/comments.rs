//! The comments of a Zhihu answer, article or question. The site answers a plain request from its own page.

use serde_json::Value;
use url::Url;

use super::{ContentLink, SITE, content, initial_state, lasting_refusal, next_cursor};
use crate::Result;
use crate::driver::Request;
use crate::sites::address::{Links, is_digits, parameter, post_at, segments};
use crate::sites::comments::collector::{Item, Link, TOP};
use crate::sites::comments::source::{CommentSource, Reading, Source, Subject, page};
use crate::sites::convert::{Json, date, url, url_with};
use crate::sites::{Parsed, Response, Seen};

const API: &str = "https://www.zhihu.com/api/v4/comment_v5";
/// The top level by time. By score, which is the site's own order, it ends after about 200 comments.
const NEWEST: &str = "newest";

pub const SOURCE: CommentSource = CommentSource {
    links: Links::of::<ContentLink>(),
    source: Source { subject, request, read, date: date::china_second, ..Source::PLAIN },
};

fn subject(seen: &Seen, address: &Url) -> Result<Parsed<Subject>> {
    let link: ContentLink = post_at(address)?;
    let kinds = format!("{}s", link.kind());
    Ok(Parsed::Done(Subject {
        key: format!("{kinds}/{}", link.id()),
        total: initial_state(seen).at("entities")[&kinds][link.id()].count("comment_count"),
        // Articles have a host of their own, and the request must come from the API's.
        page: (address.host() != url(API).host()).then(|| url(SITE.home)),
        ..Subject::new(link.id(), address.clone())
    }))
}

fn request(post: &Subject, stream: &str, cursor: &str) -> Option<Request> {
    let (path, order) = match stream {
        TOP => (format!("{}/root_comment", post.key), "score"),
        NEWEST => (format!("{}/root_comment", post.key), "ts"),
        root => (format!("comment/{root}/child_comment"), "ts"),
    };
    Some(Request::get(url_with(
        &format!("{API}/{path}"),
        &[("order_by", order), ("limit", "20"), ("offset", cursor)],
    )))
}

fn read(response: &Response, _: &Subject) -> Reading {
    let root = match segments(&response.url)[..] {
        [.., "root_comment"] => None,
        [.., root, "child_comment"] => Some(root),
        _ => return Reading::Unrelated,
    };
    let body = response.json();
    if let Some(obstacle) = lasting_refusal(body) {
        return Reading::Stopped(obstacle);
    }
    let top = if response.asked("order_by").is_some_and(|order| order == "ts") { NEWEST } else { TOP };
    page(|batch| {
        let from = parameter(&response.url, "offset").unwrap_or_default();
        batch.links.push(Link::new(root.unwrap_or(top), &from, next_cursor(response, "offset")?));
        batch.other_order = Some(Link::unread(NEWEST));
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

fn comment(entry: &Value, root: Option<&str>) -> Option<Item> {
    let text = |path| entry.text(path).unwrap_or_default();
    let place = entry.list("comment_tag").iter().find(|tag| tag.at("type") == "ip_info");

    Some(Item {
        // The id goes into the address of the next request.
        id: entry.text("id").filter(|id| is_digits(id))?,
        parent: root.map(|root| entry.text("reply_comment_id").filter(|id| id != "0").unwrap_or(root.into())),
        root: root.map(String::from),
        user_id: text("author.id"),
        author: text("author.name"),
        text: content::markdown(text("content")),
        published_ms: entry.seconds("created_time"),
        ip_location: place
            .and_then(|tag| tag.text("text"))
            .unwrap_or_default()
            .trim_start_matches("IP 属地")
            .into(),
        likes: entry.text("like_count"),
        reply_count: entry.count("child_comment_count"),
        reply_to: text("reply_to_author.name"),
        ..Item::default()
    })
}
