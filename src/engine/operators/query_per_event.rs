//! The join that batch jobs avoid: a query to a database for every left record.
//!
//! The database is a hash table over the right input, which no task holds. A round trip is counted,
//! not waited for.

use super::hash_join::build;
use crate::engine::execution::Stream;
use crate::engine::feed::Feed;
use crate::engine::joining::{Joined, MapSide};
use crate::engine::kernels::hash_table::{HashTable, Matches};
use crate::engine::kernels::wire;
use crate::engine::records::{Record, Stretch};
use crate::engine::task::{Done, Task};

// ANCHOR: core
/// For each event of its block, a mapper sends the key and waits for the reply.
fn map(events: Stretch, database: &Connection, out: &mut Joined) -> Done {
    for event in events {
        let reply = database.query(event);
        out.join(event, reply)?;
    }
    Ok(())
}
// ANCHOR_END: core

/// One mapper's line to the database.
struct Connection<'a> {
    table: &'a HashTable,
    /// The size of each of its records.
    sizes: &'a [u32],
    /// The most records in a reply. Semi and anti joins only ask whether there is one.
    most: usize,
    task: &'a Task,
}

impl Connection<'_> {
    /// A missing key is not worth asking about.
    #[inline(always)]
    fn query(&self, event: Record<'_>) -> Matches<'_> {
        let reply = self.table.get(event.key());
        if event.has_key() {
            let sizes =
                reply.clone().take(self.most).map(|row| u64::from(self.sizes[row as usize]));
            let (records, bytes) =
                sizes.fold((0, 0), |(records, bytes), size| (records + 1, bytes + size));
            self.task.holding(records);
            let mut counters = self.task.counters();
            counters.round_trips += 1;
            counters.network_records += 1;
            counters.network_bytes += (size_of::<i64>() + event.key().tail.len()) as u64 + bytes;
        }
        reply
    }
}

pub fn start(mut feeds: [Feed<'_>; 2]) -> Done<Stream<'_>> {
    let right = feeds[1].load_all()?;
    let (table, sizes, join) = (build(&right), wire::sizes(&right), MapSide::new(feeds));
    let most = if join.needs_every_match() { usize::MAX } else { 1 };
    Ok(Box::new(move |attempt, block, sink| {
        join.mapper(attempt, block, sink, &right, |left, held| {
            let database = Connection { table: &table, sizes: &sizes, most, task: left.task };
            left.for_each(|batch| {
                held.meet(batch, |out| table.warmed(batch, |events| map(events, &database, out)))
            })
        })
    }))
}
