//! Finds code: a `pre`, or a listing that has a box or a table row for each line. Its line numbers
//! go, and its indentation and the signs of a diff stay.

use std::ops::Range;

use super::diffs::{self, Piece};
use super::gutters::{hide_gutter, is_number, numbers};
use super::{Edits, Place};
use crate::page::dom::{Dom, NodeId, Part, flag};

/// The texts below a node, by kind.
#[derive(Clone, Copy, Default)]
struct Texts {
    code: u32,
    /// Neither code, nor a number or a sign.
    prose: u32,
    /// The blocks with code of their own.
    lines: u32,
}

pub fn find(dom: &mut Dom, edits: &mut Edits) {
    if !dom.nodes.iter().any(|node| node.has(flag::FIXED_PITCH) || node.tag() == "pre") {
        return;
    }
    let (texts, mut id) = (count(dom), 0);
    while id < dom.nodes.len() {
        let node = &dom[id];
        let is_block = node.tag() == "code" && node.has(flag::BLOCK) && node.has(flag::PRESERVES_SPACE);
        if node.part == Part::CodeLine {
            id = node.end;
        } else if node.tag() == "pre" || is_block {
            let (end, numbers) = (node.end, numbers(dom, &[id]));
            mark(dom, &[id], &numbers);
            diffs::sign(dom, id, &[Piece { nodes: id..end, sign: None }]);
            hide_gutter(dom, id);
            id = end;
        } else {
            if texts[id].code > 0 {
                runs(dom, &texts, id).iter().for_each(|run| listing(dom, &texts, run, edits));
            }
            id += 1;
        }
    }
}

fn is_sign(text: &str) -> bool {
    matches!(text.trim(), "+" | "-" | "−")
}

fn count(dom: &Dom) -> Vec<Texts> {
    let mut texts = vec![Texts::default(); dom.nodes.len()];
    // For each node, whether it has code that is in no block below it.
    let mut has_own = vec![false; dom.nodes.len()];
    for (id, node) in dom.nodes.iter().enumerate().skip(1).rev() {
        if node.seen && node.is_words() && !is_number(&node.value) && !is_sign(&node.value) {
            has_own[id] = node.has(flag::FIXED_PITCH);
            texts[id] = Texts { code: has_own[id].into(), prose: (!has_own[id]).into(), lines: 0 };
        }
        // A note in the margin, as a report on coverage has it.
        if node.has(flag::OUT_OF_FLOW) && texts[id].code == 0 {
            texts[id].prose = 0;
        }
        let is_line = has_own[id] && node.has(flag::BLOCK);
        texts[id].lines += u32::from(is_line);
        has_own[node.parent] |= has_own[id] && !is_line;
        let (own, above) = (texts[id], &mut texts[node.parent]);
        *above = Texts {
            code: above.code + own.code,
            prose: above.prose + own.prose,
            lines: above.lines + own.lines,
        };
    }
    texts
}

/// The runs of children that may each be a line of code. A row of a split diff has two.
fn runs(dom: &Dom, texts: &[Texts], parent: NodeId) -> Vec<Vec<NodeId>> {
    let is_line = |id: NodeId| {
        let is_structure =
            |inner: NodeId| matches!(dom[inner].tag(), "th" | "h1" | "h2" | "h3" | "pre" | "img");
        dom[id].has(flag::BLOCK)
            && !dom[id].is_cell()
            && !matches!(dom[id].tag(), "body" | "code")
            && texts[id].prose == 0
            && (texts[id].lines <= 1 || texts[id].lines == 2 && is_split(dom, texts, id))
            && !dom.subtree(id).any(|inner| {
                is_structure(inner) || inner > id && matches!(dom[inner].tag(), "tr" | "li" | "p")
            })
    };
    let children: Vec<_> =
        dom.children(parent).filter(|id| !dom[*id].has(flag::TEXT) || dom[*id].is_words()).collect();
    let trimmed = |run: &[NodeId]| {
        let has_text = |id: &NodeId| dom.seen_words_in(*id).next().is_some();
        run.iter().any(|id| texts[*id].code > 0).then_some(())?;
        Some(run[run.iter().position(has_text)?..=run.iter().rposition(has_text)?].to_vec())
    };
    children.split(|id| !is_line(*id)).filter_map(trimmed).collect()
}

/// Whether each of a row's two cells of code follows a cell for its number.
fn is_split(dom: &Dom, texts: &[Texts], row: NodeId) -> bool {
    let cells: Vec<_> = dom.children(row).filter(|cell| dom[*cell].is_cell()).collect();
    cells.len() >= 4
        && cells.windows(2).filter(|pair| texts[pair[0]].code == 0 && texts[pair[1]].code > 0).count() == 2
}

fn mark(dom: &mut Dom, lines: &[NodeId], numbers: &[NodeId]) {
    numbers.iter().for_each(|number| dom.nodes[*number].seen = false);
    for line in lines {
        let nodes = dom.subtree(*line);
        for node in &mut dom.nodes[nodes] {
            node.is_code = true;
            if node.part == Part::Generated {
                node.value = node.value.trim().into();
            }
        }
    }
}

