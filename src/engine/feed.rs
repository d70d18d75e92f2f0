//! Reading one input of an operation: its source's rows, through the filters and projections.

use super::describe;
use super::execution::{Attempt, Execution, Stream};
use super::records::{Parcel, Records, Roles};
use super::task::{Done, Stop, Task};
use super::trace::{Datum, DropReason, Event, Item, ItemId, Role, TaskId};
use crate::plan::{self, Action, Branch, Input, KeySample, Operation, Side, Subject, Upstream};
use crate::table::{Batch, KeyLabel, Table};
use std::sync::Arc;

/// One input of an operation, ready to be read a block at a time.
pub struct Feed<'a> {
    pub run: &'a Execution<'a>,
    /// The operation's position in the plan.
    pub number: usize,
    pub operation: &'a Operation,
    pub input: &'a Input,
    pub roles: Arc<Roles>,
    /// Whether [`Feed::load_all`] has been called.
    pub is_loaded: bool,
    /// For each branch that an earlier operation makes, its rows, unless the mappers are done.
    streams: Vec<Option<Stream<'a>>>,
}

impl<'a> Feed<'a> {
    /// `start` gives the rows of an earlier operation.
    pub fn new(
        run: &'a Execution<'a>,
        (number, side): (usize, Side),
        start: impl Fn(usize) -> Done<Stream<'a>>,
    ) -> Done<Self> {
        let operation = &run.plan.operations[number];
        let input = &operation.inputs[side as usize];
        let streams = input.branches.iter().map(|branch| match branch.upstream {
            Upstream::Operation(source) if run.finished_shuffle(number).is_none() => {
                start(source).map(Some)
            }
            _ => Ok(None),
        });
        let (streams, roles) = (streams.collect::<Done<_>>()?, Roles::of(operation, side));
        Ok(Self { run, number, operation, input, roles, is_loaded: false, streams })
    }

    pub fn task_id(&self, role: Role, number: usize) -> TaskId {
        TaskId { operation: self.number, role, number }
    }

    /// Has `task` read a block, and visits the records that get through.
    pub fn read(
        &self,
        attempt: &Attempt,
        task: &Task,
        block: usize,
        mut visit: impl FnMut(Parcel) -> Done,
    ) -> Done {
        let (position, own) = self.input.locate_branch(block);
        let branch = &self.input.branches[position];
        task.log().flow = vec![0; branch.transforms.len() + 1];
        let mut take = |batch: Batch| {
            let (side, size) =
                (self.roles.side, if task.is_traced { 1 } else { batch.rows.max(1) });
            for start in (0..batch.rows).step_by(size) {
                let id = ItemId::Input { side, block, index: task.handled.get() as usize };
                task.handle(size)?;
                task.note(|| Event::Read(id));
                let ids = if task.is_traced { vec![id] } else { Vec::new() };
                let parcel =
                    self.transform(task, branch, Parcel { batch: batch.slice(start, size), ids })?;
                if parcel.batch.rows > 0 {
                    visit(parcel)?;
                }
            }
            Ok(())
        };
        match (&branch.upstream, &self.streams[position]) {
            (Upstream::Table { table, columns, .. }, _) => {
                let blame = |error| Subject::Table(*table).blame(error);
                let first = branch.transforms.first().map(|transform| &transform.action);
                let scan = if let Some(Action::Filter(_)) = first {
                    Table::scan_packed
                } else {
                    Table::scan
                };
                let mut batches =
                    scan(&self.run.plan.tables[*table], own, columns).map_err(blame)?;
                batches.try_for_each(|batch| take(batch.map_err(blame)?))
            }
            (_, stream) => stream.iter().try_for_each(|stream| stream(attempt, own, &mut take)),
        }
    }

