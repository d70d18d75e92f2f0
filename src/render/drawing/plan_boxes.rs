//! A plan as boxes and counted edges, and which boxes belong to each operation.

use super::phrases;
use crate::engine::{Outcome, Report};
use crate::plan::{Action, Branch, Clause, Input, JoinKind, Operation, Side, Transfer, Upstream};
use crate::render::scene::BoxId;
use crate::render::story::{PlanBox, PlanEdge};
use crate::render::words::count;

/// Most letters in a box's title.
const TITLE: usize = 18;

/// The boxes of a whole plan, each after those that it reads.
#[derive(Default)]
pub struct PlanBoxes {
    pub boxes: Vec<PlanBox>,
    pub edges: Vec<PlanEdge>,
    /// For each box, the rows that the planner expected of it, where it had a view.
    pub estimates: Vec<Option<f64>>,
    pub operations: Vec<OperationBoxes>,
    /// For each box, the rows that came out of it.
    rows: Vec<u64>,
}

/// The boxes that one operation's scene goes through.
#[derive(Clone, Default)]
pub struct OperationBoxes {
    /// For each branch of each input: its scan, and then each transform, if it has a box.
    pub branches: Vec<Vec<Vec<Option<BoxId>>>>,
    pub combiner: Option<BoxId>,
    pub own: BoxId,
    pub files: Option<BoxId>,
}

/// Adds the boxes of one operation.
struct Builder<'a> {
    plan: &'a mut PlanBoxes,
    report: &'a Report,
    number: usize,
    title: fn(&Operation) -> &'static str,
}

impl PlanBoxes {
    /// `title` gives an operation's word or two.
    pub fn new(report: &Report, title: fn(&Operation) -> &'static str) -> Self {
        let operations = vec![OperationBoxes::default(); report.operations.len()];
        let mut plan = Self { operations, ..Self::default() };
        Builder { plan: &mut plan, report, number: report.operations.len() - 1, title }.operation();
        plan
    }
}

