//! The hidden file that every new file grows in. Everything here blocks.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ext_core::wire::download::Written;
use same_file::Handle;
use serde::{Deserialize, Serialize};

use super::digest::{Declared, Hasher};
use super::rename::rename;

/// What the names of our unfinished files start with.
pub const PREFIX: &str = ".browser-mcp-";
/// A part that has not grown for this long is abandoned.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// What the server said about the file when its first byte came. It is stored beside the part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edition {
    pub bytes: Option<u64>,
    pub etag: Option<String>,
    pub modified: Option<String>,
    pub content_type: String,
    pub digests: Declared,
}

impl Edition {
    /// Whether nothing that both state tells them apart.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let agree = |a: &Option<String>, b: &Option<String>| a.is_none() || b.is_none() || a == b;
        self.bytes == other.bytes && agree(&self.etag, &other.etag) && agree(&self.modified, &other.modified)
    }
}

/// A part file, locked against other calls and other relays.
pub struct Part {
    path: PathBuf,
    file: File,
    length: u64,
    edition: Edition,
    hasher: Hasher,
}

impl Part {
    /// Opens the part for `name`, with whatever an earlier call left in it. `None` means that it is in use.
    pub fn open(folder: &Path, name: &str) -> io::Result<Option<Self>> {
        let path = folder.join(format!("{PREFIX}{name}.part"));
        if path.is_symlink() {
            fs::remove_file(&path)?;
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
        // The last holder may have given this file its final name just before we got the lock.
        if Handle::from_path(&path).ok() != Some(Handle::from_file(file.try_clone()?)?) {
            return Ok(None);
        }
        let stored = fs::read(note_of(&path)).ok().and_then(|note| serde_json::from_slice(&note).ok());
        if stored.is_none() {
            file.set_len(0)?;
        }
        let edition: Edition = stored.unwrap_or_default();
        let (length, mut hasher) = (file.metadata()?.len(), Hasher::new(&edition.digests));
        hasher.read(&file)?;
        Ok(Some(Self { path, file, length, edition, hasher }))
    }

    /// A part that no later call resumes.
    pub fn fresh(folder: &Path) -> io::Result<Self> {
        Self::open(folder, &crate::random_id())?.ok_or(io::ErrorKind::ResourceBusy.into())
    }

    /// Empties the part, to receive `edition` from its first byte.
    pub fn restart(&mut self, edition: Edition) -> io::Result<()> {
        self.file.set_len(0)?;
        self.length = 0;
        self.hasher = Hasher::new(&edition.digests);
        self.edition = edition;
        fs::remove_file(note_of(&self.path)).ok();
        File::create_new(note_of(&self.path))?.write_all(&serde_json::to_vec(&self.edition)?)
    }

    /// Gives up the content, so that dropping the part removes it.
    pub fn discard(&mut self) {
        self.length = 0;
    }

    /// Up to `count` bytes from `offset`.
    pub fn read(&mut self, offset: u64, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(offset))?;
        (&self.file).take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn edition(&self) -> &Edition {
        &self.edition
    }

    pub fn hasher(&self) -> &Hasher {
        &self.hasher
    }

    /// Syncs the file and gives it the name `wanted`, or the next one that is free.
    pub fn publish(mut self, wanted: &Path, overwrite: bool) -> io::Result<Written> {
        let renamed = self.file.sync_all().and_then(|()| {
            fs::remove_file(note_of(&self.path)).ok();
            rename(&self.path, wanted, overwrite)
        });
        let path = renamed.inspect_err(|_| self.discard())?.display().to_string();
        Ok(Written { path, bytes: self.length, sha256: self.hasher.sha256() })
    }
}

impl Write for Part {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.length))?;
        let written = self.file.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        if self.length == 0 {
            fs::remove_file(note_of(&self.path)).ok();
            fs::remove_file(&self.path).ok();
        }
    }
}

fn note_of(part: &Path) -> PathBuf {
    part.with_extension("json")
}

/// Removes abandoned parts. One that cannot be removed harms no download.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_ours =
            entry.file_name().to_str().is_some_and(|n| n.starts_with(PREFIX) && n.ends_with(".part"));
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_ours && age().is_some_and(|age| age > KEPT_FOR) {
            fs::remove_file(note_of(&entry.path())).ok();
            fs::remove_file(entry.path()).ok();
        }
    }
}
