//! Chrome's downloads. Chrome does not say which tab began one.

use serde::Deserialize;
use serde_json::{Value, json};

use super::binding::bind;

pub type DownloadId = u32;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Download {
    pub id: DownloadId,
    pub url: String,
    pub final_url: String,
    pub referrer: String,
    pub mime: String,
    /// The whole path, once Chrome has chosen it.
    pub filename: String,
    pub state: Progress,
    /// Chrome's code for why it was interrupted.
    pub error: Option<String>,
    /// `safe`, or why Chrome wants the user to decide.
    pub danger: String,
    /// In milliseconds since the epoch. Only a new download has it.
    pub began_at: f64,
    pub bytes_received: f64,
    /// Zero or less if the server did not say.
    pub total_bytes: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    #[default]
    InProgress,
    Interrupted,
    Complete,
}

impl Download {
    pub async fn get(id: DownloadId) -> Option<Self> {
        search(json!({"id": id})).await.ok()?.pop()
    }
}

bind! { ["chrome", "downloads"]:
    fn search = search(query: Value) -> Vec<Download>;
}

bind! { ["host"]:
    /// Stops a download, and leaves neither a file nor a line in Chrome's list.
    pub fn discard = discardDownload(id: DownloadId) -> ();
}
