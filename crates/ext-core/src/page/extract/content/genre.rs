//! What a page says it is.

use crate::page::dom::Dom;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Genre {
    Article,
    /// A thread, where the replies matter as much as the first post.
    Discussion,
    Product,
    Unknown,
}

impl Genre {
    pub fn of(dom: &Dom) -> Self {
        const THREAD_PATHS: [&str; 10] = [
            "/comments/",
            "/thread",
            "/topic/",
            "/questions/",
            "/question/",
            "/issues/",
            "/pull/",
            "/discussions/",
            "viewtopic",
            "/item?id=",
        ];
        let kinds = dom[0].attribute(":kinds").unwrap_or_default();
        let declares = |wanted: &[&str]| kinds.split(' ').any(|kind| wanted.contains(&kind));
        if declares(&["DiscussionForumPosting", "QAPage"])
            || THREAD_PATHS.iter().any(|path| dom.url.contains(path))
            || is_forum(dom)
        {
            Self::Discussion
        } else if declares(&["NewsArticle", "BlogPosting", "Article"]) {
            Self::Article
        } else if declares(&["Product", "ProductGroup", "product"]) {
            Self::Product
        } else if declares(&["article"]) {
            // Shop plug-ins leave this Open Graph type on product pages, so it is asked last.
            Self::Article
        } else {
            Self::Unknown
        }
    }
}

/// Forum software names itself or its view on the `body`.
fn is_forum(dom: &Dom) -> bool {
    let Some(body) = dom.children(0).map(|id| &dom[id]).find(|node| node.tag() == "body") else {
        return false;
    };
    let names =
        ["id", "class"].map(|name| body.attribute(name).unwrap_or_default()).join(" ").to_ascii_lowercase();
    ["forum", "discussion", "thread", "bbpress", "phpbb"].iter().any(|sign| names.contains(sign))
}
