//! Applies Chrome's events to the state of the tabs that we hold.

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::log::{Details, is_same_document};
use super::state::{ABORTED, FrameId, TOP_FRAME, TabState};
use super::{Cdp, TabId, Watched, clock};

/// What an event means for the tab's owner.
pub enum News {
    /// The page has opened this tab.
    Opened(TabId),
    /// A frame has a new document, which may stand for a file.
    Committed { frame: FrameId, is_file: bool },
    /// The tab is of no more use: it crashed, or Chrome discarded it and gave it this new id.
    Lost { successor: Option<TabId> },
}

/// `name` is a CDP event, or one of the names that `extension/worker/events.js` gives.
pub fn apply(tab: &Watched, name: &str, details: Value) -> Option<News> {
    let other_tab = details.as_i64().map(|id| id as TabId);
    match name.split_once('.') {
        Some(("request", step)) => tab.update(|state| state.on_request(step, read(details), clock::now())),
        Some(("navigation", step)) => {
            return tab.update(|state| on_navigation(state, step, read(details), clock::now()));
        }
        Some(("Network", step)) => drop(tab.update(|state| state.on_network(step, &details, clock::now()))),
        Some((_, "opened")) => return other_tab.map(News::Opened),
        Some((_, fate @ ("replaced" | "targetCrashed"))) => {
            tab.update(|state| state.crashed = fate != "replaced");
            return Some(News::Lost { successor: other_tab });
        }
        Some((_, "removed")) => tab.update(|state| state.closed = true),
        Some((_, "detached")) => tab.update(|state| {
            (state.attached, state.dialog) = (false, None);
            state.cancelled_by_user |= details == "canceled_by_user";
            state.thrown_out = !state.cancelled_by_user;
        }),
        Some((_, "javascriptDialogOpening")) => on_dialog(tab, details),
        Some((_, "javascriptDialogClosed")) => tab.update(|state| state.dialog = None),
        Some((_, event)) => on_debugger_event(tab, event, details),
        None => {}
    }
    None
}

fn read(details: Value) -> Details {
    Details::deserialize(details).unwrap_or_default()
}

fn on_debugger_event(tab: &Watched, event: &str, details: Value) {
    let text = |value: &Value| value.as_str().map(String::from);
    let (from, child) = (text(&details["from"]), text(&details["sessionId"]));
    if event == "attachedToTarget" {
        tab.attach_children(&child);
        tab.post_to(&child, Cdp::EnablePage, json!({}));
    }
    let context = &details["context"];
    let is_ours = context["origin"].as_str().and_then(|origin| origin.strip_prefix("chrome-extension://"))
        == details["ownId"].as_str();
    tab.update(|state| state.log.replay.iter_mut().for_each(|replay| replay.hear(event, &details)));
    tab.update(|state| match event {
        "attachedToTarget" => state.nodes.children.push((child, from)),
        "detachedFromTarget" => state.nodes.end_session(child),
        "executionContextCreated" if is_ours => {
            state.nodes.contexts.extend(context["id"].as_i64().map(|id| (from, id)))
        }
        "fileChooserOpened" => {
            state.nodes.chooser = details["backendNodeId"].as_i64().map(|node| (from, node))
        }
        "downloadWillBegin" => {
            state.downloads.expected.extend(text(&details["url"]).map(|url| (url, clock::now())))
        }
        "dragIntercepted" => state.dragged = Some(details["data"].clone()),
        _ => {}
    });
}

