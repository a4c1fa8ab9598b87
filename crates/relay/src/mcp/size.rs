//! The size gate. Every answer is measured last, and what does not fit goes to the store.

use ext_core::tools::catalog;
use ext_core::wire::limits::REPLY_BYTES;
use ext_core::wire::tool::{Cut, Paged, Shelf, View};
use ext_core::{Error, Result};
use serde_json::{Value, json};

use super::relay::Answer;
use crate::store::{Store, Wanted, json_bytes};

/// The room for a note that says where the rest is.
const POINTER_BYTES: usize = 500;
/// The room for a note on unknown arguments.
const NOTE_BYTES: usize = 1_000;
/// The most that the other fields may take from a slice.
const ABOUT_BYTES: usize = 12_000;
const HINT_BYTES: usize = 4_000;

pub struct SizeGate<'a> {
    pub store: &'a Store,
    /// The tool that this client has for paging, and the shelf that it reads.
    pub pager: (&'static str, Shelf),
    /// The most bytes of text in an answer.
    pub limit: usize,
}

impl SizeGate<'_> {
    /// Adds `note`, which must not be lost to a cut, and makes the outcome fit.
    pub fn pass(&self, outcome: Result<Answer>, note: Option<String>) -> Result<Answer> {
        match outcome {
            Ok(Answer::Record(record)) => {
                let mut record = self.record(
                    record,
                    self.limit - note.as_ref().map_or(0, |note| json!(note).to_string().len() + 20),
                );
                note.into_iter().for_each(|note| warn(&mut record, note));
                Ok(Answer::Record(record))
            }
            Ok(Answer::View(mut view)) => {
                let tail = note.as_ref().map(|note| format!("\n\nWarning: {note}")).unwrap_or_default();
                view.state.as_mut().zip(note).into_iter().for_each(|(state, note)| warn(state, note));
                view.text = self.text(view.text, self.limit - tail.len()) + &tail;
                Ok(Answer::View(view))
            }
            Err(Error { kind, message, hint }) => {
                let note = note.map(|note| format!(" {note}")).unwrap_or_default();
                let hint = self.text(hint, HINT_BYTES) + &note;
                Err(Error {
                    kind,
                    message: self.text(message, self.limit - hint.len() - POINTER_BYTES),
                    hint,
                })
            }
        }
    }

    /// Keeps a long text, and gives its first slice.
    pub fn first_slice(
        &self,
        Paged { shelf, about, text, max_chars }: Paged<Value>,
        cut: Cut,
    ) -> Result<Value> {
        let mut about = self.record(about, ABOUT_BYTES);
        let outline = about.as_object_mut().and_then(|fields| fields.shift_remove("outline"));
        let room = REPLY_BYTES - NOTE_BYTES - outline.as_ref().map_or(0, |outline| outline.to_string().len());
        let id = self.store.add_cut(shelf, about, text, cut);
        let mut slice = json!(self.store.slice(shelf, &id, Wanted { offset: cut.start, max_chars, room })?);
        if let Some(outline) = outline {
            slice["outline"] = outline;
        }
        Ok(slice)
    }

    pub fn slice(&self, shelf: Shelf, id: &str, offset: usize, max_chars: usize) -> Result<Value> {
        Ok(json!(self.store.slice(
            shelf,
            id,
            Wanted { offset, max_chars, room: REPLY_BYTES - NOTE_BYTES }
        )?))
    }

    /// The start of a long text as plain text, with its warnings.
    pub fn excerpt(&self, Paged { shelf, about, text, max_chars }: Paged<Value>) -> View {
        let about = self.record(about, ABOUT_BYTES);
        let warnings = about["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let warnings: String = warnings.map(|warning| format!("\n\nWarning: {warning}")).collect();
        let wanted = text.char_indices().nth(max_chars).map_or(text.len(), |(end, _)| end);
        let room = self.limit - warnings.len() - NOTE_BYTES - POINTER_BYTES;
        let text = match wanted.min(room) {
            room if room < text.len() => self.start_of(text, room, shelf, about),
            _ => text,
        };
        View { text: text + &warnings, ..View::default() }
    }

    fn text(&self, text: String, room: usize) -> String {
        match text.len() > room {
            true => self.start_of(text, room - POINTER_BYTES, self.pager.1, self.about_nothing()),
            false => text,
        }
    }

    fn start_of(&self, text: String, room: usize, shelf: Shelf, about: Value) -> String {
        let start = &text[..text.floor_char_boundary(room)];
        // A line is cut only if leaving it out would waste much of the reply.
        let line_end = start.rfind('\n').filter(|end| *end > room - room / 8);
        let start = line_end.map_or(start, |end| &start[..=end]).to_owned();
        let (id, offset) = (self.store.add(shelf, about, text), start.chars().count());
        format!("{start}\n(truncated) {} has the rest: snapshot_id {id}, offset {offset}.", self.pager.0)
    }

    /// Shortens the longest lists and texts, so that the record still matches its schema.
    fn record(&self, mut record: Value, room: usize) -> Value {
        if bytes(&record) <= room {
            return record;
        }
        let mut rest = Vec::new();
        shorten(&mut record, "", room - POINTER_BYTES, &mut rest);
        let lines: String = rest.iter().map(|piece| format!("{piece}\n")).collect();
        let (pager, shelf) = self.pager;
        let id = self.store.add_cut(
            shelf,
            self.about_nothing(),
            lines,
            Cut { whole_lines: true, ..Cut::default() },
        );
        if let Some(complete) = record.get_mut("complete") {
            *complete = false.into();
        }
        let count = rest.len();
        warn(
            &mut record,
            format!(
                "This result was too long, and {count} of its items or texts are cut. {pager} has them, \
                 one JSON line each: snapshot_id {id}, offset 0."
            ),
        );
        record["rest_snapshot_id"] = id.into();
        record
    }

    /// The fields that the pager's schema asks for, for a text that is no page.
    fn about_nothing(&self) -> Value {
        const OF_THE_SLICE: [&str; 7] =
            ["snapshot_id", "total_chars", "range_start", "range_end", "complete", "next_offset", "content"];
        let schema = catalog::find(self.pager.0).and_then(|pager| (pager.result)()).unwrap_or_default();
        let fields = schema["properties"].as_object().into_iter().flatten();
        let blank = |field: &Value| match (field["type"].as_str(), field["enum"].as_array()) {
            (_, Some(names)) => {
                names.iter().find(|name| *name == "text" || *name == "worker").unwrap_or(&names[0]).clone()
            }
            (Some("string"), _) => json!(""),
            (Some("array"), _) => json!([]),
            (Some("boolean"), _) => json!(false),
            (Some("integer" | "number"), _) => json!(0),
            _ => Value::Null,
        };
        let is_required =
            |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
        let fields = fields.filter(|(name, _)| is_required(name) && !OF_THE_SLICE.contains(&name.as_str()));
        fields.map(|(name, field)| (name.clone(), blank(field))).collect()
    }
}

