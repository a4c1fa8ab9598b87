//! The three places where a Douyin page can carry data.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::SHARE_PAGE;
use crate::sites::Seen;
use crate::sites::convert::{Json, embedded};

pub fn render_data(seen: &Seen) -> Value {
    decoded(&seen.dom().select("script#RENDER_DATA").text()).unwrap_or_default()
}

fn decoded(text: &str) -> Option<Value> {
    serde_json::from_str(&percent_decode_str(text.trim()).decode_utf8_lossy()).ok()
}

/// The record of the post `id`, wherever the page has embedded it.
pub fn post(seen: &Seen, id: &str) -> Option<Value> {
    let sources = [render_data(seen), seen.state(SHARE_PAGE).clone()];
    sources.into_iter().chain(flight_rows(seen, id)).find_map(|source| find(&source, id).cloned())
}

fn find<'v>(value: &'v Value, id: &str) -> Option<&'v Value> {
    match value {
        Value::Object(_) if value.at("aweme_id") == id && value.at("author|author_info").is_object() => {
            Some(value)
        }
        Value::Object(members) => members.values().find_map(|member| find(member, id)),
        Value::Array(entries) => entries.iter().find_map(|entry| find(entry, id)),
        _ => None,
    }
}

/// The rows of React's server stream that mention `id`. A row is `<number>:<JSON>`, and it can be
/// split over several scripts.
fn flight_rows(seen: &Seen, id: &str) -> Vec<Value> {
    let pushed = |script: dom_query::Selection| {
        embedded::literal(script.text().split_once("__pace_f.push(")?.1)?.text("1")
    };
    let (encoded, plain): (Vec<_>, Vec<_>) =
        seen.dom().select("script").iter().filter_map(pushed).partition(|piece| piece.starts_with("%7B"));
    let stream = plain.concat();
    let rows = stream.lines().filter(|row| row.contains(id));
    rows.filter_map(|row| serde_json::from_str(row.split_once(':')?.1).ok())
        .chain(encoded.iter().filter_map(|piece| decoded(piece)))
        .collect()
}
