//! Running an operation's mappers, and sorting their output into the reducers' inboxes.

use super::inbox::{Inboxes, Share, Trip};
use super::outbox::{Addresses, Outbox};
use super::spill;
use crate::engine::execution::Attempt;
use crate::engine::feed::Feed;
use crate::engine::kernels::bands::Bands;
use crate::engine::kernels::wire;
use crate::engine::records::{Records, Stretch};
use crate::engine::task::{Done, Stop, Task};
use crate::engine::trace::{DropReason, Event, Role};
use crate::plan::{PartitionerKind, Side, Transfer, Work};
use crate::table::{KeyLabel, Partitioner, Partitions};
use arrow_array::UInt32Array;
use arrow_schema::SortOptions;
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

/// How a mapper orders each reducer's share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsRead,
    /// By [`Bands`] alone. That is no sort to a reader: it only helps a reducer's cache.
    ByBand,
    ByKey,
}

/// The mappers of one operation.
pub struct Mappers<'f, 'a> {
    feeds: &'f [Feed<'a>],
    order: Order,
    pub partitions: Partitions,
}

impl<'f, 'a> Mappers<'f, 'a> {
    /// Sets the partitioner up. Only ranges call for a sample.
    pub fn new(feeds: &'f [Feed<'a>], order: Order) -> Done<Self> {
        let Feed { run, operation, number, roles, .. } = &feeds[0];
        let is_total_order = matches!(operation.work, Work::Sort(_));
        let kind =
            if is_total_order { PartitionerKind::Range } else { run.plan.settings.partitioner };
        let (mut partitioner, count) = (kind.unbounded(), operation.partitions());
        if let Partitioner::Range(bounds) = &mut partitioner
            && operation.shuffles()
            && count == run.plan.settings.reducers
            && (count > 1 || !is_total_order)
        {
            *bounds =
                feeds[0].sample()?.range_bounds(|a, b| order_of_labels(a, b, &roles.directions));
            run.report(*number, |outcome| outcome.range_bounds.clone_from(bounds));
        }
        let partitions =
            Partitions::new(&partitioner, count, &roles.key_types(), &roles.directions);
        // Where the order of a share would show, it is left as a cluster would have it.
        let shows = order == Order::ByBand && (run.is_traced || run.plan.settings.compress);
        Ok(Self { feeds, order: if shows { Order::AsRead } else { order }, partitions })
    }

    /// Runs a mapper on each block. `map` says where its records go.
    pub fn run(&self, map: impl Fn(Stretch, &Addresses, &mut Outbox) + Sync) -> Done<Arc<Inboxes>> {
        self.run_after(
            |feed, attempt, task, block| {
                Ok(with_keys(feed, task, feed.roles.gathered(feed.block(attempt, task, block)?)))
            },
            map,
        )
    }

    /// Likewise, for mappers that `read` something other than just their block's records.
    pub fn run_after(
        &self,
        read: impl Fn(&Feed, &Attempt, &Task, usize) -> Done<Records> + Sync,
        map: impl Fn(Stretch, &Addresses, &mut Outbox) + Sync,
    ) -> Done<Arc<Inboxes>> {
        let Feed { run, operation, number, .. } = self.feeds[0];
        if let Some(inboxes) = run.finished_shuffle(number) {
            return Ok(inboxes);
        }
        let (mappers, lost) = (operation.mappers(), OnceLock::new());
        let outputs = run.tasks(mappers.len(), |attempt, number| {
            let (side, block) = mappers[number];
            let feed = &self.feeds[side as usize];
            attempt.task(feed.task_id(Role::Mapper, number), |task| {
                let mut shares =
                    self.map_block(feed, task, block, &read(feed, attempt, task, block)?, &map);
                if let Some(fetched_by) = run.loss_of(task) {
                    shares.retain(|&(reducer, _)| reducer < fetched_by);
                    lost.get_or_init(|| (number, fetched_by, shares));
                    return Err(Stop::Crash(Box::new(Event::Lost { fetched_by })));
                }
                // The first reducers have the lost attempt's output, and the rest fetch this one's.
                if let Some((_, fetched_by, earlier)) = lost.get().filter(|lost| lost.0 == number) {
                    shares.retain(|(reducer, _)| reducer >= fetched_by);
                    shares.splice(..0, earlier.iter().cloned());
                }
                task.log().sent = shares
                    .iter()
                    .map(|(reducer, share)| (*reducer, share.rows.len() as u64))
                    .collect();
                Ok(shares)
            })
        })?;
        let mut inboxes = vec![Vec::new(); operation.tasks];
        outputs.into_iter().flatten().for_each(|(reducer, share)| inboxes[reducer].push(share));
        let inboxes = Arc::new(inboxes);
        let written = |side: Side| {
            let of_side = |shares: &Vec<Share>| {
                let shares = shares.iter().filter(|share| share.side() == side);
                shares.map(|share| (share.block, share.rows.len() as u64)).collect()
            };
            inboxes.iter().map(of_side).collect()
        };
        match run
            .plan
            .adaptation(number, || self.feeds.iter().map(|feed| written(feed.roles.side)).collect())
        {
            Some(adaptation) => Err(run.pause(number, adaptation, inboxes)),
            None => Ok(inboxes),
        }
    }

    fn map_block(
        &self,
        feed: &Feed,
        task: &Task,
        block: usize,
        records: &Records,
        map: impl Fn(Stretch, &Addresses, &mut Outbox),
    ) -> Vec<(usize, Share)> {
        let (settings, stays) = (&feed.run.plan.settings, feed.input.transfer == Transfer::InPlace);
        let addresses = Addresses(match stays {
            true => vec![block as u32; records.len()],
            false => self
                .partitions
                .of(&records.parcel.batch.select(&records.roles.key).columns, &records.keys),
        });
        let mut outbox = Outbox {
            task,
            reducers: feed.operation.tasks,
            letters: Vec::with_capacity(records.len()),
        };
        map(records.all(), &addresses, &mut outbox);
        // One block may be half of a table, so each list goes as soon as it is done with.
        drop(addresses);
        task.counters().map_output += if stays { 0 } else { outbox.letters.len() as u64 };
        let (letters, bands) = match self.order {
            Order::AsRead => (spill::sorted_by_reducer(&outbox.letters), Bands::ONE),
            Order::ByBand => spill::sorted_by_band(&outbox.letters, &records.keys, outbox.reducers),
            Order::ByKey => (spill::sort(&outbox.letters, records, settings, task), Bands::ONE),
        };
        drop(outbox);
        let rows = UInt32Array::from(letters.iter().map(|letter| letter.row).collect::<Vec<_>>());
        let counts: Vec<_> = spill::by_reducer(&letters).collect();
        drop(letters);
        let (output, mut start) = (Arc::new(records.roles.records(records.parcel.take(&rows))), 0);
        let sizes = if stays || settings.compress { Vec::new() } else { wire::sizes(&output) };
        let share = |(reducer, count)| {
            let rows = start..start + count;
            start = rows.end;
            let bytes = match settings.compress && !stays {
                true => compressed_size(&output, output.stretch(rows.clone())),
                false => sizes
                    .get(rows.clone())
                    .unwrap_or_default()
                    .iter()
                    .map(|&size| u64::from(size))
                    .sum(),
            };
            let (trip, output) =
                (if stays { Trip::Stays } else { Trip::Shuffled }, Arc::clone(&output));
            let share = Share {
                mapper: task.id.number,
                attempt: task.attempt,
                block,
                output,
                rows,
                bands,
                bytes,
                trip,
            };
            (reducer, share)
        };
        counts.into_iter().map(share).collect()
    }
}

