//! A query as a tree of operators. It says what to compute, and nothing of tasks or shuffles.
//!
//! ```text
//! SELECT url, count(*)              Aggregate by url
//! FROM events                       └─ Join on user_id
//! JOIN users USING (user_id)           ├─ Scan events
//! WHERE dob < 1990                     └─ Filter dob < 1990
//! GROUP BY url                            └─ Scan users
//! ```

use super::expr::{ColumnId, Expr};
use super::function::{Comparison, Function};
use super::rules::Samples;
use super::strategy::Strategy;
use crate::table::{Column, Form, Table, Type, Value};
use std::ops::Range;

/// The bytes of a query's text that something was written in.
pub type Clause = Range<usize>;

/// A tree of operators, and all that its nodes refer to.
#[derive(Clone, Debug)]
pub struct Query {
    /// The last operator.
    pub root: Node,
    /// The tables that scans read.
    pub tables: Vec<Table>,
    /// What the planner has seen of them.
    pub samples: Samples,
    /// Every column that any node makes, by [`ColumnId`].
    pub fields: Vec<Field>,
    /// The result: a name for each of the root's columns that it has.
    pub output: Vec<(String, ColumnId)>,
    /// What its expressions call. Empty for the short form, and once the rules have run.
    pub subqueries: Vec<Subquery>,
}

/// A query inside an expression. It is a function of the values that it takes from the outer row.
#[derive(Clone, Debug)]
pub struct Subquery {
    /// What the expression wants to know.
    pub question: Question,
    /// The columns that stand for the outer row's values. No node makes them.
    pub parameters: Vec<ColumnId>,
    /// Its last operator.
    pub root: Node,
    /// The root's columns that it selects.
    pub columns: Vec<ColumnId>,
    /// The strategy that a hint names for the join that it becomes.
    pub hint: Option<Strategy>,
    /// Where it is written, with its `IN` or `EXISTS`.
    pub clause: Clause,
}

/// What an expression asks of a [`Subquery`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Whether it has a row.
    Exists,
    /// The value in its only row, or NULL if it has none.
    Value,
    /// Whether this is true of some values and any of its rows. `IN` is `= ANY`.
    Any(Comparison),
}

/// A column that a node makes.
#[derive(Clone, Debug)]
pub struct Field {
    /// What it would be in a table. If it has a notation, its values are text as typed.
    pub column: Column,
    /// The name or alias of the table that it is read from.
    pub qualifier: Option<String>,
}

impl Field {
    /// The type of the arrays that carry it.
    pub fn carried_as(&self) -> Type {
        if self.column.notation.is_some() { Type::Text } else { self.column.kind }
    }
}

/// An operator and what it reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// What it does.
    pub operator: Operator,
    /// None for a scan, two for a join, any number for a union, and otherwise one.
    pub inputs: Vec<Node>,
    /// The parts of the query's text that ask for it.
    pub clauses: Vec<Clause>,
}

/// What a node does with the rows of its inputs.
#[derive(Clone, Debug, PartialEq)]
pub enum Operator {
    /// Reads a table. A query without FROM reads a table of one record and no columns.
    Scan {
        /// Its position in [`Query::tables`].
        table: usize,
        /// What to read: a position in the table, in which form, and as which column.
        columns: Vec<(usize, Form, ColumnId)>,
    },
    /// Keeps the rows for which this is true. NULL is not true.
    Filter(Expr),
    /// Makes just these columns from each row. One that passes through keeps its id.
    Project(Vec<(ColumnId, Expr)>),
    /// Repeats each row for every word of the column `line`, with the word added as `word`.
    /// Words end at ASCII white space, as in Hadoop's WordCount.
    Words {
        /// A text column of the input.
        line: ColumnId,
        /// The new column.
        word: ColumnId,
    },
    /// Pairs the rows of two inputs.
    Join(Join),
    /// Makes one row of each group of rows.
    Aggregate(Aggregation),
    /// Makes one row of each run of a group's rows that has no long pause.
    Sessionize(Sessions),
    /// Puts rows in order, and perhaps keeps only some.
    Sort(Sort),
    /// The rows of every input. Each column is given with its counterpart in each input, and
    /// those have its type.
    Union(Vec<(ColumnId, Vec<ColumnId>)>),
}

