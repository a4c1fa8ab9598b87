//! What an element's class and id say about it.

use crate::page::dom::NodeId;
use crate::page::extract::page::Page;

/// Kinds of name, as bits.
pub mod name {
    /// The site's frame: menus, side bars and the like.
    pub const CHROME: u16 = 1;
    /// Sharing, sign-up offers and pointers to other pages.
    pub const PROMOTION: u16 = 1 << 1;
    pub const ADVERT: u16 = 1 << 2;
    /// Footers, dialogs and consent notices, which are clutter however much prose they hold.
    pub const NOTICE: u16 = 1 << 3;
    pub const HEADER: u16 = 1 << 4;
    pub const BUTTON: u16 = 1 << 5;
    pub const COMMENTS: u16 = 1 << 6;
    pub const REVIEWS: u16 = 1 << 7;
    /// What stands around an article's text: its byline, tags and the like.
    pub const TRIMMING: u16 = 1 << 8;
}

pub fn of(page: &Page, id: NodeId) -> u16 {
    let node = &page.dom[id];
    let classes = node.attribute("class").unwrap_or_default().split_ascii_whitespace();
    let kinds = classes.map(of_name).fold(0, |all, kinds| all | kinds);
    let anchor = node.attribute("id").unwrap_or_default();
    match of_name(anchor) {
        named if named != 0 && !is_topic(page, id, anchor) => kinds | named,
        _ => kinds,
    }
}

/// Manuals make ids from their headings, so a section on cookies has the id `cookies`.
fn is_topic(page: &Page, id: NodeId, anchor: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|it: char| !it.is_alphabetic(), "");
    let opening =
        page.dom.subtree(id).take(8).filter_map(|id| page.dom[id].text()).find(|it| !it.trim().is_empty());
    matches!(page.dom[id].tag(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "dt")
        || page.mass[id].link_share() < 0.3
            && opening.is_some_and(|opening| letters(opening) == letters(anchor))
}

/// Splits a name at punctuation, digits and the humps of camel case.
fn of_name(name: &str) -> u16 {
    let (mut kinds, mut word, mut length, mut after_lower) = (0, [0; 16], 0, false);
    for byte in name.bytes().chain([b' ']) {
        if !byte.is_ascii_alphabetic() || after_lower && byte.is_ascii_uppercase() {
            if length > 2 || length == 2 && !looks_generated(name) {
                kinds |= of_word(&word[..length]);
            }
            length = 0;
        }
        if byte.is_ascii_alphabetic() && length < word.len() {
            word[length] = byte.to_ascii_lowercase();
            length += 1;
        }
        after_lower = byte.is_ascii_lowercase();
    }
    if kinds == 0 || describes_state(name) { 0 } else { kinds }
}

/// Names such as `has-sidebar`, `tag-social` and `md:nav-open` do not say what the element is.
fn describes_state(name: &str) -> bool {
    const PREFIXES: [&str; 10] =
        ["has-", "no-", "not-", "with-", "is-", "show-", "hide-", "tag-", "category-", "topic-"];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.contains([':', '['])
        || name.contains("-with-")
}

/// Generated names are full of accidents such as `9ad3` and `xAdQ`.
fn looks_generated(name: &str) -> bool {
    let parts = || name.split(['-', '_']);
    !name.starts_with("ad") && !parts().any(|part| part.len() == 2)
        || parts().any(|part| part.len() > 5 && part.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn of_word(word: &[u8]) -> u16 {
    match word {
        b"nav" | b"navbar" | b"navigation" | b"menu" | b"submenu" | b"megamenu" | b"subnav" | b"topnav"
        | b"sidenav" | b"topbar" | b"toolbar" | b"sidebar" | b"breadcrumb" | b"breadcrumbs" | b"crumb"
        | b"crumbs" | b"drawer" | b"dropdown" | b"flyout" | b"offcanvas" | b"popover" | b"toc"
        | b"facets" | b"minicart" | b"pagination" | b"pager" => name::CHROME,
        b"sponsored" | b"promo" | b"share" | b"sharing" | b"sharedaddy" | b"social" | b"related"
        | b"relatedposts" | b"recommend" | b"recommended" | b"recommendations" | b"newsletter"
        | b"subscribe" | b"signup" | b"login" | b"signin" | b"popular" | b"trending" | b"upsell"
        | b"upsells" | b"recirc" | b"legal" | b"signature" => name::PROMOTION,
        b"ad" | b"ads" | b"advert" | b"advertisement" | b"advertising" | b"adsbygoogle" | b"dfp"
        | b"outbrain" | b"taboola" => name::ADVERT,
        b"footer" | b"foot" | b"cookie" | b"cookies" | b"consent" | b"gdpr" | b"modal" | b"popup" => {
            name::NOTICE
        }
        b"header" | b"masthead" => name::HEADER,
        b"button" | b"btn" | b"actions" | b"skip" | b"sr" | b"visually" => name::BUTTON,
        b"comment" | b"comments" | b"commentlist" | b"disqus" | b"respond" => name::COMMENTS,
        b"review" | b"reviews" => name::REVIEWS,
        b"byline" | b"author" | b"bio" | b"meta" | b"tags" | b"date" | b"timestamp" | b"credit"
        | b"caption" | b"cta" | b"gallery" | b"slideshow" | b"prev" | b"next" | b"disclaimer" | b"print" => {
            name::TRIMMING
        }
        _ => 0,
    }
}
