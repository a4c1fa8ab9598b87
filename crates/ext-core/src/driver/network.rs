//! What a page has fetched and logged, and fetching as the page.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Page, Tab};
use crate::chrome::clock;
use crate::chrome::console::Message;
use crate::chrome::log::Exchange;
use crate::page::look::{Script, looks};
use crate::{Error, Kind, Result};

pub(super) const SCRIPT: Script = Script::new("documentResponse", &["page/network.js"]);
/// The most characters that are taken of a body.
const BODY_CHARS: usize = 16_000_000;
const REDIRECT_MS: u32 = 3_000;

/// The answer to [`Page::get`].
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Fetched {
    /// Zero for a redirect.
    pub status: u16,
    #[serde(skip)]
    pub location: Option<Url>,
    pub body: String,
}

/// What [`Page::get`] sends.
#[derive(Clone, Debug, Serialize)]
pub struct Request {
    pub url: Url,
    /// JSON, which is then posted.
    pub body: Option<String>,
    /// Whether Chrome adds the user's cookies. A host that allows every origin refuses them.
    pub with_login: bool,
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self { url, body: None, with_login: true }
    }

    pub fn post(url: Url, body: &serde_json::Value) -> Self {
        Self { body: Some(body.to_string()), ..Self::get(url) }
    }

    pub fn anonymous(self) -> Self {
        Self { with_login: false, ..self }
    }
}

looks! { in SCRIPT;
    struct GetHere<'a> { request: &'a Request, max_chars: usize } = getHere -> Option<Fetched>;
}

impl Tab {
    pub(super) async fn fetch(&self, request: &Request) -> Result<Fetched> {
        let url = &request.url;
        self.admit(url).await?;
        let mut fetched = self.look(GetHere { request, max_chars: BODY_CHARS }).await?.ok_or_else(|| {
            let message = format!("the page's request for {} failed or was refused", url.path());
            Error::new(Kind::Network, message, "Try again in a moment.")
        })?;
        if fetched.status == 0 {
            // A page is not told where a redirect leads, but the extension is.
            fetched.location =
                clock::within(REDIRECT_MS, self.when(|state| state.log.redirects.get(url).cloned())).await;
        }
        Ok(fetched)
    }

    pub(super) async fn exchanges(&self) -> Result<Vec<Exchange>> {
        let mut exchanges = self.take_exchanges();
        exchanges.retain(|exchange| self.call().settings().policy.check(&exchange.url).is_ok());
        Ok(exchanges)
    }

    /// As [`Page::body`], but a host that the policy refuses is an error.
    pub async fn body_or_refusal(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>> {
        self.admit(&exchange.url).await?;
        Ok(self.recorded_body(exchange).await)
    }

    /// What the page and its admitted frames have logged, oldest first. The tab must be attached.
    pub async fn messages(&self, open_objects: bool) -> Result<Vec<Message>> {
        let mut admitted = Vec::new();
        for message in self.console(open_objects).await? {
            // A sandboxed frame has no origin, so the place of the script stands in for it.
            let source = Url::parse(&message.origin).or_else(|_| Url::parse(&message.place));
            if let Ok(source) = source
                && self.admit(&source).await.is_ok()
            {
                admitted.push(message);
            }
        }
        self.admit_page().await?;
        Ok(admitted)
    }
}
