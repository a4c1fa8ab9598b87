//! What the shared flows need to know about a site.

use url::Url;

use super::budget::Budget;
use super::comments::source::{CommentSource, ListSource};
use super::convert::url;
use super::seen::Seen;
use super::transcript::TranscriptSource;
use crate::driver::Handler;
use crate::driver::Millis;
use crate::sites::Response;
use crate::{Error, Kind};

pub struct Site {
    /// The `platform` of results, and the start of the site's tool names.
    pub id: &'static str,
    pub name: &'static str,
    pub home: &'static str,
    /// The page that the site's search opens for "tea", which `check-sites` asks for.
    pub sample: &'static str,
    /// Whether a host name is the site's own.
    pub owns: fn(&str) -> bool,
    /// Whether an address must be opened to learn what it names.
    pub is_short: fn(&Url) -> bool,
    /// Whether a bare id is enough to tell this site from the others.
    pub has_telling_ids: bool,
    /// The least time between the starts of two calls.
    pub gap: Millis,
    pub budget: Budget,
    /// Parts of the paths of the page's own requests whose responses are recorded.
    pub requests: &'static [&'static str],
    /// Finds the responses that a served document carries, where its scripts remove themselves.
    pub unpack: Option<fn(&Response) -> Vec<Response>>,
    /// Property paths of `window` that are copied out at each look.
    pub state: &'static [&'static str],
    /// Set for a site whose tools need a login.
    pub gate: Option<Gate>,
    /// A second host with the same pages, to which some accounts belong in place of the home page's.
    pub twin: Option<&'static str>,
    pub obstacle: fn(&Seen) -> Option<Obstacle>,
    /// The tool that reads an address of this site better than `browser_read` does.
    pub tool_for: fn(&Url) -> Option<&'static str>,
    /// The site's own toolset.
    pub tools: &'static [Handler],
    pub comments: Option<CommentSource>,
    pub lists: &'static [ListSource],
    pub transcripts: Option<TranscriptSource>,
    /// Whether it searches the whole web.
    pub is_engine: bool,
}

/// What schemas and descriptions say about a site.
pub struct Facts {
    pub id: &'static str,
    pub name: &'static str,
    pub needs_login: bool,
    pub is_engine: bool,
    pub has_comments: bool,
    pub has_lists: bool,
    pub has_transcripts: bool,
}

impl Facts {
    pub const fn of(site: &Site) -> Self {
        Self {
            id: site.id,
            name: site.name,
            needs_login: site.gate.is_some(),
            is_engine: site.is_engine,
            has_comments: site.comments.is_some(),
            has_lists: !site.lists.is_empty(),
            has_transcripts: site.transcripts.is_some(),
        }
    }
}

pub struct Gate {
    pub login_url: &'static str,
    pub login: fn(&Seen) -> Login,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Login {
    /// With the account's name, if the page shows one.
    In(Option<String>),
    Out,
    Unknown,
}

/// Why a site does not show what was asked for. Each text is the sign that was seen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A CAPTCHA or another check that only the user may answer.
    Challenge(String),
    RateLimited(String),
    /// A refusal that often passes within seconds.
    Refused(String),
    Consent,
    LoggedOut,
    Deleted(String),
    Private(String),
}

impl Obstacle {
    /// What an HTTP status means on every site.
    pub fn of_status(status: u16) -> Option<Self> {
        let obstacle = match status {
            401 => return Some(Self::LoggedOut),
            404 | 410 => Self::Deleted,
            429 => Self::RateLimited,
            500..=599 => Self::Refused,
            _ => return None,
        };
        Some(obstacle(format!("HTTP {status}")))
    }
}

impl Site {
    /// What a site leaves out: `Site { id: "forum", ..Site::PLAIN }`.
    pub const PLAIN: Self = Self {
        id: "",
        name: "",
        home: "",
        sample: "",
        owns: |_| false,
        is_short: |_| false,
        has_telling_ids: false,
        gap: 3_000,
        budget: Budget { hour: 300, day: 1_500 },
        unpack: None,
        twin: None,
        requests: &[],
        state: &[],
        gate: None,
        obstacle: |_| None,
        tool_for: |_| None,
        tools: &[],
        comments: None,
        lists: &[],
        transcripts: None,
        is_engine: false,
    };

    pub fn has(&self, url: &Url) -> bool {
        url.domain().is_some_and(|host| (self.owns)(host.trim_end_matches('.')))
    }

    /// Whether the response to a request of the page is recorded.
    pub fn records(&self, url: &Url) -> bool {
        self.has(url) && self.requests.iter().any(|part| url.path().contains(part))
    }

    /// The same page on the site's other host.
    pub fn twin_of(&self, page: &Url) -> Option<Url> {
        let home = url(self.home);
        let hosts = [home.host_str()?, self.twin?];
        let other = hosts[1 - hosts.iter().position(|host| page.host_str() == Some(host))?];
        let mut twin = page.clone();
        twin.set_host(Some(other)).ok().map(|()| twin)
    }

    pub fn login(&self, seen: &Seen) -> Login {
        self.gate.as_ref().map_or(Login::Unknown, |gate| (gate.login)(seen))
    }

    pub fn login_url(&self) -> &'static str {
        self.gate.as_ref().map_or(self.home, |gate| gate.login_url)
    }

    /// The error for a page that is not understood.
    pub fn changed(&self, what: impl std::fmt::Display) -> Error {
        Error::new(
            Kind::SiteChanged,
            format!("{} may have changed its pages: {what}", self.name),
            "Read the page with browser_read instead. `browser-mcp check-sites` helps to report this.",
        )
    }

    pub fn error(&self, obstacle: &Obstacle) -> Error {
        let name = self.name;
        match obstacle {
            Obstacle::Challenge(sign) => Error::new(
                Kind::Challenge,
                format!("{name} asks for a CAPTCHA or another human check ({sign})"),
                "The tab is left open in Chrome. Ask the user to complete the check and close that tab, \
                 then call again.",
            ),
            Obstacle::Refused(sign) => Error::new(
                Kind::RateLimited,
                format!("{name} keeps refusing the request ({sign})"),
                "It is busy or it is limiting requests. Wait a few minutes.",
            ),
            Obstacle::RateLimited(sign) => Error::new(
                Kind::RateLimited,
                format!("{name} is limiting requests ({sign})"),
                "Wait a few minutes. More calls now can lengthen the limit.",
            ),
            Obstacle::Consent => Error::new(
                Kind::ConsentRequired,
                format!("{name} shows a consent form in place of the page"),
                "The tab is left open in Chrome. Ask the user to answer the form, then call again.",
            ),
            Obstacle::LoggedOut => Error::new(
                Kind::LoginRequired,
                format!("Chrome is not logged in to {name}"),
                format!(
                    "Ask the user to log in at {}{} and wait for them, then call again.",
                    self.login_url(),
                    self.twin.map(|host| format!(" or on {host}")).unwrap_or_default()
                ),
            ),
            Obstacle::Deleted(sign) => Error::new(
                Kind::NotFound,
                format!("{name} says that this is deleted or does not exist ({sign})"),
                "Check the link, or search for the post to get a fresh one.",
            ),
            Obstacle::Private(sign) => Error::new(
                Kind::Private,
                format!("{name} does not show this to the user's account ({sign})"),
                "It is private or withheld, so calling again will not help.",
            ),
        }
    }
}