/// Drops the records that a join has no use for, because they lack a key.
fn with_keys(feed: &Feed, task: &Task, block: Records) -> Records {
    let side: Side = feed.roles.side;
    let drops = feed.operation.join().is_some_and(|join| !join.kind.keeps_unmatched(side));
    let Some(has_key) = block.has_key.as_ref().filter(|_| drops) else { return block };
    for record in block.all().filter(|record| !record.has_key()) {
        task.note(|| Event::Drop(record.id(), DropReason::MissingKey));
    }
    let rows = UInt32Array::from_iter_values(has_key.inner().set_indices_u32());
    feed.roles.records(block.parcel.take(&rows))
}

fn compressed_size(output: &Records, share: Stretch<'_>) -> u64 {
    let (columns, mut bytes) = (wire::value_columns(output), Vec::new());
    share.for_each(|record| wire::write(record, &columns, &mut bytes));
    lz4_flex::block::compress_prepend_size(&bytes).len() as u64
}

/// The order that keys with these values have.
fn order_of_labels(a: &KeyLabel, b: &KeyLabel, directions: &[SortOptions]) -> Ordering {
    let mut orders = a.0.iter().zip(&b.0).enumerate().map(|(nth, (a, b))| {
        let is_reversed =
            directions.get(nth).is_some_and(|direction| match a.is_null() || b.is_null() {
                true => !direction.nulls_first,
                false => direction.descending,
            });
        if is_reversed { b.cmp(a) } else { a.cmp(b) }
    });
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
