//! The rows and cells of a table, each in its place.

use std::collections::BTreeMap;

use super::measured::Measured;
use crate::page::dom::{Node, NodeId, Part};

const MAX_COLUMNS: usize = 100;

/// Rows of cells. A cell that spans rows is repeated, and one that spans columns leaves blanks.
pub type Grid = Vec<Vec<Option<NodeId>>>;

/// A table's rows, and the cells of each. A data grid draws its pinned rows and columns apart from
/// the rest or over it, and numbers the pieces that belong together.
/// In a table of plain boxes a row may have no element, so its last cell stands for it.
pub fn rows(page: &Measured, table: NodeId) -> (Vec<NodeId>, Vec<Vec<NodeId>>) {
    if page.dom[table].part == Part::Table {
        let cells = outermost(page, table, Node::is_table_cell);
        let rows = cells.chunk_by(|_, next| !page.dom[*next].starts_row());
        return rows.map(|row| (row[row.len() - 1], row.to_vec())).unzip();
    }
    let pieces = outermost(page, table, Node::is_stated_row);
    let cells_of = |row: &NodeId| cells(page, *row);
    match by_number(page, &pieces, "aria-rowindex").filter(|rows| rows.len() < pieces.len()) {
        Some(rows) => {
            rows.iter().map(|row| (row[0], join(page, row.iter().flat_map(cells_of).collect()))).unzip()
        }
        None => pieces.iter().map(|row| (*row, cells_of(row))).unzip(),
    }
}

/// A cell that is only for looks holds its column too.
pub fn cells(page: &Measured, row: NodeId) -> Vec<NodeId> {
    outermost(page, row, |node| node.is_stated_cell() || matches!(node.tag(), "td" | "th"))
}

/// Of the copies of a cell, the one that shows most.
fn join(page: &Measured, mut cells: Vec<NodeId>) -> Vec<NodeId> {
    let Some(columns) = by_number(page, &cells, "aria-colindex") else {
        cells.sort_by(|one, other| page.dom[*one].rect.x.total_cmp(&page.dom[*other].rect.x));
        return cells;
    };
    columns.into_iter().filter_map(|copies| copies.into_iter().max_by_key(|it| page.mass[*it].text)).collect()
}

/// Groups nodes by an attribute, in its order, if each has it.
fn by_number(page: &Measured, nodes: &[NodeId], attribute: &str) -> Option<Vec<Vec<NodeId>>> {
    let mut groups = BTreeMap::<u32, Vec<NodeId>>::new();
    for id in nodes {
        groups.entry(page.dom[*id].attribute(attribute)?.parse().ok()?).or_default().push(*id);
    }
    Some(groups.into_values().collect())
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
