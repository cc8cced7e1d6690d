//! Which inputs matter to a model, and what each one does.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::Model;
use crate::data::Samples;
use crate::error::{Result, invalid};
use crate::network::mean_square;
use crate::numeric::{Matrix, generator, stats};
use crate::table::{Content, Field};

/// Rows enough for a steady mean.
const ROWS: usize = 500;

/// The mean prediction as one input is set to each of its values in all rows: its partial dependence.
#[derive(Clone, Debug)]
pub struct Effect {
    /// The input's name.
    pub input: String,
    /// The values tried: across the input's range, or the place of each category.
    pub values: Vec<f64>,
    /// The most common categories; empty for a number or a date.
    pub categories: Vec<String>,
    /// Whether the values are days since 1970.
    pub is_date: bool,
    /// Each target or class, with its mean prediction at each value.
    pub outputs: Vec<(String, Vec<f64>)>,
    /// Each numeric target's mean and standard deviation; none for classes.
    pub(crate) scales: Vec<(f64, f64)>,
}

impl Model {
    /// For each input, most important first: how far predictions move when it is shuffled among the rows,
    /// as a root mean square in standard deviations of the target on its own scale, or in probabilities.
    pub fn importance(&self, samples: &Samples) -> Result<Vec<(String, f64)>> {
        let fields = self.sample_of(samples)?;
        let x = self.encoder.inputs(&fields, fields[0].content.rows())?;
        let outputs = |x: &Matrix| match self.network.evaluate(x) {
            outputs if self.classes().is_some() => self.means(outputs),
            outputs => outputs,
        };
        let (usual, used) = (outputs(&x), self.network.used_inputs());
        let mut order: Vec<usize> = (0..x.rows()).collect();
        order.shuffle(&mut generator(0, 9));
        let movement = |index: usize| {
            if !self.encoder.features_of(index).any(|feature| used.contains(&feature)) {
                return (fields[index].name.clone(), 0.0);
            }
            let mut shuffled = x.clone();
            for feature in self.encoder.features_of(index) {
                shuffled
                    .column_mut(feature)
                    .iter_mut()
                    .zip(&order)
                    .for_each(|(value, &row)| *value = x[(row, feature)]);
            }
            // Two independent draws differ by twice the variance.
            (fields[index].name.clone(), (0.5 * mean_square(&outputs(&shuffled).minus(&usual))).sqrt())
        };
        let mut importance: Vec<(String, f64)> = (0..fields.len()).into_par_iter().map(movement).collect();
        importance.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(importance)
    }

    /// The effect of one input, averaged over the samples' values of the others.
    pub fn effect(&self, samples: &Samples, input: &str) -> Result<Effect> {
        let names = self.input_names();
        let index = crate::table::find_name(&names, input)?
            .ok_or_else(|| invalid!("the model has no input {input:?}; it has {}", crate::text::list(&names)))?;
        let mut fields = self.sample_of(samples)?;
        let (content, rows) = (fields[index].content.clone(), fields[index].content.rows());
        let (values, categories) = match &content {
            Content::Categories { levels, codes } => {
                let mut common: Vec<usize> = (0..levels.len()).filter(|level| codes.contains(level)).collect();
                common.sort_by_cached_key(|&level| {
                    std::cmp::Reverse(codes.iter().filter(|&&code| code == level).count())
                });
                common.iter().take(12).map(|&level| (level as f64, levels[level].clone())).unzip()
            }
            Content::Numbers(values) | Content::Dates(values, _) => {
                let (low, high) =
                    self.encoder.inputs[index].coding.span().map_or(stats::range(values), |span| span.bulk());
                let mut seen = stats::known(values);
                seen.sort_by(f64::total_cmp);
                seen.dedup();
                // Between a few settings there is no data, and a curve there would be invention.
                (
                    if (2..=12).contains(&seen.len()) {
                        seen
                    } else {
                        stats::linear_grid(low, high, if names.len() == 1 { 200 } else { 40 })?
                    },
                    Vec::new(),
                )
            }
        };
        let mut means = Vec::new();
        for &value in &values {
            fields[index].content = match &content {
                Content::Numbers(_) => Content::Numbers(vec![value; rows]),
                Content::Dates(_, order) => Content::Dates(vec![value; rows], *order),
                Content::Categories { levels, .. } => {
                    Content::Categories { levels: levels.clone(), codes: vec![value as usize; rows] }
                }
            };
            means.push(self.outputs(&fields)?.centre_columns());
        }
        let outputs = self.output_names().into_iter().zip(Matrix::from_rows(&means)?.transposed().to_rows()).collect();
        let spread = |(link, (offset, scale)): (&super::Link, (f64, f64))| {
            let (mean, slope) =
                if *link == super::Link::Logarithm { link.mean_and_slope(offset) } else { (offset, 1.0) };
            (mean, slope * scale)
        };
        let numeric = self.links.iter().zip(self.encoder.output_scales()).filter(|_| self.classes().is_none());
        let scales = numeric.map(spread).collect();
        Ok(Effect {
            scales,
            input: names[index].clone(),
            values,
            categories,
            is_date: matches!(content, Content::Dates(..)),
            outputs,
        })
    }

    fn sample_of(&self, samples: &Samples) -> Result<Vec<Field>> {
        let rows = rand::seq::index::sample(&mut generator(0, 8), samples.rows(), samples.rows().min(ROWS)).into_vec();
        self.fields_in(&samples.select(&rows))
    }
}
