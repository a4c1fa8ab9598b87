//! A form field as the page describes it: what it can take, and whether it holds a text.

use serde::Deserialize;

use crate::base::text::shorten;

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
const ONE_LINE: [&str; 7] = ["text", "search", "email", "url", "tel", "password", "number"];
/// A mask may add a country code or decimals.
const MAX_ADDED_DIGITS: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Field {
    /// An input's type, or `textarea`, `select`, `rich`, `editor`, `terminal` or `other`.
    pub kind: String,
    pub value: String,
    pub checked: bool,
    pub secret: bool,
    /// Whether the page runs on macOS.
    pub mac: bool,
    read_only: bool,
    max_length: Option<usize>,
    /// The values of this field and of its like after it, as in a code with one box for each digit.
    boxes: Vec<String>,
    /// The value without a selected end, which is how a page offers a completion.
    unselected: String,

    pub options: Vec<Choice>,
    pub multiple: bool,
    /// Whether a select draws its options in the page.
    pub is_list: bool,

    /// Whether the page cancelled the latest text that was typed.
    pub blocked: bool,
    /// Whether the page has changed outside the field since it was entered.
    pub reacted: bool,
    /// Whether this is the field that has the focus, since the one that was typed into is gone.
    pub replaced: bool,
    pub focused: bool,
}

#[derive(Default, Deserialize)]
pub struct Choice {
    pub value: String,
    pub label: String,
    pub selected: bool,
    pub disabled: bool,
    pub hidden: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Fit {
    Exact,
    /// The same text or number, as a mask writes it.
    Formatted,
    /// Nothing, or the end of the text, as a scanner's field or a list of tags leaves it.
    Rest,
    Different,
}

impl Field {
    pub fn picker_form(&self) -> Option<&'static str> {
        PICKERS.iter().find(|(kind, _)| *kind == self.kind).map(|(_, form)| *form)
    }

    pub fn is_multiline(&self) -> bool {
        matches!(&*self.kind, "textarea" | "rich" | "editor" | "terminal")
    }

    pub fn takes_one_per_box(&self, text: &str) -> bool {
        self.max_length == Some(1) && (2..=self.boxes.len()).contains(&text.chars().count())
    }

    /// Why the field cannot take `text` after `kept`, and what to do instead.
    pub fn objection(&self, kept: &str, text: &str) -> Option<(String, &'static str)> {
        let length = kept.encode_utf16().count() + text.encode_utf16().count();
        Some(match self.max_length {
            _ if self.read_only => ("is read-only".into(), "Click it, since it may open a picker."),
            _ if self.picker_form().is_some() || self.takes_one_per_box(text) => return None,
            _ if self.kind == "select" => ("is a native select".into(), "Use browser_select."),
            _ if !self.is_multiline() && !ONE_LINE.contains(&&*self.kind) => {
                ("takes no text".into(), "Choose a textbox, or click this element to open one.")
            }
            _ if text.contains('\n') && !self.is_multiline() => (
                "holds one line, and the text has several".into(),
                "Remove the line breaks. To press Enter, use submit.",
            ),
            Some(most) if length > most && self.kind != "number" => {
                (format!("takes {most} characters, and the text makes {length}"), "Shorten the text.")
            }
            _ => return None,
        })
    }

    pub fn holds(&self, text: &str) -> bool {
        unspaced(&self.value).contains(&unspaced(text))
    }

    pub fn fit(&self, wanted: &str) -> Fit {
        let is_spread = self.boxes.len() > 1 && !self.value.is_empty() && self.boxes.concat() == wanted;
        let is_completed = !wanted.is_empty() && self.unselected.to_lowercase() == wanted.to_lowercase();
        let is_rich = self.kind == "rich";
        if self.value == wanted
            || is_spread
            || (is_rich && self.value.trim_end() == wanted.replace('\u{a0}', " ").trim_end())
        {
            Fit::Exact
        } else if !self.secret && (is_completed || means_the_same(&self.value, wanted, is_rich)) {
            Fit::Formatted
        } else if is_rest(self.value.trim(), wanted.trim_end()) {
            Fit::Rest
        } else {
            Fit::Different
        }
    }

    pub fn shown_value(&self) -> String {
        if self.secret { "something else".into() } else { format!("{:?}", shorten(&self.value, 200)) }
    }
}

