//! Tables of data become pipe tables. Tables that lay out a page are read as blocks.

use super::{Dialect, Markdown, heading_level};
use crate::page::dom::{Node, NodeId, Part};
use crate::page::extract::measured::Measured;

const MAX_COLUMNS: usize = 100;
/// A cell that holds more is a part of a page, not a value.
const MAX_CELL: u32 = 1000;

/// Rows of cells. A cell that spans rows is repeated, and one that spans columns leaves blanks.
pub type Grid = Vec<Vec<Option<NodeId>>>;

/// The cells of an element, if it is a table of data.
pub fn grid(page: &Measured, id: NodeId) -> Option<Grid> {
    if page.dom[id].part == Part::Table {
        let cells = outermost(page, id, Node::is_table_cell);
        let rows = cells.chunk_by(|_, next| !page.dom[*next].starts_row());
        return Some(rows.map(|row| row.iter().copied().map(Some).collect()).collect());
    }
    if !page.dom[id].is_stated_table() {
        return None;
    }
    let is_layout = |inner: NodeId| {
        let node = &page.dom[inner];
        inner != id
            && (node.is_stated_table() || node.is_code || heading_level(node).is_some_and(|level| level < 3))
    };
    if page.find(id, is_layout).is_some() {
        return None;
    }
    let rows = rows(page, id);
    let weights = || rows.iter().flatten().map(|cell| page.mass[*cell].text);
    let caption = caption(page, id).map_or(0, |caption| page.mass[caption].text);
    let has_header = rows.iter().flatten().any(|cell| page.dom[*cell].tag() == "th");
    let is_data = rows.len() > 1
        && rows.iter().any(|row| row.iter().filter(|cell| page.mass[**cell].text > 0).count() > 1)
        && (has_header || weights().all(|weight| weight <= MAX_CELL))
        && weights().sum::<u32>() + caption == page.mass[id].text;
    is_data.then(|| spread(page, &rows)).flatten()
}

fn rows(page: &Measured, table: NodeId) -> Vec<Vec<NodeId>> {
    let rows = outermost(page, table, Node::is_stated_row);
    rows.into_iter().map(|row| outermost(page, row, Node::is_stated_cell)).collect()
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
    let cells = [rows(page, head), rows(page, body)].concat();
    let is_whole = cells.iter().flatten().map(|cell| page.mass[*cell].text).sum::<u32>()
        == page.mass[head].text + page.mass[body].text;
    Some((body, spread(page, &cells).filter(|_| is_below && is_whole)?))
}

fn caption(page: &Measured, table: NodeId) -> Option<NodeId> {
    page.children(table).find(|child| page.dom[*child].tag() == "caption")
}

/// The matches below `root`. A cell that was removed still holds its column.
pub fn outermost(page: &Measured, root: NodeId, matches: fn(&Node) -> bool) -> Vec<NodeId> {
    let (mut found, mut id) = (Vec::new(), root + 1);
    while id < page.dom.subtree(root).end {
        if matches(&page.dom[id]) {
            found.push(id);
            id = page.dom.subtree(id).end;
        } else {
            id += 1;
        }
    }
    found
}

/// Places each cell in its column. Gives up on a table that is too wide to pad.
pub fn spread(page: &Measured, rows: &[Vec<NodeId>]) -> Option<Grid> {
    /// Repeating a longer cell would cost more than it explains.
    const MAX_REPEATED: u32 = 100;
    let span = |cell: NodeId, name| {
        page.dom[cell].attribute(name).and_then(|it| it.parse().ok()).unwrap_or(1).max(1)
    };
    // For each column, the cell from above and the number of rows that it still covers.
    let mut hanging = [(None, 0_usize); MAX_COLUMNS];
    let mut grid = Grid::new();
    for cells in rows {
        let (mut row, mut cells) = (Vec::new(), cells.iter().copied());
        while row.len() < MAX_COLUMNS {
            if let (cell, left @ 1..) = &mut hanging[row.len()] {
                *left -= 1;
                row.push(cell.filter(|cell: &NodeId| page.mass[*cell].text <= MAX_REPEATED));
            } else if let Some(cell) = cells.next() {
                for offset in 0..span(cell, "colspan").min(MAX_COLUMNS - row.len()) {
                    let shown = (offset == 0).then_some(cell);
                    hanging[row.len()] = (shown, span(cell, "rowspan") - 1);
                    row.push(shown);
                }
            } else {
                break;
            }
        }
        if cells.next().is_some() {
            return None;
        }
        grid.push(row);
    }
    Some(grid)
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
