//! The rows of a Parquet file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::sync::Arc;

use polars::io::parquet::metadata::{FileMetadata, FileMetadataRef};
use polars::prelude::{
    ArrowDataType as Arrow, ArrowField, ArrowSchema, ArrowTimeUnit, Categories, DataType, ParquetReader, SerReader,
};
use polars_parquet::read::schema::{SchemaInferenceOptions, parquet_to_arrow_schema_with_options};
use polars_parquet::write::schema_to_metadata_key;
use polars_parquet_format::PageHeader;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;

use super::rows::{MAX_LINE_BYTES, check_expansion};
use crate::error::{Result, Within, ensure, invalid};
use crate::table::column::{Column, Kind};
use crate::table::field::unique_names;
use crate::table::frame::column_of;
use crate::table::sheet::Table;

pub struct Parquet {
    file: File,
    /// With the [`plain_schema`] in place of the file's own.
    metadata: FileMetadataRef,
    /// What Arrow's schema adds to each plain type. It is `Binary` where a column cannot be read.
    declared: Vec<Option<DataType>>,
    pub names: Vec<String>,
    pub rows: usize,
}

impl Parquet {
    pub fn open(file: File) -> Result<Self> {
        guarded(|| {
            let mut reader = ParquetReader::new(file.try_clone()?);
            let (schema, mut metadata) = (reader.schema()?, reader.get_metadata()?.as_ref().clone());
            check_pages(&file, &metadata)?;
            let mut notes = metadata.key_value_metadata.take().into_iter().flatten();
            let pandas = notes.find(|note| note.key == "pandas").and_then(|note| note.value).unwrap_or_default();
            let categorical = categorical(&pandas);
            metadata.key_value_metadata = Some(vec![schema_to_metadata_key(&plain_schema(&metadata, &schema))]);
            let declared = |field: &ArrowField| match declared(field.dtype()) {
                None if categorical.contains(field.name.as_str()) => Some(categories()),
                kind => kind,
            };
            Ok(Self {
                names: unique_names(schema.iter_names().map(|name| name.as_str())),
                declared: schema.iter_values().map(declared).collect(),
                rows: metadata.num_rows,
                metadata: Arc::new(metadata),
                file,
            })
        })
    }

    /// At most `count` rows. A chunk ends early where its text is long.
    pub fn slice(&self, first: usize, count: usize, unused: &[bool], is_chunk: bool) -> Result<Table> {
        let mut count = count.min(self.rows.saturating_sub(first));
        let decoded = |column: &usize| !unused[*column] && self.declared[*column] != Some(DataType::Binary);
        let wanted: Vec<usize> = (0..self.names.len()).filter(decoded).collect();
        let (mut start, mut bytes, mut cells) = (0usize, 0usize, 0usize);
        for group in &self.metadata.row_groups {
            if start < first + count && first < start.saturating_add(group.num_rows()) {
                let fields = wanted.iter().filter_map(|&column| self.metadata.schema().fields().get(column));
                for part in fields.filter_map(|field| group.columns_under_root_iter(field.name())).flatten() {
                    bytes = bytes.saturating_add(part.uncompressed_size() as usize);
                    cells = cells.saturating_add(group.num_rows());
                }
            }
            start = start.saturating_add(group.num_rows());
        }
        check_expansion(bytes, cells)?;
        let frame = guarded(|| {
            let reader = ParquetReader::new(self.file.try_clone()?).with_slice(Some((first, count)));
            let mut reader = reader.with_projection(Some(wanted.clone()));
            reader.set_metadata(self.metadata.clone());
            Ok(reader.finish()?)
        })?;
        count = if wanted.is_empty() { count } else { frame.height() };
        // Equal texts are still one in the frame, and become many only in our columns.
        let text_bytes = |rows| -> usize {
            let head = frame.head(Some(rows));
            head.columns()
                .iter()
                .flat_map(|series| series.str())
                .flat_map(|texts| texts.iter().flatten())
                .map(str::len)
                .sum()
        };
        let mut bytes = text_bytes(count);
        while is_chunk && count > 1 && bytes > MAX_LINE_BYTES {
            count /= 2;
            bytes = text_bytes(count);
        }
        check_expansion(bytes, count * wanted.len())?;
        let unread = |name: &String| Column::of_texts(name, Kind::Unreadable, [""; 0]);
        let mut columns: Vec<Column> = self.names.iter().map(unread).collect();
        for (&column, series) in wanted.iter().zip(frame.head(Some(count)).columns()) {
            let declared = self.declared[column].as_ref().unwrap_or(series.dtype());
            columns[column] = guarded(|| column_of(&self.names[column], series, declared))?;
        }
        Ok(Table::of_columns(columns, count))
    }
}

