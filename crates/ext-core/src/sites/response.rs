//! A response that a page has had, or that was fetched as the page.

use std::cell::OnceCell;

use serde_json::Value;
use url::Url;

#[derive(Clone, Debug)]
pub struct Response {
    pub url: Url,
    pub request_body: String,
    pub status: u16,
    /// Where a redirect leads.
    pub location: Option<Url>,
    pub body: String,
    json: OnceCell<Value>,
}

impl Response {
    pub fn new(url: Url, status: u16, body: String) -> Self {
        Self { url, request_body: String::new(), status, location: None, body, json: OnceCell::new() }
    }

    pub fn asked_with(self, request_body: String) -> Self {
        Self { request_body, ..self }
    }

    /// The body as JSON, or null.
    pub fn json(&self) -> &Value {
        self.json.get_or_init(|| serde_json::from_str(&self.body).unwrap_or_default())
    }

    /// A value of the request, from its query or from its form.
    pub fn asked(&self, name: &str) -> Option<String> {
        let form = || url::form_urlencoded::parse(self.request_body.as_bytes()).find(|(key, _)| key == name);
        super::address::parameter(&self.url, name).or_else(|| Some(form()?.1.into()))
    }
}
