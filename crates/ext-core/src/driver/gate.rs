//! The address gate. Chrome's rules stop a refused request before it is sent, and every verb checks
//! where a tab has been before it hands anything on.

use std::cell::{Cell, RefCell};
use std::net::IpAddr;
use std::rc::Rc;

use futures_util::future::{join_all, try_join};
use futures_util::lock::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::Url;

use super::navigation::{broke_off, load_error};
use super::owners::Holder;
use super::rules::{Guard, rules};
use super::{Call, Driver, Purpose, Tab};
use crate::base::policy::{self, Policy, Verdict, host_of};
use crate::chrome::scripting::{self, ListedFrame};
use crate::chrome::state::{FrameId, TOP_FRAME};
use crate::chrome::{TabId, TabState, Watched, clock, tabs, task};
use crate::page::look::{Script, looks};
use crate::wire::protocol::Question;
use crate::{Error, Kind, Result};

/// How long a tab that is let go of is remembered, for the events that trail it.
const TRAIL_MS: f64 = 5_000.0;

#[derive(Default)]
pub(super) struct Gate {
    /// The rules that Chrome has, where that is known.
    installed: Mutex<Option<Vec<Value>>>,
    /// The guards behind those.
    guards: RefCell<Vec<Guard>>,
    departed: RefCell<Vec<(f64, Holder, Watched)>>,
    /// Another extension may block the same tab, which must not be loaded again and again.
    repaired: Cell<TabId>,
}

#[derive(Deserialize)]
struct Drawn {
    slots: Vec<IgnoredAny>,
}

looks! { in Script::READING;
    struct DrawnFrames { has_frames: bool } = describeDocument -> Drawn;
}

impl Holder {
    pub(super) fn takes_bytes(&self) -> bool {
        matches!(self.purpose, Purpose::Read | Purpose::Site) && !self.borrowed
    }

    /// The user's own tab is under the policy only while an action of ours runs in it.
    fn guard(&self, state: &TabState, policy: Policy, now: f64) -> Option<Guard> {
        let is_busy = state.acting.is_some() || (!self.borrowed && now < state.busy_until);
        let may_open_popups = state.acting.is_some() || (is_busy && self.purpose == Purpose::Work);
        let shown = state.frames.iter().filter(|(frame, _)| may_open_popups || **frame == TOP_FRAME);
        let next = state.awaited.as_ref().or(state.likely.as_ref());
        let hosts = shown.map(|(_, url)| url).chain(next).filter(|url| url.scheme().starts_with("http"));
        let busy_on =
            hosts.filter(|_| is_busy || self.takes_bytes()).map(|url| host_of(url).into()).collect();
        let guard = Guard {
            tab: self.tab,
            policy,
            takes_bytes: self.takes_bytes(),
            busy_on,
            may_open_popups,
            is_loading: state.awaited.is_some(),
        };
        (!state.closed && (is_busy || !self.borrowed)).then_some(guard)
    }
}

impl Driver {
    /// Brings Chrome's rules in line with the tabs that we hold and their clients' policies.
    pub(super) async fn enforce(&self) -> Result<()> {
        let mut installed = self.gate.installed.lock().await;
        let is_busy = self.guards().iter().any(|guard| !guard.busy_on.is_empty());
        let open = if is_busy { tabs::query(json!({})).await? } else { Vec::new() };
        let host = |url: &str| url.parse().map_or_else(|_| String::new(), |url| host_of(&url).into());
        let open: Vec<_> = open.iter().map(|tab| (tab.id, host(&tab.url))).collect();
        let (extension, mut guards) = (tabs::extension_id().await?, self.guards());
        if !is_busy {
            // Whoever has made a tab busy meanwhile is next in line, and will list the others.
            guards.iter_mut().for_each(|guard| guard.busy_on.clear());
        }
        let wanted = rules(&guards, &open, &extension);
        self.gate.guards.replace(guards);
        if installed.take().as_ref() != Some(&wanted) {
            tabs::set_rules(&wanted).await?;
        }
        *installed = Some(wanted);
        Ok(())
    }

    /// As [`Self::enforce`], in the background.
    pub(super) fn enforce_after(self: &Rc<Self>, ms: u32) {
        let driver = self.clone();
        task::spawn(async move {
            if ms > 0 {
                clock::sleep(ms).await;
            }
            drop(driver.enforce().await);
        });
    }

