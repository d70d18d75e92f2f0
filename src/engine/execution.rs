//! Running tasks side by side, retrying one that fails, and keeping what they did.

use super::report::Outcome;
use super::shuffle::inbox::Inboxes;
use super::task::{Done, Stop, Task};
use super::trace::{Event, Role, TaskId};
use crate::english::counted;
use crate::plan::{Adaptation, Fault, Mishap, Operation, Plan, Subject};
use crate::table::Batch;
use rayon::prelude::*;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Is told how many of a phase's tasks are done, and how many it has.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Is given the rows of one task, a batch at a time.
pub type Sink<'a> = &'a mut dyn FnMut(Batch) -> Done;

/// Rows that are yet to be made: a function that runs one of an operation's last tasks. Whoever
/// reads them calls it from a task of its own, so operations run in one task until a shuffle
/// parts them.
pub type Stream<'a> = Box<dyn Fn(&Attempt, usize, Sink) -> Done + Send + Sync + 'a>;

/// A run with more rows than this is not traced, however small its tables are.
const MOST_TRACED_ROWS: usize = 12_000;

/// A plan in progress.
pub struct Execution<'a> {
    pub plan: &'a Plan,
    pub is_traced: bool,
    progress: Option<Progress<'a>>,
    /// The task that is to fail.
    victim: Option<(TaskId, Mishap)>,
    traced_rows: AtomicUsize,
    so_far: &'a SoFar,
}

/// What a run has done. It outlasts a plan that adaptive execution changes.
#[derive(Default)]
pub struct SoFar {
    /// Every attempt that has ended, and whether it counts.
    ended: Mutex<Vec<(Task, bool)>>,
    /// What each operation found out besides what its tasks did.
    findings: Mutex<BTreeMap<usize, Outcome>>,
    /// The mappers' output of each operation that was changed.
    shuffles: Mutex<BTreeMap<usize, Arc<Inboxes>>>,
    /// The rows of each shared operation, by task.
    shared: Mutex<BTreeMap<usize, Arc<[Vec<Batch>]>>>,
}

/// One try at one thread of work, which may be a task of several operations.
pub struct Attempt<'a> {
    run: &'a Execution<'a>,
    number: usize,
    /// Whether it only looks at rows, and leaves no trace and no count.
    is_rehearsal: bool,
    tasks: RefCell<Vec<Task>>,
}

