//! What kind of file a body is. Media hosts often declare a vague or wrong type, so its first bytes decide.

use ext_core::wire::download::Media;

/// How many bytes [`identify`] looks at.
pub const HEAD: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub content_type: &'static str,
    pub extension: &'static str,
}

pub const MP4: Format = Format { content_type: "video/mp4", extension: "mp4" };
pub const M4A: Format = Format { content_type: "audio/mp4", extension: "m4a" };

/// Content type, extension, and the signature with its offset. The first match wins.
const KNOWN: [(&str, &str, usize, &[u8]); 13] = [
    ("image/jpeg", "jpg", 0, b"\xff\xd8\xff"),
    ("image/png", "png", 0, b"\x89PNG"),
    ("image/gif", "gif", 0, b"GIF8"),
    ("image/webp", "webp", 8, b"WEBP"),
    ("image/avif", "avif", 4, b"ftypavi"),
    ("image/heic", "heic", 4, b"ftyphei"),
    ("image/heif", "heif", 4, b"ftypmif1"),
    ("video/quicktime", "mov", 4, b"ftypqt"),
    ("video/mp4", "mp4", 4, b"ftyp"),
    ("audio/mp4", "m4a", 4, b"ftyp"),
    ("video/webm", "webm", 0, b"\x1a\x45\xdf\xa3"),
    ("video/x-flv", "flv", 0, b"FLV"),
    ("audio/mpeg", "mp3", 0, b"ID3"),
];

/// The format of a body that starts with `head`, if it is the kind of media that was asked for.
pub fn identify(wanted: Media, declared: &str, head: &[u8]) -> Option<Format> {
    let is_wanted = |content_type: &str| content_type.starts_with(&format!("{wanted}/"));
    let is_signed = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let mut signed = KNOWN.iter().filter(|(_, _, at, mark)| is_signed(*at, mark)).peekable();
    let (content_type, extension, ..) = if signed.peek().is_some() {
        signed.find(|(content_type, ..)| is_wanted(content_type))
    } else if is_document(head) {
        None
    } else {
        KNOWN.iter().find(|(content_type, ..)| *content_type == declared && is_wanted(content_type))
    }?;
    Some(Format { content_type, extension })
}

/// An error page or an API's refusal, sent with status 200.
fn is_document(head: &[u8]) -> bool {
    let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
    let is_text = text.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
    is_text && matches!(text.first(), None | Some(b'<' | b'{'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_decide_and_the_declared_type_helps() {
        let cases: [(Media, &str, &[u8], Option<&str>); 8] = [
            (Media::Image, "image/jpeg", b"RIFF\0\0\0\0WEBPVP8 ", Some("webp")),
            (Media::Audio, "video/mp4", b"\0\0\0\x20ftypiso5", Some("m4a")),
            (Media::Video, "application/octet-stream", b"\0\0\0\x20ftypisom", Some("mp4")),
            (Media::Video, "video/mp4", b"\0\0\0\x08free", Some("mp4")),
            (Media::Video, "video/mp4", b"\xff\xd8\xff\xe0", None),
            (Media::Video, "video/mp4", b"\xef\xbb\xbf\n<!DOCTYPE html>", None),
            (Media::Image, "text/plain", b"Forbidden", None),
            (Media::Image, "image/png", b"", None),
        ];
        for (wanted, declared, head, extension) in cases {
            assert_eq!(identify(wanted, declared, head).map(|format| format.extension), extension);
        }
    }
}
