//! Reads posts as the page draws them, for when its responses are not understood.

use dom_query::Selection;

use super::tweet::{Counts, Quoted, Tweet};
use super::{PostLink, SITE};
use crate::sites::Seen;
use crate::sites::address::Post;
use crate::sites::convert::{Markup, date, parse_count, url, web_url};
use crate::sites::listing::Gaps;

const FIRST_ID_MS: i64 = 1_288_834_974_657;
const QUOTE: &str = "article div[role=link]";
/// Each selector has the old client's markup first, and then the new one's.
const TEXT: &str = "[data-testid=tweetText], div[dir=auto].whitespace-pre-wrap";
const NAME: &str = r#"[data-testid=User-Name] a, a[href^="/"] > div[dir=auto]"#;

/// The posts on the page. Around a post, `placementTracking` marks an advertisement.
pub fn articles(seen: &Seen) -> impl Iterator<Item = Selection<'_>> {
    let all = seen
        .dom()
        .select("article[data-testid=tweet], article:has([data-engagement-action]):not(article *)")
        .iter();
    all.filter(|article| article.closest("[data-testid=placementTracking]").is_none())
}

fn link_in(element: &Selection, attribute: &str) -> Option<PostLink> {
    PostLink::at(&web_url(&url(SITE.home), &element.value(attribute)?)?)
}

pub fn tweet(article: Selection, gaps: &mut Gaps) -> Option<Tweet> {
    // A quoted post has parts of the same names.
    let own = |selector: &str| article.select(selector).iter().filter(|part| part.closest(QUOTE).is_none());
    let time = own(r#"a[href*="/status/"] > time"#).next();
    let link = match &time {
        Some(time) => link_in(&time.parent(), "href"),
        None => article
            .closest("[data-href]")
            .and_then(|around| link_in(&around, "data-href"))
            .or_else(|| own(r#"a[href*="/status/"]"#).find_map(|link| link_in(&link, "href"))),
    }?;
    // An id holds the time at which it was made.
    let made_at = link.id.parse::<i64>().ok().map(|id| date::utc((id >> 22) + FIRST_ID_MS));
    let name = own(NAME).next().map(|name| with_emoji(&name));
    // The label has the exact number, and the text a rounded one.
    let count = |selector| {
        let button = article.select_single(selector);
        button
            .value("aria-label")
            .and_then(|label| parse_count(&label))
            .or_else(|| parse_count(&button.line()?))
    };
    let buttons = [
        "[data-testid=reply], [data-engagement-action=reply] > [aria-label]",
        "[data-testid=retweet], [data-testid=unretweet], [data-engagement-action=retweet] > [aria-label]",
        "[data-testid=like], [data-testid=unlike], [data-engagement-action=like] > [aria-label]",
        r#"a[href$="/analytics"]"#,
    ];
    let [replies, reposts, likes, views] = buttons.map(count);
    let views = own("[role=group]").find_map(|bar| views_in(&bar.value("aria-label")?)).or(views);
    let show_more = own("[data-testid=tweet-text-show-more-link], .whitespace-pre-wrap button").next();
    let mut text = own(TEXT).next().map(|text| with_emoji(&text)).unwrap_or_default();
    if let Some(button) = show_more {
        text = format!("{}…", text.trim_end_matches(&with_emoji(&button)).trim_end());
        gaps.note("A text that ends with an ellipsis is cut as the page shows it.");
    }
    let media = own(
        "[data-testid=tweetPhoto] img, article:not([data-testid]) img[src*='pbs.twimg.com/media/'], video[poster]",
    );
    let outward = own(
        r#":is([data-testid=tweetText], .whitespace-pre-wrap) a[href^="http"], [data-testid="card.wrapper"] a[href^="http"]"#,
    );
    let mut links: Vec<_> = outward.filter_map(|link| link.value("href")).collect();
    links.dedup();
    Some(Tweet {
        url: link.url().into(),
        author: gaps.or_empty("author", name),
        handle: format!("@{}", link.handle),
        post_id: link.id,
        text,
        published_at: gaps.or_empty("published_at", time.and_then(|time| time.value("datetime")).or(made_at)),
        counts: Counts::new([replies, reposts, likes, views], gaps),
        media_urls: media.filter_map(|medium| medium.value("poster").or(medium.value("src"))).collect(),
        links,
        quoted: article.select(QUOTE).iter().find_map(quoted),
        ..Tweet::default()
    })
}

/// The bar's label leaves out counts of zero, so a count is known by its word and not by its place.
fn views_in(label: &str) -> Option<u64> {
    let is_views = |part: &&str| ["view", "观看", "表示"].iter().any(|word| part.contains(word));
    parse_count(label.split('、').flat_map(|part| part.split(", ")).find(is_views)?)
}

/// The old client gives no link to a quoted post.
fn quoted(quote: Selection) -> Option<Quoted> {
    let names = quote
        .select(r#"[data-testid=User-Name] span, a[href^="/"] > span"#)
        .iter()
        .filter_map(|name| name.line());
    let handle = names.filter(|name| name.starts_with('@')).last()?;
    let url = link_in(&quote, "data-href").map(|link| link.url().into()).unwrap_or_default();
    Some(Quoted { url, handle, text: with_emoji(&quote.select_single(TEXT)) })
}

/// Emoji are drawn as images.
fn with_emoji(element: &Selection) -> String {
    let parts = element.nodes().iter().flat_map(|node| node.descendants_it());
    let texts = parts.filter_map(|part| if part.is_text() { Some(part.text()) } else { part.attr("alt") });
    texts.map(String::from).collect::<String>().trim().into()
}
