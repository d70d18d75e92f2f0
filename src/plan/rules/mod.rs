//! The rules that turn a tree as it was written into one that is cheap to run.
//!
//! Each rule takes a tree and gives one with the same rows. They run once each, in this order:
//!
//! | File | Rule |
//! |---|---|
//! | `subqueries.rs` | A subquery becomes a join |
//! | `simplify.rs` | Constants are folded, and what all sides of an OR share is taken out |
//! | `outer_joins.rs` | An outer join whose padded rows are filtered out becomes an inner one |
//! | `pushdown.rs` | A filter moves as far down as it can |
//! | `join_order.rs` | Joins with small results come first |
//! | `join_keys.rs` | Equalities between a join's inputs become its keys |
//! | `pruning.rs` | A column is dropped as soon as nothing needs it |
//! | `reduction.rs` | A large input is cut down to the keys that can match |
//!
//! A test that [may fail](super::Expr::may_fail), such as `a / b > 1`, never moves below a filter
//! or a join that could be guarding it.

mod conjunct;
mod correlation;
mod domain;
mod estimates;
mod fresh;
mod join_keys;
mod join_order;
mod outer_joins;
mod pruning;
mod pushdown;
mod reduction;
mod simplify;
mod subqueries;
mod table_sample;

pub use estimates::Estimates;
pub(super) use estimates::{HOLDING, LARGE};
pub use table_sample::Samples;

use super::choice::ASSUMED_MEMORY;
use super::sql::{SqlError, check_size};
use super::{Query, Settings, Strategy, on_large_stack};
use serde::{Deserialize, Serialize};

/// In which order a query's tables are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JoinOrder {
    /// By estimated sizes.
    #[default]
    Cheapest,
    /// As the query has them.
    Written,
}

/// Applies the rules. The result has the same rows, and no subqueries. Without `pushdown`, scans
/// read every column, and the only tests that move are those that join two tables.
pub fn optimise(mut query: Query, settings: &Settings) -> Result<Query, SqlError> {
    let Settings { pushdown, join_order, strategy, .. } = *settings;
    on_large_stack(move || {
        let written = std::mem::take(&mut query.subqueries);
        query.root = subqueries::into_joins(query.root, &written, &mut query.fields)?;
        check_size(&query.root)?;
        simplify::tree(&mut query.root);
        if pushdown {
            outer_joins::tighten(&mut query.root, Vec::new());
        }
        query.root = pushdown::filters(query.root, pushdown);
        if join_order == JoinOrder::Cheapest {
            let estimates = Estimates::new(&query);
            query.root = join_order::cheapest(query.root, &estimates, pushdown);
        }
        query.root = join_keys::extract(query.root);
        if pushdown {
            query.root = pruning::columns(query.root, &query.output, &query.fields);
        }
        check_size(&query.root)?;
        if pushdown && join_order == JoinOrder::Cheapest && strategy == Strategy::Auto {
            reduction::large_inputs(&mut query, settings.memory_records.unwrap_or(ASSUMED_MEMORY));
        }
        Ok(query)
    })
}
