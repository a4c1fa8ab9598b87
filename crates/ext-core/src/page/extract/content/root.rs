//! Chooses the element that holds the content.

use super::genre::Genre;
use crate::page::dom::{NodeId, flag};
use crate::page::extract::page::{Mass, Page, share};

/// This much text between the headline and a run of paragraphs halves the run's rank.
const HALF_RANK_DISTANCE: f32 = 2000.0;
/// A text that starts further from the headline is a part of a page, such as a shop's small print.
const MAX_DISTANCE: u32 = 3000;

/// Steps down from the top for as long as one child holds nearly all that is worth reading.
pub fn broad(page: &Page, genre: Genre, headline: Option<NodeId>) -> NodeId {
    let headline = headline.filter(|headline| page.is_present(*headline));
    let mut root = 0;
    while let Some(child) = page.children(root).max_by_key(|child| worth(page.mass[*child])) {
        let leaves_headline = page.contains(root, headline) && !page.contains(child, headline);
        let needed = match genre {
            Genre::Discussion | Genre::Product if leaves_headline => 1.0,
            _ if leaves_headline => 0.9,
            _ if page.is_main(child) => 0.5,
            Genre::Discussion => 0.9,
            _ if page.contains(child, headline) && !page.is_main(root) => 0.65,
            _ => 0.85,
        };
        let opens_the_text = |other: NodeId| page.contains(other, headline) && page.mass[other].prose > 150;
        let splits_the_text = !is_container(page, child)
            || matches!(page.dom[child].tag(), "table" | "tbody" | "tr" | "td")
            || page.own[root].prose > 0
            || twins(page, child) > 0
            || leaves_headline && page.children(root).any(opens_the_text);
        if splits_the_text || share(worth(page.mass[child]), worth(page.mass[root])) < needed {
            break;
        }
        root = child;
    }
    root
}

/// Prose counts most, and links least.
fn worth(mass: Mass) -> u32 {
    5 * (mass.prose + mass.tabular) + (mass.text - mass.linked) + mass.text
}

/// The body of the page's one long text, if it has one. `broad` is what would be read otherwise.
pub fn article(page: &Page, genre: Genre, headline: Option<NodeId>, broad: NodeId) -> Option<NodeId> {
    let (least_prose, least_share) = match genre {
        Genre::Article => (300, 0.1),
        Genre::Unknown => (400, 0.4),
        Genre::Discussion | Genre::Product => return None,
    };
    let runs = paragraph_runs(page);
    let offsets = text_offsets(page);
    let distance = |id: NodeId| match headline {
        Some(inner) if !page.contains(id, headline) => offsets[id].abs_diff(offsets[inner]),
        _ => 0,
    };
    let rank = |id: NodeId| (runs[id] as f32 / (1.0 + distance(id) as f32 / HALF_RANK_DISTANCE)) as u32;
    let core = (0..runs.len()).max_by_key(|id| rank(*id))?;
    let root = widen(page, core);
    let mass = page.mass[root];
    let is_one_of_many =
        page.dom.ancestors(root).chain([root]).any(|id| twins(page, id) > 1 && !page.contains(id, headline));
    let is_article = runs[core] >= least_prose
        && !is_one_of_many
        && distance(root) <= MAX_DISTANCE
        && share(mass.prose + mass.tabular, mass.text) > 0.65
        && share(mass.text, page.mass[broad].text) > least_share;
    is_article.then_some(root)
}

/// For each node, the amount of text before it.
fn text_offsets(page: &Page) -> Vec<u32> {
    page.own.iter().scan(0, |sum, own| Some(std::mem::replace(sum, *sum + own.text))).collect()
}

/// For each container, the prose that stands side by side in it.
fn paragraph_runs(page: &Page) -> Vec<u32> {
    let mut runs: Vec<u32> = page.own.iter().map(|own| own.prose).collect();
    for (id, node) in page.dom.nodes.iter().enumerate().skip(1).rev() {
        let is_teaser = node.tag() == "li" && page.mass[id].link_share() >= 0.1;
        if (!is_container(page, id) || !node.has(flag::BLOCK)) && !is_teaser {
            runs[node.parent] += std::mem::take(&mut runs[id]);
        }
    }
    runs
}

fn is_container(page: &Page, id: NodeId) -> bool {
    const PARTS: [&str; 16] = [
        "",
        "p",
        "pre",
        "code",
        "blockquote",
        "ul",
        "ol",
        "li",
        "dl",
        "dd",
        "dt",
        "h1",
        "h2",
        "h3",
        "h4",
        "a",
    ];
    !PARTS.contains(&page.dom[id].tag())
}

/// Climbs to the last ancestor that adds more of the same text.
fn widen(page: &Page, core: NodeId) -> NodeId {
    let (mut root, mut inner) = (core, core);
    for outer in page.dom.ancestors(core) {
        let (old, new) = (page.mass[root], page.mass[outer]);
        let body = |mass: Mass| mass.prose + mass.tabular;
        let (added, added_body) = (new.text - old.text, body(new).saturating_sub(body(old)));
        let link_share = share(new.linked - old.linked, added);
        let is_more =
            share(added_body, body(old)) > 0.25 && share(added_body, added) > 0.5 && link_share < 0.15;
        if is_more || link_share < 0.3 && twins(page, inner) > 0 {
            root = outer;
        }
        inner = outer;
    }
    root
}

/// The siblings of the same kind that have prose, as the posts of a thread or the sections of a text do.
fn twins(page: &Page, id: NodeId) -> usize {
    let kind = |id: NodeId| (page.dom[id].tag(), page.dom[id].attribute("class").map(str::trim));
    if kind(id).1.is_none() && !matches!(kind(id).0, "article" | "section") {
        return 0;
    }
    let siblings = page.children(page.dom[id].parent).filter(|other| *other != id);
    siblings.filter(|other| page.mass[*other].prose > 0 && kind(*other) == kind(id)).count()
}
