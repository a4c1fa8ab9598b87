//! Knows a tick, a cross and a dash by their shape, for the drawings that nothing names.

/// The points to a side of the fact `:shape`. `extension/page/icons.js` holds the same number.
const SIDE: usize = 24;
/// Fewer points in one colour are the gaps that sampling leaves.
const SPECK: usize = 4;

/// Touching points of one colour.
struct Patch {
    points: Vec<(f32, f32)>,
    left: f32,
    top: f32,
    width: f32,
    height: f32,
}

/// The sign may stand alone, or in the middle of round or square frames.
pub fn sign(shape: &str) -> Option<&'static str> {
    let mut patches = patches(shape.as_bytes().try_into().ok()?);
    let figure = patches.swap_remove((0..patches.len()).min_by_key(|at| patches[*at].area())?);
    // A tick may break through its ring.
    if matches!(&patches[..], [ring] if ring.is_ring()) && figure.is_tick() {
        return Some("✓");
    }
    if patches.len() > 3 || !patches.iter().all(|frame| frame.frames(&figure)) {
        return None;
    }
    let is_dash = figure.width >= figure.height * 3.0 && figure.points.len() * 10 >= figure.area() * 8;
    let signs = [(figure.is_cross(), "✗"), (figure.is_tick(), "✓"), (is_dash, "–")];
    signs.into_iter().find_map(|(is, sign)| is.then_some(sign))
}

/// Without the background, which does not pass between points that touch at a corner.
fn patches(colours: &[u8; SIDE * SIDE]) -> Vec<Patch> {
    let mut is_taken = [false; SIDE * SIDE];
    let mut flood = |mut open: Vec<(usize, usize)>, colour: u8, passes_corners: bool| {
        let mut points = Vec::new();
        while let Some((x, y)) = open.pop() {
            if x >= SIDE || y >= SIDE || colours[y * SIDE + x] != colour || is_taken[y * SIDE + x] {
                continue;
            }
            is_taken[y * SIDE + x] = true;
            points.push((x as f32, y as f32));
            let (left, up) = (x.wrapping_sub(1), y.wrapping_sub(1));
            open.extend([(left, y), (x + 1, y), (x, up), (x, y + 1)]);
            if passes_corners {
                open.extend([(left, up), (left, y + 1), (x + 1, up), (x + 1, y + 1)]);
            }
        }
        points
    };
    flood((0..SIDE).flat_map(|at| [(at, 0), (0, at), (at, SIDE - 1), (SIDE - 1, at)]).collect(), b'0', false);
    let patch = |(at, colour): (usize, &u8)| {
        let points = flood(vec![(at % SIDE, at / SIDE)], *colour, true);
        (points.len() >= if *colour == b'0' { SPECK } else { 1 }).then(|| Patch::new(points))
    };
    colours.iter().enumerate().filter_map(patch).collect()
}

impl Patch {
    fn new(points: Vec<(f32, f32)>) -> Self {
        let span = |of: fn(&(f32, f32)) -> f32| {
            let least = points.iter().map(of).fold(f32::MAX, f32::min);
            (least, points.iter().map(of).fold(least, f32::max) - least + 1.0)
        };
        let ((left, width), (top, height)) = (span(|point| point.0), span(|point| point.1));
        Self { points, left, top, width, height }
    }

    fn area(&self) -> usize {
        (self.width * self.height) as usize
    }

    /// Its points, from 0 to 1 across its box.
    fn scaled(&self) -> impl Iterator<Item = (f32, f32)> {
        self.points
            .iter()
            .map(|(x, y)| ((x - self.left + 0.5) / self.width, (y - self.top + 0.5) / self.height))
    }

