//! Arguments that a tool does not have. Dropping one in silence would do something else than was asked.

use ext_core::{Error, Result};
use serde_json::Value;

/// The room for the list of names in a note.
const NAMES_BYTES: usize = 700;

/// What other tools call our arguments, or their opposites. No spelling tells these.
const OTHER_WORDS: [(&str, &[&str]); 7] = [
    ("clear", &["append", "replace", "overwrite"]),
    ("submit", &["enter", "pressenter"]),
    ("enabled", &["on", "state", "value", "undo", "like", "liked", "unlike", "collect", "collected"]),
    ("element_id", &["ref", "uid", "selector"]),
    ("prompt_text", &["value"]),
    ("output_dir", &["path", "folder", "directory", "outputfile", "outputpath", "savedir"]),
    ("overwrite", &["force", "replace"]),
];

/// The unknown arguments of one call.
pub struct Unknown(Vec<Stray>);

struct Stray {
    path: String,
    /// The argument that it is a near miss of, which the call leaves out.
    meant: Option<String>,
}

impl Unknown {
    pub fn of(schema: &Value, arguments: &Value) -> Self {
        let mut unknown = Self(Vec::new());
        unknown.search(schema, arguments, "");
        unknown.0.sort_by_key(|stray| stray.meant.is_none());
        unknown
    }

    fn search(&mut self, schema: &Value, value: &Value, path: &str) {
        match (value, schema["properties"].as_object()) {
            (Value::Object(fields), own) if own.is_some() || path.is_empty() => {
                for (name, value) in fields {
                    let path = format!("{path}{}{name:.60}", if path.is_empty() { "" } else { "." });
                    if let Some(property) = own.and_then(|own| own.get(name)) {
                        self.search(property, value, &path);
                        continue;
                    }
                    let left_out = own.into_iter().flat_map(|own| own.keys());
                    let meant = left_out
                        .filter(|own| !value.is_null() && fields.get(*own).is_none_or(Value::is_null))
                        .filter_map(|own| Some((nearness(&format!("{name:.60}"), own)?, own)))
                        .min();
                    self.0.push(Stray { path, meant: meant.map(|(_, own)| own.clone()) });
                }
            }
            (Value::Array(items), _) => {
                for (index, item) in items.iter().enumerate() {
                    self.search(&schema["items"], item, &format!("{path}[{index}]"));
                }
            }
            // A list or an object may come quoted.
            (Value::String(text), own) if own.is_some() || schema["items"].is_object() => {
                if let Ok(inner @ (Value::Array(_) | Value::Object(_))) = serde_json::from_str(text) {
                    self.search(schema, &inner, path);
                }
            }
            _ => {}
        }
    }

    /// For a tool that acts.
    pub fn refuse_near_misses(&self) -> Result<()> {
        let Some(Stray { meant: Some(meant), .. }) = self.0.first() else { return Ok(()) };
        Err(Error::invalid(
            format!("nothing was done, because this tool has no argument {}", self.names()),
            format!("Call again with `{meant}` as the schema describes it, or leave the other out."),
        ))
    }

    /// What the reply says about them.
    pub fn note(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| format!("Unknown arguments were ignored: {}.", self.names()))
    }

    fn names(&self) -> String {
        let mut names = String::new();
        for (told, Stray { path, meant }) in self.0.iter().enumerate() {
            let guess = meant.as_ref().map(|own| format!(" (did you mean `{own}`?)")).unwrap_or_default();
            let name = format!("`{}`{guess}", path.replace(char::is_control, " "));
            if told > 0 && names.len() + name.len() > NAMES_BYTES {
                return format!("{names} and {} more", self.0.len() - told);
            }
            names += &format!("{}{name}", if told > 0 { ", " } else { "" });
        }
        names
    }
}

