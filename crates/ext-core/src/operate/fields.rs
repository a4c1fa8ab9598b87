//! What the keyboard does: type, press and choose. A field is always read back.

use serde::Deserialize;
use serde_json::json;

use super::Operator;
use super::actionable::{Element, Purpose};
use super::effects::Watch;
use crate::driver::keyboard::Stroke;
use crate::page::outline::shorten;
use crate::{Error, Kind, Result};

/// The longest text that is typed again key by key, for a mask that ignores inserted text.
const MAX_KEYED_CHARS: usize = 200;

/// The input types that take no typed text, each with the form of its value.
const PICKERS: [(&str, &str); 7] = [
    ("date", "2026-12-31"),
    ("time", "23:59"),
    ("datetime-local", "2026-12-31T23:59"),
    ("month", "2026-12"),
    ("week", "2026-W53"),
    ("color", "#ff8800"),
    ("range", "a number on one of its steps, within min and max"),
];
const TEXT_FIELDS: [&str; 9] =
    ["text", "search", "email", "url", "tel", "password", "number", "textarea", "rich"];

/// What the page function `describeField` returns.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Field {
    /// An input's type, or `textarea`, `select`, `rich` or `other`.
    pub kind: String,
    value: String,
    checked: bool,
    read_only: bool,
    max_length: Option<usize>,
    secret: bool,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    value: String,
    label: String,
    disabled: bool,
}

#[derive(Debug, PartialEq, Eq)]
enum Fit {
    Exact,
    /// The same letters and digits, as a mask leaves them.
    Formatted,
    Different,
}

fn refusal(message: String, hint: &str) -> Error {
    Error::new(Kind::NotActionable, format!("{message}; nothing was done"), hint)
}

impl Field {
    pub async fn of(element: &Element) -> Result<Self> {
        element.call::<Option<Self>>("describeField", &[]).await?.ok_or_else(|| element.gone())
    }

    /// These open a window of Chrome's own, which the agent cannot see and the user would.
    pub fn refuse_native_popup(&self, element: &Element) -> Result<()> {
        match self.kind.as_str() {
            "select" => Err(refusal(format!("{element} is a native select"), "Use browser_select.")),
            "color" => Err(refusal(
                format!("{element} is a colour picker"),
                "Use browser_type with a value such as #ff8800.",
            )),
            _ => Ok(()),
        }
    }

    /// Checks that a click changed a checkbox, or left a radio button on.
    pub async fn check_toggled(&self, element: &Element) -> Result<()> {
        let wanted = match self.kind.as_str() {
            "checkbox" => !self.checked,
            "radio" => true,
            _ => return Ok(()),
        };
        match Self::of(element).await {
            Ok(now) if now.checked != wanted => {
                let message = format!("{element} was clicked, but the page did not let its state change");
                Err(Error::new(Kind::NoEffect, message, "Take a browser_snapshot to see why."))
            }
            _ => Ok(()),
        }
    }

    fn refuse_text(&self, element: &Element, text: &str, whole: &str) -> Result<()> {
        let length = whole.encode_utf16().count();
        match self.max_length {
            _ if self.kind == "select" => self.refuse_native_popup(element),
            _ if !TEXT_FIELDS.contains(&&*self.kind) => Err(refusal(
                format!("{element} takes no text"),
                "Choose a textbox, or click this element to open one.",
            )),
            _ if text.contains('\n') && !self.is_multiline() => Err(refusal(
                format!("{element} holds one line, and the text has several"),
                "Remove the line breaks. To press Enter, use submit.",
            )),
            Some(most) if length > most && self.kind != "number" => Err(refusal(
                format!("{element} takes {most} characters, and the text makes {length}"),
                "Shorten the text.",
            )),
            _ => Ok(()),
        }
    }

    fn is_multiline(&self) -> bool {
        matches!(&*self.kind, "textarea" | "rich")
    }

    fn fit(&self, wanted: &str) -> Fit {
        let only = |text: &str, keeps: fn(&char) -> bool| text.chars().filter(keeps).collect::<String>();
        let [held, typed] =
            [&*self.value, wanted].map(|text| only(text, |c| c.is_alphanumeric()).to_lowercase());
        // An editor turns line breaks into paragraphs.
        let [drawn, written] = [&*self.value, wanted]
            .map(|text| only(text, |c| !c.is_whitespace() && !matches!(c, '\u{200b}' | '\u{feff}')));
        if self.value == wanted || (self.kind == "rich" && drawn == written) {
            Fit::Exact
        // A mask may add a country code or decimals, but old text that stayed is no formatting.
        } else if !self.secret
            && held.contains(&typed)
            && held.len() <= typed.len() + 3
            && (!typed.is_empty() || (wanted.is_empty() && held.is_empty()))
        {
            Fit::Formatted
        } else {
            Fit::Different
        }
    }