fn bytes(value: &Value) -> usize {
    value.to_string().len()
}

fn warn(record: &mut Value, warning: String) {
    if let Some(fields) = record.as_object_mut()
        && let Value::Array(warnings) = fields.entry("warnings").or_insert(json!([]))
    {
        warnings.push(warning.into());
    }
}

/// Cuts a value to `room` bytes. Each piece of `rest` is an item, or the end of a text, with its JSON pointer.
fn shorten(value: &mut Value, path: &str, room: usize, rest: &mut Vec<Value>) {
    let size = bytes(value);
    let mut used = 2;
    let mut fits = |bytes: usize| {
        used += bytes;
        used <= room
    };
    match value {
        _ if size <= room => {}
        Value::String(text) => {
            let end =
                text.char_indices().find(|(_, c)| !fits(json_bytes(*c))).map_or(text.len(), |(end, _)| end);
            let cut = text.split_off(end);
            rest.push(json!({"path": path, "from": text.chars().count(), "value": cut}));
        }
        Value::Array(items) => {
            let kept = items.iter().take_while(|item| fits(bytes(item) + 1)).count();
            // A list that had items is never passed on as empty.
            if let (0, Some(first)) = (kept, items.first_mut()) {
                shorten(first, &format!("{path}/0"), room.saturating_sub(2), rest);
            }
            let kept = kept.max(1).min(items.len());
            let cut = items.split_off(kept).into_iter().zip(kept..);
            rest.extend(cut.map(|(item, index)| json!({"path": format!("{path}/{index}"), "value": item})));
        }
        Value::Object(fields) => {
            // The short fields stay whole, and the long ones share what is left.
            let mut sized: Vec<_> =
                fields.iter_mut().map(|(name, field)| (bytes(field), name, field)).collect();
            sized.sort_by_key(|(bytes, ..)| *bytes);
            let mut left = room.saturating_sub(size - sized.iter().map(|(bytes, ..)| bytes).sum::<usize>());
            for (sharing, (_, name, field)) in (1..=sized.len()).rev().zip(sized) {
                shorten(field, &format!("{path}/{name}"), left / sharing, rest);
                left = left.saturating_sub(bytes(field));
            }
        }
        _ => {}
    }
}
