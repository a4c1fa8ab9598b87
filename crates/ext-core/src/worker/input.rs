//! Trusted mouse and keyboard input. The tab must be attached.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Cdp, Tab};
use crate::Result;
use crate::keyboard::Stroke;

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
