//! The text of `settings.toml`: reading it, and changing one value while the rest stays as it is.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use ext_core::{Error, Kind, Result};
use toml_edit::{Array, Document, DocumentMut, Item, Value};

use super::table::{self, Form, SETTINGS, Setting};
use super::{Given, Source};

pub const NAME: &str = "settings.toml";
const PATH_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// A line's number, what is wrong there, and the fix.
type Damage = (usize, String, String);

/// Only a file that does not exist counts as empty. A link to nowhere stands for a file that was lost.
pub(super) fn read(path: &Path) -> Result<String> {
    match std::fs::read_to_string(path) {
        Err(cause)
            if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
                && !path.is_symlink() =>
        {
            Ok(String::new())
        }
        outcome => outcome.map_err(|cause| {
            let message = format!("cannot read {}: {cause}", path.display());
            Error::new(Kind::Configuration, message, "Make it a readable UTF-8 text file, or delete it.")
        }),
    }
}

/// A key that is no setting is an error, since a misspelt list would otherwise deny nothing.
pub(super) fn parse(text: &str) -> Result<Vec<Given>, Damage> {
    let line = |span: Option<Range<usize>>| {
        1 + text.bytes().take(span.map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count()
    };
    // The parser's own report quotes the line, which may hold a key.
    let document = Document::parse(text).map_err(|cause| {
        let hint = r#"Correct the line. A setting looks like deny_hosts = ["bank.example"]."#;
        (line(cause.span()), format!("this is not valid TOML: {}", cause.message().trim()), hint.into())
    })?;
    let (mut all, mut seen) = (Vec::new(), Vec::new());
    for (name, item) in document.iter() {
        let line = line(document.key(name).and_then(|key| key.span()).or(item.span()));
        let setting = named(name).map_err(|error| (line, error.message, error.hint))?;
        if seen.contains(&setting.key) {
            return Err((line, format!("{} is set twice", setting.key), "Keep one of the two.".into()));
        }
        seen.push(setting.key);
        let wrong_type = || {
            let hint = format!("Set it to {}.", (setting.wanted)());
            (line, format!("{} cannot be this {}", setting.key, item.type_name()), hint)
        };
        let text = item.as_value().and_then(|value| text_of(setting, value)).ok_or_else(wrong_type)?;
        all.extend(Given::new(setting, &text, Source::File { line }));
    }
    Ok(all)
}

/// The setting of that name, if the file can hold it.
pub fn named(name: &str) -> Result<&'static Setting> {
    let refusal =
        |cause: &str, hint: String| Error::new(Kind::Configuration, format!("{name:.80} {cause}"), hint);
    match table::find(name) {
        Some(setting) if setting.fits_the_file() => Ok(setting),
        Some(setting) => {
            Err(refusal("cannot be set in the file", format!("Set the variable {}.", setting.variable)))
        }
        None => {
            let keys: Vec<_> = SETTINGS
                .iter()
                .filter(|setting| setting.fits_the_file())
                .map(|setting| setting.key)
                .collect();
            Err(refusal("is no setting", format!("The settings are: {}.", keys.join(", "))))
        }
    }
}

/// The value as a variable would hold it.
fn text_of(setting: &Setting, value: &Value) -> Option<String> {
    let joined = |items: &Array, separator| {
        Some(items.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(separator))
    };
    match (value, setting.form) {
        (Value::String(text), _) => Some(text.value().clone()),
        (Value::Integer(number), Form::Number | Form::Switch | Form::Text) => {
            Some(number.value().to_string())
        }
        (Value::Float(number), Form::Number) => Some(number.value().to_string()),
        (Value::Boolean(on), Form::Switch) => Some(on.value().to_string()),
        (Value::Array(items), Form::List) => joined(items, ","),
        (Value::Array(items), Form::Paths) => joined(items, PATH_SEPARATOR),
        _ => None,
    }
}

/// The entries of a list or of paths.
pub fn entries<'a>(setting: &Setting, text: &'a str) -> Vec<&'a str> {
    let separates = |c: char| match setting.form {
        Form::Paths => PATH_SEPARATOR.contains(c),
        _ => c == ',' || c.is_whitespace(),
    };
    text.split(separates).filter(|entry| !entry.is_empty()).collect()
}

/// The file's text with a setting changed to `given`, or taken out. `None` means that it is not TOML.
pub fn with_value(text: &str, setting: &Setting, given: Option<&str>) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let is_ours = |name: &&str| table::find(name).is_some_and(|other| other.key == setting.key);
    let name = document.iter().map(|(name, _)| name).find(is_ours).unwrap_or(setting.key).to_owned();
    let Some(given) = given else {
        // The comments above a key may be about anything, so they stay.
        let above = document.key(&name).and_then(|key| Some(key.leaf_decor().prefix()?.as_str()?.to_owned()));
        document.remove(&name);
        return Some(document.to_string() + &above.filter(|above| above.contains('#')).unwrap_or_default());
    };
    let old = document.get(&name).and_then(Item::as_value);
    let mut value = match setting.form {
        Form::List | Form::Paths => list(old.and_then(Value::as_array), &entries(setting, given)).into(),
        Form::Switch => table::switch(given).map_or(given.into(), Value::from),
        Form::Number => given
            .parse()
            .ok()
            .filter(|value: &Value| value.is_integer() || value.is_float())
            .unwrap_or(given.into()),
        Form::Text | Form::Secret => given.into(),
    };
    if let Some(old) = old {
        *value.decor_mut() = old.decor().clone();
    }
    document[&name] = Item::Value(value);
    Some(document.to_string())
}

/// Entries that stay keep their place and their comments.
fn list(old: Option<&Array>, entries: &[&str]) -> Array {
    let mut list = old.cloned().unwrap_or_default();
    list.retain(|item| item.as_str().is_some_and(|item| entries.contains(&item)));
    for entry in entries {
        if !list.iter().any(|item| item.as_str() == Some(entry)) {
            list.push(*entry);
        }
    }
    list
}
