//! Reading dates and times: ISO 8601, web logs, and what spreadsheets write.

use super::conventions::DateOrder;
use super::numerals::{POWERS, ZEROS, digits, is_digits, pairs_of};
use super::value::{DAY, Value};
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

/// Spellings with the month's name. A two-digit year is first, as `%Y` takes `24` for the year 24.
const NAMED_MONTH: [&str; 11] = [
    "%d/%b/%Y",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%a, %d %b %Y",
    "%b %Y",
    "%B %Y",
    "%b-%Y",
];
const CLOCKS: [&str; 5] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H.%M"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// The days since 1970 of `2024-03-01`.
#[inline(always)]
pub fn iso_date(text: &[u8]) -> Option<i64> {
    let text: &[u8; 10] = text.try_into().ok()?;
    let [early, late] =
        [text.first_chunk()?, text.last_chunk()?].map(|word| u64::from_le_bytes(*word));
    let digits = early & 0xFFFF_FFFF | early >> 8 & 0xFFFF << 32 | late & 0xFFFF << 48;
    let pairs = pairs_of(digits ^ ZEROS).filter(|_| (text[4] == b'-') & (text[7] == b'-'))?;
    let [century, year, month, day] = [0, 16, 32, 48].map(|shift| (pairs >> shift) as u32 & 0xFF);
    let year = 100 * century + year;
    let length =
        *[31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].get(month.wrapping_sub(1) as usize)?;
    if day.wrapping_sub(1) >= length && Date::new(year as i16, month as i8, day as i8).is_err() {
        return None;
    }
    // Years start in March here, so that a leap day is a year's last, and 400 early, to stay above 0.
    let early = u32::from(month < 3);
    let (year, month) = (year + 400 - early, month + 12 * early - 3);
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    Some(i64::from(days) - 865_566)
}

/// A timestamp that is written as programs write them.
pub struct IsoTimestamp {
    /// Since 1970 began.
    pub nanos: i128,
    pub zoned: bool,
    /// Whether [`Value`] would write it differently.
    pub is_loose: bool,
}

/// Reads `2024-03-01 10:20:00`, which may have a `T` for its space, a fraction of a second, and a
/// `Z` or an offset.
#[inline(always)]
pub fn iso_timestamp(text: &[u8]) -> Option<IsoTimestamp> {
    let (date, clock) = text.split_at_checked(10)?;
    let &[gap @ (b' ' | b'T'), a, b, b':', c, d, b':', e, f, ref rest @ ..] = clock else {
        return None;
    };
    let seconds_of = |[a, b, c, d, e, f]: [u8; 6]| {
        let all = digits(&[b'0', b'0', a, b, c, d, e, f], 0, 8)?;
        let (hour, minute, second) = (all / 10_000, all / 100 % 100, all % 100);
        (hour < 24 && minute < 60 && second < 60).then_some(hour * 3600 + minute * 60 + second)
    };
    let (fraction, zone) = match rest {
        [b'.', rest @ ..] => {
            let count = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let fraction = digits(text, 20, count)? * POWERS[9_usize.checked_sub(count)?];
            (fraction, &rest[count..])
        }
        _ => (0, rest),
    };
    let ahead = match *zone {
        [] | [b'Z'] => 0,
        // An offset could take the year 9999 out of the calendar.
        _ if date[0] == b'9' => return None,
        [sign @ (b'+' | b'-'), a, b, ref minutes @ ..] => {
            let [c, d] = if let &[b':', c, d] = minutes {
                [c, d]
            } else {
                minutes.is_empty().then_some(*b"00")?
            };
            seconds_of([a, b, c, d, b'0', b'0'])? * if sign == b'-' { -1 } else { 1 }
        }
        _ => return None,
    };
    let seconds = iso_date(date)? * 86_400 + seconds_of([a, b, c, d, e, f])? - ahead;
    Some(IsoTimestamp {
        nanos: i128::from(seconds) * 1_000_000_000 + i128::from(fraction),
        zoned: !zone.is_empty(),
        is_loose: gap == b'T' || zone.len() > 1 || rest[..rest.len() - zone.len()].ends_with(b"0"),
    })
}

/// Reads text by an author's pattern.
pub fn read_formatted(text: &[u8], format: &str) -> Option<Value> {
    let mut parsed = strtime::parse(format, text).ok()?;
    if let Some(instant) = parsed.timestamp() {
        return Some(Value::Timestamp(instant.as_nanosecond(), true));
    }
    let time = parsed.hour().map(|_| parsed.to_time()).transpose().ok()?;
    if (parsed.year(), parsed.month(), parsed.day()) == (None, None, None) {
        return time.map(time_of_day);
    }
    if parsed.to_date().is_err() {
        parsed.set_month(parsed.month().or(Some(1))).ok()?;
        parsed.set_day(parsed.day().or(Some(1))).ok()?;
    }
    moment(parsed.to_date().ok().filter(|date| date.year() >= 1000)?, time, parsed.offset())
}

/// Reads a spelling that leaves no doubt which part is the month.
pub fn read_clear(text: &[u8]) -> Option<Value> {
    let ([b'[', text @ .., b']'] | text) = text;
    if let Some((parts, rest)) = three_numbers(text) {
        let iso = || {
            let pieces = Pieces::parse(text).ok()?;
            moment(pieces.date(), pieces.time(), pieces.to_numeric_offset())
        };
        return (parts[0].len() == 4).then(|| iso().or_else(|| dated(parts, rest)))?;
    }
    if let [_, b':', b'0'..=b'9', b'0'..=b'9', ..] | [_, _, b':', b'0'..=b'9', b'0'..=b'9', ..] =
        text
    {
        return clock(text)
            .filter(|(_, offset)| offset.is_none())
            .map(|(time, _)| time_of_day(time));
    }
    let patterns = match text {
        _ if has_month(text) => &NAMED_MONTH[..],
        [b'0'..=b'9', ..] => &["%m/%Y"],
        _ => &[],
    };
    patterns.iter().find_map(|pattern| {
        let (mut parsed, length) = BrokenDownTime::parse_prefix(pattern, text).ok()?;
        parsed.set_day(parsed.day().or(Some(1))).ok()?;
        with_clock(parsed.to_date().ok()?, &text[length..])
    })
}

