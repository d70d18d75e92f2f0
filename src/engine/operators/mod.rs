//! The algorithms, one file each. The book prints the functions between their `ANCHOR` comments.
//!
//! A file's `start` runs whatever must finish before any row can be made, such as a shuffle or the
//! building of a broadcast table. It returns the rest, which runs in the tasks that want the rows.

mod bloom;
mod broadcast_hash;
mod by_key;
mod group_by;
mod hash_join;
mod map_merge;
mod nested_loop;
mod order_by;
mod partitioned_hash;
mod query_per_event;
mod sessionize;
mod shuffle_hash;
mod skew;
mod sort_merge;

pub use bloom::BloomFilter;

use super::emitter::Emitter;
use super::execution::{Execution, Stream};
use super::feed::Feed;
use super::task::Done;
use super::trace::Role;
use crate::plan::{Side, Strategy, Work};

/// The rows of one operation of the plan.
pub(super) fn start<'a>(run: &'a Execution<'a>, number: usize) -> Done<Stream<'a>> {
    if !run.plan.operations[number].is_shared {
        return start_work(run, number);
    }
    let files = run.shared_rows(number, || start_work(run, number))?;
    Ok(Box::new(move |_, file, sink| files[file].iter().cloned().try_for_each(sink)))
}

fn start_work<'a>(run: &'a Execution<'a>, number: usize) -> Done<Stream<'a>> {
    let feed = |side| Feed::new(run, (number, side), |source| start(run, source));
    let join = match &run.plan.operations[number].work {
        Work::Join(join) => join,
        Work::Aggregate(_) => return group_by::start(feed(Side::Left)?),
        Work::Sessionize(sessions) => return sessionize::start(feed(Side::Left)?, sessions),
        Work::Sort(sort) => return order_by::start(feed(Side::Left)?, sort),
        Work::Pass => return Ok(pass(feed(Side::Left)?)),
    };
    let (right, left) = (feed(Side::Right)?, feed(Side::Left)?);
    let start = match join.strategy {
        Strategy::QueryPerEvent => query_per_event::start,
        Strategy::SortMerge => sort_merge::start,
        Strategy::ShuffleHash => shuffle_hash::start,
        Strategy::Skew => skew::start,
        Strategy::Bloom => bloom::start,
        Strategy::BroadcastHash => broadcast_hash::start,
        Strategy::PartitionedHash => partitioned_hash::start,
        Strategy::MapMerge => map_merge::start,
        Strategy::NestedLoop => nested_loop::start,
        Strategy::Auto | Strategy::GroupBy | Strategy::TwoStageGroupBy | Strategy::Sessionize => {
            unreachable!("the planner gives every join a way to join")
        }
    };
    start([left, right])
}

/// Mappers that write what they read.
fn pass(feed: Feed<'_>) -> Stream<'_> {
    Box::new(move |attempt, block, sink| {
        attempt.task(feed.task_id(Role::Mapper, block), |task| {
            let mut out = Emitter::new(feed.run, task, sink);
            feed.read(attempt, task, block, |records| {
                out.write(&records.batch, |row| vec![records.ids[row]])
            })
        })
    })
}
