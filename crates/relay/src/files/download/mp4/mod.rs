//! Repacks fragmented MP4 tracks as one ordinary MP4, without touching a sample.
//!
//! The first pass reads only the fragments' headers and builds the sample tables. The second writes
//! those tables and then copies the samples, so the output streams and can play before it has loaded.
//! The boxes are those of ISO/IEC 14496-12. Codec descriptions are copied unread, so any codec works.

mod boxes;
mod movie;
#[cfg(test)]
pub mod tests;
mod track;

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use self::track::Track;

#[derive(Debug)]
pub enum Fault {
    /// Why the input cannot be repacked, as a clause.
    Unsupported(&'static str),
    Io(io::Error),
}

const DAMAGED: Fault = Fault::Unsupported("a track is damaged");

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

pub fn mux(inputs: &[&File], output: &mut impl Write, is_cancelled: &dyn Fn() -> bool) -> Result<(), Fault> {
    let tracks = inputs.iter().map(|file| Track::read(file)).collect::<Result<Vec<_>, _>>()?;
    let mut order: Vec<(usize, &track::Chunk)> = (tracks.iter().enumerate())
        .flat_map(|(index, track)| track.chunks.iter().map(move |chunk| (index, chunk)))
        .collect();
    // Picture and sound of the same moment lie side by side.
    order.sort_by_key(|(index, chunk)| chunk.time / u64::from(tracks[*index].timescale));

    let mut offsets = vec![Vec::new(); tracks.len()];
    let mut data_bytes = 0;
    for (index, chunk) in &order {
        offsets[*index].push(data_bytes);
        data_bytes += chunk.bytes;
    }
    let mut output = BufWriter::with_capacity(256 << 10, output);
    output.write_all(&movie::header(&tracks, &offsets, data_bytes))?;
    for (index, chunk) in order {
        if is_cancelled() {
            return Err(io::Error::from(io::ErrorKind::Interrupted).into());
        }
        let mut input = inputs[index];
        input.seek(SeekFrom::Start(chunk.offset))?;
        if io::copy(&mut input.take(chunk.bytes), &mut output)? != chunk.bytes {
            return Err(DAMAGED);
        }
    }
    Ok(output.flush()?)
}
