//! One look at a document: its text, and the signs that more is on its way.

use serde::{Deserialize, Serialize};

use super::dom::{Dom, NodeId};
use super::extract::{Embeds, Extracted, Style, extract};

/// How placeholders begin. They count only in a text as short as [`PLACEHOLDER_CHARS`].
const WAIT_WORDS: [&str; 12] = [
    "loading",
    "please wait",
    "one moment",
    "加载中",
    "正在加载",
    "载入中",
    "読み込み中",
    "로딩",
    "cargando",
    "chargement",
    "wird geladen",
    "загрузка",
];
const PLACEHOLDER_CHARS: usize = 30;
const PLACEHOLDER_CLASSES: [&str; 5] = ["skeleton", "spinner", "shimmer", "loading", "animate-pulse"];
/// The ids under which frameworks mount an application.
const MOUNT_POINTS: [&str; 5] = ["root", "app", "__next", "__nuxt", "content"];
/// What pages call the element whose coming into view loads more rows.
const SENTINELS: [&str; 5] = ["sentinel", "infinite", "load-more", "loadmore", "load_more"];

#[derive(Debug, Serialize, Deserialize)]
pub struct Reading {
    pub url: String,
    pub extracted: Extracted,
    pub truncated: bool,
    pub signs: Signs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signs {
    /// The bytes of text that can be seen, which weighs scripts by how much a character says.
    pub text_bytes: usize,
    /// The page says that it is loading, or shows a skeleton.
    pub placeholder: bool,
    /// The main region, or the application's mount point, is empty.
    pub hollow: bool,
    /// Some list or named container is empty.
    pub vacancy: bool,
    pub sentinel: bool,
    /// See [`has_blank_cell`].
    pub blank_cell: bool,
}

pub fn read(dom: &Dom, style: Style, embeds: &Embeds) -> Reading {
    Reading {
        url: dom.url.clone(),
        extracted: extract(dom, style, embeds),
        truncated: dom.truncated,
        signs: signs(dom, embeds),
    }
}

fn signs(dom: &Dom, embeds: &Embeds) -> Signs {
    let seen = dom.seen();
    // `before[id]` is the text that precedes node `id`, so a subtree's text is a difference.
    let mut before = vec![0];
    for (id, node) in dom.nodes.iter().enumerate() {
        let text = node.text().filter(|_| seen[id]).or(embeds.get(&node.key).map(String::as_str));
        before.push(before[id] + text.map_or(0, |text| text.trim().len()));
    }
    let mut signs =
        Signs { text_bytes: before[dom.nodes.len()], blank_cell: has_blank_cell(dom), ..Signs::default() };
    for (id, node) in dom.nodes.iter().enumerate() {
        if let Some(text) = node.text() {
            signs.placeholder |= seen[id] && says_wait(text);
            continue;
        }
        signs.placeholder |= node.attribute("aria-busy") == Some("true");
        if before[dom.subtree(id).end] > before[id]
            || matches!(node.tag(), "img" | "input" | "button" | "iframe")
        {
            continue;
        }
        let name = node.attribute("id");
        let spins =
            node.attribute("role") == Some("progressbar") && node.attribute("aria-valuenow").is_none();
        let is_sign =
            || spins && node.rect.width == node.rect.height || is_named(dom, id, &PLACEHOLDER_CLASSES);
        signs.placeholder |= seen[id] && node.rect.width > 0.0 && is_sign();
        signs.sentinel |= is_named(dom, id, &SENTINELS);
        signs.hollow |= node.tag() == "main" || name.is_some_and(|name| MOUNT_POINTS.contains(&name));
        signs.vacancy |=
            name.is_some() || matches!(node.tag(), "ul" | "ol" | "tbody" | "article" | "section");
    }
    signs
}

/// Whether a data grid has a cell with nothing in it. Grids draw their costly cells in later frames.
pub fn has_blank_cell(dom: &Dom) -> bool {
    let is_cell =
        |id: &NodeId| dom[*id].seen && matches!(dom[*id].attribute("role"), Some("cell" | "gridcell"));
    dom.subtree(0)
        .filter(is_cell)
        .any(|cell| dom.nodes[dom.subtree(cell)].iter().all(|node| node.text().is_none()))
}

fn says_wait(text: &str) -> bool {
    let text = text.trim();
    if text.chars().nth(PLACEHOLDER_CHARS).is_some() {
        return false;
    }
    // "Loading dock" is a topic; "Loading", "Loading…" and "Loading posts..." are not.
    let text = text.to_lowercase();
    WAIT_WORDS
        .iter()
        .filter_map(|word| text.strip_prefix(word))
        .any(|rest| matches!(rest, "" | " more") || rest.ends_with(['…', '.']))
}

fn is_named(dom: &Dom, id: NodeId, words: &[&str]) -> bool {
    // Where classes are generated, a test's id or a custom tag still names the element.
    let names = ["id", "class", "data-testid"].into_iter().filter_map(|name| dom[id].attribute(name));
    names
        .chain([dom[id].tag()])
        .map(str::to_ascii_lowercase)
        .any(|name| words.iter().any(|word| name.contains(word)))
}

#[cfg(test)]
mod tests {
    use crate::page::dom::testing::dom;

    #[test]
    fn a_skeleton_is_known_without_a_class() {
        let waits = |html| super::signs(&dom(html), &super::Embeds::new()).placeholder;
        let signs =
            ["<div data-testid=rowSkeleton>", "<x-spinner>", "<div role=progressbar box='0 0 40 40'>"];
        assert!(signs.into_iter().all(waits));
        assert!(!waits("<div data-testid=row>") && !waits("<div role=progressbar box='0 0 400 4'>"));
    }

    #[test]
    fn tells_a_placeholder_from_a_topic() {
        for text in ["Loading", " loading… ", "Loading posts...", "加载中", "Please wait."] {
            assert!(super::says_wait(text), "{text}");
        }
        for text in ["Loading dock", "Loading the truck took the whole day.", "Lazy loading"] {
            assert!(!super::says_wait(text), "{text}");
        }
    }
}
