//! Joins the extension's page scripts, so that a new one is under test by itself.

use std::path::Path;
use std::{env, fs, io};

/// These act as soon as they load, through APIs that only an extension has.
const LEFT_OUT: [&str; 2] = ["no-downloads.js", "wasm.js"];

fn main() -> io::Result<()> {
    let folder = "../../extension/page";
    println!("cargo::rerun-if-changed={folder}");
    let mut scripts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !LEFT_OUT.iter().any(|name| entry.file_name() == *name) {
            scripts.push(fs::read_to_string(entry.path())?);
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("page.js"), scripts.join("\n"))
}
