//! Parts the texts that are drawn apart and joins those that touch, whatever their markup says.

use super::marks::PRICE_NODES;
use super::{Edits, Place};
use crate::page::dom::{Dom, NodeId, Part, flag};

/// In line heights. A space is a little over a fifth.
const TOUCHING: f32 = 0.09;
const APART: f32 = 0.19;
/// A box within a line that is taller holds lines of its own.
const LINE_HEIGHT: f32 = 40.0;
const LONGEST_VALUE: usize = 100;
const DIVIDERS: [char; 3] = ['·', '•', '|'];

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
        let is_padded =
            |id: &NodeId| matches!(dom[*id].tag(), "code" | "kbd" | "mark" | "samp" | "sup" | "sub");
        if gap >= APART && !around.iter().any(is_padded) {
            let opening = around.last().copied().filter(|outermost| *outermost > before);
            edits.add(dom, Place::Before, opening.unwrap_or(id), " ").seen = true;
        } else if gap < TOUCHING && ![before, id].iter().any(|it| dom[*it].value.contains(DIVIDERS)) {
            join(dom, before, id, around);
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
