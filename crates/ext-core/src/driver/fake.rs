//! A browser with one scripted page and a virtual clock, for native tests of flows.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, ready};
use serde_json::Value;
use url::Url;

use super::store::{Storage, Store};
use super::turns::Turns;
use super::{
    Browser, Exchange, Fetched, Form, Go, Held, LeftTab, Millis, Owner, Page, Picture, Purpose, Response,
    Stored, TabId, Until,
};
use super::{Input, Locator, Request};
use crate::chrome::storage::Area;
use crate::page::look::Look;
use crate::wire::protocol::Settings;
use crate::{Error, Kind, Result};

#[derive(Clone, Default)]
pub struct MemoryStorage {
    texts: Rc<RefCell<HashMap<String, String>>>,
    pub is_full: Rc<Cell<bool>>,
}

impl Storage for MemoryStorage {
    fn get(&self, _: Area, _: Option<&str>) -> LocalBoxFuture<'static, Result<HashMap<String, String>>> {
        ready(Ok(self.texts.borrow().clone())).boxed_local()
    }

    fn set(&self, _: Area, key: &str, text: &str) -> LocalBoxFuture<'static, Result<()>> {
        if self.is_full.get() {
            return ready(Err(Error::new(Kind::Browser, "Session storage quota bytes exceeded", "")))
                .boxed_local();
        }
        self.texts.borrow_mut().insert(key.into(), text.into());
        ready(Ok(())).boxed_local()
    }

    fn remove(&self, _: Area, key: &str) {
        self.texts.borrow_mut().remove(key);
    }
}

type Answer = Rc<dyn Fn(&Value) -> Value>;
type Replied = (Exchange, Vec<u8>);

/// What the page does in answer to the verbs. By default, nothing.
pub trait Hooks {
    fn go(&self, _: &Fake, _to: &Url) {}

    /// Says whether the target is there.
    fn act(&self, _: &Fake, _: Locator<'_>, _: Input<'_>) -> bool {
        true
    }

    fn get(&self, _: &Request) -> Fetched {
        Fetched { status: 404, ..Fetched::default() }
    }

    fn text(&self) -> String {
        String::new()
    }
}

impl Hooks for () {}

/// It is both the browser and its page. Clones share everything.
#[derive(Clone)]
pub struct Fake {
    pub clock: Rc<Cell<Millis>>,
    /// Every verb but `look` and `wait`, in order.
    pub log: Rc<RefCell<Vec<String>>>,
    /// The exchanges that have ended, with their bodies, and how many of them the log has given.
    pub replies: Rc<RefCell<Vec<Replied>>>,
    logged: Rc<Cell<usize>>,
    hooks: Rc<RefCell<Rc<dyn Hooks>>>,
    pub response: Rc<RefCell<Option<Response>>>,
    settings: Rc<Settings>,
    store: Rc<Store>,
    answers: Rc<RefCell<HashMap<&'static str, Answer>>>,
}

impl Default for Fake {
    fn default() -> Self {
        let (clock, log, replies, logged, response, settings, answers) = Default::default();
        Self {
            clock,
            log,
            replies,
            logged,
            hooks: Rc::new(RefCell::new(Rc::new(()))),
            response,
            settings,
            answers,
            store: Store::new(MemoryStorage::default(), Turns::default()),
        }
    }
}

impl Fake {
    /// Says what a page function returns, given the array of its arguments.
    pub fn answer<L: Look>(&self, answer: impl Fn(&Value) -> Value + 'static) {
        self.answers.borrow_mut().insert(L::FUNCTION, Rc::new(answer));
    }

    pub fn hook(&self, hooks: Rc<dyn Hooks>) {
        self.hooks.replace(hooks);
    }

    fn note(&self, entry: String) {
        self.log.borrow_mut().push(entry);
    }

    fn has(&self, entry: &str) -> bool {
        self.log.borrow().iter().any(|logged| logged == entry)
    }
}

