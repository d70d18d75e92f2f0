//! A large input is cut down to the keys that can match, before it is held or grouped.
//!
//! ```text
//! Join on i.part = p.id                 Join on i.part = p.id
//! ├─ Aggregate by i.part                ├─ Aggregate by i.part
//! │  └─ Scan items i                    │  └─ Semi join on i.part = p2.id
//! └─ Filter p.colour = 'red'            │     ├─ Scan items i
//!    └─ Scan parts p                    │     └─ Filter p2.colour = 'red'
//!                                       │        └─ Scan parts p2
//!                                       └─ Filter p.colour = 'red'
//!                                          └─ Scan parts p
//! ```
//!
//! The keys come from a copy of some of the other input. That may be read twice, so the rule is
//! used only where it should save more than that.

use super::conjunct::{Conjunct, joined};
use super::estimates::{Estimates, HOLDING, LARGE};
use super::fresh::Fresh;
use super::{join_keys, pruning};
use crate::plan::sql::check_size;
use crate::plan::{ColumnId, Comparison, Join, JoinKind, Node, Operator, Query, Side};

/// The most tables that a copy reads.
const MOST_TABLES: usize = 4;

/// `memory_records` is the most keys that can be broadcast.
pub(super) fn large_inputs(query: &mut Query, memory_records: u64) {
    if query.tables.iter().all(|table| (table.estimated_records() as f64) < LARGE) {
        return;
    }
    let (estimates, mut root) = (Estimates::new(query), query.root.clone());
    let (fresh, memory_records) = (Fresh::new(&mut query.fields), memory_records as f64);
    Reduction { estimates, fresh, memory_records }.tree(&mut root);
    // A query is not to be refused for what was added to speed it up.
    if check_size(&root).is_ok() {
        query.root = root;
    }
}

struct Reduction<'q> {
    estimates: Estimates,
    fresh: Fresh<'q>,
    memory_records: f64,
}

/// One way to cut an input of a join down.
struct Cut<'n> {
    /// How far below the input the semi join goes, and on which of its columns.
    depth: usize,
    column: ColumnId,
    /// The rows to copy, and their key.
    source: &'n Node,
    key: ColumnId,
    saving: f64,
}

impl Reduction<'_> {
    fn tree(&mut self, node: &mut Node) {
        let cuts = Side::BOTH.map(|side| {
            let Cut { depth, column, source, key, .. } = self.best_cut(node, side)?;
            let (copy, renaming) = self.fresh.copy(source, &(0..0)).ok()?;
            let key = renaming.id(key);
            // A join that keeps all its columns is a repeat, and so is not run again.
            let copy = match scans(source) {
                Some(1) => pruning::narrow(copy, &[key].into(), self.fresh.fields()),
                _ => Node::new(Operator::Project(vec![(key, self.fresh.column(key))]), [copy]),
            };
            let test = self.fresh.column(column).compare(Comparison::Equal, self.fresh.column(key));
            Some((depth, copy, Conjunct { test, clauses: node.clauses.clone() }))
        });
        node.inputs.iter_mut().for_each(|input| self.tree(input));
        for (input, cut) in node.inputs.iter_mut().zip(cuts) {
            let Some((depth, copy, test)) = cut else { continue };
            let large = (0..depth).fold(input, |above, _| &mut above.inputs[0]);
            *large = join_keys::extract(joined(JoinKind::Semi, [large.clone(), copy], vec![test]));
        }
    }

    fn best_cut<'n>(&self, node: &'n Node, side: Side) -> Option<Cut<'n>> {
        let Operator::Join(join @ Join { hint: None, .. }) = &node.operator else { return None };
        let (own, other) = (side as usize, 1 - side as usize);
        let mut cuts = Vec::new();
        for key in
            join.keys.iter().filter(|key| !key.nulls_match && !join.kind.keeps_unmatched(side))
        {
            let sides = [&key.left, &key.right];
            let Some((column, key)) = sides[own].as_column().zip(sides[other].as_column()) else {
                continue;
            };
            let held = (side == Side::Right).then_some((0, &node.inputs[own]));
            let Some((depth, large)) = grouped_input(&node.inputs[own], column).or(held) else {
                continue;
            };
            for source in having(&node.inputs[other], key) {
                let saving = self.saving(large, column, source, key);
                cuts.extend(saving.map(|saving| Cut { depth, column, source, key, saving }));
            }
        }
        cuts.into_iter().filter(|cut| cut.saving > 0.0).max_by(|a, b| a.saving.total_cmp(&b.saving))
    }

    /// What a cut should save, in scanned rows, if it may be made and should drop half of them.
    fn saving(&self, large: &Node, column: ColumnId, source: &Node, key: ColumnId) -> Option<f64> {
        scans(source).filter(|&scans| scans <= MOST_TABLES)?;
        let large = Some(self.estimates.input(large)).filter(|large| large.rows >= LARGE)?;
        let keys =
            Some(self.estimates.input(source)).filter(|it| it.rows <= self.memory_records)?;
        let test = self.fresh.column(column).compare(Comparison::Equal, self.fresh.column(key));
        let kept = self.estimates.join(JoinKind::Semi, &large, &keys, &[test]);
        let read_again = self.estimates.scanned(source);
        (2.0 * kept <= large.rows).then_some(HOLDING * (large.rows - kept - keys.rows) - read_again)
    }
}

/// A node, and those below it that have a column. Each has every value that the one before has.
fn having(node: &Node, column: ColumnId) -> impl Iterator<Item = &Node> {
    std::iter::successors(Some(node), move |node| {
        node.inputs.iter().find(|input| input.columns().contains(&column))
    })
}

/// The input of the GROUP BY that a column is a key of, and how far down that is. Dropping a key's
/// rows there drops its group, and changes no other.
fn grouped_input(node: &Node, column: ColumnId) -> Option<(usize, &Node)> {
    match &node.operator {
        Operator::Aggregate(by) => by.keys.contains(&column).then(|| (1, &node.inputs[0])),
        Operator::Filter(_) | Operator::Project(_) => {
            grouped_input(&node.inputs[0], column).map(|(depth, input)| (depth + 1, input))
        }
        _ => None,
    }
}

/// How many scans a subtree has, if a copy is sure to have its rows. One with a LIMIT or a sum of
/// floats need not.
fn scans(node: &Node) -> Option<usize> {
    match node.operator {
        Operator::Scan { .. } => Some(1),
        Operator::Filter(_) | Operator::Project(_) | Operator::Join(_) => {
            node.inputs.iter().map(scans).sum()
        }
        _ => None,
    }
}
