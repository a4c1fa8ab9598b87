//! Turns the extractor's Markdown into text with numbered link markers, such as `【3†text†host】`.

use std::collections::HashMap;

use url::Url;

use super::lines::Line;
use super::page::Target;
use crate::page::extract::IMAGE_SIGN;

const LONGEST_ADDRESS: usize = 4096;

/// Page text must not pose as a marker or a citation.
pub fn defuse(text: &str) -> String {
    let kept = text.chars().filter(|c| !matches!(c, '\u{200b}' | '\u{10000}'..='\u{1ffff}'));
    kept.map(|c| match c {
        '【' => '〖',
        '】' => '〗',
        '◼' => '◾',
        other => other,
    })
    .collect()
}

pub fn one_line(text: &str) -> String {
    defuse(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The lines with each marker reduced to its text. A marker may span lines.
pub fn strip(lines: &[Line]) -> Vec<Line> {
    // Inside a marker, how many `†` have passed.
    let mut daggers = None;
    let mut is_text = |c: &char| {
        match (c, daggers) {
            ('【', _) => daggers = Some(0),
            ('】', _) => daggers = None,
            ('†', Some(count)) => daggers = Some(count + 1),
            _ => return matches!(daggers, None | Some(1)),
        }
        false
    };
    let strip = |line: &Line| Line {
        text: line.text.chars().filter(&mut is_text).collect(),
        continues: line.continues,
    };
    lines.iter().map(strip).collect()
}

/// The links and images of one page, numbered in order.
#[derive(Default)]
pub struct Links<'a> {
    host: Option<&'a str>,
    ids: HashMap<Url, usize>,
    targets: Vec<Target>,
    images: usize,
}

impl<'a> Links<'a> {
    pub fn new(host: Option<&'a str>) -> Self {
        Self { host, ..Self::default() }
    }

    pub fn into_targets(self) -> Vec<Target> {
        self.targets
    }

    pub fn mark(&mut self, text: &str, url: &Url) -> String {
        if !matches!(url.scheme(), "http" | "https") || text.trim().is_empty() {
            return text.into();
        }
        let id = *self.ids.entry(url.clone()).or_insert_with(|| {
            self.targets.push(Target::Address(url.to_string()));
            self.targets.len() - 1
        });
        let host = url.host_str().filter(|host| Some(*host) != self.host).map(|host| format!("†{host}"));
        format!("【{id}†{}{}】", text.replace('†', "‡"), host.unwrap_or_default())
    }

    pub fn convert(&mut self, markdown: &str) -> String {
        let (markdown, mut text) = (defuse(markdown), String::new());
        let mut fence: Option<&str> = None;
        for line in markdown.lines() {
            let content = line.trim_start_matches([' ', '>']);
            let indent = &line[..line.len() - content.len()];
            let converted = match (fence, opening_fence(content)) {
                (Some(ticks), _) if content.trim_end() == ticks => {
                    fence = None;
                    continue;
                }
                (Some(_), _) => format!("    {line}"),
                (None, Some(ticks)) => {
                    fence = Some(ticks);
                    continue;
                }
                (None, None) if content.starts_with("| --- ") => continue,
                (None, None) => match content.strip_prefix("- ") {
                    Some(item) => format!("{indent}  * {}", self.inline(item)),
                    None => self.inline(line),
                },
            };
            text.extend([&converted, "\n"]);
        }
        text
    }

    fn inline(&mut self, line: &str) -> String {
        let (mut text, mut rest) = (String::new(), line);
        // Where each bracket that is still open stands in `text`.
        let mut brackets = Vec::new();
        while let Some(c) = rest.chars().next() {
            rest = &rest[c.len_utf8()..];
            match c {
                '\\' if !brackets.is_empty() && rest.starts_with(['[', ']', '\\']) => {
                    text.push_str(&rest[..1]);
                    rest = &rest[1..];
                }
                '[' => {
                    brackets.push(text.len());
                    text.push(c);
                }
                ']' => match brackets.pop().zip(address(rest)) {
                    Some((start, (url, after))) => {
                        let label = text.split_off(start);
                        self.replace(&mut text, &label[1..], &url);
                        rest = after;
                    }
                    None => text.push(c),
                },
                _ => text.push(c),
            }
        }
        text
    }

    /// Appends what stands for a link or, after its sign, for an image.
    fn replace(&mut self, text: &mut String, label: &str, url: &Url) {
        if !text.ends_with(IMAGE_SIGN) {
            return text.push_str(&if label.contains('【') { label.into() } else { self.mark(label, url) });
        }
        text.pop();
        let separator = if label.is_empty() { "" } else { ": " };
        text.push_str(&format!("[Image {}{separator}{label}]", self.images));
        self.images += 1;
    }
}

/// The backticks that open a block of code, which may be the first thing in a list item.
fn opening_fence(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-. ".contains(c));
    let language = line.trim_start_matches('`');
    Some(&line[..line.len() - language.len()]).filter(|ticks| ticks.len() >= 3 && !language.contains('`'))
}

/// Reads `(address)` or `(<address>)`, and also returns what follows.
fn address(text: &str) -> Option<(Url, &str)> {
    let text = text.strip_prefix('(')?;
    let near = &text[..text.floor_char_boundary(LONGEST_ADDRESS)];
    let (address, end) = match near.strip_prefix('<') {
        Some(inner) => inner.find(">)").map(|end| (&inner[..end], end + 2))?,
        None => {
            let mut depth = 1;
            let closes = |c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            };
            near.find(closes).map(|end| (&near[..end], end))?
        }
    };
    Some((Url::parse(address).ok()?, &text[end + 1..]))
}
