//! What a page has fetched and logged, and fetching as the page.

use serde::Deserialize;
use url::Url;

use super::{Page, Tab};
use crate::Result;
use crate::chrome::clock;
use crate::chrome::console::Message;
use crate::chrome::log::Exchange;
use crate::page::look::{Script, looks};

pub(super) const SCRIPT: Script = Script(&["page/network.js"]);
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

looks! { in SCRIPT;
    struct GetHere<'a> { url: &'a str, max_chars: usize } = getHere -> Fetched;
}

impl Tab {
    pub(super) async fn fetch(&self, url: &Url) -> Result<Fetched> {
        self.admit(self.call(), url).await?;
        let mut fetched = self.look(GetHere { url: url.as_str(), max_chars: BODY_CHARS }).await?;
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
        self.admit(self.call(), &exchange.url).await?;
        Ok(self.recorded_body(exchange).await)
    }

    /// What the page and its admitted frames have logged, oldest first. The tab must be attached.
    pub async fn messages(&self, open_objects: bool) -> Result<Vec<Message>> {
        let mut admitted = Vec::new();
        for message in self.console(open_objects).await? {
            // A sandboxed frame has no origin, so the place of the script stands in for it.
            let source = Url::parse(&message.origin).or_else(|_| Url::parse(&message.place));
            if let Ok(source) = source
                && self.admit(self.call(), &source).await.is_ok()
            {
                admitted.push(message);
            }
        }
        self.admit_page(self.call()).await?;
        Ok(admitted)
    }
}
