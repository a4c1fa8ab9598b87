//! The user's turn in a tab: for a login, a CAPTCHA, a code or a payment.
//!
//! The tab is let go of altogether, so it has no debugger, no rules and no log, and no verb reaches it.
//! It is taken up again when the user answers, whether or not a call is waiting then.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::owners::Holder;
use super::{Call, Driver, Tab};
use crate::base::policy::host_of;
use crate::base::text::one_line;
use crate::chrome::asking::{self, Front};
use crate::chrome::clock::{self, Deadline};
use crate::chrome::scripting::{self, Destination, ListedFrame};
use crate::chrome::storage::Area;
use crate::chrome::{TabId, TabInfo};
use crate::page::look::{Look, Script, looks};
use crate::{Error, Kind, Result};

const KEY: &str = "requests";
/// No event tells of a tab that we do not watch.
const POLL_MS: u32 = 200;
/// A frame that is stuck, or shows a dialog, is taken not to have the text.
const FRAME_MS: u32 = 1_000;

looks! { in Script::new("showsPhrase", &["page/phrase.js"]);
    struct ShowsPhrase<'a> { phrase: &'a str } = showsPhrase -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Done,
    Cancelled,
    TextAppeared,
    TabClosed,
}

#[derive(Clone, Serialize, Deserialize)]
struct Request {
    /// Who held the tab, and will again.
    holder: Holder,
    message: String,
    front: Option<Front>,
    /// How long the request, and afterwards the tab, lasts without a call.
    idle_ms: u32,
    expires_at: f64,
    /// It stays listed until a call has learnt this.
    ending: Option<Ending>,
}

/// One for each client at most. The list is stored, so a request outlives the worker.
#[derive(Default)]
pub(super) struct Requests {
    all: RefCell<Vec<Request>>,
    /// The latest tab that the user has called done.
    pub done: Cell<Option<TabId>>,
}

impl Requests {
    pub async fn restore(&self) -> Result<()> {
        self.all.replace(Area::Session.get(KEY).await?.unwrap_or_default());
        Ok(())
    }

    fn find(&self, chosen: impl Fn(&Request) -> bool) -> Option<Request> {
        self.all.borrow().iter().find(|request| chosen(request)).cloned()
    }

    fn edit<T>(&self, edit: impl FnOnce(&mut Vec<Request>) -> T) -> T {
        let result = edit(&mut self.all.borrow_mut());
        Area::Session.save(KEY, &self.all);
        asking::mark(self.find(|request| request.ending.is_none()).is_some());
        result
    }

    fn update(&self, tab: TabId, edit: impl FnOnce(&mut Request)) {
        self.edit(|all| all.iter_mut().find(|request| request.holder.tab == tab).map(edit));
    }

    fn remove(&self, chosen: impl Fn(&Request) -> bool) {
        if self.find(&chosen).is_some() {
            self.edit(|all| all.retain(|request| !chosen(request)));
        }
    }

    pub fn has_tab(&self, tab: TabId) -> bool {
        self.find(|request| request.holder.tab == tab && request.ending.is_none()).is_some()
    }

    /// Withdraws the requests that nobody waits for. Their tabs stay the user's, who may be in mid-payment.
    pub fn sweep(&self, now: f64, is_gone: impl Fn(&str) -> bool) {
        let is_over = |request: &Request| request.expires_at < now || is_gone(&request.holder.client);
        for request in self.all.borrow().iter().filter(|request| is_over(request)) {
            request.front.as_ref().map(asking::withdraw);
        }
        self.remove(is_over);
    }
}

impl Driver {
    /// The open requests, for the extension's own pages. The host is where each tab is now.
    pub async fn requests(&self) -> Value {
        let open: Vec<Request> =
            self.requests.all.borrow().iter().filter(|it| it.ending.is_none()).cloned().collect();
        let shown = async |Request { holder, message, .. }: Request| {
            let url = TabInfo::get(holder.tab).await.and_then(|info| Url::parse(&info.url).ok());
            let client = self.clients().into_iter().find(|client| client.id == holder.client);
            let (client, host) =
                (client.map(|client| client.name.clone()), url.as_ref().map_or("a closed tab", host_of));
            json!({"tab": holder.tab, "client": client, "message": message, "host": host})
        };
        join_all(open.into_iter().map(shown)).await.into()
    }

