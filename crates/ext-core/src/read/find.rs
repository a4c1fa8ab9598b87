//! `find`: the passages of a text that hold a phrase.

use std::ops::Range;

use icu_normalizer::DecomposingNormalizerBorrowed;

use super::contents::{Contents, Form};

/// A longer passage is cut down to this many bytes on either side of the phrase.
const AROUND: usize = 500;

/// The passages, each under its headings and with its offset, and how many there are.
pub fn passages(contents: &Contents, phrase: &str, within: Range<usize>) -> (String, usize) {
    let text = contents.text();
    let phrase = Folded::new(phrase.trim(), false).text;
    // Marks and link targets are not what a reader sees, unless they are what is asked for.
    let as_written = phrase.contains(['*', '`', '[', ']', '~', '\\']) || phrase.contains("://");
    let folded = Folded::new(&text[within.clone()], contents.form == Form::Markdown && !as_written);
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, _) in folded.text.match_indices(&phrase) {
        let [first, last] = [at, at + phrase.len() - 1].map(|at| within.start + folded.sources[at] as usize);
        match found.last_mut() {
            Some(previous) if last < previous.end => {}
            Some(previous) if first < previous.end => previous.end = passage(contents, first, last).end,
            _ => found.push(passage(contents, first, last)),
        }
    }
    let (mut out, mut shown_path, mut counted) = (String::new(), String::new(), (0, 0));
    for range in &found {
        let path = contents.path_to(range.start);
        if path != shown_path {
            out += &format!("\n## {path}\n");
            shown_path = path;
        }
        let from = if range.start < counted.0 { (0, 0) } else { counted };
        counted = (range.start, from.1 + text[from.0..range.start].chars().count());
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let opening = if before.is_empty() || before.ends_with('\n') {
            table_header(before, &text[range.clone()])
        } else {
            "…".into()
        };
        let closing = if after.is_empty() || after.starts_with('\n') { "" } else { "…" };
        out += &format!("\n[offset {}] {opening}{}{closing}\n", counted.1, &text[range.clone()]);
    }
    (out, found.len())
}

/// The lines from `first` to `last`, or their paragraph in a text whose lines are wrapped.
fn passage(contents: &Contents, first: usize, last: usize) -> Range<usize> {
    let text = contents.text();
    let (least, most) =
        (text.floor_char_boundary(first.saturating_sub(AROUND)), text.ceil_char_boundary(last + AROUND));
    let bounds = |gap: &str| {
        let start =
            text[least..first].rfind(gap).map(|at| least + at + gap.len()).or((least == 0).then_some(0));
        (start, text[last..most].find(gap).map(|at| last + at).or((most == text.len()).then_some(most)))
    };
    match (bounds("\n\n"), bounds("\n")) {
        ((Some(start), Some(end)), _) if contents.form == Form::Wrapped => start..end,
        (_, (start, end)) => start.unwrap_or(least)..end.unwrap_or(most),
    }
}

/// A row of a table means little without the names of its columns.
fn table_header(before: &str, row: &str) -> String {
    let above = before.lines().rev().take_while(|line| row.starts_with('|') && line.starts_with('|'));
    above.last().map(|header| format!("\n{header}\n")).unwrap_or_default()
}

/// Text in lower case and without accents, with plain spaces, quotes and hyphens.
pub struct Folded {
    pub text: String,
    /// For each byte, where its character stands in the source.
    sources: Vec<u32>,
}

