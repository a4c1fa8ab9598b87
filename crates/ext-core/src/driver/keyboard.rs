//! Key names and chords, as a US keyboard sends them.

use crate::{Error, Result};

/// CDP's bits for the modifier keys.
const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

/// Each named key with its Windows key code and the other names that people give it.
const NAMED: [(&str, u8, &[&str]); 14] = [
    ("Enter", 13, &["return"]),
    ("Escape", 27, &["esc"]),
    ("Tab", 9, &[]),
    ("Backspace", 8, &[]),
    ("Delete", 46, &["del"]),
    ("Insert", 45, &[]),
    ("ArrowLeft", 37, &["left"]),
    ("ArrowUp", 38, &["up"]),
    ("ArrowRight", 39, &["right"]),
    ("ArrowDown", 40, &["down"]),
    ("PageUp", 33, &["pgup"]),
    ("PageDown", 34, &["pgdn"]),
    ("End", 35, &[]),
    ("Home", 36, &[]),
];

/// Each punctuation key: plain and shifted character, code and Windows key code.
const PUNCTUATION: [(char, char, &str, u8); 12] = [
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stroke {
    pub key: String,
    pub code: String,
    pub key_code: u8,
    pub modifiers: u8,
    /// What the key types.
    pub text: String,
    /// The editing command of a shortcut. On macOS the menu bar would run it, which CDP bypasses.
    pub command: Option<String>,
}

impl Stroke {
    /// Reads a key such as `Enter`, `a` or `Control+Shift+Z`, in any letter case.
    pub fn parse(chord: &str) -> Result<Self> {
        let unknown = |part: &str| {
            let hint = "Use a name such as Enter, Tab, ArrowDown or F2, or one character, with modifiers as in Control+A.";
            Error::invalid(format!("{part:?} is not a key"), hint)
        };
        let mut rest = if chord == " " { chord } else { chord.trim() };
        let mut modifiers = 0;
        while let Some((name, key)) = rest.split_once('+').filter(|(_, key)| !key.is_empty()) {
            modifiers |= modifier(name.trim()).ok_or_else(|| unknown(name))?;
            rest = key.trim();
        }
        let mut chars = rest.chars();
        let stroke = match (chars.next(), chars.next()) {
            (Some(c), None) if modifiers & SHIFT != 0 => Self::typing(shifted(c)),
            // The capital in `Control+A` names the key and does not ask for Shift.
            (Some(c), None) if modifiers != 0 => Self::typing(c.to_ascii_lowercase()),
            (Some(c), None) => Self::typing(c),
            _ => Self::named(&rest.to_ascii_lowercase()).ok_or_else(|| unknown(rest))?,
        };
        Ok(stroke.with(modifiers))
    }

    /// The stroke that types a character. One that the keyboard lacks has no code.
    pub fn typing(c: char) -> Self {
        let digit =
            SHIFTED_DIGITS.find(c).map(|at| b'0' + at as u8).or(c.is_ascii_digit().then_some(c as u8));
        let punctuation = PUNCTUATION.iter().find(|key| key.0 == c || key.1 == c);
        let (code, key_code, shift) = match (digit, punctuation) {
            (Some(digit), _) => (format!("Digit{}", digit as char), digit, !c.is_ascii_digit()),
            (_, Some(&(plain, _, code, key_code))) => (code.into(), key_code, c != plain),
            _ if c.is_ascii_alphabetic() => (
                format!("Key{}", c.to_ascii_uppercase()),
                c.to_ascii_uppercase() as u8,
                c.is_ascii_uppercase(),
            ),
            _ => Default::default(),
        };
        Self {
            key: c.into(),
            code,
            key_code,
            modifiers: if shift { SHIFT } else { 0 },
            text: c.into(),
            command: None,
        }
    }

    fn named(name: &str) -> Option<Self> {
        let function = name
            .strip_prefix('f')
            .and_then(|number| number.parse::<u8>().ok())
            .filter(|n| (1..=12).contains(n));
        let (key, key_code) = match function {
            Some(number) => (format!("F{number}"), 111 + number),
            None if name == "space" => return Some(Self::typing(' ')),
            None => {
                let (key, code, _) = NAMED
                    .iter()
                    .find(|(key, _, others)| key.eq_ignore_ascii_case(name) || others.contains(&name))?;
                ((*key).into(), *code)
            }
        };
        let text = if key == "Enter" { "\r" } else { "" }.into();
        Some(Self { code: key.clone(), key, key_code, text, ..Self::default() })
    }

    fn with(mut self, modifiers: u8) -> Self {
        self.modifiers |= modifiers;
        if modifiers & !SHIFT != 0 {
            self.text.clear();
        }
        if matches!(modifiers & !SHIFT, CONTROL | META) {
            self.command = match self.key.as_str() {
                "a" => Some("selectAll"),
                "z" => Some("undo"),
                "Z" | "y" => Some("redo"),
                "c" => Some("copy"),
                "x" => Some("cut"),
                _ => None,
            }
            .map(String::from);
        }
        self
    }

    pub fn enter() -> Self {
        Self::named("enter").unwrap_or_default()
    }

    /// A key that does nothing, for pages that learn of new text only when a key is released.
    pub(super) fn idle() -> Self {
        Self { modifiers: 0, ..Self::modifier_keys(SHIFT).remove(0) }
    }

    /// On macOS, editing shortcuts take Meta for Control, and moving the caret by one needs its command.
    pub fn on_system(mut self, mac: bool) -> Self {
        if !mac {
            return self;
        }
        let held = self.modifiers & !SHIFT;
        if held == CONTROL && self.command.is_some() {
            self.modifiers ^= CONTROL | META;
        }
        let command = match (held, self.key.as_str()) {
            (META, "ArrowUp") | (CONTROL, "Home") => "moveToBeginningOfDocument",
            (META, "ArrowDown") | (CONTROL, "End") => "moveToEndOfDocument",
            (META, "ArrowLeft") | (0, "Home") => "moveToBeginningOfLine",
            (META, "ArrowRight") | (0, "End") => "moveToEndOfLine",
            (ALT | CONTROL, "ArrowLeft") => "moveWordLeft",
            (ALT | CONTROL, "ArrowRight") => "moveWordRight",
            (ALT | CONTROL, "Backspace") => "deleteWordBackward",
            (ALT | CONTROL, "Delete") => "deleteWordForward",
            (META, "Backspace") => "deleteToBeginningOfLine",
            _ => return self,
        };
        let extends = self.modifiers & SHIFT != 0 && command.starts_with("move");
        Self {
            command: Some(format!("{command}{}", if extends { "AndModifySelection" } else { "" })),
            ..self
        }
    }

    /// The strokes of the modifier keys themselves.
    pub(super) fn modifier_keys(modifiers: u8) -> Vec<Self> {
        let keys = [(CONTROL, "Control", 17), (ALT, "Alt", 18), (SHIFT, "Shift", 16), (META, "Meta", 91)];
        let stroke = |(_, key, key_code): (u8, &str, u8)| Self {
            key: key.into(),
            code: format!("{key}Left"),
            key_code,
            modifiers,
            ..Self::default()
        };
        keys.into_iter().filter(|(bit, ..)| modifiers & bit != 0).map(stroke).collect()
    }

    /// Whether the stroke would paste the user's clipboard into the page.
    pub fn pastes(&self) -> bool {
        (self.code == "KeyV" && self.modifiers & (CONTROL | META) != 0)
            || (self.key == "Insert" && self.modifiers & SHIFT != 0)
    }
}

/// The bits for these keys, held during a click.
pub fn modifiers(names: &[String]) -> Result<u8> {
    names.iter().flat_map(|name| name.split('+')).try_fold(0, |bits, name| {
        let unknown =
            || Error::invalid(format!("{name:?} is not a modifier"), "Use Control, Shift, Alt or Meta.");
        Ok(bits | modifier(name.trim()).ok_or_else(unknown)?)
    })
}

/// On macOS a click with Control is a right click, and Meta does what Control does elsewhere.
pub fn click_modifiers(bits: u8, mac: bool) -> u8 {
    if mac && bits & CONTROL != 0 { bits & !CONTROL | META } else { bits }
}

fn modifier(name: &str) -> Option<u8> {
    match name.to_ascii_lowercase().as_str() {
        "alt" | "option" => Some(ALT),
        "control" | "ctrl" => Some(CONTROL),
        "meta" | "cmd" | "command" | "win" => Some(META),
        "shift" => Some(SHIFT),
        _ => None,
    }
}

fn shifted(c: char) -> char {
    let digit = c.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
    digit.or(PUNCTUATION.iter().find(|key| key.0 == c).map(|key| key.1)).unwrap_or(c.to_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_keys_as_people_write_them() {
        for (chord, key, code, modifiers, text) in [
            ("enter", "Enter", "Enter", 0, "\r"),
            (" ", " ", "Space", 0, " "),
            ("Space", " ", "Space", 0, " "),
            ("A", "A", "KeyA", SHIFT, "A"),
            ("ctrl + A", "a", "KeyA", CONTROL, ""),
            ("Shift+Tab", "Tab", "Tab", SHIFT, ""),
            ("Shift+1", "!", "Digit1", SHIFT, "!"),
            ("Control++", "+", "Equal", CONTROL | SHIFT, ""),
            ("f2", "F2", "F2", 0, ""),
            ("中", "中", "", 0, "中"),
        ] {
            let stroke = Stroke::parse(chord).unwrap();
            assert_eq!(
                (&*stroke.key, &*stroke.code, stroke.modifiers, &*stroke.text),
                (key, code, modifiers, text)
            );
        }
    }

    #[test]
    fn editing_shortcuts_work_on_macos() {
        for (chord, modifiers, command) in [
            ("Control+A", META, Some("selectAll")),
            ("Cmd+Shift+Z", META | SHIFT, Some("redo")),
            ("Cmd+Down", META, Some("moveToEndOfDocument")),
            ("Shift+Home", SHIFT, Some("moveToBeginningOfLineAndModifySelection")),
            ("Option+Backspace", ALT, Some("deleteWordBackward")),
            ("Control+K", CONTROL, None),
        ] {
            let stroke = Stroke::parse(chord).unwrap().on_system(true);
            assert_eq!((stroke.modifiers, stroke.command.as_deref()), (modifiers, command), "{chord}");
        }
        assert_eq!(Stroke::parse("Control+A").unwrap().on_system(false).modifiers, CONTROL);
        assert_eq!(click_modifiers(CONTROL | SHIFT, true), META | SHIFT);
    }

    #[test]
    fn names_the_part_that_is_no_key() {
        assert_eq!(Stroke::parse("Hyper+a").unwrap_err().message, r#""Hyper" is not a key"#);
        assert_eq!(Stroke::parse("hello").unwrap_err().message, r#""hello" is not a key"#);
    }
}
