//! A huge query is refused, and a large one runs. A test's thread has a stack of only 2 MiB.

use crate::fixture::{SETTINGS, bound, planned, refusal, rows_of, table_of};
use mdbook_join_demo::plan::sql::bind;

fn nested(before: &str, inner: &str, after: &str, times: usize) -> String {
    format!("{}{inner}{}", before.repeat(times), after.repeat(times))
}

fn numbered(times: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (1..=times).map(part).collect::<Vec<_>>().join(separator)
}

#[test]
fn past_a_limit() {
    let doubling =
        numbered(40, ", ", |n| format!("t{n} AS (SELECT a.id FROM t{0} a, t{0} b)", n - 1));
    let correlated = |n| format!("id IN (SELECT id FROM users u{n} WHERE u{n}.id < users.id AND ");
    for (sql, limit) in [
        (format!("SELECT {}", nested("(", "1", ")", 100_000)), "100 levels"),
        (format!("SELECT {}", nested("NOT ", "true", "", 4_000)), "100 levels"),
        (format!("SELECT {}", nested("- ", "1", "", 4_000)), "100 levels"),
        (format!("SELECT {}", nested("", "1", " + 1", 4_000)), "100 levels"),
        (format!("SELECT {}", nested("CASE WHEN true THEN ", "1", " END", 500)), "100 levels"),
        (format!("SELECT {}", nested("", "1", " + 1", 100_000)), "5,000 operators"),
        (nested("", "SELECT 1", " UNION ALL SELECT 1", 1_000), "100 tables"),
        (format!("SELECT 1 FROM {}", numbered(5_000, ", ", |n| format!("t{n}"))), "100 tables"),
        (format!("WITH t0 AS (SELECT id FROM users), {doubling} SELECT * FROM t40"), "100 tables"),
        (format!("SELECT {}", nested("nullif(", "1", ", 2)", 40)), "500,000 columns"),
        (
            format!("SELECT 1 FROM users WHERE {}", nested("", "true", " AND id > 0", 1_000)),
            "300 filters",
        ),
        (
            format!(
                "SELECT 1 FROM users WHERE {}true{}",
                numbered(20, "", correlated),
                " LIMIT 2)".repeat(20)
            ),
            "2,000 filters",
        ),
    ] {
        let message = &refusal(&sql).message;
        assert!(
            message.starts_with(&format!("a query may have at most {limit}")),
            "{message}: {sql:.80}"
        );
    }
}

#[test]
fn a_fault_deep_inside_is_found_quickly() {
    for (before, after) in [
        ("(", ")"),
        ("CAST(", " AS INT)"),
        ("CASE WHEN ", " THEN 1 END"),
        ("NOT (", ")"),
        ("(SELECT ", ")"),
        ("1 IN (", ")"),
        ("trim(", ")"),
    ] {
        assert!(
            refusal(&format!("SELECT {}", nested(before, "1 +", after, 60)))
                .message
                .starts_with("expected")
        );
    }
    for before in ["(", "(SELECT * FROM "] {
        assert!(
            refusal(&format!("SELECT 1 FROM {}", nested(before, "users JOIN", ")", 60)))
                .message
                .starts_with("expected")
        );
    }
}

#[test]
fn within_the_limits() {
    let chain = numbered(59, " ", |n| format!("JOIN users u{n} ON u{n}.id = u{}.id", n - 1));
    for (sql, expected) in [
        (format!("SELECT {} FROM users WHERE id = 1", nested("(", "id", " + 1)", 90)), "91"),
        (format!("SELECT count(*) FROM users u0 {chain}"), "4"),
        (
            format!(
                "SELECT id FROM users WHERE {}",
                numbered(1_000, " OR ", |n| format!("id = {}", n + 3))
            ),
            "4",
        ),
        (
            format!(
                "SELECT id FROM users WHERE id IN ({})",
                numbered(20_000, ", ", |n| (n + 3).to_string())
            ),
            "4",
        ),
        (
            format!(
                "SELECT id FROM {} WHERE id = 0",
                nested("(SELECT id + id - id AS id FROM ", "users", ")", 45)
            ),
            "",
        ),
    ] {
        let written = bound(&sql);
        for (pushdown, order) in SETTINGS {
            assert_eq!(rows_of(&planned(written.clone(), pushdown, order).unwrap()), expected);
        }
    }
}

#[test]
fn a_very_wide_table() {
    let names = numbered(20_000, " ", |n| format!("c{n}"));
    let table = table_of("wide", &format!("{names}; {}", numbered(20_000, " ", |n| n.to_string())));
    let sql = format!(
        "SELECT DISTINCT {} FROM wide JOIN wide b USING (c1)",
        numbered(20_000, ", ", |n| format!("b.c{n}"))
    );
    let written = bind(&sql, &mut |_| Some(table.clone())).unwrap();
    let (pushdown, order) = SETTINGS[0];
    assert!(rows_of(&planned(written, pushdown, order).unwrap()).ends_with("19999 20000"));
}
