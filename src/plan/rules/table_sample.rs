//! A few thousand records of a table, from which to guess at the rest.

use crate::table::{Batch, Form, Keys, Table};
use arrow_array::ArrayRef;
use std::collections::HashMap;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

/// A table with no more records than this is its own sample.
const RECORDS: usize = 4096;
/// At how many places a larger one is read, in case it is sorted.
const PLACES: usize = 4;

/// A table's position in a query, a column's in that table, and how the column is read.
type ColumnName = (usize, usize, Form);

/// The columns that have been sampled. Copies share them, so that the rules and the cutting into
/// stages read each once.
#[derive(Clone, Debug, Default)]
pub struct Samples(Arc<Mutex<HashMap<ColumnName, ArrayRef>>>);

impl Samples {
    /// `None` if the table is empty, or has a fault, which is the job's to report.
    pub(super) fn of(
        &self,
        number: usize,
        table: &Table,
        columns: &[(usize, Form)],
    ) -> Option<Batch> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let name = |&(position, form): &(usize, Form)| (number, position, form);
        let mut new = columns.to_vec();
        new.retain(|column| !known.contains_key(&name(column)));
        if !new.is_empty() {
            known.extend(new.iter().map(name).zip(take(table, &new)?.columns));
        }
        let columns: Vec<_> = columns.iter().map(|column| known[&name(column)].clone()).collect();
        Some(Batch { rows: columns.first()?.len(), columns })
    }
}

/// It is always the same records, whichever columns are asked for.
fn take(table: &Table, columns: &[(usize, Form)]) -> Option<Batch> {
    let blocks = table.block_count();
    let places = if table.estimated_records() > RECORDS as u64 { PLACES.min(blocks) } else { 1 };
    let read = |place: usize| {
        let (mut wanted, mut batches) = (RECORDS / places, Vec::new());
        for block in place * blocks / places..(place + 1) * blocks / places {
            for batch in table.scan(block, columns).ok()? {
                let batch = batch.ok()?;
                batches.push(batch.slice(0, batch.rows.min(wanted)));
                wanted = wanted.saturating_sub(batch.rows);
                if wanted == 0 {
                    return Some(batches);
                }
            }
        }
        Some(batches)
    };
    // Rayon's threads may all be waiting for this one, which is not theirs.
    let batches = thread::scope(|scope| {
        let others: Vec<_> = (1..places).map(|place| scope.spawn(move || read(place))).collect();
        let first = read(0);
        let others = others.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
        [first].into_iter().chain(others).collect::<Option<Vec<_>>>()
    })?
    .concat();
    (!batches.is_empty()).then(|| Batch::concat(&batches))
}

/// About how many distinct values a column has in all of a table's `records`.
///
/// Neighbours that are equal count as one run, since they say nothing of the rest. If few runs
/// share a value, then many values were not seen at all; Chao's estimator says how many.
pub(super) fn distinct(sample: &Batch, column: usize, records: f64) -> f64 {
    let keys = Keys::new(&sample.columns[column..=column], &[], sample.rows);
    let mut runs: Vec<_> = (0..sample.rows).map(|row| keys.get(row).mixed()).collect();
    runs.dedup();
    runs.sort_unstable();
    let times_seen: Vec<usize> = runs.chunk_by(u64::eq).map(<[u64]>::len).collect();
    let seen = times_seen.len() as f64;
    if sample.rows as f64 >= records {
        return seen;
    }
    let [once, twice] =
        [1, 2].map(|times| times_seen.iter().filter(|&&it| it == times).count() as f64);
    let all_runs = runs.len() as f64 * records / sample.rows as f64;
    if runs.len() == times_seen.len() && runs.len() > PLACES {
        return all_runs;
    }
    (seen + once * (once - 1.0).max(0.0) / (2.0 * (twice + 1.0))).min(all_runs)
}
