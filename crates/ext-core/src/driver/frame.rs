//! The documents in a tab, and calls into their content scripts.

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Purpose, Tab};
use crate::chrome::scripting::{self, Destination, Files, ListedFrame};
use crate::chrome::state::{FrameId, TOP_FRAME};
use crate::chrome::{TabInfo, clock};
use crate::page::analysis::{self, Job};
use crate::page::csp;
use crate::page::dom::Key;
use crate::page::look::{Look, Script, looks};
use crate::{Error, Kind, Result};

/// Chrome alone takes 13 s to lay out 50 MB of text.
const CALL_MS: u32 = 40_000;
/// A frame that is stuck must not cost the whole page.
const CHILD_MS: u32 = 5_000;
const MAX_FRAMES: usize = 100;
/// How many of the frames that were left out are named.
const MAX_NAMED: usize = 10;
/// A page that does not answer the smallest call in this time is taken for frozen.
const FROZEN_MS: u32 = 1_000;
const THAW_MS: u32 = 5_000;
/// The worker's wasm is warm and a new document's is not, so it is read here. One with more
/// elements would hold up the other calls, and the worker's memory never shrinks.
const MOST_READ_IN_WORKER: usize = 30_000;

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
    /// Empty for a document that was not asked.
    pub media_type: String,
    allows_wasm: bool,
    is_large: bool,
}

/// What `describeDocument` returns.
#[derive(Deserialize)]
struct Description {
    media_type: String,
    is_large: bool,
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

looks! { in Script::READING;
    struct DescribeDocument { has_frames: bool, large_from: usize } = describeDocument -> Description;
}

looks! { in Script::WASM;
    /// Gives nothing where the module cannot be had after all.
    struct AnalyseHere<'a> { job: &'a str, recorder: &'a str, arguments: &'a Value } = analyseHere -> Option<String>;
}

impl Frame {
    /// Calls a page function once, in this frame.
    pub async fn look<L: Look>(&self, look: L) -> Result<L::Output> {
        self.tab.expect(CALL_MS, self.send(&look, &L::SCRIPT.with_needs())).await
    }

    /// As [`Self::look`], but sent at once and not waited for.
    pub fn tell<L: Look>(&self, look: L) {
        drop(self.send(&look, &L::SCRIPT.with_needs()));
    }

    fn send<L: Look>(&self, look: &L, scripts: &[Files]) -> impl Future<Output = Result<L::Output>> + use<L> {
        scripting::call(&self.destination(), scripts, L::FUNCTION, &look.arguments())
    }

    fn destination(&self) -> Destination<'_> {
        let tab_id = self.tab.id();
        match &self.document {
            Some(document) => Destination::Document { tab_id, document_ids: [document] },
            None => Destination::Frame { tab_id, frame_ids: [self.id] },
        }
    }

    async fn describe(self, listed: &[ListedFrame]) -> Result<(Framed, Description)> {
        let has_frames = listed.iter().any(|child| child.parent_frame_id == self.id);
        let description = self.look(DescribeDocument { has_frames, large_from: MOST_READ_IN_WORKER }).await?;
        // A document whose headers we did not see may have any policy.
        let allows_wasm = self.tab.state(|state| {
            state
                .policies
                .get(&self.id)
                .is_some_and(|headers| csp::allows_wasm(headers.iter().chain(&description.meta_policies)))
        });
        let (media_type, is_large) = (description.media_type.clone(), description.is_large);
        Ok((Framed { frame: self, slot: None, media_type, allows_wasm, is_large }, description))
    }
}

impl Framed {
    /// Captures the document with `recorder`, and runs the job on it. The top document's outline
    /// and large documents are done in the content script, where the page allows wasm.
    pub async fn examine<L: Look<Output = String>, T: DeserializeOwned>(
        &self,
        recorder: L,
        job: &Job,
    ) -> Result<(T, Place)> {
        let suits_page = self.is_large || (self.slot.is_none() && matches!(job, Job::Outline(_)));
        let job = serde_json::to_string(job)?;
        if self.allows_wasm && suits_page {
            let here = AnalyseHere { job: &job, recorder: L::FUNCTION, arguments: &recorder.arguments() };
            let scripts = [L::SCRIPT.with_needs(), Script::WASM.with_needs()].concat();
            if let Some(outcome) = self.frame.tab.expect(CALL_MS, self.frame.send(&here, &scripts)).await? {
                return Ok((serde_json::from_str::<Result<T>>(&outcome)??, Place::ContentScript));
            }
        }
        let capture = self.frame.look(recorder).await?;
        Ok((serde_json::from_str::<Result<T>>(&analysis::analyse(&job, &capture))??, Place::Worker))
    }
}

impl Tab {
    /// Injects the scripts for reading into the top document, while Chrome is still parsing it.
    pub async fn prepare_reading(&self) -> Result<()> {
        let may_use_wasm = self.purpose() == Some(Purpose::Work)
            && self.state(|state| state.policies.get(&TOP_FRAME).is_some_and(csp::allows_wasm));
        let files = [Script::READING.files, if may_use_wasm { Script::WASM.files } else { &[] }].concat();
        self.expect(CALL_MS, scripting::inject(&self.top().destination(), &files)).await
    }

