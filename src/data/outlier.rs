//! A target that can only be a slip of the hand.

use super::{Encoder, Logarithms, Samples};
use crate::error::Result;
use crate::numeric::{Matrix, dot, least_squares, squared_distance, stats};
use crate::text::{exact, number};

/// A lone target lies beyond all others by this many times their whole range.
const FAR: f64 = 3.0;

impl Samples {
    /// The same rows without any lone target that the inputs do not explain, which the notes then name.
    pub(crate) fn without_lone_targets(&self) -> Result<Self> {
        let (mut aside, mut notes) = (Vec::new(), Vec::new());
        for target in &self.targets {
            let Some(values) = target.content.numbers().filter(|values| values.len() >= 8) else { continue };
            for sign in [1.0, -1.0] {
                let mut others: Vec<f64> = values.iter().map(|value| sign * value).collect();
                let row = stats::greatest(others.iter().copied()).unwrap_or(0);
                let lone = others.remove(row);
                let (low, high) = stats::range(&others);
                if high > low && lone - high > FAR * (high - low) && !self.continues_a_tail(row, lone, &others)? {
                    let (low, high) = stats::range(&[sign * low, sign * high]);
                    notes.push(format!(
                        "Set aside {}: its {:?} is {}, but all others lie from {} to {} and nothing in its inputs explains it.",
                        self.places[row],
                        target.name,
                        exact(values[row]),
                        number(low),
                        number(high)
                    ));
                    aside.push(row);
                }
            }
        }
        let mut kept = self.select(&(0..self.rows()).filter(|row| !aside.contains(row)).collect::<Vec<_>>());
        kept.notes.extend(notes);
        kept.test.clone_from(&self.test);
        Ok(kept)
    }

    /// Whether the other targets already grow steeply, and a model of their order puts this row at the top.
    /// The models are a straight line and the nearest row. They see only order, since no fit to the values
    /// themselves follows exponential growth beyond its data.
    fn continues_a_tail(&self, row: usize, lone: f64, others: &[f64]) -> Result<bool> {
        let [low, middle, upper, top, highest] =
            [0.25, 0.5, 0.75, 0.9, 1.0].map(|level| stats::quantile(others, level));
        let steepness = (highest - middle) / (upper - low);
        if steepness < 2.0 || (lone - middle) / (highest - middle) > steepness.powi(2) {
            return Ok(false);
        }
        let x = Encoder::learn(self, Logarithms::Skewed)?.inputs(&self.inputs, self.rows())?;
        let (here, rest) =
            (x.row(row), x.select_rows(&(0..self.rows()).filter(|&other| other != row).collect::<Vec<_>>()));
        let distance = |other: usize| squared_distance(&rest.row(other), &here);
        if stats::least((0..rest.rows()).map(distance)).is_some_and(|nearest| others[nearest] >= top) {
            return Ok(true);
        }
        let mut sorted = others.to_vec();
        sorted.sort_by(f64::total_cmp);
        let ranks: Vec<f64> = others
            .iter()
            .map(|value| sorted.partition_point(|other| other < value) as f64 / others.len() as f64 - 0.5)
            .collect();
        let slopes = least_squares(&rest, &Matrix::from_column(&ranks))?.weights;
        Ok(dot(&here, slopes.values()) >= stats::quantile(rest.times(&slopes).values(), 0.9))
    }
}
