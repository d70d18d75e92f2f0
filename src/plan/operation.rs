//! A plan, cut into stages: what the engine runs and the figures draw.
//!
//! Each join, grouping or sort of the tree becomes an *operation*. The filters and projections
//! between two of them are done on the way into the later one, by whichever task has the rows.
//!
//! ```text
//! events ─ filter ─┐ shuffle                     shuffle
//!                  ├────────▶ Join ─ (combine) ─────────▶ Aggregate
//! users ───────────┘
//! └─────────────── stage 0 ───────────────────┘└────── stage 1 ────┘
//! ```
//!
//! A *stage* is the operations that one set of tasks does, with the scans that feed them. Here,
//! columns are positions in a batch.

use super::adaptation::Adaptation;
use super::expr::Expr;
use super::sample::KeySample;
use super::settings::Settings;
use super::strategy::{Family, Strategy};
use super::transform::Transform;
use super::tree::{
    AggregateFunction, Aggregation, Clause, Field, JoinKind, Phase, Sessions, Side, Sort,
};
use crate::table::{Form, Layout, Table, Type};

/// The operations of a query, each after those that it reads. The last writes the output.
#[derive(Clone, Debug)]
pub struct Plan {
    /// What is done.
    pub operations: Vec<Operation>,
    /// The tables that they read.
    pub tables: Vec<Table>,
    /// How they are run.
    pub settings: Settings,
}

/// One join, grouping or sort, as a set of tasks.
#[derive(Clone, Debug)]
pub struct Operation {
    /// What it does.
    pub work: Work,
    /// What it reads: a left and a right input for a join, and otherwise one.
    pub inputs: Vec<Input>,
    /// Its output, computed from the columns that `work` makes. A join makes the left input's,
    /// the right's, and its mark. Partial results go out as they are, and have no such list.
    pub select: Vec<Expr>,
    /// What those columns are.
    pub fields: Vec<Field>,
    /// What a grouping computes for each group.
    pub measures: Vec<Measure>,
    /// How many tasks write its output.
    pub tasks: usize,
    /// What adaptive execution made of its shuffle. `tasks` is then the number after that.
    pub adaptation: Option<Adaptation>,
    /// How its output is partitioned and sorted. Range bounds are not known until it runs.
    pub layout: Layout,
    /// How many rows the planner expects of it.
    pub estimate: f64,
    /// Whether its rows are read more than once. It is then materialized.
    pub is_shared: bool,
    /// Whether it writes files for the next operation to read, and does not hand its rows on.
    pub is_materialized: bool,
    /// Its stage, from 0.
    pub stage: usize,
    /// The parts of the query that ask for it.
    pub clauses: Vec<Clause>,
}

/// What an operation does.
#[derive(Clone, Debug)]
pub enum Work {
    /// A join.
    Join(Box<Pairing>),
    /// A GROUP BY, or half of one. Its aggregates are the operation's measures.
    Aggregate(Aggregation),
    /// Sessionization.
    Sessionize(Sessions),
    /// ORDER BY or LIMIT.
    Sort(Sort),
    /// Nothing: it is there to write the rows of a scan, a filter or a union.
    Pass,
}

/// An aggregate, with all that is needed to keep a running total of it.
#[derive(Clone, Debug)]
pub struct Measure {
    /// The name of the column that it makes.
    pub name: String,
    /// What it computes.
    pub function: AggregateFunction,
    /// Whether equal values count once.
    pub distinct: bool,
    /// Its arguments' positions in the records, unless those are partial results already.
    pub arguments: Vec<usize>,
    /// Their types.
    pub types: Vec<Type>,
}

/// A join, and how it is to be done.
#[derive(Clone, Debug)]
pub struct Pairing {
    /// Which rows come out.
    pub kind: JoinKind,
    /// For each column of the key, whether NULL matches NULL.
    pub nulls_match: Vec<bool>,
    /// What must be true of a pair besides, over the left input's columns and then the right's.
    pub condition: Option<Expr>,
    /// The algorithm. Never [`Strategy::Auto`].
    pub strategy: Strategy,
    /// Why it is that one.
    pub decision: Decision,
}

/// How a join came by its strategy.
#[derive(Clone, Debug)]
pub enum Decision {
    /// The `strategy` key named it.
    Named,
    /// A hint in the query did.
    Hinted,
    /// It was named, cannot do this join, and does not run.
    Refused(Refusal),
    /// It was named and cannot do this join, but `force` runs it anyway.
    Forced(Refusal),
    /// The planner chose it.
    Chosen(Choice),
}

