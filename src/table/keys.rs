//! Keys: bytes that compare as their values do, whatever the columns' types.
//!
//! A key is its first eight bytes as an integer, and the rest. An integer key or a short text is
//! all head, so comparing and hashing it never touches memory elsewhere.
//!
//! | Value | Alone | In a key of several columns |
//! |---|---|---|
//! | missing | no bytes | `0` |
//! | a number | eight, big-endian, and sixteen more if it needs them | its sign and length in one, and only the bytes that it needs |
//! | a text | its UTF-8, with `0` and `1` escaped | that and `0` |

use super::value::{Value, canonical_float};
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, BooleanArray, LargeStringArray};
use arrow_buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::{DataType, SortOptions};
use fearless_simd::{Level, dispatch};
use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

/// A key that borrows its bytes.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Key<'a> {
    /// The first eight bytes, less 2⁶³, so that an integer is its own head.
    pub head: i64,
    /// The rest.
    pub tail: &'a [u8],
}

/// The keys of a batch's records.
#[derive(Clone, Debug)]
pub struct Keys {
    heads: ScalarBuffer<i64>,
    /// Some bytes, and where each whole key starts and ends in them. Empty if no key has a tail.
    bytes: Buffer,
    starts: ScalarBuffer<i64>,
    ends: ScalarBuffer<i64>,
}

/// A key as a reader should see it: its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyLabel(pub Vec<Value>);

/// The order of an ascending column, with missing values first.
const ASCENDING: SortOptions = SortOptions { descending: false, nulls_first: true };

impl Keys {
    /// The keys of `rows` records with these columns. A column is ascending, missing values first, unless `orders`
    /// has an entry for it.
    pub fn new(columns: &[ArrayRef], orders: &[SortOptions], rows: usize) -> Self {
        let order = |nth: usize| orders.get(nth).copied().unwrap_or(ASCENDING);
        let is_alone = columns.len() == 1 && order(0) == ASCENDING;
        if is_alone
            && let Some(whole) = columns[0].as_primitive_opt::<Int64Type>()
            && whole.null_count() == 0
            && !any_is_extreme(whole.values())
        {
            return Self::of_heads(whole.values().clone());
        }
        let parts: Vec<KeyColumn> = columns.iter().map(|column| KeyColumn::of(column)).collect();
        if let [KeyColumn { nulls: None, cells: KeyCells::Text(texts, false) }] = parts[..]
            && is_alone
            && texts.offsets().lengths().fold(true, |all, length| all & (length > 0))
        {
            let ends = texts.offsets().inner();
            return Self::within(texts.values().clone(), ends.slice(0, rows), ends.slice(1, rows));
        }
        let mut starts = vec![0; rows];
        parts.iter().for_each(|part| part.add_room(&mut starts));
        let size =
            starts.iter_mut().fold(0, |before, room| before + std::mem::replace(room, before));
        let (mut bytes, mut ends) = (vec![0; size as usize + 8], starts.clone());
        for (nth, part) in parts.iter().enumerate() {
            part.write((!is_alone).then(|| order(nth)), &mut bytes, &mut ends);
        }
        // Zeros at the end of a tail say nothing, as those of a head do not.
        for (&start, end) in starts.iter().zip(&mut ends) {
            while *end > start + 8 && bytes[*end as usize - 1] == 0 {
                *end -= 1;
            }
        }
        Self::within(bytes.into(), starts.into(), ends.into())
    }

    fn of_heads(heads: ScalarBuffer<i64>) -> Self {
        let none = heads.slice(0, 0);
        Self { bytes: none.inner().clone(), starts: none.clone(), ends: none, heads }
    }

    fn within(bytes: Buffer, starts: ScalarBuffer<i64>, ends: ScalarBuffer<i64>) -> Self {
        let (all, mut longest) = (bytes.as_slice(), 0);
        let head = |(&start, &end): (&i64, &i64)| {
            longest = longest.max(end - start);
            let beyond = u64::MAX.unbounded_shr(8 * (end - start).min(8) as u32);
            (word_of(&all[start as usize..]) & !beyond) as i64 ^ i64::MIN
        };
        let heads = starts.iter().zip(&ends).map(head).collect::<Vec<_>>().into();
        if longest > 8 { Self { heads, bytes, starts, ends } } else { Self::of_heads(heads) }
    }

