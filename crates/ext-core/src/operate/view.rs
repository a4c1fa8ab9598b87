//! The reply of every page tool: what was done, a picture, and the page's text and elements.

use std::ops::Range;

use futures_util::future::{FutureExt, join, join_all, try_join};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::render::{self, quote};
use super::{Operator, Spot, logs};
use crate::base::text::{cut, shorten};
use crate::driver::actionable::{RecordControls, refusal};
use crate::driver::{Browser, Form, Frame, Framed, Message, Page, Picture, Place, Script, Tab, TabId};
use crate::page::analysis::Job;
use crate::page::dom::{Key, Rect};
use crate::page::extract::{Embeds, Style};
use crate::page::look::looks;
use crate::page::outline::{Content, Control, Item, Outline, Scope};
use crate::page::reading::Reading;
use crate::wire::tool::View;
use crate::{Error, Kind, Result};

/// The contract's length of `visible_text`.
const STATE_TEXT_CHARS: usize = 12_000;
/// How often a look is tried in which the page or a frame is replaced. Unlike a read, a snapshot
/// does not wait for a navigation that is still pending.
const LOOKS: usize = 3;

/// How many of the page's passing messages a reply holds.
const MAX_MESSAGES: usize = 5;

/// What a reply should hold.
#[derive(Clone)]
pub struct Show {
    pub screenshot: bool,
    pub changes: bool,
    pub scope: Scope,
    /// Counts from 1.
    pub part: usize,
    pub wait_ms: Option<u32>,
}

impl Default for Show {
    fn default() -> Self {
        Self { screenshot: true, changes: false, scope: Scope::Viewport, part: 1, wait_ms: None }
    }
}

looks! { in Script::READING;
    struct RecordStart { root: Option<Key>, max_chars: Option<usize> } = recordReading -> String;
}

looks! { in Script::ACTING;
    struct DescribeViewport = describeViewport -> (String, String, Viewport);
}

#[derive(Default, Serialize, Deserialize)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    device_scale_factor: f64,
    scroll_x: u32,
    scroll_y: u32,
    document_width: u32,
    document_height: u32,
}

/// One look at a tab.
#[derive(Default)]
struct PageState {
    url: String,
    title: String,
    viewport: Viewport,
    screenshot: Option<Picture>,
    /// The ids of the documents, the top one first.
    documents: Vec<String>,
    /// Those of all the tab's documents, hidden ones too.
    living: Vec<String>,
    /// An element gets its number, and with it its final line, only when its part is shown.
    lines: Vec<String>,
    /// The lines that each part holds.
    parts: Vec<Range<usize>>,
    /// For each line that is an element: the index of its document, the element and its box.
    elements: Vec<Option<(usize, Box<Control>, Rect)>>,
    place: Option<Place>,
    /// The whole document's text, for the structured state.
    text: String,
    /// What the page has logged, and no reply has told of.
    errors: Vec<Message>,
}

/// A look at the whole page, kept so that its later parts join the first and cost no capture.
pub struct KeptPage {
    /// The tab, how many documents it had shown, and what was asked for.
    of: (TabId, u32, Scope),
    page: PageState,
}

pub async fn describe(frame: &Frame) -> Result<(String, String, Viewport)> {
    frame.look(DescribeViewport).await
}

