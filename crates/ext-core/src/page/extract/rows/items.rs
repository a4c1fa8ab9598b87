//! Finds lists of like items, such as cards and search results.

use std::collections::{HashMap, HashSet};

use super::places::{is_menu, place};
use super::{Collection, Part, Source, groups, pager, runs};
use crate::page::dom::{NodeId, flag};
use crate::page::extract::markdown::heading_level;

/// Siblings with one path lie in the same kind of place, so the cards of a grid's rows are one list.
type Path = usize;

pub fn find(source: &Source, tables: &[Collection]) -> Vec<Collection> {
    let page = &source.page;
    let weigh = |items: &[NodeId]| items.iter().map(|item| page.mass[*item].text).sum::<u32>();
    let kinds = repeated(source);
    let mut lists: Vec<(Vec<NodeId>, &[NodeId])> = (kinds.iter())
        .flat_map(|kind| split_at_headings(source, kind).map(|items| (alike(source, items), &kind[..])))
        .filter(|(items, _)| items.len() > 1)
        .collect();
    // Each list, with the elements that it is made of.
    let mut found: Vec<(Collection, Vec<NodeId>)> = Vec::new();
    lists.sort_by_key(|(items, _)| items[0]);
    for (items, kind) in lists {
        let mut runs = runs::of(source, &items);
        // A pager is a list of like items too, and keeps its own last one.
        if weigh(&items) > pager::LONGEST_BAR / 2 {
            pager::drop_bar(source, &mut runs, |run| run[0]);
        }
        let members = runs.concat();
        let span = items[0]..page.dom.subtree(members[members.len() - 1]).end;
        if tables.iter().any(|table| table.nodes.start < span.end && span.start < table.nodes.end) {
            continue;
        }
        let mut rows = runs::rows(source, &runs);
        // A bar that stands above and below a list is none itself.
        if matches!(&rows[..], [first, second] if first == second) && stand_apart(source, &items) {
            continue;
        }
        let has_fields = rows.iter().filter(|row| row.size() > 1).count() * 2 > rows.len();
        let first = &page.dom[items[0]];
        let is_listed = first.tag() == "li" || first.attribute("role") == Some("listitem");
        if !has_fields && (items.len() < 3 || !is_listed && (first.tag() == "p" || !first.has(flag::BLOCK))) {
            continue;
        }
        let groups = groups::of(source, &items).filter(|groups| groups.len() == rows.len());
        let is_grouped = groups.is_some();
        for (row, group) in rows.iter_mut().zip(groups.into_iter().flatten()) {
            row.parts.insert(0, Part::of_group(group));
        }
        let heaviest = runs.iter().filter_map(|run| run.iter().copied().max_by_key(|it| page.mass[*it].text));
        let parent = &page.dom[first.parent];
        let signature = format!("{} in {} {:?}", first.tag(), parent.tag(), parent.classes().next());
        let score = source.score(&heaviest.collect::<Vec<_>>()) / if has_fields { 1 } else { 3 };
        let (is_menu, place) = (is_menu(source, &items), place(source, items[0]));
        let inner = Collection { is_menu, place, ..Collection::new(signature, score, rows, span) };
        let holds = |members: &[NodeId]| {
            let before = &members[..members.partition_point(|member| *member <= items[0])];
            before.last().is_some_and(|member| page.dom.subtree(*member).contains(&items[0]))
        };
        match found.iter_mut().rfind(|(_, members)| holds(members)) {
            // What only wraps the items, as a grid's rows, a page's columns or the days of a programme do, is no list.
            Some((outer, outer_members)) => {
                let within = |id: NodeId| kind.partition_point(|item| *item < id);
                let wrapped = &kind[within(outer.nodes.start)..within(outer.nodes.end)];
                let wrapped = if are_properties(source, wrapped) { &items } else { wrapped };
                let fills =
                    weigh(wrapped) * 10 >= weigh(outer_members) * 8 && wrapped.len() > outer.rows.len();
                if is_grouped && wrapped.len() > outer.rows.len()
                    || has_fields && (fills || inner.score > outer.score * 2)
                {
                    (*outer, *outer_members) = (inner, members);
                }
            }
            None => found.push((inner, members)),
        }
    }
    found.into_iter().map(|(list, _)| list).collect()
}

