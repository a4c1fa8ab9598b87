//! Finds the posts and cursors in a GraphQL response. The clients spell the same members differently.

use std::cmp::Reverse;

use serde_json::Value;

use crate::sites::Response;
use crate::sites::convert::Json;

/// One place in a timeline, whether it stands alone, in a thread or is added to one.
pub struct Slot<'a> {
    pub entry_id: String,
    pub content: &'a Value,
}

impl<'a> Slot<'a> {
    pub fn is_for_post(&self) -> bool {
        self.content.get("tweet_results").is_some() || self.entry_id.starts_with("tweet-")
    }

    /// The post, a tombstone or null.
    pub fn post(&self) -> &'a Value {
        unwrap(self.content.at("tweet_results.result"))
    }

    /// The kind of cursor that this is.
    pub fn cursor(&self) -> Option<String> {
        self.content.text("cursor_type")
    }
}

/// Each operation has its own path to them.
pub fn instructions(body: &Value) -> Option<&Vec<Value>> {
    body["data"].all("instructions").first()?.as_array()
}

/// The post of a response that has no timeline.
pub fn single(body: &Value) -> &Value {
    unwrap(body.at("data.tweet_result_by_rest_id.result|data.tweetResult.result"))
}

/// The variables of a request, from its query or from its body.
pub fn variables(response: &Response) -> Value {
    let posted = || response.request_body.parse::<Value>().ok()?.get_mut("variables").map(Value::take);
    response.asked("variables").and_then(|json| json.parse().ok()).or_else(posted).unwrap_or_default()
}

/// The slots in the order in which the page shows them, without advertisements.
pub fn slots(instructions: &[Value]) -> Vec<Slot<'_>> {
    let mut slots = Vec::new();
    for step in instructions {
        let mut entries: Vec<_> =
            step.list("entries").iter().chain(step.list("module_items")).chain(step.get("entry")).collect();
        entries.sort_by_key(|entry| {
            Reverse(entry.text("sort_index").and_then(|index| index.parse::<u128>().ok()))
        });
        for entry in entries {
            let entry_id = step.text("module_entry_id").or(entry.text("entry_id")).unwrap_or_default();
            let members = std::iter::once(entry).chain(entry.list("content.items"));
            let contents = members.map(|member| {
                member.at("item.itemContent|item.content|content.itemContent|content.content|content")
            });
            let unpaid = contents.filter(|content| content.at("promoted_metadata").is_null());
            slots.extend(unpaid.map(|content| Slot { entry_id: entry_id.clone(), content }));
        }
    }
    slots
}

/// The cursor of the next page. The last page has nothing but its cursors, or says that it ends.
pub fn next_cursor(instructions: &[Value], slots: &[Slot]) -> Option<String> {
    let ends =
        instructions.iter().any(|step| step.text("direction").is_some_and(|end| end.ends_with("Bottom")));
    let bottom = slots.iter().find(|slot| slot.cursor().is_some_and(|kind| kind == "Bottom"))?;
    bottom.content.text("value").filter(|_| !ends && slots.iter().any(|slot| slot.cursor().is_none()))
}

/// A post with limited visibility lies one level deeper.
pub fn unwrap(result: &Value) -> &Value {
    result.at("tweet|")
}
