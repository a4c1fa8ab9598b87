//! Executes a download plan: fetch into hidden part files, verify, and only then give them names.

mod ends;
mod format;
mod http;
mod mp4;
mod publish;
#[cfg(test)]
mod tests;
mod transfer;
mod unfinished;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ext_core::Result;
use ext_core::base::policy::Policy;
use ext_core::wire::download::{Job, Name, Plan, Saved, Source};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use self::http::Http;
pub(crate) use self::http::{install_tls, root_cause};
use self::transfer::{Meter, Transfer};
use self::unfinished::Note;
use super::part::Part;
use super::{Gate, blocking, disk_error, names, write};

/// How many files of a post are fetched at once.
const PARALLEL: usize = 4;
/// How often a part that another call holds is tried again.
const LOCK_POLL: Duration = Duration::from_millis(50);

/// The bytes received so far, and the bytes expected once every file's length is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub bytes: u64,
    pub total: Option<u64>,
}

/// Runs `plan`. Dropping the future cancels it, and leaves the part files for a repeated call.
pub async fn run(
    plan: Plan<Value>,
    policy: &Policy,
    gate: &Gate,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Saved<Value>> {
    let (job, mut policy) = (plan.job.clone(), policy.clone());
    policy.denied.extend(&job.denied);
    // Building a client reads the system's certificates.
    let http = blocking(move || Http::new(reqwest::Client::builder(), &job, policy)).await?;
    run_with(&http, plan, gate, report).await
}

async fn run_with(
    http: &Http,
    Plan { mut about, job }: Plan<Value>,
    gate: &Gate,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Saved<Value>> {
    let folder = gate.folder(job.destination.output_dir.as_deref())?;
    let (note, place) = (Note::of(gate, &job, &folder), folder.clone());
    let (earlier, note) = blocking(move || write::prepare(&place).map(|()| (note.landed(), note))).await?;
    let is_missing = |slot: &usize| earlier.iter().all(|file| file.index != slot + 1);
    let missing: Vec<usize> = (0..job.sources.len()).filter(is_missing).collect();

    let meter = Meter::new(&missing, report);
    let mut transfers = Vec::new();
    // Claiming in order keeps two calls for one post from waiting for each other.
    for slot in missing {
        let (source, part) = (&job.sources[slot], claim(&job, slot, &folder).await?);
        transfers.push(Transfer { http, job: &job, source, slot, meter: &meter }.run(part));
    }
    let mut fetched: Vec<_> = stream::iter(transfers).buffer_unordered(PARALLEL).collect().await;
    fetched.sort_by_key(|(slot, _)| *slot);

    let wanted = Wanted::default();
    let (cancelled, output_dir) = (wanted.0.clone(), folder.display().to_string());
    let landed = blocking(move || publish::all(&job, &folder, fetched, earlier, &note, &cancelled)).await?;
    if let Some(muxed) = about.get_mut("muxed").filter(|_| landed.tracks_apart) {
        *muxed = false.into();
    }
    Ok(Saved {
        about,
        output_dir,
        downloaded: landed.files.len(),
        total_bytes: landed.files.iter().map(|file| file.bytes).sum(),
        items: landed.files,
        warnings: landed.warnings,
    })
}

/// Waits while another call fetches the same file into the same folder.
async fn claim(job: &Job, slot: usize, folder: &Path) -> Result<Part> {
    let post = names::stem(&Name { title: None, post: job.name.post.clone() });
    loop {
        let (folder, name) = (folder.to_owned(), format!("{post}{}", suffix(job, slot)));
        let open = move || Part::open(&folder, &name).map_err(|cause| disk_error(&folder, &cause));
        if let Some(part) = blocking(open).await? {
            return Ok(part);
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

/// What follows the post in the name of the file for `job.sources[slot]`, such as `_image_01`.
fn suffix(job: &Job, slot: usize) -> String {
    let Source { media, .. } = job.sources[slot];
    format!("_{media}_{:02}", slot + 1)
}

/// Raises its flag when dropped, which tells work on another thread that the caller is gone.
#[derive(Default)]
struct Wanted(Arc<AtomicBool>);

impl Drop for Wanted {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
