//! The comments of a Reddit post. They come as HTML, and each gap in it is a stream with one page.

use dom_query::{Document, Selection};

use super::{PostLink, SITE, post};
use crate::sites::address::Post;
use crate::sites::comments::collector::{Batch, Comment, Link, TOP};
use crate::sites::comments::source::{
    CommentSource, Commented, Controls, Drive, Label, Opened, Reading, Subject,
};
use crate::sites::convert::{Markup, date};
use crate::sites::listing::Gaps;
use crate::sites::page::{Page, Response};
use crate::sites::{Parsed, Seen, Visit};
use crate::{Error, Kind, Result};

const GAP: &str = r#"faceplate-partial[src*="/more-comments/"]"#;

impl Commented for PostLink {
    const SOURCE: &'static CommentSource = &CommentSource {
        site: &SITE,
        drive: Drive::Input(Controls {
            list: "shreddit-comment-tree",
            opener: None,
            expander: r#"faceplate-partial[src*="/more-comments/"] button:not([slot=loading] *)"#,
            hosts: None,
            label: Label::Any,
        }),
        read,
        date: date::utc,
    };

    async fn open<'p, P: Page>(page: &'p P, input: &str) -> Result<(Visit<'p, P>, Opened)> {
        let (mut visit, link) = Visit::to_post::<Self>(page, input).await?;
        let opened = visit.until("post", |seen| opened(seen, &link).map(Parsed::best)).await?;
        Ok((visit, opened))
    }
}

fn opened(seen: &Seen, link: &PostLink) -> Result<Option<Opened>> {
    let Some((post, _)) = post::submission(seen, link) else { return Ok(None) };
    let dom = seen.dom();
    if dom.has(".commentarea") {
        return Err(Error::new(
            Kind::Unreadable,
            "the account shows Reddit's old layout, whose further comments this tool cannot load",
            "Read the first ones with reddit_post, or ask the user to turn the old layout off.",
        ));
    }
    // Otherwise the page has yet to ask for its first comments.
    let is_served = dom.has("shreddit-comment, shreddit-post[comment-count='0']");
    let embedded = is_served.then(|| batch(&dom, TOP)).flatten();
    Ok(Some(Opened {
        subject: Subject::new(&link.id, link.url()),
        total: Some(post.comment_count),
        embedded,
    }))
}

fn read(response: &Response, post: &Subject) -> Reading {
    let path = response.url.path();
    let stream = match url::form_urlencoded::parse(response.request_body.as_bytes())
        .find(|(name, _)| name == "cursor")
    {
        _ if !path.contains("comments/") || !path.contains(&post.key) => return Reading::Unrelated,
        Some((_, cursor)) => cursor.into(),
        None if path.contains("/more-comments/") => response.url.query().unwrap_or_default().to_owned(),
        None => TOP.into(),
    };
    let html = Document::from(response.body.as_str());
    // A gap whose comments were deleted gives an empty answer. Any other text is a block page.
    let dom = html.select_single("html");
    let is_comments =
        dom.has("shreddit-comment, shreddit-comment-tree") || dom.has(GAP) || dom.line().is_none();
    batch(&dom, &stream)
        .filter(|_| response.status == 200 && is_comments)
        .map_or(Reading::Failed, Reading::Page)
}

fn batch(dom: &Selection, stream: &str) -> Option<Batch> {
    let comments = dom.select("shreddit-comment").iter().map(comment).collect::<Option<_>>()?;
    let name = |gap: Selection| {
        gap.value_of("input[name=cursor]", "value")
            .or_else(|| Some(gap.value("src")?.split_once('?')?.1.into()))
    };
    let gaps = dom.select(GAP).iter().map(|gap| Some(Link::unread(&name(gap)?))).collect::<Vec<_>>();
    Some(Batch {
        comments,
        links: gaps.into_iter().chain([Some(Link::whole(stream))]).collect::<Option<_>>()?,
        total: None,
    })
}

fn comment(element: Selection) -> Option<Comment> {
    let shown = post::comment(element.clone(), &mut Gaps::default())?;
    let is_reply = |other: &Selection| other.value("parentid") == element.value("thingid");
    Some(Comment {
        id: shown.comment_id,
        parent: element.value("parentid").and_then(|id| Some(id.strip_prefix("t1_")?.into())),
        user_id: shown.author.clone(),
        author: shown.author,
        text: shown.text,
        published_ms: date::from_utc(&shown.published_at),
        likes: element.value("score"),
        reply_count: element.select("shreddit-comment").iter().filter(is_reply).count() as u64,
        reply_to: element
            .closest("shreddit-comment")
            .and_then(|parent| parent.value("author"))
            .unwrap_or_default(),
        ..Comment::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sites::comments::source::testing::{batch, reading};
    use crate::sites::fake::capture;

    const FIRST: &str = "https://www.reddit.com/svc/shreddit/comments/r/aivideos/t3_1ooeuoq";

    #[test]
    #[ignore = "reads real captures"]
    fn reads_the_tree_and_its_gaps() {
        let page = batch(reading(read, "1ooeuoq", FIRST, capture("reddit", "post-2025-11.html")));
        let reply = &page.comments[1];
        assert_eq!(
            (&*reply.id, reply.parent.as_deref(), reply.likes.as_deref()),
            ("nn3raa1", Some("nn3jhgn"), Some("22"))
        );
        assert!(reply.published_ms.is_some() && reply.reply_to == page.comments[0].author);
        assert_eq!(
            (&page.links[0], page.links.last().unwrap()),
            (&Link::unread("REDACTED"), &Link::whole(TOP))
        );
    }

    #[test]
    fn a_block_page_is_not_an_empty_page() {
        assert_eq!(reading(read, "1ooeuoq", FIRST, "<h1>Prove your humanity</h1>"), Reading::Failed);
    }
}