    fn guards(&self) -> Vec<Guard> {
        let (clients, now) = (self.clients(), clock::now());
        let guard = |(holder, tab): (Holder, Watched)| {
            let client = clients.iter().find(|client| client.id == holder.client);
            let policy = client.map_or_else(
                || Policy { denied: self.denied(), ..Policy::default() },
                |client| self.policy(client),
            );
            (!tab.is_wrecked()).then(|| tab.state(|state| holder.guard(state, policy, now)))?
        };
        self.owners.all().into_iter().filter_map(guard).collect()
    }

    /// Lifts the rules of a tab that we no longer hold.
    pub(super) async fn let_go(self: &Rc<Self>, holder: Holder, tab: Watched) {
        let is_open = holder.borrowed;
        self.gate.departed.borrow_mut().push((clock::now(), holder, tab));
        drop(self.held_lately());
        if is_open { drop(self.enforce().await) } else { self.enforce_after(0) }
    }

    /// The tabs that we hold, or did a moment ago.
    pub(super) fn held_lately(&self) -> Vec<(Holder, Watched)> {
        let mut departed = self.gate.departed.borrow_mut();
        departed.retain(|(at, ..)| clock::now() - at < TRAIL_MS);
        let all = self
            .owners
            .all()
            .into_iter()
            .chain(departed.iter().map(|(_, holder, tab)| (holder.clone(), tab.clone())));
        all.filter(|(_, tab)| !tab.is_wrecked()).collect()
    }

    /// A tab of the user's has navigated, or was `blocked` on its way to an address. The rules that
    /// name no tab make way for it, and if one of them struck a tab that the user opened, it loads again.
    pub(super) fn make_way(self: &Rc<Self>, id: TabId, blocked: Option<Url>) {
        let strikes = |url: &Url| {
            self.gate
                .guards
                .borrow()
                .iter()
                .any(|guard| guard.may_open_popups && guard.policy.check(url).is_err())
        };
        let was_ours = self.held_lately().iter().any(|(holder, _)| holder.tab == id);
        let repairs =
            !was_ours && blocked.as_ref().is_some_and(strikes) && self.gate.repaired.replace(id) != id;
        let driver = self.clone();
        task::spawn(async move {
            if driver.enforce().await.is_ok() && repairs {
                tabs::reload(id);
            }
        });
    }
}

impl Call {
    /// The tab of `taking`, if the policy admits the address that it is for. A plainly wrong one opens no tab.
    pub(super) async fn admitted(&self, url: &Url, taking: impl Future<Output = Result<Tab>>) -> Result<Tab> {
        self.settings().policy.check(url)?;
        let (tab, ()) = try_join(taking, self.admit(url)).await?;
        tab.trust(url);
        Ok(tab)
    }

    /// Applies the whole URL policy, with the relay resolving the host's name.
    async fn admit(&self, url: &Url) -> Result<()> {
        match self.settings().policy.check(url)? {
            Verdict::Allowed => Ok(()),
            Verdict::Resolve(host) => {
                let addresses: Vec<IpAddr> = self.ask(Question::Resolve(host.clone())).await?;
                policy::check_addresses(&host, &addresses)
            }
        }
    }
}

impl Tab {
    /// Fails if the policy refuses the page or a hop that led to it, or if the page did not load.
    pub async fn check(&self) -> Result<()> {
        self.admit_page().await?;
        load_error(self).filter(|_| self.state(TabState::shows_error_page)).map_or(Ok(()), Err)
    }

    /// Checks the top document's address and every hop that led to it.
    pub(super) async fn admit_page(&self) -> Result<()> {
        let (shown, failure) = self.state(|state| (state.url.clone(), state.failure.clone()));
        // A hop that a rule blocked may show only as a failure.
        if let Some(blocked) =
            failure.and_then(|(url, _)| url.parse().ok().filter(|_| url.starts_with("http")))
        {
            self.update(|state| state.hops.entry(TOP_FRAME).or_default().push(blocked));
        }
        self.admit_frame(TOP_FRAME, shown.filter(|url| url.as_str() != "about:blank")).await
    }

