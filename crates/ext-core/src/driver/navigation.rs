//! Sends a tab to an address, and says why no page came.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Go, Purpose, Tab};
use crate::base::policy::host_of;
use crate::base::text::{cut, one_line};
use crate::chrome::state::{ABORTED, TOP_FRAME};
use crate::chrome::{Cdp, Response, TabState, clock, tabs};
use crate::page::look::looks;
use crate::{Error, Kind, Result};

/// How long a server gets to begin its answer.
const COMMIT_MS: u32 = 30_000;
/// A document that is too busy to name its status is asked again at the next check.
const CONFIRM_MS: u32 = 2_000;

/// A link that a page wants opened in a new tab.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Link {
    pub url: String,
    /// The address of the document that holds it.
    from: String,
    /// The referrer policies that the document and the link name. The last valid one holds.
    policies: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all(serialize = "camelCase", deserialize = "kebab-case"))]
enum ReferrerPolicy {
    #[serde(alias = "never")]
    NoReferrer,
    NoReferrerWhenDowngrade,
    Origin,
    OriginWhenCrossOrigin,
    SameOrigin,
    StrictOrigin,
    #[default]
    StrictOriginWhenCrossOrigin,
    #[serde(alias = "always")]
    UnsafeUrl,
}

impl Link {
    /// Puts the policy of the opener's header before those in its markup.
    pub fn under(mut self, opener: &Tab) -> Self {
        let header =
            opener.state(|state| Some(state.response.as_ref()?.header("referrer-policy").to_owned()));
        self.policies.splice(..0, header.unwrap_or_default().split(',').map(String::from));
        self
    }

    fn policy(&self) -> ReferrerPolicy {
        let read = |name: &String| serde_json::from_value(name.trim().to_ascii_lowercase().into()).ok();
        self.policies.iter().rev().find_map(read).unwrap_or_default()
    }
}

looks! { in super::network::SCRIPT;
    /// The status, zero if the document has none, and the media type.
    struct DocumentResponse = documentResponse -> (u16, String);
}

