//! The shuffle: how records get from mappers to reducers.
//!
//! A mapper addresses each record of its block, and puts them in order of their reducers. Where
//! the job needs order, it sorts each reducer's share too, and the reducer merges the shares that
//! it fetches. Hadoop keeps a mapper's output on its disk; here it stays in memory.

pub(super) mod exchange;
pub(super) mod inbox;
pub(super) mod merge;
pub(super) mod order;
pub(super) mod outbox;
pub(super) mod reducers;
pub(super) mod spill;
