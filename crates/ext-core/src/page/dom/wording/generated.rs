//! The text that styles generate: `::before`, `::after` and the numbers of lists.

use super::stars::STAR_FACTS;
use super::{Edits, Place, first_in_line};
use crate::base::text;
use crate::page::dom::{Dom, NodeId, Part, flag};

/// Signs that only adorn a line when nothing else is generated with them.
const ORNAMENTS: &str = "•·‣◦▪▫■□●○◆◇▸▹►▶▾▿▼▴▲◂◀›‹»«><→←↑↓↗⟶➔➜➤❯❮⌄|/\\.—–_“”‘’\"'❝❞#¶§☰≡×✕\u{200b}\u{feff}\u{2060}\u{fe0e}\u{fe0f}";

pub fn spell(dom: &mut Dom, edits: &mut Edits) {
    for id in 0..dom.nodes.len() {
        let marker = dom.nodes[id].take_attribute(":marker").map(|content| words(&content));
        let has_words = |dom: &Dom| dom.words_in(id).next().is_some();
        let mut is_marked = false;
        if let Some(marker) = marker.filter(|marker| says_something(marker) && has_words(dom)) {
            let seen = dom[id].seen && dom.seen_words_in(id).next().is_some();
            edits.add(dom, Place::First, id, format!("{} ", marker.trim())).play(Part::Marker).seen = seen;
            is_marked = true;
        }
        for (name, place) in [(":before", Place::First), (":after", Place::Last)] {
            let Some(fact) = dom.nodes[id].take_attribute(name) else { continue };
            let Some((Ok(flags), content)) =
                fact.split_once(' ').map(|(flags, rest)| (flags.parse::<u32>(), rest))
            else {
                continue;
            };
            let text = words(content);
            // A quotation's marks, a link's only sign and a decimal point are not ornaments.
            let is_in_line = flags & (flag::BLOCK | flag::SPACED) == 0;
            let is_point = text == "." && is_in_line && dom[id].tag() == "span";
            let is_only_sign =
                dom[id].is_cell() && !has_words(dom) && text.contains(['×', '✕', '—', '–', '●', '•']);
            let is_meant = is_point || is_only_sign || is_in_line && qualifies_number(dom, place, id, &text);
            if !says_something(&text) && dom[id].tag() != "q" && !is_meant {
                if !text.is_empty() && flags & flag::OUT_OF_FLOW == 0 && parts_words(dom, place, id) {
                    edits.add(dom, place, id, " ");
                }
                continue;
            }
            let stars = STAR_FACTS.iter().filter_map(|fact| {
                Some((fact.to_string(), dom[id].attribute(&format!("{name}{fact}"))?.to_string()))
            });
            let stars: Vec<_> = stars.collect();
            // A copy that lies over the text is its shadow or its glitch.
            let is_copy = dom.words_in(id).take(1).any(|own| dom[own].value.trim() == text.trim());
            if flags & flag::OUT_OF_FLOW != 0 && is_copy && stars.is_empty() {
                continue;
            }
            let is_marker = place == Place::First
                && !is_marked
                && dom[id].tag() == "li"
                && content.contains("counter(")
                && has_words(dom);
            let (part, text) = match (is_marker, is_in_line) {
                (true, _) => (Part::Marker, format!("{} ", text.trim())),
                (_, true) => (Part::Generated, text),
                _ => (Part::Generated, format!(" {text} ")),
            };
            let shows = flags & (flag::UNSEEN | flag::TRANSPARENT | flag::CONCEALED) == 0;
            // Unseen text may be all that names a button.
            if !shows && has_words(dom) {
                continue;
            }
            let node = edits.add(dom, place, id, text).play(part);
            node.attributes = stars;
            // An empty element takes no room when its generated text is positioned.
            // Styles replace a text by hiding it and showing their own.
            let replaces = dom[id].flags
                & (flag::UNSEEN | flag::TRANSPARENT | flag::CONCEALED | flag::CLIPS | flag::OUT_OF_FLOW)
                == flag::UNSEEN
                && dom[dom[id].parent].seen;
            node.seen = shows
                && (node.seen
                    || replaces
                    || dom[id].seen && flags & flag::OUT_OF_FLOW != 0 && !has_words(dom));
        }
    }
}

