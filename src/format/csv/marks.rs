//! CSV's syntax: finding where each cell ends.
//!
//! This follows RFC 4180, with what spreadsheets and people add: any line ending, spaces around a
//! quoted cell, and a quote in the middle of an unquoted one, which is a plain character.
//!
//! `simd-csv` 0.14 takes 13.5 ns to cut a record of three columns, where this reader takes 8.8, and
//! 49 ns against 39 for TPC-H's `lineitem`, with the file in cache and no cell parsed.
//!
//! A *mark* is the offset after a separator or a line break that is outside quotes. The `\r` of
//! `\r\n` is left at the end of its cell.

use crate::table::cells::trim;
use fearless_simd::{Level, dispatch, i8x64, mask8x64, prelude::*, u8x64};

/// The bytes that give a file its structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syntax {
    pub separator: u8,
    pub has_quotes: bool,
}

impl Syntax {
    /// That in which each line is one cell. UTF-8 never has this byte.
    pub const LINES: Self = Self { separator: 0xFE, has_quotes: false };
}

/// Text that cannot be read as CSV, with the offset of the quote to blame.
#[derive(Clone, Copy, Debug)]
pub enum Malformed {
    UnclosedQuote(usize),
    TextAfterQuote(usize),
}

/// What was found in some text.
#[derive(Clone, Copy, Default)]
pub struct Marked {
    /// How many marks.
    pub marks: usize,
    /// How many of them end a row.
    pub rows: usize,
    /// Whether every byte is known to be ASCII, and none zero.
    pub is_ascii: bool,
    /// Whether no cell can have padding or quotes, as no byte could be part of either.
    pub is_bare: bool,
    /// Whether a quoted cell may have a quote in it.
    pub has_inner_quote: bool,
    /// Whether a quoted cell may have a line break in it.
    pub has_inner_break: bool,
    /// What stopped the marking.
    pub fault: Option<Malformed>,
}

/// Writes the marks of text that starts a row and ends a line. `marks` needs room for one per byte
/// and 64 more.
pub fn mark(text: &[u8], syntax: Syntax, marks: &mut [u32]) -> Marked {
    let quick = dispatch!(Level::new(), simd => by_chunks(simd, text, syntax, marks));
    // A quote that is open at the end spoils no row before it.
    quick.filter(|marked| marked.rows > 0).unwrap_or_else(|| by_bytes(text, syntax, marks))
}

/// Marks 64 bytes at a time. A byte is inside quotes if an odd number of them come before it. That
/// holds only while every quote opens a cell, closes one or is doubled: if not, there is no answer.
#[inline(always)]
fn by_chunks<S: Simd>(simd: S, text: &[u8], syntax: Syntax, marks: &mut [u32]) -> Option<Marked> {
    let (chunks, rest) = text.as_chunks::<64>();
    let mut last = [0xFF; 64];
    last[..rest.len()].copy_from_slice(rest);
    let may_quote = if syntax.has_quotes { u64::MAX } else { 0 };
    // What each chunk needs to know about the last byte of the one before.
    let (mut was_inside, mut was_edge, mut was_close, mut was_return) = (0, 1, 0, 0);
    let (mut count, mut rows, mut letters, mut firm) = (0, 0, 0, 0);
    let (mut needs_care, mut faults, mut inner_quotes, mut inner_breaks) = (0, 0, 0, 0);
    for number in 0..=chunks.len() {
        let chunk = u8x64::from_slice(simd, chunks.get(number).unwrap_or(&last));
        let (mut breaks, returns) = (bits(chunk, b'\n'), bits(chunk, b'\r'));
        let (mut ends, quotes) =
            (breaks | bits(chunk, syntax.separator), bits(chunk, b'"') & may_quote);
        let edges = quotes | ends | returns;
        firm += (chunk.bitcast::<i8x64<S>>().simd_gt(b'"' as i8).to_bitmask() | ends).count_ones()
            as usize;
        needs_care |= quotes | returns;
        if needs_care != 0 {
            let inside = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ odd << shift)
                ^ was_inside;
            let (opens, closes) = (quotes & inside, quotes & !inside);
            let after_close = closes << 1 | was_close;
            faults |= opens & !(edges << 1 | was_edge) | after_close & !edges;
            faults |= (returns << 1 | was_return) & !breaks;
            (inner_quotes, inner_breaks) =
                (inner_quotes | after_close & opens, inner_breaks | breaks & inside);
            (was_inside, was_close, was_return) =
                ((inside as i64 >> 63) as u64, closes >> 63, returns >> 63);
            (ends, breaks) = (ends & !inside, breaks & !inside);
        }
        was_edge = edges >> 63;
        letters += chunk.bitcast::<i8x64<S>>().simd_gt(0).to_bitmask().count_ones() as usize;
        rows += breaks.count_ones() as usize;
        count += list(simd, ends, 64 * number as u32, &mut marks[count..]);
    }
    (faults == 0).then_some(Marked {
        marks: count,
        rows,
        is_ascii: letters == text.len(),
        is_bare: firm == text.len(),
        has_inner_quote: inner_quotes != 0,
        has_inner_break: inner_breaks != 0,
        fault: None,
    })
}

