//! The three places where a Douyin page can carry data.

use dom_query::Selection;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::SHARE_PAGE;
use crate::sites::Seen;
use crate::sites::convert::{Json, embedded};

/// The application's state. The server stream has a second copy.
pub fn render_data(seen: &Seen) -> Value {
    let streamed = || stream_pieces(seen).iter().find_map(|piece| decoded(piece).filter(Value::is_object));
    decoded(&seen.dom().select("script#RENDER_DATA").text()).or_else(streamed).unwrap_or_default()
}

fn decoded(text: &str) -> Option<Value> {
    serde_json::from_str(&percent_decode_str(text.trim()).decode_utf8_lossy()).ok()
}

/// The record of the post `id`, wherever the page has embedded it.
pub fn post(seen: &Seen, id: &str) -> Option<Value> {
    let sources = [render_data(seen), seen.state(SHARE_PAGE).clone()];
    sources.into_iter().chain(flight_rows(seen, id)).find_map(|source| find(&source, id).cloned())
}

/// The first page of the comments of the post `id`, which lies beside the post in its row.
pub fn comments(seen: &Seen, id: &str) -> Option<Value> {
    let rows = flight_rows(seen, id).into_iter().filter(|row| find(row, id).is_some());
    rows.into_iter()
        .find_map(|row| row.all("comment").into_iter().find(|page| page.get("comments").is_some()).cloned())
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
    let stream: String = stream_pieces(seen).into_iter().filter(|piece| !piece.starts_with("%7B")).collect();
    let rows = stream.lines().filter(|row| row.contains(id));
    rows.filter_map(|row| serde_json::from_str(row.split_once(':')?.1).ok()).collect()
}

fn stream_pieces(seen: &Seen) -> Vec<String> {
    let pushed =
        |script: Selection| embedded::literal(script.text().split_once("__pace_f.push(")?.1)?.text("1");
    seen.dom().select("script").iter().filter_map(pushed).collect()
}
