//! Ratings: a row of stars of which some are filled, as text or as icons.

use super::{Edits, Place};
use crate::base::text::is_private;
use crate::page::dom::{Dom, Node, NodeId, flag};

/// The most nodes of a rating.
const NEAR: usize = 120;
/// Stars that are all fainter than this are empty.
const FAINT: f32 = 0.12;
/// So is one with less than this share of the strongest one's colour.
const WEAKER: f32 = 0.6;
/// What the recorder says of a text of stars.
pub const STAR_FACTS: [&str; 2] = [":ink", ":filled"];
/// What it says of a star that is an icon. They are empty where the paint could not be told.
const HALVES: [&str; 2] = [":left-ink", ":right-ink"];

pub fn spell(dom: &mut Dom, edits: &mut Edits) {
    let mut id = 0;
    while id < dom.nodes.len() {
        id = match &dom[id] {
            node if is_stars(node) => rating(dom, id),
            node if is_star_icon(node) => icon_rating(dom, id, edits),
            _ => id + 1,
        };
    }
}

fn is_star_icon(node: &Node) -> bool {
    node.seen && node.attribute(HALVES[0]).is_some()
}

/// Spells the run of icons that starts at `first`, and returns where it ends. Icons that have a
/// label or a click of their own are left as they are.
fn icon_rating(dom: &mut Dom, first: NodeId, edits: &mut Edits) -> NodeId {
    let is_other_text = |node: &Node| {
        node.seen && node.is_words() && node.attribute(":glyph").is_none() && !node.value.contains(is_private)
    };
    let line = dom[first].rect;
    let near = (first..dom.nodes.len()).take(NEAR).take_while(|id| !is_other_text(&dom[*id]));
    let run: Vec<_> = near
        .filter(|id| is_star_icon(&dom[*id]))
        .take_while(|id| (dom[*id].rect.y - line.y).abs() < line.height / 2.0)
        .collect();
    let end = dom[*run.last().unwrap_or(&first)].end;
    let around = || std::iter::once(first).chain(dom.ancestors(first).take(3));
    let is_own_control = around().any(|id| dom[id].is_operable() && dom[id].end < end);
    let is_labelled = around()
        .take_while(|id| !dom[*id].is_control() && dom[*id].rect.height < line.height * 2.5)
        .any(|id| ["aria-label", "title"].iter().any(|name| dom[id].attribute(name).is_some()));
    let text = cut_row(dom, &run).or_else(|| painted_row(dom, &run));
    let Some(text) = text.filter(|_| !is_own_control && !is_labelled) else { return end };
    for node in &mut dom.nodes[first..end] {
        node.flags &= !flag::BLOCK;
        node.value.truncate(if node.has(flag::TEXT) { 0 } else { node.value.len() });
    }
    edits.add(dom, Place::First, first, format!(" {text} "));
    end
}

/// Five full stars behind a window that is as wide as the rating, perhaps over five empty ones.
fn cut_row(dom: &Dom, run: &[NodeId]) -> Option<String> {
    [run.first_chunk::<5>()?, run.last_chunk()?].into_iter().find_map(|row| {
        let holds_row = |above: &NodeId| dom[*above].has(flag::CLIPS) && dom[*above].end > row[4];
        let window = dom[dom.ancestors(row[0]).take(3).find(holds_row)?].rect;
        let (left, right) = (dom[row[0]].rect.x, dom[row[4]].rect.right());
        let share = (window.right() - left) / (right - left);
        let is_cut = share < 0.98 || run.len() == 10 && share < 1.1;
        (is_cut && painted_row(dom, row)? == "★★★★★").then(|| out_of(share.min(1.0), 5))
    })
}

