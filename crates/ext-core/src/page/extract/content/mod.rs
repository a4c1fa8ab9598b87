//! Finds the main content: a learned scorer judges each block, and rules keep the page's structures whole.

mod blocks;
mod chapters;
mod cues;
mod features;
mod genre;
mod groups;
mod mend;
mod omission;
mod pager;
mod scorer;
#[cfg(test)]
mod tests;
#[cfg(not(target_arch = "wasm32"))]
pub mod training;
mod trim;
mod wording;

use self::blocks::Blocks;
use self::groups::Groups;
use super::markdown::heading_level;
use super::measured::Measured;
use crate::base::text::one_line;
use crate::page::dom::NodeId;

/// A page with less text of its own is cheap to read whole, and too small to judge.
const SMALL_PAGE: u32 = 1000;
/// If no more than this is left, the page was misjudged, and it is read whole.
const NEXT_TO_NOTHING: u32 = 60;

/// Removes the clutter from a page and returns the element that holds its content.
pub fn select(page: &mut Measured, title: &str, warnings: &mut Vec<String>) -> NodeId {
    select_by(scorer::WEIGHTS, page, title, warnings)
}

fn select_by(weights: &[u8], page: &mut Measured, title: &str, warnings: &mut Vec<String>) -> NodeId {
    trim::ad_frames(page);
    let mut kept = if is_small(page) { trim::without_landmarks(page) } else { judge(weights, page, title) };
    pager::keep(page, &mut kept);
    let weight = |id: NodeId| if kept[id] && page.own_text(id).is_some() { page.mass[id].text } else { 0 };
    if (0..kept.len()).map(weight).sum::<u32>() >= NEXT_TO_NOTHING {
        warnings.extend(omission::describe(page, &kept));
        page.retain(&kept);
    }
    let root = trim::root(page);
    remove_title(page, root, title);
    root
}

/// A frame's text has been through its own extraction, so it does not count.
fn is_small(page: &Measured) -> bool {
    let frames = (0..page.dom.nodes.len()).filter(|id| page.dom[*id].tag() == "iframe");
    page.mass[0].text - frames.map(|frame| page.mass[frame].text).sum::<u32>() < SMALL_PAGE
}

/// For each node, whether it is content.
fn judge(weights: &[u8], page: &Measured, title: &str) -> Vec<bool> {
    let blocks = Blocks::new(page, title);
    let groups = Groups::new(&blocks);
    let chances = scorer::chances(&blocks, &groups, weights);
    let least = least_chance(&blocks, &chances);
    let mut kept: Vec<_> = chances.iter().map(|chance| *chance >= least).collect();
    mend::mend(&blocks, &groups, &chances, &mut kept);
    trim::nodes(&blocks, &kept)
}

/// The chance from which a block is kept. For the best expected F1 it is half of that F1. Lost text is
/// worse than clutter, so the less sure the scorer is of a page, the further below that it lies.
fn least_chance(blocks: &Blocks, chances: &[f32]) -> f32 {
    let scored = || blocks.list.iter().zip(chances).map(|(block, chance)| (block.text as f32, *chance));
    let content: f32 = scored().map(|(text, chance)| text * chance).sum();
    let best = (0..5).fold(0.0, |least, _| {
        let kept = scored().filter(|(_, chance)| *chance >= least);
        let (right, all) = kept.fold((0.0, 0.0), |(right, all), (text, it)| (right + text * it, all + text));
        right / (content + all).max(1.0)
    });
    best * (0.5 + best)
}

/// The caller prints the title, so a heading that opens the content and says the same goes.
fn remove_title(page: &mut Measured, root: NodeId, title: &str) {
    let Some(heading) =
        page.find(root, |id| heading_level(&page.dom[id]).is_some() && page.mass[id].text > 0)
    else {
        return;
    };
    const DIVIDERS: [char; 9] = ['-', '|', '–', '—', '·', '_', ':', '•', '»'];
    let plain = |text: &str| one_line(text).to_lowercase().replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let (text, title) = (plain(&page.line(heading)), plain(title));
    // The names of the site and of its section may stand on either side.
    let stands_apart = |(before, after): (&str, &str)| {
        (before.is_empty() || before.trim_end().ends_with(DIVIDERS))
            && (after.is_empty() || after.trim_start().starts_with(DIVIDERS))
    };
    let is_whole_page = page.mass[heading].text == page.mass[root].text;
    if title.split_once(&text).is_some_and(stands_apart) && !is_whole_page {
        trim::hide(page, &[heading]);
    }
}
