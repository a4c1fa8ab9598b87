//! File names that Linux, macOS and Windows all accept, and that no program obeys.

use ext_core::wire::download::Name;

/// File systems allow 255 bytes. These leave room for a suffix, a counter and an extension.
const MAX_TITLE_BYTES: usize = 120;
const MAX_POST_BYTES: usize = 80;
const MAX_ENDING_BYTES: usize = 10;

/// Markdown files from which coding agents take their instructions, by a word of the name.
const INSTRUCTIONS: &str = "agent agents claude codex conventions copilot-instructions crush gemini instructions \
    prompt qwen skill warp";
/// Files that a build tool, an interpreter or a client loads from a folder without being told to.
const LOADED: &str = "authorized_keys brewfile cmakelists.txt composer.json conftest.py constraints.txt containerfile \
    crontab crush.json deno.json dockerfile gemfile gnumakefile jenkinsfile jsconfig.json justfile launch.json \
    makefile mcp.json mcp_config.json claude_desktop_config.json opencode.json package-lock.json package.json \
    procfile rakefile settings.json sitecustomize.py tasks.json tsconfig.json usercustomize.py vagrantfile";
/// Windows opens a device for these, whatever follows the dot.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// Whether programs or agents act on a file of this lower-case name, just because it is there.
pub fn is_obeyed(name: &str) -> bool {
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    match name.rsplit_once('.') {
        Some((stem, "md" | "mdc")) => stem.split('.').any(|word| is_in(INSTRUCTIONS, word)),
        Some((stem, "txt")) if stem == "requirements" || stem.starts_with("requirements-") => true,
        _ => is_in(LOADED, name),
    }
}

/// A name that a page or a site suggests, made safe. It keeps its ending.
pub fn file(suggested: &str) -> String {
    let is_ending = |text: &str| {
        (1..=MAX_ENDING_BYTES).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let (stem, ending) = match suggested.trim().rsplit_once('.').filter(|(_, ending)| is_ending(ending)) {
        Some((stem, ending)) => (stem, format!(".{ending}")),
        None => (suggested, String::new()),
    };
    // A dot between two words is harmless, as in `tool-1.2.tar.gz`.
    let words = stem.split('.').map(|word| safe(word, MAX_TITLE_BYTES)).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join(".");
    let stem = stem[..stem.floor_char_boundary(MAX_TITLE_BYTES)].trim_end_matches(['.', ' ']);
    let name = format!("{}{ending}", if stem.is_empty() { "download" } else { stem });
    let lower = name.to_lowercase();
    let first = lower.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit());
    if is_obeyed(&lower) || DEVICES.contains(&first) {
        return format!("saved_{}{ending}", stem.replace('.', "_"));
    }
    name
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
    fn a_suggested_name_keeps_its_ending_and_loses_its_powers() {
        let long = format!("{}.pdf", "长".repeat(40));
        for (suggested, expected) in [
            ("tool-1.2.tar.gz", "tool-1.2.tar.gz"),
            ("../../.bashrc", "download.bashrc"),
            ("C:\\a\\report \u{202e}fdp.exe ", "C a report fdp.exe"),
            ("Is it done? Yes.", "Is it done Yes"),
            ("AGENTS.md", "saved_AGENTS.md"),
            ("review.prompt.md", "saved_review_prompt.md"),
            ("Makefile", "saved_Makefile"),
            ("COM1.tar.gz", "saved_COM1_tar.gz"),
            (".md", "download.md"),
            (&format!("{}.pdf", "长".repeat(200)), &long),
        ] {
            assert_eq!(file(suggested), expected);
        }
    }
}
