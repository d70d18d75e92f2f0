//! The Bloom filter join: a sort-merge join whose mappers first drop most left records that
//! cannot match. The filter never drops one that can.

use super::sort_merge::run_reducer;
use crate::engine::execution::Stream;
use crate::engine::feed::Feed;
use crate::engine::joining::Joiner;
use crate::engine::key_tally::KeyTally;
use crate::engine::records::Stretch;
use crate::engine::shuffle::exchange::{Mappers, Order};
use crate::engine::shuffle::outbox::{Addresses, Outbox};
use crate::engine::shuffle::{inbox, reducers};
use crate::engine::task::Done;
use crate::plan::Side;
use crate::random::{below, scramble};
use crate::table::{Batch, Key, KeyLabel, Keys, Type};
use std::f64::consts::LN_2;
use std::sync::Arc;

// ANCHOR: core
fn map(block: Stretch, filter: &BloomFilter, partitioner: &Addresses, shuffle: &mut Outbox) {
    for record in block {
        // Each right key has set a few bits. If one of this key's is clear, it is none of them.
        let may_match = filter.bits_of(record.key()).all(|bit| filter.is_set(bit));
        if may_match || record.side() == Side::Right {
            shuffle.send(record, partitioner.reducer_of(record));
        } else {
            shuffle.filter_out(record);
        }
    }
}
// ANCHOR_END: core

/// The filter of a Bloom join, as [`Outcome::detail`](crate::engine::Outcome::detail) gives it.
#[derive(Debug)]
pub struct BloomFilter {
    words: Vec<u64>,
    key_types: Vec<Type>,
    /// Its size.
    pub bits: u64,
    /// How many bits each key sets.
    pub hashes: u32,
}

impl BloomFilter {
    /// For n keys and a rate p, it takes −n ln p / (ln 2)² bits, and sets (bits / n) ln 2 per key.
    fn of(right: &Feed) -> Done<Self> {
        let mut keys = Vec::new();
        right.peek_all(|records| {
            keys.extend(
                records.all().filter(|record| record.has_key()).map(|record| record.key().mixed()),
            );
            Ok(())
        })?;
        let (count, rate) = (keys.len().max(1) as f64, right.run.plan.settings.false_positive_rate);
        let bits = (-count * rate.ln() / (LN_2 * LN_2)).ceil().max(1.0);
        let hashes = (bits / count * LN_2).round().max(1.0) as u32;
        let (words, key_types) = (vec![0; (bits as usize).div_ceil(64)], right.roles.key_types());
        let mut filter = Self { words, key_types, bits: bits as u64, hashes };
        for hash in keys {
            filter
                .bits_of_hash(hash)
                .for_each(|bit| filter.words[bit as usize / 64] |= 1 << (bit % 64));
        }
        Ok(filter)
    }

    #[inline(always)]
    fn bits_of(&self, key: Key<'_>) -> impl Iterator<Item = u64> + use<> {
        self.bits_of_hash(key.mixed())
    }

    #[inline(always)]
    fn bits_of_hash(&self, hash: u64) -> impl Iterator<Item = u64> + use<> {
        let bits = self.bits;
        (0..self.hashes).map(move |nth| below(bits, scramble(hash.wrapping_add(nth.into()))))
    }

    /// The bits that a key hashes to.
    pub fn bits_of_label(&self, key: &KeyLabel) -> Vec<u64> {
        let columns = Batch::of_rows(std::slice::from_ref(&key.0), &self.key_types).columns;
        self.bits_of(Keys::new(&columns, &[], 1).get(0)).collect()
    }

    /// Whether a bit is set.
    #[inline(always)]
    pub fn is_set(&self, bit: u64) -> bool {
        self.words[bit as usize / 64] & (1 << (bit % 64)) != 0
    }

    /// How many bits are set.
    pub fn bits_set(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

pub fn start(feeds: [Feed<'_>; 2]) -> Done<Stream<'_>> {
    let Feed { run, number, operation, .. } = feeds[0];
    let filter = BloomFilter::of(&feeds[1])?;
    let inboxes = Mappers::new(&feeds, Order::ByKey)?
        .run(|block, partitioner, shuffle| map(block, &filter, partitioner, shuffle))?;
    run.report(number, |outcome| {
        outcome.counters.filter_bits = filter.bits;
        outcome.detail = Some(Arc::new(filter));
    });
    let joiner = Joiner::new(operation);
    Ok(reducers::stream(run, number, inboxes, move |reducer, out| {
        let tally = run_reducer(&joiner, reducer, out, KeyTally::default(), |_| true)?;
        let mut counters = reducer.task.counters();
        counters.false_positives =
            inbox::records(reducer.shares, Some(Side::Left)) - counters.left_matched;
        Ok(tally)
    }))
}
