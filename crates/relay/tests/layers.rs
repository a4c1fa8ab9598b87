//! Holds the relay's modules to one direction of imports.

use std::fs;
use std::path::{Path, PathBuf};

/// Each module, and those that it may import.
const LAYERS: [(&str, &[&str]); 5] = [
    ("bridge", &["config", "store", "files"]),
    ("config", &[]),
    ("files", &["config"]),
    ("mcp", &["config", "store", "files", "bridge"]),
    ("store", &["config"]),
];
/// The functions in `lib.rs`. Its re-exports are for the binary, and would hide an import.
const SHARED: [&str; 3] = ["lock", "random_id", "shell_word"];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The names that follow `root` in a text, also in a group such as `crate::{a, b::c}`.
fn names_after<'a>(text: &'a str, root: &'a str) -> impl Iterator<Item = &'a str> {
    let paths = text.split(root).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

#[test]
fn the_relay_is_these_modules_and_no_other() {
    let mut entries: Vec<_> =
        fs::read_dir(source()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    entries.retain(|name| name != "lib.rs");
    entries.sort();
    assert_eq!(entries, LAYERS.map(|(name, _)| name));
}

#[test]
fn each_module_imports_only_those_below_it() {
    let mut faults = Vec::new();
    for (layer, below) in LAYERS {
        for file in files(&source().join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            let depth =
                file.strip_prefix(source()).unwrap().iter().count() - usize::from(file.ends_with("mod.rs"));
            let climb = "super::".repeat(depth);
            let is_layer = |name: &&str| LAYERS.iter().any(|(layer, _)| layer == name);
            for name in names_after(&text, "crate::").chain(names_after(&text, &climb).filter(is_layer)) {
                if name != layer && !below.contains(&name) && !SHARED.contains(&name) {
                    faults.push(format!("{} imports {name}", file.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
