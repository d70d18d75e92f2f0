//! A hash table of groups and their running totals: a combiner's memory, and a reducer's.

use super::key_index::{KeyIndex, WARMED};
use super::prefetch;
use super::totals::Totals;
use crate::engine::records::{Record, Records, Stretch};
use crate::engine::trace::ItemId;
use crate::plan::Measure;
use crate::table::{Batch, DataError, Key, Type};

/// Groups are numbered in the order that their keys first came.
pub struct Groups<'a> {
    numbers: KeyIndex,
    keys: Vec<Batch>,
    totals: Totals<'a>,
    /// Whether it is given partial results, and not records.
    merges: bool,
    sizes: Vec<u64>,
    members: Vec<Vec<ItemId>>,
    /// The group of each record of the batch at hand, and the rows that began a group. The totals
    /// are brought up to date from these, a column at a time.
    pending: Vec<u32>,
    founders: Vec<u32>,
}

/// One group, about to be given a record.
pub struct Group<'g, 'a> {
    groups: &'g mut Groups<'a>,
    number: u32,
}

/// Groups that have had all their records.
pub struct Grouped {
    /// A row for each: its key, and then the state of each aggregate.
    pub partials: Batch,
    /// How many records each had, and which, if the run is traced.
    pub sizes: Vec<u64>,
    pub members: Vec<Vec<ItemId>>,
}

impl<'a> Groups<'a> {
    /// It starts with room for the `expected` number of groups, and grows if more come.
    pub fn new(
        key_types: Vec<Type>,
        measures: &'a [Measure],
        merges: bool,
        expected: usize,
    ) -> Self {
        let (sizes, (members, pending, founders)) =
            (Vec::with_capacity(expected), Default::default());
        let (numbers, keys) = (KeyIndex::with_room_for(expected), vec![Batch::empty(key_types)]);
        Self {
            numbers,
            keys,
            totals: Totals::new(measures),
            merges,
            sizes,
            members,
            pending,
            founders,
        }
    }

    #[inline(always)]
    pub fn entry(&mut self, key: Key<'_>) -> Group<'_, 'a> {
        Group { number: self.numbers.get_or_insert(key, self.numbers.len() as u32), groups: self }
    }

    /// Has `add_up` put each of a batch's records, or partial results, in its group.
    pub fn take_in(
        &mut self,
        records: &Records,
        add_up: impl Fn(Stretch, &mut Self),
    ) -> Result<(), DataError> {
        for stretch in records.stretches(WARMED) {
            self.numbers.warm(stretch.clone().map(Record::key));
            add_up(stretch, self);
        }
        let (batch, key, count) = (&records.parcel.batch, &records.roles.key, self.numbers.len());
        if !self.founders.is_empty() {
            self.keys.push(batch.select(key).take(&std::mem::take(&mut self.founders).into()));
        }
        self.sizes.resize(count, 0);
        prefetch::at(&self.sizes, &self.pending);
        self.pending.iter().for_each(|&group| self.sizes[group as usize] += 1);
        for (&group, &id) in self.pending.iter().zip(&records.parcel.ids) {
            self.members.resize(count, Vec::new());
            self.members[group as usize].push(id);
        }
        let added = match self.merges {
            true => self.totals.merge(&self.pending, count, &batch.columns[key.len()..]),
            false => self.totals.add(&self.pending, count, batch),
        };
        self.pending.clear();
        added
    }

    /// With `at_least_one`, a grouping without keys has its one group even if no record came.
    pub fn finish(mut self, at_least_one: bool) -> Grouped {
        let mut partials = Batch::concat(&self.keys);
        if at_least_one && partials.columns.is_empty() && partials.rows == 0 {
            (partials.rows, self.sizes, self.members) = (1, vec![0], vec![Vec::new()]);
        }
        partials
            .columns
            .extend(self.totals.states(partials.rows, if self.merges { &[] } else { &self.sizes }));
        Grouped { partials, sizes: self.sizes, members: self.members }
    }
}

impl Group<'_, '_> {
    #[inline(always)]
    pub fn add(self, record: Record<'_>) {
        let Groups { sizes, pending, founders, .. } = self.groups;
        if self.number as usize == sizes.len() + founders.len() {
            founders.push(record.row);
        }
        pending.push(self.number);
    }
}
