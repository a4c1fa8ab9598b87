//! Parts the texts that are drawn apart and joins those that touch, whatever their markup says.

use super::marks::PRICE_NODES;
use super::{Edits, Place};
use crate::page::dom::{Dom, Node, NodeId, Part, flag};

/// In line heights. A space is a little over a fifth.
const TOUCHING: f32 = 0.09;
const APART: f32 = 0.19;
/// A box within a line that is taller holds lines of its own.
const LINE_HEIGHT: f32 = 40.0;
const LONGEST_VALUE: usize = 100;
const DIVIDERS: [char; 3] = ['·', '•', '|'];

/// Digits that are further apart are two numbers.
const SAME_NUMBER: f32 = 0.25;
/// In pixels, between two boxes.
const MARGIN: f32 = 3.0;

/// Gives `:shift` to digits that their place or their size sets off from the number or word before them.
pub fn find_shifts(dom: &mut Dom) {
    let mut number: Option<NodeId> = None;
    for id in 0..dom.nodes.len() {
        let place = dom[id].numbers(":gap").zip(dom[id].numbers(":after-number"));
        if let Some((before, ([gap], [rise, scale]))) = number.zip(place) {
            let is_small_cents = scale < 0.8 && is_cents(&dom[before].value, &dom[id].value);
            let shift = shift_of(rise).or(is_small_cents.then_some("super"));
            if let Some(shift) = shift.filter(|_| gap < SAME_NUMBER) {
                dom.nodes[id].attributes = vec![(":shift".into(), shift.into())];
            }
        }
        let place = dom[id].numbers(":gap").zip(dom[id].numbers(":after-word"));
        if let Some((_, [rise, _])) = place.filter(|([gap], [_, scale])| *gap < TOUCHING && *scale < 0.9)
            && let Some(shift) = shift_of(rise)
        {
            dom.nodes[id].attributes = vec![(":shift".into(), shift.into())];
        }
        if dom[id].is_words() && dom[id].seen {
            number = dom[id]
                .value
                .trim_end()
                .ends_with(|c: char| c.is_ascii_digit() || c == '.' || c == ',')
                .then_some(id);
        }
    }
}

fn shift_of(rise: f32) -> Option<&'static str> {
    (rise < -0.1).then_some("sub").or((rise > 0.12).then_some("super"))
}

/// Whether two digits follow a number that has no decimals of its own.
fn is_cents(whole: &str, part: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let head = whole.trim_end_matches(is_digit);
    let last_group = whole.len() - head.len();
    part.len() - part.trim_start_matches(is_digit).len() == 2
        && last_group > if head.ends_with(['.', ',']) { 2 } else { 0 }
}

pub fn settle(dom: &mut Dom, edits: &mut Edits) {
    let mut last = None;
    for id in 0..dom.nodes.len() {
        if dom[id].has(flag::SPACED) && dom[id].rect.height <= LINE_HEIGHT {
            unwrap_value(dom, id);
        }
        if !dom[id].is_words() {
            continue;
        }
        let Some((before, [gap])) = last.replace(id).zip(dom[id].numbers(":gap")) else { continue };
        if !dom[before].seen || !dom[id].seen || dom[before].part != Part::Content || dom[id].is_code {
            continue;
        }
        let around = boxes_between(dom, before, id);
        // Code and highlights are padded within a word.
        let is_padded = |id: &NodeId| matches!(dom[*id].tag(), "code" | "mark" | "samp" | "sup" | "sub");
        let is_sign =
            |id: &NodeId| dom[*id].value.contains(DIVIDERS) || dom[*id].attribute(":glyph").is_some();
        let is_apart = match dom[id].attribute(":after-number") {
            Some(_) => gap >= TOUCHING,
            None => gap >= APART && !around.iter().any(is_padded),
        };
        if is_apart {
            let opening = around.last().copied().filter(|outermost| *outermost > before);
            edits.add(dom, Place::Before, opening.unwrap_or(id), " ").seen = true;
        } else if gap < TOUCHING && ![before, id].iter().any(is_sign) {
            join(dom, before, id, around);
        }
    }
}

/// Parts the neighbours in a line whose boxes stand apart, such as tags or the links of a toolbar.
pub fn part_boxes(dom: &Dom, edits: &mut Edits) {
    let is_in_line = |node: &Node| {
        !node.has(flag::TEXT | flag::BLOCK | flag::PRESERVES_SPACE) && !node.is_code && !node.is_table_cell()
    };
    // Animated headings put each letter in a box of its own.
    let is_boxed_word = |id: NodeId| {
        let mut letters = dom.seen_words_in(id).flat_map(|text| dom[text].value.trim().bytes());
        dom[id].has(flag::SPACED) && letters.nth(3).is_some()
    };
    for first in (1..dom.nodes.len()).filter(|id| dom[*id].seen && is_in_line(&dom[*id])) {
        let next = dom.later_siblings(first).find(|next| dom[*next].seen);
        let Some(second) = next.filter(|next| is_in_line(&dom[*next])) else { continue };
        let (left, right) = (dom[first].rect, dom[second].rect);
        if right.x - left.right() >= MARGIN && left.width > 0.0
            || is_boxed_word(first) && is_boxed_word(second)
        {
            edits.add(dom, Place::Before, second, " ").seen = true;
        }
    }
}

/// The one short text of a cell or a chip stays in the line around it, whatever it is wrapped in.
pub fn unwrap_value(dom: &mut Dom, holder: NodeId) {
    let inside = holder + 1..dom[holder].end;
    let is_wrapper = |id: NodeId| {
        !dom[id].is_code && !matches!(dom[id].tag(), "table" | "li" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
    };
    let is_value =
        |(count, text): (usize, NodeId)| count == 0 && dom[text].value.trim().len() < LONGEST_VALUE;
    if inside.len() < PRICE_NODES
        && inside.clone().all(is_wrapper)
        && dom.words_in(holder).enumerate().all(is_value)
    {
        dom.nodes[inside].iter_mut().for_each(|node| node.flags &= !flag::BLOCK);
    }
}

/// The elements that hold one of two texts and not the other.
fn boxes_between(dom: &Dom, first: NodeId, second: NodeId) -> Vec<NodeId> {
    let closing = dom.ancestors(first).take_while(|above| dom[*above].end <= second);
    closing.chain(dom.ancestors(second).take_while(|above| *above > first)).collect()
}

fn join(dom: &mut Dom, first: NodeId, second: NodeId, around: Vec<NodeId>) {
    let stands_alone = |id: &NodeId| {
        let node = &dom[*id];
        node.is_control() || node.is_cell() || node.tag() == "li" || dom.subtree(*id).len() > PRICE_NODES
    };
    if around.iter().any(stands_alone) || !around.iter().any(|id| dom[*id].has(flag::BLOCK | flag::SPACED)) {
        return;
    }
    around.into_iter().for_each(|id| dom.nodes[id].flags &= !(flag::BLOCK | flag::SPACED));
    dom.nodes[first + 1..second]
        .iter_mut()
        .filter(|node| node.has(flag::TEXT))
        .for_each(|node| node.value.clear());
    dom.nodes[first].value = dom[first].value.trim_end().into();
    dom.nodes[second].value = dom[second].value.trim_start().into();
}