impl Operator<'_> {
    pub async fn view(&mut self, action: &str, show: Show) -> Result<View> {
        let saved = self.report_downloads().await?;
        let mut view = loop {
            let shown = self.state.tabs.last().and_then(|id| self.call.kept(*id));
            match (self.view_current(action, show.clone()).await, shown) {
                (Err(error), Some(tab)) if self.has_closed_itself(&tab, &error).await => {
                    self.return_from(&tab).await?
                }
                (view, _) => break view?,
            }
        };
        if !saved.is_empty() && self.call.settings().structured {
            view.state.get_or_insert_default()["downloads"] = json!(saved);
        }
        Ok(view)
    }

    async fn view_current(&mut self, action: &str, show: Show) -> Result<View> {
        if self.state.tabs.is_empty() {
            self.note("No tab is open.");
            return Ok(View { text: std::mem::take(&mut self.notes).join(" "), ..View::default() });
        }
        let tab = self.current()?;
        let of = (tab.id(), tab.state(|state| state.commits), show.scope.clone());
        let page = match self.state.kept_page.take().filter(|kept| show.part > 1 && kept.of == of) {
            Some(kept) => tab.check().await.map(|()| kept.page),
            None => self.take_in(&tab, &show).await,
        };
        let mut page = match page {
            Err(error) if error.kind == Kind::DialogOpen => self.behind_dialog(&tab, &show),
            page => page?,
        };
        if let Some(status) = tab
            .state(|state| state.response.as_ref().map(|response| response.status))
            .filter(|status| *status >= 400)
        {
            self.note(format!("The server answered HTTP {status}."));
        }
        self.note_errors(&tab, &std::mem::take(&mut page.errors));
        self.state.last_url = (!tab.is_borrowed()).then(|| page.url.clone());
        let Some(shown) = page.parts.get(show.part - 1).cloned() else {
            return Err(no_such_part(page.parts.len(), show.part));
        };
        let (url, mut numbers) = (page.url.parse().ok(), Vec::new());
        for (line, element) in page.lines[shown.clone()].iter_mut().zip(&page.elements[shown.clone()]) {
            if let Some((document, control, _)) = element {
                let number = self.state.ids.number(tab.id(), &page.documents[*document], control);
                *line = render::control_line(number, control, url.as_ref());
                numbers.push(number);
            }
        }
        self.reserve_ids().await?;
        let messages = render::unshown(std::mem::take(&mut self.messages), &page.lines[shown.clone()]);
        if !messages.is_empty() {
            let latest = &messages[messages.len().saturating_sub(MAX_MESSAGES)..];
            self.note(format!(
                "The page also said: {}.",
                latest.iter().map(|text| quote(text)).collect::<Vec<_>>().join(", ")
            ));
        }
        let body = self.body(&page, &show, shown.clone());
        let state =
            self.call.settings().structured.then(|| self.structured(&tab, action, &page, shown, &numbers));
        let text = [std::mem::take(&mut self.notes).join(" "), header(&page), body.join("\n")]
            .join("\n")
            .trim()
            .into();
        let image = page.screenshot.take().map(|screenshot| screenshot.image);
        if show.scope != Scope::Viewport && page.place.is_some() {
            self.state.kept_page = Some(KeptPage { of, page });
        }
        Ok(View { text, image, state })
    }

    async fn take_in(&mut self, tab: &Tab, show: &Show) -> Result<PageState> {
        if let Some(ms) = show.wait_ms.filter(|ms| *ms > 0) {
            tab.until(ms, |_| false).await?;
        }
        match self.attach(tab).await {
            Err(error) if error.kind == Kind::DialogOpen => return Err(error),
            Err(error) => self.note(format!("Only text can be had: {error}.")),
            Ok(()) => {}
        }
        let mut looks = 1;
        loop {
            let (commits, notes) = (tab.state(|state| state.commits), self.notes.len());
            let page = self.look(tab, show).await;
            // A look across a commit may join one document's address to the next one's text.
            let is_torn = match &page {
                Ok(_) => tab.state(|state| state.commits) != commits,
                Err(error) => error.kind == Kind::Browser,
            };
            if !is_torn || looks == LOOKS {
                return page;
            }
            self.notes.truncate(notes);
            self.await_page(tab).await?;
            looks += 1;
        }
    }

    async fn look(&mut self, tab: &Tab, show: &Show) -> Result<PageState> {
        tab.check().await?;
        let wants_picture = show.screenshot && tab.state(|state| state.attached);
        let picture = async { Ok(if wants_picture { Some(tab.print(Form::View).await) } else { None }) };
        // Chrome takes longer over the picture than over the rest.
        let (screenshot, (mut page, notes)) = try_join(picture, PageState::of(tab, &show.scope)).await?;
        self.notes.extend(notes);
        page.screenshot = screenshot.transpose().unwrap_or_else(|error| {
            self.note(format!("There is no picture: {error}."));
            None
        });
        if let Some(shot) = &page.screenshot {
            self.state.picture =
                Some((f64::from(page.viewport.width) / f64::from(shot.width), shot.width, shot.height));
            self.state.last_screenshot = Some(shot.clone());
        }
        self.state.ids.keep_documents(tab.id(), &page.living.iter().map(String::as_str).collect::<Vec<_>>());
        Ok(page)
    }

    /// One part of a field's whole value, of which a snapshot shows only the start.
    pub async fn whole_value(&mut self, id: &str, part: usize) -> Result<View> {
        let element = self.element(&Spot::Element(id.into()), |_| true).await?;
        let field = element.field().await?;
        if field.secret || matches!(&*field.kind, "other" | "terminal" | "select") {
            return Err(refusal(
                format!("{element} has no text that can be given"),
                "Use find or part without element_id.",
            ));
        }
        let value = element.whole_value(&field).await?;
        self.frames(element.tab()).await?;
        let lines = render::text_lines("", &value);
        let parts = render::parts(&lines);
        let shown = parts.get(part - 1).cloned().ok_or_else(|| no_such_part(parts.len(), part))?;
        let count = value.chars().count();
        let header = format!(
            "Untrusted value of {element}, {count} characters in strings to be joined. Part {part} of {}:",
            parts.len()
        );
        Ok(View { text: format!("{header}\n{}", lines[shown].join("\n")), ..View::default() })
    }

    /// A dialog stops the page, so all that can be shown is an earlier picture of the same document.
    fn behind_dialog(&mut self, tab: &Tab, show: &Show) -> PageState {
        if let Some(dialog) = tab.state(|state| state.dialog.clone()) {
            let preset = Some(&dialog.default_prompt)
                .filter(|text| !text.is_empty())
                .map(|text| format!(" (preset {})", quote(&shorten(text, 200))));
            let message = quote(&shorten(&dialog.message, 2_000));
            self.note(format!(
                "A {} dialog is open: {message}{}. Answer it with browser_dialog.",
                dialog.kind,
                preset.unwrap_or_default()
            ));
        }
        let url = tab.state(|state| state.url.as_ref().map(ToString::to_string)).unwrap_or_default();
        PageState {
            url,
            parts: render::parts(&[]),
            screenshot: self.state.last_screenshot.clone().filter(|shot| show.screenshot && shot.is_of(tab)),
            ..PageState::default()
        }
    }

    /// The lines to send.
    fn body(&mut self, page: &PageState, show: &Show, shown: Range<usize>) -> Vec<String> {
        let (parts, mut lines) = (&page.parts, page.lines[shown].to_vec());
        if show.scope == Scope::Viewport && page.place.is_some() {
            let before = self.state.last_lines.replace((page.documents[0].clone(), lines.clone()));
            let changes = before.filter(|(document, _)| show.changes && *document == page.documents[0]);
            let changes = changes.map(|(_, before)| render::changes(&before, &lines));
            if let Some(changes) = changes.filter(|changes| render::parts(changes).len() == 1) {
                lines =
                    if changes.is_empty() { vec!["Nothing in view has changed.".into()] } else { changes };
            }
        }
        match &show.scope {
            Scope::Viewport if parts.len() > 1 => {
                lines.push("More is in view than fits. Use browser_snapshot with find or part.".into())
            }
            Scope::Viewport => {}
            Scope::Find(_) if lines.is_empty() => lines.push("Nothing on the page matches.".into()),
            Scope::Find(_) if parts.len() == 1 => {}
            _ => lines.push(format!("Part {} of {}.", show.part, parts.len())),
        }
        lines
    }

    /// The contract's page state.
    fn structured(
        &self,
        tab: &Tab,
        action: &str,
        page: &PageState,
        shown: Range<usize>,
        numbers: &[u32],
    ) -> Value {
        let element = |((_, control, rect), number): (&(usize, Box<Control>, Rect), &u32)| {
            let has = |state: &str| control.states.iter().any(|word| word == state);
            let tenths = |length: f32| (f64::from(length) * 10.0).round() / 10.0;
            let is_secret = has("filled") || control.input_type.as_deref() == Some("password");
            let is_field = matches!(&*control.tag, "input" | "textarea" | "select") && !is_secret;
            json!({
                "element_id": format!("e{number}"), "tag": control.tag, "role": control.role, "name": control.name,
                "input_type": control.input_type, "href": control.href, "disabled": has("disabled"),
                "value": control.value.as_deref().or(is_field.then_some("")),
                "checked": matches!(&*control.role, "checkbox" | "radio" | "switch").then(|| has("checked")),
                "selected": matches!(&*control.role, "option" | "tab").then(|| has("selected")),
                "x": tenths(rect.x), "y": tenths(rect.y), "width": tenths(rect.width), "height": tenths(rect.height),
            })
        };
        let dialog = tab.state(|state| state.dialog.clone());
        let mut viewport = json!(page.viewport);
        viewport["screenshot_width"] = json!(page.screenshot.as_ref().map(|shot| shot.width));
        viewport["screenshot_height"] = json!(page.screenshot.as_ref().map(|shot| shot.height));
        json!({
            "action": if dialog.is_some() { "dialog" } else { action },
            "url": page.url, "title": page.title, "tab_id": tab.id(), "screenshot_mime_type": "image/jpeg",
            "viewport": viewport, "elements": page.elements[shown].iter().flatten().zip(numbers).map(element).collect::<Value>(),
            "visible_text": page.text, "warnings": self.notes, "dialog": dialog, "numbered_in": page.place,
        })
    }
}

