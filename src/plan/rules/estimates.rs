//! Guesses how many rows each node makes.
//!
//! A filter on one table is tried on a sample of it. A join follows the textbook: if a key has
//! `d` distinct values, one pair of rows in `d` matches.

use super::conjunct::{ColumnSet, as_key, columns_of};
use super::table_sample::{self, Samples};
use crate::compute;
use crate::plan::{
    ColumnId, Comparison, Expr, Function, JoinKind, Node, Operator, Phase, Query, Side,
};
use crate::table::{Batch, Form, Table};
use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

/// The share of rows that pass an equality, or any other test, when no sample can tell.
const EQUALITY_SHARE: f64 = 0.1;
const OTHER_SHARE: f64 = 1.0 / 3.0;
const WORDS_PER_LINE: f64 = 10.0;

/// Work on fewer rows than this is left as the query has it. That keeps a small demo's plan plain.
pub const LARGE: f64 = 100_000.0;
/// Holding or grouping a row takes about as long as scanning this many.
pub const HOLDING: f64 = 4.0;

/// Guesses how many rows the nodes of one query make. It samples a table at most once.
pub struct Estimates {
    tables: Vec<Sampled>,
    samples: Samples,
    /// Where each column that a test or a key reads is scanned.
    origins: HashMap<ColumnId, Origin>,
    /// What each computed one is made of.
    ingredients: HashMap<ColumnId, Vec<ColumnId>>,
}

struct Sampled {
    table: Table,
    columns: Vec<(usize, Form)>,
    sample: OnceLock<Option<Batch>>,
}

struct Origin {
    /// The first column of its scan, which tells two scans of one table apart.
    scan: ColumnId,
    table: usize,
    /// Its position in the table's sample.
    position: usize,
    distinct: OnceLock<Option<f64>>,
}

/// What is known of a join's input.
pub(super) struct JoinInput {
    pub rows: f64,
    pub columns: ColumnSet,
}

impl Estimates {
    /// Reads nothing until it is asked.
    pub fn new(query: &Query) -> Self {
        let sampled = |table: &Table| Sampled {
            table: table.clone(),
            columns: Vec::new(),
            sample: OnceLock::new(),
        };
        let mut estimates = Self {
            tables: query.tables.iter().map(sampled).collect(),
            samples: query.samples.clone(),
            origins: HashMap::new(),
            ingredients: HashMap::new(),
        };
        estimates.trace(&query.root, &mut ColumnSet::new());
        estimates
    }

    fn sample(&self, number: usize) -> Option<&Batch> {
        let Sampled { table, columns, sample } = &self.tables[number];
        sample.get_or_init(|| self.samples.of(number, table, columns)).as_ref()
    }

    /// Follows the columns that tests and keys read down to their scans.
    fn trace(&mut self, node: &Node, wanted: &mut ColumnSet) {
        match &node.operator {
            Operator::Scan { table, columns } => {
                for &(position, form, id) in
                    columns.iter().filter(|column| wanted.contains(&column.2))
                {
                    let sampled = &mut self.tables[*table].columns;
                    let position = sampled
                        .iter()
                        .position(|&it| it == (position, form))
                        .unwrap_or_else(|| {
                            sampled.push((position, form));
                            sampled.len() - 1
                        });
                    self.origins.insert(
                        id,
                        Origin {
                            scan: columns[0].2,
                            table: *table,
                            position,
                            distinct: OnceLock::new(),
                        },
                    );
                }
            }
            Operator::Project(columns) => {
                for (id, expr) in columns {
                    if wanted.contains(id) && expr.as_column() != Some(*id) {
                        wanted.extend(expr.columns());
                        self.ingredients.insert(*id, expr.columns());
                    }
                }
            }
            Operator::Aggregate(aggregation) => wanted.extend(&aggregation.keys),
            operator => wanted.extend(operator.expressions().into_iter().flat_map(Expr::columns)),
        }
        node.inputs.iter().for_each(|input| self.trace(input, wanted));
    }

    /// About how many rows a node makes. It is exact for a scan of a small table.
    pub fn rows(&self, node: &Node) -> f64 {
        let input = || self.rows(&node.inputs[0]);
        match &node.operator {
            Operator::Scan { table, .. } => self.tables[*table].table.estimated_records() as f64,
            Operator::Filter(_) => {
                let (mut below, mut tests) = (node, Vec::new());
                while let Operator::Filter(test) = &below.operator {
                    tests.splice(..0, test.clone().conjuncts());
                    below = &below.inputs[0];
                }
                self.rows(below) * self.share(tests, !has_padding(below))
            }
            Operator::Project(_) | Operator::Sessionize(_) => input(),
            Operator::Words { .. } => input() * WORDS_PER_LINE,
            Operator::Join(join) => self.join(
                join.kind,
                &self.input(&node.inputs[0]),
                &self.input(&node.inputs[1]),
                &join.tests(),
            ),
            Operator::Aggregate(aggregation) if aggregation.phase == Phase::Partial => input(),
            Operator::Aggregate(aggregation) if aggregation.keys.is_empty() => 1.0,
            Operator::Aggregate(aggregation) => self.distinct(&aggregation.keys).min(input()),
            Operator::Sort(sort) => (input() - sort.offset as f64)
                .clamp(0.0, sort.limit.map_or(f64::MAX, |it| it as f64)),
            Operator::Union(_) => node.inputs.iter().map(|input| self.rows(input)).sum(),
        }
    }

