//! Whose a download is. One that an action began is kept and reported, any other of our tabs' is
//! discarded, and the user's own are left alone.

use std::rc::Rc;

use serde_json::json;
use url::Url;

use super::owners::Holder;
use super::{Call, Driver, Tab};
use crate::base::text::cut;
use crate::chrome::downloads::{self, Download, DownloadId};
use crate::chrome::scripting::{self, Destination};
use crate::chrome::state::TOP_FRAME;
use crate::chrome::{TabState, Watched, clock, tabs, task};

/// How long after its sign a download may begin.
const SIGN_MS: f64 = 5_000.0;
/// How long a call waits for a download of which it has seen a sign.
const BEGIN_MS: u32 = 1_500;
/// How long Chrome may take from a script's click to the download.
const LAG_MS: f64 = 500.0;
/// How long the debugger's word may trail the download.
const ANNOUNCE_MS: u32 = 100;
/// A `data:` address holds the whole file, and Chrome cuts it short.
const COMPARED_CHARS: usize = 200;

#[derive(Debug, PartialEq)]
enum Claim {
    Sure,
    /// The tab shows the origin that it came from, but so may one of the user's.
    SameOrigin(url::Origin),
    None,
}

/// Without the debugger, nothing announces a download that a script begins.
fn claim(state: &TabState, takes_bytes: bool, download: &Download) -> Claim {
    let is_it = |url: &str| {
        [&download.url, &download.final_url]
            .iter()
            .any(|own| cut(own, COMPARED_CHARS) == cut(url, COMPARED_CHARS))
    };
    if state.downloads.expected.iter().any(|(url, at)| is_it(url) && download.began_at - at < SIGN_MS) {
        return Claim::Sure;
    }
    let origins = [&download.url, &download.referrer]
        .into_iter()
        .filter_map(|url| Some(Url::parse(url).ok()?.origin()));
    let origin =
        origins.into_iter().find(|origin| state.frames.values().any(|shown| shown.origin() == *origin));
    let (from, to) = state.downloads.unguarded;
    let is_unguarded = (from - LAG_MS..to + LAG_MS).contains(&download.began_at);
    match origin {
        Some(_) if state.acting.is_some() && !state.attached => Claim::Sure,
        _ if !takes_bytes => Claim::None,
        _ if is_unguarded && (origin.is_some() || download.url.starts_with("data:")) => Claim::Sure,
        Some(origin) => Claim::SameOrigin(origin),
        None => Claim::None,
    }
}

impl Driver {
    /// Chrome gives the file no name until this has ended.
    pub async fn on_download(self: Rc<Self>, download: Download) {
        let mut owner = self.owner_of(&download).await;
        if owner.is_none() && self.owners.all().iter().any(|(holder, _)| !holder.borrowed) {
            clock::sleep(ANNOUNCE_MS).await;
            owner = self.owner_of(&download).await;
        }
        let Some((holder, tab)) = owner else { return };
        if tab.state(|state| download.began_at < state.downloads.kept_until) {
            self.downloads.borrow_mut().push((holder.client, download.id));
        } else if !holder.borrowed {
            drop(downloads::discard(download.id).await);
        }
        tab.update(|state| {
            state.downloads.expected.retain(|(url, _)| {
                ![&download.url, &download.final_url]
                    .iter()
                    .any(|own| cut(own, COMPARED_CHARS) == cut(url, COMPARED_CHARS))
            });
            state.downloads.begun = Some(download);
        });
    }

    async fn owner_of(&self, download: &Download) -> Option<(Holder, Watched)> {
        let held = self.held_lately();
        let claims: Vec<Claim> = held
            .iter()
            .map(|(holder, tab)| tab.state(|state| claim(state, holder.takes_bytes(), download)))
            .collect();
        if let Some(sure) = claims.iter().position(|claim| *claim == Claim::Sure) {
            return Some(held[sure].clone());
        }
        let (at, origin) = claims.iter().enumerate().find_map(|(at, claim)| match claim {
            Claim::SameOrigin(origin) => Some((at, origin)),
            _ => None,
        })?;
        let is_reading = |id| held.iter().any(|(holder, _)| holder.tab == id && holder.takes_bytes());
        let open = tabs::query(json!({})).await.ok()?;
        let is_shared = open
            .iter()
            .any(|tab| !is_reading(tab.id) && Url::parse(&tab.url).is_ok_and(|url| url.origin() == *origin));
        // Once our tab is closed, the user may be saving what we have just named.
        (!is_shared && !held[at].1.state(|state| state.closed)).then(|| held[at].clone())
    }
}

/// Keeps the new document of a tab that only reads from starting downloads.
pub(super) fn forbid(tab: &Watched) {
    tab.update(|state| state.downloads.unguarded = (clock::now(), f64::INFINITY));
    let top = Destination::Frame { tab_id: tab.id(), frame_ids: [TOP_FRAME] };
    let (tab, injected) = (tab.clone(), scripting::inject(&top, &["page/no-downloads.js"]));
    task::spawn(async move {
        clock::within(SIGN_MS as u32, injected).await;
        tab.update(|state| state.downloads.unguarded.1 = clock::now());
    });
}

impl Call {
    /// The downloads that this client's actions have begun since the last time.
    pub fn take_downloads(&self) -> Vec<DownloadId> {
        let mut all = self.driver.downloads.borrow_mut();
        all.extract_if(.., |(client, _)| client == self.client_id()).map(|(_, id)| id).collect()
    }

    pub fn has_downloads(&self) -> bool {
        self.driver.downloads.borrow().iter().any(|(client, _)| client == self.client_id())
    }
}

impl Tab {
    /// Waits until the downloads of which there is a sign have begun. The tab may have closed.
    pub async fn await_downloads(&self) {
        let since = clock::now() - f64::from(BEGIN_MS);
        let is_clear =
            |state: &TabState| state.downloads.expected.iter().all(|(_, at)| *at < since).then_some(());
        clock::within(BEGIN_MS, self.when(is_clear)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim_of(url: &str, began_at: f64, takes_bytes: bool) -> Claim {
        let mut state = TabState::default();
        state.frames.insert(TOP_FRAME, "https://a.example/".parse().unwrap());
        state.downloads.expected.push(("https://cdn.example/a.zip".into(), 10_000.0));
        state.downloads.unguarded = (10_000.0, 10_100.0);
        claim(&state, takes_bytes, &Download { url: url.into(), began_at, ..Download::default() })
    }

    #[test]
    fn an_expected_address_is_ours_for_a_moment() {
        assert_eq!(claim_of("https://cdn.example/a.zip", 10_050.0, false), Claim::Sure);
        assert_eq!(claim_of("https://cdn.example/a.zip", 30_000.0, false), Claim::None);
        assert_eq!(claim_of("https://cdn.example/b.zip", 10_050.0, true), Claim::None);
    }

    #[test]
    fn a_script_s_download_is_ours_only_while_we_could_not_stop_it() {
        for url in ["blob:https://a.example/1", "data:text/plain,x"] {
            assert_eq!(claim_of(url, 10_050.0, true), Claim::Sure);
            assert_eq!(claim_of(url, 10_050.0, false), Claim::None);
        }
        assert!(matches!(claim_of("blob:https://a.example/1", 12_000.0, true), Claim::SameOrigin(_)));
        assert_eq!(claim_of("data:text/plain,x", 12_000.0, true), Claim::None);
        assert_eq!(claim_of("blob:https://b.example/1", 10_050.0, true), Claim::None);
    }
}
