//! Holds the imports between the crate's modules to one direction.

use std::fs;
use std::path::{Path, PathBuf};

/// Each module, with those that it may name.
const LAYERS: [(&str, &[&str]); 10] = [
    ("base", &[]),
    ("page", &["base"]),
    ("wire", &["base"]),
    ("chrome", &["base"]),
    ("driver", &["base", "page", "wire", "chrome"]),
    ("read", &["base", "page", "wire", "driver"]),
    ("operate", &["base", "page", "wire", "driver"]),
    ("sites", &["base", "page", "wire", "driver"]),
    ("tools", &["base", "page", "wire", "driver", "read", "operate", "sites"]),
    ("worker", &["base", "page", "wire", "chrome", "driver", "read", "operate", "sites", "tools"]),
];

/// What only some modules may use.
const RESERVED: [(&str, &[&str]); 5] = [
    ("wasm_bindgen", &["chrome", "worker"]),
    ("js_sys", &["chrome", "worker"]),
    ("web_sys", &["chrome", "worker"]),
    ("gloo_timers", &["chrome"]),
    ("thread_local!", &["worker"]),
];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn files_below(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_below(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|end| *end == "rs").map(|_| path.into()).into_iter().collect(),
    }
}

/// The first name of the path, or of each path in the braces, at the start of `code`.
fn heads(code: &str) -> Vec<&str> {
    fn name(code: &str) -> &str {
        code.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    }
    if !code.starts_with('{') {
        return vec![name(code)];
    }
    let (mut found, mut depth) = (Vec::new(), 0);
    for (at, mark) in code.match_indices(['{', ',', '}']) {
        depth += i32::from(mark == "{") - i32::from(mark == "}");
        match depth {
            0 => break,
            1 if mark != "}" => found.push(name(&code[at + 1..])),
            _ => {}
        }
    }
    found
}

/// What a file that lies `depth` modules below the crate's root uses and should not.
fn faults(layer: &str, depth: usize, text: &str) -> Vec<String> {
    let code: String =
        text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect();
    let (_, allowed) = LAYERS.iter().find(|(name, _)| *name == layer).unwrap();
    let paths_from = |root: &str| -> Vec<&str> {
        code.match_indices(root).flat_map(|(at, _)| heads(&code[at + root.len()..])).collect()
    };
    let named = [paths_from("crate::"), paths_from(&"super::".repeat(depth))].concat();
    let is_barred = |name: &&str| {
        *name != layer && !allowed.contains(name) && LAYERS.iter().any(|(other, _)| other == name)
    };
    let reserved = RESERVED.iter().filter(|(word, users)| !users.contains(&layer) && code.contains(word));
    named.into_iter().filter(is_barred).chain(reserved.map(|(word, _)| *word)).map(String::from).collect()
}

#[test]
fn each_module_uses_only_what_lies_below_it() {
    let mut found = Vec::new();
    for (layer, _) in LAYERS {
        for file in files_below(&source().join(layer)) {
            let name = file.strip_prefix(source()).unwrap();
            let depth = name.iter().count() - usize::from(name.ends_with("mod.rs"));
            let faults = faults(layer, depth, &fs::read_to_string(&file).unwrap());
            found.extend(faults.iter().map(|fault| format!("{} uses {fault}", name.display())));
        }
    }
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn the_crate_is_these_modules_and_no_other() {
    let mut found: Vec<_> = fs::read_dir(source()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    let mut expected: Vec<_> = LAYERS.iter().map(|(name, _)| *name).chain(["lib.rs"]).collect();
    found.sort();
    expected.sort_unstable();
    assert_eq!(found, expected);
    let root = fs::read_to_string(source().join("lib.rs")).unwrap();
    let passed_on: Vec<_> = root.lines().filter_map(|line| line.strip_prefix("pub use ")).collect();
    assert!(passed_on.iter().all(|path| path.starts_with("base::")), "{passed_on:?}");
}

#[test]
fn a_fault_is_found_however_it_is_written() {
    for (code, fault) in [
        ("use crate::tools::catalog;", "tools"),
        ("use crate::{Error, base::{link, text},\n    sites};", "sites"),
        ("let now = crate::chrome::clock::now();", "chrome"),
        ("use super::super::worker::panel;", "worker"),
        ("thread_local!(static A: u8 = 0);", "thread_local!"),
        ("js_sys::Date::now()", "js_sys"),
    ] {
        assert_eq!(faults("read", 2, code), [fault], "{code}");
    }
    assert!(faults("read", 2, "// crate::tools\nuse crate::{Result, driver::{Tab, sites}};").is_empty());
}
