//! Turns verdicts on blocks and elements into the nodes that stay.

use super::blocks::{Blocks, is_frame};
use super::cues::{Cue, Cues};
use crate::page::dom::{NodeId, flag};
use crate::page::extract::measured::Measured;

pub fn hide(page: &mut Measured, elements: &[NodeId]) {
    if !elements.is_empty() {
        let mut kept = vec![true; page.dom.nodes.len()];
        elements.iter().for_each(|id| kept[page.dom.subtree(*id)].fill(false));
        page.retain(&kept);
    }
}

pub fn ad_frames(page: &mut Measured) {
    const SIZES: [(u32, u32); 8] =
        [(300, 250), (336, 280), (728, 90), (970, 90), (970, 250), (160, 600), (300, 600), (320, 50)];
    const SOURCES: [&str; 5] = ["doubleclick.", "googlesyndication.", "adsystem.", "adnxs.", "/ads/"];
    let is_ad = |id: &NodeId| {
        let node = &page.dom[*id];
        let source = node.attribute("src").unwrap_or_default();
        SIZES.contains(&(node.rect.width as u32, node.rect.height as u32))
            || SOURCES.iter().any(|cue| source.contains(cue))
            || node.attribute("title").is_some_and(|title| title.to_ascii_lowercase().starts_with("advertis"))
            || page.dom.ancestors(*id).take(2).chain([*id]).any(|id| Cues::of(page, id).has(Cue::Advert))
    };
    let frames = (0..page.dom.nodes.len()).filter(|id| page.dom[*id].tag() == "iframe");
    let ads: Vec<_> = frames.filter(is_ad).collect();
    hide(page, &ads);
}

/// A small page loses only the landmarks around its paragraphs.
pub fn without_landmarks(page: &Measured) -> Vec<bool> {
    let mut kept = vec![true; page.dom.nodes.len()];
    let mut inherited = vec![Cues::default(); kept.len()];
    for (id, node) in page.dom.nodes.iter().enumerate().filter(|_| page.mass[0].prose > 0) {
        let (mut own, above) = (Cues::of(page, id), inherited[node.parent]);
        let is_site_wide = !above.any(&[Cue::Main, Cue::Article]);
        let is_menu = own.any(&[Cue::Header, Cue::Aside]) && page.mass[id].link_share() > 0.3;
        if kept[id]
            && (own.any(&[Cue::Nav, Cue::Footer]) && is_frame(page, id, own, above)
                || is_site_wide && is_menu && page.mass[id].prose == 0)
        {
            kept[page.dom.subtree(id)].fill(false);
        }
        own |= above;
        inherited[id] = own;
    }
    kept
}

/// For each node, whether it stays. A picture stays if the text beside it does.
pub fn nodes(blocks: &Blocks, kept_blocks: &[bool]) -> Vec<bool> {
    let (page, dom) = (blocks.page, blocks.page.dom);
    let mut kept = vec![false; dom.nodes.len()];
    for index in blocks.all().filter(|index| kept_blocks[*index]) {
        kept[blocks.list[index].nodes.clone()].fill(true);
    }
    for (id, node) in dom.nodes.iter().enumerate().rev() {
        kept[node.parent] |= kept[id];
    }
    let kept_text = blocks.text_where(&|index| kept_blocks[index]);
    let mut id = 1;
    while id < dom.nodes.len() {
        if page.mass[id].text > 0 {
            id = if kept[id] { id + 1 } else { dom.subtree(id).end };
            continue;
        }
        let (around, next) = (blocks.within(dom[id].parent), blocks.within(id).start);
        let is_kept = |index: usize| around.contains(&index) && kept_blocks[index];
        let stays = dom[id].has(flag::TEXT)
            || dom[id].tag() == "br"
            || dom[id].is_table_cell()
            || dom[id].is_stated_cell()
            || around.is_empty()
            || (is_kept(next.wrapping_sub(1)) || is_kept(next))
                && kept_text.over(&around) * 2.0 >= page.mass[dom[id].parent].text as f32;
        let subtree = dom.subtree(id);
        id = subtree.end;
        kept[subtree].iter_mut().for_each(|kept| *kept |= stays);
    }
    kept
}

/// Steps past the wrappers that hold all that is left, so that a list or a table of the layout is not written.
pub fn root(page: &Measured) -> NodeId {
    let mut root = 0;
    let mut inner = 0;
    loop {
        let mut parts =
            page.children(inner).filter(|id| page.dom[*id].text().is_none_or(|_| page.mass[*id].text > 0));
        match (parts.next(), parts.next()) {
            (Some(only), None) if !matches!(page.dom[only].tag(), "" | "pre" | "code" | "a") => inner = only,
            _ => return root,
        }
        if matches!(page.dom[inner].tag(), "div" | "main" | "article") && page.own[inner].text == 0 {
            root = inner;
        }
        if page.dom[inner].is_stated_table() && page.dom[inner].tag() != "table" {
            return root;
        }
    }
}
