//! Reads where a fragmented track's samples lie, and when they play.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use super::boxes::{self, Fields, Tag};
use super::{DAMAGED, Fault};

/// Real `moov` and `moof` boxes have a few kilobytes.
const MAX_HEADER_BYTES: u64 = 16 << 20;
/// More than a day at 60 frames a second. It bounds the memory that a damaged count can claim.
const MAX_SAMPLES: usize = 6_000_000;
/// No real time comes near this, and sums of smaller ones cannot overflow.
const MAX_TIME: u64 = 1 << 52;
const NOT_A_KEY_FRAME: u32 = 1 << 16;

/// Samples that follow each other in the input and span at most a second.
pub struct Chunk {
    pub offset: u64,
    pub bytes: u64,
    pub samples: u32,
    pub description: u32,
    /// When its first sample is decoded.
    pub time: u64,
}

/// A value for each sample, stored as pairs of a count and a value.
#[derive(Default)]
pub struct Runs(pub Vec<[u32; 2]>);

impl Runs {
    fn push(&mut self, value: u32) {
        match self.0.last_mut() {
            Some([count, last]) if *last == value => *count += 1,
            _ => self.0.push([1, value]),
        }
    }

    fn pop(&mut self) -> Option<u32> {
        let [count, value] = self.0.pop()?;
        self.0.extend((count > 1).then_some([count - 1, value]));
        Some(value)
    }
}

/// Times are in units of `timescale`, and count from the first sample's decoding.
#[derive(Default)]
pub struct Track {
    pub timescale: u32,
    /// The end of `tkhd`, from the layer to the picture's size.
    pub presentation: Vec<u8>,
    pub language: u32,
    pub handler: Vec<u8>,
    /// The boxes of `minf` other than the sample tables.
    pub media_headers: Vec<(Tag, Vec<u8>)>,
    pub descriptions: Vec<u8>,

    /// Seconds of the source's timeline that pass before this track plays.
    pub delay: f64,
    /// The time at which playing starts. Earlier samples only prime the decoder.
    pub start: u64,
    /// When the last sample stops showing.
    pub end: u64,
    pub duration: u64,

    pub sizes: Vec<u32>,
    pub durations: Runs,
    /// How much later than its decoding each sample shows, as the bits of an `i32`.
    pub shifts: Runs,
    /// Sample numbers, from 1.
    pub key_frames: Vec<u32>,
    pub chunks: Vec<Chunk>,

    defaults: Defaults,
    /// The source's time of the first sample.
    origin: Option<u64>,
    first_shown: Option<u64>,
}

#[derive(Clone, Copy, Default)]
struct Defaults {
    description: u32,
    duration: u32,
    size: u32,
    flags: u32,
}

