//! Giving a table a layout, as an earlier job would have.

use super::describe;
use super::kernels::bands::Bands;
use super::kernels::radix::sort_by_head;
use super::shuffle::outbox::Letter;
use super::shuffle::spill::sorted_by_band;
use crate::table::{
    Batch, BlockSize, DataError, Form, Keys, Layout, LayoutColumn, Partitioner, Partitioning,
    Partitions, Table, Type, Use,
};
use arrow_array::UInt32Array;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Smaller batches than this would slow down the job that reads them.
const LEAST_BATCH: usize = 512;

/// The layout that an author asks for.
#[derive(Clone, Debug, Default)]
pub struct Arrangement {
    /// Columns to hash-partition by. Empty keeps the partitioning that the table has.
    pub partitioned_by: Vec<usize>,
    /// How many partitions `partitioned_by` makes.
    pub partitions: usize,
    /// Columns to sort each partition by, or the whole table if it has no partitions.
    pub sorted_by: Vec<usize>,
}

/// The records that one block has for one band of a partition: the stored columns, and then those
/// to sort by.
struct Piece {
    partition: usize,
    /// The block's bands, and the head of one of the piece's keys.
    bands: Bands,
    head: i64,
    records: Batch,
}

impl Arrangement {
    /// Rewrites a table.
    /// `key` is that of the coming job, which needs those columns in some order and no more.
    pub fn apply(&self, table: &Table, key: &[usize]) -> Result<Table, DataError> {
        let Self { partitioned_by, sorted_by, .. } = self;
        if partitioned_by.is_empty() && sorted_by.is_empty() {
            return Ok(table.clone());
        }
        let columns = table.columns();
        let typed = |at: &[usize]| -> Vec<_> {
            at.iter()
                .map(|&position| LayoutColumn { position, kind: columns[position].kind })
                .collect()
        };
        partitioned_by.iter().try_for_each(|&at| columns[at].allows(Use::Match))?;
        sorted_by.iter().try_for_each(|at| {
            columns[*at].allows(if key.contains(at) { Use::Match } else { Use::Order })
        })?;
        let partitioning = match partitioned_by[..] {
            [] => table.layout().partitioning.clone(),
            _ => Some(Partitioning {
                columns: typed(partitioned_by),
                count: self.partitions,
                partitioner: Partitioner::Hash,
            }),
        };
        let count = partitioning.as_ref().map_or(1, |partitioning| partitioning.count);
        let blocks: Vec<_> = (0..table.block_count())
            .into_par_iter()
            .map(|block| self.split(table, block, count))
            .collect();
        let pieces: Vec<Vec<Piece>> = blocks.into_iter().collect::<Result<_, _>>()?;
        let bands = pieces.iter().flatten().map(|piece| piece.bands).max().unwrap_or(Bands::ONE);
        let mut by_band: BTreeMap<_, Vec<Batch>> = BTreeMap::new();
        for Piece { partition, head, records, .. } in pieces.into_iter().flatten() {
            by_band.entry((partition, bands.of(head))).or_default().push(records);
        }
        let sort = |((partition, _), pieces)| (partition, sorted(pieces, columns.len()));
        let mut blocks = vec![Vec::new(); count];
        for (partition, batches) in by_band.into_par_iter().map(sort).collect::<Vec<_>>() {
            blocks[partition].extend(batches);
        }
        let arranged = Table::in_memory(table.name(), columns.to_vec(), blocks, table.bytes());
        let arranged = match partitioning {
            None => {
                arranged.with_blocks(table.block_size().unwrap_or(BlockSize::Bytes(4 << 20)))?
            }
            Some(_) => arranged,
        };
        Ok(arranged.with_layout(Layout { partitioning, sorted_by: typed(sorted_by) }))
    }

    fn split(&self, table: &Table, block: usize, count: usize) -> Result<Vec<Piece>, DataError> {
        let values = self.sorted_by.iter().chain(&self.partitioned_by).map(|&at| (at, Form::Value));
        let read: Vec<_> = describe::stored_forms(table).into_iter().chain(values).collect();
        let batches: Vec<Batch> = table.scan(block, &read)?.collect::<Result<_, _>>()?;
        if batches.is_empty() {
            return Ok(Vec::new());
        }
        let mut records = Batch::concat(&batches);
        let key = records.columns.split_off(read.len() - self.partitioned_by.len());
        let types: Vec<Type> =
            self.partitioned_by.iter().map(|&at| table.columns()[at].kind).collect();
        let homes = match key[..] {
            [] => vec![(block % count) as u32; records.rows],
            _ => Partitions::new(&Partitioner::Hash, count, &types, &[])
                .of(&key, &Keys::new(&key, &[], records.rows)),
        };
        let keys = Keys::new(&records.columns[table.columns().len()..], &[], records.rows);
        let letters: Vec<_> =
            (0..).zip(homes).map(|(row, reducer)| Letter { reducer, row }).collect();
        let (letters, bands) = sorted_by_band(&letters, &keys, count);
        let head = |letter: &Letter| keys.heads()[letter.row as usize];
        let piece = |letters: &[Letter]| Piece {
            partition: letters[0].reducer as usize,
            bands,
            head: head(&letters[0]),
            records: records
                .take(&letters.iter().map(|letter| letter.row).collect::<Vec<_>>().into()),
        };
        let place = |letter: &Letter| (letter.reducer, bands.of(head(letter)));
        Ok(letters.chunk_by(|a, b| place(a) == place(b)).map(piece).collect())
    }
}

/// One band, in the order of any columns after its first `width`, and without them.
fn sorted(pieces: Vec<Batch>, width: usize) -> Vec<Batch> {
    if pieces.first().is_none_or(|piece| piece.columns.len() == width) {
        return pieces;
    }
    let mut records = Batch::concat(&pieces);
    let size = (records.rows / pieces.len()).max(LEAST_BATCH);
    drop(pieces);
    let keys = Keys::new(&records.columns.split_off(width), &[], records.rows);
    let mut order: Vec<_> =
        (0..records.rows).map(|row| (keys.get(row).word(), row as u32)).collect();
    let key = |row: u32| keys.get(row as usize);
    sort_by_head(&mut order, key, |a, b| key(a).cmp(&key(b)));
    let batch = |some: &[(u64, u32)]| {
        records.take(&UInt32Array::from_iter_values(some.iter().map(|entry| entry.1)))
    };
    // Batches as small as the pieces fit in the memory that those leave.
    order.chunks(size).map(batch).collect()
}
