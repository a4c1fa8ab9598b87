//! Finds the main content, in passes that each remove one kind of clutter.

mod clutter;
mod names;
mod root;

use self::clutter::Clutter;
use super::markdown::heading_level;
use super::page::{Page, weight};
use crate::dom::NodeId;

/// A page with less text of its own is cheap to read whole, and too small to judge.
const SMALL_PAGE: u32 = 1000;

/// Removes the clutter from a page and returns the element that holds its content.
pub fn select(page: &mut Page, title: &str, warnings: &mut Vec<String>) -> NodeId {
    let clutter = Clutter::new(page);
    page.remove(0, |page, id| clutter.is_ad_frame(page, id));
    let embedded: u32 = (0..page.dom.nodes.len()).filter_map(|id| page.embed(id)).map(weight).sum();
    let root = if page.mass[0].text - embedded < SMALL_PAGE {
        if page.mass[0].prose > 0 {
            page.remove(0, |page, id| clutter.is_site_landmark(page, id));
        }
        0
    } else {
        narrow(page, &clutter, warnings)
    };
    remove_title(page, root, title);
    root
}

fn narrow(page: &mut Page, clutter: &Clutter, warnings: &mut Vec<String>) -> NodeId {
    page.remove(0, |page, id| clutter.is_site_landmark(page, id) || clutter.is_control(page, id));
    page.remove(0, |page, id| clutter.is_named_clutter(page, id));
    if clutter.has_article_above_comments(page)
        && page.remove(0, |page, id| clutter.is_comments(page, id)).prose > 0
    {
        warnings.push(
            "The comments below the article were left out. Read the page in text mode to get them.".into(),
        );
    }
    let root = root::choose(page);
    if root::is_article(page, root) {
        page.remove(root, |page, id| clutter.is_trimming(page, root, id));
        page.remove(root, |page, id| clutter::is_link_list(page, root, id));
    }
    root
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