impl Tab {
    /// A move in history and a reload return once they have begun, since the page may ask the user first.
    pub(super) async fn travel(&self, to: Go) -> Result<()> {
        let (by, way) = match to {
            Go::Url(url) => return self.load(&url, None).await,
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
        self.admit(&url).await?;
        self.send(Cdp::GoToHistoryEntry, json!({"entryId": entry["id"]})).await
    }

    /// As [`Go::Url`], with the referrer that a click on the link would send.
    pub async fn follow(&self, url: &Url, link: &Link) -> Result<()> {
        self.attach().await?;
        self.load(url, Some(link)).await
    }

    /// Returns once the new document has begun to arrive.
    async fn load(&self, url: &Url, link: Option<&Link>) -> Result<()> {
        let had_page = self.state(|state| state.commits > 0);
        let was_stopped = |state: &TabState| state.failure.as_ref().is_some_and(|(_, code)| code == ABORTED);
        match self.load_once(url, link).await {
            // Chrome now and then stops a load just after the page before has lost its popup, and
            // that page can stop it by leaving too.
            Err(error) if error.kind == Kind::Network && had_page && self.state(was_stopped) => {
                self.load_once(url, link).await
            }
            outcome => outcome,
        }
    }

    async fn load_once(&self, url: &Url, link: Option<&Link>) -> Result<()> {
        let call = self.call();
        self.admit(url).await?;
        call.stage(format!("Loading {}", host_of(url)));
        let keeps_downloads = call.may_write && self.purpose() == Some(Purpose::Work);
        let (commits, before) = self.update(|state| {
            (state.failure, state.response, state.log.document, state.awaited) =
                (None, None, None, Some(url.clone()));
            (state.downloads.kept_until, state.downloads.begun) =
                (if keeps_downloads { f64::INFINITY } else { 0.0 }, None);
            state.hops.clear();
            state.likely = None;
            (state.commits, state.url.clone())
        });
        self.stay_busy();
        call.driver.enforce().await?;
        let mut change = json!({"muted": true, "autoDiscardable": false});
        match link {
            Some(link) => self.post(Cdp::Navigate, json!({"url": url, "referrer": link.from, "referrerPolicy": link.policy(), "transitionType": "link"})),
            None => change["url"] = json!(url),
        }
        tabs::update(self.id(), change).await?;
        let arrived = self.until(COMMIT_MS, |state| {
            let prompts = state.response.as_ref().is_some_and(Response::prompts);
            state.commits > commits || state.url != before || state.failure.is_some() || prompts
        });
        if !arrived.await? {
            let message = format!("{} did not answer within {} s", host_of(url), COMMIT_MS / 1000);
            return Err(Error::new(Kind::Timeout, message, "Check the address, or try again later."));
        }
        self.admit_page().await?;
        if self.state(|state| state.failure.is_some()) {
            self.await_downloads().await;
        }
        self.update(|state| {
            // Chrome has judged a response that had no type, or that only a service worker saw.
            if let Some(begun) =
                state.downloads.begun.take().filter(|_| {
                    state.failure.is_some() && state.response.as_ref().is_none_or(Response::is_shown)
                })
            {
                let headers = [("content-type", &*begun.mime), ("content-disposition", "attachment")];
                state.response = begun.final_url.parse().ok().map(|url| Response::new(url, 0, headers));
            }
        });
        // A read goes on to the file's text, if it has any.
        let is_read = self.purpose() == Some(Purpose::Read);
        let is_file = self.state(|state| {
            state.response.as_ref().is_some_and(|response| !response.is_shown() && response.status < 400)
        });
        match load_error(self) {
            Some(error)
                if is_read
                    && is_file
                    && matches!(error.kind, Kind::Download | Kind::Network)
                    && self.state(|state| state.commits == commits) =>
            {
                Ok(())
            }
            error => error.map_or(Ok(()), Err),
        }
    }

    /// Asks a document that came unseen for its status and type, since a service worker may answer
    /// otherwise than the server did.
    pub(super) async fn confirm_response(&self) {
        let (unseen, doubtful, commits) = self.state(|state| {
            (state.came_unseen, state.is_response_doubtful && state.failure.is_none(), state.commits)
        });
        if unseen {
            self.see_past_worker();
        }
        if !doubtful {
            return;
        }
        let top = self.top();
        let gone = self.when(|state| (state.commits != commits || state.shows_error_page()).then_some(None));
        let asked = clock::either(gone, async { top.look(DocumentResponse).await.ok() });
        let Some((status, media_type)) = clock::within(CONFIRM_MS, asked).await.flatten() else { return };
        self.update(|state| {
            let Some(url) = state.url.clone().filter(|_| state.commits == commits) else { return };
            let agrees = |seen: &Response| {
                let is_relabelled = !seen.is_shown() && media_type == "application/json";
                (status == 0 || seen.status == status) && (seen.media_type() == media_type || is_relabelled)
            };
            if !state.response.as_ref().is_some_and(agrees) {
                state.response = Some(Response::new(url, status, [("content-type", &*media_type)]));
            }
            state.is_response_doubtful = false;
        });
    }
}

/// Why the tab's latest navigation gave no page, if it did not.
pub(super) fn load_error(tab: &Tab) -> Option<Error> {
    let (failure, response) = tab.state(|state| (state.failure.clone(), state.response.clone()));
    let broken = tab.state(|state| state.url.clone().zip(state.broken.get(&TOP_FRAME).cloned()));
    match (failure, response) {
        (_, Some(response)) if response.prompts() => Some(response.status_error("")),
        (None, _) => broken.map(|(url, code)| broke_off(&url, &code)),
        (Some(_), Some(response)) if response.status >= 400 => Some(response.status_error("")),
        (Some(_), Some(response)) if matches!(response.status, 204 | 205) => {
            let message = format!("{} answered HTTP {}, which has no content", response.url, response.status);
            Some(Error::new(Kind::NoContent, message, "Check that the address is a page."))
        }
        // A page is aborted too when its tab or Chrome closes as it arrives.
        (Some((_, code)), Some(response)) if code == ABORTED && !response.is_shown() => {
            Some(response.download_error())
        }
        (Some((url, code)), _) => Some(network_error(&url, &code)),
    }
}

pub(super) fn broke_off(url: &Url, code: &str) -> Error {
    let message = format!("{url} broke off before its end ({code})");
    Error::new(Kind::Network, message, "Open the address again, now or later.")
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

impl Response {
    /// The error for a status of 400 or more, with the start of what the page says.
    pub fn status_error(&self, page_text: &str) -> Error {
        let hint = match self.status {
            401 | 403 | 407 => {
                "The page may need a login. Ask the user to open it in Chrome, then try again."
            }
            408 | 429 | 500.. => "The site is busy or broken. Try again later.",
            _ => "Check the address. browser_snapshot shows the error page itself.",
        };
        let words = one_line(cut(page_text, 2_000));
        let excerpt =
            if words.is_empty() { words } else { format!("; the page says {:?}", cut(&words, 300)) };
        Error::new(Kind::Http, format!("{} answered HTTP {}{excerpt}", self.url, self.status), hint)
    }

    pub fn download_error(&self) -> Error {
        let name = self.file_name().map(|name| format!(" named {name:?}"));
        let message = format!(
            "{} is a download ({}{}), not a page",
            self.url,
            self.media_type(),
            name.unwrap_or_default()
        );
        Error::new(Kind::Download, message, "Give the user the link if they want the file.")
    }
}
