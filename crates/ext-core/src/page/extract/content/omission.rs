//! Tells the reader what was left out.

use super::cues::{Cue, Cues};
use crate::base::text::shorten;
use crate::page::dom::NodeId;
use crate::page::extract::markdown::heading_level;
use crate::page::extract::measured::{Measured, share};

/// From this part of the visible text on, a loss is large.
const LARGE_SHARE: f32 = 0.25;
/// This many characters are a large loss on any page.
const LARGE: u32 = 5000;
/// Fewer characters are not worth a warning.
const TRIFLE: u32 = 300;
const MAX_HEADINGS: usize = 6;
const HEADING_CHARS: usize = 50;

/// A warning, if much of the visible text or any of the readers' comments is not kept.
pub fn describe(page: &Measured, kept: &[bool]) -> Option<String> {
    let (mut visible, mut lost, mut has_comments) = (0, 0, false);
    // Each heading with the text lost under it. A heading counts up to the end of the landmark that it is in.
    let mut sections: Vec<(NodeId, u32)> = Vec::new();
    let (mut section_end, mut comments_end) = (0, 0);
    for (id, node) in page.dom.nodes.iter().enumerate() {
        if heading_level(node).is_some() && page.mass[id].text > 0 {
            let is_landmark =
                |id: &NodeId| matches!(page.dom[*id].tag(), "main" | "article" | "aside" | "nav" | "footer");
            section_end = page.dom.subtree(page.dom.ancestors(id).find(is_landmark).unwrap_or(0)).end;
            // The teasers under "Related posts" have headings of their own.
            let is_part = |(above, _): &(NodeId, u32)| {
                !kept[*above] && !kept[id] && heading_level(&page.dom[*above]) < heading_level(node)
            };
            if !sections.last().is_some_and(is_part) {
                sections.push((id, 0));
            }
        }
        if !kept[id] && id >= comments_end && page.mass[id].prose > 0 {
            let is_comments = Cues::of(page, id).any(&[Cue::Comments, Cue::Reviews]);
            comments_end = if is_comments { page.dom.subtree(id).end } else { comments_end };
            has_comments |= is_comments;
        }
        let chars = page.own_text(id).map_or(0, characters);
        visible += chars;
        if !kept[id] {
            lost += chars;
            if let Some((_, under)) = sections.last_mut().filter(|_| id < section_end) {
                *under += chars;
            }
        }
    }
    let is_large = lost >= LARGE || lost >= TRIFLE && share(lost, visible) >= LARGE_SHARE;
    (is_large || has_comments).then(|| {
        format!(
            "Left out as not the main content: {:.0}% of the visible text ({lost} characters){}{}. \
             Read the page in text mode (extract: \"text\") to get it.",
            100.0 * share(lost, visible),
            if has_comments { ", with readers' comments or reviews" } else { "" },
            headings(page, sections),
        )
    })
}

/// A text's length with its spaces collapsed.
fn characters(text: &str) -> u32 {
    text.split_whitespace().map(|word| word.chars().count() as u32 + 1).sum()
}

/// The headings under which most was lost, in the page's order.
fn headings(page: &Measured, mut sections: Vec<(NodeId, u32)>) -> String {
    let mut named: Vec<(NodeId, String)> = Vec::new();
    sections.retain(|(_, lost)| *lost > 0);
    while named.len() < MAX_HEADINGS
        && let Some(most) = (0..sections.len()).max_by_key(|at| sections[*at].1)
    {
        let (id, lost) = sections.swap_remove(most);
        let place = named.partition_point(|(other, _)| *other < id);
        named.insert(place, (id, format!("{:?} ({lost})", shorten(&page.line(id), HEADING_CHARS))));
    }
    let list = named.into_iter().map(|(_, name)| name).collect::<Vec<_>>().join(", ");
    match (list.is_empty(), sections.len()) {
        (true, _) => list,
        (false, 0) => format!(", under the headings {list}"),
        (false, more) => format!(", under the headings {list} and {more} more"),
    }
}
