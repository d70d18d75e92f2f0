//! Answers worked out by hand, which the query must give as it is written and under every setting.

use crate::fixture::{SETTINGS, bound, planned, rows_of};
use mdbook_join_demo::compute::evaluate;
use mdbook_join_demo::plan::Operator;
use mdbook_join_demo::table::{Batch, Value};

fn assert_rows(cases: &[(&str, &str)]) {
    for (sql, expected) in cases {
        let written = bound(sql);
        assert_eq!(rows_of(&written), *expected, "{sql}");
        for (pushdown, order) in SETTINGS {
            let plan = planned(written.clone(), pushdown, order).unwrap();
            assert_eq!(rows_of(&plan), *expected, "{sql}, {pushdown}, {order:?}");
        }
    }
}

#[test]
fn joins() {
    assert_rows(&[
        ("SELECT * FROM users NATURAL JOIN cities", "10 1 Ada Oslo; 10 2 Bo Oslo; 20 3 Cy Lima"),
        (
            "SELECT city, users.city, id FROM users FULL JOIN cities USING (city)",
            "- - 4; 10 10 1; 10 10 2; 20 20 3; 30 - -",
        ),
        (
            "SELECT c.*, city FROM users RIGHT JOIN cities c USING (City) WHERE id IS NULL",
            "30 Pune 30",
        ),
        ("SELECT name FROM users SEMI JOIN orders ON id = user", "Ada; Bo"),
        ("SELECT town FROM users u RIGHT ANTI JOIN cities c ON u.city = c.city", "Pune"),
        (
            "SELECT a.id, b.id FROM users a JOIN users b ON a.city <=> b.city AND a.id < b.id + 1",
            "1 1; 1 2; 2 2; 3 3; 4 4",
        ),
        ("SELECT users.name FROM 'data/users.csv' WHERE id = 1", "Ada"),
    ]);
}

#[test]
fn subqueries() {
    assert_rows(&[
        ("SELECT id FROM users WHERE id NOT IN (SELECT user FROM orders)", ""),
        ("SELECT id FROM users WHERE id NOT IN (SELECT user FROM orders WHERE price <> 5)", "3; 4"),
        (
            "SELECT id FROM users WHERE city NOT IN (SELECT city FROM cities WHERE false)",
            "1; 2; 3; 4",
        ),
        ("SELECT id, id IN (SELECT user FROM orders) FROM users", "1 true; 2 true; 3 -; 4 -"),
        ("SELECT id FROM users WHERE (id, 5) NOT IN (SELECT user, price FROM orders)", ""),
        ("SELECT id FROM users WHERE (id, 8) NOT IN (SELECT user, price FROM orders)", "2; 3; 4"),
        (
            "SELECT id, (SELECT count(*) FROM orders WHERE user = id) FROM users",
            "1 2; 2 3; 3 0; 4 0",
        ),
        (
            "SELECT id, (SELECT count(*) FROM orders WHERE user < id) FROM users",
            "1 0; 2 2; 3 5; 4 5",
        ),
        ("SELECT id FROM users WHERE 0 IN (SELECT count(*) FROM orders WHERE user = id)", "3; 4"),
        (
            "SELECT (SELECT item FROM orders WHERE user = id ORDER BY price DESC LIMIT 1) FROM users",
            "-; -; ink; pen",
        ),
        (
            "SELECT (SELECT sum(price) FROM (SELECT price FROM orders WHERE user = id ORDER BY 1 LIMIT 2)) FROM users",
            "-; -; 3; 11",
        ),
        (
            "SELECT city FROM users GROUP BY city HAVING EXISTS (SELECT 1 FROM orders WHERE user = max(id))",
            "10",
        ),
        ("SELECT id FROM users WHERE id >= ALL (SELECT price FROM orders WHERE price < 5)", "3; 4"),
        (
            "SELECT (SELECT item FROM orders WHERE user = id) FROM users",
            "a subquery that is used as a value has more than one row",
        ),
        ("SELECT (SELECT item FROM orders WHERE user = id) FROM users WHERE id > 2", "-; -"),
    ]);
}

#[test]
fn grouping_ordering_and_sets() {
    assert_rows(&[
        (
            "SELECT price % 2 AS odd, count(*) n FROM orders GROUP BY odd HAVING n > 1 ORDER BY 2 DESC",
            "1 4; 0 2",
        ),
        (
            "SELECT user, sum(price) AS price FROM orders GROUP BY ALL HAVING price > 5 ORDER BY -max(price)",
            "1 11; 2 6",
        ),
        (
            "SELECT count(user), count(DISTINCT item), count(*) FILTER (WHERE price > 3), avg(user) FROM orders",
            "5 4 2 1.6",
        ),
        ("SELECT count(*), sum(price), bool_or(price > 1) FROM orders WHERE price > 9", "0 - -"),
        ("SELECT DISTINCT user FROM orders ORDER BY user", "-; 1; 2"),
        ("SELECT name FROM users ORDER BY city DESC, id LIMIT 3 OFFSET 1", "Ada; Bo; Di"),
        ("SELECT name FROM (SELECT * FROM users ORDER BY id DESC) LIMIT 2", "Di; Cy"),
        ("SELECT city FROM users UNION SELECT 1.5 ORDER BY city DESC LIMIT 3", "20; 10; 1.5"),
        ("SELECT city FROM users EXCEPT SELECT city FROM cities", "-"),
        ("SELECT user FROM orders INTERSECT SELECT city FROM users", "-"),
        (
            "WITH users (x) AS (SELECT id + 1 FROM users) SELECT max(x) AS most, most * 2 FROM users",
            "5 10",
        ),
        ("SELECT b FROM VALUES (1, 'x'), (2.5, NULL) AS t (a, b) WHERE a = 1", "x"),
    ]);
}

