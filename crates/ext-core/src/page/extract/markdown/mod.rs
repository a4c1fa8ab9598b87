//! Writes a subtree as Markdown.

mod code;
pub mod inline;
pub mod table;
#[cfg(test)]
mod tests;

use url::Url;

use super::measured::Measured;
use super::ticks;
use super::writer::{Gap, Writer};
use crate::page::dom::{Node, NodeId, Part, flag};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Full,
    /// Without emphasis, and with an address alone where it is its link's text.
    Post,
    /// See [`super::Style::Cited`]. Code is indented, and a table has no rule.
    Cited,
}

pub fn render(page: &Measured, root: NodeId, dialect: Dialect) -> String {
    let base = Url::parse(&page.dom.base).ok();
    let mut markdown = Markdown::new(page, base.as_ref(), dialect, root);
    if page.is_present(root) {
        markdown.node(root);
    }
    markdown.writer.finish()
}

struct Markdown<'a> {
    page: &'a Measured<'a>,
    base: Option<&'a Url>,
    dialect: Dialect,
    writer: Writer,
    /// The first node whose landmarks have not been written.
    unmarked: NodeId,
    /// The landmarks of empty cells, which go to the next one.
    cell_landmarks: String,
    /// Set in a heading or a table cell, where blocks run on.
    one_line: bool,
    /// The heading that carries the link around it, and the address.
    card: Option<(NodeId, String)>,
    list_depth: usize,
    /// The number that the open list item has written as its indent.
    written_marker: Option<NodeId>,
    /// The table that has been written with its header.
    written_body: Option<NodeId>,
}

impl<'a> Markdown<'a> {
    fn new(page: &'a Measured<'a>, base: Option<&'a Url>, dialect: Dialect, unmarked: NodeId) -> Self {
        Self {
            page,
            base,
            dialect,
            unmarked,
            cell_landmarks: String::new(),
            writer: Writer::default(),
            one_line: false,
            card: None,
            list_depth: 0,
            written_marker: None,
            written_body: None,
        }
    }

    /// Notes the landmarks before `end`, for the next text that is written.
    fn mark_up_to(&mut self, end: NodeId) {
        self.writer.landmarks += &self.page.landmarks(self.unmarked..end);
        self.unmarked = self.unmarked.max(end);
    }

    fn node(&mut self, id: NodeId) {
        self.mark_up_to(id + 1);
        let node = &self.page.dom[id];
        match (node.text(), node.part) {
            (Some(_), Part::Marker) if self.written_marker == Some(id) => return,
            (Some(marker), Part::Marker) => return self.writer.marker(marker),
            (Some(""), Part::Script) if self.dialect == Dialect::Cited => return self.writer.put("}"),
            (Some(sign), Part::Script) if self.dialect == Dialect::Cited => {
                return self.writer.put(&format!("{sign}{{"));
            }
            (Some(text), _) => return self.text(text, self.page.dom[node.parent].has(flag::PRESERVES_SPACE)),
            _ => {}
        }
        if let Some(text) = self.page.embed(id) {
            return self.finished_block(text);
        }
        if self.one_line && self.page.follows_item(id) {
            self.writer.end_item();
        }
        let gap = self.gap_around(id);
        self.gap(gap);
        ticks::write(self.page, id, &mut self.writer);
        self.element(id, node);
        self.gap(gap);
    }

    fn element(&mut self, id: NodeId, node: &Node) {
        match node.tag() {
            "br" if self.one_line => self.gap(Gap::Space),
            "br" => self.writer.line_break(),
            _ if node.part == Part::Formula => self.children(id),
            "a" | "area" => self.link(id),
            "video" | "audio" | "object" | "embed" => self.media(id),
            "img" => self.image(id, None),
            "b" | "strong" => self.marked(id, "**"),
            // Icon sets use `i` too.
            "i" | "em" if node.attribute(":paints").is_none() => self.marked(id, "*"),
            "input" | "select" | "textarea" => self.text(self.page.own_text(id).unwrap_or_default(), true),
            _ if node.is_code && !self.one_line => self.code(&[id]),
            "pre" | "code" | "kbd" | "samp" | "tt" => self.inline_code(id),
            _ if self.one_line => self.children(id),
            "hr" => self.finished_block("---"),
            "ul" | "ol" | "menu" if node.part != Part::Table && !code::has_listing(self.page, id) => {
                self.list(id)
            }
            "figure" => self.figure(id),
            "blockquote" => self.indented(id, "> ".into(), "> ".into()),
            _ => match heading_level(node) {
                Some(level) => self.heading(id, level),
                None => self.table_or_blocks(id),
            },
        }
    }

