//! The copies that a carousel or a ticker makes of its items, so that it can turn without an end.

use std::collections::HashSet;

use crate::page::dom::{Dom, NodeId, flag};

/// A shorter text is a divider or a number, which may well come twice.
const LEAST_LETTERS: usize = 4;

/// The items that are hidden from screen readers and repeat another in their strip.
pub fn find(dom: &Dom) -> Vec<NodeId> {
    let is_muted = |id: NodeId| dom[id].attribute("aria-hidden") == Some("true") && !dom[id].is_stated_cell();
    let is_strip = |id: &NodeId| {
        let is_window = |id: NodeId| dom[id].has(flag::CLIPS) && !dom[id].has(flag::SCROLLS);
        (is_window(*id) || is_window(dom[*id].parent)) && dom.children(*id).any(is_muted)
    };
    let text = |id: NodeId| -> String {
        dom.nodes[dom.subtree(id)]
            .iter()
            .filter(|node| node.seen)
            .filter_map(|node| node.text())
            .map(str::trim)
            .collect()
    };
    let mut copies = Vec::new();
    for strip in dom.subtree(0).filter(is_strip) {
        let mut items: Vec<_> = dom.children(strip).collect();
        // The copies of the last items stand before the one that is shown.
        let shown = items.iter().position(|id| !is_muted(*id) && !dom[*id].has(flag::TEXT)).unwrap_or(0);
        items.rotate_left(shown);
        let mut known = HashSet::new();
        for (item, text) in items.into_iter().map(|item| (item, text(item))) {
            let has_words = text.chars().filter(|c| c.is_alphabetic()).nth(LEAST_LETTERS - 1).is_some();
            if !known.insert(text) && has_words && is_muted(item) {
                copies.push(item);
            }
        }
    }
    copies
}

#[cfg(test)]
mod tests {
    use crate::page::dom::testing::dom;
    use crate::page::extract::{Embeds, Style, extract};

    fn text(items: &str) -> String {
        let item = |name: &str| {
            format!("<p aria-hidden={}>{}</p>", name.starts_with('-'), name.trim_start_matches('-'))
        };
        let html =
            format!("<div flags=CLIPS><div>{}</div></div>", items.split(' ').map(item).collect::<String>());
        extract(&dom(&html), Style::Text, &Embeds::new()).body.replace("\n\n", " ")
    }

    #[test]
    fn each_slide_comes_once_and_in_its_order() {
        assert_eq!(text("-Tern Heron -Gull -Tern -Heron -Gull"), "Heron Gull Tern");
        assert_eq!(text("Heron Heron -· -·"), "Heron Heron · ·");
    }
}
