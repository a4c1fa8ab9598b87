//! Hands nodes that only the debugger knows of to the content script: those with mouse listeners,
//! and the input behind a file chooser.

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::Tab;
use crate::Result;
use crate::chrome::debugger::CdpSession;
use crate::chrome::{Cdp, clock, scripting};

const MOUSE_EVENTS: [&str; 10] = [
    "click",
    "dblclick",
    "contextmenu",
    "mousedown",
    "mouseup",
    "pointerdown",
    "pointerup",
    "mouseenter",
    "dragstart",
    "drop",
];
/// Each node costs a round trip, so one snapshot takes this many and leaves the rest to the next.
const MAX_NEW_LISTENERS: usize = 600;
const LISTENERS_MS: u32 = 4_000;
/// A frame that is stuck must not cost the others their listeners.
const HOLD_MS: u32 = 1_500;
/// Chrome keeps what we resolve alive until this group is released.
const GROUP: &str = "handover";

/// The nodes of each debugger session.
pub struct Listeners(Vec<(CdpSession, Vec<i64>)>);

impl crate::chrome::TabState {
    pub fn asks_for_files(&self) -> bool {
        self.nodes.chooser.is_some()
    }
}

impl Tab {
    /// While this is on, no native file picker opens.
    pub fn hold_back_file_choosers(&self, on: bool) {
        if on {
            self.update(|state| state.nodes.chooser = None);
        }
        for target in self.sessions() {
            self.post_to(&target, Cdp::InterceptFileChooser, json!({"enabled": on}));
        }
    }

    /// The nodes with mouse listeners that no content script knows of yet. That takes the debugger,
    /// and a frame that fails only goes without.
    pub async fn find_listeners(&self) -> Listeners {
        let sessions = if self.state(|state| state.attached) { self.sessions() } else { Vec::new() };
        let search = |target: CdpSession| async move {
            let nodes = clock::within(LISTENERS_MS, self.find_listeners_in(&target)).await?.ok()?;
            (!nodes.is_empty()).then_some((target, nodes))
        };
        Listeners(join_all(sessions.into_iter().map(search)).await.into_iter().flatten().collect())
    }

    /// Tells the documents that [`Self::frames`] has entered.
    pub async fn hand_over_listeners(&self, Listeners(found): Listeners) {
        if found.is_empty() {
            return;
        }
        // A node's object is made in the frame that first asks for it. Made in another than its
        // own, it and its children would fail every `instanceof`.
        clock::within(HOLD_MS, scripting::hold_elements(self.id())).await;
        let hand_over = |(target, nodes): (CdpSession, Vec<i64>)| async move {
            if self.offer(&target, nodes.clone(), "claimListeners").await.is_ok() {
                let known = nodes.into_iter().map(|node| (target.clone(), node));
                self.update(|state| state.nodes.known_listeners.extend(known));
            }
        };
        clock::within(LISTENERS_MS, join_all(found.into_iter().map(hand_over))).await;
    }

    async fn find_listeners_in(&self, target: &CdpSession) -> Result<Vec<i64>> {
        let document: Value = self.query_in(target, Cdp::Document, json!({"depth": 0})).await?;
        let root = json!({"backendNodeId": document["root"]["backendNodeId"]});
        let root: Value = self.query_in(target, Cdp::ResolveNode, root).await?;
        let search = json!({"objectId": root["object"]["objectId"], "depth": -1, "pierce": true});
        let found: Value = self.query_in(target, Cdp::EventListeners, search).await?;
        self.post_to(target, Cdp::ReleaseObject, json!({"objectId": root["object"]["objectId"]}));
        let listeners = found["listeners"].as_array().into_iter().flatten();
        let for_mouse =
            listeners.filter(|listener| MOUSE_EVENTS.iter().any(|name| listener["type"] == *name));
        let mut nodes: Vec<i64> =
            for_mouse.filter_map(|listener| listener["backendNodeId"].as_i64()).collect();
        nodes.dedup();
        self.state(|state| {
            nodes.retain(|node| !state.nodes.known_listeners.contains(&(target.clone(), *node)))
        });
        nodes.truncate(MAX_NEW_LISTENERS);
        Ok(nodes)
    }

    /// Makes the input of the chooser that was held back the content script's upload target.
    pub async fn hand_over_chooser(&self) -> Result<()> {
        match self.update(|state| state.nodes.chooser.take()) {
            Some((target, node)) => self.offer(&target, vec![node], "claimUploadInput").await,
            None => Ok(()),
        }
    }

    /// Offers the nodes to each document's `function`, which says which of them are its own.
    async fn offer(&self, target: &CdpSession, mut nodes: Vec<i64>, function: &str) -> Result<()> {
        let mut contexts = self.contexts(target).await?;
        // The oldest is the top document's, which owns most of the nodes.
        contexts.sort_unstable();
        for context in contexts {
            if nodes.is_empty() {
                break;
            }
            let resolve = |node: &i64| {
                let request =
                    json!({"backendNodeId": node, "executionContextId": context, "objectGroup": GROUP});
                self.query_in::<Value>(target, Cdp::ResolveNode, request)
            };
            let resolved = join_all(nodes.iter().map(resolve)).await;
            let object =
                |node: Result<Value>| Some(json!({"objectId": node.ok()?["object"]["objectId"].as_str()?}));
            let arguments: Vec<Value> =
                resolved.into_iter().map(|node| object(node).unwrap_or(json!({"value": {}}))).collect();
            let call = json!({"functionDeclaration": function, "executionContextId": context, "arguments": arguments, "returnByValue": true});
            let claimed: Value = self.query_in(target, Cdp::CallFunction, call).await.unwrap_or_default();
            let mut claims = claimed["result"]["value"].as_array().into_iter().flatten();
            nodes.retain(|_| claims.next().is_none_or(|claim| claim != true));
        }
        self.post_to(target, Cdp::ReleaseGroup, json!({"objectGroup": GROUP}));
        Ok(())
    }

    /// Chrome lists contexts when the domain is enabled. It is disabled at once, since pages can sense it.
    async fn contexts(&self, target: &CdpSession) -> Result<Vec<i64>> {
        self.update(|state| state.nodes.contexts.retain(|(owner, _)| owner != target));
        self.post_to(target, Cdp::EnableRuntime, json!({}));
        self.query_in::<Value>(target, Cdp::DisableRuntime, json!({})).await?;
        self.until(500, |state| state.nodes.contexts.iter().any(|(owner, _)| owner == target)).await?;
        Ok(self.state(|state| {
            state.nodes.contexts.iter().filter(|(owner, _)| owner == target).map(|(_, id)| *id).collect()
        }))
    }
}
