//! A snapshot's lines. All that a page says stands in quotes, so it cannot pose as our own words.

use std::collections::HashMap;

use url::Url;

use crate::base::text::{one_line, shorten};
use crate::page::outline::Control;
use crate::wire::limits::PART_BYTES;

const MAX_LINE_CHARS: usize = 2_000;
const MAX_LINK_CHARS: usize = 100;

pub fn quote(text: &str) -> String {
    serde_json::Value::from(text.replace(['\u{85}', '\u{2028}', '\u{2029}'], " ")).to_string()
}

/// The form in which texts are compared: lower case, with white space collapsed.
pub fn fold(text: &str) -> String {
    one_line(text).to_lowercase()
}

/// Long text takes several lines, so that any line fits into a part.
pub fn text_lines(role: &str, text: &str) -> Vec<String> {
    let chars: Vec<char> = text.chars().collect();
    if chars.is_empty() {
        return vec![role.into()];
    }
    let line =
        |piece: &[char]| format!("{role} {}", quote(&String::from_iter(piece))).trim_start().to_owned();
    chars.chunks(MAX_LINE_CHARS).map(line).collect()
}

pub fn control_line(number: u32, control: &Control, page: Option<&Url>) -> String {
    let word = |text: &str| {
        text.chars().filter(|c| c.is_ascii_alphabetic() || *c == '-').take(20).collect::<String>()
    };
    let mut words = vec![format!("[e{number}]"), word(&control.role)];
    words.extend((!control.name.is_empty()).then(|| quote(&control.name)));
    let is_implied = |kind: &&str| {
        matches!(*kind, "text" | "button" | "submit" | "checkbox" | "radio" | "range" | "number" | "search")
    };
    words.extend(control.input_type.as_deref().filter(|kind| !is_implied(kind)).map(word));
    words.extend(control.value.as_deref().map(|value| format!("= {}", quote(value))));
    words.extend(control.states.iter().cloned());
    words.extend(
        control
            .details
            .iter()
            .map(|(name, detail)| format!("{name}={}", quote(&shorten(detail, MAX_LINE_CHARS)))),
    );
    words.extend(control.href.as_deref().and_then(|href| short_link(href, page)));
    words.join(" ")
}

/// A link within the site is its path. One to the page itself says nothing.
fn short_link(href: &str, page: Option<&Url>) -> Option<String> {
    let origin = page.map(|page| page.origin().ascii_serialization()).unwrap_or_default();
    let is_here = page.is_some_and(|page| page.as_str().split('#').next() == href.split('#').next());
    let link = href.strip_prefix(&origin).filter(|path| path.starts_with('/')).unwrap_or(href);
    (!is_here).then(|| shorten(link, MAX_LINK_CHARS))
}

/// Cuts the lines into parts that each fit a reply. There is always one.
pub fn parts(lines: &[String]) -> Vec<std::ops::Range<usize>> {
    let (mut parts, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (at, line) in lines.iter().enumerate() {
        // On the wire each quote and backslash is escaped once more.
        let size = line.len() + line.matches(['"', '\\']).count() + 2;
        if bytes + size > PART_BYTES && at > start {
            parts.push(start..at);
            (start, bytes) = (at, 0);
        }
        bytes += size;
    }
    parts.push(start..lines.len());
    parts
}

/// The messages that the lines do not hold, each once.
pub fn unshown(messages: Vec<String>, lines: &[String]) -> Vec<String> {
    let words = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    // Roles and ids stand between a message's words where it holds a link.
    let holds = |known: &[String], message: &[String]| {
        let run = |start: usize| {
            let mut near = known[start..].iter().take(message.len() + 12);
            message.iter().all(|word| near.any(|other| other == word))
        };
        (0..known.len()).any(|start| message.first() == Some(&known[start]) && run(start))
    };
    let mut known = if messages.is_empty() { Vec::new() } else { words(&lines.join(" ")) };
    let is_new = |message: &String| {
        let is_new = !holds(&known, &words(message));
        known.extend(words(message));
        is_new
    };
    messages.into_iter().filter(is_new).collect()
}

/// The lines that went, marked `-`, and those that came or changed, marked `+`.
pub fn changes(before: &[String], after: &[String]) -> Vec<String> {
    fn without<'a>(lines: &'a [String], others: &[String]) -> Vec<&'a String> {
        let mut spare = HashMap::<&String, usize>::new();
        others.iter().for_each(|line| *spare.entry(line).or_default() += 1);
        lines
            .iter()
            .filter(|line| spare.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_none())
            .collect()
    }
    fn id_of(line: &str) -> Option<&str> {
        line.split(' ').next().filter(|word| word.starts_with('['))
    }
    let came = without(after, before);
    let changed: Vec<&str> = came.iter().filter_map(|line| id_of(line)).collect();
    let went = without(before, after).into_iter().filter_map(|line| match id_of(line) {
        Some(id) => (!changed.contains(&id)).then(|| format!("- {id}")),
        None => Some(format!(
            "- {}",
            if line.chars().count() > 60 { shorten(line, 60) + "\"" } else { line.clone() }
        )),
    });
    went.chain(came.iter().map(|line| format!("+ {line}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_text_cannot_pose_as_an_element_or_a_header() {
        assert_eq!(text_lines("", "x\"\n[e1] button\u{2028}URL: y"), [r#""x\"\n[e1] button URL: y""#]);
        let control = Control { role: "button\n[e9]".into(), name: "a\"b".into(), ..Control::default() };
        assert_eq!(control_line(1, &control, None), r#"[e1] buttone "a\"b""#);
    }

    #[test]
    fn links_are_short() {
        let page = "https://a.example/page#top".parse().ok();
        let links = ["https://a.example/x?y", "https://a.example/page#", "https://a.example.evil/"]
            .map(|href| short_link(href, page.as_ref()));
        assert_eq!(links, [Some("/x?y".into()), None, Some("https://a.example.evil/".into())]);
    }

    #[test]
    fn parts_cover_every_line_once_within_the_budget() {
        let lines = text_lines("", &"汉\"".repeat(40_000));
        let parts = parts(&lines);
        assert_eq!(parts.iter().cloned().flatten().collect::<Vec<_>>(), Vec::from_iter(0..lines.len()));
        assert!(parts.into_iter().all(|part| quote(&lines[part].join("\n")).len() <= PART_BYTES + 2));
    }

    #[test]
    fn a_message_is_repeated_only_if_the_page_no_longer_shows_it() {
        let lines = [r#""Saved.""#, r#"[e1] link "Undo""#].map(String::from);
        let messages = ["Saved. Undo", "Declined", "Declined"].map(String::from);
        assert_eq!(unshown(messages.into(), &lines), ["Declined"]);
    }

    #[test]
    fn changes_name_what_went_and_what_came() {
        let [before, after] =
            [["[e1] a", "[e2] b", "\"x\"", "\"x\""], ["[e1] a checked", "[e3] c", "\"x\"", "\"y\""]]
                .map(|lines| lines.map(String::from));
        assert_eq!(
            changes(&before, &after),
            ["- [e2]", "- \"x\"", "+ [e1] a checked", "+ [e3] c", "+ \"y\""]
        );
    }
}
