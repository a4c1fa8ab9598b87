//! What `scripts/content/train.py` needs of the product, so that the inputs are computed in one place.

use serde::Serialize;

use super::blocks::{Block, Blocks};
use super::features::{Features, Row};
use super::groups::Groups;
use super::{is_small, select_by};
use crate::page::dom::Dom;
use crate::page::extract::measured::Measured;
use crate::page::extract::{Embeds, markdown, signs};

/// A block as training sees it.
#[derive(Serialize)]
pub struct Example {
    text: String,
    /// The same for the like parts of the items of a list or a thread.
    path: Option<usize>,
    /// Whether it is in the page's longest list.
    is_listed: bool,
}

/// The page's blocks, and their rows of inputs one after another. A small page has none.
pub fn examples(dom: &Dom) -> (Vec<Example>, Vec<u8>) {
    let embeds = Embeds::new();
    let page = Measured::new(dom, &embeds);
    if is_small(&page) {
        return Default::default();
    }
    let blocks = Blocks::new(&page, &page.title());
    let groups = Groups::new(&blocks);
    let (features, mut row, mut rows) = (Features::new(&blocks, &groups), Row::default(), Vec::new());
    let example = |(index, block): (usize, &Block)| {
        features.write(index, &mut row);
        rows.extend(&row.0);
        let mut text = String::new();
        block.write(&page, &mut text);
        let path = (groups.item[block.holder] != 0).then_some(groups.path[index]);
        Example { text, path, is_listed: groups.main_list.contains(&index) }
    };
    (blocks.list.iter().enumerate().map(example).collect(), rows)
}

/// The main content as these weights find it.
pub fn read(dom: &Dom, weights: &[u8]) -> String {
    let embeds = Embeds::new();
    let mut page = Measured::new(dom, &embeds);
    let title = page.title();
    let root = select_by(weights, &mut page, &title, &mut Vec::new());
    signs::take_landmarks(&markdown::render(&page, root, markdown::Dialect::Full)).0
}