/// Why the planner chose as it did.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The strategies that were asked for and cannot do this join.
    pub declined: Vec<(Strategy, Refusal)>,
    /// The memory that it planned for.
    pub memory_records: u64,
    /// Whether that figure is the planner's own assumption.
    pub memory_assumed: bool,
    /// Every join that it considered, in its order of preference. The first that fits is chosen.
    pub candidates: Vec<Candidate>,
    /// Its sample of the left input's keys, if it drew one.
    pub sample: Option<KeySample>,
}

/// The planner's view of one strategy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The strategy.
    pub strategy: Strategy,
    /// The most right records that one of its tasks would hold, or why it is ruled out.
    pub verdict: Result<u64, Refusal>,
}

/// Something that a strategy assumes, and that is not so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The kind of join keeps this side's unmatched records, and the strategy cannot.
    KeepsUnmatched(Side),
    /// The join has no equality to make a key of.
    NoEquality,
    /// This input is not partitioned.
    NotPartitioned(Side),
    /// It is partitioned, but not by the join key, or not as that type.
    PartitionKey(Side),
    /// Different functions partitioned the two.
    Partitioner,
    /// Their partition counts do not fit together.
    PartitionCount,
    /// This input is not sorted by the join key.
    NotSorted(Side),
    /// The right records do not fit in a task's memory.
    Memory {
        /// The most that a task would hold.
        needed: u64,
        /// How many it may.
        allowed: u64,
    },
    /// No key is known to be hot, so the planner sees nothing to gain from the skew join.
    NoHotKeys,
}

/// The records on their way into an operation.
#[derive(Clone, Debug)]
pub struct Input {
    /// Where they come from: one place, or several after a UNION ALL.
    pub branches: Vec<Branch>,
    /// Their columns when they arrive.
    pub fields: Vec<Field>,
    /// Those that they are joined, grouped or sorted by.
    pub key: Vec<usize>,
    /// Those that order the records of one key.
    pub order: Vec<usize>,
    /// How they are partitioned and sorted when they arrive.
    pub layout: Layout,
    /// How many the planner expects.
    pub estimate: f64,
    /// How they get to the operation's tasks.
    pub transfer: Transfer,
}

/// How records get to an operation's tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// They are there already: each block is one task's.
    InPlace,
    /// Mappers send each to a reducer.
    Shuffle,
    /// Every task gets a copy of all of them.
    Broadcast,
    /// They stay in a database, which the tasks query.
    Lookup,
}

/// One source of an input's records, and what is done to them on the way.
#[derive(Clone, Debug)]
pub struct Branch {
    /// Where they come from.
    pub upstream: Upstream,
    /// Their columns there.
    pub fields: Vec<Field>,
    /// How many blocks or tasks they are in.
    pub blocks: usize,
    /// What is done to them, in turn.
    pub transforms: Vec<Transform>,
}

/// A source of records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Upstream {
    /// A scan.
    Table {
        /// A position in [`Plan::tables`].
        table: usize,
        /// The columns read.
        columns: Vec<(usize, Form)>,
        /// Where the query names it.
        clauses: Vec<Clause>,
    },
    /// An earlier operation, by position. Each of its tasks makes one block.
    Operation(usize),
}

impl Plan {
    /// The operation that writes the output.
    pub fn last(&self) -> &Operation {
        self.operations.last().expect("a plan has an operation")
    }

    /// How many stages it has.
    pub fn stages(&self) -> usize {
        self.last().stage + 1
    }

    /// Its joins, in order.
    pub fn joins(&self) -> impl Iterator<Item = &Pairing> {
        self.operations.iter().filter_map(Operation::join)
    }

    /// Why it does not run, if it does not.
    pub fn refusal(&self) -> Option<Refusal> {
        self.joins().find_map(|join| match join.decision {
            Decision::Refused(refusal) => Some(refusal),
            _ => None,
        })
    }

    /// The table that an input is read from, if it is read from just one.
    pub fn table_of(&self, input: &Input) -> Option<&Table> {
        input.table().map(|table| &self.tables[table])
    }
}

impl Operation {
    /// Its join, if it is one.
    pub fn join(&self) -> Option<&Pairing> {
        match &self.work {
            Work::Join(join) => Some(join),
            _ => None,
        }
    }

    /// Its GROUP BY, or the groups of its sessions.
    pub fn aggregation(&self) -> Option<&Aggregation> {
        match &self.work {
            Work::Aggregate(aggregation) => Some(aggregation),
            Work::Sessionize(sessions) => Some(&sessions.aggregation),
            _ => None,
        }
    }

    /// Which half of a two-stage GROUP BY it is, if either.
    pub fn phase(&self) -> Phase {
        self.aggregation().map_or(Phase::Whole, |aggregation| aggregation.phase)
    }

