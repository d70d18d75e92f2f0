//! SQL from its text to its rows: binding, the rules, the naive evaluation and the engine.

mod clauses;
#[cfg(feature = "duckdb")]
mod duckdb;
mod engine_rows;
mod errors;
mod fixture;
mod kernels;
mod large_plans;
mod limits;
mod packed_text;
mod plans;
mod properties;
mod random_query;
mod results;
mod sorting;
mod verdicts;
