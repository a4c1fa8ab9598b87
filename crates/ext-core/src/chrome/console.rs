//! What a page has logged. Chrome keeps a document's latest thousand messages from its first script
//! on and replays them to the debugger, so nothing is recorded beforehand and no function is wrapped.

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::debugger::CdpSession;
use super::{Cdp, Watched};
use crate::Result;

/// A frame that is stuck must not cost the others their messages.
const REPLAY_MS: u32 = 2_000;
/// Each logged object costs a round trip, so only the latest ones are opened.
const MAX_OPENED: usize = 100;
const MAX_PROPERTIES: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Uncaught,
    FailedRequest,
    Error,
    Warning,
    Info,
}

#[derive(Clone, Debug)]
pub struct Message {
    /// In milliseconds since the epoch.
    pub at: f64,
    pub topic: Topic,
    pub text: String,
    /// The script with line and column, or the address of a failed request.
    pub place: String,
    /// That of the document or content script that logged it.
    pub origin: String,
}

/// The events of a replay that is under way.
#[derive(Default)]
pub(crate) struct Replay {
    events: Vec<(String, Value)>,
    ended: Vec<CdpSession>,
}

impl Replay {
    pub fn hear(&mut self, event: &str, details: &Value) {
        match event {
            "lifecycleEvent" => self.ended.push(session_of(details)),
            "executionContextCreated" | "consoleAPICalled" | "exceptionThrown" | "entryAdded" => {
                self.events.push((event.into(), details.clone()))
            }
            _ => {}
        }
    }

    /// Oldest first.
    fn messages(&self) -> Vec<Message> {
        let contexts: Vec<&Value> = self
            .events
            .iter()
            .filter(|(event, _)| event == "executionContextCreated")
            .map(|(_, made)| made)
            .collect();
        let origin = |details: &Value, id: &Value| {
            let is_it = |context: &Value| {
                if id.is_null() { context["auxData"]["isDefault"] == true } else { context["id"] == *id }
            };
            let made =
                contexts.iter().find(|made| made["from"] == details["from"] && is_it(&made["context"]));
            made.map_or("", |made| text(&made["context"]["origin"])).to_owned()
        };
        let read = |(event, details): &(String, Value)| {
            let (record, topic, text) = match event.as_str() {
                "consoleAPICalled" => {
                    (details, topic(&details["type"]), formatted(details["args"].as_array()?))
                }
                "exceptionThrown" => {
                    let thrown = &details["exceptionDetails"];
                    (
                        thrown,
                        Topic::Uncaught,
                        format!("{} {}", text(&thrown["text"]), shown(&thrown["exception"])),
                    )
                }
                "entryAdded" if details["entry"]["level"] != "verbose" => {
                    let entry = &details["entry"];
                    let failed = entry["source"] == "network" && entry["level"] == "error";
                    (
                        entry,
                        if failed { Topic::FailedRequest } else { topic(&entry["level"]) },
                        text(&entry["text"]).into(),
                    )
                }
                _ => return None,
            };
            let at = details["timestamp"].as_f64().or(record["timestamp"].as_f64())?;
            let origin = origin(details, &record["executionContextId"]);
            Some(Message { at, topic, text: text.trim().into(), place: place(record), origin })
        };
        let mut messages: Vec<Message> = self.events.iter().filter_map(read).collect();
        messages.sort_by(|a, b| a.at.total_cmp(&b.at));
        messages
    }
}

impl Watched {
    /// The messages of the tab's documents. With `open_objects` a logged object shows its
    /// properties, and not just its class. The tab must be attached.
    pub async fn console(&self, open_objects: bool) -> Result<Vec<Message>> {
        let sessions = self.sessions();
        self.update(|state| state.log.replay = Some(Replay::default()));
        for session in &sessions {
            self.post_to(session, Cdp::EnableRuntime, json!({}));
            self.post_to(session, Cdp::EnableLog, json!({}));
            // A command's answer can overtake its events. These events come after those.
            self.post_to(session, Cdp::LifecycleEvents, json!({"enabled": true}));
            self.post_to(session, Cdp::LifecycleEvents, json!({"enabled": false}));
        }
        let has_ended = |replay: &Replay| sessions.iter().all(|session| replay.ended.contains(session));
        let waited = self.until(REPLAY_MS, |state| state.log.replay.as_ref().is_some_and(has_ended)).await;
        let mut replay = self.update(|state| state.log.replay.take()).unwrap_or_default();
        if open_objects && waited.is_ok() {
            self.open_objects(&mut replay).await;
        }
        // Pages can sense the Runtime domain.
        for session in &sessions {
            self.post_to(session, Cdp::DisableRuntime, json!({}));
            self.post_to(session, Cdp::DisableLog, json!({}));
        }
        waited?;
        match replay.ended.contains(&None) {
            true => Ok(replay.messages()),
            false => Err(super::watched::unresponsive(REPLAY_MS)),
        }
    }

