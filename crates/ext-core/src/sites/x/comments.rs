//! The replies under a post on X. Every cursor that a page offers is a stream with one page.

use serde_json::Value;
use url::Url;

use super::tweet::Tweet;
use super::{DETAIL, PostLink, refusal, timeline, tools};
use crate::Result;
use crate::sites::address::{Links, post_at};
use crate::sites::comments::collector::{Item, Link, TOP};
use crate::sites::comments::source::{CommentSource, Controls, Label, Reading, Source, Subject, page};
use crate::sites::convert::Json;
use crate::sites::listing::Gaps;
use crate::sites::{Parsed, Response, Seen};

const ANSWERED: &str = "reply_to_results.rest_id|legacy.in_reply_to_status_id_str";

pub const SOURCE: CommentSource = CommentSource {
    links: Links::of::<PostLink>(),
    source: Source {
        subject,
        controls: Some(Controls {
            list: Some("[data-testid=primaryColumn], main"),
            expander: Some(
                "[data-testid=cellInnerDiv]:not(:has([data-testid=tweet])) :is(button, [role=button]), \
                 main:not(:has([data-testid])) :is(button, [role=button]):not(article *)",
            ),
            label: Label::NamedIn(labels),
            ..Controls::SCROLL
        }),
        read,
        ..Source::PLAIN
    },
};

/// A post's `reply_count` leaves out replies to replies, so it is no total.
fn subject(seen: &Seen, url: &Url) -> Result<Parsed<Subject>> {
    let link: PostLink = post_at(url)?;
    Ok(tools::find(seen, &link.id)?.map(|_| Subject::new(&link.id, url.clone())))
}

fn read(response: &Response, post: &Subject) -> Reading {
    let asked = timeline::variables(response);
    if !response.url.path().ends_with(DETAIL) || asked.text("focalTweetId").is_none_or(|id| id != post.key) {
        return Reading::Unrelated;
    } else if let Some(obstacle) = refusal(response) {
        return Reading::Stopped(obstacle);
    }
    page(|batch| {
        let instructions = timeline::instructions(response.json())?;
        let slots = timeline::slots(instructions);
        batch.hides_replies = true;
        for slot in &slots {
            let is_reply = slot.entry_id.starts_with("conversationthread-")
                || (slot.entry_id.starts_with("tweet-") && slot.post().at(ANSWERED) == post.key.as_str());
            // A deleted or withheld reply has no id.
            if is_reply && slot.post().get("rest_id").is_some() {
                batch.items.push(comment(slot.post(), &post.key)?);
            }
        }
        let buttons =
            slots.iter().filter(|slot| slot.cursor().is_some_and(|kind| kind.starts_with("ShowMore")));
        let cursors = buttons
            .filter_map(|slot| slot.content.text("value"))
            .chain(timeline::next_cursor(instructions, &slots));
        batch.links.extend(cursors.map(|cursor| Link::unread(&cursor)));
        batch.links.push(Link::whole(asked["cursor"].as_str().unwrap_or(TOP)));
        Some(())
    })
}

fn labels(response: &Response) -> Vec<String> {
    let slots =
        timeline::instructions(response.json()).map(|steps| timeline::slots(steps)).unwrap_or_default();
    slots.iter().filter_map(|slot| slot.content.text("display_treatment.action_text")).collect()
}

fn comment(record: &Value, post: &str) -> Option<Item> {
    let parent = record.text(ANSWERED).filter(|parent| parent != post);
    let addressee = record.text("legacy.in_reply_to_screen_name").filter(|_| parent.is_some());
    let reply_to = addressee.map(|handle| format!("@{handle}")).unwrap_or_default();
    Some(Item { parent, reply_to, ..Tweet::from_json(record, &mut Gaps::default())?.into() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sites::comments::source::testing::{batch, reading};
    use crate::sites::testing::capture;

    #[test]
    #[ignore = "reads real captures"]
    fn reads_the_replies_but_not_the_post() {
        let id = "1649000000001290798";
        let url = format!(r#"https://x.com/i/api/graphql/q/TweetDetail?variables={{"focalTweetId":"{id}"}}"#);
        let page = batch(reading(read, id, &url, capture("x", "tweet-detail-2026-08.json")));
        let thread: Vec<_> =
            page.items[..2].iter().map(|reply| (&*reply.id, reply.parent.as_deref())).collect();
        assert_eq!(
            thread,
            [("1649000000001298717", None), ("1649000000001306636", Some("1649000000001298717"))]
        );
        assert_eq!(page.items.len(), 36);
        assert!(page.items.iter().all(|reply| reply.published_ms.is_some()));
        assert_eq!(page.links, [Link::unread("CURSOR-ebpmpryu4g17tl4g"), Link::whole(TOP)]);
    }
}
