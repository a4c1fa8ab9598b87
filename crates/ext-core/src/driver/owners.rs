//! Who holds which tab. The list is stored, so a restarted worker still closes what it opened.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::turns::Turn;
use super::{Driver, Purpose};
use crate::Result;
use crate::chrome::storage::Area;
use crate::chrome::{Cdp, Sent, TabId, Watched, clock, tabs};

const KEY: &str = "owners";
const OPENING_KEY: &str = "opening";
/// How long Chrome gets to close a tab before we go on without it.
const CLOSE_MS: u32 = 3_000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Holder {
    pub tab: TabId,
    pub client: String,
    pub purpose: Purpose,
    /// The call whose end releases the tab. A kept tab has none.
    pub call: Option<u64>,
    /// When a kept tab is released.
    pub idle_at: Option<f64>,
    /// The user's own tab, which is let go of and never closed.
    pub borrowed: bool,
}

struct Entry {
    holder: Holder,
    tab: Watched,
    is_leaving: bool,
    /// Its places under the limits on open tabs.
    turns: Vec<Turn>,
}

pub(super) struct Owners {
    entries: RefCell<Vec<Entry>>,
    driver: Weak<Driver>,
    opening: Cell<usize>,
}

/// Stands for a tab from before Chrome is asked for it until it is held.
pub(super) struct Opening(Rc<Owners>);

impl Drop for Opening {
    fn drop(&mut self) {
        let Self(owners) = self;
        owners.set_opening(owners.opening.get() - 1);
    }
}

impl Owners {
    pub fn new(driver: &Weak<Driver>) -> Rc<Self> {
        Rc::new(Self { entries: RefCell::default(), driver: driver.clone(), opening: Cell::new(0) })
    }

    pub async fn restore(self: &Rc<Self>) -> Result<()> {
        for holder in Area::Session.get::<Vec<Holder>>(KEY).await?.unwrap_or_default() {
            self.hold(holder).resume().await;
        }
        self.release(&|holder| holder.call.is_some()).await;
        self.close_strays().await
    }

    /// A worker that stopped while it opened tabs never learnt their ids. They are the newest blank ones.
    async fn close_strays(&self) -> Result<()> {
        let Some(count @ 1..) = Area::Session.get::<usize>(OPENING_KEY).await? else { return Ok(()) };
        let mut strays = tabs::query(json!({"active": false})).await?;
        strays.retain(|tab| tab.is_blank() && self.find(tab.id).is_none());
        strays.sort_by_key(|tab| -tab.id);
        join_all(strays.iter().take(count).map(|tab| clock::within(CLOSE_MS, tabs::close(tab.id)))).await;
        self.set_opening(0);
        Ok(())
    }

    pub fn begin_opening(self: &Rc<Self>) -> Opening {
        self.set_opening(self.opening.get() + 1);
        Opening(self.clone())
    }

    fn set_opening(&self, count: usize) {
        self.opening.set(count);
        Area::Session.save(OPENING_KEY, &count);
    }

    pub fn hold(&self, holder: Holder) -> Watched {
        let tab = Watched::new(holder.tab);
        self.entries.borrow_mut().push(Entry {
            holder,
            tab: tab.clone(),
            is_leaving: false,
            turns: Vec::new(),
        });
        self.store();
        tab
    }

    pub fn find(&self, tab: TabId) -> Option<(Holder, Watched)> {
        let entries = self.entries.borrow();
        let entry = entries.iter().find(|entry| entry.holder.tab == tab)?;
        Some((entry.holder.clone(), entry.tab.clone()))
    }

    pub fn all(&self) -> Vec<(Holder, Watched)> {
        self.entries.borrow().iter().map(|entry| (entry.holder.clone(), entry.tab.clone())).collect()
    }

    pub fn update(&self, tab: TabId, edit: impl FnOnce(&mut Holder)) {
        self.edit(tab, |entry| edit(&mut entry.holder));
        self.store();
    }

    /// The turns end when the tab has closed.
    pub fn set_turns(&self, tab: TabId, turns: Vec<Turn>) {
        turns.iter().for_each(Turn::outlive_call);
        self.edit(tab, |entry| entry.turns = turns);
    }

    fn edit(&self, tab: TabId, edit: impl FnOnce(&mut Entry)) {
        self.entries.borrow_mut().iter_mut().find(|entry| entry.holder.tab == tab).map(edit);
    }

    /// Closes the chosen tabs, or lets go of them where they are the user's. They are chosen at once.
    pub fn release(self: &Rc<Self>, chosen: &dyn Fn(&Holder) -> bool) -> impl Future<Output = ()> + use<> {
        let mut leaving = Vec::new();
        for entry in
            self.entries.borrow_mut().iter_mut().filter(|entry| !entry.is_leaving && chosen(&entry.holder))
        {
            entry.is_leaving = true;
            if entry.tab.is_wrecked() {
                // Whoever waits on the old state fails on waking.
                std::mem::replace(&mut entry.tab, Watched::new(entry.holder.tab)).wake();
            }
            entry.tab.update(|state| state.leaving = true);
            leaving.push((entry.tab.clone(), entry.holder.borrowed));
        }
        let owners = self.clone();
        async move {
            join_all(leaving.iter().map(|(tab, borrowed)| owners.dispose(tab, *borrowed))).await;
        }
    }

    async fn dispose(&self, tab: &Watched, borrowed: bool) {
        if borrowed {
            tab.detach();
        } else {
            if tab.state(|state| state.dialog.is_some()) {
                tab.post(Cdp::HandleDialog, json!({"accept": false}));
            }
            clock::within(CLOSE_MS, tabs::close(tab.id())).await;
        }
        tab.update(|state| state.closed = true);
        tabs::unwatch(tab.id());
        let held = self.find(tab.id());
        self.entries.borrow_mut().retain(|entry| entry.holder.tab != tab.id());
        self.store();
        if let Some((driver, (holder, tab))) = self.driver.upgrade().zip(held) {
            driver.let_go(holder, tab).await;
        }
    }

    /// Calls cannot fill the storage, so the list always has room.
    pub fn store(&self) -> Sent<()> {
        let holders: Vec<Holder> = self.all().into_iter().map(|(holder, _)| holder).collect();
        Area::Session.set_text(KEY, &json!(holders).to_string())
    }
}
