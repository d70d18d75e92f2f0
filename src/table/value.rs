//! One value on its own: a literal, a key's label, a cell of a figure. Tasks work on arrays.

use super::types::Type;
use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, BooleanArray, Decimal128Array, Float64Array, Int64Array};
use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

/// Nanoseconds in a day.
pub const DAY: i128 = 86_400_000_000_000;

/// A value of any [`Type`]. Numbers are equal if their values are, so 9 is 9.0. `Null` is least.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// A missing value.
    #[default]
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// A whole number.
    Integer(i64),
    /// Its digits, and how many of them are after the point.
    Decimal(i128, u8),
    /// A number that may have been rounded.
    Float(f64),
    /// Any text.
    Text(String),
    /// Days since 1970 began.
    Date(i64),
    /// Nanoseconds since 1970 began, and whether they are counted in UTC.
    Timestamp(i128, bool),
    /// Nanoseconds since midnight.
    Time(i128),
}

impl Value {
    /// The value in one row of a column of type `kind`.
    pub fn at(column: &dyn Array, kind: Type, row: usize) -> Self {
        let whole = || column.as_primitive::<Int64Type>().value(row);
        let digits = || column.as_primitive::<Decimal128Type>().value(row);
        match kind {
            _ if column.is_null(row) => Self::Null,
            Type::Null => Self::Null,
            Type::Boolean => Self::Boolean(column.as_boolean().value(row)),
            Type::Integer => Self::Integer(whole()),
            Type::Decimal(scale) => Self::Decimal(digits(), scale),
            Type::Float => Self::Float(column.as_primitive::<Float64Type>().value(row)),
            Type::Text => Self::Text(column.as_string::<i64>().value(row).to_owned()),
            Type::Date => Self::Date(whole()),
            Type::Timestamp { zoned } => Self::Timestamp(digits(), zoned),
            Type::Time => Self::Time(digits()),
        }
    }

    /// Becomes the value in one row of a column, in the memory that it has.
    pub fn read(&mut self, column: &dyn Array, kind: Type, row: usize) {
        match self {
            Self::Text(text) if kind == Type::Text && column.is_valid(row) => {
                column.as_string::<i64>().value(row).clone_into(text)
            }
            _ => *self = Self::at(column, kind, row),
        }
    }

    /// A column of type `kind`. A value that the type cannot hold becomes a missing one.
    pub fn column(values: impl IntoIterator<Item: Borrow<Self>>, kind: Type) -> ArrayRef {
        let values = values.into_iter();
        match kind {
            Type::Boolean => {
                Arc::new(BooleanArray::from_iter(values.map(|value| match value.borrow() {
                    Self::Boolean(flag) => Some(*flag),
                    _ => None,
                })))
            }
            Type::Text => {
                let mut texts = LargeStringBuilder::with_capacity(values.size_hint().0, 0);
                values.for_each(|value| match value.borrow() {
                    Self::Text(text) => texts.append_value(text),
                    _ => texts.append_null(),
                });
                Arc::new(texts.finish())
            }
            Type::Float => Arc::new(Float64Array::from_iter(values.map(|it| it.borrow().float()))),
            Type::Null | Type::Integer | Type::Date => Arc::new(Int64Array::from_iter(
                values.map(|value| value.borrow().digits_as(kind)?.try_into().ok()),
            )),
            Type::Decimal(_) | Type::Timestamp { .. } | Type::Time => Arc::new(
                Decimal128Array::from_iter(values.map(|value| value.borrow().digits_as(kind)))
                    .with_data_type(kind.arrow()),
            ),
        }
    }

    /// The number that stands for it in an array of type `kind`.
    pub(super) fn digits_as(&self, kind: Type) -> Option<i128> {
        match (self, kind) {
            (Self::Date(days), Type::Date) => Some((*days).into()),
            (Self::Date(days), Type::Timestamp { .. }) => Some(i128::from(*days) * DAY),
            (Self::Timestamp(nanos, _), Type::Timestamp { .. })
            | (Self::Time(nanos), Type::Time) => Some(*nanos),
            (Self::Integer(whole), Type::Integer) => Some((*whole).into()),
            (Self::Decimal(digits, own), Type::Decimal(scale)) if *own == scale => Some(*digits),
            (_, Type::Integer) => self.digits_as(Type::Decimal(0)),
            (_, Type::Decimal(scale)) => {
                let (digits, own) = self.exact()?;
                digits.checked_mul(10_i128.checked_pow(scale.checked_sub(own)?.into())?)
            }
            _ => None,
        }
    }

    /// The narrowest type that holds it.
    pub fn kind(&self) -> Type {
        match *self {
            Self::Null => Type::Null,
            Self::Boolean(_) => Type::Boolean,
            Self::Integer(_) => Type::Integer,
            Self::Decimal(_, scale) => Type::Decimal(scale),
            Self::Float(_) => Type::Float,
            Self::Text(_) => Type::Text,
            Self::Date(_) => Type::Date,
            Self::Timestamp(_, zoned) => Type::Timestamp { zoned },
            Self::Time(_) => Type::Time,
        }
    }

