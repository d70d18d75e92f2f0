//! Records as a cluster would send them, which is how their bytes are counted.
//!
//! Tasks here share memory and hand batches over as they are. Records are written out in this
//! form only to be compressed.
//!
//! ```text
//! flags │ key head │ order head │ key tail │ order tail │ value
//!   1        8        0 or 8      each after its length
//! ```
//!
//! The value is the other columns, each but the last after its length. Most records have no tails
//! and a short value. Then the flags hold the value's length, and the value follows the heads.

use crate::engine::records::{Record, Records};
use crate::plan::Side;
use crate::table::Key;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use fearless_simd::{Level, dispatch};

/// The length in the flags of a record that is not in the short form.
const LONG: usize = 63;

/// The columns that make up the value.
pub fn value_columns(records: &Records) -> Vec<&ArrayRef> {
    let (roles, columns) = (&records.roles, records.parcel.batch.columns.iter().enumerate());
    let in_value = columns.filter(|(at, _)| !roles.key.contains(at) && !roles.order.contains(at));
    in_value.map(|(_, column)| column).collect()
}

/// The size of each record, as [`write`] writes it.
pub fn sizes(records: &Records) -> Vec<u32> {
    let (columns, mut sizes) = (value_columns(records), vec![0; records.len()]);
    for (nth, column) in columns.iter().enumerate() {
        add_sizes(column, nth + 1 == columns.len(), &mut sizes);
    }
    let whole = |key: Key<'_>, order: Key<'_>, value: u32| {
        let value = value as usize;
        let rest = match is_short(key, order, value) {
            true => value,
            false => prefixed(key.tail.len()) + prefixed(order.tail.len()) + prefixed(value),
        };
        (9 + if order.word() == 0 { 0 } else { 8 } + rest) as u32
    };
    if records.has_only_heads() {
        sizes.iter_mut().for_each(|size| *size = whole(Key::EMPTY, Key::EMPTY, *size));
    } else {
        for (size, record) in sizes.iter_mut().zip(records.all()) {
            *size = whole(record.key(), record.order(), *size);
        }
    }
    sizes
}

/// Adds the size of each of a column's cells, and unless it `is_last` that of the cell's length.
fn add_sizes(column: &dyn Array, is_last: bool, sizes: &mut [u32]) {
    let add = |(size, cell): (&mut u32, usize)| {
        *size += if is_last { cell } else { prefixed(cell) } as u32
    };
    let sizes = sizes.iter_mut();
    match column.data_type() {
        DataType::LargeUtf8 if column.null_count() == 0 => {
            sizes.zip(column.as_string::<i64>().offsets().lengths()).for_each(add);
        }
        DataType::Int64 if column.null_count() == 0 => {
            let numbers = column.as_primitive::<Int64Type>().values().iter();
            let size = |&number: &i64| number_size((zigzag(number.into()) as u64).into());
            dispatch!(Level::new(), _ => sizes.zip(numbers.map(size)).for_each(add));
        }
        DataType::Decimal128(..) if column.null_count() == 0 => {
            let numbers = column.as_primitive::<Decimal128Type>().values().iter();
            sizes.zip(numbers.map(|&number| number_size(zigzag(number)))).for_each(add);
        }
        DataType::LargeList(_) => {
            let lists = column.as_list::<i64>();
            let mut items = vec![0; lists.values().len()];
            add_sizes(lists.values(), false, &mut items);
            let size = |ends: &[i64]| items[ends[0] as usize..ends[1] as usize].iter().sum::<u32>();
            sizes.zip(lists.offsets().windows(2).map(|ends| size(ends) as usize)).for_each(add);
        }
        _ => {
            let mut cell = Vec::new();
            let written = |row| {
                cell.clear();
                write_cell(column, row, &mut cell);
                cell.len()
            };
            sizes.zip((0..column.len()).map(written)).for_each(add);
        }
    }
}

