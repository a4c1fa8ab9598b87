//! Marks for what type setting says: raised, lowered, struck and reversed text, and ruby.

use super::{Edits, Place, first_in_line};
use crate::base::text::one_line;
use crate::page::dom::{Dom, Node, NodeId, Part, flag};

/// These are raised for looks alone.
const ENDINGS: [&str; 10] = ["st", "nd", "rd", "th", "er", "re", "ème", "me", "TM", "SM"];
/// A longer raised text is an aside in small type.
const LONGEST_SCRIPT: usize = 20;
/// The most nodes of a price whose parts are laid out as a row of blocks.
pub const PRICE_NODES: usize = 16;
/// Letters before this one are written from left to right, and read backwards when drawn the other way.
const FIRST_RIGHT_TO_LEFT: char = '\u{590}';

pub fn spell(dom: &mut Dom, edits: &mut Edits) {
    let (mut struck_until, mut ruby_until) = (0, 0);
    for id in 0..dom.nodes.len() {
        let node = &dom[id];
        // A diff marks changed words with `del`, inside a line that has its own sign.
        let is_struck = node.attribute(":struck").is_some() || node.tag() == "del" && !node.is_code;
        if id >= struck_until && (is_struck || has_stroke(dom, id)) {
            struck_until = node.end;
            let strokes = dom.nodes[id + 1..struck_until].iter_mut().filter(|_| !is_struck);
            strokes.filter(|node| node.has(flag::OUT_OF_FLOW)).for_each(|node| node.flags &= !flag::BLOCK);
            strike(dom, id, edits);
        }
        if dom[id].attribute(":overlined").is_some() && dom.subtree(id).len() == 2 {
            overline(&mut dom.nodes[id + 1]);
        }
        if dom[id].attribute(":backwards").is_some() && dom[id].value.chars().all(|c| c < FIRST_RIGHT_TO_LEFT)
        {
            dom.nodes[id].value = dom[id].value.chars().rev().collect();
        }
        // A menu's button keeps its name while its caret turns.
        let is_in_control = || dom.ancestors(id).take(4).any(|above| dom[above].is_operable());
        if dom[id].has(flag::TEXT) && dom[id].attribute(":turned").is_some() && !is_in_control() {
            dom.nodes[id].value = dom[id].value.chars().map(turned).collect();
        }
        match (dom[id].tag(), dom[id].attribute(":shift")) {
            ("sup", _) | (_, Some("super")) => shift(dom, id, '^', edits),
            ("sub", _) | (_, Some("sub")) => shift(dom, id, '_', edits),
            ("ruby", _) if id >= ruby_until => ruby_until = ruby(dom, id, edits),
            _ => {}
        }
    }
}

fn turned(arrow: char) -> char {
    let pairs = [['▲', '▼'], ['▴', '▾'], ['↑', '↓']];
    pairs.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|it| *it == arrow)?])).unwrap_or(arrow)
}

/// A bar over a few characters repeats a decimal or negates a term. Over more, it is an ornament.
fn overline(text: &mut Node) {
    if text.has(flag::TEXT)
        && text.value.chars().count() <= 6
        && text.value.chars().all(char::is_alphanumeric)
    {
        text.value = text.value.chars().flat_map(|letter| [letter, '\u{305}']).collect();
    }
}

/// Whether a thin line is drawn across the middle of a price.
fn has_stroke(dom: &Dom, id: NodeId) -> bool {
    let own = dom[id].rect;
    if !dom[id].has(flag::POSITIONED) || dom.subtree(id).len() > PRICE_NODES {
        return false;
    }
    let is_line = |child: &NodeId| {
        dom[*child].seen && dom[*child].has(flag::OUT_OF_FLOW) && dom[*child].end == child + 1
    };
    let child = dom.children(id).find(is_line).map(|line| dom[line].rect);
    let stroke = child.map(|line| [line.x - own.x, line.y - own.y, line.width, line.height]);
    let Some([left, top, width, height]) = dom[id].numbers(":stroke").or(stroke) else { return false };
    let text = || dom.words_in(id).flat_map(|text| dom[text].value.trim().chars());
    let length = text().take(LONGEST_SCRIPT + 1).count();
    // The line behind "or" or behind the number of a step is far longer than that text.
    let is_filled = own.width < own.height * length as f32;
    (0.3..0.7).contains(&((top + height / 2.0) / own.height))
        && (0.5..=3.0).contains(&height)
        && left.abs() < own.width / 4.0
        && width > own.width * 0.7
        && (2..=LONGEST_SCRIPT).contains(&length)
        && is_filled
        && text().any(char::is_numeric)
}

