//! The running totals of `min` and `max`: the best value so far.

use super::prefetch;
use super::sums::each_value;
use crate::table::{Batch, Type, Value};
use arrow_array::types::{Decimal128Type, Int64Type};
use arrow_array::{Array, ArrayRef, Decimal128Array, Int64Array};
use arrow_schema::DataType;
use std::sync::Arc;

/// Only one of the lists is used, by the type of the values.
#[derive(Default)]
pub struct Extremes {
    whole: Vec<Option<i64>>,
    wide: Vec<Option<i128>>,
    /// The value and, if it comes with one, its spelling, which settles a tie.
    any: Vec<Vec<Value>>,
}

#[inline(always)]
fn keep_better<T: Ord + Copy>(best: &mut Option<T>, value: T, greatest: bool) {
    let rival = best.unwrap_or(value);
    *best = Some(if greatest { rival.max(value) } else { rival.min(value) });
}

impl Extremes {
    /// Adds values or partial results, which have the same columns.
    pub fn add(
        &mut self,
        groups: &[u32],
        group_count: usize,
        values: &Batch,
        types: &[Type],
        greatest: bool,
    ) {
        let first = &values.columns[0];
        match (first.data_type(), types.len()) {
            (DataType::Int64, 1) => {
                self.whole.resize(group_count, None);
                prefetch::at(&self.whole, groups);
                each_value::<Int64Type>(groups, first, |group, value| {
                    keep_better(&mut self.whole[group], value, greatest)
                });
            }
            (DataType::Decimal128(..), 1) => {
                self.wide.resize(group_count, None);
                each_value::<Decimal128Type>(groups, first, |group, value| {
                    keep_better(&mut self.wide[group], value, greatest)
                });
            }
            _ => {
                self.any.resize(group_count, Vec::new());
                let mut value = vec![Value::Null; types.len()];
                for (row, &group) in groups.iter().enumerate() {
                    for ((cell, column), &kind) in value.iter_mut().zip(&values.columns).zip(types)
                    {
                        cell.read(column, kind, row);
                    }
                    let best = &mut self.any[group as usize];
                    if !value[0].is_null() && (best.is_empty() || (value > *best) == greatest) {
                        best.clone_from(&value);
                    }
                }
            }
        }
    }

    pub fn state(mut self, group_count: usize, types: &[Type]) -> Vec<ArrayRef> {
        match (types[0].arrow(), types.len()) {
            (DataType::Int64, 1) => {
                self.whole.resize(group_count, None);
                vec![Arc::new(Int64Array::from(self.whole))]
            }
            (kind @ DataType::Decimal128(..), 1) => {
                self.wide.resize(group_count, None);
                vec![Arc::new(Decimal128Array::from(self.wide).with_data_type(kind))]
            }
            _ => {
                self.any.resize(group_count, Vec::new());
                self.any.iter_mut().for_each(|best| best.resize(types.len(), Value::Null));
                Batch::of_rows(&self.any, types).columns
            }
        }
    }
}
