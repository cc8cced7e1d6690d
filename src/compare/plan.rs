//! A study checked and laid out: each table's folds, and the key under which work on them is saved.

use std::collections::HashSet;

use rand::RngCore;

use super::entrant::{Entrant, Source};
use super::statistics::MAX_TABLES;
use super::{Metric, Study};
use crate::data::Samples;
use crate::error::{Result, Within, ensure, invalid};
use crate::numeric::generator;
use crate::table::Content;
use crate::text::list;

pub const MAX_METHODS: usize = 100;
pub const MAX_REPEATS: usize = 100;

pub struct Plan {
    pub tables: Vec<PlannedTable>,
    /// The constant comes first.
    pub entrants: Vec<Entrant>,
}

pub struct PlannedTable {
    pub name: String,
    pub samples: Samples,
    pub metrics: Vec<Metric>,
    /// The folds of one repeat.
    pub parts: usize,
    pub folds: Vec<Fold>,
    pub notes: Vec<String>,
    /// For each method, why it cannot learn this table.
    pub objections: Vec<Option<String>>,
}

pub struct Fold {
    /// Both from 1.
    pub repeat: usize,
    pub number: usize,
    /// Rising.
    pub test: Vec<usize>,
    pub seed: u64,
    /// Differs for any other cells, or any other rows held out.
    pub key: String,
}

/// One method on one fold, by their places in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Job {
    pub method: usize,
    pub table: usize,
    pub fold: usize,
}

pub fn check_folds(folds: usize) -> Result<()> {
    ensure!((2..=100).contains(&folds), "there must be 2 to 100 folds, not {folds}");
    Ok(())
}

pub fn check_repeats(repeats: usize) -> Result<()> {
    ensure!((1..=MAX_REPEATS).contains(&repeats), "there must be 1 to {MAX_REPEATS} repeats, not {repeats}");
    Ok(())
}

pub fn check_margin(margin: f64) -> Result<()> {
    ensure!((0.0..=1.0).contains(&margin), "the margin is a share from 0 to 1, such as 0.1, not {margin}");
    Ok(())
}

pub fn check_names<'a>(kind: &str, most: usize, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        ensure!(!name.trim().is_empty(), "a {kind} has an empty name");
        ensure!(seen.insert(name), "there are two {kind}s called {name:?}; give one of them another label");
        ensure!(TooLarge: seen.len() <= most, "a study may have at most {most} {kind}s");
    }
    Ok(())
}

pub fn check_control(control: &str, entrants: &[Entrant]) -> Result<()> {
    let names = || entrants.iter().map(|entrant| &entrant.name);
    ensure!(
        names().any(|name| name == control),
        "the control {control:?} is not in the study; its methods are {}",
        list(names())
    );
    Ok(())
}

impl Plan {
    pub fn of(study: &Study) -> Result<Self> {
        let entrants = study.all_entrants()?;
        ensure!(!study.tables.is_empty(), "a study needs at least one table");
        ensure!(entrants.len() > 1, "a study needs at least one method besides the constant");
        check_folds(study.folds).and(check_repeats(study.repeats)).and(check_margin(study.margin))?;
        check_names("table", MAX_TABLES, study.tables.iter().map(|(name, _)| name))?;
        check_names("method", MAX_METHODS, entrants.iter().map(|entrant| &entrant.name))?;
        study.control.iter().try_for_each(|control| check_control(control, &entrants))?;
        let tables =
            study.tables.iter().map(|(name, samples)| PlannedTable::new(name, samples, study, &entrants).within(name));
        Ok(Self { tables: tables.collect::<Result<_>>()?, entrants })
    }

    /// Every method on every fold of each table that it suits, method after method.
    pub fn jobs(&self) -> Vec<Job> {
        let mut jobs = Vec::new();
        for method in 0..self.entrants.len() {
            for (table, planned) in
                self.tables.iter().enumerate().filter(|(_, table)| table.objections[method].is_none())
            {
                jobs.extend((0..planned.folds.len()).map(|fold| Job { method, table, fold }));
            }
        }
        jobs
    }
}

