//! The debugger, behind a closed list of methods. CDP could read cookies, so no name outside
//! [`Cdp`] is ever sent.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::binding::bind;
use super::{Sent, TabId, Watched};
use crate::{Error, Kind, Result};

const COMMAND_MS: u32 = 15_000;

/// The debugger's session for a frame in another process, or `None` for the tab itself.
pub(crate) type CdpSession = Option<String>;

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Cdp {
    #[serde(rename = "DOM.getDocument")]
    Document,
    #[serde(rename = "DOM.resolveNode")]
    ResolveNode,
    #[serde(rename = "DOMDebugger.getEventListeners")]
    EventListeners,
    #[serde(rename = "Emulation.setDeviceMetricsOverride")]
    EmulateSize,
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
    #[serde(rename = "Log.disable")]
    DisableLog,
    #[serde(rename = "Log.enable")]
    EnableLog,
    #[serde(rename = "Network.enable")]
    EnableNetwork,
    #[serde(rename = "Network.getResponseBody")]
    ResponseBody,
    #[serde(rename = "Page.captureScreenshot")]
    Screenshot,
    #[serde(rename = "Page.enable")]
    EnablePage,
    #[serde(rename = "Page.getLayoutMetrics")]
    LayoutMetrics,
    #[serde(rename = "Page.getNavigationHistory")]
    History,
    #[serde(rename = "Page.handleJavaScriptDialog")]
    HandleDialog,
    #[serde(rename = "Page.navigate")]
    Navigate,
    #[serde(rename = "Page.navigateToHistoryEntry")]
    GoToHistoryEntry,
    #[serde(rename = "Page.printToPDF")]
    PrintPdf,
    #[serde(rename = "Page.setInterceptFileChooserDialog")]
    InterceptFileChooser,
    #[serde(rename = "Page.setLifecycleEventsEnabled")]
    LifecycleEvents,
    #[serde(rename = "Page.startScreencast")]
    StartScreencast,
    #[serde(rename = "Page.stopScreencast")]
    StopScreencast,
    #[serde(rename = "Runtime.callFunctionOn")]
    CallFunction,
    #[serde(rename = "Runtime.disable")]
    DisableRuntime,
    #[serde(rename = "Runtime.enable")]
    EnableRuntime,
    /// For `eval_js` alone.
    #[serde(rename = "Runtime.evaluate")]
    Evaluate,
    #[serde(rename = "Runtime.getProperties")]
    Properties,
    #[serde(rename = "Runtime.releaseObject")]
    ReleaseObject,
    #[serde(rename = "Runtime.releaseObjectGroup")]
    ReleaseGroup,
    #[serde(rename = "Target.setAutoAttach")]
    AutoAttach,
}

bind! { ["host"]:
    fn attach = attachDebugger(tab: TabId) -> ();
}

bind! { ["chrome", "debugger"]:
    fn detach = detach(debuggee: Value) -> ();
    fn send_command = sendCommand(debuggee: Value, method: Cdp, parameters: Value) -> Value;
}

impl Watched {
    /// Attaches the debugger, which shows Chrome's banner. From then on the page runs as if it
    /// were in front: it gets animation frames, intersection events and trusted input.
    pub async fn attach(&self) -> Result<()> {
        if self.state(|state| state.attached) {
            return Ok(());
        }
        self.until(0, |state| !state.cancelled_by_user).await?;
        self.expect(COMMAND_MS, attach(self.id())).await.map_err(|error| match error.kind {
            Kind::Browser => Error::new(
                Kind::DebuggerDetached,
                format!("the debugger cannot attach to this tab. {}", error.message),
                "Another extension's frame, such as a password manager's menu, or a policy may block it. browser_read still works.",
            ),
            _ => error,
        })?;
        self.update(|state| {
            (state.attached, state.nodes, state.log.is_debugged) = (true, Default::default(), false)
        });
        self.attach_children(&None);
        self.post(Cdp::EnablePage, json!({}));
        self.start_drawing();
        self.send(Cdp::EmulateFocus, json!({"enabled": true})).await
    }

    /// A tab that nothing draws gets one frame a second, and screenshots of it hang.
    fn start_drawing(&self) {
        let smallest = json!({"format": "jpeg", "quality": 1, "maxWidth": 16, "maxHeight": 16});
        self.post(Cdp::StartScreencast, smallest);
    }

    pub fn redraw(&self) {
        self.post(Cdp::StopScreencast, json!({}));
        self.start_drawing();
    }

    /// Makes frames in other processes reachable. Chrome does not do so recursively.
    pub(crate) fn attach_children(&self, parent: &CdpSession) {
        let options = json!({"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": [{"type": "iframe"}]});
        self.post_to(parent, Cdp::AutoAttach, options);
    }

    /// The tab's own session, and those of its frames.
    pub(crate) fn sessions(&self) -> Vec<CdpSession> {
        self.state(|state| {
            [None].into_iter().chain(state.nodes.children.iter().map(|(own, _)| own.clone())).collect()
        })
    }

    pub fn detach(&self) {
        self.update(|state| (state.attached, state.dialog) = (false, None));
        detach(json!({"tabId": self.id()}));
    }

    pub async fn query<T: DeserializeOwned>(&self, method: Cdp, parameters: Value) -> Result<T> {
        self.query_in(&None, method, parameters).await
    }

    pub(crate) async fn query_in<T: DeserializeOwned>(
        &self,
        target: &CdpSession,
        method: Cdp,
        parameters: Value,
    ) -> Result<T> {
        let sent = self.command(target, method, parameters);
        let reply = async { Ok(serde_json::from_value(sent.await?)?) };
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

    pub(crate) fn post_to(&self, target: &CdpSession, method: Cdp, parameters: Value) {
        self.command(target, method, parameters);
    }

    fn command(&self, target: &CdpSession, method: Cdp, parameters: Value) -> Sent<Value> {
        send_command(json!({"tabId": self.id(), "sessionId": target}), method, parameters)
    }
}
