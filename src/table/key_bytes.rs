//! Writing a key's values as bytes that compare as they do.
//!
//! | Value | Alone | In a key of several columns |
//! |---|---|---|
//! | missing | no bytes | `0` |
//! | a number | eight, big-endian, and sixteen more if it needs them | its sign and length in one, and only the bytes that it needs |
//! | a text | its UTF-8, with `0` and `1` escaped | that and `0` |

use super::value::canonical_float;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, BooleanArray, LargeStringArray};
use arrow_buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::{DataType, SortOptions};
use fearless_simd::{Level, dispatch};

/// The order of an ascending column, with missing values first.
const ASCENDING: SortOptions = SortOptions { descending: false, nulls_first: true };

fn is_alone(columns: &[ArrayRef], orders: &[SortOptions]) -> bool {
    columns.len() == 1 && orders.first().is_none_or(|order| *order == ASCENDING)
}

/// The integers of a lone column, if each is the head of its key, and all of it.
pub fn as_heads(columns: &[ArrayRef], orders: &[SortOptions]) -> Option<ScalarBuffer<i64>> {
    let whole = columns.first()?.as_primitive_opt::<Int64Type>()?;
    (is_alone(columns, orders) && whole.null_count() == 0 && !any_is_extreme(whole.values()))
        .then(|| whole.values().clone())
}

/// Some bytes, and where each record's key starts and ends in them.
pub fn of(
    columns: &[ArrayRef],
    orders: &[SortOptions],
    rows: usize,
) -> (Buffer, ScalarBuffer<i64>, ScalarBuffer<i64>) {
    let order = |nth: usize| orders.get(nth).copied().unwrap_or(ASCENDING);
    let is_alone = is_alone(columns, orders);
    let parts: Vec<KeyColumn> = columns.iter().map(|column| KeyColumn::of(column)).collect();
    if let [KeyColumn { nulls: None, cells: KeyCells::Text(texts, false) }] = parts[..]
        && is_alone
        && texts.offsets().lengths().fold(true, |all, length| all & (length > 0))
    {
        let ends = texts.offsets().inner();
        return (texts.values().clone(), ends.slice(0, rows), ends.slice(1, rows));
    }
    let mut starts = vec![0; rows];
    parts.iter().for_each(|part| part.add_room(&mut starts));
    let size = starts.iter_mut().fold(0, |before, room| before + std::mem::replace(room, before));
    let (mut bytes, mut ends) = (vec![0; size as usize + 8], starts.clone());
    for (nth, part) in parts.iter().enumerate() {
        part.write((!is_alone).then(|| order(nth)), &mut bytes, &mut ends);
    }
    // Zeros at the end of a tail say nothing, as those of a head do not.
    for (&start, end) in starts.iter().zip(&mut ends) {
        while *end > start + 8 && bytes[*end as usize - 1] == 0 {
            *end -= 1;
        }
    }
    (bytes.into(), starts.into(), ends.into())
}

/// Whether eight bytes cannot tell a number from a missing value, or from a larger number.
#[inline(always)]
fn is_extreme(number: i128) -> bool {
    number <= i64::MIN.into() || number >= i64::MAX.into()
}

/// The two extremes are neighbours when numbers wrap, and this form of the test is vectorised.
fn any_is_extreme(numbers: &[i64]) -> bool {
    let is_extreme = |number: &i64| number.wrapping_sub(i64::MAX) as u64 >> 1 == 0;
    dispatch!(Level::new(), _ => numbers.iter().fold(false, |any, it| any | is_extreme(it)))
}

/// One column of a key.
struct KeyColumn<'a> {
    nulls: Option<&'a NullBuffer>,
    cells: KeyCells<'a>,
}

