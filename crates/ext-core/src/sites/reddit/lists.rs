//! The feeds of an author, of a community and of the popular posts. Each page is HTML that ends with the next one's request.

use dom_query::{Document, Selection};
use url::Url;

use super::{PostLink, SITE, post};
use crate::sites::Response;
use crate::sites::address::{Post, is_word, parameter, segments};
use crate::sites::comments::collector::{Batch, Item, Link, START, TOP};
use crate::sites::comments::source::{At, Controls, ListSource, Reading, Source, Subject, batch};
use crate::sites::convert::{Markup, date, url, web_url};

const FEED: Source = Source {
    served: |seen, _| {
        let feed = seen.dom().select_single("shreddit-feed");
        posts(&feed, START).filter(|page| !page.items.is_empty())
    },
    controls: Some(Controls::SCROLL),
    read,
    ..Source::PLAIN
};

pub const SOURCES: &[ListSource] = &[
    ListSource { at: At::Link(feed), source: FEED },
    ListSource { at: At::Hot("https://www.reddit.com/r/popular/"), source: FEED },
];

fn feed(link: &Url) -> Option<Url> {
    let path = match segments(link)[..] {
        ["user" | "u", name] | ["user" | "u", name, "submitted"] if is_word(name) => {
            format!("user/{name}/submitted/")
        }
        ["r", name] if is_word(name) => format!("r/{name}/hot/"),
        ["r", name, order @ ("hot" | "new" | "top" | "rising" | "best")] if is_word(name) => {
            format!("r/{name}/{order}/")
        }
        _ => return None,
    };
    let period = parameter(link, "t").filter(|period| is_word(period)).map(|period| format!("?t={period}"));
    Some(url(&format!("{}{path}{}", SITE.home, period.unwrap_or_default())))
}

fn read(response: &Response, _: &Subject) -> Reading {
    let path = response.url.path();
    if !path.contains("-more-posts/") && !path.contains("/feeds/") {
        return Reading::Unrelated;
    }
    let html = Document::from(response.body.as_str());
    let dom = html.select_single("html");
    // The page after the last post is empty. Any other text is a block page.
    let is_feed = response.status == 200 && (dom.has("shreddit-post") || dom.line().is_none());
    posts(&dom, &response.asked("after").unwrap_or_default())
        .filter(|_| is_feed)
        .map_or(Reading::Failed, Reading::Page)
}

fn posts(feed: &Selection, from: &str) -> Option<Batch> {
    batch(|batch| {
        batch.items = feed.select("shreddit-post").iter().map(listed).collect::<Option<_>>()?;
        let next = match feed.value_of("faceplate-partial[slot=load-after]", "src") {
            Some(request) => Some(parameter(&web_url(&url(SITE.home), &request)?, "after")?),
            None => None,
        };
        batch.links.push(Link::new(TOP, from, next));
        Some(())
    })
}

fn listed(post: Selection) -> Option<Item> {
    let link = post.value("permalink").and_then(|path| PostLink::from_href(&path));
    let link = link.or_else(|| PostLink::from_id(&post.value("id")?))?;
    Some(Item {
        kind: "post".into(),
        url: link.url().into(),
        id: link.id,
        title: post.value("post-title").unwrap_or_default(),
        author: post.value("author").unwrap_or_default(),
        text: post::markdown(&post.select_single("[slot=text-body]")),
        published_ms: post.value("created-timestamp").and_then(|time| date::from_iso(&time)),
        likes: post.value("score"),
        reply_count: post.value("comment-count").and_then(|count| count.parse().ok()),
        ..Item::default()
    })
}
