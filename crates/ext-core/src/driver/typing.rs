//! Typing into a field, an editor or a terminal. The text is sent once, and then read back.

use serde::{Deserialize, Serialize};

use super::Script;
use super::actionable::{Element, FocusElement, Purpose, refusal};
use super::keyboard::Stroke;
use crate::chrome::clock;
use crate::page::dom::Key;
use crate::page::field::{Field, Fit};
use crate::page::look::looks;
use crate::{Error, Kind, Result};

/// The longest text that is typed key by key, for a terminal or for a mask that ignores inserted text.
const MAX_KEYED_CHARS: usize = 500;
/// An editor may take a few frames over pasted text.
const EDITOR_READS: usize = 5;

looks! { in Script::ACTING;
    struct DescribeField { key: Key } = describeField -> Option<Field>;
    struct EnterField { key: Key, caret: Caret } = enterField -> bool;
    struct EnterBox { key: Key, index: usize } = enterBox -> bool;
    struct ReadField { key: Key, drawn: bool } = readField -> Option<Field>;
    struct SetPicker { key: Key, value: String } = setPicker -> bool;
    struct PasteInto<'a> { key: Key, text: &'a str } = pasteInto -> bool;
    struct CopyFrom { key: Key } = copyFrom -> Option<Copied>;
}

/// Where the text goes.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Caret {
    /// In place of all that is there.
    All,
    End,
    /// Wherever the caret is, in a field that has the focus.
    #[serde(rename = "caret")]
    Kept,
}

/// What became of a text that the page did not refuse.
pub enum Typed {
    Held,
    /// The field shows it in this other form.
    Formatted(String),
    /// The page acted on the text, and left only this end of it in the field.
    Taken(Option<String>),
    /// A terminal has no value.
    Sent,
    /// The field is gone.
    Unread,
}

/// A text that its field has been checked for.
pub struct Typing<'a> {
    element: &'a Element,
    field: Field,
    text: String,
    caret: Caret,
    began: f64,
}

#[derive(Deserialize)]
struct Copied {
    text: String,
}

impl Element {
    pub async fn field(&self) -> Result<Field> {
        self.frame.look(DescribeField { key: self.key }).await?.ok_or_else(|| self.gone())
    }

    /// Refuses what the field cannot take, and brings it into view.
    pub async fn prepare_typing(&self, text: &str, caret: Caret) -> Result<Typing<'_>> {
        let (mut field, text) = (self.field().await?, text.replace("\r\n", "\n"));
        let kept = if caret == Caret::End { &*field.value } else { "" };
        if let Some((state, hint)) = field.objection(kept, &text) {
            return Err(refusal(format!("{self} {state}"), hint));
        }
        if caret != Caret::Kept {
            self.aim(Purpose::Focus).await?;
        }
        if field.kind == "editor" && caret == Caret::End {
            field.value = self.whole_value(&field).await?;
        }
        Ok(Typing { element: self, field, text, caret, began: clock::now() })
    }

    /// An editor draws only a part of its text, so all is selected and copied. The caret ends at the end.
    pub async fn whole_value(&self, field: &Field) -> Result<String> {
        if field.kind != "editor" {
            return Ok(field.value.clone());
        }
        if !self.frame.look(FocusElement { key: self.key }).await? {
            return Err(self.takes_no_focus());
        }
        self.select_all(field).await?;
        let Copied { text } =
            self.frame.look(CopyFrom { key: self.key }).await?.ok_or_else(|| self.gone())?;
        // With nothing to select, editors copy the empty line.
        let text = Some(text.replace("\r\n", "\n")).filter(|text| text != "\n").unwrap_or_default();
        if !text.is_empty() {
            self.tab().press(&Stroke::parse("ArrowRight")?).await?;
        }
        Ok(text)
    }

    async fn select_all(&self, field: &Field) -> Result<()> {
        self.tab().press(&Stroke::parse("Control+A")?.on_system(field.mac)).await
    }
}

