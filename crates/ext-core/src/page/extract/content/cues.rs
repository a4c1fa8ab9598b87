//! What an element's tag, role and names say about it.

use crate::page::dom::{NodeId, flag};
use crate::page::extract::measured::Measured;

/// Each is an input of the scorer, so a change here calls for new weights.
#[derive(Clone, Copy)]
pub enum Cue {
    // From tags, roles and styles.
    Nav,
    Header,
    Footer,
    Aside,
    Main,
    Article,
    Form,
    Figure,
    Quote,
    Table,
    List,
    Code,
    Floating,
    Muted,
    Control,
    // From names.
    Menu,
    Sidebar,
    Crumbs,
    Contents,
    Filter,
    Pager,
    Share,
    Related,
    Signup,
    Advert,
    Foot,
    Consent,
    Popup,
    Head,
    Button,
    Comments,
    Reviews,
    Byline,
    Tags,
    Caption,
    Gallery,
    Content,
    Story,
    Body,
    Description,
    Product,
    Price,
    Card,
    Hero,
    Questions,
    Message,
    Member,
    Cart,
    Widget,
    Offer,
    Title,
}

pub const CUES: usize = Cue::Title as usize + 1;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cues(u64);

impl Cues {
    pub fn has(self, cue: Cue) -> bool {
        self.has_bit(cue as usize)
    }

    pub fn has_bit(self, bit: usize) -> bool {
        self.0 >> bit & 1 != 0
    }

    pub fn any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|cue| self.has(*cue))
    }

    fn add(&mut self, cue: Option<Cue>) {
        self.0 |= cue.map_or(0, |cue| 1 << cue as u32);
    }

    pub fn of(page: &Measured, id: NodeId) -> Self {
        let (node, mut cues) = (&page.dom[id], Self::default());
        if matches!(node.tag(), "" | "html" | "body") {
            return cues;
        }
        let attribute = |name| node.attribute(name).unwrap_or_default();
        cues.add(of_tag(node.tag()));
        cues.add(of_role(attribute("role")));
        cues.add((attribute("aria-modal") == "true").then_some(Cue::Popup));
        cues.add((attribute("aria-hidden") == "true").then_some(Cue::Muted));
        cues.add(floats(page, id).then_some(Cue::Floating));
        let custom_tag = Some(node.tag()).filter(|tag| tag.contains('-'));
        let names = ["class", "itemprop", "data-testid"].map(attribute);
        for name in names.iter().flat_map(|names| names.split_ascii_whitespace()).chain(custom_tag) {
            cues |= of_name(name);
        }
        let anchor = of_name(attribute("id"));
        if anchor != Self::default() && !is_topic(page, id, attribute("id")) {
            cues |= anchor;
        }
        cues
    }
}

