//! What a column's cells show about its type. Evidence from several blocks can be put together.

use super::cells::{Extent, trim};
use super::conventions::{DateOrder, DeclaredType, Rules};
use super::moments::{
    iso_date, iso_timestamp, read_clear, read_formatted, read_ordered, read_year_first,
    resembles_moment,
};
use super::notation::read_boolean;
use super::numerals::{
    is_amount, is_code, is_dialled, is_digits, read_non_finite, read_number, simple_decimal,
};
use super::types::Type;
use super::value::Value;

/// How many different words or values are remembered.
pub const FEW: usize = 3;

/// What one cell looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// `NA`, `NULL` or `\N`.
    MaybeNull,
    /// Anything else.
    Word,
    /// `true` or `false`.
    Boolean,
    /// `NaN` or an infinity.
    NonFinite,
    /// A date or a time that cannot be read.
    UnclearMoment,
    /// A date or a time.
    Moment,
    /// `$5`, `10%` or `950 EUR`.
    Amount,
    /// `007`.
    Code,
    /// `+44`.
    Dialled,
    /// A number.
    Number,
}

/// A cell that shows something, for a message to quote.
pub type Example = Option<Box<[u8]>>;

/// What values show when they are read by one convention.
#[derive(Clone, Default)]
pub struct ValueTally {
    /// The first that it cannot read.
    pub misfit: Example,
    /// Each type that they have, with its first value. Any decimal counts as `Decimal(0)`.
    pub kinds: Vec<(Type, Box<[u8]>)>,
    /// The most digits that one has after its mark, if any has a fraction.
    pub scale: u8,
    /// Whether one is not whole.
    pub has_fraction: bool,
    /// The most digits that one has before its mark.
    pub whole_digits: u8,
}

/// Values of one family, under each convention that might hold: the decimal marks `.` and `,`, or
/// the day, the month and the year first.
#[derive(Clone, Default)]
pub struct Readings {
    /// How many there are.
    pub count: u64,
    /// Those that all conventions read alike.
    pub agreed: ValueTally,
    /// The others.
    pub by_convention: [ValueTally; 3],
    /// The first of the others.
    pub disputed: Example,
}

/// What some cells of a column show.
#[derive(Clone, Default)]
pub struct Evidence {
    /// For each [`Look`], how many have it, and the first that does.
    looks: [(u64, Example); Look::Number as usize + 1],
    /// The cells that are numbers.
    pub numbers: Readings,
    /// The cells that are dates or times.
    pub moments: Readings,
    /// Up to [`FEW`] different words.
    pub words: Vec<Box<[u8]>>,
    /// Whether a value is not written as [`Value`] writes it.
    pub is_loose: bool,
    /// Whether a number is below zero.
    pub has_negative: bool,
    /// Whether a number has a point in it.
    pub has_point: bool,
    /// Whether one has a comma.
    pub has_comma: bool,
    /// The [`code_shape`] of the first number, and whether any other has another.
    pub shape: Option<(Option<usize>, bool)>,
}

/// Whether text is one of the usual spellings of a missing value.
#[inline(always)]
pub fn may_be_null(text: &[u8]) -> bool {
    matches!(text, b"NA" | b"NULL" | b"\\N")
}

/// Something that codes of digits share only if their alphabetical order is that of their values.
pub fn code_shape(text: &[u8]) -> Option<usize> {
    (is_digits(text) || is_dialled(text))
        .then(|| 2 * text.len() + usize::from(text.starts_with(b"+")))
}

/// What a cell looks like, by no convention in particular.
pub fn look_of(text: &[u8]) -> Look {
    let mut evidence = Evidence::default();
    evidence.look(trim(text), &Rules::default())
}

impl Look {
    /// Whether it is meant as a date or a time.
    pub fn is_moment(self) -> bool {
        matches!(self, Self::UnclearMoment | Self::Moment)
    }

    /// Whether it is meant as a number, a date or a time.
    pub fn is_value(self) -> bool {
        self as usize >= Self::UnclearMoment as usize
    }
}

