//! A blank tab that waits for a client's next read, since opening one is a quarter of a read's time.

use url::Url;

use super::owners::Holder;
use super::{Call, Driver, Purpose};
use crate::chrome::{TabId, Watched, clock, tabs, task};

/// It closes when no read has come for this long.
const READY_MS: f64 = 15_000.0;
/// Ending one renderer and starting another take every core of a small machine, so the reply leaves first.
const HEAD_START_MS: u32 = 10;

/// What a client has done towards its next read.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Readiness {
    /// A command of the shell reads once and exits, so a first read prepares nothing.
    #[default]
    NeverRead,
    None,
    Opening,
    Ready(TabId),
}

fn is_fresh(tab: &Watched) -> bool {
    !tab.is_wrecked()
        && tab.state(|state| state.commits == 0 && !state.navigating && !state.closed && !state.leaving)
}

impl Call {
    /// Makes the ready tab this call's own, if there is one.
    pub(super) fn take_ready(&self) -> Option<TabId> {
        let id = self.ready_tab()?;
        self.client.readiness.set(Readiness::None);
        self.driver.owners.update(id, |holder| (holder.call, holder.idle_at) = (Some(self.serial), None));
        Some(id)
    }

    fn ready_tab(&self) -> Option<TabId> {
        let Readiness::Ready(id) = self.client.readiness.get() else { return None };
        self.driver.owners.find(id).filter(|(_, tab)| is_fresh(tab)).map(|_| id)
    }

    /// Ends a read whose tab showed `last`. The reply waits neither for `closing` nor for the next tab.
    pub(super) fn pass_to_next_read(&self, closing: impl Future<Output = ()> + 'static, last: Option<Url>) {
        let readiness = &self.client.readiness;
        let opens = match readiness.get() {
            Readiness::NeverRead => {
                readiness.set(Readiness::None);
                false
            }
            Readiness::Opening => false,
            _ => self.ready_tab().is_none(),
        };
        if opens {
            readiness.set(Readiness::Opening);
        }
        let call = self.clone();
        task::spawn(async move {
            clock::sleep(HEAD_START_MS).await;
            task::spawn(closing);
            if opens {
                call.open_ready(last).await;
            }
        });
    }

    /// The tab gets the rules of the site just read, so that a further page of that site need not
    /// wait for Chrome to take up new ones.
    async fn open_ready(&self, last: Option<Url>) {
        let Self { driver, client, .. } = self;
        let unheld = driver.owners.begin_opening();
        let Ok(tab) = tabs::open().await else { return client.readiness.set(Readiness::None) };
        let (purpose, idle_at) = (Purpose::Read, Some(clock::now() + READY_MS));
        let holder = Holder { tab, client: client.id.clone(), purpose, call: None, idle_at, borrowed: false };
        driver.owners.hold(holder).update(|state| state.likely = last);
        drop(unheld);
        client.readiness.set(Readiness::Ready(tab));
        drop(driver.enforce().await);
    }
}

impl Driver {
    /// A ready tab that the user sends somewhere is theirs.
    pub(super) fn cede_if_used(&self, tab: &Watched) {
        let is_ready =
            self.clients().iter().any(|client| client.readiness.get() == Readiness::Ready(tab.id()));
        if is_ready && !is_fresh(tab) {
            self.owners.update(tab.id(), |holder| holder.borrowed = true);
            task::spawn(self.owners.release(&|holder| holder.tab == tab.id()));
        }
    }
}
