//! What the worker asks of the relay for the toolsets: posts to services, and texts that outlast Chrome.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A service that the user has configured. Only the relay knows its address and its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    Exa,
    YouCom,
    Model,
}

impl Service {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exa => "Exa",
            Self::YouCom => "You.com",
            Self::Model => "Model",
        }
    }

    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Exa => "EXA_API_KEY",
            Self::YouCom => "YDC_API_KEY",
            Self::Model => "BROWSER_MCP_MODEL_KEY",
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Post {
    pub service: Service,
    /// `None` goes on waiting for the model's answer to the previous post.
    pub body: Option<Value>,
    /// After this, the relay answers `None`.
    pub patience_ms: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Posted {
    pub status: u16,
    pub retry_after: Option<String>,
    pub body: String,
}

/// Which text of the relay's journal is wanted.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// A negative number counts from the end.
    Numbered(i64),
    /// The latest that was kept under this name.
    Named(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Recalled {
    /// How many texts were ever kept.
    pub count: usize,
    /// `None` if there never was such an entry.
    pub number: Option<usize>,
    /// `None` if it has had to make room.
    pub text: Option<String>,
}
