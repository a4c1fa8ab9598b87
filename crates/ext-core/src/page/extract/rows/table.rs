//! Tables: which rows are headers, and which name each cell gets from them.

use std::collections::HashSet;

use super::{Collection, Part, Source, pager};
use crate::page::dom::{self, NodeId};
use crate::page::extract::cells::{self, Grid, spread};
use crate::page::extract::unread::undrawn_columns;

const LONGEST_TITLE: u32 = 40;

pub fn find(source: &Source) -> Vec<Collection> {
    let page = &source.page;
    let is_shown_table =
        |id: NodeId| page.is_present(id) && (page.dom[id].is_stated_table() || is_drawn(source, id));
    let mut found = Vec::new();
    // Widget kits keep a header that stays in view in a table of its own.
    let mut lone_header = None;
    for id in page.dom.subtree(0).filter(|id| is_shown_table(*id)) {
        let Some(table) = Table::read(source, id) else { continue };
        let header_rows = table.header_rows();
        let names = match lone_header.take() {
            Some(names) if header_rows == 0 => names,
            _ => table.names(header_rows),
        };
        // A table around another lays out the page, unless it has a header.
        let lays_out = header_rows == 0 && page.dom.subtree(id).skip(1).any(is_shown_table);
        if header_rows == table.grid.len() {
            lone_header = Some(names);
        } else if !lays_out {
            found.extend(table.collection(header_rows, &names));
        }
    }
    found
}

/// Rows of boxes with an element each and no header are a list, if classes tell their columns apart.
fn is_drawn(source: &Source, id: NodeId) -> bool {
    let dom = source.page.dom;
    if dom[id].part != dom::Part::Table {
        return false;
    }
    let rows = cells::rows(&source.page, id).1;
    let classes: HashSet<_> = rows[0].iter().map(|cell| dom[*cell].attribute("class")).collect();
    dom[rows[0][0]].parent == id || classes.len() < rows[0].len() || dom.has_drawn_header(&rows)
}

struct Table<'a> {
    source: &'a Source<'a>,
    id: NodeId,
    rows: Vec<NodeId>,
    grid: Grid,
}

impl<'a> Table<'a> {
    fn read(source: &'a Source<'a>, id: NodeId) -> Option<Self> {
        let page = &source.page;
        let (rows, cells) = cells::rows(page, id);
        Some(Self { source, id, rows, grid: spread(page, &cells)? })
    }

    fn text(&self, cell: Option<NodeId>) -> String {
        cell.map(|cell| self.source.page.line(cell)).unwrap_or_default()
    }

    fn value(&self, cell: Option<NodeId>) -> String {
        cell.map(|cell| self.source.page.value(cell)).unwrap_or_default()
    }

    fn is_in(&self, row: usize, tag: &str) -> bool {
        let dom = self.source.page.dom;
        dom[dom[self.rows[row]].parent].tag() == tag
    }

    fn filled(&self, row: usize) -> impl Iterator<Item = NodeId> {
        self.grid[row].iter().flatten().copied().filter(|cell| self.source.page.mass[*cell].text > 0)
    }

    /// A row of one cell across the table titles the rows below it.
    fn is_title(&self, row: usize) -> bool {
        self.grid[row].len() > 1 && self.grid[row][1..].iter().all(Option::is_none)
    }

    fn header_rows(&self) -> usize {
        let page = &self.source.page;
        if page.dom[self.id].part == dom::Part::Table {
            return page.dom.has_drawn_header(&cells::rows(page, self.id).1).into();
        }
        let is_header_cell = |cell: NodeId| {
            page.dom[cell].tag() == "th" || page.dom[cell].attribute("role") == Some("columnheader")
        };
        let is_bold = |cell: NodeId| {
            let covers = |id: NodeId| page.mass[id].text == page.mass[cell].text;
            page.find(cell, |id| matches!(page.dom[id].tag(), "b" | "strong") && covers(id)).is_some()
        };
        let is_header = |row: &usize| {
            self.is_in(*row, "thead")
                || (*row == 0 || !self.is_title(*row)) && self.filled(*row).all(is_header_cell)
                || *row == 0 && self.filled(0).all(is_bold)
        };
        (0..self.grid.len()).take_while(is_header).count()
    }

    /// Each column's headers from top to bottom. One that spans columns names them all.
    fn names(&self, header_rows: usize) -> Vec<String> {
        let mut names = vec![Vec::new(); self.grid.iter().map(Vec::len).max().unwrap_or(0)];
        for row in (0..header_rows).filter(|row| header_rows == 1 || !self.is_title(*row)) {
            let mut spanning = None;
            for (cell, name) in self.grid[row].iter().zip(&mut names) {
                spanning = cell.or(spanning);
                let text = self.text(spanning);
                // Sortable headers end in an arrow.
                let text = text.trim_end_matches(['▲', '▼', '↑', '↓', '↕', '⇅', '▴', '▾', ' ']).to_owned();
                if !text.is_empty() && name.last() != Some(&text) {
                    name.push(text);
                }
            }
        }
        names.iter().map(|name| name.join(" / ")).collect()
    }

