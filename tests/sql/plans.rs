//! The plans that a class is shown, beside their rows. `SNAPSHOTS=overwrite` rewrites them.

use crate::fixture::{bound, explain, planned, rows_of};
use mdbook_join_demo::plan::rules::Estimates;
use mdbook_join_demo::plan::rules::JoinOrder::{self, Cheapest, Written};
use mdbook_join_demo::plan::sql::bind;
use mdbook_join_demo::plan::{Node, Operator};
use mdbook_join_demo::table::{Batch, Column, Table, Type, Value};
use snapbox::{assert_data_eq, file};

fn shown(cases: &[(&str, bool, JoinOrder)]) -> String {
    let show = |&(sql, pushdown, order): &(&str, bool, JoinOrder)| {
        let query = planned(bound(sql), pushdown, order).unwrap();
        format!(
            "{sql}\npushdown = {pushdown}, join order = {order:?}\n\n{}\n=> [{}]\n",
            explain(&query),
            rows_of(&query)
        )
    };
    cases.iter().map(show).collect::<Vec<_>>().join("\n---\n\n")
}

#[test]
fn pushdown_and_join_order() {
    let three = "SELECT town, sum(price) AS spent FROM orders, users u, cities c \
        WHERE user = id AND u.city = c.city AND town = 'Oslo' GROUP BY town";
    assert_data_eq!(
        shown(&[
            (three, false, Written),
            (three, true, Written),
            (three, true, Cheapest),
            (
                "SELECT name FROM users LEFT JOIN orders ON id = user WHERE price > 2 + 3",
                true,
                Written
            ),
            (
                "SELECT name, item FROM users LEFT JOIN orders ON id = user AND price > 5 AND name <> 'Bo'",
                true,
                Cheapest
            ),
            ("SELECT name, town FROM cities RIGHT JOIN users USING (city)", true, Cheapest),
            (
                "SELECT item FROM orders, users WHERE (user = id AND name = 'Ada' AND price > 5) OR (user = id AND name = 'Bo' AND price < 1)",
                true,
                Written
            ),
            (
                "SELECT /*+ BROADCAST(o), MERGE(c) */ town FROM orders o JOIN users ON user = id JOIN cities c USING (city)",
                true,
                Cheapest
            ),
        ]),
        file!["golden/joins.txt"].raw()
    );
}

#[test]
fn copies_that_a_with_makes_are_made_before_the_join_that_takes_them() {
    fn keyless_joins(node: &Node) -> usize {
        let is_keyless = matches!(&node.operator, Operator::Join(join) if join.keys.is_empty());
        usize::from(is_keyless) + node.inputs.iter().map(keyless_joins).sum::<usize>()
    }
    for condition in ["TRUE", "id = 1 OR salt = 10"] {
        let sql = format!(
            "WITH copies AS (SELECT * FROM users JOIN (SELECT city AS salt FROM cities) c \
             ON {condition}) SELECT item FROM orders JOIN copies ON user = id AND price = salt"
        );
        assert_eq!(keyless_joins(&planned(bound(&sql), true, Cheapest).unwrap().root), 1, "{sql}");
    }
}

#[test]
fn subqueries() {
    let queries = [
        "SELECT name FROM users WHERE EXISTS (SELECT * FROM orders WHERE user = id AND price > 5)",
        "SELECT name FROM users WHERE id NOT IN (SELECT user FROM orders)",
        "SELECT name FROM users WHERE 3 NOT IN (SELECT price FROM orders WHERE user = id)",
        "SELECT name FROM users WHERE city = 20 OR id IN (SELECT user FROM orders WHERE price > 5)",
        "SELECT item FROM orders WHERE price > (SELECT avg(price) FROM orders)",
        "SELECT name, (SELECT count(*) FROM orders WHERE user = id) AS n FROM users",
        "SELECT name, (SELECT max(price) FROM orders WHERE user < id) AS most FROM users",
    ];
    assert_data_eq!(
        shown(&queries.map(|sql| (sql, true, Cheapest))),
        file!["golden/subqueries.txt"].raw()
    );
}

#[test]
fn estimates_of_a_table_larger_than_its_sample_are_near_the_truth() {
    let row = |id: i64| vec![Value::Integer(id / 4), Value::Integer(id * id % 1_000_003 % 500)];
    let rows: Vec<_> = (0..40_000).map(row).collect();
    let blocks = rows.chunks(5_000).map(|rows| vec![Batch::of_rows(rows, &[Type::Integer; 2])]);
    let columns = ["basket", "item"].map(|name| Column::computed(name, Type::Integer));
    let table = Table::in_memory("t", columns.into(), blocks.collect(), 0);
    for (sql, truth) in [
        ("SELECT * FROM t", 40_000.0),
        ("SELECT * FROM t WHERE item >= 100 AND item < 150", 4_000.0),
        ("SELECT DISTINCT basket FROM t", 10_000.0),
        ("SELECT DISTINCT item FROM t", 500.0),
        ("SELECT * FROM t a JOIN t b USING (basket)", 160_000.0),
    ] {
        let query =
            planned(bind(sql, &mut |_| Some(table.clone())).unwrap(), true, Cheapest).unwrap();
        let estimate = Estimates::new(&query).rows(&query.root);
        assert!((0.8..1.25).contains(&(estimate / truth)), "{estimate} for {sql}");
    }
}
