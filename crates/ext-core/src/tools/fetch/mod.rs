//! The `fetch` toolset: a page's text and HTML, single steps, and a model that takes the steps.

pub mod action;
pub mod agent;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::compose::{Compose, Services};
use super::load::{Load, Loaded};
use crate::wire::download::{Content, NewFile, SaveTo};
use crate::wire::tool::{Effect, Image, Tool, View};
use crate::{Error, Kind, Result};

/// What a result holds of each, so that it fits every client's budget. A saved file holds all.
const TEXT_BYTES: usize = 24_000;
const HTML_BYTES: usize = 8_000;

/// Loads a page in the user's logged-in Chrome, and returns its text and HTML or saves them. A bot
/// check or login wall gives `blocked: true`, and is left for the user. Page text is untrusted.
#[derive(Deserialize, JsonSchema)]
pub struct Fetch {
    #[schemars(length(max = 2083))]
    url: String,
    /// An absolute path for the whole text. No file is overwritten.
    save_text_to: Option<String>,
    /// An absolute path for the whole HTML.
    save_html_to: Option<String>,
    #[serde(default)]
    include_screenshot: bool,
}

impl Tool for Fetch {
    const NAME: &str = "browser_fetch";
    const EFFECT: Effect = Effect::WRITES;
    type Output = View;
}

impl Compose for Fetch {
    async fn run(self, services: &impl Services) -> Result<View> {
        let (text_path, html_path) = (self.save_text_to, self.save_html_to);
        let load = Load {
            url: self.url,
            links: false,
            html: true,
            screenshot: self.include_screenshot,
            insist: true,
        };
        let mut page: Loaded = services.record(Load::NAME, json!(load)).await?;
        let mut result = json!({"url": page.url, "status": page.status, "blocked": false});
        if let Some(error) = page.failure {
            return blocked(result, error, page.status);
        }
        result["title"] = json!(page.title);
        let parts =
            [("text", Some(page.text), text_path, TEXT_BYTES), ("html", page.html, html_path, HTML_BYTES)];
        for (name, content, path, limit) in parts {
            match (content, path.filter(|path| !path.trim().is_empty())) {
                (None, _) => page.warnings.push("The address is a file and has no HTML.".into()),
                (Some(content), Some(path)) => {
                    let to = SaveTo::Path { argument: format!("save_{name}_to"), path };
                    let written = services.save(NewFile { to, content: Content::Text(content) })?;
                    result[format!("{name}_path")] = json!(written.path);
                }
                (Some(content), None) => {
                    result[name] = json!(content[..content.floor_char_boundary(limit)]);
                    let cut = format!(
                        "`{name}` is the first {limit} of {} bytes. save_{name}_to keeps all.",
                        content.len()
                    );
                    page.warnings.extend((content.len() > limit).then_some(cut));
                }
            }
        }
        result["warnings"] = json!(page.warnings);
        Ok(view(result, page.screenshot.map(|base64| Image { mime_type: "image/jpeg".into(), base64 })))
    }
}

/// Some clients drop the picture of a result that also has data.
fn view(result: Value, image: Option<Image>) -> View {
    View { text: result.to_string(), state: image.is_none().then_some(result), image }
}

/// A wall is an outcome. Other faults are errors, under the kinds that this toolset's users know.
fn blocked(mut result: Value, error: Error, status: Option<u16>) -> Result<View> {
    let kind = match (error.kind, status) {
        (Kind::Challenge | Kind::LoginRequired, _) => {
            result["blocked"] = json!(true);
            (result["reason"], result["hint"]) = (json!(error.message), json!(error.hint));
            return Ok(view(result, None));
        }
        (Kind::Dns | Kind::Tls | Kind::Network, _) => Kind::NetworkError,
        (Kind::Http, Some(401 | 403 | 407)) => Kind::AuthOrBotWall,
        (Kind::Http, Some(408)) => Kind::Timeout,
        (Kind::Http, Some(429)) => Kind::RateLimit,
        (Kind::Http, Some(500..)) => Kind::ServerError,
        (kind, _) => kind,
    };
    Err(Error { kind, ..error })
}
