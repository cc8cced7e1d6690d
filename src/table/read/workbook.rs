//! The rows of an xlsx workbook.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use calamine::{Data, DataRef, ExcelDateTime, ExcelDateTimeType, Reader, SheetType, SheetVisible, Xlsx};
use csv::StringRecord;
use zip::ZipArchive;

use super::rows::{MAX_LINE_BYTES, MAX_TEXT_BYTES, Row, Rows, check_columns};
use crate::error::{Error, Result, ensure, invalid};
use crate::table::column::NO_RESULT;
use crate::table::field::find_column;
use crate::text::{push_exact, quoted};

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const MAX_CELLS: usize = 25_000_000;

/// Excel counts days from 1900. A column whose moments all lie within that year holds hours that ran past 24:00.
const FIRST_YEAR: f64 = 366.0;

type Archive = ZipArchive<BufReader<File>>;
type Workbook = Xlsx<BufReader<File>>;

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Number(f64),
    /// Days, formatted as a date or a time of day.
    Moment(f64),
    /// A place in the worksheet's texts.
    Text(usize),
    /// A formula whose result is zero, which is also what programs store that do not calculate.
    ZeroResult,
    NoResult,
}

/// Only the cells that hold something: a dense range would let one far cell ask for any amount of memory.
#[derive(Default)]
struct Worksheet {
    cells: Vec<((u32, u32), Value)>,
    /// A shared text is here once, however many cells show it.
    texts: Vec<String>,
    has_other_results: bool,
    /// The columns with a moment past the [`FIRST_YEAR`].
    dated: HashSet<u64>,
}

/// The rows of the wanted worksheet, or of the fullest visible one.
pub fn rows(file: File, wanted: Option<&str>, notes: &mut Vec<String>) -> Result<Rows> {
    let mut archive = ZipArchive::new(BufReader::new(file.try_clone()?)).map_err(unreadable)?;
    let awaits_calculation = inspect(&mut archive)?;
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(unreadable)?;
    let all = workbook.sheet_names();
    let names: Vec<String> = match wanted {
        Some(wanted) => {
            let absent = |_| invalid!("there is no worksheet {wanted:?}; the worksheets are {}", quoted(&all));
            vec![all[find_column(&all, wanted).map_err(absent)?].clone()]
        }
        None => {
            let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
            sheets.filter(|sheet| sheet.visible == SheetVisible::Visible).map(|sheet| sheet.name.clone()).collect()
        }
    };
    let (mut name, mut fullest, mut choices) = ("", Worksheet::default(), 0);
    for candidate in &names {
        let sheet = Worksheet::read(&mut workbook, candidate, MAX_CELLS - fullest.cells.len())?;
        choices += usize::from(!sheet.cells.is_empty());
        if sheet.cells.len() > fullest.cells.len() {
            (name, fullest) = (candidate, sheet);
        }
    }
    ensure!(choices > 0, "it is empty");
    notes.extend(
        (choices > 1).then(|| format!("Read the worksheet {name:?}, the fullest of {choices}; --sheet names another.")),
    );

    let (Worksheet { cells, texts, has_other_results, dated }, is_1904) = (fullest, workbook.has_1904_epoch());
    let (first, last) =
        cells.iter().fold((u32::MAX, 0), |(first, last), ((_, column), _)| (first.min(*column), last.max(*column)));
    let width = (last - first) as usize + 1;
    check_columns(width)?;
    // Finding merged cells costs another pass, and a worksheet without gaps has none.
    let has_gaps = cells.chunk_by(|a, b| a.0.0 == b.0.0).any(|row| row.len() < width);
    let merges = if has_gaps && mentions_merges(&mut archive)? {
        workbook.merge_cells_by_sheet_name(name).map_err(unreadable)?
    } else {
        Vec::new()
    };
    let last_rows: HashMap<(u32, u32), u32> = merges.iter().map(|merge| (merge.start, merge.end.0)).collect();
    // Each column's latest cell, and the last row that it covers.
    let (mut cells, mut latest) = (cells.into_iter().peekable(), vec![None; width]);
    let mut shown = String::new();
    let mut next_row = move |line: u32, cells: &mut dyn Iterator<Item = ((u32, u32), Value)>| {
        for (place, value) in cells {
            latest[(place.1 - first) as usize] = Some((value, last_rows.get(&place).copied().unwrap_or(line)));
        }
        let mut row = Row {
            line: line as usize + 1,
            record: StringRecord::with_capacity(16 * width, width),
            numbers: Vec::with_capacity(width),
        };
        for (cell, column) in latest.iter().zip(u64::from(first)..) {
            let (number, text) = match cell.filter(|&(_, last_row)| line <= last_row).map(|(value, _)| value) {
                None => (f64::NAN, ""),
                Some(Value::Text(place)) => (f64::NAN, texts[place].as_str()),
                Some(Value::Moment(days)) if days >= 1.0 && dated.contains(&column) => {
                    (f64::NAN, &*date(days, is_1904))
                }
                Some(Value::Number(number) | Value::Moment(number)) => {
                    shown.clear();
                    push_exact(&mut shown, number);
                    (number, shown.as_str())
                }
                Some(Value::ZeroResult) if has_other_results || !awaits_calculation => (0.0, "0"),
                Some(_) => (f64::NAN, &*format!("{NO_RESULT}{}{}", letters(column), row.line)),
            };
            row.numbers.push(number);
            row.record.push_field(text);
            ensure!(TooLarge: row.record.as_slice().len() <= MAX_LINE_BYTES, "row {} is longer than the limit of 16 MB", row.line);
        }
        Ok(Some(row))
    };
    Ok(Box::new(std::iter::from_fn(move || {
        let line = cells.peek()?.0.0;
        Some(next_row(line, &mut std::iter::from_fn(|| cells.next_if(|((row, _), _)| *row == line))))
    })))
}

