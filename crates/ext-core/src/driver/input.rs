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

impl Tab {
    pub async fn hover(&self, Point { x, y }: Point) -> Result<()> {
        self.send(Cdp::Mouse, json!({"type": "mouseMoved", "x": x, "y": y})).await
    }

    pub async fn click(&self, point: Point) -> Result<()> {
        self.click_with(point, Button::Left, 1).await
    }

    /// The events are sent together: alone, a move would wait for the next animation frame, and a
    /// dialog that opens on the press would leave the button down.
    pub async fn click_with(&self, Point { x, y }: Point, button: Button, times: u8) -> Result<()> {
        self.post(Cdp::Mouse, json!({"type": "mouseMoved", "x": x, "y": y}));
        for count in 1..=times {
            let event =
                |kind: &str| json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": count});
            self.post(Cdp::Mouse, event("mousePressed"));
            self.send(Cdp::Mouse, event("mouseReleased")).await?;
        }
        Ok(())
    }

    /// Presses the left button, to begin a drag by pointer events or by HTML drag and drop.
    pub async fn pick_up(&self, point: Point) -> Result<Drag<'_>> {
        self.update(|state| state.dragged = None);
        self.post(Cdp::InterceptDrags, json!({"enabled": true}));
        let drag = Drag { tab: self, at: point, entered: false, released: false };
        self.hover(point).await?;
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
        let mut event = json!({
            "type": if stroke.text.is_empty() { "rawKeyDown" } else { "keyDown" },
            "key": stroke.key,
            "code": stroke.code,
            "windowsVirtualKeyCode": stroke.key_code,
            "modifiers": stroke.modifiers,
            "text": stroke.text,
            "commands": Vec::from_iter(stroke.command),
        });
        self.post(Cdp::Key, event.clone());
        (event["type"], event["text"], event["commands"]) = (json!("keyUp"), json!(""), json!([]));
        self.send(Cdp::Key, event).await
    }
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
