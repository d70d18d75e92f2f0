//! What the joins without reducers share: a mapper for each left block, and its right records.

use super::joined::{Held, Joiner};
use crate::engine::emitter::Emitter;
use crate::engine::execution::{Attempt, Sink};
use crate::engine::feed::Feed;
use crate::engine::kernels::wire;
use crate::engine::records::Records;
use crate::engine::task::{Done, Task};
use crate::engine::trace::Role;
use crate::plan::{JoinKind, Side};

/// A join that mappers do alone.
pub struct MapSide<'a> {
    pub feeds: [Feed<'a>; 2],
    joiner: Joiner<'a>,
}

/// The left records of one mapper, which are yet to be read.
pub struct Block<'b> {
    feed: &'b Feed<'b>,
    attempt: &'b Attempt<'b>,
    pub task: &'b Task,
}

/// A right input that every mapper is sent.
pub struct Broadcast {
    pub records: Records,
    bytes: u64,
}

impl Block<'_> {
    pub fn for_each(&self, mut visit: impl FnMut(&Records) -> Done) -> Done {
        let Self { feed, attempt, task } = *self;
        feed.read(attempt, task, task.id.number, |parcel| visit(&feed.roles.records(parcel)))
    }
}

impl Broadcast {
    /// Loads the input, and gives what `prepare` makes of its records.
    pub fn load<T: Send>(
        right: &mut Feed,
        prepare: impl Fn(&Records) -> T + Sync,
    ) -> Done<(Self, T)> {
        let records = right.load_all()?;
        let bytes = || wire::sizes(&records).into_iter().map(u64::from).sum();
        let (prepared, bytes) = rayon::join(|| prepare(&records), bytes);
        Ok((Self { records, bytes }, prepared))
    }

    /// Counts one mapper's copy.
    pub fn send_to(&self, mapper: &Held) -> Done {
        mapper.load()?;
        let mut counters = mapper.task().counters();
        counters.network_records += self.records.len() as u64;
        counters.network_bytes += self.bytes;
        Ok(())
    }
}

impl<'a> MapSide<'a> {
    pub fn new(feeds: [Feed<'a>; 2]) -> Self {
        Self { joiner: Joiner::new(feeds[0].operation), feeds }
    }

    pub fn kind(&self) -> JoinKind {
        self.joiner.pairing.kind
    }

    /// Whether it needs to know more than that a key is there.
    pub fn needs_every_match(&self) -> bool {
        self.kind().makes_pairs() || self.joiner.pairing.condition.is_some()
    }

    /// The records of the right partitions that can match a left one.
    pub fn load_partners(&self, attempt: &Attempt, block: usize) -> Done<Records> {
        let (right, mut parts) = (&self.feeds[1], Vec::new());
        for partner in right.operation.right_blocks(block) {
            parts.extend(right.load(attempt, partner)?);
        }
        Ok(right.roles.gathered(parts))
    }

    /// Runs the mapper of one left block, which has these `right` records.
    pub fn mapper(
        &self,
        attempt: &Attempt,
        block: usize,
        sink: Sink,
        right: &Records,
        work: impl FnOnce(Block, &mut Held) -> Done,
    ) -> Done {
        let feed = &self.feeds[0];
        attempt.task(feed.task_id(Role::Mapper, block), |task| {
            task.log().right_records = right.len() as u64;
            let inputs = |side: Side, visit: &mut dyn FnMut(&Records) -> Done| {
                let feed = &self.feeds[side as usize];
                if feed.is_loaded { visit(right) } else { feed.peek_all(visit) }
            };
            let mut emitter = Emitter::new(feed.run, task, sink);
            work(Block { feed, attempt, task }, &mut self.joiner.hold(right, &inputs, &mut emitter))
        })
    }

    /// Which right records the mapper of another block matches, when it joins each batch so.
    pub fn rehearse(
        &self,
        block: usize,
        right: &Records,
        join: impl Fn(&Records, &mut Held) -> Done,
    ) -> Done<Vec<bool>> {
        let mut matched = Vec::new();
        self.feeds[0].run.rehearse(|attempt| {
            self.mapper(attempt, block, &mut |_| Ok(()), right, |left, held| {
                left.for_each(|batch| join(batch, held))?;
                matched = held.matched().to_vec();
                Ok(())
            })
        })?;
        Ok(matched)
    }
}
