//! Who holds which tab. The list is stored, so a restarted worker still closes what it opened.

use std::cell::RefCell;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::Tab;
use super::tab::TabId;
use crate::Result;
use crate::chrome::clock;
use crate::chrome::storage::SESSION;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Owner {
    pub tab: TabId,
    pub session: String,
    /// The call whose end releases the tab. A kept tab has none.
    pub call: Option<u64>,
    /// When a kept tab is released.
    pub idle_at: Option<f64>,
    /// The user's own tab, which is let go of and never closed.
    pub borrowed: bool,
}

impl Owner {
    pub fn is_idle(&self) -> bool {
        self.idle_at.is_some_and(|at| at < clock::now())
    }
}

thread_local! {
    static HELD: RefCell<Vec<(Owner, Tab)>> = RefCell::default();
}

/// Takes up the kept tabs of the previous worker. The tabs of its calls are closed.
pub(crate) async fn restore() -> Result<()> {
    for owner in SESSION.get::<Vec<Owner>>("owners").await?.unwrap_or_default() {
        hold(owner).resume().await;
    }
    release(|owner| owner.call.is_some()).await;
    Ok(())
}

pub(crate) fn hold(owner: Owner) -> Tab {
    let tab = Tab::watch(owner.tab);
    change(|held| held.push((owner, tab.clone())));
    tab
}

pub(crate) fn find(tab: TabId) -> Option<(Owner, Tab)> {
    HELD.with_borrow(|held| held.iter().find(|(owner, _)| owner.tab == tab).cloned())
}

pub(crate) fn tabs() -> Vec<Tab> {
    HELD.with_borrow(|held| held.iter().map(|(_, tab)| tab.clone()).collect())
}

pub(crate) fn update(tab: TabId, edit: impl FnOnce(&mut Owner)) {
    change(|held| held.iter_mut().find(|(owner, _)| owner.tab == tab).map(|(owner, _)| edit(owner)));
}

/// Closes the chosen tabs, or lets go of them where they are the user's. They are chosen at once.
pub(crate) fn release<F: Fn(&Owner) -> bool>(chosen: F) -> impl Future<Output = ()> {
    let leaving: Vec<(Owner, Tab)> =
        HELD.with_borrow(|held| held.iter().filter(|(owner, _)| chosen(owner)).cloned().collect());
    let leaving: Vec<_> = leaving
        .into_iter()
        .filter(|(_, tab)| !tab.update(|state| std::mem::replace(&mut state.leaving, true)))
        .collect();
    async move {
        join_all(leaving.iter().map(|(owner, tab)| async {
            tab.dispose(!owner.borrowed).await;
            change(|held| held.retain(|(other, _)| other.tab != owner.tab));
        }))
        .await;
    }
}

fn change<T>(edit: impl FnOnce(&mut Vec<(Owner, Tab)>) -> T) -> T {
    HELD.with_borrow_mut(|held| {
        let result = edit(held);
        SESSION.save("owners", &held.iter().map(|(owner, _)| owner).collect::<Vec<_>>());
        result
    })
}
