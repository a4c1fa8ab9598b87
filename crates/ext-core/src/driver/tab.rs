//! A tab in a call's hands: how it is come by, kept and let go of.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use futures_channel::oneshot;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::Call;
use super::owners::Holder;
use super::wait::Changed;
use crate::chrome::{TabId, TabInfo, Watched, clock, tabs, task};
use crate::{Error, Kind, Result};

/// How many tabs may be reading at once. Further calls wait for their turn.
const READING_TABS: usize = 32;
/// One client's burst leaves room for the others.
const READING_TABS_OF_CLIENT: usize = 16;
/// These may hold unsaved work, so none is closed to make room.
const WORK_TABS_OF_CLIENT: usize = 24;
/// A site's tab can be opened again, so past this the one that would end first is closed.
const KEPT_SITE_TABS_OF_CLIENT: usize = 12;

/// What a tab is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Reading one page. Nothing is downloaded.
    Read,
    /// As `Read`, for a site's adapter, which may act and may keep the tab.
    Site,
    /// Operating pages, in our own window. Downloads work.
    Work,
    /// Showing the user a page, or one of the user's own.
    User,
}

#[derive(Clone)]
pub struct Tab {
    watched: Watched,
    call: Call,
    pub(super) changed: Rc<Cell<Changed>>,
}

impl Deref for Tab {
    type Target = Watched;

    fn deref(&self) -> &Watched {
        &self.watched
    }
}

impl Call {
    /// Opens an inactive tab for `url`, and leaves it blank for what must be set up before the page
    /// comes. It closes when the call ends, unless it is kept.
    pub(super) async fn blank_for(&self, url: &Url, purpose: Purpose) -> Result<Tab> {
        self.admitted(url, self.create(purpose)).await
    }

    pub(super) async fn create(&self, purpose: Purpose) -> Result<Tab> {
        self.make_room(purpose).await?;
        let mut turns = Vec::new();
        if matches!(purpose, Purpose::Read | Purpose::Site) {
            let own = format!("tabs/{}", self.client_id());
            for (line, room) in [(own, READING_TABS_OF_CLIENT), ("tabs".into(), READING_TABS)] {
                turns.push(self.driver.turns.take(line, room, self.serial).await);
            }
        }
        let ready = (purpose == Purpose::Read).then(|| self.find_kept(self.take_ready()?)).flatten();
        let tab = match ready {
            Some(tab) => tab,
            None => self.open_new(purpose).await?,
        };
        self.driver.owners.set_turns(tab.id(), turns);
        Ok(tab)
    }

    async fn make_room(&self, purpose: Purpose) -> Result<()> {
        let held = self.driver.owners.all().into_iter().map(|(holder, _)| holder);
        let is_alike = |holder: &Holder| holder.client == self.client_id() && holder.purpose == purpose;
        let kept: Vec<_> =
            held.filter(is_alike).filter_map(|holder| Some((holder.idle_at? as u64, holder.tab))).collect();
        match (purpose, kept.iter().min()) {
            (Purpose::Work, _) if kept.len() >= WORK_TABS_OF_CLIENT => Err(Error::new(
                Kind::TooLarge,
                format!("this client has {} tabs open, and the limit is {WORK_TABS_OF_CLIENT}", kept.len()),
                "Close some with the close_tab step of browser_steps.",
            )),
            (Purpose::Site, Some((_, oldest))) if kept.len() >= KEPT_SITE_TABS_OF_CLIENT => {
                self.driver.owners.release(&|holder| holder.tab == *oldest).await;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn open_new(&self, purpose: Purpose) -> Result<Tab> {
        let unheld = self.driver.owners.begin_opening();
        let opening = if purpose == Purpose::Work { tabs::open_for_work() } else { tabs::open() };
        let ((sender, opened), call) = (oneshot::channel(), self.clone());
        // This goes on even if the call is cancelled, so that the tab is found and closed.
        task::spawn(async move {
            let tab = opening.await.map(|id| call.hold(id, purpose, false));
            drop(unheld);
            match tab {
                Ok(tab) if !call.is_running() => tab.close().await,
                tab => drop(sender.send(tab)),
            }
        });
        opened.await.map_err(Error::internal)?
    }

    pub(super) fn hold(&self, tab: TabId, purpose: Purpose, borrowed: bool) -> Tab {
        let client = self.client_id().into();
        let holder = Holder { tab, client, purpose, call: Some(self.serial), idle_at: None, borrowed };
        Tab { watched: self.driver.owners.hold(holder), call: self.clone(), changed: Rc::default() }
    }

    /// Takes up one of the user's tabs, which is never closed, or a tab that this client has kept.
    pub async fn borrow(&self, id: TabId) -> Result<Tab> {
        let unknown = || Error::invalid(format!("there is no tab {id}"), "List the tabs again.");
        Tab::borrow(self, &TabInfo::get(id).await.ok_or_else(unknown)?).await
    }

    pub(super) fn find_kept(&self, id: TabId) -> Option<Tab> {
        let (holder, watched) = self.driver.owners.find(id)?;
        let is_usable = !watched.is_wrecked() && !watched.state(|state| state.leaving);
        (holder.client == self.client_id() && is_usable).then(|| Tab {
            watched,
            call: self.clone(),
            changed: Rc::default(),
        })
    }
}

impl Tab {
    pub fn call(&self) -> &Call {
        &self.call
    }

    pub(super) fn keep_for(&self, idle_ms: u32) {
        self.call.driver.owners.set_turns(self.id(), Vec::new());
        self.call.driver.owners.update(self.id(), |holder| {
            (holder.call, holder.idle_at) = (None, Some(clock::now() + f64::from(idle_ms)))
        });
    }

    /// Closes the tab now, or lets go of it if it is the user's.
    pub async fn close(&self) {
        self.call.driver.owners.release(&|holder| holder.tab == self.id()).await;
    }

    /// Lets go of the tab and leaves it open, as an ordinary one of the user's.
    pub async fn leave_to_user(&self) {
        self.call.driver.owners.update(self.id(), |holder| holder.borrowed = true);
        tabs::update(self.id(), json!({"muted": false}));
        self.close().await;
    }
}
