//! Looking at and touching a tab without the debugger, so that Chrome shows no banner. The elements
//! and their numbers are those of the page tools. The events are the page's own, and not trusted.

use futures_util::future::join_all;
use serde::Deserialize;
use url::Url;

use super::Operator;
use super::render::{control_line, quote};
use super::view::{describe, gather};
use crate::driver::actionable::{self, Element, refusal};
use crate::driver::typing::{Caret, Typed};
use crate::driver::{Browser, Page, Place, Purpose, Script, Tab, TabInfo, Until, clock};
use crate::page::dom::Key;
use crate::page::look::{Look, looks};
use crate::page::outline::{Content, Scope};
use crate::{Error, Kind, Result};

/// A page that takes longer over an event is probably showing a dialog.
const EVENT_MS: u32 = 5_000;
/// A navigation that a click starts shows within this time.
const REACTION_MS: u32 = 200;
const ARRIVAL_MS: u32 = 15_000;

looks! { in Script::new("dispatchClick", &["page/synthetic.js"]).after(&Script::ACTING);
    struct DispatchClick = dispatchClick -> Touch;
    struct InsertAtEnd<'a> { key: Key, text: &'a str } = insertAtEnd -> Touch;
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Touch {
    Done,
    /// The link that the click would have opened in a new tab.
    Opens(Url),
    Missed,
}

impl Operator<'_> {
    /// The whole page as a YAML list, with a `ref` on each element.
    pub async fn outline_as_yaml(&mut self, tab: &Tab) -> Result<(String, Place, Vec<String>)> {
        let (frames, mut warnings) = self.frames(tab).await?;
        let (url, ..) = join_all(frames.iter().map(|framed| describe(&framed.frame))).await.swap_remove(0)?;
        let (items, place, truncated) = gather(&frames, 0, &Scope::Page).await?;
        warnings.extend(
            truncated.then(|| "The page is larger than one capture holds, so its end is missing.".into()),
        );
        let living = tab.documents().await?;
        self.state.ids.keep_documents(tab.id(), &living.iter().map(String::as_str).collect::<Vec<_>>());
        let (page, mut yaml) = (url.parse().ok(), String::new());
        for (frame, item) in items {
            yaml += &match item.content {
                Content::Control(control) => {
                    let document = frames[frame].frame.document.as_deref().unwrap_or_default();
                    let number = self.state.ids.number(tab.id(), document, &control);
                    let line = control_line(number, &control, page.as_ref());
                    let reference = number - self.state.ref_offset;
                    list_item(&format!("{} [ref=s{reference}]", line.split_once(' ').unwrap_or_default().1))
                }
                Content::Text { role, text } if role.is_empty() => format!("- text: {}\n", quote(&text)),
                Content::Text { role, text } => list_item(&format!("{role} {}", quote(&text))),
                Content::Frame(_) => continue,
            };
        }
        self.reserve_ids().await?;
        Ok((yaml, place, warnings))
    }

    /// Clicks an element, or with `text` types into it, and says what came of that.
    pub async fn touch(&mut self, tab: &Tab, reference: &str, text: Option<&str>) -> Result<String> {
        let (element, name) = self.referred_to(tab, reference).await?;
        tab.begin_action().await?;
        let mut outcome = send_events(&element, text).await;
        tab.await_downloads().await;
        tab.end_action();
        for popup in tab.take_popups().await? {
            match popup.check().await {
                Err(refusal) if refusal.kind == Kind::UrlRefused => {
                    popup.close().await;
                    outcome = Err(super::effects::after_action(refusal));
                }
                _ => drop(popup.hand_over().await?),
            }
        }
        self.report_downloads().await?;
        let outcome =
            outcome.map(|done| self.notes.drain(..).fold(done, |done, note| format!("{done} {note}")));
        // This toolset has its own names for an element and a snapshot.
        let id = element.to_string();
        let renamed = |text: &str| text.replacen(&id, &name, 1).replace("browser_snapshot", "dom_snapshot");
        outcome
            .map(|done| renamed(&done))
            .map_err(|error| Error::new(error.kind, renamed(&error.message), renamed(&error.hint)))
    }

    async fn referred_to(&mut self, tab: &Tab, reference: &str) -> Result<(Element, String)> {
        let number =
            reference.trim_matches([' ', '[', ']']).trim_start_matches("ref=").trim_start_matches(['s', 'S']);
        let name = format!("s{number}");
        let id = number.parse::<u32>().ok().filter(|number| *number > 0);
        let id = id.map_or(0, |number| number.saturating_add(self.state.ref_offset));
        let hint = "Take a dom_snapshot of this tab, and use a ref from it.";
        let found = self.element_in(tab.clone(), &format!("e{id}")).await;
        found.map(|element| (element, name)).map_err(|error| match error.kind {
            Kind::StaleElement | Kind::InvalidArgument => Error::new(
                error.kind,
                format!("the ref {reference:?} is not, or no longer, on this page"),
                hint,
            ),
            _ => error,
        })
    }

    /// Closes any tab, and says whether it went. A page may first ask the user.
    pub async fn close_any(&mut self, tab: &TabInfo) -> bool {
        self.state.drop_tab(tab.id);
        clock::within(EVENT_MS, tab.close()).await.is_some()
    }
}

