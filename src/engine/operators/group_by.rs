//! GROUP BY: shuffle by the grouping key, and aggregate each group in its reducer.
//!
//! Like Spark's, these reducers gather their groups in a hash table, so the shuffle need not sort.
//! They write the groups in key order. Any two partial results of a key merge into another, so a
//! combiner, a first-stage reducer and a final reducer differ only in what they write.

use super::by_key;
use crate::engine::describe::{self, partial_roles};
use crate::engine::emitter::Emitter;
use crate::engine::execution::{Attempt, Stream};
use crate::engine::feed::Feed;
use crate::engine::kernels::groups::{Grouped, Groups};
use crate::engine::kernels::radix::sort_by_head;
use crate::engine::kernels::totals;
use crate::engine::key_tally::KeyTally;
use crate::engine::records::{Parcel, Records, Stretch};
use crate::engine::shuffle::exchange::{Mappers, Order};
use crate::engine::shuffle::inbox;
use crate::engine::shuffle::outbox::{Addresses, Outbox};
use crate::engine::shuffle::reducers::{self, Reducer};
use crate::engine::task::{BATCH_ROWS, Done, Task};
use crate::engine::trace::{Event, Item};
use crate::plan::{Fault, Operation, Phase, Subject};
use crate::table::DataError;
use arrow_array::UInt32Array;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[inline(always)]
// ANCHOR: add_up
/// Merges each record into the running totals of its key. A combiner does this to its mapper's
/// block, and a reducer to all that it is sent.
fn add_up(records: Stretch, groups: &mut Groups) {
    for record in records {
        groups.entry(record.key()).add(record);
    }
}
// ANCHOR_END: add_up

// ANCHOR: deal
/// The first stage deals the records out evenly, whatever their keys. The second is a plain
/// GROUP BY of the partial results, of which no key has more than one for each share.
fn deal(block: Stretch, mapper: usize, shuffle: &mut Outbox) {
    for (turn, record) in block.enumerate() {
        shuffle.deal(record, (mapper + turn) % shuffle.reducers);
    }
}
// ANCHOR_END: deal

pub fn start(feed: Feed<'_>) -> Done<Stream<'_>> {
    let Feed { run, number, operation, .. } = feed;
    let (feeds, combines) = ([feed], operation.combines(&run.plan.settings));
    let map = |block: Stretch, partitioner: &Addresses, shuffle: &mut Outbox| {
        if operation.phase() != Phase::Partial {
            return by_key::map(block, partitioner, shuffle);
        }
        let mut by_key = vec![0; shuffle.reducers];
        block.clone().for_each(|record| by_key[partitioner.reducer_of(record)] += 1);
        shuffle.task.counters().one_stage_input = by_key;
        deal(block, shuffle.task.id.number, shuffle);
    };
    let mappers = Mappers::new(&feeds, Order::ByBand)?;
    // One block's groups are the best guess at how many the next has.
    let expected = AtomicUsize::new(0);
    let combine = |feed: &Feed, attempt: &Attempt, task: &Task, block| {
        let partials = combine(feed, attempt, task, block, expected.load(Relaxed))?;
        expected.store(partials.len(), Relaxed);
        Ok(partials)
    };
    let inboxes = if combines { mappers.run_after(combine, map) } else { mappers.run(map) }?;
    let are_partials = combines || operation.phase() == Phase::Final;
    Ok(reducers::stream(run, number, inboxes, move |reducer, out| {
        reduce(reducer, are_partials, out)
    }))
}

fn new_groups(grouping: &Operation, merges: bool, expected: usize) -> Groups<'_> {
    Groups::new(grouping.inputs[0].key_types(), &grouping.measures, merges, expected)
}

fn blame(grouping: &Operation) -> impl Fn(DataError) -> Fault {
    |error| Subject::first_of(&grouping.clauses).blame(error)
}

/// A mapper's block as one partial result for each of its keys.
fn combine(
    feed: &Feed,
    attempt: &Attempt,
    task: &Task,
    block: usize,
    expected: usize,
) -> Done<Records> {
    let (grouping, mut groups) = (feed.operation, new_groups(feed.operation, false, expected));
    feed.read(attempt, task, block, |parcel| {
        Ok(groups.take_in(&feed.roles.records(parcel), add_up).map_err(blame(grouping))?)
    })?;
    let Grouped { partials, sizes, members } = groups.finish(false);
    task.holding(partials.rows);
    // Hadoop counts a mapper's output before the combiner.
    task.counters().map_output = sizes.iter().sum::<u64>() - partials.rows as u64;
    let ids = members.iter().map(|_| task.next_item()).collect();
    let partials = partial_roles(grouping).records(Parcel { batch: partials, ids });
    for (partial, sources) in partials.all().zip(members) {
        let mut cells =
            describe::partials(grouping, &partials.parcel.batch.slice(partial.row as usize, 1))
                .remove(0);
        cells[..partials.roles.key.len()].iter_mut().for_each(|cell| cell.is_key = true);
        task.note(|| {
            Event::Make(
                partial.id(),
                Item { key: partial.label().if_present(), cells, stored: Vec::new(), sources },
            )
        });
    }
    Ok(partials)
}

fn reduce(reducer: &Reducer, are_partials: bool, out: &mut Emitter) -> Done<KeyTally> {
    let (task, grouping) = (reducer.task, out.operation);
    inbox::fetch(task, reducer.shares, false);
    let (mut tally, mut last, mut all) = (KeyTally::default(), 0, 0);
    for band in inbox::by_band(reducer.shares) {
        let mut groups = new_groups(grouping, are_partials, last);
        for records in band.iter().flat_map(|share| share.batches(BATCH_ROWS)) {
            groups.take_in(&records, add_up).map_err(blame(grouping))?;
        }
        let grouped = groups.finish(grouping.phase() != Phase::Partial);
        (last, all) = (grouped.partials.rows, all + grouped.partials.rows);
        write_in_order(grouped, &mut tally, out)?;
    }
    // Spark's reducer holds all of its groups at once.
    task.holding(all);
    task.counters().reduce_calls = all as u64;
    Ok(tally)
}

fn write_in_order(grouped: Grouped, tally: &mut KeyTally, out: &mut Emitter) -> Done {
    let (Grouped { partials, sizes, members }, task, grouping) = (grouped, out.task, out.operation);
    let groups = partial_roles(grouping).records(partials.into());
    let mut order: Vec<_> = groups.all().map(|group| (group.key().word(), group.row)).collect();
    let key = |row| groups.get(row).key();
    sort_by_head(&mut order, key, |a, b| key(a).cmp(&key(b)));
    for some in order.chunks(task.batch_rows()) {
        for group in some.iter().map(|&(_, row)| groups.get(row)) {
            let size = sizes[group.row as usize];
            task.note(|| Event::Reduce(group.label().if_present()));
            let seen = members.get(group.row as usize).map_or(&[][..], Vec::as_slice);
            for &id in seen {
                task.handle(1)?;
                task.note(|| Event::See(id));
            }
            task.handle(size as usize - seen.len())?;
            tally.add(group, size, size);
        }
        let mut rows = groups
            .parcel
            .batch
            .take(&UInt32Array::from_iter_values(some.iter().map(|entry| entry.1)));
        if grouping.phase() != Phase::Partial {
            let states = rows.columns.split_off(groups.roles.key.len());
            rows.columns
                .extend(totals::results(&grouping.measures, &states).map_err(blame(grouping))?);
        }
        out.write(&rows, |row| members[some[row].1 as usize].clone())?;
    }
    Ok(())
}
