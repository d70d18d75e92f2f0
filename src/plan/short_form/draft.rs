//! What the lowering of a join and of a grouping share: scans, fields and the query's text.

use crate::plan::expr::{ColumnId, Expr};
use crate::plan::fault::{Fault, Subject};
use crate::plan::identifier::identifier;
use crate::plan::job::Job;
use crate::plan::settings::{PartitionerKind, Settings};
use crate::plan::tree::{Clause, Field, Node, Operator, Query};
use crate::table::{Column, Form, Table, Type, Use};

/// A query and its text, as far as they have been written.
pub struct Draft {
    tables: Vec<Table>,
    pub fields: Vec<Field>,
    /// What each table's scan reads.
    scans: [Vec<(usize, Form, ColumnId)>; 2],
    pub spellings: Vec<(ColumnId, ColumnId)>,
    text: String,
}

impl Draft {
    pub fn new(tables: &[Table]) -> Self {
        let (fields, scans, spellings, text) = Default::default();
        Self { tables: tables.to_vec(), fields, scans, spellings, text }
    }

    pub fn field(&mut self, column: Column, qualifier: Option<String>) -> ColumnId {
        self.fields.push(Field { column, qualifier });
        self.fields.len() - 1
    }

    pub fn column(&self, table: usize, position: usize) -> &Column {
        &self.tables[table].columns()[position]
    }

    /// Has a scan read a column: as typed if the job only copies it, and otherwise its values.
    pub fn read(&mut self, table: usize, position: usize, wanted: Use) -> Result<ColumnId, Fault> {
        let mut column = self.column(table, position).clone();
        column.allows(wanted).map_err(|error| Subject::Table(table).blame(error))?;
        column.notation.take_if(|_| wanted > Use::Copy);
        let form = if column.notation.is_some() { Form::AsTyped } else { Form::Value };
        let id = self.field(column, Some(self.tables[table].name().to_owned()));
        self.scans[table].push((position, form, id));
        Ok(id)
    }

    /// The values of a column of the only table. Aggregates of one column share them.
    pub fn values(&mut self, position: usize) -> Result<ColumnId, Fault> {
        self.column(0, position)
            .allows(Use::Order)
            .map_err(|error| Subject::Table(0).blame(error))?;
        let earlier = self.scans[0].iter().find(|read| (read.0, read.1) == (position, Form::Value));
        earlier.map(|read| read.2).map_or_else(|| self.read(0, position, Use::Order), Ok)
    }

    /// The column as typed, unless its values are written just so anyway.
    pub fn spelling(&mut self, table: usize, position: usize) -> Result<Option<ColumnId>, Fault> {
        let is_plain = self.column(table, position).is_plain();
        (!is_plain).then(|| self.read(table, position, Use::Copy)).transpose()
    }

    /// The same for a key, of which a whole number is written plainly whatever its spelling.
    pub fn key_spelling(
        &mut self,
        table: usize,
        position: usize,
    ) -> Result<Option<ColumnId>, Fault> {
        if self.column(table, position).kind == Type::Integer {
            Ok(None)
        } else {
            self.spelling(table, position)
        }
    }

    pub fn expr(&self, id: ColumnId) -> Expr {
        Expr::Column(id, self.fields[id].carried_as())
    }

    pub fn name(&self, table: usize, position: usize) -> String {
        identifier(&self.column(table, position).name)
    }

    /// Adds a line to the text.
    pub fn line(&mut self, line: &str) -> Vec<Clause> {
        self.text += if self.text.is_empty() { "" } else { "\n" };
        self.text += line;
        let clause = self.text.len() - line.len()..self.text.len();
        Vec::from([clause])
    }

    pub fn scan(&mut self, table: usize, clauses: Vec<Clause>) -> Node {
        let columns = std::mem::take(&mut self.scans[table]);
        Node { clauses, ..Node::new(Operator::Scan { table, columns }, []) }
    }

    pub fn finish(self, root: Node, output: Vec<(String, ColumnId)>, settings: Settings) -> Job {
        let query = Query {
            root,
            tables: self.tables,
            fields: self.fields,
            output,
            samples: Default::default(),
            subqueries: Vec::new(),
        };
        let (text, spellings) = (self.text, self.spellings);
        Job { text, written: query.clone(), query, settings, is_short_form: true, spellings }
    }
}

/// What a job does with its key: range partitioning puts the whole output in the key's order.
pub fn use_of_key(settings: &Settings) -> Use {
    if settings.partitioner == PartitionerKind::Range { Use::Order } else { Use::Match }
}

/// A table's name as a query would have it.
pub fn table_name(table: &Table) -> String {
    identifier(&table.name().replace('-', "_"))
}