impl Evidence {
    /// How many cells have one of these looks.
    pub fn count(&self, looks: &[Look]) -> u64 {
        looks.iter().map(|&look| self.looks[look as usize].0).sum()
    }

    /// How many cells have a value.
    pub fn total(&self) -> u64 {
        self.looks.iter().map(|(count, _)| count).sum()
    }

    /// A cell with the first of these looks that any has.
    pub fn example(&self, looks: &[Look]) -> Option<(Look, &[u8])> {
        looks.iter().find_map(|&look| Some((look, self.looks[look as usize].1.as_deref()?)))
    }

    /// Takes in a cell that is not missing.
    pub fn add(&mut self, cell: &[u8], rules: &Rules) {
        let text = trim(cell);
        self.is_loose |= text.len() < cell.len();
        let look = self.look(text, rules);
        let (count, first) = &mut self.looks[look as usize];
        *count += 1;
        first.get_or_insert_with(|| text.into());
        if !look.is_value() {
            self.add_word(text);
        }
    }

    fn add_word(&mut self, word: &[u8]) {
        if self.words.len() < FEW && self.words.iter().all(|known| **known != *word) {
            self.words.push(word.into());
        }
    }

    fn look(&mut self, text: &[u8], rules: &Rules) -> Look {
        if may_be_null(text) && !rules.is_null_settled {
            return Look::MaybeNull;
        }
        if read_boolean(text, rules.declared == Some(DeclaredType::Boolean)).is_some() {
            self.is_loose |= !matches!(text, b"true" | b"false");
            return Look::Boolean;
        }
        if let Some(format) = &rules.date_format
            && let Some(moment) = read_formatted(text, format)
            && (rules.declared.is_some() || !may_be_id(text, format))
        {
            self.add_moment(text, moment);
            return self.number(text).unwrap_or(Look::Moment);
        }
        if text.len() > 400 || !text.iter().any(u8::is_ascii_digit) {
            let Some(number) = read_non_finite(text) else { return Look::Word };
            self.numbers.add(text, Value::Float(number));
            return Look::NonFinite;
        }
        match self.number(text) {
            Some(look) => look,
            None if text.len() > 48 => Look::Word,
            None if self.moment(text) => Look::Moment,
            None if resembles_moment(text) => Look::UnclearMoment,
            None if is_amount(text) => Look::Amount,
            None => Look::Word,
        }
    }

    fn number(&mut self, text: &[u8]) -> Option<Look> {
        match simple_decimal(text, Extent::new(0, text.len()), b'.') {
            Some((digits, 0)) => self.numbers.add(text, Value::Integer(digits)),
            // Three digits after a point may be thousands.
            Some((digits, scale)) if scale != 3 => {
                self.is_loose |= digits % 10 == 0;
                self.numbers
                    .add_each(text, [Some(Value::Decimal(digits.into(), scale)), None, None]);
                self.has_point = true;
            }
            _ => {
                let [point, comma] = b".,".map(|mark| read_number(text, mark));
                point.as_ref().or(comma.as_ref())?;
                self.is_loose = self.is_loose
                    || point.as_ref().is_none_or(|value| value.to_string().as_bytes() != text);
                self.has_point |= text.contains(&b'.');
                self.has_comma |= text.contains(&b',');
                self.numbers.add_each(text, [point, comma, None]);
            }
        }
        self.has_negative |= text[0] == b'-';
        self.add_shape((code_shape(text), false));
        Some(match () {
            _ if is_code(text) => Look::Code,
            _ if is_dialled(text) => Look::Dialled,
            _ => Look::Number,
        })
    }

    fn add_shape(&mut self, (shape, varies): (Option<usize>, bool)) {
        let known = self.shape.get_or_insert((shape, false));
        known.1 |= varies || known.0 != shape;
    }