    /// About how many records are scanned for a node.
    pub fn scanned(&self, node: &Node) -> f64 {
        match node.inputs[..] {
            [] => self.rows(node),
            _ => node.inputs.iter().map(|input| self.scanned(input)).sum(),
        }
    }

    pub(super) fn input(&self, node: &Node) -> JoinInput {
        JoinInput { rows: self.rows(node), columns: columns_of(node) }
    }

    pub(super) fn join(
        &self,
        kind: JoinKind,
        left: &JoinInput,
        right: &JoinInput,
        tests: &[Expr],
    ) -> f64 {
        let (mut others, mut keys) = (Vec::new(), [Vec::new(), Vec::new()]);
        for test in tests {
            match as_key(test, &left.columns) {
                Some(key) => [key.left, key.right]
                    .iter()
                    .zip(&mut keys)
                    .for_each(|(side, keys)| keys.push(self.distinct(&side.columns()))),
                None => others.push(test.clone()),
            }
        }
        let share = self.share(others, false);
        let values =
            |keys: &[f64], input: &JoinInput| keys.iter().product::<f64>().min(input.rows).max(1.0);
        let (left_values, right_values) = (values(&keys[0], left), values(&keys[1], right));
        // The columns of a compound key are seldom independent, so the side with fewer
        // combinations is believed, unless one column alone has more values.
        let widest = |keys: &[f64], input: &JoinInput| {
            keys.iter().fold(1.0, |most: f64, it| most.max(it.min(input.rows)))
        };
        let divisor =
            left_values.min(right_values).max(widest(&keys[0], left)).max(widest(&keys[1], right));
        let pairs = (left.rows * right.rows / divisor * share).min(f64::MAX);
        let matched = (left.rows * (right_values / left_values).min(1.0)).min(pairs);
        match kind {
            JoinKind::Semi => matched,
            JoinKind::Anti => (left.rows - matched).max(left.rows * OTHER_SHARE),
            JoinKind::Mark => left.rows,
            _ => {
                let kept = |side, input: &JoinInput| {
                    if kind.keeps_unmatched(side) { input.rows } else { 0.0 }
                };
                pairs.max(kept(Side::Left, left)).max(kept(Side::Right, right))
            }
        }
    }

    /// At most how many combinations of values some columns have: infinity if that is unknown.
    fn distinct(&self, columns: &[ColumnId]) -> f64 {
        let (mut waiting, mut seen, mut product) = (columns.to_vec(), ColumnSet::new(), 1.0);
        while let Some(column) = waiting.pop() {
            match self.ingredients.get(&column) {
                _ if !seen.insert(column) => {}
                Some(ingredients) => waiting.extend(ingredients),
                None => product *= self.distinct_in_table(column).unwrap_or(f64::INFINITY),
            }
        }
        product
    }

    fn distinct_in_table(&self, column: ColumnId) -> Option<f64> {
        let Origin { table, position, distinct, .. } = self.origins.get(&column)?;
        let sampled = &self.tables[*table];
        *distinct.get_or_init(|| {
            Some(table_sample::distinct(
                self.sample(*table)?,
                *position,
                sampled.table.estimated_records() as f64,
            ))
        })
    }

    /// The share of rows that pass some tests. Those of one scan are tried together, since two
    /// bounds on one column are far from independent.
    fn share(&self, tests: Vec<Expr>, may_sample: bool) -> f64 {
        let mut by_scan: BTreeMap<_, Vec<Expr>> = BTreeMap::new();
        for test in tests {
            let scans: Option<Vec<_>> = test
                .columns()
                .iter()
                .map(|id| self.origins.get(id).map(|it| (it.scan, it.table)))
                .collect();
            let scan = scans.filter(|scans| may_sample && scans.iter().all(|it| *it == scans[0]));
            by_scan.entry(scan.and_then(|scans| scans.first().copied())).or_default().push(test);
        }
        let share = |(scan, tests): (Option<(ColumnId, usize)>, Vec<Expr>)| {
            scan.and_then(|(_, table)| self.sampled_share(table, &tests))
                .unwrap_or_else(|| tests.iter().map(guessed_share).product())
        };
        by_scan.into_iter().map(share).product()
    }

    fn sampled_share(&self, table: usize, tests: &[Expr]) -> Option<f64> {
        let sample = self.sample(table)?;
        let test = Expr::all(tests.to_vec())
            .substitute(&|id, kind| Expr::Column(self.origins[&id].position, kind));
        let passed = compute::select(&test, sample).ok()?.count_set_bits();
        // That none passed shows only that few do.
        Some((passed as f64).max(0.5) / sample.rows as f64)
    }
}

fn guessed_share(test: &Expr) -> f64 {
    match test {
        Expr::Call(Function::Compare(Comparison::Equal | Comparison::Same), ..) => EQUALITY_SHARE,
        Expr::Call(Function::Compare(Comparison::NotEqual) | Function::Not, ..) => {
            1.0 - EQUALITY_SHARE
        }
        _ => OTHER_SHARE,
    }
}

/// Whether an outer join may have added NULLs that no sample has.
fn has_padding(node: &Node) -> bool {
    matches!(&node.operator, Operator::Join(join) if join.kind.makes_pairs() && join.kind != JoinKind::Inner)
        || node.inputs.iter().any(has_padding)
}
