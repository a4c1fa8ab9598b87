//! All that calls share: the clients, the tabs that they hold, and their state.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::Value;

use super::asking::Requests;
use super::gate::Gate;
use super::owners::Owners;
use super::store::{ChromeStorage, Store};
use super::turns::Turns;
use super::{Client, downloads};
use crate::base::policy::{HostList, Policy};
use crate::chrome::downloads::DownloadId;
use crate::chrome::events::{self, News};
use crate::chrome::state::TOP_FRAME;
use crate::chrome::{TabId, scripting, tabs, task};
use crate::{Error, Kind, Result};

pub struct Driver {
    pub(super) owners: Rc<Owners>,
    pub(super) store: Rc<Store>,
    pub(super) turns: Turns,
    pub(super) gate: Gate,
    pub(super) requests: Requests,
    /// The downloads that actions have begun, each with its client, until a reply takes them up.
    pub(super) downloads: RefCell<Vec<(String, DownloadId)>>,
    clients: RefCell<Vec<Rc<Client>>>,
    /// The sites that the user has denied in the popup. They hold for every client.
    denied: RefCell<HostList>,
    /// How many calls have begun.
    pub(super) calls: Cell<u64>,
}

impl Driver {
    /// Takes up what the previous worker left.
    pub async fn restore(denied: HostList) -> Result<Rc<Self>> {
        let turns = Turns::default();
        let store = Store::new(ChromeStorage, turns.clone());
        store.restore().await?;
        let (gate, downloads, clients, calls) = Default::default();
        let (denied, requests) = (denied.into(), Requests::default());
        requests.restore().await?;
        Ok(Rc::new_cyclic(|this| Self {
            owners: Owners::new(this),
            store,
            turns,
            gate,
            requests,
            downloads,
            clients,
            denied,
            calls,
        }))
    }

    /// Takes up the kept tabs of the previous worker. The tabs of its calls are closed.
    pub async fn restore_tabs(&self) -> Result<()> {
        self.owners.restore().await
    }

    /// State that all clients share, for the popup to show.
    pub async fn installed<T: super::Stored>(&self) -> Result<super::Held<T>> {
        self.store.hold(super::Owner::Installation, "", "", 0).await
    }

    pub fn clients(&self) -> Vec<Rc<Client>> {
        self.clients.borrow().clone()
    }

    pub fn enter(self: &Rc<Self>, client: &Rc<Client>) {
        self.clients.borrow_mut().push(client.clone());
        self.enforce_after(0);
    }

    /// The client's tabs and state stay, since it may connect again.
    pub fn leave(&self, client: &Rc<Client>) {
        self.clients.borrow_mut().retain(|other| !Rc::ptr_eq(other, client));
        client.stop_calls(&super::client::cancelled());
    }

    /// Releases the tabs and the state that have been idle for too long, or whose client is gone.
    pub async fn sweep(&self, now: f64, is_gone: impl Fn(&str) -> bool) {
        self.store.sweep(now, &is_gone);
        self.requests.sweep(now, &is_gone);
        self.owners
            .release(&|holder| holder.idle_at.is_some_and(|at| at < now) || is_gone(&holder.client))
            .await;
    }

    /// Ends every running call with `reason`, and takes the debugger off every tab.
    pub fn halt(&self, reason: &Error) {
        self.clients().iter().for_each(|client| client.stop_all(reason));
        self.owners.all().iter().for_each(|(_, tab)| tab.detach());
    }

    /// A client's policy as it is now, with the popup's denied sites.
    pub fn policy(&self, client: &Client) -> Policy {
        let mut policy = client.settings.borrow().policy.clone();
        policy.denied.extend(&self.denied.borrow());
        policy
    }

    pub fn denied(&self) -> HostList {
        self.denied.borrow().clone()
    }

    pub fn set_denied(self: &Rc<Self>, denied: HostList) {
        self.denied.replace(denied);
        self.policy_changed(&self.clients());
    }

    pub fn set_policy(self: &Rc<Self>, client: &Rc<Client>, policy: Policy) {
        client.settings.borrow_mut().policy = policy;
        self.policy_changed(std::slice::from_ref(client));
    }

    /// Running calls began under the old lists, so they end.
    fn policy_changed(self: &Rc<Self>, clients: &[Rc<Client>]) {
        let hint = "Look at the page before you repeat an action.";
        let reason = Error::new(Kind::Paused, "the user changed the list of denied sites", hint);
        clients.iter().for_each(|client| client.stop_all(&reason));
        self.enforce_after(0);
    }

    /// A panic here costs the tab that the event was for, and nothing else.
    pub fn on_tab_event(self: &Rc<Self>, id: TabId, name: &str, details: Value) {
        if let Some(step) = name.strip_prefix("stranger.") {
            return self.make_way(
                id,
                details.as_str().filter(|_| step == "blocked").and_then(|url| url.parse().ok()),
            );
        }
        // A service worker's request has no tab, and may be for any.
        if id < 0 {
            return self
                .owners
                .all()
                .iter()
                .for_each(|(holder, _)| self.on_tab_event(holder.tab, name, details.clone()));
        }
        let Some((holder, tab)) = self.owners.find(id) else { return };
        let is_lost = task::attempt(|| match events::apply(&tab, name, details) {
            Some(News::Opened(popup)) => {
                self.adopt_popup(&tab, popup);
                false
            }
            Some(News::Committed { frame, is_file }) => {
                if is_file && holder.takes_bytes() {
                    scripting::hide_text(id, frame);
                }
                if frame == TOP_FRAME {
                    holder.takes_bytes().then(|| downloads::forbid(&tab));
                    self.enforce_after(0);
                }
                false
            }
            Some(News::Lost { successor }) => {
                successor.filter(|_| !holder.borrowed).map(tabs::close);
                true
            }
            None => false,
        });
        if is_lost.unwrap_or(true) {
            task::spawn(self.owners.release(&|holder| holder.tab == id));
        } else {
            self.cede_if_used(&tab);
        }
    }
}
