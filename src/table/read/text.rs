//! Delimited text: finding its delimiter, and splitting its lines.

use std::io::{BufRead, BufReader, Read};

use csv::StringRecord;
use encoding_rs::Encoding;

use super::bytes::Bytes;
use super::rows::{MAX_LINE_BYTES, Row, Rows};
use crate::error::{Error, Result, ensure, invalid};
use crate::table::dates::{clock, is_date};
use crate::table::numbers::{is_missing, is_number};

/// The delimiter of a file's first lines, from the `header` on. A space stands for any run of spaces and tabs.
pub fn sniff(sample: &str, header: usize) -> char {
    let sample = sample.replace("\r\n", "\n");
    let all = sample.split(['\r', '\n']).skip(header.saturating_sub(1)).filter(|line| !line.trim().is_empty());
    let mut lines: Vec<&str> = all.filter(|line| !line.starts_with("# ")).take(100).collect();
    // Titles lie at the top, notes at the bottom, and the sample's last line may be cut.
    lines.truncate(lines.len() - lines.len() / 8);
    let body = &lines[lines.len() / 3..];
    let first_cell = |line: &str, mark: char| line.split(mark).next().unwrap_or_default().to_owned();
    // A header that the mark splits like the rows, but that has too few names for their words, settles it.
    let has_header = |mark: char| {
        let least = body.iter().map(|line| words(&first_cell(line, mark)).len()).min().unwrap_or(0);
        let is_alike = |line: &str| body.iter().all(|row| row.split(mark).count() == line.split(mark).count());
        lines.iter().any(|line| is_alike(line) && words(&first_cell(line, mark)).len() < least)
    };
    let other_delimiter = |line: &&str| {
        line.contains([';', '\t', '|']) || words(line).len() > 1 && words(line).iter().all(|word| is_value(word))
    };
    let mut text = body.join("\n") + "\n";
    if body.iter().all(other_delimiter) && !has_header(',') {
        // The sniffer would take decimal commas for delimiters.
        let between_digits =
            |at: usize| at > 0 && [at - 1, at + 1].iter().all(|&beside| text.as_bytes()[beside].is_ascii_digit());
        text = text
            .char_indices()
            .map(|(at, letter)| if letter == ',' && between_digits(at) { '.' } else { letter })
            .collect();
    }
    let usual: Vec<u8> = b",;\t|"
        .iter()
        .copied()
        .filter(|&mark| 2 * text.lines().filter(|line| line.contains(char::from(mark))).count() > body.len())
        .collect();
    // The sniffer takes longer to start than a small table to fit, so it is asked only if there is a choice.
    let sniff = || csv_nose::Sniffer::new().quote(csv_nose::Quote::Some(b'"')).sniff_bytes(text.as_bytes()).ok();
    let sniffed = (usual.len() > 1).then(sniff).flatten().map(|metadata| metadata.dialect.delimiter);
    let delimiter = sniffed.filter(|delimiter| usual.contains(delimiter)).or(usual.first().copied()).map(char::from);
    // The sniffer takes no run of spaces as one delimiter, and so sees several numbers in one cell.
    let crowded = |cell: &str| {
        !is_number(cell.trim())
            && !is_date(cell.trim(), true)
            && words(cell).iter().filter(|word| is_number(word)).count() > 1
            && is_number(words(cell)[0])
    };
    let is_one_cell = |line: &str| words(line).len() == 1 || is_date(line, true) || clock(line).is_some();
    match delimiter {
        Some(mark) if !body.iter().all(|line| crowded(&first_cell(line, mark))) || has_header(mark) => mark,
        None if body.iter().all(|line| is_one_cell(line.trim())) => ',',
        _ => ' ',
    }
}

