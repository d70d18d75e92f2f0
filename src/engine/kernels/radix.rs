//! Sorting by the head of a key, without comparing where that can be avoided.

use crate::table::Key;
use std::cmp::Ordering;

/// The first word of a record's key, and a number that stands for the record.
pub type Ranked = (u64, u32);

/// Fewer entries than this are quicker to compare than to count.
const MANY: usize = 48;
/// Keys that agree in this many words of their tails are compared.
const TAIL_WORDS: usize = 8;

/// Sorts stably by the first part, and where that is equal by `compare`, which must look at the
/// records' `key` first.
pub fn sort_by_head<'k>(
    entries: &mut [Ranked],
    key: impl Fn(u32) -> Key<'k> + Copy,
    compare: impl Fn(u32, u32) -> Ordering + Copy,
) {
    sort_by_word(entries, 0, key, compare);
}

/// Two counting passes sort by the highest bits in which the words differ. Where that leaves many
/// entries alike, the next bits are counted, and then the word of their tails that is `next`.
fn sort_by_word<'k>(
    entries: &mut [Ranked],
    next: usize,
    key: impl Fn(u32) -> Key<'k> + Copy,
    compare: impl Fn(u32, u32) -> Ordering + Copy,
) {
    let Some(&(first, _)) = entries.first() else { return };
    let differing = entries.iter().fold(0, |bits, (word, _)| bits | (word ^ first));
    let digit_bits = (entries.len().ilog2() / 2 + 3).min(11);
    let shift = (u64::BITS - differing.leading_zeros()).saturating_sub(2 * digit_bits);
    let digit =
        |shift: u32| move |entry: &Ranked| (entry.0 >> shift) as usize & ((1 << digit_bits) - 1);
    if differing != 0 {
        let mut spare = vec![(0, 0); entries.len()];
        counting_sort(entries, &mut spare, 1 << digit_bits, digit(shift));
        counting_sort(&spare, entries, 1 << digit_bits, digit(shift + digit_bits));
    }
    for alike in entries.chunk_by_mut(|a, b| a.0 >> shift == b.0 >> shift) {
        let order = |a: &Ranked, b: &Ranked| a.0.cmp(&b.0).then_with(|| compare(a.1, b.1));
        // Merged runs are often in order already, and this loop has no call in it.
        if alike.is_sorted_by(|a, b| order(a, b).is_le()) {
            continue;
        }
        let (word, next_word) = (alike[0].0, |entry: &Ranked| key(entry.1).tail_word(next));
        if alike.len() >= MANY && shift > 0 {
            sort_by_word(alike, next, key, compare);
        } else if alike.len() >= MANY && next < TAIL_WORDS && next_word(&alike[0]).is_some() {
            alike.iter_mut().for_each(|entry| entry.0 = next_word(entry).unwrap_or(0));
            sort_by_word(alike, next + 1, key, compare);
            alike.iter_mut().for_each(|entry| entry.0 = word);
        } else {
            alike.sort_by(order);
        }
    }
}

/// Copies `from` to `to` in the order of a `digit` below `digits`. It is stable.
#[inline(always)]
pub fn counting_sort<T: Copy>(
    from: &[T],
    to: &mut [T],
    digits: usize,
    digit: impl Fn(&T) -> usize,
) {
    if digits <= 2 {
        // Counts in memory would each wait for the last one.
        let (mut low, mut high) = (0, from.iter().filter(|entry| digit(entry) == 0).count());
        for entry in from {
            let is_low = digit(entry) == 0;
            to[std::hint::select_unpredictable(is_low, low, high)] = *entry;
            (low, high) = (low + usize::from(is_low), high + usize::from(!is_low));
        }
        return;
    }
    let mut places = vec![0_u32; digits];
    from.iter().for_each(|entry| places[digit(entry)] += 1);
    places.iter_mut().fold(0, |before, place| before + std::mem::replace(place, before));
    for entry in from {
        let place = &mut places[digit(entry)];
        to[*place as usize] = *entry;
        *place += 1;
    }
}
