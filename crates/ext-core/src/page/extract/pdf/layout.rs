//! Finds spaces, lines and paragraphs from where the glyphs stand.

use std::collections::HashSet;

use super::spelling::{self, spelled};
use crate::page::extract::writer::Gap;

/// An affine transform `[a b c d e f]`, as PDF writes it.
#[derive(Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Default for Matrix {
    fn default() -> Self {
        Self::shift(0.0, 0.0)
    }
}

impl Matrix {
    pub fn shift(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    pub fn point(self, x: f32, y: f32) -> (f32, f32) {
        let [.., x, y] = Self::shift(x, y).then(self).0;
        (x, y)
    }

    /// This transform, followed by another.
    pub fn then(self, outer: Self) -> Self {
        let ([a, b, c, d, e, f], [g, h, i, j, x, y]) = (self.0, outer.0);
        Self([
            a * g + b * i,
            a * h + b * j,
            c * g + d * i,
            c * h + d * j,
            e * g + f * i + x,
            e * h + f * j + y,
        ])
    }
}

/// A gap of this many ems parts two cells, and no two words.
const WIDE: f32 = 0.9;
/// A cell of a table has no more lines than this. A column of text has more.
const CELL_LINES: usize = 8;

pub struct Glyph {
    pub text: String,
    /// Maps its em square to the page.
    pub place: Matrix,
    /// In ems.
    pub width: f32,
    pub is_fixed_pitch: bool,
}

/// Words that stand together in a line. Its place is measured along and across its own direction.
pub struct Phrase {
    pub text: String,
    /// What parts it from the phrase that was drawn before.
    pub gap: Gap,
    pub start: f32,
    pub end: f32,
    pub baseline: f32,
    pub size: f32,
    /// The width of each letter, if all have the same, as in code.
    pub pitch: Option<f32>,
}

/// The phrases of a line, or of a table's row, in the order in which they are drawn.
pub type Row = Vec<Phrase>;

#[derive(Default)]
pub struct Layout {
    phrases: Vec<Phrase>,
    /// The glyphs so far, by their size and their place on a grid that is fine for that size.
    drawn: HashSet<(char, i32, i32, i32)>,
    /// Where the last glyph ended, and its size.
    pen: Option<(f32, f32, f32)>,
    /// The room before the last glyph, in ems.
    along: f32,
    /// Whether the page draws its spaces, so that a gap without one parts two cells.
    has_spaces: bool,
    /// Where the last glyph began, if it is a space. Some writers kern by a space that they take back.
    space: Option<f32>,
    /// Where in the last phrase a raised or lowered text began, while it goes on.
    script: Option<usize>,
}

impl Layout {
    pub fn glyph(&mut self, glyph: &Glyph) {
        let (text, place, width) = (&*glyph.text, glyph.place, glyph.width);
        let [a, b, c, d, x, y] = place.0;
        let (length, size) = (a.hypot(b), c.hypot(d));
        if width > 0.15 && self.is_redrawn(text, x, y, size) {
            return;
        }
        // Measured along and across the line, so that turned pages read alike.
        let turned = |x: f32, y: f32| ((x * a + y * b) / length, (y * a - x * b) / length);
        let (pen_x, pen_y, last_size) = self.pen.unwrap_or((x, y, size));
        let (along, across) = turned((x - pen_x) / size.max(last_size), (y - pen_y) / size.max(last_size));
        let (mut gap, (start, baseline)) = (gap(along, across.abs()), turned(x, y));
        if gap == Gap::Space && self.is_tracked(text, along) {
            gap = Gap::None;
        }
        let pitch = glyph.is_fixed_pitch.then_some(width * length);
        self.along = along;
        self.pen = Some((x + a * width, y + b * width, size));
        let is_space = !text.is_empty() && text.trim().is_empty();
        self.has_spaces |= is_space;
        let last_space = std::mem::replace(&mut self.space, (is_space && width > 0.15).then_some(start));
        let continues = |last: &&mut Phrase| {
            let is_word_gap = !self.has_spaces || last.text.ends_with(' ') || is_space;
            gap == Gap::None && start - last.end < WIDE * size
                || gap == Gap::Space && is_word_gap && (0.0..WIDE * size).contains(&(start - last.end))
        };
        let Some(last) = self.phrases.last_mut().filter(continues) else {
            let gap = gap.max(Gap::Space);
            self.script = None;
            let end = if is_space { start } else { start + width * length };
            return self.phrases.push(Phrase {
                text: spelled(text).into(),
                gap,
                start,
                end,
                baseline,
                size,
                pitch,
            });
        };
        if last_space.is_some_and(|space| (start - space).abs() < 0.1 * size) && !is_space {
            last.text.pop();
        }
        let ends_in_digit = last.text.ends_with(|c: char| c.is_ascii_digit());
        let is_ordinal = ends_in_digit && matches!(text, "s" | "n" | "r" | "t");
        let grows = size > last_size * 1.1;
        if let Some(script) = self.script.take_if(|_| grows) {
            spelling::end_script(&mut last.text, script, if gap == Gap::Space { " " } else { text });
        }
        // A note at the foot of the page begins with its raised number.
        let follows_mark = grows && across < -0.1 && last.text.chars().all(|c| c.is_ascii_digit());
        if gap == Gap::Space || follows_mark {
            last.text.push(' ');
        } else if size < last_size * 0.85
            && across.abs() > 0.1
            && !is_ordinal
            && !last.text.ends_with(' ')
            && text.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '-' | '−'))
        {
            last.text.push(if across > 0.0 { '^' } else { '_' });
            self.script.get_or_insert(last.text.len());
        }
        if !is_space {
            last.pitch = last.pitch.and(pitch);
            last.start = if last.text.trim_start().is_empty() { start } else { last.start.min(start) };
            last.end = last.end.max(start + width * length);
        }
        // An accent is drawn first, and its letter under it.
        spelling::push(&mut last.text, text, along < -0.2);
    }

    /// Where spaces are drawn, capitals that are merely set apart are one word.
    fn is_tracked(&self, text: &str, along: f32) -> bool {
        let is_capitals = |word: &str| !word.is_empty() && word.chars().all(char::is_uppercase);
        let word = self.phrases.last().and_then(|last| last.text.rsplit(' ').next());
        let goes_on = |word: &str| {
            is_capitals(word) && (word.chars().count() == 1 || (along - self.along).abs() < 0.12)
        };
        self.has_spaces && (0.0..0.4).contains(&along) && is_capitals(text) && word.is_some_and(goes_on)
    }

    /// Bold and shadowed type is made by drawing a glyph again, a hair aside.
    fn is_redrawn(&mut self, text: &str, x: f32, y: f32, em: f32) -> bool {
        let Some(glyph) = text.chars().next() else { return false };
        let tenths = (em * 10.0).round().max(1.0);
        let [size, column, row] =
            [tenths, x / (tenths * 0.006), y / (tenths * 0.006)].map(|at| at.clamp(-1e9, 1e9) as i32);
        let is_near =
            (0..9).any(|at| self.drawn.contains(&(glyph, size, column + at % 3 - 1, row + at / 3 - 1)));
        self.drawn.insert((glyph, size, column, row));
        is_near
    }

    pub fn finish(self) -> Vec<Row> {
        let (mut rows, mut gap) = (Vec::<Row>::new(), Gap::None);
        for mut phrase in self.phrases {
            gap = gap.max(phrase.gap);
            if phrase.text.trim().is_empty() {
                continue;
            }
            phrase.gap = std::mem::take(&mut gap);
            let first =
                if phrase.gap == Gap::Space { rows.len().checked_sub(1) } else { row_beside(&rows, &phrase) };
            let mut beside = rows.split_off(first.unwrap_or(rows.len())).into_iter();
            let mut row = beside.next().unwrap_or_default();
            row.extend(beside.flatten().chain([phrase]));
            rows.push(row);
        }
        rows
    }
}

