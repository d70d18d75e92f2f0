//! The nested-loop join: every mapper holds the whole right input, and tries every pair.
//!
//! It is the only join that needs no equality, and the only one whose work is the product of its
//! inputs' sizes whatever they hold.

use crate::engine::execution::Stream;
use crate::engine::feed::Feed;
use crate::engine::joining::{Broadcast, Held, Joined, MapSide};
use crate::engine::records::{Record, Records, Stretch};
use crate::engine::task::Done;
use crate::plan::Side;

// ANCHOR: core
/// With no key to narrow the search, every right record is a candidate for every left one.
fn pair_all(left: Stretch, right: &Records, out: &mut Joined) -> Done {
    for record in left {
        let candidates = right.all().filter(|other| may_match(record, *other));
        // `join` tests the join's condition on each pair.
        out.join(record, candidates.map(|other| other.row))?;
    }
    Ok(())
}
// ANCHOR_END: core

/// A hint can ask for this join where there are keys. Where there are none, all keys are alike.
#[inline]
fn may_match(left: Record, right: Record) -> bool {
    right.has_key() && right.key() == left.key()
}

fn join_batch(left: &Records, right: &Records, held: &mut Held) -> Done {
    held.expect_pairs(left.len() * right.len())?;
    held.meet(left, |out| pair_all(left.all(), right, out))
}

pub fn start(mut feeds: [Feed<'_>; 2]) -> Done<Stream<'_>> {
    let (right, ()) = Broadcast::load(&mut feeds[1], |_| ())?;
    let join = MapSide::new(feeds);
    let last = join.feeds[0].input.blocks() - 1;
    Ok(Box::new(move |attempt, block, sink| {
        join.mapper(attempt, block, sink, &right.records, |left, held| {
            right.send_to(held)?;
            left.for_each(|batch| join_batch(batch, &right.records, held))?;
            if block < last || !join.kind().keeps_unmatched(Side::Right) {
                return Ok(());
            }
            // No mapper knows what the others matched. As in Spark, one more pass finds that out.
            for other in 0..last {
                let matched = join.rehearse(other, &right.records, |batch, held| {
                    join_batch(batch, &right.records, held)
                })?;
                held.add_matched(&matched);
            }
            held.finish(right.records.all().rows())
        })
    }))
}