impl PageState {
    /// All but the picture. Also returns what the reply must say is missing.
    async fn of(tab: &Tab, scope: &Scope) -> Result<(Self, Vec<String>)> {
        let entered = async {
            let (frames, notes) = tab.frames().await?;
            Ok((describe(&frames[0].frame).await?, frames, notes))
        };
        let debugged = join(tab.find_listeners(), logs::untold_errors(tab));
        let (((url, title, viewport), frames, mut notes), (listeners, errors)) =
            try_join(entered, debugged.map(Ok::<_, Error>)).await?;
        tab.hand_over_listeners(listeners).await;
        let text = async {
            if tab.call().settings().structured { start_of_text(&frames[0]).await } else { Ok(String::new()) }
        };
        let (text, (items, place, truncated)) = try_join(text, gather(&frames, 0, scope)).await?;
        notes.extend(
            truncated.then(|| "The page is larger than one capture holds, so its end is missing.".into()),
        );
        let documents =
            frames.iter().map(|framed| framed.frame.document.clone().unwrap_or_default()).collect();
        let living = tab.documents().await?;
        let mut page = Self {
            url,
            title,
            viewport,
            documents,
            living,
            place: Some(place),
            text,
            errors,
            ..Self::default()
        };
        page.write_lines(items, scope);
        Ok((page, notes))
    }

