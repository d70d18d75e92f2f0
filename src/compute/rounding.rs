//! `round`, `floor` and `ceil`. Halves round away from zero.

use crate::table::Value;

/// The digits of a decimal with `from` places, when it has `to` places. `None` on overflow.
pub(super) fn rescale(digits: i128, from: i64, to: i64) -> Option<i128> {
    let power =
        u32::try_from(from.abs_diff(to)).ok().and_then(|places| 10_i128.checked_pow(places));
    match power {
        _ if digits == 0 => Some(0),
        _ if to >= from => digits.checked_mul(power?),
        None => Some(0),
        Some(power) => {
            let rest = (digits % power).abs();
            Some(digits / power + if rest >= power - rest { digits.signum() } else { 0 })
        }
    }
}

/// A number with only `places` decimals, which may be negative. `None` on overflow.
pub(super) fn round(number: &Value, places: i64) -> Option<Value> {
    let exact = |digits, scale: u8| {
        let places = places.min(scale.into());
        rescale(rescale(digits, scale.into(), places)?, places, scale.into())
    };
    Some(match *number {
        Value::Integer(whole) => Value::Integer(exact(whole.into(), 0)?.try_into().ok()?),
        Value::Decimal(digits, scale) => Value::Decimal(exact(digits, scale)?, scale),
        Value::Float(real) if let Some(rounded) = clearly_rounded(real, places) => {
            Value::Float(rounded)
        }
        // As Spark does, this rounds the digits that a reader sees: 2.675 is stored as 2.67499...
        Value::Float(real) if real.is_finite() => {
            let text = format!("{real:e}");
            let (mantissa, exponent) = text.split_once('e')?;
            let fraction = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            let scale = fraction as i64 - exponent.parse::<i64>().ok()?;
            let places = places.clamp(-400, 400).min(scale);
            let digits = rescale(mantissa.replace('.', "").parse().ok()?, scale, places)?;
            Value::Float(format!("{digits}e{}", -places).parse().ok()?)
        }
        _ => number.clone(),
    })
}

/// A rounded float, unless it is so near a half, or so large, that its digits must be looked at.
fn clearly_rounded(real: f64, places: i64) -> Option<f64> {
    let one = 10_i64.checked_pow(places.try_into().ok()?)? as f64;
    let scaled = Some((real * one).abs()).filter(|&scaled| scaled < 1e12)?;
    let [low, high] = [0.499, 0.501].map(|half| (scaled + half) as i64);
    (low == high).then(|| (low as f64 / one).copysign(real) + 0.0)
}

/// The nearest whole number that is not below a number, or not above it.
pub(super) fn whole(number: &Value, upwards: bool) -> Value {
    match *number {
        Value::Float(real) => Value::Float(if upwards { real.ceil() } else { real.floor() }),
        Value::Decimal(digits, scale) => {
            let one = 10_i128.pow(scale.into());
            Value::Decimal(digits.div_euclid(one) + i128::from(upwards && digits % one != 0), 0)
        }
        _ => number.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_rounds_as_the_decimal_that_it_is_written_as() {
        let near = [0, 2_675_000, 999_999_999_999_000].map(|middle| middle - 600..middle + 600);
        for (digits, places) in near.into_iter().flatten().zip((-2..7).cycle()) {
            for exact in [Value::Decimal(digits, 3), Value::Decimal(-digits, 6)] {
                let real = round(&Value::Float(exact.float().unwrap()), places).unwrap();
                let wanted = round(&exact, places).unwrap().float().unwrap();
                assert_eq!(real.to_string(), format!("{wanted:?}"), "{exact} to {places} places");
            }
        }
    }
}
