//! A window that slides over a file, and has some whole rows in it at a time.

use super::marks::{Malformed, Marked, Syntax, mark};
use crate::format::text_source::{TextSource, not_text};
use crate::limits;
use crate::table::cells::{Extent, STRIDE, trimmed};
use crate::table::{BATCH_RECORDS, DataError};
use encoding_rs::Encoding;
use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;

/// The least and the most bytes that are read at once, unless one row needs more.
const SIZES: Range<usize> = 32 << 10..256 << 10;

pub struct RowWindow<'s> {
    source: &'s TextSource,
    file: Option<File>,
    syntax: Syntax,
    /// Where `text` starts in the source.
    offset: u64,
    /// What is still to be read.
    pub rest: Range<u64>,
    /// How much to read next.
    size: usize,
    /// The rows' text, and then room for cells that had quotes to take out.
    text: Vec<u8>,
    /// 0, and then the rows' marks. The cell at a mark runs up to the next.
    marks: Vec<u32>,
    pub marked: Marked,
    pub rows: Vec<MarkedRow>,
}

/// Which marks start a row's cells.
#[derive(Clone, Copy)]
pub struct MarkedRow {
    first: u32,
    width: u32,
}

impl MarkedRow {
    #[inline(always)]
    pub fn width(self) -> usize {
        self.width as usize
    }
}

impl<'s> RowWindow<'s> {
    /// Starts before a range that begins with a row.
    pub fn new(source: &'s TextSource, range: Range<u64>, syntax: Syntax) -> Self {
        let (text, marks, rows, marked) = Default::default();
        Self {
            source,
            file: None,
            syntax,
            offset: range.start,
            rest: range,
            size: SIZES.start,
            text,
            marks,
            marked,
            rows,
        }
    }

    /// Moves on to the next rows, if any are left. A fault waits until the rows before it are passed.
    pub fn slide(&mut self) -> Result<bool, DataError> {
        self.offset = self.rest.start;
        self.rows.clear();
        while !self.rest.is_empty() {
            let size = self.size.min((self.rest.end - self.offset) as usize);
            let is_last = self.offset + size as u64 == self.rest.end;
            let not_text = self.read_and_mark(size, is_last)?;
            if let Some(&last) = self.rows.last() {
                let used = self.span(last).end - self.offset;
                self.rest.start = self.rest.end.min(self.offset + used);
                self.size =
                    (used as usize * BATCH_RECORDS / self.rows.len()).clamp(SIZES.start, SIZES.end);
                return Ok(true);
            }
            let can_grow = !is_last && (size as u64) < limits::RECORD_BYTES;
            let quotes = "put the whole cell in quotes, and write each quote inside it twice; or if \
                          quotes are ordinary letters in this file, set `quote = false`";
            let (at, error) = match (self.marked.fault, not_text) {
                (Some(Malformed::TextAfterQuote(at)), _) => {
                    (at, DataError::new("text follows a cell's closing quote").with_help(quotes))
                }
                (_, Some(fault)) => fault,
                _ if can_grow => {
                    self.size = (4 * size).min(limits::RECORD_BYTES as usize);
                    continue;
                }
                (Some(Malformed::UnclosedQuote(at)), _) => {
                    (at, DataError::new("this quote is never closed").with_help(quotes))
                }
                (None, None) => (
                    0,
                    DataError::new(format!(
                        "this record is over {} MiB",
                        limits::RECORD_BYTES >> 20
                    )),
                ),
            };
            let at = self.offset + at as u64;
            return Err(error.at(self.source.locate(at..at + 1)));
        }
        Ok(false)
    }

    /// Finds the rows in the next `size` bytes, up to any byte that is not text, which it returns.
    fn read_and_mark(
        &mut self,
        size: usize,
        is_last: bool,
    ) -> Result<Option<(usize, DataError)>, DataError> {
        if self.text.len() < size + STRIDE {
            self.text = vec![0; size + STRIDE];
            self.marks = vec![0; size + 128];
        }
        self.source.fill(self.offset, &mut self.text[..size], &mut self.file)?;
        self.text[size] = b'\n';
        let whole_lines = |text: &[u8]| memchr::memrchr2(b'\n', b'\r', text).map_or(0, |at| at + 1);
        let end = match self.text[size - 1] {
            b'\n' => size,
            _ if is_last => size + 1,
            // A last `\r` may be half of a line break.
            _ => whole_lines(&self.text[..size - 1]),
        };
        self.marked = mark(&self.text[..end], self.syntax, &mut self.marks[1..]);
        let mut valid = end;
        if !self.marked.is_ascii {
            valid = Encoding::utf8_valid_up_to(&self.text[..end]);
            valid = memchr::memchr(0, &self.text[..valid]).unwrap_or(valid);
        }
        let fault = (valid < end).then(|| {
            let end = whole_lines(&self.text[..valid]);
            self.marked = mark(&self.text[..end], self.syntax, &mut self.marks[1..]);
            let cause = match self.text[valid] {
                0 => "a zero byte: this is not text, or it has another encoding".to_owned(),
                byte => format!("the byte {byte:#04X} is not UTF-8: the file has another encoding"),
            };
            (valid, not_text(&cause))
        });
        self.find_rows();
        Ok(fault)
    }

