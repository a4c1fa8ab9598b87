//! Brings one file into its part: resuming, retrying and moving from mirror to mirror.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use ext_core::base::policy::host_of;
use ext_core::wire::download::{Job, Source};
use ext_core::{Error, Kind, Result};
use reqwest::{Response, StatusCode, header};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use url::Url;

use super::format::{self, Format};
use super::http::{self, Failure, Http};
use super::{Progress, ends};
use crate::files::digest::Declared;
use crate::files::disk_error;
use crate::files::part::{Edition, Part};
use crate::lock;

/// How often a mirror may fail without bringing the file any further.
const ATTEMPTS: u32 = 3;
const BACKOFF: Duration = Duration::from_millis(250);
/// A longer `Retry-After` is passed on to the caller.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// A resumed request asks for this much again. Equal bytes show that it continues the same file.
const OVERLAP: u64 = 4096;
/// How many chunks may wait for the disk.
const QUEUE: usize = 16;

/// A complete and verified part.
pub struct Fetched {
    pub part: Part,
    pub format: Format,
    pub source_url: Url,
    pub final_url: Url,
}

/// Adds up the progress of a plan's files.
pub struct Meter<'a> {
    files: Mutex<HashMap<usize, Progress>>,
    report: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> Meter<'a> {
    pub fn new(slots: &[usize], report: &'a (dyn Fn(Progress) + Sync)) -> Self {
        let files = slots.iter().map(|slot| (*slot, Progress { bytes: 0, total: None }));
        Self { files: Mutex::new(files.collect()), report }
    }

    fn set(&self, slot: usize, progress: Progress) {
        let mut files = lock(&self.files);
        files.insert(slot, progress);
        let bytes = files.values().map(|file| file.bytes).sum();
        (self.report)(Progress { bytes, total: files.values().map(|file| file.total).sum() });
    }
}

pub struct Transfer<'a> {
    pub http: &'a Http,
    pub job: &'a Job,
    pub source: &'a Source,
    pub slot: usize,
    pub meter: &'a Meter<'a>,
}

struct Mirror<'a> {
    url: &'a Url,
    failures: u32,
    ready_at: Instant,
}

/// A part that the blocking threads work on, one at a time.
#[derive(Clone)]
struct Shared(Arc<Mutex<Part>>);

impl Shared {
    /// Starts `work` at once, on another thread.
    fn with<T: Send + 'static, W: FnOnce(&mut Part) -> io::Result<T> + Send + 'static>(
        &self,
        work: W,
    ) -> impl Future<Output = Result<T, Failure>> + use<T, W> {
        let shared = self.0.clone();
        let task = tokio::task::spawn_blocking(move || {
            let mut part = lock(&shared);
            work(&mut part).map_err(|cause| disk_error(part.path().parent().unwrap_or(part.path()), &cause))
        });
        async { task.await.map_err(Error::internal).flatten().map_err(Failure::Final) }
    }

    /// For what is held in memory, between two pieces of work.
    fn peek(&self) -> MutexGuard<'_, Part> {
        lock(&self.0)
    }

    async fn empty(&self) -> Result<(), Failure> {
        self.with(|part| part.restart(Edition::default())).await
    }
}

