//! Functions of dates and times. A timestamp that has an offset is read in UTC.

use super::operand::Operand;
use super::rounding::rescale;
use crate::plan::Scalar;
use crate::table::{DAY, Type, Value};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use jiff::Span;
use jiff::civil::{DateTime, date};

const SECOND: i128 = 1_000_000_000;

/// Nanoseconds since 1970 began.
pub(super) fn nanos(clock: DateTime) -> i128 {
    clock.duration_since(date(1970, 1, 1).into()).as_nanos()
}

/// How a function such as `year` reads its part.
fn part(scalar: Scalar) -> Option<fn(DateTime) -> i64> {
    Some(match scalar {
        Scalar::Year => |clock| clock.year().into(),
        Scalar::Quarter => |clock| (i64::from(clock.month()) + 2) / 3,
        Scalar::Month => |clock| clock.month().into(),
        Scalar::Week => |clock| clock.date().iso_week_date().week().into(),
        Scalar::Day => |clock| clock.day().into(),
        Scalar::DayOfWeek => |clock| clock.weekday().to_sunday_one_offset().into(),
        Scalar::DayOfYear => |clock| clock.day_of_year().into(),
        Scalar::Hour => |clock| clock.hour().into(),
        Scalar::Minute => |clock| clock.minute().into(),
        Scalar::Second => |clock| clock.second().into(),
        Scalar::Epoch => |clock| nanos(clock).div_euclid(SECOND) as i64,
        _ => return None,
    })
}

/// A part of each of an array of dates, if that is what is asked for.
pub(super) fn parts(scalar: Scalar, dates: &Operand) -> Option<Operand> {
    let part = part(scalar).filter(|_| dates.kind == Type::Date)?;
    let of_day = |days| Value::Date(days).clock().map(part).ok_or(());
    let parts = dates.array.as_primitive::<Int64Type>().try_unary::<_, Int64Type, _>(of_day);
    Some(dates.with(parts.ok()?, Type::Integer))
}

/// A function whose first argument is a date or a time. `None` if it leaves the calendar.
pub(super) fn apply(scalar: Scalar, arguments: &[Value]) -> Option<Value> {
    let clock = arguments[0].clock()?;
    if let Some(part) = part(scalar) {
        return Some(Value::Integer(part(clock)));
    }
    let later = |by: i128| nanos(clock).checked_add(by);
    let moved = match (scalar, &arguments[1]) {
        (Scalar::DaysBetween, start) => {
            let day = |clock| nanos(clock).div_euclid(DAY) as i64;
            return Some(Value::Integer(day(clock) - day(start.clock()?)));
        }
        (Scalar::AddDays, &Value::Integer(days)) => later(i128::from(days) * DAY)?,
        (Scalar::AddMonths, &Value::Integer(months)) => {
            nanos(clock.checked_add(Span::new().try_months(months).ok()?).ok()?)
        }
        (_, &Value::Float(seconds)) if seconds.is_finite() => {
            later((seconds * 1e9).round() as i128)?
        }
        (_, seconds) => {
            let (digits, scale) = seconds.exact()?;
            later(rescale(digits, scale.into(), 9)?)?
        }
    };
    Some(Value::Timestamp(moved, false)).filter(|moved| moved.clock().is_some())
}

/// The start of the year, month or other unit that a moment is in. NULL for an unknown unit.
pub(super) fn truncate(unit: &str, moment: &Value) -> Option<Value> {
    let clock = moment.clock()?;
    let floor = |unit: i128| nanos(clock).div_euclid(unit) * unit;
    let first_of = |month| nanos(date(clock.year(), month, 1).into());
    let start = match unit {
        "year" => first_of(1),
        "quarter" => first_of((clock.month() - 1) / 3 * 3 + 1),
        "month" => first_of(clock.month()),
        "week" => floor(DAY) - i128::from(clock.weekday().to_monday_zero_offset()) * DAY,
        "day" => floor(DAY),
        "hour" => floor(3600 * SECOND),
        "minute" => floor(60 * SECOND),
        "second" => floor(SECOND),
        _ => return Some(Value::Null),
    };
    Some(Value::Timestamp(start, false))
}
