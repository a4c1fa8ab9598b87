//! What a developer would open the DevTools for: the console, a script's value and a picture.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{in_tab, listed};
use crate::base::secrets;
use crate::base::text::cut;
use crate::driver::{Call, Cdp, Form, Frame, Page, Run, Script, Tab, TabId};
use crate::page::look::looks;
use crate::wire::tool::{Effect, Tool, View};
use crate::{Error, Kind, Result};

looks! { in Script::MAIN_WORLD;
    /// Gives nothing if recording had not begun in this document.
    struct ConsoleLines { forget: bool } = consoleLines -> Option<Console>;
    /// Gives nothing if the page goes away first.
    struct Evaluate<'a> { code: &'a str } = evaluate -> Option<Evaluated>;
}

fn text(text: &str) -> View {
    View { text: text.into(), ..View::default() }
}

/// The top document, once the policy has admitted it. Calls cannot reach one that replaces it.
async fn document(tab: &Tab) -> Result<Frame> {
    Ok(tab.frames().await?.0.swap_remove(0).frame)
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

pub(super) async fn console(tab: &Tab, forget: bool) -> Result<Option<Console>> {
    document(tab).await?.look(ConsoleLines { forget }).await
}

impl Tool for ConsoleLogs {
    const NAME: &str = "console_logs";
    const EFFECT: Effect = Effect::READS;
    type Output = View;
}

impl Run for ConsoleLogs {
    async fn run(self, call: &Call) -> Result<View> {
        let console = in_tab(call, listed(call, self.tab), async |_, tab| console(tab, false).await);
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
    /// The page's CSP forbids `eval`, and nothing has run.
    Forbidden,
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
            // The code must not run a second time, so this looks at one document alone.
            match document(tab).await?.look(Evaluate { code: &self.code }).await? {
                Some(Evaluated::Forbidden) => self.by_debugger(tab).await.map(Some),
                outcome => Ok(outcome),
            }
        });
        match evaluated.await? {
            Some(Evaluated::Json(json)) => Ok(text(&json)),
            Some(Evaluated::Thrown(error)) => {
                Err(Error::invalid(format!("the code threw: {}", cut(&error, 1000)), "Correct `code`."))
            }
            _ => Err(Error::new(
                Kind::NoEffect,
                "the page went away before the value came",
                "The code may have run. Look at the tab before you run it again.",
            )),
        }
    }
}

impl Eval {
    async fn by_debugger(&self, tab: &Tab) -> Result<Evaluated> {
        tab.attach().await?;
        tab.check().await?;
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
        let picture = in_tab(call, listed(call, self.tab), async |_, tab| tab.print(Form::PngView).await);
        Ok(View { image: Some(picture.await?.image), ..text(&format!("Tab {}.", self.tab)) })
    }
}