enum KeyCells<'a> {
    Flags(&'a BooleanArray),
    Whole(&'a [i64]),
    Wide(&'a [i128]),
    Floats(&'a [f64]),
    /// And whether any has a byte to escape.
    Text(&'a LargeStringArray, bool),
}

impl<'a> KeyColumn<'a> {
    fn of(column: &'a dyn Array) -> Self {
        let cells = match column.data_type() {
            DataType::Boolean => KeyCells::Flags(column.as_boolean()),
            DataType::Int64 => KeyCells::Whole(column.as_primitive::<Int64Type>().values()),
            DataType::Float64 => KeyCells::Floats(column.as_primitive::<Float64Type>().values()),
            DataType::Decimal128(..) => {
                KeyCells::Wide(column.as_primitive::<Decimal128Type>().values())
            }
            _ => {
                let texts = column.as_string::<i64>();
                let ends = texts.value_offsets();
                let bytes = &texts.value_data()[ends[0] as usize..ends[texts.len()] as usize];
                KeyCells::Text(texts, memchr::memchr2(0, 1, bytes).is_some())
            }
        };
        Self { nulls: column.nulls().filter(|nulls| nulls.null_count() > 0), cells }
    }

    /// Adds to each record's room the most that this column may write.
    fn add_room(&self, room: &mut [i64]) {
        let numbers = |any_extreme: bool| if any_extreme { 24 } else { 9 };
        let each = match self.cells {
            KeyCells::Text(texts, has_escapes) => {
                let lengths =
                    texts.offsets().lengths().map(|length| length << u8::from(has_escapes));
                return room
                    .iter_mut()
                    .zip(lengths)
                    .for_each(|(room, length)| *room += length as i64 + 2);
            }
            KeyCells::Whole(whole) => numbers(any_is_extreme(whole)),
            KeyCells::Flags(_) | KeyCells::Wide(_) | KeyCells::Floats(_) => numbers(true),
        };
        room.iter_mut().for_each(|room| *room += each);
    }

    /// Adds the column to each key, and moves its end. `among_several` has the column's order,
    /// unless it is alone and ascending.
    fn write(&self, among_several: Option<SortOptions>, bytes: &mut [u8], ends: &mut [i64]) {
        let mut keys = Unfinished { nulls: self.nulls, among_several, bytes, ends };
        match self.cells {
            KeyCells::Flags(flags) => keys.add_numbers(|row| flags.value(row).into()),
            KeyCells::Whole(numbers) => keys.add_numbers(|row| numbers[row].into()),
            KeyCells::Wide(numbers) => keys.add_numbers(|row| numbers[row]),
            KeyCells::Floats(numbers) => keys.add_numbers(|row| {
                let bits = canonical_float(numbers[row]).to_bits() as i64;
                (bits ^ ((bits >> 63) & i64::MAX)).into()
            }),
            KeyCells::Text(texts, has_escapes) => {
                keys.add(|row, out| write_text(texts.value(row).as_bytes(), has_escapes, out))
            }
        }
    }
}

/// Keys that are about to be given a column.
struct Unfinished<'a> {
    nulls: Option<&'a NullBuffer>,
    among_several: Option<SortOptions>,
    bytes: &'a mut [u8],
    ends: &'a mut [i64],
}

impl Unfinished<'_> {
    fn add_numbers(&mut self, number: impl Fn(usize) -> i128) {
        match self.among_several {
            None => self.add(|row, out| write_lone_number(number(row), out)),
            Some(_) => self.add(|row, out| write_short_number(number(row), out)),
        }
    }

    /// `write` puts one row's value at the front of some zeros, and says how long it is.
    fn add(&mut self, write: impl Fn(usize, &mut [u8]) -> usize) {
        let SortOptions { descending, nulls_first } = self.among_several.unwrap_or(ASCENDING);
        for (row, end) in self.ends.iter_mut().enumerate() {
            let out = &mut self.bytes[*end as usize..];
            if self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
                // No value starts with 0xFF, even inverted.
                (out[0], *end) = (if nulls_first { 0 } else { 0xFF }, *end + 1);
                continue;
            }
            let length = write(row, out);
            if descending {
                out[..length].iter_mut().for_each(|byte| *byte = !*byte);
            }
            *end += length as i64;
        }
    }
}

#[inline(always)]
fn write_lone_number(number: i128, out: &mut [u8]) -> usize {
    let head = number.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
    out[..8].copy_from_slice(&(head ^ i64::MIN).to_be_bytes());
    if !is_extreme(number) {
        return 8;
    }
    out[8..24].copy_from_slice(&(number ^ i128::MIN).to_be_bytes());
    24
}

/// Two ids then fit in a key's head. A longer number is further from zero, and so is its first byte
/// from `0x80`.
#[inline(always)]
fn write_short_number(number: i128, out: &mut [u8]) -> usize {
    let sign = number >> 127;
    let length = 16 - (number ^ sign).leading_zeros() / 8;
    out[0] = (0x80 + length as u8) ^ sign as u8;
    match 64_u32.checked_sub(8 * length) {
        Some(rest) => out[1..9].copy_from_slice(&(number as u64).unbounded_shl(rest).to_be_bytes()),
        None => out[1..17].copy_from_slice(&(number << (128 - 8 * length)).to_be_bytes()),
    }
    1 + length as usize
}

#[inline(always)]
fn write_text(text: &[u8], has_escapes: bool, out: &mut [u8]) -> usize {
    let mut length = text.len().max(1);
    match text {
        [] => out[0] = 1,
        [only] if !has_escapes => out[0] = *only,
        _ if !has_escapes => out[..length].copy_from_slice(text),
        _ => {
            let escaped =
                |&byte| if byte < 2 { [Some(1), Some(byte + 1)] } else { [Some(byte), None] };
            length = out
                .iter_mut()
                .zip(text.iter().flat_map(escaped).flatten())
                .map(|(out, byte)| *out = byte)
                .count();
        }
    }
    length + 1
}
