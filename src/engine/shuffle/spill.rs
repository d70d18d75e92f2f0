//! A mapper's side of a sorted shuffle: its sort buffer, its spills, and merging them into one run.

use super::order::compare;
use super::outbox::Letter;
use crate::engine::kernels::bands::Bands;
use crate::engine::kernels::radix::{counting_sort, sort_by_head};
use crate::engine::records::Records;
use crate::engine::task::Task;
use crate::engine::trace::{Event, ItemId};
use crate::plan::{Settings, Side};
use crate::table::Keys;
use std::cmp::Ordering;
use std::collections::VecDeque;

/// Records in order of their reducers, and then of their keys.
type SortedRun = Vec<Letter>;

// ANCHOR: core
/// Each time the buffer is full, it is sorted by reducer and then by key, and set aside as a run.
fn spill(emitted: &[Letter], buffer_records: usize, block: &Records) -> Vec<SortedRun> {
    let mut runs = Vec::new();
    for buffer in emitted.chunks(buffer_records) {
        let mut run = sorted_by_reducer(buffer);
        for share in run.chunk_by_mut(|a, b| a.reducer == b.reducer) {
            sort_by_key(share, block);
        }
        runs.push(run);
    }
    runs
}
// ANCHOR_END: core

pub fn sorted_by_reducer(letters: &[Letter]) -> SortedRun {
    let reducers = letters.iter().fold(0, |most, letter| letter.reducer.max(most)) as usize + 1;
    let mut run = vec![Letter::default(); letters.len()];
    if reducers <= 8 * letters.len() {
        counting_sort(letters, &mut run, reducers, |letter| letter.reducer as usize);
    } else {
        run.copy_from_slice(letters);
        run.sort_by_key(|letter| letter.reducer);
    }
    run
}

/// In order of their reducers, and then of bands that suit these keys.
pub fn sorted_by_band(letters: &[Letter], keys: &Keys, reducers: usize) -> (Vec<Letter>, Bands) {
    let (heads, count) = (keys.heads(), Bands::per_partition(reducers));
    let ((bands, first), mut run) =
        (Bands::covering(heads, count), vec![Letter::default(); letters.len()]);
    counting_sort(letters, &mut run, reducers * count, |letter| {
        letter.reducer as usize * count + (bands.of(heads[letter.row as usize]) - first) as usize
    });
    (run, bands)
}

/// The reducers that a run has records for, and how many for each.
pub fn by_reducer(mut run: &[Letter]) -> impl Iterator<Item = (usize, usize)> {
    std::iter::from_fn(move || {
        let reducer = run.first()?.reducer;
        let count = run.partition_point(|letter| letter.reducer == reducer);
        run = &run[count..];
        Some((reducer as usize, count))
    })
}

fn by_key(block: &Records, a: u32, b: u32) -> Ordering {
    compare(block.get(a), block.get(b), Side::Left)
}

fn sort_by_key(share: &mut [Letter], block: &Records) {
    let mut entries: Vec<_> =
        share.iter().map(|letter| (block.get(letter.row).key().word(), letter.row)).collect();
    let are_alike = block.has_only_heads();
    let break_tie = |a, b| if are_alike { Ordering::Equal } else { by_key(block, a, b) };
    sort_by_head(&mut entries, |row| block.get(row).key(), break_tie);
    share.iter_mut().zip(entries).for_each(|(letter, (_, row))| letter.row = row);
}

/// Spills what a mapper emitted, and merges the spills, a few at a time, until one run remains.
pub fn sort(emitted: &[Letter], block: &Records, settings: &Settings, task: &Task) -> SortedRun {
    let items = |run: &SortedRun| -> Vec<(usize, ItemId)> {
        run.iter().map(|letter| (letter.reducer as usize, block.get(letter.row).id())).collect()
    };
    let spills = spill(emitted, settings.sort_buffer_records.unwrap_or(usize::MAX), block);
    spills.iter().for_each(|run| task.note(|| Event::Spill(items(run))));
    let (factor, spilled) = (settings.merge_factor, spills.len());
    let (mut passes, mut written) = (0, emitted.len());
    let mut waiting: VecDeque<(usize, SortedRun)> = spills.into_iter().enumerate().collect();
    // As in Hadoop, the first pass takes just so many that all later ones can be full.
    let mut take = spilled.saturating_sub(2) % (factor - 1) + 2;
    // Only neighbours are merged, so that equal records stay in input order.
    let mut merged = Vec::new();
    while waiting.len() + merged.len() > 1 {
        if waiting.len() < take {
            waiting = merged.drain(..).chain(waiting).collect();
        }
        let (runs, parts): (Vec<_>, Vec<_>) = waiting.drain(..take).unzip();
        // The standard library's stable sort finds the sorted runs, and only merges them.
        let mut run = parts.concat();
        run.sort_by(|a, b| a.reducer.cmp(&b.reducer).then_with(|| by_key(block, a.row, b.row)));
        task.note(|| Event::MergePass { runs, items: items(&run) });
        written += run.len();
        merged.push((spilled + passes, run));
        (passes, take) = (passes + 1, factor);
    }
    let mut counters = task.counters();
    (counters.spills, counters.merge_passes, counters.spilled_records) =
        (spilled as u64, passes as u64, written as u64);
    waiting.into_iter().chain(merged).next().map_or_else(Vec::new, |(_, run)| run)
}
