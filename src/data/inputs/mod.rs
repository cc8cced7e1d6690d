//! A table's inputs, each of its own kind, and the features that each learner gets of them.

mod pooling;
mod view;

use rayon::prelude::*;

pub use self::pooling::Pooling;
pub use self::view::{Levels, Scaling, View};
use super::constants::inputs::{LEAST_PERIODS, MOST_ISOLATED};
use super::{Bend, Coding, Feature, Input, Samples, Scale, Span, Transform, encode, known_sorted};
use crate::error::Result;
use crate::numeric::check_size;
use crate::table::Field;

/// The year, the week and the day, each with the day of its first peak. That of the week falls on no symmetry of whole
/// days, so that one wave tells all seven apart, and nearly between a Saturday and a Sunday.
const CYCLES: [(f64, f64); 3] = [(365.2425, 14.0), (7.0, 2.75), (1.0, 0.1)];

#[derive(Clone)]
pub struct Inputs {
    pub described: Vec<Input>,
    /// For each input, its cell in each row.
    cells: Vec<Vec<f64>>,
    /// For each input and each [`Scaling`], the features that need no target. A category has none.
    features: Vec<[Vec<Transform>; 3]>,
    /// The inputs in an order that the file's own cannot change.
    pub order: Vec<usize>,
}

/// The two waves of each cycle that some rising days span and do not always meet in the same phase.
fn waves(days: &[f64]) -> impl Iterator<Item = Transform> {
    let is_seen = |&(period, _): &(f64, f64)| {
        let varies = days.iter().any(|day| ((day - days[0]) / period).fract() != 0.0);
        varies && days[days.len() - 1] - days[0] >= LEAST_PERIODS * period
    };
    let pair = |(period, peak): (f64, f64)| [peak, peak + period / 4.0].map(|peak| Transform::Wave { period, peak });
    CYCLES.into_iter().filter(is_seen).flat_map(pair)
}

/// The features of a number or a date under each scaling.
fn numeric_features(coding: &Coding, cells: &[f64], sorted: &[f64]) -> [Vec<Transform>; 3] {
    let Some(&Span { low, high, median, scale: resisting }) = coding.span() else { return Default::default() };
    let has_blanks = cells.iter().any(|cell| cell.is_nan());
    let is_date = matches!(coding, Coding::Date { .. });
    // Between two values, or within a small factor, a logarithm is as good as straight.
    let has_logarithm = !is_date && low > 0.0 && high > 1.5 * low && sorted.iter().any(|&x| low < x && x < high);
    let logarithmic = if has_logarithm { Scale::of(sorted, Bend::Logarithm { low, offset: low }) } else { resisting };
    let cycles: Vec<Transform> = is_date.then(|| waves(sorted)).into_iter().flatten().collect();
    [Scale::of(sorted, Bend::Straight), resisting, logarithmic].map(|scale| {
        let number = (low < high || !has_blanks).then_some(Transform::Number { scale, fill: median, limits: None });
        number.into_iter().chain(has_blanks.then_some(Transform::Blank)).chain(cycles.clone()).collect()
    })
}

impl Inputs {
    pub fn of(samples: &Samples) -> Result<Self> {
        check_size(samples.rows(), samples.inputs.len())?;
        let typed = |Field { name, content }: &Field| {
            let sorted = known_sorted(content.numbers().unwrap_or_default());
            let (coding, notation) =
                (Coding::of(content, &sorted), samples.notations.get(name).cloned().unwrap_or_default());
            let cells = coding.cells(content);
            let features = numeric_features(&coding, &cells, &sorted);
            (Input { name: name.clone(), coding, notation }, (cells, features))
        };
        let (described, (cells, features)) = samples.inputs.par_iter().map(typed).unzip();
        Ok(Self { described, cells, features, order: samples.canonical_order() })
    }

    /// The `kept` inputs alone, in their old places, and a last one that is standardised already.
    pub fn with_number(&self, kept: &[usize], values: Vec<f64>) -> Self {
        let cells = |input: usize| if kept.contains(&input) { self.cells[input].clone() } else { Vec::new() };
        let (coding, last) = (Coding::Number(Span::of(&known_sorted(&values), Scale::UNIT)), self.cells.len());
        let feature = Transform::Number { scale: Scale::UNIT, fill: 0.0, limits: None };
        Self {
            described: [&self.described[..], &[Input { name: String::new(), coding, notation: Default::default() }]]
                .concat(),
            cells: (0..last).map(cells).chain([values]).collect(),
            features: [&self.features[..], &[std::array::from_fn(|_| vec![feature.clone()])]].concat(),
            order: self.order.iter().copied().filter(|input| kept.contains(input)).chain([last]).collect(),
        }
    }

    pub fn cells(&self, input: usize) -> &[f64] {
        &self.cells[input]
    }

    /// The rows whose value of some input is far, and nearly alone in that.
    pub fn isolated_rows(&self) -> Vec<usize> {
        let far = |&input: &usize| Some(self.described[input].coding.span()?.far_rows(&self.cells[input]));
        self.order.iter().filter_map(far).filter(|rows| rows.len() <= MOST_ISOLATED).flatten().collect()
    }

    pub fn cells_at(&self, input: usize, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.cells[input][row]).collect()
    }

    pub fn encode(&self, features: &[Feature], rows: &[usize]) -> crate::numeric::Matrix {
        encode(features, rows.len(), |input| self.cells_at(input, rows))
    }

    /// The features of a number or a date.
    pub fn numeric_features(&self, input: usize, scaling: Scaling) -> &[Transform] {
        &self.features[input][scaling as usize]
    }

    pub fn has_cycles(&self, input: usize) -> bool {
        self.features[input][0].iter().any(|transform| matches!(transform, Transform::Wave { .. }))
    }
}
