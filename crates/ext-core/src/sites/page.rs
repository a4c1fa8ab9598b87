//! The tab that an adapter works in. Chrome implements it, and so does a fake with a virtual clock.

use std::cell::OnceCell;

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::Site;
use super::pace::{Ledger, LeftTab};
use crate::Result;

/// A moment as Unix time, or a span, in milliseconds.
pub type Millis = i64;

pub trait Page {
    /// Loads `url`, and from then on records the responses that `site` asks for.
    async fn open(&self, site: &'static Site, url: &Url) -> Result<()>;

    /// The document as it is now, with the live value at each property path of `window`.
    async fn document(&self, state: &[&str]) -> Result<Document>;

    /// The responses to the page's own requests that have ended since the last call.
    async fn responses(&self) -> Result<Vec<Response>>;

    /// Sends a same-origin GET from the page, and follows no redirect.
    async fn get(&self, url: &Url) -> Result<Response>;

    /// Sends trusted input. The result is false, and nothing is sent, if `target` cannot be reached.
    async fn act(&self, target: Target<'_>, action: Action<'_>) -> Result<bool>;

    /// Returns when the page may have changed, and after `limit` at the latest.
    async fn changed(&self, limit: Millis) -> Result<()>;

    async fn sleep(&self, span: Millis);

    fn now(&self) -> Millis;

    /// The user's factor on every pause between requests.
    fn pace(&self) -> f64;

    /// Reads and changes, in one step, what all relays share about `site`.
    async fn ledger<T>(&self, site: &Site, change: impl FnOnce(&mut Ledger) -> T) -> Result<T>;

    /// Hands the tab over to the user, so that it stays open.
    async fn leave(&self) -> Result<LeftTab>;

    /// Whether a tab that was left to the user is still open at the same address.
    async fn is_untouched(&self, tab: &LeftTab) -> bool;
}

#[derive(Clone, Debug, Deserialize)]
pub struct Document {
    pub url: Url,
    /// The HTTP status, or 0 if it is unknown.
    pub status: u16,
    pub html: String,
    /// One value for each path that was asked for. The page controls these.
    #[serde(default)]
    pub state: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub url: Url,
    pub request_body: String,
    pub status: u16,
    /// Where a redirect leads.
    pub location: Option<String>,
    pub body: String,
    json: OnceCell<Value>,
}

impl Response {
    pub fn new(url: Url, status: u16, body: String) -> Self {
        Self { url, request_body: String::new(), status, location: None, body, json: OnceCell::new() }
    }

    /// The body as JSON, or null.
    pub fn json(&self) -> &Value {
        self.json.get_or_init(|| serde_json::from_str(&self.body).unwrap_or_default())
    }
}

/// An element to act on: the `nth` of those that match `selector`, are drawn and show `text`.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Target<'a> {
    pub selector: &'a str,
    pub text: Option<&'a str>,
    pub nth: usize,
}

impl<'a> Target<'a> {
    /// The middle of the viewport.
    pub const PAGE: Target<'static> = Target::css(":root");

    pub const fn css(selector: &'a str) -> Self {
        Self { selector, text: None, nth: 0 }
    }

    pub const fn with_text(self, text: &'a str) -> Self {
        Self { text: Some(text), ..self }
    }

    pub const fn nth(self, nth: usize) -> Self {
        Self { nth, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action<'a> {
    Click,
    Hover,
    /// Turns the wheel over the target, by this many pixels downwards.
    Wheel(f64),
    /// Replaces a field's text and presses Enter.
    Submit(&'a str),
}
