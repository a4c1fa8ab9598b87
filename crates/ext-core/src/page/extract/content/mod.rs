//! Finds the main content, in passes that each remove one kind of clutter.

mod clutter;
mod genre;
mod names;
mod root;
#[cfg(test)]
mod tests;

use self::clutter::Clutter;
use self::genre::Genre;
use super::markdown::heading_level;
use super::page::{Page, weight};
use crate::page::dom::NodeId;

/// A page with less text of its own is cheap to read whole, and too small to judge.
const SMALL_PAGE: u32 = 1000;
/// If no more than this is left, the passes misjudged the page, and it is read whole.
const NEXT_TO_NOTHING: u32 = 60;

/// Removes the clutter from a page and returns the element that holds its content.
pub fn select(page: &mut Page, title: &str, warnings: &mut Vec<String>) -> NodeId {
    let clutter = Clutter::new(page, Genre::of(page.dom), headline(page, title));
    page.remove(0, |page, id| clutter.is_ad_frame(page, id));
    let whole = page.clone();
    let mut root = if is_small(page) { tidy(page, &clutter) } else { narrow(page, &clutter, warnings) };
    if page.mass[root].text < NEXT_TO_NOTHING {
        (*page, root) = (whole, 0);
        warnings.clear();
    }
    remove_title(page, root, title);
    root
}

/// A small page loses only the landmarks around its paragraphs.
fn tidy(page: &mut Page, clutter: &Clutter) -> NodeId {
    if page.mass[0].prose > 0 {
        page.remove(0, |page, id| clutter.is_site_landmark(page, id));
    }
    0
}

fn narrow(page: &mut Page, clutter: &Clutter, warnings: &mut Vec<String>) -> NodeId {
    remove_clutter(page, clutter, warnings);
    let broad = root::broad(page, clutter.genre, clutter.headline);
    let article = root::article(page, clutter.genre, clutter.headline, broad);
    match (article, clutter.genre) {
        (Some(article), _) => trim_article(page, clutter, article),
        (None, Genre::Product) => trim_product(page, clutter, broad),
        (None, Genre::Discussion) => remove_link_lists(page, clutter, broad, 0.35),
        (None, _) => {}
    }
    article.unwrap_or(broad)
}

/// A frame's text has been through its own extraction, so it does not count.
fn is_small(page: &Page) -> bool {
    let frames = (0..page.dom.nodes.len()).filter(|id| page.dom[*id].tag() == "iframe");
    page.mass[0].text - frames.map(|frame| page.mass[frame].text).sum::<u32>() < SMALL_PAGE
}

fn remove_clutter(page: &mut Page, clutter: &Clutter, warnings: &mut Vec<String>) {
    page.remove(0, |page, id| clutter.is_site_landmark(page, id) || clutter.is_control(page, id));
    page.remove(0, |page, id| clutter.is_named_clutter(page, id) || clutter.is_member_statistics(page, id));
    page.remove(0, |page, id| clutter.is_further_reading(page, id) || clutter.is_small_print(page, id));
    let further = clutter.further_sections(page);
    page.remove(0, |_, id| further.contains(&id));
    if clutter.are_comments_an_appendix(page)
        && page.remove(0, |page, id| clutter.is_comments(page, id)).prose > 0
    {
        warnings.push(
            "Readers' comments or reviews were left out. Read the page in text mode to get them.".into(),
        );
    }
}

fn trim_article(page: &mut Page, clutter: &Clutter, root: NodeId) {
    page.remove(root, |page, id| clutter.is_trimming(page, root, id));
    remove_link_lists(page, clutter, root, 0.15);
}

fn trim_product(page: &mut Page, clutter: &Clutter, root: NodeId) {
    page.remove(root, |page, id| clutter.is_shelf(page, root, id) || clutter.is_trimming(page, root, id));
    remove_link_lists(page, clutter, root, 0.5);
}

/// Where links make up more than `most` of the text, they are what it is about.
fn remove_link_lists(page: &mut Page, clutter: &Clutter, root: NodeId, most: f32) {
    if page.mass[root].link_share() < most {
        page.remove(root, |page, id| clutter.is_link_list(page, root, id));
    }
}

/// The heading that names the page: the longest that the title contains, or else the first `h1`.
fn headline(page: &Page, title: &str) -> Option<NodeId> {
    let (title, most) = (title.to_lowercase(), weight(title));
    let headings = || {
        (0..page.dom.nodes.len())
            .filter(|id| heading_level(&page.dom[*id]).is_some() && page.mass[*id].text > 0)
    };
    let is_in_title = |id: &NodeId| {
        (most / 3..=most).contains(&page.mass[*id].text) && title.contains(&page.line(*id).to_lowercase())
    };
    let in_title = headings()
        .filter(is_in_title)
        .min_by_key(|id| (most - page.mass[*id].text, heading_level(&page.dom[*id])));
    in_title.or_else(|| headings().find(|id| page.dom[*id].tag() == "h1" && page.mass[*id].linked == 0))
}

/// The caller prints the title, so a heading that opens the content and says the same goes.
fn remove_title(page: &mut Page, root: NodeId, title: &str) {
    let Some(heading) =
        page.find(root, |id| heading_level(&page.dom[id]).is_some() && page.mass[id].text > 0)
    else {
        return;
    };
    let (text, title) = (page.line(heading).to_lowercase(), title.trim().to_lowercase());
    let is_site_name =
        |rest: &str| rest.is_empty() || rest.trim_start().starts_with(['-', '|', '–', '—', '·', '_', ':']);
    let is_whole_page = page.mass[heading].text == page.mass[root].text;
    if title.strip_prefix(&text).is_some_and(is_site_name) && !is_whole_page {
        page.remove(root, |_, id| id == heading);
    }
}
