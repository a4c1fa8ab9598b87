//! Reading and writing the boxes that an MP4 consists of.

use super::{DAMAGED, Fault};

pub type Tag = [u8; 4];

/// A box's tag, the length of its header and its whole length. `available` is the room that it may fill.
pub fn header(bytes: &[u8], available: u64) -> Result<(Tag, u64, u64), Fault> {
    let mut fields = Fields(bytes);
    let (size, tag) = (fields.u32()?, fields.take()?);
    let (header, size) = match size {
        0 => (8, available),
        1 => (16, fields.u64()?),
        size => (8, size.into()),
    };
    if (header..=available).contains(&size) { Ok((tag, header, size)) } else { Err(DAMAGED) }
}

/// The unread rest of a box's body.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (head, rest) = self.0.split_first_chunk().ok_or(DAMAGED)?;
        self.0 = rest;
        Ok(*head)
    }

    pub fn u32(&mut self) -> Result<u32, Fault> {
        self.take().map(u32::from_be_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, Fault> {
        self.take().map(u64::from_be_bytes)
    }

    /// A field that is present only when its bit is set in `flags`.
    pub fn optional(&mut self, flags: u32, bit: u32) -> Result<Option<u32>, Fault> {
        (flags & bit != 0).then(|| self.u32()).transpose()
    }

    /// The version and flags that a full box starts with. Version 1 means 64-bit times.
    pub fn version(&mut self) -> Result<(bool, u32), Fault> {
        self.u32().map(|word| (word >> 24 == 1, word & 0xff_ffff))
    }

    pub fn time(&mut self, wide: bool) -> Result<u64, Fault> {
        if wide { self.u64() } else { self.u32().map(u64::from) }
    }

    pub fn children(mut self) -> Result<Vec<(Tag, Fields<'a>)>, Fault> {
        let mut children = Vec::new();
        while !self.0.is_empty() {
            let (tag, header, size) = header(self.0, self.0.len() as u64)?;
            children.push((tag, Fields(&self.0[header as usize..size as usize])));
            self.0 = &self.0[size as usize..];
        }
        Ok(children)
    }

    pub fn all(self, wanted: &Tag) -> Result<Vec<Fields<'a>>, Fault> {
        Ok(self.children()?.into_iter().filter(|(tag, _)| tag == wanted).map(|(_, body)| body).collect())
    }

    /// The first box at the end of `path`.
    pub fn find(self, path: &[&Tag]) -> Result<Fields<'a>, Fault> {
        path.iter().try_fold(self, |parent, tag| parent.all(tag)?.first().copied().ok_or(DAMAGED))
    }
}

/// Appends a box, whose body `fill` appends.
pub fn write(out: &mut Vec<u8>, tag: &Tag, fill: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.extend([0; 4].iter().chain(tag));
    fill(out);
    let size = (out.len() - start) as u32;
    out[start..start + 4].copy_from_slice(&size.to_be_bytes());
}

pub fn words(out: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
    out.extend(words.into_iter().flat_map(u32::to_be_bytes));
}

/// A 64-bit field as two words.
pub fn wide(value: u64) -> [u32; 2] {
    [(value >> 32) as u32, value as u32]
}
