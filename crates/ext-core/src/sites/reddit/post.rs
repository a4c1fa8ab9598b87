//! `reddit_post`

use dom_query::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PostLink, SITE};
use crate::Result;
use crate::driver::Browser;
use crate::page::extract::markdown_of_html;
use crate::sites::address::Post;
use crate::sites::convert::{Markup, date, url, web_url};
use crate::sites::listing::{Gaps, Keyed, Listing};
use crate::sites::{Parsed, Seen, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};

const OLD_COMMENT: &str = ".commentarea .thing.comment";

/// Reads one Reddit post with its first comments.
#[derive(Deserialize, JsonSchema)]
pub struct ReadPost {
    /// A link or an id.
    #[schemars(length(min = 1, max = 2083))]
    url: String,
    #[serde(default = "number::<20>")]
    #[schemars(range(min = 0, max = 100))]
    max_comments: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Thread {
    #[serde(flatten)]
    post: Submission,
    comments: Vec<Comment>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Submission {
    post_id: String,
    pub url: String,
    title: String,
    subreddit: String,
    author: String,
    published_at: String,
    score: i64,
    pub comment_count: u64,
    post_type: String,
    body: String,
    media_url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Comment {
    pub comment_id: String,
    url: String,
    pub author: String,
    pub published_at: String,
    pub score: i64,
    pub depth: usize,
    pub text: String,
}

impl Keyed for Comment {
    fn key(&self) -> &str {
        &self.comment_id
    }
}

impl Tool for ReadPost {
    const NAME: &'static str = "reddit_post";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Thread>;
}

impl SiteTool for ReadPost {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (mut visit, link) = Visit::to_post::<PostLink>(browser, &self.url).await?;
        let (post, gaps) = visit.until("post", |seen| Ok(Parsed::best(submission(seen, &link)))).await?;
        let mut listing = Listing::empty();
        if self.max_comments > 0 {
            let read = |seen: &Seen| Ok(Parsed::Done(comments(seen, post.comment_count)));
            listing = visit.gather("comments", read, |all| all.items.len() >= self.max_comments).await?;
        }
        listing.gaps.extend(gaps);
        listing.items.truncate(self.max_comments);
        Ok(Record(Thread { post, warnings: listing.warnings(), comments: listing.items }))
    }
}

pub fn submission(seen: &Seen, link: &PostLink) -> Option<(Submission, Gaps)> {
    let id = &link.id;
    let post =
        seen.dom().select_single(&format!("shreddit-post#t3_{id}, .thing.link[data-fullname=t3_{id}]"));
    // The two layouts name the same attributes differently.
    let either = |current, old| post.value(current).or(post.value(old));
    let title = post.value("post-title").or(post.text_of("a.title"))?;
    let link = either("permalink", "data-permalink")
        .and_then(|path| PostLink::from_href(&path))
        .unwrap_or(link.clone());
    let prefixed = post.value("subreddit-prefixed-name").map(|name| name.trim_start_matches("r/").into());
    let old_time = post.value("data-timestamp").and_then(|time| time.parse().ok()).map(date::utc);
    let old_type = post.is(".thing").then(|| if post.is(".self") { "text" } else { "link" }.into());
    let target = either("content-href", "data-url").and_then(|href| web_url(&link.url(), &href));
    let mut gaps = Gaps::default();
    let submission = Submission {
        post_id: id.clone(),
        url: link.url().into(),
        title,
        subreddit: gaps.or_empty("subreddit", either("subreddit-name", "data-subreddit").or(prefixed)),
        author: gaps.or_empty("author", either("author", "data-author")),
        published_at: gaps.or_empty("published_at", post.value("created-timestamp").or(old_time)),
        score: gaps.or_empty("score", either("score", "data-score").and_then(|score| score.parse().ok())),
        comment_count: gaps.or_empty(
            "comment_count",
            either("comment-count", "data-comments-count").and_then(|n| n.parse().ok()),
        ),
        post_type: gaps.or_empty("post_type", post.value("post-type").or(old_type)),
        body: markdown(&post.select_single("[slot=text-body], .usertext-body .md")),
        // A text post points at itself.
        media_url: target
            .filter(|target| PostLink::at(target).is_none_or(|other| other.id != *id))
            .map(String::from),
    };
    Some((submission, gaps))
}

fn comments(seen: &Seen, expected: u64) -> Listing<Comment> {
    const LOADS_ON_SCROLL: &str = r#"faceplate-partial[src*="/more-comments/"][loading=lazy]"#;
    let dom = seen.dom();
    let all = dom.select(&format!("shreddit-comment, {OLD_COMMENT}"));
    let is_awaited = expected > 0 && all.is_empty() && !dom.has(".commentarea");
    Listing::of(all.iter(), Some(is_awaited || dom.has(LOADS_ON_SCROLL)), comment).unwrap_or_default()
}

pub fn comment(element: Selection, gaps: &mut Gaps) -> Option<Comment> {
    // Replies lie inside their parent, and a deleted parent has no parts of its own.
    let is_own = |part: &Selection| {
        part.closest("shreddit-comment, .thing.comment").is_some_and(|owner| owner.is_selection(&element))
    };
    let own = |selector| element.select(selector).iter().find(is_own).unwrap_or_default();
    let either = |current, old| element.value(current).or(element.value(old));
    let score = element.value("score").or_else(|| own(".score.unvoted").value("title"));
    let nesting = || element.ancestors(None).filter(OLD_COMMENT).length();
    let link = either("permalink", "data-permalink").and_then(|path| web_url(&url(SITE.home), &path));
    let time = element.value("created").or_else(|| own("time[datetime]").value("datetime"));
    Some(Comment {
        comment_id: either("thingid", "data-fullname")?.trim_start_matches("t1_").into(),
        url: link.map(String::from).unwrap_or_default(),
        author: either("author", "data-author").unwrap_or("[deleted]".into()),
        published_at: gaps.or_empty("published_at", time),
        score: gaps.or_empty("score", score.and_then(|score| score.parse().ok())),
        depth: element.value("depth").and_then(|depth| depth.parse().ok()).unwrap_or_else(nesting),
        text: markdown(&own("[slot=comment], .usertext-body .md")),
    })
}

pub fn markdown(body: &Selection) -> String {
    markdown_of_html(body, &url(SITE.home))
}