/// Whether a sign stands right before a number, as in `<5`, `▼3%` or `12/05`.
fn qualifies_number(dom: &Dom, place: Place, id: NodeId, sign: &str) -> bool {
    let after = if place == Place::First { id + 1 } else { dom.subtree(id).end };
    let is_tight = matches!(sign, "–" | "<" | ">" | "×" | "/" | ".")
        || matches!(sign.trim(), "→" | "×" | "▲" | "▼" | "▴" | "▾" | "↑" | "↓");
    is_tight
        && !dom[id].is_control()
        && dom[id].tag() != "li"
        && first_in_line(dom.nodes[after..].iter()).starts_with(char::is_numeric)
}

/// Whether nothing but this generated text stands between two words of a line.
fn parts_words(dom: &Dom, place: Place, id: NodeId) -> bool {
    let (before, after) = dom.nodes.split_at(if place == Place::First { id } else { dom.subtree(id).end });
    !dom[id].has(flag::BLOCK)
        && first_in_line(before.iter().rev()).ends_with(char::is_alphanumeric)
        && first_in_line(after.iter()).starts_with(char::is_alphanumeric)
}

fn says_something(text: &str) -> bool {
    text.contains(|c: char| !c.is_whitespace() && !ORNAMENTS.contains(c))
}

/// The text of a computed `content` value. What follows a slash is its stated alternative.
pub fn words(content: &str) -> String {
    let (mut text, mut rest) = (String::new(), content.trim_start());
    while let Some(first) = rest.chars().next() {
        let end = if first == '"' {
            read_string(rest, &mut text)
        } else {
            let end = token_end(rest);
            match &rest[..end] {
                "/" if !matches!(rest[end..].trim(), "\"\"") => text.clear(),
                "open-quote" => text.push('“'),
                "close-quote" => text.push('”'),
                token => text.extend(counter(token)),
            }
            end
        };
        rest = rest[end..].trim_start();
    }
    text::visible(&text).replace(|c| text::is_private(c) || ('\u{fdd0}'..='\u{fdef}').contains(&c), "")
}

/// Where a keyword or a function ends.
fn token_end(token: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(next) = token[at..].chars().next().filter(|next| depth > 0 || !matches!(next, ' ' | '"')) {
        depth += i32::from(next == '(') - i32::from(next == ')');
        at += if next == '"' { read_string(&token[at..], &mut String::new()) } else { next.len_utf8() };
    }
    at
}

/// Appends a quoted string's text and returns its length. Chrome writes control characters as `\a `.
fn read_string(quoted: &str, text: &mut String) -> usize {
    let mut characters = quoted.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '"' => return at + 1,
            '\\' => match characters.next() {
                Some((_, escaped @ ('"' | '\\'))) => text.push(escaped),
                _ => text.extend(characters.find(|(_, next)| *next == ' ').map(|_| ' ')),
            },
            _ => text.push(character),
        }
    }
    quoted.len()
}

/// Spells `counter(4,lower-roman)`. A style that is not known here gives digits.
fn counter(token: &str) -> Option<String> {
    let (value, style) = token.strip_prefix("counter(")?.strip_suffix(')')?.split_once(',')?;
    let value: i64 = value.parse().ok()?;
    let spelled = match (style, usize::try_from(value).unwrap_or(0)) {
        ("none" | "disc" | "circle" | "square", _) => String::new(),
        ("decimal-leading-zero", _) => format!("{value:02}"),
        ("lower-alpha" | "lower-latin" | "upper-alpha" | "upper-latin", number @ 1..) => {
            letters(number, "abcdefghijklmnopqrstuvwxyz")
        }
        ("lower-greek", number @ 1..) => letters(number, "αβγδεζηθικλμνξοπρστυφχψω"),
        ("lower-roman" | "upper-roman", number @ 1..4000) => roman(number),
        (
            "cjk-ideographic" | "simp-chinese-informal" | "trad-chinese-informal" | "japanese-informal",
            number @ 1..100,
        ) => {
            let digit = |digit: usize| "一二三四五六七八九".chars().nth(digit.wrapping_sub(1));
            let tens = [digit(number / 10).filter(|_| number >= 20), (number >= 10).then_some('十')];
            tens.into_iter().chain([digit(number % 10)]).flatten().collect()
        }
        _ => value.to_string(),
    };
    Some(if style.starts_with("upper") { spelled.to_uppercase() } else { spelled })
}

fn letters(number: usize, alphabet: &str) -> String {
    let size = alphabet.chars().count();
    let before = if number > size { letters((number - 1) / size, alphabet) } else { String::new() };
    before.chars().chain(alphabet.chars().nth((number - 1) % size)).collect()
}

fn roman(mut number: usize) -> String {
    const VALUES: [usize; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, sign) in VALUES.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        text += &sign.repeat(number / value);
        number %= value;
    }
    text
}
