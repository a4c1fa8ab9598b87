//! Lines up the parts of all rows, so that a row which lacks one leaves a gap and shifts nothing.

use serde_json::{Map, Value};

use super::{Part, names};

/// Rows of text under named columns.
#[derive(Debug, PartialEq, Eq)]
pub struct Sheet {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// A place in the build that all rows share, and the part that each row has there.
pub(super) struct Slot<'a> {
    pub parts: Vec<(usize, &'a Part)>,
    pub slots: Vec<Slot<'a>>,
}

impl Sheet {
    pub fn new(rows: &[Part]) -> Self {
        let mut fullest_first: Vec<_> = rows.iter().enumerate().collect();
        fullest_first.sort_by_cached_key(|(_, row)| usize::MAX - row.size());
        let mut root = Slot { parts: Vec::new(), slots: Vec::new() };
        fullest_first.into_iter().for_each(|(row, part)| root.add(row, part, true));
        let columns = if rows.is_empty() { Vec::new() } else { names::columns(&root, rows.len()) };
        let row = |row: usize| columns.iter().map(|(_, values)| values[row].clone()).collect();
        Self {
            rows: (0..rows.len()).map(row).collect(),
            columns: columns.into_iter().map(|(name, _)| name).collect(),
        }
    }

    pub fn json_lines(&self) -> String {
        let line = |row: &Vec<String>| {
            let cells = self.columns.iter().cloned().zip(row.iter().map(|cell| Value::from(cell.as_str())));
            format!("{}\n", Value::from(cells.collect::<Map<_, _>>()))
        };
        self.rows.iter().map(line).collect()
    }
}

impl<'a> Slot<'a> {
    pub fn model(&self) -> &'a Part {
        self.parts[0].1
    }

    fn add(&mut self, row: usize, part: &'a Part, is_row: bool) {
        self.parts.push((row, part));
        // Rows of one value have one column, whatever each calls it.
        let is_alone = is_row && self.slots.len() == 1 && part.parts.len() == 1 && self.model().size() == 1;
        let matches = if is_alone { vec![Some(0)] } else { align(&self.slots, &part.parts) };
        let (mut inserted, mut next) = (0, 0);
        for (inner, matched) in part.parts.iter().zip(matches) {
            let at = matched.map_or(next, |slot| slot + inserted);
            if matched.is_none() {
                self.slots.insert(at, Slot { parts: Vec::new(), slots: Vec::new() });
                inserted += 1;
            }
            self.slots[at].add(row, inner, false);
            next = at + 1;
        }
    }
}

/// The slot of each part, such that the order holds and the likeness is greatest.
fn align(slots: &[Slot], parts: &[Part]) -> Vec<Option<usize>> {
    if slots.len() == parts.len()
        && slots.iter().zip(parts).all(|(slot, part)| {
            slot.model().kind == part.kind && slot.model().classes == part.classes && !is_label(part)
        })
    {
        return (0..parts.len()).map(Some).collect();
    }
    let mut best = vec![vec![0; parts.len() + 1]; slots.len() + 1];
    for (s, slot) in slots.iter().enumerate().rev() {
        for (p, part) in parts.iter().enumerate().rev() {
            let paired = likeness(slot.model(), part).map_or(0, |likeness| likeness + best[s + 1][p + 1]);
            best[s][p] = paired.max(best[s + 1][p]).max(best[s][p + 1]);
        }
    }
    let (mut matches, mut s) = (Vec::new(), 0);
    while let Some(part) = parts.get(matches.len()) {
        let p = matches.len();
        let paired = slots.get(s).and_then(|slot| likeness(slot.model(), part));
        if paired.is_some_and(|likeness| likeness + best[s + 1][p + 1] == best[s][p]) {
            matches.push(Some(s));
            s += 1;
        } else if s < slots.len() && best[s + 1][p] == best[s][p] {
            s += 1;
        } else {
            matches.push(None);
        }
    }
    matches
}

pub(super) fn is_label(part: &Part) -> bool {
    part.kind == "dt" || part.text.ends_with([':', '：'])
}

/// Nothing, for parts that cannot be the same field.
fn likeness(model: &Part, part: &Part) -> Option<u32> {
    let shared = part.classes.iter().filter(|class| model.classes.contains(class)).count() as u32;
    let most = model.classes.len().max(part.classes.len()) as u32;
    let contradicts = shared == 0 && !model.classes.is_empty() && !part.classes.is_empty();
    // A title may be a link in one row and plain in the next.
    let differs = model.kind != part.kind && (shared == 0 || shared < most);
    if differs || contradicts || model.name != part.name || is_label(model) && model.text != part.text {
        return None;
    }
    let same_form = form(&model.text).zip(form(&part.text)).take_while(|(a, b)| a == b).count() as u32;
    let inner = part
        .parts
        .iter()
        .filter_map(|part| model.parts.iter().filter_map(|model| likeness(model, part)).max());
    Some(
        1 + 16 * shared / most.max(1)
            + 2 * same_form
            + 8 * u32::from(is_label(model))
            + inner.max().unwrap_or(0),
    )
}

/// How a text begins: `€12.50` as `€0.0`, and `3 days ago` as `0 a a`.
fn form(text: &str) -> impl Iterator<Item = char> {
    let class = |c: char| {
        if c.is_numeric() {
            '0'
        } else if c.is_alphabetic() {
            'a'
        } else {
            c
        }
    };
    let mut last = None;
    text.chars().map(class).filter(move |class| last.replace(*class) != Some(*class)).take(5)
}
