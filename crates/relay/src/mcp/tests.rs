//! Whole calls, from the arguments to the reply's text, with a stand-in for the worker.

use ext_core::tools::INTERNAL;
use ext_core::tools::catalog::{self, TOOLS};
use ext_core::wire::definition::Definition;
use ext_core::wire::limits::REPLY_BYTES;
use ext_core::wire::protocol::ToRelay;
use ext_core::wire::tool::{Cut, Paged, Reply, Shelf, View};
use ext_core::{Error, Kind, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::relay::{Answer, Relay};
use super::server::present;
use crate::bridge::folder::Folder;
use crate::bridge::progress::Progress;
use crate::bridge::testing::{BUILD, Worker, config};

struct Rig {
    relay: Relay,
    worker: Worker,
    _home: TempDir,
}

impl Rig {
    async fn start(toolsets: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let config = config(home.path(), &[("tools", toolsets), ("call_log", "0")]);
        let folders = vec![Folder(config.data_dir.join("extension"))];
        let relay = Relay::start(config, &BUILD, folders, None);
        let worker = Worker::join(relay.bridge.as_ref().unwrap(), "p").await;
        Self { relay, worker, _home: home }
    }

    /// The text that the client gets, which is checked against the limit, if the worker gives `outcome`.
    async fn text(&mut self, tool: &str, arguments: Value, outcome: Result<Reply>) -> String {
        let (definition, progress) = (catalog::find(tool).unwrap(), Progress::default());
        let answering = async {
            loop {
                let id = self.worker.call().await;
                self.worker.send(ToRelay::Done { id, outcome: outcome.clone() }).await;
            }
        };
        let answer = tokio::select! {
            answer = self.relay.call("client", definition, arguments, &progress) => answer,
            never = answering => never,
        };
        let text = json!(present(tool, answer))["content"][0]["text"].as_str().unwrap().to_owned();
        assert!(text.len() <= REPLY_BYTES, "{tool} gave {} bytes", text.len());
        text
    }

    /// Follows the note in a reply to the end of the stored text, as a model would.
    async fn rest(&mut self, reply: &str) -> String {
        let (before, after) = reply.rsplit_once(": snapshot_id ").expect("the reply says where the rest is");
        let pager = before.rsplit_once(" has ").unwrap().0.rsplit(' ').next().unwrap();
        let (id, offset) = after.split_once(", offset ").unwrap();
        let (mut rest, mut offset) = (String::new(), json!(offset.split_once('.').unwrap().0));
        while !offset.is_null() {
            let arguments = json!({"snapshot_id": id, "offset": offset, "max_chars": 100_000});
            let part: Value =
                serde_json::from_str(&self.text(pager, arguments, Err(unasked())).await).unwrap();
            let schema = (catalog::find(pager).unwrap().result)().unwrap();
            for name in schema["required"].as_array().unwrap() {
                assert!(part.get(name.as_str().unwrap()).is_some(), "{pager} left out {name}");
            }
            rest += part["content"].as_str().unwrap();
            offset = part["next_offset"].clone();
        }
        rest
    }
}

fn unasked() -> Error {
    Error::internal("the worker was asked")
}

/// The least that a schema accepts.
fn least(schema: &Value) -> Value {
    let names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        Some("object") => names.map(|name| (name, least(&schema["properties"][name]))).collect(),
        Some("array") => json!([least(&schema["items"])]),
        Some("integer" | "number") => json!(1),
        Some("boolean") => json!(true),
        _ => json!("a"),
    }
}

/// The tools that the worker runs.
fn catalog() -> impl Iterator<Item = &'static Definition> {
    let in_relay = ["browser_status", "browser_read_page", "site_read_page"];
    TOOLS.iter().filter(move |tool| tool.toolset != INTERNAL && !in_relay.contains(&tool.name))
}

fn long_text() -> String {
    "潮\"汐\"\n".repeat(5_000)
}

#[tokio::test]
async fn no_tool_passes_the_limit_and_its_toolset_reaches_the_rest() {
    let text = long_text();
    for tool in catalog() {
        let mut rig = Rig::start(if tool.name.starts_with("site_") { "sites" } else { tool.toolset }).await;
        let is_listed = rig.relay.config.toolsets.has(catalog::find(rig.relay.pager().0).unwrap());
        // The windows of `research` end early by themselves, and go on in `open`.
        assert!(is_listed || tool.toolset == "research", "{}", tool.name);
        let mut arguments = least(&(tool.arguments)());
        arguments["colour"] = 1.into();

        let whole = match (tool.result)() {
            Some(_) => Reply::Record(json!({"text": text})),
            None => Reply::View(View { text: text.clone(), ..View::default() }),
        };
        for outcome in [Ok(whole), Err(Error::new(Kind::Http, &text, "Try later."))] {
            let reply = rig.text(tool.name, arguments.clone(), outcome).await;
            assert!(reply.contains("`colour`"), "{}: {reply:.200}", tool.name);
            let shown_and_stored = reply.clone() + &rig.rest(&reply).await;
            assert_eq!(shown_and_stored.matches('汐').count(), 5_000, "{}", tool.name);
        }
    }
}

