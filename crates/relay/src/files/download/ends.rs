//! Whether a file stops before the end that its own format announces. Everything here blocks.
//!
//! Each walk follows the format's lengths and decodes nothing. It gives up at bytes that it does not
//! know, since cameras and sites append data of their own, and that is no sign of a cut.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek};

use super::format::Format;

/// The boxes that stand at the top of an MP4, a QuickTime movie or a HEIF picture.
pub const BOXES: [&[u8; 4]; 12] = [
    b"ftyp", b"styp", b"moov", b"mdat", b"moof", b"mfra", b"sidx", b"meta", b"free", b"skip", b"wide",
    b"uuid",
];

/// `is_measured` says that the file has the length that the host or the site stated.
pub fn is_cut(mut file: &File, format: Format, is_measured: bool) -> io::Result<bool> {
    file.rewind()?;
    let mut walk = Walk { left: file.metadata()?.len(), reader: BufReader::new(file) };
    let outcome = match format.extension {
        "jpg" => walk.jpeg(),
        "png" => walk.png(),
        "gif" => walk.gif(),
        "webp" => walk.riff(),
        "webm" => walk.matroska(),
        "flv" => walk.flv(),
        // A run of frames, which announces no end.
        "mp3" => Ok(()),
        _ => walk.boxes(is_measured),
    };
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => Ok(true),
        outcome => outcome.map(|()| false),
    }
}

/// A walk that runs past the end fails with [`ErrorKind::UnexpectedEof`].
struct Walk<'a> {
    reader: BufReader<&'a File>,
    left: u64,
}