    /// Those of `rows` records from `start` on, without a copy.
    pub fn slice(&self, start: usize, rows: usize) -> Self {
        let some = |all: &ScalarBuffer<i64>| all.slice(start, rows);
        if !self.has_tails() {
            return Self::of_heads(some(&self.heads));
        }
        let [heads, starts, ends] = [&self.heads, &self.starts, &self.ends].map(some);
        Self { heads, bytes: self.bytes.clone(), starts, ends }
    }

    /// The key of one record.
    #[inline(always)]
    pub fn get(&self, row: usize) -> Key<'_> {
        let tail = match self.starts.get(row) {
            Some(&start) => self.bytes.get(start as usize + 8..self.ends[row] as usize),
            None => None,
        };
        Key { head: self.heads[row], tail: tail.unwrap_or_default() }
    }

    /// How many keys are no greater than `key`, if they ascend.
    #[inline]
    pub fn count_up_to(&self, key: Key<'_>) -> usize {
        self.end_within(0..self.heads.len(), key)
    }

    /// The end of the keys that are no greater than `key`, among some rows whose keys ascend.
    #[inline]
    pub fn end_within(&self, rows: Range<usize>, key: Key<'_>) -> usize {
        if !self.has_tails() {
            return rows.start + self.heads[rows].partition_point(|&head| head <= key.head);
        }
        let Range { mut start, mut end } = rows;
        while start < end {
            let middle = start.midpoint(end);
            if self.get(middle) <= key { start = middle + 1 } else { end = middle }
        }
        start
    }

    /// Every key's head.
    pub fn heads(&self) -> &[i64] {
        &self.heads
    }

    /// Whether some key is more than its head.
    pub fn has_tails(&self) -> bool {
        !self.starts.is_empty()
    }
}

/// The first eight bytes as a big-endian number, padded with zeros.
#[inline(always)]
fn word_of(bytes: &[u8]) -> u64 {
    if let Some(word) = bytes.first_chunk() {
        return u64::from_be_bytes(*word);
    }
    match bytes.first_chunk().zip(bytes.last_chunk()) {
        // The two halves overlap.
        Some((first, last)) => {
            let [first, last] = [first, last].map(|half| u64::from(u32::from_be_bytes(*half)));
            first << 32 | last << (64 - 8 * bytes.len())
        }
        None => {
            (0..).zip(bytes).fold(0, |word, (at, &byte)| word | u64::from(byte) << (56 - 8 * at))
        }
    }
}

/// Whether eight bytes cannot tell a number from a missing value, or from a larger number.
#[inline(always)]
fn is_extreme(number: i128) -> bool {
    number <= i64::MIN.into() || number >= i64::MAX.into()
}

/// The two extremes are neighbours when numbers wrap, and this form of the test is vectorised.
fn any_is_extreme(numbers: &[i64]) -> bool {
    let is_extreme = |number: &i64| number.wrapping_sub(i64::MAX) as u64 >> 1 == 0;
    dispatch!(Level::new(), _ => numbers.iter().fold(false, |any, it| any | is_extreme(it)))
}

/// One column of a key.
struct KeyColumn<'a> {
    nulls: Option<&'a NullBuffer>,
    cells: KeyCells<'a>,
}

