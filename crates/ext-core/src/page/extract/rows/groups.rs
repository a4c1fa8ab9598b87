//! One list under several headings, as an index has a letter and a diary a day over each of its parts.

use super::Source;
use crate::page::dom::NodeId;
use crate::page::extract::markdown::heading_level;

const DATE_WORDS: &str = "january february march april may june july august september october november december \
    monday tuesday wednesday thursday friday saturday sunday st nd rd th 年 月 日";

/// The heading over each item, if letters or dates part them.
pub fn of(source: &Source, items: &[NodeId]) -> Option<Vec<String>> {
    let (page, dom) = (&source.page, source.page.dom);
    let is_heading = |id: &NodeId| heading_level(&dom[*id]).is_some() && page.mass[*id].text > 0;
    let between: Vec<_> =
        items.windows(2).map(|it| (dom.subtree(it[0]).end..it[1]).rfind(is_heading)).collect();
    let level = heading_level(&dom[*between.iter().flatten().next()?]);
    let name = |heading: NodeId| {
        Some(page.line(heading)).filter(|name| heading_level(&dom[heading]) == level && is_key(name))
    };
    let mut groups = vec![name((0..items[0]).rfind(is_heading)?)?];
    for heading in between {
        groups.push(heading.map_or_else(|| groups.last().cloned(), name)?);
    }
    Some(groups)
}

fn is_key(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_of_date =
        |word: &str| word.is_empty() || DATE_WORDS.split(' ').any(|known| known.starts_with(word));
    let is_date = name.contains(char::is_numeric) && name.split(|c: char| !c.is_alphabetic()).all(is_of_date);
    is_date || name.chars().count() == 1 || matches!(&*name, "today" | "yesterday" | "tomorrow")
}
