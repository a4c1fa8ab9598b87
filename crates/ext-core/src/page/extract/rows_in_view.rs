//! The rows that a virtual list has in the DOM just now.

use serde::{Deserialize, Serialize};

use super::Embeds;
use super::cells::cells;
use super::measured::Measured;
use crate::page::dom::{Dom, NodeId, flag};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub top: f32,
    pub height: f32,
    pub text: String,
}

/// The cells of a grid without roles: three or more boxes side by side, each as high as their row.
fn boxes_across(dom: &Dom, row: NodeId) -> Vec<NodeId> {
    let boxes: Vec<_> = dom.children(row).filter(|child| !dom[*child].has(flag::TEXT)).collect();
    let is_cell = |id: &NodeId| dom[*id].rect.height >= dom[row].rect.height - 4.0;
    if boxes.len() >= 3 && boxes.iter().all(is_cell) { boxes } else { Vec::new() }
}

/// The rows below the capture's root that show text.
pub fn rows(dom: &Dom) -> Vec<Row> {
    let embeds = Embeds::new();
    let page = Measured::new(dom, &embeds);
    let row = |id| {
        let cells =
            Some(cells(&page, id)).filter(|it| !it.is_empty()).unwrap_or_else(|| boxes_across(dom, id));
        let is_tabular = cells.iter().map(|cell| page.mass[*cell].text).sum::<u32>() == page.mass[id].text;
        let values = if is_tabular { cells } else { vec![id] };
        let text = values.iter().map(|value| page.value(*value)).collect::<Vec<_>>().join(" | ");
        (page.mass[id].text > 0).then(|| Row { top: dom[id].rect.y, height: dom[id].rect.height, text })
    };
    dom.children(0).filter_map(row).collect()
}

#[cfg(test)]
mod tests {
    use crate::page::dom::testing::dom;

    fn text(row: &str) -> String {
        super::rows(&dom(row)).remove(0).text
    }

    #[test]
    fn a_row_reads_as_on_any_page_and_its_cells_keep_their_columns() {
        assert_eq!(text("<mark>Her</mark>on <p>$12<sup>99</sup>"), "Heron $12^99");
        let cells = ["Heron", "", "<input type=checkbox :checked=true>", "40"];
        assert_eq!(
            text(&cells.map(|it| format!("<p role=gridcell>{it}</p>")).concat()),
            "Heron |  | [x] | 40"
        );
    }
}