impl PlannedTable {
    fn new(name: &str, samples: &Samples, study: &Study, entrants: &[Entrant]) -> Result<Self> {
        let samples = samples.with_all_targets()?;
        for target in &samples.targets {
            let varies = (1..samples.rows()).any(|row| target.content.rank(row) != target.content.rank(0));
            ensure!(
                varies,
                "the target {:?} is the same in all rows, so no method can be better than another",
                target.name
            );
        }
        let metrics = Metric::suiting(&study.metrics, &samples);
        let (cells, mut folds, mut parts) = (digest(&samples), Vec::<Fold>::new(), 0);
        let mut randoms: Vec<_> =
            (1..=study.repeats).map(|repeat| generator(study.seed, 100 + repeat as u64)).collect();
        let seeds: Vec<u64> = randoms.iter_mut().map(RngCore::next_u64).collect();
        let (count, repeats) = partitions(&samples, study.folds, &seeds, &metrics)?;
        for ((mut tests, mut random), repeat) in repeats.into_iter().zip(randoms).zip(1..) {
            tests.iter_mut().for_each(|test| test.sort_unstable());
            parts = tests.len();
            // The same folds again would count twice in the tests, and add no evidence.
            if tests.iter().all(|test| folds.iter().any(|fold| fold.test == *test)) {
                continue;
            }
            for (test, number) in tests.into_iter().zip(1..) {
                let mut hasher = cells.clone();
                test.iter().for_each(|&row| _ = hasher.update(&(row as u64).to_le_bytes()));
                folds.push(Fold {
                    repeat,
                    number,
                    test,
                    seed: random.next_u64() >> 32,
                    key: hasher.finalize().to_string(),
                });
            }
        }
        let mut notes: Vec<String> = samples.left_out_sentence().into_iter().chain(samples.notes.clone()).collect();
        notes.extend(samples.blocks(&crate::data::Inputs::of(&samples)?, study.seed)?.note());
        notes.extend(samples.test_rows().map(|test| format!("The file's {} test rows take no part.", test.rows())));
        notes.extend(
            (count < study.folds)
                .then(|| format!("It has {count} folds, since with more some would hold only one class.")),
        );
        if folds.len() < count * study.repeats {
            notes.push(format!("Its rows or groups are so few that there are only {} different folds.", folds.len()));
        }
        let objection = |entrant: &Entrant| match &entrant.source {
            Source::Learner(learner) => learner.objection(&samples),
            Source::External(_) => None,
        };
        let objections = entrants.iter().map(objection).collect();
        Ok(Self { name: name.into(), samples, metrics, parts, folds, notes, objections })
    }

    /// A fold's training rows, and its test rows.
    pub fn split(&self, fold: &Fold) -> (Samples, Samples) {
        let train: Vec<usize> = (0..self.samples.rows()).filter(|row| fold.test.binary_search(row).is_err()).collect();
        (self.samples.select(&train), self.samples.select(&fold.test))
    }
}

/// The test rows of each fold of one repeat.
type Partition = Vec<Vec<usize>>;

/// The most folds, up to `most`, on each of which all metrics have a meaning; and a partition into them for each seed.
fn partitions(samples: &Samples, most: usize, seeds: &[u64], metrics: &[Metric]) -> Result<(usize, Vec<Partition>)> {
    let (demanding, target) = (metrics.iter().find(|metric| metric.compares_classes()), &samples.targets[0]);
    let is_mixed = |test: &Vec<usize>| test.iter().any(|&row| target.content.rank(row) != target.content.rank(test[0]));
    for count in (2..=most).rev() {
        let all = seeds.iter().map(|&seed| samples.folds(count, seed));
        let suits = |tests: &Partition| demanding.is_none() || tests.iter().all(is_mixed);
        let fitting: Vec<Partition> =
            all.take_while(|tests| tests.as_ref().map_or(true, suits)).collect::<Result<_>>()?;
        if fitting.len() == seeds.len() {
            return Ok((count, fitting));
        }
    }
    Err(invalid!(
        "even with two folds, one holds a single class of {:?}, so it has no {}; use error_rate or log_loss",
        target.name,
        list(demanding)
    ))
}

/// Everything about the samples that a method can see.
fn digest(samples: &Samples) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{:?}", (samples.input_names(), samples.target_names(), samples.rows())).as_bytes());
    for content in samples.inputs.iter().chain(&samples.targets).map(|field| &field.content).chain(&samples.groups) {
        let kind = match content {
            Content::Numbers(_) => "numbers".into(),
            Content::Dates(..) => "dates".into(),
            Content::Categories { levels, .. } => format!("{levels:?}"),
        };
        let cells: Vec<u8> = (0..content.rows()).flat_map(|row| content.rank(row).to_le_bytes()).collect();
        hasher.update(kind.as_bytes()).update(&cells);
    }
    hasher
}
