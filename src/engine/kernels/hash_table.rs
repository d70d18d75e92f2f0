//! A join's hash table: for each key, the rows of the right records that have it.

use super::key_bits::KeyBits;
use super::key_index::{KeyIndex, WARMED};
use crate::engine::records::{Record, Records, Stretch};
use crate::engine::task::Done;
use crate::table::Key;
use std::sync::OnceLock;

/// No row.
pub const NONE: u32 = u32::MAX;

/// How many records ahead an insertion asks for the memory that it will need.
const AHEAD: u32 = 16;

/// A bit for each of this many keys is worth having even if nearly all are clear.
const LISTED_KEYS: u64 = 1 << 23;

pub struct HashTable {
    firsts: Firsts,
    /// Each row that repeats a key, after that key's first row.
    repeats: Vec<(u32, u32)>,
    /// The same by key, made when a second match is first wanted.
    lists: OnceLock<Lists>,
}

/// Each key's later rows side by side, where a chain of them would miss the cache at every link.
struct Lists {
    /// Where those of each first row start, and last where they all end.
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Lists {
    fn of(repeats: &[(u32, u32)]) -> Self {
        let count = repeats.last().map_or(0, |&(_, row)| row as usize + 1);
        let (mut starts, mut rows) = (vec![0; count], vec![0; repeats.len()]);
        repeats.iter().for_each(|&(first, _)| starts[first as usize] += 1);
        starts.iter_mut().fold(0, |before, end| {
            *end += before;
            *end
        });
        for &(first, row) in repeats.iter().rev() {
            starts[first as usize] -= 1;
            rows[starts[first as usize] as usize] = row;
        }
        Self { starts, rows }
    }

    #[inline(always)]
    fn after(&self, first: u32) -> &[u32] {
        match self.starts.get(first as usize..first as usize + 2) {
            Some(&[start, end]) => &self.rows[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// The first row of each key.
enum Firsts {
    Hashed(KeyIndex),
    /// For keys that lie close together, as ids do: a row for each key that is there, in order.
    Listed(KeyBits, Vec<u32>),
}

impl Firsts {
    fn with_room_for(records: &Records) -> Self {
        let heads = records.all().filter(|record| record.has_key()).map(|record| record.key().head);
        let room = (64 * records.len() as u64).max(LISTED_KEYS.min((records.len() as u64) << 14));
        match (!records.keys.has_tails()).then(|| KeyBits::of(heads, room)).flatten() {
            Some(bits) => {
                let rows = vec![NONE; bits.count()];
                Self::Listed(bits, rows)
            }
            None => Self::Hashed(KeyIndex::with_room_for(records.len())),
        }
    }

    #[inline(always)]
    fn get(&self, key: Key<'_>) -> u32 {
        match self {
            Self::Hashed(index) => index.get(key).unwrap_or(NONE),
            Self::Listed(bits, rows) => {
                bits.rank(key.head).filter(|_| key.tail.is_empty()).map_or(NONE, |rank| rows[rank])
            }
        }
    }

    /// The first row with a record's key, which may be its own.
    #[inline(always)]
    fn get_or_insert(&mut self, key: Key<'_>, record: Record<'_>) -> u32 {
        match self {
            Self::Hashed(index) => {
                if ((record.row + AHEAD) as usize) < record.of.len() {
                    index.expect(record.of.get(record.row + AHEAD).key());
                }
                index.get_or_insert(key, record.row)
            }
            Self::Listed(bits, rows) => {
                let row = &mut rows[bits.rank(key.head).expect("the bits are of these records")];
                *row = record.row.min(*row);
                *row
            }
        }
    }
}

/// The list of one key's records.
pub struct Bucket<'t, 'k> {
    table: &'t mut HashTable,
    key: Key<'k>,
}

/// The rows of one key, in input order.
#[derive(Clone)]
pub struct Matches<'t> {
    first: u32,
    /// The table, while the key's later rows are still to be looked for in it.
    table: Option<&'t HashTable>,
    is_begun: bool,
    later: &'t [u32],
}

impl HashTable {
    pub fn with_room_for(records: &Records) -> Self {
        Self { firsts: Firsts::with_room_for(records), repeats: Vec::new(), lists: OnceLock::new() }
    }

    #[inline(always)]
    pub fn entry<'k>(&mut self, key: Key<'k>) -> Bucket<'_, 'k> {
        Bucket { table: self, key }
    }

    #[inline(always)]
    pub fn get(&self, key: Key<'_>) -> Matches<'_> {
        let first = self.firsts.get(key);
        let table = (first != NONE && !self.repeats.is_empty()).then_some(self);
        Matches { first, table, is_begun: first == NONE, later: &[] }
    }

    /// Hands `probe` a few records at a time, having asked for the memory that their keys lead to.
    pub fn warmed<'r>(
        &self,
        records: &'r Records,
        mut probe: impl FnMut(Stretch<'r>) -> Done,
    ) -> Done {
        records.stretches(WARMED).try_for_each(|stretch| {
            if let Firsts::Hashed(index) = &self.firsts {
                index.warm(stretch.clone().map(Record::key));
            }
            probe(stretch)
        })
    }
}

impl Bucket<'_, '_> {
    #[inline(always)]
    pub fn push(self, record: Record<'_>) {
        let first = self.table.firsts.get_or_insert(self.key, record);
        if first != record.row {
            self.table.repeats.push((first, record.row));
        }
    }
}

impl Iterator for Matches<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        if !std::mem::replace(&mut self.is_begun, true) {
            return Some(self.first);
        }
        if let Some(HashTable { repeats, lists, .. }) = self.table.take() {
            self.later = lists.get_or_init(|| Lists::of(repeats)).after(self.first);
        }
        self.later.split_off_first().copied()
    }
}