impl Folded {
    pub fn new(source: &str, drops_marks: bool) -> Self {
        let mut folded = Self { text: String::with_capacity(source.len()), sources: Vec::new() };
        let (mut escaped, mut target_depth) = (false, 0);
        for (at, c) in source.char_indices() {
            let is_mark = drops_marks && !std::mem::take(&mut escaped);
            let plain = match c {
                '\\' if is_mark && source[at + 1..].starts_with(|c: char| c.is_ascii_punctuation()) => {
                    escaped = true;
                    continue;
                }
                '(' if is_mark
                    && (target_depth > 0 || source[..at].ends_with(']') && is_address(&source[at + 1..])) =>
                {
                    target_depth += 1;
                    continue;
                }
                _ if target_depth > 0 && !c.is_whitespace() => {
                    target_depth -= usize::from(c == ')' && is_mark);
                    continue;
                }
                '*' | '`' | '[' | ']' | '~' if is_mark => continue,
                '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => continue,
                _ if c.is_whitespace() && folded.text.ends_with(' ') => continue,
                _ if is_break_in_word(&source[..at], &source[at..]) => continue,
                _ if c.is_whitespace() => ' ',
                '‘' | '’' => '\'',
                '“' | '”' => '"',
                '\u{2010}'..='\u{2013}' | '−' => '-',
                '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
                'ς' => 'σ',
                _ => c,
            };
            target_depth = 0;
            match plain {
                '\0'..='\u{7f}' => folded.text.push(plain.to_ascii_lowercase()),
                'ß' | 'ẞ' => folded.text += "ss",
                _ => {
                    let parts = DecomposingNormalizerBorrowed::new_nfd().normalize_iter(plain.to_lowercase());
                    folded.text.extend(parts.filter(|part| !('\u{300}'..='\u{36f}').contains(part)));
                }
            }
            folded.sources.resize(folded.text.len(), at as u32);
        }
        folded
    }
}

/// A line may end in the midst of a word: after a hyphen, or anywhere in Chinese and Japanese. So no
/// hyphen between letters counts.
fn is_break_in_word(before: &str, rest: &str) -> bool {
    const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{2011}'];
    let is_han = |c: char| matches!(c, '\u{3001}'..='\u{9fff}');
    if let Some(after) = rest.strip_prefix(HYPHENS) {
        let after = after.strip_prefix('\n').unwrap_or(after);
        return before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic);
    }
    let Some(after) = rest.strip_prefix(['\n', ' ']) else { return false };
    let is_hyphenated = before.strip_suffix(HYPHENS).is_some_and(|word| word.ends_with(char::is_alphabetic));
    rest.starts_with('\n') && is_hyphenated && after.starts_with(char::is_alphabetic)
        || before.ends_with(is_han) && after.starts_with(is_han)
}

fn is_address(text: &str) -> bool {
    ["http", "mailto:", "tel:"].iter().any(|scheme| text.starts_with(scheme))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(text: &str, phrase: &str) -> String {
        passages(&Contents::of_markdown(text.into()), phrase, 0..text.len()).0
    }

    #[test]
    fn gives_each_passage_once_under_its_headings_with_an_offset_in_characters() {
        let text = "# 潮\n\nNone here.\n\n## Fees\n\nA fee, and a FEE.\n\nOther.\n\nLast fee";
        assert_eq!(
            find(text, " fee"),
            "\n## 潮 > Fees\n\n[offset 17] ## Fees\n\n[offset 26] A fee, and a FEE.\n\n[offset 53] Last fee\n"
        );
    }

    #[test]
    fn case_spaces_quotes_and_marks_do_not_matter() {
        let text = "It’s **1\u{a0}250** [kr](https://example.com/a_(b)) a\\_day";
        assert_eq!(find(text, "IT'S 1 250\u{2009}KR a_day"), format!("\n[offset 0] {text}\n"));
        assert_eq!(find(text, "example"), "");
        assert_ne!(find(text, "https://example.com"), "");
        assert_ne!(find("Call `rows[0](x)`.", "rows[0](x)"), "");
    }

    #[test]
    fn accents_do_not_matter() {
        for phrase in ["café", "CAFE", "strasse", "istanbul"] {
            assert_ne!(find("A cafe\u{301} on the Straße in İstanbul", phrase), "", "{phrase}");
        }
    }

    #[test]
    fn a_word_is_found_across_the_end_of_a_line() {
        let text = "Use −c, includ-\ning the well-\nknown 潮\n汐（表）";
        for phrase in ["use -c", "including", "well-known", "潮汐(表)"] {
            assert_ne!(find(text, phrase), "", "{phrase}");
        }
        assert_eq!(find(text, "thewell"), "");
    }

    #[test]
    fn a_row_comes_with_its_header_and_a_long_line_is_cut() {
        let table = "| Port | Fee |\n| --- | --- |\n| Hull | 7 |\n| Oban | 4 |";
        assert_eq!(find(table, "oban"), "\n[offset 42] \n| Port | Fee |\n| Oban | 4 |\n");
        let found = find(&format!("{0}gauge{0}", "é".repeat(5000)), "gauge");
        assert!(
            found.starts_with("\n[offset 4750] …é") && found.ends_with("é…\n") && found.len() < 1100,
            "{found}"
        );
    }
}