impl Browser for Fake {
    type Page = Self;

    async fn open_blank(&self, _: &Url, _: Purpose) -> Result<Self> {
        Ok(self.clone())
    }

    fn kept(&self, _: TabId) -> Option<Self> {
        self.has("keep").then(|| self.clone())
    }

    async fn is_untouched(&self, _: &LeftTab) -> bool {
        self.has("hand over")
    }

    async fn state_of<T: Stored>(&self, owner: Owner, name: &str) -> Result<Held<T>> {
        self.store.hold(owner, name, "client", 0).await
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    async fn sleep(&self, span: Millis) {
        self.clock.set(self.clock.get() + span.max(0));
    }

    fn now(&self) -> Millis {
        self.clock.get()
    }
}

impl Page for Fake {
    fn tab_id(&self) -> TabId {
        1
    }

    async fn go(&self, to: Go) -> Result<()> {
        if let Go::Url(url) = &to {
            self.hooks.borrow().go(self, url);
        }
        self.note(match to {
            Go::Url(url) => format!("open {url}"),
            other => format!("{other:?}"),
        });
        Ok(())
    }

    /// The page is always loaded, and never changes by itself.
    async fn wait(&self, until: Until, limit_ms: u32) -> Result<bool> {
        let is_so = matches!(until, Until::Parsed | Until::Loaded | Until::Content | Until::Idle);
        if !is_so {
            self.sleep(limit_ms.into()).await;
        }
        Ok(is_so || until == Until::Elapsed)
    }

    async fn look<L: Look>(&self, look: L) -> Result<L::Output> {
        let answer = self.answers.borrow().get(L::FUNCTION).cloned();
        let answer = answer.unwrap_or_else(|| panic!("the test has no answer to {}", L::FUNCTION));
        Ok(serde_json::from_value(answer(&look.arguments()))?)
    }

    fn response(&self) -> Option<Response> {
        self.response.borrow().clone()
    }

    async fn record(&self) -> Result<()> {
        Ok(())
    }

    async fn log(&self) -> Result<Vec<Exchange>> {
        let replies = self.replies.borrow();
        Ok(replies[self.logged.replace(replies.len())..]
            .iter()
            .map(|(exchange, _)| exchange.clone())
            .collect())
    }

    async fn body(&self, exchange: &Exchange) -> Option<Vec<u8>> {
        self.replies.borrow().iter().find(|(other, _)| other == exchange).map(|(_, body)| body.clone())
    }

    fn is_attached(&self) -> bool {
        true
    }

    async fn get(&self, request: &Request) -> Result<Fetched> {
        self.note(format!("get {}", request.url));
        Ok(self.hooks.borrow().get(request))
    }

    async fn act(&self, on: Locator<'_>, input: Input<'_>) -> Result<()> {
        if !self.hooks.borrow().act(self, on, input) {
            return Err(Error::new(Kind::StaleElement, "the target is not on the page", ""));
        }
        let name = match on {
            Locator::Css { text: Some(name), .. } | Locator::Key { text: Some(name), .. } => name,
            Locator::Css { selector, .. } => selector,
            _ => "",
        };
        self.note(format!("{input:?} {name}"));
        Ok(())
    }

    async fn article(&self) -> Result<String> {
        Ok(self.hooks.borrow().text())
    }

    async fn close(&self) {
        self.log.borrow_mut().retain(|entry| entry != "keep");
    }

    async fn print(&self, _: Form) -> Result<Picture> {
        Err(Error::internal("the fake draws nothing"))
    }

    fn keep(&self, _: u32) {
        self.note("keep".into());
    }

    async fn hand_over(&self) -> Result<LeftTab> {
        self.note("hand over".into());
        Ok(LeftTab { id: self.tab_id(), url: String::new() })
    }

    fn now(&self) -> Millis {
        self.clock.get()
    }
}