fn unspaced(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Whether `held` is nothing, or what follows a separator in `typed`.
fn is_rest(held: &str, typed: &str) -> bool {
    held.is_empty()
        || typed.strip_suffix(held).is_some_and(|start| start.ends_with([',', ';', ' ', '\n', '，']))
}

/// An editor also turns marks such as `# ` into styles, so only its letters count.
fn means_the_same(held: &str, typed: &str, is_rich: bool) -> bool {
    let (held_numbers, typed_numbers) = (readings(held), readings(typed));
    if !held_numbers.is_empty() && !typed_numbers.is_empty() {
        return held_numbers.iter().any(|number| typed_numbers.contains(number));
    }
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let (held_letters, typed_letters) = (letters(held), letters(typed));
    if typed_letters.is_empty() {
        return held_letters.is_empty() && unspaced(held).contains(&unspaced(typed));
    }
    let Some((before, after)) = held_letters.split_once(&typed_letters) else { return false };
    let added = [before, after].concat();
    let is_numeric = typed_letters.chars().all(|c| c.is_numeric());
    // Between digits, marks are separators. In words they are part of the text.
    let mut held_marks = held.chars();
    let mut marks = typed.chars().filter(|c| !c.is_alphanumeric() && !c.is_whitespace() && *c != '-');
    let keeps_marks = is_numeric || is_rich || marks.all(|mark| held_marks.any(|c| c == mark));
    keeps_marks
        && (added.is_empty()
            || (is_numeric && added.len() <= MAX_ADDED_DIGITS && added.chars().all(char::is_numeric)))
}

/// The numbers that a text can stand for, such as 1250 and 1.25 for `€1,250`. None if it is no amount.
fn readings(text: &str) -> Vec<String> {
    let is_unit = |c: char| c.is_whitespace() || c.is_alphabetic() || "$€£¥₹₩₽%".contains(c);
    let text = text.trim_matches(is_unit);
    let (sign, text) =
        text.strip_prefix(['-', '−']).map_or(("", text), |rest| ("-", rest.trim_matches(is_unit)));
    let is_digits = |text: &str| text.chars().all(|c| c.is_ascii_digit());
    let read = |point: char| {
        let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
        let groups: Vec<&str> = whole.split(|c: char| c.is_whitespace() || ",.'’".contains(c)).collect();
        let is_grouped = groups.len() == 1
            || ((1..=3).contains(&groups[0].len())
                && groups[1..].iter().all(|group| matches!(group.len(), 2 | 3))
                && groups[groups.len() - 1].len() == 3);
        let whole = groups.concat();
        (is_grouped && is_digits(&whole) && is_digits(fraction) && whole.len() + fraction.len() > 0)
            .then(|| format!("{sign}{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0')))
    };
    ['.', ','].into_iter().filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_formatting_from_lost_changed_or_leftover_text() {
        for (kind, held, typed, fit) in [
            ("text", "a b", "a b", Fit::Exact),
            ("rich", "one\ntwo\n", "one\ntwo", Fit::Exact),
            ("rich", "one\ntwo", "one\n\ntwo", Fit::Formatted),
            ("tel", "+1 (555) 123-4567", "5551234567", Fit::Formatted),
            ("tel", "(___) ___", "", Fit::Formatted),
            ("text", "31.12.2026", "31/12/2026", Fit::Formatted),
            ("text", "DE89 3704", "de893704", Fit::Formatted),
            ("text", "1,250", "1250", Fit::Formatted),
            ("text", "1.250,00 €", "1250", Fit::Formatted),
            ("text", "$12.50", "12,5", Fit::Formatted),
            ("text", "1,250", "12.50", Fit::Different),
            ("text", "12.50", "1250", Fit::Different),
            ("text", "5", "-5", Fit::Different),
            ("text", "15", "5", Fit::Different),
            ("text", "abexamplecom", "a.b@example.com", Fit::Different),
            ("text", "oldnew", "new", Fit::Different),
            ("text", "old textnew", "new", Fit::Different),
            ("text", "ab", "", Fit::Different),
            ("text", "green", "red,green", Fit::Rest),
            ("number", "", "abc", Fit::Rest),
            ("text", "", "😀", Fit::Rest),
        ] {
            let field = Field { kind: kind.into(), value: held.into(), ..Field::default() };
            assert_eq!(field.fit(typed), fit, "{held:?} for {typed:?}");
        }
    }
}
