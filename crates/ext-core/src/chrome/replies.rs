//! Records the replies to a page's own fetch and XHR requests. Headers are never kept.

use std::collections::HashMap;

use base64::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Cdp, Watched};
use crate::Result;

#[derive(Clone, Debug, Default)]
pub struct Observed {
    request_id: String,
    /// `XHR` or `Fetch`.
    pub initiator: String,
    pub method: String,
    pub url: String,
    pub request_body: Option<String>,
    /// Zero if no response came.
    pub status: u16,
    pub media_type: String,
}

#[derive(Default)]
pub(crate) struct Recording {
    open: HashMap<String, Observed>,
    finished: Vec<Observed>,
}

impl super::TabState {
    /// The recorded replies that have ended and have not been taken.
    pub fn replies(&self) -> &[Observed] {
        self.recording.as_ref().map_or(&[], |recording| &recording.finished)
    }
}

impl Watched {
    /// Attaches the debugger and starts to record. Do this before the page is opened.
    pub async fn record_replies(&self) -> Result<()> {
        self.attach().await?;
        self.update(|state| state.recording = Some(state.recording.take().unwrap_or_default()));
        self.send(Cdp::EnableNetwork, json!({"maxPostDataSize": 65_536})).await
    }

    /// The replies that have ended since the last time, in that order.
    pub fn take_replies(&self) -> Vec<Observed> {
        self.update(|state| state.recording.as_mut().map(|recording| std::mem::take(&mut recording.finished)))
            .unwrap_or_default()
    }

    /// A reply's bytes. Chrome drops them when the page navigates or its buffer is full.
    pub async fn body_of(&self, reply: &Observed) -> Option<Vec<u8>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Body {
            body: String,
            base64_encoded: bool,
        }
        let found: Body = self.query(Cdp::ResponseBody, json!({"requestId": reply.request_id})).await.ok()?;
        if found.base64_encoded {
            BASE64_STANDARD.decode(found.body).ok()
        } else {
            Some(found.body.into_bytes())
        }
    }

    pub(crate) fn on_network(&self, step: &str, event: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let request_id = text(&event["requestId"]);
        self.update(|state| {
            let recording = state.recording.as_mut()?;
            match step {
                "requestWillBeSent" if event["type"] == "XHR" || event["type"] == "Fetch" => {
                    let request = &event["request"];
                    let observed = Observed {
                        request_id: request_id.clone(),
                        initiator: text(&event["type"]),
                        method: text(&request["method"]),
                        url: text(&request["url"]),
                        request_body: request["postData"].as_str().map(String::from),
                        ..Observed::default()
                    };
                    recording.open.insert(request_id, observed);
                }
                "responseReceived" => {
                    let observed = recording.open.get_mut(&request_id)?;
                    observed.status = event["response"]["status"].as_u64()? as u16;
                    observed.media_type = text(&event["response"]["mimeType"]);
                }
                "loadingFinished" | "loadingFailed" => {
                    recording.finished.extend(recording.open.remove(&request_id))
                }
                _ => {}
            }
            Some(())
        });
    }
}
