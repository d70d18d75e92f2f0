//! Sessionization: a secondary sort brings each key's records to its reducer in time order, and
//! the reducer cuts them wherever they pause for longer than the gap.

use super::by_key::map;
use crate::engine::emitter::Emitter;
use crate::engine::execution::{Attempt, Stream};
use crate::engine::feed::Feed;
use crate::engine::kernels::totals::{self, Totals};
use crate::engine::key_tally::KeyTally;
use crate::engine::records::{Record, Records};
use crate::engine::shuffle::exchange::{Mappers, Order};
use crate::engine::shuffle::merge::{ReduceCall, merge};
use crate::engine::shuffle::reducers;
use crate::engine::task::{Done, Task};
use crate::plan::{Fault, Sessions, Side, Subject};
use crate::table::{DAY, DataError, Type, Value};
use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Int64Type};

// ANCHOR: core
/// The records come in time order, so only the open session need be in memory.
fn reduce(records: ReduceCall, clock: &Clock, gap: i128, sessions: &mut OpenSessions) {
    let mut previous = None;
    for record in records {
        let time = clock.time_of(record);
        if previous.is_none_or(|previous| time - previous > gap) {
            sessions.start();
        }
        sessions.add(record);
        previous = Some(time);
    }
}
// ANCHOR_END: core

/// The time of each record of a batch, in the smallest unit of its column.
struct Clock(Vec<i128>);

impl Clock {
    fn of(column: &dyn Array) -> Self {
        Self(match column.as_primitive_opt::<Int64Type>() {
            Some(whole) => whole.values().iter().map(|&time| time.into()).collect(),
            None => column.as_primitive::<Decimal128Type>().values().to_vec(),
        })
    }

    fn time_of(&self, record: Record<'_>) -> i128 {
        self.0[record.row as usize]
    }
}

/// The gap in the unit of a time column. Times are whole units apart, so it can be rounded down.
fn in_units(gap: &Value, kind: Type) -> i128 {
    let (digits, scale) = gap.exact().unwrap_or_default();
    let scaled = |to: u8| match to.checked_sub(scale) {
        Some(more) => digits.saturating_mul(10_i128.pow(more.into())),
        None => digits / 10_i128.pow((scale - to).into()),
    };
    match kind {
        Type::Decimal(scale) => scaled(scale),
        Type::Timestamp { .. } | Type::Time => scaled(9),
        Type::Date => scaled(9) / DAY,
        _ => scaled(0),
    }
}

/// Sessions that are not yet written. Their totals are added up a column at a time.
#[derive(Default)]
struct OpenSessions {
    /// Their records' rows, in turn, and where each session starts among them.
    rows: Vec<u32>,
    starts: Vec<usize>,
}

impl OpenSessions {
    fn start(&mut self) {
        self.starts.push(self.rows.len());
    }

    fn add(&mut self, record: Record<'_>) {
        self.rows.push(record.row);
    }

    fn write(&mut self, records: &Records, sessions: &Sessions, out: &mut Emitter) -> Done {
        let Self { rows, mut starts } = std::mem::take(self);
        let (count, batch, measures) =
            (starts.len(), &records.parcel.batch, &out.operation.measures);
        starts.push(rows.len());
        let members: Vec<_> = starts.windows(2).map(|ends| &rows[ends[0]..ends[1]]).collect();
        let numbers =
            (0..).zip(&members).flat_map(|(number, rows)| std::iter::repeat_n(number, rows.len()));
        let sizes: Vec<_> = members.iter().map(|rows| rows.len() as u64).collect();
        let mut totals = Totals::new(measures);
        let results =
            (totals.add(&numbers.collect::<Vec<u32>>(), count, &batch.take(&rows.clone().into())))
                .and_then(|()| totals::results(measures, &totals.states(count, &sizes)));
        let firsts = members.iter().map(|rows| rows[0]).collect();
        let lasts = members.iter().map(|rows| rows[rows.len() - 1]).collect();
        let mut made = batch.select(&records.roles.key).take(&firsts);
        made.columns.extend(results.map_err(|error| out.blame(error))?);
        made.columns.extend(
            [firsts, lasts]
                .iter()
                .flat_map(|ends| batch.select(&[sessions.shown_time]).take(ends).columns),
        );
        out.task.holding(count.min(1));
        out.write(&made, |session| {
            members[session].iter().map(|&row| records.get(row).id()).collect()
        })
    }
}

pub fn start<'a>(feed: Feed<'a>, sessions: &'a Sessions) -> Done<Stream<'a>> {
    let Feed { run, number, .. } = feed;
    let (roles, feeds) = ([feed.roles.clone()], [feed]);
    let gap = in_units(&sessions.gap, roles[0].types[sessions.time]);
    let read = |feed: &Feed, attempt: &Attempt, task: &Task, block| {
        let records = feed.roles.gathered(feed.block(attempt, task, block)?);
        let is_timeless = records.parcel.batch.columns[sessions.time].null_count() > 0;
        if is_timeless { Err(timeless(feed, sessions).into()) } else { Ok(records) }
    };
    let inboxes = Mappers::new(&feeds, Order::ByKey)?.run_after(read, map)?;
    Ok(reducers::stream(run, number, inboxes, move |reducer, out| {
        let (task, mut tally, mut open) =
            (reducer.task, KeyTally::default(), OpenSessions::default());
        merge(task, reducer.shares, &roles, Side::Left, |window| {
            let records = &window.sides[0];
            let clock = Clock::of(&records.parcel.batch.columns[sessions.time]);
            window.calls(task, &mut tally, |call| {
                reduce(call, &clock, gap, &mut open);
                if open.starts.len() < task.batch_rows() {
                    Ok(())
                } else {
                    open.write(records, sessions, out)
                }
            })?;
            open.write(records, sessions, out)
        })?;
        Ok(tally)
    }))
}

/// The fault of a record that has no time.
fn timeless(feed: &Feed, sessions: &Sessions) -> Fault {
    let name = &feed.input.fields[sessions.time].column.name;
    let cause =
        format!("the value in the column `{name}` is missing, so its record belongs to no session");
    let error = DataError::new(cause).with_help("give the record a time, or remove it");
    let Some(number) = feed.input.table() else { return Subject::Job.blame(error) };
    let table = &feed.run.plan.tables[number];
    Subject::Table(number)
        .blame(error.at(table.column(name).and_then(|at| table.first_missing(at))))
}
