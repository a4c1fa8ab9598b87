//! What a developer would open the DevTools for: the console, a script's value and a picture.

use base64::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{in_tab, listed};
use crate::base::secrets;
use crate::chrome::{Cdp, clock, host};
use crate::driver::{Call, Frame, Tab, TabId};
use crate::page::outline::shorten;
use crate::tools::reader::EXCERPT_CHARS;
use crate::wire::tool::{Effect, Image, Run, Tool, View};
use crate::{Error, Kind, Result};

/// Chrome never answers for a window that is covered.
const FRONT_CAPTURE_MS: u32 = 3_000;
/// Clients refuse larger pictures.
const MAX_SIDE: u32 = 2_000;
const MAX_BASE64_BYTES: usize = 700_000;

fn text(text: &str) -> View {
    View { text: shorten(text, EXCERPT_CHARS), ..View::default() }
}

/// The top document, once the policy has admitted it. Calls cannot reach one that replaces it.
async fn document(call: &Call, tab: &Tab) -> Result<Frame> {
    Ok(tab.frames(call).await?.0.swap_remove(0).frame)
}

/// Returns a tab's console output and uncaught errors since its last dom_snapshot.
#[derive(Deserialize, JsonSchema)]
pub struct ConsoleLogs {
    tab: TabId,
}

#[derive(Deserialize)]
pub(super) struct Console {
    lines: Vec<String>,
    dropped: u32,
}

/// Gives nothing if recording had not begun in this document.
pub(super) async fn console(call: &Call, tab: &Tab, forget: bool) -> Result<Option<Console>> {
    document(call, tab).await?.call_main("consoleLines", json!([forget])).await
}

impl Tool for ConsoleLogs {
    const NAME: &str = "console_logs";
    const EFFECT: Effect = Effect::READS;
    type Output = View;
}

impl Run for ConsoleLogs {
    async fn run(self, call: &Call) -> Result<View> {
        let console = in_tab(call, listed(call, self.tab), async |_, tab| console(call, tab, false).await);
        Ok(match console.await? {
            None => text("This page has had no dom_snapshot, so recording begins now."),
            Some(Console { lines, .. }) if lines.is_empty() => text("Nothing was logged."),
            Some(Console { lines, dropped }) => {
                let note = (dropped > 0).then(|| format!("{dropped} earlier lines were dropped."));
                text(
                    &note
                        .into_iter()
                        .chain(lines.iter().map(|line| secrets::mask(line)))
                        .collect::<Vec<_>>()
                        .join("\n"),
                )
            }
        })
    }
}

/// Runs JavaScript in a tab's page, and returns the last expression's value as JSON. A promise is awaited.
#[derive(Deserialize, JsonSchema)]
pub struct Eval {
    tab: TabId,
    #[schemars(length(min = 1, max = 100_000))]
    code: String,
}

/// What the main-world function `evaluate` returns.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Evaluated {
    Json(String),
    Thrown(String),
}

impl Tool for Eval {
    const NAME: &str = "eval_js";
    const EFFECT: Effect = Effect::COMMITS;
    const RUNS_SCRIPTS: bool = true;
    type Output = View;
}

impl Run for Eval {
    async fn run(self, call: &Call) -> Result<View> {
        let evaluated = in_tab(call, listed(call, self.tab), async |_, tab| {
            // A page that goes away gives null too, and the code must not run a second time then.
            match document(call, tab).await?.call_main::<Value>("evaluate", json!([self.code])).await? {
                Value::Null => Ok(Evaluated::Thrown("the page went away before the value came".into())),
                forbidden if forbidden == "forbidden" => self.by_debugger(call, tab).await,
                outcome => Ok(serde_json::from_value(outcome)?),
            }
        });
        match evaluated.await? {
            Evaluated::Json(json) => Ok(text(&json)),
            Evaluated::Thrown(error) => {
                Err(Error::invalid(format!("the code threw: {error:.1000}"), "Correct `code`."))
            }
        }
    }
}

impl Eval {
    async fn by_debugger(&self, call: &Call, tab: &Tab) -> Result<Evaluated> {
        tab.attach().await?;
        tab.admit_page(call).await?;
        let request = json!({"expression": self.code, "awaitPromise": true, "returnByValue": true});
        let answer: Value = tab.query(Cdp::Evaluate, request).await?;
        let exception = &answer["exceptionDetails"]["exception"];
        Ok(match exception["description"].as_str() {
            Some(description) => Evaluated::Thrown(description.lines().next().unwrap_or_default().into()),
            None if exception.is_object() => Evaluated::Thrown(exception["value"].to_string()),
            None => Evaluated::Json(answer["result"]["value"].to_string()),
        })
    }
}

/// Returns a picture of what a tab shows.
#[derive(Deserialize, JsonSchema)]
pub struct Screenshot {
    tab: TabId,
}

impl Tool for Screenshot {
    const NAME: &str = "tab_screenshot";
    const EFFECT: Effect = Effect::READS;
    type Output = View;
}

impl Run for Screenshot {
    async fn run(self, call: &Call) -> Result<View> {
        let picture = in_tab(call, listed(call, self.tab), async |_, tab| {
            let picture = fit(png_of(tab).await?).await?;
            tab.admit_page(call).await.map(|()| picture)
        });
        Ok(View { image: Some(picture.await?), ..text(&format!("Tab {}.", self.tab)) })
    }
}

/// Only the tab in front can be captured without the debugger.
async fn png_of(tab: &Tab) -> Result<String> {
    let in_front = clock::within(FRONT_CAPTURE_MS, host::invoke("captureFrontTab", json!([tab.id()]))).await;
    if let Some(Ok(Some(png))) = in_front {
        return Ok(png);
    }
    tab.attach().await?;
    let captured: Value = tab.query(Cdp::Screenshot, json!({"format": "png"})).await?;
    let undrawn = || Error::new(Kind::Browser, "Chrome drew no picture", "Call tab_select, then try again.");
    captured["data"].as_str().map(String::from).ok_or_else(undrawn)
}

/// A PNG that is too large for clients becomes a JPEG.
async fn fit(png: String) -> Result<Image> {
    let header = BASE64_STANDARD.decode(png.get(..32).unwrap_or_default()).map_err(Error::internal)?;
    let sides = header.get(16..).unwrap_or_default().as_chunks::<4>().0;
    let longest = sides.iter().map(|side| u32::from_be_bytes(*side)).max().unwrap_or(1);
    if longest <= MAX_SIDE && png.len() <= MAX_BASE64_BYTES {
        return Ok(Image { mime_type: "image/png".into(), base64: png });
    }
    let mut scale = (f64::from(MAX_SIDE) / f64::from(longest)).min(1.0);
    loop {
        let base64: String = host::invoke("shrinkImage", json!([png, scale])).await?;
        if base64.len() <= MAX_BASE64_BYTES {
            return Ok(Image { mime_type: "image/jpeg".into(), base64 });
        }
        scale *= 0.7;
    }
}