fn strike(dom: &mut Dom, id: NodeId, edits: &mut Edits) {
    let is_content = |text: &NodeId| dom[*text].part != Part::Marker;
    let (Some(first), Some(last)) = (dom.words_in(id).find(is_content), dom.words_in(id).next_back()) else {
        return;
    };
    let is_drawn_block = |inner: NodeId| dom[inner].has(flag::BLOCK) && !dom[inner].has(flag::OUT_OF_FLOW);
    let is_split = dom.subtree(id).skip(1).any(is_drawn_block) || dom[id + 1].part == Part::Marker;
    let is_heading = |inner: NodeId| matches!(dom[inner].tag(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6");
    if is_split && (!dom[id].is_control() || dom.subtree(id).any(is_heading)) {
        let parts: Vec<_> = dom.children(id).collect();
        return parts.into_iter().for_each(|part| strike(dom, part, edits));
    }
    let seen = dom.seen_words_in(id).next().is_some();
    let (opens, closes) =
        if first == id { (Place::Before, Place::After) } else { (Place::First, Place::Last) };
    // The marks hug the text, so its outer spaces move outside them.
    let (mut open, mut close, end) = (String::new(), String::new(), dom[id].end);
    for node in
        dom.nodes[id..=first].iter_mut().filter(|node| node.has(flag::TEXT) && node.part != Part::Marker)
    {
        open.extend(node.value.drain(..node.value.len() - node.value.trim_start().len()));
    }
    for node in dom.nodes[last..end].iter_mut().filter(|node| node.has(flag::TEXT)) {
        close.extend(node.value.drain(node.value.trim_end().len()..));
    }
    edits.add(dom, opens, id, open + "~~").seen = seen;
    edits.add(dom, closes, id, format!("~~{close}")).seen = seen;
}

/// The outermost node in a line that holds this one's text and no other.
fn outermost(dom: &Dom, id: NodeId) -> NodeId {
    let own = dom.subtree(id);
    let wraps = |above: &NodeId| {
        dom.subtree(*above).len() < own.len() + 8 && dom.words_in(*above).all(|text| own.contains(&text))
    };
    dom.ancestors(id).take_while(wraps).last().unwrap_or(id)
}

fn shift(dom: &mut Dom, id: NodeId, sign: char, edits: &mut Edits) {
    let whole = outermost(dom, id);
    let is_measured = dom[id].has(flag::TEXT);
    let seen = dom.seen_words_in(id).next().is_some();
    let texts = dom.subtree(id).take(200).filter(|text| dom[*text].seen || !seen);
    let text = one_line(&texts.filter_map(|text| dom[text].text()).collect::<String>());
    let unsigned = text.trim_start_matches(['-', '−', '+']);
    let is_alone = whole == 0
        || !is_measured && (whole..id).any(|above| dom[above].has(flag::BLOCK) && dom[above].end > id);
    let is_aside = text.chars().count() > LONGEST_SCRIPT && !text.starts_with(|c: char| c.is_numeric());
    let is_marked = dom.ancestors(id).take(3).any(|above| above >= whole && is_shifted(dom, above));
    // A count that floats at the corner of a word or an icon is a badge.
    let is_badge = dom[id].has(flag::OUT_OF_FLOW)
        && !first_in_line(dom.nodes[..whole].iter().rev()).trim_end().ends_with(char::is_numeric);
    if is_alone
        || is_badge
        || is_aside
        || is_marked
        || !unsigned.starts_with(char::is_alphanumeric)
        || ENDINGS.contains(&&*text)
    {
        return;
    }
    let is_number = |text: &str| text.chars().all(char::is_numeric);
    let next = dom.text_after(whole).chars().next().unwrap_or(' ');
    let (follows_bar, is_numerator) = fraction_bars(dom, whole, sign);
    let is_word = text.chars().all(char::is_alphabetic) && !next.is_alphanumeric();
    let (open, close, part) = if is_numerator || follows_bar {
        (if follows_bar { "" } else { " " }.into(), "", Part::Content)
    } else if dom.subtree(whole).any(|inner| dom[inner].tag() == "a") {
        ("[".into(), "]", Part::Content)
    } else if is_word || is_number(unsigned) && !next.is_numeric() || is_measured {
        (sign.to_string(), "", Part::Script)
    } else {
        (format!("{sign}{{"), "}", Part::Content)
    };
    edits.add(dom, Place::Before, whole, open).play(part).seen = seen;
    edits.add(dom, Place::After, whole, close).play(part).seen = seen;
    let row = dom[whole].parent;
    if dom[whole].has(flag::BLOCK | flag::SPACED) {
        let joined =
            if dom.subtree(row).len() <= PRICE_NODES { row + 1..dom[row].end } else { dom.subtree(whole) };
        dom.nodes[joined].iter_mut().for_each(|node| node.flags &= !(flag::BLOCK | flag::SPACED));
    }
}

/// Whether a fraction's bar stands before a node, and whether one stands after it. A plain slash is
/// one only between a raised and a lowered text.
fn fraction_bars(dom: &Dom, id: NodeId, sign: char) -> (bool, bool) {
    let is_slash = |at: NodeId| {
        let raised = dom.children(dom[at].parent).take_while(|other| *other < at).last();
        dom[at].text() == Some("/")
            && raised.is_some_and(|raised| dom[raised].tag() == "sup")
            && dom.later_siblings(at).next().is_some_and(|lowered| dom[lowered].tag() == "sub")
    };
    let before = dom[id - 1]
        .text()
        .is_some_and(|text| text.ends_with('⁄') || text == "/" && sign == '_' && is_slash(id - 1));
    let next = dom.later_siblings(id).next().filter(|next| dom[*next].text() == Some("/"));
    (before, dom.text_after(id).starts_with('⁄') || sign == '^' && next.is_some_and(is_slash))
}

fn is_shifted(dom: &Dom, id: NodeId) -> bool {
    matches!(dom[id].tag(), "sup" | "sub") || dom[id].attribute(":shift").is_some()
}

/// Moves the readings of a run of `ruby` elements behind it, so that its words stay whole. Returns
/// where the run ends.
fn ruby(dom: &mut Dom, first: NodeId, edits: &mut Edits) -> NodeId {
    let last =
        dom.later_siblings(first).take_while(|next| dom[*next].tag() == "ruby").last().unwrap_or(first);
    let (mut readings, seen) = (Vec::new(), dom[first].seen);
    for id in first..dom[last].end {
        if matches!(dom[id].tag(), "rt" | "rp") {
            let shown = dom.words_in(id).filter(|text| dom[id].tag() == "rt" && (dom[*text].seen || !seen));
            readings.push(shown.map(|text| dom[text].value.trim()).collect::<String>());
            let annotation = dom.subtree(id);
            for node in &mut dom.nodes[annotation] {
                node.flags &= !flag::BLOCK;
                node.value.truncate(if node.has(flag::TEXT) { 0 } else { node.value.len() });
            }
        }
    }
    let is_spelled = readings.iter().any(|reading| reading.contains(|c: char| c.is_ascii_alphabetic()));
    let reading = one_line(&readings.join(if is_spelled { " " } else { "" }));
    if !reading.is_empty() {
        edits.add(dom, Place::Last, last, format!("({reading})"));
    }
    dom[last].end
}
