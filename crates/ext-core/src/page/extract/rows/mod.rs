//! A page's tables and lists of like items, as rows with named columns.

mod columns;
mod groups;
mod items;
mod listing;
mod names;
mod pager;
mod paging;
mod parts;
mod places;
mod runs;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;

use url::Url;

pub use self::columns::Sheet;
pub use self::pager::Pager;
use super::Embeds;
use super::markdown::heading_level;
use super::measured::Measured;
use crate::page::dom::{Dom, NodeId};

/// Past this weight a row's text does not make its list more likely to be the page's subject.
const ROW_WEIGHT: u32 = 150;

/// A table, or a list of like items.
#[derive(Clone, Debug)]
pub struct Collection {
    /// Its caption, the headings above it and its anchors, the nearest first.
    pub labels: Vec<String>,
    /// The same for this collection on each of its pages.
    signature: String,
    /// How likely it is to be what the page is about.
    pub score: u32,
    /// Whether it is one of the site's menus, which only `section` picks.
    pub is_menu: bool,
    /// Where its items stand, as [`places::place`] tells it.
    place: String,
    pub rows: Vec<Part>,
    /// A table's totals, which are no row of it.
    pub footer: Option<String>,
    /// What the page holds of it and does not draw.
    pub warning: Option<String>,
    pub pager: Option<Pager>,
    pub in_frame: bool,
    nodes: Range<NodeId>,
}

impl Collection {
    fn new(signature: String, score: u32, rows: Vec<Part>, nodes: Range<NodeId>) -> Self {
        let (labels, is_menu, place, footer, warning, pager, in_frame) = Default::default();
        Self { labels, signature, score, is_menu, place, rows, footer, warning, pager, in_frame, nodes }
    }

    /// Keeps only the rows of a group, if one has that name.
    pub fn narrow(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let Some(group) = self.rows.iter().filter_map(Part::group).find(|it| is_wanted(it)) else { return };
        let group = group.to_owned();
        self.rows.retain(|row| row.group() == Some(&group));
        self.labels.insert(0, group);
    }

    /// Whether this may be another page of `other`.
    pub fn is_like(&self, other: &Self) -> bool {
        self.signature == other.signature
    }
}

/// A row, or a part of one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Part {
    /// Parts of different kinds never share a column.
    kind: String,
    classes: Vec<String>,
    /// The column's name, where the page states one.
    name: Option<String>,
    text: String,
    links: Vec<String>,
    parts: Vec<Part>,
}

impl Part {
    fn cell(kind: String, name: String, text: String, links: Vec<String>) -> Self {
        Self { kind, name: Some(name), text, links, ..Self::default() }
    }

    fn of_group(name: String) -> Self {
        Self::cell("group".into(), "group".into(), name, Vec::new())
    }

    fn group(&self) -> Option<&str> {
        self.parts.first().filter(|part| part.kind == "group").map(|part| part.text.as_str())
    }

    /// All that the row says, by which it is known again on another page.
    pub fn content(&self) -> String {
        let own = [&self.text].into_iter().chain(&self.links).cloned();
        own.chain(self.parts.iter().map(Self::content)).collect::<Vec<_>>().join("\n")
    }

    /// The first of its texts that has letters.
    pub fn name(&self) -> Option<&str> {
        let own =
            Some(self.text.as_str()).filter(|text| text.contains(char::is_alphabetic) && *text != "[x]");
        own.or_else(|| self.parts.iter().find_map(Self::name))
    }

    fn has_link(&self) -> bool {
        !self.links.is_empty() || self.parts.iter().any(Self::has_link)
    }

    fn size(&self) -> usize {
        usize::from(!self.text.is_empty()) + self.parts.iter().map(Self::size).sum::<usize>()
    }
}

/// The collections of a document, in its order. `before` is a list on the page before, whose last page
/// may hold too few items to be known as one.
pub fn collections(dom: &Dom, before: Option<&Collection>) -> Vec<Collection> {
    let embeds = Embeds::new();
    let source = Source { page: Measured::new(dom, &embeds), base: Url::parse(&dom.base).ok() };
    let mut found = table::find(&source);
    found.extend(listing::find(&source));
    found.extend(items::find(&source, &found));
    let lost = before.filter(|before| !found.iter().any(|it| it.is_like(before) && it.place == before.place));
    found.extend(lost.and_then(|before| places::remainder(&source, before)));
    found.sort_by_key(|collection| collection.nodes.start);
    let groups: Vec<_> = found.iter().filter_map(|it| it.rows.first()?.group()).collect();
    let headings: Vec<(NodeId, usize)> = (dom.subtree(0).filter(|id| source.page.mass[*id].text > 0))
        .filter_map(|id| Some((id, heading_level(&dom[id])?)))
        .filter(|(id, _)| !found.iter().any(|collection| collection.nodes.contains(id)))
        .filter(|(id, _)| groups.is_empty() || !groups.contains(&&*source.page.line(*id)))
        .collect();
    let pagers = pager::find(&source, &found);
    for (collection, (pager, warning)) in found.iter_mut().zip(pagers) {
        collection.labels.extend(source.labels_above(collection.nodes.start, &headings));
        collection.pager = pager;
        collection.warning = collection.warning.take().or(warning);
    }
    found
}

struct Source<'a> {
    page: Measured<'a>,
    base: Option<Url>,
}

impl Source<'_> {
    fn address(&self, written: &str) -> Option<Url> {
        let url = Url::options().base_url(self.base.as_ref()).parse(written).ok()?;
        (matches!(url.scheme(), "http" | "https" | "mailto" | "tel") && written.trim() != "#").then_some(url)
    }

    fn link(&self, id: NodeId) -> Option<Url> {
        self.address(self.page.dom[id].attribute("href").filter(|_| self.page.dom[id].tag() == "a")?)
    }

    /// The addresses that a subtree links to, each once.
    fn links(&self, root: NodeId) -> Vec<String> {
        let present = self.page.dom.subtree(root).filter(|id| self.page.is_present(*id));
        let mut links: Vec<String> = present.filter_map(|id| self.link(id)).map(String::from).collect();
        links.dedup();
        links
    }

    /// Menus and side lists are alike too, and must lose against the content.
    fn score(&self, rows: &[NodeId]) -> u32 {
        let dom = self.page.dom;
        let is_around_content = |id: NodeId| {
            matches!(dom[id].tag(), "nav" | "header" | "footer" | "aside")
                || matches!(
                    dom[id].attribute("role"),
                    Some("navigation" | "banner" | "contentinfo" | "complementary" | "menu" | "menubar")
                )
        };
        let weight: u32 = rows.iter().map(|row| self.page.mass[*row].text.min(ROW_WEIGHT) + 10).sum();
        if is_around_content(rows[0]) || dom.ancestors(rows[0]).any(is_around_content) {
            weight / 20
        } else {
            weight
        }
    }

    fn labels_above(&self, id: NodeId, headings: &[(NodeId, usize)]) -> Vec<String> {
        let dom = self.page.dom;
        let id_of = |id: NodeId| dom[id].attribute("id").map(|name| format!("#{name}"));
        let (mut labels, mut level) = (Vec::new(), usize::MAX);
        for (heading, its_level) in headings.iter().rev().filter(|(heading, _)| *heading < id) {
            if *its_level < level {
                level = *its_level;
                labels.push(self.page.line(*heading));
                labels.extend(dom.subtree(*heading).filter_map(id_of));
            }
        }
        labels.extend([id].into_iter().chain(dom.ancestors(id)).filter_map(id_of));
        labels
    }
}
