//! The shuffle hash join: partition both inputs by key, then build and probe in each reducer.
//!
//! Nothing is sorted. The price is that a reducer holds all of its right records at once, where
//! the sort-merge join holds one key's.

use super::by_key::map;
use super::hash_join::{build, probe_batch};
use crate::engine::emitter::Emitter;
use crate::engine::execution::Stream;
use crate::engine::feed::Feed;
use crate::engine::joining::{Held, Joiner};
use crate::engine::key_tally::KeyTally;
use crate::engine::records::{Records, Roles};
use crate::engine::shuffle::exchange::{Mappers, Order};
use crate::engine::shuffle::inbox::{self, Share};
use crate::engine::shuffle::reducers::{self, Reducer};
use crate::engine::task::{BATCH_ROWS, Done};
use crate::engine::trace::Event;
use crate::plan::Side;

// ANCHOR: core
/// One reducer: a hash join of the two inputs' records that were sent to it.
fn reduce(left: impl Iterator<Item = Done<Records>>, right: &Records, out: &mut Held) -> Done {
    let table = build(right);
    for batch in left {
        probe_batch(&batch?, &table, out)?;
    }
    Ok(())
}
// ANCHOR_END: core

pub fn start(feeds: [Feed<'_>; 2]) -> Done<Stream<'_>> {
    let inboxes = Mappers::new(&feeds, Order::AsRead)?.run(map)?;
    let (Feed { run, number, .. }, joiner) = (&feeds[0], Joiner::new(feeds[0].operation));
    Ok(reducers::stream(run, *number, inboxes, move |reducer, out| {
        run_reducer(&joiner, reducer, out)
    }))
}

/// Runs one reducer, or one task of a join that adaptive execution has made a broadcast.
pub fn run_reducer(joiner: &Joiner, reducer: &Reducer, emitter: &mut Emitter) -> Done<KeyTally> {
    let (task, small) = (reducer.task, emitter.operation.broadcast_side().unwrap_or(Side::Right));
    inbox::fetch(task, reducer.shares, false);
    let (held, streamed): (Vec<&Share>, Vec<&Share>) =
        reducer.shares.iter().partition(|share| share.side() == small);
    let held =
        Roles::of(emitter.operation, small).gathered(held.into_iter().map(Share::parcel).collect());
    let streamed =
        streamed.into_iter().flat_map(|share| share.batches(task.batch_rows())).map(|batch| {
            task.handle(batch.len())?;
            batch.parcel.ids.iter().for_each(|&id| task.note(|| Event::See(id)));
            Ok(batch)
        });
    let inputs = |side, visit: &mut dyn FnMut(&Records) -> Done| reducer.revisit(side, visit);
    task.handle(held.len())?;
    emitter.load(&held)?;
    if small == Side::Right {
        let mut right = joiner.hold(&held, &inputs, emitter);
        reduce(streamed, &held, &mut right)?;
        right.finish(held.all().rows())?;
    } else {
        // The table is of the left records, and each right one probes it.
        let table = build(&held);
        for batch in streamed {
            let batch = batch?;
            joiner.hold(&batch, &inputs, emitter).meet(&held, |out| {
                batch.all().try_for_each(|right| {
                    table
                        .get(right.key())
                        .try_for_each(|left| out.join(held.get(left), [right.row].into_iter()))?;
                    out.unmatched(right)
                })
            })?;
        }
    }
    count_matches_once(joiner, reducer, emitter)?;
    let all: Vec<_> = reducer.shares.iter().flat_map(|share| share.batches(BATCH_ROWS)).collect();
    Ok(KeyTally::of_unsorted(&all))
}

/// A left record that several tasks have is to count as matched once, if it matches in any.
pub fn count_matches_once(joiner: &Joiner, reducer: &Reducer, emitter: &Emitter) -> Done {
    let Some(shares) = &reducer.unsplit else { return Ok(()) };
    let (right, left): (Vec<&Share>, Vec<&Share>) =
        shares.iter().partition(|share| share.side() == Side::Right);
    let right = Roles::of(emitter.operation, Side::Right)
        .gathered(right.into_iter().map(Share::parcel).collect());
    emitter.run.rehearse(|attempt| {
        attempt.task(reducer.task.id, |task| {
            let (left, mut discard) =
                (left.iter().flat_map(|share| share.batches(BATCH_ROWS)), |_| Ok(()));
            let inputs =
                |side, visit: &mut dyn FnMut(&Records) -> Done| reducer.revisit(side, visit);
            reduce(
                left.map(Ok),
                &right,
                &mut joiner.hold(
                    &right,
                    &inputs,
                    &mut Emitter::new(emitter.run, task, &mut discard),
                ),
            )?;
            reducer.task.counters().left_matched = task.counters().left_matched;
            Ok(())
        })
    })
}
