//! Parquet: a block for each row group. A scan reads only the columns that it is asked for.

use super::names;
use super::options::Options;
use super::text_source::unreadable;
use crate::table::reader::{BlockCursor, Reader};
use crate::table::typing::Content;
use crate::table::{
    BATCH_RECORDS, BlockSize, DAY, DataError, DataFile, FileFormat, Table, Type, Value,
};
use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, Decimal128Array, new_null_array, types as arrow,
};
use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type as PhysicalType;
use parquet::errors::ParquetError;
use std::fs::File;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

struct ParquetReader {
    files: Arc<[ParquetFile]>,
    /// A file, and some of its records.
    blocks: Vec<(usize, Range<u64>)>,
    is_renamed: bool,
}

struct ParquetFile {
    path: PathBuf,
    metadata: ArrowReaderMetadata,
    /// For each column of the table, its field in this file.
    fields: Vec<usize>,
}

impl ParquetFile {
    fn open(path: PathBuf) -> Result<Self, ParquetError> {
        // The types that Arrow would restore, such as dictionaries, are of no use here.
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let own = ArrowReaderMetadata::load(&File::open(&path)?, options)?;
        let stored = own.parquet_schema().root_schema().get_fields();
        let (bytes, records) = (field_bytes(&own), own.metadata().file_metadata().num_rows());
        let fields = own.schema().fields().iter().zip(stored).zip(bytes);
        let wanted = fields.map(|((field, stored), bytes)| {
            let kind = match field.data_type() {
                // Only a dictionary of few values makes text this small.
                DataType::Utf8 if bytes < records.saturating_add(records / 2) => {
                    DataType::Dictionary(DataType::UInt32.into(), DataType::LargeUtf8.into())
                }
                DataType::Utf8 => DataType::LargeUtf8,
                // Spark's old timestamps would overflow in nanoseconds.
                DataType::Timestamp(..) if stored.get_physical_type() == PhysicalType::INT96 => {
                    DataType::Timestamp(TimeUnit::Microsecond, None)
                }
                other => other.clone(),
            };
            field.as_ref().clone().with_data_type(kind)
        });
        let schema = Arc::new(Schema::new(wanted.collect::<Vec<_>>()));
        let metadata = ArrowReaderMetadata::try_new(
            own.metadata().clone(),
            ArrowReaderOptions::new().with_schema(schema),
        )?;
        Ok(Self { path, fields: (0..stored.len()).collect(), metadata })
    }

    fn field(&self, column: usize) -> &FieldRef {
        &self.metadata.schema().fields()[self.fields[column]]
    }

    /// The records of each row group.
    fn groups(&self) -> impl Iterator<Item = Range<u64>> {
        self.metadata.metadata().row_groups().iter().scan(0_u64, |end, group| {
            let start = std::mem::replace(end, end.saturating_add(group.num_rows().max(0) as u64));
            Some(start..*end)
        })
    }

    fn bytes(&self) -> u64 {
        self.metadata
            .metadata()
            .row_groups()
            .iter()
            .map(|group| group.compressed_size().max(0) as u64)
            .sum()
    }

    fn fault(&self, why: &dyn std::fmt::Display) -> DataError {
        unreadable(&self.path.display().to_string(), why)
    }
}

/// The size of each of a file's fields, uncompressed.
fn field_bytes(file: &ArrowReaderMetadata) -> Vec<i64> {
    let mut bytes = vec![0_i64; file.schema().fields().len()];
    for group in file.metadata().row_groups() {
        for (leaf, chunk) in group.columns().iter().enumerate() {
            let total = &mut bytes[file.parquet_schema().get_column_root_idx(leaf)];
            *total = total.saturating_add(chunk.uncompressed_size());
        }
    }
    bytes
}

