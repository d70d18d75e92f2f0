//! Keys: bytes that compare as their values do, whatever the columns' types.
//!
//! A key is its first eight bytes as an integer, and the rest. An integer key or a short text is
//! all head, so comparing and hashing it never touches memory elsewhere.

use super::key_bytes;
use super::value::Value;
use arrow_array::ArrayRef;
use arrow_buffer::{Buffer, ScalarBuffer};
use arrow_schema::SortOptions;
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

impl Keys {
    /// The keys of `rows` records with these columns. A column is ascending, missing values first, unless `orders`
    /// has an entry for it.
    pub fn new(columns: &[ArrayRef], orders: &[SortOptions], rows: usize) -> Self {
        if let Some(heads) = key_bytes::as_heads(columns, orders) {
            return Self::of_heads(heads);
        }
        let (bytes, starts, ends) = key_bytes::of(columns, orders, rows);
        Self::within(bytes, starts, ends)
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
