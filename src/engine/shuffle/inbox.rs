//! What waits for one reducer: a share of each mapper's output.

use crate::engine::kernels::bands::Bands;
use crate::engine::records::{Parcel, Records};
use crate::engine::task::Task;
use crate::engine::trace::Event;
use crate::plan::Side;
use crate::table::Key;
use std::ops::Range;
use std::sync::Arc;

/// A band is not worth making with fewer records than this, in all and from each mapper.
const BAND_RECORDS: usize = 16_384;
const PIECE_RECORDS: usize = 256;

/// The shares of each partition, in the order of their mappers.
pub type Inboxes = Vec<Vec<Share>>;

/// How a share gets to a task.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trip {
    /// The task runs where it was written.
    Stays,
    Shuffled,
    /// It is shuffled to another task as well.
    Copied,
    /// It is part of an input that every task is sent.
    Broadcast,
}

/// What one attempt of a mapper has for one reducer.
#[derive(Clone)]
pub struct Share {
    pub mapper: usize,
    pub attempt: usize,
    pub block: usize,
    /// The mapper's whole output, and the rows of it that are this reducer's.
    pub output: Arc<Records>,
    pub rows: Range<usize>,
    /// Those rows are in order of these.
    pub bands: Bands,
    /// Their size as sent.
    pub bytes: u64,
    pub trip: Trip,
}

impl Share {
    pub fn side(&self) -> Side {
        self.output.roles.side
    }

    pub fn parcel(&self) -> Parcel {
        self.output.parcel.slice(self.rows.clone())
    }

    /// Where the keys up to `bound` end, if it is sorted. That is likely to be within `step` rows.
    pub fn end_of(&self, bound: Key<'_>, mut step: usize) -> usize {
        let (Range { start, end }, keys) = (self.rows.clone(), &self.output.keys);
        if !keys.has_tails() {
            // These are read next anyway. A binary search would wait for memory at each step.
            let heads = keys.heads()[start..end].iter();
            return start + heads.take_while(|&&head| head <= bound.head).count();
        }
        while start + step < end && keys.get(start + step) <= bound {
            step *= 2;
        }
        keys.end_within(start..end.min(start + step), bound)
    }

    /// Its records, at most `rows` at a time.
    pub fn batches(&self, rows: usize) -> impl Iterator<Item = Records> {
        let Range { start, end } = self.rows;
        (start..end).step_by(rows).map(move |start| self.output.slice(start..end.min(start + rows)))
    }

    fn heads(&self) -> &[i64] {
        &self.output.keys.heads()[self.rows.clone()]
    }

    /// Takes the records of one band off its front.
    fn take_band(&mut self, bands: Bands, band: u64) -> Self {
        let count = self.heads().partition_point(|&head| bands.of(head) <= band);
        self.rows.start += count;
        Self { rows: self.rows.start - count..self.rows.start, ..self.clone() }
    }
}

/// A reducer's shares cut into bands, in order of their keys. There is at least one band.
pub fn by_band(shares: &[Share]) -> impl Iterator<Item = Vec<Share>> {
    let ends =
        shares.iter().flat_map(|share| [share.heads()[0], share.heads()[share.rows.len() - 1]]);
    let most = records(shares, None) as usize / BAND_RECORDS.max(PIECE_RECORDS * shares.len());
    let (wanted, _) = Bands::covering(&ends.collect::<Vec<_>>(), most);
    let bands = shares.iter().map(|share| share.bands).fold(wanted, Bands::max);
    let mut rest = Some(shares.to_vec());
    std::iter::from_fn(move || {
        let shares = rest.as_mut()?;
        let band = shares.iter().map(|share| bands.of(share.heads()[0])).min();
        let pieces = shares.iter_mut().flat_map(|share| Some(share.take_band(bands, band?)));
        let pieces = pieces.collect();
        shares.retain(|share| !share.rows.is_empty());
        rest.take_if(|shares| shares.is_empty());
        Some(pieces)
    })
}

/// Has a reducer fetch its shares. With `are_runs`, it reads them as sorted runs.
pub fn fetch(task: &Task, shares: &[Share], are_runs: bool) {
    for share in shares {
        task.note(|| Event::Fetch {
            mapper: share.mapper,
            attempt: share.attempt,
            items: share.parcel().ids,
        });
        let (mut counters, records) = (task.counters(), share.rows.len() as u64);
        counters.spilled_records += if are_runs { records } else { 0 };
        if share.trip != Trip::Stays {
            counters.network_records += records;
            counters.network_bytes += share.bytes;
        }
        if matches!(share.trip, Trip::Shuffled | Trip::Copied) {
            counters.shuffled += records;
            counters.shuffled_bytes += share.bytes;
        }
        counters.extra_copies += if share.trip == Trip::Copied { records } else { 0 };
    }
    task.counters().reducer_input = vec![records(shares, None)];
}

/// How many records some shares have, of one side or of both.
pub fn records(shares: &[Share], side: Option<Side>) -> u64 {
    let of_side = shares.iter().filter(|share| side.is_none_or(|side| side == share.side()));
    of_side.map(|share| share.rows.len() as u64).sum()
}
