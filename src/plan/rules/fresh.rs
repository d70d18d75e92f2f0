//! New columns, and copies of subtrees that share no column with the original.

use crate::limits;
use crate::plan::sql::SqlError;
use crate::plan::{
    Aggregate, AggregateFunction, Aggregation, Clause, ColumnId, Expr, Field, Node, Operator,
};
use crate::table::{Column, Type};
use std::collections::HashMap;

/// A query's fields, as rules add to them.
pub(super) struct Fresh<'q> {
    fields: &'q mut Vec<Field>,
    copied_operators: usize,
}

/// What a copy calls the original's columns.
#[derive(Default)]
pub(super) struct Renaming(pub HashMap<ColumnId, ColumnId>);

impl Renaming {
    pub fn id(&self, column: ColumnId) -> ColumnId {
        self.0.get(&column).copied().unwrap_or(column)
    }

    pub fn expr(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, kind| Expr::Column(self.id(column), kind))
    }
}

impl<'q> Fresh<'q> {
    pub fn new(fields: &'q mut Vec<Field>) -> Self {
        Self { fields, copied_operators: 0 }
    }

    pub fn fields(&self) -> &[Field] {
        self.fields
    }

    pub fn column(&self, id: ColumnId) -> Expr {
        Expr::Column(id, self.fields[id].column.kind)
    }

    pub fn add(&mut self, name: &str, kind: Type) -> ColumnId {
        self.fields.push(Field { column: Column::computed(name, kind), qualifier: None });
        self.fields.len() - 1
    }

    /// A new column with the name and the type of another.
    pub fn twin(&mut self, id: ColumnId) -> ColumnId {
        self.fields.push(self.fields[id].clone());
        self.fields.len() - 1
    }

    /// An aggregate of one column, or `count(*)`.
    pub fn aggregate(
        &mut self,
        name: &str,
        function: AggregateFunction,
        argument: Option<ColumnId>,
    ) -> Aggregate {
        let kind = function.result(argument.map_or(Type::Null, |it| self.column(it).kind()));
        Aggregate {
            column: self.add(name, kind),
            function,
            arguments: argument.into_iter().collect(),
            distinct: false,
        }
    }

    /// The node with a column for an expression, which is new unless the expression is one.
    pub fn compute(&mut self, node: Node, expr: Expr) -> (Node, ColumnId) {
        if let Some(column) = expr.as_column().filter(|column| node.columns().contains(column)) {
            return (node, column);
        }
        let id =
            self.add(&expr.to_sql(&|column| self.fields[column].column.name.clone()), expr.kind());
        (self.extend(node, vec![(id, expr)]), id)
    }

    /// The node with more columns.
    pub fn extend(&self, node: Node, more: Vec<(ColumnId, Expr)>) -> Node {
        let passed = node.columns().into_iter().map(|id| (id, self.column(id)));
        Node::new(Operator::Project(passed.chain(more).collect()), [node])
    }

    /// A copy of a subtree. Copies of copies could grow without bound, so they are counted.
    pub fn copy(&mut self, node: &Node, clause: &Clause) -> Result<(Node, Renaming), SqlError> {
        let (mut copy, mut renaming) = (node.clone(), Renaming::default());
        self.rename(&mut copy, &mut renaming);
        if self.copied_operators > limits::PLAN_OPERATORS
            || self.fields.len() > 4 * limits::SQL_TERMS
        {
            let what = "filters, joins and other operators in its plan";
            return Err(SqlError::past_limit(limits::PLAN_OPERATORS, what, clause.clone()));
        }
        Ok((copy, renaming))
    }

    fn rename(&mut self, node: &mut Node, renaming: &mut Renaming) {
        self.copied_operators += 1;
        node.inputs.iter_mut().for_each(|input| self.rename(input, renaming));
        for expr in node.operator.expressions_mut() {
            *expr = renaming.expr(expr);
        }
        for id in node.operator.columns_mut() {
            *id = *renaming.0.entry(*id).or_insert_with(|| self.twin(*id));
        }
    }
}

pub(super) fn grouped(input: Node, keys: Vec<ColumnId>, aggregates: Vec<Aggregate>) -> Node {
    Node::new(
        Operator::Aggregate(Aggregation { keys, aggregates, ..Aggregation::default() }),
        [input],
    )
}
