//! Cuts text to a length, and puts it on one line.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_space_collapses() {
        assert_eq!(one_line("\n 1\u{a0}250\u{202f}kr\t\u{3000}now "), "1 250 kr now");
    }

    #[test]
    fn cuts_count_characters() {
        assert_eq!([cut("东京塔", 2), cut("东京塔", 3), cut("东京塔", 0)], ["东京", "东京塔", ""]);
        assert_eq!([shorten("东京塔", 2), shorten("东京塔", 3)], ["东…", "东京塔"]);
    }
}
