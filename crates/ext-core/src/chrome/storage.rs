//! State that outlives the worker.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::host;
use crate::Result;

#[derive(Clone, Copy)]
pub struct Area(&'static str);

/// Lasts until Chrome quits or the extension reloads.
pub const SESSION: Area = Area("session");
/// Lasts as long as the extension is installed.
pub const LOCAL: Area = Area("local");

impl Area {
    pub async fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        let found: Value = host::invoke(&format!("storage.{}.get", self.0), json!([key])).await?;
        // Values are stored as JSON text, which keeps 64-bit numbers exact.
        Ok(found[key].as_str().map(serde_json::from_str).transpose()?)
    }

    pub async fn set(self, key: &str, value: &impl Serialize) -> Result<()> {
        host::command(&self.setter(), json!([{ key: serde_json::to_string(value)? }])).await
    }

    /// Starts the write and does not wait for it. Writes land in order.
    pub fn save(self, key: &str, value: &impl Serialize) {
        host::notify(&self.setter(), json!([{ key: serde_json::to_string(value).ok() }]));
    }

    pub fn remove(self, key: &str) {
        host::notify(&format!("storage.{}.remove", self.0), json!([key]));
    }

    fn setter(self) -> String {
        format!("storage.{}.set", self.0)
    }
}
