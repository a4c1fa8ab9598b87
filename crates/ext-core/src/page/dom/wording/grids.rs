//! Keeps each row of a table on a line, so that a cell without words does not shift the values after it.
//! A table that is drawn with plain boxes counts as one only if it has such a cell, or a header.

use crate::page::dom::{Dom, NodeId, Part, flag};

/// A taller box is a card or a part of the page.
const TALLEST_CELL: f32 = 90.0;
const MOST_CELL_NODES: usize = 16;
/// Under a header, a cell may be so many times as large.
const HEADED_CELL: u8 = 8;

pub fn find(dom: &mut Dom) {
    find_drawn(dom);
    for id in 0..dom.nodes.len() {
        if dom[id].attribute("role") == Some("row") && dom[id].tag() != "tr" {
            mark_stated(dom, id);
        }
        if dom[id].tag() == "table" && !dom[id].is_code {
            mark_spans(dom, id);
        }
        if dom[id].is_table_cell() {
            super::gaps::unwrap_value(dom, id);
        }
    }
}

fn mark_stated(dom: &mut Dom, row: NodeId) {
    let cells: Vec<_> = dom.children(row).filter(|cell| dom[*cell].is_stated_cell()).collect();
    for (column, cell) in cells.into_iter().enumerate() {
        dom.nodes[cell].part = Part::Cell { is_first: column == 0, skipped: 0 };
    }
}

/// The columns are told from the boxes, since a snapshot may lack the row in which a tall cell begins.
fn mark_spans(dom: &mut Dom, table: NodeId) {
    let parts = || dom.children(table).flat_map(|part| std::iter::once(part).chain(dom.children(part)));
    let cells = |row: NodeId| {
        dom.children(row)
            .filter(|cell| dom[*cell].is_table_cell() && dom[*cell].rect.width > 0.0 && dom[*cell].seen)
    };
    let left = |cell: NodeId| dom[cell].rect.x.round() as i32;
    let rows: Vec<Vec<_>> =
        parts().filter(|row| dom[*row].tag() == "tr").map(|row| cells(row).collect()).collect();
    let mut columns: Vec<_> = rows.iter().flatten().map(|cell| left(*cell)).collect();
    columns.sort_unstable();
    columns.dedup();
    // Rows that styles lay out each by itself share no columns.
    let is_in_order = |row: &Vec<NodeId>| row.is_sorted_by(|one, next| left(*one) < left(*next));
    if !rows.iter().any(|row| row.len() == columns.len()) || !rows.iter().all(is_in_order) {
        return;
    }
    for row in rows {
        let mut next = 0;
        for (at, cell) in row.into_iter().enumerate() {
            let column = columns.partition_point(|x| *x < dom[cell].rect.x.round() as i32);
            if let Ok(skipped @ 1..) = u8::try_from(column - next) {
                dom.nodes[cell].part = Part::Cell { is_first: at == 0, skipped };
            }
            next = column + 1;
        }
    }
}

fn find_drawn(dom: &mut Dom) {
    let mut id = 0;
    while id < dom.nodes.len() {
        let node = &dom[id];
        let is_stated = node.is_stated_table();
        let is_closed =
            is_stated && dom.subtree(id).len() < dom.nodes.len() / 2 || node.is_code || node.is_control();
        let may_be = node.has(flag::BLOCK) && node.seen && !is_stated && !is_closed;
        let rows = may_be.then(|| nested(dom, id).or_else(|| flat(dom, id))).flatten();
        let Some(rows) = rows else {
            id = if is_closed { node.end } else { id + 1 };
            continue;
        };
        dom.nodes[id].part = Part::Table;
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            dom.nodes[*cell].part = Part::Cell { is_first: column == 0, skipped: 0 };
        }
        id = dom[id].end;
    }
}

/// An element's children, if each is a plain box in the flow.
fn boxes(dom: &Dom, id: NodeId) -> Option<Vec<NodeId>> {
    let parts = dom.children(id).filter(|child| dom[*child].is_words() || !dom[*child].has(flag::TEXT));
    let as_box = |child: NodeId| {
        let node = &dom[child];
        let is_box = node.has(flag::BLOCK | flag::SPACED | flag::BOXLESS) && !node.has(flag::OUT_OF_FLOW);
        (is_box && !node.is_cell() && !node.is_stated_row()).then_some(child)
    };
    parts.map(as_box).collect()
}

