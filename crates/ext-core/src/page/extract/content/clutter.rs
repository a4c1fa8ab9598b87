//! The signs that an element is not part of the content.

use std::collections::HashSet;

use super::genre::Genre;
use super::names::{self, name};
use crate::page::dom::{NodeId, flag};
use crate::page::extract::markdown::heading_level;
use crate::page::extract::page::{Mass, Page, share};

/// How the heading of a list of other pages begins.
const FURTHER_READING: &str = "related |you may also|you might also|you may like|you might like|more from|more stories|\
    more like this|recommended for|recommended stories|recommended products|similar items|similar products|featured products|\
    recently viewed|customers also|customers who|people also|most read|most popular|popular posts|recent posts|\
    from the blog|read next|up next|leave a reply|leave a comment|share this|about the author|subscribe to|\
    more to explore|frequently bought|similar threads|similar topics|suggested topics|create an account|\
    join the conversation|sign up for|热门文章|最新文章|最新发布|延伸阅读|相关帖子|精彩推荐|为你推荐|关于作者|\
    相关阅读|相关新闻|相关文章|相关推荐|推荐阅读|热门推荐|猜你喜欢|大家都在看";

pub struct Clutter {
    pub genre: Genre,
    pub headline: Option<NodeId>,
    names: Vec<u16>,
    /// For each node, whether it is inside `main` or `article`.
    in_content: Vec<bool>,
    /// For each node, whether `main` is inside it.
    around_main: Vec<bool>,
}

impl Clutter {
    pub fn new(page: &Page, genre: Genre, headline: Option<NodeId>) -> Self {
        let nodes = &page.dom.nodes;
        let (mut in_content, mut around_main) = (vec![false; nodes.len()], vec![false; nodes.len()]);
        for (id, node) in nodes.iter().enumerate() {
            in_content[id] = in_content[node.parent] || page.is_main(id) || node.tag() == "article";
            around_main[id] = page.is_main(id) && page.mass[id].text > 0;
        }
        for (id, node) in nodes.iter().enumerate().rev() {
            around_main[node.parent] |= around_main[id];
        }
        let names = (0..nodes.len()).map(|id| names::of(page, id)).collect();
        Self { genre, headline, names, in_content, around_main }
    }

    fn is_named(&self, id: NodeId, kinds: u16) -> bool {
        self.names[id] & kinds != 0
    }

    /// Sites misuse tags and names, so nothing that holds much of the page is clutter.
    fn holds_the_content(&self, page: &Page, id: NodeId) -> bool {
        let (part, whole) = (page.mass[id], page.mass[0]);
        let prose_share = share(part.prose, whole.prose.max(500));
        self.around_main[id]
            || prose_share > if page.contains(id, self.headline) { 0.1 } else { 0.5 }
            || share(part.text, whole.text) > 0.8
    }

    pub fn is_ad_frame(&self, page: &Page, id: NodeId) -> bool {
        const SIZES: [(u32, u32); 8] =
            [(300, 250), (336, 280), (728, 90), (970, 90), (970, 250), (160, 600), (300, 600), (320, 50)];
        const SOURCES: [&str; 5] = ["doubleclick.", "googlesyndication.", "adsystem.", "adnxs.", "/ads/"];
        let node = &page.dom[id];
        if node.tag() != "iframe" {
            return false;
        }
        let source = node.attribute("src").unwrap_or_default();
        SIZES.contains(&(node.rect.width as u32, node.rect.height as u32))
            || SOURCES.iter().any(|sign| source.contains(sign))
            || node.attribute("title").is_some_and(|title| title.to_ascii_lowercase().starts_with("advertis"))
            || page.dom.ancestors(id).take(2).chain([id]).any(|id| self.is_named(id, name::ADVERT))
    }

    /// Menus, banners, side bars and footers that say what they are.
    pub fn is_site_landmark(&self, page: &Page, id: NodeId) -> bool {
        let (node, link_share) = (&page.dom[id], page.mass[id].link_share());
        let is_landmark = match (node.tag(), node.attribute("role").unwrap_or_default()) {
            ("nav", _) | (_, "navigation" | "contentinfo" | "search" | "menu" | "menubar") => true,
            // Inside the content, these hold notes and attributions.
            ("aside" | "footer", _) | (_, "complementary") => !self.in_content[id] || link_share > 0.2,
            ("header", _) | (_, "banner") => !self.in_content[id] && link_share > 0.3,
            _ => false,
        };
        is_landmark && !self.holds_the_content(page, id)
    }

