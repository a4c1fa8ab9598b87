//! Finds spaces, lines and paragraphs from where the glyphs stand.

use crate::page::extract::writer::{Gap, Writer};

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

#[derive(Default)]
pub struct Layout {
    writer: Writer,
    /// Where the last glyph ended, and its size.
    pen: Option<(f32, f32, f32)>,
}

impl Layout {
    /// Adds a glyph. `place` maps its em square to the page, and `width` is in ems.
    pub fn glyph(&mut self, text: &str, place: Matrix, width: f32) {
        let [a, b, c, d, x, y] = place.0;
        let (length, size) = (a.hypot(b), c.hypot(d));
        if let Some((pen_x, pen_y, last_size)) = self.pen {
            // Measured along and across the line, so that turned pages read alike.
            let unit = length * size.max(last_size);
            let along = ((x - pen_x) * a + (y - pen_y) * b) / unit;
            let across = ((y - pen_y) * a - (x - pen_x) * b) / unit;
            self.writer.gap(gap(along, across.abs()));
        }
        self.pen = Some((x + a * width, y + b * width, size));
        self.writer.words(match text {
            "ﬀ" => "ff",
            "ﬁ" => "fi",
            "ﬂ" => "fl",
            "ﬃ" => "ffi",
            "ﬄ" => "ffl",
            _ => text,
        });
    }

    pub fn finish(self) -> String {
        let mut characters: Vec<char> = self.writer.finish().chars().collect();
        characters.split_mut(ends_right_to_left_run).for_each(restore_reading_order);
        characters.into_iter().collect()
    }
}

fn is_right_to_left(character: &char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && !character.is_numeric()
}

fn ends_right_to_left_run(character: &char) -> bool {
    *character == '\n' || character.is_alphanumeric() && !is_right_to_left(character)
}

/// Hebrew and Arabic are drawn from the left like all else, so their words arrive backwards.
fn restore_reading_order(run: &mut [char]) {
    if let (Some(first), Some(last)) =
        (run.iter().position(is_right_to_left), run.iter().rposition(is_right_to_left))
    {
        run[first..=last].reverse();
    }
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
