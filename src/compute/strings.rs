//! Functions of text. Positions count characters, from 1.

use super::operand::Operand;
use crate::limits;
use crate::plan::Scalar;
use crate::table::{DataError, Type, Value};
use arrow_array::LargeStringArray;
use arrow_array::cast::AsArray;

/// A function whose first argument is `text`. No argument is missing.
pub(super) fn apply(scalar: Scalar, text: &str, arguments: &[Value]) -> Result<Value, DataError> {
    let other = |nth: usize, default| match arguments.get(nth) {
        Some(Value::Text(text)) => text.as_str(),
        _ => default,
    };
    let whole = |nth: usize| match arguments.get(nth) {
        Some(Value::Integer(whole)) => *whole,
        _ => i64::MAX,
    };
    let (count, sought) = (whole(1).max(0), other(1, " "));
    Ok(Value::Text(match scalar {
        Scalar::Length => return Ok(Value::Integer(length(text))),
        Scalar::Find => {
            return Ok(Value::Integer(text.find(sought).map_or(0, |at| length(&text[..at]) + 1)));
        }
        Scalar::Contains => return Ok(Value::Boolean(text.contains(sought))),
        Scalar::StartsWith => return Ok(Value::Boolean(text.starts_with(sought))),
        Scalar::EndsWith => return Ok(Value::Boolean(text.ends_with(sought))),
        Scalar::Lower => text.to_lowercase(),
        Scalar::Upper => text.to_uppercase(),
        Scalar::Trim => text.trim_matches(|letter| sought.contains(letter)).to_owned(),
        Scalar::TrimStart => text.trim_start_matches(' ').to_owned(),
        Scalar::TrimEnd => text.trim_end_matches(' ').to_owned(),
        Scalar::Substring => substring(text, whole(1), whole(2)).to_owned(),
        Scalar::Left => substring(text, 1, count).to_owned(),
        Scalar::Right => substring(text, -count, count).to_owned(),
        Scalar::Reverse => text.chars().rev().collect(),
        Scalar::Concat => {
            let parts = (0..arguments.len()).map(|nth| other(nth, ""));
            let size = parts.clone().map(str::len).sum();
            fits(size, 1)?;
            parts.fold(String::with_capacity(size), |all, part| all + part)
        }
        Scalar::Replace if sought.is_empty() => text.to_owned(),
        Scalar::Replace => {
            fits(other(2, "").len(), text.matches(sought).count() as i64)?;
            text.replace(sought, other(2, ""))
        }
        Scalar::Repeat => {
            fits(text.len(), count)?;
            text.repeat(count as usize)
        }
        Scalar::PadStart | Scalar::PadEnd => {
            fits(1, count)?;
            let kept = substring(text, 1, count);
            let padding = other(2, " ").chars().cycle().take((count - length(kept)) as usize);
            let padding: String = padding.collect();
            if scalar == Scalar::PadStart { padding + kept } else { kept.to_owned() + &padding }
        }
        Scalar::SplitPart => split_part(text, sought, whole(2))?.to_owned(),
        _ => unreachable!("{scalar:?} takes no text"),
    }))
}

fn length(text: &str) -> i64 {
    text.chars().count() as i64
}

fn fits(bytes: usize, times: i64) -> Result<(), DataError> {
    if (bytes as u64).saturating_mul(times as u64) <= limits::RECORD_BYTES {
        return Ok(());
    }
    let most = limits::RECORD_BYTES >> 20;
    Err(DataError::new(format!("the query makes a text of more than {most} MiB")))
}

/// A negative `position` counts from the end, and 0 is taken for 1.
fn substring(text: &str, position: i64, count: i64) -> &str {
    let start = if position < 0 { length(text) + position } else { (position - 1).max(0) };
    let count = start.saturating_add(count).saturating_sub(start.max(0));
    let offset = |text: &str, letters: i64| {
        text.char_indices().nth(letters.max(0) as usize).map_or(text.len(), |(at, _)| at)
    };
    let rest = &text[offset(text, start)..];
    &rest[..offset(rest, count)]
}

fn split_part<'t>(text: &'t str, separator: &str, nth: i64) -> Result<&'t str, DataError> {
    let parts = if separator.is_empty() { vec![text] } else { text.split(separator).collect() };
    let part = match nth {
        0 => return Err(DataError::new("split_part counts from 1, so there is no part 0")),
        1.. => parts.get(nth as usize - 1),
        _ => parts.iter().rev().nth(nth.unsigned_abs() as usize - 1),
    };
    Ok(part.unwrap_or(&""))
}

/// `substring` of a whole array, if its bounds are constants.
pub(super) fn substrings(operands: &[Operand]) -> Option<Operand> {
    let bound = |nth: usize| match operands.get(nth).map(|it| (it.is_constant, it.value(0))) {
        None => Some(i64::MAX),
        Some((true, Value::Integer(bound))) => Some(bound),
        Some(_) => None,
    };
    let (position, count) = (bound(1)?, bound(2)?);
    let texts = operands[0].array.as_string::<i64>().iter();
    let parts = texts.map(|text| text.map(|text| substring(text, position, count)));
    Some(operands[0].with(LargeStringArray::from_iter(parts), Type::Text))
}
