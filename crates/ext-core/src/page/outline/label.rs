//! The name that a person would give a field that has none: the text beside it, or its table's headers.
//! Where two fields could claim a text, neither gets it.

use std::cmp::Ordering;

use super::control::MAX_CAPTION;
use super::name::Names;
use super::state::{EDITABLE, LISTENS, POINTER};
use super::visibility::Visibility;
use super::{role, squeeze};
use crate::base::text::shorten;
use crate::page::dom::{Dom, NodeId, Rect, flag};

/// How many nodes before and after a field are looked at, and how many of a table's first for its headers.
const REACH: usize = 300;
/// How far above or below a field its label may lie, in pixels.
const MAX_GAP: f32 = 40.0;

enum Piece {
    Field(NodeId),
    Text(Text),
    /// A heading or another control, which no label lies beyond.
    Fence,
}

struct Text {
    words: String,
    /// The box of the element that it starts in.
    rect: Rect,
    in_label: bool,
}

pub(super) fn beside(
    dom: &Dom,
    names: &Names,
    visibility: &Visibility,
    field: NodeId,
    is_ticked: bool,
) -> String {
    let mut label = None;
    for group in dom.ancestors(field).take(5) {
        let pieces = pieces(dom, names, visibility, group, field);
        if pieces.iter().any(|piece| matches!(piece, Piece::Text(_))) {
            label = choose(dom, &pieces, field, is_ticked).map(|text| text.words.clone());
            break;
        } else if let Some(headers) = is_cell(dom, group).then(|| headers(dom, visibility, group)).flatten() {
            label = Some(headers);
            break;
        }
    }
    // Beside an editor stand its line numbers.
    let is_editor = dom[field].has(EDITABLE) || dom[field].attribute(":editor").is_some();
    label.take_if(|label| is_editor && !label.contains(char::is_alphabetic));
    shorten(&squeeze(&label.unwrap_or_default()), MAX_CAPTION)
}

fn is_field(dom: &Dom, id: NodeId) -> bool {
    let role = role::of(dom, id);
    (role::holds_value(role) || role::is_ticked(role)) && dom[id].attribute(":type") != Some("hidden")
}

/// Scripts make buttons of links that have no address.
fn is_control(dom: &Dom, id: NodeId, role: &str) -> bool {
    role::is_widget(role) || (dom[id].tag() == "a" && dom[id].has(LISTENS | POINTER))
}

/// The fields and the unclaimed texts of a group, in order.
fn pieces(dom: &Dom, names: &Names, visibility: &Visibility, group: NodeId, field: NodeId) -> Vec<Piece> {
    let all = dom.subtree(group);
    let mut id = dom.children(group).find(|child| dom.subtree(*child).end + REACH > field).unwrap_or(all.end);
    let (mut pieces, mut block) = (Vec::new(), None);
    while id < all.end.min(field + REACH).min(names.first_reference) {
        let (node, role, inner) = (&dom[id], role::of(dom, id), dom.subtree(id));
        let is_claimed = node.attribute(":control").is_some() || names.is_referred_to(id);
        let wraps_field = is_claimed && inner.clone().any(|id| is_field(dom, id));
        let piece = if id == field || (!inner.contains(&field) && (wraps_field || is_field(dom, id))) {
            (id == field || visibility.is_drawn(id)).then_some(Piece::Field(id))
        } else if !inner.contains(&field)
            && (is_claimed || is_control(dom, id, role) || role == "heading" || node.tag() == "legend")
        {
            visibility.is_drawn(id).then_some(Piece::Fence)
        } else {
            if node.tag() == "br" {
                block = None;
            } else if let Some(words) = node.text().filter(|_| visibility.is_drawn(id)) {
                let own = dom
                    .ancestors(id)
                    .find(|id| dom[*id].has(flag::BLOCK | flag::SPACED) || dom[*id].tag() == "label");
                match pieces.last_mut() {
                    Some(Piece::Text(text)) if block == own => text.words += words,
                    _ if words.chars().any(char::is_alphanumeric) => {
                        let in_label = dom.ancestors(id).take(2).any(|id| dom[id].tag() == "label");
                        pieces.push(Piece::Text(Text {
                            words: words.into(),
                            rect: dom[node.parent].rect,
                            in_label,
                        }));
                        block = own;
                    }
                    _ => {}
                }
            }
            id += 1;
            continue;
        };
        pieces.extend(piece);
        id = inner.end;
    }
    pieces
}

/// How far apart a field and a text are, if they share a line or one lies just above the other.
/// What shares a line is always nearer.
fn distance(field: Rect, text: Rect) -> Option<f32> {
    let across = (text.x - field.right()).max(field.x - text.right());
    let down = (text.y - field.bottom()).max(field.y - text.bottom());
    match (across, down) {
        (_, ..-2.0) => Some(across.max(0.0) / 100.0),
        (..0.0, ..=MAX_GAP) => Some(100.0 + down),
        _ => None,
    }
}

