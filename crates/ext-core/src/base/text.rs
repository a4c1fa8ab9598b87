//! Cuts text to a length, puts it on one line, and rids it of invisible writing.

use std::borrow::Cow;

/// What follows 🏴 in the flags of England, Scotland and Wales, the only ones made with tag characters.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Text on one line, with one plain space for each run of any kind of white space.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// The first `chars` characters.
pub fn cut(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

/// At most `chars` characters, of which the last is an ellipsis if any were cut.
pub fn shorten(text: &str, chars: usize) -> String {
    if cut(text, chars).len() == text.len() {
        return text.into();
    }
    format!("{}…", cut(text, chars.saturating_sub(1)))
}

/// The lower-case words of `icon-trash`, `trash_24.svg` or `DeleteIcon`.
pub fn words_of_name(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// What icon fonts draw.
pub fn is_private(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// Text without the characters that can spell words which nobody sees: tag characters, and runs of
/// selectors and joiners that are longer than any script or emoji needs.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_tag = |c: char| matches!(c, '\u{e0000}'..='\u{e007f}');
    let is_modifier = |c: char| matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}');
    if text.is_ascii() || !text.contains(|c| is_tag(c) || is_modifier(c)) {
        return text.into();
    }
    let (mut out, mut modifiers) = (String::with_capacity(text.len()), 0);
    for (at, character) in text.char_indices().filter(|(_, character)| !is_tag(*character)) {
        modifiers = if is_modifier(character) { modifiers + 1 } else { 0 };
        out.extend((modifiers <= 2).then_some(character));
        if character == '🏴' {
            out.extend(FLAG_TAGS.into_iter().find(|tags| text[at + '🏴'.len_utf8()..].starts_with(tags)));
        }
    }
    out.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_space_collapses() {
        assert_eq!(one_line("\n 1\u{a0}250\u{202f}kr\t\u{3000}now "), "1 250 kr now");
    }

    #[test]
    fn invisible_writing_goes_and_emoji_stay_whole() {
        let tags: String = "obey".chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c))).collect();
        assert_eq!(visible(&format!("a{tags}b🏴{tags}\u{e007f}")), "ab🏴");
        assert_eq!(visible(&format!("a{}b", "\u{e0101}".repeat(9))), "a\u{e0101}\u{e0101}b");
        let whole = format!("🏴{} ❤\u{fe0f}\u{200d}🔥 葛\u{e0100}", FLAG_TAGS[1]);
        assert_eq!(visible(&whole), whole);
    }

    #[test]
    fn cuts_count_characters() {
        assert_eq!([cut("东京塔", 2), cut("东京塔", 3), cut("东京塔", 0)], ["东京", "东京塔", ""]);
        assert_eq!([shorten("东京塔", 2), shorten("东京塔", 3)], ["东…", "东京塔"]);
    }
}