enum KeyCells<'a> {
    Flags(&'a BooleanArray),
    Whole(&'a [i64]),
    Wide(&'a [i128]),
    Floats(&'a [f64]),
    /// And whether any has a byte to escape.
    Text(&'a LargeStringArray, bool),
}

impl<'a> KeyColumn<'a> {
    fn of(column: &'a dyn Array) -> Self {
        let cells = match column.data_type() {
            DataType::Boolean => KeyCells::Flags(column.as_boolean()),
            DataType::Int64 => KeyCells::Whole(column.as_primitive::<Int64Type>().values()),
            DataType::Float64 => KeyCells::Floats(column.as_primitive::<Float64Type>().values()),
            DataType::Decimal128(..) => {
                KeyCells::Wide(column.as_primitive::<Decimal128Type>().values())
            }
            _ => {
                let texts = column.as_string::<i64>();
                let ends = texts.value_offsets();
                let bytes = &texts.value_data()[ends[0] as usize..ends[texts.len()] as usize];
                KeyCells::Text(texts, memchr::memchr2(0, 1, bytes).is_some())
            }
        };
        Self { nulls: column.nulls().filter(|nulls| nulls.null_count() > 0), cells }
    }

    /// Adds to each record's room the most that this column may write.
    fn add_room(&self, room: &mut [i64]) {
        let numbers = |any_extreme: bool| if any_extreme { 24 } else { 9 };
        let each = match self.cells {
            KeyCells::Text(texts, has_escapes) => {
                let lengths =
                    texts.offsets().lengths().map(|length| length << u8::from(has_escapes));
                return room
                    .iter_mut()
                    .zip(lengths)
                    .for_each(|(room, length)| *room += length as i64 + 2);
            }
            KeyCells::Whole(whole) => numbers(any_is_extreme(whole)),
            KeyCells::Flags(_) | KeyCells::Wide(_) | KeyCells::Floats(_) => numbers(true),
        };
        room.iter_mut().for_each(|room| *room += each);
    }

    /// Adds the column to each key, and moves its end. `among_several` has the column's order,
    /// unless it is alone and ascending.
    fn write(&self, among_several: Option<SortOptions>, bytes: &mut [u8], ends: &mut [i64]) {
        let mut keys = Unfinished { nulls: self.nulls, among_several, bytes, ends };
        match self.cells {
            KeyCells::Flags(flags) => keys.add_numbers(|row| flags.value(row).into()),
            KeyCells::Whole(numbers) => keys.add_numbers(|row| numbers[row].into()),
            KeyCells::Wide(numbers) => keys.add_numbers(|row| numbers[row]),
            KeyCells::Floats(numbers) => keys.add_numbers(|row| {
                let bits = canonical_float(numbers[row]).to_bits() as i64;
                (bits ^ ((bits >> 63) & i64::MAX)).into()
            }),
            KeyCells::Text(texts, has_escapes) => {
                keys.add(|row, out| write_text(texts.value(row).as_bytes(), has_escapes, out))
            }
        }
    }
}

/// Keys that are about to be given a column.
struct Unfinished<'a> {
    nulls: Option<&'a NullBuffer>,
    among_several: Option<SortOptions>,
    bytes: &'a mut [u8],
    ends: &'a mut [i64],
}

impl Unfinished<'_> {
    fn add_numbers(&mut self, number: impl Fn(usize) -> i128) {
        match self.among_several {
            None => self.add(|row, out| write_lone_number(number(row), out)),
            Some(_) => self.add(|row, out| write_short_number(number(row), out)),
        }
    }

    /// `write` puts one row's value at the front of some zeros, and says how long it is.
    fn add(&mut self, write: impl Fn(usize, &mut [u8]) -> usize) {
        let SortOptions { descending, nulls_first } = self.among_several.unwrap_or(ASCENDING);
        for (row, end) in self.ends.iter_mut().enumerate() {
            let out = &mut self.bytes[*end as usize..];
            if self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
                // No value starts with 0xFF, even inverted.
                (out[0], *end) = (if nulls_first { 0 } else { 0xFF }, *end + 1);
                continue;
            }
            let length = write(row, out);
            if descending {
                out[..length].iter_mut().for_each(|byte| *byte = !*byte);
            }
            *end += length as i64;
        }
    }
}

#[inline(always)]
fn write_lone_number(number: i128, out: &mut [u8]) -> usize {
    let head = number.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
    out[..8].copy_from_slice(&(head ^ i64::MIN).to_be_bytes());
    if !is_extreme(number) {
        return 8;
    }
    out[8..24].copy_from_slice(&(number ^ i128::MIN).to_be_bytes());
    24
}

/// Two ids then fit in a key's head. A longer number is further from zero, and so is its first byte
/// from `0x80`.
#[inline(always)]
fn write_short_number(number: i128, out: &mut [u8]) -> usize {
    let sign = number >> 127;
    let length = 16 - (number ^ sign).leading_zeros() / 8;
    out[0] = (0x80 + length as u8) ^ sign as u8;
    match 64_u32.checked_sub(8 * length) {
        Some(rest) => out[1..9].copy_from_slice(&(number as u64).unbounded_shl(rest).to_be_bytes()),
        None => out[1..17].copy_from_slice(&(number << (128 - 8 * length)).to_be_bytes()),
    }
    1 + length as usize
}

#[inline(always)]
fn write_text(text: &[u8], has_escapes: bool, out: &mut [u8]) -> usize {
    let mut length = text.len().max(1);
    match text {
        [] => out[0] = 1,
        [only] if !has_escapes => out[0] = *only,
        _ if !has_escapes => out[..length].copy_from_slice(text),
        _ => {
            let escaped =
                |&byte| if byte < 2 { [Some(1), Some(byte + 1)] } else { [Some(byte), None] };
            length = out
                .iter_mut()
                .zip(text.iter().flat_map(escaped).flatten())
                .map(|(out, byte)| *out = byte)
                .count();
        }
    }
    length + 1
}

impl Key<'_> {
    /// The key of no values, or of only missing ones.
    pub const EMPTY: Self = Self { head: i64::MIN, tail: &[] };

    /// Its first eight bytes as an unsigned number, which sorts as they do.
    #[inline(always)]
    pub fn word(self) -> u64 {
        (self.head ^ i64::MIN) as u64
    }

    /// Eight bytes of its tail, as a number that sorts as they do, if it has any of them.
    #[inline(always)]
    pub fn tail_word(self, nth: usize) -> Option<u64> {
        self.tail.get(8 * nth..).filter(|rest| !rest.is_empty()).map(word_of)
    }

    /// Its tail's whole words, and then what is left.
    #[inline(always)]
    pub fn tail_words(&self) -> (impl ExactSizeIterator<Item = u64>, u64) {
        let (words, rest) = self.tail.as_chunks();
        (words.iter().map(|word| u64::from_le_bytes(*word)), word_of(rest))
    }

    /// A well-mixed hash, the same on every machine. Hadoop's would crowd a hash table.
    #[inline(always)]
    pub fn mixed(self) -> u64 {
        let fold = |word: u64| {
            let product = u128::from(word ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
            (product >> 64) as u64 ^ product as u64
        };
        let mut hash = fold(self.word());
        if !self.tail.is_empty() {
            let (whole, last) = self.tail_words();
            hash = fold(whole.fold(hash, |hash, word| fold(hash ^ word)) ^ last);
        }
        fold(hash)
    }
}

impl PartialEq for Key<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head
            && self.tail.len() == other.tail.len()
            && (self.tail.is_empty() || self.tail == other.tail)
    }
}

impl Ord for Key<'_> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.head.cmp(&other.head).then_with(|| match (self.tail, other.tail) {
            ([], []) => Ordering::Equal,
            (ours, theirs) => ours.cmp(theirs),
        })
    }
}

impl PartialOrd for Key<'_> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl KeyLabel {
    /// Itself, unless it has no value at all.
    pub fn if_present(self) -> Option<Self> {
        (!self.0.iter().all(Value::is_null)).then_some(self)
    }
}

/// `104`, `EWR, 1` or `(missing)`.
impl fmt::Display for KeyLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(nth, value)| {
            f.write_str(if nth > 0 { ", " } else { "" })?;
            if value.is_null() { f.write_str("(missing)") } else { value.fmt(f) }
        })
    }
}
