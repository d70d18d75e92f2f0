//! Which partition a key belongs to: by Hadoop's hash, by Spark's, or by ranges.

use super::batch::Batch;
use super::keys::{Key, Keys};
use super::layout::Partitioner;
use super::spelling::spell;
use super::types::Type;
use super::value::{Value, canonical_float};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef};
use arrow_schema::SortOptions;

/// A partitioner, made ready for keys of certain types.
pub struct Partitions {
    placement: Placement,
    types: Vec<Type>,
    count: usize,
}

enum Placement {
    Hadoop,
    Spark,
    Ranges(Keys),
}

#[inline(always)]
// ANCHOR: partition
/// The partition, of `count`, that a key belongs to.
fn partition(placement: &Placement, key: Key, hash: i32, count: u32) -> usize {
    match placement {
        Placement::Hadoop => ((hash as u32 & 0x7fff_ffff) % count) as usize,
        Placement::Spark => hash.rem_euclid(count as i32) as usize,
        Placement::Ranges(bounds) => bounds.count_up_to(key),
    }
}
// ANCHOR_END: partition

impl Partitions {
    /// `orders` are those that the keys are written with.
    pub fn new(by: &Partitioner, count: usize, types: &[Type], orders: &[SortOptions]) -> Self {
        let placement = match by {
            Partitioner::Hash => Placement::Hadoop,
            Partitioner::Spark => Placement::Spark,
            Partitioner::Range(bounds) => {
                let rows: Vec<_> = bounds.iter().map(|bound| bound.0.clone()).collect();
                Placement::Ranges(Keys::new(
                    &Batch::of_rows(&rows, types).columns,
                    orders,
                    rows.len(),
                ))
            }
        };
        Self { placement, types: types.to_vec(), count }
    }

    /// The partition of each record, given the key's columns and the keys made of them.
    pub fn of(&self, columns: &[ArrayRef], keys: &Keys) -> Vec<u32> {
        let seed = if matches!(self.placement, Placement::Spark) { 42 } else { 0 };
        let mut hashes = vec![seed; keys.heads().len()];
        for (column, &kind) in columns.iter().zip(&self.types) {
            match self.placement {
                Placement::Hadoop => add_column::<Hadoop>(column, kind, &mut hashes),
                Placement::Spark => add_column::<Spark>(column, kind, &mut hashes),
                Placement::Ranges(_) => {}
            }
        }
        match self.count as u32 {
            // Told of a power of two, the compiler takes the remainder without dividing.
            count if count.is_power_of_two() => self.place(hashes, keys, 1 << count.ilog2()),
            count => self.place(hashes, keys, count),
        }
    }

    #[inline(always)]
    fn place(&self, hashes: Vec<i32>, keys: &Keys, count: u32) -> Vec<u32> {
        let (mut homes, is_by_range) =
            (vec![0; hashes.len()], matches!(self.placement, Placement::Ranges(_)));
        for (row, (home, hash)) in homes.iter_mut().zip(hashes).enumerate() {
            let key = if is_by_range { keys.get(row) } else { Key::EMPTY };
            *home = partition(&self.placement, key, hash, count) as u32;
        }
        homes
    }
}

/// How a system folds one more column of a key into its hash.
trait KeyHash {
    fn integer(hash: i32, value: i64) -> i32;
    fn text(hash: i32, value: &[u8]) -> i32;
    fn missing(hash: i32) -> i32;
    fn others(column: &dyn Array, kind: Type, hashes: &mut [i32]);
}

fn add_column<H: KeyHash>(column: &dyn Array, kind: Type, hashes: &mut [i32]) {
    match kind {
        Type::Integer => {
            let (nulls, values) = (column.nulls(), column.as_primitive::<Int64Type>().values());
            for (row, (hash, &value)) in hashes.iter_mut().zip(values).enumerate() {
                let is_missing = nulls.is_some_and(|nulls| nulls.is_null(row));
                *hash = if is_missing { H::missing(*hash) } else { H::integer(*hash, value) };
            }
        }
        Type::Text => {
            for (hash, value) in hashes.iter_mut().zip(column.as_string::<i64>()) {
                *hash =
                    value.map_or_else(|| H::missing(*hash), |text| H::text(*hash, text.as_bytes()));
            }
        }
        _ => H::others(column, kind, hashes),
    }
}

/// Java's `hashCode`, as `LongWritable` and `Text` compute it.
struct Hadoop;

impl KeyHash for Hadoop {
    fn integer(hash: i32, value: i64) -> i32 {
        hash.wrapping_mul(31).wrapping_add(value as i32)
    }

    fn text(hash: i32, value: &[u8]) -> i32 {
        let of_text = value.iter().fold(1, |hash, &byte| Self::integer(hash, (byte as i8).into()));
        Self::integer(hash, of_text.into())
    }

    fn missing(hash: i32) -> i32 {
        Self::integer(hash, 0)
    }

    /// A whole number hashes as an integer whatever its type, and anything else as its text.
    fn others(column: &dyn Array, kind: Type, hashes: &mut [i32]) {
        let (mut room, mut extents) = (Vec::new(), Vec::new());
        let texts = spell(column, kind, &mut room, &mut extents);
        for (row, (hash, extent)) in hashes.iter_mut().zip(extents).enumerate() {
            *hash = match extent.of(texts) {
                None => Self::missing(*hash),
                Some(text)
                    if !text.contains(&b'.')
                        && let Some((whole, _)) = Value::at(column, kind, row).exact() =>
                {
                    Self::integer(*hash, whole as i64)
                }
                Some(text) => Self::text(*hash, text),
            };
        }
    }
}

