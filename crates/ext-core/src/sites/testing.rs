//! A site's pages as a script for the driver's fake, and the inputs that the tests read.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::rc::Rc;

use dom_query::Selection;
use futures_util::FutureExt;
use serde_json::{Value, json};
use url::Url;

use super::comments::walk::SurveyList;
use super::convert::{Json, Markup, url};
use super::seen::{CallMethods, CopyState, DocumentNow};
use super::{Response, SiteTool};
use crate::Result;
use crate::driver::fake::{Fake, Hooks};
use crate::driver::{self, Exchange, Fetched, Initiator, Input, Locator, Request};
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

/// A fake browser whose page follows a script.
pub struct Mock {
    fake: Fake,
    script: Rc<Script>,
}

type Server = Box<dyn Fn(&Request) -> Option<Value>>;

#[derive(Default)]
struct Script {
    loads: RefCell<VecDeque<Screen>>,
    reactions: RefCell<VecDeque<Screen>>,
    gets: RefCell<VecDeque<Fetched>>,
    server: RefCell<Option<Server>>,
    shown: RefCell<Screen>,
}

impl std::ops::Deref for Mock {
    type Target = Fake;

    fn deref(&self) -> &Fake {
        &self.fake
    }
}

impl Mock {
    /// A page that shows `screen` at every load.
    pub fn showing(screen: Screen) -> Self {
        let (fake, script) = (Fake::default(), Rc::new(Script::default()));
        fake.hook(script.clone());
        let answer = |answer: fn(&Script, &Value) -> Value| {
            let script = script.clone();
            move |arguments: &Value| answer(&script, arguments)
        };
        fake.answer::<DocumentNow>(answer(Script::document));
        fake.answer::<CopyState>(answer(Script::state));
        fake.answer::<SurveyList>(answer(Script::survey));
        let (page, called) = (fake.clone(), script.clone());
        fake.answer::<CallMethods>(move |arguments| {
            let on = arguments[0].as_str().unwrap();
            page.log.borrow_mut().push(format!("call {on} {}", arguments[1]));
            called.act(&page, Locator::css(on), Input::Click).into()
        });
        Self { fake, script }.then_load(screen)
    }

    /// What the next load shows. The last one repeats.
    pub fn then_load(self, screen: Screen) -> Self {
        self.script.loads.borrow_mut().push_back(screen);
        self
    }

    /// What the next action changes.
    pub fn then_react(self, change: Screen) -> Self {
        self.script.reactions.borrow_mut().push_back(change);
        self
    }

    pub fn then_get(self, status: u16, location: Option<&str>, body: impl ToString) -> Self {
        let location = location.map(|target| url("https://www.google.com/").join(target).unwrap());
        self.script.gets.borrow_mut().push_back(Fetched { status, location, body: body.to_string() });
        self
    }

    /// Answers the requests that no `then_get` does. What it has no answer to is refused.
    pub fn serving(self, server: impl Fn(&Request) -> Option<Value> + 'static) -> Self {
        self.script.server.replace(Some(Box::new(server)));
        self
    }

