//! Adds and removes our entry in the text of a configuration, and leaves the rest as it is.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

/// With an underscore, Gemini CLI's policy rules would not match it.
const NAME: &str = "browser-mcp";

/// The reason why a text cannot be edited.
type Result<T> = std::result::Result<T, String>;

pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy)]
pub enum Format {
    /// JSON with comments. `servers` is the top key, and `typed` entries name their transport.
    Json {
        servers: &'static str,
        typed: bool,
    },
    Toml,
}

impl Format {
    /// An entry that is there already keeps what the user added to it, such as variables.
    pub fn add(self, text: &str, entry: &Entry) -> Result<String> {
        match self {
            Self::Json { servers, typed } => add_json(text, servers, typed, entry),
            Self::Toml => add_toml(text, entry),
        }
    }

    pub fn remove(self, text: &str) -> Result<String> {
        match self {
            Self::Json { servers, .. } => {
                let root = parse_json(text)?;
                let list = root.object_value().and_then(|top| top.object_value(servers));
                while let Some(entry) = list.as_ref().and_then(|list| list.get(NAME)) {
                    entry.remove();
                }
                Ok(root.to_string())
            }
            Self::Toml => {
                let mut document = parse_toml(text)?;
                let list = document.as_table_mut().get_mut(TOML_SERVERS).and_then(Item::as_table_like_mut);
                let Some(entry) = list.and_then(|list| list.remove(NAME)) else { return Ok(text.into()) };
                // The comments above a table may be about anything, so they stay.
                let above = entry.as_table().and_then(|table| table.decor().prefix()?.as_str());
                Ok(document.to_string() + above.filter(|above| above.contains('#')).unwrap_or_default())
            }
        }
    }

    /// The command of our entry, if there is one.
    pub fn command(self, text: &str) -> Result<Option<String>> {
        Ok(match self {
            Self::Json { servers, .. } => {
                let top = parse_json(text)?.to_serde_value().unwrap_or_default();
                top[servers][NAME]["command"].as_str().map(String::from)
            }
            Self::Toml => {
                let document = parse_toml(text)?;
                let entry = document.get(TOML_SERVERS).and_then(|list| list.get(NAME));
                entry.and_then(|entry| entry.get("command")?.as_str()).map(String::from)
            }
        })
    }
}

fn parse_json(text: &str) -> Result<CstRootNode> {
    // No client reads these, so an entry in such a file would never be seen.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options).map_err(|cause| format!("it is not valid JSON: {cause}"))
}

fn add_json(text: &str, servers: &str, typed: bool, entry: &Entry) -> Result<String> {
    let root = parse_json(text)?;
    let top = root.object_value_or_create().ok_or("it does not hold a JSON object")?;
    let ours = json_child(&json_child(&top, servers)?, NAME)?;
    if let Some(address) = ours.get("url") {
        address.remove();
    }
    if typed || ours.get("type").is_some() {
        set_json(&ours, "type", "stdio".into());
    }
    set_json(&ours, "command", entry.command.as_str().into());
    set_json(&ours, "args", entry.args.clone().into());
    for (name, value) in &entry.env {
        set_json(&json_child(&ours, "env")?, name, value.as_str().into());
    }
    Ok(root.to_string())
}

fn json_child(parent: &CstObject, name: &str) -> Result<CstObject> {
    let names = parent.properties().into_iter().filter_map(|property| property.name()?.decoded_value().ok());
    if names.filter(|other| other == name).count() > 1 {
        return Err(format!("it has \"{name}\" twice, and clients read only one of them"));
    }
    parent.object_value_or_create(name).ok_or_else(|| format!("its \"{name}\" is not an object"))
}

/// Takes a string or a list of strings. A value that is right already keeps its layout.
fn set_json(object: &CstObject, name: &str, value: Value) {
    fn input(value: &Value) -> CstInputValue {
        match value {
            Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
            _ => CstInputValue::String(value.as_str().unwrap_or_default().into()),
        }
    }
    match object.get(name) {
        Some(old) if old.value().and_then(|old| old.to_serde_value()).as_ref() == Some(&value) => {}
        Some(old) => old.set_value(input(&value)),
        None => drop(object.append(name, input(&value))),
    }
}

const TOML_SERVERS: &str = "mcp_servers";

fn parse_toml(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        // The library's own message quotes the line, which may hold a key.
        let line =
            cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default().split('\n').count();
        format!("it is not valid TOML: {} on line {line}", cause.message())
    })
}

fn add_toml(text: &str, entry: &Entry) -> Result<String> {
    let mut document = parse_toml(text)?;
    let ours = toml_child(toml_child(document.as_table_mut(), TOML_SERVERS)?, NAME)?;
    ours.remove("url");
    set_toml(ours, "command", entry.command.as_str().into());
    set_toml(ours, "args", entry.args.iter().collect::<Array>().into());
    for (name, value) in &entry.env {
        set_toml(toml_child(ours, "env")?, name, value.into());
    }
    Ok(document.to_string())
}

fn toml_child<'a>(parent: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(name, table.into());
    }
    parent.get_mut(name).and_then(Item::as_table_like_mut).ok_or_else(|| format!("its {name} is not a table"))
}

/// Keeps the comments around a value that it replaces.
fn set_toml(table: &mut dyn TableLike, name: &str, mut value: toml_edit::Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(name, value.into())),
    }
}
