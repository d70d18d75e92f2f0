//! The running totals of `top`, `most_common` and DISTINCT: each value of a group, and its count.
//!
//! `most_common` must keep them all, as one that leads nowhere can still lead overall.

use super::key_index::{KeyIndex, WARMED};
use super::radix::counting_sort;
use crate::table::{Batch, Keys, Type, Value};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, Int64Array, LargeListArray, UInt32Array};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use std::sync::Arc;

/// An *entry* is one value of one group.
pub struct Tallies {
    entries: KeyIndex,
    /// The group of each entry, and how often it came.
    groups: Vec<u32>,
    counts: Vec<i64>,
    values: Vec<Batch>,
}

/// The lists of some partial results, end to end.
pub struct Flattened {
    /// The row that each item comes from.
    pub rows: Vec<u32>,
    pub values: Batch,
    pub counts: Vec<i64>,
}

/// A state is a list for each column of the values, and a list of their counts.
pub fn flatten(state: &[ArrayRef]) -> Flattened {
    let ends = state[0].as_list::<i64>().offsets();
    let (start, length) = (ends[0] as usize, (ends[ends.len() - 1] - ends[0]) as usize);
    let mut columns: Vec<_> =
        state.iter().map(|lists| lists.as_list::<i64>().values().slice(start, length)).collect();
    let counts = columns
        .pop()
        .expect("a state ends with counts")
        .as_primitive::<Int64Type>()
        .values()
        .to_vec();
    let rows = (0..).zip(ends.lengths()).flat_map(|(row, items)| std::iter::repeat_n(row, items));
    Flattened { rows: rows.collect(), values: Batch { columns, rows: length }, counts }
}

impl Tallies {
    pub fn new(types: &[Type]) -> Self {
        let values = vec![Batch::empty(types.iter().copied())];
        Self { entries: KeyIndex::with_room_for(0), groups: Vec::new(), counts: Vec::new(), values }
    }

    /// Adds values, each once or as often as `counts` says.
    pub fn add(&mut self, groups: &[u32], values: &Batch, counts: Option<&[i64]>) {
        let numbers: ArrayRef =
            Arc::new(Int64Array::from_iter_values(groups.iter().map(|&group| group.into())));
        let keys = Keys::new(&[&[numbers], &values.columns[..]].concat(), &[], values.rows);
        let (mut fresh, nulls) = (Vec::new(), values.columns[0].nulls());
        for row in 0..values.rows {
            if row % WARMED == 0 {
                self.entries.warm((row..values.rows.min(row + WARMED)).map(|row| keys.get(row)));
            }
            if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                continue;
            }
            let entry =
                self.entries.get_or_insert(keys.get(row), self.groups.len() as u32) as usize;
            if entry == self.groups.len() {
                self.groups.push(groups[row]);
                self.counts.push(0);
                fresh.push(row as u32);
            }
            self.counts[entry] += counts.map_or(1, |counts| counts[row]);
        }
        self.values.push(values.take(&fresh.into()));
    }

    /// With `greatest`, only so many of each group's greatest values are kept, greatest first.
    pub fn state(mut self, group_count: usize, greatest: Option<usize>) -> Vec<ArrayRef> {
        let values = Batch::concat(&self.values);
        let (entries, mut order) = (Vec::from_iter(0..values.rows as u32), vec![0; values.rows]);
        counting_sort(&entries, &mut order, group_count, |&entry| {
            self.groups[entry as usize] as usize
        });
        if let Some(most) = greatest {
            let keys = Keys::new(&values.columns, &[], values.rows);
            for group in
                order.chunk_by_mut(|&a, &b| self.groups[a as usize] == self.groups[b as usize])
            {
                group.sort_by(|&a, &b| keys.get(b as usize).cmp(&keys.get(a as usize)));
                let mut room = most as i64;
                for count in group.iter().map(|&entry| entry as usize) {
                    self.counts[count] = self.counts[count].min(room);
                    room -= self.counts[count];
                }
            }
            order.retain(|&entry| self.counts[entry as usize] > 0);
        }
        let mut lengths = vec![0; group_count];
        order.iter().for_each(|&entry| lengths[self.groups[entry as usize] as usize] += 1);
        let (ends, mut all) = (OffsetBuffer::from_lengths(lengths), values);
        all.columns.push(Arc::new(Int64Array::from(self.counts)));
        let list = |items: ArrayRef| -> ArrayRef {
            let field = Field::new_list_field(items.data_type().clone(), true);
            Arc::new(LargeListArray::new(field.into(), ends.clone(), items, None))
        };
        all.take(&UInt32Array::from(order)).columns.into_iter().map(list).collect()
    }
}

/// One group's values as text, each with its count. They are spelt as their last column has them.
pub fn spelt(state: &[ArrayRef], types: &[Type], row: usize) -> Vec<(String, i64)> {
    let Flattened { values, counts, .. } =
        flatten(&state.iter().map(|lists| lists.slice(row, 1)).collect::<Vec<_>>());
    let text = |item| {
        Value::at(&values.columns[types.len() - 1], types[types.len() - 1], item).to_string()
    };
    (0..values.rows).map(text).zip(counts).collect()
}
