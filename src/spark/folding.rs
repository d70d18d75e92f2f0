//! Folds the tree that ran into as few SELECTs as SQL allows, with a hint for each join.

use super::aggregates::Grouper;
use super::aliases::TakenNames;
use super::clauses::{Clauses, FromItem};
use super::magnitude::Magnitude;
use super::nearest;
use super::views::{View, Views};
use super::with_tables::Statement;
use crate::engine::Report;
use crate::plan::{
    Aggregation, ColumnId, Comparison, Expr, Family, Job, Join, JoinKind, Node, Operation,
    Operator, Pairing, PartitionerKind, Phase, Plan, Side, Sort, SortKey, Strategy, Upstream,
};
use crate::table::{DataError, Form, Type, Value};
use std::collections::HashSet;

/// A larger expression is given a name before it is used twice.
const LARGEST_COPY: usize = 24;

/// A job's query in Spark SQL.
pub struct SparkQuery {
    pub text: String,
    /// Whether it computes decimals with more places than Spark keeps unasked.
    pub has_long_fractions: bool,
}

impl SparkQuery {
    pub fn of(job: &Job, report: &Report, views: &Views) -> Result<Self, DataError> {
        let mut folder = Folder {
            job,
            views,
            statement: Statement::new(&job.query.fields, views),
            joins: joins_of(&report.plan, report.plan.last()).into_iter(),
            rows: report.operations.iter().map(|it| it.arrived(Side::Left)).max().unwrap_or(0),
        };
        let root = folder.fold(&job.query.root)?;
        let text = folder.statement.finish(&root, &job.query.output);
        Ok(Self { text, has_long_fractions: folder.statement.translator.has_long_fractions })
    }
}

/// The joins up to an operation, in the order that they were cut. A shared one comes each time.
fn joins_of<'p>(plan: &'p Plan, operation: &'p Operation) -> Vec<&'p Pairing> {
    let branches = operation.inputs.iter().rev().flat_map(|input| &input.branches);
    let earlier = branches.flat_map(|branch| match branch.upstream {
        Upstream::Operation(source) => joins_of(plan, &plan.operations[source]),
        Upstream::Table { .. } => Vec::new(),
    });
    earlier.chain(operation.join()).collect()
}

struct Folder<'a> {
    job: &'a Job,
    views: &'a Views,
    statement: Statement,
    /// How the joins that are still to be folded ran, in order.
    joins: std::vec::IntoIter<&'a Pairing>,
    /// The most rows that reached any operation.
    rows: u64,
}

