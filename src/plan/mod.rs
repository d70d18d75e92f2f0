//! From a query to the stages that run it.
//!
//! | Where | What |
//! |---|---|
//! | `tree`, `expr` | A query as operators and expressions |
//! | `sql`, `short_form` | The two ways to write one |
//! | `rules` | From the tree as written to one that is cheap to run |
//! | `stages`, `operation` | From that tree to operations, which tasks run |
//! | `repeats` | The parts of a tree that need run only once |
//! | `choice`, `sample` | Each join's strategy |
//! | `adaptive` | Changing a plan once a shuffle's sizes are known |

mod adaptation;
mod adaptive;
mod choice;
mod expr;
mod fault;
mod flow;
mod function;
mod identifier;
mod job;
mod operation;
mod output_layout;
mod repeats;
pub mod rules;
mod sample;
mod settings;
mod short_form;
mod spell;
pub mod sql;
mod stack;
mod stages;
mod strategy;
mod transform;
mod tree;
mod walk;

pub use adaptation::{Adaptation, Read, Skewed, Unsplit};
pub use adaptive::{MapperOutput, median};
pub use choice::Overflow;
pub(crate) use choice::draw;
pub use expr::{ColumnId, Expr};
pub use fault::{Fault, Subject};
pub use function::{Arithmetic, Comparison, Function, Parameter, Scalar};
pub use identifier::identifier;
pub use job::Job;
pub use operation::*;
pub use sample::KeySample;
pub use settings::{Adaptive, Failure, Mishap, PartitionerKind, Routing, Settings};
pub use short_form::{GroupKey, Pause, Selected, ShortGrouping, ShortJoin, aggregate_name};
pub(crate) use stack::{give_workers_large_stacks, on_large_stack};
pub use strategy::{Family, Intake, Routes, Strategy};
pub use transform::{Action, Transform, project};
pub use tree::*;
