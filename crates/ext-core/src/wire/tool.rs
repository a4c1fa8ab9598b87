//! What a tool is: one type that holds its arguments, its description and its effect.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::schema;
use crate::Result;

/// A tool's definition. The type's fields are the arguments, and its doc comments become the
/// descriptions that the model reads. Limits given with `#[schemars(range(..), length(..))]` are
/// enforced before the tool runs.
pub trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    const EFFECT: Effect;
    /// Whether it runs the caller's JavaScript in a page, which the user must allow.
    const RUNS_SCRIPTS: bool = false;
    type Output: Output;
}

/// What a call may change. The MCP annotations are this value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub read_only: bool,
    pub destructive: bool,
    pub idempotent: bool,
    pub open_world: bool,
}

impl Effect {
    /// Reads from the web.
    pub const READS: Self = Self { read_only: true, destructive: false, idempotent: true, open_world: true };
    /// Reads what this machine already holds.
    pub const READS_LOCALLY: Self = Self { open_world: false, ..Self::READS };
    /// Adds or edits something that the user can undo.
    pub const WRITES: Self = Self { read_only: false, idempotent: false, ..Self::READS };
    /// May do what cannot be undone, so clients ask first.
    pub const COMMITS: Self = Self { destructive: true, ..Self::WRITES };

    pub const fn idempotent(self, idempotent: bool) -> Self {
        Self { idempotent, ..self }
    }
}

/// A result as it crosses the bridge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Record(Value),
    Paged {
        #[serde(flatten)]
        paged: Paged<Value>,
        #[serde(default)]
        cut: Cut,
    },
    Excerpt(Paged<Value>),
    View(View),
    Comments(Delivery<Value>),
    Download(Box<crate::wire::download::Plan<Value>>),
}

/// A form that a tool's result can take.
pub trait Output {
    /// The schema of `structuredContent`, for forms that always have it.
    fn schema() -> Option<Value>;
    fn into_reply(self) -> Result<Reply>;
}

/// A result that is one JSON object.
#[derive(Debug)]
pub struct Record<T>(pub T);

impl<T: Serialize + JsonSchema> Output for Record<T> {
    fn schema() -> Option<Value> {
        Some(schema::of_result::<T>())
    }

    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Record(serde_json::to_value(self.0)?))
    }
}

/// A long text that the relay stores and hands out in slices, each with the fields of `about`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paged<T> {
    pub shelf: Shelf,
    pub about: T,
    pub text: String,
    /// The length of the first slice.
    pub max_chars: usize,
}

/// The store that keeps a text. An id from one is unknown to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shelf {
    Browser,
    Site,
    /// Texts that the worker asked the relay to keep.
    Worker,
}

/// One slice of a stored text. Offsets count Unicode code points.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Slice<T> {
    pub snapshot_id: String,
    #[serde(flatten)]
    pub about: T,
    pub total_chars: usize,
    pub range_start: usize,
    pub range_end: usize,
    pub complete: bool,
    pub next_offset: Option<usize>,
    pub content: String,
}

impl<T: Serialize + JsonSchema> Output for Paged<T> {
    fn schema() -> Option<Value> {
        Some(schema::of_result::<Slice<T>>())
    }

    fn into_reply(self) -> Result<Reply> {
        Selected(self, Cut::default()).into_reply()
    }
}

/// Where the slices of a text begin and end, in code points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    /// Where the first slice begins.
    pub start: usize,
    /// For a slice that begins before this, the text ends here.
    pub seam: Option<usize>,
    /// Whether a slice ends at the end of a line, if one fits.
    pub whole_lines: bool,
}

/// A long text with a [`Cut`]. The field `outline` of its `about` goes out with the first slice only.
pub struct Selected<T>(pub Paged<T>, pub Cut);

impl<T: Serialize + JsonSchema> Output for Selected<T> {
    fn schema() -> Option<Value> {
        Paged::<T>::schema()
    }

    fn into_reply(self) -> Result<Reply> {
        let Self(Paged { shelf, about, text, max_chars }, cut) = self;
        Ok(Reply::Paged { paged: Paged { shelf, about: serde_json::to_value(about)?, text, max_chars }, cut })
    }
}

/// A long text whose first `max_chars` are returned as plain text. The relay stores the whole.
pub struct Excerpt<T>(pub Paged<T>);

impl<T: Serialize> Output for Excerpt<T> {
    fn schema() -> Option<Value> {
        None
    }

    fn into_reply(self) -> Result<Reply> {
        let Paged { shelf, about, text, max_chars } = self.0;
        Ok(Reply::Excerpt(Paged { shelf, about: serde_json::to_value(about)?, text, max_chars }))
    }
}

/// A result on its way to the relay, which notes how far the session's comments have been delivered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery<T> {
    pub session: String,
    pub report: T,
}

impl<T: Serialize + JsonSchema> Output for Delivery<T> {
    fn schema() -> Option<Value> {
        Some(schema::of_result::<T>())
    }

    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Comments(Delivery { session: self.session, report: serde_json::to_value(self.report)? }))
    }
}

/// A result that is text for the model, and perhaps a picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub text: String,
    pub image: Option<Image>,
    /// The same as data, for programs that asked for it.
    pub state: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub mime_type: String,
    pub base64: String,
}

impl Output for View {
    fn schema() -> Option<Value> {
        None
    }

    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::View(self))
    }
}
