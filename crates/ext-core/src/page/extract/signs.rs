//! Structure that travels inside text, so that it survives table cells and embedded frames. The
//! signs are noncharacters, of which a capture is rid as it is read.

use serde::{Deserialize, Serialize};
use url::Url;

/// `LINK text ADDRESS url END`, or `IMAGE label END`.
pub const LINK: &str = "\u{fdd0}";
pub const ADDRESS: char = '\u{fdd1}';
pub const IMAGE: char = '\u{fdd2}';
/// `LANDMARK level name END`, with the level 0 for an anchor.
const LANDMARK: char = '\u{fdd3}';
pub const END: char = '\u{fdd4}';

/// A place in a text that can be asked for by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landmark {
    /// Counted from 0, by line feeds.
    pub line: usize,
    /// A heading's level. An anchor has none.
    pub level: Option<usize>,
    /// A heading's plain text, or an anchor's `id` or `name`.
    pub name: String,
}

pub fn landmark(level: Option<usize>, name: &str) -> String {
    let name = name.replace(|c| c == '\n' || (LANDMARK..=END).contains(&c), " ");
    format!("{LANDMARK}{}{name}{END}", level.unwrap_or(0))
}

/// The text without its landmarks, and those in order.
pub fn take_landmarks(text: &str) -> (String, Vec<Landmark>) {
    let mut parts = text.split(LANDMARK);
    let (mut body, mut landmarks) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
    let mut line = body.matches('\n').count();
    for (sign, after) in parts.filter_map(|part| part.split_once(END)) {
        let mut name = sign.chars();
        let level = name.next().and_then(|digit| digit.to_digit(10)).filter(|level| *level > 0);
        landmarks.push(Landmark {
            line,
            level: level.map(|level| level as usize),
            name: name.as_str().into(),
        });
        line += after.matches('\n').count();
        body.push_str(after);
    }
    (body, landmarks)
}

pub fn put_landmarks(body: &str, landmarks: &[Landmark]) -> String {
    let (mut text, mut landmarks) = (String::with_capacity(body.len()), landmarks.iter().peekable());
    for (number, line) in body.split_inclusive('\n').enumerate() {
        while let Some(next) = landmarks.next_if(|next| next.line == number) {
            text.push_str(&landmark(next.level, &next.name));
        }
        text.push_str(line);
    }
    text
}

/// Finishes a text in [`super::Style::Cited`]. Its images are numbered, and `link` gives what
/// stands for each link's text and address.
pub fn cite(body: &str, mut link: impl FnMut(&str, &Url) -> String) -> String {
    let (mut text, mut link_start, mut images) = (String::with_capacity(body.len()), None, 0);
    let mut rest = body;
    while let Some(at) = rest.find(|c| ('\u{fdd0}'..=IMAGE).contains(&c)) {
        text.push_str(&rest[..at]);
        let (sign, after) = rest[at..].split_at(LINK.len());
        if sign == LINK {
            (link_start, rest) = (Some(text.len()), after);
            continue;
        }
        // A text that was cut to a limit may end inside a sign.
        let (inside, after) = after.split_once(END).unwrap_or_default();
        if sign.starts_with(IMAGE) {
            text.push_str(&format!("[Image {images}{}{inside}]", if inside.is_empty() { "" } else { ": " }));
            images += 1;
        } else if let Some((start, url)) = link_start.take().zip(Url::parse(inside).ok()) {
            let label = text.split_off(start);
            text.push_str(&link(&label, &url));
        }
        rest = after;
    }
    text + rest
}
