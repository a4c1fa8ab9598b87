//! Selects a passage of text, as a person does before they format, quote or replace it.

use std::ops::Range;

use serde::Deserialize;

use super::render::quote;
use super::{Operator, Spot};
use crate::base::text::shorten;
use crate::driver::Script;
use crate::driver::actionable::refusal;
use crate::driver::effects::Watch;
use crate::page::dom::Key;
use crate::page::look::looks;
use crate::page::outline::Control;
use crate::{Error, Kind, Result};

#[derive(Deserialize)]
struct Selectable {
    text: String,
}

looks! { in Script::ACTING;
    struct SelectableText { key: Option<Key> } = selectableText -> Selectable;
    struct SelectSpan { key: Option<Key>, start: usize, end: usize } = selectSpan -> bool;
}

impl Operator<'_> {
    pub(super) async fn select_text(&mut self, within: Option<&Spot>, passage: &str) -> Result<()> {
        let tab = self.tab().await?;
        let (frames, key) = match within {
            Some(spot) => {
                let element = self.element(spot, Control::takes_text).await?;
                (element.frames(), Some(element.key))
            }
            None => (self.all_frames(&tab).await?, None),
        };
        let mut found = Vec::new();
        for frame in &frames[..if key.is_some() { 1 } else { frames.len() }] {
            let text = frame.look(SelectableText { key }).await?.text;
            found.extend(spans(&text, passage).into_iter().map(|span| (frame.clone(), span)));
        }
        let shown = quote(&shorten(passage, 80));
        let (frame, Range { start, end }) = match &found[..] {
            [one] => one.clone(),
            [] => {
                let hint = "Give the text as the page shows it. In a code editor, select with Shift and the arrow keys.";
                return Err(Error::new(
                    Kind::NotFound,
                    format!("the text {shown} is not there; nothing was done"),
                    hint,
                ));
            }
            all => {
                let message = format!("the text {shown} is there {} times; nothing was done", all.len());
                return Err(Error::new(
                    Kind::Ambiguous,
                    message,
                    "Give more of it, or the element that holds it.",
                ));
            }
        };
        let watch = Watch::over(&tab, frames).await?;
        let sent = frame.look(SelectSpan { key, start, end }).await.and_then(|selected| {
            selected.then_some(()).ok_or_else(|| {
                refusal("this field has no selection of a part".into(), "Type its whole text.")
            })
        });
        self.conclude(watch, sent, format!("Selected the text {shown}.")).await.map(drop)
    }
}

/// Where a passage stands in a text, in UTF-16 units. White space counts for nothing, since markup sets its own.
fn spans(text: &str, passage: &str) -> Vec<Range<usize>> {
    let (mut letters, mut offsets, mut offset) = (String::new(), Vec::new(), 0);
    for c in text.chars() {
        if !c.is_whitespace() {
            letters.push(c);
            offsets.resize(letters.len(), offset..offset + c.len_utf16());
        }
        offset += c.len_utf16();
    }
    let wanted: String = passage.split_whitespace().collect();
    let found = letters.match_indices(&wanted).filter(|_| !wanted.is_empty());
    found.map(|(at, _)| offsets[at].start..offsets[at + wanted.len() - 1].end).collect()
}

#[test]
fn a_passage_is_found_across_any_white_space() {
    assert_eq!(spans("😀 one\n  two, one\u{a0}two", "one two"), [3..12, 14..21]);
    assert!(spans("one", " ").is_empty());
}
