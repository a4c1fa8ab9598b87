//! Finds lists of like items, such as cards and search results, and takes each item apart.

use std::collections::{HashMap, HashSet};

use super::{Collection, Part, Source};
use crate::page::dom::{NodeId, flag};
use crate::page::extract::markdown::heading_level;
use crate::page::extract::markdown::inline::image_address;
use crate::page::extract::{plain, ticks};

/// Siblings with one path lie in the same kind of place, so the cards of a grid's rows are one list.
type Path = usize;

pub fn find(source: &Source, tables: &[Collection]) -> Vec<Collection> {
    let page = &source.page;
    let mut lists: Vec<Vec<NodeId>> = (repeated(source).into_iter())
        .flat_map(|items| split_at_headings(source, items))
        .map(|items| alike(source, items))
        .filter(|items| items.len() > 1)
        .collect();
    let span = |items: &[NodeId]| items[0]..page.dom.subtree(items[items.len() - 1]).end;
    lists.retain(|items| {
        let span = span(items);
        !tables.iter().any(|table| table.nodes.start < span.end && span.start < table.nodes.end)
    });
    let mut found: Vec<(Collection, u32)> = Vec::new();
    lists.sort_by_key(|items| items[0]);
    for items in lists {
        let rows: Vec<Part> = items.iter().map(|item| part(source, *item)).collect();
        let has_fields = rows.iter().filter(|row| row.size() > 1).count() * 2 > rows.len();
        let first = &page.dom[items[0]];
        let is_listed = first.tag() == "li" || first.attribute("role") == Some("listitem");
        if !has_fields && (items.len() < 3 || !is_listed && (first.tag() == "p" || !first.has(flag::BLOCK))) {
            continue;
        }
        let weight = items.iter().map(|item| page.mass[*item].text).sum::<u32>();
        let inner = Collection {
            labels: Vec::new(),
            signature: format!(
                "{} in {} {:?}",
                first.tag(),
                page.dom[first.parent].tag(),
                classes(source, first.parent).next()
            ),
            score: source.score(&items) / if has_fields { 1 } else { 3 },
            rows,
            footer: None,
            warning: None,
            pager: None,
            in_frame: false,
            nodes: span(&items),
        };
        match found.last_mut().filter(|(outer, _)| outer.nodes.contains(&items[0])) {
            // What only wraps the items, as a grid's rows or a page's columns do, is no list.
            Some((outer, outer_weight)) => {
                let fills =
                    weight * 10 >= *outer_weight * 8 && has_fields && inner.rows.len() > outer.rows.len();
                if fills || inner.score > outer.score * 2 && has_fields {
                    (*outer, *outer_weight) = (inner, weight);
                }
            }
            None => found.push((inner, weight)),
        }
    }
    found.into_iter().map(|(list, _)| list).collect()
}

fn classes<'a>(source: &Source<'a>, id: NodeId) -> impl Iterator<Item = &'a str> + use<'a> {
    source.page.dom[id].attribute("class").unwrap_or_default().split_whitespace()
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
            classes(source, child)
                .for_each(|class| *counts.entry((dom[child].tag(), class)).or_default() += 1);
        }
        for child in children() {
            // Of `card sale` and `odd card`, the class that most siblings share says what they are.
            let tag = dom[child].tag();
            let class = classes(source, child).min_by_key(|class| usize::MAX - counts[&(tag, *class)]);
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

/// Lists in different parents with a heading between them are different lists.
fn split_at_headings(source: &Source, items: Vec<NodeId>) -> Vec<Vec<NodeId>> {
    let dom = source.page.dom;
    let go_together = |first: &NodeId, second: &NodeId| {
        dom[*first].parent == dom[*second].parent
            || !(dom.subtree(*first).end..*second).any(|id| heading_level(&dom[id]).is_some())
    };
    items.chunk_by(go_together).map(<[NodeId]>::to_vec).collect()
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
        inner.map(|id| (dom[id].tag(), classes(source, id).next().unwrap_or_default())).collect()
    };
    let builds: Vec<_> = items.iter().map(build).collect();
    let is_like = |pair: &&[HashSet<(&str, &str)>]| {
        pair[0].intersection(&pair[1]).count() * 2 > pair[0].len().max(pair[1].len())
    };
    if builds.windows(2).filter(is_like).count() * 2 >= items.len() { items } else { Vec::new() }
}

