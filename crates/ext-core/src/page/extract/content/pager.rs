//! Keeps the way to a page's next part, wherever it stands.

use std::ops::Range;

use super::cues::{Cue, Cues};
use crate::page::dom::NodeId;
use crate::page::extract::measured::Measured;

/// A pager holds numbers and a few words.
const MAX_PAGER: u32 = 120;
/// The labels of a link to the next page, without their arrows.
const NEXT: &str = "next|next page|older|older posts|older entries|more results|weiter|nächste|nächste seite|\
    suivant|page suivante|siguiente|próxima|volgende|далее|下一页|下页|后页|下一頁|次へ|次のページ|다음";

/// Keeps the last pager, since one above the content is most often repeated below it.
pub fn keep(page: &Measured, kept: &mut [bool]) {
    let links = (0..kept.len()).rev().filter(|id| is_link(page, *id) && page.mass[*id].text <= 25);
    let mut pagers = links.filter_map(|link| pager(page, link));
    // What lies far below the content belongs to another list.
    let last_kept = (0..kept.len()).rfind(|id| kept[*id] && page.own_text(*id).is_some()).unwrap_or(0);
    let Some(last) = pagers.next() else { return };
    let nearest = pagers.take_while(|nodes| nodes.start > last_kept).last().unwrap_or(last);
    page.dom.ancestors(nearest.start).for_each(|id| kept[id] = true);
    kept[nearest].fill(true);
}

fn is_link(page: &Measured, id: NodeId) -> bool {
    let leads_away = |address: &str| {
        !address.is_empty()
            && !address.starts_with("javascript:")
            && (!address.starts_with('#') || address.contains(['/', '=']))
    };
    page.dom[id].tag() == "a" && page.is_present(id) && page.dom[id].attribute("href").is_some_and(leads_away)
}

/// The pager that a link belongs to, or the link alone if it is all there is.
fn pager(page: &Measured, link: NodeId) -> Option<Range<NodeId>> {
    let node = &page.dom[link];
    let texts = |id: NodeId| page.dom.subtree(id).filter_map(|id| page.own_text(id));
    let shown: String = texts(link).collect();
    let is_next = |label: &str| {
        let label = label.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase();
        NEXT.split('|').any(|next| next == label)
    };
    let leads_on = is_next(&shown)
        || node.attribute("rel").is_some_and(|rel| rel.split(' ').any(|kind| kind == "next"))
        || ["aria-label", "title"].iter().any(|name| node.attribute(name).is_some_and(is_next));
    let number = shown.trim().parse::<u32>().ok().filter(|number| *number > 1);
    if !leads_on && number.is_none() {
        return None;
    }
    let is_small = |id: &NodeId| page.mass[*id].text <= MAX_PAGER && page.dom.subtree(*id).len() < 300;
    let (mut is_named, mut found) = (false, None);
    for outer in page.dom.ancestors(link).take(4).take_while(is_small) {
        let label = page.dom[outer].attribute("aria-label").unwrap_or_default().to_ascii_lowercase();
        is_named |= Cues::of(page, outer).has(Cue::Pager) || label.contains("pag");
        let numbers: Vec<u32> = texts(outer).filter_map(|text| text.trim().parse().ok()).collect();
        let counts_up =
            numbers.len() > 1 && numbers.is_sorted() && numbers.windows(2).any(|two| two[1] - two[0] == 1);
        let names_a_page =
            || node.attribute("href").is_some_and(|address| address.to_ascii_lowercase().contains("page"));
        if counts_up && (leads_on || is_named || numbers[0] == 1 && names_a_page()) {
            found = Some(outer);
            break;
        }
    }
    found.or(leads_on.then_some(link)).map(|id| page.dom.subtree(id))
}