/// Rows that each have an element.
fn nested(dom: &Dom, id: NodeId) -> Option<Vec<Vec<NodeId>>> {
    let rows = boxes(dom, id)?.into_iter().map(|row| boxes(dom, row)).collect::<Option<Vec<_>>>()?;
    is_table(dom, &rows).then_some(rows)
}

/// Cells that a grid breaks into rows.
fn flat(dom: &Dom, id: NodeId) -> Option<Vec<Vec<NodeId>>> {
    let cells = boxes(dom, id)?;
    let left = dom[*cells.first()?].rect.x;
    let columns = 1 + cells[1..].iter().position(|cell| (dom[*cell].rect.x - left).abs() < 2.0)?;
    let rows: Vec<_> = cells.chunks(columns).map(<[_]>::to_vec).collect();
    is_table(dom, &rows).then_some(rows)
}

fn is_table(dom: &Dom, rows: &[Vec<NodeId>]) -> bool {
    let [head, _, ..] = rows else { return false };
    let has_words = |cell: &NodeId| dom.seen_words_in(*cell).next().is_some();
    let has_header = dom.has_drawn_header(rows);
    let times = if has_header { HEADED_CELL } else { 1 };
    let is_cell = |(cell, top): (&NodeId, &NodeId)| {
        let (own, column) = (dom[*cell].rect, dom[*top].rect);
        let is_no_value = |id: NodeId| {
            matches!(dom[id].tag(), "input" | "select" | "textarea" | "iframe")
                || has_header
                    && (dom[id].is_code || matches!(dom[id].tag(), "h1" | "h2" | "ul" | "ol" | "table"))
        };
        own.x < column.right()
            && column.x < own.right().max(own.x + 1.0)
            && own.height <= TALLEST_CELL * f32::from(times)
            && dom.subtree(*cell).len() <= MOST_CELL_NODES * usize::from(times)
            && !dom.subtree(*cell).any(is_no_value)
    };
    let is_row = |row: &Vec<NodeId>| {
        let is_beside = |pair: &[NodeId]| {
            let (one, next) = (dom[pair[0]].rect, dom[pair[1]].rect);
            (one.right() <= next.x + 1.0 || next.right() <= one.x + 1.0)
                && next.y <= one.bottom() + TALLEST_CELL / 2.0
        };
        row.len() == head.len() && row.iter().zip(head).all(is_cell) && row.windows(2).all(is_beside)
    };
    let lacks_value = |row: &Vec<NodeId>| row.iter().any(has_words) && !row[1..].iter().all(has_words);
    head.len() > 1
        && head[1..].iter().all(has_words)
        && rows.iter().all(is_row)
        && (has_header || rows.iter().any(lacks_value))
}

impl Dom {
    /// Whether a name or bold type sets the first of some rows of boxes apart from the others.
    pub fn has_drawn_header(&self, rows: &[Vec<NodeId>]) -> bool {
        const NAMES: [&str; 5] = ["head", "header", "heading", "thead", "th"];
        let is_named = |id: NodeId| {
            self[id].classes().flat_map(|class| class.split(['-', '_'])).any(|word| NAMES.contains(&word))
        };
        let is_header = |cell: &NodeId| {
            let is_bold = |text: NodeId| {
                self[text].attribute(":bold").is_some()
                    || matches!(self[self[text].parent].tag(), "b" | "strong")
            };
            is_named(*cell)
                || is_named(self[*cell].parent)
                || self.words_in(*cell).next().is_some_and(is_bold)
        };
        let [head, body @ ..] = rows else { return false };
        let is_short = |cell: &NodeId| self[*cell].rect.height <= TALLEST_CELL;
        body.len() > 1
            && head.iter().skip(1).all(|cell| is_header(cell) && is_short(cell))
            && !body.iter().filter_map(|row| row.last()).any(is_header)
    }
}
