//! What a page has painted, as far as it decides whether text shows or is struck.

use hayro_syntax::page::Page;

use super::brush::{Area, Brush, Colour, WHITE, holds};
use super::layout::{Glyph, Matrix};

/// A page with more shapes is a drawing, and all of its text counts as shown.
const MAX_SHAPES: usize = 2_000;
/// A thinner shape is a line.
const THICKEST_LINE: f32 = 2.0;
/// Shapes are looked up in so many bands of the page.
const BANDS: usize = 64;
/// In points. Smaller type is a speck on paper.
const SMALLEST_TYPE: f32 = 1.0;

struct Shape {
    area: Area,
    paint: Paint,
}

#[derive(Clone, Copy, PartialEq)]
enum Paint {
    /// A plain, opaque box.
    Solid(Colour),
    /// White, but perhaps not all over its area.
    Pale,
    /// A picture, or any other shape.
    Other,
}

/// How a glyph was painted.
pub struct Ink {
    pub brush: Brush,
    /// The text rendering mode, of which 0 only fills and 3 draws nothing.
    pub mode: u8,
    /// How many shapes were painted before it.
    pub order: usize,
}

#[derive(Default)]
pub struct Grounds {
    page: Area,
    /// The points of the path that is being built.
    path: Vec<(f32, f32)>,
    will_clip: bool,
    shapes: Vec<Shape>,
    /// For each band, the shapes that reach into it.
    bands: Vec<Vec<usize>>,
    /// The level lines.
    lines: Vec<Area>,
}

impl Grounds {
    pub fn of(page: &Page) -> Self {
        /// A glyph whose centre is just outside still shows in part.
        const MARGIN: f64 = 10.0;
        let shown = page.intersected_crop_box();
        let page = [shown.x0 - MARGIN, shown.y0 - MARGIN, shown.x1 + MARGIN, shown.y1 + MARGIN];
        Self { page: page.map(|edge| edge as f32), bands: vec![Vec::new(); BANDS], ..Self::default() }
    }

    pub fn order(&self) -> usize {
        self.shapes.len()
    }

    pub fn follow(&mut self, operator: &[u8], numbers: &[f32], transform: Matrix, brush: &mut Brush) {
        let placed = |coordinates: &[f32]| -> Vec<_> {
            coordinates.chunks_exact(2).map(|pair| transform.point(pair[0], pair[1])).collect()
        };
        match (operator, numbers) {
            (b"m" | b"l" | b"c" | b"v" | b"y", _) => self.path.extend(placed(numbers)),
            (b"re", &[x, y, width, height]) => {
                self.path.extend(placed(&[x, y, x + width, y, x, y + height, x + width, y + height]));
            }
            (b"BI", _) => {
                let (area, _) = outline(&placed(&[0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0]));
                self.add(Shape { area: brush.clipped(area), paint: Paint::Other });
            }
            (b"sh", _) => self.add(Shape { area: brush.clip, paint: Paint::Other }),
            (b"W" | b"W*", _) => self.will_clip = true,
            (b"f" | b"F" | b"f*" | b"B" | b"B*" | b"b" | b"b*" | b"S" | b"s" | b"n", _) => {
                self.paint(operator, brush);
            }
            _ => {}
        }
    }

    fn paint(&mut self, operator: &[u8], brush: &mut Brush) {
        let (path, will_clip) = (std::mem::take(&mut self.path), std::mem::take(&mut self.will_clip));
        let (area, is_box) = outline(&path);
        let (area, is_solid) = (brush.clipped(area), is_box && brush.is_opaque());
        let (width, height) = (area[2] - area[0], area[3] - area[1]);
        if operator != b"n" && (0.0..=THICKEST_LINE).contains(&height) && width > 2.0 * THICKEST_LINE {
            self.lines.extend((self.lines.len() < MAX_SHAPES).then_some(area));
        }
        if !matches!(operator, b"S" | b"s" | b"n") {
            let paint = match brush.colour {
                Some(colour) if is_solid && width.min(height) > THICKEST_LINE => Paint::Solid(colour),
                _ if brush.is_like(WHITE) => Paint::Pale,
                _ => Paint::Other,
            };
            self.add(Shape { area, paint });
        }
        if will_clip && !path.is_empty() {
            (brush.clip, brush.is_loose) = (area, brush.is_loose || !is_box);
        }
    }

