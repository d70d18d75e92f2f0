//! What the operators stand on: all batching, prefetching and byte-level work is here.

pub(super) mod bands;
mod extremes;
pub(super) mod groups;
pub(super) mod hash_table;
mod key_bits;
pub(super) mod key_index;
pub(super) mod prefetch;
pub(super) mod radix;
mod sums;
mod tallies;
pub(super) mod totals;
pub(super) mod wire;