    fn shown_value(&self) -> String {
        if self.secret { "something else".into() } else { format!("{:?}", shorten(&self.value, 200)) }
    }

    /// The index of the one option that has this value or label, in any letter case if none has it exactly.
    fn choose(&self, wanted: &str) -> Result<usize> {
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.options.len())
                .filter(|at| same(&self.options[*at].value) || same(&self.options[*at].label))
                .collect()
        };
        let mut found = matching(&|text| text == wanted);
        if found.is_empty() {
            found = matching(&|text| super::render::fold(text) == super::render::fold(wanted));
        }
        let list = |all: &[usize]| {
            let name = |at: &usize| {
                format!(
                    "{:?} (value {:?})",
                    shorten(&self.options[*at].label, 60),
                    shorten(&self.options[*at].value, 60)
                )
            };
            all.iter().take(30).map(name).collect::<Vec<_>>().join(", ")
        };
        match found[..] {
            [] => {
                let (all, count) = (Vec::from_iter(0..self.options.len()), self.options.len());
                Err(Error::invalid(
                    format!("no option is {wanted:?}; there are {count}: {}", list(&all)),
                    "Pass one option's label or value.",
                ))
            }
            [first, ..] if found.iter().any(|at| self.options[*at].value != self.options[first].value) => {
                Err(Error::new(
                    Kind::Ambiguous,
                    format!("{wanted:?} fits several options: {}", list(&found)),
                    "Pass a label or value that only one has.",
                ))
            }
            [first, ..] if self.options[first].disabled => {
                Err(refusal(format!("the option {wanted:?} is disabled"), "Choose another."))
            }
            [first, ..] => Ok(first),
        }
    }
}

impl Operator<'_> {
    pub async fn type_text(&mut self, id: &str, text: &str, clear: bool, submit: bool) -> Result<()> {
        let element = self.element(id).await?;
        let (field, text) = (Field::of(&element).await?, text.replace("\r\n", "\n"));
        if field.read_only {
            return Err(refusal(format!("{element} is read-only"), "Click it, since it may open a picker."));
        }
        let picker = PICKERS.iter().find(|(kind, _)| *kind == field.kind);
        let whole = if clear { text.clone() } else { format!("{}{text}", field.value) };
        if picker.is_none() {
            field.refuse_text(&element, &text, &whole)?;
        }
        element.aim(Purpose::Focus).await?;
        let watch = Watch::over(self.call, &element.tab, element.frames()).await?;
        let sent = async {
            match picker {
                Some((_, form)) => set_picker(&element, &text, form).await?,
                None => self.fill(&element, &field, &text, &whole, clear).await?,
            }
            if submit { element.tab.press(&Stroke::parse("Enter")?).await } else { Ok(()) }
        };
        let sent = sent.await;
        let done = format!("Typed into {element}{}.", if submit { " and pressed Enter" } else { "" });
        self.conclude(watch, sent, done).await.map(drop)
    }

    async fn fill(
        &mut self,
        element: &Element,
        field: &Field,
        text: &str,
        whole: &str,
        clear: bool,
    ) -> Result<()> {
        let mut after = match enter(element, field, text, clear, false).await {
            // A password manager's frame, added when the field got focus, has thrown the debugger out.
            Err(error)
                if error.kind == Kind::DebuggerDetached
                    && !element.tab.state(|state| state.cancelled_by_user)
                    && (clear || field.kind != "rich") =>
            {
                self.attach(&element.tab).await?;
                enter(element, field, whole, true, false).await?
            }
            entered => entered?,
        };
        if after.fit(whole) == Fit::Different
            && !field.is_multiline()
            && whole.chars().count() <= MAX_KEYED_CHARS
        {
            after = enter(element, field, whole, true, true).await?;
        }
        match after.fit(whole) {
            Fit::Exact => {}
            Fit::Formatted => self.note(format!("The page formatted the text as {}.", after.shown_value())),
            Fit::Different => {
                let message =
                    format!("the page did not take the text: {element} now holds {}", after.shown_value());
                return Err(Error::new(Kind::NoEffect, message, "Check the form that the field wants."));
            }
        }
        Ok(())
    }

    pub async fn press_key(&mut self, chord: &str, id: Option<&str>) -> Result<()> {
        let stroke = Stroke::parse(chord)?;
        if stroke.pastes() {
            return Err(refusal(
                "pasting would hand the user's clipboard to the page".into(),
                "Use browser_type.",
            ));
        }
        let tab = self.tab().await?;
        if let Some(id) = id {
            let element = self.element(id).await?;
            element.aim(Purpose::Focus).await?;
            if !element.call::<bool>("focusElement", &[]).await? {
                return Err(refusal(
                    format!("{element} does not take the focus"),
                    "Click it, then press the key without element_id.",
                ));
            }
        }
        let watch = Watch::over(self.call, &tab, self.all_frames(&tab).await?).await?;
        let scrolls = stroke.key.starts_with("Page");
        let watch = if scrolls { watch.expecting_scroll() } else { watch };
        let sent = tab.press(&stroke).await;
        let effects = self.conclude(watch, sent, format!("Pressed {chord:?}.")).await?;
        self.note_if_unchanged(effects.any);
        Ok(())
    }

    pub async fn select(&mut self, id: &str, wanted: &str) -> Result<()> {
        let element = self.element(id).await?;
        let field = Field::of(&element).await?;
        if field.kind != "select" {
            return Err(refusal(
                format!("{element} is not a native select"),
                "Click it, then click the option that appears.",
            ));
        }
        let index = field.choose(wanted)?;
        element.aim(Purpose::Focus).await?;
        let watch = Watch::over(self.call, &element.tab, element.frames()).await?;
        let sent = element.call::<()>("chooseOption", &[json!(index)]).await;
        let done = format!("Selected {:?} in {element}.", shorten(&field.options[index].label, 200));
        let effects = self.conclude(watch, sent, done).await?;
        if !effects.interrupted && Field::of(&element).await.is_ok_and(|now| now.value != index.to_string()) {
            let message = format!("the page took the choice in {element} back");
            return Err(Error::new(Kind::NoEffect, message, "Take a browser_snapshot to see why."));
        }
        Ok(())
    }
}

