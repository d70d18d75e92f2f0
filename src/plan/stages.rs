//! Cutting a tree of operators into operations, and those into stages.

use super::choice::{Overflow, Undecided, partitioning_by_key};
use super::expr::{ColumnId, Expr};
use super::fault::Fault;
use super::flow::{Flow, Positions, as_they_are};
use super::job::Job;
use super::operation::{
    Branch, Input, Measure, Operation, Pairing, Plan, Transfer, Upstream, Work,
};
use super::output_layout::{self, after_projection};
use super::repeats::Repeats;
use super::rules::Estimates;
use super::settings::PartitionerKind;
use super::strategy::{Family, Intake, Routes, Strategy};
use super::transform::Action;
use super::tree::{
    Aggregate, Aggregation, Clause, Field, Join, Node, Operator, Phase, Sessions, Side, Sort,
    SortKey,
};
use crate::table::{Column, Layout, Partitioner, Type};
use std::collections::HashMap;

impl Plan {
    /// Plans a job. `overflows` are what earlier runs of it found out.
    pub fn new(job: &Job, overflows: &[Overflow]) -> Result<Self, Fault> {
        let (query, estimates) = (&job.query, Estimates::new(&job.query));
        let (repeats, (operations, shared)) =
            (Repeats::of(&query.root, &estimates), Default::default());
        let mut cutter = Cutter { job, overflows, estimates, repeats, shared, operations };
        let rows = cutter.cut(&query.root)?;
        let select = query.output.iter().map(|&(_, id)| (id, Expr::Column(id, cutter.kind(id))));
        let select: Vec<_> = select.collect();
        let shown =
            |id: ColumnId| job.spellings.iter().find(|pair| pair.1 == id).map_or(id, |pair| pair.0);
        let layout = rows
            .input
            .layout
            .moved(|at| select.iter().position(|column| column.0 == shown(rows.columns[at])));
        let mut rows = cutter.project(rows, &select, &[]);
        if cutter.untouched_source(&rows).is_none() {
            let columns = rows.columns.clone();
            rows = cutter.add(
                Work::Pass,
                vec![rows.input],
                columns,
                &Node::new(Operator::Project(select), []),
            );
            cutter.operations.last_mut().expect("one was just added").estimate =
                rows.input.estimate;
        }
        let mut operations = cutter.operations;
        let last = operations.last_mut().expect("an operation writes the rows");
        if !job.spellings.is_empty() {
            last.layout = layout;
        }
        for (field, (name, _)) in last.fields.iter_mut().zip(&query.output) {
            field.column.name = name.clone();
        }
        number_stages(&mut operations, job.settings.materialize);
        Ok(Self { operations, tables: query.tables.clone(), settings: job.settings.clone() })
    }
}

struct Cutter<'a> {
    job: &'a Job,
    overflows: &'a [Overflow],
    estimates: Estimates,
    repeats: Repeats<'a>,
    /// The operation of each repeat that has been cut.
    shared: HashMap<usize, usize>,
    operations: Vec<Operation>,
}

