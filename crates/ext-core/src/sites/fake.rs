//! A scripted page with a virtual clock, and the real captures that the tests read.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::path::Path;

use futures_util::FutureExt;
use serde_json::Value;
use url::Url;

use super::convert::url;
use super::pace::{Ledger, LeftTab};
use super::page::{Action, Document, Millis, Page, Response, Target};
use super::{Site, SiteTool};
use crate::Result;
use crate::wire::schema;
use crate::wire::tool::{Output, Reply};

/// The text of a real capture. A test that reads one is `#[ignore]`d, and `scripts/test` runs it where they are present.
pub fn capture(site: &str, file: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/sites");
    std::fs::read_to_string(folder.join(site).join("captures").join(file)).expect("the captures are present")
}

/// The text of one of our own small inputs.
macro_rules! case {
    ($file:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/sites/", $file))
    };
}
pub(crate) use case;

/// Asserts that `actual` holds all that `expected` does. An object's key may be a list's index.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    let Value::Object(members) = expected else { return assert_eq!(*actual, expected) };
    for (name, member) in members {
        match (actual.as_array(), name.parse::<usize>()) {
            (Some(entries), Ok(index)) => assert_has(&entries[index], member),
            (Some(entries), _) if name == "length" => assert_eq!(entries.len(), member, "length"),
            _ => assert_has(actual.get(&name).unwrap_or_else(|| panic!("no {name} in {actual}")), member),
        }
    }
}

/// What the page shows after a load, or what changes after an action.
#[derive(Clone, Default)]
pub struct Screen {
    url: Option<Url>,
    status: Option<u16>,
    html: Option<String>,
    state: HashMap<String, Value>,
    responses: Vec<Response>,
}

impl Screen {
    pub fn html(html: impl Into<String>) -> Self {
        Self { html: Some(html.into()), ..Self::default() }
    }

    /// The address after redirects.
    pub fn at(self, address: &str) -> Self {
        Self { url: Some(url(address)), ..self }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }

    pub fn state(mut self, path: &str, value: Value) -> Self {
        self.state.insert(path.into(), value);
        self
    }

    pub fn json(self, address: &str, body: impl ToString) -> Self {
        self.response(Response::new(url(address), 200, body.to_string()))
    }

    pub fn response(mut self, response: Response) -> Self {
        self.responses.push(response);
        self
    }
}

#[derive(Default)]
pub struct Fake {
    loads: RefCell<VecDeque<Screen>>,
    reactions: RefCell<VecDeque<Screen>>,
    gets: RefCell<VecDeque<Response>>,
    shown: RefCell<Screen>,
    site: Cell<Option<&'static Site>>,
    ledgers: RefCell<HashMap<&'static str, Ledger>>,
    pub clock: Cell<Millis>,
    pub has_left_tab: Cell<bool>,
    /// Every load, GET and action, in order.
    pub log: RefCell<Vec<String>>,
}

impl Fake {
    /// A page that shows `screen` at every load.
    pub fn showing(screen: Screen) -> Self {
        Self::default().then_load(screen)
    }

    /// What the next load shows. The last one repeats.
    pub fn then_load(self, screen: Screen) -> Self {
        self.loads.borrow_mut().push_back(screen);
        self
    }

    /// What the next action changes.
    pub fn then_react(self, change: Screen) -> Self {
        self.reactions.borrow_mut().push_back(change);
        self
    }

    pub fn then_get(self, status: u16, location: Option<&str>, body: impl ToString) -> Self {
        let mut response = Response::new(url("https://get.test/"), status, body.to_string());
        response.location = location.map(String::from);
        self.gets.borrow_mut().push_back(response);
        self
    }

    /// Calls a tool as a client would. A paged result has its whole text in `content`.
    pub fn call<T: SiteTool>(&self, arguments: Value) -> Result<Value> {
        let tool: T = serde_json::from_value(schema::check(&schema::of_arguments::<T>(), arguments)?)?;
        let output = tool.read(self).now_or_never().expect("the fake never waits")?;
        Ok(match output.into_reply()? {
            Reply::Record(record) => record,
            Reply::Paged { mut paged, .. } => {
                paged.about["content"] = paged.text.into();
                paged.about
            }
            other => serde_json::to_value(other)?,
        })
    }

    /// The entries of the log that start with `verb`.
    pub fn logged(&self, verb: &str) -> Vec<String> {
        let log = self.log.borrow();
        log.iter().filter_map(|entry| Some(entry.strip_prefix(verb)?.trim().to_owned())).collect()
    }
}

impl Page for Fake {
    async fn open(&self, site: &'static Site, url: &Url) -> Result<()> {
        self.log.borrow_mut().push(format!("open {url}"));
        self.site.set(Some(site));
        let mut loads = self.loads.borrow_mut();
        let mut screen = if loads.len() > 1 { loads.pop_front() } else { loads.front().cloned() }.unwrap();
        screen.url.get_or_insert_with(|| url.clone());
        self.shown.replace(screen);
        Ok(())
    }

    async fn document(&self, state: &[&str]) -> Result<Document> {
        let shown = self.shown.borrow();
        Ok(Document {
            url: shown.url.clone().expect("a page is open"),
            status: shown.status.unwrap_or(200),
            html: shown.html.clone().unwrap_or_default(),
            state: state.iter().map(|path| shown.state.get(*path).cloned().unwrap_or_default()).collect(),
        })
    }

    async fn responses(&self) -> Result<Vec<Response>> {
        let mut responses = std::mem::take(&mut self.shown.borrow_mut().responses);
        responses.retain(|response| self.site.get().is_some_and(|site| site.records(&response.url)));
        Ok(responses)
    }

    async fn get(&self, url: &Url) -> Result<Response> {
        self.log.borrow_mut().push(format!("get {url}"));
        let mut response = self.gets.borrow_mut().pop_front().expect("a GET was foreseen");
        response.url = url.clone();
        Ok(response)
    }

    async fn act(&self, target: Target<'_>, action: Action<'_>) -> Result<bool> {
        let mut shown = self.shown.borrow_mut();
        let html = dom_query::Document::from(shown.html.as_deref().unwrap_or_default());
        let has_text =
            |element: &dom_query::Selection| target.text.is_none_or(|t| element.text().trim() == t);
        if html.select(target.selector).iter().filter(has_text).nth(target.nth).is_none() {
            return Ok(false);
        }
        self.log.borrow_mut().push(format!("{action:?} {}", target.text.unwrap_or(target.selector)));
        if let Some(change) = self.reactions.borrow_mut().pop_front() {
            shown.url = change.url.or(shown.url.take());
            shown.html = change.html.or(shown.html.take());
            shown.state.extend(change.state);
            shown.responses.extend(change.responses);
        }
        Ok(true)
    }

    async fn changed(&self, limit: Millis) -> Result<()> {
        self.sleep(limit).await;
        Ok(())
    }

    async fn sleep(&self, span: Millis) {
        self.clock.set(self.clock.get() + span);
    }

    fn now(&self) -> Millis {
        self.clock.get()
    }

    fn pace(&self) -> f64 {
        1.0
    }

    async fn ledger<T>(&self, site: &Site, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        Ok(change(self.ledgers.borrow_mut().entry(site.id).or_default()))
    }

    async fn leave(&self) -> Result<LeftTab> {
        self.has_left_tab.set(true);
        Ok(LeftTab { id: 1, url: String::new() })
    }

    async fn is_untouched(&self, _tab: &LeftTab) -> bool {
        self.has_left_tab.get()
    }
}
