//! The skew join: a sort-merge join that spreads each hot key over all the reducers.
//!
//! Each output file is sorted by key, but a hot key is in several, so the output is not
//! partitioned by key.

use super::sort_merge::run_reducer;
use crate::engine::execution::Stream;
use crate::engine::feed::Feed;
use crate::engine::joining::Joiner;
use crate::engine::kernels::key_index::KeyIndex;
use crate::engine::key_tally::{KeyTally, keys_of};
use crate::engine::records::{Record, Stretch};
use crate::engine::shuffle::exchange::{Mappers, Order};
use crate::engine::shuffle::outbox::{Addresses, Outbox};
use crate::engine::shuffle::reducers;
use crate::engine::task::{Done, Task};
use crate::english::{counted, grouped};
use crate::plan::{Expr, Fault, Routing, Side, Subject};
use crate::random::scramble;
use crate::table::{Batch, KeyLabel, Type, Value};
use crate::{compute, limits};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

// ANCHOR: core
fn map(block: Stretch, partitioner: &Addresses, dealer: &mut Dealer, shuffle: &mut Outbox) {
    for record in block {
        let home = partitioner.reducer_of(record);
        match (dealer.hot_key_of(record), record.side()) {
            // A hot key's left records are dealt out like cards.
            (Some(hot), Side::Left) => shuffle.deal(record, dealer.next_reducer(hot, record)),
            // Wherever one of them lands, a copy of its match must be waiting.
            (Some(_), Side::Right) if record.has_key() => shuffle.send_to_all(record, home),
            _ => shuffle.send(record, home),
        }
    }
}
// ANCHOR_END: core

/// The hot keys, by number.
struct HotKeys {
    numbers: KeyIndex,
    /// Whether any mapper has seen a left record of each.
    has_left: Vec<AtomicBool>,
}

/// Deals the hot keys' records out, for one attempt of a mapper.
struct Dealer<'a> {
    hot: &'a HotKeys,
    task: &'a Task,
    routing: Routing,
    reducers: usize,
    /// How many records of each hot key it has dealt.
    turns: Vec<usize>,
}

impl Dealer<'_> {
    #[inline(always)]
    fn hot_key_of(&self, record: Record<'_>) -> Option<usize> {
        self.hot.numbers.get(record.key()).map(|number| number as usize)
    }

    #[inline(always)]
    fn next_reducer(&mut self, hot: usize, record: Record<'_>) -> usize {
        let (mapper, turn) = (self.task.id.number, self.turns[hot]);
        self.turns[hot] += 1;
        if turn == 0 {
            self.hot.has_left[hot].store(true, Relaxed);
        }
        let choice = match self.routing {
            Routing::RoundRobin => (mapper + turn) as u64,
            Routing::Random => {
                let seed = scramble((mapper as u64) << 8 | self.task.attempt as u64);
                scramble(seed.wrapping_add(u64::from(record.row) + 1))
            }
        };
        (choice % self.reducers as u64) as usize
    }
}

