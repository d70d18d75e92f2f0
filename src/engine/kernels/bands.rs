//! Cutting keys into *bands* of neighbouring values, so that work on many records can be done a
//! band at a time, within the processor's cache.
//!
//! A band is the keys whose heads agree in all but their last few bits. So bands nest: tasks that
//! each chose a width for their own keys can all be read at the widest.

use crate::table::Key;
use fearless_simd::{Level, dispatch};

/// How many bands a block is cut into, over all of its partitions.
const BANDS: usize = 128;

/// Bands of one width.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bands {
    shift: u32,
}

impl Bands {
    /// Those of which the first has every key.
    pub const ONE: Self = Self { shift: u64::BITS };

    /// The narrowest of which `most` reach from the least of some heads to the greatest, and the
    /// first of those.
    pub fn covering(heads: &[i64], most: usize) -> (Self, u64) {
        let widen = |(least, most): (i64, i64), &head: &i64| (head.min(least), head.max(most));
        let first = heads.first().copied().unwrap_or_default();
        let (least, greatest) =
            dispatch!(Level::new(), _ => heads.iter().fold((first, first), widen));
        let fits = |bands: &Self| bands.of(greatest) - bands.of(least) < most as u64;
        let bands = (0..u64::BITS).map(|shift| Self { shift }).find(fits).unwrap_or(Self::ONE);
        (bands, bands.of(least))
    }

    /// How many bands each of a block's partitions gets.
    pub fn per_partition(partitions: usize) -> usize {
        (BANDS / partitions).max(1)
    }

    /// The band of the keys with this head. Greater keys are in later ones.
    #[inline(always)]
    pub fn of(self, head: i64) -> u64 {
        Key { head, tail: &[] }.word().unbounded_shr(self.shift)
    }
}
