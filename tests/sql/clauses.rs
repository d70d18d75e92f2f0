//! Each node knows the very text that asks for it, before the rules and after them.

use crate::fixture::{SETTINGS, bound, planned};
use mdbook_join_demo::plan::Node;
use mdbook_join_demo::plan::sql::table_names;

/// From the scans up.
fn clauses<'t>(sql: &'t str, node: &Node) -> Vec<&'t str> {
    let below = node.inputs.iter().flat_map(|input| clauses(sql, input));
    below.chain(node.clauses.iter().map(|clause| &sql[clause.clone()])).collect()
}

#[test]
fn every_clause_is_whole_and_outlasts_the_rules() {
    let sql = "-- für alle\r\nSELECT town, count(*) AS n\nFROM users AS u\n\tJOIN cities USING (city) \
        LEFT OUTER JOIN orders o ON (o.user = u.id)\nWHERE name <> 'Åsa' AND id IN (SELECT user FROM orders)\n\
        GROUP BY town HAVING n > 0 ORDER BY n DESC NULLS LAST LIMIT 3;";
    let expected = [
        "users AS u",
        "cities",
        "JOIN cities USING (city)",
        "orders o",
        "LEFT OUTER JOIN orders o ON (o.user = u.id)",
        "name <> 'Åsa'",
        "id IN (SELECT user FROM orders)",
        "count(*)",
        "GROUP BY town",
        "n > 0",
        "ORDER BY n DESC NULLS LAST LIMIT 3",
    ];
    let written = bound(sql);
    assert_eq!(clauses(sql, &written.root), expected);
    for (pushdown, order) in SETTINGS {
        let kept = clauses(sql, &planned(written.clone(), pushdown, order).unwrap().root);
        assert!(expected.iter().all(|clause| kept.contains(clause)), "{kept:?}");
    }
}

#[test]
fn a_test_of_any_form_is_lit_from_its_first_word_to_its_last() {
    let tests = [
        "NOT (id = 1)",
        "-id BETWEEN -2 AND (3)",
        "city IS NOT NULL",
        "id NOT IN (1, 2)",
        "name NOT LIKE 'a!%' ESCAPE '!'",
        "CAST((id) AS DECIMAL(9, 2)) > 0",
        "0 < id::DECIMAL(9, 2)",
        "1 < extract(YEAR FROM DATE '2024-01-01')",
        "DATE '2024-01-01' < DATE '2024-01-01' + INTERVAL '1' DAY",
        "CASE WHEN id > 1 THEN true END",
        "trim(BOTH 'a' FROM name) = substring(name FROM 1 FOR 2)",
        "contains(name, upper('a'))",
        "city IS NOT DISTINCT FROM id",
        "NOT EXISTS ((SELECT 1) UNION (SELECT 2))",
        "(id, city) IN (SELECT 1, 2)",
        "id > ALL (SELECT 1)",
        "(WITH w AS (SELECT 1) SELECT * FROM w) = id",
    ];
    for test in tests {
        let sql = format!("SELECT * FROM users WHERE {test} ORDER BY 1");
        assert_eq!(clauses(&sql, &bound(&sql).root), ["users", test, "ORDER BY 1"]);
    }
}

#[test]
fn tables_are_named_once_and_those_of_with_not_at_all() {
    let sql = "WITH a AS (SELECT * FROM a), c AS (SELECT * FROM a) SELECT (SELECT 1 FROM `My Table`) \
        FROM c, 'b.csv' JOIN B ON EXISTS (SELECT 1 FROM b, 'B.csv') ORDER BY 1 IN (SELECT 1 FROM z)";
    let names = table_names(sql).unwrap();
    let names: Vec<_> =
        names.iter().map(|it| (&*it.name, it.is_path, &sql[it.range.clone()])).collect();
    assert_eq!(
        names,
        [
            ("a", false, "a"),
            ("My Table", false, "`My Table`"),
            ("b.csv", true, "'b.csv'"),
            ("B", false, "B"),
            ("B.csv", true, "'B.csv'"),
            ("z", false, "z")
        ]
    );
}
