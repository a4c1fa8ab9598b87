//! Answers what the worker cannot find out from inside Chrome.

use std::net::IpAddr;
use std::time::Duration;

use ext_core::Result;
use ext_core::protocol::Question;
use serde_json::{Value, json};

use crate::config::Config;

const RESOLVE_TIME: Duration = Duration::from_secs(5);

pub async fn answer(question: Question, _config: Config) -> Result<Value> {
    match question {
        Question::Resolve(host) => Ok(json!(resolve(&host).await.unwrap_or_default())),
    }
}

async fn resolve(host: &str) -> Option<Vec<IpAddr>> {
    let found = tokio::time::timeout(RESOLVE_TIME, tokio::net::lookup_host((host, 0))).await.ok()?.ok()?;
    Some(found.map(|address| address.ip()).collect())
}
