//! A column is dropped as soon as nothing needs it, and is not read at all if nothing ever does.
//!
//! ```text
//! Aggregate by url                      Aggregate by url
//! └─ Filter time > 9                    └─ Project url
//!    └─ Scan user_id, url, time            └─ Filter time > 9
//!                                             └─ Scan url, time
//! ```

use super::conjunct::{ColumnSet, Definitions, columns_of};
use crate::plan::{ColumnId, Expr, Field, Node, Operator};

pub(super) fn columns(root: Node, output: &[(String, ColumnId)], fields: &[Field]) -> Node {
    let needed = output.iter().map(|(_, column)| *column).collect();
    // The result's order would not outlast an operator above its sort.
    if matches!(root.operator, Operator::Sort(_)) {
        prune(root, &needed, fields)
    } else {
        narrow(root, &needed, fields)
    }
}

/// The node with only those of its columns that are needed.
pub(super) fn narrow(node: Node, needed: &ColumnSet, fields: &[Field]) -> Node {
    let node = prune(node, needed, fields);
    let mut kept = node.columns();
    if kept.iter().all(|column| needed.contains(column)) {
        return node;
    }
    kept.retain(|column| needed.contains(column));
    let kept = kept.into_iter().map(|id| (id, Expr::Column(id, fields[id].carried_as())));
    Node::new(Operator::Project(kept.collect()), [node])
}

/// The node without what it makes in vain. It may still pass on columns that it reads itself.
fn prune(mut node: Node, needed: &ColumnSet, fields: &[Field]) -> Node {
    match &mut node.operator {
        Operator::Scan { columns, .. } => columns.retain(|(_, _, id)| needed.contains(id)),
        Operator::Project(columns) => columns.retain(|(id, _)| needed.contains(id)),
        Operator::Union(columns) => columns.retain(|(id, _)| needed.contains(id)),
        Operator::Aggregate(it)
            if !it.keys.is_empty()
                || it.aggregates.iter().any(|it| needed.contains(&it.column)) =>
        {
            it.aggregates.retain(|aggregate| needed.contains(&aggregate.column));
        }
        _ => {}
    }
    let mut below: ColumnSet =
        node.operator.expressions().into_iter().flat_map(Expr::columns).collect();
    below.extend(node.operator.columns_mut().into_iter().map(|id| *id));
    if let Operator::Project(_) = node.operator {
        return merge_projections(node.map_inputs(|input| prune(input, &below, fields)));
    }
    node.map_inputs(|input| {
        let wanted =
            input.columns().into_iter().filter(|it| below.contains(it) || needed.contains(it));
        narrow(input, &wanted.collect(), fields)
    })
}

/// Two projections become one if that computes nothing twice, and one that does nothing goes.
fn merge_projections(mut node: Node) -> Node {
    let (Operator::Project(outer), input) = (&mut node.operator, &node.inputs[0]) else {
        return node;
    };
    let computes =
        |columns: &[(ColumnId, Expr)]| columns.iter().any(|(_, expr)| expr.as_column().is_none());
    if let Operator::Project(inner) = &input.operator
        && !(computes(outer) && computes(inner))
        && let definitions = Definitions::new(inner)
        && let Some(merged) =
            outer.iter().map(|(id, expr)| Some((*id, definitions.inline(expr)?))).collect()
    {
        *outer = merged;
        let inner = node.inputs.remove(0);
        node.inputs = inner.inputs;
        return merge_projections(node.asked_by(inner.clauses));
    }
    if columns_of(&node) == columns_of(&node.inputs[0]) { node.inputs.remove(0) } else { node }
}
