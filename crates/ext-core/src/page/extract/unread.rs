//! Says what a page holds that its text cannot give: parts that are folded away, blurred, in a private
//! font or drawn.

use std::collections::HashSet;

use super::cells;
use super::measured::Measured;
use crate::base::text::{is_private, shorten};
use crate::page::dom::{Node, NodeId, flag};

/// A smaller canvas is an icon or an ornament.
const SMALLEST_CHART: (f32, f32) = (200.0, 100.0);
/// A drawing with fewer nodes is lettering.
const CHART_NODES: usize = 12;

pub fn warnings(page: &Measured, root: NodeId) -> impl Iterator<Item = String> {
    [
        folded(page, root),
        blurred(page),
        enciphered(page, root),
        painted(page, root),
        undrawn_columns(page, root),
    ]
    .into_iter()
    .flatten()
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
    let parts = parts_are(count);
    Some(format!(
        "{parts} collapsed and left out, such as {:?}. To read one, open the page with browser_snapshot and click it.",
        shorten(&page.line(first), 60)
    ))
}

fn parts_are(count: usize) -> String {
    if count == 1 { "1 part is".into() } else { format!("{count} parts are") }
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

/// A drawing that shares its box with text is that text's background.
fn painted(page: &Measured, root: NodeId) -> Option<String> {
    let dom = page.dom;
    let is_content = |id: &NodeId| {
        let node = &dom[*id];
        let is_drawing = node.tag() == "canvas"
            || node.tag() == "svg" && page.mass[*id].text > 0 && dom.subtree(*id).len() > CHART_NODES;
        let is_large = node.rect.width >= SMALLEST_CHART.0 && node.rect.height >= SMALLEST_CHART.1;
        let is_backdrop = node.has(flag::OUT_OF_FLOW)
            && (node.has(flag::PINNED) || page.mass[node.parent].text > page.mass[*id].text);
        is_drawing && node.seen && is_large && !is_backdrop
    };
    let charts = dom.subtree(root).filter(is_content);
    let holders = charts.map(|chart| dom[chart].parent).collect::<HashSet<_>>();
    let parts = parts_are(holders.len());
    (!holders.is_empty()).then(|| {
        format!("{parts} drawn, as charts and maps are, and at most the labels are given. browser_snapshot gives a picture.")
    })
}

/// A wide data grid draws only the columns in view.
pub fn undrawn_columns(page: &Measured, root: NodeId) -> Option<String> {
    page.dom.subtree(root).filter(|id| page.dom[*id].is_stated_table() && page.dom[*id].seen).find_map(|grid| {
        let stated: usize = page.dom[grid].attribute("aria-colcount")?.parse().ok()?;
        let drawn = cells::rows(page, grid).1.iter().map(Vec::len).max()?;
        (drawn > 0 && drawn < stated).then(|| {
            format!("A table has {stated} columns, and the page draws {drawn} at a time. For the others, scroll it sideways with browser_scroll and read the current tab.")
        })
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
