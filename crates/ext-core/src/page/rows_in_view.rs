//! The rows that a virtual list has in the DOM just now.

use serde::{Deserialize, Serialize};

use super::dom::Dom;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub top: f32,
    pub height: f32,
    pub text: String,
}

/// The rows below the capture's root that show text.
pub fn rows(dom: &Dom) -> Vec<Row> {
    let seen = dom.seen();
    let row = |id| {
        let texts = dom.subtree(id).filter(|id| seen[*id]).filter_map(|id| dom[id].text());
        let text = texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then(|| Row { top: dom[id].rect.y, height: dom[id].rect.height, text })
    };
    dom.children(0).filter_map(row).collect()
}
