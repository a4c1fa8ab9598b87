//! Remembers the files that a partly failed download did save, so that a repeated call fetches only the
//! rest. The note lies in the data folder, since the next call may come to another relay. All here blocks.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use ext_core::wire::download::{Job, SavedFile};
use serde_json::json;

use crate::files::digest::{Declared, Hasher};
use crate::files::{Gate, names, part};

pub struct Note(PathBuf);

impl Note {
    /// A call is a repeat if it wants the same files under the same names.
    pub fn of(gate: &Gate, job: &Job, folder: &Path) -> Self {
        let files: Vec<_> = job.sources.iter().map(|source| (source.media, source.bytes)).collect();
        let mut hasher = Hasher::new(&Declared::default());
        hasher
            .update(json!([folder.to_string_lossy(), names::stem(&job.name), files]).to_string().as_bytes());
        Self(gate.unfinished().join(format!("{}{}.part", part::PREFIX, hasher.sha256())))
    }

    /// The files that were saved, and that nobody has changed or moved since.
    pub fn landed(&self) -> Vec<SavedFile> {
        self.0.parent().into_iter().for_each(part::sweep);
        let noted =
            fs::read(&self.0).ok().and_then(|note| serde_json::from_slice::<Vec<SavedFile>>(&note).ok());
        let is_intact = |file: &SavedFile| {
            let mut hasher = Hasher::new(&Declared::default());
            File::open(&file.path).and_then(|file| hasher.read(file)).is_ok()
                && hasher.sha256() == file.sha256
        };
        noted.into_iter().flatten().filter(is_intact).collect()
    }

    /// Without the note, a repeat costs only a second copy.
    pub fn keep(&self, files: &[SavedFile]) {
        if !files.is_empty() {
            let folder = self.0.parent().map_or(Ok(()), fs::create_dir_all);
            folder.and_then(|()| fs::write(&self.0, json!(files).to_string())).ok();
        }
    }

    pub fn remove(&self) {
        fs::remove_file(&self.0).ok();
    }
}
