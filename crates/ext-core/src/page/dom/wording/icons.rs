//! The words that icons stand for.
//!
//! Those words are not drawn, so they count only where a picture is, and only if they are short.

use super::{Edits, Place, verdicts};
use crate::base::text::{is_private, one_line, shorten};
use crate::page::dom::{Dom, Node, NodeId, flag};

const LONGEST_LABEL: usize = 80;
/// Text for screen readers must be shorter still to pass for an icon's name.
const LONGEST_CAPTION: usize = 30;
/// A taller image is a picture.
const TALLEST: f32 = 33.0;
/// The most nodes of an icon, or of the box that holds it with its caption.
const NEAR: usize = 80;
/// A label with one of these describes the picture, and says nothing of its own.
const DESCRIPTIONS: [&str; 14] = [
    "icon",
    "logo",
    "image",
    "img",
    "avatar",
    "photo",
    "picture",
    "thumbnail",
    "arrow",
    "bullet",
    "spacer",
    "png",
    "svg",
    "头像",
];

pub fn spell(dom: &mut Dom, edits: &mut Edits) {
    let mut id = 0;
    while id < dom.nodes.len() {
        let node = &dom[id];
        let label = match node.tag() {
            "" => None,
            "area" => node
                .attribute("alt")
                .or(node.attribute("aria-label"))
                .map(|label| format!(" {} ", shorten(label, LONGEST_LABEL))),
            _ if node.attribute(":share").is_some() && dom.seen_words_in(id).next().is_none() => {
                percentage(node)
            }
            _ if node.seen && is_icon(dom, id) => {
                let end = node.end;
                spell_icon(dom, id, edits);
                id = end;
                continue;
            }
            _ => None,
        };
        label.into_iter().for_each(|label| _ = edits.add(dom, Place::First, id, label));
        id += 1;
    }
}

fn percentage(bar: &Node) -> Option<String> {
    let share: f32 = bar.attribute(":share")?.parse().ok()?;
    (0.0..=1.0).contains(&share).then(|| format!(" {:.0}% ", share * 100.0))
}

fn is_icon(dom: &Dom, id: NodeId) -> bool {
    let node = &dom[id];
    let is_glyphs =
        |text: &str| text.chars().all(|c| is_private(c) || c.is_whitespace() || matches!(c, '★' | '☆'));
    let is_group = node.attribute("role") == Some("img")
        || ["aria-label", "title"].iter().any(|name| node.attribute(name).is_some())
            && node.rect.height < TALLEST
            && !node.is_control()
            && !node.is_cell()
            && node.attribute("role") != Some("slider");
    if !node.is_drawing() && !is_group || node.rect.width.min(node.rect.height) < 4.0 {
        return false;
    }
    let inside = || dom.nodes[dom.subtree(id)].iter().filter(|inner| inner.seen);
    (node.tag() != "img" || node.rect.height < TALLEST)
        && inside().all(|inner| {
            (inner.text().is_none_or(is_glyphs) || inner.attribute(":glyph").is_some())
                && (!inner.is_control() || std::ptr::eq(inner, node))
        })
        && inside()
            .any(|inner| inner.is_drawing() && inner.tag() != "svg" || is_shape(inner) || inner.is_words())
}

fn is_shape(node: &Node) -> bool {
    const SHAPES: [&str; 9] =
        ["path", "use", "circle", "ellipse", "rect", "line", "polyline", "polygon", "image"];
    SHAPES.contains(&node.tag()) && node.rect.width.max(node.rect.height) > 1.0
}

