//! Reading numbers: the plain ones at speed, and the other ways in which people write them.
//!
//! `atoi_simd` 0.18 takes 3.0 ns for a key of up to seven digits. This takes 1.8, as it may read
//! past the end of the cell.

use super::cells::Extent;
use super::types::DECIMAL_DIGITS;
use super::value::Value;

/// The most decimals of an exact number. With more, products would soon run out of digits.
pub const MOST_DECIMALS: u8 = 18;

/// The powers of ten that fit in 64 bits.
pub const POWERS: [i64; 19] = {
    let (mut powers, mut exponent) = ([1; 19], 1);
    while exponent < 19 {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

const ONES: u64 = 0x0101_0101_0101_0101;
/// Eight times the character `0`.
pub const ZEROS: u64 = 0x30 * ONES;

/// The value of one to eight digits, all at once in one word.
#[inline(always)]
fn eight_digits(text: &[u8], start: usize, count: usize) -> Option<i64> {
    let word = match text.get(start..start + 8) {
        Some(bytes) => u64::from_le_bytes(bytes.try_into().ok()?),
        None => text.get(start..)?.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    // The shift drops the bytes after the digits, and puts zeros before them.
    value_of((word ^ ZEROS) << (64 - 8 * count))
}

/// The four two-digit numbers in a word whose bytes should each be from 0 to 9, in 16 bits each.
#[inline(always)]
pub fn pairs_of(digits: u64) -> Option<u64> {
    let are_digits = (digits | digits.wrapping_add(6 * ONES)) & (0xF0 * ONES) == 0;
    are_digits.then_some((digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF)
}

#[inline(always)]
fn value_of(digits: u64) -> Option<i64> {
    let pairs = pairs_of(digits)?;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64)
}

/// The value of one to sixteen digits.
#[inline(always)]
pub fn digits(text: &[u8], start: usize, count: usize) -> Option<i64> {
    match count {
        1..=8 => eight_digits(text, start, count),
        9..=16 => {
            let high = eight_digits(text, start, count - 8)?;
            Some(high * POWERS[8] + eight_digits(text, start + count - 8, 8)?)
        }
        _ => None,
    }
}

/// A whole number that is written just as [`Value`] writes it, in up to sixteen digits.
#[inline(always)]
pub fn plain_integer(text: &[u8], cell: Extent) -> Option<i64> {
    let (start, size) = (cell.start as usize, cell.size());
    match *text.get(start)? {
        b'-' if text.get(start + 1) != Some(&b'0') => {
            Some(-digits(text, start + 1, size.checked_sub(1)?)?)
        }
        b'0' if size > 1 => None,
        _ => digits(text, start, size),
    }
}

/// The digits of a number such as `12.50`, if it has up to eight, and `scale` of them after `mark`.
/// Most columns of prices have only such cells.
#[inline(always)]
pub fn fixed_decimal(text: &[u8], cell: Extent, mark: u8, scale: usize) -> Option<i64> {
    let (end, size) = (cell.end as usize, cell.size());
    let bytes: &[u8; 9] = text.get(end.checked_sub(9)?..end)?.try_into().ok()?;
    if !(1..8).contains(&scale)
        || !(scale + 2..=9).contains(&size)
        || bytes[8 - scale] != mark
        || (bytes[9 - size] == b'0') & (size > scale + 2)
    {
        return None;
    }
    // The digits before the mark come from a word that starts a byte earlier.
    let [early, late] =
        [bytes.first_chunk()?, bytes.last_chunk()?].map(|word| u64::from_le_bytes(*word));
    let fraction = u64::MAX << (64 - 8 * scale);
    value_of(((late & fraction | early & !fraction) ^ ZEROS) & u64::MAX << (72 - 8 * size))
}

/// The digits and the scale of a number such as `-12.50` or `7`, if it has up to eighteen digits.
#[inline(always)]
pub fn simple_decimal(text: &[u8], cell: Extent, mark: u8) -> Option<(i64, u8)> {
    let own = cell.of(text)?;
    let Some(at) = own.iter().rposition(|&byte| byte == mark) else {
        return Some((plain_integer(text, cell)?, 0));
    };
    let (start, sign, scale) =
        (cell.start as usize, usize::from(own[0] == b'-'), own.len() - at - 1);
    if own.len() > 19 || (own[sign] == b'0' && at > sign + 1) {
        return None;
    }
    let fraction = digits(text, start + at + 1, scale)?;
    let size = digits(text, start + sign, at - sign)? * POWERS[scale] + fraction;
    Some((if sign == 1 { -size } else { size }, scale as u8))
}

/// Reads a number whose decimal mark is `mark`; the other of `.` and `,` may group thousands. It is
/// a decimal with the scale that it was written with, or a float if it does not fit in one.
pub fn read_number(text: &[u8], mark: u8) -> Option<Value> {
    if !matches!(text.first()?, b'0'..=b'9' | b'+' | b'-' | b'.' | b',' | 0x80..) {
        return None;
    }
    if !text.is_ascii() {
        // Spreadsheets group thousands with no-break spaces, and may use a true minus sign.
        let plain =
            str::from_utf8(text).ok()?.replace(['\u{a0}', '\u{202f}'], " ").replace('−', "-");
        return plain.is_ascii().then(|| read_number(plain.as_bytes(), mark))?;
    }
    let is_negative = text.starts_with(b"-");
    let ([b'-' | b'+', unsigned @ ..] | unsigned) = text;
    let (mantissa, exponent) = match split(unsigned, |byte| matches!(byte, b'e' | b'E')) {
        (mantissa, None) => (mantissa, 0),
        (mantissa, Some(exponent)) => {
            (mantissa, str::from_utf8(exponent).ok()?.parse::<i16>().ok()?)
        }
    };
    let (whole, fraction) = split(mantissa, |byte| byte == mark);
    let mut fraction = fraction.unwrap_or_default();
    if whole.len() + fraction.len() == 0 || !is_digits(fraction) || !is_whole(whole, mark) {
        return None;
    }
    let scale = |fraction: &[u8]| fraction.len() as i64 - i64::from(exponent);
    while let (true, [rest @ .., b'0']) = (scale(fraction) > MOST_DECIMALS.into(), fraction) {
        fraction = rest;
    }
    let (scale, all) =
        (scale(fraction), whole.iter().chain(fraction).filter(|byte| byte.is_ascii_digit()));
    let exact = || {
        let digits = all.clone().try_fold(0_i128, |sum, digit| {
            sum.checked_mul(10)?.checked_add((digit - b'0').into())
        })?;
        let digits =
            digits.checked_mul(10_i128.checked_pow(u32::try_from(-scale).unwrap_or(0))?)?;
        (scale <= MOST_DECIMALS.into() && digits < 10_i128.pow(DECIMAL_DIGITS.into()))
            .then(|| Value::Decimal(if is_negative { -digits } else { digits }, scale.max(0) as u8))
    };
    exact().or_else(|| {
        let digits: String = all.clone().map(|&digit| char::from(digit)).collect();
        let size =
            format!("0{digits}e{}", -scale).parse::<f64>().ok().filter(|size| size.is_finite())?;
        Some(Value::Float(if is_negative { -size } else { size }))
    })
}

/// Reads `NaN` or an infinity, as programs write them.
pub fn read_non_finite(text: &[u8]) -> Option<f64> {
    let ([b'-' | b'+', word @ ..] | word) = text;
    matches!(word, b"NaN" | b"nan" | b"inf" | b"Inf" | b"Infinity")
        .then(|| str::from_utf8(text).ok()?.parse().ok())?
}

/// Whether a number is written as codes are: with zeros in front, or in more digits than any
/// number keeps. Reading it as a number could make two codes one.
pub fn is_code(text: &[u8]) -> bool {
    let ([b'-' | b'+', unsigned @ ..] | unsigned) = text;
    matches!(unsigned, [b'0', b'0'..=b'9', ..])
        || (unsigned.len() > DECIMAL_DIGITS.into() && is_digits(unsigned))
}

/// Whether text is digits after a `+`, as a telephone number is.
pub fn is_dialled(text: &[u8]) -> bool {
    matches!(text, [b'+', rest @ ..] if is_digits(rest))
}

/// Whether text is a number with a symbol or a short unit: `$5`, `10%`, `(3.50)`, `950 EUR`.
pub fn is_amount(text: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(text) else { return false };
    let currency = ["USD", "EUR", "GBP", "CHF", "JPY", "R$", "US$"]
        .iter()
        .find_map(|code| text.strip_prefix(code));
    let bare = currency.unwrap_or(text);
    let unitless = bare.trim_end_matches(char::is_alphabetic);
    let bare = if bare.len() - unitless.len() <= 6 { unitless } else { bare };
    let is_symbol = |c: char| "$€£¥₹%°()<>~ \u{a0}\u{202f}".contains(c);
    let ([b'-', bare @ ..] | bare) = bare.trim_matches(is_symbol).as_bytes();
    let bare = str::from_utf8(bare).unwrap_or_default().trim_start_matches(is_symbol);
    // Some ledgers put the minus sign last, which `1-URGENT` does not mean.
    let bare = if text.ends_with('-') { bare.trim_end_matches('-') } else { bare };
    b".,".iter().any(|&mark| read_number(bare.as_bytes(), mark).is_some())
}

fn split(text: &[u8], is_mark: impl Fn(u8) -> bool) -> (&[u8], Option<&[u8]>) {
    match text.iter().position(|&byte| is_mark(byte)) {
        Some(at) => (&text[..at], Some(&text[at + 1..])),
        None => (text, None),
    }
}

/// Whether text has nothing but digits.
pub fn is_digits(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

/// Whether `text` is digits, perhaps in groups of three.
fn is_whole(text: &[u8], decimal_mark: u8) -> bool {
    let other = if decimal_mark == b'.' { b',' } else { b'.' };
    let Some(at) = text.iter().position(|byte| !byte.is_ascii_digit()) else { return true };
    let is_group =
        |group: &[u8]| group.len() == 4 && group[0] == text[at] && is_digits(&group[1..]);
    (1..=3).contains(&at)
        && text[0] != b'0'
        && [other, b' ', b'\''].contains(&text[at])
        && text[at..].chunks(4).all(is_group)
}
