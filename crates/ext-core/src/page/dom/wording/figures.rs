//! Numbers that are drawn: a wheel of digits behind a window, and a fraction that is stacked by styles.

use super::{Edits, Place};
use crate::page::dom::{Dom, NodeId, flag};

/// The most nodes of a wheel.
const NEAR: usize = 120;

pub fn spell(dom: &mut Dom, edits: &mut Edits) {
    for id in 0..dom.nodes.len() {
        if dom[id].has(flag::CLIPS) && !dom[id].has(flag::SCROLLS) && dom.subtree(id).len() <= NEAR {
            wheel(dom, id);
        } else if dom[id].attribute(":bar").is_some() {
            fraction(dom, id, edits);
        }
    }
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
