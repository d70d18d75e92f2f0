//! A reducer's side of a sorted shuffle: merging its runs, and a reduce call for each key.
//!
//! The runs are merged a *window* at a time. A window has the records of every run up to some key,
//! few enough to be put in order within the processor's cache.

use super::inbox::{self, Share};
use super::order::compare;
use crate::engine::kernels::radix::{Ranked, sort_by_head};
use crate::engine::key_tally::KeyTally;
use crate::engine::records::{Record, Records, Roles};
use crate::engine::task::{Done, Task};
use crate::engine::trace::Event;
use crate::plan::Side;
use std::cmp::Ordering;
use std::sync::Arc;

/// About how many records a window has, unless one key has more.
const WINDOW: usize = 16_384;

/// Marks the place of a right record.
const RIGHT: u32 = 1 << 31;

/// All the records of some neighbouring keys.
pub struct Window {
    /// Those of each input.
    pub sides: Vec<Records>,
    /// Their places, in sorted order.
    sorted: Vec<Ranked>,
}

/// One reduce call: the records of one key, in sorted order.
#[derive(Clone)]
pub struct ReduceCall<'w> {
    window: &'w Window,
    task: &'w Task,
    places: std::slice::Iter<'w, Ranked>,
}

/// Has a reducer fetch its runs, and visits them window by window. `roles` are each input's, and
/// `first` is the side whose records come first within a key.
pub fn merge(
    task: &Task,
    shares: &[Share],
    roles: &[Arc<Roles>],
    first: Side,
    mut visit: impl FnMut(&Window) -> Done,
) -> Done {
    inbox::fetch(task, shares, true);
    let mut runs: Vec<Share> = shares.to_vec();
    let mut step = WINDOW / runs.len().max(1) + 8;
    while !runs.is_empty() {
        // No run has much more than a step of records below the least key that is a step ahead.
        let ahead = runs.iter().filter(|run| run.rows.len() > step);
        let limiting = ahead.min_by_key(|run| run.output.keys.get(run.rows.start + step)).cloned();
        let bound = limiting.as_ref().map(|run| run.output.keys.get(run.rows.start + step));
        let mut parts = vec![Vec::new(); roles.len()];
        for run in &mut runs {
            let end = bound.map_or(run.rows.end, |bound| run.end_of(bound, step));
            if end > run.rows.start {
                parts[run.side() as usize].push(run.output.parcel.slice(run.rows.start..end));
                run.rows.start = end;
            }
        }
        runs.retain(|run| !run.rows.is_empty());
        let window = Window::new(
            roles.iter().zip(parts).map(|(roles, parts)| roles.gathered(parts)).collect(),
            first,
        );
        step = (step * WINDOW / window.sorted.len()).clamp(step / 2 + 8, 2 * step).min(WINDOW);
        visit(&window)?;
    }
    Ok(())
}

impl Window {
    fn new(sides: Vec<Records>, first: Side) -> Self {
        let mut window = Self { sides, sorted: Vec::new() };
        let mut sorted = Vec::with_capacity(window.sides.iter().map(Records::len).sum());
        // The sort is stable, so this leaves it little to do within a key.
        let mut in_turn: Vec<_> = window.sides.iter().collect();
        in_turn.sort_by_key(|side| side.roles.side != first);
        for side in in_turn {
            let mark = if side.roles.side == Side::Right { RIGHT } else { 0 };
            sorted.extend(side.all().map(|record| (record.key().word(), record.row | mark)));
        }
        let key = |place| window.get(place).key();
        let by_heads = window.sides.iter().all(Records::has_only_heads);
        let in_full = |a, b| compare(window.get(a), window.get(b), first);
        let break_tie =
            |a, b| if by_heads && (a ^ b) & RIGHT == 0 { Ordering::Equal } else { in_full(a, b) };
        sort_by_head(&mut sorted, key, break_tie);
        window.sorted = sorted;
        window
    }

    #[inline(always)]
    fn get(&self, place: u32) -> Record<'_> {
        self.sides[(place / RIGHT) as usize].get(place % RIGHT)
    }

    /// Makes a reduce call for each key.
    #[inline(always)]
    pub fn calls<'w>(
        &'w self,
        task: &'w Task,
        tally: &mut KeyTally,
        mut reduce: impl FnMut(ReduceCall<'w>) -> Done,
    ) -> Done {
        let has_tails = self.sides.iter().any(|side| side.keys.has_tails());
        let same_key = |a: &Ranked, b: &Ranked| {
            a.0 == b.0 && (!has_tails || self.get(a.1).key() == self.get(b.1).key())
        };
        let mut calls = 0;
        for places in self.sorted.chunk_by(same_key) {
            let (one, right) = (
                self.get(places[0].1),
                places.iter().map(|entry| u64::from(entry.1 / RIGHT)).sum::<u64>(),
            );
            task.note(|| Event::Reduce(one.label().if_present()));
            tally.add(one, places.len() as u64 - right, places.len() as u64);
            calls += 1;
            reduce(ReduceCall { window: self, task, places: places.iter() })?;
            task.handle(0)?;
        }
        task.counters().reduce_calls += calls;
        Ok(())
    }
}

impl<'w> ReduceCall<'w> {
    /// The record that comes next, without taking it.
    pub fn peek(&self) -> Option<Record<'w>> {
        self.places.as_slice().first().map(|entry| self.window.get(entry.1))
    }
}

/// It ends early if the attempt dies, and then nothing more can be written.
impl<'w> Iterator for ReduceCall<'w> {
    type Item = Record<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Record<'w>> {
        let record = self.window.get(self.places.next().filter(|_| self.task.survives(1))?.1);
        self.task.note(|| Event::See(record.id()));
        Some(record)
    }
}
