//! What an element's class and id say about it.

use crate::dom::Node;

/// Kinds of name, as bits.
pub mod name {
    /// The site's frame: menus, side bars and footers.
    pub const CHROME: u8 = 1;
    /// Advertising, sharing, sign-up offers and pointers to other pages.
    pub const PROMOTION: u8 = 1 << 1;
    pub const COMMENTS: u8 = 1 << 2;
    /// What stands around an article's text: its byline, tags and the like.
    pub const TRIMMING: u8 = 1 << 3;
    pub const HEADER: u8 = 1 << 4;
    /// An advertisement, which is also a promotion.
    pub const ADVERT: u8 = 1 << 5;
}

pub fn of(node: &Node) -> u8 {
    let lists = ["class", "id"].into_iter().filter_map(|attribute| node.attribute(attribute));
    lists
        .flat_map(str::split_ascii_whitespace)
        .filter(|it| !describes_state(it))
        .fold(0, |all, it| all | of_one(it))
}

/// Names such as `has-sidebar` and `tag-social` do not say what the element is.
fn describes_state(name: &str) -> bool {
    const PREFIXES: [&str; 8] = ["has-", "no-", "with-", "is-", "tag-", "category-", "not-", "show-"];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.contains([':', '['])
        || name.contains("-with-")
}

/// Splits at punctuation, digits and the humps of camel case.
fn of_one(name: &str) -> u8 {
    let (mut kinds, mut word, mut length, mut after_lower) = (0, [0; 16], 0, false);
    for byte in name.bytes().chain([b' ']) {
        if !byte.is_ascii_alphabetic() || after_lower && byte.is_ascii_uppercase() {
            kinds |= of_word(&word[..length]);
            length = 0;
        }
        if byte.is_ascii_alphabetic() && length < word.len() {
            word[length] = byte.to_ascii_lowercase();
            length += 1;
        }
        after_lower = byte.is_ascii_lowercase();
    }
    kinds
}

fn of_word(word: &[u8]) -> u8 {
    match word {
        b"nav" | b"navbar" | b"navigation" | b"menu" | b"submenu" | b"megamenu" | b"subnav" | b"topnav"
        | b"sidenav" | b"topbar" | b"toolbar" | b"sidebar" | b"footer" | b"foot" | b"breadcrumb"
        | b"breadcrumbs" | b"crumbs" | b"crumb" | b"cookie" | b"cookies" | b"consent" | b"gdpr"
        | b"modal" | b"popup" | b"drawer" | b"dropdown" | b"skip" | b"copyright" | b"login" | b"signin"
        | b"toc" | b"filters" | b"facets" | b"facet" | b"minicart" | b"pagination" | b"pager"
        | b"offcanvas" | b"tooltip" | b"signature" => name::CHROME,
        b"ad" | b"ads" | b"advert" | b"advertisement" | b"advertising" | b"adsbygoogle" | b"dfp"
        | b"outbrain" | b"taboola" => name::ADVERT | name::PROMOTION,
        b"sponsored" | b"promo" | b"share" | b"sharing" | b"sharedaddy" | b"social" | b"related"
        | b"relatedposts" | b"recommend" | b"recommended" | b"recommendations" | b"newsletter"
        | b"subscribe" | b"signup" | b"popular" | b"trending" | b"upsell" | b"upsells" | b"recirc" => {
            name::PROMOTION
        }
        b"comment" | b"comments" | b"commentlist" | b"disqus" | b"respond" => name::COMMENTS,
        b"byline" | b"author" | b"bio" | b"meta" | b"tags" | b"date" | b"timestamp" | b"credit"
        | b"caption" | b"cta" | b"gallery" | b"slideshow" | b"prev" | b"next" | b"disclaimer" => {
            name::TRIMMING
        }
        b"header" | b"masthead" => name::HEADER,
        _ => 0,
    }
}