impl Walk<'_> {
    fn spend(&mut self, bytes: u64) -> io::Result<()> {
        self.left = self.left.checked_sub(bytes).ok_or(ErrorKind::UnexpectedEof)?;
        Ok(())
    }

    fn take<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.spend(N as u64)?;
        self.reader.read_exact(&mut bytes).map(|()| bytes)
    }

    /// A big-endian number.
    fn number(&mut self, bytes: u32) -> io::Result<u64> {
        (0..bytes).try_fold(0, |number, _| Ok(number << 8 | u64::from(self.take::<1>()?[0])))
    }

    fn skip(&mut self, bytes: u64) -> io::Result<()> {
        self.spend(bytes)?;
        self.reader.seek_relative(bytes as i64)
    }

    fn riff(&mut self) -> io::Result<()> {
        self.skip(4)?;
        let size = u32::from_le_bytes(self.take()?);
        self.skip(size.into())
    }

    fn png(&mut self) -> io::Result<()> {
        if self.take()? != *b"\x89PNG\r\n\x1a\n" {
            return Ok(());
        }
        let mut is_first = true;
        loop {
            let (size, tag) = (self.number(4)?, self.take::<4>()?);
            if !tag.iter().all(u8::is_ascii_alphabetic) || (std::mem::take(&mut is_first) && tag != *b"IHDR")
            {
                return Ok(());
            }
            self.skip(size + 4)?;
            if tag == *b"IEND" {
                return Ok(());
            }
        }
    }

    /// Segments are stepped over, since a thumbnail inside one has an end marker of its own.
    fn jpeg(&mut self) -> io::Result<()> {
        self.skip(2)?;
        let (mut in_scan, mut has_tables) = (false, false);
        loop {
            if in_scan {
                let passed = self.reader.skip_until(0xff)?;
                self.spend(passed as u64)?;
            } else if self.take()? != [0xff] {
                return Ok(());
            }
            let mut marker = 0xff;
            while marker == 0xff {
                [marker] = self.take()?;
            }
            match marker {
                0x00 | 0xd0..=0xd7 if in_scan => {}
                0xc0..=0xcf | 0xda..=0xfe => {
                    let size = self.number(2)?;
                    // Until the tables have come, a length past the end may as well be noise.
                    if size > self.left + 2 && !has_tables && !self.names_its_segment()? {
                        return Ok(());
                    }
                    self.skip(size.saturating_sub(2))?;
                    has_tables |= marker == 0xdb;
                    in_scan = marker == 0xda && has_tables;
                }
                _ => return Ok(()),
            }
        }
    }

    /// JFIF, Exif, XMP and colour profiles all begin with their name.
    fn names_its_segment(&mut self) -> io::Result<bool> {
        let name = self.take::<4>()?;
        Ok([b"JFIF", b"Exif", b"http", b"ICC_", b"Phot", b"Adob", b"MPF\0"].contains(&&name))
    }

    fn gif(&mut self) -> io::Result<()> {
        let palette = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
        let header = self.take::<13>()?;
        self.skip(palette(header[10]))?;
        loop {
            match self.take()? {
                [b'!'] => self.skip(1)?,
                [b','] => {
                    let [.., flags] = self.take::<9>()?;
                    self.skip(palette(flags) + 1)?;
                }
                _ => return Ok(()),
            }
            while let size @ 1.. = self.number(1)? {
                self.skip(size)?;
            }
        }
    }

    /// The header and then the segment, which holds all else. A live recording states no size.
    fn matroska(&mut self) -> io::Result<()> {
        for id in [b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"] {
            let (found, first) = (self.take::<4>()?, self.take::<1>()?[0]);
            if found != *id || first == 0 {
                break;
            }
            let more = first.leading_zeros();
            let unknown = (1 << (7 * (more + 1))) - 1;
            match (u64::from(first) << (8 * more) | self.number(more)?) & unknown {
                size if size == unknown => break,
                size => self.skip(size)?,
            }
        }
        Ok(())
    }

    fn flv(&mut self) -> io::Result<()> {
        self.skip(13)?;
        while self.left > 0 && matches!(self.take()?, [8 | 9 | 18]) {
            let size = self.number(3)?;
            self.skip(size + 11)?;
        }
        Ok(())
    }

    fn boxes(&mut self, is_measured: bool) -> io::Result<()> {
        let (mut has_index, mut has_samples) = (false, false);
        while self.left >= 8 {
            let (size, tag) = (self.number(4)?, self.take::<4>()?);
            if !BOXES.contains(&&tag) {
                return Ok(());
            }
            let body = match size {
                0 => self.left,
                1 => self.number(8)?.saturating_sub(16),
                size => size.saturating_sub(8),
            };
            self.skip(body)?;
            has_index |= matches!(&tag, b"moov" | b"meta");
            has_samples = (has_samples || tag == *b"mdat") && tag != *b"moof";
        }
        // A cut between two boxes shows only in what is missing.
        if is_measured || (has_index && has_samples) { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::Command;

    use ext_core::wire::download::Media;

    use super::*;
    use crate::files::download::format::identify;

    fn seems_cut(media: Media, bytes: &[u8]) -> bool {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        is_cut(&file, identify(media, "", bytes).unwrap(), false).unwrap()
    }

    #[test]
    fn a_real_file_is_whole_with_data_appended_and_cut_without_its_end() {
        let folder = tempfile::tempdir().unwrap();
        for (name, media, options) in [
            ("a.jpg", Media::Image, "-frames:v 1"),
            ("a.png", Media::Image, "-frames:v 1"),
            ("a.webp", Media::Image, "-frames:v 1"),
            ("a.gif", Media::Image, "-frames:v 3"),
            ("a.mp4", Media::Video, "-frames:v 5"),
            ("index-first.mp4", Media::Video, "-frames:v 5 -movflags faststart"),
            ("fragments.mp4", Media::Video, "-frames:v 5 -movflags frag_keyframe+empty_moov+skip_trailer"),
            ("a.mov", Media::Video, "-frames:v 5"),
            ("a.webm", Media::Video, "-frames:v 5 -c:v libvpx"),
            ("a.flv", Media::Video, "-frames:v 5"),
        ] {
            let path = folder.path().join(name);
            let arguments = format!("-v error -f lavfi -i testsrc=s=96x64 {options}");
            assert!(Command::new("ffmpeg").args(arguments.split(' ')).arg(&path).status().unwrap().success());
            let file = std::fs::read(path).unwrap();
            assert!(!seems_cut(media, &file), "{name}");
            assert!(!seems_cut(media, &[&file, &b"appended by a camera"[..]].concat()), "{name} with more");
            for length in [file.len() / 4, file.len() / 2, file.len() - 1] {
                assert!(seems_cut(media, &file[..length]), "{name} cut to {length} of {}", file.len());
            }
        }
    }

    #[test]
    fn the_end_of_a_thumbnail_is_not_the_end_of_its_picture() {
        let start = b"\xff\xd8\xff\xe1\0\x0aExif\xff\xd8\xff\xd9\xff\xdb\0\x03q\xff\xda\0\x02scan\xff\0more";
        assert!(seems_cut(Media::Image, start) && seems_cut(Media::Image, &start[..12]));
        assert!(!seems_cut(Media::Image, &[start, &b"\xff\xd9"[..]].concat()));
    }
}
