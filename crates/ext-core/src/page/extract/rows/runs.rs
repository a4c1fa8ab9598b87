//! Items that are not one element each: a title with the siblings after it, or a post that holds its replies.

use super::parts::part;
use super::{Part, Source};
use crate::page::dom::NodeId;
use crate::page::extract::markdown::heading_level;

/// Under a heading with more siblings stands a text.
const LONGEST_RUN: usize = 6;
/// An item shows its build in so many of its first elements.
const BUILD: usize = 3;

/// Each item, and if they are terms or linked headings, the siblings that belong to it.
pub fn of(source: &Source, items: &[NodeId]) -> Vec<Vec<NodeId>> {
    let (page, dom) = (&source.page, source.page.dom);
    let alone = || items.iter().map(|item| vec![*item]).collect();
    let is_title = |item: &NodeId| {
        let is_linked = page.mass[*item].link_share() > 0.5 && heading_level(&dom[*item]).is_some();
        dom[*item].parent == dom[items[0]].parent && (dom[*item].tag() == "dt" || is_linked)
    };
    if !items.iter().all(is_title) {
        return alone();
    }
    let run = |item: &NodeId| -> Vec<NodeId> {
        let level = heading_level(&dom[*item]);
        let ends = |next: NodeId| {
            dom[next].tag() == dom[*item].tag()
                || heading_level(&dom[next]).is_some_and(|its| Some(its) <= level)
        };
        let rest = dom.later_siblings(*item).take_while(|next| !ends(*next));
        [*item].into_iter().chain(rest.filter(|next| page.mass[*next].text > 0)).collect()
    };
    let mut runs: Vec<_> = items.iter().map(run).collect();
    // What follows the list follows its last item too.
    let longest = runs[..runs.len() - 1].iter().map(Vec::len).max().unwrap_or(1);
    if dom[items[0]].tag() != "dt" {
        runs[items.len() - 1].truncate(longest);
    }
    if longest > LONGEST_RUN { alone() } else { runs }
}

/// Where posts hold replies, each is a row, with its `level` from 1.
pub fn rows(source: &Source, runs: &[Vec<NodeId>]) -> Vec<Part> {
    let dom = source.page.dom;
    if runs.iter().any(|run| run.len() > 1) {
        let row = |run: &Vec<NodeId>| {
            let mut parts: Vec<_> = run.iter().map(|id| part(source, *id, &[])).collect();
            // A term is no label here, but the row's title.
            parts[0].kind = "h".into();
            Part { parts, ..Part::default() }
        };
        return runs.iter().map(row).collect();
    }
    let posts: Vec<_> =
        runs.iter().flat_map(|run| [run[0]].into_iter().chain(replies(source, run[0]))).collect();
    let row = |post: &NodeId| {
        let mut row = part(source, *post, &posts);
        if posts.len() > runs.len() {
            let above = dom.ancestors(*post).filter(|above| posts.binary_search(above).is_ok()).count();
            let (kind, text) = (String::from("level"), (above + 1).to_string());
            row.parts.push(Part { name: Some(kind.clone()), kind, text, ..Part::default() });
        }
        row
    };
    posts.iter().map(row).collect()
}

/// The elements inside a post that are of its kind and begin as it does.
fn replies(source: &Source, post: NodeId) -> Vec<NodeId> {
    let (page, dom) = (&source.page, source.page.dom);
    let kind = |id: NodeId| (dom[id].tag(), dom[id].classes().next().unwrap_or_default());
    let build = |id: NodeId| {
        let inner = dom.subtree(id).skip(1).filter(|it| dom[*it].text().is_none() && page.mass[*it].text > 0);
        inner.take(BUILD).map(kind).collect::<Vec<_>>()
    };
    let (tag, class) = kind(post);
    let is_plain = matches!(tag, "li" | "article");
    if !is_plain && !tag.contains('-') && !["comment", "reply"].iter().any(|word| class.contains(word)) {
        return Vec::new();
    }
    let own = build(post);
    let is_reply = |id: &NodeId| {
        let is_alike = |its: Vec<_>| its.len() > 1 && own.starts_with(&its);
        (kind(*id) == (tag, class) || is_plain && dom[*id].tag() == tag) && is_alike(build(*id))
    };
    dom.subtree(post).skip(1).filter(is_reply).collect()
}