/// Spark's `Murmur3Hash`. It departs from Murmur3 in mixing a text's last bytes one at a time.
struct Spark;

impl Spark {
    fn mix(hash: u32, word: u32) -> u32 {
        let word = word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    }

    /// Each type hashes as the one that an export gives it.
    fn other(hash: i32, value: &Value) -> i32 {
        match *value {
            Value::Boolean(flag) => Self::text(hash, &i32::from(flag).to_le_bytes()),
            Value::Date(days) => Self::text(hash, &(days as i32).to_le_bytes()),
            Value::Float(number) => Self::integer(hash, canonical_float(number).to_bits() as i64),
            Value::Timestamp(nanos, _) => Self::integer(hash, nanos.div_euclid(1_000) as i64),
            Value::Time(_) => Self::text(hash, value.to_string().as_bytes()),
            // A DECIMAL(38, s) hashes as its digits do in Java's `BigInteger.toByteArray`.
            Value::Decimal(digits, _) => {
                let sign_bits = (digits ^ digits >> 127).leading_zeros() as usize - 1;
                Self::text(hash, &digits.to_be_bytes()[sign_bits / 8..])
            }
            _ => hash,
        }
    }
}

impl KeyHash for Spark {
    fn integer(hash: i32, value: i64) -> i32 {
        Self::text(hash, &value.to_le_bytes())
    }

    #[inline(always)]
    fn text(hash: i32, value: &[u8]) -> i32 {
        let (words, rest) = value.as_chunks();
        let words = words.iter().map(|word| u32::from_le_bytes(*word));
        let hash =
            words.chain(rest.iter().map(|&byte| byte as i8 as u32)).fold(hash as u32, Self::mix);
        let hash = hash ^ value.len() as u32;
        let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
        let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
        (hash ^ hash >> 16) as i32
    }

    fn missing(hash: i32) -> i32 {
        hash
    }

    fn others(column: &dyn Array, kind: Type, hashes: &mut [i32]) {
        for (row, hash) in hashes.iter_mut().enumerate() {
            *hash = Self::other(*hash, &Value::at(column, kind, row));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Value::*;

    #[test]
    fn hadoop_hashes_a_whole_number_as_one_and_any_other_value_as_its_text() {
        let home = |value: Value, kind| {
            let columns = [Value::column([value], kind)];
            let partitions = Partitions::new(&Partitioner::Hash, i32::MAX as usize, &[kind], &[]);
            partitions.of(&columns, &Keys::new(&columns, &[], 1))
        };
        assert_eq!(home(Decimal(10_400, 2), Type::Decimal(2)), [104]);
        assert_eq!(home(Null, Type::Date), [0]);
        for (value, text) in
            [(Decimal(950, 2), "9.5"), (Date(0), "1970-01-01"), (Float(2.0), "2.0")]
        {
            assert_eq!(home(value.clone(), value.kind()), home(Text(text.into()), Type::Text));
        }
    }

    /// Each hash is what `SELECT hash(...)` gives in Spark 4.3, for the type that an export has.
    #[test]
    fn keys_land_where_spark_puts_them() {
        let text = |text: &str| Text(text.to_owned());
        let known = [
            (vec![Integer(0)], -1_670_924_195),
            (vec![Integer(104)], 315_530_674),
            (vec![Integer(-1)], -939_490_007),
            (vec![Integer(i64::MAX)], -1_604_625_029),
            (vec![text("")], 142_593_372),
            (vec![text("a")], 1_485_273_170),
            (vec![text("abcd")], -396_302_900),
            (vec![text("/home")], 439_222_454),
            (vec![text("été")], -149_728_428),
            (vec![Boolean(true)], -559_580_957),
            (vec![Boolean(false)], 933_211_791),
            (vec![Date(19_844)], -1_880_666_920),
            (vec![Date(-1)], -1_604_776_387),
            (vec![Float(1.5)], 1_290_763_749),
            (vec![Float(-0.0)], -1_670_924_195),
            (vec![Float(f64::NAN)], -1_281_358_385),
            (vec![Decimal(0, 2)], -783_713_497),
            (vec![Decimal(128, 2)], -544_401_882),
            (vec![Decimal(-128, 2)], 775_851_899),
            (vec![Decimal(-129, 2)], -771_458_971),
            (vec![Decimal(1_234_567_890_123_456_789_012_345_678_905, 1)], 305_020_945),
            (vec![Timestamp(1_714_555_800_123_456_000, true)], 1_117_114_018),
            (vec![Timestamp(-500_000_000, false)], -482_919_458),
            (vec![Time(34_200_000_000_000)], -1_698_895_953),
            (vec![Null], 42),
            (vec![Integer(104), text("a")], 165_098_008),
            (vec![Null, text("a")], 1_485_273_170),
            (vec![text("a"), Null, Date(19_844)], -1_009_884_859),
        ];
        for (key, hash) in known {
            let kind = |value: &Value| if value.is_null() { Type::Integer } else { value.kind() };
            let types: Vec<_> = key.iter().map(kind).collect();
            let columns = Batch::of_rows(std::slice::from_ref(&key), &types).columns;
            for count in [7, 200, i32::MAX] {
                let partitions = Partitions::new(&Partitioner::Spark, count as usize, &types, &[]);
                let found = partitions.of(&columns, &Keys::new(&columns, &[], 1));
                assert_eq!(found, [i32::rem_euclid(hash, count) as u32], "{key:?} of {count}");
            }
        }
    }
}