    /// Buttons, small forms and whatever floats above the page.
    pub fn is_control(&self, page: &Page, id: NodeId) -> bool {
        /// A longer text on a button is an accordion's question or a card.
        const LABEL: u32 = 25;
        const SMALL_FORM: u32 = 400;
        let (node, mass) = (&page.dom[id], page.mass[id]);
        let has_field =
            || page.find(id, |inner| matches!(page.dom[inner].tag(), "input" | "textarea")).is_some();
        let runs_script =
            || node.attribute("href").is_some_and(|href| href == "#" || href.starts_with("javascript:"));
        let is_control = match (node.tag(), node.attribute("role").unwrap_or_default()) {
            ("button", _) | (_, "button") => mass.text < LABEL,
            ("a", _) if runs_script() => mass.text < LABEL,
            ("select" | "dialog", _) | (_, "dialog" | "alertdialog" | "toolbar") => true,
            ("form", _) => mass.text < SMALL_FORM && has_field(),
            _ if self.is_named(id, name::BUTTON) && mass.text < 6 * LABEL => true,
            _ => node.has(flag::PINNED) && node.has(flag::OUT_OF_FLOW),
        };
        is_control && !is_running_text(page, id) && !self.holds_the_content(page, id)
    }

    pub fn is_named_clutter(&self, page: &Page, id: NodeId) -> bool {
        let mass = page.mass[id];
        let quotes_a_post =
            || mass.prose > 0 && page.find(id, |inner| page.dom[inner].tag() == "blockquote").is_some();
        // A restaurant's menu has no links.
        let is_chrome = self.is_named(id, name::CHROME) && (mass.link_share() > 0.1 || mass.text < 400);
        let is_clutter = is_chrome
            || self.is_named(id, name::NOTICE)
            || self.is_named(id, name::PROMOTION | name::ADVERT)
                && !reads_as_content(mass)
                && !quotes_a_post()
            || self.is_named(id, name::HEADER) && !self.in_content[id] && mass.link_share() > 0.3;
        is_clutter && !is_running_text(page, id) && !self.holds_the_content(page, id)
    }

    /// What stands under a heading such as "Related posts".
    pub fn is_further_reading(&self, page: &Page, id: NodeId) -> bool {
        let mut parts = page.children(id).filter(|child| page.mass[*child].text > 0);
        let opens_with_label = parts.next().is_some_and(|first| announces_further_reading(page, first))
            && parts.next().is_some();
        opens_with_label
            && !reads_as_content(page.mass[id])
            && !page.contains(id, self.headline)
            && !self.holds_the_content(page, id)
    }

    /// The same where no box holds it: such a heading and its siblings, up to the next heading.
    pub fn further_sections(&self, page: &Page) -> HashSet<NodeId> {
        let after_headline = self.headline.map_or(0..0, |headline| headline + 1..page.dom.nodes.len());
        let section = |label: NodeId| {
            let level = heading_level(&page.dom[label]).unwrap_or(0);
            let belongs = |id: &NodeId| heading_level(&page.dom[*id]).is_none_or(|other| other > level);
            let later = page.dom.later_siblings(label).filter(|id| page.is_present(*id));
            let (mut parts, mut mass) = (vec![label], Mass::default());
            for part in later.take_while(|id| belongs(id) && !announces_further_reading(page, *id)) {
                mass += page.mass[part];
                parts.push(part);
            }
            (mass.link_share() > 0.2 && !parts.iter().any(|id| reads_as_content(page.mass[*id])))
                .then_some(parts)
        };
        after_headline
            .filter(|id| announces_further_reading(page, *id))
            .filter_map(section)
            .flatten()
            .collect()
    }