/// Reads a date such as `01/02/2024`, and any time after it.
pub fn read_ordered(text: &[u8], order: DateOrder) -> Option<Value> {
    let ([first, second, year], rest) = three_numbers(text)?;
    match order {
        DateOrder::DayFirst => dated([year, second, first], rest),
        DateOrder::MonthFirst => dated([year, first, second], rest),
    }
}

/// Reads a date such as `24-01-31` with its year first, which only `date_format` can ask for.
pub fn read_year_first(text: &[u8]) -> Option<Value> {
    let (parts, rest) = three_numbers(text)?;
    (parts.iter().all(|part| part.len() == 2) && text[2] != b'.').then(|| dated(parts, rest))?
}

/// Whether text that could not be read is still some kind of date or time, which alphabetical
/// order would get wrong: `Jan-24`, `24:03:00`, or a time in a zone that has only a name.
pub fn resembles_moment(text: &[u8]) -> bool {
    let is_clock = |text: &[u8]| {
        let parts = text.split(|&byte| byte == b':' || byte == b'.');
        text.contains(&b':')
            && parts.enumerate().all(|(n, part)| is_digits(part) && part.len() > n.min(1) && n < 4)
    };
    let long_words = words(text).filter(|word| word.len() > 4 && !word.ends_with(b"day"));
    let is_dated = three_numbers(text).is_some_and(|([first, _, last], rest)| {
        matches!((first.len(), last.len()), (4, 1 | 2) | (1 | 2, 2 | 4))
            && (rest.is_empty() || rest.contains(&b':') || rest.len() < 7 && rest[0] == b' ')
    });
    is_dated
        || text.split(|&byte| byte == b' ').next().is_some_and(is_clock) && words(text).count() <= 2
        || has_month(text)
            && long_words.count() <= 1
            && words(text).count() <= 5
            && words(text).all(|word| is_month(word) || word.len() <= 4 || word.ends_with(b"day"))
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

fn is_month(word: &[u8]) -> bool {
    let is_named = |month: &&str| {
        let month = month.as_bytes();
        word.eq_ignore_ascii_case(month) || word.eq_ignore_ascii_case(&month[..3])
    };
    word.len() >= 3 && (MONTHS.iter().any(is_named) || word.eq_ignore_ascii_case(b"sept"))
}

fn has_month(text: &[u8]) -> bool {
    words(text).any(is_month)
}

/// The three numbers that a date starts with, and what follows them.
fn three_numbers(text: &[u8]) -> Option<([&[u8]; 3], &[u8])> {
    fn number(text: &[u8]) -> Option<(&[u8], &[u8])> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        matches!(count, 1 | 2 | 4).then(|| text.split_at(count))
    }
    let (first, rest) = number(text)?;
    let [mark @ (b'-' | b'/' | b'.'), rest @ ..] = rest else { return None };
    let (second, rest) = number(rest)?;
    let (third, rest) = number(rest.strip_prefix(&[*mark])?)?;
    // Version numbers such as `1.2.10` are not dates.
    let is_version = *mark == b'.' && text.len() - rest.len() < 8;
    (second.len() <= 2 && !is_version).then_some(([first, second, third], rest))
}

fn dated([year, month, day]: [&[u8]; 3], rest: &[u8]) -> Option<Value> {
    let number = |part: &[u8]| digits(part, 0, part.len());
    let year = match (year.len(), number(year)?) {
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        (_, year) => year,
    };
    let date = Date::new(year as i16, number(month)? as i8, number(day)? as i8).ok()?;
    with_clock(date, rest).filter(|_| day.len() <= 2)
}

fn with_clock(date: Date, rest: &[u8]) -> Option<Value> {
    match rest {
        _ if date.year() < 1000 => None,
        [] => moment(date, None, None),
        [b' ' | b':' | b'T' | b',', rest @ ..] => {
            let (time, offset) = clock(rest.trim_ascii_start())?;
            moment(date, Some(time), offset)
        }
        _ => None,
    }
}

fn clock(text: &[u8]) -> Option<(Time, Option<Offset>)> {
    let has_half_day = text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'm'));
    CLOCKS[if has_half_day { 0 } else { 2 }..].iter().find_map(|clock| {
        let (parsed, length) = BrokenDownTime::parse_prefix(clock, text).ok()?;
        let offset = match text[length..].trim_ascii_start() {
            [] => None,
            b"Z" | b"UTC" | b"GMT" => Some(Offset::UTC),
            zone => {
                strtime::parse("%z", zone).or_else(|_| strtime::parse("%:z", zone)).ok()?.offset()
            }
        };
        Some((parsed.to_time().ok()?, offset))
    })
}

fn time_of_day(time: Time) -> Value {
    Value::Time(time.duration_since(Time::midnight()).as_nanos())
}

fn moment(date: Date, time: Option<Time>, offset: Option<Offset>) -> Option<Value> {
    let since = date.to_datetime(time.unwrap_or_default()).duration_since(EPOCH).as_nanos();
    let ahead = i128::from(offset.map_or(0, Offset::seconds)) * 1_000_000_000;
    let value = match time {
        Some(_) => Value::Timestamp(since - ahead, offset.is_some()),
        None => Value::Date((since / DAY) as i64),
    };
    value.clock().map(|_| value)
}
