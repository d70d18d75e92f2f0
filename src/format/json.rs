//! JSON lines: an object on each line, and a column for each key that any of them has.
//!
//! Values are handed on as text, so that numbers stay exact and are typed as those of CSV are.

use super::csv::{Dialect, RecordCursor, Syntax, TextFile, TextReader};
use super::names;
use super::options::Options;
use super::text_source::TextSource;
use crate::table::cells::Extent;
use crate::table::conventions::{Latitude, Rules};
use crate::table::reader::{BlockCursor, Reader};
use crate::table::typing::Content;
use crate::table::{BlockSize, DataError, DataFile, Place, Splits, Table};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

struct JsonReader {
    lines: TextReader,
    /// Each column's key.
    keys: Arc<[String]>,
}

/// What the values of one key are.
struct Survey {
    key: String,
    has_strings: bool,
    /// The block and the bytes of the first line where it is a list or an object.
    nested: Option<(usize, Range<u64>)>,
}

/// The keys of some lines, in the order in which they first come.
#[derive(Default)]
struct Surveys {
    list: Vec<Survey>,
    positions: HashMap<String, usize>,
}

impl Surveys {
    fn of(&mut self, key: &str) -> &mut Survey {
        let position = self.positions.get(key).copied().unwrap_or_else(|| {
            self.positions.insert(key.to_owned(), self.list.len());
            self.list.push(Survey { key: key.to_owned(), has_strings: false, nested: None });
            self.list.len() - 1
        });
        &mut self.list[position]
    }
}

/// The table of some files. All lines are read now, as the last may have a key of its own.
pub fn table(name: &str, sources: Vec<TextSource>, options: &Options) -> Result<Table, DataError> {
    let first = sources[0].name.clone();
    let file = |source: TextSource| {
        let dialect = Dialect::bare(Syntax::LINES, source.text_start()?..source.size, 1, false);
        let is_plain = !source.is_transcoded && options.columns.is_none();
        Ok(TextFile { source, dialect: Dialect { is_plain, ..dialect } })
    };
    let lines = TextReader::new(sources.into_iter().map(file).collect::<Result<_, DataError>>()?)?;
    let blocks: Vec<_> =
        (0..lines.block_count()).into_par_iter().map(|block| survey(&lines, block)).collect();
    let mut surveys = Surveys::default();
    for block in blocks {
        for later in block?.list {
            let survey = surveys.of(&later.key);
            survey.has_strings |= later.has_strings;
            survey.nested = survey.nested.take().or(later.nested);
        }
    }
    if surveys.list.is_empty() {
        return Err(DataError::new(format!("{first} is empty"))
            .with_help("each line should be a JSON object"));
    }
    let keys: Vec<String> = surveys.list.iter().map(|survey| survey.key.clone()).collect();
    let names = names::chosen(keys.clone(), options.columns.as_deref(), name)?;
    let content = |(name, survey): (String, Survey)| {
        let latitude = if survey.has_strings { Latitude::KeepSpelling } else { Latitude::Any };
        let content = match survey.nested {
            None => Content::Cells(Rules { is_null_settled: true, latitude, ..Rules::default() }),
            Some((block, span)) => Content::Unreadable(
                DataError::new(format!(
                    "the column `{name}` is nested: it has a list or an object"
                ))
                .with_help("select only other columns, or flatten it first")
                .at(lines.source(block).locate(span)),
            ),
        };
        (name, content)
    };
    let contents = names.into_iter().zip(surveys.list).map(content).collect();
    Table::over(name, Arc::new(JsonReader { lines, keys: keys.into() }), contents, &options.values)
}

fn survey(lines: &TextReader, block: usize) -> Result<Surveys, DataError> {
    let (mut cursor, mut surveys) = (lines.cursor(block)?, Surveys::default());
    while cursor.advance()? > 0 {
        each_member(&cursor, |row, key, value| {
            let survey = surveys.of(key);
            survey.has_strings |= value.starts_with('"');
            if value.starts_with(['[', '{']) {
                survey.nested.get_or_insert((block, cursor.window.span(cursor.window.rows[row])));
            }
            Ok(())
        })?;
    }
    Ok(surveys)
}

