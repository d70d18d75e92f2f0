//! Some records of a table, a column at a time.

use super::cells::take_strings;
use super::types::Type;
use super::value::Value;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{Array, ArrayRef, DictionaryArray, UInt32Array, new_empty_array};
use arrow_select::{concat::concat, take::take};

/// Columns of equal length. Their names and types are the table's or the plan's to know.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// An array for each column, of the kind that its [`Type`] names.
    pub columns: Vec<ArrayRef>,
    /// How many records it has, even if it has no columns.
    pub rows: usize,
}

/// A column of text that is still as Parquet stores it: a few values, and for each record a number.
/// Only [`Table::scan_packed`](super::Table::scan_packed) gives these.
pub fn packed(column: &dyn Array) -> Option<&DictionaryArray<UInt32Type>> {
    column.as_dictionary_opt()
}

/// A column as the array that its [`Type`] names.
pub fn unpacked(column: &ArrayRef) -> ArrayRef {
    packed(column).map_or_else(|| column.clone(), |texts| take_rows(texts.values(), texts.keys()))
}

fn take_rows(column: &ArrayRef, rows: &UInt32Array) -> ArrayRef {
    match column.as_string_opt() {
        Some(texts) if texts.value_data().len() < u32::MAX as usize => take_strings(texts, rows),
        _ => take(column, rows, None).expect("the rows exist"),
    }
}

impl Batch {
    /// A batch without records.
    pub fn empty(types: impl IntoIterator<Item = Type>) -> Self {
        let columns = types.into_iter().map(|kind| new_empty_array(&kind.arrow())).collect();
        Self { columns, rows: 0 }
    }

    /// A batch of these rows.
    pub fn of_rows(rows: &[Vec<Value>], types: &[Type]) -> Self {
        let column = |(at, &kind)| Value::column(rows.iter().map(|row: &Vec<_>| &row[at]), kind);
        Self { columns: types.iter().enumerate().map(column).collect(), rows: rows.len() }
    }

    /// The records of one or more batches, in turn.
    pub fn concat(batches: &[Self]) -> Self {
        let column = |at: usize| {
            let parts: Vec<&dyn Array> = batches.iter().map(|batch| &*batch.columns[at]).collect();
            concat(&parts).expect("the batches have the same types")
        };
        let columns = (0..batches[0].columns.len()).map(column).collect();
        Self { columns, rows: batches.iter().map(|batch| batch.rows).sum() }
    }

    /// The records at these positions. A null position gives a record of nulls.
    pub fn take(&self, rows: &UInt32Array) -> Self {
        let columns = self.columns.iter().map(|column| unpacked(&take_rows(column, rows)));
        Self { columns: columns.collect(), rows: rows.len() }
    }

    /// The same records, with no column [`packed`].
    pub fn unpacked(&self) -> Self {
        Self { columns: self.columns.iter().map(unpacked).collect(), rows: self.rows }
    }

    /// `rows` records from `start` on, without a copy.
    pub fn slice(&self, start: usize, rows: usize) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.slice(start, rows)).collect(),
            rows,
        }
    }

    /// The columns at these positions.
    pub fn select(&self, columns: &[usize]) -> Self {
        let columns = columns.iter().map(|&at| self.columns[at].clone()).collect();
        Self { columns, rows: self.rows }
    }

    /// One record's values.
    pub fn row(&self, types: &[Type], row: usize) -> Vec<Value> {
        self.columns.iter().zip(types).map(|(column, &kind)| Value::at(column, kind, row)).collect()
    }
}
