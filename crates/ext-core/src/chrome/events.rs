//! Applies Chrome's events to the state of the tabs that we hold.

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::state::{FrameId, Response, TOP_FRAME, TabState};
use super::{Cdp, TabId, Watched, clock};

/// The fields that we use of all `webRequest` and `webNavigation` events.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details {
    frame_id: FrameId,
    url: String,
    request_id: String,
    #[serde(rename = "type")]
    resource: String,
    status_code: u16,
    headers: Vec<(String, String)>,
    error: String,
    redirect_url: String,
}

/// What an event means for the tab's owner.
pub enum News {
    /// The page has opened this tab.
    Opened(TabId),
    /// The tab is of no more use: it crashed, or Chrome discarded it and gave it this new id.
    Lost { successor: Option<TabId> },
}

/// `name` is a CDP event, or one of the names that `extension/worker/events.js` gives.
pub fn apply(tab: &Watched, name: &str, details: Value) -> Option<News> {
    let other_tab = details.as_i64().map(|id| id as TabId);
    match name.split_once('.') {
        Some(("request", step)) => {
            tab.update(|state| on_request(state, step, Details::deserialize(details).unwrap_or_default()))
        }
        Some(("navigation", step)) => {
            tab.update(|state| on_navigation(state, step, Details::deserialize(details).unwrap_or_default()))
        }
        Some(("Network", step)) => tab.on_network(step, &details),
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
    tab.update(|state| match event {
        "attachedToTarget" => state.nodes.children.extend(child),
        "detachedFromTarget" => state.nodes.children.retain(|other| Some(other) != child.as_ref()),
        "executionContextCreated" if is_ours => {
            state.nodes.contexts.extend(context["id"].as_i64().map(|id| (from, id)))
        }
        "fileChooserOpened" => {
            state.nodes.chooser = details["backendNodeId"].as_i64().map(|node| (from, node))
        }
        "downloadWillBegin" => state.downloads.extend(text(&details["suggestedFilename"])),
        "dragIntercepted" => state.dragged = Some(details["data"].clone()),
        _ => {}
    });
}

fn on_request(state: &mut TabState, step: &str, details: Details) {
    let Ok(url) = Url::parse(&details.url) else { return };
    if step == "redirected" {
        state.redirects.insert(url, details.redirect_url);
        return;
    }
    if details.resource.ends_with("_frame") {
        match step {
            "began" => state.hops.entry(details.frame_id).or_default().push(url),
            "answered" if !matches!(details.status_code, 301..=303 | 307 | 308) => {
                let response = Response::new(url, details.status_code, details.headers);
                if details.frame_id == TOP_FRAME {
                    state.response = Some(response.clone());
                }
                state.arriving.insert(details.frame_id, response);
            }
            _ => {}
        }
    }
    if details.resource != "main_frame" && step != "answered" {
        state.last_request_at = clock::now();
        match step {
            "began" => state.requests.insert(details.request_id, state.last_request_at),
            _ => state.requests.remove(&details.request_id),
        };
    }
}

fn on_navigation(state: &mut TabState, step: &str, details: Details) {
    // Our tabs start blank, and that document's events may trail the first real navigation.
    if details.frame_id == TOP_FRAME && details.url == "about:blank" && state.commits == 0 {
        return;
    }
    if step == "committed" {
        // Node ids start again in a new process.
        state.nodes.known_listeners.clear();
        match state.arriving.remove(&details.frame_id) {
            Some(response) => {
                let names = ["content-security-policy", "content-security-policy-report-only"];
                state.policies.insert(details.frame_id, names.map(|name| response.header(name).into()).into())
            }
            None => state.policies.remove(&details.frame_id),
        };
    }
    if details.frame_id != TOP_FRAME {
        return;
    }
    match step {
        "began" => (state.navigating, state.failure) = (true, None),
        "committed" => {
            state.commits += 1;
            state.url = Url::parse(&details.url).ok();
            (state.navigating, state.parsed, state.loaded, state.failure) = (false, false, false, None);
            // A service worker or the back-forward cache gave this document with no request.
            state.response.take_if(|_| !state.policies.contains_key(&TOP_FRAME));
            state.requests.clear();
            state.redirects.clear();
        }
        "moved" => (state.url, state.navigating) = (Url::parse(&details.url).ok(), false),
        "parsed" => state.parsed = true,
        "loaded" => (state.parsed, state.loaded) = (true, true),
        // The shown document stopped loading, often because it is being replaced.
        "failed" if !state.loaded && state.url.as_ref().is_some_and(|url| url.as_str() == details.url) => {
            (state.parsed, state.loaded) = (true, true);
        }
        "failed" => (state.navigating, state.failure) = (false, Some((details.url, details.error))),
        _ => {}
    }
}

fn on_dialog(tab: &Watched, details: Value) {
    let (leaving, holds) = tab.state(|state| (state.leaving, state.holds_dialogs));
    if holds && !leaving {
        tab.update(|state| state.dialog = serde_json::from_value(details).ok());
    } else {
        tab.post(Cdp::HandleDialog, json!({"accept": leaving && details["type"] == "beforeunload"}));
    }
}
