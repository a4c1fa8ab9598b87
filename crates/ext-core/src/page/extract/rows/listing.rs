//! A server's index of a folder: lines that each start with a link, in columns made of spaces.

use std::ops::Range;

use super::{Collection, Part, Source};
use crate::page::dom::NodeId;

#[derive(Default)]
struct Line {
    letters: Vec<char>,
    /// Each link, with the place of its first letter.
    links: Vec<(usize, NodeId)>,
}

impl Line {
    fn text(&self, column: &Range<usize>) -> String {
        self.letters.iter().take(column.end).skip(column.start).collect::<String>().trim().into()
    }

    fn starts_with_link(&self) -> bool {
        self.links.first().is_some_and(|(at, _)| self.text(&(0..*at)).is_empty())
    }
}

pub fn find(source: &Source) -> impl Iterator<Item = Collection> {
    let (page, dom) = (&source.page, source.page.dom);
    let has_links = |id: &NodeId| dom[*id].tag() == "pre" && page.mass[*id].link_share() > 0.05;
    dom.subtree(0).filter(has_links).filter_map(|id| read(source, id))
}

fn read(source: &Source, id: NodeId) -> Option<Collection> {
    let lines = lines(source, id);
    let has_header = lines.first().is_some_and(|line| line.links.len() != 1);
    let (header, body) = lines.split_at(has_header.into());
    if body.len() < 2 || !body.iter().all(Line::starts_with_link) {
        return None;
    }
    let columns = columns(&lines);
    let row = |line: &Line| {
        let cell = |(index, column): (usize, &Range<usize>)| {
            let kind = format!("column_{}", index + 1);
            let name = header.first().map(|it| it.text(column)).filter(|name| !name.is_empty());
            let inside = line.links.iter().filter(|(at, _)| column.contains(at));
            let links = inside.flat_map(|(_, link)| source.links(*link)).collect();
            Part::cell(kind.clone(), name.unwrap_or(kind), line.text(column), links)
        };
        Part { parts: columns.iter().enumerate().map(cell).collect(), ..Part::default() }
    };
    let links: Vec<_> = body.iter().map(|line| line.links[0].1).collect();
    let rows = body.iter().map(row).collect();
    Some(Collection::new("listing".into(), source.score(&links), rows, source.page.dom.subtree(id)))
}

fn lines(source: &Source, id: NodeId) -> Vec<Line> {
    let (page, dom) = (&source.page, source.page.dom);
    let (mut lines, mut line) = (Vec::new(), Line::default());
    for inner in dom.subtree(id).filter(|it| page.is_present(*it)) {
        if page.mass[inner].text > 0 && source.link(inner).is_some() {
            line.links.push((line.letters.len(), inner));
        }
        let text = if matches!(dom[inner].tag(), "br" | "hr") { Some("\n") } else { dom[inner].text() };
        for letter in text.unwrap_or_default().chars() {
            match letter {
                '\n' => lines.push(std::mem::take(&mut line)),
                _ => line.letters.push(letter),
            }
        }
    }
    lines.push(line);
    lines.retain(|line| line.letters.iter().any(|letter| !letter.is_whitespace()));
    lines
}

/// A column starts where no line runs on from the left, and some line starts anew after two spaces.
fn columns(lines: &[Line]) -> Vec<Range<usize>> {
    let mut is_used = Vec::new();
    for line in lines {
        is_used.resize(is_used.len().max(line.letters.len()), false);
        is_used.iter_mut().zip(&line.letters).for_each(|(used, letter)| *used |= !letter.is_whitespace());
    }
    let is_start = |at: &usize| {
        let starts_anew = |line: &Line| {
            line.text(&(at.saturating_sub(2)..*at)).is_empty() && !line.text(&(*at..*at + 1)).is_empty()
        };
        is_used[*at] && (*at == 0 || !is_used[*at - 1]) && lines.iter().any(starts_anew)
    };
    let starts: Vec<_> = (0..is_used.len()).filter(is_start).chain([is_used.len()]).collect();
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
