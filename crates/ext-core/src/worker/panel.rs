//! What the toolbar popup shows and sets: clients, recent calls, the Pause switch and denied sites.

use std::cell::RefCell;
use std::collections::VecDeque;

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::link;
use crate::base::policy::HostList;
use crate::chrome::storage::LOCAL;
use crate::chrome::{clock, host};
use crate::driver::{call, owners};
use crate::{Error, Kind, Result};

const RECENT_CALLS: usize = 20;

#[derive(Default, Serialize)]
struct Panel {
    profile: String,
    paused: bool,
    denied: HostList,
    /// Newest first.
    calls: VecDeque<Entry>,
}

/// Of a call's arguments only the host is kept, since the rest may be private.
#[derive(Serialize)]
struct Entry {
    number: u64,
    at: f64,
    client: String,
    tool: String,
    host: Option<String>,
    outcome: String,
}

thread_local! {
    static PANEL: RefCell<Panel> = RefCell::default();
}

/// Loads the user's choices, and returns the id of this Chrome profile.
pub(crate) async fn restore() -> Result<String> {
    let profile = LOCAL.get("profile").await?.unwrap_or_else(|| host::random_id()[..8].to_owned());
    LOCAL.set("profile", &profile).await?;
    PANEL.with_borrow_mut(|panel| panel.profile.clone_from(&profile));
    show_paused(LOCAL.get("paused").await?.unwrap_or_default());
    let denied = LOCAL.get("denied").await?.unwrap_or_default();
    PANEL.with_borrow_mut(|panel| panel.denied = denied);
    Ok(profile)
}

pub(crate) fn denied() -> HostList {
    PANEL.with_borrow(|panel| panel.denied.clone())
}

pub(crate) fn is_paused() -> bool {
    PANEL.with_borrow(|panel| panel.paused)
}

pub(crate) fn paused() -> Error {
    let hint = "Ask the user to switch Pause off in the extension's toolbar popup.";
    Error::new(Kind::Paused, "the user has paused browser-mcp", hint)
}

fn show_paused(paused: bool) {
    PANEL.with_borrow_mut(|panel| panel.paused = paused);
    host::notify("action.setBadgeText", json!([{ "text": if paused { "off" } else { "" } }]));
}

/// Notes a call's start, and returns the number to [`end`] it by.
pub(crate) fn begin(client: &str, tool: &str, arguments: &Value) -> u64 {
    let host = arguments["url"].as_str().and_then(|url| Some(link::parse(url).ok()?.host_str()?.to_owned()));
    PANEL.with_borrow_mut(|panel| {
        let number = panel.calls.front().map_or(0, |last| last.number + 1);
        let (client, tool, outcome) = (client.into(), tool.into(), "running".into());
        panel.calls.push_front(Entry { number, at: clock::now(), client, tool, host, outcome });
        panel.calls.truncate(RECENT_CALLS);
        number
    })
}

pub(crate) fn end(number: u64, failure: Option<Kind>) {
    PANEL.with_borrow_mut(|panel| {
        if let Some(entry) = panel.calls.iter_mut().find(|entry| entry.number == number) {
            entry.outcome = failure.map_or_else(|| "ok".into(), |kind| kind.to_string());
        }
    });
}

/// Pausing also ends the running calls and takes the debugger off every tab.
pub fn set_paused(on: bool) {
    show_paused(on);
    LOCAL.save("paused", &on);
    if on {
        call::sessions().iter().for_each(|session| session.stop_calls(&paused()));
        owners::tabs().iter().for_each(crate::driver::Tab::detach);
    }
}

/// Replaces the denied sites, or returns the entry that is no host. Running calls began under the
/// old list, so they end.
pub fn set_denied(list: &str) -> Option<String> {
    let denied = match HostList::parse(list) {
        Ok(denied) => denied,
        Err(entry) => return Some(entry),
    };
    LOCAL.save("denied", &denied);
    PANEL.with_borrow_mut(|panel| panel.denied = denied);
    let hint = "Look at the page before you repeat an action.";
    let reason = Error::new(Kind::Paused, "the user changed the list of denied sites", hint);
    call::sessions().iter().for_each(|session| session.stop_calls(&reason));
    None
}

/// What the popup shows, as JSON.
pub fn state() -> String {
    let client = |session: &std::rc::Rc<call::Session>| json!({"name": *session.client.borrow(), "port": session.relay.port});
    let mut state = PANEL.with_borrow(|panel| json!(panel));
    state["clients"] = call::sessions().iter().map(client).collect();
    state.to_string()
}