fn on_navigation(state: &mut TabState, step: &str, details: Details, now: f64) -> Option<News> {
    let (frame, url) = (details.frame_id, Url::parse(&details.url).ok()?);
    // Our tabs start blank, and that document's events may trail the first real navigation.
    if frame == TOP_FRAME && url.as_str() == "about:blank" && state.commits == 0 {
        return None;
    }
    let is_shown = state.frames.get(&frame).is_some_and(|shown| is_same_document(shown, &url));
    match step {
        "committed" => {
            if frame == TOP_FRAME {
                state.blob = (url.scheme() == "blob").then_some(details.document_id);
            }
            return on_commit(state, frame, url);
        }
        "failed" if frame != TOP_FRAME => {
            if is_shown && details.error != ABORTED {
                state.broken.insert(frame, details.error);
            } else if state.arriving.remove(&frame).is_some_and(|response| !response.is_shown()) {
                state.downloads.expected.push((details.url, now));
            }
        }
        "moved" if frame != TOP_FRAME => drop(state.frames.insert(frame, url)),
        _ if frame != TOP_FRAME => {}
        "began" => {
            (state.navigating, state.failure) = (true, None);
            // Our own navigation is awaited already, and its request may have overtaken this event.
            if !state.awaited.as_ref().is_some_and(|awaited| is_same_document(awaited, &url)) {
                (state.awaited, state.log.document) = (Some(url), None);
            }
        }
        "moved" => {
            state.frames.insert(frame, url.clone());
            (state.url, state.navigating, state.awaited) = (Some(url), false, None);
        }
        "parsed" => state.parsed = true,
        "loaded" => (state.parsed, state.loaded) = (true, true),
        // The shown document stopped loading: it is being replaced, or its connection was lost.
        "failed" if is_shown && !state.loaded && (details.error == ABORTED || !state.navigating) => {
            (state.parsed, state.loaded) = (true, true);
            // Behind a service worker only the request knows the cause.
            let of_request =
                state.log.document.clone().and_then(|(_, failure)| failure).filter(|_| !state.navigating);
            state.broken.extend(
                Some(details.error).filter(|code| code != ABORTED).or(of_request).map(|code| (frame, code)),
            );
        }
        // The end of a document that has been replaced already.
        "failed" if details.error == ABORTED && !state.navigating && state.commits > 0 => {}
        "failed" => {
            let is_empty =
                state.response.as_ref().is_some_and(|response| matches!(response.status, 204 | 205));
            if details.error == ABORTED && !is_empty {
                state.downloads.expected.push((details.url.clone(), now));
            }
            // A redirect that a rule stopped fails under the address that sent it.
            let address =
                state.awaited.take().filter(|_| details.error != ABORTED).map_or(details.url, String::from);
            (state.navigating, state.failure, state.log.document) =
                (false, Some((address, details.error)), None);
        }
        _ => {}
    }
    None
}

fn on_commit(state: &mut TabState, frame: FrameId, url: Url) -> Option<News> {
    if frame == TOP_FRAME {
        state.frames.clear();
        state.broken.clear();
    }
    // Node ids start again in a new process.
    state.nodes.known_listeners.clear();
    state.frames.insert(frame, url.clone());
    state.broken.remove(&frame);
    state.policies.remove(&frame);
    state.files.remove(&frame);
    let seen = state.arriving.remove(&frame).filter(|response| is_same_document(&response.url, &url));
    if let Some(response) = &seen {
        let names = ["content-security-policy", "content-security-policy-report-only"];
        state.policies.insert(frame, names.map(|name| response.header(name).into()).into());
        state.files.extend((!response.is_shown()).then_some(frame));
    }
    if frame != TOP_FRAME {
        return Some(News::Committed { frame, is_file: state.files.contains(&frame) });
    }
    state.commits += 1;
    // No event tells that a blob has loaded.
    (state.navigating, state.parsed, state.loaded) = (false, state.blob.is_some(), state.blob.is_some());
    (state.failure, state.awaited) = (None, None);
    state.came_unseen = seen.is_none() && url.scheme().starts_with("http");
    state.is_response_doubtful = state.came_unseen;
    state.response.take_if(|response| !is_same_document(&response.url, &url));
    state.url = Some(url);
    state.requests.retain(|id, _| id.starts_with(super::log::BY_WORKER));
    state.log.redirects.clear();
    state.downloads.expected.clear();
    Some(News::Committed {
        frame,
        is_file: state.response.as_ref().is_some_and(|response| !response.is_shown()),
    })
}

fn on_dialog(tab: &Watched, details: Value) {
    let (leaving, holds) = tab.state(|state| (state.leaving, state.holds_dialogs));
    if holds && !leaving {
        tab.update(|state| state.dialog = serde_json::from_value(details).ok());
    } else {
        tab.post(Cdp::HandleDialog, json!({"accept": leaving && details["type"] == "beforeunload"}));
    }
}

#[cfg(test)]
mod tests;