    fn gap_around(&self, id: NodeId) -> Gap {
        /// A block that holds more is set off as a paragraph, whatever its tag.
        const SHORT_LINE: u32 = 80;
        let node = &self.page.dom[id];
        match node.tag() {
            "br" => Gap::None,
            "area" => Gap::Space,
            _ if node.part == Part::Formula && node.has(flag::BLOCK) && !self.is_on_a_row(id) => {
                Gap::Paragraph
            }
            "ul" | "ol" | "menu" if self.list_depth > 0 => Gap::Line,
            "p" | "ul" | "ol" | "dl" | "blockquote" | "figure" | "table" | "article" | "section" => {
                Gap::Paragraph
            }
            "button" | "input" | "select" | "textarea" if !node.has(flag::BLOCK) => Gap::Space,
            _ if !node.has(flag::BLOCK) => Gap::None,
            _ if self.page.own[id].text > SHORT_LINE && self.list_depth == 0 => Gap::Paragraph,
            _ if self.is_on_a_row(id) => Gap::Space,
            _ => Gap::Line,
        }
    }

    /// Whether a block is one of several that share a single line, as in a flex row.
    fn is_on_a_row(&self, id: NodeId) -> bool {
        const LINE_HEIGHT: f32 = 40.0;
        let dom = self.page.dom;
        let (rect, parent) = (dom[id].rect, dom[dom[id].parent].rect);
        (1.0..=LINE_HEIGHT).contains(&parent.height)
            && rect.height > parent.height * 0.6
            && rect.width < parent.width * 0.95
    }

    fn gap(&mut self, gap: Gap) {
        self.writer.gap(if self.one_line { gap.min(Gap::Space) } else { gap });
    }

    fn children(&mut self, id: NodeId) {
        let page = self.page;
        let is_line = |id: &NodeId| page.dom[*id].part == Part::CodeLine;
        let is_blank = |id: &NodeId| page.dom[*id].text().is_some_and(|text| text.trim().is_empty());
        let mut children = page.children(id).peekable();
        while let Some(child) = children.next() {
            if is_line(&child) && !self.one_line {
                let rest = std::iter::from_fn(|| children.next_if(|next| is_line(next) || is_blank(next)));
                self.code(&std::iter::once(child).chain(rest).filter(is_line).collect::<Vec<_>>());
                continue;
            }
            self.node(child);
        }
    }

    fn code(&mut self, blocks: &[NodeId]) {
        self.mark_up_to(blocks.last().map_or(0, |last| self.page.dom.subtree(*last).end));
        self.finished_block(&code::block(self.page, blocks, self.dialect));
    }

    /// Writes text that is Markdown already.
    fn finished_block(&mut self, text: &str) {
        self.gap(Gap::Paragraph);
        if self.one_line {
            self.writer.words(text)
        } else {
            self.writer.verbatim(text.trim_end())
        }
        self.gap(Gap::Paragraph);
    }

    fn heading(&mut self, id: NodeId, level: usize) {
        self.gap(Gap::Paragraph);
        self.writer.push_indent(format!("{} ", "#".repeat(level)), String::new());
        self.one_line = true;
        match self.card.take_if(|(heading, _)| *heading == id) {
            Some((_, address)) => self.linked(id, &address),
            None => self.children(id),
        }
        self.one_line = false;
        self.writer.pop_indent();
        self.gap(Gap::Paragraph);
    }

    fn list(&mut self, id: NodeId) {
        let mut started = false;
        self.list_depth += 1;
        for child in self.page.children(id) {
            match self.page.dom[child].tag() {
                "li" => {
                    let bullet = if self.dialect == Dialect::Cited { "  * " } else { "- " };
                    let dom = self.page.dom;
                    self.written_marker = dom
                        .children(child)
                        .next()
                        .filter(|first| dom[*first].part == Part::Marker && dom[*first].seen);
                    let marker = self.written_marker.map_or(bullet, |marker| &dom[marker].value).to_owned();
                    let indent = " ".repeat(marker.chars().count());
                    if started {
                        self.writer.hold(Gap::Line)
                    } else {
                        self.gap(Gap::Line)
                    }
                    self.indented(child, marker, indent);
                    self.writer.release();
                    self.gap(Gap::Line);
                    started |= self.page.mass[child].text > 0;
                }
                // Editors nest a list beside its item, not inside it.
                "ul" | "ol" => {
                    self.writer.push_indent("  ".into(), "  ".into());
                    self.node(child);
                    self.writer.pop_indent();
                }
                _ => self.node(child),
            }
        }
        self.list_depth -= 1;
    }

    fn indented(&mut self, id: NodeId, first: String, rest: String) {
        self.writer.push_indent(first, rest);
        if self.page.dom[id].tag() == "li" {
            ticks::write(self.page, id, &mut self.writer);
        }
        match self.page.embed(id) {
            Some(text) => self.finished_block(text),
            None => self.children(id),
        }
        self.writer.pop_indent();
    }
}

pub fn heading_level(node: &Node) -> Option<usize> {
    match node.tag().as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
        _ if node.attribute("role") == Some("heading") => {
            Some(node.attribute("aria-level").and_then(|level| level.parse().ok()).unwrap_or(2).clamp(1, 6))
        }
        _ => None,
    }
}