/// The table of some files.
pub fn table(name: &str, paths: Vec<PathBuf>, options: &Options) -> Result<Table, DataError> {
    let (mut columns, mut files) = (Vec::new(), Vec::<ParquetFile>::new());
    for path in paths {
        let shown = path.display().to_string();
        let mut file = ParquetFile::open(path).map_err(|error| unreadable(&shown, &error))?;
        let own =
            file.metadata.schema().fields().iter().map(|field| field.name().clone()).collect();
        let own = names::chosen(own, options.columns.as_deref(), &shown)?;
        if let Some(first) = files.first() {
            file.fields = names::aligned(&columns, &own, &shown)?;
            let kinds = |column| [&file, first].map(|file| type_of(file.field(column).data_type()));
            if let Some(column) =
                (0..columns.len()).find(|&column| kinds(column)[0] != kinds(column)[1])
            {
                let [here, there] =
                    [&file, first].map(|file| match file.field(column).data_type() {
                        DataType::Dictionary(_, values) => &**values,
                        other => other,
                    });
                let name = &columns[column];
                return Err(DataError::new(format!(
                    "the column `{name}` is {here} in {shown}, but {there} in the first file"
                )));
            }
        } else {
            columns = own;
        }
        files.push(file);
    }
    let content = |(column, name): (usize, String)| {
        let stored = files[0].field(column).data_type();
        let content = type_of(stored).map(Content::Values).unwrap_or_else(|| {
            let what = if stored.is_nested() {
                "is nested".to_owned()
            } else {
                format!("has the type {stored}, which is not supported")
            };
            let error = DataError::new(format!(
                "the column `{name}` of {} {what}",
                files[0].path.display()
            ));
            Content::Unreadable(error.with_help("select only other columns, or convert it first"))
        });
        (name, content)
    };
    let contents = columns.into_iter().enumerate().map(content).collect();
    let groups =
        files.iter().enumerate().flat_map(|(at, file)| file.groups().map(move |rows| (at, rows)));
    let mut blocks: Vec<_> = groups.collect();
    blocks.resize(blocks.len().max(1), (0, 0..0));
    let reader =
        ParquetReader { files: files.into(), blocks, is_renamed: options.columns.is_some() };
    Table::over(name, Arc::new(reader), contents, &options.values)
}

impl Reader for ParquetReader {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn bytes(&self) -> u64 {
        self.files.iter().map(ParquetFile::bytes).sum()
    }

    fn known_records(&self, block: usize) -> Option<u64> {
        Some(self.blocks[block].1.end - self.blocks[block].1.start)
    }

    fn open(
        &self,
        block: usize,
        columns: &[usize],
    ) -> Result<Box<dyn BlockCursor + '_>, DataError> {
        let (file, rows) = (&self.files[self.blocks[block].0], &self.blocks[block].1);
        let mut fields: Vec<usize> = columns.iter().map(|&column| file.fields[column]).collect();
        fields.sort_unstable();
        fields.dedup();
        let groups = file
            .groups()
            .enumerate()
            .filter(|(_, group)| group.start < rows.end && rows.start < group.end);
        let (groups, ranges): (Vec<usize>, Vec<_>) = groups.unzip();
        let start = || {
            let mut builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
                File::open(&file.path)?,
                file.metadata.clone(),
            )
            .with_projection(ProjectionMask::roots(
                file.metadata.parquet_schema(),
                fields.iter().copied(),
            ))
            .with_row_groups(groups)
            .with_batch_size(BATCH_RECORDS);
            if let Some(first) = ranges.first().filter(|&first| first != rows) {
                builder = builder
                    .with_offset((rows.start - first.start) as usize)
                    .with_limit((rows.end - rows.start) as usize);
            }
            builder.build()
        };
        let batches = start().map_err(|error| file.fault(&error))?;
        Ok(Box::new(ParquetCursor { file, batches, fields, arrays: Vec::new() }))
    }

    fn cut(&self, size: BlockSize) -> Result<Arc<dyn Reader>, DataError> {
        let mut blocks = Vec::new();
        for (at, file) in self.files.iter().enumerate() {
            let records = file.groups().last().map_or(0, |group| group.end);
            blocks.extend(size.ranges(records, file.bytes())?.into_iter().map(|rows| (at, rows)));
        }
        Ok(Arc::new(Self { files: self.files.clone(), blocks, ..*self }))
    }

    fn files(&self) -> Vec<DataFile> {
        let describe = |file: &ParquetFile| DataFile {
            path: file.path.clone(),
            format: FileFormat::Parquet,
            is_plain: !self.is_renamed,
        };
        self.files.iter().map(describe).collect()
    }
}

struct ParquetCursor<'r> {
    file: &'r ParquetFile,
    batches: ParquetRecordBatchReader,
    /// The fields that are read, in order, and the batch's array for each.
    fields: Vec<usize>,
    arrays: Vec<ArrayRef>,
}

impl BlockCursor for ParquetCursor<'_> {
    fn advance(&mut self) -> Result<usize, DataError> {
        let Some(batch) = self.batches.next() else { return Ok(0) };
        let batch = batch.map_err(|error| self.file.fault(&error))?;
        let arrays =
            batch.columns().iter().zip(batch.schema_ref().fields()).map(|(array, field)| {
                let outside = || {
                    format!(
                        "the column `{}` has a date outside the years -9999 to 9999",
                        field.name()
                    )
                };
                converted(array).ok_or_else(|| self.file.fault(&outside()))
            });
        self.arrays = arrays.collect::<Result<_, _>>()?;
        Ok(batch.num_rows())
    }

    fn array(&mut self, column: usize) -> Option<ArrayRef> {
        Some(self.arrays[self.fields.binary_search(&self.file.fields[column]).ok()?].clone())
    }
}