    /// A row of other products, each with a picture and a link.
    pub fn is_shelf(&self, page: &Page, root: NodeId, id: NodeId) -> bool {
        let has_picture = |id: NodeId| page.dom.subtree(id).any(|id| page.dom[id].tag() == "img");
        let is_card =
            |id: &NodeId| page.mass[*id].linked > 0 && page.mass[*id].text < 300 && has_picture(*id);
        let parts = || page.children(id).filter(|child| page.mass[*child].text > 0);
        page.mass[id].link_share() > 0.2
            && self.headline.is_some_and(|headline| !page.contains(id, Some(headline)))
            && share(page.mass[id].text, page.mass[root].text) < 0.7
            && parts().filter(is_card).count() >= (parts().count() * 7 / 10).max(3)
    }

    /// A footer that does not say so, but ends the page with a copyright or licence line.
    pub fn is_small_print(&self, page: &Page, id: NodeId) -> bool {
        const SIGNS: [&str; 5] = ["©", "ights reserved", "ights Reserved", "ICP备", "版权所有"];
        let has_sign =
            |id: NodeId| page.dom[id].text().is_some_and(|text| SIGNS.iter().any(|it| text.contains(it)));
        share(page.dom.subtree(id).end as u32, page.dom.nodes.len() as u32) > 0.8
            && !self.in_content[id]
            && page.dom[id].has(flag::BLOCK)
            && page.mass[id].text < (page.mass[0].text / 3).min(600)
            && page.find(id, has_sign).is_some()
    }

    /// Readers' comments, or the reviews of a product.
    pub fn is_comments(&self, page: &Page, id: NodeId) -> bool {
        let is_named = match self.genre {
            Genre::Product => self.is_named(id, name::COMMENTS | name::REVIEWS) && page.mass[id].prose > 0,
            _ => self.is_named(id, name::COMMENTS),
        };
        is_named && !self.around_main[id] && !is_running_text(page, id) && !page.contains(id, self.headline)
    }

    /// Comments are the content unless they follow a text that stands on its own.
    pub fn are_comments_an_appendix(&self, page: &Page) -> bool {
        let least = match self.genre {
            Genre::Discussion => return false,
            Genre::Product => 300,
            Genre::Article => 800,
            Genre::Unknown => 1000,
        };
        let first = page.find(0, |id| {
            page.mass[id].prose > 0 && page.dom[id].tag() != "body" && self.is_comments(page, id)
        });
        page.own[..first.unwrap_or(page.own.len())].iter().map(|own| own.prose).sum::<u32>() > least
    }

    /// The join date and post count that forums repeat beside each post.
    pub fn is_member_statistics(&self, page: &Page, id: NodeId) -> bool {
        self.genre == Genre::Discussion && page.dom[id].tag() == "dl" && page.mass[id].text < 30
    }

    pub fn is_trimming(&self, page: &Page, root: NodeId, id: NodeId) -> bool {
        self.is_named(id, name::TRIMMING)
            && !is_running_text(page, id)
            && share(page.mass[id].prose, page.mass[root].prose) < 0.3
    }

    /// A group of links that is small beside the text around it.
    pub fn is_link_list(&self, page: &Page, root: NodeId, id: NodeId) -> bool {
        let mass = page.mass[id];
        matches!(page.dom[id].tag(), "div" | "ul" | "section")
            && mass.link_share() > 0.7
            && share(mass.text, page.mass[root].text) < 0.3
            && !page.contains(id, self.headline)
    }
}

/// Whether taking an element out would leave a hole in a sentence or a table.
fn is_running_text(page: &Page, id: NodeId) -> bool {
    let dom = page.dom;
    let Some(block) = [id].into_iter().chain(dom.ancestors(id)).find(|id| dom[*id].has(flag::BLOCK)) else {
        return false;
    };
    let is_in_sentence = block != id
        && page.own[block].text > page.mass[id].text
        && (dom[block].tag() == "p" || page.own[block].prose > 0);
    is_in_sentence || block == id && matches!(dom[id].tag(), "td" | "th") && page.mass[id].text < 100
}

fn announces_further_reading(page: &Page, id: NodeId) -> bool {
    (4..=50).contains(&page.mass[id].text) && page.dom[id].has(flag::BLOCK) && {
        let label = page.line(id).to_lowercase();
        FURTHER_READING.split('|').any(|opening| label.starts_with(opening))
    }
}

/// Paragraphs with few links, such as a paper's "Related work", outweigh a name or a heading.
fn reads_as_content(mass: Mass) -> bool {
    mass.prose > 400 && mass.link_share() < 0.1
}
