//! A column whose type has been judged on all its rows.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::column::Values;
use super::dates::{self, DateOrder};
use super::numbers::{boolean, is_missing};
use crate::error::{Result, ensure, invalid};

#[derive(Clone, Debug)]
pub enum Content {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// Days since 1970, and the order of their parts if the column showed one.
    Dates(Vec<f64>, Option<DateOrder>),
    /// Each row's place in `levels`, which are sorted by [`level_key`]. The empty level is a missing cell.
    Categories { levels: Vec<String>, codes: Vec<usize> },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub content: Content,
}

/// What makes two names the same.
pub fn key(text: &str) -> String {
    // Going through capitals makes ß equal to ss.
    let folded = text.nfkc().collect::<String>().to_uppercase().to_lowercase();
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The same for two categories, among which `true` is also 1.
fn level_key(level: &str) -> String {
    boolean(level).map_or_else(|| key(level), |flag| u8::from(flag).to_string())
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

/// Finds a cell among categories: by its exact spelling, or else by a [`level_key`] that only one of them has.
pub fn level_finder(levels: &[String]) -> impl Fn(&str) -> Option<usize> + '_ {
    let exact: HashMap<&str, usize> = levels.iter().map(String::as_str).zip(0..).collect();
    let mut alike = HashMap::new();
    for (place, level) in levels.iter().enumerate() {
        alike.entry(level_key(level)).and_modify(|only| *only = None).or_insert(Some(place));
    }
    move |cell| exact.get(cell).copied().or_else(|| *alike.get(&level_key(cell))?)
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

/// One way in which a column writes a category. They sort by key, and then the commonest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Spelling {
    key: String,
    rows: Reverse<usize>,
    level: String,
    id: usize,
}

impl Spelling {
    /// Whether it mixes cases as `Aa`, `mM` or `AaBb` do, and as no word does that was merely capitalised.
    fn is_symbol(&self) -> bool {
        let is_mixed = |letters: &str| letters.contains(char::is_uppercase) && letters.contains(char::is_lowercase);
        let has_inner_capital = |word: &str| is_mixed(word) && word.chars().skip(1).any(char::is_uppercase);
        is_mixed(&self.level) && self.level.matches(char::is_alphabetic).count() == 2
            || self.level.split(|letter: char| !letter.is_alphabetic()).any(has_inner_capital)
    }
}

/// Whether letter case is all that tells the rows apart, or varies only in symbols, and too often for a slip.
fn case_counts(sorted: &[Spelling]) -> bool {
    let known: Vec<_> = sorted.chunk_by(|a, b| a.key == b.key).filter(|alike| !is_missing(&alike[0].key)).collect();
    let varied = || known.iter().filter(|alike| alike.len() > 1);
    let recurs = |alike: &&[Spelling]| alike[1].rows.0 > (alike[0].rows.0 / 20).max(1);
    known.len() == 1 || varied().any(recurs) && varied().all(|alike| alike.iter().any(Spelling::is_symbol))
}

impl Content {
    /// The categories of cells, where `shown` gives each spelling's level. If it `merges`, levels with one
    /// [`level_key`] take their most common form, unless [`case_counts`].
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
        let named = spellings.into_iter().map(|(cell, id)| (shown(cell), id));
        let mut sorted: Vec<Spelling> = named
            .map(|(level, id)| Spelling { key: level_key(&level), rows: Reverse(counts[id]), level, id })
            .collect();
        sorted.sort();
        let merges = merges && !case_counts(&sorted);
        if !merges {
            sorted.sort_by(|a, b| (&a.key, &a.level).cmp(&(&b.key, &b.level)));
        }
        let (mut levels, mut level_of) = (Vec::new(), vec![0; sorted.len()]);
        for alike in sorted.chunk_by(|a, b| if merges { a.key == b.key } else { a.level == b.level }) {
            alike.iter().for_each(|spelling| level_of[spelling.id] = levels.len());
            levels.push(alike[0].level.clone());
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