/// A bit for each byte that is `byte`.
#[inline(always)]
fn bits<S: Simd>(chunk: u8x64<S>, byte: u8) -> u64 {
    chunk.simd_eq(byte).to_bitmask()
}

/// Lists the offset after each set bit, and returns how many there are. It writes sixteen at a
/// time, needed or not, because a branch for each would be mispredicted.
#[inline(always)]
fn list<S: Simd>(simd: S, bits: u64, offset: u32, marks: &mut [u32]) -> usize {
    let every = u8x64::from_fn(simd, |at| at as u8 + 1);
    let (places, count) =
        (every.compress(mask8x64::from_bitmask(simd, bits)), bits.count_ones() as usize);
    let ((first, second), (third, fourth)) = (places.widen().0.widen(), places.widen().1.widen());
    (first + offset).store_slice(&mut marks[..16]);
    if count > 16 {
        (second + offset).store_slice(&mut marks[16..32]);
        (third + offset).store_slice(&mut marks[32..48]);
        (fourth + offset).store_slice(&mut marks[48..64]);
    }
    count
}

/// Marks any text.
fn by_bytes(text: &[u8], syntax: Syntax, marks: &mut [u32]) -> Marked {
    let mut marked = Marked { has_inner_quote: true, has_inner_break: true, ..Marked::default() };
    let (mut at, mut cell_start) = (0, 0);
    while let Some(&byte) = text.get(at) {
        at += 1;
        let ends_row = byte == b'\n' || (byte == b'\r' && text.get(at) != Some(&b'\n'));
        if ends_row || byte == syntax.separator {
            (marks[marked.marks], cell_start) = (at as u32, at);
            marked.marks += 1;
            marked.rows += usize::from(ends_row);
        } else if byte == b'"' && syntax.has_quotes && trim(&text[cell_start..at - 1]).is_empty() {
            match pass_quoted(text, at - 1, syntax.separator) {
                Ok(after) => at = after,
                Err(fault) => return Marked { fault: Some(fault), ..marked },
            }
        }
    }
    marked
}

/// The offset after the quote that closes the one at `open`.
fn pass_quoted(text: &[u8], open: usize, separator: u8) -> Result<usize, Malformed> {
    let mut at = open + 1;
    loop {
        at += 1 + memchr::memchr(b'"', &text[at..]).ok_or(Malformed::UnclosedQuote(open))?;
        if text.get(at) != Some(&b'"') {
            let mut rest =
                text[at..].split(|&byte| byte == separator || byte == b'\n' || byte == b'\r');
            let is_closed = rest.next().is_none_or(|rest| trim(rest).is_empty());
            return if is_closed { Ok(at) } else { Err(Malformed::TextAfterQuote(at - 1)) };
        }
        at += 1;
    }
}