/// Which input of a join. An operator's only input counts as the left one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// The large input, which is streamed.
    #[default]
    Left,
    /// The small input, which is held.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

/// Two rows match if their keys are equal and the condition is true of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Join {
    /// Which rows come out.
    pub kind: JoinKind,
    /// Empty for a join without an equality.
    pub keys: Vec<JoinKey>,
    /// What else must be true of a pair. It may read the columns of both inputs.
    pub condition: Option<Expr>,
    /// The column that a [`JoinKind::Mark`] join adds.
    pub mark: Option<ColumnId>,
    /// The strategy that a hint names.
    pub hint: Option<Strategy>,
    /// Columns of the left input that order one key's rows, if the strategy sorts.
    pub order_by: Vec<ColumnId>,
}

/// An equality between the two inputs of a join. Both sides have one type.
#[derive(Clone, Debug, PartialEq)]
pub struct JoinKey {
    /// Reads only the left input.
    pub left: Expr,
    /// Reads only the right input.
    pub right: Expr,
    /// Whether NULL matches NULL, as with `IS NOT DISTINCT FROM`.
    pub nulls_match: bool,
}

/// SQL's kinds of join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JoinKind {
    /// Every matching pair.
    #[default]
    Inner,
    /// The pairs, and each left row without a match.
    Left,
    /// The pairs, and each right row without a match.
    Right,
    /// The pairs, and each row of either side without a match.
    Full,
    /// Each left row that has a match, once.
    Semi,
    /// Each left row that has no match.
    Anti,
    /// Every left row, once, with a column that says whether it has a match. Never NULL.
    Mark,
}

impl JoinKind {
    /// The kinds that an author can name.
    pub const NAMED: [Self; 6] =
        [Self::Inner, Self::Left, Self::Right, Self::Full, Self::Semi, Self::Anti];

    /// The name that authors type and readers see.
    pub fn name(self) -> &'static str {
        ["inner", "left", "right", "full", "semi", "anti", "mark"][self as usize]
    }

    /// Whether a row of `side` comes out when it matches nothing.
    pub fn keeps_unmatched(self, side: Side) -> bool {
        match side {
            Side::Left => matches!(self, Self::Left | Self::Full | Self::Anti | Self::Mark),
            Side::Right => matches!(self, Self::Right | Self::Full),
        }
    }

    /// Whether its rows have the columns of both sides. The others only ask if there is a match.
    pub fn makes_pairs(self) -> bool {
        !matches!(self, Self::Semi | Self::Anti | Self::Mark)
    }
}

/// A GROUP BY. Without keys it makes one row, even of no rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aggregation {
    /// The input's columns that make a group. They come out under the same ids.
    pub keys: Vec<ColumnId>,
    /// What to compute for each group.
    pub aggregates: Vec<Aggregate>,
    /// How much of the work is this node's.
    pub phase: Phase,
}

/// The part of a GROUP BY that one node does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// All of it.
    #[default]
    Whole,
    /// Makes partial results of even shares of the rows, whatever their keys.
    Partial,
    /// Merges the partial results of the node below, which has the same aggregates.
    Final,
}

/// A value computed over a group. It skips the rows whose first argument is missing.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    /// The column that it makes.
    pub column: ColumnId,
    /// What it computes.
    pub function: AggregateFunction,
    /// Columns of the input: none for `count(*)`, and usually one. Where a function picks values,
    /// a second argument is what to give for a value that it picks: the same value as typed.
    pub arguments: Vec<ColumnId>,
    /// Whether equal values count once.
    pub distinct: bool,
}

/// What an [`Aggregate`] computes. Of no values, all but `Count` are NULL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateFunction {
    /// How many there are.
    Count,
    /// Their sum, which is exact unless they are floats. That of integers is a decimal, as it may
    /// need more than 64 bits.
    Sum,
    /// Their mean, as a float.
    Avg,
    /// Their mean, rounded half away from zero to six more decimals than their sum needs.
    RoundedAvg,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// The k greatest, greatest first, as text separated by `;`.
    Top(usize),
    /// The k most frequent, as text separated by `;`. Ties go in text order.
    MostCommon(usize),
}