impl Track {
    pub fn read(mut file: &File) -> Result<Self, Fault> {
        let length = file.metadata()?.len();
        let mut read = |offset: u64, count: u64| {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(offset))?;
            file.take(count).read_to_end(&mut bytes).map(|_| bytes)
        };
        let (mut track, mut offset) = (Self::default(), 0);
        while offset < length {
            let (tag, header, size) = boxes::header(&read(offset, 16)?, length - offset)?;
            match &tag {
                b"moov" | b"moof" if size > MAX_HEADER_BYTES => return Err(DAMAGED),
                b"moov" => track.read_movie(Fields(&read(offset + header, size - header)?))?,
                b"moof" => track.read_fragment(Fields(&read(offset + header, size - header)?), offset)?,
                _ => {}
            }
            offset += size;
        }
        let origin =
            track.origin.filter(|_| track.timescale > 0 && !track.sizes.is_empty()).ok_or(DAMAGED)?;
        let first_shown = origin.saturating_add(track.first_shown.unwrap_or_default());
        track.delay += first_shown.saturating_sub(track.start) as f64 / f64::from(track.timescale);
        track.start = track.start.max(first_shown) - origin;
        Ok(track)
    }

    fn read_movie(&mut self, movie: Fields) -> Result<(), Fault> {
        let [trak] = movie.all(b"trak")?[..] else {
            return Err(Fault::Unsupported("a file holds several tracks"));
        };
        let tables = trak.find(&[b"mdia", b"minf", b"stbl"])?;
        let has_own_samples = tables.find(&[b"stts"])?.u64()? != 0;
        let defaults = movie.find(&[b"mvex", b"trex"]).ok().filter(|_| !has_own_samples);
        let mut trex = defaults.ok_or(Fault::Unsupported("a track is not a fragmented MP4"))?;
        trex.take::<8>()?;
        self.defaults = Defaults {
            description: trex.u32()?,
            duration: trex.u32()?,
            size: trex.u32()?,
            flags: trex.u32()?,
        };

        self.descriptions = tables.find(&[b"stsd"])?.0.into();
        if matches!(self.descriptions.get(12..16), Some(b"encv" | b"enca")) {
            return Err(Fault::Unsupported("a track is encrypted"));
        }
        self.presentation = trak.find(&[b"tkhd"])?.0.last_chunk::<52>().ok_or(DAMAGED)?.into();
        let mdhd = trak.find(&[b"mdia", b"mdhd"])?;
        self.timescale = timescale(mdhd)?;
        self.language = u32::from_be_bytes(*mdhd.0.last_chunk().ok_or(DAMAGED)?);
        self.handler = trak.find(&[b"mdia", b"hdlr"])?.0.into();
        let headers =
            trak.find(&[b"mdia", b"minf"])?.children()?.into_iter().filter(|(tag, _)| tag != b"stbl");
        self.media_headers = headers.map(|(tag, body)| (tag, body.0.into())).collect();
        match trak.find(&[b"edts", b"elst"]) {
            Ok(edits) => self.read_edits(edits, timescale(movie.find(&[b"mvhd"])?)?),
            Err(_) => Ok(()),
        }
    }

    /// An edit list keeps picture and sound in step: perhaps a pause, then the place to start from.
    fn read_edits(&mut self, mut edits: Fields, movie_timescale: u32) -> Result<(), Fault> {
        let (wide, _) = edits.version()?;
        let pause = if wide { u64::MAX } else { u32::MAX.into() };
        for left in (0..edits.u32()?).rev() {
            let (duration, start, _rate) = (edits.time(wide)?, edits.time(wide)?, edits.u32()?);
            match start {
                _ if start == pause => self.delay += duration as f64 / f64::from(movie_timescale),
                ..MAX_TIME if left == 0 => self.start = start,
                _ => return Err(Fault::Unsupported("a track is cut by an edit list")),
            }
        }
        Ok(())
    }

    fn read_fragment(&mut self, fragment: Fields, offset: u64) -> Result<(), Fault> {
        for traf in fragment.all(b"traf")? {
            let mut tfhd = traf.find(&[b"tfhd"])?;
            let ((_, flags), _track) = (tfhd.version()?, tfhd.u32()?);
            let base = if flags & 0x1 != 0 { tfhd.u64()? } else { offset };
            let defaults = Defaults {
                description: tfhd.optional(flags, 0x2)?.unwrap_or(self.defaults.description),
                duration: tfhd.optional(flags, 0x8)?.unwrap_or(self.defaults.duration),
                size: tfhd.optional(flags, 0x10)?.unwrap_or(self.defaults.size),
                flags: tfhd.optional(flags, 0x20)?.unwrap_or(self.defaults.flags),
            };
            if let Ok(mut tfdt) = traf.find(&[b"tfdt"]) {
                let (wide, _) = tfdt.version()?;
                self.continue_at(tfdt.time(wide)?)?;
            }
            self.origin.get_or_insert(0);
            let mut position = base;
            for run in traf.all(b"trun")? {
                position = self.read_run(run, defaults, base, position)?;
            }
        }
        Ok(())
    }

    /// A plain MP4 has no gaps, so the sample before a gap or an overlap makes up for it.
    fn continue_at(&mut self, time: u64) -> Result<(), Fault> {
        let origin = *self.origin.get_or_insert(time);
        let time = time.checked_sub(origin).filter(|_| time < MAX_TIME).ok_or(DAMAGED)?;
        if let Some(last) = self.durations.pop() {
            let stretched = time.checked_sub(self.duration - u64::from(last)).ok_or(DAMAGED)?;
            self.durations.push(stretched.try_into().map_err(|_| DAMAGED)?);
            self.duration = time;
        }
        Ok(())
    }

    /// Adds the samples of a `trun`, and returns where their data ends.
    fn read_run(
        &mut self,
        mut run: Fields,
        defaults: Defaults,
        base: u64,
        position: u64,
    ) -> Result<u64, Fault> {
        let ((_, flags), count) = (run.version()?, run.u32()?);
        let mut position = match run.optional(flags, 0x1)? {
            Some(offset) => base.checked_add_signed((offset as i32).into()).ok_or(DAMAGED)?,
            None => position,
        };
        let mut first_flags = run.optional(flags, 0x4)?;
        if self.sizes.len() + count as usize > MAX_SAMPLES || position > u64::MAX / 4 {
            return Err(DAMAGED);
        }
        for _ in 0..count {
            let duration = run.optional(flags, 0x100)?.unwrap_or(defaults.duration);
            let size = run.optional(flags, 0x200)?.unwrap_or(defaults.size);
            let sample_flags = run.optional(flags, 0x400)?.or(first_flags.take()).unwrap_or(defaults.flags);
            let shift = run.optional(flags, 0x800)?.unwrap_or(0);
            self.place(position, size, defaults.description);
            self.sizes.push(size);
            self.durations.push(duration);
            self.shifts.push(shift);
            self.key_frames.extend((sample_flags & NOT_A_KEY_FRAME == 0).then_some(self.sizes.len() as u32));
            let shown = self.duration.saturating_add_signed((shift as i32).into());
            self.first_shown = Some(self.first_shown.unwrap_or(shown).min(shown));
            self.duration += u64::from(duration);
            self.end = self.end.max(shown + u64::from(duration));
            position += u64::from(size);
        }
        Ok(position)
    }

    fn place(&mut self, offset: u64, size: u32, description: u32) {
        let (time, bytes) = (self.duration, u64::from(size));
        match self.chunks.last_mut() {
            Some(chunk)
                if chunk.offset + chunk.bytes == offset
                    && chunk.description == description
                    && time < chunk.time + u64::from(self.timescale) =>
            {
                chunk.bytes += bytes;
                chunk.samples += 1;
            }
            _ => self.chunks.push(Chunk { offset, bytes, samples: 1, description, time }),
        }
    }
}

/// The units a second of an `mvhd` or `mdhd`.
fn timescale(mut header: Fields) -> Result<u32, Fault> {
    let (wide, _) = header.version()?;
    let (_created, _modified) = (header.time(wide)?, header.time(wide)?);
    Some(header.u32()?).filter(|scale| *scale > 0).ok_or(DAMAGED)
}
