//! Tools that the relay runs, because they need a key, the disk or a memory that outlasts the
//! worker. They reach Chrome only through other tools, so every rule of the worker holds for them.

use std::sync::MutexGuard;

use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::research::History;
use crate::wire::definition::Permissions;
use crate::wire::download::{NewFile, Written};
use crate::wire::tool::{Reply, Tool};
use crate::{Error, Kind, Result};

pub trait Compose: Tool {
    async fn run(self, services: &impl Services) -> Result<Self::Output>;
}

/// What the relay does for a composed tool.
pub trait Services {
    /// Runs a tool in the worker.
    async fn tool(&self, name: &str, arguments: Value) -> Result<Reply>;
    /// Sends a request to a service that the user chose, and returns the status and the body.
    async fn post(&self, request: Post) -> Result<(u16, String)>;
    fn save(&self, file: NewFile) -> Result<Written>;
    /// An environment variable that is not blank.
    fn variable(&self, name: &str) -> Option<String>;
    fn history(&self) -> MutexGuard<'_, History>;
    fn permissions(&self) -> Permissions;
    fn stage(&self, stage: String);

    /// Runs a tool whose result is a record.
    async fn record<T: DeserializeOwned>(&self, name: &str, arguments: Value) -> Result<T> {
        match self.tool(name, arguments).await? {
            Reply::Record(record) => Ok(serde_json::from_value(record)?),
            _ => Err(Error::internal(format!("{name} gave no record"))),
        }
    }

    /// The JSON that the service `name` answers with. `key_variable` is named if the key is refused.
    async fn ask(&self, name: &str, key_variable: &str, request: Post) -> Result<Value> {
        let key = request.key.clone();
        let (status, body) = self.post(request).await?;
        let (kind, hint) = match status {
            200 => match serde_json::from_str(&body) {
                Ok(answer) => return Ok(answer),
                Err(_) => (Kind::Unreadable, "The answer is not JSON. Check the service's address.".into()),
            },
            401..=403 => {
                (Kind::Configuration, format!("Ask the user to check {key_variable} and its credit."))
            }
            429 => (Kind::RateLimited, "Wait, then call again.".into()),
            500.. => (Kind::Http, "Call again later.".into()),
            _ => (Kind::Http, "Tell the user what the service answered.".into()),
        };
        // Some services quote the key that they refuse.
        let body = key.map_or_else(|| body.clone(), |key| body.replace(key.value(), "[masked]"));
        Err(Error::new(kind, format!("{name} error {status}: {body:.1024}"), hint))
    }
}

pub struct Post {
    pub url: Url,
    pub key: Option<Key>,
    pub body: Value,
    pub time_limit_ms: u32,
}

#[derive(Clone)]
pub enum Key {
    Bearer(String),
    /// Sent as `X-API-Key`.
    Header(String),
}

impl Key {
    fn value(&self) -> &str {
        let (Self::Bearer(key) | Self::Header(key)) = self;
        key
    }
}
