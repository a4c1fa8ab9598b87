//! Addresses that are not HTML: text, data and PDFs give their text, and the rest are named.

use encoding_rs::{Encoding, UTF_8};

use crate::driver::{Response, Tab};
use crate::page::extract::Extracted;
use crate::{Error, Kind, Result};

const TEXT_SUBTYPES: [&str; 12] = [
    "xml",
    "json",
    "jsonl",
    "json5",
    "json-seq",
    "javascript",
    "ecmascript",
    "yaml",
    "toml",
    "csv",
    "sql",
    "x-sh",
];

#[derive(Debug, PartialEq, Eq)]
enum Form {
    /// Chrome shows it, so it is read from the tab.
    Shown,
    Text,
    Pdf,
    Download,
}

/// Servers label files carelessly, so the `start` of one decides where the tab holds it.
fn form_of(response: &Response, start: Option<&str>) -> Form {
    let media_type = response.media_type();
    let name = response.file_name().unwrap_or_else(|| response.url.path().into());
    let is_text =
        media_type.starts_with("text/") || TEXT_SUBTYPES.iter().any(|end| media_type.ends_with(end));
    match start {
        Some(start) if start.trim_start().starts_with("%PDF-") => Form::Pdf,
        _ if media_type == "application/pdf" => Form::Pdf,
        None if !response.is_shown() && name.to_ascii_lowercase().ends_with(".pdf") => Form::Pdf,
        Some(start)
            if is_binary(start) && !response.charset().is_some_and(|name| name.starts_with("utf-16")) =>
        {
            Form::Download
        }
        _ if response.is_shown() => Form::Shown,
        _ if is_text && !media_type.contains("html") => Form::Text,
        _ => Form::Download,
    }
}

/// Text has few control characters but white space and terminal escapes. Chrome shows a NUL as U+FFFD.
fn is_binary(start: &str) -> bool {
    let share = |is_odd: fn(&char) -> bool| {
        start.chars().filter(is_odd).count() as f64 / start.chars().count() as f64
    };
    share(|c| c.is_ascii_control() && !c.is_ascii_whitespace() && *c != '\x1b') > 0.02
        || share(|c| *c == '\u{fffd}') > 0.3
}

/// The text of a response that Chrome does not show as it is, or `None` for one that it shows.
pub async fn read(tab: &Tab, response: &Response) -> Result<Option<Extracted>> {
    if response.status >= 400 || (response.is_shown() && response.media_type() != "text/plain") {
        return Ok(None);
    }
    match form_of(response, tab.file_start(response).await?.as_deref()) {
        Form::Shown => Ok(None),
        Form::Download => Err(response.download_error()),
        Form::Pdf => tab.pdf_text(response).await.map(Some),
        Form::Text => {
            let unknown = |charset: &str| {
                let message = format!("{} declares the unknown charset {charset:?}", response.url);
                Error::new(Kind::Unreadable, message, "Give the user the link.")
            };
            let encoding = response.charset().map_or(Ok(UTF_8), |name| {
                Encoding::for_label(name.as_bytes()).ok_or_else(|| unknown(&name))
            })?;
            let body = encoding.decode(&tab.file_bytes(response, false).await?).0.into_owned();
            Ok(Some(Extracted { body, ..Extracted::default() }))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_pages_texts_and_downloads_apart() {
        for (media_type, disposition, start, form) in [
            ("Text/HTML; charset=gbk", "", None, Form::Shown),
            ("application/ld+json", "inline", None, Form::Shown),
            ("text/plain", "", Some("\x1b[31mred\x1b[0m\r\n"), Form::Shown),
            ("text/plain", "", Some(""), Form::Shown),
            ("application/rss+xml", "", None, Form::Text),
            ("text/csv", "attachment", Some("a,b"), Form::Text),
            ("text/csv; charset=UTF-16LE", "", Some("a\0,\0"), Form::Text),
            ("application/x-ndjson", "", Some("{}"), Form::Text),
            ("application/pdf", "attachment", None, Form::Pdf),
            ("application/octet-stream", "attachment; filename=\"A.PDF\"", None, Form::Pdf),
            ("application/octet-stream", "attachment; filename*=UTF-8''%E6%8A%A5.pdf", None, Form::Pdf),
            ("text/html", "attachment", Some("\n%PDF-1.7"), Form::Pdf),
            ("application/octet-stream", "attachment; filename=a.pdf", Some("PK\x03\x04"), Form::Download),
            ("text/plain", "", Some("PK\x03\x04"), Form::Download),
            ("text/html", "Attachment", Some("<p>"), Form::Download),
            ("image/png", "", None, Form::Download),
        ] {
            let headers = [("Content-Type", media_type), ("Content-Disposition", disposition)];
            let response = Response::new("https://a.example/x".parse().unwrap(), 200, headers);
            assert_eq!(form_of(&response, start), form, "{media_type} {disposition}");
        }
    }
}