impl Typing<'_> {
    /// What the field should hold afterwards.
    fn wanted(&self) -> String {
        format!("{}{}", if self.caret == Caret::End { &self.field.value } else { "" }, self.text)
    }

    pub async fn send(&self) -> Result<()> {
        let Self { element, field, text, caret, .. } = self;
        if let Some(form) = field.picker_form() {
            return self.set_picker(form).await;
        }
        self.enter(*caret).await?;
        let is_short = text.chars().count() <= MAX_KEYED_CHARS;
        match field.kind.as_str() {
            "terminal" if is_short => self.send_keys(text).await,
            "terminal" | "editor" => {
                if field.kind == "editor" && *caret == Caret::All {
                    element.select_all(field).await?;
                }
                // Typed text would be indented and have its brackets closed.
                self.paste().await
            }
            // Inserted line breaks make no paragraphs in some editors, and Enter would send a message in others.
            "rich" if text.contains('\n') => self.paste().await,
            _ if field.takes_one_per_box(text) => self.fill_boxes().await,
            _ if field.is_multiline() || !is_short => {
                self.insert(text).await?;
                self.end_with("").await
            }
            _ => self.fill_line().await,
        }
    }

    /// Goes on after the debugger was thrown out, with whatever has not arrived.
    pub async fn resume(&self) -> Result<()> {
        let now = self.element.field().await?;
        let wanted = self.wanted();
        match wanted.strip_prefix(&now.value) {
            Some("") => Ok(()),
            _ if now.value == self.field.value => self.send().await,
            Some(rest) => {
                self.enter(Caret::End).await?;
                self.insert(rest).await
            }
            None => Ok(()),
        }
    }

    async fn enter(&self, caret: Caret) -> Result<()> {
        match self.element.frame.look(EnterField { key: self.element.key, caret }).await? {
            true => Ok(()),
            false => Err(self.element.takes_no_focus()),
        }
    }

    async fn paste(&self) -> Result<()> {
        let (element, text) = (self.element, &self.text);
        match !text.is_empty() && element.frame.look(PasteInto { key: element.key, text }).await? {
            true => Ok(()),
            false => self.insert(text).await,
        }
    }

    async fn insert(&self, text: &str) -> Result<()> {
        match (text, self.caret) {
            ("", Caret::All) => self.element.tab().press(&Stroke::parse("Backspace")?).await,
            ("", _) => Ok(()),
            _ => self.element.tab().insert_text(text).await,
        }
    }

    async fn send_keys(&self, text: &str) -> Result<()> {
        for c in text.chars() {
            match c {
                '\n' => self.element.tab().press(&Stroke::enter()).await?,
                '\t' => self.element.tab().press(&Stroke::parse("Tab")?).await?,
                c if c.is_ascii() => self.element.tab().press(&Stroke::typing(c)).await?,
                c => self.element.tab().insert_text(c.encode_utf8(&mut [0; 4])).await?,
            }
        }
        Ok(())
    }

    /// A person's last act in a field is a key, and counters and validators wait for that.
    async fn end_with(&self, keys: &str) -> Result<()> {
        match keys {
            "" => self.element.tab().press(&Stroke::idle()).await,
            keys => self.send_keys(keys).await,
        }
    }

    /// The last character is a real key press, for suggestion lists that listen for keys. All of them
    /// are, for a mask on which the inserted start of the text left no trace.
    async fn fill_line(&self) -> Result<()> {
        let ends_in_key = self.text.ends_with(|c: char| c.is_ascii_alphanumeric());
        let (start, end) = self.text.split_at(self.text.len() - usize::from(ends_in_key));
        if start.is_empty() {
            return if end.is_empty() { self.insert("").await } else { self.send_keys(end).await };
        }
        self.insert(start).await?;
        let now: Option<Field> = self
            .element
            .frame
            .look(ReadField { key: self.element.key, drawn: false })
            .await
            .unwrap_or_default();
        let Some(now) = now else { return self.end_with(end).await };
        let is_unchanged = now.value == self.field.value && format!("{}{end}", now.value) != self.wanted();
        let left_no_trace =
            (now.value.is_empty() || is_unchanged) && now.focused && !now.reacted && !self.requested();
        if !left_no_trace || !(now.blocked || ends_in_key) {
            return self.end_with(end).await;
        }
        if self.caret == Caret::All {
            self.enter(Caret::All).await?;
            self.insert("").await?;
        }
        self.send_keys(&self.text).await
    }

    async fn fill_boxes(&self) -> Result<()> {
        for (index, c) in self.text.chars().enumerate() {
            if index > 0 && !self.element.frame.look(EnterBox { key: self.element.key, index }).await? {
                break;
            }
            self.send_keys(c.encode_utf8(&mut [0; 4])).await?;
        }
        Ok(())
    }

    async fn set_picker(&self, form: &str) -> Result<()> {
        // Dates are written with a space, colours in capitals, and the value wants neither.
        let text = self.text.trim();
        let value = if text.starts_with('#') { text.to_lowercase() } else { text.replace(' ', "T") };
        if self.element.frame.look(SetPicker { key: self.element.key, value }).await? {
            return Ok(());
        }
        Err(Error::invalid(
            format!("{} does not take {:?}", self.element, self.text),
            format!("Write it as: {form}."),
        ))
    }

    /// Presses Enter in the field, whatever has taken the focus since.
    pub async fn submit(&self) -> Result<()> {
        if self.caret != Caret::Kept {
            self.element.frame.look(FocusElement { key: self.element.key }).await?;
        }
        self.element.tab().press(&Stroke::enter()).await
    }

    fn requested(&self) -> bool {
        self.element.tab().state(|state| state.last_request_at >= self.began)
    }

    /// Fails if the field holds something that means another thing than the text.
    pub async fn read_back(&self) -> Result<Typed> {
        let (element, wanted) = (self.element, self.wanted());
        match self.field.kind.as_str() {
            "terminal" => return Ok(Typed::Sent),
            // Selecting all would move the caret that the agent is typing at.
            "editor" if self.caret == Caret::Kept => return Ok(Typed::Sent),
            _ if self.field.picker_form().is_some() => return Ok(Typed::Held),
            _ => {}
        }
        let mut now: Field = match element.frame.look(ReadField { key: element.key, drawn: true }).await {
            Ok(Some(now)) => now,
            Err(error) if error.kind != Kind::Browser => return Err(error),
            _ => return Ok(Typed::Unread),
        };
        for _ in 0..EDITOR_READS {
            if now.kind != "editor" || now.replaced || now.value == wanted && !wanted.is_empty() {
                break;
            }
            now.value = element.whole_value(&now).await?;
        }
        let reacted = now.reacted || self.requested();
        match now.fit(&wanted) {
            Fit::Exact => Ok(Typed::Held),
            _ if self.caret == Caret::Kept && now.holds(&self.text) && now.value != self.field.value => {
                Ok(Typed::Held)
            }
            Fit::Formatted => Ok(Typed::Formatted(now.shown_value())),
            Fit::Rest if reacted => {
                Ok(Typed::Taken((!now.value.trim().is_empty()).then(|| now.shown_value())))
            }
            _ if now.replaced => Ok(Typed::Unread),
            Fit::Rest | Fit::Different => {
                let message =
                    format!("the page did not take the text: {element} now holds {}", now.shown_value());
                Err(Error::new(Kind::NoEffect, message, "Check the form that the field wants."))
            }
        }
    }
}