/// Refuses an archive that unpacks too far, and tells whether its writer left the formulas for Excel to calculate.
fn inspect(archive: &mut Archive) -> Result<bool> {
    let mut total = 0u64;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        total = total.saturating_add(part.size());
        ensure!(TooLarge: total <= MAX_UNPACKED_BYTES, "it unpacks to more than the limit of 1 GB; save it as CSV or Parquet");
        check_text(if part.name_raw().ends_with(b"sharedStrings.xml") { part.size() as usize } else { 0 })?;
        // The parser holds each text whole. Ordinary worksheets are not packed as tightly as this.
        if part.size() > (MAX_LINE_BYTES as u64).max(part.compressed_size().saturating_mul(50)) {
            let mut xml = BufReader::new(part);
            while let length @ 1.. = xml.by_ref().take(MAX_LINE_BYTES as u64).skip_until(b'<').map_err(unreadable)? {
                ensure!(TooLarge: length < MAX_LINE_BYTES, "a cell is longer than the limit of 16 MB");
            }
        }
    }
    let mut settings = String::new();
    if let Ok(part) = archive.by_name("xl/workbook.xml") {
        part.take(1 << 20).read_to_string(&mut settings).map_err(unreadable)?;
    }
    Ok(["fullCalcOnLoad=\"1\"", "fullCalcOnLoad=\"true\""].iter().any(|flag| settings.contains(flag)))
}

/// Whether any part holds the word `mergeCell`. Looking for its rarest letter is several times as fast as parsing.
fn mentions_merges(archive: &mut Archive) -> Result<bool> {
    for index in 0..archive.len() {
        let mut part = BufReader::with_capacity(1 << 16, archive.by_index(index).map_err(unreadable)?);
        while part.skip_until(b'g')? > 0 {
            // A word that the buffer's end cuts short counts too.
            let rest = part.fill_buf()?;
            if !rest.is_empty() && rest.iter().zip(b"eCell").all(|(found, wanted)| found == wanted) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

impl Worksheet {
    fn read(workbook: &mut Workbook, name: &str, most_cells: usize) -> Result<Self> {
        let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
        let (mut sheet, mut shared, mut bytes) = (Self::default(), HashMap::new(), 0);
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
            let mut keep = |text: String| {
                bytes += text.len();
                (!text.trim().is_empty()).then(|| {
                    sheet.texts.push(text);
                    Value::Text(sheet.texts.len() - 1)
                })
            };
            let value = match (cell.value, cell.formula.is_some()) {
                (DataRef::Empty, is_formula) => is_formula.then_some(Value::NoResult),
                (DataRef::Float(0.0), true) => Some(Value::ZeroResult),
                (DataRef::Float(number), _) => Some(Value::Number(number)),
                (DataRef::SharedString(text), _) => *shared.entry(text.as_ptr()).or_insert_with(|| keep(text.into())),
                (DataRef::DateTime(moment), true) if moment.as_f64() == 0.0 => Some(Value::ZeroResult),
                (DataRef::DateTime(moment), _) if moment.is_datetime() => {
                    sheet.dated.extend((moment.as_f64() > FIRST_YEAR).then_some(u64::from(cell.pos.1)));
                    Some(Value::Moment(moment.as_f64()))
                }
                (DataRef::DateTime(duration), _) => Some(Value::Number(duration.as_f64())),
                (other, _) => keep(Data::from(other).to_string()),
            };
            sheet.has_other_results |=
                cell.formula.is_some() && !matches!(value, Some(Value::ZeroResult | Value::NoResult));
            sheet.cells.extend(value.map(|value| (cell.pos, value)));
            ensure!(TooLarge: sheet.cells.len() <= most_cells, "it has more than the limit of {MAX_CELLS} filled cells; save it as CSV or Parquet");
            check_text(bytes)?;
        }
        Ok(sheet)
    }
}

fn date(days: f64, is_1904: bool) -> String {
    let (year, month, day, hour, minute, second, milli) =
        ExcelDateTime::new(days, ExcelDateTimeType::DateTime, is_1904).to_ymd_hms_milli();
    let time = format!(" {hour:02}:{minute:02}:{second:02}.{milli:03}");
    format!("{year:04}-{month:02}-{day:02}{}", time.trim_end_matches(".000").trim_end_matches(" 00:00:00"))
}

fn check_text(bytes: usize) -> Result<()> {
    ensure!(TooLarge: bytes <= MAX_TEXT_BYTES, "its text unpacks to more than the limit of 200 MB; save it as CSV");
    Ok(())
}

/// A, B, … Z, AA for the columns from 0.
fn letters(column: u64) -> String {
    let before = (column / 26).checked_sub(1).map(letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    invalid!("it is a zip archive but not a readable xlsx workbook ({error}); save it again as .xlsx or CSV")
}
