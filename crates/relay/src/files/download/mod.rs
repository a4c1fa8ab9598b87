//! Executes a download plan: fetch into hidden part files, verify, and only then give them names.

mod digest;
mod format;
mod http;
mod mp4;
pub mod names;
mod part;
mod publish;
#[cfg(test)]
mod tests;
mod transfer;

pub(crate) use self::http::{install_tls, root_cause};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ext_core::base::policy::Policy;
use ext_core::wire::download::{Job, Name, Plan, Saved, Source};
use ext_core::{Error, Kind, Result};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use self::http::Http;
use self::part::Part;
use self::transfer::{Meter, Transfer};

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
    default_dir: &Path,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Saved<Value>> {
    let (job, policy) = (plan.job.clone(), policy.clone());
    // Building a client reads the system's certificates.
    let http = blocking(move || Http::new(reqwest::Client::builder(), &job, policy)).await?;
    run_with(&http, plan, default_dir, report).await
}

async fn run_with(
    http: &Http,
    Plan { mut about, job }: Plan<Value>,
    default_dir: &Path,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Saved<Value>> {
    let folder = match &job.destination.output_dir {
        Some(given) if !given.trim().is_empty() => names::absolute("output_dir", given)?,
        _ => default_dir.to_owned(),
    };
    let folder = blocking(move || prepare(folder)).await?;

    let meter = Meter::new(job.sources.len(), report);
    let mut transfers = Vec::new();
    // Claiming in order keeps two calls for one post from waiting for each other.
    for (slot, source) in job.sources.iter().enumerate() {
        let part = claim(&job, slot, &folder).await?;
        transfers.push(Transfer { http, job: &job, source, slot, meter: &meter }.run(part));
    }
    let mut fetched: Vec<_> = stream::iter(transfers).buffer_unordered(PARALLEL).collect().await;
    fetched.sort_by_key(|(slot, _)| *slot);
    let fetched = fetched.into_iter().map(|(_, outcome)| outcome).collect();

    let wanted = Wanted::default();
    let (cancelled, output_dir) = (wanted.0.clone(), folder.display().to_string());
    let landed = blocking(move || publish::all(&job, &folder, fetched, &cancelled)).await?;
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

fn prepare(folder: PathBuf) -> Result<PathBuf> {
    std::fs::create_dir_all(&folder).map_err(|cause| disk_error(&folder, &cause))?;
    part::sweep(&folder);
    Ok(folder)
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

/// Keeps disk work and hashing off the thread that serves MCP.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// The error for a file or folder that cannot be written.
pub fn disk_error(path: &Path, cause: &std::io::Error) -> Error {
    Error::new(
        Kind::FileRefused,
        format!("cannot write to {}: {cause}", path.display()),
        "Free some space there or choose another place, then call again.",
    )
}
