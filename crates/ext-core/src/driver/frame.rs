//! The documents in a tab, and calls into their content scripts.

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Call, Tab};
use crate::chrome::state::{FrameId, TOP_FRAME};
use crate::chrome::{clock, host};
use crate::page::analysis::{self, Job};
use crate::page::csp;
use crate::page::dom::Key;
use crate::{Error, Kind, Result};

/// Chrome alone takes 13 s to lay out 50 MB of text.
const CALL_MS: u32 = 40_000;
/// A frame that is stuck must not cost the whole page.
const CHILD_MS: u32 = 5_000;
const MAX_FRAMES: usize = 100;

/// The files that define a group of page functions. They are injected on first use.
#[derive(Clone, Copy, Serialize)]
pub struct Script(pub &'static [&'static str]);

impl Script {
    pub const READING: Self =
        Self(&["page/recorder.js", "page/document.js", "page/activity.js", "page/lists.js"]);
    const WASM: Self = Self(&["pkg/ext_core.js", "page/wasm.js"]);
}

/// Where the Rust that reads a page ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    ContentScript,
    Worker,
}

#[derive(Clone)]
pub struct Frame {
    pub tab: Tab,
    pub id: FrameId,
    /// Pins calls to one document. Without it they go to whatever the frame shows.
    pub document: Option<String>,
}

/// A readable frame, with its place in the page.
#[derive(Clone)]
pub struct Framed {
    pub frame: Frame,
    /// The index of the parent in the list of frames, and the key of this frame's element there.
    pub slot: Option<(usize, Key)>,
    pub place: Place,
    pub media_type: String,
}

/// What `describeDocument` returns.
#[derive(Deserialize)]
struct Description {
    media_type: String,
    meta_policies: Vec<String>,
    own: Position,
    slots: Vec<(Key, Position)>,
}

/// What a frame and its element both know, by which they are matched.
#[derive(Deserialize)]
struct Position {
    /// The place in the parent's `window.frames`, which leaves out frames in shadow trees.
    index: Option<u32>,
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    frame_id: FrameId,
    parent_frame_id: FrameId,
    document_id: String,
    url: String,
    error_occurred: bool,
}

impl Frame {
    /// Calls a top-level function of `script` in the content script's world.
    pub async fn call<T: DeserializeOwned>(
        &self,
        script: Script,
        function: &str,
        arguments: Value,
    ) -> Result<T> {
        self.tab
            .expect(CALL_MS, host::invoke("callPage", json!([self.target(), script, function, arguments])))
            .await
    }

    /// Calls a function of `extension/worker/main-world.js` among the page's own scripts, which
    /// can tamper with its result.
    pub async fn call_main<T: DeserializeOwned>(&self, function: &str, arguments: Value) -> Result<T> {
        self.tab
            .expect(CALL_MS, host::invoke("callMainWorld", json!([self.target(), function, arguments])))
            .await
    }

    /// As [`Self::call`], but sent at once and not waited for.
    pub fn post(&self, script: Script, function: &str, arguments: Value) {
        host::notify("callPage", json!([self.target(), script, function, arguments]));
    }

    pub fn post_main(&self, function: &str, arguments: Value) {
        host::notify("callMainWorld", json!([self.target(), function, arguments]));
    }

    fn target(&self) -> Value {
        match &self.document {
            Some(document) => json!({"tabId": self.tab.id(), "documentIds": [document]}),
            None => json!({"tabId": self.tab.id(), "frameIds": [self.id]}),
        }
    }

    async fn describe(self, listed: &[Listed]) -> Result<(Framed, Description)> {
        let has_frames = listed.iter().any(|child| child.parent_frame_id == self.id);
        let description: Description =
            self.call(Script::READING, "describeDocument", json!([has_frames])).await?;
        // A document whose headers we did not see may have any policy.
        let allows_wasm = self.tab.state(|state| {
            state
                .policies
                .get(&self.id)
                .is_some_and(|headers| csp::allows_wasm(headers.iter().chain(&description.meta_policies)))
        });
        let place = if allows_wasm { Place::ContentScript } else { Place::Worker };
        Ok((
            Framed { frame: self, slot: None, place, media_type: description.media_type.clone() },
            description,
        ))
    }
}

impl Framed {
    /// Captures the document with the page function `recorder`, which must be loaded, and runs
    /// the job on it: in the content script where the page allows wasm, else here.
    pub async fn analyse<T: DeserializeOwned>(
        &self,
        recorder: &str,
        arguments: Value,
        job: &Job,
    ) -> Result<(T, Place)> {
        let job = serde_json::to_string(job)?;
        if self.place == Place::ContentScript {
            let arguments = json!([job, recorder, arguments]);
            if let Some(outcome) =
                self.frame.call::<Option<String>>(Script::WASM, "analyseHere", arguments).await?
            {
                return Ok((serde_json::from_str::<Result<T>>(&outcome)??, Place::ContentScript));
            }
        }
        let capture: String = self.frame.call(Script::READING, recorder, arguments).await?;
        Ok((serde_json::from_str::<Result<T>>(&analysis::analyse(&job, &capture))??, Place::Worker))
    }
}

