//! The comments of a video. A page names only the token of the next, so each page follows its own.

use serde_json::{Value, json};
use url::Url;

use super::search::count_in;
use super::{DATA, VideoLink, context, details, posted, words};
use crate::Result;
use crate::sites::address::{Links, post_at};
use crate::sites::comments::collector::{Batch, Item, Link, START, TOP};
use crate::sites::comments::source::{CommentSource, Controls, Label, Reading, Source, Subject, page};
use crate::sites::convert::Json;
use crate::sites::{Obstacle, Parsed, Response, Seen};

pub const NEXT: &str = "/youtubei/v1/next";
/// The top level by time. The site's own order leaves comments out.
const NEWEST: &str = "newest";

pub const SOURCE: CommentSource = CommentSource {
    links: Links::of::<VideoLink>(),
    source: Source {
        subject,
        served: |_, video| {
            let first = Link::new(TOP, START, Some(video.key.clone()));
            (!video.key.is_empty()).then(|| Batch { links: vec![first], ..Batch::default() })
        },
        request: |video, _, token| {
            posted(NEXT, &video.context, json!({"continuation": token})).filter(|_| token != START)
        },
        controls: Some(Controls {
            list: Some("ytd-comments, #comments"),
            expander: Some("button"),
            label: Label::NamedIn(labels),
            ..Controls::SCROLL
        }),
        read,
        ..Source::PLAIN
    },
};

/// Its key is the first page's token.
fn subject(seen: &Seen, url: &Url) -> Result<Parsed<Subject>> {
    let link: VideoLink = post_at(url)?;
    if details(seen, &link).is_none() || seen.state(DATA).is_null() {
        return Ok(Parsed::Pending);
    }
    let sections =
        seen.state(DATA).at("contents.twoColumnWatchNextResults.results").all("itemSectionRenderer");
    let section = sections.into_iter().rfind(|section| {
        section.at("sectionIdentifier") == "comment-item-section"
            || section.at("targetId") == "comments-section"
            || section.at("contents.0.messageRenderer").is_object()
    });
    let section = section.unwrap_or(&Value::Null);
    if let Some(notice) = words(section.at("contents.0.messageRenderer.text")) {
        return Err(super::SITE.error(&Obstacle::Private(notice)));
    }
    let key = token(section).unwrap_or_default();
    Ok(Parsed::Done(Subject { key, context: context(seen), ..Subject::new(&link.id, url.clone()) }))
}

fn token(holder: &Value) -> Option<String> {
    holder.all("continuationCommand").first()?.text("token")
}

/// Related videos come by the same path, for another target.
fn actions(response: &Response) -> Vec<&Value> {
    let all = response.json().list("onResponseReceivedEndpoints").iter();
    let all = all.map(|endpoint| endpoint.at("reloadContinuationItemsCommand|appendContinuationItemsAction"));
    all.filter(|action| action.text("targetId").is_some_and(|target| target.contains("comment"))).collect()
}

fn read(response: &Response, video: &Subject) -> Reading {
    let asked = response.request_body.parse::<Value>().ok().and_then(|body| body.text("continuation"));
    let (body, actions) = (response.json(), actions(response));
    let is_other = actions.is_empty() && response.status == 200 && body.is_object();
    let Some(asked) = asked.filter(|_| response.url.path() == NEXT && !is_other) else {
        return Reading::Unrelated;
    };
    page(|batch| {
        actions.first()?;
        let entries = actions.iter().flat_map(|action| action.list("continuationItems"));
        let mut next = None;
        for entry in entries {
            if let Some(header) = entry.get("commentsHeaderRenderer") {
                batch.total = words(header.at("countText")).and_then(|label| count_in(&label));
                let newest = token(header.at("sortMenu.sortFilterSubMenuRenderer.subMenuItems.1"));
                batch.other_order = newest.map(|token| Link::new(NEWEST, START, Some(token)));
                batch.links.extend(video.key.is_empty().then(|| Link::new(TOP, START, Some(asked.clone()))));
            } else if entry.get("continuationItemRenderer").is_some() {
                next = Some(token(entry)?);
            } else if entry.get("messageRenderer").is_none() {
                thread(batch, entry, body)?;
            }
        }
        batch.links.push(Link::after(&asked, next));
        Some(())
    })
}

/// Adds a comment, with its replies or the way to them.
fn thread(batch: &mut Batch, entry: &Value, body: &Value) -> Option<()> {
    let thread = entry.at("commentThreadRenderer|");
    let comment = comment(
        &thread.text("commentViewModel.commentViewModel.commentKey|commentViewModel.commentKey")?,
        body,
    )?;
    let id = comment.id.clone();
    batch.items.push(comment);
    let replies = thread.at("replies.commentRepliesRenderer");
    for reply in replies.list("subThreads|contents") {
        match reply.get("continuationItemRenderer") {
            Some(more) => batch.links.push(Link::new(&id, START, Some(token(more)?))),
            None => self::thread(batch, reply, body)?,
        }
    }
    Some(())
}

/// An entry holds only a key. The comment itself is among the response's entities.
fn comment(key: &str, body: &Value) -> Option<Item> {
    let entity = body
        .list("frameworkUpdates.entityBatchUpdate.mutations")
        .iter()
        .find(|entity| entity["entityKey"] == key)?;
    let entity = entity.at("payload.commentEntityPayload");
    let text = |path| entity.text(path).unwrap_or_default();
    let id = entity.text("properties.commentId")?;
    let root = id.split_once('.').map(|(root, _)| root.to_owned());
    Some(Item {
        id,
        parent: root.clone(),
        root,
        user_id: text("author.channelId"),
        author: text("author.displayName"),
        text: text("properties.content.content"),
        age: entity.text("properties.publishedTime"),
        // A count of none is blank.
        likes: entity["toolbar"]["likeCountNotliked"]
            .as_str()
            .map(|likes| if likes.trim().is_empty() { "0" } else { likes }.into()),
        reply_count: entity.count("toolbar.replyCount"),
        ..Item::default()
    })
}

/// The buttons that show a thread's replies, and more of them.
fn labels(response: &Response) -> Vec<String> {
    let holders = actions(response).into_iter().flat_map(|action| {
        let more = action.all("continuationItemRenderer").into_iter().map(|item| item.at("button"));
        more.chain(action.all("viewReplies"))
    });
    holders.filter_map(|button| words(button.at("buttonRenderer.text"))).collect()
}
