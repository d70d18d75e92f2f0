//! Records as operators see them: one at a time, each with its key, over the columns of a batch.

use super::trace::ItemId;
use crate::plan::{Input, Operation, Side, SortKey, Work};
use crate::table::{Batch, Key, KeyLabel, Keys, Type};
use arrow_array::{Array, UInt32Array};
use arrow_buffer::NullBuffer;
use arrow_schema::SortOptions;
use std::ops::Range;
use std::sync::Arc;

/// A batch on its way, with the name of each record if the run is traced.
#[derive(Clone)]
pub struct Parcel {
    pub batch: Batch,
    pub ids: Vec<ItemId>,
}

impl From<Batch> for Parcel {
    fn from(batch: Batch) -> Self {
        Self { batch, ids: Vec::new() }
    }
}

impl Parcel {
    /// The records of any number of parcels, whose columns have these types.
    pub fn concat(parts: Vec<Self>, types: &[Type]) -> Self {
        let (batches, ids): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.batch, part.ids)).unzip();
        let batch = if batches.is_empty() {
            Batch::empty(types.iter().copied())
        } else {
            Batch::concat(&batches)
        };
        Self { batch, ids: ids.concat() }
    }

    pub fn take(&self, rows: &UInt32Array) -> Self {
        let ids = rows.values().iter().map_while(|&row| self.ids.get(row as usize));
        Self { batch: self.batch.take(rows), ids: ids.copied().collect() }
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let ids = self.ids.get(rows.clone()).unwrap_or_default().to_vec();
        Self { batch: self.batch.slice(rows.start, rows.len()), ids }
    }
}

/// What an input's columns are for.
pub struct Roles {
    pub side: Side,
    pub types: Vec<Type>,
    pub key: Vec<usize>,
    /// How each column of the key sorts, if any does not simply ascend.
    pub directions: Vec<SortOptions>,
    pub order: Vec<usize>,
    /// The columns of a join's key without which a record matches nothing.
    pub needed: Vec<usize>,
}

impl Roles {
    pub fn of(operation: &Operation, side: Side) -> Arc<Self> {
        let input: &Input = &operation.inputs[side as usize];
        let nulls_match = operation.join().into_iter().flat_map(|join| &join.nulls_match);
        let needed = input.key.iter().zip(nulls_match).filter(|(_, matches)| !**matches);
        let sort = if let Work::Sort(sort) = &operation.work { &sort.by[..] } else { &[] };
        let direction = |key: &SortKey| SortOptions::new(key.descending, !key.nulls_last);
        Arc::new(Self {
            side,
            types: input.types(),
            key: input.key.clone(),
            directions: sort.iter().map(direction).collect(),
            order: input.order.clone(),
            needed: needed.map(|(&column, _)| column).collect(),
        })
    }

    /// Those of records that are only grouped, by the columns at these positions.
    pub fn keyed_by(key: Vec<usize>, types: Vec<Type>) -> Arc<Self> {
        let (directions, order, needed) = Default::default();
        Arc::new(Self { side: Side::Left, types, key, directions, order, needed })
    }

    pub fn key_types(&self) -> Vec<Type> {
        self.key.iter().map(|&column| self.types[column]).collect()
    }

    pub fn records(self: &Arc<Self>, parcel: Parcel) -> Records {
        let batch = &parcel.batch;
        let keys = Keys::new(&batch.select(&self.key).columns, &self.directions, batch.rows);
        let orders = (!self.order.is_empty())
            .then(|| Keys::new(&batch.select(&self.order).columns, &[], batch.rows));
        let nulls = self.needed.iter().map(|&column| batch.columns[column].nulls());
        let has_key = nulls.fold(None, |all, nulls| NullBuffer::union(all.as_ref(), nulls));
        Records {
            roles: Arc::clone(self),
            side: self.side,
            keys,
            orders,
            has_key: has_key.filter(|has| has.null_count() > 0),
            parcel,
        }
    }

    /// The records of any number of parcels, as one batch.
    pub fn gathered(self: &Arc<Self>, parts: Vec<Parcel>) -> Records {
        self.records(Parcel::concat(parts, &self.types))
    }
}

/// A batch with its keys.
pub struct Records {
    pub roles: Arc<Roles>,
    side: Side,
    pub parcel: Parcel,
    pub keys: Keys,
    pub orders: Option<Keys>,
    /// Which records can match, if some cannot.
    pub has_key: Option<NullBuffer>,
}

/// One record. It is only a place in a batch, so passing it around copies no values.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub of: &'a Records,
    pub row: u32,
}

/// Some neighbouring records of a batch.
#[derive(Clone)]
pub struct Stretch<'a> {
    of: &'a Records,
    rows: Range<u32>,
}

impl Records {
    pub fn len(&self) -> usize {
        self.parcel.batch.rows
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> Record<'_> {
        Record { of: self, row }
    }

    /// Whether a sort has only heads to go by: no key has a tail, and there is no order within one.
    pub fn has_only_heads(&self) -> bool {
        !self.keys.has_tails() && self.orders.is_none()
    }

    pub fn all(&self) -> Stretch<'_> {
        self.stretch(0..self.len())
    }

    pub fn stretch(&self, rows: Range<usize>) -> Stretch<'_> {
        Stretch { of: self, rows: rows.start as u32..rows.end as u32 }
    }

    /// Some of them as a batch of their own, without a copy.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let (start, count) = (rows.start, rows.len());
        Self {
            roles: Arc::clone(&self.roles),
            side: self.side,
            keys: self.keys.slice(start, count),
            orders: self.orders.as_ref().map(|orders| orders.slice(start, count)),
            has_key: self.has_key.as_ref().map(|has_key| has_key.slice(start, count)),
            parcel: self.parcel.slice(rows),
        }
    }

    /// All of them, `most` at a time.
    pub fn stretches(&self, most: usize) -> impl Iterator<Item = Stretch<'_>> {
        (0..self.len())
            .step_by(most)
            .map(move |start| self.stretch(start..self.len().min(start + most)))
    }
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn key(self) -> Key<'a> {
        self.of.keys.get(self.row as usize)
    }

    /// Whether it has what a join needs of its key. A missing key matches nothing, not even itself.
    #[inline(always)]
    pub fn has_key(self) -> bool {
        self.of.has_key.as_ref().is_none_or(|has_key| has_key.is_valid(self.row as usize))
    }

    #[inline(always)]
    pub fn side(self) -> Side {
        self.of.side
    }

    /// Its place among the records of its key and side.
    #[inline(always)]
    pub fn order(self) -> Key<'a> {
        self.of.orders.as_ref().map_or(Key::EMPTY, |orders| orders.get(self.row as usize))
    }

    /// Its name. Only a traced run has these.
    pub fn id(self) -> ItemId {
        self.of.parcel.ids[self.row as usize]
    }

    pub fn label(self) -> KeyLabel {
        let roles = &self.of.roles;
        KeyLabel(self.of.parcel.batch.select(&roles.key).row(&roles.key_types(), self.row as usize))
    }
}

impl Stretch<'_> {
    pub fn rows(&self) -> Range<u32> {
        self.rows.clone()
    }
}

impl<'a> Iterator for Stretch<'a> {
    type Item = Record<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Record<'a>> {
        self.rows.next().map(|row| self.of.get(row))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl ExactSizeIterator for Stretch<'_> {}
