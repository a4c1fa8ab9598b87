//! The comments of a Reddit post. They come as HTML, and each gap in it is a stream with one page.

use dom_query::{Document, Selection};
use url::Url;

use super::{PostLink, SITE, post};
use crate::sites::address::{Links, Post, post_at};
use crate::sites::comments::collector::{Batch, Item, Link, TOP};
use crate::sites::comments::source::{CommentSource, Controls, Reading, Source, Subject};
use crate::sites::convert::{Markup, date, url, web_url};
use crate::sites::listing::Gaps;
use crate::sites::{Parsed, Response, Seen};
use crate::{Error, Kind, Result};

const GAP: &str = r#"faceplate-partial[src*="/more-comments/"]"#;
/// A deep thread goes on in a page of its own. The second kind of link also stands beside replies that are there.
const CONTINUED: &str = "a.more-comments-link[slot=children], \
    shreddit-comment:not(:has(shreddit-comment, faceplate-partial)) a[slot=more-comments-permalink]";

pub const SOURCE: CommentSource = CommentSource {
    links: Links::of::<PostLink>(),
    source: Source {
        subject,
        served,
        controls: Some(Controls {
            list: Some("shreddit-comment-tree"),
            unfolder: Some(
                r#"shreddit-comment[collapsed]:has(faceplate-partial[src*="/more-comments/"]) > details:not([open]) > summary"#,
            ),
            expander: Some(r#"faceplate-partial[src*="/more-comments/"] button:not([slot=loading] *)"#),
            ..Controls::SCROLL
        }),
        read,
        ..Source::PLAIN
    },
};

fn subject(seen: &Seen, address: &Url) -> Result<Parsed<Subject>> {
    let link: PostLink = post_at(address)?;
    let Some((post, _)) = post::submission(seen, &link) else { return Ok(Parsed::Pending) };
    if seen.dom().has(".commentarea") {
        return Err(Error::new(
            Kind::Unreadable,
            "the account shows Reddit's old layout, whose further comments this tool cannot load",
            "Read the first ones with reddit_post, or ask the user to turn the old layout off.",
        ));
    }
    Ok(Parsed::Done(Subject { total: Some(post.comment_count), ..Subject::new(&link.id, link.url()) }))
}

/// Without any, the page has yet to ask for its first comments.
fn served(seen: &Seen, post: &Subject) -> Option<Batch> {
    let is_post = PostLink::at(&seen.url).is_some_and(|shown| shown.id == post.id);
    let is_served = is_post && seen.dom().has("shreddit-comment, shreddit-post[comment-count='0']");
    let other_order = Some(Link::unread(&format!("{}?sort=new", post.url)));
    Some(Batch { other_order, ..batch(&seen.dom(), TOP, post).filter(|_| is_served)? })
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
    batch(&dom, &stream, post)
        .filter(|_| response.status == 200 && is_comments)
        .map_or(Reading::Failed, Reading::Page)
}

fn batch(dom: &Selection, stream: &str, post: &Subject) -> Option<Batch> {
    let items = dom.select("shreddit-comment").iter().map(comment).collect::<Option<_>>()?;
    let gap = |gap: Selection| {
        gap.value_of("input[name=cursor]", "value")
            .or_else(|| Some(gap.value("src")?.split_once('?')?.1.into()))
    };
    let continued = |link: Selection| {
        let page = web_url(&url(SITE.home), &link.value("href")?)?;
        let is_ours =
            page.host() == post.url.host() && PostLink::at(&page).is_some_and(|link| link.id == post.id);
        // A link that may not be followed still leaves its thread unread.
        Some(if is_ours { page.into() } else { page.path().to_owned() })
    };
    let unread: Vec<String> = dom
        .select(GAP)
        .iter()
        .map(gap)
        .chain(dom.select(CONTINUED).iter().map(continued))
        .collect::<Option<_>>()?;
    let links = unread.iter().map(|name| Link::unread(name)).chain([Link::whole(stream)]).collect();
    Some(Batch { items, links, ..Batch::default() })
}

fn comment(element: Selection) -> Option<Item> {
    let shown = post::comment(element.clone(), &mut Gaps::default())?;
    let is_reply = |other: &Selection| other.value("parentid") == element.value("thingid");
    Some(Item {
        id: shown.comment_id,
        parent: element.value("parentid").and_then(|id| Some(id.strip_prefix("t1_")?.into())),
        user_id: shown.author.clone(),
        author: shown.author,
        text: shown.text,
        published_ms: date::from_iso(&shown.published_at),
        likes: element.value("score"),
        reply_count: Some(element.select("shreddit-comment").iter().filter(is_reply).count() as u64),
        reply_to: element
            .closest("shreddit-comment")
            .and_then(|parent| parent.value("author"))
            .unwrap_or_default(),
        ..Item::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sites::comments::source::testing::{batch, reading};
    use crate::sites::testing::capture;

    const FIRST: &str = "https://www.reddit.com/svc/shreddit/comments/r/aivideos/t3_1ooeuoq";

    #[test]
    #[ignore = "reads real captures"]
    fn reads_the_tree_and_its_gaps() {
        let page = batch(reading(read, "1ooeuoq", FIRST, capture("reddit", "post-2025-11.html")));
        let reply = &page.items[1];
        assert_eq!(
            (&*reply.id, reply.parent.as_deref(), reply.likes.as_deref()),
            ("nn3raa1", Some("nn3jhgn"), Some("22"))
        );
        assert!(reply.published_ms.is_some() && reply.reply_to == page.items[0].author);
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
