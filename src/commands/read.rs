//! `browser-mcp read`: the whole of a page on stdout.

use ext_core::tools::catalog;
use ext_core::tools::reading::{Read, ReadPage};
use ext_core::wire::tool::Tool;
use ext_core::{Error, Result};
use relay::{Answer, Progress, Relay};
use serde_json::{Value, json};

#[derive(clap::Args, serde::Serialize)]
pub struct Arguments {
    url: String,
    /// readability, text, raw, xhr or rows.
    #[arg(long, value_name = "MODE")]
    extract: Option<String>,
    /// The least time to wait after the load.
    #[arg(long, value_name = "MS")]
    wait_ms: Option<u32>,
    /// Prints only the passages with this phrase.
    #[arg(long, value_name = "PHRASE")]
    find: Option<String>,
    /// Prints only the section of this heading or #anchor.
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// With `--extract rows`: how many pages of the list to follow.
    #[arg(long, value_name = "N")]
    max_pages: Option<u32>,
}

pub async fn run(relay: &Relay, arguments: Arguments) -> Result<()> {
    let (text, warnings) = whole(relay, json!(arguments)).await?;
    for warning in warnings.as_array().into_iter().flatten().filter_map(Value::as_str) {
        eprintln!("warning: {}", printable(warning));
    }
    crate::print(text.trim_end())
}

/// All parts of a `browser_read` result, and its warnings.
pub async fn whole(relay: &Relay, arguments: Value) -> Result<(String, Value)> {
    let mut part = record(relay, Read::NAME, arguments).await?;
    let mut text = String::new();
    loop {
        text += part["content"].as_str().unwrap_or_default();
        if part["complete"] == true {
            return Ok((text, part["warnings"].take()));
        }
        let next =
            json!({"snapshot_id": part["snapshot_id"], "offset": part["next_offset"], "max_chars": 100_000});
        part = record(relay, ReadPage::NAME, next).await?;
    }
}

/// Page text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "")
}

/// Runs a tool whose result is a record.
pub async fn record(relay: &Relay, name: &str, arguments: Value) -> Result<Value> {
    let tool = catalog::find(name).ok_or_else(|| Error::internal(format!("no tool {name}")))?;
    match relay.call_within(usize::MAX, "command line", tool, arguments, &Progress::default()).await? {
        Answer::Record(record) => Ok(record),
        Answer::View(_) => Err(Error::internal(format!("{name} gave no record"))),
    }
}