impl Transfer<'_> {
    pub async fn run(self, part: Part) -> (usize, Result<Fetched>) {
        (self.slot, self.fetch(Shared(Arc::new(Mutex::new(part)))).await)
    }

    async fn fetch(&self, part: Shared) -> Result<Fetched> {
        let mirror = |url| Mirror { url, failures: 0, ready_at: Instant::now() };
        let mut mirrors: Vec<Mirror> = self.source.urls.iter().map(mirror).collect();
        let mut errors: Vec<Error> = Vec::new();
        let mut furthest = part.peek().length();
        while let Some(mirror) =
            mirrors.iter_mut().filter(|m| m.failures < ATTEMPTS).min_by_key(|m| m.ready_at)
        {
            sleep_until(mirror.ready_at).await;
            let error = match self.attempt(mirror.url, &part).await {
                // The next range comes from the same mirror, since another may hold another edition.
                Ok(None) => continue,
                Ok(Some((format, final_url))) => {
                    let part = Arc::into_inner(part.0).and_then(|part| part.into_inner().ok());
                    let part = part.ok_or_else(|| Error::internal("a finished download is still in use"))?;
                    return Ok(Fetched { part, format, source_url: mirror.url.clone(), final_url });
                }
                Err(Failure::Final(error)) => {
                    part.peek().discard();
                    return Err(error);
                }
                Err(Failure::Passing(error, wait)) if wait.is_none_or(|wait| wait <= MAX_WAIT) => {
                    let length = part.peek().length();
                    mirror.failures = if length > furthest { 0 } else { mirror.failures + 1 };
                    mirror.ready_at = Instant::now() + wait.unwrap_or(BACKOFF * mirror.failures);
                    furthest = furthest.max(length);
                    error
                }
                Err(Failure::Passing(error, _) | Failure::Mirror(error)) => {
                    mirror.failures = ATTEMPTS;
                    error
                }
            };
            if mirror.failures == ATTEMPTS && !errors.contains(&error) {
                errors.push(error);
            }
        }
        Err(summary(errors))
    }

    /// One request to `url`. If that completes the part, it returns the format and the URL that answered.
    async fn attempt(&self, url: &Url, part: &Shared) -> Result<Option<(Format, Url)>, Failure> {
        let offset = part.peek().length().saturating_sub(OVERLAP);
        let mut response = self.http.get(url, offset).await?;
        let host = host_of(response.url()).to_owned();
        let (start, edition) = self.describe(&response);
        let known = part.peek().edition().clone();
        let resumes = offset > 0 && start == Some(offset) && known.agrees_with(&edition);
        if !resumes && start != Some(0) {
            return Err(changed(&host, part).await);
        }
        let total = edition.bytes;
        self.check_size(total.unwrap_or_default())?;
        let coding = http::text(&response, header::CONTENT_ENCODING).map(String::from);

        let (format, first) = if resumes {
            let mut first = take(&mut response, OVERLAP as usize).await?;
            let stored =
                part.with(move |part| Ok((part.read(0, format::HEAD as u64)?, part.read(offset, OVERLAP)?)));
            let (head, tail) = stored.await?;
            if !first.starts_with(&tail) {
                return Err(changed(&host, part).await);
            }
            self.check_stated(&host, total)?;
            (self.identify(&host, &known, &head, None)?, first.split_off(tail.len()))
        } else {
            let first = take(&mut response, format::HEAD).await?;
            let format = self.identify(&host, &edition, &first[..first.len().min(format::HEAD)], coding)?;
            self.check_stated(&host, total)?;
            part.with(move |part| part.restart(edition)).await?;
            (format, first)
        };
        self.stream(first.into(), &mut response, part, total).await?;
        let length = part.peek().length();
        let is_full_range = self.job.range_bytes.is_some_and(|bytes| length == offset + bytes);
        if resumes == (offset > 0) && is_full_range && total.is_none_or(|total| length < total) {
            return Ok(None);
        }
        verify(&host, part, total, format).await?;
        Ok(Some((format, response.url().clone())))
    }

    /// Where in the file the body starts, and what the headers say about the file.
    fn describe(&self, response: &Response) -> (Option<u64>, Edition) {
        let whole = response.status() == StatusCode::OK;
        let range = http::text(response, header::CONTENT_RANGE).and_then(|range| {
            let (span, total) = range.strip_prefix("bytes ")?.split_once('/')?;
            Some((span.split_once('-')?.0.parse().ok(), total.parse().ok()))
        });
        let (start, bytes) =
            if whole { (Some(0), response.content_length()) } else { range.unwrap_or_default() };
        let declared = http::text(response, header::CONTENT_TYPE).and_then(|value| value.split(';').next());
        let edition = Edition {
            bytes: bytes.or(self.source.bytes),
            etag: http::text(response, header::ETAG).map(String::from),
            modified: http::text(response, header::LAST_MODIFIED).map(String::from),
            content_type: declared.unwrap_or_default().trim().to_ascii_lowercase(),
            digests: Declared::read(response.headers(), whole),
        };
        (start, edition)
    }

    fn identify(
        &self,
        host: &str,
        edition: &Edition,
        head: &[u8],
        coding: Option<String>,
    ) -> Result<Format, Failure> {
        let (wanted, declared) = (self.source.media, &edition.content_type);
        format::identify(wanted, declared, head).ok_or_else(|| {
            let coding = coding.map(|coding| format!(", compressed as {coding:?}")).unwrap_or_default();
            unusable(format!("{host} sent no {wanted} file (its declared type is {declared:?}{coding})"))
        })
    }

    /// A host may hold a shortened copy, and declare that copy's length.
    fn check_stated(&self, host: &str, total: Option<u64>) -> Result<(), Failure> {
        match total.zip(self.source.bytes) {
            Some((total, stated)) if total < stated => {
                Err(unusable(format!("{host} has only {total} of the {stated} bytes that the site states")))
            }
            _ => Ok(()),
        }
    }

    fn check_size(&self, bytes: u64) -> Result<(), Failure> {
        let limit = self.job.destination.max_file_mb;
        if bytes <= limit << 20 {
            return Ok(());
        }
        Err(Failure::Final(Error::new(
            Kind::TooLarge,
            format!("the file is larger than `max_file_mb`, which is {limit}"),
            format!("Call again with `max_file_mb` of {} or more.", bytes.div_ceil(1 << 20)),
        )))
    }

    /// Receives on this thread while another one hashes and writes.
    async fn stream(
        &self,
        first: Bytes,
        response: &mut Response,
        part: &Shared,
        total: Option<u64>,
    ) -> Result<(), Failure> {
        let mut bytes = part.peek().length();
        let (queue, mut queued) = mpsc::channel::<Bytes>(QUEUE);
        let written = part.with(move |part| {
            std::iter::from_fn(|| queued.blocking_recv()).try_for_each(|chunk| part.write_all(&chunk))
        });
        let received = async move {
            let mut next = Some(first);
            while let Some(chunk) = next {
                bytes += chunk.len() as u64;
                self.check_size(bytes)?;
                if queue.send(chunk).await.is_err() {
                    break;
                }
                self.meter.set(self.slot, Progress { bytes, total });
                next = next_chunk(response).await?;
            }
            Ok(())
        };
        let received = received.await;
        written.await.and(received)
    }
}