pub fn start(feeds: [Feed<'_>; 2]) -> Done<Stream<'_>> {
    let Feed { run, number, operation, .. } = feeds[0];
    let (settings, types) = (&run.plan.settings, feeds[0].roles.key_types());
    let (labels, mut watched) = match &settings.hot_keys {
        Some(named) => (named_keys(named, &types, run.plan.joins().count() == 1)?, Vec::new()),
        None => {
            let sample = feeds[0].sample()?;
            (
                sample.hot_keys(),
                sample.commonest().into_iter().map(|(key, _)| key.clone()).collect(),
            )
        }
    };
    run.report(number, |outcome| {
        outcome.counters.hot_keys = labels.iter().map(KeyLabel::to_string).collect()
    });
    let (keys, mut numbers) = (keys_of(&labels, &types), KeyIndex::with_room_for(8 * labels.len()));
    (0..labels.len()).for_each(|nth| _ = numbers.get_or_insert(keys.get(nth), nth as u32));
    let hot =
        HotKeys { numbers, has_left: labels.iter().map(|_| AtomicBool::new(false)).collect() };
    check_copies(&feeds[1], &hot)?;

    let mappers = Mappers::new(&feeds, Order::ByKey)?;
    let inboxes = mappers.run(|block, partitioner, shuffle| {
        let (task, reducers, turns) = (shuffle.task, shuffle.reducers, vec![0; labels.len()]);
        map(
            block,
            partitioner,
            &mut Dealer { hot: &hot, task, routing: settings.routing, reducers, turns },
            shuffle,
        );
    })?;
    let rows: Vec<_> = labels.iter().map(|label| label.0.clone()).collect();
    let homes = mappers.partitions.of(&Batch::of_rows(&rows, &types).columns, &keys);
    watched.extend(labels);
    watched.sort_unstable();
    watched.dedup();
    let (watched, joiner) = (keys_of(&watched, &types), Joiner::new(operation));
    Ok(reducers::stream(run, number, inboxes, move |reducer, out| {
        // A copy that meets no left record here may have met one elsewhere. Only if the key has
        // none at all is it unmatched, and then its home reducer alone says so.
        run_reducer(&joiner, reducer, out, KeyTally::watching(Some(watched.clone())), |right| {
            hot.numbers.get(right.key()).map(|nth| nth as usize).is_none_or(|nth| {
                !hot.has_left[nth].load(Relaxed) && homes[nth] as usize == reducer.task.id.number
            })
        })
    }))
}

/// The keys that an author named, ascending. In a query of several joins, some may be another's.
fn named_keys(
    named: &[Vec<String>],
    types: &[Type],
    is_only_join: bool,
) -> Result<Vec<KeyLabel>, Fault> {
    let value = |(text, &kind): (&String, &Type)| {
        if text.is_empty() || kind == Type::Null {
            return Some(Value::Null);
        }
        let typed = Expr::Literal(Value::Text(text.clone()), Type::Text).cast(kind);
        let column = compute::evaluate(&typed, &Batch { columns: Vec::new(), rows: 1 }).ok()?;
        Some(Value::at(&column, kind, 0)).filter(|value| !value.is_null())
    };
    let mut keys = Vec::new();
    for values in named {
        let fault = |complaint: &str| {
            Subject::Setting("hot_keys")
                .fault(format!("the hot key `{}` {complaint}", values.join(", ")))
        };
        let key = match values.iter().zip(types).map(value).collect::<Option<_>>() {
            _ if values.len() != types.len() => {
                Err(fault(&format!("needs {}", counted(types.len() as u64, "value"))))
            }
            None => Err(fault("is not of the join key's type")),
            Some(values) => Ok(KeyLabel(values)),
        };
        keys.extend(if is_only_join { Some(key?) } else { key.ok() });
    }
    keys.sort_unstable();
    keys.dedup();
    Ok(keys)
}

/// Refuses a join whose copies of right records would be more than the limit.
fn check_copies(right: &Feed, hot: &HotKeys) -> Done {
    let (reducers, mut records) = (right.operation.tasks as u64, 0);
    // Most joins are too far from the limit to need counting.
    if right.input.estimate * reducers as f64 > limits::RECORDS as f64 / 100.0 {
        right.peek_all(|batch| {
            records += batch
                .all()
                .filter(|record| record.has_key() && hot.numbers.get(record.key()).is_some())
                .count() as u64;
            Ok(())
        })?;
    }
    if records * reducers <= limits::RECORDS {
        return Ok(());
    }
    let (copies, limit) = (grouped(records * reducers), grouped(limits::RECORDS));
    let help = format!(
        "every reducer gets the {} with a hot key; use fewer reducers, or swap the inputs",
        counted(records, "right record")
    );
    let cause = format!("this join would shuffle {copies} copies, and the limit is {limit}");
    Err(Subject::Setting("reducers").fault(cause).with_help(help).into())
}