async fn send_events(element: &Element, text: Option<&str>) -> Result<String> {
    let (tab, commits) = (element.tab(), element.tab().state(|state| state.commits));
    let done = match text {
        Some(text) => format!("Typed into {element}.{}", type_into(element, text).await?),
        None => {
            element.aim(actionable::Purpose::Click).await?;
            format!("Clicked {element}.{}", send(element, DispatchClick).await?.unwrap_or_default())
        }
    };
    if !tab
        .until(REACTION_MS, |state| state.navigating || state.commits > commits || state.failure.is_some())
        .await?
    {
        return Ok(done);
    }
    tab.wait(Until::Parsed, ARRIVAL_MS).await?;
    tab.check().await?;
    Ok(format!("{done} The tab now shows {}.", TabInfo::get(tab.id()).await.unwrap_or_default().url))
}

/// Checks and reads back as the page tools do, and says what is worth saying.
async fn type_into(element: &Element, text: &str) -> Result<String> {
    let (field, insert) = (element.field().await?, InsertAtEnd { key: element.key, text });
    // All of an editor's text can be read only with real keys.
    if field.kind == "editor" {
        element.focus().await?;
        return Ok(send(element, insert)
            .await?
            .unwrap_or_else(|| " The editor's text was not read back.".into()));
    }
    let typing = element.prepare_typing(text, Caret::End).await?;
    if field.picker_form().is_some() {
        typing.send().await?;
    } else if let Some(remark) = send(element, insert).await? {
        return Ok(remark);
    }
    Ok(match typing.read_back().await? {
        Typed::Formatted(value) | Typed::Taken(Some(value)) => format!(" It now holds {value}."),
        Typed::Taken(None) => " The page acted on the text, and emptied the field.".into(),
        Typed::Held | Typed::Sent | Typed::Unread => String::new(),
    })
}

/// Sends the events once, and remarks on anything but a plain success.
async fn send(element: &Element, events: impl Look<Output = Touch>) -> Result<Option<String>> {
    let tab = element.tab();
    match tab.race(EVENT_MS, element.frame.look(events)).await? {
        None => Ok(Some(" The page does not respond, and may show the user a dialog.".into())),
        Some(Touch::Done) => Ok(None),
        Some(Touch::Opens(url)) => {
            let opened = tab.call().open(&url, Purpose::User).await?.hand_over().await?;
            Ok(Some(format!(" Its link opened in tab {}.", opened.id)))
        }
        Some(Touch::Missed) => Err(refusal(
            format!("{element} did not take the input"),
            "Take a dom_snapshot. The core toolset sends real input.",
        )),
    }
}

/// Page text must not turn the item into a mapping or a comment.
fn list_item(text: &str) -> String {
    match text.contains(": ") || text.contains(" #") {
        true => format!("- '{}'\n", text.replace('\'', "''")),
        false => format!("- {text}\n"),
    }
}