    fn transform(&self, task: &Task, branch: &Branch, mut parcel: Parcel) -> Done<Parcel> {
        task.log().flow[0] += parcel.batch.rows as u64;
        for (nth, transform) in branch.transforms.iter().enumerate() {
            parcel.batch = transform.apply(&parcel.batch)?;
            task.log().flow[nth + 1] += parcel.batch.rows as u64;
            // A traced parcel starts out as one record.
            match (&transform.action, parcel.ids.first().copied()) {
                (Action::Words(_), Some(line)) => {
                    parcel.ids = self.words(task, &transform.fields, &parcel.batch, line)?
                }
                (_, Some(id)) if parcel.batch.rows == 0 => {
                    task.note(|| Event::Drop(id, DropReason::Where(nth)))
                }
                _ => {}
            }
            if parcel.batch.rows == 0 {
                break;
            }
        }
        Ok(parcel)
    }

    /// Names the words of one line.
    fn words(
        &self,
        task: &Task,
        fields: &[plan::Field],
        words: &Batch,
        line: ItemId,
    ) -> Done<Vec<ItemId>> {
        self.run.trace_rows(words.rows)?;
        let name = |mut cells: Vec<Datum>| {
            let (id, word) = (task.next_item(), cells.pop().unwrap_or_default());
            cells.retain(|cell| !cell.value.is_null());
            let key = Some(KeyLabel(vec![word.value]));
            task.note(|| {
                Event::Make(id, Item { key, cells, stored: Vec::new(), sources: vec![line] })
            });
            id
        };
        Ok(describe::rows(fields, words).into_iter().map(name).collect())
    }

    /// All the records of a block that get through.
    pub fn block(&self, attempt: &Attempt, task: &Task, block: usize) -> Done<Vec<Parcel>> {
        let mut parts = Vec::new();
        self.read(attempt, task, block, |parcel| {
            parts.push(parcel);
            Ok(())
        })?;
        Ok(parts)
    }

    /// Those of a block of a join's held input, which a task of their own reads.
    pub fn load(&self, attempt: &Attempt, block: usize) -> Done<Vec<Parcel>> {
        attempt.task(self.task_id(Role::Loader, block), |task| self.block(attempt, task, block))
    }

    /// The whole of a join's held input. It cannot be read again: the tables and shuffles that it
    /// was made from are let go.
    pub fn load_all(&mut self) -> Done<Records> {
        let blocks =
            self.run.tasks(self.input.blocks(), |attempt, block| self.load(attempt, block))?;
        (self.streams, self.is_loaded) = (Vec::new(), true);
        Ok(self.roles.gathered(blocks.into_iter().flatten().collect()))
    }

    /// Looks at the records of a block, and leaves no trace.
    pub fn peek(&self, block: usize, mut visit: impl FnMut(Parcel) -> Done) -> Done {
        self.run.rehearse(|attempt| {
            attempt.task(self.task_id(Role::Loader, block), |task| {
                self.read(attempt, task, block, &mut visit)
            })
        })
    }

    /// Looks at every record, on one thread.
    pub fn peek_all(&self, mut visit: impl FnMut(&Records) -> Done) -> Done {
        (0..self.input.blocks())
            .try_for_each(|block| self.peek(block, |parcel| visit(&self.roles.records(parcel))))
    }

    /// A sample of the keys: the planner's, if it drew one. It is reported with the operation.
    pub fn sample(&self) -> Done<KeySample> {
        let (plan, join) = (self.run.plan, self.operation.join());
        let mut earlier = join.and_then(|join| join.sample()).cloned();
        self.run.report(self.number, |outcome| earlier = earlier.take().or(outcome.sample.clone()));
        let join = join.map(|join| (join.kind, &join.nulls_match[..]));
        let draw = || {
            plan::draw(self.input, join, &plan.tables, &plan.settings).from(|block, visit| {
                self.peek(block, |parcel| visit(&parcel.batch).continue_value().ok_or(Stop::Enough))
            })
        };
        let sample = earlier.map_or_else(draw, Ok)?;
        self.run.report(self.number, |outcome| outcome.sample = Some(sample.clone()));
        Ok(sample)
    }
}
