//! Builds `ext-core` to wasm, and embeds the finished extension with its build id.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use sha2::{Digest, Sha256};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "wasm32-unknown-unknown";
/// The extension's source. Its folder may also hold a hand-built module and pairing files.
const SOURCES: [&str; 5] = ["manifest.json", "worker.js", "worker", "page", "popup"];
const CORE_SOURCES: [&str; 4] = ["crates/ext-core", "Cargo.toml", "Cargo.lock", "build.rs"];
/// Names a lasting folder for the wasm builds. `OUT_DIR` starts empty for each of clippy, test and install.
const WASM_DIR: &str = "BROWSER_MCP_WASM_DIR";

fn main() {
    if let Err(cause) = embed_extension() {
        println!("cargo::error={cause}");
    }
}

fn embed_extension() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for source in CORE_SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }

    let mut files = Vec::new();
    for source in SOURCES {
        println!("cargo::rerun-if-changed=extension/{source}");
        collect(&root.join("extension"), source, &mut files)?;
    }
    build_modules(&root, &out)?;
    collect(&out, "pkg", &mut files)?;
    files.sort();

    let time = git(&root, &["log", "-1", "--format=%ct"]).unwrap_or_else(|| "0".into());
    let id = format!("{time}-{}", digest(&files)?);
    fs::write(out.join("build.js"), format!("var BUILD_ID = \"{id}\";\n"))?;
    collect(&out, "build.js", &mut files)?;

    if let Some(log) =
        git(&root, &["rev-parse", "--git-path", "logs/HEAD"]).filter(|log| root.join(log).exists())
    {
        println!("cargo::rerun-if-changed={log}");
    }
    let commit = git(&root, &["rev-parse", "HEAD"]);
    let version = env::var("CARGO_PKG_VERSION")?;
    let extension: String =
        files.iter().map(|(name, path)| format!("({name:?}, include_bytes!({path:?})),")).collect();
    let build = format!(
        "Build {{ version: {version:?}, id: {id:?}, commit: {commit:?}, source_dir: {root:?}, extension: &[{extension}] }}"
    );
    Ok(fs::write(out.join("build.rs"), build)?)
}

/// Adds the file `name`, or all below the folder `name`, each with its name inside the extension.
fn collect(base: &Path, name: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    let path = base.join(name);
    if path.is_file() {
        files.push((name.into(), path));
        return Ok(());
    }
    fs::read_dir(path)?
        .try_for_each(|entry| collect(base, &format!("{name}/{}", entry?.file_name().display()), files))
}

fn digest(files: &[(String, PathBuf)]) -> Result<String> {
    let mut hash = Sha256::new();
    for (name, path) in files {
        hash.update(name);
        hash.update(fs::read(path)?);
    }
    Ok(hex::encode(&hash.finalize()[..6]))
}

/// Every page that is read loads a module, so pages get one without the worker's code.
fn build_modules(root: &Path, out: &Path) -> Result<()> {
    let mut sources = Vec::new();
    CORE_SOURCES.iter().try_for_each(|source| collect(root, source, &mut sources))?;
    // Cargo gives both modules one file name, so in one folder it takes each for outdated every time.
    let (stamp, wanted) = (out.join("modules"), digest(&sources)?);
    if fs::read_to_string(&stamp).is_ok_and(|built| built == wanted) {
        return Ok(());
    }
    fs::write(&stamp, "")?;
    for (name, features) in [("worker", "worker"), ("ext_core", "")] {
        let target_dir = env::var_os(WASM_DIR).map_or(out.join("wasm"), |dir| Path::new(&dir).join(name));
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(build_wasm(root, &target_dir, features)?)
            .out_name(name)
            .no_modules(true)?
            .typescript(false)
            .generate(out.join("pkg"))?;
    }
    Ok(fs::write(stamp, wanted)?)
}

fn build_wasm(root: &Path, target_dir: &Path, features: &str) -> Result<PathBuf> {
    let profile = if env::var("PROFILE")? == "release" { "wasm" } else { "wasm-dev" };
    let mut cargo = Command::new(env::var("CARGO")?);
    // With an rlib beside it, cargo would not optimise the module as a whole.
    cargo.current_dir(root).args("rustc --quiet --package ext-core --crate-type cdylib".split(' '));
    cargo.args(["--target", TARGET, "--profile", profile, "--no-default-features", "--features", features]);
    // The outer cargo holds the lock on its own folders, and its flags are for the host.
    cargo
        .env("CARGO_TARGET_DIR", target_dir)
        .env("CARGO_BUILD_BUILD_DIR", target_dir)
        .env("RUSTC", wasm_compiler()?);
    for name in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(name);
    }
    if !cargo.status()?.success() {
        return Err("ext-core did not build for wasm; the compiler's messages follow".into());
    }
    Ok(target_dir.join(TARGET).join(profile).join("ext_core.wasm"))
}

/// A compiler that has the wasm target: cargo's own, or the one that `scripts/setup` installs.
fn wasm_compiler() -> Result<PathBuf> {
    let installed = env::home_dir().map(|home| home.join(".cache/browser-mcp/toolchain/bin/rustc"));
    let has_target = |rustc: &PathBuf| {
        let output = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
        output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
    };
    let missing =
        || format!("Rust's {TARGET} target is missing: run `rustup target add {TARGET}` or scripts/setup");
    Ok([env::var("RUSTC")?.into()].into_iter().chain(installed).find(has_target).ok_or_else(missing)?)
}

fn git(root: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").current_dir(root).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}
