//! Finds the line numbers in and beside code.

use crate::page::dom::{Dom, Node, NodeId, Part, flag};

/// What highlighters call their line numbers, without hyphens.
const GUTTERS: [&str; 10] = [
    "lineno",
    "linenos",
    "linenumber",
    "linenumbersrows",
    "ln",
    "lnt",
    "gutter",
    "hljslnnumbers",
    "prenumbering",
    "linenodiv",
];

pub fn is_number(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace())
}

/// The line numbers in some code.
pub fn numbers(dom: &Dom, lines: &[NodeId]) -> Vec<NodeId> {
    let (mut sure, mut likely) = (Vec::new(), Vec::new());
    for line in lines {
        for text in
            dom.seen_words_in(*line).filter(|text| is_number(dom[*text].value.trim_end_matches(['.', ' '])))
        {
            let holders = || {
                dom.ancestors(text)
                    .take(4)
                    .take_while(|above| dom.words_in(*above).all(|other| is_number(&dom[other].value)))
            };
            let is_named = |id: NodeId| {
                dom[id]
                    .classes()
                    .any(|class| GUTTERS.contains(&class.replace('-', "").to_lowercase().as_str()))
            };
            let stands_beside = |id: NodeId| {
                let (node, parent) = (&dom[id], &dom[dom[id].parent]);
                node.is_cell() && dom.later_siblings(id).any(|next| dom[next].is_cell())
                    || node.has(flag::BLOCK | flag::SPACED)
                        && node.rect.width < parent.rect.width / 3.0
                        && leads_line(dom, id, *line)
            };
            if matches!(dom[text].part, Part::Generated | Part::Marker) || holders().any(is_named) {
                sure.push(text);
            } else if holders().any(stands_beside) {
                likely.push(text);
            }
        }
    }
    // A diff has two columns of numbers, and gaps in them.
    let values: Vec<u64> = likely
        .iter()
        .flat_map(|text| dom[*text].value.split_whitespace())
        .filter_map(|word| word.parse().ok())
        .collect();
    let follows = |at: &usize| values[at.saturating_sub(4)..*at].contains(&values[*at].wrapping_sub(1));
    let is_beside_code = lines.iter().any(|line| {
        dom.words_in(*line).any(|text| !is_number(&dom[text].value))
            || dom.ancestors(*line).take(3).any(|above| dom[above].is_cell())
    });
    if is_beside_code && (0..values.len()).filter(follows).count() * 5 >= values.len() * 2 {
        sure.extend(likely);
    }
    sure
}

/// Hides a box that lies over the margin of some code or to its left, if it only counts up by one.
pub fn hide_gutter(dom: &mut Dom, code: NodeId) {
    let is_element = |id: &NodeId| !dom[*id].has(flag::TEXT);
    let over = dom.later_siblings(code).find(is_element).filter(|it| dom[*it].has(flag::OUT_OF_FLOW));
    let before =
        dom.children(dom[code].parent).take(4).take_while(|other| *other < code).filter(is_element).last();
    let left = before.filter(|it| dom[*it].rect.right() <= dom[code].rect.x + 1.0 && !dom[*it].is_cell());
    for gutter in over.into_iter().chain(left).collect::<Vec<_>>() {
        // Editors put their signs for folding there too.
        let words = dom.seen_words_in(gutter).map(|text| dom[text].value.trim());
        let numbers: Option<Vec<u32>> = words
            .filter(|word| word.is_ascii() || word.chars().count() > 1)
            .map(|word| word.parse().ok())
            .collect();
        if numbers.is_some_and(|it| {
            it.len() > usize::from(Some(gutter) == left)
                && it.windows(2).all(|it| it[0].wrapping_add(1) == it[1])
        }) {
            let inside = dom.subtree(gutter);
            dom.nodes[inside]
                .iter_mut()
                .filter(|node| node.has(flag::TEXT))
                .for_each(|node| node.seen = false);
        }
    }
}

/// Whether only numbers stand before a box in its line.
fn leads_line(dom: &Dom, id: NodeId, code: NodeId) -> bool {
    let is_shared = |above: &NodeId| dom.words_in(*above).any(|text| !is_number(&dom[text].value));
    let start =
        dom.ancestors(id).find(|above| *above <= code || dom[*above].has(flag::BLOCK) && is_shared(above));
    let ends_line = |node: &&Node| node.tag() == "br" || node.text().is_some_and(|text| text.ends_with('\n'));
    let mut before = dom.nodes[start.unwrap_or(0)..id].iter().rev().take_while(|node| !ends_line(node));
    before.all(|node| !node.seen || node.text().is_none_or(is_number))
}