    fn moment(&mut self, text: &[u8]) -> bool {
        if let Some(days) = iso_date(text) {
            self.moments.add(text, Value::Date(days));
        } else if let Some(read) = iso_timestamp(text) {
            self.is_loose |= read.is_loose;
            self.moments.add(text, Value::Timestamp(read.nanos, read.zoned));
        } else if let Some(moment) = read_clear(text) {
            self.add_moment(text, moment);
        } else {
            let [day, month] =
                [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| read_ordered(text, order));
            if day.is_none() && month.is_none() {
                return false;
            }
            self.is_loose = true;
            self.moments.add_each(text, [day, month, read_year_first(text)]);
        }
        true
    }

    fn add_moment(&mut self, text: &[u8], moment: Value) {
        self.is_loose = self.is_loose || moment.to_string().as_bytes() != text;
        self.moments.add(text, moment);
    }

    /// Takes in the evidence of later cells.
    pub fn merge(&mut self, later: Self) {
        for ((count, first), (more, example)) in self.looks.iter_mut().zip(later.looks) {
            (*count, *first) = (*count + more, first.take().or(example));
        }
        self.numbers.merge(later.numbers);
        self.moments.merge(later.moments);
        later.words.iter().for_each(|word| self.add_word(word));
        self.is_loose |= later.is_loose;
        self.has_negative |= later.has_negative;
        self.has_point |= later.has_point;
        self.has_comma |= later.has_comma;
        later.shape.into_iter().for_each(|shape| self.add_shape(shape));
    }
}

impl Readings {
    fn add(&mut self, text: &[u8], value: Value) {
        self.count += 1;
        self.agreed.add(text, Some(value));
    }

    fn add_each(&mut self, text: &[u8], values: [Option<Value>; 3]) {
        match values {
            [Some(one), Some(other), third]
                if one == other && third.as_ref().is_none_or(|third| *third == one) =>
            {
                self.add(text, one)
            }
            values => {
                self.count += 1;
                self.disputed.get_or_insert_with(|| text.into());
                self.by_convention
                    .iter_mut()
                    .zip(values)
                    .for_each(|(tally, value)| tally.add(text, value));
            }
        }
    }

    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.agreed.merge(later.agreed);
        self.by_convention
            .iter_mut()
            .zip(later.by_convention)
            .for_each(|(tally, later)| tally.merge(later));
        self.disputed = self.disputed.take().or(later.disputed);
    }
}

impl ValueTally {
    fn add(&mut self, text: &[u8], value: Option<Value>) {
        let kind = match value {
            None => {
                self.misfit.get_or_insert_with(|| text.into());
                return;
            }
            Some(Value::Integer(whole)) => {
                self.whole_digits = self.whole_digits.max(digit_count(whole.into()));
                Type::Integer
            }
            Some(Value::Decimal(digits, scale)) => {
                let one = 10_i128.pow(scale.into());
                self.scale = self.scale.max(scale);
                self.whole_digits =
                    self.whole_digits.max(digit_count(digits).saturating_sub(scale));
                self.has_fraction |= digits % one != 0;
                let is_integer = digits % one == 0 && i64::try_from(digits / one).is_ok();
                if is_integer { Type::Integer } else { Type::Decimal(0) }
            }
            Some(value) => value.kind(),
        };
        self.add_kind(kind, text);
    }

    fn add_kind(&mut self, kind: Type, text: &[u8]) {
        if self.kinds.iter().all(|(known, _)| *known != kind) {
            self.kinds.push((kind, text.into()));
        }
    }

    /// Takes in the tally of other values.
    pub fn merge(&mut self, later: Self) {
        self.misfit = self.misfit.take().or(later.misfit);
        later.kinds.iter().for_each(|(kind, text)| self.add_kind(*kind, text));
        self.scale = self.scale.max(later.scale);
        self.has_fraction |= later.has_fraction;
        self.whole_digits = self.whole_digits.max(later.whole_digits);
    }
}

/// Whether text that a pattern reads is as likely an id, as it is for `%Y` or `%s`.
fn may_be_id(text: &[u8], format: &str) -> bool {
    is_digits(text) && (text.len() < 6 || format.contains("%s"))
}

fn digit_count(digits: i128) -> u8 {
    digits.unsigned_abs().checked_ilog10().map_or(0, |log| log as u8 + 1)
}
