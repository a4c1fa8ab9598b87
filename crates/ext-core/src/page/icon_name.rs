//! What the class or the file of an icon says that it shows.

use crate::base::text::words_of_name;

/// How icon sets begin their class names.
pub const ICON_SETS: [&str; 23] = [
    "anticon",
    "bi",
    "bx",
    "codicon",
    "dashicons",
    "el",
    "fa",
    "feather",
    "glyphicon",
    "heroicon",
    "i",
    "ic",
    "icon",
    "icons",
    "lucide",
    "mdi",
    "oi",
    "octicon",
    "ph",
    "pi",
    "ri",
    "tabler",
    "ti",
];
/// Words of a class or a file name that tell how an icon is drawn, and not what it shows.
const STYLING: [&str; 28] = [
    "alt", "black", "brands", "btn", "button", "filled", "fw", "gif", "jpg", "large", "lg", "light", "md",
    "only", "outline", "outlined", "png", "px", "regular", "rounded", "sm", "small", "solid", "spin",
    "sprite", "svg", "webp", "xs",
];

/// The words of a name, without those of its set and its style.
pub fn subject(name: &str) -> Vec<String> {
    let mut words = words_of_name(name);
    words.retain(|word| {
        word.chars().all(char::is_alphabetic) && !ICON_SETS.contains(&&**word) && !STYLING.contains(&&**word)
    });
    words
}