fn stand_apart(source: &Source, items: &[NodeId]) -> bool {
    (source.page.dom.subtree(items[0]).end..items[1]).any(|id| source.page.mass[id].text > 0)
}

/// Whether items mostly begin with the same few words, as the `Weight` and `Size` in each of some cards do.
fn are_properties(source: &Source, items: &[NodeId]) -> bool {
    let dom = source.page.dom;
    let opening =
        |item: &NodeId| dom.subtree(*item).filter_map(|id| dom[id].text()).find(|it| !it.trim().is_empty());
    let words: HashSet<_> = items.iter().filter_map(opening).collect();
    words.len() * 2 <= items.len()
        && !words.iter().any(|word| word.trim_start().starts_with(char::is_numeric))
}

/// The elements of each path on which some parent has several.
fn repeated(source: &Source) -> Vec<Vec<NodeId>> {
    let (page, dom) = (&source.page, source.page.dom);
    let mut paths: HashMap<(Path, &str, &str), Path> = HashMap::new();
    let mut path_of = vec![0; dom.nodes.len()];
    let mut members: Vec<Vec<NodeId>> = vec![Vec::new()];
    for parent in dom.subtree(0).filter(|id| page.mass[*id].text > 0) {
        let children =
            || page.children(parent).filter(|id| dom[*id].text().is_none() && page.mass[*id].text > 0);
        let mut counts: HashMap<(&str, &str), usize> = HashMap::new();
        for child in children() {
            dom[child].classes().for_each(|class| *counts.entry((dom[child].tag(), class)).or_default() += 1);
        }
        for child in children() {
            // Of `card sale` and `odd card`, the class that most siblings share says what they are.
            let tag = dom[child].tag();
            let class = dom[child].classes().min_by_key(|class| usize::MAX - counts[&(tag, *class)]);
            let class = class.filter(|_| !matches!(tag, "li" | "article")).unwrap_or_default();
            let class = if matches!(class, "odd" | "even") { "" } else { class };
            path_of[child] = *paths.entry((path_of[parent], tag, class)).or_insert_with(|| {
                members.push(Vec::new());
                members.len() - 1
            });
            members[path_of[child]].push(child);
        }
    }
    members.retain(|items| items.windows(2).any(|pair| dom[pair[0]].parent == dom[pair[1]].parent));
    members
}

/// Lists in different parents with a heading between them are different lists, unless it only names a group.
fn split_at_headings(source: &Source, items: &[NodeId]) -> impl Iterator<Item = Vec<NodeId>> {
    let dom = source.page.dom;
    let is_grouped = groups::of(source, items).is_some();
    let go_together = move |first: &NodeId, second: &NodeId| {
        is_grouped
            || dom[*first].parent == dom[*second].parent && !matches!(dom[*first].tag(), "ul" | "ol" | "dl")
            || !(dom.subtree(*first).end..*second).any(|id| heading_level(&dom[id]).is_some())
    };
    items.chunk_by(go_together).map(<[NodeId]>::to_vec)
}

/// Keeps the items if most are built from the same elements. A page's columns are not.
fn alike(source: &Source, items: Vec<NodeId>) -> Vec<NodeId> {
    /// An item shows its build in this many nodes.
    const SAMPLE: usize = 200;
    let dom = source.page.dom;
    if matches!(dom[items[0]].tag(), "li" | "article") {
        return items;
    }
    let build = |item: &NodeId| -> HashSet<(&str, &str)> {
        let inner = dom.subtree(*item).skip(1).take(SAMPLE).filter(|id| source.page.mass[*id].text > 0);
        inner.map(|id| (dom[id].tag(), dom[id].classes().next().unwrap_or_default())).collect()
    };
    let builds: Vec<_> = items.iter().map(build).collect();
    let is_like = |pair: &&[HashSet<(&str, &str)>]| {
        pair[0].intersection(&pair[1]).count() * 2 > pair[0].len().max(pair[1].len())
    };
    if builds.windows(2).filter(is_like).count() * 2 >= items.len() { items } else { Vec::new() }
}
