//! Numbers that are drawn: stars of which some are filled, a wheel of digits behind a window, and a
//! fraction that is stacked by styles.

use super::{Edits, Place};
use crate::page::dom::{Dom, Node, NodeId, flag};

/// The most nodes of a rating or a wheel.
const NEAR: usize = 120;
/// Stars that are all fainter than this are empty.
const FAINT: f32 = 0.12;
/// What the recorder says of a text of stars.
pub const STAR_FACTS: [&str; 2] = [":ink", ":filled"];

pub fn spell(dom: &mut Dom, edits: &mut Edits) {
    let mut rated_until = 0;
    for id in 0..dom.nodes.len() {
        if id >= rated_until && is_stars(&dom[id]) {
            rated_until = rating(dom, id);
        } else if dom[id].has(flag::CLIPS) && !dom[id].has(flag::SCROLLS) && dom.subtree(id).len() <= NEAR {
            wheel(dom, id);
        } else if dom[id].attribute(":bar").is_some() {
            fraction(dom, id, edits);
        }
    }
}

fn is_stars(node: &Node) -> bool {
    node.seen && node.has(flag::TEXT) && STAR_FACTS.iter().any(|fact| node.attribute(fact).is_some())
}

/// Rewrites the run of stars that starts at `first`, and returns where it ends.
fn rating(dom: &mut Dom, first: NodeId) -> NodeId {
    let count = |id: &NodeId| dom[*id].value.matches(['★', '☆']).count();
    let near = (first..dom.nodes.len()).take(NEAR).filter(|id| dom[*id].is_words() && dom[*id].seen);
    let line = dom[dom[first].parent].rect;
    let is_in_run =
        |id: &NodeId| is_stars(&dom[*id]) && (dom[dom[*id].parent].rect.y - line.y).abs() < line.height / 2.0;
    let run: Vec<_> = near.take_while(is_in_run).collect();
    let end = run.last().unwrap_or(&first) + 1;
    // A star that can be clicked is named by itself alone.
    let is_own_control = |above: NodeId| dom[above].is_operable() && dom[above].end < end;
    if dom.ancestors(first).take(3).any(is_own_control) {
        return end;
    }
    // One row lies on another, in a box that is as wide as the rating.
    let cut = |id: &NodeId| {
        let covers = |above: &NodeId| {
            dom[*above].has(flag::CLIPS) && !run.iter().all(|it| dom.subtree(*above).contains(it))
        };
        dom.ancestors(*id).take(3).find(covers)
    };
    let (upper, lower): (Vec<NodeId>, Vec<NodeId>) = run.iter().partition(|id| cut(id).is_some());
    let filled = run.iter().find_map(|id| dom[*id].numbers(":filled")).filter(|_| run.len() <= 2);
    let total = if filled.is_some() { count(&first) } else { lower.iter().map(count).sum() };
    let share = match (filled, upper.first().and_then(cut)) {
        (Some([percent]), _) => Some(percent / 100.0),
        (_, Some(window)) if upper.iter().map(count).sum::<usize>() == total => {
            let right = lower.iter().map(|id| dom[dom[*id].parent].rect.right()).fold(f32::MIN, f32::max);
            Some(dom[window].rect.width / (right - dom[window].rect.x))
        }
        _ => None,
    };
    if let Some(share) = share.filter(|share| total > 2 && (0.0..1.02).contains(share)) {
        run.iter().for_each(|id| dom.nodes[*id].value.clear());
        // The box of the upper row would start a line.
        (first..end).for_each(|id| dom.nodes[id].flags &= !flag::BLOCK);
        dom.nodes[first].value = format!(" {}/{total} ★ ", (share * total as f32 * 10.0).round() / 10.0);
        return end;
    }
    let strength = |id: &NodeId| dom[*id].numbers(":ink").map_or(1.0, strength);
    let strongest = run.iter().map(strength).fold(0.0, f32::max);
    let is_empty = |id: &NodeId| total > 2 && (strength(id) < strongest * 0.6 || strongest < FAINT);
    for id in run.iter().copied().filter(is_empty).collect::<Vec<_>>() {
        dom.nodes[id].value = dom[id].value.replace('★', "☆");
    }
    end
}

/// How much a colour stands out: a hue does most, and a grey by its distance from the ground's brightness.
fn strength([red, green, blue, alpha, ground]: [f32; 5]) -> f32 {
    let (most, least) = (red.max(green).max(blue) / 255.0, red.min(green).min(blue) / 255.0);
    let of_grey = (most - ground / 255.0).abs() * 0.4;
    (most - least).max(of_grey) * alpha
}

fn fraction(dom: &mut Dom, id: NodeId, edits: &mut Edits) {
    let parts: Vec<_> = dom.children(id).filter(|part| dom.seen_words_in(*part).next().is_some()).collect();
    let [upper, lower] = parts[..] else { return };
    let letters = |part: NodeId| {
        dom.seen_words_in(part).flat_map(|text| dom[text].value.trim().chars()).collect::<String>()
    };
    let texts = [upper, lower].map(letters);
    // A figure over its caption has a rule too.
    let is_term =
        |text: &String| !text.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().count() > 3);
    let is_stacked = !dom[upper].has(flag::TEXT) && dom[lower].rect.y >= dom[upper].rect.bottom() - 4.0;
    if !is_stacked || !texts.iter().all(is_term) {
        return;
    }
    let [(open, close), (reopen, reclose)] =
        texts.map(|text| if text.chars().all(char::is_alphanumeric) { ("", "") } else { ("(", ")") });
    dom.subtree(id).for_each(|inner| drop(dom.nodes[inner].take_attribute(":shift")));
    edits.add(dom, Place::First, upper, format!(" {open}"));
    edits.add(dom, Place::Last, upper, format!("{close}/{reopen}"));
    edits.add(dom, Place::Last, lower, reclose);
    run_together(dom, id);
}

/// Puts what an element shows into one word.
fn run_together(dom: &mut Dom, element: NodeId) {
    for id in dom.subtree(element) {
        let node = &mut dom.nodes[id];
        node.flags &= !(flag::BLOCK | flag::SPACED);
        node.seen &= !node.has(flag::TEXT) || node.is_words();
    }
}

/// Of a strip of digits, or of a switch's two words, only the one in the window is seen.
fn wheel(dom: &mut Dom, window: NodeId) {
    let is_digit = |id: NodeId| matches!(dom[id].value.trim().as_bytes(), [b'0'..=b'9']);
    let is_switch =
        [window, dom[window].parent].iter().any(|id| dom[*id].attribute("role") == Some("switch"));
    if !is_switch && !dom.seen_words_in(window).all(is_digit) {
        return;
    }
    let frame = dom[window].rect;
    let is_in_window = |id: &NodeId| {
        let own = dom[dom[*id].parent].rect;
        (frame.y..frame.bottom()).contains(&(own.y + own.height / 2.0))
            && (!is_switch || (frame.x..frame.right()).contains(&(own.x + own.width / 2.0)))
    };
    let (shown, hidden): (Vec<_>, Vec<_>) = dom.seen_words_in(window).partition(is_in_window);
    if shown.is_empty() || hidden.len() < if is_switch { 1 } else { 2 * shown.len() } {
        return;
    }
    hidden.into_iter().for_each(|id| dom.nodes[id].seen = false);
    run_together(dom, window);
}
