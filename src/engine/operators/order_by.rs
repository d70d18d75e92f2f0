//! ORDER BY and LIMIT.
//!
//! The range partitioner gives each reducer a stretch of the keys, so that its file follows on
//! from the one before. With a LIMIT, each mapper sends only its own first rows to one reducer.

use super::by_key::map;
use crate::engine::emitter::Emitter;
use crate::engine::execution::{Attempt, Stream};
use crate::engine::feed::Feed;
use crate::engine::key_tally::KeyTally;
use crate::engine::records::Records;
use crate::engine::shuffle::exchange::{Mappers, Order};
use crate::engine::shuffle::merge::merge;
use crate::engine::shuffle::reducers;
use crate::engine::task::{Done, Task};
use crate::engine::trace::{DropReason, Event};
use crate::plan::{Side, Sort};

/// The `most` records that sort first, in their own order.
fn first(records: Records, most: u64, task: &Task) -> Records {
    if records.len() as u64 <= most {
        return records;
    }
    let mut rows: Vec<u32> = records.all().rows().collect();
    rows.select_nth_unstable_by_key(most as usize, |&row| (records.get(row).key(), row));
    let mut dropped = rows.split_off(most as usize);
    if task.is_traced {
        dropped.sort_unstable();
        dropped
            .iter()
            .for_each(|&row| task.note(|| Event::Drop(records.get(row).id(), DropReason::Limit)));
    }
    rows.sort_unstable();
    records.roles.records(records.parcel.take(&rows.into()))
}

fn write(records: &Records, rows: &mut Vec<u32>, out: &mut Emitter) -> Done {
    let sorted = records.parcel.take(&std::mem::take(rows).into());
    out.write(&sorted.batch, |row| vec![sorted.ids[row]])
}

pub fn start<'a>(feed: Feed<'a>, sort: &'a Sort) -> Done<Stream<'a>> {
    let Feed { run, number, .. } = feed;
    let (roles, feeds) = ([feed.roles.clone()], [feed]);
    let wanted =
        sort.offset..sort.limit.map_or(u64::MAX, |limit| limit.saturating_add(sort.offset));
    let read = |feed: &Feed, attempt: &Attempt, task: &Task, block| {
        let mut parts = Vec::new();
        feed.read(attempt, task, block, |mut parcel| {
            // What is not among a batch's first rows is not among the block's.
            if parcel.batch.rows as u64 / 2 > wanted.end {
                parcel = first(feed.roles.records(parcel), wanted.end, task).parcel;
            }
            parts.push(parcel);
            Ok(())
        })?;
        Ok(first(feed.roles.gathered(parts), wanted.end, task))
    };
    let inboxes = Mappers::new(&feeds, Order::ByKey)?.run_after(read, map)?;
    Ok(reducers::stream(run, number, inboxes, move |reducer, out| {
        let (task, mut tally, mut rows, mut place) =
            (reducer.task, KeyTally::default(), Vec::new(), 0);
        merge(task, reducer.shares, &roles, Side::Left, |window| {
            window.calls(task, &mut tally, |call| {
                for record in call {
                    match wanted.contains(&place) {
                        true => rows.push(record.row),
                        false => task.note(|| Event::Drop(record.id(), DropReason::Limit)),
                    }
                    place += 1;
                }
                if rows.len() < task.batch_rows() {
                    Ok(())
                } else {
                    write(&window.sides[0], &mut rows, out)
                }
            })?;
            write(&window.sides[0], &mut rows, out)
        })?;
        Ok(tally)
    }))
}