    /// Chrome freezes background tabs, and says so of only some. A frozen page runs no script until
    /// the debugger wakes it.
    pub(super) async fn thaw(&self, info: &TabInfo) -> Result<()> {
        let answers = async |ms| {
            let asked = scripting::touch(&self.top().destination());
            clock::within(ms, asked).await.is_some()
        };
        if info.discarded || info.status != "complete" || (!info.frozen && answers(FROZEN_MS).await) {
            return Ok(());
        }
        clock::within(THAW_MS, self.attach()).await;
        if answers(THAW_MS).await {
            return Ok(());
        }
        let message =
            "the tab does not respond: Chrome has frozen it, it shows a dialog, or its scripts are stuck";
        let hint = "Ask the user to bring the tab to the front, or open its address in a tab of your own.";
        Err(Error::new(Kind::Timeout, message, hint))
    }

    pub fn top(&self) -> Frame {
        Frame { tab: self.clone(), id: TOP_FRAME, document: None }
    }

    /// The ids of all documents in the tab, hidden ones too.
    pub async fn documents(&self) -> Result<Vec<String>> {
        let listed = scripting::frames(self.id()).await?.into_iter().map(|frame| frame.document_id);
        Ok(listed.chain(self.state(|state| state.blob.clone())).collect())
    }

    /// The top document, if the policy admits it.
    async fn top_among(&self, listed: &[ListedFrame]) -> Result<Frame> {
        let top = listed.iter().find(|frame| frame.frame_id == TOP_FRAME);
        if let Some(url) = top.filter(|top| top.url != "about:blank").and_then(|top| top.url.parse().ok()) {
            self.admit_frame(TOP_FRAME, Some(url)).await?;
        }
        if top.is_none() {
            self.admit_page().await?;
        }
        let document =
            top.map(|top| top.document_id.clone()).or_else(|| self.state(|state| state.blob.clone()));
        Ok(Frame { document, ..self.top() })
    }

    /// Frames that hold a document and those around it. For the top document no page is asked.
    pub async fn frames_to(&self, document: &str) -> Result<Vec<Framed>> {
        let listed = scripting::frames(self.id()).await?;
        let frame = self.top_among(&listed).await?;
        if frame.document.as_deref() != Some(document) {
            return Ok(self.frames_below(frame, &listed).await?.0);
        }
        Ok(vec![Framed { frame, slot: None, media_type: String::new(), allows_wasm: false, is_large: false }])
    }

    /// The top document and the drawn frames that the policy admits, parents first. The second
    /// list names the frames that were left out.
    pub async fn frames(&self) -> Result<(Vec<Framed>, Vec<String>)> {
        let listed = scripting::frames(self.id()).await?;
        self.frames_below(self.top_among(&listed).await?, &listed).await
    }

    async fn frames_below(&self, top: Frame, listed: &[ListedFrame]) -> Result<(Vec<Framed>, Vec<String>)> {
        let (top, description) = top.describe(listed).await?;
        let (mut frames, mut slots_of, mut left_out) = (vec![top], vec![description.slots], Vec::new());
        // Chrome collapses the element of a frame that a rule blocked, so no slot stands for it.
        for frame in listed.iter().filter(|frame| frame.error_occurred) {
            let refusal =
                frame.url.parse().ok().and_then(|url| self.call().settings().policy.check(&url).err());
            left_out.extend(
                refusal.map(|cause| {
                    format!("The frame {:.200} was refused: {cause}. {}", frame.url, cause.hint)
                }),
            );
        }
        let (mut parent, mut over_limit) = (0, 0);
        while parent < frames.len() {
            let mut slots = std::mem::take(&mut slots_of[parent]);
            let children = listed
                .iter()
                .filter(|child| !slots.is_empty() && child.parent_frame_id == frames[parent].frame.id);
            let mut children: Vec<&ListedFrame> = children.collect();
            // Chrome lists frames in no order, and it is the page's last ones that may be left out.
            children.sort_by_key(|child| child.frame_id);
            let room = MAX_FRAMES + 1 - frames.len();
            let is_over_limit = children.len() > room;
            children.truncate(room);
            let entered = join_all(children.iter().map(|child| self.enter(child, listed))).await;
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
            if is_over_limit {
                over_limit += slots.len();
            } else {
                left_out.extend(slots.iter().map(|(_, slot)| match slot.url.starts_with("http") {
                    true => format!("The frame {:.200} was left out.", slot.url),
                    false => "A frame with no address did not respond, and was left out.".into(),
                }));
            }
            left_out.extend(
                refusals
                    .iter()
                    .map(|cause| format!("A frame was refused: {cause}. `browser-mcp allow` can allow it.")),
            );
            parent += 1;
        }
        if left_out.len() > MAX_NAMED {
            let more = left_out.split_off(MAX_NAMED).len();
            left_out.push(format!("{more} more frames were refused or left out."));
        }
        if over_limit > 0 {
            left_out.push(format!(
                "{over_limit} frames were left out, past the limit of {MAX_FRAMES} in one page."
            ));
        }
        Ok((frames, left_out))
    }

    async fn enter(&self, child: &ListedFrame, listed: &[ListedFrame]) -> Result<(Framed, Description)> {
        // Other schemes, such as about:srcdoc, hold what the parent put there.
        let url = Url::parse(&child.url).ok().filter(|url| url.scheme().starts_with("http"));
        self.admit_frame(child.frame_id, url).await?;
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