    /// The strategy of a join or a grouping.
    pub fn strategy(&self) -> Option<Strategy> {
        match &self.work {
            Work::Join(join) => Some(join.strategy),
            Work::Aggregate(_) if self.phase() == Phase::Whole => Some(Strategy::GroupBy),
            Work::Aggregate(_) => Some(Strategy::TwoStageGroupBy),
            Work::Sessionize(_) => Some(Strategy::Sessionize),
            Work::Sort(_) | Work::Pass => None,
        }
    }

    /// Whether mappers send its records to reducers. If every input is in place, each mapper and
    /// its reducer are one task, and nothing is shuffled.
    pub fn has_reducers(&self) -> bool {
        match &self.work {
            Work::Join(join) => matches!(join.strategy.family(), Family::ReduceSide { .. }),
            work => !matches!(work, Work::Pass),
        }
    }

    /// How many partitions its mappers write, if it has reducers.
    pub fn partitions(&self) -> usize {
        self.adaptation.as_ref().map_or(self.tasks, Adaptation::partitions)
    }

    /// The input that adaptive execution sent to every task, if it made this join a broadcast.
    pub fn broadcast_side(&self) -> Option<Side> {
        self.adaptation.as_ref()?.broadcast.map(|(side, _)| side)
    }

    /// The strategy that ran in the end: [`Operation::strategy`], unless that became a broadcast.
    pub fn final_strategy(&self) -> Option<Strategy> {
        self.broadcast_side().map(|_| Strategy::BroadcastHash).or(self.strategy())
    }

    /// Whether any of its records is shuffled.
    pub fn shuffles(&self) -> bool {
        self.inputs.iter().any(|input| input.transfer == Transfer::Shuffle)
    }

    /// Whether its mappers aggregate their own blocks first.
    pub fn combines(&self, settings: &Settings) -> bool {
        let is_first = matches!(self.work, Work::Aggregate(_)) && self.phase() != Phase::Final;
        settings.combiner && is_first && self.shuffles()
    }

    /// The input and the block of each of its mappers, the left input's first.
    pub fn mappers(&self) -> Vec<(Side, usize)> {
        let inputs = self.inputs.iter().zip(Side::BOTH).take(1 + usize::from(self.has_reducers()));
        inputs
            .flat_map(|(input, side)| (0..input.blocks()).map(move |block| (side, block)))
            .collect()
    }

    /// The blocks of the right input that the mapper of a left block takes in, in a map-side join.
    pub fn right_blocks(&self, block: usize) -> Vec<usize> {
        let (Some(join), [left, right]) = (self.join(), &self.inputs[..]) else { return vec![] };
        join.strategy.family().right_blocks(block, [left.blocks(), right.blocks()])
    }
}

impl Pairing {
    /// The sample that the planner drew, if it drew one.
    pub fn sample(&self) -> Option<&KeySample> {
        match &self.decision {
            Decision::Chosen(choice) => choice.sample.as_ref(),
            _ => None,
        }
    }
}

impl Input {
    /// How many blocks it has, counting through its branches.
    pub fn blocks(&self) -> usize {
        self.branches.iter().map(|branch| branch.blocks).sum()
    }

    /// The position of the branch that has one of its blocks, and the block's number there.
    pub fn locate_branch(&self, mut block: usize) -> (usize, usize) {
        let has_it =
            |branch: &Branch| block.checked_sub(branch.blocks).map(|later| block = later).is_none();
        (self.branches.iter().position(has_it).expect("tasks are made from the blocks"), block)
    }

    /// That branch itself, and the block's number there.
    pub fn locate(&self, block: usize) -> (&Branch, usize) {
        let (branch, own) = self.locate_branch(block);
        (&self.branches[branch], own)
    }

    /// The position of the table that it is read from, if it is read from just one.
    pub fn table(&self) -> Option<usize> {
        match self.branches[..] {
            [Branch { upstream: Upstream::Table { table, .. }, .. }] => Some(table),
            _ => None,
        }
    }

    /// The types of its columns' arrays.
    pub fn types(&self) -> Vec<Type> {
        self.fields.iter().map(Field::carried_as).collect()
    }

    /// The types of its key's columns.
    pub fn key_types(&self) -> Vec<Type> {
        self.key.iter().map(|&column| self.fields[column].carried_as()).collect()
    }

    /// The names of the columns at these positions.
    pub fn names(&self, columns: impl IntoIterator<Item = usize>) -> Vec<&str> {
        columns.into_iter().map(|column| self.fields[column].column.name.as_str()).collect()
    }
}
