//! Sends a tab to an address, and holds every hop to the URL policy.

use serde_json::{Value, json};
use url::Url;

use super::{Call, Go, Tab};
use crate::base::policy::host_of;
use crate::chrome::state::{ABORTED, FrameId, TOP_FRAME};
use crate::chrome::{Cdp, tabs};
use crate::{Error, Kind, Result};

/// How long a server gets to begin its answer.
const COMMIT_MS: u32 = 30_000;

impl Tab {
    /// A move in history and a reload return once they have begun, since the page may ask the user first.
    pub(super) async fn travel(&self, to: Go) -> Result<()> {
        let (by, way) = match to {
            Go::Url(url) => return self.navigate(self.call(), &url).await,
            Go::Reload => return tabs::reload(self.id()).await,
            Go::Back => (-1, "back"),
            Go::Forward => (1, "forward"),
        };
        let history: Value = self.query(Cdp::History, json!({})).await?;
        let index = history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + by).ok());
        let entry = index.map_or(&Value::Null, |index| &history["entries"][index]);
        let url =
            entry["url"].as_str().filter(|url| url.starts_with("http")).and_then(|url| url.parse().ok());
        let Some(url) = url else {
            let message = format!("there is no page to go {way} to");
            return Err(Error::new(Kind::NoEffect, message, "Open an address with browser_snapshot."));
        };
        self.admit(self.call(), &url).await?;
        self.send(Cdp::GoToHistoryEntry, json!({"entryId": entry["id"]})).await
    }

    /// Returns once the new document has begun to arrive. Call [`Self::admit_page`] again before
    /// content is handed on, since the page may move by itself.
    pub async fn navigate(&self, call: &Call, url: &Url) -> Result<()> {
        self.admit(call, url).await?;
        call.stage(format!("Loading {}", host_of(url)));
        let (commits, before) = self.update(|state| {
            (state.failure, state.response) = (None, None);
            state.hops.clear();
            (state.commits, state.url.clone())
        });
        tabs::update(self.id(), json!({"url": url, "muted": true, "autoDiscardable": false})).await?;
        let arrived = self.until(COMMIT_MS, |state| {
            // Chrome holds a page that asks for HTTP authentication behind its own prompt.
            let prompts = state
                .response
                .as_ref()
                .is_some_and(|response| !response.header("www-authenticate").is_empty());
            state.commits > commits || state.url != before || state.failure.is_some() || prompts
        });
        if !arrived.await? {
            let message = format!("{} did not answer within {} s", host_of(url), COMMIT_MS / 1000);
            return Err(Error::new(Kind::Timeout, message, "Check the address, or try again later."));
        }
        self.admit_page(call).await?;
        load_error(self).map_or(Ok(()), Err)
    }

    /// Checks the top document's address and every hop that led to it.
    pub async fn admit_page(&self, call: &Call) -> Result<()> {
        let (url, failed) = self.state(|state| {
            (state.url.clone().filter(|url| url.as_str() != "about:blank"), state.failure.clone())
        });
        self.admit_frame(call, TOP_FRAME, url).await?;
        // A hop that a rule blocked may show only as a failure.
        if let Some(blocked) = failed.and_then(|(url, _)| url.parse().ok()) {
            self.admit(call, &blocked).await?;
        }
        Ok(())
    }

    pub(crate) async fn admit_frame(&self, call: &Call, frame: FrameId, shown: Option<Url>) -> Result<()> {
        let hops = self.update(|state| state.hops.remove(&frame)).unwrap_or_default();
        for url in hops.iter().chain(&shown) {
            self.admit(call, url).await?;
        }
        Ok(())
    }

    /// As [`Call::admit`], resolving each name once in the tab's life.
    pub async fn admit(&self, call: &Call, url: &Url) -> Result<()> {
        if self.state(|state| state.admitted_hosts.contains(host_of(url))) {
            return call.settings().policy.check(url).map(drop);
        }
        call.admit(url).await?;
        self.trust(url);
        Ok(())
    }

    /// Notes that the URL's host has passed [`Call::admit`].
    pub fn trust(&self, url: &Url) {
        self.update(|state| state.admitted_hosts.insert(host_of(url).into()));
    }
}

/// Why the tab's latest navigation gave no page, if it did not.
pub fn load_error(tab: &Tab) -> Option<Error> {
    let (failure, response) = tab.state(|state| (state.failure.clone(), state.response.clone()));
    match (failure, response) {
        (_, Some(response)) if !response.header("www-authenticate").is_empty() && response.status == 401 => {
            Some(response.status_error(""))
        }
        (Some(_), Some(response)) if response.status >= 400 => Some(response.status_error("")),
        (Some(_), Some(response)) if matches!(response.status, 204 | 205) => {
            let message = format!("{} answered HTTP {}, which has no content", response.url, response.status);
            Some(Error::new(Kind::NoContent, message, "Check that the address is a page."))
        }
        // A page is aborted too when its tab or Chrome closes as it arrives.
        (Some((_, code)), Some(response))
            if code == ABORTED && (response.is_attachment() || !response.is_shown()) =>
        {
            Some(response.download_error())
        }
        (failure, _) => failure.map(|(url, code)| network_error(&url, &code)),
    }
}

fn network_error(url: &str, code: &str) -> Error {
    let (kind, cause, hint) = match code.trim_start_matches("net::ERR_") {
        "NAME_NOT_RESOLVED" | "NAME_RESOLUTION_FAILED" => {
            (Kind::Dns, "DNS does not know the host", "Check the host's spelling.")
        }
        "ABORTED" => (Kind::Network, "the load was stopped", "Chrome may be closing. Try again."),
        name if name.contains("CERT") || name.contains("SSL") => (
            Kind::Tls,
            "the TLS connection is not trustworthy",
            "Tell the user. Certificate errors are never bypassed.",
        ),
        "BLOCKED_BY_CLIENT" => (
            Kind::UrlRefused,
            "a rule in Chrome blocked it",
            "Another extension may block this site. Tell the user.",
        ),
        _ => (Kind::Network, "the connection failed", "Check the address, or try again later."),
    };
    Error::new(kind, format!("{url} did not load: {cause} ({code})"), hint)
}

impl crate::chrome::Response {
    /// The error for a status of 400 or more, with the start of what the page says.
    pub fn status_error(&self, page_text: &str) -> Error {
        let hint = match self.status {
            401 | 403 | 407 => {
                "The page may need a login. Ask the user to open it in Chrome, then try again."
            }
            408 | 429 | 500.. => "The site is busy or broken. Try again later.",
            _ => "Check the address. browser_snapshot shows the error page itself.",
        };
        let words: String =
            page_text.split_whitespace().take(60).collect::<Vec<_>>().join(" ").chars().take(300).collect();
        let excerpt = if words.is_empty() { words } else { format!("; the page says {words:?}") };
        Error::new(Kind::Http, format!("{} answered HTTP {}{excerpt}", self.url, self.status), hint)
    }

    pub fn download_error(&self) -> Error {
        let name = self.parameter("content-disposition", "filename").map(|name| format!(" named {name:?}"));
        let message = format!(
            "{} is a download ({}{}), not a page",
            self.url,
            self.media_type(),
            name.unwrap_or_default()
        );
        Error::new(Kind::Download, message, "Give the user the link if they want the file.")
    }
}
