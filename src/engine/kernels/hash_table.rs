//! A join's hash table: for each key, the rows of the right records that have it.

use super::key_bits::KeyBits;
use super::key_index::{KeyIndex, WARMED};
use crate::engine::records::{Record, Records, Stretch};
use crate::engine::task::Done;
use crate::table::Key;

/// No row.
pub const NONE: u32 = u32::MAX;

/// How many records ahead an insertion asks for the memory that it will need.
const AHEAD: u32 = 16;

/// A bit for each of this many keys is worth having even if nearly all are clear.
const LISTED_KEYS: u64 = 1 << 23;

pub struct HashTable {
    firsts: Firsts,
    /// For each row, the next with its key; and for a first row, the last. Empty until a key repeats.
    next: Vec<u32>,
    last: Vec<u32>,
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
    next: &'t [u32],
    row: u32,
}

impl HashTable {
    pub fn with_room_for(records: &Records) -> Self {
        Self { firsts: Firsts::with_room_for(records), next: Vec::new(), last: Vec::new() }
    }

    #[inline(always)]
    pub fn entry<'k>(&mut self, key: Key<'k>) -> Bucket<'_, 'k> {
        Bucket { table: self, key }
    }

    #[inline(always)]
    pub fn get(&self, key: Key<'_>) -> Matches<'_> {
        Matches { next: &self.next, row: self.firsts.get(key) }
    }

    /// Hands `probe` a few records at a time, having asked for the memory that their keys lead to.
    pub fn warmed<'r>(
        &self,
        records: &'r Records,
        mut probe: impl FnMut(Stretch<'r>) -> Done,
    ) -> Done {
        records.stretches(WARMED).try_for_each(|stretch| {
            if let Firsts::Hashed(index) = &self.firsts {
                index.warm(stretch.clone());
            }
            probe(stretch)
        })
    }
}

impl Bucket<'_, '_> {
    #[inline(always)]
    pub fn push(self, record: Record<'_>) {
        let (HashTable { firsts, next, last }, rows) = (self.table, record.of.len());
        let first = firsts.get_or_insert(self.key, record);
        if first != record.row {
            next.resize(rows, NONE);
            last.resize(rows, NONE);
            let before = std::mem::replace(&mut last[first as usize], record.row);
            next[if before == NONE { first } else { before } as usize] = record.row;
        }
    }
}

impl Iterator for Matches<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let row = Some(self.row).filter(|&row| row != NONE)?;
        self.row = self.next.get(row as usize).copied().unwrap_or(NONE);
        Some(row)
    }
}
