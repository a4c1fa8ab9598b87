//! Finds the running relays in the list that they keep in the extension's folder.
//!
//! A relay cannot wake the worker, and each look at the list costs Chrome milliseconds. So looks are
//! rare, but for a while after a relay has gone, and a connected relay tells of a new one.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use futures_channel::oneshot;
use futures_util::FutureExt;

use super::Worker;
use super::bridge::read_own_file;
use crate::chrome::{clock, host, task};
use crate::wire::limits::DISCOVERY_MS;
use crate::wire::protocol::{PORTS_FILE, RelayAddress};

const SHORTEST_PAUSE_MS: u32 = 200;

#[derive(Default)]
pub struct Discovery {
    listed: RefCell<Vec<RelayAddress>>,
    /// The relays that have a connection or an attempt under way.
    tended: RefCell<HashSet<String>>,
    /// When a relay last went. Commands of a shell come one after another.
    hurried_at: Cell<f64>,
    /// Dropping it ends the pause.
    pause: Cell<Option<oneshot::Sender<()>>>,
}

impl Discovery {
    pub fn look_now(&self) {
        self.pause.take();
    }

    pub fn hurry(&self) {
        self.hurried_at.set(clock::now());
        self.look_now();
    }

    /// Whether the relay is still listed. If not, it is no longer tended.
    pub fn retains(&self, relay: &RelayAddress) -> bool {
        self.listed.borrow().contains(relay) || !self.tended.borrow_mut().remove(&relay.session)
    }
}

impl Worker {
    pub(super) async fn discover(self: Rc<Self>) {
        let Discovery { listed, tended, hurried_at, pause } = &self.discovery;
        loop {
            let (sender, interrupted) = oneshot::channel();
            pause.set(Some(sender));
            let mut unseen: Vec<RelayAddress> = read_own_file(PORTS_FILE).await.unwrap_or_default();
            listed.replace(unseen.clone());
            unseen.retain(|relay| tended.borrow_mut().insert(relay.session.clone()));
            // Only a relay that starts can have replaced our files.
            if !unseen.is_empty() && host::is_outdated().await == Ok(true) {
                return self.reload().await;
            }
            unseen.into_iter().for_each(|relay| task::spawn(self.clone().tend(relay)));
            let worker = self.clone();
            task::spawn(async move {
                worker
                    .driver
                    .sweep(clock::now(), |client| !worker.discovery.tended.borrow().contains(client))
                    .await;
            });
            let is_alone = self.driver.clients().is_empty();
            let ms = if is_alone { ((clock::now() - hurried_at.get()) / 4.0) as u32 } else { DISCOVERY_MS };
            clock::within(ms.clamp(SHORTEST_PAUSE_MS, DISCOVERY_MS), interrupted.map(drop)).await;
        }
    }
}
