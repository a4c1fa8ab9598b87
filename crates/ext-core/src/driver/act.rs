//! The verb `act`: one input, sent once, to the thing that was named.

use super::actionable::{Element, FocusKey, Purpose, WheelPoint};
use super::input::{Click, Point};
use super::keyboard::Stroke;
use super::typing::{Caret, Typed};
use super::{Script, Tab};
use crate::page::dom::Key;
use crate::page::look::looks;
use crate::{Error, Kind, Result};

impl Script {
    pub const ACTING: Self = Self::new(
        "recordControls",
        &[
            "page/veil.js",
            "page/controls.js",
            "page/actionable.js",
            "page/editors.js",
            "page/fields.js",
            "page/passage.js",
            "page/upload.js",
            "page/messages.js",
            "page/effects.js",
        ],
    )
    .after(&Self::READING);
}

looks! { in Script::ACTING;
    struct Locate<'a> { selector: &'a str, text: Option<&'a str>, nth: usize } = locate -> Option<Key>;
}

/// What an input is sent to, in the top document. Texts are compared without white space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Locator<'a> {
    /// An element that a look has found. It must still show `text`, since lists reuse their nodes.
    Key {
        key: Key,
        text: Option<&'a str>,
    },
    /// The `nth` of those that match `selector`, are drawn and show `text`.
    Css {
        selector: &'a str,
        text: Option<&'a str>,
        nth: usize,
    },
    Point(Point),
    /// What has the focus. The wheel turns over the page, or where that is fixed, over its largest pane.
    Focus,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input<'a> {
    Click,
    Hover,
    /// Turns the wheel by this many pixels downwards.
    Wheel(f64),
    /// A key or a chord, such as `Escape` or `Control+A`.
    Key(&'a str),
    /// Replaces a field's text, and reads it back.
    Type(&'a str),
    /// As `Type`, and then presses Enter if the field holds the text.
    Submit(&'a str),
}

impl<'a> Locator<'a> {
    pub const fn css(selector: &'a str) -> Self {
        Self::Css { selector, text: None, nth: 0 }
    }

    pub const fn with_text(mut self, shown: &'a str) -> Self {
        if let Self::Key { text, .. } | Self::Css { text, .. } = &mut self {
            *text = Some(shown);
        }
        self
    }

    pub const fn nth(mut self, index: usize) -> Self {
        if let Self::Css { nth, .. } = &mut self {
            *nth = index;
        }
        self
    }
}

impl Error {
    /// Whether an action failed because its target is missing, changed, hidden, disabled or covered.
    /// No input has then reached the page.
    pub fn is_unreached(&self) -> bool {
        matches!(self.kind, Kind::StaleElement | Kind::NotActionable | Kind::Covered)
    }
}

impl Tab {
    /// Scrolls the target into view, tests that input would reach it, and sends that input once.
    /// It does not wait for what the page then does.
    pub async fn act(&self, on: Locator<'_>, input: Input<'_>) -> Result<()> {
        self.attach().await?;
        let top = self.top();
        let (name, key, text) = match (on, input) {
            (Locator::Point(point), Input::Click) => return self.click_with(point, Click::default()).await,
            (Locator::Point(point), Input::Hover) => return self.hover(point).await,
            (Locator::Point(point), Input::Wheel(down)) => return self.wheel(point, 0.0, down).await,
            (Locator::Point(_), _) => return Err(Error::internal("keys go to an element, not to a point")),
            (Locator::Focus, Input::Key(chord)) => return self.press(&Stroke::parse(chord)?).await,
            (Locator::Focus, Input::Wheel(down)) => {
                return self.wheel(top.look(WheelPoint { sideways: false }).await?, 0.0, down).await;
            }
            (Locator::Focus, _) => ("the focused element", top.look(FocusKey).await?, None),
            (Locator::Key { key, text }, _) => (text.unwrap_or("the element"), Some(key), text),
            (Locator::Css { selector, text, nth }, _) => {
                (selector, top.look(Locate { selector, text, nth }).await?, text)
            }
        };
        let missing = || {
            Error::new(
                Kind::StaleElement,
                format!("{name} is not on the page; nothing was done"),
                "Try again.",
            )
        };
        let element = Element::new(name, top, key.ok_or_else(missing)?).showing(text);
        match input {
            Input::Click => element.click(element.aim(Purpose::Click).await?, Click::default()).await,
            Input::Hover => {
                element.point_at(element.aim(Purpose::Point).await?, Purpose::Point).await.map(drop)
            }
            Input::Wheel(down) => self.wheel(element.aim(Purpose::Point).await?, 0.0, down).await,
            Input::Key(chord) => {
                let stroke = Stroke::parse(chord)?;
                element.focus().await?;
                self.press(&stroke).await
            }
            Input::Type(text) | Input::Submit(text) => {
                let typing = element.prepare_typing(text, Caret::All).await?;
                typing.send().await?;
                match (typing.read_back().await?, input) {
                    (Typed::Held | Typed::Formatted(_), Input::Submit(_)) => typing.submit().await,
                    _ => Ok(()),
                }
            }
        }
    }
}