fn spell_icon(dom: &mut Dom, id: NodeId, edits: &mut Edits) {
    let node = &dom[id];
    let stated = ["aria-label", "alt", ":title", "title"].iter().filter_map(|name| node.attribute(name));
    let stated = stated.map(one_line).find(|label| !label.is_empty());
    // Sites draw emoji as images.
    if let Some(emoji) = stated.as_ref().filter(|it| node.tag() == "img" && is_emoji(it)) {
        edits.add(dom, Place::First, id, emoji);
        return;
    }
    let around = || std::iter::once(id).chain(dom.ancestors(id).take(4));
    let cell = around().find(|above| dom[*above].is_cell());
    let fills_cell =
        cell.is_some_and(|cell| dom.seen_words_in(cell).all(|text| dom.subtree(id).contains(&text)));
    // A control has a name of its own, and only in a table would a reader miss it.
    if node.is_control() || !fills_cell && around().any(|above| dom[above].is_control()) {
        return;
    }
    let stated = stated
        .filter(|label| node.attribute("aria-hidden") != Some("true") && is_word_of_its_own(dom, id, label));
    let caption = caption(dom, id, cell);
    let in_control = around().any(|above| dom[above].is_control());
    let guess =
        || cell.filter(|_| fills_cell && !in_control).and_then(|cell| verdicts::in_cell(dom, id, cell));
    if let Some(caption) = caption.filter(|_| stated.is_none()) {
        let nodes = dom.subtree(caption);
        for node in &mut dom.nodes[nodes] {
            node.seen = node.has(flag::TEXT);
            node.flags &= !flag::BLOCK;
        }
        edits.add(dom, Place::Before, caption, " ").seen = true;
        edits.add(dom, Place::After, caption, " ").seen = true;
    } else if let Some(label) = stated.or_else(guess) {
        let gap = if dom.text_after(id).starts_with(['.', ',', ';', ':', ')']) { "" } else { " " };
        edits.add(dom, Place::First, id, format!(" {label}{gap}"));
        // Stars are drawn five at a time, whatever the rating.
        let nodes = id + 1..dom[id].end;
        dom.nodes[nodes].iter_mut().filter(|node| node.has(flag::TEXT)).for_each(|node| node.seen = false);
        // Resets make every icon a block.
        let parent = &dom[dom[id].parent];
        if cell.is_some()
            || parent.rect.height < TALLEST + 8.0 && dom[id].rect.width < parent.rect.width / 2.0
        {
            dom.nodes[id].flags &= !flag::BLOCK;
        }
    } else if !in_control && dom[id].rect.height < TALLEST {
        verdicts::lead(dom, id, edits);
    }
}

fn is_emoji(label: &str) -> bool {
    let is_code = label.starts_with('[') || label.len() > 2 && label.starts_with(':') && label.ends_with(':');
    label.chars().count() <= LONGEST_CAPTION && (is_code || !label.contains(char::is_alphanumeric))
}

/// Whether a label says something that the text beside the icon does not.
fn is_word_of_its_own(dom: &Dom, id: NodeId, label: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let mut beside = Vec::new();
    for above in dom.ancestors(id).take(3).take_while(|above| dom.subtree(*above).len() <= NEAR) {
        beside = dom.seen_words_in(above).flat_map(|text| words(&dom[text].value)).collect();
        if !beside.is_empty() || dom[above].is_cell() {
            break;
        }
    }
    let own = words(label);
    label.chars().count() <= LONGEST_LABEL
        && !own.iter().any(|word| DESCRIPTIONS.contains(&word.as_str()))
        && (own.is_empty() || !beside.windows(own.len()).any(|run| run == own))
}

/// The text for screen readers that stands right beside an icon or its wrapper.
fn caption(dom: &Dom, id: NodeId, cell: Option<NodeId>) -> Option<NodeId> {
    let is_caption = |other: &NodeId| {
        let node = &dom[*other];
        let is_clipped = node.has(flag::CONCEALED | flag::CLIPS) && node.has(flag::OUT_OF_FLOW);
        let is_plain = dom.subtree(*other).all(|inner| !dom[inner].has(flag::UNSEEN | flag::TRANSPARENT));
        let length: usize = dom.words_in(*other).map(|text| dom[text].value.trim().chars().count()).sum();
        !node.seen && is_clipped && is_plain && (1..=LONGEST_CAPTION).contains(&length)
    };
    let wrappers =
        [id, dom[id].parent].into_iter().filter(|it| *it != 0 && cell.is_none_or(|cell| *it > cell));
    wrappers
        .filter(|it| {
            dom.subtree(dom[*it].parent).len() <= NEAR
                && dom.seen_words_in(*it).all(|text| dom.subtree(id).contains(&text))
        })
        .find_map(|icon| {
            let is_solid = |other: &NodeId| !dom[*other].has(flag::TEXT) || dom[*other].is_words();
            let before =
                dom.children(dom[icon].parent).take_while(|other| *other < icon).filter(is_solid).last();
            dom.later_siblings(icon).find(is_solid).into_iter().chain(before).find(is_caption)
        })
}
