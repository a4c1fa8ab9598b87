//! A tab's frames, and running the extension's scripts in them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::TabId;
use super::binding::{bind, refused};
use super::state::FrameId;
use crate::Result;

/// Where a script runs: in whatever a frame shows, or in one document.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Destination<'a> {
    Frame { tab_id: TabId, frame_ids: [FrameId; 1] },
    Document { tab_id: TabId, document_ids: [&'a str; 1] },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedFrame {
    pub frame_id: FrameId,
    pub parent_frame_id: FrameId,
    pub document_id: String,
    pub url: String,
    pub error_occurred: bool,
}

/// The name of a function by which a document is seen to have some files, and those files.
pub type Files = (&'static str, &'static [&'static str]);

/// How a page function ended. A capture is long, so a string is not quoted once more as JSON.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Text(String),
    Json(String),
    Error(String),
}

bind! { ["chrome", "webNavigation"]:
    fn get_all_frames = getAllFrames(details: Value) -> Option<Vec<ListedFrame>>;
}

bind! { ["chrome", "scripting"]:
    fn insert_css = insertCSS(injection: Value) -> ();
}

/// Chrome takes seconds for each megabyte to lay out a file's bytes, and begins when they have come.
pub fn hide_text(tab_id: TabId, frame: FrameId) {
    let target = Destination::Frame { tab_id, frame_ids: [frame] };
    insert_css(json!({"target": target, "css": "body > pre:first-child { display: none }"}));
}

bind! { ["host"]:
    pub fn inject = inject(into: &Destination, files: &[&str]) -> ();
    /// Runs a script that does nothing.
    pub fn touch = touch(at: &Destination) -> ();
    /// Keeps a JavaScript object alive for each element of each frame, for a few seconds.
    pub fn hold_elements = holdElements(tab: TabId) -> ();
    fn call_page = callPage(at: &Destination, scripts: &[Files], function: &str, arguments: &str) -> Outcome;
    fn call_main_world = callMainWorld(at: &Destination, function: &str, arguments: &Value) -> Outcome;
}

pub async fn frames(tab: TabId) -> Result<Vec<ListedFrame>> {
    Ok(get_all_frames(json!({"tabId": tab})).await?.unwrap_or_default())
}

/// Calls a function of `scripts`, and first injects those that the document lacks. With no files it
/// is one of `MAIN_WORLD`. The call is made at once.
pub fn call<T: DeserializeOwned>(
    at: &Destination,
    scripts: &[Files],
    function: &str,
    arguments: &Value,
) -> impl Future<Output = Result<T>> + use<T> {
    let sent = match scripts {
        [(_, [])] => call_main_world(at, function, arguments),
        _ => call_page(at, scripts, function, &arguments.to_string()),
    };
    async {
        match sent.await? {
            Outcome::Text(text) => Ok(serde_json::from_value(text.into())?),
            Outcome::Json(json) => Ok(serde_json::from_str(&json)?),
            Outcome::Error(cause) => Err(refused(&cause)),
        }
    }
}
