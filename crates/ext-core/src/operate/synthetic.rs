//! Looking at and touching a tab without the debugger, so that Chrome shows no banner. The elements
//! and their numbers are those of the page tools. The events are the page's own, and not trusted.

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::render::{control_line, quote};
use super::view::{describe, gather};
use super::{Operator, SCRIPT};
use crate::chrome::host;
use crate::driver::actionable::Element;
use crate::driver::{Script, Tab, TabInfo};
use crate::page::outline::{Content, Scope};
use crate::{Error, Kind, Result};

const QUIET_SCRIPT: Script = Script(&["page/synthetic.js"]);
/// A page that takes longer over an event is probably showing a dialog.
const EVENT_MS: u32 = 5_000;
/// A navigation that a click starts shows within this time.
const REACTION_MS: u32 = 200;
const ARRIVAL_MS: u32 = 15_000;

/// What the page functions of `synthetic.js` return.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Touch {
    Done,
    /// Chrome lets only a trusted click open a tab, so the link is left to us.
    Opens(Url),
    Gone,
    Refused(String),
    Covered(String),
}

impl Operator<'_> {
    /// The whole page as a YAML list, with a `ref` on each element.
    pub async fn outline_quietly(&mut self, tab: &Tab) -> Result<(String, Vec<String>)> {
        let (frames, mut warnings) = self.frames(tab).await?;
        let (url, ..) = join_all(frames.iter().map(|framed| describe(&framed.frame))).await.swap_remove(0)?;
        let (items, _, truncated) = gather(&frames, 0, &Scope::Page).await?;
        warnings.extend(
            truncated.then(|| "The page is larger than one capture holds, so its end is missing.".into()),
        );
        let living = tab.documents().await?;
        self.desk.ids.keep_documents(tab.id(), &living.iter().map(String::as_str).collect::<Vec<_>>());
        let (page, mut yaml) = (url.parse().ok(), String::new());
        for (frame, item) in items {
            yaml += &match item.content {
                Content::Control(control) => {
                    let document = frames[frame].frame.document.as_deref().unwrap_or_default();
                    let number = self.desk.ids.number(tab.id(), document, &control);
                    let line = control_line(number, &control, page.as_ref());
                    list_item(&format!("{} [ref=s{number}]", line.split_once(' ').unwrap_or_default().1))
                }
                Content::Text { role, text } if role.is_empty() => format!("- text: {}\n", quote(&text)),
                Content::Text { role, text } => list_item(&format!("{role} {}", quote(&text))),
                Content::Frame(_) => continue,
            };
        }
        Ok((yaml, warnings))
    }

    /// Clicks an element, or with `text` types into it, and says what came of that.
    pub async fn touch(&mut self, tab: &Tab, reference: &str, text: Option<&str>) -> Result<String> {
        let element = self.referred_to(tab, reference).await?;
        tab.begin_action(self.call).await?;
        let outcome = self.send_events(&element, text).await;
        tab.end_action();
        for popup in tab.take_popups(self.call).await? {
            popup.leave_to_user().await;
        }
        outcome
    }

    async fn referred_to(&mut self, tab: &Tab, reference: &str) -> Result<Element> {
        let number =
            reference.trim_matches([' ', '[', ']']).trim_start_matches("ref=").trim_start_matches(['s', 'S']);
        let hint = "Take a dom_snapshot of this tab, and use a ref from it.";
        self.element_in(tab.clone(), number).await.map_err(|error| match error.kind {
            Kind::StaleElement | Kind::InvalidArgument => Error::new(
                error.kind,
                format!("the ref {reference:?} is not, or no longer, on this page"),
                hint,
            ),
            _ => error,
        })
    }

    async fn send_events(&self, element: &Element, text: Option<&str>) -> Result<String> {
        let (tab, frame) = (element.tab(), &element.frame);
        let (name, commits) = (element.to_string().replacen('e', "s", 1), tab.state(|state| state.commits));
        let (function, done) =
            if text.is_some() { ("typeQuietly", "Typed into") } else { ("clickQuietly", "Clicked") };
        // The functions of synthetic.js rest on these.
        frame.call::<serde::de::IgnoredAny>(SCRIPT, "describeViewport", json!([])).await?;
        let touch =
            tab.race(EVENT_MS, frame.call(QUIET_SCRIPT, function, json!([element.key, text]))).await?;
        let refusal = |kind, state: String, hint| Err(Error::new(kind, format!("{name} {state}"), hint));
        match touch {
            None => {
                return Ok(format!(
                    "{done} {name}. The page does not respond, and may show the user a dialog."
                ));
            }
            Some(Touch::Gone) => {
                return refusal(Kind::StaleElement, "is gone from the page".into(), "Take a dom_snapshot.");
            }
            Some(Touch::Refused(state)) => {
                return refusal(
                    Kind::NotActionable,
                    state,
                    "Take a dom_snapshot. The core toolset sends real input.",
                );
            }
            Some(Touch::Covered(cover)) => {
                return refusal(
                    Kind::Covered,
                    format!("is covered by {cover}"),
                    "Close what covers it, then try again.",
                );
            }
            Some(Touch::Opens(url)) => {
                self.call.admit(&url).await?;
                let opened = Tab::open(self.call).await?;
                opened.navigate(self.call, &url).await?;
                opened.leave_to_user().await;
                return Ok(format!("{done} {name}. Its link opened in tab {}.", opened.id()));
            }
            Some(Touch::Done) => {}
        }
        if !tab
            .until(REACTION_MS, |state| {
                state.navigating || state.commits > commits || state.failure.is_some()
            })
            .await?
        {
            return Ok(format!("{done} {name}."));
        }
        tab.until(ARRIVAL_MS, |state| !state.navigating && (state.parsed || state.failure.is_some())).await?;
        tab.admit_page(self.call).await?;
        let url = TabInfo::get(tab.id()).await.unwrap_or_default().url;
        Ok(format!("{done} {name}. The tab now shows {}.", crate::base::secrets::mask_passwords(&url)))
    }

    /// Closes any tab, and says whether it went. A page may first ask the user.
    pub async fn close_quietly(&mut self, tab: &TabInfo) -> bool {
        self.desk.drop_tab(tab.id);
        crate::chrome::clock::within(EVENT_MS, host::command("closeTab", json!([tab.id]))).await.is_some()
    }
}

/// Page text must not turn the item into a mapping or a comment.
fn list_item(text: &str) -> String {
    match text.contains(": ") || text.contains(" #") {
        true => format!("- '{}'\n", text.replace('\'', "''")),
        false => format!("- {text}\n"),
    }
}
