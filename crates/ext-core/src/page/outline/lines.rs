//! Gathers the text nodes of a snapshot into lines.

use super::{Content, Item, role, squeeze};
use crate::page::dom::{Dom, NodeId, Part, Rect, flag};

struct Line {
    block: NodeId,
    /// The element that it starts in.
    element: NodeId,
    text: String,
    /// Whether it holds only a list item's number, which belongs to the next block.
    is_marker: bool,
}

pub struct Writer<'a> {
    dom: &'a Dom,
    pub items: Vec<Item>,
    line: Option<Line>,
    /// How many columns of a row have begun, as long as nothing stands in it.
    columns: Option<usize>,
    row_end: NodeId,
}

impl<'a> Writer<'a> {
    pub fn new(dom: &'a Dom) -> Self {
        Self { dom, items: Vec::new(), line: None, columns: None, row_end: 0 }
    }

    /// Adds `text`, which is a part of the text node `id`.
    pub fn write(&mut self, block: NodeId, id: NodeId, text: &str) {
        let node = &self.dom[id];
        if self.line.as_ref().is_some_and(|line| line.block != block && !line.is_marker) {
            self.end_line();
        }
        if self.line.is_some() || node.is_code || !text.trim().is_empty() {
            let is_marker = node.part == Part::Marker;
            let blanks =
                "| ".repeat(self.columns.take().filter(|_| id < self.row_end).unwrap_or(0).saturating_sub(1));
            let line = self.line.get_or_insert(Line { block, element: node.parent, text: blanks, is_marker });
            line.is_marker &= is_marker || text.trim().is_empty();
            line.block = block;
            line.text.push_str(text);
        }
    }

    /// The row lies in `holder`.
    pub fn start_row(&mut self, holder: NodeId) {
        self.end_line();
        self.columns = Some(0);
        self.row_end = self.dom.subtree(holder).end;
    }

    /// Sets an element apart from the text before it.
    pub fn part(&mut self, id: NodeId) {
        let node = &self.dom[id];
        let columns = 1 + node.skipped_columns();
        let gap = match node.tag() {
            "br" if node.is_code => "\n",
            _ if node.is_code => "",
            _ if node.is_table_cell() && node.has(flag::BLOCK | flag::SPACED) => {
                self.columns = self.columns.map(|begun| begun + columns);
                &" | ".repeat(columns)
            }
            tag if tag == "br" || node.has(flag::BLOCK | flag::SPACED) => " ",
            _ => "",
        };
        self.line.iter_mut().for_each(|line| line.text.push_str(gap));
    }

    pub fn push(&mut self, rect: Rect, content: Content) {
        self.end_line();
        self.columns = None;
        self.items.push(Item { rect, content });
    }

    pub fn end_line(&mut self) {
        let Some(Line { block, element, text, .. }) = self.line.take() else { return };
        let role = Some(role::of(self.dom, block)).filter(|role| matches!(*role, "heading" | "alert"));
        let lines = match self.dom[element].is_code {
            true => text.lines().map(|line| line.trim_end().replace('\u{a0}', " ")).collect(),
            false => vec![squeeze(text.trim_end_matches([' ', '|']))],
        };
        for text in lines.into_iter().filter(|text| !text.is_empty()) {
            let content = Content::Text { role: role.unwrap_or_default().into(), text };
            self.items.push(Item { rect: self.dom[element].rect, content });
        }
    }
}
