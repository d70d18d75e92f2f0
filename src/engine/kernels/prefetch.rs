//! Asking for scattered memory before a loop reads it, so that the cache's misses overlap.

use crate::table::Batch;
use crate::table::cache::{CACHED_BYTES, ask_for};
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Int64Type};

/// Asks for these items of a list.
pub fn at<T>(list: &[T], places: &[u32]) {
    if size_of_val(list) > CACHED_BYTES {
        places.iter().for_each(|&place| ask_for(list, place as usize));
    }
}

/// Asks for the numbers in some rows of a batch. Copying a text asks for what it needs.
pub fn rows(batch: &Batch, rows: &[u32]) {
    for column in &batch.columns {
        if let Some(numbers) = column.as_primitive_opt::<Int64Type>() {
            at(numbers.values(), rows);
        } else if let Some(numbers) = column.as_primitive_opt::<Decimal128Type>() {
            at(numbers.values(), rows);
        }
    }
}
