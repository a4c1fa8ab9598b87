//! Gives verified parts their final names. Everything here blocks.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ext_core::wire::download::{Job, Media, SavedFile};
use ext_core::{Error, Result};
use tempfile::TempPath;

use super::part::Part;
use super::transfer::Fetched;
use super::{disk_error, format, mp4, names, suffix};

pub struct Landed {
    pub files: Vec<SavedFile>,
    /// Whether tracks that belong in one file were saved as they came.
    pub tracks_apart: bool,
    pub warnings: Vec<String>,
}

/// Publishes what was fetched. When a file is missing, the error lists those that landed.
pub fn all(
    job: &Job,
    folder: &Path,
    mut fetched: Vec<Result<Fetched>>,
    cancelled: &AtomicBool,
) -> Result<Landed> {
    let mut landed = Landed { files: Vec::new(), tracks_apart: false, warnings: job.warnings.clone() };
    if job.tracks {
        // One track is no use without the other. It stays in its part for the next call.
        let mut tracks = fetched.into_iter().collect::<Result<Vec<_>>>()?;
        match join(job, folder, &tracks, cancelled) {
            Ok(file) => {
                tracks.iter_mut().for_each(|track| track.part.discard());
                return Ok(Landed { files: vec![file], ..landed });
            }
            Err(mp4::Fault::Io(cause)) => return Err(disk_error(folder, &cause)),
            Err(mp4::Fault::Unsupported(cause)) => {
                landed.tracks_apart = true;
                landed
                    .warnings
                    .push(format!("The tracks were not muxed, because {cause}. Each is saved as it came."));
            }
        }
        fetched = tracks.into_iter().map(Ok).collect();
    }
    let mut failures = Vec::new();
    for (slot, outcome) in fetched.into_iter().enumerate() {
        let media = job.sources[slot].media;
        let saved = outcome.and_then(|fetched| {
            save(job, folder, slot, &suffix(job, slot), fetched).map_err(|cause| disk_error(folder, &cause))
        });
        match saved {
            Ok(file) => landed.files.push(file),
            Err(error) => failures.push(Error { message: format!("{media} {}: {error}", slot + 1), ..error }),
        }
    }
    let Some(first) = failures.first() else { return Ok(landed) };
    let causes: Vec<&str> = failures.iter().map(|failure| failure.message.as_str()).collect();
    let paths: Vec<&str> = landed.files.iter().map(|file| file.path.as_str()).collect();
    let saved =
        if paths.is_empty() { "No file was saved".into() } else { format!("Saved: {}", paths.join(", ")) };
    Err(Error { message: format!("{}. {saved}", causes.join(". ")), ..first.clone() })
}

/// Repacks the tracks as one ordinary MP4, or as an M4A when there is only sound.
fn join(
    job: &Job,
    folder: &Path,
    tracks: &[Fetched],
    cancelled: &AtomicBool,
) -> Result<SavedFile, mp4::Fault> {
    let first = tracks.first().ok_or(mp4::Fault::Unsupported("there are none"))?;
    let name = format!("{}_joined", names::stem(&job.name));
    let mut part = Part::open(folder, &name)?.ok_or(io::Error::from(io::ErrorKind::ResourceBusy))?;
    let inputs: Vec<_> = tracks.iter().map(|track| track.part.file()).collect();
    mp4::mux(&inputs, &mut part, &|| cancelled.load(Ordering::Relaxed)).inspect_err(|_| part.discard())?;
    let (format, suffix) = match job.sources[0].media {
        Media::Audio => (format::M4A, suffix(job, 0)),
        _ => (format::MP4, String::new()),
    };
    let joined =
        Fetched { part, format, source_url: first.source_url.clone(), final_url: first.final_url.clone() };
    Ok(save(job, folder, 0, &suffix, joined)?)
}

fn save(job: &Job, folder: &Path, slot: usize, suffix: &str, fetched: Fetched) -> io::Result<SavedFile> {
    let Fetched { part, format, source_url, final_url } = fetched;
    let (bytes, sha256) = (part.length(), part.hasher().sha256());
    let stem = format!("{}{suffix}", names::stem(&job.name));
    let path =
        part.leave(|hidden| rename(hidden, folder, &stem, format.extension, job.destination.overwrite))?;
    Ok(SavedFile {
        index: slot + 1,
        media_type: job.sources[slot].media,
        source_url: source_url.into(),
        final_url: final_url.into(),
        path: path.display().to_string(),
        bytes,
        content_type: format.content_type.into(),
        sha256,
    })
}

/// Without `overwrite`, the rename itself refuses a name that is taken, so no race can replace a file.
fn rename(hidden: &Path, folder: &Path, stem: &str, extension: &str, overwrite: bool) -> io::Result<PathBuf> {
    let mut path = folder.join(format!("{stem}.{extension}"));
    if overwrite {
        return std::fs::rename(hidden, &path).map(|()| path);
    }
    let mut file = TempPath::try_from_path(hidden)?;
    let mut copy = 1;
    loop {
        match file.persist_noclobber(&path) {
            Ok(()) => return Ok(path),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.path,
            Err(failed) => return Err(failed.error),
        }
        copy += 1;
        path = folder.join(format!("{stem}_{copy}.{extension}"));
    }
}
