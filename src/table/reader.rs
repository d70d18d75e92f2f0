//! The one interface between a table and the place where its records are stored.

use super::cells::Extent;
use super::error::{DataError, Place};
use crate::english::grouped;
use crate::limits;
use arrow_array::ArrayRef;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// About how many records a scan gives at once: few enough to stay in a core's cache.
pub const BATCH_RECORDS: usize = 4096;

/// Stored records, cut into blocks.
pub trait Reader: Send + Sync {
    /// How many blocks there are: at least one.
    fn block_count(&self) -> usize;

    /// The size of the records.
    fn bytes(&self) -> u64;

    /// How many records a block has, if that is known without reading it.
    fn known_records(&self, _block: usize) -> Option<u64> {
        None
    }

    /// Starts on a block. Only these columns will be asked for.
    fn open(&self, block: usize, columns: &[usize])
    -> Result<Box<dyn BlockCursor + '_>, DataError>;

    /// The same records, with each file cut into blocks of this size.
    fn cut(&self, size: BlockSize) -> Result<Arc<dyn Reader>, DataError>;

    /// The same records in blocks that certainly end where records do, if these may not.
    fn with_certain_cuts(&self) -> Result<Option<Arc<dyn Reader>>, DataError> {
        Ok(None)
    }

    /// Where it was cut, if it is one small file that was cut by bytes.
    fn splits(&self) -> Result<Option<Splits>, DataError> {
        Ok(None)
    }

    /// The files that it reads.
    fn files(&self) -> Vec<DataFile> {
        Vec::new()
    }
}

/// A place in a block, which moves a batch at a time.
pub trait BlockCursor {
    /// Moves to the next batch, and says how many records it has: 0 at the end.
    fn advance(&mut self) -> Result<usize, DataError>;

    /// Lists the cells of a column that is not stored as an array, and gives the text they are in.
    fn cells(&mut self, _column: usize, _extents: &mut Vec<Extent>) -> &[u8] {
        &[]
    }

    /// One column of the batch, if it is stored as an array. It may be [`packed`](super::packed).
    fn array(&mut self, _column: usize) -> Option<ArrayRef> {
        None
    }

    /// How many bytes of the block it has passed, unless [`Reader::known_records`] answers.
    fn bytes_passed(&self) -> u64 {
        0
    }

    /// Where a cell of the batch is, if it is on a line of text.
    fn place(&self, _column: usize, _row: usize) -> Option<Place> {
        None
    }
}

/// How much of a table one mapper reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockSize {
    /// This many records.
    Records(u64),
    /// The records that start within this many bytes of the file, by Hadoop's rule.
    Bytes(u64),
}

// ANCHOR: split
/// The split that owns the line starting at `offset`. Split k covers the bytes from k × size on.
/// Its mapper skips up to the first line break, as that line may have begun in the block before,
/// and reads past its own end to finish its last line. So each line is read exactly once.
fn split_of(offset: u64, block_bytes: u64) -> u64 {
    offset.saturating_sub(1) / block_bytes
}
// ANCHOR_END: split

impl BlockSize {
    /// Which block of its file has the record with this number, which starts at `offset`.
    pub fn block_of(self, record: u64, offset: u64) -> u64 {
        match self {
            Self::Records(per_block) => record / per_block,
            Self::Bytes(per_block) => split_of(offset, per_block),
        }
    }

    /// The records of each block, for a file that has no lines. All count as equally long.
    pub fn ranges(self, records: u64, bytes: u64) -> Result<Vec<Range<u64>>, DataError> {
        let per_block = match self {
            Self::Records(per_block) => per_block,
            Self::Bytes(per_block) => records.div_ceil(bytes.div_ceil(per_block).max(1)).max(1),
        };
        let blocks = records.div_ceil(per_block).max(1);
        check_block_count(blocks as usize)?;
        Ok((0..blocks).map(|n| n * per_block..records.min((n + 1) * per_block)).collect())
    }
}

/// Fails if a table may not have this many blocks.
pub fn check_block_count(blocks: usize) -> Result<(), DataError> {
    if blocks <= limits::TASKS {
        return Ok(());
    }
    let most = grouped(limits::TASKS as u64);
    Err(DataError::new(format!("the data makes more than {most} blocks, which is the limit"))
        .with_help("make the blocks larger"))
}

/// A file that was cut into blocks by bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splits {
    /// The size of a block.
    pub block_bytes: u64,
    /// The file's lines, the header among them.
    pub lines: Vec<SplitLine>,
}

/// One line of a file that was cut into blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SplitLine {
    /// The offset of its first byte.
    pub offset: u64,
    /// Its text, with its line break.
    pub text: String,
    /// The block that owns its record, and the record's place there. `None` for the header.
    pub record: Option<(usize, usize)>,
}

/// A file behind a table, described for another program that is to read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its format, under any gzip.
    pub format: FileFormat,
    /// Whether it is just what its format says. For CSV that is UTF-8 with the table's columns, in
    /// order, on its first line, the usual quotes, and no footer.
    pub is_plain: bool,
}

/// The format of a [`DataFile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// CSV, with this byte between its cells.
    Csv(u8),
    /// A JSON object on each line.
    JsonLines,
    /// Apache Parquet.
    Parquet,
}
