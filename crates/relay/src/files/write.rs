//! Writes what the worker hands over whole: a text, a picture, a document or lines of records.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use base64::prelude::*;
use ext_core::wire::download::{Content, NewFile, SaveTo, Written};
use ext_core::{Error, Kind, Result};
use serde_json::Value;

use super::digest::{Declared, Hasher};
use super::part::{self, Part};
use super::{Gate, Place, disk_error, names};

pub fn save(gate: &Gate, NewFile { to, content }: NewFile) -> Result<Written> {
    let (path, overwrite) = match to {
        SaveTo::Path { argument, path } => {
            let place = gate.admit(&argument, Some(&path))?;
            (place.ok_or_else(|| Error::internal("a file has a blank path"))?.to_path_buf(), false)
        }
        SaveTo::Folder { output_dir, name, overwrite } => {
            (gate.folder(output_dir.as_deref())?.join(names::file(&name)), overwrite)
        }
    };
    let bytes = match content {
        Content::Text(text) => text.into_bytes(),
        Content::Base64(encoded) => BASE64_STANDARD.decode(encoded).map_err(Error::internal)?,
    };
    let folder = path.parent().unwrap_or(&path);
    prepare(folder)?;
    let written = Part::fresh(folder).and_then(|mut part| {
        part.write_all(&bytes).inspect_err(|_| part.discard())?;
        part.publish(&path, overwrite)
    });
    written.map_err(|cause| disk_error(&path, &cause))
}

/// The size and the hash of a file that Chrome has saved.
pub fn measure(path: String) -> Result<Written> {
    let mut hasher = Hasher::new(&Declared::default());
    let measured = fs::metadata(&path).and_then(|facts| match facts.is_file() {
        true => hasher.read(File::open(&path)?).map(|()| facts.len()),
        false => Err(std::io::ErrorKind::InvalidInput.into()),
    });
    let bytes = measured.map_err(|cause| {
        let hint = "Chrome may see other folders than this server does. The user finds the file in Chrome's downloads.";
        Error::new(Kind::FileRefused, format!("cannot read {path}: {cause}"), hint)
    })?;
    Ok(Written { path, bytes, sha256: hasher.sha256() })
}

/// Makes a folder ready to take parts.
pub(super) fn prepare(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| disk_error(folder, &cause))?;
    part::sweep(folder);
    Ok(())
}

/// Refuses a file that exists before any time is spent on its content.
pub fn vacant(place: &Place) -> Result<()> {
    if place.symlink_metadata().is_err() {
        return Ok(());
    }
    let message = format!("{} exists, and is never replaced", place.display());
    Err(Error::new(Kind::FileRefused, message, "Give `output_file` a new name."))
}

/// Adds one line for each record, or none at all. `is_new` makes the file, which must not exist.
pub fn append(place: &Place, is_new: bool, records: &[Value]) -> Result<()> {
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    let write = || {
        place.parent().filter(|_| is_new).map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::options().append(true).create_new(is_new).open(&**place)?;
        let length = file.metadata()?.len();
        file.write_all(lines.as_bytes())
            .and_then(|()| file.sync_all())
            .inspect_err(|_| drop(file.set_len(length)))
    };
    write().map_err(|cause| disk_error(place, &cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_when_asked_and_no_part_stays() {
        let home = tempfile::tempdir().unwrap();
        let save = |text: &str, overwrite| {
            let to = SaveTo::Folder { output_dir: Some("~/out".into()), name: "../a.txt".into(), overwrite };
            save(&Gate::in_home(home.path()), NewFile { to, content: Content::Text(text.into()) }).unwrap()
        };
        let (first, second, third) = (save("one", false), save("", false), save("abc", true));
        assert_eq!([&first.path, &third.path], [home.path().join("out/a.txt").to_str().unwrap(); 2]);
        assert!(second.path.ends_with("a_2.txt") && fs::read(&second.path).unwrap().is_empty());
        assert_eq!((third.bytes, &third.sha256[..16]), (3, "ba7816bf8f01cfea"));
        assert_eq!(measure(first.path.clone()).unwrap().sha256, third.sha256);
        assert_eq!(fs::read_to_string(&first.path).unwrap(), "abc");
        assert_eq!(fs::read_dir(home.path().join("out")).unwrap().count(), 2);
    }
}
