//! The planner's two savings on large tables: cutting an input down, and running a repeat once.
//! Each answer is worked out here by plain loops.

use mdbook_join_demo::engine::{Report, RunOptions, run};
use mdbook_join_demo::plan::sql::bind;
use mdbook_join_demo::plan::{Adaptive, Job, JoinKind, Settings, Strategy};
use mdbook_join_demo::table::{Batch, Column, Table, Type, Value};
use std::collections::BTreeMap;
use std::sync::LazyLock;

const PARTS: i64 = 1_000;

/// A part, which a few lack, and a quantity. Parts whose number ends in 7 have no items.
fn items() -> impl Iterator<Item = (Option<i64>, i64)> {
    let part = |n: i64| Some(n * 7_919 % PARTS).filter(|part| part % 10 != 7);
    (0..120_000).map(move |n| (part(n), n % 11))
}

/// The parts that `colour = 0` picks. One more of that colour has no id.
fn red() -> impl Iterator<Item = i64> {
    (0..PARTS).filter(|id| id % 33 == 0)
}

fn table(name: &str, columns: [&str; 2], rows: impl Iterator<Item = (Option<i64>, i64)>) -> Table {
    let row = |(key, other): (Option<i64>, i64)| {
        vec![key.map_or(Value::Null, Value::Integer), Value::Integer(other)]
    };
    let rows: Vec<_> = rows.map(row).collect();
    let block = |rows| vec![Batch::of_rows(rows, &[Type::Integer; 2])];
    let columns = columns.map(|name| Column::computed(name, Type::Integer)).into();
    Table::in_memory(name, columns, rows.chunks(50_000).map(block).collect(), 0)
}

static TABLES: LazyLock<[Table; 2]> = LazyLock::new(|| {
    let parts = (0..PARTS).map(|id| (Some(id), id % 33)).chain([(None, 0)]);
    [table("items", ["part", "quantity"], items()), table("parts", ["id", "colour"], parts)]
});

fn report(sql: &str, settings: Settings) -> Report {
    let query = bind(sql, &mut |name| TABLES.iter().find(|it| it.name() == name).cloned()).unwrap();
    let options = RunOptions { keep_all: true, ..RunOptions::default() };
    run(&Job::of_sql(sql, query, settings).unwrap(), &options).unwrap()
}

/// Its only row, with `|` between the cells.
fn answer(report: &Report) -> String {
    let [row] = &report.values().unwrap()[..] else { panic!("there is not one row") };
    row.iter().map(Value::to_string).collect::<Vec<_>>().join("|")
}

fn totals() -> BTreeMap<Option<i64>, i64> {
    let mut totals = BTreeMap::new();
    items().for_each(|(part, quantity)| *totals.entry(part).or_default() += quantity);
    totals
}

const TOTALS: &str =
    "WITH totals AS (SELECT part, sum(quantity) AS total FROM items GROUP BY part)";

#[test]
fn a_large_input_is_cut_down_before_it_is_held_or_grouped() {
    let totals = totals();
    let sold: Vec<i64> = red().filter_map(|id| totals.get(&Some(id)).copied()).collect();
    let (all, count, sum) = (red().count() + 1, sold.len(), sold.iter().sum::<i64>());
    assert!(count + 1 < all, "some parts are to have no items");
    let exists = "EXISTS (SELECT * FROM items WHERE part = id)";
    let of_red = "FROM (SELECT id FROM parts WHERE colour = 0) p";
    for (sql, expected) in [
        (format!("SELECT count(*) {of_red} WHERE {exists}"), count.to_string()),
        (format!("SELECT count(*) {of_red} WHERE NOT {exists}"), (all - count).to_string()),
        (format!("SELECT count_if({exists}), count(*) {of_red}"), format!("{count}|{all}")),
        (format!("{TOTALS} SELECT sum(total) {of_red} JOIN totals ON part = id"), sum.to_string()),
        (
            format!("{TOTALS} SELECT sum(total), count(*) {of_red} LEFT JOIN totals ON part = id"),
            format!("{sum}|{all}"),
        ),
    ] {
        let report = report(&sql, Settings::for_sql());
        assert_eq!(answer(&report), expected, "{sql}");
        assert_eq!(report.plan.joins().next().unwrap().kind, JoinKind::Semi, "{sql}");
        assert_eq!(report.plan.joins().count(), 2, "{sql}");
        assert!(report.counters.peak_held < 5_000 && report.counters.shuffled < 200, "{sql}");
    }
}