    /// A circle and a square look the same in a mirror, along their rim. A shield or a calendar does not.
    fn frames(&self, figure: &Self) -> bool {
        let middle = |it: &Self| (it.left + it.width / 2.0, it.top + it.height / 2.0);
        let ((x, y), (across, down)) = (middle(self), middle(figure));
        let starts = |along: fn(&(f32, f32)) -> (f32, f32)| {
            let mut starts = [f32::MAX; SIDE];
            for (line, at) in self.points.iter().map(along) {
                starts[line as usize] = starts[line as usize].min(at);
            }
            starts.into_iter().filter(|start| *start < f32::MAX).collect::<Vec<_>>()
        };
        let (rows, columns) = (starts(|(x, y)| (*y, *x)), starts(|(x, y)| (*x, *y)));
        let is_even = |starts: &[f32]| {
            let uneven: f32 =
                starts.iter().zip(starts.iter().rev()).map(|(one, other)| (one - other).abs()).sum();
            let half = &starts[..starts.len() / 2];
            uneven <= starts.len() as f32 * 0.3 && half.is_sorted_by(|one, next| one >= next)
        };
        (self.width - self.height).abs() <= 1.0
            && self.width > figure.width
            && (x - across).abs().max((y - down).abs()) <= 1.5
            && is_even(&rows)
            && is_even(&columns)
    }

    /// How far the farthest point lies from some strokes, and the farthest of their ends and middles from a point.
    fn misfit(&self, strokes: [[(f32, f32); 2]; 2]) -> (f32, f32) {
        let distance = |(x, y): (f32, f32), [(left, top), (right, bottom)]: [(f32, f32); 2]| {
            let (wide, high) = (right - left, bottom - top);
            let along =
                (((x - left) * wide + (y - top) * high) / (wide * wide + high * high)).clamp(0.0, 1.0);
            (x - left - along * wide).hypot(y - top - along * high)
        };
        let stray = self.scaled().map(|point| distance(point, strokes[0]).min(distance(point, strokes[1])));
        let gap =
            |(x, y): &(f32, f32)| self.scaled().map(|it| (it.0 - x).hypot(it.1 - y)).fold(f32::MAX, f32::min);
        let marks = strokes.map(|[from, to]| [from, to, (from.0.midpoint(to.0), from.1.midpoint(to.1))]);
        (stray.fold(0.0, f32::max), marks.as_flattened().iter().map(gap).fold(0.0, f32::max))
    }

    fn is_cross(&self) -> bool {
        let (stray, gap) = self.misfit([[(0.1, 0.1), (0.9, 0.9)], [(0.1, 0.9), (0.9, 0.1)]]);
        (0.8..1.25).contains(&(self.width / self.height)) && stray < 0.18 && gap < 0.12
    }

    fn is_ring(&self) -> bool {
        self.points.len() >= SIDE * 2
            && self.scaled().all(|(x, y)| (0.35..0.55).contains(&(x - 0.5).hypot(y - 0.5)))
    }

    fn is_tick(&self) -> bool {
        let fits = |(start, turn)| {
            let (stray, gap) = self.misfit([[(0.08, start), (turn, 0.87)], [(turn, 0.87), (0.92, 0.1)]]);
            stray < 0.21 && gap < 0.12
        };
        // A slash, which says the opposite, has its lowest point at its very left.
        let turns = self.scaled().all(|(x, y)| x > 0.12 || y < 0.88);
        (0.95..1.8).contains(&(self.width / self.height))
            && turns
            && [(0.45, 0.36), (0.55, 0.36), (0.68, 0.3)].into_iter().any(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(is_painted: impl Fn(i32, i32) -> bool) -> Option<&'static str> {
        let side = SIDE as i32;
        let point = |at: i32| if is_painted(at % side, at / side) { '1' } else { '0' };
        sign(&(0..side * side).map(point).collect::<String>())
    }

    #[test]
    fn a_sign_is_known_painted_or_cut_out_and_a_slash_is_none() {
        let within = |x: i32, y: i32| (6..18).contains(&x) && (6..18).contains(&y);
        let cross = |x: i32, y: i32| within(x, y) && ((x - y).abs() <= 1 || (x + y - 23).abs() <= 1);
        let tick = |x: i32, y: i32| within(x, y) && (15 - (x - 10).abs() - y).abs() <= 1;
        let square = |x: i32, y: i32| (1..23).contains(&x) && (1..23).contains(&y);
        assert_eq!([drawn(cross), drawn(|x, y| square(x, y) && !cross(x, y))], [Some("✗"); 2]);
        assert_eq!([drawn(tick), drawn(|x, y| square(x, y) && !tick(x, y))], [Some("✓"); 2]);
        assert_eq!(drawn(|x, y| within(x, y) && (x + y - 23).abs() <= 1), None);
        assert_eq!([drawn(square), drawn(|_, _| false), sign("01")], [None; 3]);
    }
}
