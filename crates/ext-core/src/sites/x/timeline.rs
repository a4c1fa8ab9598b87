//! Finds the posts in a GraphQL timeline.

use std::cmp::Reverse;

use serde_json::Value;

use crate::sites::convert::Json;

/// One place for a post in a timeline.
pub struct Slot<'a> {
    pub entry_id: &'a str,
    /// The post, a tombstone or null.
    pub result: &'a Value,
}

pub fn instructions(body: &Value) -> Option<&Vec<Value>> {
    let search = body.at("data.search_by_raw_query.search_timeline.timeline.instructions");
    search.as_array().or(body.at("data.threaded_conversation_with_injections_v2.instructions").as_array())
}

/// The slots in the order in which the page shows them, without advertisements.
pub fn slots(instructions: &[Value]) -> Vec<Slot<'_>> {
    let mut entries: Vec<_> = instructions.iter().flat_map(|step| step.list("entries")).collect();
    entries
        .sort_by_key(|entry| Reverse(entry.text("sortIndex").and_then(|index| index.parse::<u128>().ok())));
    let mut slots = Vec::new();
    for entry in entries {
        let entry_id = entry["entryId"].as_str().unwrap_or_default();
        let in_module = entry.list("content.items").iter().map(|item| item.at("item.itemContent"));
        let contents = std::iter::once(entry.at("content.itemContent")).chain(in_module);
        let posts = contents
            .filter(|content| content.get("tweet_results").is_some() || entry_id.starts_with("tweet-"));
        let unpaid = posts.filter(|content| content.get("promotedMetadata").is_none());
        slots.extend(
            unpaid.map(|content| Slot { entry_id, result: unwrap(content.at("tweet_results.result")) }),
        );
    }
    slots
}

/// A post with limited visibility lies one level deeper.
pub fn unwrap(result: &Value) -> &Value {
    result.at("tweet|")
}