async fn set_picker(element: &Element, text: &str, form: &str) -> Result<()> {
    // Dates are written with a space, colours in capitals, and the value wants neither.
    let value =
        if text.trim().starts_with('#') { text.trim().to_lowercase() } else { text.trim().replace(' ', "T") };
    if element.call("setPicker", &[json!(value)]).await? {
        return Ok(());
    }
    Err(Error::invalid(format!("{element} does not take {text:?}"), format!("Write it as: {form}.")))
}

/// Enters the text, and returns the field as it then is. The last character is a real key press, for
/// suggestion lists that listen for keys. With `by_key`, all of them are.
async fn enter(element: &Element, field: &Field, text: &str, clear: bool, by_key: bool) -> Result<Field> {
    let tab = &element.tab;
    if !element.call::<bool>("enterField", &[json!(clear)]).await? {
        return Err(refusal(
            format!("{element} does not take the focus"),
            "Click it, then take a browser_snapshot.",
        ));
    }
    if clear && (by_key || text.is_empty()) {
        tab.press(&Stroke::parse("Backspace")?).await?;
    }
    let ends_in_key = !field.is_multiline() && text.ends_with(|c: char| c.is_ascii_alphanumeric());
    let (inserted, keyed) = text.split_at(if by_key { 0 } else { text.len() - usize::from(ends_in_key) });
    if !inserted.is_empty() {
        tab.insert_text(inserted).await?;
    }
    for c in keyed.chars() {
        if c.is_ascii() {
            tab.press(&Stroke::typing(c)).await?
        } else {
            tab.insert_text(c.encode_utf8(&mut [0; 4])).await?
        }
    }
    let replaced = || {
        let message =
            format!("the text was typed, but the page replaced {element}, so it could not be read back");
        Error::new(Kind::StaleElement, message, "Take a browser_snapshot to see the field.")
    };
    element.call::<Option<Field>>("readField", &[]).await?.ok_or_else(replaced)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_formatting_from_lost_or_leftover_text() {
        for (kind, held, typed, fit) in [
            ("text", "a b", "a b", Fit::Exact),
            ("rich", "one\n\ntwo\n", "one\ntwo", Fit::Exact),
            ("tel", "+1 (555) 123-4567", "5551234567", Fit::Formatted),
            ("tel", "(___) ___", "", Fit::Formatted),
            ("text", "old textnew", "new", Fit::Different),
            ("text", "ab", "", Fit::Different),
            ("number", "", "abc", Fit::Different),
            ("text", "", "😀", Fit::Different),
        ] {
            assert_eq!(
                Field { kind: kind.into(), value: held.into(), ..Field::default() }.fit(typed),
                fit,
                "{held:?}"
            );
        }
    }

    #[test]
    fn chooses_one_option_or_refuses() {
        let options =
            [("1", "Red", false), ("2", "1", false), ("3", "Dark  Blue", false), ("4", "Gone", true)];
        let options = options.map(|(value, label, disabled)| Choice {
            value: value.into(),
            label: label.into(),
            disabled,
        });
        let field = Field { options: options.into(), ..Field::default() };
        let chosen = ["Red", "2", " dark blue", "1", "Gone", "Green"]
            .map(|wanted| field.choose(wanted).map_err(|error| error.kind));
        assert_eq!(
            chosen,
            [Ok(0), Ok(1), Ok(2), Err(Kind::Ambiguous), Err(Kind::NotActionable), Err(Kind::InvalidArgument)]
        );
    }
}
