//! The text of a PDF, in the order in which it is drawn, with its tables and the values of its forms.
//!
//! `hayro-syntax` reads and decrypts the file. A whole PDF interpreter would bring image codecs and
//! font rasterising into every page, so only the text operators are followed here.

mod brush;
mod fields;
mod font;
mod ground;
mod layers;
mod layout;
mod operators;
mod spelling;
mod standard;
mod table;
#[cfg(test)]
mod tests;

use hayro_syntax::{LoadPdfError, Pdf};

use self::layers::Layers;
use self::operators::Reader;
use super::Extracted;
use crate::{Error, Kind, Result};

pub fn text(bytes: &[u8]) -> Result<Extracted> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|cause| match cause {
        LoadPdfError::Decryption(_) => unreadable(
            "the PDF is encrypted and needs a password",
            "Ask the user for a copy that opens without one.",
        ),
        LoadPdfError::Invalid => damaged(),
    })?;
    let mut reader = Reader::new(Layers::of(pdf.xref()).unwrap_or_default());
    let mut pages: Vec<String> = pdf.pages().iter().map(|page| reader.page(page)).collect();
    let count = pages.len();
    pages.retain(|page| !page.is_empty());
    if pages.is_empty() {
        return Err(why_empty(&reader, count));
    }
    let mut warnings = Vec::new();
    if pages.len() < count {
        let missing = count - pages.len();
        warnings
            .push(format!("No text was found on {missing} of the PDF's {count} pages, which may be scans."));
    }
    if reader.unmapped > 0 {
        warnings.push(format!("The PDF's fonts give no text for {} of its characters.", reader.unmapped));
    }
    if reader.hidden > 0 {
        warnings.push(format!("{} characters that the PDF does not show were left out.", reader.hidden));
    }
    if reader.damaged {
        warnings.push("A part of the PDF is damaged and was left out.".into());
    }
    if reader.is_exhausted() {
        warnings.push("The PDF is too large to read whole, so its end is missing.".into());
    }
    let title = pdf.metadata().title.as_deref().map(text_string).unwrap_or_default();
    Ok(Extracted { title, body: pages.join("\n\n"), warnings, ..Extracted::default() })
}

fn why_empty(reader: &Reader, pages: usize) -> Error {
    const NEEDS_OCR: &str = "Download the file and run OCR on it.";
    if reader.damaged || pages == 0 {
        damaged()
    } else if reader.unmapped > 0 {
        unreadable("the PDF's fonts do not say which characters they draw", NEEDS_OCR)
    } else {
        unreadable("the PDF has no text, so its pages are probably scanned images", NEEDS_OCR)
    }
}

fn damaged() -> Error {
    unreadable("the PDF is damaged or incomplete", "Read it once more, or look for another copy of the file.")
}

fn unreadable(message: &str, hint: &str) -> Error {
    Error::new(Kind::Unreadable, message, hint)
}

/// A string outside the page content, which names its encoding with a byte order mark.
fn text_string(bytes: &[u8]) -> String {
    match bytes {
        [0xFE, 0xFF, rest @ ..] => utf16(rest),
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        _ => bytes.iter().copied().map(char::from).collect(),
    }
}

fn utf16(bytes: &[u8]) -> String {
    let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| u16::from_be_bytes([pair[0], pair[1]])).collect();
    String::from_utf16_lossy(&units)
}
