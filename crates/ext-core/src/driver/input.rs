//! Trusted mouse and keyboard input. The tab must be attached.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Tab;
use super::keyboard::Stroke;
use crate::Result;
use crate::chrome::Cdp;

/// A point in CSS pixels of the top document's viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

/// By default, one click of the left button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Click {
    pub button: Button,
    pub double: bool,
    /// The keys that are held, from [`super::keyboard::modifiers`].
    pub modifiers: u8,
}

impl Tab {
    pub async fn hover(&self, Point { x, y }: Point) -> Result<()> {
        self.send(Cdp::Mouse, json!({"type": "mouseMoved", "x": x, "y": y})).await
    }

    pub async fn click(&self, point: Point) -> Result<()> {
        self.click_with(point, Click::default()).await
    }

    /// The move is not waited for, since alone it would wait for the next animation frame.
    pub async fn click_with(&self, point: Point, click: Click) -> Result<()> {
        self.post(Cdp::Mouse, json!({"type": "mouseMoved", "x": point.x, "y": point.y}));
        self.press_button(point, click).await
    }

    /// Press and release are sent together, or a dialog that opens on the press would leave the button down.
    pub(super) async fn press_button(&self, Point { x, y }: Point, click: Click) -> Result<()> {
        let Click { button, double, modifiers } = click;
        let held = Stroke::modifier_keys(modifiers);
        held.iter().for_each(|key| self.post(Cdp::Key, key_event(key, true)));
        let mut sent = Ok(());
        for count in 1..=1 + u8::from(double) {
            let event = |kind: &str| json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": count, "modifiers": modifiers});
            if sent.is_ok() {
                self.post(Cdp::Mouse, event("mousePressed"));
                sent = self.send(Cdp::Mouse, event("mouseReleased")).await;
            }
        }
        held.iter()
            .for_each(|key| self.post(Cdp::Key, key_event(&Stroke { modifiers: 0, ..key.clone() }, false)));
        sent
    }

    /// Presses the left button where the pointer is, to begin a drag by pointer events or by HTML drag and drop.
    pub async fn pick_up(&self, point: Point) -> Result<Drag<'_>> {
        self.update(|state| state.dragged = None);
        self.post(Cdp::InterceptDrags, json!({"enabled": true}));
        let drag = Drag { tab: self, at: point, entered: false, released: false };
        self.send(Cdp::Mouse, drag.mouse("mousePressed")).await?;
        Ok(drag)
    }

    /// Turns the wheel over a point. Positive distances go right and down.
    pub async fn wheel(&self, Point { x, y }: Point, across: f64, down: f64) -> Result<()> {
        self.send(Cdp::Mouse, json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": across, "deltaY": down}))
            .await
    }

    /// Enters text into the focused field at once, as an input method does.
    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.send(Cdp::InsertText, json!({"text": text})).await
    }

    pub async fn press(&self, stroke: &Stroke) -> Result<()> {
        self.post(Cdp::Key, key_event(stroke, true));
        self.send(Cdp::Key, key_event(stroke, false)).await
    }
}

fn key_event(stroke: &Stroke, down: bool) -> Value {
    json!({
        "type": if !down { "keyUp" } else if stroke.text.is_empty() { "rawKeyDown" } else { "keyDown" },
        "key": stroke.key,
        "code": stroke.code,
        "windowsVirtualKeyCode": stroke.key_code,
        "modifiers": stroke.modifiers,
        "text": if down { &stroke.text } else { "" },
        "commands": Vec::from_iter(stroke.command.as_ref().filter(|_| down)),
    })
}

/// A held button. Dropping this lets go of it.
pub struct Drag<'a> {
    tab: &'a Tab,
    at: Point,
    entered: bool,
    released: bool,
}

impl Drag<'_> {
    pub async fn move_to(&mut self, point: Point) -> Result<()> {
        self.at = point;
        if !self.is_html() {
            return self.tab.send(Cdp::Mouse, self.mouse("mouseMoved")).await;
        }
        if !std::mem::replace(&mut self.entered, true) {
            self.tab.send(Cdp::Drag, self.html("dragEnter")).await?;
        }
        self.tab.send(Cdp::Drag, self.html("dragOver")).await
    }

    pub async fn drop_at(mut self, point: Point) -> Result<()> {
        // A target accepts a drop in `dragover`, which follows the event that enters it.
        self.move_to(point).await?;
        self.released = true;
        match self.is_html() {
            true => self.tab.send(Cdp::Drag, self.html("drop")).await,
            false => self.tab.send(Cdp::Mouse, self.mouse("mouseReleased")).await,
        }
    }

    fn is_html(&self) -> bool {
        self.tab.state(|state| state.dragged.is_some())
    }

    fn mouse(&self, kind: &str) -> Value {
        let buttons = u8::from(kind != "mouseReleased");
        json!({"type": kind, "x": self.at.x, "y": self.at.y, "button": "left", "buttons": buttons, "clickCount": 1})
    }

    fn html(&self, kind: &str) -> Value {
        json!({"type": kind, "x": self.at.x, "y": self.at.y, "data": self.tab.state(|state| state.dragged.clone())})
    }
}

impl Drop for Drag<'_> {
    fn drop(&mut self) {
        match (self.released, self.is_html()) {
            (true, _) => {}
            (false, true) => self.tab.post(Cdp::Drag, self.html("dragCancel")),
            (false, false) => self.tab.post(Cdp::Mouse, self.mouse("mouseReleased")),
        }
        self.tab.post(Cdp::InterceptDrags, json!({"enabled": false}));
    }
}
