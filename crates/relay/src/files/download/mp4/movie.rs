//! Writes everything that comes before the samples.

use super::boxes::{Tag, wide, words, write};
use super::track::Track;

/// The movie's units a second.
const TIMESCALE: u32 = 90_000;
/// The first word of a full box with 64-bit times or signed shifts.
const VERSION_1: u32 = 1 << 24;
/// 1.0 as a 16.16 fixed-point number.
const ONE: u32 = 1 << 16;
const IDENTITY_MATRIX: [u32; 9] = [ONE, 0, 0, 0, ONE, 0, 0, 0, 1 << 30];
const ENABLED_IN_MOVIE: u32 = 3;

/// `offsets` gives, for each track, where its chunks lie among the `data_bytes` that follow the header.
pub fn header(tracks: &[Track], offsets: &[Vec<u64>], data_bytes: u64) -> Vec<u8> {
    // Offsets have a fixed width, so a draft shows where the data will start.
    let data_start = header_before(tracks, offsets, data_bytes, 0).len() as u64;
    header_before(tracks, offsets, data_bytes, data_start)
}

fn header_before(tracks: &[Track], offsets: &[Vec<u64>], data_bytes: u64, data_start: u64) -> Vec<u8> {
    let earliest = tracks.iter().map(|track| track.delay).fold(f64::INFINITY, f64::min);
    let spans: Vec<Span> = tracks.iter().map(|track| Span::of(track, earliest)).collect();
    let mut out = Vec::new();
    write(&mut out, b"ftyp", |out| out.extend(b"isom\0\0\x02\0isomiso2mp41"));
    write(&mut out, b"moov", |out| {
        write(out, b"mvhd", |out| {
            words(out, [VERSION_1, 0, 0, 0, 0, TIMESCALE]);
            words(out, wide(spans.iter().map(Span::total).max().unwrap_or_default()));
            let (rate, volume) = (ONE, 1 << 24);
            words(out, [rate, volume, 0, 0].into_iter().chain(IDENTITY_MATRIX));
            words(out, [0, 0, 0, 0, 0, 0, tracks.len() as u32 + 1]);
        });
        for (index, track) in tracks.iter().enumerate() {
            let offsets: Vec<u64> = offsets[index].iter().map(|offset| data_start + offset).collect();
            write(out, b"trak", |out| write_track(out, index as u32 + 1, track, &spans[index], &offsets));
        }
    });
    words(&mut out, [1, u32::from_be_bytes(*b"mdat")].into_iter().chain(wide(16 + data_bytes)));
    out
}

/// A track's place in the movie, in the movie's units.
struct Span {
    pause: u64,
    playing: u64,
}

impl Span {
    fn of(track: &Track, earliest: f64) -> Self {
        let seconds = track.end.saturating_sub(track.start) as f64 / f64::from(track.timescale);
        let units = |seconds: f64| (seconds * f64::from(TIMESCALE)).round() as u64;
        Self { pause: units(track.delay - earliest), playing: units(seconds) }
    }

    fn total(&self) -> u64 {
        self.pause.saturating_add(self.playing)
    }
}

fn write_track(out: &mut Vec<u8>, id: u32, track: &Track, span: &Span, offsets: &[u64]) {
    write(out, b"tkhd", |out| {
        words(out, [VERSION_1 | ENABLED_IN_MOVIE, 0, 0, 0, 0, id, 0]);
        words(out, wide(span.total()).into_iter().chain([0, 0]));
        out.extend(&track.presentation);
    });
    let edit = |duration, start| {
        let ([a, b], [c, d]) = (wide(duration), wide(start));
        [a, b, c, d, ONE]
    };
    let pause = (span.pause > 0).then(|| edit(span.pause, u64::MAX));
    let edits: Vec<_> = pause.into_iter().chain([edit(span.playing, track.start)]).collect();
    write(out, b"edts", |out| table(out, b"elst", VERSION_1, &edits));
    write(out, b"mdia", |out| {
        write(out, b"mdhd", |out| {
            words(out, [VERSION_1, 0, 0, 0, 0, track.timescale]);
            words(out, wide(track.duration).into_iter().chain([track.language]));
        });
        write(out, b"hdlr", |out| out.extend(&track.handler));
        write(out, b"minf", |out| {
            for (tag, body) in &track.media_headers {
                write(out, tag, |out| out.extend(body));
            }
            write(out, b"stbl", |out| write_tables(out, track, offsets));
        });
    });
}

fn write_tables(out: &mut Vec<u8>, track: &Track, offsets: &[u64]) {
    write(out, b"stsd", |out| out.extend(&track.descriptions));
    table(out, b"stts", 0, &track.durations.0);
    let shifts = || track.shifts.0.iter().map(|[_, shift]| *shift as i32);
    if shifts().any(|shift| shift != 0) {
        let version = if shifts().any(i32::is_negative) { VERSION_1 } else { 0 };
        table(out, b"ctts", version, &track.shifts.0);
    }
    if track.key_frames.len() < track.sizes.len() {
        table(out, b"stss", 0, track.key_frames.as_chunks::<1>().0);
    }
    let numbered = track.chunks.iter().zip(1..);
    let mut layouts: Vec<_> =
        numbered.map(|(chunk, number)| [number, chunk.samples, chunk.description]).collect();
    layouts.dedup_by_key(|[_, samples, description]| (*samples, *description));
    table(out, b"stsc", 0, &layouts);
    write(out, b"stsz", |out| {
        words(out, [0, 0, track.sizes.len() as u32].into_iter().chain(track.sizes.iter().copied()));
    });
    table(out, b"co64", 0, &offsets.iter().copied().map(wide).collect::<Vec<_>>());
}

/// A full box that holds a count and that many rows.
fn table<const N: usize>(out: &mut Vec<u8>, tag: &Tag, version: u32, rows: &[[u32; N]]) {
    write(out, tag, |out| {
        words(out, [version, rows.len() as u32]);
        words(out, rows.as_flattened().iter().copied());
    });
}
