//! Words that an icon font draws as one picture, such as `shopping_cart`.

use crate::page::dom::{Dom, NodeId};

/// How many levels above an icon its control may be.
const CONTROL_LEVELS: usize = 5;

pub fn spell(dom: &mut Dom) {
    let is_glyph = |dom: &Dom, id: NodeId| dom[id].attribute(":glyph").is_some();
    for id in 0..dom.nodes.len() {
        if !is_glyph(dom, id) || !dom[id].is_words() {
            continue;
        }
        let name = dom[id].value.trim();
        let is_caption = |text: NodeId| !is_glyph(dom, text) && dom[text].value.contains(char::is_alphabetic);
        let control = dom.ancestors(id).take(CONTROL_LEVELS).find(|above| dom[*above].is_operable());
        dom.nodes[id].value = match (control, name) {
            // The word is all that names a control without a caption.
            (Some(control), _) if !dom.seen_words_in(control).any(is_caption) => format!(" {name} "),
            (_, "check" | "done" | "check_circle" | "check_circle_outline" | "check_box") => " ✓ ".into(),
            (Some(_), _) => " ".into(),
            (_, "close" | "clear" | "cancel") => " ✗ ".into(),
            _ => format!(" :{name}: "),
        };
    }
}