#[tokio::test]
async fn a_cut_record_and_its_rest_make_the_whole() {
    let items: Vec<_> = (0..300).map(|index| json!({"index": index, "text": "评".repeat(60)})).collect();
    let whole = json!({"title": "Tea", "complete": true, "post": {"text": long_text()}, "items": items});
    let mut rig = Rig::start("reddit").await;
    let reply = rig.text("reddit_post", json!({"url": "a"}), Ok(Reply::Record(whole.clone()))).await;
    let mut record: Value = serde_json::from_str(&reply).unwrap();
    assert_eq!((&record["title"], &record["complete"]), (&json!("Tea"), &json!(false)));
    assert!(record["items"][50].is_object() && reply.len() > REPLY_BYTES * 9 / 10);
    for line in rig.rest(&reply).await.lines() {
        let piece: Value = serde_json::from_str(line).unwrap();
        let path = piece["path"].as_str().unwrap();
        match record.pointer_mut(path) {
            Some(Value::String(start)) => *start += piece["value"].as_str().unwrap(),
            _ => {
                let items = record["items"].as_array_mut().unwrap();
                assert_eq!(path, format!("/items/{}", items.len()));
                items.push(piece["value"].clone());
            }
        }
    }
    assert_eq!((&record["post"], &record["items"]), (&whole["post"], &whole["items"]));
}

#[tokio::test]
async fn an_item_that_is_too_long_by_itself_is_cut_and_not_dropped() {
    let whole = json!({"comments": [{"id": "1", "text": long_text()}, {"id": "2"}]});
    let mut rig = Rig::start("reddit").await;
    let reply = rig.text("reddit_post", json!({"url": "a"}), Ok(Reply::Record(whole))).await;
    assert!(reply.starts_with(r#"{"comments":[{"id":"1","text":"潮"#));
    let rest = rig.rest(&reply).await;
    let paths = rest.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["path"].take());
    assert_eq!(paths.collect::<Value>(), json!(["/comments/0/text", "/comments/1"]));
}

#[tokio::test]
async fn a_slice_fits_whatever_its_escapes_and_its_other_fields() {
    let mut rig = Rig::start("core").await;
    let about = json!({"url": "u".repeat(50_000), "outline": ["# Tides"], "warnings": []});
    let paged = Paged { shelf: Shelf::Browser, about, text: "\"\u{1}".repeat(20_000), max_chars: 100_000 };
    let reply = Reply::Paged { paged, cut: Cut { start: 2, ..Cut::default() } };
    let first: Value =
        serde_json::from_str(&rig.text("browser_read", json!({"url": "a"}), Ok(reply)).await).unwrap();
    assert_eq!((&first["range_start"], &first["outline"]), (&json!(2), &json!(["# Tides"])));
    assert_eq!(first["range_end"], 2 + first["content"].as_str().unwrap().len());

    let arguments = json!({"snapshot_id": first["snapshot_id"], "offset": first["next_offset"]});
    let second: Value =
        serde_json::from_str(&rig.text("browser_read_page", arguments, Err(unasked())).await).unwrap();
    assert_eq!((&second["range_start"], &second["outline"]), (&first["range_end"], &Value::Null));
}

#[tokio::test]
async fn an_excerpt_keeps_its_warnings_and_loses_no_text() {
    let (mut rig, text) = (Rig::start("reader").await, long_text());
    let about = json!({
        "url": "", "final_url": "", "extract_mode": "text", "extracted_in": "page", "load_timed_out": false,
        "warnings": ["A frame was left out."],
    });
    let paged = Paged { shelf: Shelf::Browser, about, text: text.clone(), max_chars: 60_000 };
    let reply = rig.text("read_active_tab", json!({}), Ok(Reply::Excerpt(paged))).await;
    assert!(reply.ends_with("Warning: A frame was left out."));
    assert_eq!(reply.split_once("\n(truncated)").unwrap().0.to_owned() + &rig.rest(&reply).await, text);
}

#[tokio::test]
async fn a_tool_that_acts_does_nothing_on_a_near_miss_and_one_that_reads_goes_on() {
    let mut rig = Rig::start("all").await;
    let reply = rig.text("xhs_like", json!({"url": "a", "enable": false}), Err(unasked())).await;
    assert!(
        reply.contains("nothing was done") && reply.contains("`enable` (did you mean `enabled`?)"),
        "{reply}"
    );

    let arguments = json!({"keyword": "tea", "limt": 3});
    let reply = rig.text("x_search", arguments, Ok(Reply::Record(json!({"warnings": []})))).await;
    assert_eq!(reply, r#"{"warnings":["Unknown arguments were ignored: `limt` (did you mean `limit`?)."]}"#);

    let answer = rig
        .relay
        .call("client", catalog::find("x_post").unwrap(), json!({"link": "a"}), &Progress::default())
        .await;
    let error = answer.map(|_: Answer| ()).unwrap_err();
    assert!(error.message == "`url` is missing" && error.hint.contains("`link`"));
}
