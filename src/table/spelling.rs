//! Writing a column's values as text, just as [`Value`] writes one.

use super::cells::{Extent, list_strings};
use super::types::Type;
use super::value::Value;
use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Int64Type};
use jiff::civil::DateTime;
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
            each(array, room, extents, |row, out| write_decimal(values[row].into(), 0, out));
        }
        Type::Decimal(scale) => {
            let values = array.as_primitive::<Decimal128Type>().values();
            each(array, room, extents, |row, out| write_decimal(values[row], scale.into(), out));
        }
        Type::Date => {
            let values = array.as_primitive::<Int64Type>().values();
            each(array, room, extents, |row, out| match Value::Date(values[row]).clock() {
                Some(day) if day.year() >= 0 => write_date(day, out),
                _ => any(row, out),
            });
        }
        Type::Timestamp { zoned } => {
            let values = array.as_primitive::<Decimal128Type>().values();
            each(array, room, extents, |row, out| {
                match Value::Timestamp(values[row], zoned).clock() {
                    Some(clock) if clock.year() >= 0 => {
                        write_date(clock, out);
                        write_time(clock, out);
                        out.extend(zoned.then_some(b'Z'));
                    }
                    _ => any(row, out),
                }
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

fn two_digits(number: i8) -> [u8; 2] {
    [b'0' + number as u8 / 10, b'0' + number as u8 % 10]
}

#[inline(always)]
fn write_date(clock: DateTime, out: &mut Vec<u8>) {
    let parts =
        [(clock.year() / 100) as i8, (clock.year() % 100) as i8, clock.month(), clock.day()];
    let [[a, b], [c, d], [e, f], [g, h]] = parts.map(two_digits);
    out.extend_from_slice(&[a, b, c, d, b'-', e, f, b'-', g, h]);
}

/// The seconds' last digit and their fraction are a decimal.
fn write_time(clock: DateTime, out: &mut Vec<u8>) {
    let [[a, b], [c, d], [e, _]] = [clock.hour(), clock.minute(), clock.second()].map(two_digits);
    out.extend_from_slice(&[b' ', a, b, b':', c, d, b':', e]);
    let nanos =
        i64::from(clock.second() % 10) * 1_000_000_000 + i64::from(clock.subsec_nanosecond());
    write_decimal(nanos.into(), 9, out);
}

#[inline(always)]
fn write_decimal(digits: i128, scale: usize, out: &mut Vec<u8>) {
    if digits < 0 {
        out.push(b'-');
    }
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(digits.unsigned_abs()) {
        Ok(size) => buffer.format(size),
        Err(_) => buffer.format(digits.unsigned_abs()),
    };
    let (whole, fraction) = digits.as_bytes().split_at(digits.len().saturating_sub(scale));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if let Some(last) = fraction.iter().rposition(|&digit| digit != b'0') {
        out.push(b'.');
        out.resize(out.len() + scale - fraction.len(), b'0');
        out.extend_from_slice(&fraction[..=last]);
    }
}
