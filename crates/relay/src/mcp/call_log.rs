//! One JSON line for each call, in a file that is rotated by size.
//!
//! Text arguments are logged only where they are known to be harmless, so a new tool leaks nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use ext_core::base::link;
use serde_json::{Value, json};

use crate::bridge::folder::create_private_dir;
use crate::config::Config;

const FILE_BYTES: u64 = 1 << 20;
/// Newest first.
const FILES: [&str; 3] = ["calls.jsonl", "calls.1.jsonl", "calls.2.jsonl"];
const HARMLESS: [&str; 7] = ["action", "direction", "element_id", "extract", "platform", "ref", "sort"];
const LONGEST_NAME: usize = 32;
const MAX_FIELDS: usize = 20;
/// A longer piece of a path may be a token, as in a link that resets a password.
const LONGEST_PATH_PIECE: usize = 19;
/// A number here is typed text that the caller did not quote, such as a PIN.
const TYPED: [&str; 6] = ["text", "value", "key", "prompt_text", "keyword", "query"];

/// A call under way. It is written when it is dropped, so a cancelled call is logged too.
pub struct Entry {
    pub outcome: String,
    /// The log's folder, unless the log is off.
    folder: Option<PathBuf>,
    line: Value,
    began: Instant,
}

impl Entry {
    pub fn begin(config: &Config, client: &str, tool: &str, arguments: &Value) -> Self {
        let line = json!({
            "time": format!("{:.3}", jiff::Timestamp::now()),
            "client": format!("{client:.100}"),
            "tool": tool,
            "arguments": redact("", arguments),
        });
        let folder = config.call_log.then(|| config.data_dir.join("logs"));
        Self { outcome: "cancelled".into(), folder, line, began: Instant::now() }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let Some(folder) = &self.folder else { return };
        self.line["outcome"] = json!(self.outcome);
        self.line["ms"] = json!(self.began.elapsed().as_millis() as u64);
        if let Err(cause) = append(folder, &format!("{}\n", self.line)) {
            tracing::warn!("cannot write the call log in {}: {cause}", folder.display());
        }
    }
}

fn append(folder: &Path, line: &str) -> io::Result<()> {
    create_private_dir(folder)?;
    // All relays write to one log.
    let lock = File::create(folder.join(".lock"))?;
    lock.lock()?;
    let files = FILES.map(|name| folder.join(name));
    if fs::metadata(&files[0]).is_ok_and(|file| file.len() + line.len() as u64 > FILE_BYTES) {
        for pair in files.windows(2).rev().filter(|pair| pair[0].exists()) {
            fs::rename(&pair[0], &pair[1])?;
        }
    }
    File::options().create(true).append(true).open(&files[0])?.write_all(line.as_bytes())
}

fn redact(name: &str, value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(name, _)| name.len() <= LONGEST_NAME).take(MAX_FIELDS);
            fields.map(|(name, value)| (name.clone(), redact(name, value))).collect()
        }
        Value::Array(items) => items.iter().take(MAX_FIELDS).map(|item| redact(name, item)).collect(),
        Value::String(text) if HARMLESS.contains(&name) && text.len() <= LONGEST_NAME => value.clone(),
        Value::String(text) if name == "url" => json!(address(text).as_deref().unwrap_or("[redacted]")),
        Value::Number(_) if TYPED.contains(&name) => json!("[redacted]"),
        Value::String(_) => json!("[redacted]"),
        _ => value.clone(),
    }
}

/// The address without its login, query and fragment.
fn address(text: &str) -> Option<String> {
    let url = link::parse(text).ok()?;
    let pieces =
        url.path().split('/').map(|piece| if piece.len() > LONGEST_PATH_PIECE { "…" } else { piece });
    Some(format!("{}{:.200}", url.origin().ascii_serialization(), pieces.collect::<Vec<_>>().join("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_what_is_known_to_be_harmless() {
        let arguments = json!({
            "url": "https://ann:pw@a.example/reset/0123456789abcdef0123?code=1#key",
            "steps": [{"action": "type", "element_id": "e1", "text": "hunter2"}, {"text": 1234}],
            "wait_ms": 5,
        });
        let expected = json!({
            "url": "https://a.example/reset/…",
            "steps": [{"action": "type", "element_id": "e1", "text": "[redacted]"}, {"text": "[redacted]"}],
            "wait_ms": 5,
        });
        assert_eq!(redact("", &arguments), expected);
    }

    #[test]
    fn keeps_the_three_newest_files() {
        let folder = tempfile::tempdir().unwrap();
        for letter in ["a", "b", "c", "d"] {
            append(folder.path(), &letter.repeat(FILE_BYTES as usize - 1)).unwrap();
        }
        append(folder.path(), "!").unwrap();
        let last_letter = |name| fs::read_to_string(folder.path().join(name)).unwrap().pop().unwrap();
        assert_eq!(FILES.map(last_letter), ['!', 'c', 'b']);
    }
}
