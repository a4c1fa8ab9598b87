//! The status and headers of a document, and what Chrome does with such a response.

use std::collections::HashMap;

use content_disposition::parse_content_disposition;
use url::Url;

/// Under this label Chrome makes a document with one character for each byte of the body. Plain
/// text would lose its NUL and CR bytes.
pub const BYTES_TYPE: &str = "application/json; charset=x-user-defined";

/// The values of `Content-Disposition` that Chrome does not save. It takes an unknown word for `attachment`.
pub const NOT_ATTACHED: [&str; 5] = ["", "inline", "inline;*", "inline *", "filename*"];

/// The types that are read as Chrome shows them.
const SHOWN_TYPES: [&str; 8] = [
    "text/html",
    "application/xhtml+xml",
    "text/plain",
    "application/json",
    "application/*+json",
    "text/xml",
    "application/xml",
    "image/svg+xml",
];

/// Patterns for the values of `Content-Type` that name those.
pub fn shown_type_patterns() -> Vec<String> {
    SHOWN_TYPES.iter().flat_map(|name| ["", ";*", " *", ",*"].map(|rest| format!("{name}{rest}"))).collect()
}

#[derive(Clone, Debug)]
pub struct Response {
    pub url: Url,
    /// Zero if Chrome did not tell.
    pub status: u16,
    headers: HashMap<String, String>,
}

impl Response {
    /// Repeated headers are joined by commas.
    pub fn new<T: AsRef<str>>(url: Url, status: u16, headers: impl IntoIterator<Item = (T, T)>) -> Self {
        let mut joined = HashMap::<String, String>::new();
        for (name, value) in headers {
            let all = joined.entry(name.as_ref().to_ascii_lowercase()).or_default();
            all.extend([if all.is_empty() { "" } else { ", " }, value.as_ref()]);
        }
        Self { url, status, headers: joined }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.trim())
    }

    /// The media type in lower case, without parameters.
    pub fn media_type(&self) -> String {
        self.header("content-type").split([';', ',', ' ']).next().unwrap_or_default().to_ascii_lowercase()
    }

    pub fn charset(&self) -> Option<String> {
        Some(self.header("content-type").parse::<mime::Mime>().ok()?.get_param(mime::CHARSET)?.to_string())
    }

    pub fn file_name(&self) -> Option<String> {
        parse_content_disposition(self.header("content-disposition")).filename_full()
    }

    /// Where a redirect leads.
    pub fn location(&self) -> Option<Url> {
        let redirects = matches!(self.status, 301..=303 | 307 | 308);
        self.url.join(self.headers.get("location").filter(|_| redirects)?).ok()
    }

    /// Chrome holds a page that asks for HTTP authentication behind its own prompt.
    pub fn prompts(&self) -> bool {
        self.status == 401 && !self.header("www-authenticate").is_empty()
    }

    pub fn is_attachment(&self) -> bool {
        let disposition = self.header("content-disposition").to_ascii_lowercase();
        !NOT_ATTACHED.iter().any(|pattern| fits(&disposition, pattern))
    }

    /// Whether a tab that takes files as bytes gets this response unchanged.
    pub fn is_shown(&self) -> bool {
        let media_type = self.media_type();
        !self.is_attachment()
            && (media_type.is_empty() || SHOWN_TYPES.iter().any(|name| fits(&media_type, name)))
    }
}

/// A pattern holds one `*` at most.
fn fits(text: &str, pattern: &str) -> bool {
    pattern
        .split_once('*')
        .map_or(text == pattern, |(start, end)| text.starts_with(start) && text.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn response(media_type: &str, disposition: &str) -> Response {
        let headers = [("Content-Type", media_type), ("Content-Disposition", disposition)];
        Response::new("https://a.example/x".parse().unwrap(), 200, headers)
    }

    #[test]
    fn only_exact_types_that_are_not_attached_are_shown() {
        for (media_type, disposition, shown) in [
            ("Text/HTML; charset=gbk", "", true),
            ("text/html, text/html", "filename=a.html", true),
            ("application/ld+json", "Inline; filename=a", true),
            ("application/jsonl", "", false),
            ("application/xml-dtd", "", false),
            ("text/html", "attachement", false),
            ("text/html", "inlined", false),
        ] {
            assert_eq!(response(media_type, disposition).is_shown(), shown, "{media_type} {disposition}");
        }
    }

    #[test]
    fn reads_parameters() {
        let found = response(
            "text/csv; header=present; Charset=\"GBK\"",
            "attachment; filename*=UTF-8''%E6%8A%A5.csv",
        );
        assert_eq!((found.charset().unwrap(), found.file_name().unwrap()), ("gbk".into(), "报.csv".into()));
    }
}
