//! What a page has painted, as far as it decides whether text shows.

use hayro_syntax::page::Page;

use super::layout::Matrix;

/// A page with more shapes counts as painted all over.
const MAX_SHAPES: usize = 2_000;

/// Left, bottom, right and top.
type Area = [f32; 4];

#[derive(Default)]
pub struct Grounds {
    page: Area,
    /// The box around the path that is being built.
    path: Option<Area>,
    /// The boxes of pictures, and of shapes in any colour but white.
    painted: Vec<Area>,
}

impl Grounds {
    pub fn of(page: &Page) -> Self {
        /// A glyph whose centre is just outside still shows in part.
        const MARGIN: f64 = 10.0;
        let shown = page.intersected_crop_box();
        let page = [shown.x0 - MARGIN, shown.y0 - MARGIN, shown.x1 + MARGIN, shown.y1 + MARGIN];
        Self { page: page.map(|edge| edge as f32), ..Self::default() }
    }

    pub fn follow(&mut self, operator: &[u8], numbers: &[f32], transform: Matrix, is_white: bool) {
        match (operator, numbers) {
            (b"m" | b"l" | b"c" | b"v" | b"y", _) => self.extend(numbers, transform),
            (b"re", &[x, y, width, height]) => {
                self.extend(&[x, y, x + width, y, x, y + height, x + width, y + height], transform);
            }
            (b"BI", _) => {
                self.follow(b"re", &[0.0, 0.0, 1.0, 1.0], transform, false);
                self.fill();
            }
            (b"sh", _) => self.painted = vec![self.page],
            (b"f" | b"F" | b"f*" | b"B" | b"B*" | b"b" | b"b*", _) if !is_white => self.fill(),
            (b"f" | b"F" | b"f*" | b"B" | b"B*" | b"b" | b"b*" | b"S" | b"s" | b"n", _) => self.path = None,
            _ => {}
        }
    }

    fn extend(&mut self, coordinates: &[f32], transform: Matrix) {
        for (x, y) in coordinates.chunks_exact(2).map(|pair| transform.point(pair[0], pair[1])) {
            let [left, bottom, right, top] = self.path.unwrap_or([x, y, x, y]);
            self.path = Some([left.min(x), bottom.min(y), right.max(x), top.max(y)]);
        }
    }

    fn fill(&mut self) {
        self.painted.extend(self.path.take());
        if self.painted.len() > MAX_SHAPES {
            self.painted = vec![self.page];
        }
    }

    /// Whether a glyph at this point is on the page and, if it needs that, on something painted.
    pub fn shows(&self, (x, y): (f32, f32), needs_ground: bool) -> bool {
        let holds =
            |[left, bottom, right, top]: &Area| (left..=right).contains(&&x) && (bottom..=top).contains(&&y);
        holds(&self.page) && (!needs_ground || self.painted.iter().rev().any(holds))
    }
}

/// Whether an operator sets the fill to white. One number of a named colour space may be an ink's strength.
pub fn is_white(operator: &[u8], colour: &[f32]) -> bool {
    match (operator, colour.len()) {
        (b"g", 1) | (_, 3) => colour.iter().all(|channel| (0.98..=1.0).contains(channel)),
        (_, 4) => colour.iter().all(|ink| *ink < 0.02),
        _ => false,
    }
}
