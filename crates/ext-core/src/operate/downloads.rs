//! The downloads that actions have begun. Every reply tells of each until it has ended.

use serde::{Deserialize, Serialize};

use super::Operator;
use super::render::quote;
use crate::base::text::shorten;
use crate::driver::{Browser, Download, DownloadId, Owner, Progress, Stored};
use crate::wire::download::Written;
use crate::wire::protocol::Question;
use crate::{Error, Kind, Result};

/// How long the reply to an action waits for the downloads that it began.
const FIRST_WAIT_MS: i64 = 5_000;
const POLL_MS: i64 = 25;

#[derive(Default, Serialize, Deserialize)]
struct Untold(Vec<DownloadId>);

impl Stored for Untold {
    const NAME: &'static str = "downloads";
}

impl Operator<'_> {
    /// Notes how each download stands, and returns those that have been saved since the last reply.
    pub(super) async fn report_downloads(&mut self) -> Result<Vec<Written>> {
        let limit_ms = if self.call.has_downloads() { FIRST_WAIT_MS } else { 0 };
        let (downloads, mut saved) = (self.downloads_within(limit_ms).await?, Vec::new());
        for download in &downloads {
            if download.state != Progress::Complete {
                self.note(unfinished(download));
                continue;
            }
            let path = quote(&download.filename);
            match self.call.ask::<Written>(Question::Measure(download.filename.clone())).await {
                Ok(file) => {
                    self.note(format!("Downloaded {path} ({} bytes, SHA-256 {}).", file.bytes, file.sha256));
                    saved.push(file);
                }
                Err(cause) => self.note(format!("Chrome downloaded {path}, but {cause}.")),
            }
        }
        let running = downloads.iter().filter(|download| download.state == Progress::InProgress);
        self.call.state::<Untold>(Owner::Client).await?.0 = running.map(|download| download.id).collect();
        Ok(saved)
    }

    /// Waits until no download is running. With none yet, it first waits for one to begin.
    pub async fn await_downloads(&mut self, limit_ms: u32) -> Result<()> {
        let end = self.call.now() + i64::from(limit_ms);
        self.call.stage("Waiting for a download");
        while self.downloads_within(end - self.call.now()).await?.is_empty() {
            if self.call.now() >= end {
                let message = format!("no download began within {limit_ms} ms");
                return Err(Error::new(
                    Kind::Timeout,
                    message,
                    "Take a browser_snapshot to see what the page shows.",
                ));
            }
            self.call.sleep(POLL_MS).await;
        }
        Ok(())
    }

    /// The downloads that no reply has called ended, once none is running or the time is up.
    async fn downloads_within(&self, limit_ms: i64) -> Result<Vec<Download>> {
        let end = self.call.now() + limit_ms;
        loop {
            let mut untold = self.call.state::<Untold>(Owner::Client).await?;
            untold.0.extend(self.call.take_downloads());
            let mut downloads = Vec::new();
            for id in untold.0.clone() {
                let removed = || Download {
                    id,
                    state: Progress::Interrupted,
                    error: Some("USER_CANCELED".into()),
                    ..Download::default()
                };
                downloads.push(Download::get(id).await.unwrap_or_else(removed));
            }
            drop(untold);
            if self.call.now() >= end
                || downloads.iter().all(|download| download.state != Progress::InProgress)
            {
                return Ok(downloads);
            }
            self.call.sleep(POLL_MS).await;
        }
    }
}

fn unfinished(download: &Download) -> String {
    let name = download.filename.rsplit(['/', '\\']).next().filter(|name| !name.is_empty());
    let name = quote(&shorten(name.unwrap_or(&download.final_url), 200));
    if download.state == Progress::Interrupted {
        let code = download.error.as_deref().unwrap_or_default();
        return format!("The download of {name} failed: {} ({code}).", cause(code));
    }
    let total = (download.total_bytes > 0.0).then(|| format!(" of {}", download.total_bytes));
    let hold = match &*download.danger {
        _ if download.filename.is_empty() => " Chrome may be asking the user where to save it.",
        "safe" | "accepted" | "" => "",
        _ => " Chrome wants the user to confirm it.",
    };
    format!(
        "The download of {name} is running, at {}{} bytes.{hold} The step wait_download waits for it.",
        download.bytes_received,
        total.unwrap_or_default()
    )
}

fn cause(code: &str) -> &'static str {
    match code {
        "SERVER_BAD_CONTENT" => "the server has no such file",
        "SERVER_UNAUTHORIZED" | "SERVER_FORBIDDEN" => "the server refused it",
        "SERVER_CONTENT_LENGTH_MISMATCH" => "it broke off before its end",
        "FILE_NO_SPACE" => "the disk is full",
        "FILE_BLOCKED" | "FILE_VIRUS_INFECTED" | "FILE_SECURITY_CHECK_FAILED" => "Chrome blocked it",
        _ if code.starts_with("SERVER_") => "the server failed",
        _ if code.starts_with("NETWORK_") => "the connection failed",
        _ if code.starts_with("FILE_") => "Chrome could not write it",
        _ => "it was cancelled",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_download_says_what_holds_it_up() {
        let running = Download {
            filename: r"C:\Downloads\a.zip".into(),
            danger: "file".into(),
            bytes_received: 5.0,
            total_bytes: 9.0,
            ..Download::default()
        };
        assert!(
            unfinished(&running)
                .starts_with("The download of \"a.zip\" is running, at 5 of 9 bytes. Chrome wants the user")
        );
        let failed =
            Download { state: Progress::Interrupted, error: Some("FILE_NO_SPACE".into()), ..running };
        assert_eq!(
            unfinished(&failed),
            "The download of \"a.zip\" failed: the disk is full (FILE_NO_SPACE)."
        );
    }
}
