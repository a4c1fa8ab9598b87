//! State that outlives the worker. Values are stored as JSON text, which keeps 64-bit numbers exact.

use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Sent;
use super::binding::bind;
use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    /// Lasts until Chrome quits or the extension reloads.
    Session,
    /// Lasts as long as the extension is installed.
    Local,
}

bind! { ["chrome", "storage", "session"]:
    fn session_get = get(key: Option<&str>) -> HashMap<String, String>;
    fn session_set = set(items: HashMap<&str, &str>) -> ();
    fn session_remove = remove(key: &str) -> ();
}

bind! { ["chrome", "storage", "local"]:
    fn local_get = get(key: Option<&str>) -> HashMap<String, String>;
    fn local_set = set(items: HashMap<&str, &str>) -> ();
    fn local_remove = remove(key: &str) -> ();
}

impl Area {
    /// The text at `key`, or all texts.
    pub fn texts(self, key: Option<&str>) -> Sent<HashMap<String, String>> {
        match self {
            Self::Session => session_get(key),
            Self::Local => local_get(key),
        }
    }

    /// Writes land in the order in which they are made.
    pub fn set_text(self, key: &str, text: &str) -> Sent<()> {
        match self {
            Self::Session => session_set([(key, text)].into()),
            Self::Local => local_set([(key, text)].into()),
        }
    }

    pub fn remove(self, key: &str) {
        match self {
            Self::Session => session_remove(key),
            Self::Local => local_remove(key),
        };
    }

    pub async fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        Ok(self.texts(Some(key)).await?.get(key).map(|text| serde_json::from_str(text)).transpose()?)
    }

    pub async fn set(self, key: &str, value: &impl Serialize) -> Result<()> {
        self.set_text(key, &serde_json::to_string(value)?).await
    }

    /// Starts the write and does not wait for it.
    pub fn save(self, key: &str, value: &impl Serialize) {
        if let Ok(text) = serde_json::to_string(value) {
            self.set_text(key, &text);
        }
    }
}
