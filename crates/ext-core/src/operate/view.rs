//! The reply of every page tool: what was done, a picture, and the page's text and elements.

use std::ops::Range;

use futures_util::future::{join, join_all};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::render::{self, quote};
use super::{Operator, SCRIPT};
use crate::base::secrets;
use crate::driver::{Frame, Framed, Place, Screenshot, Tab, TabId};
use crate::page::analysis::Job;
use crate::page::dom::Rect;
use crate::page::extract::{Embeds, Style};
use crate::page::outline::{Content, Control, Item, Outline, Scope, shorten};
use crate::page::reading::Reading;
use crate::wire::tool::View;
use crate::{Error, Kind, Result};

/// The contract's length of `visible_text`.
const STATE_TEXT_CHARS: usize = 12_000;
/// How often a page that is replaced while it is looked at is tried again.
const LOOKS: usize = 3;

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
struct Sighting {
    url: String,
    title: String,
    viewport: Viewport,
    screenshot: Option<Screenshot>,
    /// The top document's id.
    document: String,
    lines: Vec<String>,
    /// The lines that each part holds.
    parts: Vec<Range<usize>>,
    /// For each line that is an element: its number, the element and its box.
    elements: Vec<Option<(u32, Box<Control>, Rect)>>,
    place: Option<Place>,
    /// The whole document's text, for the structured state.
    text: String,
}

/// A look at the whole page, kept so that its later parts join the first and cost no capture.
pub struct Listing {
    /// The tab, how many documents it had shown, and what was asked for.
    of: (TabId, u32, Scope),
    sighting: Sighting,
}

pub async fn describe(frame: &Frame) -> Result<(String, String, Viewport)> {
    frame.call(SCRIPT, "describeViewport", json!([])).await
}