/// How near a name is to one of ours, with 0 the nearest, or `None` if it is something else.
fn nearness(given: &str, own: &str) -> Option<usize> {
    let (given_words, own_words) = (words(given), words(own));
    let (given, joined) = (given_words.concat(), own_words.concat());
    let slips = strsim::osa_distance(&given, &joined);
    let shorter = given.len().min(joined.len());
    let alike =
        |a: &str, b: &str| a == b || a.len().min(b.len()) > 2 && (a.starts_with(b) || b.starts_with(a));
    let within = |some: &[String], all: &[String]| some.iter().all(|a| all.iter().any(|b| alike(a, b)));
    let is_part = shorter > 1 && (within(&given_words, &own_words) || within(&own_words, &given_words));
    let is_other_word =
        OTHER_WORDS.iter().any(|(ours, others)| *ours == own && others.contains(&given.as_str()));
    (slips <= (shorter / 3).min(2) || is_part || alike(&given, &joined) || is_other_word).then_some(slips)
}

/// `elementId` and `element-id` both give `element` and `id`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, before) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        spaced.extend((c.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use ext_core::tools::catalog::{self, TOOLS};
    use serde_json::json;

    use super::*;

    fn unknown(tool: &str, arguments: Value) -> Unknown {
        Unknown::of(&(catalog::find(tool).unwrap().arguments)(), &arguments)
    }

    #[test]
    fn tells_a_near_miss_from_another_word() {
        for (tool, given, meant) in [
            ("xhs_like", "enable", Some("enabled")),
            ("xhs_like", "Enabled", Some("enabled")),
            ("xhs_like", "is_enabled", Some("enabled")),
            ("xhs_like", "like", Some("enabled")),
            ("xhs_like", "reason", None),
            ("browser_type", "append", Some("clear")),
            ("browser_type", "claer", Some("clear")),
            ("browser_type", "clearFirst", Some("clear")),
            ("browser_type", "slowly", None),
            ("browser_press", "elementId", Some("element_id")),
            ("browser_press", "element", Some("element_id")),
            ("browser_click", "z", None),
            ("browser_dialog", "text", Some("prompt_text")),
            ("xhs_download", "out_dir", Some("output_dir")),
            ("browser_status", "verbose", None),
        ] {
            assert_eq!(unknown(tool, json!({given: true})).0[0].meant.as_deref(), meant, "{given}");
        }
    }

    #[test]
    fn a_name_beside_the_right_one_is_only_named() {
        let unknown = unknown("browser_click", json!({"element_id": "e1", "element": "Send button"}));
        assert_eq!(unknown.refuse_near_misses(), Ok(()));
        assert_eq!(unknown.note().unwrap(), "Unknown arguments were ignored: `element`.");
    }

    #[test]
    fn looks_into_steps_even_if_they_are_quoted() {
        let steps = json!([{"action": "click", "colour": 1}, {"action": "type", "sumbit": true}]);
        for steps in [json!(steps.to_string()), steps] {
            let message =
                unknown("browser_steps", json!({"steps": steps})).refuse_near_misses().unwrap_err().message;
            assert!(
                message.ends_with("`steps[1].sumbit` (did you mean `submit`?), `steps[0].colour`"),
                "{message}"
            );
        }
    }

    #[test]
    fn every_argument_of_every_tool_is_known_and_its_slip_is_caught() {
        for tool in TOOLS {
            let schema = (tool.arguments)();
            for name in schema["properties"].as_object().into_iter().flat_map(|own| own.keys()) {
                assert_eq!(Unknown::of(&schema, &json!({name: 1})).note(), None);
                let slip =
                    if name.len() > 3 { name[..name.len() - 1].to_uppercase() } else { name.to_uppercase() };
                assert!(Unknown::of(&schema, &json!({slip: 1})).refuse_near_misses().is_err(), "{name}");
            }
        }
    }

    #[test]
    fn the_note_is_short_however_many_there_are() {
        let many: Value = (0..5000).map(|n| (format!("{n}{}", "名".repeat(99)), json!(1))).collect();
        let note = unknown("browser_tabs", many).note().unwrap();
        assert!(note.len() < 1000 && note.ends_with(" more."), "{note}");
    }
}
