//! The word for a colour.

/// Each name holds up to its hue.
const HUES: [(f32, &str); 9] = [
    (15.0, "red"),
    (45.0, "orange"),
    (70.0, "yellow"),
    (165.0, "green"),
    (195.0, "cyan"),
    (255.0, "blue"),
    (315.0, "purple"),
    (345.0, "pink"),
    (360.0, "red"),
];

#[derive(Clone, Copy)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// From three channels with spaces between them.
    pub fn parse(channels: &str) -> Option<Self> {
        let channels: Vec<u8> = channels.split(' ').flat_map(str::parse).collect();
        channels.try_into().ok().map(Self)
    }

    pub fn name(self) -> &'static str {
        let [r, g, b] = self.0.map(f32::from);
        let (most, least) = (r.max(g).max(b), r.min(g).min(b));
        let hue = (3f32.sqrt() * (g - b)).atan2(2.0 * r - g - b).to_degrees().rem_euclid(360.0);
        match most - least {
            24.0.. => HUES.iter().find(|(end, _)| hue <= *end).map_or("red", |(_, name)| name),
            _ if most < 50.0 => "black",
            _ if least > 245.0 => "white",
            _ => "grey",
        }
    }
}