impl Operator<'_> {
    pub async fn view(mut self, action: &str, show: Show) -> Result<View> {
        if self.desk.tabs.is_empty() {
            self.note("No tab is open.");
            return Ok(View { text: self.notes.join(" "), ..View::default() });
        }
        let tab = self.current()?;
        let of = (tab.id(), tab.state(|state| state.commits), show.scope.clone());
        let sighting = match self.desk.listing.take().filter(|listing| show.part > 1 && listing.of == of) {
            Some(listing) => tab.admit_page(self.call).await.map(|()| listing.sighting),
            None => self.sight(&tab, &show).await,
        };
        let mut sighting = match sighting {
            Err(error) if error.kind == Kind::DialogOpen => self.behind_dialog(&tab, &show),
            sighting => sighting?,
        };
        if let Some(status) = tab
            .state(|state| state.response.as_ref().map(|response| response.status))
            .filter(|status| *status >= 400)
        {
            self.note(format!("The server answered HTTP {status}."));
        }
        self.desk.last_url = (!tab.is_borrowed()).then(|| sighting.url.clone());
        let (body, shown) = self.body(&sighting, &show)?;
        let state = self.call.settings().structured.then(|| self.state(&tab, action, &sighting, shown));
        let text = [self.notes.join(" "), header(&sighting), body.join("\n")].join("\n").trim().into();
        let image = sighting.screenshot.take().map(|screenshot| screenshot.image);
        if show.scope != Scope::Viewport && sighting.place.is_some() {
            self.desk.listing = Some(Listing { of, sighting });
        }
        Ok(View { text, image, state })
    }

    async fn sight(&mut self, tab: &Tab, show: &Show) -> Result<Sighting> {
        if let Some(ms) = show.wait_ms.filter(|ms| *ms > 0) {
            tab.until(ms, |_| false).await?;
        }
        if let Err(error) = self.attach(tab).await {
            self.note(format!("Only text can be had: {error}."));
        }
        let mut looks = 1;
        loop {
            match self.look(tab, show).await {
                Err(error) if error.kind == Kind::Browser && looks < LOOKS => self.await_page(tab).await?,
                sighting => return sighting,
            }
            looks += 1;
        }
    }

    async fn look(&mut self, tab: &Tab, show: &Show) -> Result<Sighting> {
        let (frames, left_out) = self.frames(tab).await?;
        let attached = tab.state(|state| state.attached);
        let picture = async { if show.screenshot && attached { tab.screenshot().await } else { None } };
        let content = async {
            // This also loads the scripts that the listeners are handed to.
            let described =
                join_all(frames.iter().map(|framed| describe(&framed.frame))).await.swap_remove(0)?;
            if attached {
                tab.find_listeners().await;
            }
            Ok::<_, Error>((described, gather(&frames, 0, &show.scope).await?))
        };
        let (screenshot, content) = join(picture, content).await;
        let ((url, title, viewport), (items, place, truncated)) = content?;
        self.notes.extend(left_out);
        self.notes.extend(
            truncated.then(|| "The page is larger than one capture holds, so its end is missing.".into()),
        );
        match &screenshot {
            Some(shot) => {
                self.desk.picture =
                    Some((f64::from(viewport.width) / f64::from(shot.width), shot.width, shot.height));
                self.desk.last_screenshot.clone_from(&screenshot);
            }
            None if show.screenshot && attached => self.note("Chrome drew no picture."),
            None => {}
        }
        let documents: Vec<&str> =
            frames.iter().map(|framed| framed.frame.document.as_deref().unwrap_or_default()).collect();
        let mut sighting = Sighting {
            url,
            title,
            viewport,
            screenshot,
            document: documents[0].into(),
            place: Some(place),
            ..Sighting::default()
        };
        let living = tab.documents().await?;
        self.desk.ids.keep_documents(tab.id(), &living.iter().map(String::as_str).collect::<Vec<_>>());
        self.write_lines(&mut sighting, tab, &documents, items, &show.scope);
        if self.call.settings().structured {
            let job = Job::Read { style: Style::Text, embeds: Embeds::new() };
            let (reading, _): (Reading, _) = frames[0].analyse("recordReading", json!([]), &job).await?;
            sighting.text = reading.extracted.body.chars().take(STATE_TEXT_CHARS).collect();
        }
        Ok(sighting)
    }

    fn write_lines(
        &mut self,
        sighting: &mut Sighting,
        tab: &Tab,
        documents: &[&str],
        items: Vec<(usize, Item)>,
        scope: &Scope,
    ) {
        let page = sighting.url.parse().ok();
        for (frame, Item { rect, content }) in items {
            match (content, scope) {
                (Content::Control(control), Scope::Find(phrase)) if !control.mentions(phrase) => {}
                (Content::Control(control), _) => {
                    let number = self.desk.ids.number(tab.id(), documents[frame], &control);
                    sighting.lines.push(render::control_line(number, &control, page.as_ref()));
                    sighting.elements.push(Some((number, control, rect)));
                }
                (Content::Text { text, .. }, Scope::Find(phrase))
                    if !render::fold(&text).contains(phrase) => {}
                (Content::Text { role, text }, _) => sighting.lines.extend(render::text_lines(&role, &text)),
                (Content::Frame(_), _) => {}
            }
            sighting.elements.resize(sighting.lines.len(), None);
        }
        sighting.parts = render::parts(&sighting.lines);
    }

    /// A dialog stops the page, so all that can be shown is the picture from before it.
    fn behind_dialog(&mut self, tab: &Tab, show: &Show) -> Sighting {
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
        Sighting {
            url,
            parts: render::parts(&[]),
            screenshot: self.desk.last_screenshot.clone().filter(|_| show.screenshot),
            ..Sighting::default()
        }
    }

    /// The lines to send, and which of the sighting's they stand for.
    fn body(&mut self, sighting: &Sighting, show: &Show) -> Result<(Vec<String>, Range<usize>)> {
        let parts = &sighting.parts;
        let Some(shown) = parts.get(show.part - 1).cloned() else {
            return Err(Error::invalid(
                format!("the page has {} parts, not {}", parts.len(), show.part),
                "Pass a lower part.",
            ));
        };
        let mut lines = sighting.lines[shown.clone()].to_vec();
        if show.scope == Scope::Viewport && sighting.place.is_some() {
            let before = self.desk.last_lines.replace((sighting.document.clone(), lines.clone()));
            let changes = before.filter(|(document, _)| show.changes && *document == sighting.document);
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
        Ok((lines, shown))
    }

    /// The contract's page state.
    fn state(&self, tab: &Tab, action: &str, sighting: &Sighting, shown: Range<usize>) -> Value {
        let element = |(number, control, rect): &(u32, Box<Control>, Rect)| {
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
        let mut viewport = json!(sighting.viewport);
        viewport["screenshot_width"] = json!(sighting.screenshot.as_ref().map(|shot| shot.width));
        viewport["screenshot_height"] = json!(sighting.screenshot.as_ref().map(|shot| shot.height));
        json!({
            "action": if dialog.is_some() { "dialog" } else { action },
            "url": secrets::mask_passwords(&sighting.url), "title": sighting.title, "tab_id": tab.id(), "screenshot_mime_type": "image/jpeg",
            "viewport": viewport, "elements": sighting.elements[shown].iter().flatten().map(element).collect::<Value>(),
            "visible_text": sighting.text, "warnings": self.notes, "dialog": dialog, "numbered_in": sighting.place,
        })
    }
}

fn header(Sighting { url, title, viewport, .. }: &Sighting) -> String {
    let below = viewport.document_height.saturating_sub(viewport.scroll_y + viewport.height);
    let extent = if viewport.scroll_y + below > 4 {
        format!(", {} px above and {below} below", viewport.scroll_y)
    } else {
        String::new()
    };
    format!(
        "Untrusted page {} at {}{extent}:",
        quote(&shorten(title, 200)),
        shorten(&secrets::mask_passwords(url), 2_083)
    )
}

/// A frame's items with those of its frames in their places, each with its frame's index.
/// Also returns where this frame was outlined, and whether any capture was cut short.
pub(super) async fn gather(
    frames: &[Framed],
    at: usize,
    scope: &Scope,
) -> Result<(Vec<(usize, Item)>, Place, bool)> {
    let extent = if *scope == Scope::Viewport { "view" } else { "page" };
    let (outline, place): (Outline, _) =
        frames[at].analyse("recordControls", json!([extent]), &Job::Outline(scope.clone())).await?;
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
