//! The functions that are computed a value at a time. The naive evaluation shares them.

use super::cast::convert;
use super::{calendar, rounding, strings};
use crate::plan::{Function, Scalar};
use crate::table::{DataError, Type, Value};

/// The result of a cast or of a function that is called by name.
pub(crate) fn apply(
    function: Function,
    arguments: &[Value],
    kind: Type,
) -> Result<Value, DataError> {
    match function {
        Function::Cast => convert(&arguments[0], kind),
        Function::TryCast => Ok(convert(&arguments[0], kind).unwrap_or_default()),
        Function::OnlyRow if arguments[1] > Value::Integer(1) => Err(several_rows()),
        Function::OnlyRow => Ok(arguments[0].clone()),
        Function::Scalar(scalar)
            if !scalar.skips_nulls() && arguments.iter().any(Value::is_null) =>
        {
            Ok(Value::Null)
        }
        Function::Scalar(scalar) => {
            let too_large = || overflow(format!("{}({})", scalar.names()[0], arguments[0]));
            let result = named(scalar, arguments)?.ok_or_else(too_large)?;
            if result.kind() == kind {
                Ok(result)
            } else {
                convert(&result, kind).map_err(|_| too_large())
            }
        }
        _ => unreachable!("{function:?} has a kernel"),
    }
}

/// `None` if the result is too large. No argument is missing, unless the function allows it.
fn named(scalar: Scalar, arguments: &[Value]) -> Result<Option<Value>, DataError> {
    let first = &arguments[0];
    let real = |nth: usize| arguments[nth].float().unwrap_or(f64::NAN);
    let logarithm =
        |of: fn(f64) -> f64| if real(0) <= 0.0 { Value::Null } else { Value::Float(of(real(0))) };
    let present = || arguments.iter().filter(|argument| !argument.is_null());
    Ok(Some(match (scalar, first) {
        (Scalar::Abs, Value::Integer(whole)) => return Ok(whole.checked_abs().map(Value::Integer)),
        (Scalar::Abs, &Value::Decimal(digits, scale)) => {
            return Ok(digits.checked_abs().map(|digits| Value::Decimal(digits, scale)));
        }
        (Scalar::Abs, _) => Value::Float(real(0).abs()),
        (Scalar::Sign, _) => Value::Float(if real(0) == 0.0 { 0.0 } else { real(0).signum() }),
        (Scalar::Round, _) => return Ok(rounding::round(first, whole(arguments, 1).unwrap_or(0))),
        (Scalar::Floor | Scalar::Ceil, _) => rounding::whole(first, scalar == Scalar::Ceil),
        (Scalar::Sqrt, _) => Value::Float(real(0).sqrt()),
        (Scalar::Power, _) => Value::Float(real(0).powf(real(1))),
        (Scalar::Exp, _) => Value::Float(real(0).exp()),
        (Scalar::Ln, _) => logarithm(f64::ln),
        (Scalar::Log2, _) => logarithm(f64::log2),
        (Scalar::Log10, _) => logarithm(f64::log10),
        (Scalar::Greatest, _) => present().max().cloned().unwrap_or_default(),
        (Scalar::Least, _) => present().min().cloned().unwrap_or_default(),
        (Scalar::Truncate, Value::Text(unit)) => {
            return Ok(calendar::truncate(unit, &arguments[1]));
        }
        (_, Value::Text(first)) => strings::apply(scalar, first, arguments)?,
        _ => return Ok(calendar::apply(scalar, arguments)),
    }))
}

fn whole(arguments: &[Value], nth: usize) -> Option<i64> {
    if let Value::Integer(whole) = arguments.get(nth)? { Some(*whole) } else { None }
}

pub(crate) fn overflow(calculation: String) -> DataError {
    DataError::new(format!("the result of `{calculation}` is too large"))
}

pub(crate) fn division_by_zero() -> DataError {
    DataError::new("the query divides by zero").with_help("`a / nullif(b, 0)` gives NULL instead")
}

pub(crate) fn several_rows() -> DataError {
    DataError::new("a subquery that is used as a value has more than one row")
        .with_help("use IN, an aggregate such as max, or ORDER BY with LIMIT 1")
}
