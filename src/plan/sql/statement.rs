//! A whole query: WITH, set operations, VALUES and LIMIT.

use super::binder::{Binder, Bound, Definition};
use super::scope::{NamedColumn, Relation, folded};
use super::sql_error::SqlError;
use super::tokens::token_at;
use crate::english::counted;
use crate::plan::{
    Clause, ColumnId, Comparison, Expr, Join, JoinKind, Node, Operator, Query, Sort,
};
use crate::table::{Batch, Column, Table, Type, Use, Value};
use sqlparser::ast::{self, SetExpr, SetOperator, SetQuantifier};
use sqlparser::keywords::Keyword;
use std::collections::{HashMap, HashSet};

impl<'a> Binder<'a> {
    pub fn statement(mut self, syntax: &'a ast::Query) -> Bound<Query> {
        let Relation { node: mut root, columns, order, hint } = self.query(syntax)?;
        if let Some((_, range)) = hint {
            return Err(SqlError::new(
                "this hint is for a table that is not joined to another",
                range,
            ));
        }
        if let Some((by, clause)) = order
            && !matches!(&root.operator, Operator::Sort(sort) if sort.by == by)
        {
            root = Node::new(Operator::Sort(Sort { by, ..Sort::default() }), [root])
                .asked_by([clause]);
        }
        let Self { tables, fields, subqueries, .. } = self;
        let (samples, output) = (Default::default(), unique_names(columns));
        Ok(Query { root, tables, samples, fields, output, subqueries })
    }

    pub fn query(&mut self, syntax: &'a ast::Query) -> Bound<Relation> {
        let ast::Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = syntax;
        let start = self.tokens.first_of_query(syntax);
        self.tokens.refuse(
            start,
            &[
                (fetch.is_some(), "FETCH"),
                (!locks.is_empty() || for_clause.is_some(), "FOR"),
                (settings.is_some(), "SETTINGS"),
                (format_clause.is_some(), "FORMAT"),
                (!pipe_operators.is_empty(), "|>"),
            ],
        )?;
        self.nested(&self.tokens.bytes(start, start), |binder| {
            // A query in FROM cannot see the tables beside it.
            let (outside, defined) = (std::mem::take(binder.state()), binder.definitions.len());
            with.iter()
                .flat_map(|with| &with.cte_tables)
                .try_for_each(|it| binder.define(it, defined))?;
            let mut relation = match (&**body, order_by) {
                (SetExpr::Select(select), _) => binder.select(select, order_by.as_ref())?,
                (_, None) => binder.body(body)?,
                (_, Some(order_by)) => {
                    binder.body(body).and_then(|it| binder.order(it, order_by))?
                }
            };
            if let Some(limit) = limit_clause {
                relation = binder.limit(relation, limit, start)?;
            }
            // A fault in a table that nothing uses is still a fault.
            while binder.definitions.len() > defined {
                let last = binder.definitions.len() - 1;
                if !binder.definitions[last].is_used {
                    binder.expand(last)?;
                }
                binder.definitions.pop();
            }
            *binder.state() = outside;
            Ok(relation)
        })
    }

    fn define(&mut self, syntax: &'a ast::Cte, first_sibling: usize) -> Bound<()> {
        let ast::Cte { alias, query: _, from, materialized, closing_paren_token: _ } = syntax;
        let (name, start) = (&alias.name, token_at(alias.name.span));
        self.tokens
            .refuse(start, &[(materialized.is_some(), "MATERIALIZED"), (from.is_some(), "FROM")])?;
        if self.definitions[first_sibling..]
            .iter()
            .any(|it| folded(&it.syntax.alias.name.value) == folded(&name.value))
        {
            return Err(SqlError::new(
                format!("WITH defines `{}` twice", name.value),
                self.tokens.bytes_at(name.span),
            ));
        }
        self.definitions.push(Definition { syntax, level: self.levels.len() - 1, is_used: false });
        Ok(())
    }

    /// Binds a table of a WITH, seeing only the names that it could where it is written.
    pub fn expand(&mut self, nth: usize) -> Bound<Relation> {
        self.definitions[nth].is_used = true;
        let Definition { syntax, level, .. } = self.definitions[nth];
        let later = self.definitions.split_off(nth);
        let hidden: Vec<_> =
            self.levels[level..].iter_mut().map(|it| std::mem::take(&mut it.select)).collect();
        let relation = self.query(&syntax.query)?;
        self.levels[level..]
            .iter_mut()
            .zip(hidden)
            .for_each(|(level, select)| level.select = select);
        self.definitions.extend(later);
        self.alias(relation, &syntax.alias)
    }

