//! Gives verified parts their final names. Everything here blocks.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use ext_core::wire::download::{Job, Media, SavedFile, Written};
use ext_core::{Error, Result};

use super::transfer::Fetched;
use super::unfinished::Note;
use super::{format, mp4, suffix};
use crate::files::part::Part;
use crate::files::{disk_error, names};

pub struct Landed {
    pub files: Vec<SavedFile>,
    /// Whether tracks that belong in one file were saved as they came.
    pub tracks_apart: bool,
    pub warnings: Vec<String>,
}

/// Publishes what was fetched for each slot, beside the files of an `earlier` call.
/// When a file is missing, the error lists those that landed.
pub fn all(
    job: &Job,
    folder: &Path,
    mut fetched: Vec<(usize, Result<Fetched>)>,
    earlier: Vec<SavedFile>,
    note: &Note,
    cancelled: &AtomicBool,
) -> Result<Landed> {
    let mut landed = Landed { files: earlier, tracks_apart: job.tracks, warnings: job.warnings.clone() };
    landed.warnings.extend(fetched.iter().filter_map(|(slot, outcome)| {
        let (source, bytes) = (&job.sources[*slot], outcome.as_ref().ok()?.part.length());
        let stated = source.bytes.filter(|stated| *stated < bytes)?;
        Some(format!("{} {} has {bytes} bytes, where the site states {stated}.", source.media, slot + 1))
    }));
    if job.tracks && landed.files.is_empty() {
        // One track is no use without the other. It stays in its part for the next call.
        let mut tracks = fetched.into_iter().map(|(_, track)| track).collect::<Result<Vec<_>>>()?;
        match join(job, folder, &tracks, cancelled) {
            Ok(file) => {
                tracks.iter_mut().for_each(|track| track.part.discard());
                return Ok(Landed { files: vec![file], tracks_apart: false, ..landed });
            }
            Err(mp4::Fault::Io(cause)) => return Err(disk_error(folder, &cause)),
            Err(mp4::Fault::Unsupported(cause)) => {
                landed
                    .warnings
                    .push(format!("The tracks were not muxed, because {cause}. Each is saved as it came."));
            }
        }
        fetched = tracks.into_iter().map(Ok).enumerate().collect();
    }
    let mut failures = Vec::new();
    for (slot, outcome) in fetched {
        let media = job.sources[slot].media;
        let saved = outcome.and_then(|fetched| {
            save(job, folder, slot, &suffix(job, slot), fetched).map_err(|cause| disk_error(folder, &cause))
        });
        match saved {
            Ok(file) => landed.files.push(file),
            Err(error) => failures.push(Error { message: format!("{media} {}: {error}", slot + 1), ..error }),
        }
    }
    landed.files.sort_by_key(|file| file.index);
    let Some(first) = failures.first() else {
        note.remove();
        return Ok(landed);
    };
    note.keep(&landed.files);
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
    let name = format!("{}{suffix}.{}", names::stem(&job.name), format.extension);
    let Written { path, bytes, sha256 } = part.publish(&folder.join(name), job.destination.overwrite)?;
    Ok(SavedFile {
        index: slot + 1,
        media_type: job.sources[slot].media,
        source_url: source_url.into(),
        final_url: final_url.into(),
        path,
        bytes,
        content_type: format.content_type.into(),
        sha256,
    })
}
