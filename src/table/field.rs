//! A column whose type has been judged on all its rows.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::column::Values;
use super::dates::{self, DateOrder};
use crate::error::{Result, ensure, invalid};

#[derive(Clone, Debug)]
pub enum Content {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// Days since 1970, and the order of their parts if the column showed one.
    Dates(Vec<f64>, Option<DateOrder>),
    /// Each row's place in `levels`, which are sorted by [`key`]. The empty level is a missing cell.
    Categories { levels: Vec<String>, codes: Vec<usize> },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub content: Content,
}

/// What makes two names, or two categories, the same.
pub fn key(text: &str) -> String {
    // Going through capitals makes ß equal to ss.
    let folded = text.nfkc().collect::<String>().to_uppercase().to_lowercase();
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The place of a name, letter case and spaces aside. An exact match comes first.
pub fn find_name(names: &[String], wanted: &str) -> Result<Option<usize>> {
    if let Some(exact) = names.iter().position(|name| name == wanted.trim()) {
        return Ok(Some(exact));
    }
    let wanted_key = key(wanted);
    let alike: Vec<usize> = (0..names.len()).filter(|&column| key(&names[column]) == wanted_key).collect();
    ensure!(alike.len() < 2, "{wanted:?} could be {:?} or {:?}; spell it exactly", names[alike[0]], names[alike[1]]);
    Ok(alike.first().copied())
}

/// Finds a cell among categories: by its exact spelling, or else by a [`key`] that only one of them has.
pub fn level_finder(levels: &[String]) -> impl Fn(&str) -> Option<usize> + '_ {
    let exact: HashMap<&str, usize> = levels.iter().map(String::as_str).zip(0..).collect();
    let mut alike = HashMap::new();
    for (place, level) in levels.iter().enumerate() {
        alike.entry(key(level)).and_modify(|only| *only = None).or_insert(Some(place));
    }
    move |cell| exact.get(cell).copied().or_else(|| *alike.get(&key(cell))?)
}

/// The place of a column, by name or by position from 1.
pub fn find_column(names: &[String], wanted: &str) -> Result<usize> {
    let by_position = wanted.trim().parse().ok().filter(|position| (1..=names.len()).contains(position));
    find_name(names, wanted)?
        .or(by_position.map(|position| position - 1))
        .ok_or_else(|| invalid!("there is no column {wanted:?}; the columns are {}", crate::text::quoted(names)))
}

/// Calls a column without a name `column_N`, and numbers a name that comes again.
pub fn unique_names<'a>(header: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let unique = |(name, position): (&str, usize)| {
        let mut name = if name.trim().is_empty() { format!("column_{position}") } else { name.trim().to_owned() };
        while !taken.insert(name.clone()) {
            name = format!("{name}_{position}");
        }
        name
    };
    header.zip(1..).map(unique).collect()
}

impl Content {
    /// The categories of cells, where `shown` gives each spelling's level. If it `merges`, levels with one [`key`] take
    /// their most common form, unless letter case is all that tells the rows apart, as with genotypes.
    pub fn of_cells<'a>(
        cells: impl Iterator<Item = Cow<'a, str>>,
        shown: impl Fn(String) -> String,
        merges: bool,
    ) -> Self {
        let mut spellings: HashMap<String, usize> = HashMap::new();
        let spelling_of = |cell: Cow<'a, str>| {
            spellings.get(cell.as_ref()).copied().unwrap_or_else(|| {
                spellings.insert(cell.into_owned(), spellings.len());
                spellings.len() - 1
            })
        };
        let rows: Vec<usize> = cells.map(spelling_of).collect();
        let mut counts = vec![0usize; spellings.len()];
        rows.iter().for_each(|&spelling| counts[spelling] += 1);
        let named = spellings.into_iter().map(|(cell, spelling)| (shown(cell), spelling));
        let mut sorted: Vec<_> = named
            .map(|(level, spelling)| (key(&level), std::cmp::Reverse(counts[spelling]), level, spelling))
            .collect();
        sorted.sort();
        let keys: HashSet<&String> = sorted.iter().map(|entry| &entry.0).filter(|key| !key.is_empty()).collect();
        let merges = merges && keys.len() > 1;
        if !merges {
            sorted.sort_by(|a, b| (&a.0, &a.2).cmp(&(&b.0, &b.2)));
        }
        let (mut levels, mut level_of) = (Vec::new(), vec![0; sorted.len()]);
        for alike in sorted.chunk_by(|a, b| if merges { a.0 == b.0 } else { a.2 == b.2 }) {
            alike.iter().for_each(|entry| level_of[entry.3] = levels.len());
            levels.push(alike[0].2.clone());
        }
        Self::Categories { levels, codes: rows.into_iter().map(|spelling| level_of[spelling]).collect() }
    }

    /// The numbers, or the dates as numbers.
    pub fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers, _) => Some(numbers),
            Self::Categories { .. } => None,
        }
    }

    /// A number that orders the rows, and is equal for equal cells.
    pub fn rank(&self, row: usize) -> f64 {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers, _) if numbers[row].is_nan() => f64::INFINITY,
            Self::Numbers(numbers) | Self::Dates(numbers, _) => numbers[row] + 0.0,
            Self::Categories { codes, .. } => codes[row] as f64,
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers, _) => numbers.len(),
            Self::Categories { codes, .. } => codes.len(),
        }
    }

    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers, _) => numbers[row].is_nan(),
            Self::Categories { levels, codes } => levels[codes[row]].is_empty(),
        }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let pick = |numbers: &[f64]| rows.iter().map(|&row| numbers[row]).collect();
        match self {
            Self::Numbers(numbers) => Self::Numbers(pick(numbers)),
            Self::Dates(days, order) => Self::Dates(pick(days), *order),
            Self::Categories { levels, codes } => {
                Self::Categories { levels: levels.clone(), codes: rows.iter().map(|&row| codes[row]).collect() }
            }
        }
    }

    pub fn to_values(&self) -> Values {
        match self {
            Self::Numbers(numbers) => Values::Numbers(numbers.clone()),
            Self::Dates(days, _) => Values::Text(days.iter().map(|&days| dates::format(days)).collect()),
            Self::Categories { levels, codes } => {
                Values::Text(codes.iter().map(|&code| levels[code].clone()).collect())
            }
        }
    }
}

impl Field {
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { name: self.name.clone(), content: self.content.select(rows) }
    }
}
