//! The bytes of an address that is no page.
//!
//! A reading tab gets a file as a document with one character for each byte, so a link that works
//! once is enough. Where a service worker has kept that from happening, the file is fetched again.

use base64::prelude::*;
use serde::Deserialize;

use super::{Next, Response, Rule, Tab};
use crate::chrome::{Body, clock};
use crate::page::extract::Extracted;
use crate::page::look::looks;
use crate::{Error, Kind, Result};

const MAX_BYTES: usize = 50 << 20;
/// Enough to tell what kind of file it is.
const START_BYTES: usize = 1_024;
/// One message from the page carries so many.
const PIECE_BYTES: usize = 4 << 20;
const ARRIVAL_MS: u32 = 30_000;
const PDF_MS: u32 = 60_000;

#[derive(Deserialize)]
struct Arrived {
    length: usize,
    start: String,
    /// Whether a character stands for a byte. Chrome decodes a file that begins with a byte order mark.
    is_bytes: bool,
}

looks! { in super::network::SCRIPT;
    /// Gives nothing if the document is not plain text.
    struct FileSoFar { start_chars: usize } = fileSoFar -> Option<Arrived>;
    /// In base64.
    struct FilePiece { from: usize, count: usize } = filePiece -> String;
    struct FileText = fileText -> String;
}

/// Waits for so many bytes, or for all.
struct Arrival(usize);

impl Rule for Arrival {
    type Signs = (bool, Option<Arrived>);
    type Outcome = Option<Arrived>;

    async fn signs(&mut self, tab: &Tab) -> Result<Self::Signs> {
        let has_ended = tab.state(|state| state.parsed);
        let arrived = tab.top().look(FileSoFar { start_chars: START_BYTES }).await?;
        tab.check().await.map(|()| (has_ended, arrived))
    }

    fn judge(&mut self, (has_ended, arrived): Self::Signs, _now: f64) -> Next<Option<Arrived>> {
        if has_ended || arrived.as_ref().is_none_or(|arrived| arrived.length >= self.0) {
            Next::Done(arrived)
        } else {
            Next::Again(100)
        }
    }

    async fn stirred(&mut self, tab: &Tab) -> Result<()> {
        tab.when(|state| state.parsed.then_some(Ok(()))).await
    }
}

impl Tab {
    async fn arrived(&self, response: &Response, bytes: usize) -> Result<Option<Arrived>> {
        if self.state(|state| state.commits == 0) {
            return Ok(None);
        }
        let overdue = || {
            let message = format!("{} did not arrive within {} s", response.url, ARRIVAL_MS / 1000);
            Error::new(Kind::Timeout, message, "Try again later, or give the user the link.")
        };
        self.wait_by(&mut Arrival(bytes), ARRIVAL_MS).await?.ok_or_else(overdue)
    }

    /// The first characters of a file or of plain text, if the tab holds it. In a file whose
    /// encoding is unknown, only ASCII has its meaning.
    pub async fn file_start(&self, response: &Response) -> Result<Option<String>> {
        let least = if response.is_shown() { 1 } else { START_BYTES };
        Ok(self.arrived(response, least).await?.map(|arrived| arrived.start))
    }

    /// The whole body of the tab's response. Unless `exact`, Unicode text may come in another of its encodings.
    pub async fn file_bytes(&self, response: &Response, exact: bool) -> Result<Vec<u8>> {
        Ok(self.file_body(response, exact).await?.parts().collect::<Vec<_>>().concat())
    }

    /// The text of the tab's response, which is a PDF.
    pub async fn pdf_text(&self, response: &Response) -> Result<Extracted> {
        let reading = self.file_body(response, true).await?.read_as_pdf(PDF_MS);
        clock::within(PDF_MS, reading).await.ok_or_else(|| {
            let message = format!("the PDF could not be read within {} s", PDF_MS / 1000);
            Error::new(Kind::Timeout, message, "Give the user the link.")
        })?
    }

    async fn file_body(&self, response: &Response, exact: bool) -> Result<Body> {
        let mut body = Body::default();
        let too_large = || {
            let message = format!("{} is larger than the limit of {} MiB", response.url, MAX_BYTES >> 20);
            Error::new(Kind::TooLarge, message, "Give the user the link.")
        };
        if response.header("content-length").parse().is_ok_and(|length: u64| length > MAX_BYTES as u64) {
            return Err(too_large());
        }
        let arrived = if response.is_shown() { None } else { self.arrived(response, MAX_BYTES + 1).await? };
        match arrived {
            Some(Arrived { length, .. }) if length > MAX_BYTES => Err(too_large()),
            Some(Arrived { length, is_bytes: true, .. }) => {
                for from in (0..length).step_by(PIECE_BYTES) {
                    let piece = self.top().look(FilePiece { from, count: PIECE_BYTES }).await?;
                    body.push(&BASE64_STANDARD.decode(piece).map_err(Error::internal)?);
                }
                Ok(body)
            }
            Some(_) if !exact => {
                body.push(format!("\u{feff}{}", self.top().look(FileText).await?).as_bytes());
                Ok(body)
            }
            _ => {
                self.admit(&response.url).await?;
                let failed = |cause| {
                    Error::new(
                        Kind::Network,
                        format!("{} could not be fetched. {cause}", response.url),
                        "Try again later.",
                    )
                };
                Body::fetch(response.url.as_str(), MAX_BYTES).await.map_err(failed)?.ok_or_else(too_large)
            }
        }
    }
}
