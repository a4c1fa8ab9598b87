//! Collects text, and settles white space, line prefixes and inline marks only once more text follows.

use super::signs::LINK;

/// What separates two pieces of text. Of several in a row, the widest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

/// The start of each line in a quote or a list item.
struct Indent {
    first: Option<String>,
    rest: String,
}

/// Syntax around inline text. It is closed at the end of each line.
struct Mark {
    open: &'static str,
    close: String,
    state: MarkState,
}

#[derive(PartialEq)]
enum MarkState {
    Waiting,
    Open,
    /// A link's address is written once, however many lines the link has.
    Spent,
}

#[derive(Default)]
pub struct Writer {
    out: String,
    gap: Gap,
    /// Whether the gap stays as it is until the next text.
    held: bool,
    indents: Vec<Indent>,
    marks: Vec<Mark>,
    /// The signs of the landmarks that belong to the next text.
    pub landmarks: String,
}

impl Writer {
    pub fn finish(mut self) -> String {
        self.out.truncate(self.out.trim_end().len());
        self.out
    }

    pub fn gap(&mut self, gap: Gap) {
        if !self.held {
            self.gap = self.gap.max(gap);
        }
    }

    /// A `br`. Two in a row make a paragraph.
    pub fn line_break(&mut self) {
        self.gap = if self.gap >= Gap::Line { Gap::Paragraph } else { Gap::Line };
    }

    pub fn at_line_start(&self) -> bool {
        self.gap >= Gap::Line || self.out.is_empty() || self.out.ends_with('\n')
    }

    /// Writes text whose runs of white space collapse.
    pub fn words(&mut self, text: &str) {
        for (index, word) in text.split(|it: char| it.is_ascii_whitespace() || it == '\u{a0}').enumerate() {
            if index > 0 {
                self.gap(Gap::Space);
            }
            self.put(word.trim_matches(['\u{200b}', '\u{200e}', '\u{feff}']));
        }
    }

    /// Writes text with its spaces and empty lines.
    pub fn verbatim(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 && !self.out.is_empty() {
                if self.gap >= Gap::Line {
                    self.start_line();
                }
                self.end_line();
            }
            self.put(line.strip_suffix('\r').unwrap_or(line));
        }
    }

    /// Writes a piece that has no line break.
    pub fn put(&mut self, piece: &str) {
        if piece.is_empty() {
            return;
        }
        if self.at_line_start() {
            self.start_line();
            for indent in &mut self.indents {
                self.out.push_str(indent.first.take().as_ref().unwrap_or(&indent.rest));
            }
        } else if self.gap == Gap::Space && !self.out.ends_with([' ', '\t']) && !piece.starts_with('\t') {
            self.out.push(' ');
        }
        (self.gap, self.held) = (Gap::None, false);
        self.out.push_str(&std::mem::take(&mut self.landmarks));
        for mark in self.marks.iter_mut().filter(|mark| mark.state == MarkState::Waiting) {
            self.out.push_str(mark.open);
            mark.state = MarkState::Open;
        }
        self.out.push_str(piece);
    }

    fn start_line(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with('\n') {
            self.end_line();
        }
        if self.gap == Gap::Paragraph && !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.end_line();
        }
        self.gap = Gap::None;
    }

    fn end_line(&mut self) {
        if self.out.ends_with('\n') {
            let started = self.indents.iter().take_while(|indent| indent.first.is_none());
            self.out.push_str(started.map(|indent| indent.rest.as_str()).collect::<String>().trim_end());
        }
        for mark in self.marks.iter_mut().rev().filter(|mark| mark.state == MarkState::Open) {
            self.out.push_str(&mark.close);
            mark.state =
                if mark.open == "[" || mark.open == LINK { MarkState::Spent } else { MarkState::Waiting };
        }
        self.out.push('\n');
    }

    pub fn push_indent(&mut self, first: String, rest: String) {
        self.indents.push(Indent { first: Some(first), rest });
    }

    pub fn pop_indent(&mut self) {
        self.indents.pop();
    }

    /// Fixes the gap before the next text, so that the items of a list stay together.
    pub fn hold(&mut self, gap: Gap) {
        (self.gap, self.held) = (gap, true);
    }

    /// Writes a list item's number, which stays with the item's first words.
    pub fn marker(&mut self, marker: &str) {
        self.put(marker.trim());
        self.hold(Gap::Space);
    }

    /// Ends an item of a list that is written on one line.
    pub fn end_item(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with(['.', ',', ';', ':', '\n']) {
            self.out.push(';');
        }
    }

    pub fn release(&mut self) {
        self.held = false;
    }

    pub fn is_marked(&self, open: &str) -> bool {
        self.marks.iter().any(|mark| mark.open == open && mark.state != MarkState::Spent)
    }

    pub fn push_mark(&mut self, open: &'static str, close: String) {
        self.marks.push(Mark { open, close, state: MarkState::Waiting });
    }

    pub fn pop_mark(&mut self) {
        if let Some(mark) = self.marks.pop().filter(|mark| mark.state == MarkState::Open) {
            self.out.push_str(&mark.close);
        }
    }
}