    /// Calls a tool as a client would. A paged result has its whole text in `content`.
    pub fn call<T: SiteTool>(&self, arguments: Value) -> Result<Value> {
        let delivered = arguments.get("delivered").cloned();
        let mut checked = schema::check(&schema::of_arguments::<T>(), arguments)?;
        checked["delivered"] = delivered.unwrap_or(0.into());
        let output = serde_json::from_value::<T>(checked)?.read(&self.fake).now_or_never();
        Ok(match output.expect("the fake never waits")?.into_reply()? {
            Reply::Record(record) => record,
            Reply::Comments(delivery) => delivery.report,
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

    pub fn has_left_tab(&self) -> bool {
        !self.logged("hand over").is_empty()
    }
}

impl Script {
    fn html(&self) -> dom_query::Document {
        self.shown.borrow().html.as_deref().unwrap_or_default().into()
    }

    fn document(&self, _: &Value) -> Value {
        let shown = self.shown.borrow();
        json!({"url": shown.url, "html": shown.html.as_deref().unwrap_or_default()})
    }

    fn state(&self, arguments: &Value) -> Value {
        let value = |path: &String| self.shown.borrow().state.get(path).map(Value::to_string);
        arguments.texts("0", "").iter().map(value).collect()
    }

    /// The list can be scrolled while the script has reactions left.
    fn survey(&self, arguments: &Value) -> Value {
        let html = self.html();
        let matches = |at| arguments.text(at).map(|selector| drawn(&html, &selector)).unwrap_or_default();
        let part = |(part, key): (&Selection, u32)| json!({"key": key, "label": letters(&part.text())});
        let left = self.reactions.borrow().len();
        json!({
            "has_list": !matches("0").is_empty(), "pane": null, "above": -(left as f64), "view": 800, "below": left,
            "parts": matches("1").iter().zip(1..).map(part).collect::<Value>(),
        })
    }

    fn receive(fake: &Fake, initiator: Initiator, response: Response) {
        let mut replies = fake.replies.borrow_mut();
        let Response { url, request_body, status, body, .. } = response;
        let (id, method, media_type) = (replies.len().to_string(), "GET".into(), String::new());
        replies
            .push((Exchange { id, initiator, method, url, request_body, status, media_type }, body.into()));
    }
}

fn letters(text: &str) -> String {
    text.split_whitespace().collect()
}

fn drawn<'d>(html: &'d dom_query::Document, selector: &str) -> Vec<Selection<'d>> {
    const HIDDEN: &str = r#"[hidden], [style*="display:none"], details:not([open]) > :not(summary)"#;
    html.select(selector)
        .iter()
        .filter(|element| !element.is(HIDDEN) && element.closest(HIDDEN).is_none())
        .collect()
}

impl Hooks for Script {
    fn go(&self, fake: &Fake, to: &Url) {
        let mut loads = self.loads.borrow_mut();
        let mut screen = if loads.len() > 1 { loads.pop_front() } else { loads.front().cloned() }.unwrap();
        let (at, status) =
            (screen.url.get_or_insert_with(|| to.clone()).clone(), screen.status.unwrap_or(200));
        fake.response.replace(Some(driver::Response::new(
            at.clone(),
            status,
            Vec::<(String, String)>::new(),
        )));
        Self::receive(
            fake,
            Initiator::Document,
            Response::new(at, status, screen.html.clone().unwrap_or_default()),
        );
        screen.responses.drain(..).for_each(|response| Self::receive(fake, Initiator::Fetch, response));
        self.shown.replace(screen);
    }

    fn act(&self, fake: &Fake, on: Locator<'_>, _: Input<'_>) -> bool {
        if let Locator::Css { selector, text, nth } = on {
            let has_text =
                |element: &Selection| text.is_none_or(|text| letters(&element.text()) == letters(text));
            if drawn(&self.html(), selector).into_iter().filter(has_text).nth(nth).is_none() {
                return false;
            }
        }
        if let Some(change) = self.reactions.borrow_mut().pop_front() {
            let mut shown = self.shown.borrow_mut();
            shown.url = change.url.or(shown.url.take());
            shown.html = change.html.or(shown.html.take());
            shown.state.extend(change.state);
            change.responses.into_iter().for_each(|response| Self::receive(fake, Initiator::Fetch, response));
        }
        true
    }

    fn get(&self, request: &Request) -> Fetched {
        self.gets.borrow_mut().pop_front().unwrap_or_else(|| {
            let body = self.server.borrow().as_ref().and_then(|server| server(request));
            let status = if body.is_some() { 200 } else { 403 };
            Fetched { status, location: None, body: body.map(|body| body.to_string()).unwrap_or_default() }
        })
    }

    fn text(&self) -> String {
        self.html().select("body").line().unwrap_or_default()
    }
}
