//! Notes how many comments of each session have been delivered, and writes them to a file on request.
//!
//! The worker keeps a comment until a later call tells it that count. So the comments of a call that
//! was cancelled come again, and no others.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ext_core::Result;
use ext_core::wire::tool::Delivery;
use serde_json::Value;

use crate::files::{self, Gate, Place, blocking};
use crate::lock;

/// A cancellation that comes this soon after the reply has crossed it, and the client ignores that reply.
const CROSSING: Duration = Duration::from_secs(2);
/// Longer than the worker keeps a session.
const KEPT_FOR: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Default)]
pub struct Receipts(Arc<Mutex<HashMap<String, Receipt>>>);

#[derive(Clone)]
struct Receipt {
    delivered: u64,
    /// The count before the latest reply, and when that was made.
    previous: u64,
    at: Instant,
    file: Option<Place>,
    /// The client's latest request that named the session.
    request: Option<String>,
}

fn session_of(arguments: &Value) -> &str {
    arguments["session_id"].as_str().unwrap_or_default().trim()
}

impl Receipts {
    /// Adds the delivered count to a call that resumes a session, and returns the file that comments go to.
    pub async fn prepare(&self, arguments: &mut Value, gate: &Gate) -> Result<Option<Place>> {
        let receipt = lock(&self.0).get(session_of(arguments)).cloned();
        if let Some(receipt) = &receipt {
            arguments["delivered"] = receipt.delivered.into();
        }
        let ours = receipt.and_then(|receipt| receipt.file);
        match gate.admit("output_file", arguments["output_file"].as_str())? {
            Some(place) if Some(&place) != ours.as_ref() => files::vacant(&place).map(|()| Some(place)),
            _ => Ok(ours),
        }
    }

    /// The report for the client, whose comments count as delivered from now on.
    pub async fn deliver(&self, delivery: Delivery<Value>, file: Option<Place>) -> Result<Value> {
        let receipts = self.clone();
        match file {
            // The count changes together with the file, even if the call is cancelled meanwhile.
            Some(_) => blocking(move || Ok(receipts.record(delivery, file))).await,
            None => Ok(self.record(delivery, None)),
        }
    }

    fn record(&self, Delivery { session, mut report }: Delivery<Value>, file: Option<Place>) -> Value {
        let earlier = lock(&self.0).get(&session).cloned();
        let previous = earlier.as_ref().map_or(0, |receipt| receipt.delivered);
        let mut items = report["items"].as_array_mut().map(std::mem::take).unwrap_or_default();
        items.retain(|item| item["index"].as_u64() > Some(previous));
        let delivered = previous + items.len() as u64;
        report["fetched"] = items.len().into();

        let (mut ours, request) = earlier.map(|receipt| (receipt.file, receipt.request)).unwrap_or_default();
        let mut receipt = Receipt { delivered, previous, at: Instant::now(), file: None, request };
        if let Some(path) = file {
            match files::append(&path, Some(&path) != ours.as_ref(), &items) {
                Ok(()) => {
                    report["output_file"] = path.display().to_string().into();
                    (items, receipt.previous, ours) = (Vec::new(), delivered, Some(path));
                }
                Err(cause) => {
                    let warning = format!("These comments are in `items`: {cause}.");
                    report["warnings"]
                        .as_array_mut()
                        .into_iter()
                        .for_each(|all| all.push(warning.clone().into()));
                }
            }
        }
        report["items"] = items.into();
        let mut receipts = lock(&self.0);
        receipts.retain(|_, receipt| receipt.at.elapsed() < KEPT_FOR);
        receipts.insert(session, Receipt { file: ours, ..receipt });
        report
    }

    /// Remembers which request resumes a session, in case it is cancelled late.
    pub fn expect(&self, request: String, arguments: &Value) {
        if let Some(receipt) = lock(&self.0).get_mut(session_of(arguments)) {
            (receipt.request, receipt.previous) = (Some(request), receipt.delivered);
        }
    }

    pub fn cancel(&self, request: &str) {
        for receipt in lock(&self.0).values_mut() {
            if receipt.request.as_deref() == Some(request) && receipt.at.elapsed() < CROSSING {
                receipt.delivered = receipt.previous;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use ext_core::Kind;
    use serde_json::json;

    use super::*;

    /// One call that resumes the session "s", to which the worker offers the comments up to `last`.
    async fn call(receipts: &Receipts, request: &str, mut arguments: Value, last: u64) -> Result<Value> {
        arguments["session_id"] = "s".into();
        receipts.expect(request.into(), &arguments);
        let file = receipts.prepare(&mut arguments, &Gate::in_home(&std::env::temp_dir())).await?;
        let items: Value =
            (arguments["delivered"].as_u64().unwrap_or(0) + 1..=last).map(|n| json!({"index": n})).collect();
        receipts
            .deliver(Delivery { session: "s".into(), report: json!({"items": items, "warnings": []}) }, file)
            .await
    }

    #[tokio::test]
    async fn a_reply_that_crossed_its_cancellation_is_not_delivered() {
        let receipts = Receipts::default();
        let first = async |request, last| {
            call(&receipts, request, json!({}), last).await.unwrap()["items"][0].clone()
        };
        assert_eq!(first("1", 2).await, json!({"index": 1}));
        assert_eq!(first("2", 4).await, json!({"index": 3}));
        receipts.cancel("2");
        assert_eq!(first("3", 6).await, json!({"index": 3}));
        receipts.cancel("2");
        assert_eq!(first("4", 8).await, json!({"index": 7}));
    }

    #[tokio::test]
    async fn a_session_appends_to_its_own_file_and_to_no_other() {
        let (receipts, folder) = (Receipts::default(), tempfile::TempDir::with_prefix("comments").unwrap());
        let path = folder.path().join("new/comments.jsonl");
        let named = json!({"output_file": path});
        call(&receipts, "1", named.clone(), 1).await.unwrap();
        call(&receipts, "2", named.clone(), 2).await.unwrap();
        receipts.cancel("2");
        let report = call(&receipts, "3", json!({}), 3).await.unwrap();
        assert_eq!(
            (&report["fetched"], &report["items"], &report["output_file"]),
            (&json!(1), &json!([]), &json!(path))
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), "{\"index\":1}\n{\"index\":2}\n{\"index\":3}\n");
        assert_eq!(call(&Receipts::default(), "1", named, 1).await.unwrap_err().kind, Kind::FileRefused);

        fs::remove_file(&path).unwrap();
        let report = call(&receipts, "4", json!({}), 4).await.unwrap();
        assert_eq!(
            (&report["items"], report["warnings"].as_array().unwrap().len()),
            (&json!([{"index": 4}]), 1)
        );
    }
}
