//! What the toolbar popup shows and sets: clients, recent calls, the Pause switch and denied sites.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use serde::Serialize;
use serde_json::{Value, json};

use super::Worker;
use crate::base::link;
use crate::base::policy::HostList;
use crate::chrome::storage::Area;
use crate::chrome::{clock, host};
use crate::driver::Millis;
use crate::sites::budget::Usage;
use crate::{Error, Kind, Result};

const RECENT_CALLS: usize = 20;

#[derive(Default)]
pub struct Panel {
    paused: Cell<bool>,
    /// Newest first.
    calls: RefCell<VecDeque<Entry>>,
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

/// The id of this Chrome profile.
pub async fn profile() -> Result<String> {
    let profile = Area::Local.get("profile").await?.unwrap_or_else(|| host::random_id()[..8].to_owned());
    Area::Local.set("profile", &profile).await?;
    Ok(profile)
}

pub async fn stored_denied() -> Result<HostList> {
    Ok(Area::Local.get("denied").await?.unwrap_or_default())
}

pub fn paused() -> Error {
    let hint = "Ask the user to switch Pause off in the extension's toolbar popup.";
    Error::new(Kind::Paused, "the user has paused browser-mcp", hint)
}

impl Panel {
    pub async fn restore() -> Result<Self> {
        let panel = Self::default();
        panel.show_paused(Area::Local.get("paused").await?.unwrap_or_default());
        Ok(panel)
    }

    pub fn is_paused(&self) -> bool {
        self.paused.get()
    }

    fn show_paused(&self, paused: bool) {
        self.paused.set(paused);
        host::show_badge(if paused { "off" } else { "" });
    }

    /// Notes a call's start, and returns the number to [`Self::end`] it by.
    pub fn begin(&self, client: &str, tool: &str, arguments: &Value) -> u64 {
        let host =
            arguments["url"].as_str().and_then(|url| Some(link::parse(url).ok()?.host_str()?.to_owned()));
        let mut calls = self.calls.borrow_mut();
        let number = calls.front().map_or(0, |last| last.number + 1);
        let (client, tool, outcome) = (client.into(), tool.into(), "running".into());
        calls.push_front(Entry { number, at: clock::now(), client, tool, host, outcome });
        calls.truncate(RECENT_CALLS);
        number
    }

    pub fn end(&self, number: u64, failure: Option<Kind>) {
        if let Some(entry) = self.calls.borrow_mut().iter_mut().find(|entry| entry.number == number) {
            entry.outcome = failure.map_or_else(|| "ok".into(), |kind| kind.to_string());
        }
    }
}

impl Worker {
    /// Pausing also ends the running calls and takes the debugger off every tab.
    pub(super) fn set_paused(&self, on: bool) {
        self.panel.show_paused(on);
        Area::Local.save("paused", &on);
        if on {
            self.driver.halt(&paused());
        }
    }

    /// The error is the entry that is no host.
    pub(super) fn set_denied(&self, list: &str) -> Result<(), String> {
        let denied = HostList::parse(list)?;
        Area::Local.save("denied", &denied);
        self.driver.set_denied(denied);
        Ok(())
    }

    /// What the popup shows.
    pub(super) async fn panel_state(&self) -> Value {
        let usage = self.driver.installed::<Usage>().await;
        let budgets = usage.map(|usage| usage.standings(clock::now() as Millis)).unwrap_or_default();
        let clients = self.driver.clients();
        json!({
            "profile": self.identity.profile,
            "paused": self.panel.paused,
            "denied": self.driver.denied(),
            "calls": self.panel.calls,
            "budgets": budgets,
            "clients": Value::from_iter(clients.iter().map(|client| json!({"name": client.name, "port": client.port}))),
        })
    }
}