#[test]
fn a_guard_protects_what_it_guards() {
    assert_rows(&[
        ("SELECT 6 / price FROM orders", "the query divides by zero"),
        ("SELECT item FROM orders WHERE price <> 0 AND 6 / price < 1", "ink"),
        (
            "SELECT item FROM (SELECT item, 6 / price AS r FROM orders WHERE price > 0) WHERE r < 1",
            "ink",
        ),
        (
            "SELECT item FROM orders, users WHERE user = id AND name = 'Ada' AND 6 / price < 1",
            "ink",
        ),
        ("SELECT name FROM orders, users WHERE price > 0 AND 8 / price = id", "Ada"),
        ("SELECT name FROM users JOIN orders ON price > 0 AND 8 / price = id", "Ada"),
        (
            "SELECT name FROM users WHERE id = 1 AND EXISTS (SELECT 1 FROM orders WHERE user = id AND 6 / price < 1)",
            "Ada",
        ),
        (
            "SELECT CASE WHEN id > 2 THEN (SELECT item FROM orders WHERE user = id) ELSE 'x' END FROM users",
            "-; -; x; x",
        ),
        ("SELECT coalesce(id, 1 / 0) FROM users WHERE id = 1", "1.0"),
    ]);
}

#[test]
fn scalar_expressions() {
    for (expr, expected) in [
        ("7 / 2", "3.5"),
        ("-7 // 2", "-3"),
        ("-7 % 2", "-1"),
        ("0.1 + 0.2", "0.3"),
        ("1.25 * 0.2 - 1", "-0.75"),
        ("0.0000000000001 * 0.0000000000001", "1e-26"),
        ("9223372036854775807 + 1", "the result of `9223372036854775807 + 1` is too large"),
        ("0e0 = -1 * 0e0", "true"),
        (
            "round(2.5) || round(-2.345, 2) || ' ' || round(2.675e0, 2) || ' ' || round(150, -2)",
            "3-2.35 2.68 200",
        ),
        ("floor(-1.5) || ceil(-1.5e0)", "-2-1"),
        (
            "CAST(2.7 AS INT) || CAST(1.005 AS DECIMAL(9, 2)) || CAST('1.5' AS DECIMAL(9, 2))",
            "21.011.50",
        ),
        ("CAST('x' AS INT)", "`x` cannot be cast to integer"),
        ("TRY_CAST('x' AS INT)", "-"),
        ("NULL AND false", "false"),
        ("1 NOT IN (2, NULL)", "-"),
        ("2 = '2.0'", "true"),
        (
            "'añb' LIKE 'a_b' AND 'a%' LIKE 'a!%' ESCAPE '!' AND 'ab' NOT LIKE 'a\\%' AND 'AB' ILIKE 'a%'",
            "true",
        ),
        (
            "substring('añbc', -3, 2) || left('abc', 2) || right('abc', 1) || substr('abc', 0, 1)",
            "ñbabca",
        ),
        (
            "lpad('7', 3, '0') || split_part('a,b', ',', -1) || trim('  x ') || position('b' IN 'ñb')",
            "007bx2",
        ),
        ("greatest(1, NULL, 2.5)", "2.5"),
        ("DATE '2024-01-31' + INTERVAL 1 MONTH", "2024-02-29"),
        ("DATE '2024-03-01' - INTERVAL '1 day 30 minutes'", "2024-02-28 23:30:00"),
        ("DATE '2024-03-01' - DATE '2024-02-01'", "29"),
        (
            "extract(YEAR FROM DATE '1969-12-31') || dayofweek('2024-03-03') || weekofyear('2021-01-03')",
            "1969153",
        ),
        ("date_trunc('week', TIMESTAMP '2024-03-03 10:00:00')", "2024-02-26 00:00:00"),
        ("TIMESTAMP '2024-03-03 10:00:00+02:00' < '2024-03-03 08:30:00'", "true"),
    ] {
        let query = bound(&format!("SELECT {expr}"));
        assert_eq!(rows_of(&query), expected, "{expr}, naively");
        let Operator::Project(columns) = &query.root.operator else { panic!("{expr}") };
        let value = evaluate(&columns[0].1, &Batch { columns: Vec::new(), rows: 2 })
            .map(|array| Value::at(&array, columns[0].1.kind(), 1));
        let shown = match value {
            Ok(Value::Null) => "-".to_owned(),
            Ok(value) => value.to_string(),
            Err(error) => error.cause().to_owned(),
        };
        assert_eq!(shown, expected, "{expr}");
    }
}

#[test]
fn output_columns_have_readable_and_distinct_names() {
    let query = bound(
        "SELECT ID, a.name, b.name, a.id AS name_2, count( * ),\n 1 +\n 1 FROM users a JOIN users b USING (id) GROUP BY 1, 2, 3, 4",
    );
    let names: Vec<_> = query.output.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["id", "name", "name_3", "name_2", "count( * )", "1 + 1"]);
}