impl Builder<'_> {
    /// Adds the operation and all that it reads. Returns the box that its rows come out of.
    fn operation(mut self) -> BoxId {
        let (plan, outcome) = (&self.report.plan, &self.report.operations[self.number]);
        let (operation, counters) = (&plan.operations[self.number], &outcome.counters);
        let (mut own, mut inputs) = (OperationBoxes::default(), Vec::new());
        for (input, counts) in operation.inputs.iter().zip(&outcome.inputs) {
            let (last, branches) = self.input(input, counts);
            own.branches.push(branches);
            inputs.push(last);
        }
        if operation.combines(&plan.settings) {
            let (detail, rows) = ("Combine within each mapper", sent(outcome, Side::Left));
            let combiner = self.add("Combine", detail, (rows, "row"), &operation.clauses);
            self.connect(inputs[0], combiner);
            (own.combiner, inputs[0]) = (Some(combiner), combiner);
        }

        let (title, rows) = ((self.title)(operation), (counters.rows_out, "row"));
        let title = match operation.join().filter(|join| join.kind != JoinKind::Inner) {
            Some(join) => format!("{}, {}", title.trim_end_matches(" join"), join.kind.name()),
            None => title.to_owned(),
        };
        own.own = self.add(&title, &phrases::purpose(operation), rows, &operation.clauses);
        self.plan.estimates[own.own] = Some(operation.estimate);
        if plan.refusal().is_some() {
            self.plan.boxes[own.own].count = "refused".to_owned();
        }
        for (from, side) in inputs.into_iter().zip(Side::BOTH) {
            let crossing =
                over_network(operation, outcome, side).filter(|_| plan.refusal().is_none());
            let records = crossing.unwrap_or(self.plan.rows[from]);
            let network = crossing.is_some();
            self.plan.edges.push(PlanEdge { from, to: own.own, records, network });
        }
        if operation.is_materialized {
            let size = count(counters.bytes_written, "byte");
            let detail = format!("Write {size} to disk, for the next job to read");
            let files = self.add(&count(counters.output_files, "file"), &detail, rows, &[]);
            self.connect(own.own, files);
            own.files = Some(files);
        }
        let last = own.files.unwrap_or(own.own);
        self.plan.operations[self.number] = own;
        last
    }

    fn input(&mut self, input: &Input, counts: &[Vec<u64>]) -> (BoxId, Vec<Vec<Option<BoxId>>>) {
        let (ends, branches): (Vec<BoxId>, Vec<_>) =
            input.branches.iter().zip(counts).map(|(of, counts)| self.branch(of, counts)).unzip();
        let last = match ends[..] {
            [only] => only,
            _ => {
                let rows = ends.iter().map(|&end| self.plan.rows[end]).sum();
                let union = self.add("Union", "Take the rows of each input", (rows, "row"), &[]);
                ends.into_iter().for_each(|end| self.connect(end, union));
                union
            }
        };
        self.plan.estimates[last].get_or_insert(input.estimate);
        (last, branches)
    }

    fn branch(&mut self, branch: &Branch, counts: &[u64]) -> (BoxId, Vec<Option<BoxId>>) {
        let (mut last, mut boxes) = match &branch.upstream {
            Upstream::Table { table, clauses, .. } => {
                let name = self.report.plan.tables[*table].name();
                let detail = format!("Scan {name}, in {}", count(branch.blocks, "block"));
                let scan = self.add(name, &detail, (counts[0], "record"), clauses);
                (scan, vec![Some(scan)])
            }
            // The drawing is a tree, so rows that are read again come from a box of their own.
            &Upstream::Operation(number) if self.plan.operations[number].files.is_some() => {
                let detail = format!(
                    "Read the files of stage {} again",
                    self.report.plan.operations[number].stage
                );
                (self.add("Files", &detail, (counts[0], "row"), &[]), vec![None])
            }
            &Upstream::Operation(number) => {
                let (plan, report, title) = (&mut *self.plan, self.report, self.title);
                (Builder { plan, report, number, title }.operation(), vec![None])
            }
        };
        for (transform, &left) in branch.transforms.iter().zip(&counts[1..]) {
            let clauses = &transform.clauses;
            let added = match (&transform.action, phrases::predicate(transform)) {
                (_, Some(test)) => {
                    let title = if test.chars().count() <= TITLE { &test } else { "Filter" };
                    Some(self.add(title, &format!("Filter {test}"), (left, "row"), clauses))
                }
                (Action::Words(_), _) => {
                    Some(self.add("Split", "Make a row of each word", (left, "row"), clauses))
                }
                _ => None,
            };
            if let Some(added) = added {
                self.connect(std::mem::replace(&mut last, added), added);
            }
            boxes.push(added);
        }
        (last, boxes)
    }

    fn add(
        &mut self,
        title: &str,
        detail: &str,
        (rows, noun): (u64, &str),
        clauses: &[Clause],
    ) -> BoxId {
        self.plan.boxes.push(PlanBox {
            title: title.to_owned(),
            count: count(rows, noun),
            detail: detail.to_owned(),
            stage: self.report.plan.operations[self.number].stage,
            scene: self.number,
            clauses: clauses.to_vec(),
        });
        self.plan.estimates.push(None);
        self.plan.rows.push(rows);
        self.plan.boxes.len() - 1
    }

    /// Adds an edge that stays within a task.
    fn connect(&mut self, from: BoxId, to: BoxId) {
        self.plan.edges.push(PlanEdge { from, to, records: self.plan.rows[from], network: false });
    }
}

/// The records that the mappers of one input wrote for the reducers.
pub fn sent(outcome: &Outcome, side: Side) -> u64 {
    let mappers = outcome.mappers.iter().filter(|mapper| mapper.side == side);
    mappers.flat_map(|mapper| &mapper.sent).map(|&(_, records)| records).sum()
}

/// The records of one input that crossed the network, unless it stayed where it was.
fn over_network(operation: &Operation, outcome: &Outcome, side: Side) -> Option<u64> {
    let crosses = |side: Side| {
        operation.inputs.get(side as usize).is_some_and(|of| of.transfer != Transfer::InPlace)
            && operation.broadcast_side().is_none_or(|small| small == side)
    };
    let left = match &operation.adaptation {
        _ if !crosses(Side::Left) => 0,
        Some(adaptation) => {
            let reads = adaptation.reads.iter();
            let mappers = |read| outcome.shares(read).filter(|share| share.0.side == Side::Left);
            reads.flat_map(mappers).map(|(_, records)| records).sum()
        }
        None => sent(outcome, Side::Left),
    };
    crosses(side).then(|| [left, outcome.counters.network_records - left][side as usize])
}