    /// Takes the tab up again, and gives the front back.
    pub async fn end_request(self: &Rc<Self>, tab: TabId, ending: Ending) {
        let is_there = TabInfo::get(tab).await.is_some();
        let Some(request) = self.requests.find(|it| it.holder.tab == tab && it.ending.is_none()) else {
            return;
        };
        if is_there && self.owners.find(tab).is_none() {
            let idle_at = Some(clock::now() + f64::from(request.idle_ms));
            self.owners.hold(Holder { call: None, idle_at, ..request.holder }).resume().await;
            self.enforce_after(0);
        }
        if ending != Ending::Cancelled {
            self.requests.done.set(Some(tab));
        }
        let ending = if is_there { ending } else { Ending::TabClosed };
        self.requests.update(tab, |request| (request.ending, request.front) = (Some(ending), None));
        request.front.as_ref().map(asking::put_back);
    }
}

impl Call {
    /// Fails while the user has the tab. Using it afterwards shows that the answer is no longer awaited.
    pub fn need_tab_back(&self, tab: TabId) -> Result<()> {
        if self.driver.requests.has_tab(tab) {
            let hint = "Call browser_ask_user again to go on waiting, or pass a url to work in another tab.";
            return Err(Error::new(
                Kind::UserHasTab,
                "the user has this tab, so nothing was read or done",
                hint,
            ));
        }
        self.driver
            .requests
            .remove(|request| request.holder.tab == tab && request.holder.client == self.client_id());
        Ok(())
    }

    /// The tab of the client's open request, or of an answered one that had this message.
    pub fn asked_in(&self, message: &str) -> Option<TabId> {
        let is_meant = |request: &Request| request.ending.is_none() || request.message == message;
        Some(self.driver.requests.find(|it| it.holder.client == self.client_id() && is_meant(it))?.holder.tab)
    }

    /// Waits for the request in `tab` to end. `None` means that the user still has the tab.
    pub async fn await_user(
        &self,
        tab: TabId,
        message: &str,
        text: Option<&str>,
        deadline: Deadline,
    ) -> Option<Ending> {
        let requests = &self.driver.requests;
        let lasts = f64::from(deadline.left_ms() + self.settings().tab_idle_ms);
        requests.update(tab, |request| {
            (request.message, request.expires_at) = (message.into(), clock::now() + lasts)
        });
        while requests.has_tab(tab) {
            if TabInfo::get(tab).await.is_none() {
                self.driver.end_request(tab, Ending::TabClosed).await;
            } else if let Some(text) = text
                && self.shows(tab, text).await
            {
                self.driver.end_request(tab, Ending::TextAppeared).await;
            } else if deadline.passed() {
                return None;
            } else {
                clock::sleep(POLL_MS).await;
            }
        }
        let ending = requests.find(|request| request.holder.tab == tab)?.ending;
        requests.remove(|request| request.holder.tab == tab);
        ending
    }

    /// Whether a frame that the policy admits shows the text, whatever its case and spacing.
    pub async fn shows(&self, tab_id: TabId, text: &str) -> bool {
        let phrase = one_line(text).to_lowercase();
        let arguments = ShowsPhrase { phrase: &phrase }.arguments();
        let frames = scripting::frames(tab_id).await.unwrap_or_default();
        let is_refused = |frame: &ListedFrame| {
            Url::parse(&frame.url)
                .is_ok_and(|url| url.scheme() != "about" && self.settings().policy.check(&url).is_err())
        };
        if frames.iter().any(|frame| frame.parent_frame_id < 0 && is_refused(frame)) {
            return false;
        }
        let looks = frames.iter().filter(|frame| !is_refused(frame)).map(|frame| {
            let at = Destination::Document { tab_id, document_ids: [&frame.document_id] };
            clock::within(
                FRAME_MS,
                scripting::call(&at, &ShowsPhrase::SCRIPT.with_needs(), ShowsPhrase::FUNCTION, &arguments),
            )
        });
        join_all(looks).await.into_iter().any(|seen| matches!(seen, Some(Ok(true))))
    }
}

impl Tab {
    /// Lets go of the tab, and brings it before the user with the message.
    pub async fn give_to_user(&self, message: &str) -> Result<()> {
        let (call, id) = (self.call(), self.id());
        let closed =
            || Error::new(Kind::TabClosed, "the tab was closed in Chrome", "Open the address again.");
        let (holder, _) = call.driver.owners.find(id).ok_or_else(closed)?;
        let (idle_ms, requests) = (call.settings().tab_idle_ms, &call.driver.requests);
        let expires_at = clock::now() + f64::from(idle_ms);
        requests.remove(|request| request.holder.client == holder.client || request.holder.tab == id);
        let request =
            Request { holder, message: message.into(), front: None, idle_ms, expires_at, ending: None };
        requests.edit(|all| all.push(request));
        self.leave_to_user().await;
        let front = asking::show(id).await?;
        requests.update(id, |request| request.front = Some(front));
        Ok(())
    }
}