    fn find_rows(&mut self) {
        let (text, marks, rows) =
            (&self.text, &self.marks[1..=self.marked.marks], self.marked.rows);
        let ends_row = |&mark: &u32| text[mark as usize - 1] != self.syntax.separator;
        let Some(width) = marks.iter().position(ends_row).map(|last| last + 1) else { return };
        // If rows end where they would if all were as wide as the first, no other mark ends one.
        if rows * width <= marks.len()
            && marks[width - 1..].iter().step_by(width).take(rows).all(ends_row)
        {
            let width = width as u32;
            return self
                .rows
                .extend((0..rows as u32).map(|row| MarkedRow { first: row * width, width }));
        }
        let mut first = 0;
        for (next, _) in (1..).zip(marks).filter(|(_, mark)| ends_row(mark)) {
            self.rows.push(MarkedRow { first, width: next - first });
            first = next;
        }
    }

    /// The window's text from a row's start on.
    #[inline(always)]
    pub fn text_from(&self, row: MarkedRow) -> &[u8] {
        &self.text[self.marks[row.first as usize] as usize..]
    }

    /// Where a row is in the source, with its line break.
    pub fn span(&self, row: MarkedRow) -> Range<u64> {
        let at = |mark: u32| self.offset + u64::from(self.marks[mark as usize]);
        at(row.first)..at(row.first + row.width)
    }

    /// Where a cell is in the source, with any padding and quotes.
    pub fn cell_span(&self, row: MarkedRow, cell: usize) -> Range<u64> {
        let raw = self.raw(row, cell);
        self.offset + raw.start as u64..self.offset + raw.end as u64
    }

    #[inline(always)]
    fn raw(&self, row: MarkedRow, cell: usize) -> Range<usize> {
        let marks = &self.marks[row.first as usize + cell..][..2];
        marks[0] as usize..marks[1] as usize - 1
    }

    /// Where a cell's text is, less its padding and quotes, and whether it had those quotes.
    #[inline]
    fn inner(&self, raw: Range<usize>) -> (Range<usize>, bool) {
        let ([cell @ .., b'\r'] | cell) = &self.text[raw.clone()];
        let kept = trimmed(cell);
        let is_quoted = self.syntax.has_quotes && matches!(cell[kept.clone()], [b'"', .., b'"']);
        let quote = usize::from(is_quoted);
        (raw.start + kept.start + quote..raw.start + kept.end - quote, is_quoted)
    }

    /// Whether a cell is in quotes.
    pub fn is_quoted(&self, row: MarkedRow, cell: usize) -> bool {
        self.inner(self.raw(row, cell)).1
    }

    /// A cell's text.
    pub fn cell(&self, row: MarkedRow, cell: usize) -> Cow<'_, str> {
        let (inner, is_quoted) = self.inner(self.raw(row, cell));
        let text = str::from_utf8(&self.text[inner]).expect("the window was checked");
        if is_quoted && text.contains('"') {
            text.replace("\"\"", "\"").into()
        } else {
            text.into()
        }
    }

    /// Lists one cell of each row, and gives the text that they are in. An empty one is missing,
    /// unless it is in quotes and `has_empty_text`.
    pub fn column(
        &mut self,
        cell: usize,
        has_empty_text: bool,
        extents: &mut Vec<Extent>,
    ) -> &[u8] {
        let (mut unquoted, used) = (Vec::new(), (self.rest.start - self.offset) as usize + 1);
        let is_firm = |byte: u8| byte as i8 > b'"' as i8;
        extents.clear();
        extents.extend(self.rows.iter().map(|&row| {
            let raw = self.raw(row, cell);
            Extent::new(raw.start, raw.end)
        }));
        let is_done = |extent: &Extent| {
            let (start, end) = (extent.start as usize, extent.end as usize);
            start < end
                && (self.marked.is_bare || is_firm(self.text[start]) & is_firm(self.text[end - 1]))
        };
        for (extent, &row) in extents.iter_mut().zip(&self.rows).filter(|(it, _)| !is_done(it)) {
            let (inner, is_quoted) = self.inner(self.raw(row, cell));
            *extent = if inner.is_empty() && !(is_quoted && has_empty_text) {
                Extent::MISSING
            } else if is_quoted
                && self.marked.has_inner_quote
                && self.text[inner.clone()].contains(&b'"')
            {
                let start = used + unquoted.len();
                unquoted.extend_from_slice(self.cell(row, cell).as_bytes());
                Extent::new(start, used + unquoted.len())
            } else {
                Extent::new(inner.start, inner.end)
            };
        }
        if self.text.len() < used + unquoted.len() {
            self.text.resize(used + unquoted.len(), 0);
            self.marks.resize(self.text.len() + 128, 0);
        }
        self.text[used..][..unquoted.len()].copy_from_slice(&unquoted);
        &self.text
    }
}
