//! One column of a batch as text that has not been copied or parsed yet.

use super::cache::{ask_for, asking_ahead};
use arrow_array::{Array, ArrayRef, LargeStringArray, UInt32Array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use std::ops::Range;
use std::sync::Arc;

/// How many bytes are copied at once. A copy of a fixed size needs no call and no loop.
pub const STRIDE: usize = 32;

/// Where a cell's text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The offset of its first byte.
    pub start: u32,
    /// The offset after its last.
    pub end: u32,
}

impl Extent {
    /// That of a missing value. It is empty, and outside any text.
    pub const MISSING: Self = Self { start: u32::MAX, end: u32::MAX };

    /// The bytes from `start` up to `end`.
    #[inline(always)]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// How many bytes it has.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.end.wrapping_sub(self.start) as usize
    }

    /// Its part of `text`, unless it is missing.
    #[inline(always)]
    pub fn of(self, text: &[u8]) -> Option<&[u8]> {
        text.get(self.start as usize..self.end as usize)
    }

    /// Copies its part of `text` to the front of `out`, and may spoil [`STRIDE`] bytes more.
    #[inline(always)]
    pub fn copy(self, text: &[u8], out: &mut [u8]) {
        let start = self.start as usize;
        match text.get(start..start + STRIDE) {
            Some(stride) if self.size() <= STRIDE => out[..STRIDE].copy_from_slice(stride),
            _ => out[..self.size()].copy_from_slice(self.of(text).unwrap_or_default()),
        }
    }
}

/// Cells of UTF-8, without their quotes and padding.
#[derive(Clone, Copy)]
pub struct CellTexts<'a> {
    /// Text that has them all, and perhaps much else.
    pub text: &'a [u8],
    /// Where each is.
    pub extents: &'a [Extent],
}

impl<'a> CellTexts<'a> {
    /// Each cell's text, or `None` for a missing value.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Option<&'a [u8]>> {
        self.extents.iter().map(|extent| extent.of(self.text))
    }

    /// Which of them have a value, unless all do.
    pub fn nulls(self) -> Option<NullBuffer> {
        let is_there = |extent: &Extent| extent.start != u32::MAX;
        let all = self.extents.iter().fold(true, |all, extent| all & is_there(extent));
        (!all).then(|| self.extents.iter().map(is_there).collect())
    }

    /// Copies them into an array.
    pub fn to_array(self) -> ArrayRef {
        let size: usize = self.extents.iter().map(|extent| extent.size()).sum();
        let (mut bytes, mut end) = (vec![0; size + STRIDE], 0);
        let mut offsets = vec![0; self.extents.len() + 1];
        let extents = asking_ahead(self.text, self.extents, |extent| {
            ask_for(self.text, extent.start as usize);
            ask_for(self.text, (extent.start as usize).wrapping_add(STRIDE - 1));
        });
        for (extent, offset) in extents.zip(&mut offsets[1..]) {
            extent.copy(self.text, &mut bytes[end..]);
            end += extent.size();
            *offset = end as i64;
        }
        bytes.truncate(size);
        let offsets = OffsetBuffer::new(offsets.into());
        Arc::new(LargeStringArray::new(offsets, bytes.into(), self.nulls()))
    }
}

/// Lists the cells of an array of less than 4 GiB, and returns the text that they are in.
pub fn list_strings<'a>(array: &'a LargeStringArray, extents: &mut Vec<Extent>) -> &'a [u8] {
    let offsets = array.value_offsets();
    let (first, last) = (offsets[0], offsets[array.len()]);
    let extent = |pair: &[i64]| Extent::new((pair[0] - first) as usize, (pair[1] - first) as usize);
    extents.clear();
    extents.extend(offsets.windows(2).map(extent));
    if let Some(nulls) = array.nulls() {
        for (extent, _) in extents.iter_mut().zip(nulls).filter(|(_, is_there)| !is_there) {
            *extent = Extent::MISSING;
        }
    }
    &array.value_data()[first as usize..last as usize]
}

/// The cells at these positions of an array of less than 4 GiB. Arrow's own `take` calls `memcpy`
/// for each.
pub fn take_strings(array: &LargeStringArray, rows: &UInt32Array) -> ArrayRef {
    let offsets = array.value_offsets();
    let extent = |row: usize| Extent::new(offsets[row] as usize, offsets[row + 1] as usize);
    let wanted = asking_ahead(offsets, rows.values(), |&row| ask_for(offsets, row as usize));
    let wanted = wanted.map(|&row| row as usize);
    let extents: Vec<_> = if array.null_count() + rows.null_count() == 0 {
        wanted.map(extent).collect()
    } else {
        let has_value = |at, row| rows.is_valid(at) && array.is_valid(row);
        let cell = |(at, row)| if has_value(at, row) { extent(row) } else { Extent::MISSING };
        wanted.enumerate().map(cell).collect()
    };
    // Of a few short values, most would be too near the end to be copied in one stride.
    let text = array.value_data();
    let padded = (text.len() < extents.len()).then(|| [text, &[0; STRIDE]].concat());
    CellTexts { text: padded.as_deref().unwrap_or(text), extents: &extents }.to_array()
}

/// Text without the spaces, tabs and no-break spaces around it.
#[inline]
pub fn trim(text: &[u8]) -> &[u8] {
    &text[trimmed(text)]
}

/// Which of its bytes [`trim`] keeps.
#[inline]
pub fn trimmed(mut text: &[u8]) -> Range<usize> {
    let size = text.len();
    while let [b' ' | b'\t', rest @ ..] | [0xC2, 0xA0, rest @ ..] = text {
        text = rest;
    }
    let start = size - text.len();
    while let [rest @ .., b' ' | b'\t'] | [rest @ .., 0xC2, 0xA0] = text {
        text = rest;
    }
    start..start + text.len()
}
