//! The broadcast hash join: every mapper holds the whole right input in a hash table.
//!
//! On a cluster each mapper builds a table of its own. Here they share one, and each counts it as
//! sent and loaded. The output has a file per left block, in that block's order.

use super::hash_join::{build, probe_batch};
use crate::engine::execution::Stream;
use crate::engine::feed::Feed;
use crate::engine::joining::{Broadcast, MapSide};
use crate::engine::task::Done;

pub fn start(mut feeds: [Feed<'_>; 2]) -> Done<Stream<'_>> {
    let (right, table) = Broadcast::load(&mut feeds[1], build)?;
    let join = MapSide::new(feeds);
    Ok(Box::new(move |attempt, block, sink| {
        join.mapper(attempt, block, sink, &right.records, |left, held| {
            right.send_to(held)?;
            left.for_each(|batch| probe_batch(batch, &table, held))
        })
    }))
}