/// polars reserves whatever a page's header claims, and a failed allocation ends the process. So no page may claim
/// more than the file's summary does, by which the limits are checked. Any other damage is left to polars.
fn check_pages(file: &File, metadata: &FileMetadata) -> Result<()> {
    let mut reader = BufReader::with_capacity(256, file);
    for part in metadata.row_groups.iter().flat_map(|group| group.parquet_columns()) {
        // Writers differ on what the summary counts.
        let most_bytes = part.uncompressed_size().max(MAX_LINE_BYTES as i64);
        reader.seek(SeekFrom::Start(part.byte_range().start))?;
        while reader.stream_position()? < part.byte_range().end
            && let Ok(page) =
                PageHeader::read_from_in_protocol(&mut TCompactInputProtocol::new(&mut reader, MAX_LINE_BYTES))
        {
            let values =
                [page.data_page_header.map(|own| own.num_values), page.data_page_header_v2.map(|own| own.num_values)];
            ensure!(
                i64::from(page.uncompressed_page_size) <= most_bytes
                    && values.into_iter().flatten().all(|count| i64::from(count) <= part.num_values())
                    && page.dictionary_page_header.is_none_or(|own| own.num_values / 8 <= page.uncompressed_page_size),
                "a page of it is damaged"
            );
            reader.seek_relative(page.compressed_page_size.max(0).into())?;
        }
    }
    Ok(())
}

/// Parquet's own types, since polars refuses some extensions and offsets in Arrow's schema. That gives only the units of
/// times that Parquet stores as bare integers.
fn plain_schema(metadata: &FileMetadata, arrow: &ArrowSchema) -> ArrowSchema {
    // Nanoseconds would reach only from 1678 to 2262.
    let options = SchemaInferenceOptions { int96_coerce_to_timeunit: ArrowTimeUnit::Microsecond };
    let mut plain = parquet_to_arrow_schema_with_options(metadata.schema().fields(), &Some(options));
    for (field, meant) in plain.iter_values_mut().zip(arrow.iter_values()) {
        field.dtype = match (&field.dtype, &meant.dtype) {
            (Arrow::Int64, Arrow::Timestamp(unit, _)) => Arrow::Timestamp(*unit, None),
            (Arrow::Int64, Arrow::Duration(_) | Arrow::Date64) | (Arrow::Int32, Arrow::Time32(_)) => {
                meant.dtype.clone()
            }
            _ => continue,
        };
    }
    plain
}

fn categories() -> DataType {
    DataType::from_categories(Categories::global())
}

/// The columns that pandas calls categorical. polars keeps that only for text.
fn categorical(pandas: &str) -> HashSet<String> {
    let pandas: serde_json::Value = serde_json::from_str(pandas).unwrap_or_default();
    let columns =
        pandas["columns"].as_array().into_iter().flatten().filter(|column| column["pandas_type"] == "categorical");
    columns.filter_map(|column| column["field_name"].as_str().map(String::from)).collect()
}

fn declared(kind: &Arrow) -> Option<DataType> {
    match kind {
        Arrow::Extension(extension) => declared(&extension.inner),
        Arrow::Dictionary(..) => Some(categories()),
        Arrow::Float16 | Arrow::BinaryView | Arrow::FixedSizeBinary(_) | Arrow::Interval(_) => Some(DataType::Binary),
        Arrow::Decimal256(..) => Some(DataType::Binary),
        _ => kind.is_nested().then_some(DataType::Binary),
    }
}

/// polars panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    outcome.unwrap_or_else(|_| Err(invalid!("it is damaged"))).within("cannot read it as Parquet")
}