    /// Gives each plain object and array its `properties`. No getter of the page runs.
    async fn open_objects(&self, replay: &mut Replay) {
        let objects = replay.events.iter_mut().rev().flat_map(|(event, details)| {
            let session = session_of(details);
            let values = match details.pointer_mut(if event == "exceptionThrown" {
                "/exceptionDetails/exception"
            } else {
                "/args"
            }) {
                Some(Value::Array(values)) => values.iter_mut().collect(),
                value => Vec::from_iter(value),
            };
            let is_plain = |value: &&mut Value| {
                value["objectId"].is_string()
                    && value["type"] == "object"
                    && matches!(text(&value["subtype"]), "" | "array")
            };
            values.into_iter().filter(is_plain).map(move |value| (session.clone(), value))
        });
        let open = async |(session, object): (CdpSession, &mut Value)| {
            let which =
                json!({"objectId": object["objectId"], "ownProperties": true, "generatePreview": true});
            let found: Value = self.query_in(&session, Cdp::Properties, which).await.unwrap_or_default();
            object["properties"] = found["result"].clone();
        };
        join_all(objects.take(MAX_OPENED).map(open)).await;
    }
}

fn session_of(details: &Value) -> CdpSession {
    details["from"].as_str().map(String::from)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn topic(level: &Value) -> Topic {
    match text(level) {
        "error" | "assert" => Topic::Error,
        "warning" => Topic::Warning,
        _ => Topic::Info,
    }
}

fn place(record: &Value) -> String {
    let at = if record["url"].is_string() { record } else { &record["stackTrace"]["callFrames"][0] };
    let numbers = ["lineNumber", "columnNumber"].into_iter().filter_map(|name| at[name].as_u64());
    numbers.fold(text(&at["url"]).to_owned(), |place, number| format!("{place}:{}", number + 1))
}

/// The arguments as the console joins them, with `%s` and its like filled in.
fn formatted(arguments: &[Value]) -> String {
    let mut rest = arguments.iter();
    let first = rest.next().map(shown).unwrap_or_default();
    let mut pieces = first.split('%');
    let mut line = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece
            .strip_prefix(['s', 'd', 'i', 'f', 'o', 'O', 'c'])
            .and_then(|after| Some((after, rest.next()?)))
        {
            Some((after, _style)) if piece.starts_with('c') => line += after,
            Some((after, value)) => line.extend([&shown(value), after]),
            None => line.extend(["%", piece]),
        }
    }
    rest.fold(line, |line, value| format!("{line} {}", shown(value)))
}

fn shown(value: &Value) -> String {
    match as_json(value) {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// A remote object, or a property of a preview, with as much inside it as Chrome has told.
fn as_json(value: &Value) -> Value {
    let Some(properties) = value["properties"]
        .as_array()
        .or(value["preview"]["properties"].as_array())
        .filter(|_| value["subtype"] != "error")
    else {
        // An error's description goes on with its stack.
        let described = value["description"].as_str().and_then(|text| text.split("\n    at ").next());
        let plain = value.get("value").cloned().or(described.map(Value::from));
        return plain.unwrap_or_else(|| value["type"].clone());
    };
    let inner =
        |property: &Value| as_json(if property["value"].is_object() { &property["value"] } else { property });
    let listed = properties.iter().filter(|property| property["enumerable"] != false).take(MAX_PROPERTIES);
    match value["subtype"] == "array" {
        true => listed.map(inner).collect(),
        false => listed.map(|property| (text(&property["name"]), inner(property))).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_in_a_format_and_leaves_other_percent_signs() {
        let line =
            |texts: &[&str]| formatted(&texts.iter().map(|text| json!({"value": text})).collect::<Vec<_>>());
        assert_eq!(
            line(&["%cWarning: %s is 100% off", "color: red", "key", "more"]),
            "Warning: key is 100% off more"
        );
        assert_eq!(line(&["%s and %d", "one"]), "one and %d");
    }

    #[test]
    fn orders_messages_and_gives_each_its_place_and_origin() {
        let mut replay = Replay::default();
        let context = json!({"id": 2, "origin": "https://a.example", "auxData": {"isDefault": true}});
        replay.hear("executionContextCreated", &json!({"context": context}));
        let error =
            json!({"subtype": "error", "description": "TypeError: no\n    at https://a.example/a.js:1:5"});
        let thrown = json!({"text": "Uncaught", "exception": error, "url": "https://a.example/a.js", "lineNumber": 0, "columnNumber": 4, "executionContextId": 2});
        replay.hear("exceptionThrown", &json!({"timestamp": 9, "exceptionDetails": thrown}));
        let entry = json!({"source": "network", "level": "error", "text": "404", "url": "https://b.example/x", "timestamp": 3});
        replay.hear("entryAdded", &json!({"entry": entry}));
        let messages = replay.messages();
        assert_eq!(
            messages
                .iter()
                .map(|message| (message.topic, &*message.text, &*message.place, &*message.origin))
                .collect::<Vec<_>>(),
            [
                (Topic::FailedRequest, "404", "https://b.example/x", "https://a.example"),
                (
                    Topic::Uncaught,
                    "Uncaught TypeError: no",
                    "https://a.example/a.js:1:5",
                    "https://a.example"
                ),
            ]
        );
    }
}
