//! How a column's values are written, and reading its cells by that.

use super::cells::{CellTexts, Extent, trim};
use super::conventions::DateOrder;
use super::moments::{iso_date, iso_timestamp, read_clear, read_formatted, read_ordered};
use super::numerals::{
    POWERS, fixed_decimal, is_code, is_dialled, plain_integer, read_non_finite, read_number,
    simple_decimal,
};
use super::types::Type;
use super::value::Value;
use arrow_array::types::{Decimal128Type, Float64Type, Int64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray};
use std::sync::Arc;

/// How a column's values are written. Where a convention is not known, a value that needs it
/// cannot be read.
#[derive(Clone, Debug, Default)]
pub struct Notation {
    pub(super) mark: Option<u8>,
    pub(super) order: Option<DateOrder>,
    pub(super) format: Option<Arc<str>>,
    /// Whether `+7` is a number.
    pub(super) has_signs: bool,
    /// Whether its author gave its type, so that `007` is a number and `1` may be true.
    pub(super) is_declared: bool,
    /// Whether every value is written just as [`Value`] writes it.
    pub(super) is_plain: bool,
}

/// Reads `true` or `false` in any letter case, and if `or_digit` also 1 or 0.
pub(super) fn read_boolean(text: &[u8], or_digit: bool) -> Option<bool> {
    let is =
        |word: &[u8], digit: u8| text.eq_ignore_ascii_case(word) || (or_digit && text == [digit]);
    is(b"true", b'1').then_some(true).or(is(b"false", b'0').then_some(false))
}

impl Notation {
    /// The values of some cells, or the position of the first that is not a `kind` written this way.
    pub(super) fn parse(&self, cells: CellTexts<'_>, kind: Type) -> Result<ArrayRef, usize> {
        let text = cells.text;
        let exact = |cell: &[u8]| self.read(cell, kind)?.digits_as(kind);
        let whole = |cell: &[u8]| exact(cell)?.try_into().ok();
        // No cell has a zero byte.
        let (mark, is_plain) = (self.mark.unwrap_or(0), self.is_plain);
        let is_iso = self.format.is_none();
        match kind {
            Type::Integer if self.mark.is_none() => {
                fill::<Int64Type>(cells, kind, |cell| plain_integer(text, cell), whole)
            }
            Type::Integer => {
                let quick = |cell| {
                    let (digits, scale) = simple_decimal(text, cell, mark)?;
                    let one = POWERS[usize::from(scale)];
                    (scale == 0)
                        .then_some(digits)
                        .or_else(|| (!is_plain && digits % one == 0).then(|| digits / one))
                };
                fill::<Int64Type>(cells, kind, quick, whole)
            }
            Type::Decimal(scale) => {
                let quick = |cell: Extent| {
                    let fixed = fixed_decimal(text, cell, mark, scale.into()).filter(|_| !is_plain);
                    if let Some(digits) = fixed {
                        return Some(digits.into());
                    }
                    let (digits, own) = simple_decimal(text, cell, mark)?;
                    let power = *POWERS.get(usize::from(scale.checked_sub(own)?))?;
                    let is_loose = own > 0 && (text[cell.end as usize - 1] == b'0' || mark != b'.');
                    (!(is_plain && is_loose)).then(|| i128::from(digits) * i128::from(power))
                };
                fill::<Decimal128Type>(cells, kind, quick, exact)
            }
            Type::Float => {
                let quick = |cell: Extent| {
                    let cell = cell
                        .of(text)
                        .filter(|&cell| mark == b'.' && !is_code(cell) && !is_dialled(cell))?;
                    str::from_utf8(cell)
                        .ok()?
                        .parse()
                        .ok()
                        .filter(|number: &f64| number.is_finite())
                };
                fill::<Float64Type>(cells, kind, quick, |cell| self.read(cell, kind)?.float())
            }
            Type::Date => fill::<Int64Type>(
                cells,
                kind,
                |cell| iso_date(cell.of(text).filter(|_| is_iso)?),
                whole,
            ),
            Type::Timestamp { zoned } => {
                let quick = |cell: Extent| {
                    let read = iso_timestamp(cell.of(text)?)?;
                    (is_iso && read.zoned == zoned && !(is_plain && read.is_loose))
                        .then_some(read.nanos)
                };
                fill::<Decimal128Type>(cells, kind, quick, exact)
            }
            Type::Time => fill::<Decimal128Type>(cells, kind, |_| None, exact),
            Type::Null => fill::<Int64Type>(cells, kind, |_| None, |_| None),
            Type::Boolean => {
                let flag = |(row, cell): (usize, Option<&[u8]>)| match cell {
                    None => Ok(None),
                    Some(b"true") => Ok(Some(true)),
                    Some(b"false") => Ok(Some(false)),
                    Some(_) if is_plain => Err(row),
                    Some(cell) => read_boolean(trim(cell), self.is_declared).map(Some).ok_or(row),
                };
                Ok(Arc::new(
                    cells.iter().enumerate().map(flag).collect::<Result<BooleanArray, _>>()?,
                ))
            }
            Type::Text => Ok(cells.to_array()),
        }
    }

    /// Reads any one number, date or time, however it is written.
    #[inline(never)]
    fn read(&self, cell: &[u8], kind: Type) -> Option<Value> {
        let text = trim(cell);
        let value = if kind.is_number() { self.number(text)? } else { self.moment(text)? };
        let fits = match (value.kind(), kind) {
            (Type::Date, Type::Timestamp { .. }) => !self.is_plain,
            (own, _) => own == kind || own.is_number(),
        };
        (fits && (!self.is_plain || value.to_string().as_bytes() == cell)).then_some(value)
    }

    fn number(&self, text: &[u8]) -> Option<Value> {
        if !self.is_declared && (is_code(text) || (is_dialled(text) && !self.has_signs)) {
            return None;
        }
        let value = read_number(text, self.mark.unwrap_or(b'.'));
        let value = value
            .filter(|value| self.mark.is_some() || read_number(text, b',').as_ref() == Some(value));
        value.or_else(|| read_non_finite(text).map(Value::Float))
    }

    fn moment(&self, text: &[u8]) -> Option<Value> {
        let formatted = self.format.as_ref().and_then(|format| read_formatted(text, format));
        formatted.or_else(|| read_ordered(text, self.order?)).or_else(|| read_clear(text)).or_else(
            || {
                let [one, other] = [DateOrder::DayFirst, DateOrder::MonthFirst]
                    .map(|order| read_ordered(text, order));
                one.filter(|one| self.order.is_none() && Some(one) == other.as_ref())
            },
        )
    }
}

/// An array of what `quick` makes of each cell, or failing that `careful`.
#[inline(never)]
fn fill<T: ArrowPrimitiveType>(
    cells: CellTexts<'_>,
    kind: Type,
    quick: impl Fn(Extent) -> Option<T::Native>,
    careful: impl Fn(&[u8]) -> Option<T::Native>,
) -> Result<ArrayRef, usize> {
    let (mut values, mut has_nulls) = (vec![T::Native::default(); cells.extents.len()], false);
    for (row, (value, &cell)) in values.iter_mut().zip(cells.extents).enumerate() {
        match quick(cell) {
            Some(read) => *value = read,
            None => match cell.of(cells.text) {
                Some(cell) => *value = careful(cell).ok_or(row)?,
                None => has_nulls = true,
            },
        }
    }
    let nulls = has_nulls.then(|| cells.nulls()).flatten();
    Ok(Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(kind.arrow())))
}