fn choose<'a>(dom: &Dom, pieces: &'a [Piece], field: NodeId, is_ticked: bool) -> Option<&'a Text> {
    let text_at = |at: Option<usize>| match pieces.get(at?)? {
        Piece::Text(text) => Some(text),
        _ => None,
    };
    let field_at = |at: Option<usize>| match pieces.get(at?)? {
        Piece::Field(id) => Some(*id),
        _ => None,
    };
    let own = (0..pieces.len()).find(|at| field_at(Some(*at)) == Some(field))?;
    // The run of fields that have one text between each two.
    let (mut first, mut last) = (own, own);
    while text_at(first.checked_sub(1)).is_some() && field_at(first.checked_sub(2)).is_some() {
        first -= 2;
    }
    while text_at(Some(last + 1)).is_some() && field_at(Some(last + 2)).is_some() {
        last += 2;
    }
    let gap = |at: usize, text: &Text| distance(dom[field_at(Some(at))?].rect, text.rect);
    let [before, after] =
        [own.checked_sub(1), Some(own + 1)].map(|at| text_at(at).filter(|text| gap(own, text).is_some()));
    let nearer_side = || {
        let [before, after] = [-1, 1].map(|side| {
            let gaps =
                (first..=last).step_by(2).filter_map(|at| gap(at, text_at(at.checked_add_signed(side))?));
            let (sum, count) = gaps.fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 1.0));
            if count == 0.0 { f32::MAX } else { sum / count }
        });
        // A hint often lies closer below a text field than its label does above it.
        let doubt = if first == last && !is_ticked { 200.0 } else { 2.0 };
        if (before - after).abs() < doubt { Ordering::Equal } else { before.total_cmp(&after) }
    };
    let chosen = match (text_at(first.checked_sub(1)), text_at(Some(last + 1))) {
        (Some(_), None) => before,
        (None, Some(_)) => after,
        (Some(start), Some(end)) if start.in_label != end.in_label => {
            if start.in_label {
                before
            } else {
                after
            }
        }
        (start, _) => match nearer_side() {
            Ordering::Less => before,
            Ordering::Greater => after,
            Ordering::Equal if start.is_none() => None,
            Ordering::Equal => {
                if is_ticked {
                    after
                } else {
                    before
                }
            }
        },
    };
    // A row of labels may come before a row of fields.
    let lies_above = |text: &&Text| {
        let rect = dom[field].rect;
        text.rect.width < rect.width * 1.5
            && text.rect.y < rect.y
            && distance(rect, text.rect).is_some_and(|gap| gap >= 98.0)
    };
    let is_apart = before.is_none() && after.is_none();
    chosen.or_else(|| (0..own).rev().filter_map(|at| text_at(Some(at))).find(lies_above).filter(|_| is_apart))
}

fn is_cell(dom: &Dom, id: NodeId) -> bool {
    matches!(dom[id].tag(), "td" | "th") || matches!(role::of(dom, id), "cell" | "gridcell")
}

/// `row, column` for a cell of a table that has column headers.
fn headers(dom: &Dom, visibility: &Visibility, cell: NodeId) -> Option<String> {
    let table = dom.ancestors(cell).find(|id| {
        dom[*id].tag() == "table" || matches!(role::of(dom, *id), "grid" | "table" | "treegrid")
    })?;
    let (row, middle) = (dom[cell].parent, dom[cell].rect.x + dom[cell].rect.width / 2.0);
    let words = |id: NodeId| {
        let drawn = dom.subtree(id).filter(|id| visibility.is_drawn(*id)).filter_map(|id| dom[id].text());
        Some(squeeze(&drawn.collect::<String>())).filter(|words| !words.is_empty())
    };
    let heads_column = |id: &NodeId| {
        let (node, line) = (&dom[*id], dom[*id].parent);
        let is_header = role::of(dom, *id) == "columnheader"
            || (is_cell(dom, *id) && dom[dom[line].parent].tag() == "thead")
            || (node.tag() == "th" && !dom.subtree(line).any(|id| is_field(dom, id)));
        is_header
            && (node.rect.x..node.rect.right()).contains(&middle)
            && node.rect.width < dom[line].rect.width * 0.95
    };
    let column = (table..row.min(table + REACH)).filter(heads_column).filter_map(words).next_back()?;
    let named = dom.children(row).take_while(|id| *id < cell).find_map(words);
    Some(named.map_or(column.clone(), |row| format!("{}, {column}", shorten(&row, MAX_CAPTION / 2))))
}