#[test]
fn rows_that_come_out_unmatched_or_match_by_null_are_not_cut() {
    let totals = totals();
    let of_red = "FROM (SELECT id FROM parts WHERE colour = 0) p";
    let with_null: i64 = red().map(Some).chain([None]).filter_map(|id| totals.get(&id)).sum();
    for (join, expected) in [
        ("RIGHT JOIN totals ON part = id", totals.values().sum()),
        ("FULL JOIN totals ON part = id", totals.values().sum()),
        ("JOIN totals ON part <=> id", with_null),
    ] {
        let sql = format!("{TOTALS} SELECT sum(total) {of_red} {join}");
        assert_eq!(answer(&report(&sql, Settings::for_sql())), expected.to_string(), "{sql}");
    }
    // An item without a part leaves every NOT IN undecided.
    let sql = format!("SELECT count(*) {of_red} WHERE id NOT IN (SELECT part FROM items)");
    assert_eq!(answer(&report(&sql, Settings::for_sql())), "0");
}

#[test]
fn an_author_who_names_a_strategy_or_an_order_gets_no_further_join() {
    let sql = "SELECT count(*) FROM parts WHERE colour = 0 AND id IN (SELECT part FROM items)";
    let usual = Settings::for_sql;
    for settings in [
        Settings { strategy: Strategy::ShuffleHash, ..usual() },
        Settings { join_order: mdbook_join_demo::plan::rules::JoinOrder::Written, ..usual() },
        Settings { pushdown: false, ..usual() },
    ] {
        assert_eq!(report(sql, settings).plan.joins().count(), 1);
    }
}

#[test]
fn a_repeated_grouping_runs_once() {
    let totals = totals();
    let most = *totals.values().max().unwrap();
    let below = totals.values().filter(|&&total| total < most).count();
    let sql = format!(
        "{TOTALS} SELECT count(*), max(most) FROM totals, (SELECT max(total) AS most FROM totals) m
         WHERE total < most"
    );
    for adaptive in [None, Some(Adaptive::default())] {
        let report = report(&sql, Settings { adaptive, ..Settings::for_sql() });
        assert_eq!(answer(&report), format!("{below}|{most}"));
        let inputs = report.plan.operations.iter().flat_map(|operation| &operation.inputs);
        assert_eq!(inputs.filter(|input| input.table().is_some()).count(), 1);
        assert_eq!(report.rows_between_jobs(), totals.len() as u64);
    }
}

#[test]
fn groupings_that_differ_in_a_constant_or_a_column_each_run() {
    let sum = |least: i64| items().map(|item| item.1).filter(|&it| it > least).sum::<i64>();
    let parts: i64 = items().filter(|item| item.1 > 3).filter_map(|item| item.0).sum();
    let sql = "SELECT (SELECT sum(quantity) FROM items WHERE quantity > 3 AND part IS NOT NULL),
        (SELECT sum(part) FROM items WHERE quantity > 3 AND part IS NOT NULL),
        (SELECT sum(quantity) FROM items WHERE quantity > 4),
        (SELECT sum(quantity) FROM items WHERE quantity > 5)";
    let known: i64 = items().filter(|item| item.0.is_some() && item.1 > 3).map(|it| it.1).sum();
    let expected = format!("{known}|{parts}|{}|{}", sum(4), sum(5));
    assert_eq!(answer(&report(sql, Settings::for_sql())), expected);
}
