//! The reduce-side sort-merge join: shuffle both inputs by key, and pair them in the reducers.
//!
//! It assumes nothing about its inputs. Each output file is sorted by key. The skew and Bloom
//! joins are this join with another way to route a record.

use super::by_key::map;
use super::shuffle_hash;
use crate::engine::emitter::Emitter;
use crate::engine::execution::Stream;
use crate::engine::feed::Feed;
use crate::engine::joining::{Joined, Joiner, Kept};
use crate::engine::key_tally::KeyTally;
use crate::engine::records::{Record, Roles};
use crate::engine::shuffle::exchange::{Mappers, Order};
use crate::engine::shuffle::merge::{ReduceCall, merge};
use crate::engine::shuffle::reducers::{self, Reducer};
use crate::engine::task::Done;
use crate::plan::Side;

#[inline]
// ANCHOR: reduce
/// One reduce call: all the records of one key, in sorted order.
fn reduce(records: ReduceCall, secondary_sort: bool, held: &mut Kept, out: &mut Joined) -> Done {
    let mut waiting = Vec::new();
    for record in records {
        match record.side() {
            Side::Right => held.push(record),
            // The right records came first, so this one need not be kept.
            Side::Left if secondary_sort => out.join(record, held.rows())?,
            // Its match may still be to come.
            Side::Left => waiting.push(held.besides(record)),
        }
    }
    for record in waiting {
        out.join(record, held.rows())?;
    }
    Ok(())
}
// ANCHOR_END: reduce

/// A missing key matches nothing, not even itself, so none of its records is held.
fn pass_through(mut records: ReduceCall, out: &mut Joined) -> Done {
    records.try_for_each(|record| match record.side() {
        Side::Left => out.join(record, std::iter::empty()),
        Side::Right => out.unmatched(record),
    })
}

pub fn start(feeds: [Feed<'_>; 2]) -> Done<Stream<'_>> {
    let inboxes = Mappers::new(&feeds, Order::ByKey)?.run(map)?;
    let (Feed { run, number, .. }, joiner) = (&feeds[0], Joiner::new(feeds[0].operation));
    Ok(reducers::stream(run, *number, inboxes, move |reducer, out| {
        if out.operation.broadcast_side().is_some() {
            return shuffle_hash::run_reducer(&joiner, reducer, out);
        }
        let tally = run_reducer(&joiner, reducer, out, KeyTally::default(), |_| true)?;
        shuffle_hash::count_matches_once(&joiner, reducer, out)?;
        Ok(tally)
    }))
}

/// Runs one reducer. Of a right record that found no match here, `answers_for` says whether it is
/// this reducer's to treat as unmatched.
pub fn run_reducer(
    joiner: &Joiner,
    reducer: &Reducer,
    emitter: &mut Emitter,
    mut tally: KeyTally,
    answers_for: impl Fn(Record) -> bool,
) -> Done<KeyTally> {
    let (task, secondary_sort) = (reducer.task, emitter.run.plan.settings.secondary_sort);
    let roles = Side::BOTH.map(|side| Roles::of(emitter.operation, side));
    let keeps_right = joiner.pairing.kind.keeps_unmatched(Side::Right);
    let (first, mut held) =
        (if secondary_sort { Side::Right } else { Side::Left }, Kept::new(task));
    merge(task, reducer.shares, &roles, first, |window| {
        let (left, right) = (&window.sides[0], &window.sides[1]);
        joiner.hold(right, &|side, visit| reducer.revisit(side, visit), emitter).meet(left, |out| {
            window.calls(task, &mut tally, |call| {
                if call.peek().is_some_and(|record| !record.has_key()) {
                    return pass_through(call, out);
                }
                reduce(call, secondary_sort, &mut held, out)?;
                let rights = held.rows().take_while(|_| keeps_right).map(|row| right.get(row));
                rights
                    .filter(|&record| answers_for(record))
                    .try_for_each(|record| out.unmatched(record))?;
                held.clear();
                Ok(())
            })
        })
    })?;
    Ok(tally)
}