// ANCHOR: retry
/// Runs a task until an attempt gets to the end. The input is never changed, so a new attempt
/// simply starts again; all that the dead one emitted or wrote goes with it.
fn run_with_retry<T>(run: &Execution, work: impl Fn(&Attempt) -> Done<T>) -> Done<T> {
    let mut attempt = Attempt::first(run);
    loop {
        match work(&attempt) {
            Ok(result) => return Ok(attempt.commit(result)),
            Err(Stop::Crash(cause)) => attempt = attempt.discard(*cause),
            Err(fault) => return Err(fault),
        }
    }
}
// ANCHOR_END: retry

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Execution<'a> {
    pub fn new(
        plan: &'a Plan,
        so_far: &'a SoFar,
        is_traced: bool,
        progress: Option<Progress<'a>>,
    ) -> Result<Self, Fault> {
        Ok(Self {
            plan,
            is_traced,
            progress,
            victim: victim(plan)?,
            traced_rows: AtomicUsize::new(0),
            so_far,
        })
    }

    /// Keeps what an operation's mappers wrote, and stops the run so that its plan can be changed.
    pub fn pause(&self, operation: usize, adaptation: Adaptation, inboxes: Arc<Inboxes>) -> Stop {
        locked(&self.so_far.shuffles).insert(operation, inboxes);
        Stop::Adapt(operation, Box::new(adaptation))
    }

    /// What an operation's mappers wrote before the plan was changed.
    pub fn finished_shuffle(&self, operation: usize) -> Option<Arc<Inboxes>> {
        locked(&self.so_far.shuffles).get(&operation).cloned()
    }

    /// The rows that each task of a shared operation made. It is started the first time.
    pub fn shared_rows(
        &self,
        operation: usize,
        start: impl FnOnce() -> Done<Stream<'a>>,
    ) -> Done<Arc<[Vec<Batch>]>> {
        if let Some(rows) = locked(&self.so_far.shared).get(&operation) {
            return Ok(Arc::clone(rows));
        }
        let stream = start()?;
        let rows = self.tasks(self.plan.operations[operation].tasks, |attempt, task| {
            let mut rows = Vec::new();
            stream(attempt, task, &mut |batch| {
                rows.push(batch);
                Ok(())
            })?;
            Ok(rows)
        })?;
        Ok(Arc::clone(locked(&self.so_far.shared).entry(operation).or_insert(rows.into())))
    }

    /// Runs one phase in parallel. If tasks fail, the error is the first one's.
    pub fn tasks<T: Send>(
        &self,
        count: usize,
        work: impl Fn(&Attempt, usize) -> Done<T> + Sync,
    ) -> Done<Vec<T>> {
        let (first_failed, finished) = (AtomicUsize::new(usize::MAX), AtomicU64::new(0));
        let run_unless_too_late = |number: usize| {
            let result = (number < first_failed.load(Relaxed))
                .then(|| run_with_retry(self, |attempt| work(attempt, number)))?;
            if result.is_err() {
                first_failed.fetch_min(number, Relaxed);
            }
            if let Some(progress) = self.progress {
                progress(finished.fetch_add(1, Relaxed) + 1, count as u64);
            }
            Some(result)
        };
        let tasks = (0..count).into_par_iter().with_max_len(1);
        tasks.filter_map(run_unless_too_late).collect::<Vec<_>>().into_iter().collect()
    }

    /// Makes rows only to look at them, as Spark does to draw a sample.
    pub fn rehearse(&self, work: impl FnOnce(&Attempt) -> Done) -> Done {
        match work(&Attempt { is_rehearsal: true, ..Attempt::first(self) }) {
            Err(Stop::Enough) => Ok(()),
            result => result,
        }
    }

    /// Adds to what is reported of an operation.
    pub fn report(&self, operation: usize, add: impl FnOnce(&mut Outcome)) {
        add(locked(&self.so_far.findings).entry(operation).or_default());
    }

    /// Allows for more traced rows, unless the trace would grow too large.
    pub fn trace_rows(&self, rows: usize) -> Done {
        let is_full = self.traced_rows.fetch_add(rows, Relaxed) + rows > MOST_TRACED_ROWS;
        if is_full { Err(Stop::Untraceable) } else { Ok(()) }
    }

    /// How many reducers fetch a mapper's first output before it is lost, if it is to be.
    pub fn loss_of(&self, mapper: &Task) -> Option<usize> {
        match self.victim? {
            (id, Mishap::MapOutput { fetched_by, .. })
                if id == mapper.id && mapper.attempt == 0 =>
            {
                Some(fetched_by)
            }
            _ => None,
        }
    }

    /// The findings, and every attempt in task order, whatever order the threads ran them in.
    pub fn finish(&self) -> (Vec<Outcome>, Vec<(Task, bool)>) {
        let mut ended = std::mem::take(&mut *locked(&self.so_far.ended));
        ended.sort_by_key(|(task, counts)| (task.id, *counts, task.attempt));
        // Mappers that share a partition each load it, and a changed plan loads tables again.
        ended.dedup_by_key(|(task, counts)| (task.id, *counts));
        let mut findings = locked(&self.so_far.findings);
        let of_operation = |number| findings.remove(&number).unwrap_or_default();
        ((0..self.plan.operations.len()).map(of_operation).collect(), ended)
    }
}

impl<'a> Attempt<'a> {
    fn first(run: &'a Execution<'a>) -> Self {
        Self { run, number: 0, is_rehearsal: false, tasks: RefCell::default() }
    }

