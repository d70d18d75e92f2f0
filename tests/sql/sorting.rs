//! ORDER BY on enough rows to be sorted by counting, against the standard library's sort.

use crate::engine_rows::rows;
use mdbook_join_demo::plan::Settings;
use mdbook_join_demo::plan::sql::bind;
use mdbook_join_demo::table::{Batch, Column, Table, Type, Value};
use std::cmp::Reverse;

/// Numbers of either sign on both sides of each step in their length.
fn number(n: usize, bits: usize) -> i128 {
    ((1 << (n * 31 % bits)) + n as i128 % 3 - 1) * if n % 7 < 3 { -1 } else { 1 }
}

/// Texts that agree in none of their words, in several, and in more than are ever counted.
fn text(n: usize) -> String {
    let (shared, own) = ([0, 8, 13, 16, 90][n % 5], (n * 7_919 % 1_500).to_string());
    "x".repeat(shared) + &own[..own.len().min(n % 11)]
}

fn records() -> Vec<(i64, i128, String, i64)> {
    (0..6_000).map(|n| (number(n, 63) as i64, number(n / 2, 120), text(n), n as i64)).collect()
}

fn places(order: &str) -> Vec<Value> {
    let types = [Type::Integer, Type::Decimal(0), Type::Text, Type::Integer];
    let columns = ["whole", "wide", "words", "place"].into_iter().zip(types);
    let row = |(whole, wide, words, place)| {
        vec![
            Value::Integer(whole),
            Value::Decimal(wide, 0),
            Value::Text(words),
            Value::Integer(place),
        ]
    };
    let all: Vec<_> = records().into_iter().map(row).collect();
    let block = |rows: &[_]| rows.chunks(1_000).map(|rows| Batch::of_rows(rows, &types)).collect();
    let columns = columns.map(|(name, kind)| Column::computed(name, kind)).collect();
    let table = Table::in_memory("t", columns, all.chunks(3_000).map(block).collect(), 0);
    let sql = format!("SELECT place FROM t ORDER BY {order}");
    let query = bind(&sql, &mut |_| Some(table.clone())).unwrap();
    rows(&sql, query, Settings::for_sql(), false).concat()
}

fn expected<K: Ord>(key: impl Fn(i64, i128, String) -> K) -> Vec<Value> {
    let mut all = records();
    all.sort_by_cached_key(|(whole, wide, words, _)| key(*whole, *wide, words.clone()));
    all.into_iter().map(|record| Value::Integer(record.3)).collect()
}

#[test]
fn numbers_of_every_length() {
    assert!(places("whole, wide, place") == expected(|whole, wide, _| (whole, wide)));
    assert!(places("wide DESC, whole, place") == expected(|whole, wide, _| (Reverse(wide), whole)));
}

#[test]
fn texts_with_a_common_start() {
    assert!(places("words") == expected(|_, _, words| words));
    assert!(places("words DESC, place") == expected(|_, _, words| Reverse(words)));
}

#[test]
fn the_first_rows_of_many_batches() {
    let all = expected(|whole, _, _| Reverse(whole));
    assert_eq!(places("whole DESC, place LIMIT 70 OFFSET 30"), all[30..100]);
}
