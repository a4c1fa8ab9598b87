//! The `SKILL.md` that teaches an agent the shell commands, and the folders that clients load it from.

use std::path::{Path, PathBuf};

use ext_core::Result;
use relay::shell_word;

use super::clients::{Client, Places};
use crate::commands::text_file;

pub const TEXT: &str = include_str!("SKILL.md");
/// A file without these words is the user's own.
const MARK: &str = "rewrites this file";

/// Without a client: Claude Code's folder, and the one that most others share.
pub fn files(client: Option<Client>, user: bool, places: &Places) -> Vec<PathBuf> {
    let clients = client.map_or(vec![Client::ClaudeCode, Client::Codex], |client| vec![client]);
    let folders = clients.into_iter().filter_map(|client| client.skills(places, user));
    folders.map(|folder| folder.join("browser-mcp/SKILL.md")).collect()
}

/// The text for a shell in which `program` may not be on the `PATH`.
pub fn text_for(program: &Path) -> String {
    let real = |path: &Path| path.canonicalize().ok();
    let text = TEXT.replace("\r\n", "\n");
    if which::which("browser-mcp").is_ok_and(|found| real(&found) == real(program)) {
        return text;
    }
    let word = shell_word(&program.to_string_lossy());
    text.replace("\nbrowser-mcp ", &format!("\n{word} ")).replace("`browser-mcp ", &format!("`{word} "))
}

pub fn install(file: &Path, text: &str) -> Result<()> {
    let hint = "Move it away and run this again. `browser-mcp skill` prints the text.";
    let write = |old: &str| match old.trim().is_empty() || old.contains(MARK) {
        true => Ok(text.into()),
        false => Err(text_file::left_alone(file, "it holds a skill of your own", hint)),
    };
    text_file::change(file, hint, write).map(drop)
}

/// Says whether there was a skill of ours.
pub fn remove(file: &Path) -> Result<bool> {
    if !std::fs::read_to_string(file).is_ok_and(|text| text.contains(MARK)) {
        return Ok(false);
    }
    std::fs::remove_file(file)
        .map_err(|cause| text_file::left_alone(file, &cause.to_string(), "Delete it by hand."))?;
    // The folder stays if the user has put more into it.
    drop(file.parent().map(std::fs::remove_dir));
    Ok(true)
}
