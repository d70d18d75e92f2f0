//! From a left record and its candidates to rows: the join's condition, and the kinds of join.

use super::gather::{Gather, Pairs};
use super::size::{PairCount, Revisit};
use crate::compute;
use crate::engine::emitter::Emitter;
use crate::engine::kernels::hash_table::NONE;
use crate::engine::records::{Record, Records, Roles};
use crate::engine::task::{Done, Task};
use crate::engine::trace::{Event, ItemId};
use crate::plan::{JoinKind, Operation, Pairing, Side};

/// What all the tasks of a join share.
pub struct Joiner<'a> {
    operation: &'a Operation,
    pub pairing: &'a Pairing,
    output: Gather,
    condition: Option<Gather>,
    pairs: PairCount,
}

/// A task's side of a join: some right records, to which left ones are brought a batch at a time.
pub struct Held<'h, 'e> {
    joiner: &'h Joiner<'h>,
    inputs: Revisit<'h>,
    emitter: &'h mut Emitter<'e>,
    right: &'h Records,
    /// Which right records have had a match, if the join keeps those that have not.
    matched: Vec<bool>,
    rows: Pairs,
    /// Pairs that wait for the condition to be tested. A left record without candidates has a pair
    /// with no right row, and a right record that is done with has one with no left row.
    untested: Pairs,
}

/// Takes the matches of one batch of left records, and writes rows.
pub struct Joined<'j, 'h, 'e> {
    held: &'j mut Held<'h, 'e>,
    left: &'j Records,
    kind: JoinKind,
    /// Whether candidates go through `untested`. A traced run's do, and are noted there.
    defers: bool,
    /// Whether a left record without candidates leaves no row and no event.
    skips_unmatched: bool,
    batch_rows: usize,
    left_matched: u64,
}

#[inline(always)]
// ANCHOR: kinds
/// Writes the rows of one left record, given the right records that match it.
fn write_left(left: u32, matches: impl Iterator<Item = u32>, kind: JoinKind, out: &mut Joined) {
    let mut matches = matches.peekable();
    match (kind, matches.peek().copied()) {
        // Semi and anti joins only ask whether there is a match.
        (JoinKind::Semi | JoinKind::Mark, Some(first)) => out.row(left, first),
        (JoinKind::Anti, Some(_)) => {}
        (_, Some(_)) => {
            for right in matches {
                out.row(left, right);
            }
        }
        (_, None) if kind.keeps_unmatched(Side::Left) => out.row(left, NONE),
        (_, None) => {}
    }
}
// ANCHOR_END: kinds

impl<'a> Joiner<'a> {
    pub fn new(operation: &'a Operation) -> Self {
        let pairing = operation.join().expect("only a join has two inputs");
        let condition = pairing
            .condition
            .as_ref()
            .map(|test| Gather::new(operation, std::slice::from_ref(test)));
        let output = Gather::new(operation, &operation.select);
        Self { operation, pairing, output, condition, pairs: PairCount::default() }
    }

    pub fn hold<'h, 'e>(
        &'h self,
        right: &'h Records,
        inputs: Revisit<'h>,
        emitter: &'h mut Emitter<'e>,
    ) -> Held<'h, 'e> {
        let matched =
            vec![
                false;
                if self.pairing.kind.keeps_unmatched(Side::Right) { right.len() } else { 0 }
            ];
        Held {
            joiner: self,
            inputs,
            emitter,
            right,
            matched,
            rows: Pairs::default(),
            untested: Pairs::default(),
        }
    }
}

impl<'h, 'e> Held<'h, 'e> {
    pub fn task(&self) -> &'e Task {
        self.emitter.task
    }

    /// Notes that the task has all of the right records in memory, if it has room for them.
    pub fn load(&self) -> Done {
        self.emitter.load(self.right)
    }

    /// Counts pairs against the join's limit.
    pub fn expect_pairs(&self, pairs: usize) -> Done {
        self.joiner.pairs.add(pairs, self.joiner.operation, self.inputs)
    }

    /// Has `join` find the matches of a batch of left records, and writes the rows.
    pub fn meet(
        &mut self,
        left: &Records,
        join: impl FnOnce(&mut Joined<'_, 'h, 'e>) -> Done,
    ) -> Done {
        let (task, kind) = (self.task(), self.joiner.pairing.kind);
        let defers = self.joiner.condition.is_some() || task.is_traced;
        let mut out = Joined {
            held: self,
            left,
            kind,
            defers,
            skips_unmatched: !task.is_traced && !kind.keeps_unmatched(Side::Left),
            batch_rows: task.batch_rows(),
            left_matched: 0,
        };
        join(&mut out)?;
        out.flush()?;
        task.counters().left_matched += out.left_matched;
        Ok(())
    }

    /// Is done with these right rows: writes those that nothing has matched, if the join keeps them.
    pub fn finish(&mut self, mut rows: impl Iterator<Item = u32>) -> Done {
        let (right, nothing) =
            (self.right, Roles::of(self.joiner.operation, Side::Left).gathered(Vec::new()));
        self.meet(&nothing, |out| rows.try_for_each(|row| out.unmatched(right.get(row))))
    }

    /// Which right records have had a match.
    pub fn matched(&self) -> &[bool] {
        &self.matched
    }

    /// Takes account of the matches that another task found.
    pub fn add_matched(&mut self, matched: &[bool]) {
        self.matched.iter_mut().zip(matched).for_each(|(ours, theirs)| *ours |= theirs);
    }
}

