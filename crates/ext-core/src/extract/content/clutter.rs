//! The signs that an element is not part of the content.

use super::names::{self, name};
use crate::dom::{NodeId, flag};
use crate::extract::page::{Page, share};

pub struct Clutter {
    names: Vec<u8>,
    /// For each node, whether it is inside `main` or `article`.
    in_content: Vec<bool>,
    /// For each node, whether `main` is inside it.
    around_main: Vec<bool>,
}

impl Clutter {
    pub fn new(page: &Page) -> Self {
        let nodes = &page.dom.nodes;
        let (mut in_content, mut around_main) = (vec![false; nodes.len()], vec![false; nodes.len()]);
        for (id, node) in nodes.iter().enumerate() {
            let is_main = node.tag() == "main" || node.attribute("role") == Some("main");
            in_content[id] = in_content[node.parent] || is_main || node.tag() == "article";
            around_main[id] = is_main && page.mass[id].text > 0;
        }
        for (id, node) in nodes.iter().enumerate().rev() {
            around_main[node.parent] |= around_main[id];
        }
        Self { names: nodes.iter().map(names::of).collect(), in_content, around_main }
    }

    fn is_named(&self, id: NodeId, kinds: u8) -> bool {
        self.names[id] & kinds != 0
    }

    /// Sites misuse tags and names, so nothing that holds most of the page is clutter.
    fn holds_the_content(&self, page: &Page, id: NodeId) -> bool {
        let (part, whole) = (page.mass[id], page.mass[0]);
        self.around_main[id]
            || share(part.prose, whole.prose.max(500)) > 0.5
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
        let node = &page.dom[id];
        let is_landmark = match (node.tag(), node.attribute("role").unwrap_or_default()) {
            ("nav", _) | (_, "navigation" | "contentinfo" | "search" | "menu" | "menubar") => true,
            // Inside the content, these hold notes and attributions.
            ("aside" | "footer", _) | (_, "complementary") => {
                !self.in_content[id] || page.mass[id].link_share() > 0.2
            }
            ("header", _) | (_, "banner") => !self.in_content[id] && page.mass[id].link_share() > 0.3,
            _ => false,
        };
        is_landmark && !self.holds_the_content(page, id)
    }

    /// Buttons, small forms and whatever floats above the page.
    pub fn is_control(&self, page: &Page, id: NodeId) -> bool {
        let (node, mass) = (&page.dom[id], page.mass[id]);
        let is_control = match (node.tag(), node.attribute("role").unwrap_or_default()) {
            // The question of an accordion is a button.
            ("button", _) | (_, "button") => mass.text < 25,
            ("select" | "dialog", _) | (_, "dialog" | "alertdialog" | "toolbar") => true,
            ("form", _) => mass.text < 400 && self.is_entry_form(page, id),
            _ => node.has(flag::PINNED) && node.has(flag::OUT_OF_FLOW),
        };
        is_control && !self.holds_the_content(page, id)
    }

    fn is_entry_form(&self, page: &Page, id: NodeId) -> bool {
        page.find(id, |inner| matches!(page.dom[inner].tag(), "input" | "textarea")).is_some()
    }

    pub fn is_named_clutter(&self, page: &Page, id: NodeId) -> bool {
        let is_site_header =
            self.is_named(id, name::HEADER) && !self.in_content[id] && page.mass[id].link_share() > 0.5;
        (is_site_header || self.is_named(id, name::CHROME | name::PROMOTION))
            && !is_in_a_sentence(page, id)
            && !self.holds_the_content(page, id)
    }

    pub fn is_comments(&self, page: &Page, id: NodeId) -> bool {
        self.is_named(id, name::COMMENTS) && !self.around_main[id] && !is_in_a_sentence(page, id)
    }

    /// In a discussion, the comments are the content.
    pub fn has_article_above_comments(&self, page: &Page) -> bool {
        let first = page.find(0, |id| {
            id > 0 && page.dom[id].tag() != "body" && page.mass[id].prose > 0 && self.is_comments(page, id)
        });
        first.is_none_or(|first| page.own[..first].iter().map(|own| own.prose).sum::<u32>() > 1000)
    }

    pub fn is_trimming(&self, page: &Page, root: NodeId, id: NodeId) -> bool {
        self.is_named(id, name::TRIMMING)
            && !is_in_a_sentence(page, id)
            && share(page.mass[id].prose, page.mass[root].prose) < 0.3
    }
}

fn is_in_a_sentence(page: &Page, id: NodeId) -> bool {
    !page.dom[id].has(flag::BLOCK) && page.dom[page.dom[id].parent].tag() == "p"
}

pub fn is_link_list(page: &Page, root: NodeId, id: NodeId) -> bool {
    let mass = page.mass[id];
    matches!(page.dom[id].tag(), "div" | "ul" | "section")
        && mass.link_share() > 0.7
        && share(mass.text, page.mass[root].text) < 0.3
}
