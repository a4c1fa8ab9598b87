//! What one relay's page calls remember. It is stored, so that ids outlive the worker.

use std::cell::RefCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::ids::Ids;
use super::view::Listing;
use crate::Result;
use crate::chrome::storage::SESSION;
use crate::driver::{Screenshot, TabId};

#[derive(Default, Serialize, Deserialize)]
pub struct Desk {
    /// The relay's tabs. The last is the current one.
    pub tabs: Vec<TabId>,
    /// The address of the latest snapshot, for opening it again if its tab is lost.
    pub last_url: Option<String>,
    /// Viewport pixels per pixel of the latest screenshot, and that screenshot's size.
    pub picture: Option<(f64, u32, u32)>,
    #[serde(skip)]
    pub ids: Ids,
    /// The document and lines of the latest viewport snapshot, for telling what has changed.
    #[serde(skip)]
    pub last_lines: Option<(String, Vec<String>)>,
    #[serde(skip)]
    pub last_screenshot: Option<Screenshot>,
    #[serde(skip)]
    pub listing: Option<Listing>,
}

thread_local! {
    static DESKS: RefCell<HashMap<String, Desk>> = RefCell::default();
}

fn keys(session: &str) -> [String; 2] {
    ["desk", "ids"].map(|part| format!("{part}:{session}"))
}

impl Desk {
    pub async fn load(session: &str) -> Result<Self> {
        if let Some(desk) = DESKS.with_borrow_mut(|desks| desks.remove(session)) {
            return Ok(desk);
        }
        let [desk, ids] = keys(session);
        Ok(Self {
            ids: SESSION.get(&ids).await?.unwrap_or_default(),
            ..SESSION.get(&desk).await?.unwrap_or_default()
        })
    }

    pub fn store(mut self, session: &str) {
        let [desk, ids] = keys(session);
        SESSION.save(&desk, &self);
        if self.ids.take_changed() {
            SESSION.save(&ids, &self.ids);
        }
        DESKS.with_borrow_mut(|desks| desks.insert(session.into(), self));
    }

    pub fn make_current(&mut self, tab: TabId) {
        self.tabs.retain(|other| *other != tab);
        self.tabs.push(tab);
    }

    pub fn drop_tab(&mut self, tab: TabId) {
        self.tabs.retain(|other| *other != tab);
        self.ids.keep_documents(tab, &[]);
    }
}

pub fn forget_session(session: &str) {
    DESKS.with_borrow_mut(|desks| desks.remove(session));
    keys(session).iter().for_each(|key| SESSION.remove(key));
}
