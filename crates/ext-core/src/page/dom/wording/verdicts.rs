//! Ticks and crosses that say yes or no, and have no label. Icon sets name them alike.

use super::{Edits, Place};
use crate::base::text::words_of_name;
use crate::page::dom::{Dom, Node, NodeId};

/// The most nodes of an item that a sign leads.
const NEAR: usize = 80;
/// Words of an icon's name that only tell how it is drawn.
const STYLING: [&str; 14] = [
    "alt", "bold", "circle", "fill", "filled", "icon", "lg", "line", "o", "outline", "outlined", "small",
    "solid", "square",
];

fn sign_of(word: &str) -> Option<&'static str> {
    match word {
        "check" | "checkmark" | "tick" => Some("✓"),
        "times" | "xmark" | "cross" | "close" | "cancel" | "x" => Some("✗"),
        "minus" | "dash" => Some("–"),
        _ => None,
    }
}

/// Each of an icon's names as its words, without those of [`STYLING`].
fn names(icon: &Node) -> impl Iterator<Item = Vec<String>> {
    icon.classes().chain(icon.attribute("data-testid")).map(|name| {
        let mut words = words_of_name(name);
        words.retain(|word| !STYLING.contains(&word.as_str()));
        words
    })
}

/// Alone in a cell, any word of a name tells.
pub fn in_cell(icon: &Node) -> Option<&'static str> {
    // Utility classes have `x` for an axis, as in `space-x-auto` or `translate-x-1`.
    let of_any = |word: &String| sign_of(word).filter(|_| word != "x");
    by_whole_name(icon).or_else(|| names(icon).find_map(|words| words.iter().find_map(of_any)))
}

/// The name is the sign and at most the icon set: `calendar-check` is a calendar.
fn by_whole_name(icon: &Node) -> Option<&'static str> {
    names(icon).find_map(|words| match &words[..] {
        [word] | [_, word] => sign_of(word),
        _ => None,
    })
}

/// Spells a tick or a cross that stands before the words of an item, as in a list of what a plan
/// includes. It goes with those words, since on a line of its own it could belong to the item before.
pub fn lead(dom: &Dom, icon: NodeId, edits: &mut Edits) {
    let mut around = dom.ancestors(icon).take(3).take_while(|above| dom.subtree(*above).len() <= NEAR);
    let is_other = |text: &NodeId| !dom.subtree(icon).contains(text);
    let words = around.find_map(|item| dom.seen_words_in(item).find(is_other)).filter(|words| *words > icon);
    let Some((words, sign)) = words.zip(by_whole_name(&dom[icon]).filter(|sign| *sign != "–")) else {
        return;
    };
    let (own, line) = (dom[icon].rect, dom[dom[words].parent].rect);
    if own.y < line.bottom() && line.y < own.bottom() {
        let control =
            dom.ancestors(words).take_while(|above| *above > icon).filter(|id| dom[*id].is_operable());
        edits.add(dom, Place::Before, control.last().unwrap_or(words), format!("{sign} ")).seen = true;
    }
}
