//! Where a model can be trusted: the region of its training rows, in the inputs that it uses.

use serde::{Deserialize, Serialize};

use crate::data::{Coding, Encoder, Span, distinct_rows};
use crate::numeric::{Matrix, stats};
use crate::table::Field;

const MOST_ANCHORS: usize = 32;

/// An input with at most this many values, each repeated, was only ever tried at those levels.
const MOST_LEVELS: usize = 6;

/// A hole among an input's values is wider than this share of its range, and than so many of its usual gaps.
const HOLE: (f64, f64) = (0.1, 12.0);
const MOST_HOLES: usize = 3;

/// A target has a range of its own in an input if it lacks an end with this share of the rows, and luck would do so less often than this.
const LACKING: (f64, f64) = (0.1, 1e-3);

/// A value this near a level, as a share of the gap to the next or of the input's bulk, is that level.
const NEAR_LEVEL: f64 = 0.05;

/// How many standard deviations from the data an unseen category counts as, and an unforeseen empty cell.
pub const UNSEEN: f64 = 1.0;
pub const EMPTY: f64 = 1.5;

/// What training saw of one input, beyond its range.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Domain {
    pub input: usize,
    /// Its few values, rising; none if it had many.
    pub levels: Vec<f64>,
    /// Among many values: the ends of each wide stretch without any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub holes: Vec<[f64; 2]>,
    /// Each target that was known on only a part of its range, with the ends of that part.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<(usize, [f64; 2])>,
    pub had_empty_cells: bool,
}

/// A stretch of an input's range without training values.
pub struct Gap {
    pub below: f64,
    pub above: f64,
    /// How far in a value still counts as its end.
    pub margin: f64,
}

/// Balls of one radius that hold all training rows, in the space of some features.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Coverage {
    pub inputs: Vec<Domain>,
    pub features: Vec<usize>,
    pub anchors: Vec<Vec<f64>>,
    pub radius: f64,
}

/// Lowers each row's least squared distance to that from `anchor`.
fn approach(squares: &mut [f64], x: &Matrix, features: &[usize], anchor: &[f64]) {
    let mut sums = vec![0.0; x.rows()];
    for (&feature, centre) in features.iter().zip(anchor) {
        sums.iter_mut().zip(x.column(feature)).for_each(|(sum, value)| *sum += (value - centre) * (value - centre));
    }
    squares.iter_mut().zip(sums).for_each(|(least, sum)| *least = if sum < *least { sum } else { *least });
}

/// The widest holes among rising values, measured as the model sees the input.
fn holes(span: &Span, sorted: &[f64]) -> Vec<[f64; 2]> {
    let feature = |value: f64| span.scale.standardised(value);
    let gaps = sorted.windows(2).filter(|pair| pair[0] < pair[1]);
    let mut gaps: Vec<(f64, [f64; 2])> =
        gaps.map(|pair| (feature(pair[1]) - feature(pair[0]), [pair[0], pair[1]])).collect();
    gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    let usual = gaps.get(gaps.len() / 2).map_or(0.0, |gap| gap.0);
    let least = (HOLE.0 * (feature(span.high) - feature(span.low))).max(HOLE.1 * usual);
    gaps.into_iter().take(MOST_HOLES).take_while(|gap| gap.0 > least).map(|gap| gap.1).collect()
}

/// The range of an input's `values` where a target is known, if that clearly falls short of all of them.
fn known_part(values: &[f64], sorted: &[f64], target: &Field) -> Option<[f64; 2]> {
    let rows = (0..values.len()).filter(|&row| !values[row].is_nan() && !target.content.is_missing(row));
    let known: Vec<f64> = rows.map(|row| values[row]).collect();
    let (low, high) = stats::range(&known);
    let inside = sorted.iter().filter(|value| (low..=high).contains(*value)).count() as f64 / sorted.len() as f64;
    let chance = (1.0 + known.len() as f64 * (1.0 - inside)) * inside.powi(known.len() as i32 - 1);
    (low <= high && 1.0 - inside > LACKING.0 && chance < LACKING.1).then_some([low, high])
}

impl Domain {
    fn of(input: usize, coding: &Coding, field: &Field, targets: &[Field]) -> Self {
        let (values, mut levels) = (field.content.numbers().unwrap_or_default(), Vec::new());
        for &value in values.iter().filter(|value| !value.is_nan()) {
            if levels.len() <= MOST_LEVELS && !levels.contains(&value) {
                levels.push(value);
            }
        }
        levels.sort_by(f64::total_cmp);
        if levels.len() > MOST_LEVELS.min(values.len() / 3) {
            levels.clear();
        }
        let mut sorted = stats::known(values);
        sorted.sort_unstable_by(f64::total_cmp);
        let holes = coding.span().filter(|_| levels.is_empty()).map_or(Vec::new(), |span| holes(span, &sorted));
        let part = |(place, target): (usize, &Field)| Some((place, known_part(values, &sorted, target)?));
        let parts = targets.iter().enumerate().filter_map(part).collect();
        Self { input, levels, holes, parts, had_empty_cells: sorted.len() < values.len() }
    }

    /// The stretches within its range that training did not have.
    pub fn gaps(&self, span: &Span) -> Vec<Gap> {
        let (low, high) = span.bulk();
        let gaps = self.levels.windows(2).map(|pair| [pair[0], pair[1]]).chain(self.holes.iter().copied());
        gaps.map(|[below, above]| Gap { below, above, margin: NEAR_LEVEL * (above - below).min(high - low) }).collect()
    }
}

