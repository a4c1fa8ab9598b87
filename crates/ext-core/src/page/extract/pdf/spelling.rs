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
    finish(writer)
}

pub fn finish(writer: Writer) -> String {
    let mut characters: Vec<char> = without_leaders(&writer.finish()).chars().collect();
    characters.split_mut(|it| *it == '\n').for_each(restore_reading_order);
    characters.into_iter().collect()
}

fn is_right_to_left(character: &char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && !character.is_numeric()
}

fn is_left_to_right(character: &char) -> bool {
    character.is_alphabetic() && !is_right_to_left(character)
}

/// Hebrew and Arabic are drawn from the left like all else, so their words arrive backwards. The numbers
/// and Latin words among them do not.
fn restore_reading_order(line: &mut [char]) {
    let count = |test: fn(&char) -> bool| line.iter().filter(|it| test(it)).count();
    let turn_back = |run: &mut [char]| {
        for other in run.split_mut(is_right_to_left) {
            match other.iter().any(is_left_to_right) {
                true => trimmed(other, |it| it.is_alphanumeric()).reverse(),
                false => other
                    .split_mut(|it| *it == ' ')
                    .for_each(|it| trimmed(it, |it| it.is_numeric()).reverse()),
            }
        }
    };
    if count(is_right_to_left) > 2 * count(is_left_to_right) {
        line.reverse();
        return turn_back(line);
    }
    for run in line.split_mut(is_left_to_right).map(|run| trimmed(run, is_right_to_left)) {
        run.reverse();
        turn_back(run);
    }
}

/// From the first character that passes to the last.
fn trimmed(run: &mut [char], test: fn(&char) -> bool) -> &mut [char] {
    let start = run.iter().position(test).unwrap_or(0);
    let end = run.iter().rposition(test).map_or(0, |last| last + 1);
    &mut run[start..end]
}
