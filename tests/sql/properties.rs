//! The rules never change a random query's rows.

use crate::fixture::{SETTINGS, explain, planned};
use crate::random_query::{Dialect, RandomQuery};
use mdbook_join_demo::naive::{self, Verdict};
use mdbook_join_demo::plan::sql::bind;
use mdbook_join_demo::plan::{Expr, Node, Operator};
use std::collections::BTreeSet;

/// What the engine relies on.
fn assert_well_formed(node: &Node, sql: &str) {
    let columns = node.columns();
    assert_eq!(
        columns.iter().collect::<BTreeSet<_>>().len(),
        columns.len(),
        "a repeated column in {sql}"
    );
    assert!(!node.operator.expressions().into_iter().any(Expr::has_subquery), "{sql}");
    if let Operator::Join(join) = &node.operator {
        for key in &join.keys {
            assert_eq!(key.left.kind(), key.right.kind(), "{sql}");
            for (side, input) in [&key.left, &key.right].into_iter().zip(&node.inputs) {
                assert!(side.columns().iter().all(|it| input.columns().contains(it)), "{sql}");
            }
        }
    }
    node.inputs.iter().for_each(|input| assert_well_formed(input, sql));
}

/// `SQL_SEEDS` asks for more queries.
#[test]
fn every_setting_gives_the_rows_of_the_query_as_written() {
    let seeds = std::env::var("SQL_SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let mut with_rows = 0;
    for seed in 0..seeds {
        let random = RandomQuery::new(seed, Dialect::Full);
        let sql = &format!("seed {seed}: {}", random.sql);
        let written = bind(&random.sql, &mut |name| random.table(name)).expect(sql);
        for (pushdown, order) in SETTINGS {
            let plan = planned(written.clone(), pushdown, order).expect(sql);
            assert_well_formed(&plan.root, sql);
            let Some(rows) = naive::rows(&plan).expect(sql) else { continue };
            let verdict = naive::agrees(&written, &rows).expect(sql);
            let is_too_large = || naive::rows(&written).expect(sql).is_none();
            assert!(
                verdict == Verdict::Agrees || is_too_large(),
                "{verdict:?} for {sql}\n{}",
                explain(&plan)
            );
            with_rows += u64::from(verdict == Verdict::Agrees && !rows.is_empty());
        }
    }
    assert!(with_rows > seeds * 4 / 3, "only {with_rows} plans made rows");
}
