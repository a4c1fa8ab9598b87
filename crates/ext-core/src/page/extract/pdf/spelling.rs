//! Turns glyphs into the words that a reader takes them for.

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::page::extract::writer::{Gap, Writer};

/// Each accent that stands alone, and its form on a letter. The last is the stroke of `≠`.
const ACCENTS: [(char, char); 15] = [
    ('`', '\u{300}'),
    ('´', '\u{301}'),
    ('ˆ', '\u{302}'),
    ('˜', '\u{303}'),
    ('~', '\u{303}'),
    ('¯', '\u{304}'),
    ('˘', '\u{306}'),
    ('˙', '\u{307}'),
    ('¨', '\u{308}'),
    ('˚', '\u{30a}'),
    ('˝', '\u{30b}'),
    ('ˇ', '\u{30c}'),
    ('¸', '\u{327}'),
    ('˛', '\u{328}'),
    (STROKE, STROKE),
];
const STROKE: char = '\u{338}';
/// So many dots in a row lead the eye to a page's number or a sum.
const LEADER: usize = 8;

/// Adds a glyph, which may be drawn in the place of the one before it.
pub fn push(text: &mut String, glyph: &str, overlaps: bool) {
    let is_under = |alone: char| {
        text.ends_with(alone) && (alone == STROKE || overlaps && glyph.starts_with(char::is_alphabetic))
    };
    let Some((_, accent)) = ACCENTS.iter().find(|(alone, _)| is_under(*alone)) else {
        return text.push_str(spelled(glyph));
    };
    text.pop();
    let letter = format!("{}{accent}", glyph.replace('ı', "i"));
    text.push_str(&ComposingNormalizerBorrowed::new_nfc().normalize(&letter));
}

/// Puts braces around the raised or lowered text from `start` on, if its end could be mistaken.
pub fn end_script(text: &mut String, start: usize, next: &str) {
    let Some(script) = text.get(start..).map(str::trim_end) else { return };
    let is_number = script.trim_start_matches(['-', '−']).chars().all(char::is_numeric);
    let is_word = script.chars().all(char::is_alphanumeric) && !next.starts_with(char::is_alphanumeric);
    let end = start + script.len();
    if is_number && next.starts_with(char::is_numeric) && end == text.len() {
        text.push(' ');
    } else if !is_number && !is_word {
        text.insert(end, '}');
        text.insert(start, '{');
    }
}

fn without_leaders(text: &str) -> String {
    let (mut short, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('.') {
        let length = rest[start..].find(|c| !matches!(c, '.' | ' ')).unwrap_or(rest.len() - start);
        let dots = rest[start..start + length].trim_end();
        short.extend([&rest[..start], if dots.matches('.').count() < LEADER { dots } else { "…" }]);
        rest = &rest[start + dots.len()..];
    }
    short + rest
}

pub fn spelled(glyph: &str) -> &str {
    match glyph {
        "ﬀ" => "ff",
        "ﬁ" => "fi",
        "ﬂ" => "fl",
        "ﬃ" => "ffi",
        "ﬄ" => "ffl",
        _ => glyph,
    }
}

/// Phrases as running text.
pub fn text<'a>(phrases: impl IntoIterator<Item = (Gap, &'a str)>) -> String {
    let mut writer = Writer::default();
    for (gap, words) in phrases {
        writer.gap(gap);
        writer.words(words);
    }
    let mut characters: Vec<char> = without_leaders(&writer.finish()).chars().collect();
    characters.split_mut(ends_right_to_left_run).for_each(restore_reading_order);
    characters.into_iter().collect()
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
