//! What a loop over scattered memory needs to know of the processor's cache.

/// This much stays in a core's cache by itself.
pub const CACHED_BYTES: usize = 512 << 10;

/// Asks for an item of a list, which need not have one there.
///
/// It is asked into the second-level cache. AMD's Zen 4 drops most of a burst of requests for the
/// first, which makes a hash table's lookups three times as slow.
#[inline(always)]
pub fn ask_for<T>(list: &[T], place: usize) {
    branches::prefetch_read_data::<T, 1>(list.as_ptr().wrapping_add(place));
}