fn part(source: &Source, id: NodeId) -> Part {
    let (page, node) = (&source.page, &source.page.dom[id]);
    let mut part = Part {
        kind: if heading_level(node).is_some() { "h".into() } else { node.tag().into() },
        classes: classes(source, id).map(String::from).collect(),
        name: node.attribute("itemprop").map(String::from),
        ..Part::default()
    };
    if node.tag() == "img" {
        part.text = image_address(node, source.base.as_ref()).map(String::from).unwrap_or_default();
    } else if is_one_value(source, id) {
        (part.text, part.links) = (page.value(id), source.links(id));
    } else {
        part.links.extend(source.link(id).map(String::from));
        part.parts = page.children(id).map(|child| self::part(source, child)).collect();
        let says_something = |part: &Part| match part.kind.as_str() {
            "" => part.text.chars().any(char::is_alphanumeric),
            _ => !(part.text.is_empty() && part.links.is_empty() && part.parts.is_empty()),
        };
        part.parts.retain(says_something);
        if is_list_of_values(&part) {
            let values = std::mem::take(&mut part.parts);
            part.text = values.iter().map(|value| &*value.text).collect::<Vec<_>>().join(", ");
            part.links.extend(values.into_iter().flat_map(|value| value.links));
        }
    }
    part
}

/// A sentence with a link in it is one value, and so is a price in three spans. A byline is several.
fn is_one_value(source: &Source, id: NodeId) -> bool {
    let (page, dom) = (&source.page, source.page.dom);
    let weight = page.mass[id].text;
    let is_tick = weight == 0 && ticks::state(page, id).is_some();
    if is_tick || dom[id].text().is_some() || page.own_text(id).is_some() || heading_level(&dom[id]).is_some()
    {
        return true;
    }
    let stands_alone = |inner: NodeId| {
        inner != id && (dom[inner].has(flag::BLOCK) || matches!(dom[inner].tag(), "img" | "br"))
    };
    if weight == 0 || page.find(id, stands_alone).is_some() {
        return false;
    }
    let is_field = |child: &NodeId| match dom[*child].tag() {
        "" | "sup" | "sub" | "mark" | "em" | "i" => false,
        _ => page.mass[*child].text > 0,
    };
    let fields: Vec<NodeId> = page.children(id).filter(is_field).collect();
    let in_fields: u32 = fields.iter().map(|field| page.mass[*field].text).sum();
    let text = plain::render(page, id);
    match fields[..] {
        [] => true,
        [only] if in_fields == weight => dom[only].attribute("class").is_none() && is_one_value(source, only),
        [only] => !page.line(only).ends_with([':', '：']) && dom[id].tag() != "li",
        _ => {
            in_fields * 2 < weight
                || !text.contains(char::is_whitespace)
                    && text.contains(|c: char| c.is_ascii_digit())
                    && text.len() < 16
        }
    }
}

/// Tags and authors vary in number, so they share one column.
fn is_list_of_values(whole: &Part) -> bool {
    let Some(first) = whole.parts.first() else { return false };
    let is_tag = |class: &String| ["tag", "chip", "badge", "pill"].iter().any(|word| class.contains(word));
    (first.kind == "li" && first.classes.is_empty() || first.classes.iter().chain(&whole.classes).any(is_tag))
        && whole.parts.iter().all(|part| {
            part.parts.is_empty() && part.kind == first.kind && part.classes.first() == first.classes.first()
        })
}
