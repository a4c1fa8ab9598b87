//! The part of the graphics state that decides whether paint shows, and whether it hides what is under it.

use hayro_syntax::object::{Dict, Name, Object};

/// Left, bottom, right and top.
pub type Area = [f32; 4];
/// Red, green and blue, from 0 to 1.
pub type Colour = [f32; 3];

pub const WHITE: Colour = [1.0; 3];

#[derive(Clone, Copy)]
pub struct Brush {
    /// Missing for a pattern, or an ink that only its colour space explains.
    pub colour: Option<Colour>,
    pub alpha: f32,
    blends: bool,
    is_masked: bool,
    overprints: bool,
    /// The box around the clip.
    pub clip: Area,
    /// Whether paint may be lost within that box: the clip has another shape, or a form is being drawn.
    pub is_loose: bool,
}

impl Default for Brush {
    fn default() -> Self {
        let clip = [f32::MIN, f32::MIN, f32::MAX, f32::MAX];
        Self {
            colour: Some([0.0; 3]),
            alpha: 1.0,
            blends: false,
            is_masked: false,
            overprints: false,
            clip,
            is_loose: false,
        }
    }
}

impl Brush {
    /// Follows an operator that sets the fill. One number of a named colour space may be an ink's strength.
    pub fn dip(&mut self, operator: &[u8], numbers: &[f32]) {
        self.colour = match (operator, numbers) {
            (b"g", &[grey]) => Some([grey; 3]),
            (_, &[red, green, blue]) => Some([red, green, blue]),
            (_, &[cyan, magenta, yellow, black]) => {
                Some([cyan, magenta, yellow].map(|ink| (1.0 - ink) * (1.0 - black)))
            }
            _ => None,
        };
    }

    /// Takes on what an `ExtGState` sets.
    pub fn adopt(&mut self, settings: &Dict) {
        let is_other = |key: &str, plain: &str| {
            let value = settings.get::<Object>(key)?;
            Some(value.into_name().is_none_or(|name: Name| name.as_str() != plain))
        };
        self.alpha = settings.get("ca").unwrap_or(self.alpha);
        self.blends = is_other("BM", "Normal").unwrap_or(self.blends);
        self.is_masked = is_other("SMask", "None").unwrap_or(self.is_masked);
        self.overprints = settings.get("op").or_else(|| settings.get("OP")).unwrap_or(self.overprints);
    }

    pub fn is_opaque(&self) -> bool {
        self.colour.is_some()
            && self.alpha >= 1.0
            && !(self.blends || self.is_masked || self.overprints || self.is_loose)
    }

    pub fn is_like(&self, ground: Colour) -> bool {
        self.colour.is_some_and(|own| own.iter().zip(ground).all(|(own, other)| (own - other).abs() <= 0.02))
    }

    pub fn clipped(&self, [left, bottom, right, top]: Area) -> Area {
        [left.max(self.clip[0]), bottom.max(self.clip[1]), right.min(self.clip[2]), top.min(self.clip[3])]
    }
}

pub fn holds([left, bottom, right, top]: Area, (x, y): (f32, f32)) -> bool {
    (left..=right).contains(&x) && (bottom..=top).contains(&y)
}