    /// Also fails for a document that cannot be read, since it broke off or is a file in a frame.
    pub(super) async fn admit_frame(&self, frame: FrameId, shown: Option<Url>) -> Result<()> {
        let hops = self.update(|state| state.hops.remove(&frame)).unwrap_or_default();
        // A blob holds what a page of its origin has made.
        let maker =
            shown.as_ref().filter(|url| url.scheme() == "blob").and_then(|url| url.path().parse().ok());
        for url in hops.iter().chain(maker.as_ref().or(shown.as_ref())) {
            self.admit(url).await?;
        }
        let (broken, is_file) = self.state(|state| {
            (state.broken.get(&frame).filter(|_| !state.navigating).cloned(), state.files.contains(&frame))
        });
        match broken.zip(shown) {
            Some((code, url)) => Err(broke_off(&url, &code)),
            None if frame == TOP_FRAME => {
                self.confirm_response().await;
                Ok(())
            }
            None if is_file => Err(Error::new(Kind::Download, "the frame shows a file", "Read its address.")),
            None => Ok(()),
        }
    }

    /// As [`Call::admit`], resolving each name once in the tab's life.
    pub(super) async fn admit(&self, url: &Url) -> Result<()> {
        let call = self.call();
        if self.state(|state| state.admitted_hosts.contains(host_of(url))) {
            return call.settings().policy.check(url).map(drop);
        }
        call.admit(url).await?;
        self.trust(url);
        Ok(())
    }

    /// Notes that the URL's host has passed [`Call::admit`].
    fn trust(&self, url: &Url) {
        // A host that passed by the allow list has not been resolved, and may leave that list.
        if !self.call().settings().policy.allowed.contains(host_of(url)) {
            self.update(|state| state.admitted_hosts.insert(host_of(url).into()));
        }
    }

    /// Fails if a picture of the tab would show a frame that the policy refuses.
    pub(super) async fn admit_picture(&self) -> Result<()> {
        self.admit_page().await?;
        let listed = scripting::frames(self.id()).await?;
        let refusal = async |frame: &ListedFrame| {
            let url = Url::parse(&frame.url)
                .ok()
                .filter(|url| url.scheme().starts_with("http") && !frame.error_occurred)?;
            Some((frame.frame_id, self.admit(&url).await.err()?))
        };
        let refused: Vec<_> = join_all(listed.iter().map(refusal)).await.into_iter().flatten().collect();
        let drawn = if refused.is_empty() { Vec::new() } else { self.frames().await?.0 };
        let parent =
            |frame: &FrameId| Some(listed.iter().find(|listed| listed.frame_id == *frame)?.parent_frame_id);
        for (frame, cause) in refused {
            // We enter no refused frame. It is hidden if all that the nearest admitted one draws is accounted for.
            let mut above = std::iter::successors(parent(&frame), parent);
            let Some(at) = above.find_map(|id| drawn.iter().position(|framed| framed.frame.id == id)) else {
                return Err(cause);
            };
            let known =
                drawn.iter().filter(|framed| framed.slot.is_some_and(|(parent, _)| parent == at)).count();
            if drawn[at].frame.look(DrawnFrames { has_frames: true }).await?.slots.len() > known {
                return Err(Error {
                    message: format!(
                        "no picture is given, since it would show a frame that is refused: {cause}"
                    ),
                    ..cause
                });
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guard(purpose: Purpose, borrowed: bool, edit: fn(&mut TabState)) -> Option<Guard> {
        let mut state = TabState::default();
        state.frames.extend(
            [(TOP_FRAME, "https://top.example/"), (4, "https://frame.example/")]
                .map(|(id, url)| (id, url.parse().unwrap())),
        );
        edit(&mut state);
        let holder = Holder { tab: 1, client: String::new(), purpose, call: None, idle_at: None, borrowed };
        holder.guard(&state, Policy::default(), 100.0)
    }

    #[test]
    fn the_user_s_tab_is_guarded_during_an_action_alone() {
        assert!(guard(Purpose::User, true, |state| state.busy_until = 200.0).is_none());
        let acting = guard(Purpose::User, true, |state| state.acting = Some(1)).unwrap();
        assert!(acting.may_open_popups && !acting.takes_bytes && acting.busy_on.len() == 2);
    }

    #[test]
    fn a_tab_that_is_handed_over_is_the_user_s() {
        assert!(guard(Purpose::Read, true, |_| {}).is_none());
        let reading = guard(Purpose::Read, false, |_| {}).unwrap();
        assert!(reading.takes_bytes && !reading.may_open_popups && reading.busy_on == ["top.example"]);
    }

    #[test]
    fn an_idle_work_tab_keeps_only_the_rules_that_name_it() {
        assert!(guard(Purpose::Work, false, |state| state.busy_until = 200.0).unwrap().may_open_popups);
        assert!(guard(Purpose::Work, false, |state| state.busy_until = 50.0).unwrap().busy_on.is_empty());
    }
}
