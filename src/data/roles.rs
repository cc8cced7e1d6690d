//! Which columns are targets, inputs and groups.

use std::collections::BTreeMap;
use std::path::Path;

use super::margins::{is_note, rows_before_totals};
use super::{Samples, screen};
use crate::error::{Result, Within, ensure, invalid};
use crate::table::{Content, Dialect, Field, Reader, Table, find_column};
use crate::text::{count, quoted};

const MAX_CLASSES: usize = 200;

/// Says what to predict from a table. Every other column is an input, unless it is of no use.
///
/// A column is given by its name, whatever its letter case or outer spaces, or by its position from 1.
///
/// ```
/// # use rbfront::prelude::*;
/// let samples = Roles::new().target("disease").ignore("sex").apply(&Builtin::Heart.table()?)?;
/// assert_eq!(samples.input_names().len(), 12);
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Roles {
    pub(super) targets: Vec<String>,
    ignored: Vec<String>,
    group: Option<String>,
    weight: Option<String>,
    time: Option<String>,
    classify: bool,
    /// Whether rows without any target stay, as the failed runs of an experiment.
    pub(crate) keeps_failures: bool,
    dialect: Dialect,
}

impl Roles {
    /// No target yet. Only a `.dt` file needs none.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column to predict.
    pub fn target(mut self, column: &str) -> Self {
        self.targets.push(column.into());
        self
    }

    /// Adds a column that is no input.
    pub fn ignore(mut self, column: &str) -> Self {
        self.ignored.push(column.into());
        self
    }

    /// Keeps rows with the same value in this column on one side of every split. A column of numbers or dates is
    /// also an input, unless it is [ignored](Self::ignore).
    pub fn group(self, column: &str) -> Self {
        Self { group: Some(column.into()), ..self }
    }

    /// Makes each row count by its number in this column, which is no input.
    pub fn weight(self, column: &str) -> Self {
        Self { weight: Some(column.into()), ..self }
    }

    /// Has a fit hold out the later rows by this column of dates or numbers, in place of random ones.
    pub fn time(self, column: &str) -> Self {
        Self { time: Some(column.into()), ..self }
    }

    /// Takes a numeric target as classes. A text target always is.
    pub fn classify(self, classify: bool) -> Self {
        Self { classify, ..self }
    }

    /// Says how the table is written, where that cannot or should not be found from it.
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Reads CSV and its kin, xlsx, Parquet or a Proben1 `.dt` file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Samples> {
        self.read_file(path.as_ref()).within(path.as_ref().display())
    }

    /// Gives a table's columns their roles.
    pub fn apply(&self, table: &Table) -> Result<Samples> {
        self.assign(table.clone().written_in(&self.dialect)?)
    }

    fn read_file(&self, path: &Path) -> Result<Samples> {
        let _shown = crate::Progress::of_notebook("Reading");
        let mut reader = Reader::open(path, &self.dialect, &self.targets, false)?;
        let outline = reader.outline()?;
        let find_all =
            |wanted: &[String]| find_all(&outline.names(), wanted).map_err(|error| outline.with_notes(error));
        let (used, mut unused) =
            (find_all(&[&self.targets, self.group.as_slice()].concat())?, find_all(&self.ignored)?);
        unused.retain(|column| !used.contains(column));
        let table = reader.whole(&unused)?;
        let mut samples = match reader.proben1 {
            None => self.assign(table)?,
            Some((outputs, fitted_rows)) => {
                let mut roles = self.clone();
                if self.targets.is_empty() { &mut roles.targets } else { &mut roles.ignored }.extend(outputs);
                let all = roles.assign(table)?;
                let (fitted, test): (Vec<usize>, Vec<usize>) =
                    (0..all.rows()).partition(|&row| all.places[row].row <= fitted_rows);
                Samples { test: Some(Box::new(all.select(&test))), ..all.select(&fitted) }
            }
        };
        samples.source = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        samples.path = Some(path.into());
        Ok(samples)
    }

