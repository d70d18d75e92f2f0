//! Finding the joins and groupings that a large query has twice, so that each runs once.
//!
//! A `WITH` that is used twice makes such a pair, and so does the copy that cuts a large input down.

use super::expr::{ColumnId, Expr};
use super::rules::{Estimates, HOLDING, LARGE};
use super::tree::{Node, Operator};
use std::collections::HashMap;
use std::ptr;

/// The nodes of one tree that have the same rows as another.
#[derive(Default)]
pub(super) struct Repeats<'t> {
    sets: Vec<Repeated<'t>>,
}

struct Repeated<'t> {
    shape: Node,
    nodes: Vec<&'t Node>,
}

impl<'t> Repeats<'t> {
    pub fn of(root: &'t Node, estimates: &Estimates) -> Self {
        let mut repeats = Self::default();
        repeats.look_at(root, estimates);
        repeats.sets.retain(|set| set.nodes.len() > 1);
        repeats
    }

    /// A number that a node shares with its repeats, if it has any.
    pub fn number(&self, node: &Node) -> Option<usize> {
        self.sets.iter().position(|set| set.nodes.iter().any(|&known| ptr::eq(known, node)))
    }

    fn look_at(&mut self, node: &'t Node, estimates: &Estimates) {
        let scanned = estimates.scanned(node);
        if scanned < LARGE {
            return;
        }
        if matches!(node.operator, Operator::Join(_) | Operator::Aggregate(_))
            && HOLDING * estimates.rows(node) <= scanned
        {
            let mut shape = node.clone();
            strip(&mut shape, &mut HashMap::new());
            match self.sets.iter_mut().find(|set| set.shape == shape) {
                // What is below a repeat does not run, so it repeats nothing.
                Some(set) => return set.nodes.push(node),
                None => self.sets.push(Repeated { shape, nodes: vec![node] }),
            }
        }
        node.inputs.iter().for_each(|input| self.look_at(input, estimates));
    }
}

/// Takes away all that tells two copies of a subtree apart.
fn strip(node: &mut Node, numbers: &mut HashMap<ColumnId, ColumnId>) {
    node.clauses.clear();
    node.inputs.iter_mut().for_each(|input| strip(input, numbers));
    for id in node.operator.columns_mut() {
        let next = numbers.len();
        *id = *numbers.entry(*id).or_insert(next);
    }
    for expr in node.operator.expressions_mut() {
        *expr = expr.substitute(&|id, kind| Expr::Column(numbers[&id], kind));
    }
}
