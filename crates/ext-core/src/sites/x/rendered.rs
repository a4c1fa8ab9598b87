//! Reads posts as the page draws them, for when its responses are not understood.

use dom_query::Selection;

use super::tweet::{Counts, Quoted, Tweet};
use super::{PostLink, SITE};
use crate::sites::Seen;
use crate::sites::address::Post;
use crate::sites::convert::{Markup, parse_count, url, web_url};
use crate::sites::listing::Gaps;

const QUOTE: &str = "div[role=link]";
const TEXT: &str = "[data-testid=tweetText]";

/// The posts on the page. Around a post, `placementTracking` marks an advertisement.
pub fn articles(seen: &Seen) -> impl Iterator<Item = Selection<'_>> {
    let all = seen.dom().select("article[data-testid=tweet]").iter();
    all.filter(|article| article.closest("[data-testid=placementTracking]").is_none())
}

pub fn tweet(article: Selection, gaps: &mut Gaps) -> Option<Tweet> {
    // A quoted post has parts of the same names.
    let own = |selector: &str| article.select(selector).iter().filter(|part| part.closest(QUOTE).is_none());
    let time = own(r#"a[href*="/status/"] > time"#).next()?;
    let link = PostLink::at(&web_url(&url(SITE.home), &time.parent().value("href")?)?)?;
    let name = own("[data-testid=User-Name] a").next().map(|name| with_emoji(&name));
    // The label has the exact number, and the text a rounded one.
    let count = |selector| {
        let button = article.select_single(selector);
        button
            .value("aria-label")
            .and_then(|label| parse_count(&label))
            .or_else(|| parse_count(&button.line()?))
    };
    let buttons = [
        "[data-testid=reply]",
        "[data-testid=retweet], [data-testid=unretweet]",
        "[data-testid=like], [data-testid=unlike]",
        r#"a[href$="/analytics"]"#,
    ];
    let [replies, reposts, likes, views] = buttons.map(count);
    let views = views.or_else(|| views_in(&article.value_of("[role=group]", "aria-label")?));
    let mut text = own(TEXT).next().map(|text| with_emoji(&text)).unwrap_or_default();
    if own("[data-testid=tweet-text-show-more-link]").next().is_some() {
        text.push('…');
    }
    let media = own("[data-testid=tweetPhoto] img, video[poster]");
    let outward =
        own(r#"[data-testid=tweetText] a[href^="http"], [data-testid="card.wrapper"] a[href^="http"]"#);
    let mut links: Vec<_> = outward.filter_map(|link| link.value("href")).collect();
    links.dedup();
    Some(Tweet {
        url: link.url().into(),
        author: gaps.or_empty("author", name),
        handle: format!("@{}", link.handle),
        post_id: link.id,
        text,
        published_at: gaps.or_empty("published_at", time.value("datetime")),
        counts: Counts::new([replies, reposts, likes, views], gaps),
        media_urls: media.filter_map(|medium| medium.value("poster").or(medium.value("src"))).collect(),
        links,
        quoted: article.select(QUOTE).iter().find_map(quoted),
        repost_of: None,
    })
}

/// The bar's label leaves out counts of zero, so a count is known by its word and not by its place.
fn views_in(label: &str) -> Option<u64> {
    let is_views = |part: &&str| ["view", "观看", "表示"].iter().any(|word| part.contains(word));
    parse_count(label.split('、').flat_map(|part| part.split(", ")).find(is_views)?)
}

/// The page gives no link to a quoted post.
fn quoted(quote: Selection) -> Option<Quoted> {
    let names = quote.select("[data-testid=User-Name] span").iter().filter_map(|name| name.line());
    let handle = names.filter(|name| name.starts_with('@')).last()?;
    Some(Quoted { url: String::new(), handle, text: with_emoji(&quote.select_single(TEXT)) })
}

/// Emoji are drawn as images.
fn with_emoji(element: &Selection) -> String {
    let parts = element.nodes().iter().flat_map(|node| node.descendants_it());
    let texts = parts.filter_map(|part| if part.is_text() { Some(part.text()) } else { part.attr("alt") });
    texts.map(String::from).collect::<String>().trim().into()
}