async fn next_chunk(response: &mut Response) -> Result<Option<Bytes>, Failure> {
    let chunk = response.chunk().await;
    chunk.map_err(|cause| cut_short(host_of(response.url()), &http::root_cause(&cause)))
}

/// At least `count` bytes, unless the body ends first.
async fn take(response: &mut Response, count: usize) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    while bytes.len() < count
        && let Some(chunk) = next_chunk(response).await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

async fn verify(host: &str, part: &Shared, total: Option<u64>, format: Format) -> Result<(), Failure> {
    let length = part.peek().length();
    let mismatch = part.peek().hasher().mismatch();
    let fault = match (total, mismatch) {
        (Some(total), _) if length < total => {
            return Err(cut_short(host, &format!("{length} of {total} bytes came")));
        }
        (Some(total), _) if length > total => format!("has {length} bytes instead of {total}"),
        (_, Some(digest)) => format!("does not match its declared {digest}"),
        _ if !part.with(move |part| ends::is_cut(part.file(), format, total.is_some())).await? => {
            return Ok(());
        }
        _ => format!("stops after {length} bytes, before the end of its {} data", format.extension),
    };
    part.empty().await?;
    let message = format!("the file from {host} {fault}");
    Err(Failure::Passing(Error::new(Kind::Download, message, "It was discarded. Call again later."), None))
}

fn unusable(message: String) -> Failure {
    let hint = "Check that the post shows in Chrome, then call again.";
    Failure::Mirror(Error::new(Kind::Download, message, hint))
}

fn cut_short(host: &str, cause: &str) -> Failure {
    let message = format!("the transfer from {host} broke off: {cause}");
    Failure::Passing(Error::new(Kind::Network, message, "Repeat the call to resume it."), None)
}

/// The server no longer offers the file that the part belongs to, so the next attempt starts afresh.
async fn changed(host: &str, part: &Shared) -> Failure {
    let error = Error::new(Kind::Download, format!("the file on {host} keeps changing"), "Call again later.");
    part.empty().await.err().unwrap_or(Failure::Passing(error, None))
}

/// One error for all mirrors. A host that is off the list matters least, since nothing was asked of it.
fn summary(mut errors: Vec<Error>) -> Error {
    errors.sort_by_key(|error| error.kind == Kind::UrlRefused);
    let joined =
        errors.into_iter().reduce(|first, next| Error { message: format!("{first}; {next}"), ..first });
    joined.unwrap_or_else(|| Error::internal("the plan gives a file no address"))
}