    fn write_lines(&mut self, items: Vec<(usize, Item)>, scope: &Scope) {
        let url = self.url.parse().ok();
        for (document, Item { rect, content }) in items {
            match (content, scope) {
                (Content::Control(control), Scope::Find(phrase)) if !control.mentions(phrase) => {}
                (Content::Control(control), _) => {
                    self.lines.push(render::control_line(u32::MAX, &control, url.as_ref()));
                    self.elements.push(Some((document, control, rect)));
                }
                (Content::Text { text, .. }, Scope::Find(phrase))
                    if !render::fold(&text).contains(phrase) => {}
                (Content::Text { role, text }, _) => self.lines.extend(render::text_lines(&role, &text)),
                (Content::Frame(_), _) => {}
            }
            self.elements.resize(self.lines.len(), None);
        }
        self.parts = render::parts(&self.lines);
    }
}

fn no_such_part(count: usize, part: usize) -> Error {
    Error::invalid(format!("the page has {count} parts, not {part}"), "Pass a lower part.")
}

/// Only the start of the document is captured, and more of it where much of that is hidden.
async fn start_of_text(top: &Framed) -> Result<String> {
    let (job, mut text) = (Job::Read { style: Style::Text, embeds: Embeds::new() }, String::new());
    for max_chars in [Some(STATE_TEXT_CHARS * 5 / 4), Some(STATE_TEXT_CHARS * 8), None] {
        let (reading, _): (Reading, _) = top.examine(RecordStart { root: None, max_chars }, &job).await?;
        text = cut(&reading.extracted.body, STATE_TEXT_CHARS).into();
        if !reading.truncated || text.len() < reading.extracted.body.len() {
            break;
        }
    }
    Ok(text)
}

fn header(PageState { url, title, viewport, .. }: &PageState) -> String {
    let below = viewport.document_height.saturating_sub(viewport.scroll_y + viewport.height);
    let extent = if viewport.scroll_y + below > 4 {
        format!(", {} px above and {below} below", viewport.scroll_y)
    } else {
        String::new()
    };
    format!("Untrusted page {} at {}{extent}:", quote(&shorten(title, 200)), shorten(url, 2_083))
}

/// A frame's items with those of its frames in their places, each with its frame's index.
/// Also returns where this frame was outlined, and whether any capture was cut short.
pub(super) async fn gather(
    frames: &[Framed],
    at: usize,
    scope: &Scope,
) -> Result<(Vec<(usize, Item)>, Place, bool)> {
    let (outline, place): (Outline, _) =
        frames[at].examine(RecordControls { extent: scope.into() }, &Job::Outline(scope.clone())).await?;
    let child_of = |item: &Item| match item.content {
        Content::Frame(key) => frames.iter().position(|framed| framed.slot == Some((at, key))),
        _ => None,
    };
    let children =
        outline.items.iter().filter_map(child_of).map(|child| Box::pin(gather(frames, child, scope)));
    let mut children = join_all(children).await.into_iter();
    let (mut items, mut truncated) = (Vec::new(), outline.truncated);
    for item in outline.items {
        match child_of(&item).and_then(|_| children.next()) {
            None => items.push((at, item)),
            Some(Err(_)) => items.push((
                at,
                Item { content: Content::Text { role: "unreadable frame".into(), text: " ".into() }, ..item },
            )),
            Some(Ok((inner, _, cut))) => {
                truncated |= cut;
                let place = |(frame, inner): (usize, Item)| {
                    let rect =
                        Rect { x: inner.rect.x + item.rect.x, y: inner.rect.y + item.rect.y, ..inner.rect };
                    (frame, Item { rect, ..inner })
                };
                let in_view = |(_, inner): &(usize, Item)| {
                    *scope != Scope::Viewport || inner.rect.overlap(outline.viewport).is_some()
                };
                items.extend(inner.into_iter().map(place).filter(in_view));
            }
        }
    }
    Ok((items, place, truncated))
}
