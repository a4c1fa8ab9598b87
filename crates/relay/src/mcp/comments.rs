//! Notes how many comments or list items of each session have been delivered, and writes them to a file on request.
//!
//! The worker keeps a comment until a later call tells it that count. So the comments of a call that
//! was cancelled come again, as do those that did not fit its reply, and no others.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ext_core::Result;
use ext_core::wire::limits::REPLY_BYTES;
use ext_core::wire::tool::Delivery;
use serde_json::Value;

use crate::files::{self, Gate, Place, blocking};
use crate::lock;

/// A cancellation that comes this soon after the reply has crossed it, and the client ignores that reply.
const CROSSING: Duration = Duration::from_secs(2);
/// What a reply must leave for the session's id and a note on unknown arguments.
const SPARE_BYTES: usize = 1_200;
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
        let file = match gate.admit("output_file", arguments["output_file"].as_str())? {
            Some(place) if Some(&place) != ours.as_ref() => files::vacant(&place).map(|()| Some(place))?,
            _ => ours,
        };
        if file.is_some() {
            arguments["to_file"] = true.into();
        }
        Ok(file)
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
        let (mut ours, request) = earlier.map(|receipt| (receipt.file, receipt.request)).unwrap_or_default();
        let mut written = 0;
        if let Some(path) = file {
            match files::append(&path, Some(&path) != ours.as_ref(), &items) {
                Ok(()) => {
                    report["output_file"] = path.display().to_string().into();
                    (written, ours) = (std::mem::take(&mut items).len() as u64, Some(path));
                }
                Err(cause) => {
                    let warning = Value::from(format!("These are in `items`: {cause}."));
                    report["warnings"].as_array_mut().into_iter().for_each(|all| all.push(warning.clone()));
                }
            }
        }
        let fitting = fitting(&report, &items);
        if fitting < items.len() {
            items.truncate(fitting);
            // Whatever the collection has come to, the client has more to fetch.
            (report["session_id"], report["budget_exhausted"]) = (session.clone().into(), true.into());
            (report["complete"], report["limit_reached"]) = (false.into(), false.into());
        }
        let fetched = written + items.len() as u64;
        (report["fetched"], report["items"]) = (fetched.into(), items.into());
        let (delivered, previous) = (previous + fetched, previous + written);
        let mut receipts = lock(&self.0);
        receipts.retain(|_, receipt| receipt.at.elapsed() < KEPT_FOR);
        receipts.insert(session, Receipt { delivered, previous, at: Instant::now(), file: ours, request });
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

/// How many items the reply has room for. One that is too long by itself is left to the size gate.
fn fitting(report: &Value, items: &[Value]) -> usize {
    let mut bytes = report.to_string().len() + SPARE_BYTES;
    let fits = |item: &&Value| {
        bytes += item.to_string().len() + 1;
        bytes <= REPLY_BYTES
    };
    items.iter().take_while(fits).count().max(1)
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
    async fn only_what_fits_a_reply_is_delivered() {
        let (receipts, mut delivered) = (Receipts::default(), Vec::new());
        loop {
            let report = call(&receipts, "1", json!({}), 9_000).await.unwrap();
            assert!(report.to_string().len() <= REPLY_BYTES);
            delivered.extend(
                report["items"].as_array().unwrap().iter().map(|item| item["index"].as_u64().unwrap()),
            );
            if report["session_id"].is_null() {
                break;
            }
            assert_eq!(report["complete"], false);
        }
        assert!(delivered.into_iter().eq(1..=9_000));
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
