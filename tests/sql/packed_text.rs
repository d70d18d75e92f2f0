//! Text that Parquet stores as a dictionary, which a filter tests without spelling it out.

use crate::engine_rows::rows;
use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use mdbook_join_demo::format::{self, Options};
use mdbook_join_demo::plan::Settings;
use mdbook_join_demo::plan::sql::bind;
use mdbook_join_demo::table::{Form, Table, Value, packed};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use std::path::Path;
use std::sync::Arc;

const RECORDS: usize = 6_000;

/// The last row group has only NULLs.
fn mode(n: usize) -> Option<&'static str> {
    [Some("AIR"), None, Some("RAIL"), Some(""), Some("7"), Some("Ö")][n % 6].filter(|_| n < 5_000)
}

fn table(path: &Path) -> Table {
    let modes: ArrayRef = Arc::new(StringArray::from_iter((0..RECORDS).map(mode)));
    let numbers: ArrayRef = Arc::new(Int64Array::from_iter_values(0..RECORDS as i64));
    let batch = RecordBatch::try_from_iter([("mode", modes), ("n", numbers)]).unwrap();
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(2_500)).build();
    let file = std::fs::File::create(path).unwrap();
    let mut writer = ArrowWriter::try_new(file, batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    format::open("t", &[path.to_owned()], &Options::default()).unwrap()
}

#[test]
fn a_filter_keeps_the_records_that_a_loop_does() {
    let folder = tempfile::tempdir().unwrap();
    let table = table(&folder.path().join("t.parquet"));
    let first = table.scan_packed(0, &[(0, Form::Value)]).unwrap().next().unwrap().unwrap();
    assert!(packed(&first.columns[0]).is_some());

    type Test = fn(Option<&str>, usize) -> bool;
    let tests: [(&str, Test); 10] = [
        ("mode = 'AIR'", |mode, _| mode == Some("AIR")),
        ("NOT (mode < 'B')", |mode, _| mode.is_some_and(|mode| mode >= "B")),
        ("mode NOT IN ('AIR', '')", |mode, _| matches!(mode, Some("RAIL" | "7" | "Ö"))),
        ("mode NOT IN ('AIR', NULL)", |_, _| false),
        ("mode LIKE '%AI_' OR n < 2", |mode, n| matches!(mode, Some("AIR" | "RAIL")) || n < 2),
        ("NOT (mode <=> 'AIR')", |mode, _| mode != Some("AIR")),
        ("mode IS NULL", |mode, _| mode.is_none()),
        ("n % 101 = 0 AND mode <> 'RAIL'", |mode, n| {
            n % 101 == 0 && mode.is_some_and(|it| it != "RAIL")
        }),
        ("CASE WHEN mode = '7' THEN CAST(mode AS INT) > 0 END", |mode, _| mode == Some("7")),
        ("n >= 0", |_, _| true),
    ];
    for (test, passes) in tests {
        let sql = format!("SELECT mode, n FROM t WHERE {test}");
        let query = bind(&sql, &mut |_| Some(table.clone())).unwrap();
        let row = |n| {
            vec![mode(n).map_or(Value::Null, |it| Value::Text(it.into())), Value::Integer(n as i64)]
        };
        let expected: Vec<_> = (0..RECORDS).filter(|&n| passes(mode(n), n)).map(row).collect();
        assert!(rows(&sql, query, Settings::for_sql(), false) == expected, "{test}");
    }
}