    fn body(&mut self, body: &'a SetExpr) -> Bound<Relation> {
        match body {
            SetExpr::Select(select) => self.select(select, None),
            SetExpr::Query(query) => self.query(query),
            SetExpr::Values(values) => self.values(values),
            SetExpr::SetOperation { left, op, set_quantifier, right } => {
                let last = self.tokens.first_of_body(right).saturating_sub(1);
                let words = set_quantifier.to_string().split_whitespace().count();
                let clause = self.tokens.bytes(last.saturating_sub(words), last);
                let keeps_repeats = match (op, set_quantifier) {
                    (SetOperator::Union, SetQuantifier::All) => true,
                    (_, SetQuantifier::None | SetQuantifier::Distinct) => false,
                    _ => {
                        return Err(SqlError::unsupported(
                            format!("{op} {set_quantifier}"),
                            clause,
                        ));
                    }
                };
                let inputs = [self.body(left)?, self.body(right)?];
                let mut result = self.set_operation(*op, inputs, &clause)?;
                if !keeps_repeats {
                    result.node = self.distinct(result.node, &result.columns, &clause)?;
                }
                Ok(result)
            }
            _ => Err(SqlError::unsupported(
                "a statement other than SELECT",
                self.tokens.rough_range(body),
            )),
        }
    }

    /// UNION ALL. Or INTERSECT or EXCEPT: a semi or an anti join, in which NULL matches NULL.
    fn set_operation(
        &mut self,
        operator: SetOperator,
        inputs: [Relation; 2],
        clause: &Clause,
    ) -> Bound<Relation> {
        let [left, right] = inputs;
        if left.columns.len() != right.columns.len() {
            let [left, right] =
                [&left, &right].map(|it| counted(it.columns.len() as u64, "column"));
            return Err(SqlError::new(
                format!("{operator} has {left} on its left and {right} on its right"),
                clause.clone(),
            ));
        }
        let (mut ones, mut others) = (Vec::new(), Vec::new());
        for (one, other) in left.ids().into_iter().zip(right.ids()) {
            let [one, other] =
                self.unify_pair([self.column(one), self.column(other)], Use::Copy, clause)?;
            ones.push(one);
            others.push(other);
        }
        let (left_node, ones) = self.materialise(left.node, ones);
        let (right_node, others) = self.materialise(right.node, others);
        let pairs = ones.iter().copied().zip(others);
        let (node, ids) = if operator == SetOperator::Union {
            let mut columns = Vec::new();
            for ((one, other), named) in pairs.zip(&left.columns) {
                let either = self.column(one).or_else(self.column(other));
                columns.push((self.field_for(&named.name, &either), vec![one, other]));
            }
            let node = union(columns, left_node, right_node);
            let ids = node.columns();
            (node, ids)
        } else {
            let mut tests = Vec::new();
            for (one, other) in pairs {
                self.require(&self.column(other), Use::Match, clause)?;
                tests.push(self.column(one).compare(Comparison::Same, self.column(other)));
            }
            let kind =
                if operator == SetOperator::Intersect { JoinKind::Semi } else { JoinKind::Anti };
            let join = Join { kind, condition: Some(Expr::all(tests)), ..Join::default() };
            (Node::new(Operator::Join(join), [left_node, right_node]), ones)
        };
        let columns =
            left.columns.into_iter().zip(ids).map(|(named, id)| NamedColumn::new(named.name, id));
        let relation = Relation::new(node.asked_by([clause.clone()]), columns.collect());
        Ok(Relation { hint: left.hint.or(right.hint), ..relation })
    }

