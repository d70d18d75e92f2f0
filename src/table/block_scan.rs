//! Reading a block: turning what a reader has into arrays of each column's type.

use super::batch::{Batch, unpacked};
use super::cells::{CellTexts, Extent};
use super::column::{Form, Use};
use super::error::{DataError, quote};
use super::reader::BlockCursor;
use super::spelling::spell;
use super::typed_table::Table;
use super::types::Type;
use arrow_array::{ArrayRef, BooleanArray};
use arrow_select::nullif::nullif;

/// The batches of one block, in order. None is empty.
pub type Batches<'t> = Box<dyn Iterator<Item = Result<Batch, DataError>> + 't>;

/// A scan of one block.
pub(super) struct BlockScan<'t> {
    table: &'t Table,
    pub cursor: Box<dyn BlockCursor + 't>,
    extents: Vec<Extent>,
    /// The array that `extents` may be in, and the text of its values.
    array: Option<ArrayRef>,
    spelt: Vec<u8>,
}

impl Table {
    /// Reads some columns of a block. A column may be asked for in both forms.
    ///
    /// A value that does not fit what was decided from the table's start makes an error, which
    /// [`Table::reconsider`] answers.
    pub fn scan(&self, block: usize, columns: &[(usize, Form)]) -> Result<Batches<'_>, DataError> {
        Ok(Box::new(self.scan_packed(block, columns)?.map(|batch| Ok(batch?.unpacked()))))
    }

    /// Likewise, but leaves columns [`packed`](super::packed), for a filter that will drop most of them.
    pub fn scan_packed(
        &self,
        block: usize,
        columns: &[(usize, Form)],
    ) -> Result<Batches<'_>, DataError> {
        let positions: Vec<usize> = columns.iter().map(|&(column, _)| column).collect();
        positions.iter().try_for_each(|&column| self.columns[column].allows(Use::Copy))?;
        let (mut scan, columns) = (Some(self.start_scan(block, &positions)?), columns.to_vec());
        Ok(Box::new(std::iter::from_fn(move || {
            let batch = scan.as_mut()?.next_batch(&columns).transpose();
            scan.take_if(|_| !matches!(batch, Some(Ok(_))));
            batch
        })))
    }

    pub(super) fn start_scan(
        &self,
        block: usize,
        columns: &[usize],
    ) -> Result<BlockScan<'_>, DataError> {
        let cursor = self.reader.open(block, columns)?;
        Ok(BlockScan { table: self, cursor, extents: Vec::new(), array: None, spelt: Vec::new() })
    }
}

impl BlockScan<'_> {
    /// Moves to the next batch, and says how many records it has: 0 at the end.
    pub fn advance(&mut self) -> Result<usize, DataError> {
        self.cursor.advance().map_err(|error| self.table.objection(error, None))
    }

    fn next_batch(&mut self, columns: &[(usize, Form)]) -> Result<Option<Batch>, DataError> {
        let rows @ 1.. = self.advance()? else { return Ok(None) };
        let columns = columns.iter().map(|&(column, form)| self.array(column, form));
        Ok(Some(Batch { columns: columns.collect::<Result<_, _>>()?, rows }))
    }

    /// The text of a column of the batch, however it is stored.
    pub fn cells(&mut self, column: usize) -> CellTexts<'_> {
        self.array = self.cursor.array(column).as_ref().map(unpacked);
        let text = match &self.array {
            None => self.cursor.cells(column, &mut self.extents),
            Some(array) => {
                spell(array, self.table.states[column].stored, &mut self.spelt, &mut self.extents)
            }
        };
        for spelling in self.table.null_spellings.iter() {
            let is_null = |extent: &Extent| {
                extent.size() == spelling.len() && extent.of(text) == Some(spelling.as_bytes())
            };
            self.extents
                .iter_mut()
                .filter(|extent| is_null(extent))
                .for_each(|extent| *extent = Extent::MISSING);
        }
        CellTexts { text, extents: &self.extents }
    }

    fn array(&mut self, position: usize, form: Form) -> Result<ArrayRef, DataError> {
        let table = self.table;
        let (column, state) = (&table.columns[position], table.states[position]);
        let notation = column.notation.as_ref().filter(|_| form == Form::Value);
        let kind = if column.notation.is_some() { Type::Text } else { column.kind };
        let is_watched = form == Form::Value && state.watch.is_on();
        if notation.is_none()
            && !is_watched
            && kind == state.stored
            && let Some(array) = self.cursor.array(position)
        {
            if table.null_spellings.is_empty() {
                return Ok(array);
            }
            let missing: BooleanArray =
                self.cells(position).iter().map(|cell| Some(cell.is_none())).collect();
            return Ok(nullif(&unpacked(&array), &missing).expect("they have one length"));
        }
        let cells = self.cells(position);
        let objection = |what: String| {
            let cause =
                format!("{what} in the column `{}` is unlike the values at its start", column.name);
            table.objection(DataError::new(cause), Some(position))
        };
        match notation {
            Some(notation) => notation.parse(cells, column.kind).map_err(|row| {
                objection(quote(cells.extents[row].of(cells.text).unwrap_or_default()))
            }),
            None if is_watched && state.watch.objects(cells) => {
                Err(objection("a value".to_owned()))
            }
            None => Ok(cells.to_array()),
        }
    }
}