    fn assign(&self, mut sheet: Table) -> Result<Samples> {
        let (names, mut notes) = (sheet.names(), std::mem::take(&mut sheet.notes));
        let find_all = |wanted: &[String]| find_all(&names, wanted);
        ensure!(
            !self.targets.is_empty(),
            "say which column to predict with --target; the columns are {}",
            quoted(&names)
        );
        let (mut targets, ignored, group) =
            (find_all(&self.targets)?, find_all(&self.ignored)?, find_all(self.group.as_slice())?.pop());
        let (weight, time) = (find_all(self.weight.as_slice())?.pop(), find_all(self.time.as_slice())?.pop());
        let mut seen = std::collections::HashSet::new();
        targets.retain(|&target| seen.insert(target));
        for (role, column) in [("group", group), ("weight", weight), ("time", time)] {
            ensure!(!column.is_some_and(|column| targets.contains(&column)), "a target cannot also be the {role}");
        }
        ensure!(sheet.rows() > 0, "it has no rows of data");

        let data_rows = rows_before_totals(&sheet);
        if let Some(place) = sheet.places.get(data_rows) {
            notes.push(format!("Left out the summary under the table, from {place} on."));
            sheet = sheet.select(&(0..data_rows).collect::<Vec<_>>());
        }
        let mut remarks = Vec::new();
        let judged = targets
            .iter()
            .map(|&column| self.judge_target(&sheet, column, &mut remarks))
            .collect::<Result<Vec<_>>>()?;
        let is_known = |&row: &usize| judged.iter().any(|target| !target.content.is_missing(row));
        let known: Vec<usize> = (0..sheet.rows()).filter(|row| self.keeps_failures || is_known(row)).collect();
        for target in &judged {
            ensure!(
                known.iter().any(|&row| !target.content.is_missing(row)),
                "no row has a value for {:?}",
                target.name
            );
        }
        if known.len() < sheet.rows() {
            notes.push(format!("Left out {} without a target.", count(sheet.rows() - known.len(), "row")));
            sheet = sheet.select(&known);
        }
        let judged: Vec<Field> = judged.iter().map(|target| target.select(&known)).collect();
        let classes = judged.iter().find(|target| target.content.numbers().is_none());
        ensure!(
            classes.is_none() || judged.len() == 1,
            "a target of classes must be the only target, but {:?} is one of several",
            classes.map_or("", |target| &target.name)
        );

        let (mut inputs, mut left_out, mut notations) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (column, name) in names.iter().enumerate().filter(|(column, _)| !targets.contains(column)) {
            if weight == Some(column) {
                left_out.push((name.clone(), "the weight".to_owned()));
            } else if group == Some(column) && (ignored.contains(&column) || ordered(&sheet, "group", column).is_err())
            {
                left_out.push((name.clone(), "the group".to_owned()));
            } else if ignored.contains(&column) {
                left_out.push((name.clone(), "ignored".to_owned()));
            } else if name.starts_with("__index_level_") {
                left_out.push((name.clone(), "a pandas index".to_owned()));
            } else if is_note(&sheet, column) {
                left_out.push((name.clone(), "a few cells with no heading, beside the table".to_owned()));
            } else {
                let cells = sheet.reading(column);
                // An experiment proposes its next runs in the words of the earlier ones.
                let judged = if self.keeps_failures { cells.judge_as_written() } else { cells.judge() };
                let (content, remark) =
                    judged.map_err(|error| invalid!("{error}; or leave the column out with --ignore"))?;
                remarks.extend(remark.map(|remark| (remark, name.clone())));
                notations.insert(name.clone(), sheet.reading(column).notation(&content));
                inputs.push(Field { name: name.clone(), content });
            }
        }
        let (inputs, idle) = screen::useful(inputs, &mut left_out, &names)?;
        notations.retain(|_, notation| !notation.is_plain());
        remarks.retain(|(_, name)| !idle.iter().any(|field| field.name == *name));
        remarks.sort_by(|a, b| a.0.cmp(&b.0));
        let alike = remarks.chunk_by(|a, b| a.0 == b.0);
        notes.extend(alike.map(|same| format!("Read {} {}.", quoted(same.iter().map(|(_, name)| name)), same[0].0)));
        notes.extend(screen::giveaways(&inputs, &judged));
        let groups = group.map(|column| sheet.reading(column).categories(&[])).transpose()?;
        let weights = weight.map(|column| ordered(&sheet, "weight", column)).transpose()?;
        let samples = Samples {
            weights: None,
            time: time.map(|column| ordered(&sheet, "time", column)).transpose()?,
            source: String::new(),
            path: None,
            credit: None,
            inputs,
            idle,
            targets: judged,
            groups,
            places: sheet.places,
            left_out,
            notes,
            notations,
            test: None,
        };
        match weights.as_ref().and_then(|weights| weights.content.numbers()) {
            Some(weights) => samples.weighted(weights),
            None => Ok(samples),
        }
    }

    fn judge_target(&self, sheet: &Table, column: usize, remarks: &mut Vec<(String, String)>) -> Result<Field> {
        let name = sheet.name(column).to_owned();
        let (content, remark) = sheet.reading(column).judge_target(self.classify)?;
        remarks.extend(remark.map(|remark| (remark, name.clone())));
        ensure!(
            !matches!(content, Content::Dates(..)),
            "the target {name:?} holds dates; predict a number of days instead"
        );
        if let Content::Categories { levels, codes } = &content {
            ensure!(TooLarge: levels.len() <= MAX_CLASSES, "the target {name:?} has {} different values, and the limit is {MAX_CLASSES} classes", levels.len());
            ensure!(
                codes.len() < 10 || 2 * levels.len() <= codes.len(),
                "the target {name:?} is different in most rows, so it does not hold classes"
            );
        }
        Ok(Field { name, content })
    }
}

fn find_all(names: &[String], wanted: &[String]) -> Result<Vec<usize>> {
    wanted.iter().map(|column| find_column(names, column)).collect()
}

/// A column with a number or a date in every row.
fn ordered(sheet: &Table, role: &str, column: usize) -> Result<Field> {
    let (name, content) = (sheet.name(column).to_owned(), sheet.reading(column).judge()?.0);
    ensure!(content.numbers().is_some(), "the {role} {name:?} must hold numbers, and it holds text");
    match (0..sheet.rows()).find(|&row| content.is_missing(row)) {
        Some(row) => Err(invalid!("{} has no {role} in the column {name:?}", sheet.places[row])),
        None => Ok(Field { name, content }),
    }
}
