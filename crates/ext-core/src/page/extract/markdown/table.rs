//! Tables of data become pipe tables. Tables that lay out a page are read as blocks.

use super::{Dialect, Markdown, heading_level};
use crate::page::dom::{Node, NodeId, Part};
use crate::page::extract::cells::{self, Grid, outermost, spread};
use crate::page::extract::measured::Measured;

/// A cell that holds more is a part of a page, not a value.
const MAX_CELL: u32 = 1000;

/// The cells of an element, if it is a table of data.
pub fn grid(page: &Measured, id: NodeId) -> Option<Grid> {
    if page.dom[id].part == Part::Table {
        return spread(page, &cells::rows(page, id).1);
    }
    if !page.dom[id].is_stated_table() {
        return None;
    }
    // The plans of a price list have headings for their columns.
    let is_in_head = |inner: NodeId| {
        page.dom
            .ancestors(inner)
            .take_while(|above| *above > id)
            .any(|it| matches!(page.dom[it].tag(), "th" | "thead"))
    };
    let is_layout = |inner: NodeId| {
        let node = &page.dom[inner];
        inner != id
            && (node.is_stated_table() && node.attribute("aria-hidden") != Some("true")
                || node.is_code
                || heading_level(node).is_some_and(|level| level < 3) && !is_in_head(inner))
    };
    if page.find(id, is_layout).is_some() {
        return None;
    }
    let (_, rows) = cells::rows(page, id);
    let weights = || rows.iter().flatten().map(|cell| page.mass[*cell].text);
    let caption = caption(page, id).map_or(0, |caption| page.mass[caption].text);
    let has_header = rows.iter().flatten().any(|cell| page.dom[*cell].tag() == "th");
    let is_data = rows.len() > 1
        && rows.iter().any(|row| row.iter().filter(|cell| page.mass[**cell].text > 0).count() > 1)
        && (has_header || weights().all(|weight| weight <= MAX_CELL))
        && text_in_cells(page, id) + caption == page.mass[id].text;
    is_data.then(|| spread(page, &rows)).flatten()
}

/// Widget kits keep a header that stays in view in a table of its own. For such a header, gives
/// the table of its values, and the cells of both.
fn with_body(page: &Measured, head: NodeId) -> Option<(NodeId, Grid)> {
    let dom = page.dom;
    let has = |table: NodeId, tag| dom.nodes[dom.subtree(table)][1..].iter().any(|node| node.tag() == tag);
    if !dom[head].is_stated_table() || has(head, "td") || !has(head, "th") {
        return None;
    }
    let mut following = (dom.subtree(head).end..dom.nodes.len()).take_while(|id| page.own[*id].text == 0);
    let body = following.find(|id| page.is_present(*id) && dom[*id].is_stated_table())?;
    let is_below =
        (dom[body].rect.x - dom[head].rect.x).abs() < 4.0 && !has(body, "thead") && !has(body, "table");
    let cells = [head, body].map(|table| cells::rows(page, table).1).concat();
    let is_whole = [head, body].iter().all(|table| text_in_cells(page, *table) == page.mass[*table].text);
    Some((body, spread(page, &cells).filter(|_| is_below && is_whole)?))
}

fn text_in_cells(page: &Measured, table: NodeId) -> u32 {
    let rows = outermost(page, table, Node::is_stated_row).into_iter();
    rows.flat_map(|row| cells::cells(page, row)).map(|cell| page.mass[cell].text).sum()
}

fn caption(page: &Measured, table: NodeId) -> Option<NodeId> {
    page.children(table).find(|child| page.dom[*child].tag() == "caption")
}

impl Markdown<'_> {
    pub(super) fn table_or_blocks(&mut self, id: NodeId) {
        if self.written_body == Some(id) {
            return;
        }
        let (body, joined) = with_body(self.page, id).unzip();
        self.written_body = body.or(self.written_body);
        match joined.or_else(|| grid(self.page, id)) {
            Some(grid) => self.table(id, &grid),
            None => self.children(id),
        }
    }

    fn table(&mut self, id: NodeId, grid: &Grid) {
        if let Some(caption) = caption(self.page, id) {
            self.node(caption);
        }
        let mut text_of = |cell: &Option<NodeId>| cell.map(|cell| self.cell(cell)).unwrap_or_default();
        let mut rows: Vec<Vec<String>> =
            grid.iter().map(|row| row.iter().map(&mut text_of).collect()).collect();
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        let is_used =
            |column: &usize| rows.iter().any(|row| row.get(*column).is_some_and(|cell| !cell.is_empty()));
        let columns: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).filter(is_used).collect();
        let mut text = String::new();
        for (index, row) in rows.iter().enumerate() {
            for column in &columns {
                text.extend(["| ", row.get(*column).map_or("", String::as_str), " "]);
            }
            text.push_str("|\n");
            if index == 0 && self.dialect != Dialect::Cited {
                text.extend([&"| --- ".repeat(columns.len()), "|\n"]);
            }
        }
        self.finished_block(&text);
        self.writer.landmarks += &std::mem::take(&mut self.cell_landmarks);
    }

    fn cell(&mut self, id: NodeId) -> String {
        let mut cell =
            Markdown { one_line: true, ..Markdown::new(self.page, self.base, self.dialect, self.unmarked) };
        cell.writer.landmarks = std::mem::take(&mut self.cell_landmarks);
        cell.node(id);
        (self.unmarked, self.cell_landmarks) = (cell.unmarked, std::mem::take(&mut cell.writer.landmarks));
        let text = cell.writer.finish();
        if self.dialect == Dialect::Cited { text } else { text.replace('|', "\\|") }
    }
}