impl std::ops::BitOrAssign for Cues {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

fn of_tag(tag: &str) -> Option<Cue> {
    Some(match tag {
        "nav" => Cue::Nav,
        "header" => Cue::Header,
        "footer" => Cue::Footer,
        "aside" => Cue::Aside,
        "main" => Cue::Main,
        "article" => Cue::Article,
        "form" => Cue::Form,
        "figure" | "figcaption" => Cue::Figure,
        "blockquote" => Cue::Quote,
        "table" => Cue::Table,
        "ul" | "ol" | "dl" => Cue::List,
        "pre" | "code" => Cue::Code,
        "dialog" => Cue::Popup,
        "button" | "select" | "label" | "input" | "textarea" => Cue::Control,
        _ => return None,
    })
}

fn of_role(role: &str) -> Option<Cue> {
    Some(match role {
        "navigation" | "search" | "menu" | "menubar" => Cue::Nav,
        "banner" => Cue::Header,
        "contentinfo" => Cue::Footer,
        "complementary" => Cue::Aside,
        "main" => Cue::Main,
        "article" => Cue::Article,
        "table" | "grid" | "treegrid" => Cue::Table,
        "list" | "feed" => Cue::List,
        "dialog" | "alertdialog" | "tooltip" => Cue::Popup,
        "button" | "toolbar" | "tablist" | "listbox" => Cue::Control,
        _ => return None,
    })
}

/// A fixed bar or box. An application's panes are fixed too, but they are tall and wide.
fn floats(page: &Measured, id: NodeId) -> bool {
    let (node, (width, height)) = (&page.dom[id], page.dom.viewport);
    let is_pane = node.rect.height > height * 0.6 && node.rect.width > width * 0.3;
    node.has(flag::PINNED) && node.has(flag::OUT_OF_FLOW) && !is_pane
}

/// Manuals make ids from their headings, so a section on cookies has the id `cookies`.
fn is_topic(page: &Measured, id: NodeId, anchor: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|it: char| !it.is_alphabetic(), "");
    let opening =
        page.dom.subtree(id).take(8).filter_map(|id| page.dom[id].text()).find(|it| !it.trim().is_empty());
    matches!(page.dom[id].tag(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "dt")
        || page.mass[id].link_share() < 0.3
            && opening.is_some_and(|opening| opening.len() < 200 && letters(opening) == letters(anchor))
}

/// Splits a name at punctuation, digits and the humps of camel case.
fn of_name(name: &str) -> Cues {
    let (mut cues, mut word, mut length, mut after_lower) = (Cues::default(), [0; 16], 0, false);
    let mut names_text = false;
    for byte in name.bytes().chain([b' ']) {
        if !byte.is_ascii_alphabetic() || after_lower && byte.is_ascii_uppercase() {
            if length > 2 || length == 2 && !looks_generated(name) {
                cues.add(of_word(&word[..length]));
                names_text |= matches!(&word[..length], b"content" | b"body" | b"text");
            }
            length = 0;
        }
        if byte.is_ascii_alphabetic() && length < word.len() {
            word[length] = byte.to_ascii_lowercase();
            length += 1;
        }
        after_lower = byte.is_ascii_lowercase();
    }
    cues.add((names_text && cues.any(&[Cue::Story, Cue::Message])).then_some(Cue::Body));
    if cues == Cues::default() || describes_state(name) { Cues::default() } else { cues }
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

fn of_word(word: &[u8]) -> Option<Cue> {
    Some(match word {
        b"nav" | b"navbar" | b"navigation" | b"menu" | b"menus" | b"submenu" | b"megamenu" | b"mega"
        | b"subnav" | b"topnav" | b"sidenav" | b"topbar" | b"toolbar" | b"dropdown" | b"flyout" => Cue::Menu,
        b"sidebar" | b"side" | b"aside" | b"rail" | b"sider" => Cue::Sidebar,
        b"breadcrumb" | b"breadcrumbs" | b"crumb" | b"crumbs" | b"bread" => Cue::Crumbs,
        b"toc" => Cue::Contents,
        b"filter" | b"filters" | b"facet" | b"facets" | b"sort" | b"sorting" | b"refinement"
        | b"refinements" | b"refine" | b"swatch" | b"swatches" => Cue::Filter,
        b"pagination" | b"paginator" | b"pager" | b"paging" | b"pagenav" | b"prev" | b"previous"
        | b"next" => Cue::Pager,
        b"share" | b"sharing" | b"sharedaddy" | b"social" | b"socials" | b"follow" => Cue::Share,
        b"related" | b"relatedposts" | b"relate" | b"recommend" | b"recommended" | b"recommendation"
        | b"recommendations" | b"popular" | b"trending" | b"upsell" | b"upsells" | b"crosssell"
        | b"recirc" | b"similar" | b"recent" | b"recently" | b"latest" | b"hot" | b"suggested"
        | b"suggestions" | b"also" | b"rank" => Cue::Related,
        b"newsletter" | b"subscribe" | b"subscription" | b"signup" | b"login" | b"signin" | b"register"
        | b"optin" | b"paywall" => Cue::Signup,
        b"ad" | b"ads" | b"advert" | b"advertisement" | b"advertising" | b"adsbygoogle" | b"dfp"
        | b"outbrain" | b"taboola" | b"sponsored" | b"sponsor" => Cue::Advert,
        b"footer" | b"foot" | b"copyright" | b"legal" | b"disclaimer" | b"disclosure" | b"colophon" => {
            Cue::Foot
        }
        b"cookie" | b"cookies" | b"consent" | b"gdpr" | b"onetrust" | b"cky" | b"cmplz" | b"cookiebot" => {
            Cue::Consent
        }
        b"modal" | b"popup" | b"dialog" | b"drawer" | b"offcanvas" | b"popover" | b"tooltip"
        | b"lightbox" | b"toast" => Cue::Popup,
        b"header" | b"masthead" | b"head" | b"announcement" => Cue::Head,
        b"button" | b"buttons" | b"btn" | b"actions" | b"action" | b"skip" | b"sr" | b"visually"
        | b"tools" | b"controls" | b"vote" | b"reactions" | b"print" | b"feedback" => Cue::Button,
        b"comment" | b"comments" | b"commentlist" | b"disqus" | b"respond" => Cue::Comments,
        b"review" | b"reviews" | b"rating" | b"ratings" | b"testimonial" | b"testimonials" => Cue::Reviews,
        b"byline" | b"author" | b"authors" | b"bio" | b"meta" | b"metadata" | b"date" | b"timestamp"
        | b"time" | b"published" | b"dateline" => Cue::Byline,
        b"tags" | b"tag" | b"categories" | b"keywords" | b"topics" | b"badge" => Cue::Tags,
        b"caption" | b"credit" | b"credits" | b"figcaption" => Cue::Caption,
        b"gallery" | b"slideshow" | b"carousel" | b"slider" | b"slide" | b"swiper" | b"slick" | b"splide" => {
            Cue::Gallery
        }
        b"content" | b"main" => Cue::Content,
        b"article" | b"post" | b"entry" | b"story" | b"blog" | b"news" => Cue::Story,
        b"prose" | b"markdown" | b"rte" | b"richtext" | b"rich" | b"wysiwyg" | b"cooked" | b"document"
        | b"docs" | b"doc" => Cue::Body,
        b"description" | b"desc" | b"details" | b"detail" | b"spec" | b"specs" | b"specifications"
        | b"features" | b"feature" | b"overview" | b"intro" => Cue::Description,
        b"product" | b"products" | b"pdp" | b"collection" => Cue::Product,
        b"price" | b"pricing" | b"prices" | b"stock" | b"availability" => Cue::Price,
        b"card" | b"cards" | b"tile" | b"teaser" | b"result" | b"results" | b"excerpt" | b"listing" => {
            Cue::Card
        }
        b"hero" | b"banner" => Cue::Hero,
        b"faq" | b"faqs" | b"accordion" | b"question" => Cue::Questions,
        b"message" | b"reply" | b"replies" | b"answer" | b"thread" | b"postbody" => Cue::Message,
        b"user" | b"profile" | b"avatar" | b"signature" | b"member" | b"username" | b"postprofile"
        | b"stats" => Cue::Member,
        b"cart" | b"minicart" | b"basket" | b"checkout" | b"shipping" | b"delivery" | b"wishlist" => {
            Cue::Cart
        }
        b"widget" | b"widgets" => Cue::Widget,
        b"cta" | b"promo" | b"promotion" | b"contact" => Cue::Offer,
        b"title" | b"headline" | b"heading" | b"subtitle" => Cue::Title,
        _ => return None,
    })
}
