//! Answers what the worker cannot find out from inside Chrome.

use std::net::IpAddr;
use std::time::Duration;

use ext_core::Result;
use ext_core::wire::protocol::Question;
use serde_json::{Value, json};

use crate::config::Config;
use crate::files::uploads;

const RESOLVE_TIME: Duration = Duration::from_secs(5);

pub async fn answer(question: Question, config: Config) -> Result<Value> {
    match question {
        Question::Resolve(host) => Ok(json!(resolve(&host).await.unwrap_or_default())),
        Question::File(path) => off_thread(move || Ok(json!(uploads::describe(&path, &config)?))).await,
        Question::FilePart { path, offset, bytes } => {
            off_thread(move || Ok(uploads::read_part(&path, offset, bytes, &config)?.into())).await
        }
    }
}

async fn off_thread(work: impl FnOnce() -> Result<Value> + Send + 'static) -> Result<Value> {
    tokio::task::spawn_blocking(work).await.map_err(ext_core::Error::internal)?
}

async fn resolve(host: &str) -> Option<Vec<IpAddr>> {
    let found = tokio::time::timeout(RESOLVE_TIME, tokio::net::lookup_host((host, 0))).await.ok()?.ok()?;
    Some(found.map(|address| address.ip()).collect())
}
