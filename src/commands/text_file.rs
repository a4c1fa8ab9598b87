//! Changes a file that people and other programs also edit.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, iter};

use ext_core::{Error, Kind, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Applies `edit` to the file's text, and says whether that changed it. A missing file is empty.
/// The file keeps its byte order mark, its line ends and its permissions, and a link stays a link.
pub fn change(path: &Path, hint: &str, edit: impl FnOnce(&str) -> Result<String>) -> Result<bool> {
    let left_alone = |cause: String| left_alone(path, &cause, hint);
    let saved = match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
        outcome => outcome.map_err(|cause| left_alone(cause.to_string()))?,
    };
    let text = saved.trim_start_matches(BYTE_ORDER_MARK);
    let mark = &saved[..saved.len() - text.len()];
    let uses_crlf = text.contains("\r\n");
    let before = text.replace("\r\n", "\n");
    let after = edit(&before)?;
    if after == before {
        return Ok(false);
    }
    let after = if uses_crlf { after.replace('\n', "\r\n") } else { after };
    replace(path, &format!("{mark}{after}")).map_err(|cause| left_alone(cause.to_string()))?;
    Ok(true)
}

pub fn left_alone(path: &Path, cause: &str, hint: &str) -> Error {
    Error::new(Kind::Configuration, format!("{} was left alone: {cause}", path.display()), hint)
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    const MAX_LINKS: usize = 40;
    let follow = |link: &std::path::PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let path = iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default();
    let folder = path.parent().ok_or_else(|| io::Error::other("it has no folder"))?;
    fs::create_dir_all(folder)?;
    let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = path.metadata() {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        fresh.as_file().set_permissions(old.permissions())?;
    }
    fresh.write_all(text.as_bytes())?;
    fresh.as_file().sync_all()?;
    fresh.persist(path)?;
    Ok(())
}