impl Cutter<'_> {
    fn fields(&self, columns: &[ColumnId]) -> Vec<Field> {
        columns.iter().map(|&id| self.job.query.fields[id].clone()).collect()
    }

    fn kind(&self, id: ColumnId) -> Type {
        self.job.query.fields[id].carried_as()
    }

    fn cut(&mut self, node: &Node) -> Result<Flow, Fault> {
        let repeat = self.repeats.number(node);
        if let Some(&source) = repeat.and_then(|repeat| self.shared.get(&repeat)) {
            return Ok(self.output_of(source, node.columns(), self.operations[source].estimate));
        }
        let mut flow = match &node.operator {
            Operator::Scan { table, columns } => {
                let (read, ids): (Vec<_>, Vec<_>) =
                    columns.iter().map(|&(position, form, id)| ((position, form), id)).unzip();
                let stored = &self.job.query.tables[*table];
                let layout =
                    stored.layout().moved(|at| read.iter().position(|column| column.0 == at));
                let upstream =
                    Upstream::Table { table: *table, columns: read, clauses: node.clauses.clone() };
                let mut flow = Flow::new(upstream, stored.block_count(), self.fields(&ids), ids);
                flow.input.layout = layout;
                flow
            }
            Operator::Filter(predicate) => {
                let mut flow = self.cut(&node.inputs[0])?;
                let action = Action::Filter(flow.positions().expr(predicate));
                flow.transform(action, flow.input.fields.clone(), &node.clauses);
                flow
            }
            Operator::Project(select) => {
                let flow = self.cut(&node.inputs[0])?;
                self.project(flow, select, &node.clauses)
            }
            Operator::Words { line, word } => {
                let mut flow = self.cut(&node.inputs[0])?;
                let action = Action::Words(flow.positions().0[line]);
                flow.columns.push(*word);
                flow.transform(action, self.fields(&flow.columns), &node.clauses);
                flow
            }
            Operator::Union(columns) => self.union(columns, &node.inputs)?,
            Operator::Join(join) => self.join(join, node)?,
            Operator::Aggregate(written) => {
                self.grouping(written, node, |by, _| Work::Aggregate(by))?
            }
            Operator::Sessionize(written) => {
                self.grouping(&written.aggregation, node, |aggregation, positions| {
                    let [time, shown_time] =
                        [written.time, written.shown_time].map(|id| positions.0[&id]);
                    Work::Sessionize(Sessions { aggregation, time, shown_time, ..written.clone() })
                })?
            }
            Operator::Sort(sort) => self.sort(sort, node)?,
        };
        flow.input.estimate = self.estimates.rows(node);
        if let Some(source) = self.untouched_source(&flow) {
            self.operations[source].estimate = flow.input.estimate;
            self.operations[source].is_shared = repeat.is_some();
            self.shared.extend(repeat.map(|repeat| (repeat, source)));
        }
        Ok(flow)
    }

    /// The operation whose output these rows are, if nothing has been done to them since, and
    /// nothing else reads them.
    fn untouched_source(&self, flow: &Flow) -> Option<usize> {
        match &flow.input.branches[..] {
            [Branch { upstream: Upstream::Operation(source), transforms, .. }]
                if transforms.is_empty() && !self.operations[*source].is_shared =>
            {
                Some(*source)
            }
            _ => None,
        }
    }

    /// A projection becomes part of the operation below it, which then makes only those columns.
    fn project(&mut self, mut flow: Flow, select: &[(ColumnId, Expr)], clauses: &[Clause]) -> Flow {
        let positions = flow.positions();
        let (columns, select): (Vec<_>, Vec<_>) =
            select.iter().map(|(id, expr)| (*id, positions.expr(expr))).unzip();
        let fields = self.fields(&columns);
        let Some(source) = self.untouched_source(&flow) else {
            flow.transform(Action::Project(select), fields, clauses);
            return Flow { columns, ..flow };
        };
        let operation = &mut self.operations[source];
        let merged =
            select.iter().map(|expr| expr.substitute(&|at, _| operation.select[at].clone()));
        // Folding one computation into another could double the work at each level.
        let is_computed = |expr: &Expr| !matches!(expr, Expr::Column(..));
        if select.iter().any(is_computed) && operation.select.iter().any(is_computed) {
            flow.transform(Action::Project(select), fields, clauses);
            return Flow { columns, ..flow };
        }
        (operation.select, operation.fields) = (merged.collect(), fields);
        self.output_of(source, columns, flow.input.estimate)
    }

    fn output_of(&mut self, source: usize, columns: Vec<ColumnId>, estimate: f64) -> Flow {
        let operation = &mut self.operations[source];
        operation.layout = output_layout::of(operation, &self.job.settings);
        let upstream = Upstream::Operation(source);
        let (tasks, layout) = (operation.tasks, operation.layout.clone());
        let mut flow = Flow::new(upstream, tasks, self.fields(&columns), columns);
        (flow.input.layout, flow.input.estimate) = (layout, estimate);
        // Two sets of ranges cannot be compared before their bounds are known.
        flow.input
            .layout
            .partitioning
            .take_if(|by| matches!(by.partitioner, Partitioner::Range(_)));
        flow
    }

    /// Adds an operation that makes these columns.
    fn add(&mut self, work: Work, inputs: Vec<Input>, columns: Vec<ColumnId>, node: &Node) -> Flow {
        let in_place = inputs.iter().find(|input| input.transfer == Transfer::InPlace);
        let is_single = match &work {
            Work::Sort(sort) => sort.limit.is_some() || sort.offset > 0,
            _ => inputs[0].key.is_empty(),
        };
        let reducers = if is_single { 1 } else { self.job.settings.reducers };
        let (fields, estimate) = (self.fields(&columns), inputs[0].estimate);
        self.operations.push(Operation {
            tasks: in_place.map_or(reducers, Input::blocks),
            work,
            inputs,
            select: as_they_are(&fields),
            fields,
            measures: Vec::new(),
            adaptation: None,
            layout: Layout::default(),
            estimate,
            is_shared: false,
            is_materialized: false,
            stage: 0,
            clauses: node.clauses.clone(),
        });
        self.output_of(self.operations.len() - 1, columns, estimate)
    }

    fn union(
        &mut self,
        columns: &[(ColumnId, Vec<ColumnId>)],
        inputs: &[Node],
    ) -> Result<Flow, Fault> {
        let mut flows = Vec::new();
        for (nth, input) in inputs.iter().enumerate() {
            let column = |(id, of): &(_, Vec<_>)| (*id, Expr::Column(of[nth], self.kind(*id)));
            let select: Vec<_> = columns.iter().map(column).collect();
            let flow = self.cut(input)?;
            flows.push(self.project(flow, &select, &[]));
        }
        let all = flows.into_iter().reduce(|mut all, next| {
            all.input.branches.extend(next.input.branches);
            all.input.layout = Layout::default();
            all
        });
        Ok(all.expect("a union has inputs"))
    }

    /// One side of a join, with a column added for each part of its key that is computed.
    fn keyed<'e>(
        &mut self,
        node: &Node,
        key: impl Iterator<Item = &'e Expr>,
    ) -> Result<Flow, Fault> {
        let mut flow = self.cut(node)?;
        let (positions, mut fields) = (flow.positions(), flow.input.fields.clone());
        let mut select = as_they_are(&fields);
        for part in key {
            flow.input.key.push(match positions.expr(part) {
                Expr::Column(position, _) => position,
                computed => {
                    let name = part.to_sql(&|id| self.job.query.fields[id].column.name.clone());
                    fields.push(Field {
                        column: Column::computed(name, part.kind()),
                        qualifier: None,
                    });
                    select.push(computed);
                    flow.columns.push(ColumnId::MAX);
                    select.len() - 1
                }
            });
        }
        if fields.len() > flow.input.fields.len() {
            // A layout by a column now holds for its cast, which is the one that the join asks about.
            let layout = std::mem::take(&mut flow.input.layout);
            let last_first: Vec<_> = select.iter().rev().cloned().collect();
            let layout =
                after_projection(&layout, &last_first).moved(|at| Some(select.len() - 1 - at));
            flow.transform(Action::Project(select), fields, &[]);
            flow.input.layout = layout;
        }
        Ok(flow)
    }

    fn join(&mut self, join: &Join, node: &Node) -> Result<Flow, Fault> {
        // The held side must be ready before the other can stream, so its stages come first.
        let right = self.keyed(&node.inputs[1], join.keys.iter().map(|key| &key.right))?;
        let mut left = self.keyed(&node.inputs[0], join.keys.iter().map(|key| &key.left))?;
        left.input.order = left.positions().all(&join.order_by);
        let both = [left.columns, right.columns, join.mark.into_iter().collect()].concat();
        let (positions, mut inputs) = (Positions::new(&both), [left.input, right.input]);
        let nulls_match: Vec<bool> = join.keys.iter().map(|key| key.nulls_match).collect();
        let about_this = |found: &&Overflow| found.operation == self.operations.len();
        let overflows = self.overflows.iter().filter(about_this).copied().collect();
        let undecided = Undecided {
            job: self.job,
            kind: join.kind,
            nulls_match: &nulls_match,
            has_condition: join.condition.is_some(),
            inputs: &inputs,
            overflows,
        };
        let (strategy, decision) = undecided.decide(join.hint)?;
        [inputs[0].transfer, inputs[1].transfer] = self.transfers(strategy, &inputs);
        let condition = join.condition.as_ref().map(|condition| positions.expr(condition));
        let pairing = Pairing { kind: join.kind, nulls_match, condition, strategy, decision };
        let columns = node.columns();
        let select =
            columns.iter().map(|&id| positions.expr(&Expr::Column(id, self.kind(id)))).collect();
        self.add(Work::Join(Box::new(pairing)), inputs.into(), columns.clone(), node);
        let added = self.operations.len() - 1;
        self.operations[added].select = select;
        Ok(self.output_of(added, columns, 0.0))
    }

    /// How each input of a join gets to its tasks. One that is partitioned as the shuffle would
    /// leave it stays where it is.
    fn transfers(&self, strategy: Strategy, inputs: &[Input; 2]) -> [Transfer; 2] {
        let settings = &self.job.settings;
        match strategy.family() {
            Family::Lookup => [Transfer::InPlace, Transfer::Lookup],
            Family::MapSide(Intake::Whole) => [Transfer::InPlace, Transfer::Broadcast],
            Family::MapSide(_) => [Transfer::InPlace; 2],
            Family::ReduceSide { routes: Routes::ByKey, .. }
                if !self.job.is_short_form && settings.partitioner != PartitionerKind::Range =>
            {
                let counts = Side::BOTH.map(|side| {
                    let by = partitioning_by_key(&inputs[side as usize], side).ok()?;
                    let mut types = by.columns.iter().zip(inputs[side as usize].key_types());
                    let is_alike = by.partitioner == settings.partitioner.unbounded()
                        && types.all(|(column, kind)| column.kind == kind);
                    is_alike.then_some(by.count)
                });
                counts.map(|count| match count {
                    Some(count) if count == settings.reducers || counts[0] == counts[1] => {
                        Transfer::InPlace
                    }
                    _ => Transfer::Shuffle,
                })
            }
            _ => [Transfer::Shuffle; 2],
        }
    }

    /// An input that is brought together by `keys`, unless each group is in one block already.
    fn grouped(&self, input: Input, Aggregation { keys, phase, .. }: &Aggregation) -> Input {
        let may_stay = !self.job.is_short_form && *phase == Phase::Whole;
        let by = input.layout.partitioning.as_ref().filter(|_| may_stay);
        let is_together =
            by.is_some_and(|by| by.columns.iter().all(|of| keys.contains(&of.position)));
        let transfer = if is_together { Transfer::InPlace } else { Transfer::Shuffle };
        Input { key: keys.clone(), transfer, ..input }
    }

    /// Adds a grouping. `work` is given its columns' positions.
    fn grouping(
        &mut self,
        written: &Aggregation,
        node: &Node,
        work: impl FnOnce(Aggregation, &Positions) -> Work,
    ) -> Result<Flow, Fault> {
        let flow = self.cut(&node.inputs[0])?;
        let positions = flow.positions();
        let measure = |aggregate: &Aggregate| Measure {
            name: self.job.query.fields[aggregate.column].column.name.clone(),
            function: aggregate.function,
            distinct: aggregate.distinct,
            arguments: if written.phase == Phase::Final {
                vec![]
            } else {
                positions.all(&aggregate.arguments)
            },
            types: aggregate.arguments.iter().map(|&id| self.kind(id)).collect(),
        };
        let measures = written.aggregates.iter().map(measure).collect();
        let aggregation = positions.aggregation(written);
        let mut input = self.grouped(flow.input, &aggregation);
        let work = work(aggregation, &positions);
        if let Work::Sessionize(sessions) = &work {
            input.order = vec![sessions.time];
        }
        let flow = self.add(work, vec![input], node.columns(), node);
        self.operations.last_mut().expect("one was just added").measures = measures;
        Ok(flow)
    }

    fn sort(&mut self, written: &Sort, node: &Node) -> Result<Flow, Fault> {
        let flow = self.cut(&node.inputs[0])?;
        let positions = flow.positions();
        let by = written.by.iter().map(|key| SortKey { column: positions.0[&key.column], ..*key });
        let sort = Sort { by: by.collect(), ..written.clone() };
        let key = sort.by.iter().map(|key| key.column).collect();
        let input = Input { key, transfer: Transfer::Shuffle, ..flow.input };
        Ok(self.add(Work::Sort(sort), vec![input], flow.columns, node))
    }
}

/// An operation shares the stage of the one that reads it, if its rows stay in their tasks.
fn number_stages(operations: &mut [Operation], materialize: bool) {
    // For each operation, the last one of its stage.
    let mut ends: Vec<usize> = (0..operations.len()).collect();
    for reader in (0..operations.len()).rev() {
        let is_pass = matches!(operations[reader].work, Work::Pass);
        let sources = operations[reader].inputs.iter().flat_map(|input| {
            input.branches.iter().filter_map(move |branch| match branch.upstream {
                Upstream::Operation(source) => Some((source, input.transfer)),
                Upstream::Table { .. } => None,
            })
        });
        for (source, transfer) in sources.collect::<Vec<_>>() {
            let operation = &mut operations[source];
            operation.is_materialized =
                operation.is_shared || (materialize && operation.shuffles() && !is_pass);
            if transfer == Transfer::InPlace && !operation.is_materialized {
                ends[source] = ends[reader];
            }
        }
    }
    let stages: Vec<usize> = (0..operations.len()).filter(|&at| ends[at] == at).collect();
    for (operation, end) in operations.iter_mut().zip(ends) {
        operation.stage = stages.partition_point(|&earlier| earlier < end);
    }
}
