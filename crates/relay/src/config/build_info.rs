//! What the binary knows of its own build.

use std::path::Path;

pub struct Build {
    pub version: &'static str,
    /// The commit's time in seconds, a hyphen, and a hash of the extension.
    pub id: &'static str,
    pub commit: Option<&'static str>,
    /// The folder that was built.
    pub source_dir: &'static str,
    /// The finished extension: each file's path and content.
    pub extension: &'static [(&'static str, &'static [u8])],
}

impl Build {
    /// The Git checkout that the executable lies in. An installed copy has none, wherever it was built.
    pub fn checkout(&self) -> Option<&'static Path> {
        let root = Path::new(self.source_dir);
        let executable = std::env::current_exe().and_then(std::fs::canonicalize).ok()?;
        (executable.starts_with(root.canonicalize().ok()?) && root.join(".git").exists()).then_some(root)
    }
}

/// The commit time of a build id. An extension built by hand has none.
pub fn time_of(id: &str) -> Option<u64> {
    id.split_once('-')?.0.parse().ok()
}
