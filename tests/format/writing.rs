//! What is written reads back as the same records, here and in the `csv` crate.

use crate::support::{Folder, config, strings, values};
use mdbook_join_demo::format::{SUCCESS_FILE, write_header, write_records};
use mdbook_join_demo::table::{Batch, DAY, Form, Type, Value};
use proptest::collection::vec;
use proptest::prelude::*;

fn written(names: &[&str], rows: &[Vec<Value>], types: &[Type]) -> Vec<u8> {
    let mut out = Vec::new();
    write_header(names, &mut out);
    write_records(&Batch::of_rows(rows, types), types, &mut out);
    out
}

fn by_csv_crate(bytes: &[u8]) -> Vec<Vec<String>> {
    csv::Reader::from_reader(bytes).into_deserialize().map(Result::unwrap).collect()
}

#[test]
fn only_what_needs_quotes_has_them() {
    let text = |text: &str| Value::Text(text.to_owned());
    let rows = [
        vec![text("a b"), text("a,\"b\"")],
        vec![text(" a"), text("")],
        vec![Value::Null, Value::Null],
    ];
    let out = written(&["k", "2024"], &rows, &[Type::Text; 2]);
    assert_eq!(
        String::from_utf8(out).unwrap(),
        "k,\"2024\"\na b,\"a,\"\"b\"\"\"\n\" a\",\"\"\n,\n"
    );
    assert_eq!(written(&["n"], &[vec![Value::Null]], &[Type::Integer]), b"n\n\"\"\n");
}

#[test]
fn the_ends_of_the_calendar_are_written() {
    let days = [2_932_896, 2_932_895, -719_528, -1].map(|day| vec![Value::Date(day)]);
    let text = "day\n9999-12-31\n9999-12-30\n0000-01-01\n1969-12-31\n";
    assert_eq!(written(&["day"], &days, &[Type::Date]), text.as_bytes());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, ..config() })]

    #[test]
    fn values_are_written_as_they_are_displayed(
        rows in vec((any::<i64>(), -20_000..20_000_i128, any::<i128>(), -800_000..2_000_000_i64), 1..9),
        scale in 0..39_u8,
    ) {
        let row = |&(whole, small, large, day): &(_, _, i128, _)| {
            let (nanos, step) = (i128::from(day) * DAY + large % DAY, 10_i128.pow((scale % 12).into()));
            let moment = Value::Timestamp(nanos / step * step, scale % 2 == 0);
            vec![Value::Integer(whole), Value::Decimal(small, scale), Value::Decimal(large / 2, scale), Value::Date(day), moment]
        };
        let rows: Vec<_> = rows.iter().map(row).collect();
        let moment = Type::Timestamp { zoned: scale % 2 == 0 };
        let types = [Type::Integer, Type::Decimal(scale), Type::Decimal(scale), Type::Date, moment];
        prop_assert_eq!(by_csv_crate(&written(&["a", "b", "c", "d", "e"], &rows, &types)), strings(rows));
    }

    #[test]
    fn a_float_is_written_as_rust_writes_it(digits in -9_999_999..9_999_999, exponent in -14..20) {
        let real: f64 = format!("{digits}e{exponent}").parse().unwrap();
        prop_assert_eq!(Value::Float(real).to_string(), format!("{real:?}"));
    }

    #[test]
    fn output_reads_back_as_the_same_records(
        names in proptest::sample::subsequence(vec!["7", "k", "a;b", "# n", "2024", "x,y", "$5", "Mar 2024"], 1..4),
        cells in vec(proptest::option::of("k|7|Total|2024|Mar 2024|a;b|[a1 ,;|\t\r\n\"\u{a0}]{0,4}|a{30,40}"), 0..16),
    ) {
        // One column has no way to tell empty text from a missing value.
        let value = |cell: &Option<String>| {
            cell.clone().filter(|text| names.len() > 1 || !text.is_empty()).map_or(Value::Null, Value::Text)
        };
        let rows: Vec<Vec<_>> = cells.chunks_exact(names.len()).map(|row| row.iter().map(value).collect()).collect();
        let out = written(&names, &rows, &vec![Type::Text; names.len()]);
        prop_assert_eq!(by_csv_crate(&out), strings(rows.clone()));
        let folder = Folder::of(&[("part-00000.csv", out), (SUCCESS_FILE, Vec::new())]);
        let table = folder.open(|_| {}).unwrap();
        prop_assert_eq!(table.columns().iter().map(|column| &column.name[..]).collect::<Vec<_>>(), names);
        prop_assert_eq!(values(&table, Form::AsTyped).unwrap(), rows);
    }
}