    /// Does one operation's share of the attempt.
    pub fn task<T>(&self, id: TaskId, work: impl FnOnce(&Task) -> Done<T>) -> Done<T> {
        let fuse = self.run.victim.and_then(|(victim, mishap)| match mishap {
            _ if victim != id || self.number > 0 || self.is_rehearsal => None,
            Mishap::Mapper { after, .. } | Mishap::Reducer { after, .. } => Some(after),
            Mishap::MapOutput { .. } => None,
        });
        let task = Task::new(id, self.number, self.run.is_traced && !self.is_rehearsal, fuse);
        let result = match work(&task) {
            // An attempt with fewer records than its fuse still dies, just before it would finish.
            Ok(_) if fuse.is_some() => Err(Stop::Crash(Box::new(Event::Fail))),
            result => result,
        };
        task.counters().peak_held = task.peak_held.get() as u64;
        self.tasks.borrow_mut().push(task);
        result
    }

    fn commit<T>(self, result: T) -> T {
        locked(&self.run.so_far.ended)
            .extend(self.tasks.take().into_iter().map(|task| (task, true)));
        result
    }

    /// Throws the attempt's work away, and gives the next attempt.
    fn discard(self, cause: Event) -> Self {
        for task in self.tasks.take() {
            task.note(|| cause.clone());
            let mut log = task.log();
            (log.counters, log.flow, log.sent, log.keys) = Default::default();
            if self.run.victim.is_some_and(|(victim, _)| victim == task.id) {
                log.counters.failed_attempts = 1;
                log.counters.records_redone = task.handled.get().min(task.fuse.unwrap_or(u64::MAX));
            }
            drop(log);
            locked(&self.run.so_far.ended).push((task, false));
        }
        Self { number: self.number + 1, ..self }
    }
}

/// The task that `fail` names: one of the first operation of its stage that has such tasks.
fn victim(plan: &Plan) -> Result<Option<(TaskId, Mishap)>, Fault> {
    let Some(failure) = plan.settings.fail.filter(|_| plan.refusal().is_none()) else {
        return Ok(None);
    };
    let missing = |noun: &str, number: usize, count: usize| {
        let help = format!(
            "there {} {}, numbered from 0",
            if count == 1 { "is" } else { "are" },
            counted(count as u64, noun)
        );
        Subject::Setting("fail").fault(format!("there is no {noun} {number}")).with_help(help)
    };
    if failure.stage >= plan.stages() {
        return Err(missing("stage", failure.stage, plan.stages()));
    }
    let needs_shuffle = !matches!(failure.mishap, Mishap::Mapper { .. });
    let suits = |of: &Operation| of.stage == failure.stage && (of.shuffles() || !needs_shuffle);
    let Some(operation) = plan.operations.iter().position(suits) else {
        let whole = if plan.stages() == 1 { "job" } else { "stage" };
        return Err(
            Subject::Setting("fail").fault(format!("this {whole} has no shuffle and no reducers"))
        );
    };
    let of = &plan.operations[operation];
    let (role, noun, number, count) = match failure.mishap {
        Mishap::Reducer { reducer, .. } => (Role::Reducer, "reducer", reducer, of.tasks),
        Mishap::MapOutput { fetched_by, .. } if fetched_by >= of.partitions() => {
            // Once every reducer has the output, its loss makes no mapper run again.
            let cause = format!(
                "`fetched_by` is {fetched_by}, and must be from 0 to {}",
                of.partitions() - 1
            );
            return Err(Subject::Setting("fail").fault(cause));
        }
        Mishap::Mapper { mapper, .. } | Mishap::MapOutput { mapper, .. } => {
            (Role::Mapper, "mapper", mapper, of.mappers().len())
        }
    };
    // Until its mappers have run, an adaptive stage may yet get more reducers.
    let may_grow =
        role == Role::Reducer && plan.settings.adaptive.is_some() && of.adaptation.is_none();
    if number >= count && !may_grow {
        return Err(missing(noun, number, count));
    }
    Ok(Some((TaskId { operation, role, number }, failure.mishap)))
}
