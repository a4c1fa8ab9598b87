//! One look at a page: its document, its state and the responses that it has received.

use std::collections::HashMap;
use std::rc::Rc;

use dom_query::Selection;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::convert::{Json, Markup, embedded};
use super::{Response, Site};
use crate::base::text::shorten;
use crate::page::look::{Script, looks};

looks! { in Script::READING;
    pub struct DocumentNow { max_chars: usize } = documentNow -> Document;
}

looks! { in Script::MAIN_WORLD;
    /// The JSON of the live value at each property path of `window`. The page controls these.
    pub struct CopyState<'a> { paths: &'a [&'a str] } = copyState -> Vec<Option<String>>;
    /// Calls methods of the element, and says whether it has them.
    pub struct CallMethods<'a> { selector: &'a str, methods: &'a [(&'a str, Value)] } = callMethods -> bool;
}

#[derive(Clone, Debug, Deserialize)]
pub struct Document {
    pub url: Url,
    pub html: String,
    /// The HTTP status, or 0 if it is unknown.
    #[serde(skip)]
    pub status: u16,
    /// One value for each of the site's state paths.
    #[serde(skip)]
    pub state: Vec<Value>,
}

pub struct Seen {
    pub url: Url,
    pub status: u16,
    /// The recorded responses since the page was opened, oldest first.
    pub responses: Vec<Rc<Response>>,
    html: dom_query::Document,
    html_length: usize,
    state: HashMap<&'static str, Value>,
}

impl Seen {
    pub fn new(site: &Site, document: Document, responses: Vec<Rc<Response>>) -> Self {
        let html = dom_query::Document::from(document.html.as_str());
        let mut live = document.state.into_iter();
        let mut served = HashMap::new();
        let mut value_at = |path: &'static str| {
            live.next().filter(|value| !value.is_null()).unwrap_or_else(|| {
                let (global, rest) = path.split_once('.').unwrap_or((path, ""));
                let root = served.entry(global).or_insert_with(|| embedded::global(&html, global));
                root.at(rest).clone()
            })
        };
        let state = site.state.iter().map(|path| (*path, value_at(path))).collect();
        let html_length = document.html.len();
        Self { url: document.url, status: document.status, responses, html, html_length, state }
    }

    pub fn dom(&self) -> Selection<'_> {
        self.html.select_single("html")
    }

    /// The value at one of the site's state paths: the live one, else the one in the served script.
    pub fn state(&self, path: &str) -> &Value {
        self.state.get(path).unwrap_or(&Value::Null).at("")
    }

    /// The responses to requests whose path holds `part`.
    pub fn responses_to<'a>(&'a self, part: &'a str) -> impl DoubleEndedIterator<Item = &'a Response> {
        self.responses.iter().map(Rc::as_ref).filter(move |response| response.url.path().contains(part))
    }

    pub fn title(&self) -> String {
        self.dom().text_of("title").unwrap_or_default()
    }

    /// The first of `phrases` that a notice shows. A page with much text is no notice: a post may
    /// quote the same words.
    pub fn notice<'a>(&self, phrases: &[&'a str]) -> Option<&'a str> {
        const LONGEST_NOTICE: usize = 1500;
        let text = self.dom().text_of("body").filter(|text| text.chars().count() <= LONGEST_NOTICE)?;
        phrases.iter().copied().find(|phrase| text.contains(phrase))
    }

    /// Differs between two looks if the page is still at work.
    pub fn fingerprint(&self) -> (usize, usize) {
        (self.html_length, self.responses.len())
    }

    /// What was seen, for an error message. Queries are left out, since they can hold tokens.
    pub fn summary(&self) -> String {
        let mut summary = format!(
            "saw {}{} (HTTP {}) with the title {:?}",
            self.url.host_str().unwrap_or_default(),
            self.url.path(),
            self.status,
            shorten(&self.title(), 80),
        );
        if let Some(last) = self.responses.last() {
            let members = last.json().as_object().into_iter().flat_map(|object| object.keys()).take(8);
            let members = shorten(&members.map(String::as_str).collect::<Vec<_>>().join(", "), 120);
            summary += &format!(", and {} (HTTP {}) with {{{members}}}", last.url.path(), last.status);
        }
        summary
    }
}
