//! The values of a form's fields, and text that was typed onto a page. Both lie outside its content.

use hayro_syntax::object::{Array, Dict, Name, Object};
use hayro_syntax::page::Page;

use super::layout::{Phrase, Row};
use super::text_string;
use crate::page::extract::writer::Gap;

/// Bits of an annotation's `F`.
const NOT_SHOWN: u32 = 1 << 1 | 1 << 5;
/// Bits of a field's `Ff`.
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
/// The text of a tall field stands in this much of its top.
const FIRST_LINE: f32 = 24.0;
const MAX_FIELDS: usize = 2_000;

pub fn add(page: &Page, rows: &mut Vec<Row>) {
    let annotations = page.raw().get::<Array>("Annots");
    for annotation in annotations.iter().flat_map(|all| all.iter::<Dict>()).take(MAX_FIELDS) {
        let Some([x0, y0, x1, y1]) = annotation.get::<[f32; 4]>("Rect") else { continue };
        let is_shown = annotation.get::<u32>("F").unwrap_or(0) & NOT_SHOWN == 0 && x0 != x1 && y0 != y1;
        if let Some(text) = value(&annotation).filter(|text| is_shown && !text.trim().is_empty()) {
            let size = (y1 - y0).abs().min(FIRST_LINE);
            let (start, end, baseline) = (x0.min(x1), x0.max(x1), y0.max(y1) - size * 0.75);
            place(
                Phrase { text, gap: Gap::Space, start, end, baseline, size: size * 0.7, pitch: None },
                rows,
            );
        }
    }
}

fn value(annotation: &Dict) -> Option<String> {
    let family =
        || std::iter::successors(Some(annotation.clone()), |field| field.get::<Dict>("Parent")).take(16);
    let inherited = |key: &str| family().find_map(|field| field.get::<Object>(key));
    let text = |object: Object| object.into_string().map(|string| text_string(string.as_bytes()));
    if annotation.get::<Name>("Subtype")?.as_str() == "FreeText" {
        return text(annotation.get("Contents")?);
    }
    let flags = family().find_map(|field| field.get::<u32>("Ff")).unwrap_or(0);
    match inherited("FT")?.into_name()?.as_str() {
        "Btn" if flags & PUSH_BUTTON == 0 => {
            let state = annotation.get::<Name>("AS").or_else(|| inherited("V")?.into_name());
            Some(if state.is_some_and(|state| state.as_str() != "Off") { "[x]" } else { "[ ]" }.into())
        }
        "Tx" if flags & PASSWORD == 0 => text(inherited("V")?),
        "Ch" => {
            let texts = |object: Object| match object {
                Object::Array(items) => items.iter::<Object>().filter_map(text).collect(),
                one => Vec::from_iter(text(one)),
            };
            // An option may be a pair of its value and its label.
            let options: Vec<Vec<String>> = inherited("Opt")
                .and_then(Object::into_array)
                .iter()
                .flat_map(|all| all.iter::<Object>())
                .map(texts)
                .collect();
            let label = |value: String| {
                options
                    .iter()
                    .find(|pair| pair.first() == Some(&value))
                    .and_then(|pair| pair.last())
                    .cloned()
                    .unwrap_or(value)
            };
            Some(texts(inherited("V")?).into_iter().map(label).collect::<Vec<_>>().join(", "))
        }
        _ => None,
    }
}

/// Puts a value beside the nearest text in its line, or else under the nearest text above it.
fn place(mut value: Phrase, rows: &mut Vec<Row>) {
    let rise = |other: &Phrase| other.baseline - value.baseline;
    let distance =
        |other: &Phrase| (other.start - value.end).max(value.start - other.end).max(0.0) + rise(other).abs();
    let nearest = |test: &dyn Fn(&Phrase) -> bool| {
        let phrases = rows
            .iter()
            .enumerate()
            .flat_map(|(row, phrases)| phrases.iter().enumerate().map(move |(at, it)| (row, at, it)));
        phrases
            .filter(|(.., it)| test(it))
            .min_by(|a, b| distance(a.2).total_cmp(&distance(b.2)))
            .map(|(row, at, _)| (row, at))
    };
    match (nearest(&|other| rise(other).abs() < value.size * 0.6), nearest(&|other| rise(other) > 0.0)) {
        (Some((row, at)), _) if rows[row][at].start <= value.start => rows[row].insert(at + 1, value),
        (Some((row, at)), _) => {
            std::mem::swap(&mut value.gap, &mut rows[row][at].gap);
            rows[row].insert(at, value);
        }
        (None, above) => {
            rows.insert(above.map_or(0, |(row, _)| row + 1), vec![Phrase { gap: Gap::Line, ..value }])
        }
    }
}
