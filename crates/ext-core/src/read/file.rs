//! Addresses that are not HTML: text, data and PDFs give their text, and the rest are named.

use crate::chrome::{Response, host};
use crate::page::extract::{Extracted, pdf};
use crate::{Error, Kind, Result};

const MAX_BYTES: usize = 50 << 20;

#[derive(Debug, PartialEq, Eq)]
enum Form {
    /// Chrome shows it, so it is read from the tab.
    Shown,
    Text,
    Pdf,
    Download,
}

fn form_of(response: &Response) -> Form {
    let media_type = response.media_type();
    let name = response.parameter("content-disposition", "filename").unwrap_or(response.url.path());
    let is_text = media_type.starts_with("text/")
        || ["xml", "json", "javascript", "yaml", "toml"].iter().any(|end| media_type.ends_with(end));
    match media_type.as_str() {
        _ if response.status >= 400 => Form::Shown,
        "application/pdf" => Form::Pdf,
        "application/octet-stream" if name.to_ascii_lowercase().ends_with(".pdf") => Form::Pdf,
        _ if response.is_attachment() => Form::Download,
        "" => Form::Shown,
        _ if response.is_shown() => Form::Shown,
        _ if is_text => Form::Text,
        _ => Form::Download,
    }
}

/// The text of a response that Chrome does not show as it is, or `None` for one that it shows.
pub async fn read(response: &Response) -> Result<Option<Extracted>> {
    match form_of(response) {
        Form::Shown => Ok(None),
        Form::Download => Err(response.download_error()),
        Form::Pdf => pdf::text(&fetch(response).await?).map(Some),
        Form::Text => {
            let charset = response.parameter("content-type", "charset").unwrap_or("utf-8");
            let body = host::decode(&fetch(response).await?, charset).map_err(|_| {
                let message = format!("{} declares the unknown charset {charset:?}", response.url);
                Error::new(Kind::Unreadable, message, "Give the user the link.")
            })?;
            Ok(Some(Extracted { body, ..Extracted::default() }))
        }
    }
}

async fn fetch(response: &Response) -> Result<Vec<u8>> {
    let too_large = || {
        let message = format!("{} is larger than the limit of {} MiB", response.url, MAX_BYTES >> 20);
        Error::new(Kind::TooLarge, message, "Give the user the link.")
    };
    if response.header("content-length").parse().is_ok_and(|length: u64| length > MAX_BYTES as u64) {
        return Err(too_large());
    }
    let failed = |error: Error| {
        Error::new(
            Kind::Network,
            format!("{} could not be fetched. {error}", response.url),
            "Try again later.",
        )
    };
    host::fetch_bytes(response.url.as_str(), MAX_BYTES).await.map_err(failed)?.ok_or_else(too_large)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_pages_texts_and_downloads_apart() {
        for (media_type, disposition, form) in [
            ("Text/HTML; charset=gbk", "", Form::Shown),
            ("application/ld+json", "inline", Form::Shown),
            ("application/rss+xml", "", Form::Text),
            ("text/csv", "", Form::Text),
            ("application/pdf", "attachment", Form::Pdf),
            ("application/octet-stream", "attachment; filename=\"A.PDF\"", Form::Pdf),
            ("text/html", "Attachment", Form::Download),
            ("image/png", "", Form::Download),
        ] {
            let headers = [("Content-Type", media_type), ("Content-Disposition", disposition)];
            let response = Response::new(
                "https://a.example/x".parse().unwrap(),
                200,
                headers.map(|(k, v)| (k.into(), v.into())),
            );
            assert_eq!(form_of(&response), form, "{media_type}");
        }
    }
}
