//! The one error type that every tool reports.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure as the caller sees it: a stable kind, the cause and the next step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    pub hint: String,
}

/// What went wrong, for programs. The snake-case names are a public interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    // The call
    InvalidArgument,
    UnknownSnapshot,
    UnknownSession,
    TooLarge,
    Timeout,

    // The set-up
    Configuration,
    NotConnected,
    Disconnected,
    Paused,
    Browser,

    // Loading a page
    UrlRefused,
    Dns,
    Tls,
    Network,
    Http,
    Download,
    NoContent,
    Unreadable,
    Challenge,
    TabClosed,

    // Acting on a page
    NoPage,
    StaleElement,
    Covered,
    NotActionable,
    Ambiguous,
    NoEffect,
    DialogOpen,
    UserHasTab,
    DebuggerDetached,
    FileRefused,

    // Sites
    LoginRequired,
    LoginUnknown,
    ConsentRequired,
    NotFound,
    Private,
    RateLimited,
    SiteChanged,

    // The names that the `fetch` toolset has for faults of loading
    NetworkError,
    RateLimit,
    AuthOrBotWall,
    ServerError,

    /// A fault of ours, or a kind from a newer build.
    #[serde(other)]
    Internal,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Error {
    pub fn new(kind: Kind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: hint.into() }
    }

    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Kind::InvalidArgument, message, hint)
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(
            Kind::Internal,
            format!("browser-mcp failed internally: {cause}"),
            "Try once more. If it fails again, report this message as a bug.",
        )
    }
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::internal(cause)
    }
}
