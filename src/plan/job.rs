//! What to run: a query and its settings, whichever way the block wrote them.

use super::expr::ColumnId;
use super::rules::optimise;
use super::settings::Settings;
use super::sql::SqlError;
use super::tree::Query;
use crate::table::Table;

/// A query, and how to run it.
#[derive(Clone, Debug)]
pub struct Job {
    /// The query as SQL. Every [`Clause`](super::Clause) is a part of this.
    pub text: String,
    /// Its tree as it was written, which the naive evaluation follows.
    pub written: Query,
    /// Its tree after the rules, which the engine follows.
    pub query: Query,
    /// How it is run.
    pub settings: Settings,
    /// Whether it is one join or grouping, to be done just as asked: no rule changes it, every
    /// shuffle is made, and a strategy that cannot do it refuses.
    pub is_short_form: bool,
    /// Output columns that are another of the root's columns as it was typed, and so have its layout.
    pub spellings: Vec<(ColumnId, ColumnId)>,
}

impl Job {
    /// The job of a query that was bound from `text`.
    pub fn of_sql(text: &str, written: Query, settings: Settings) -> Result<Self, SqlError> {
        let query = optimise(written.clone(), &settings)?;
        Ok(Self {
            text: text.to_owned(),
            written,
            query,
            settings,
            is_short_form: false,
            spellings: Vec::new(),
        })
    }

    /// The size of its tables.
    pub fn bytes(&self) -> u64 {
        self.query.tables.iter().map(Table::bytes).sum()
    }

    /// Whether it has at most 200 records, and so is cheap to trace and to check naively.
    pub fn is_small(&self) -> bool {
        self.bytes() <= 256 << 10
            && self.query.tables.iter().map(Table::estimated_records).sum::<u64>() <= 200
    }
}
