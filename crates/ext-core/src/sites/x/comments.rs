//! The replies under a post on X. Every cursor that a page offers is a stream with one page.

use serde_json::Value;

use super::tweet::Tweet;
use super::{DETAIL, PostLink, SITE, refusal, timeline, tools};
use crate::Result;
use crate::sites::Visit;
use crate::sites::address::{Post, parameter};
use crate::sites::comments::collector::{Comment, Link, TOP};
use crate::sites::comments::source::{
    CommentSource, Commented, Controls, Drive, Label, Opened, Reading, Subject, page,
};
use crate::sites::convert::{Json, date};
use crate::sites::listing::Gaps;
use crate::sites::page::{Page, Response};

impl Commented for PostLink {
    const SOURCE: &'static CommentSource = &CommentSource {
        site: &SITE,
        drive: Drive::Input(Controls {
            list: "[data-testid=primaryColumn]",
            opener: None,
            expander: "[data-testid=cellInnerDiv]:not(:has([data-testid=tweet])) :is(button, [role=button])",
            hosts: None,
            label: Label::NamedIn(labels),
        }),
        read,
        date: date::utc,
    };

    async fn open<'p, P: Page>(page: &'p P, input: &str) -> Result<(Visit<'p, P>, Opened)> {
        let (mut visit, link) = Visit::to_post::<Self>(page, input).await?;
        visit.until("post", |seen| tools::find(seen, &link.id)).await?;
        // A post's `reply_count` leaves out replies to replies, so it is no total.
        Ok((visit, Opened { subject: Subject::new(&link.id, link.url()), total: None, embedded: None }))
    }
}

fn read(response: &Response, post: &Subject) -> Reading {
    let asked: Value =
        parameter(&response.url, "variables").and_then(|json| json.parse().ok()).unwrap_or_default();
    if !response.url.path().ends_with(DETAIL) || asked.text("focalTweetId").is_none_or(|id| id != post.key) {
        return Reading::Unrelated;
    } else if let Some(obstacle) = refusal(response) {
        return Reading::Stopped(obstacle);
    }
    page(|batch| {
        let instructions = timeline::instructions(response.json())?;
        let contents = contents(instructions);
        let is_reply = |entry_id: &str, tweet: &Value| {
            let answers_post = tweet.at("legacy.in_reply_to_status_id_str") == post.key.as_str();
            entry_id.starts_with("conversationthread-") || (entry_id.starts_with("tweet-") && answers_post)
        };
        for (entry_id, content) in
            contents.iter().filter(|(_, content)| content.get("promotedMetadata").is_none())
        {
            let tweet = timeline::unwrap(content.at("tweet_results.result"));
            // A deleted or withheld reply has no id.
            if is_reply(entry_id, tweet) && tweet.get("rest_id").is_some() {
                batch.comments.push(comment(tweet, &post.key)?);
            }
        }
        // The last page can still carry a bottom cursor.
        let is_last = !contents.iter().any(|(_, content)| content.get("tweet_results").is_some())
            || instructions
                .iter()
                .any(|step| step.text("direction").is_some_and(|end| end.ends_with("Bottom")));
        let leads_on = |kind: String| kind.starts_with("ShowMore") || (kind == "Bottom" && !is_last);
        let cursors = contents.iter().filter(|(_, content)| content.text("cursorType").is_some_and(leads_on));
        batch.links.extend(cursors.filter_map(|(_, cursor)| Some(Link::unread(&cursor.text("value")?))));
        batch.links.push(Link::whole(asked["cursor"].as_str().unwrap_or(TOP)));
        Some(())
    })
}

/// Every post and cursor with the id of its entry, whether it stands alone, in a thread or is added to one.
fn contents(instructions: &[Value]) -> Vec<(String, &Value)> {
    let mut contents = Vec::new();
    for step in instructions {
        for entry in step.list("entries").iter().chain(step.list("moduleItems")).chain(step.get("entry")) {
            let id = step.text("moduleEntryId").or(entry.text("entryId")).unwrap_or_default();
            let members = std::iter::once(entry).chain(entry.list("content.items"));
            contents.extend(
                members.map(|member| (id.clone(), member.at("item.itemContent|content.itemContent|content"))),
            );
        }
    }
    contents
}

fn labels(response: &Response) -> Vec<String> {
    let contents = timeline::instructions(response.json()).map(|steps| contents(steps)).unwrap_or_default();
    contents.iter().filter_map(|(_, content)| content.text("displayTreatment.actionText")).collect()
}

fn comment(record: &Value, post: &str) -> Option<Comment> {
    let tweet = Tweet::from_json(record, &mut Gaps::default())?;
    let parent = record.text("legacy.in_reply_to_status_id_str").filter(|parent| parent != post);
    let addressee = record.text("legacy.in_reply_to_screen_name").filter(|_| parent.is_some());
    Some(Comment {
        id: tweet.post_id,
        parent,
        user_id: tweet.handle,
        author: tweet.author,
        text: tweet.text,
        published_ms: date::from_utc(&tweet.published_at),
        likes: record.text("legacy.favorite_count"),
        reply_count: record.count("legacy.reply_count").unwrap_or_default(),
        reply_to: addressee.map(|handle| format!("@{handle}")).unwrap_or_default(),
        ..Comment::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sites::comments::source::testing::{batch, reading};
    use crate::sites::fake::capture;

    #[test]
    #[ignore = "reads real captures"]
    fn reads_the_replies_but_not_the_post() {
        let id = "1649000000001290798";
        let url = format!(r#"https://x.com/i/api/graphql/q/TweetDetail?variables={{"focalTweetId":"{id}"}}"#);
        let page = batch(reading(read, id, &url, capture("x", "tweet-detail-2026-08.json")));
        let thread: Vec<_> =
            page.comments[..2].iter().map(|reply| (&*reply.id, reply.parent.as_deref())).collect();
        assert_eq!(
            thread,
            [("1649000000001298717", None), ("1649000000001306636", Some("1649000000001298717"))]
        );
        assert_eq!(page.comments.len(), 36);
        assert!(page.comments.iter().all(|reply| reply.published_ms.is_some()));
        assert_eq!(page.links, [Link::unread("CURSOR-ebpmpryu4g17tl4g"), Link::whole(TOP)]);
    }
}