/// Only `"` quotes. `guessed` is the encoding that the text was decoded from, if nobody named it.
pub fn rows(input: Bytes, delimiter: char, guessed: Option<&'static Encoding>) -> Result<Rows> {
    ensure!(delimiter.is_ascii() && !"\"\r\n".contains(delimiter), "{delimiter:?} cannot be a delimiter");
    let input = UnixLines { input: BufReader::new(input), after_return: false, line_length: 0 };
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).terminator(csv::Terminator::Any(b'\n'));
    // Between spaces, the parser only finds the lines.
    builder.delimiter(if delimiter == ' ' { 0 } else { delimiter as u8 }).quoting(delimiter != ' ');
    let (mut reader, mut record) = (builder.from_reader(input), StringRecord::new());
    let mut next = move || loop {
        reader.get_mut().line_length = 0;
        let found = reader.read_record(&mut record);
        // The parser counts a record from before the blank lines above it, but knows where it ends.
        let text = record.as_slice();
        let breaks = text.bytes().filter(|&byte| byte == b'\n').count();
        let first = record.position().map_or(1, csv::Position::line) as usize;
        let line = (reader.position().line() as usize).saturating_sub(1 + breaks).max(first);
        match found {
            Ok(false) => return Ok(None),
            Ok(true) if text.chars().all(|letter| letter.is_whitespace() || letter == '\u{1a}') => continue,
            Ok(true) => guessed.map_or(Ok(()), |encoding| check_unmixed(text, encoding, line))?,
            Err(error) if error.is_io_error() => return Err(invalid!("from line {first} on: {error}")),
            Err(_) => return Err(misfit(line, "is not UTF-8")),
        }
        let record = if delimiter == ' ' { words(text).into() } else { record.clone() };
        return Ok(Some(Row { line, record, numbers: Vec::new() }));
    };
    Ok(Box::new(std::iter::from_fn(move || next().transpose().map(|row| row.map(Some)))))
}

/// Refuses a line from another file, in which UTF-8 spells letters that the legacy encoding has too, as `Ã¼` does `ü`.
fn check_unmixed(text: &str, encoding: &'static Encoding, line: usize) -> Result<()> {
    let has_letters = |letters: &str| !encoding.encode(letters).2;
    if encoding.is_single_byte() && !text.is_ascii() && str::from_utf8(&encoding.encode(text).0).is_ok_and(has_letters)
    {
        return Err(misfit(line, &format!("is UTF-8, but other lines seem to be {}", encoding.name())));
    }
    Ok(())
}

fn misfit(line: usize, complaint: &str) -> Error {
    invalid!(
        "line {line} {complaint}; if the file mixes encodings, save it in one, and else name its own with --encoding"
    )
}

fn is_value(word: &str) -> bool {
    is_number(word) || is_missing(word) || !word.contains(',')
}

/// The cells of a line that spaces part. Double quotes hold a cell together.
fn words(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() {
        let quoted = rest.strip_prefix('"').and_then(|inside| inside.split_once('"'));
        let (word, after) = quoted.or_else(|| rest.split_once([' ', '\t'])).unwrap_or((rest, ""));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

/// Ends every line with `\n`, so that lines count alike from any system, and refuses an endless record.
struct UnixLines<R> {
    input: BufReader<R>,
    after_return: bool,
    /// The bytes read since the last record ended.
    line_length: usize,
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if std::mem::take(&mut self.after_return) && self.input.fill_buf()?.first() == Some(&b'\n') {
            self.input.consume(1);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(buffer.len())];
        let carriage_return =
            available.contains(&b'\r').then(|| available.iter().position(|&byte| byte == b'\r')).flatten();
        let length = carriage_return.map_or(available.len(), |at| at + 1);
        buffer[..length].copy_from_slice(&available[..length]);
        self.input.consume(length);
        if let Some(at) = carriage_return {
            (buffer[at], self.after_return) = (b'\n', true);
        }
        self.line_length += length;
        if self.line_length > MAX_LINE_BYTES {
            Err(std::io::Error::other("a line is longer than the limit of 16 MB, or a quote is never closed"))
        } else {
            Ok(length)
        }
    }
}
