//! Numbers a page's links, as markers, such as `【3†text†host】`.

use std::collections::HashMap;

use url::Url;

use super::lines::Line;
use super::page::LinkTarget;
use crate::page::extract::cite;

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

/// The links of one page, numbered in order.
#[derive(Default)]
pub struct Links<'a> {
    host: Option<&'a str>,
    ids: HashMap<Url, usize>,
    targets: Vec<LinkTarget>,
}

impl<'a> Links<'a> {
    pub fn new(host: Option<&'a str>) -> Self {
        Self { host, ..Self::default() }
    }

    pub fn into_targets(self) -> Vec<LinkTarget> {
        self.targets
    }

    pub fn mark(&mut self, text: &str, url: &Url) -> String {
        if !matches!(url.scheme(), "http" | "https") || text.trim().is_empty() {
            return text.into();
        }
        let id = *self.ids.entry(url.clone()).or_insert_with(|| {
            self.targets.push(LinkTarget::Address(url.to_string()));
            self.targets.len() - 1
        });
        let host = url.host_str().filter(|host| Some(*host) != self.host).map(|host| format!("†{host}"));
        format!("【{id}†{}{}】", text.replace('†', "‡"), host.unwrap_or_default())
    }

    /// Finishes a text in [`crate::page::extract::Style::Cited`].
    pub fn number(&mut self, body: &str) -> String {
        cite(&defuse(body), |text, url| if text.contains('【') { text.into() } else { self.mark(text, url) })
    }
}
