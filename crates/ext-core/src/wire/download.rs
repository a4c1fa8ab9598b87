//! Files that the relay writes. A download is a plan: an adapter says what to fetch, and the relay fetches it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::schema;
use super::tool::{Output, Reply};
use crate::Result;
use crate::base::policy::HostList;

/// The files of one post. The fields of `about` become part of the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan<T> {
    pub about: T,
    pub job: Job,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// What every file name starts with. It may hold page text; the relay makes it safe.
    pub name: Name,
    pub sources: Vec<Source>,
    /// Whether the sources are the fragmented MP4 tracks of one file.
    pub tracks: bool,
    /// The site's media hosts. No request goes anywhere else.
    pub hosts: HostList,
    /// The sites that are off limits to the call. The worker fills it in, since only it knows the popup's list.
    pub denied: HostList,
    /// For hosts that refuse a request with no range or an open one: how much each request asks for.
    pub range_bytes: Option<u64>,
    pub referer: String,
    pub user_agent: String,
    pub destination: Destination,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub title: Option<String>,
    /// The platform and the post, such as `douyin_7412345678901234567`.
    pub post: String,
}

/// One file, and the mirrors that serve it, best first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub media: Media,
    pub urls: Vec<Url>,
    /// The length that the page states. A shorter copy is refused.
    pub bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Media {
    Image,
    Video,
    Audio,
}

impl std::fmt::Display for Media {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// The caller's choices, as given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub output_dir: Option<String>,
    pub overwrite: bool,
    pub max_file_mb: u64,
}

/// The result of a download.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Saved<T> {
    #[serde(flatten)]
    pub about: T,
    pub output_dir: String,
    pub downloaded: usize,
    pub total_bytes: u64,
    pub items: Vec<SavedFile>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SavedFile {
    pub index: usize,
    pub media_type: Media,
    pub source_url: String,
    pub final_url: String,
    pub path: String,
    pub bytes: u64,
    pub content_type: String,
    pub sha256: String,
}

/// A file whose content the worker holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct NewFile {
    pub to: SaveTo,
    pub content: Content,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SaveTo {
    /// The path that the caller gave in `argument`.
    Path { argument: String, path: String },
    /// `name` may hold page text; the relay makes it safe.
    Folder { output_dir: Option<String>, name: String, overwrite: bool },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Text(String),
    Base64(String),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Written {
    pub path: String,
    pub bytes: u64,
    pub sha256: String,
}

impl<T: Serialize + JsonSchema> Output for Plan<T> {
    fn schema() -> Option<Value> {
        Some(schema::of_result::<Saved<T>>())
    }

    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Download(Box::new(Plan { about: serde_json::to_value(self.about)?, job: self.job })))
    }
}