/// The first of the latest rows that a phrase stands beside. After a cell of several lines, the
/// next cell starts further up.
fn row_beside(rows: &[Row], phrase: &Phrase) -> Option<usize> {
    let is_left = |at: &usize| rows[*at].iter().rev().take(50).all(|other| other.end <= phrase.start);
    let rises = |at: usize| {
        rows[at].iter().rev().take(50).map(|other| (other.baseline - phrase.baseline) / phrase.size)
    };
    let left: Vec<_> = (0..rows.len()).rev().take_while(is_left).take(CELL_LINES + 1).collect();
    let level = left.iter().take_while(|at| rises(**at).any(|rise| rise < 0.7)).count();
    // Beside the middle of a cell, its first line is as far above as its last is below.
    let below = -rises(*left.first()?).fold(0.0, f32::min);
    let is_first = |at: &usize| below > 0.7 && rises(*at).any(|rise| (rise - below).abs() < 0.1);
    let lines = left.iter().position(is_first).map_or(level, |first| level.max(first + 1));
    left[..lines].last().copied().filter(|_| lines <= CELL_LINES)
}

/// The distances are in ems. Kerning stays under a seventh, and a superscript under two thirds.
fn gap(along: f32, across: f32) -> Gap {
    if across > 1.9 {
        Gap::Paragraph
    } else if across > 0.67 {
        Gap::Line
    } else if !(-2.0..=0.14).contains(&along) {
        Gap::Space
    } else {
        Gap::None
    }
}