impl Folder<'_> {
    fn fold(&mut self, node: &Node) -> Result<Clauses, DataError> {
        // The plan makes a join's right input first.
        let is_join = matches!(node.operator, Operator::Join(_));
        let mut inputs: Vec<_> = node.inputs.iter().collect();
        if is_join {
            inputs.reverse();
        }
        let mut inputs =
            inputs.into_iter().map(|it| self.fold(it)).collect::<Result<Vec<_>, _>>()?;
        let mut input = || inputs.pop().expect("the operator has its inputs");
        Ok(match &node.operator {
            Operator::Scan { table, columns } => self.scan(&self.views.all[*table], columns)?,
            Operator::Filter(test) => self.filter(input(), test),
            Operator::Project(columns) => self.project(input(), columns),
            Operator::Words { line, word } => self.words(input(), *line, *word),
            Operator::Join(join) => self.join(input(), input(), join),
            Operator::Aggregate(Aggregation { phase: Phase::Partial, .. }) => input(),
            Operator::Aggregate(by) => {
                let shares = (by.phase == Phase::Final).then_some(self.job.settings.reducers);
                self.grouping(input(), by, |grouper, input| grouper.group(input, by, shares))
            }
            Operator::Sessionize(it) => {
                self.grouping(input(), &it.aggregation, |grouper, input| {
                    grouper.sessions(input, it)
                })
            }
            Operator::Sort(sort) => self.sort(input(), sort),
            Operator::Union(columns) => self.union(&inputs, columns),
        })
    }

    fn seal_if(&mut self, must: bool, clauses: Clauses) -> Clauses {
        if must { self.statement.seal(clauses) } else { clauses }
    }

    fn translate(&mut self, expr: &Expr, input: &Clauses) -> Expr {
        self.statement.translator.translate(expr, &input.meanings)
    }

    fn scan(
        &mut self,
        view: &View,
        read: &[(usize, Form, ColumnId)],
    ) -> Result<Clauses, DataError> {
        let ids: Vec<_> = read.iter().map(|column| column.2).collect();
        let alias = self.statement.qualifier_of(&ids).unwrap_or_else(|| view.name.clone());
        if view.is_in_query {
            return self.constants(view, read, &alias);
        }
        let columns = read.iter().map(|&(position, form, id)| {
            let column = view.column(position, form);
            (id, column.name.clone(), Magnitude::of_type(column.kind, column.largest))
        });
        let stored = view.table.columns().iter().map(|column| column.name.clone());
        let mut names: Vec<_> =
            stored.chain(view.columns.iter().map(|it| it.name.clone())).collect();
        names.sort_unstable();
        names.dedup();
        let alias = if self.job.is_short_form { view.name.clone() } else { alias };
        Ok(self
            .statement
            .read(FromItem { name: view.name.clone(), alias, columns: names }, columns.collect()))
    }

    fn constants(
        &mut self,
        view: &View,
        read: &[(usize, Form, ColumnId)],
        name: &str,
    ) -> Result<Clauses, DataError> {
        if view.columns.is_empty() {
            return Ok(Clauses::default());
        }
        let (batch, types) = (view.block(0)?, view.types());
        let rows: Vec<_> = (0..batch.rows).map(|row| batch.row(&types, row)).collect();
        let (mut ids, mut magnitudes) = (Vec::new(), Vec::new());
        for (nth, column) in view.columns.iter().enumerate() {
            let own = read.iter().find(|read| read.0 == column.source.0).map(|read| read.2);
            ids.push(own.unwrap_or_else(|| self.statement.field(&column.name, column.kind)));
            let each = rows.iter().map(|row| Magnitude::of_value(&row[nth]));
            magnitudes.push(each.fold(Magnitude::default(), Magnitude::or));
        }
        let names = self.statement.names(&ids);
        let query = self.statement.values(&names, &rows, &types);
        let columns = ids.into_iter().zip(names).zip(magnitudes);
        Ok(self.statement.define(
            name,
            query,
            columns.map(|((id, name), it)| (id, name, it)).collect(),
        ))
    }

    /// Whether these expressions would repeat a large one. That could double the text at each step.
    fn would_repeat<'e>(&self, input: &Clauses, exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        let is_large = |id: &ColumnId| {
            self.statement.translator.terms.size(&input.meanings[id]) > LARGEST_COPY
        };
        let mut seen = HashSet::new();
        exprs.into_iter().flat_map(Expr::columns).filter(is_large).any(|id| !seen.insert(id))
    }

    fn is_column(&self, expr: &Expr) -> bool {
        self.statement.translator.terms.as_column(expr).is_some()
    }

    fn filter(&mut self, input: Clauses, test: &Expr) -> Clauses {
        let has_computed_key = input.group_by.iter().flatten().any(|key| !self.is_column(key));
        let must =
            !input.limits.is_empty() || has_computed_key || self.would_repeat(&input, [test]);
        let mut input = self.seal_if(must, input);
        let test = self.translate(test, &input);
        if input.group_by.is_some() { &mut input.having } else { &mut input.filters }.push(test);
        input
    }

    fn project(&mut self, input: Clauses, columns: &[(ColumnId, Expr)]) -> Clauses {
        let exprs = || columns.iter().map(|column| &column.1);
        // Only an aggregate in the list shows that a SELECT without GROUP BY makes one row.
        let hides_grouping = input.group_by.as_ref().is_some_and(Vec::is_empty)
            && exprs().any(|expr| expr.columns().is_empty());
        let mut input = self.seal_if(hides_grouping || self.would_repeat(&input, exprs()), input);
        let meaning = |(id, expr): &(ColumnId, Expr)| match expr {
            Expr::Literal(Value::Null, kind) => {
                (*id, self.statement.translator.literal(&Value::Null, *kind))
            }
            _ => (*id, self.translate(expr, &input)),
        };
        input.meanings = columns.iter().map(meaning).collect();
        input.columns = columns.iter().map(|column| column.0).collect();
        input
    }

    fn words(&mut self, input: Clauses, line: ColumnId, word: ColumnId) -> Clauses {
        let mut input = self.seal_if(!input.ends_at_where(), input);
        let pattern = r"explode(regexp_extract_all({0}, r'[^ \t\n\f\r]+', 0))";
        let words =
            self.statement.translator.terms.call(pattern, &[input.meaning(line)], Type::Text);
        input.columns.retain(|&column| column != line);
        input.add_column(word, words);
        self.statement.seal_as("words", input)
    }

    /// Spark's hash depends on a key's type, so a key has just ours where the partitions must agree.
    fn key(&mut self, key: Expr) -> Expr {
        let (translator, kind) = (&mut self.statement.translator, key.kind());
        let is_narrow = translator.terms.magnitude(&key).is_narrower_than(kind);
        let must_agree = self.job.settings.partitioner == PartitionerKind::Spark;
        if is_narrow && must_agree { translator.cast(key, kind) } else { key }
    }

    /// Whether an input's filters can move to the join's SELECT, and its columns be named there.
    fn can_be_joined(&self, input: &Clauses, side: Side, kind: JoinKind) -> bool {
        input.ends_at_where()
            && !input.items.is_empty()
            && (side == Side::Left || input.joins.is_empty())
            && (kind != JoinKind::Full || input.filters.is_empty())
            && input.columns.iter().all(|column| self.is_column(&input.meanings[column]))
    }

    /// Inside a subquery, Spark would take the `t` of `t.x` for the subquery's own column `t`.
    fn seen_from_subquery(&mut self, outer: Clauses, inner: usize) -> Clauses {
        let items = &self.statement.items;
        let mut taken = TakenNames::of(items[inner].columns.iter().map(String::as_str));
        if outer.items.iter().all(|&item| taken.take(&items[item].alias) == items[item].alias) {
            return outer;
        }
        self.statement.seal_as(&taken.take("outer_rows"), outer)
    }

    fn join(&mut self, left: Clauses, right: Clauses, join: &Join) -> Clauses {
        let (ran, kind) = (self.joins.next().expect("the plan has each join"), join.kind);
        let mut right = self.seal_if(!self.can_be_joined(&right, Side::Right, kind), right);
        let mut left = self.seal_if(!self.can_be_joined(&left, Side::Left, kind), left);
        if kind == JoinKind::Mark {
            left = self.seen_from_subquery(left, right.items[0]);
        }
        let (item, items) = (right.items[0], &mut self.statement.items);
        let mut taken = TakenNames::of(left.items.iter().map(|&other| items[other].alias.as_str()));
        items[item].alias = taken.take(&items[item].alias);
        let hint =
            nearest::hint(ran, &self.job.settings).map(|it| format!("{it}({})", items[item].alias));
        let table = items[item].text();
        left.items.push(item);
        left.meanings.extend(right.meanings);

        let (mut on, mut keys) = (Vec::new(), Vec::new());
        for key in &join.keys {
            let comparison = if key.nulls_match { Comparison::Same } else { Comparison::Equal };
            let test =
                self.translate(&key.left.clone().compare(comparison, key.right.clone()), &left);
            let [one, other] = [0, 1].map(|side| self.key(test.arguments()[side].clone()));
            on.push(one.clone().compare(comparison, other.clone()));
            keys.push([one, other]);
        }
        on.extend(join.condition.as_ref().map(|condition| self.translate(condition, &left)));
        if ran.strategy == Strategy::Bloom {
            let hash =
                self.statement.translator.terms.call("hash({0})", &keys[0][1..], Type::Integer);
            let least = Expr::literal(Value::Integer(i32::MIN.into()));
            right.filters.push(hash.compare(Comparison::GreaterOrEqual, least));
        }
        // A filter goes in WHERE if its side's rows are kept, and in ON if they only look for a match.
        if kind == JoinKind::Right {
            on.append(&mut left.filters);
        }
        let keeps_right = matches!(kind, JoinKind::Inner | JoinKind::Right);
        if keeps_right { &mut left.filters } else { &mut on }.extend(right.filters);

        if let Some(mark) = join.mark {
            let hint = hint.map(|hint| format!("/*+ {hint} */ ")).unwrap_or_default();
            let pattern = format!("EXISTS (SELECT {hint}1 FROM {table} WHERE {{0}})");
            let exists =
                self.statement.translator.terms.call(&pattern, &[Expr::all(on)], Type::Boolean);
            left.add_column(mark, exists);
            left.has_subquery = true;
            return left;
        }
        let keywords = match kind {
            JoinKind::Inner if on.is_empty() => "CROSS ".to_owned(),
            JoinKind::Inner => String::new(),
            JoinKind::Semi | JoinKind::Anti => format!("LEFT {} ", kind.name().to_uppercase()),
            _ => kind.name().to_uppercase() + " ",
        };
        let on = (kind != JoinKind::Inner || !on.is_empty()).then(|| Expr::all(on));
        left.joins.push((format!("{keywords}JOIN {table}"), on));
        left.hints.extend(hint);
        left.columns.extend(right.columns.into_iter().filter(|_| kind.makes_pairs()));
        if matches!(ran.strategy.family(), Family::ReduceSide { sorts: true, .. }) {
            let either = |[one, other]: [Expr; 2]| match kind {
                JoinKind::Right => other,
                JoinKind::Full => one.or_else(other),
                _ => one,
            };
            self.order_files(&mut left, keys.into_iter().map(either).collect(), &join.order_by);
        }
        left
    }

    /// The order that a short form asks for: by ranges of keys, or of each key's records.
    fn order_files(&self, clauses: &mut Clauses, keys: Vec<Expr>, then_by: &[ColumnId]) {
        let is_total = self.job.settings.partitioner == PartitionerKind::Range;
        if self.job.is_short_form && (is_total || !then_by.is_empty()) {
            let all = keys.into_iter().chain(then_by.iter().map(|&column| clauses.meaning(column)));
            (clauses.order, clauses.is_order_local) =
                (all.map(|key| (key, "")).collect(), !is_total);
        }
    }

    fn grouping(
        &mut self,
        input: Clauses,
        by: &Aggregation,
        write: impl FnOnce(&mut Grouper, Clauses) -> Clauses,
    ) -> Clauses {
        // A number in GROUP BY would be read as a place in the list.
        let is_literal =
            |key: &ColumnId| self.statement.translator.terms.is_constant(&input.meanings[key]);
        let mut input =
            self.seal_if(!input.ends_at_where() || by.keys.iter().any(is_literal), input);
        for &column in &by.keys {
            let key = self.key(input.meaning(column));
            input.meanings.insert(column, key);
        }
        let mut grouped =
            write(&mut Grouper { statement: &mut self.statement, rows: self.rows }, input);
        let keys = by.keys.iter().map(|&key| grouped.meaning(key)).collect();
        self.order_files(&mut grouped, keys, &[]);
        grouped
    }

    fn sort(&mut self, input: Clauses, sort: &Sort) -> Clauses {
        // After HAVING, Spark cannot always order by an aggregate that is not selected.
        let is_output = |key: &SortKey| self.job.query.output.iter().any(|it| it.1 == key.column);
        let is_hidden = !input.having.is_empty() && !sort.by.iter().all(is_output);
        let must = is_hidden || !input.limits.is_empty() || input.has_subquery;
        let mut input = self.seal_if(must, input);
        let key = |key: &SortKey| {
            let words = match (key.descending, key.nulls_last) {
                (false, false) => "",
                (false, true) => " NULLS LAST",
                (true, false) => " DESC NULLS FIRST",
                (true, true) => " DESC",
            };
            (input.meaning(key.column), words)
        };
        let terms = &self.statement.translator.terms;
        input.order = sort.by.iter().map(key).filter(|key| !terms.is_constant(&key.0)).collect();
        // Spark counts them in 32 bits.
        let offset = sort.offset.min(i32::MAX as u64);
        let limit = sort.limit.map(|limit| limit.min(i32::MAX as u64 - offset));
        input.limits.extend(limit.map(|limit| format!("LIMIT {limit}")));
        input.limits.extend((offset > 0).then(|| format!("OFFSET {offset}")));
        input
    }

    fn union(&mut self, inputs: &[Clauses], columns: &[(ColumnId, Vec<ColumnId>)]) -> Clauses {
        let ids: Vec<_> = columns.iter().map(|column| column.0).collect();
        let names = self.statement.names(&ids);
        let select = |(nth, input): (usize, &Clauses)| {
            let own: Vec<_> = columns.iter().map(|column| column.1[nth]).collect();
            let text = self.statement.select(input, &names, &own);
            if input.limits.is_empty() && input.order.is_empty() {
                text
            } else {
                format!("({text})")
            }
        };
        let query = inputs.iter().enumerate().map(select).collect::<Vec<_>>().join("\nUNION ALL\n");
        let terms = &self.statement.translator.terms;
        let column = |((id, parts), name): (&(ColumnId, Vec<ColumnId>), String)| {
            let each = inputs
                .iter()
                .zip(parts)
                .map(|(input, part)| terms.magnitude(&input.meanings[part]));
            (*id, name, each.fold(Magnitude::default(), Magnitude::or))
        };
        let columns = columns.iter().zip(names).map(column).collect();
        self.statement.define("combined", query, columns)
    }
}