/// The nearest value that training had, or as good as had.
fn nearest(value: f64, span: &Span, gaps: &[Gap]) -> f64 {
    match gaps.iter().find(|gap| (value - gap.below).min(gap.above - value) > gap.margin) {
        Some(gap) if value - gap.below < gap.above - value => gap.below,
        Some(gap) => gap.above,
        None => value.clamp(span.low, span.high),
    }
}

impl Coverage {
    /// Each anchor is the row farthest from those before it. There are few enough that the radius spans
    /// the usual gaps between rows, and it has a margin, so that only real holes lie outside.
    pub fn of(encoder: &Encoder, fields: &[Field], targets: &[Field], x: &Matrix, features: Vec<usize>) -> Self {
        let different = distinct_rows(&x.select(&(0..x.rows().min(1000)).collect::<Vec<_>>(), &features)).len();
        let (mut anchors, mut squares, mut farthest) = (Vec::new(), vec![f64::INFINITY; x.rows()], 0);
        for _ in 0..(different / 8).clamp(1, MOST_ANCHORS) {
            anchors.push(x.select(&[farthest], &features).row(0));
            approach(&mut squares, x, &features, &anchors[anchors.len() - 1]);
            farthest = stats::greatest(squares.iter().copied()).unwrap_or(0);
        }
        let mut inputs: Vec<usize> = features.iter().map(|&feature| encoder.features[feature].input).collect();
        inputs.dedup();
        let inputs = inputs
            .into_iter()
            .map(|input| Domain::of(input, &encoder.inputs[input].coding, &fields[input], targets))
            .collect();
        Self { inputs, features, anchors, radius: 1.5 * squares[farthest].sqrt() }
    }

    /// How far each row lies from the training data, in standard deviations, and whether it lies outside them.
    pub fn remoteness(&self, encoder: &Encoder, fields: &[Field], x: &Matrix) -> (Vec<f64>, Vec<bool>) {
        let mut squares = vec![f64::INFINITY; x.rows()];
        self.anchors.iter().for_each(|anchor| approach(&mut squares, x, &self.features, anchor));
        let mut excess: Vec<f64> = squares.into_iter().map(|square| (square.sqrt() - self.radius).max(0.0)).collect();
        let mut outside: Vec<bool> = excess.iter().map(|&excess| excess > 0.0).collect();
        let mut mark = |row: usize, beyond: f64| (excess[row], outside[row]) = (excess[row].max(beyond), true);
        for domain in &self.inputs {
            let (coding, content) = (&encoder.inputs[domain.input].coding, &fields[domain.input].content);
            let Some((span, values)) = coding.span().zip(content.numbers()) else {
                let unseen = coding.category().map(|category| category.levels.len() as f64);
                let cells = coding.cells(content).into_iter().enumerate();
                cells.filter(|(_, cell)| Some(*cell) == unseen).for_each(|(row, _)| mark(row, UNSEEN));
                continue;
            };
            let feature = |value: f64| span.scale.standardised(value);
            let gaps = domain.gaps(span);
            for (row, &value) in values.iter().enumerate() {
                match nearest(value, span, &gaps) {
                    _ if value.is_nan() && !domain.had_empty_cells => mark(row, EMPTY),
                    nearest if nearest != value && !value.is_nan() => {
                        mark(row, (feature(value) - feature(nearest)).abs())
                    }
                    _ => {}
                }
            }
        }
        for target in 0..encoder.targets.len() {
            self.beyond_parts(encoder, fields, target, |row, _| outside[row] = true);
        }
        (excess, outside)
    }

    /// The `excess` of all targets, raised where a row lies beyond those that had this one.
    pub fn excess_of(&self, encoder: &Encoder, fields: &[Field], target: usize, mut excess: Vec<f64>) -> Vec<f64> {
        self.beyond_parts(encoder, fields, target, |row, beyond| excess[row] = excess[row].max(beyond));
        excess
    }

    /// Each input that a target was known on only a part of, with its span and the ends of that part.
    pub fn parts<'a>(
        &'a self,
        encoder: &'a Encoder,
        target: usize,
    ) -> impl Iterator<Item = (usize, &'a Span, [f64; 2])> {
        self.inputs.iter().filter_map(move |domain| {
            let (_, ends) = domain.parts.iter().find(|part| part.0 == target)?;
            Some((domain.input, encoder.inputs[domain.input].coding.span()?, *ends))
        })
    }

    fn beyond_parts(&self, encoder: &Encoder, fields: &[Field], target: usize, mut mark: impl FnMut(usize, f64)) {
        for (input, span, [low, high]) in self.parts(encoder, target) {
            let feature = |value: f64| span.scale.standardised(value);
            let values = fields[input].content.numbers().unwrap_or_default().iter().enumerate();
            for (row, &value) in values.filter(|&(_, &value)| value < low || value > high) {
                mark(row, (feature(value) - feature(value.max(low).min(high))).abs());
            }
        }
    }

    pub fn fits(&self, encoder: &Encoder) -> bool {
        self.radius >= 0.0
            && !self.anchors.is_empty()
            && self.anchors.iter().all(|anchor| anchor.len() == self.features.len())
            && self.features.iter().max().is_none_or(|&last| last < encoder.features.len())
            && self.inputs.iter().all(|domain| domain.input < encoder.inputs.len())
    }
}
