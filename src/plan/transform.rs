//! What is done to records one at a time, between two operations.

use super::expr::Expr;
use super::fault::{Fault, Subject};
use super::tree::{Clause, Field};
use crate::compute;
use crate::table::{Batch, DataError};
use arrow_array::cast::AsArray;
use arrow_array::{LargeStringArray, NullArray, UInt32Array};
use std::sync::Arc;

/// A filter, a projection, or the splitting of lines into words.
#[derive(Clone, Debug)]
pub struct Transform {
    /// What it does.
    pub action: Action,
    /// The columns that it leaves.
    pub fields: Vec<Field>,
    /// Those of them that nothing reads, and that a filter therefore does not copy.
    pub unread: Vec<usize>,
    /// The parts of the query that ask for it.
    pub clauses: Vec<Clause>,
}

/// What a [`Transform`] does.
#[derive(Clone, Debug)]
pub enum Action {
    /// Keeps the records for which this is true.
    Filter(Expr),
    /// Makes these columns.
    Project(Vec<Expr>),
    /// Repeats each record for every word in this column, with the word as a last column.
    Words(usize),
}

impl Transform {
    /// The records that it makes of a batch. Only a filter may be given packed columns.
    pub fn apply(&self, batch: &Batch) -> Result<Batch, Fault> {
        let blame = |error| Subject::first_of(&self.clauses).blame(error);
        match &self.action {
            Action::Project(columns) => project(columns, batch).map_err(blame),
            Action::Filter(predicate) => {
                let kept = compute::select(predicate, batch).map_err(blame)?;
                if kept.count_set_bits() == batch.rows {
                    return Ok(batch.unpacked());
                }
                let mut wanted = batch.clone();
                self.unread
                    .iter()
                    .for_each(|&at| wanted.columns[at] = Arc::new(NullArray::new(batch.rows)));
                Ok(wanted.take(&UInt32Array::from_iter_values(kept.set_indices_u32())))
            }
            Action::Words(column) => {
                let lines = (0..).zip(batch.columns[*column].as_string::<i64>());
                let (rows, words): (Vec<u32>, Vec<&str>) = lines
                    .flat_map(|(row, line)| {
                        line.unwrap_or_default()
                            .split_ascii_whitespace()
                            .map(move |word| (row, word))
                    })
                    .unzip();
                let (rows, mut lines) = (UInt32Array::from(rows), batch.clone());
                // A copy of its whole line with every word would be quadratic, and is never read.
                lines.columns[*column] = Arc::new(LargeStringArray::new_null(batch.rows));
                let mut made = lines.take(&rows);
                made.columns.push(Arc::new(LargeStringArray::from(words)));
                Ok(made)
            }
        }
    }
}

/// The values of some expressions for each record.
pub fn project(columns: &[Expr], batch: &Batch) -> Result<Batch, DataError> {
    let columns = columns.iter().map(|column| compute::evaluate(column, batch));
    Ok(Batch { columns: columns.collect::<Result<_, _>>()?, rows: batch.rows })
}