/// Makes a listing of a run that shows itself to be code, by indentation, numbers or signs.
fn listing(dom: &mut Dom, texts: &[Texts], run: &[NodeId], edits: &mut Edits) {
    let numbers = numbers(dom, run);
    let keeps_space = |id: &NodeId| dom[*id].seen && dom[dom[*id].parent].has(flag::PRESERVES_SPACE);
    let is_indented = |line: &NodeId| {
        let text: String = dom.subtree(*line).filter(keeps_space).filter_map(|id| dom[id].text()).collect();
        text.trim_end().lines().any(|line| line.starts_with([' ', '\t', '\u{a0}']))
    };
    let has_sign = |line: &NodeId| {
        let mut words = dom.seen_words_in(*line).skip_while(|text| is_number(&dom[*text].value));
        words.next().is_some_and(|text| is_sign(&dom[text].value)) && words.next().is_some()
    };
    let is_diff = run.iter().any(has_sign);
    // A table that has other numbers beside its code is a table of data.
    let has_values = numbers.is_empty()
        && run.iter().any(|row| {
            dom.children(*row)
                .filter(|cell| {
                    dom[*cell].is_cell() && dom.seen_words_in(*cell).any(|text| !is_sign(&dom[text].value))
                })
                .count()
                > 1
        });
    if has_values || numbers.is_empty() && !is_diff && !run.iter().any(is_indented) {
        return;
    }
    mark(dom, run, &numbers);
    hide_gutter(dom, dom[run[0]].parent);
    let has_sides = run.iter().any(|row| texts[*row].lines == 2);
    let (mut pieces, mut has_context) = (Vec::new(), false);
    for row in run {
        dom.nodes[*row].part = Part::CodeLine;
        for id in row + 1..dom[*row].end {
            let is_layout = dom[id].has(flag::TEXT) && !dom[dom[id].parent].has(flag::PRESERVES_SPACE);
            let node = &mut dom.nodes[id];
            node.flags &= !(flag::BLOCK | flag::SPACED);
            node.seen &= !is_layout || !node.value.trim_ascii().is_empty();
        }
        let mut sides = vec![dom.subtree(*row)];
        if texts[*row].lines == 2
            && let Some(left) = dom.children(*row).find(|cell| texts[*cell].code > 0)
        {
            sides = vec![*row..dom[left].end, dom[left].end..dom[*row].end];
        }
        let is_same = lay_out(dom, *row, &sides, is_diff, edits);
        has_context |= is_same;
        let signs = match has_sides && !is_same {
            true if sides.len() == 2 => [Some('-'), Some('+')],
            true => [lone_side(dom, texts, *row), None],
            false => [None; 2],
        };
        pieces.extend(sides.into_iter().zip(signs).map(|(nodes, sign)| Piece { nodes, sign }));
    }
    // Two listings that share no line only stand side by side.
    pieces.iter_mut().filter(|_| !has_context).for_each(|piece| piece.sign = None);
    if !is_diff {
        diffs::sign(dom, dom[run[0]].parent, &pieces);
    }
}

/// The sign of a row of a split diff that has code on one side only.
fn lone_side(dom: &Dom, texts: &[Texts], row: NodeId) -> Option<char> {
    let cells: Vec<_> = dom.children(row).filter(|cell| dom[*cell].is_cell()).collect();
    let at = cells.iter().position(|cell| texts[*cell].code > 0).filter(|_| cells.len() >= 4)?;
    Some(if at * 2 < cells.len() { '-' } else { '+' })
}

/// Gives each side of a row a line, which in a diff starts with a sign or a space.
/// Says whether two sides are the same, and so have one line.
fn lay_out(dom: &mut Dom, row: NodeId, sides: &[Range<NodeId>], is_diff: bool, edits: &mut Edits) -> bool {
    let pieces = |side: &Range<NodeId>| -> Vec<String> {
        dom.nodes[side.clone()]
            .iter()
            .filter(|node| node.seen)
            .filter_map(|node| node.text().map(String::from))
            .collect()
    };
    let lines: Vec<_> = sides.iter().map(pieces).collect();
    let is_led = |line: &[String]| line.first().is_some_and(|first| is_sign(first) || first == "\u{a0}");
    if is_diff && !is_led(&lines[0]) {
        edits.add(dom, Place::First, row, " ");
    } else if lines[0].concat().is_empty() && dom.subtree(row).all(|id| dom[id].tag() != "br") {
        edits.add(dom, Place::First, row, "\n");
    }
    // Both sides of a split diff's empty line hold a line feed.
    if lines[0].concat().trim().is_empty() {
        let feeds =
            dom.nodes[sides[0].clone()].iter_mut().filter(|node| node.seen && node.text() == Some("\n"));
        feeds.skip(1).for_each(|node| node.seen = false);
    }
    let [left, right] = &lines[..] else { return false };
    if left == right {
        dom.nodes[sides[1].clone()]
            .iter_mut()
            .filter(|node| node.has(flag::TEXT))
            .for_each(|node| node.seen = false);
    } else if !left.concat().ends_with('\n') {
        edits.add(dom, Place::Before, sides[1].start, "\n").seen = true;
    }
    left == right
}
