//! Writing a column's values as text, just as [`Value`] writes one.

use super::cells::{Extent, list_strings};
use super::types::Type;
use super::value::Value;
use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Int64Type};
use std::io::Write;

/// Lists the text of each value, and returns the bytes that it is in: `room`, or the array's own.
pub fn spell<'a>(
    array: &'a dyn Array,
    kind: Type,
    room: &'a mut Vec<u8>,
    extents: &mut Vec<Extent>,
) -> &'a [u8] {
    if let Some(strings) = array.as_string_opt() {
        return list_strings(strings, extents);
    }
    room.clear();
    extents.clear();
    let any = |row, out: &mut Vec<u8>| _ = write!(out, "{}", Value::at(array, kind, row));
    match kind {
        Type::Integer => {
            let values = array.as_primitive::<Int64Type>().values();
            each(array, room, extents, |row, out| write_decimal(values[row], 0, out));
        }
        Type::Decimal(scale) if scale <= 18 => {
            let values = array.as_primitive::<Decimal128Type>().values();
            each(array, room, extents, |row, out| match values[row].try_into() {
                Ok(digits) => write_decimal(digits, scale.into(), out),
                Err(_) => any(row, out),
            });
        }
        Type::Date => {
            let values = array.as_primitive::<Int64Type>().values();
            each(array, room, extents, |row, out| match Value::Date(values[row]).clock() {
                Some(day) if day.year() >= 0 => {
                    let [a, b] = two_digits(day.year() as u64 / 100);
                    let [c, d] = two_digits(day.year() as u64 % 100);
                    let ([e, f], [g, h]) =
                        (two_digits(day.month() as u64), two_digits(day.day() as u64));
                    out.extend_from_slice(&[a, b, c, d, b'-', e, f, b'-', g, h]);
                }
                _ => any(row, out),
            });
        }
        _ => each(array, room, extents, any),
    }
    room
}

#[inline(always)]
fn each(
    array: &dyn Array,
    out: &mut Vec<u8>,
    extents: &mut Vec<Extent>,
    write: impl Fn(usize, &mut Vec<u8>),
) {
    let nulls = array.nulls();
    extents.extend((0..array.len()).map(|row| {
        if nulls.is_some_and(|nulls| nulls.is_null(row)) {
            return Extent::MISSING;
        }
        let start = out.len();
        write(row, out);
        Extent::new(start, out.len())
    }));
}

fn two_digits(number: u64) -> [u8; 2] {
    [b'0' + (number / 10) as u8, b'0' + (number % 10) as u8]
}

#[inline(always)]
fn write_decimal(mut digits: i64, mut scale: usize, out: &mut Vec<u8>) {
    while scale > 0 && digits % 10 == 0 {
        (digits, scale) = (digits / 10, scale - 1);
    }
    if digits < 0 {
        out.push(b'-');
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(digits.unsigned_abs()).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if scale > 0 {
        out.push(b'.');
        out.resize(out.len() + scale - fraction.len(), b'0');
        out.extend_from_slice(fraction);
    }
}