/// Stars side by side, each full, half or empty.
fn painted_row(dom: &Dom, run: &[NodeId]) -> Option<String> {
    let is_beside = |pair: &[NodeId]| {
        let (one, next) = (dom[pair[0]].rect, dom[pair[1]].rect);
        (one.width / 2.0..one.width * 2.5).contains(&(next.x - one.x).abs())
    };
    let halves = run.iter().flat_map(|id| HALVES.map(|half| dom[*id].numbers(half).map(strength)));
    let halves = halves.collect::<Option<Vec<f32>>>()?;
    let strongest = halves.iter().copied().fold(0.0, f32::max);
    if !(2..=10).contains(&run.len()) || !run.windows(2).all(is_beside) || strongest < FAINT {
        return None;
    }
    let filled = halves.iter().filter(|half| **half >= strongest * WEAKER).count();
    Some(match halves.len() - filled {
        0 => "★".repeat(run.len()),
        // A row without empty stars does not tell its scale.
        1 if !run.len().is_multiple_of(5) => format!("{} ★", filled as f32 / 2.0),
        _ => out_of(filled as f32 / halves.len() as f32, run.len()),
    })
}

fn out_of(share: f32, total: usize) -> String {
    format!("{}/{total} ★", (share * total as f32 * 10.0).round() / 10.0)
}

fn is_stars(node: &Node) -> bool {
    node.seen && node.has(flag::TEXT) && STAR_FACTS.iter().any(|fact| node.attribute(fact).is_some())
}

/// Rewrites the run of stars that starts at `first`, and returns where it ends.
fn rating(dom: &mut Dom, first: NodeId) -> NodeId {
    let count = |id: &NodeId| dom[*id].value.matches(['★', '☆']).count();
    let near = (first..dom.nodes.len()).take(NEAR).filter(|id| dom[*id].is_words() && dom[*id].seen);
    let line = dom[dom[first].parent].rect;
    let is_in_run =
        |id: &NodeId| is_stars(&dom[*id]) && (dom[dom[*id].parent].rect.y - line.y).abs() < line.height / 2.0;
    let run: Vec<_> = near.take_while(is_in_run).collect();
    let end = run.last().unwrap_or(&first) + 1;
    // A star that can be clicked is named by itself alone.
    let is_own_control = |above: NodeId| dom[above].is_operable() && dom[above].end < end;
    if dom.ancestors(first).take(3).any(is_own_control) {
        return end;
    }
    // One row lies on another, in a box that is as wide as the rating.
    let cut = |id: &NodeId| {
        let covers = |above: &NodeId| {
            dom[*above].has(flag::CLIPS) && !run.iter().all(|it| dom.subtree(*above).contains(it))
        };
        dom.ancestors(*id).take(3).find(covers)
    };
    let (upper, lower): (Vec<NodeId>, Vec<NodeId>) = run.iter().partition(|id| cut(id).is_some());
    let filled = run.iter().find_map(|id| dom[*id].numbers(":filled")).filter(|_| run.len() <= 2);
    let total = if filled.is_some() { count(&first) } else { lower.iter().map(count).sum() };
    let share = match (filled, upper.first().and_then(cut)) {
        (Some([percent]), _) => Some(percent / 100.0),
        (_, Some(window)) if upper.iter().map(count).sum::<usize>() == total => {
            let right = lower.iter().map(|id| dom[dom[*id].parent].rect.right()).fold(f32::MIN, f32::max);
            Some(dom[window].rect.width / (right - dom[window].rect.x))
        }
        _ => None,
    };
    if let Some(share) = share.filter(|share| total > 2 && (0.0..1.02).contains(share)) {
        run.iter().for_each(|id| dom.nodes[*id].value.clear());
        // The box of the upper row would start a line.
        (first..end).for_each(|id| dom.nodes[id].flags &= !flag::BLOCK);
        dom.nodes[first].value = format!(" {} ", out_of(share, total));
        return end;
    }
    let strength = |id: &NodeId| dom[*id].numbers(":ink").map_or(1.0, strength);
    let strongest = run.iter().map(strength).fold(0.0, f32::max);
    let is_empty = |id: &NodeId| total > 2 && (strength(id) < strongest * WEAKER || strongest < FAINT);
    for id in run.iter().copied().filter(is_empty).collect::<Vec<_>>() {
        dom.nodes[id].value = dom[id].value.replace('★', "☆");
    }
    end
}

/// How much a colour stands out: a hue does most, and a grey by its distance from the ground's brightness.
fn strength([red, green, blue, alpha, ground]: [f32; 5]) -> f32 {
    let (most, least) = (red.max(green).max(blue) / 255.0, red.min(green).min(blue) / 255.0);
    let of_grey = (most - ground / 255.0).abs() * 0.4;
    (most - least).max(of_grey) * alpha
}