/// Appends one record, whose value is in these `columns`.
pub fn write(record: Record<'_>, columns: &[&ArrayRef], out: &mut Vec<u8>) {
    let (key, order, mut value, mut cell) = (record.key(), record.order(), Vec::new(), Vec::new());
    for (nth, column) in columns.iter().enumerate() {
        cell.clear();
        write_cell(column, record.row as usize, &mut cell);
        if nth + 1 == columns.len() { value.extend(&cell) } else { put_slice(&cell, &mut value) }
    }
    let length = if is_short(key, order, value.len()) { value.len() } else { LONG };
    let has_order = order.word() != 0;
    out.push(
        (length as u8) << 2 | u8::from(has_order) << 1 | u8::from(record.side() == Side::Right),
    );
    out.extend(key.word().to_le_bytes());
    out.extend(&order.word().to_le_bytes()[..if has_order { 8 } else { 0 }]);
    if length == LONG {
        [key.tail, order.tail, &value].into_iter().for_each(|part| put_slice(part, out));
    } else {
        out.extend(value);
    }
}

#[inline(always)]
fn is_short(key: Key<'_>, order: Key<'_>, value: usize) -> bool {
    key.tail.is_empty() && order.tail.is_empty() && value < LONG
}

fn write_cell(column: &dyn Array, row: usize, out: &mut Vec<u8>) {
    match column.data_type() {
        _ if column.is_null(row) => {}
        DataType::Boolean => out.push(column.as_boolean().value(row).into()),
        DataType::Int64 => {
            put_number(zigzag(column.as_primitive::<Int64Type>().value(row).into()), out)
        }
        DataType::Decimal128(..) => {
            put_number(zigzag(column.as_primitive::<Decimal128Type>().value(row)), out)
        }
        DataType::Float64 => {
            out.extend(column.as_primitive::<Float64Type>().value(row).to_le_bytes())
        }
        DataType::LargeUtf8 => out.extend(column.as_string::<i64>().value(row).as_bytes()),
        _ => {
            let (items, mut item) = (column.as_list::<i64>().value(row), Vec::new());
            for nth in 0..items.len() {
                item.clear();
                write_cell(&items, nth, &mut item);
                put_slice(&item, out);
            }
        }
    }
}

/// Moves the sign to the lowest bit, so that small numbers of either sign are short.
#[inline(always)]
fn zigzag(number: i128) -> u128 {
    ((number << 1) ^ (number >> 127)) as u128
}

/// Writes a number seven bits to the byte, low bits first.
fn put_number(mut number: u128, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline(always)]
fn number_size(number: u128) -> usize {
    (number | 1).ilog2() as usize / 7 + 1
}

fn put_slice(bytes: &[u8], out: &mut Vec<u8>) {
    put_number(bytes.len() as u128, out);
    out.extend_from_slice(bytes);
}

#[inline(always)]
fn prefixed(length: usize) -> usize {
    length + if length < 0x80 { 1 } else { number_size(length as u128) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::records::Roles;
    use crate::table::{Batch, Type, Value};
    use arrow_array::LargeListArray;

    #[test]
    fn the_sizes_are_those_of_the_bytes() {
        let row = |n: i64| {
            let text = |length: i64| Value::Text("x".repeat(length as usize));
            let sometimes = |value| if n % 7 == 0 { Value::Null } else { value };
            vec![
                text(n % 12),
                Value::Integer(-n.pow(5)),
                text(n),
                sometimes(Value::Decimal(n.into(), 2)),
            ]
        };
        let types = vec![Type::Text, Type::Integer, Type::Text, Type::Decimal(2)];
        let mut batch = Batch::of_rows(&(0..200).map(row).collect::<Vec<_>>(), &types);
        let list = |n: i64| Some((0..n % 5).map(move |item| (item != 2).then_some(n << item)));
        let lists = LargeListArray::from_iter_primitive::<Int64Type, _, _>((0..200).map(list));
        batch.columns.push(std::sync::Arc::new(lists));
        let records = Roles::keyed_by(vec![0], types).records(batch.into());
        for (record, size) in records.all().zip(sizes(&records)) {
            let mut bytes = Vec::new();
            write(record, &value_columns(&records), &mut bytes);
            assert_eq!(bytes.len(), size as usize, "record {}", record.row);
        }
    }
}