/// Visits each key of each line of a batch, with the line's position and the value's own text.
fn each_member(
    cursor: &RecordCursor<'_>,
    mut visit: impl FnMut(usize, &str, &str) -> Result<(), String>,
) -> Result<(), DataError> {
    for (position, &row) in cursor.window.rows.iter().enumerate() {
        let line = cursor.window.cell(row, 0);
        let mut parser = serde_json::Deserializer::from_str(line.trim_start_matches('\u{feff}'));
        let members = Members(|key: &str, value: &str| visit(position, key, value));
        parser.deserialize_map(members).and_then(|()| parser.end()).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&message[..], |(cause, _)| cause);
            let error =
                DataError::new(format!("this line cannot be read as a JSON object: {cause}"));
            cursor.blame(
                row,
                error.with_help(
                    "JSON lines has one whole object on each line, with no list around them",
                ),
            )
        })?;
    }
    Ok(())
}

/// A string, which is copied only if it has escapes.
#[derive(serde::Deserialize)]
struct JsonString<'t>(#[serde(borrow)] Cow<'t, str>);

struct Members<F>(F);

impl<'t, F: FnMut(&str, &str) -> Result<(), String>> Visitor<'t> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((JsonString(key), value)) = members.next_entry::<_, &RawValue>()? {
            self.0(&key, value.get()).map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }
}

impl Reader for JsonReader {
    fn block_count(&self) -> usize {
        self.lines.block_count()
    }

    fn bytes(&self) -> u64 {
        self.lines.bytes()
    }

    fn open(
        &self,
        block: usize,
        columns: &[usize],
    ) -> Result<Box<dyn BlockCursor + '_>, DataError> {
        let cells =
            columns.iter().map(|&column| (self.keys[column].as_str(), Vec::new())).collect();
        Ok(Box::new(JsonCursor {
            lines: self.lines.cursor(block)?,
            keys: &self.keys,
            cells,
            text: Vec::new(),
        }))
    }

    fn cut(&self, size: BlockSize) -> Result<Arc<dyn Reader>, DataError> {
        Ok(Arc::new(Self { lines: self.lines.recut(size)?, keys: self.keys.clone() }))
    }

    fn splits(&self) -> Result<Option<Splits>, DataError> {
        self.lines.splits()
    }

    fn files(&self) -> Vec<DataFile> {
        self.lines.files()
    }
}

struct JsonCursor<'r> {
    lines: RecordCursor<'r>,
    keys: &'r [String],
    /// For each key that is wanted, the rows that have it, and where their values are in `text`.
    cells: HashMap<&'r str, Vec<(usize, Extent)>>,
    text: Vec<u8>,
}

impl BlockCursor for JsonCursor<'_> {
    fn advance(&mut self) -> Result<usize, DataError> {
        let rows = self.lines.advance()?;
        self.text.clear();
        self.cells.values_mut().for_each(Vec::clear);
        each_member(&self.lines, |row, key, value| {
            let Some(cells) = self.cells.get_mut(key) else { return Ok(()) };
            if cells.last().is_some_and(|(last, _)| *last == row) {
                return Err(format!("it has the key `{key}` twice"));
            }
            let start = self.text.len();
            if value.starts_with('"') {
                let string =
                    JsonString::deserialize(&mut serde_json::Deserializer::from_str(value));
                self.text
                    .extend_from_slice(string.map_err(|error| error.to_string())?.0.as_bytes());
            } else {
                self.text.extend_from_slice(value.as_bytes());
            }
            cells.push((
                row,
                if value == "null" { Extent::MISSING } else { Extent::new(start, self.text.len()) },
            ));
            Ok(())
        })?;
        Ok(rows)
    }

    fn cells(&mut self, column: usize, extents: &mut Vec<Extent>) -> &[u8] {
        extents.clear();
        extents.resize(self.lines.window.rows.len(), Extent::MISSING);
        for &(row, extent) in &self.cells[self.keys[column].as_str()] {
            extents[row] = extent;
        }
        &self.text
    }

    fn bytes_passed(&self) -> u64 {
        self.lines.bytes_passed()
    }

    fn place(&self, _: usize, row: usize) -> Option<Place> {
        self.lines.place(0, row)
    }
}
