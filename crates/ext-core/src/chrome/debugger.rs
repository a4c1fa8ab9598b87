//! The debugger, behind a closed list of methods. CDP could read cookies, so no name outside
//! [`Cdp`] is ever sent.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::host;
use crate::driver::Tab;
use crate::{Error, Kind, Result};

const COMMAND_MS: u32 = 15_000;

/// The debugger's session for a frame in another process, or `None` for the tab itself.
pub(crate) type Target = Option<String>;

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Cdp {
    #[serde(rename = "DOM.getDocument")]
    Document,
    #[serde(rename = "DOM.resolveNode")]
    ResolveNode,
    #[serde(rename = "DOMDebugger.getEventListeners")]
    EventListeners,
    #[serde(rename = "Emulation.setFocusEmulationEnabled")]
    EmulateFocus,
    #[serde(rename = "Input.dispatchDragEvent")]
    Drag,
    #[serde(rename = "Input.dispatchKeyEvent")]
    Key,
    #[serde(rename = "Input.dispatchMouseEvent")]
    Mouse,
    #[serde(rename = "Input.insertText")]
    InsertText,
    #[serde(rename = "Input.setInterceptDrags")]
    InterceptDrags,
    #[serde(rename = "Network.enable")]
    EnableNetwork,
    #[serde(rename = "Network.getResponseBody")]
    ResponseBody,
    #[serde(rename = "Page.captureScreenshot")]
    Screenshot,
    #[serde(rename = "Page.enable")]
    EnablePage,
    #[serde(rename = "Page.getNavigationHistory")]
    History,
    #[serde(rename = "Page.handleJavaScriptDialog")]
    HandleDialog,
    #[serde(rename = "Page.navigateToHistoryEntry")]
    GoToHistoryEntry,
    #[serde(rename = "Page.setInterceptFileChooserDialog")]
    InterceptFileChooser,
    #[serde(rename = "Page.startScreencast")]
    StartScreencast,
    #[serde(rename = "Runtime.callFunctionOn")]
    CallFunction,
    #[serde(rename = "Runtime.disable")]
    DisableRuntime,
    #[serde(rename = "Runtime.enable")]
    EnableRuntime,
    /// For `eval_js` alone.
    #[serde(rename = "Runtime.evaluate")]
    Evaluate,
    #[serde(rename = "Runtime.releaseObject")]
    ReleaseObject,
    #[serde(rename = "Runtime.releaseObjectGroup")]
    ReleaseGroup,
    #[serde(rename = "Target.setAutoAttach")]
    AutoAttach,
}

impl Tab {
    /// Attaches the debugger, which shows Chrome's banner. From then on the page runs as if it
    /// were in front: it gets animation frames, intersection events and trusted input.
    pub async fn attach(&self) -> Result<()> {
        if self.state(|state| state.attached) {
            return Ok(());
        }
        self.until(0, |state| !state.cancelled_by_user).await?;
        self.expect(COMMAND_MS, host::command("attachDebugger", json!([self.id()]))).await.map_err(|error| match error.kind {
            Kind::Browser => Error::new(
                Kind::DebuggerDetached,
                format!("the debugger cannot attach to this tab. {}", error.message),
                "Another extension's frame, such as a password manager's menu, or a policy may block it. browser_read still works.",
            ),
            _ => error,
        })?;
        self.update(|state| (state.attached, state.handover) = (true, Default::default()));
        self.attach_children(&None);
        self.post(Cdp::EnablePage, json!({}));
        // A tab that nothing draws gets one frame a second, and screenshots of it hang.
        self.post(
            Cdp::StartScreencast,
            json!({"format": "jpeg", "quality": 1, "maxWidth": 16, "maxHeight": 16}),
        );
        self.send(Cdp::EmulateFocus, json!({"enabled": true})).await
    }

    pub fn detach(&self) {
        self.update(|state| (state.attached, state.dialog) = (false, None));
        host::notify("debugger.detach", json!([{"tabId": self.id()}]));
    }

    pub async fn query<T: DeserializeOwned>(&self, method: Cdp, parameters: Value) -> Result<T> {
        self.query_in(&None, method, parameters).await
    }

    pub(crate) async fn query_in<T: DeserializeOwned>(
        &self,
        target: &Target,
        method: Cdp,
        parameters: Value,
    ) -> Result<T> {
        let reply = host::invoke("debugger.sendCommand", self.envelope(target, method, parameters));
        self.expect(COMMAND_MS, reply).await.map_err(|error| match error.kind {
            Kind::Browser if !self.state(|state| state.attached) => Error::new(
                Kind::DebuggerDetached,
                "Chrome took the debugger off the tab, as it does when another extension, such as a password manager, adds a frame",
                "Take a browser_snapshot, which attaches again and shows how far the action got.",
            ),
            _ => error,
        })
    }

    pub async fn send(&self, method: Cdp, parameters: Value) -> Result<()> {
        self.query::<serde::de::IgnoredAny>(method, parameters).await.map(drop)
    }

    /// Sends a command without waiting for its result. Commands keep their order.
    pub fn post(&self, method: Cdp, parameters: Value) {
        self.post_to(&None, method, parameters);
    }

    pub(crate) fn post_to(&self, target: &Target, method: Cdp, parameters: Value) {
        host::notify("debugger.sendCommand", self.envelope(target, method, parameters));
    }

    fn envelope(&self, target: &Target, method: Cdp, parameters: Value) -> Value {
        json!([{"tabId": self.id(), "sessionId": target}, method, parameters])
    }
}