impl Joined<'_, '_, '_> {
    /// Joins a left record to those of some right rows that pass the condition.
    #[inline(always)]
    pub fn join(&mut self, left: Record<'_>, candidates: impl Iterator<Item = u32>) -> Done {
        let mut candidates = candidates.peekable();
        if candidates.peek().is_none() && self.skips_unmatched {
            return Ok(());
        }
        if !self.defers {
            self.settle(left.row, candidates);
            return self.flush_if(self.held.rows.len());
        }
        let untested = &mut self.held.untested;
        let before = untested.len();
        candidates.for_each(|right| untested.push(left.row, right));
        if untested.len() == before {
            untested.push(left.row, NONE);
        }
        self.flush_if(self.held.untested.len())
    }

    /// Is done with a right record: writes it if nothing has matched it, and the join keeps such.
    #[inline(always)]
    pub fn unmatched(&mut self, right: Record<'_>) -> Done {
        if self.held.matched.is_empty() {
            return Ok(());
        }
        if self.defers {
            self.held.untested.push(NONE, right.row)
        } else {
            self.release(right.row)
        }
        self.flush_if(self.held.rows.len() + self.held.untested.len())
    }

    #[inline(always)]
    fn settle(&mut self, left: u32, matches: impl Iterator<Item = u32>) {
        let mut is_matched = false;
        write_left(left, matches.inspect(|_| is_matched = true), self.kind, self);
        self.left_matched += u64::from(is_matched);
    }

    #[inline(always)]
    fn row(&mut self, left: u32, right: u32) {
        self.held.rows.push(left, right);
        if let Some(matched) = self.held.matched.get_mut(right as usize) {
            *matched = true;
        }
    }

    fn release(&mut self, right: u32) {
        if !self.held.matched[right as usize] {
            self.held.rows.push(NONE, right);
        }
    }

    #[inline(always)]
    fn flush_if(&mut self, waiting: usize) -> Done {
        if waiting < self.batch_rows { Ok(()) } else { self.flush() }
    }

    #[inline(never)]
    fn flush(&mut self) -> Done {
        self.held.task().handle(0)?;
        self.held.expect_pairs(self.held.rows.len() + self.held.untested.len())?;
        self.test()?;
        let Held { joiner, emitter, right, rows, .. } = &mut *self.held;
        if rows.len() > 0 {
            let made = joiner.output.of(rows, &self.left.parcel.batch, &right.parcel.batch);
            let sources = |at: usize| {
                [ids(self.left, &rows.left[at..=at]), ids(right, &rows.right[at..=at])].concat()
            };
            emitter.write_selected(&joiner.output.exprs, &made, sources)?;
            rows.clear();
        }
        Ok(())
    }

    /// Tests the condition on all the waiting pairs at once, then settles each record in turn.
    fn test(&mut self) -> Done {
        let mut untested = std::mem::take(&mut self.held.untested);
        let (joiner, task, right) = (self.held.joiner, self.held.task(), self.held.right);
        let mut passes: Vec<bool> = untested
            .left
            .iter()
            .zip(&untested.right)
            .map(|(&l, &r)| l != NONE && r != NONE)
            .collect();
        if let Some(condition) = &joiner.condition {
            let (mut whole, mut places) = (Pairs::default(), Vec::new());
            for at in (0..passes.len()).filter(|&at| passes[at]) {
                whole.push(untested.left[at], untested.right[at]);
                places.push(at);
            }
            task.counters().pairs_tested += whole.len() as u64;
            let pairs = condition.of(&whole, &self.left.parcel.batch, &right.parcel.batch);
            let holds = compute::select(&condition.exprs[0], &pairs)
                .map_err(|error| self.held.emitter.blame(error))?;
            places.into_iter().zip(&holds).for_each(|(at, holds)| passes[at] = holds);
        }
        let mut start = 0;
        for same in untested.left.chunk_by(|a, b| a == b && *a != NONE) {
            let (left, pairs) = (same[0], start..start + same.len());
            start = pairs.end;
            let with = |wanted: bool| {
                pairs
                    .clone()
                    .filter(|&at| passes[at] == wanted)
                    .map(|at| untested.right[at])
                    .collect::<Vec<_>>()
            };
            if left == NONE {
                self.release(untested.right[pairs.start]);
                continue;
            }
            let record = self.left.get(left);
            if record.has_key() {
                task.note(|| Event::Match {
                    item: record.id(),
                    matches: ids(right, &with(true)),
                    rejected: ids(right, &with(false)),
                });
            }
            self.settle(left, pairs.filter(|&at| passes[at]).map(|at| untested.right[at]));
        }
        untested.clear();
        self.held.untested = untested;
        Ok(())
    }
}

fn ids(records: &Records, rows: &[u32]) -> Vec<ItemId> {
    rows.iter().filter(|&&row| row != NONE).map(|&row| records.get(row).id()).collect()
}