impl Tab {
    /// Injects the scripts for reading into the top document, while Chrome is still parsing it.
    pub async fn prepare_reading(&self) -> Result<()> {
        let may_use_wasm = self.state(|state| state.policies.get(&TOP_FRAME).is_some_and(csp::allows_wasm));
        let files = [Script::READING.0, if may_use_wasm { Script::WASM.0 } else { &[] }].concat();
        self.expect(CALL_MS, host::command("inject", json!([self.top().target(), files]))).await
    }

    pub fn top(&self) -> Frame {
        Frame { tab: self.clone(), id: TOP_FRAME, document: None }
    }

    async fn list_frames(&self) -> Result<Vec<Listed>> {
        let listed: Option<Vec<Listed>> =
            host::invoke("webNavigation.getAllFrames", json!([{"tabId": self.id()}])).await?;
        Ok(listed.unwrap_or_default())
    }

    /// The ids of all documents in the tab, hidden ones too.
    pub async fn documents(&self) -> Result<Vec<String>> {
        Ok(self.list_frames().await?.into_iter().map(|frame| frame.document_id).collect())
    }

    /// The top document and the drawn frames that the policy admits, parents first. The second
    /// list names the frames that were left out.
    pub async fn frames(&self, call: &Call) -> Result<(Vec<Framed>, Vec<String>)> {
        let listed = self.list_frames().await?;
        let top = listed.iter().find(|frame| frame.frame_id == TOP_FRAME);
        if let Some(url) = top.filter(|top| top.url != "about:blank").and_then(|top| top.url.parse().ok()) {
            self.admit_frame(call, TOP_FRAME, Some(url)).await?;
        }
        let document = top.map(|top| top.document_id.clone());
        let (top, description) = Frame { document, ..self.top() }.describe(&listed).await?;
        let (mut frames, mut slots_of, mut left_out) = (vec![top], vec![description.slots], Vec::new());
        // Chrome collapses the element of a frame that a rule blocked, so no slot stands for it.
        for frame in listed.iter().filter(|frame| frame.error_occurred) {
            let refusal = frame.url.parse().ok().and_then(|url| call.settings().policy.check(&url).err());
            left_out.extend(
                refusal.map(|cause| {
                    format!("The frame {:.200} was refused: {cause}. {}", frame.url, cause.hint)
                }),
            );
        }
        let mut parent = 0;
        while parent < frames.len() {
            let mut slots = std::mem::take(&mut slots_of[parent]);
            let children = listed
                .iter()
                .filter(|child| !slots.is_empty() && child.parent_frame_id == frames[parent].frame.id);
            let children: Vec<&Listed> = children.take(MAX_FRAMES + 1 - frames.len()).collect();
            let entered = join_all(children.iter().map(|child| self.enter(call, child, &listed))).await;
            let mut refusals = Vec::new();
            for outcome in entered {
                match outcome {
                    Ok((framed, description)) => {
                        let Some(key) = take_slot(&mut slots, &description.own) else { continue };
                        frames.push(Framed { slot: Some((parent, key)), ..framed });
                        slots_of.push(description.slots);
                    }
                    Err(error) if error.kind == Kind::UrlRefused => refusals.push(error.message),
                    Err(_) => {}
                }
            }
            let unread = slots.iter().filter(|(_, slot)| slot.url.starts_with("http"));
            left_out.extend(unread.map(|(_, slot)| format!("The frame {:.200} was left out.", slot.url)));
            left_out.extend(
                refusals.iter().map(|cause| {
                    format!("A frame was refused: {cause}. BROWSER_MCP_ALLOW_HOSTS can allow it.")
                }),
            );
            parent += 1;
        }
        left_out.truncate(10);
        Ok((frames, left_out))
    }

    async fn enter(&self, call: &Call, child: &Listed, listed: &[Listed]) -> Result<(Framed, Description)> {
        // Other schemes, such as about:srcdoc, hold what the parent put there.
        let url = Url::parse(&child.url).ok().filter(|url| url.scheme().starts_with("http"));
        self.admit_frame(call, child.frame_id, url).await?;
        let frame =
            Frame { tab: self.clone(), id: child.frame_id, document: Some(child.document_id.clone()) };
        clock::within(CHILD_MS, frame.describe(listed))
            .await
            .ok_or_else(|| Error::internal("the frame is stuck"))?
    }
}

/// Finds a frame's element. Chrome links the two by no id, so those that `window.frames` omits
/// are matched by address, or else by order.
fn take_slot(slots: &mut Vec<(Key, Position)>, own: &Position) -> Option<Key> {
    let candidates = || slots.iter().enumerate().filter(|(_, (_, slot))| slot.index == own.index);
    let (at, _) = candidates().find(|(_, (_, slot))| slot.url == own.url).or_else(|| candidates().next())?;
    Some(slots.remove(at).0)
}
