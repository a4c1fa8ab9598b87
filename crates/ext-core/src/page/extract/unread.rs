//! Says what a page holds that its text cannot give: parts that are folded away, blurred or in a private font.

use super::measured::Measured;
use crate::base::text::{is_private, shorten};
use crate::page::dom::{Node, NodeId};

pub fn warnings(page: &Measured, root: NodeId) -> impl Iterator<Item = String> {
    [folded(page, root), blurred(page), enciphered(page, root)].into_iter().flatten()
}

fn folded(page: &Measured, root: NodeId) -> Option<String> {
    let dom = page.dom;
    let is_heading_of_fold = |id: &NodeId| {
        let node = &dom[*id];
        let is_closed = node.tag() == "details" && node.attribute("open").is_none()
            || node.attribute("aria-expanded") == Some("false") && !opens_menu(node)
            || node.attribute("role") == Some("tab") && node.attribute("aria-selected") == Some("false");
        is_closed && page.mass[*id].text > 0 && !dom.ancestors(*id).any(|above| is_site_frame(&dom[above]))
    };
    let mut folds = dom.subtree(root).filter(is_heading_of_fold);
    let (first, count) = (folds.next()?, folds.count() + 1);
    let parts = if count == 1 { "1 part is".into() } else { format!("{count} parts are") };
    Some(format!(
        "{parts} collapsed and left out, such as {:?}. To read one, open the page with browser_snapshot and click it.",
        shorten(&page.line(first), 60)
    ))
}

fn blurred(page: &Measured) -> Option<String> {
    let texts = page.dom.nodes.iter().filter(|node| node.is_blurred);
    let count: usize = texts.map(|node| node.value.trim().chars().count()).sum();
    (count > 0).then(|| {
        format!("{count} characters are blurred, as behind a paywall or in a spoiler, and left out.")
    })
}

/// Some sites keep prices and words from being copied by a font of their own. An icon is one such
/// character, or a row of the same.
fn enciphered(page: &Measured, root: NodeId) -> Option<String> {
    let count = |text: &str| {
        let private: Vec<char> = text.chars().filter(|it| is_private(*it)).collect();
        let is_mixed = text.contains(|it: char| !is_private(it) && !it.is_whitespace());
        let changes = private.windows(2).filter(|pair| pair[0] != pair[1]).count();
        if changes > 2 || changes > 0 && is_mixed && !text.contains(' ') { private.len() } else { 0 }
    };
    let texts = page.dom.subtree(root).filter_map(|id| page.own_text(id));
    let count: usize = texts.filter(|text| !text.is_ascii()).map(count).sum();
    (count > 0).then(|| {
        format!("{count} characters are drawn by a font of the site's own, and cannot be read as text. browser_snapshot gives a picture.")
    })
}

fn opens_menu(node: &Node) -> bool {
    node.attribute("aria-haspopup").is_some_and(|kind| kind != "false")
        || node.attribute("role") == Some("combobox")
}

fn is_site_frame(node: &Node) -> bool {
    matches!(node.tag(), "nav" | "header" | "footer")
        || matches!(node.attribute("role"), Some("navigation" | "menubar"))
}