impl AggregateFunction {
    /// The name that authors type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Sum => "sum",
            Self::Avg | Self::RoundedAvg => "avg",
            Self::Min => "min",
            Self::Max => "max",
            Self::Top(_) => "top",
            Self::MostCommon(_) => "most_common",
        }
    }

    /// The type of its result, given that of its last argument.
    pub fn result(self, argument: Type) -> Type {
        let scale = if let Type::Decimal(scale) = argument { scale } else { 0 };
        match self {
            Self::Count => Type::Integer,
            Self::Min | Self::Max => argument,
            Self::Top(_) | Self::MostCommon(_) => Type::Text,
            Self::Sum if argument != Type::Float => Type::Decimal(scale),
            Self::RoundedAvg if argument != Type::Float && scale <= 18 => Type::Decimal(scale + 6),
            Self::Sum | Self::Avg | Self::RoundedAvg => Type::Float,
        }
    }
}

/// Sessionization.
#[derive(Clone, Debug, PartialEq)]
pub struct Sessions {
    /// What makes a group, and what to compute for each of its sessions.
    pub aggregation: Aggregation,
    /// The input's column that says when each row happened.
    pub time: ColumnId,
    /// The longest pause within a session: in seconds, or in the unit of a column of numbers.
    pub gap: Value,
    /// The input's column that a session's start and end are copied from: the time, as typed.
    pub shown_time: ColumnId,
    /// The columns that they become.
    pub ends: [ColumnId; 2],
}

/// ORDER BY, LIMIT and OFFSET.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sort {
    /// Empty for a LIMIT alone.
    pub by: Vec<SortKey>,
    /// How many rows to pass over first.
    pub offset: u64,
    /// The most rows to keep.
    pub limit: Option<u64>,
}

/// One column of an ORDER BY.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    /// A column of the input.
    pub column: ColumnId,
    /// Whether the greatest comes first.
    pub descending: bool,
    /// Whether missing values come after all others.
    pub nulls_last: bool,
}

impl Node {
    /// A node that no clause asks for.
    pub fn new(operator: Operator, inputs: impl IntoIterator<Item = Self>) -> Self {
        Self { operator, inputs: inputs.into_iter().collect(), clauses: Vec::new() }
    }

    /// Whether it is an inner join without an equality. One in a query of its own makes copies on
    /// purpose, as salting does, so the projection above it stays and keeps it from being reordered.
    pub fn makes_copies(&self) -> bool {
        let is_equality = |test: Expr| {
            matches!(test, Expr::Call(Function::Compare(Comparison::Equal | Comparison::Same), ..))
        };
        let Operator::Join(join) = &self.operator else { return false };
        let mut tests = join.condition.iter().cloned().flat_map(Expr::conjuncts);
        join.kind == JoinKind::Inner && join.keys.is_empty() && !tests.any(is_equality)
    }

    /// The columns of its rows.
    pub fn columns(&self) -> Vec<ColumnId> {
        let input = |nth: usize| self.inputs[nth].columns();
        match &self.operator {
            Operator::Scan { columns, .. } => columns.iter().map(|column| column.2).collect(),
            Operator::Filter(_) | Operator::Sort(_) => input(0),
            Operator::Project(columns) => columns.iter().map(|column| column.0).collect(),
            Operator::Words { word, .. } => [input(0), vec![*word]].concat(),
            Operator::Join(join) if join.kind.makes_pairs() => [input(0), input(1)].concat(),
            Operator::Join(join) => input(0).into_iter().chain(join.mark).collect(),
            Operator::Aggregate(aggregation) => aggregation.columns(),
            Operator::Sessionize(sessions) => {
                [sessions.aggregation.columns(), sessions.ends.to_vec()].concat()
            }
            Operator::Union(columns) => columns.iter().map(|column| column.0).collect(),
        }
    }
}

impl Aggregation {
    fn columns(&self) -> Vec<ColumnId> {
        let computed = self.aggregates.iter().map(|aggregate| aggregate.column);
        self.keys.iter().copied().chain(computed).collect()
    }
}
