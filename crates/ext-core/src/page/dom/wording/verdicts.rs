//! Icons without a label that say yes or no, up or down. Icon sets name and draw them alike.

use super::{Edits, Place, shapes};
use crate::page::colour::Colour;
use crate::page::dom::{Dom, Node, NodeId};
use crate::page::icon_name;

/// The most nodes of an item that a sign leads.
const NEAR: usize = 80;
/// A sign means the same in any of these frames and weights.
const FRAMES: [&str; 6] = ["bold", "circle", "fill", "line", "o", "square"];

fn sign_of(word: &str) -> Option<&'static str> {
    match word {
        "check" | "checkmark" | "tick" => Some("✓"),
        "times" | "xmark" | "cross" | "close" | "cancel" | "x" => Some("✗"),
        "minus" | "dash" => Some("–"),
        _ => None,
    }
}

/// Each of an icon's names as the words that say what it shows.
fn names(icon: &Node) -> impl Iterator<Item = Vec<String>> {
    let file = icon.attribute(":drawn-from").and_then(|it| it.split('?').next()?.rsplit(['/', '#']).next());
    icon.classes().chain(icon.attribute("data-testid")).chain(file).map(|name| {
        let mut words = icon_name::subject(name);
        words.retain(|word| !FRAMES.contains(&word.as_str()));
        words
    })
}

/// Alone in a cell, any word of a name tells. Else its colour is given, since the cell is not empty.
pub fn in_cell(dom: &Dom, id: NodeId, cell: NodeId) -> Option<String> {
    let (icon, inside) = (&dom[id], &dom.nodes[dom.subtree(cell)]);
    // Utility classes have `x` for an axis, as in `space-x-auto` or `translate-x-1`.
    let of_any = |word: &String| sign_of(word).filter(|_| word != "x");
    let sign = plain_sign(icon).or_else(|| names(icon).find_map(|words| words.iter().find_map(of_any)));
    let has_state = |node: &Node| node.tag() == "input" || node.attribute("aria-checked").is_some();
    if inside.iter().any(has_state) {
        return None;
    }
    let is_alone = inside.iter().filter(|node| node.attribute(":tint").is_some()).count() == 1;
    let colour = icon.attribute(":tint").and_then(Colour::parse).filter(|_| is_alone);
    sign.map(String::from).or_else(|| Some(format!("({} icon)", colour?.name())))
}

/// The way that an arrow points, as it is named and then turned.
fn trend(icon: &Node) -> Option<&'static str> {
    const ARROWS: [&str; 5] = ["arrow", "caret", "triangle", "trend", "trending"];
    let is_up = names(icon).find_map(|words| {
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let (up, down) = (has(&["up", "upward"]), has(&["down", "downward"]));
        (has(&ARROWS) && up != down).then_some(up)
    })?;
    Some(if is_up == icon.attribute(":turned").is_none() { "▲" } else { "▼" })
}

/// The name or the shape is the sign alone: `calendar-check` is a calendar.
fn plain_sign(icon: &Node) -> Option<&'static str> {
    let named = names(icon).find_map(|words| match &words[..] {
        [word] => sign_of(word),
        _ => None,
    });
    named.or_else(|| shapes::sign(icon.attribute(":shape")?))
}

/// Spells a tick or a cross that stands before the words of an item, as in a list of what a plan
/// includes, or an arrow before a number. It goes with those words, since on a line of its own it
/// could belong to the item before.
pub fn lead(dom: &Dom, icon: NodeId, edits: &mut Edits) {
    let mut around = dom.ancestors(icon).take(3).take_while(|above| dom.subtree(*above).len() <= NEAR);
    let is_other = |text: &NodeId| !dom.subtree(icon).contains(text);
    let Some(item) = around.find(|item| dom.seen_words_in(*item).any(|text| is_other(&text))) else { return };
    let Some(words) = dom.seen_words_in(item).find(|text| *text >= dom[icon].end) else { return };
    let leads = dom.seen_words_in(item).find(is_other) == Some(words);
    let is_number =
        dom[words].value.trim_start().trim_start_matches(['$', '€', '£', '¥']).starts_with(char::is_numeric);
    let verdict = plain_sign(&dom[icon]).filter(|sign| leads && *sign != "–");
    let Some(sign) = verdict.or_else(|| trend(&dom[icon]).filter(|_| is_number)) else { return };
    let (own, line) = (dom[icon].rect, dom[dom[words].parent].rect);
    if own.y < line.bottom() && line.y < own.bottom() {
        let control =
            dom.ancestors(words).take_while(|above| *above > icon).filter(|id| dom[*id].is_operable());
        edits.add(dom, Place::Before, control.last().unwrap_or(words), format!(" {sign} ")).seen = true;
    }
}