fn type_of(stored: &DataType) -> Option<Type> {
    Some(match stored {
        DataType::Null => Type::Null,
        DataType::Boolean => Type::Boolean,
        DataType::UInt64 => Type::Decimal(0),
        _ if stored.is_integer() => Type::Integer,
        DataType::Decimal128(_, scale) => Type::Decimal(u8::try_from(*scale).ok()?),
        DataType::Float32 | DataType::Float64 => Type::Float,
        DataType::LargeUtf8 | DataType::Dictionary(..) => Type::Text,
        DataType::Date32 => Type::Date,
        DataType::Timestamp(_, zone) => Type::Timestamp { zoned: zone.is_some() },
        DataType::Time32(TimeUnit::Millisecond) | DataType::Time64(_) => Type::Time,
        _ => return None,
    })
}

/// The array that its [`Type`] names, unless it has a date that no calendar here can show.
fn converted(array: &ArrayRef) -> Option<ArrayRef> {
    fn whole<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &ArrayRef) -> ArrayRef {
        Arc::new(array.as_primitive::<T>().unary::<_, arrow::Int64Type>(Into::into))
    }
    fn times<T: ArrowPrimitiveType<Native: Into<i128>>>(
        array: &ArrayRef,
        unit: i128,
    ) -> Decimal128Array {
        array.as_primitive::<T>().unary(|count| count.into() * unit)
    }
    fn are_dates(nanos: impl Iterator<Item = i128>) -> bool {
        let (least, most) =
            nanos.fold((0, 0), |(least, most), next| (next.min(least), next.max(most)));
        [least, most].iter().all(|&nanos| Value::Timestamp(nanos, false).clock().is_some())
    }
    let kind = type_of(array.data_type())?;
    let digits = match array.data_type() {
        DataType::Null => return Some(new_null_array(&kind.arrow(), array.len())),
        DataType::Int8 => return Some(whole::<arrow::Int8Type>(array)),
        DataType::Int16 => return Some(whole::<arrow::Int16Type>(array)),
        DataType::Int32 => return Some(whole::<arrow::Int32Type>(array)),
        DataType::UInt8 => return Some(whole::<arrow::UInt8Type>(array)),
        DataType::UInt16 => return Some(whole::<arrow::UInt16Type>(array)),
        DataType::UInt32 => return Some(whole::<arrow::UInt32Type>(array)),
        DataType::Date32 => {
            let days = array.as_primitive::<arrow::Date32Type>();
            // Any day within 2,800 years of 1970 will do, and testing that is quick.
            let are_near = days.values().iter().fold(0, |all, day| all | day ^ day >> 31) < 1 << 20;
            return (are_near || are_dates(days.iter().flatten().map(|day| i128::from(day) * DAY)))
                .then(|| whole::<arrow::Date32Type>(array));
        }
        DataType::Float32 => {
            // Through its shortest spelling, so that 0.1 does not become 0.10000000149.
            let widen = |number: f32| number.to_string().parse().unwrap_or(f64::NAN);
            return Some(Arc::new(
                array.as_primitive::<arrow::Float32Type>().unary::<_, arrow::Float64Type>(widen),
            ));
        }
        DataType::Decimal128(..) => array.as_primitive::<arrow::Decimal128Type>().clone(),
        DataType::UInt64 => times::<arrow::UInt64Type>(array, 1),
        DataType::Timestamp(TimeUnit::Millisecond, _) => {
            times::<arrow::TimestampMillisecondType>(array, 1_000_000)
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            times::<arrow::TimestampMicrosecondType>(array, 1_000)
        }
        DataType::Timestamp(..) => times::<arrow::TimestampNanosecondType>(array, 1),
        DataType::Time32(_) => times::<arrow::Time32MillisecondType>(array, 1_000_000),
        DataType::Time64(TimeUnit::Microsecond) => {
            times::<arrow::Time64MicrosecondType>(array, 1_000)
        }
        DataType::Time64(_) => times::<arrow::Time64NanosecondType>(array, 1),
        _ => return Some(array.clone()),
    };
    (kind.is_number() || are_dates(digits.iter().flatten()))
        .then(|| Arc::new(digits.with_data_type(kind.arrow())) as _)
}