    fn collection(&self, header_rows: usize, names: &[String]) -> Option<Collection> {
        let page = &self.source.page;
        let texts = |row: usize| self.grid[row].iter().map(|cell| self.text(*cell)).collect::<Vec<_>>();
        let header = header_rows.checked_sub(1).map(texts);
        let (mut rows, mut nodes, mut group, mut footer) = (Vec::new(), Vec::new(), None, Vec::new());
        let mut body: Vec<_> =
            (header_rows..self.grid.len()).filter(|row| self.filled(*row).next().is_some()).collect();
        pager::drop_bar(self.source, &mut body, |row| self.rows[*row]);
        let sequels = self.sequels(&body);
        for row in body {
            let texts = texts(row);
            let titles_next = row + 1 < self.grid.len() && self.is_title(row) && !self.is_title(row + 1);
            if self.is_in(row, "tfoot") {
                footer.extend((header.as_ref() != Some(&texts)).then(|| page.line(self.rows[row])));
            } else if let Some(above) = rows.last_mut().filter(|_| sequels.contains(&row)) {
                let (Part { parts, .. }, node) = (above, self.rows[row]);
                parts.push(Part::cell(
                    "sequel".into(),
                    "details".into(),
                    page.value(node),
                    self.source.links(node),
                ));
            } else if titles_next && (group.is_some() || rows.is_empty()) {
                group = Some(Part::of_group(texts[0].clone()));
            } else if self.is_title(row) && self.grid.len() == header_rows + 1 {
                // "Loading" or "No data".
            } else if header.as_ref() != Some(&texts) {
                let cells = self.cells(row, names);
                rows.push(Part { parts: group.iter().cloned().chain(cells).collect(), ..Part::default() });
                nodes.push(self.rows[row]);
            }
        }
        let has_names = names.iter().any(|name| !name.is_empty());
        if rows.is_empty() || !has_names && (rows.len() < 2 || rows.iter().all(|row| row.size() < 2)) {
            return None;
        }
        let caption = page.children(self.id).find(|child| page.dom[*child].tag() == "caption");
        let label = page.dom[self.id].attribute("aria-label").map(String::from);
        let score = self.source.score(&nodes) * if has_names { 3 } else { 1 };
        let span = self.id..page.dom.subtree(*nodes.last()?).end;
        Some(Collection {
            labels: caption.map(|caption| page.line(caption)).into_iter().chain(label).collect(),
            footer: Some(footer.join("; ")).filter(|footer| !footer.is_empty()),
            warning: undrawn_columns(page, self.id),
            ..Collection::new(format!("table {names:?}"), score, rows, span)
        })
    }

    /// The rows that go on with the row above them: each item has a second line, or one is unfolded.
    fn sequels(&self, body: &[usize]) -> HashSet<usize> {
        let dom = self.source.page.dom;
        let Some(first) = body.first().filter(|first| !self.is_title(**first)) else { return HashSet::new() };
        let spans = |row: usize| self.grid[row].iter().map(Option::is_some);
        let leads = |row: usize| spans(row).eq(spans(*first));
        let follows = |pair: &&[usize]| {
            leads(pair[0]) && !leads(pair[1]) && self.filled(pair[1]).all(|cell| dom[cell].tag() != "th")
        };
        let mut sequels: HashSet<_> = body.windows(2).filter(follows).map(|pair| pair[1]).collect();
        if sequels.len() < 2 || sequels.len() * 4 < body.iter().filter(|row| leads(**row)).count() * 3 {
            // A few words across the table title what follows them.
            let is_long = |row: usize| self.source.page.mass[self.rows[row]].text > LONGEST_TITLE;
            sequels.retain(|row| self.is_title(*row) && is_long(*row));
        }
        sequels
    }

    fn cells(&self, row: usize, names: &[String]) -> Vec<Part> {
        let mut texts: Vec<_> = self.grid[row].iter().map(|cell| self.value(*cell)).collect();
        texts.resize(texts.len().max(names.len()), String::new());
        let part = |(column, text): (usize, String)| {
            let name = names.get(column).filter(|name| !name.is_empty()).cloned();
            // The boxes by which rows are selected.
            let text = if name.is_none() && text == "[ ]" { String::new() } else { text };
            let links = self.grid[row].get(column).copied().flatten().map(|cell| self.source.links(cell));
            let kind = format!("column_{}", column + 1);
            Part::cell(kind.clone(), name.unwrap_or(kind), text, links.unwrap_or_default())
        };
        texts.into_iter().enumerate().map(part).collect()
    }
}