    fn values(&mut self, values: &'a ast::Values) -> Bound<Relation> {
        let ast::Values { explicit_row: _, value_keyword: _, rows } = values;
        let (clause, width) = (self.tokens.rough_range(values), rows[0].content.len());
        let mut columns = vec![Vec::new(); width];
        for row in rows {
            if row.content.len() != width {
                let range = self.tokens.bytes_at(row.opening_token.0.span).start
                    ..self.tokens.bytes_at(row.closing_token.0.span).end;
                return Err(SqlError::new(
                    format!("the first row has {}", counted(width as u64, "value")),
                    range,
                ));
            }
            for (column, value) in columns.iter_mut().zip(&row.content) {
                column.push(self.constant(value, "a value in VALUES")?);
            }
        }
        let (mut described, mut batch) =
            (Vec::new(), Batch { columns: Vec::new(), rows: rows.len() });
        for (column, nth) in columns.into_iter().zip(1..) {
            let column = self.unify(column, Use::Copy, &clause)?;
            let cells = column
                .iter()
                .filter_map(|it| if let Expr::Literal(value, _) = it { Some(value) } else { None });
            batch.columns.push(Value::column(cells, column[0].kind()));
            described.push(Column::computed(format!("col{nth}"), column[0].kind()));
        }
        self.tables.push(Table::in_memory(
            "values",
            described,
            vec![vec![batch]],
            clause.len() as u64,
        ));
        self.scan(self.tables.len() - 1, clause)
    }

    fn limit(
        &mut self,
        mut relation: Relation,
        syntax: &'a ast::LimitClause,
        start: usize,
    ) -> Bound<Relation> {
        let (limit, offset) = match syntax {
            ast::LimitClause::LimitOffset { limit, offset, limit_by } => {
                self.tokens.refuse(start, &[(!limit_by.is_empty(), "LIMIT with BY")])?;
                (limit.as_ref(), offset.as_ref().map(|ast::Offset { value, rows: _ }| value))
            }
            ast::LimitClause::OffsetCommaLimit { offset, limit } => (Some(limit), Some(offset)),
        };
        let written = || limit.into_iter().chain(offset);
        let Some(first) = written().map(|it| self.tokens.first(it)).min() else {
            return Ok(relation);
        };
        let last = written().map(|it| self.tokens.last(it)).max().unwrap_or(first);
        let clause = self
            .tokens
            .bytes(first - 1, self.tokens.with_keywords(last, &[Keyword::ROW, Keyword::ROWS]));
        let (by, clauses) = match relation.order.clone() {
            Some((by, order)) if self.tokens.bytes(first - 2, first - 2).end == order.end => {
                let both = order.start..clause.end;
                (by, vec![both])
            }
            Some((by, order)) => (by, vec![order, clause]),
            None => (Vec::new(), vec![clause]),
        };
        let (limit, offset) =
            (limit.map(|it| self.row_count(it)), offset.map(|it| self.row_count(it)));
        let sort = Sort { by, offset: offset.transpose()?.unwrap_or(0), limit: limit.transpose()? };
        relation.node = Node::new(Operator::Sort(sort), [relation.node]).asked_by(clauses);
        Ok(relation)
    }

    fn row_count(&mut self, syntax: &'a ast::Expr) -> Bound<u64> {
        match self.constant(syntax, "a count of rows")? {
            Expr::Literal(Value::Integer(count @ 0..), Type::Integer) => Ok(count as u64),
            _ => Err(SqlError::new(
                "a count of rows must be a whole number, 0 or more",
                self.tokens.range(syntax),
            )),
        }
    }
}

/// One union, even if the left input is one already.
fn union(mut columns: Vec<(ColumnId, Vec<ColumnId>)>, left: Node, right: Node) -> Node {
    let Operator::Union(earlier) = &left.operator else {
        return Node::new(Operator::Union(columns), [left, right]);
    };
    let earlier: HashMap<_, _> = earlier.iter().map(|(column, parts)| (*column, parts)).collect();
    for (_, parts) in &mut columns {
        *parts = [&earlier[&parts[0]][..], &parts[1..]].concat();
    }
    Node::new(Operator::Union(columns), left.inputs.into_iter().chain([right]))
        .asked_by(left.clauses)
}

/// A name that is already taken gets `_2` after it, or the next number that is free.
fn unique_names(columns: Vec<NamedColumn>) -> Vec<(String, ColumnId)> {
    let mut taken: HashSet<_> = columns.iter().map(|column| folded(&column.name)).collect();
    let mut last_number = HashMap::new();
    let rename = |NamedColumn { name, column, .. }| {
        let number: &mut usize = last_number.entry(folded(&name)).or_default();
        *number += 1;
        while *number > 1 && !taken.insert(folded(&format!("{name}_{number}"))) {
            *number += 1;
        }
        (if *number == 1 { name } else { format!("{name}_{number}") }, column)
    };
    columns.into_iter().map(rename).collect()
}
