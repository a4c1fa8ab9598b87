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
    ("video/x-flv", "flv", 0, b"FLV\x01"),
    ("audio/mpeg", "mp3", 0, b"ID3"),
];

/// The format of a body that starts with `head`, if it is the kind of media that was asked for.
pub fn identify(wanted: Media, declared: &str, head: &[u8]) -> Option<Format> {
    let is_wanted = |content_type: &str| content_type.starts_with(&format!("{wanted}/"));
    let is_signed = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    // Old MP4s have no `ftyp` and bare MP3s no tag. Their weaker signs count beside the declared type.
    let is_likely = |extension| match (extension, head) {
        ("mp4" | "m4a" | "mov", [0, _, _, _, tag @ ..]) => {
            super::ends::BOXES.iter().any(|b| tag.starts_with(*b))
        }
        ("mp3", [0xff, 0xe0..=0xfd, ..]) => true,
        _ => false,
    };
    let signed = KNOWN.iter().filter(|(_, _, at, mark)| is_signed(*at, mark));
    let likely = KNOWN
        .iter()
        .filter(|(content_type, extension, ..)| *content_type == declared && is_likely(*extension));
    let (content_type, extension, ..) =
        signed.chain(likely).find(|(content_type, ..)| is_wanted(content_type))?;
    Some(Format { content_type, extension })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_decide_and_the_declared_type_helps() {
        let cases: [(Media, &str, &[u8], Option<&str>); 14] = [
            (Media::Image, "image/jpeg", b"RIFF\0\0\0\0WEBPVP8 ", Some("webp")),
            (Media::Audio, "video/mp4", b"\0\0\0\x20ftypiso5", Some("m4a")),
            (Media::Video, "application/octet-stream", b"\0\0\0\x20ftypisom", Some("mp4")),
            (Media::Video, "video/mp4", b"\0\0\0\x08free", Some("mp4")),
            (Media::Audio, "audio/mpeg", b"\xff\xfb\x90\x64", Some("mp3")),
            (Media::Video, "video/mp4", b"\xff\xd8\xff\xe0", None),
            (Media::Video, "video/mp4", b"\xef\xbb\xbf\n<!DOCTYPE html>", None),
            (Media::Video, "video/mp4", b"Link expired", None),
            (Media::Video, "video/mp4", b"Not free to watch", None),
            (Media::Image, "image/jpeg", b"\xc1\xb4\xbd\xd3\xd2\xd1\xb9\xfd\xc6\xda", None),
            (Media::Audio, "audio/mpeg", b"\xff\xfeN\0o\0", None),
            (Media::Image, "image/webp", b"\x1f\x8b\x08\0\0\0\0\0", None),
            (Media::Image, "text/plain", b"Forbidden", None),
            (Media::Image, "image/png", b"", None),
        ];
        for (wanted, declared, head, extension) in cases {
            assert_eq!(
                identify(wanted, declared, head).map(|format| format.extension),
                extension,
                "{head:?}"
            );
        }
    }
}