    fn band(&self, y: f32) -> usize {
        (((y - self.page[1]) / (self.page[3] - self.page[1]) * BANDS as f32) as usize).min(BANDS - 1)
    }

    fn add(&mut self, shape: Shape) {
        if self.shapes.len() <= MAX_SHAPES {
            for band in self.band(shape.area[1])..=self.band(shape.area[3]) {
                self.bands[band].push(self.shapes.len());
            }
            self.shapes.push(shape);
        }
    }

    /// Once the whole page is painted.
    pub fn shows(&self, glyph: &Glyph, Ink { brush, mode, order }: &Ink) -> bool {
        let centre = glyph.place.point(glyph.width / 2.0, 0.3);
        let [a, b, c, d, ..] = glyph.place.0;
        // A font of bitmaps has any size, and makes up for it in its widths.
        let is_speck = c.hypot(d).max(a.hypot(b) * glyph.width * 4.0) < SMALLEST_TYPE;
        if !holds(brush.clipped(self.page), centre) {
            return false;
        }
        if self.shapes.len() > MAX_SHAPES {
            return true;
        }
        let shapes = self.bands[self.band(centre.1)].iter().rev().map(|at| (*at, &self.shapes[*at]));
        let mut here = shapes.filter(|(_, shape)| holds(shape.area, centre));
        // The text of a scan lies undrawn on or under its picture.
        if *mode == 3 || *mode == 0 && brush.alpha < 0.05 {
            return here.any(|(_, shape)| shape.paint == Paint::Other);
        }
        let core = [glyph.place.point(glyph.width * 0.3, 0.1), glyph.place.point(glyph.width * 0.7, 0.55)];
        let is_covered = here.clone().next().is_some_and(|(at, Shape { area, paint })| {
            at >= *order && matches!(paint, Paint::Solid(_)) && core.iter().all(|point| holds(*area, *point))
        });
        let mut grounds = here.filter(|(at, _)| at < order).map(|(_, shape)| shape.paint);
        let ground = grounds.find(|paint| *paint != Paint::Pale || !brush.is_like(WHITE));
        let blends =
            matches!(ground.unwrap_or(Paint::Solid(WHITE)), Paint::Solid(ground) if brush.is_like(ground));
        !(is_speck || is_covered || *mode == 0 && blends)
    }

    /// Puts `~~` around each run of glyphs that a line crosses from its start to its end.
    pub fn strike(&self, glyphs: &mut [Glyph]) {
        let is_level = |one: &Glyph, next: &Glyph| one.place.0[5] == next.place.0[5];
        for row in glyphs.chunk_by_mut(is_level).filter(|row| row[0].place.0[1] == 0.0) {
            let [.., size, _, baseline] = row[0].place.0;
            let crosses =
                |line: &&Area| (0.2..0.45).contains(&((line[1].midpoint(line[3]) - baseline) / size));
            for [left, _, right, _] in self.lines.iter().filter(crosses) {
                let edge = |glyph: &Glyph, share: f32| glyph.place.point(glyph.width * share, 0.0).0;
                let is_under =
                    |glyph: &Glyph| (*left..*right).contains(&edge(glyph, 0.5)) && glyph.text.trim() != "";
                let (Some(first), Some(last)) =
                    (row.iter().position(is_under), row.iter().rposition(is_under))
                else {
                    continue;
                };
                let overhang = (edge(&row[first], 0.0) - left).max(right - edge(&row[last], 1.0));
                if first < last && overhang < size * 0.7 && !row[first].text.starts_with("~~") {
                    row[first].text.insert_str(0, "~~");
                    row[last].text.push_str("~~");
                }
            }
        }
    }
}

/// The box around some points, and whether they are just its corners.
fn outline(points: &[(f32, f32)]) -> (Area, bool) {
    let widen = |[left, bottom, right, top]: Area, (x, y): &(f32, f32)| {
        [left.min(*x), bottom.min(*y), right.max(*x), top.max(*y)]
    };
    let area @ [left, bottom, right, top] =
        points.iter().fold([f32::MAX, f32::MAX, f32::MIN, f32::MIN], widen);
    let corners = [(left, bottom), (left, top), (right, bottom), (right, top)];
    (area, points.len() <= 5 && corners.iter().all(|corner| points.contains(corner)))
}
