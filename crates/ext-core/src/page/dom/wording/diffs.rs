//! Gives signs to a diff that shows its changes only by colour or by side.

use std::collections::HashSet;
use std::ops::Range;

use crate::page::dom::{Dom, Node, NodeId, flag};

const ADDED: [&str; 7] = ["add", "added", "addition", "ins", "insert", "inserted", "insertion"];
const REMOVED: [&str; 7] = ["del", "delete", "deleted", "deletion", "rem", "remove", "removed"];
const SIGNS: [char; 6] = ['+', '-', '−', '<', '>', '!'];
/// By how much a channel leads in the palest red or green.
const TINGE: f32 = 8.0;

/// Code that starts a line, with the sign that its side of a split diff gives it.
pub struct Piece {
    pub nodes: Range<NodeId>,
    pub sign: Option<char>,
}

/// A line of code, as its texts hold it.
struct Line {
    /// The text in which it starts, and the byte there.
    start: (NodeId, usize),
    text: String,
    /// The innermost element around all of it.
    holder: NodeId,
    sign: Option<char>,
}

pub fn sign(dom: &mut Dom, code: NodeId, pieces: &[Piece]) {
    let says_more = |node: &Node| named(node).or(washed(node)).is_some();
    if !pieces.iter().any(|it| it.sign.is_some() || dom.nodes[it.nodes.clone()].iter().any(says_more)) {
        return;
    }
    let lines: Vec<_> = pieces.iter().flat_map(|piece| lines(dom, piece)).collect();
    let by = |tell: fn(&Node) -> Option<char>| -> Vec<Option<char>> {
        let around = |line: &Line| {
            let holders = [line.holder].into_iter().chain(dom.ancestors(line.holder));
            holders.take_while(|it| *it > code).find_map(|it| tell(&dom[it]))
        };
        lines.iter().map(|line| line.sign.or_else(|| around(line))).collect()
    };
    let mut signs = by(named);
    if signs.iter().all(Option::is_none) {
        signs = by(washed);
        // A report on coverage is red and green too, but no green line there rewrites a red one.
        let signed = |sign| lines.iter().zip(&signs).filter(move |it| *it.1 == Some(sign)).map(|it| it.0);
        let replaced = signs.windows(2).any(|pair| pair == [Some('-'), Some('+')]);
        if !replaced || !signed('-').zip(signed('+')).any(|(old, new)| are_alike(&old.text, &new.text)) {
            return;
        }
    }
    let lacks_sign = |(line, sign): (&Line, &Option<char>)| {
        let text = line.text.trim_start();
        sign.is_some() && !text.is_empty() && !text.starts_with(SIGNS)
    };
    if !lines.iter().zip(&signs).any(lacks_sign) {
        return;
    }
    for (Line { start: (text, at), .. }, sign) in lines.iter().zip(signs).rev() {
        dom.nodes[*text].value.insert(*at, sign.unwrap_or(' '));
    }
}

/// Strikes the removed words of a diff that shows the old and the new ones in one line.
pub fn strike_words(dom: &mut Dom) {
    let is_word = |node: &Node, sign| !node.has(flag::TEXT | flag::BLOCK) && named(node) == Some(sign);
    for id in 0..dom.nodes.len() {
        if dom[id].has(flag::TEXT | flag::BLOCK) || dom[id].attribute("class").is_none() && !dom[id].is_code {
            continue;
        }
        let is_beside_new = || dom.children(dom[id].parent).any(|other| is_word(&dom[other], '+'));
        let is_words = |text: NodeId| !dom[text].value.trim_start().starts_with(SIGNS);
        // Elsewhere, such names are those of buttons and of a record's states.
        let is_in_diff =
            || dom[id].is_code || dom.ancestors(id).take(3).any(|it| is_called(&dom[it], &["diff"]));
        if is_word(&dom[id], '-')
            && !dom[id].is_operable()
            && dom.words_in(id).next().is_some_and(is_words)
            && (is_called(&dom[id], &["diff"]) || is_in_diff() && is_beside_new())
        {
            dom.nodes[id].attributes.push((":struck".into(), String::new()));
        }
    }
}

fn is_called(node: &Node, names: &[&str]) -> bool {
    let mut words = node.classes().flat_map(|class| class.split(['-', '_'])).chain([node.tag()]);
    words.any(|word| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
}

fn named(node: &Node) -> Option<char> {
    let is =
        |names, in_diff| is_called(node, names) || is_called(node, &["diff"]) && is_called(node, in_diff);
    is(&ADDED, &["in", "new"]).then_some('+').or_else(|| is(&REMOVED, &["out", "old", "sub"]).then_some('-'))
}

fn washed(node: &Node) -> Option<char> {
    let [red, green, blue] = node.numbers(":wash")?;
    let is_red = red - green.max(blue) >= TINGE.max((green - blue).abs());
    is_red.then_some('-').or((green - red.max(blue) >= TINGE).then_some('+'))
}

fn are_alike(old: &str, new: &str) -> bool {
    let words = |text: &str| -> HashSet<String> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(String::from).collect()
    };
    let (old, new) = (words(old), words(new));
    !old.is_empty() && old.intersection(&new).count() * 2 >= old.len().max(new.len())
}

fn lines(dom: &Dom, piece: &Piece) -> Vec<Line> {
    let (mut lines, mut is_open, mut block_end) = (Vec::<Line>::new(), false, usize::MAX);
    for id in piece.nodes.clone().filter(|id| dom[*id].seen) {
        let node = &dom[id];
        is_open &= id < block_end && node.tag() != "br" && !node.has(flag::BLOCK);
        let mut at = 0;
        for part in node.text().unwrap_or_default().split_inclusive('\n') {
            let text = part.trim_end_matches(['\r', '\n']);
            if !is_open && !text.is_empty() {
                let block = dom.ancestors(id).find(|above| dom[*above].has(flag::BLOCK));
                block_end = block.map_or(usize::MAX, |block| dom[block].end);
                lines.push(Line { start: (id, at), text: String::new(), holder: id, sign: piece.sign });
                is_open = true;
            }
            if let Some(line) = lines.last_mut().filter(|_| !text.is_empty()) {
                // Indentation may stand outside the element that marks the line.
                let first = if line.text.trim().is_empty() { id } else { line.holder };
                line.holder = dom.ancestors(id).find(|above| *above <= first).unwrap_or(0);
                line.text += text;
            }
            is_open &= !part.ends_with('\n');
            at += part.len();
        }
    }
    lines
}
