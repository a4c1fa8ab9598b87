//! Paths as people type them, and file names that Linux, macOS and Windows all accept.

use std::path::PathBuf;

use ext_core::wire::download::Name;
use ext_core::{Error, Result};

use crate::config;

/// File systems allow 255 bytes. These leave room for a suffix, a counter and an extension.
const MAX_TITLE_BYTES: usize = 120;
const MAX_POST_BYTES: usize = 80;

/// Reads the path in the argument `field`, which may be quoted or start with `~`.
pub fn absolute(field: &str, given: &str) -> Result<PathBuf> {
    let text = given.trim();
    let unquoted = ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote));
    let path =
        config::absolute(unquoted.unwrap_or(text), std::env::home_dir().as_deref()).ok_or_else(|| {
            Error::invalid(
                format!("`{field}` must be an absolute path, not {given:?}"),
                "Start the path at the root or with ~, or leave it out.",
            )
        })?;
    Ok(path.components().collect())
}

/// The start of every file name of a post.
pub fn stem(name: &Name) -> String {
    let post = safe(&name.post, MAX_POST_BYTES);
    match name.title.as_deref().map(|title| safe(title, MAX_TITLE_BYTES)) {
        Some(title) if !title.is_empty() => format!("{title}_{post}"),
        _ => post,
    }
}

/// Dots go too: they hide a file, climb out of the folder, and make `CON.x` a device on Windows.
fn safe(text: &str, max_bytes: usize) -> String {
    let is_invisible =
        |c| matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}');
    let separates = |c: char| {
        c.is_whitespace() || c.is_control() || is_invisible(c) || "<>:\"/\\|?*.\u{feff}".contains(c)
    };
    let words: Vec<&str> = text.split(separates).filter(|word| !word.is_empty()).collect();
    let mut name = words.join(" ");
    while name.len() > max_bytes {
        name.pop();
    }
    // A leading dash would read as an option in a shell.
    name.trim_start_matches(['-', ' ']).trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_becomes_a_safe_name() {
        let long = format!("{}_xhs_1", "长".repeat(40));
        for (title, expected) in [
            ("../../etc/passwd", "etc passwd_xhs_1"),
            ("a: b\\c?\r\n\u{202e}d. ", "a b c d_xhs_1"),
            ("CON", "CON_xhs_1"),
            ("con.txt", "con txt_xhs_1"),
            ("- -rf", "rf_xhs_1"),
            (" .. ", "xhs_1"),
            (&"长".repeat(200), &long),
        ] {
            assert_eq!(stem(&Name { title: Some(title.into()), post: "xhs_1".into() }), expected);
        }
    }

    #[test]
    fn a_path_is_absolute_or_refused() {
        let home = std::env::home_dir().unwrap();
        for given in ["~/a b", " \"~/a b/\"\r\n", "'~//a b'"] {
            assert_eq!(absolute("output_dir", given).unwrap().as_os_str(), home.join("a b").as_os_str());
        }
        for given in ["videos", "./videos", "~other/videos"] {
            assert!(absolute("output_dir", given).unwrap_err().message.contains("absolute"), "{given}");
        }
    }
}
