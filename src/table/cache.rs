//! What a loop over scattered memory needs to know of the processor's cache.

/// This much stays in a core's cache by itself.
pub const CACHED_BYTES: usize = 512 << 10;

/// Memory takes about as long to answer as a loop takes for this many items.
const AHEAD: usize = 64;

/// Asks for an item of a list, which need not have one there.
///
/// It is asked into the second-level cache. AMD's Zen 4 drops most of a burst of requests for the
/// first, which makes a hash table's lookups three times as slow.
#[inline(always)]
pub fn ask_for<T>(list: &[T], place: usize) {
    branches::prefetch_read_data::<T, 1>(list.as_ptr().wrapping_add(place));
}

/// Goes through some items that lead to scattered places in `list`. If that is too large for the
/// cache, `ask` is given each item well before its turn.
#[inline(always)]
pub fn asking_ahead<'a, T, I>(
    list: &[T],
    items: &'a [I],
    ask: impl Fn(&I),
) -> impl Iterator<Item = &'a I> {
    let ahead = if size_of_val(list) > CACHED_BYTES { AHEAD } else { items.len() };
    let mut later = items.get(ahead..).unwrap_or_default().iter();
    items.iter().inspect(move |_| later.next().into_iter().for_each(&ask))
}