    /// Whether it is missing.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// An integer's or a decimal's digits and scale, with no zero at the end of its fraction.
    pub fn exact(&self) -> Option<(i128, u8)> {
        let (digits, mut scale) = match *self {
            Self::Integer(whole) => return Some((whole.into(), 0)),
            Self::Decimal(digits, scale) => (digits, scale),
            _ => return None,
        };
        // Only without a sign are 128 bits divided by a constant without a call.
        let mut size = digits.unsigned_abs();
        while scale > 0 && size.is_multiple_of(10) {
            (size, scale) = (size / 10, scale - 1);
        }
        Some(((size as i128).wrapping_mul(digits.signum()), scale))
    }

    /// The float that is nearest to a number.
    pub fn float(&self) -> Option<f64> {
        match *self {
            Self::Float(number) => Some(number),
            _ => match self.exact()? {
                // Both are floats exactly, so the quotient is rounded only once.
                (digits, scale) if digits.unsigned_abs() < 1 << 53 && scale <= 22 => {
                    Some(digits as f64 / 10_u128.pow(scale.into()) as f64)
                }
                (digits, scale) => format!("{digits}e-{scale}").parse().ok(),
            },
        }
    }

    /// The date and the time of day of a date, a timestamp or a time.
    #[inline(always)]
    pub fn clock(&self) -> Option<DateTime> {
        let since = match *self {
            Self::Date(days) => SignedDuration::from_secs(days.checked_mul(86_400)?),
            _ => SignedDuration::try_from_nanos_i128(self.nanos()?)?,
        };
        // A `Timestamp` is several times as quick, but lacks the calendar's first and last days.
        match Timestamp::from_duration(since) {
            Ok(instant) => Some(Offset::UTC.to_datetime(instant)),
            Err(_) => DateTime::constant(1970, 1, 1, 0, 0, 0, 0).checked_add(since).ok(),
        }
    }

    fn nanos(&self) -> Option<i128> {
        match *self {
            Self::Date(days) => Some(i128::from(days) * DAY),
            Self::Timestamp(nanos, _) | Self::Time(nanos) => Some(nanos),
            _ => None,
        }
    }

    /// Values of different families are never equal.
    fn family(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Boolean(_) => 1,
            Self::Integer(_) | Self::Decimal(..) | Self::Float(_) => 2,
            Self::Date(_) | Self::Timestamp(..) => 3,
            Self::Time(_) => 4,
            Self::Text(_) => 5,
        }
    }
}

/// One float for each value: `-0.0` is `0.0`, and every NaN is the one that is greatest.
pub fn canonical_float(number: f64) -> f64 {
    if number.is_nan() { f64::NAN } else { number + 0.0 }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        self.family().cmp(&other.family()).then_with(|| match (self, other) {
            (Self::Boolean(one), Self::Boolean(other)) => one.cmp(other),
            (Self::Text(one), Self::Text(other)) => one.cmp(other),
            (Self::Integer(one), Self::Integer(other)) => one.cmp(other),
            (Self::Decimal(one, scale), Self::Decimal(other, same)) if scale == same => {
                one.cmp(other)
            }
            _ if let Some((one, other)) = self.exact().zip(other.exact()) => {
                let power = |scale: u8| 10_i128.pow(scale.into());
                let parts = |(digits, scale): (i128, u8)| {
                    let fraction = digits.rem_euclid(power(scale));
                    (digits.div_euclid(power(scale)), fraction * power(one.1.max(other.1) - scale))
                };
                parts(one).cmp(&parts(other))
            }
            _ if let Some((one, other)) = self.float().zip(other.float()) => {
                canonical_float(one).total_cmp(&canonical_float(other))
            }
            _ => self.nanos().cmp(&other.nanos()),
        })
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

/// The plain spelling, as output has it. That of a missing value is empty.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.clock()) {
            (Self::Boolean(flag), _) => write!(f, "{flag}"),
            (Self::Text(text), _) => f.write_str(text),
            (Self::Float(number), _) if (1e-4..1e15).contains(&number.abs()) => {
                f.write_str(zmij::Buffer::new().format_finite(*number))
            }
            // Debug writes an exponent where Display would write hundreds of zeros.
            (Self::Float(number), _) => write!(f, "{number:?}"),
            (Self::Date(_), Some(clock)) => write!(f, "{}", clock.date()),
            (Self::Time(_), Some(clock)) => write!(f, "{}", clock.time()),
            (Self::Timestamp(_, zoned), Some(clock)) => {
                write!(f, "{} {}{}", clock.date(), clock.time(), if *zoned { "Z" } else { "" })
            }
            _ => match self.exact() {
                None => Ok(()),
                Some((digits, 0)) => write!(f, "{digits}"),
                Some((digits, scale)) => {
                    let (size, one) = (digits.unsigned_abs(), 10_u128.pow(scale.into()));
                    let sign = if digits < 0 { "-" } else { "" };
                    write!(f, "{sign}{}.{:0width$}", size / one, size % one, width = scale.into())
                }
            },
        }
    }
}
