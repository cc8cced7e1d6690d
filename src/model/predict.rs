//! Predictions, with their intervals, gradients and warnings.

use super::noise::widening;
use super::{Link, Model};
use crate::data::{Feature, Input, Samples, Target};
use crate::error::{Result, ensure, invalid};
use crate::numeric::{Matrix, check_size};
use crate::table::{Field, Table, Values, find_name};

/// What to give beside the predictions. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// The place of a class, and its least probability.
    threshold: Option<(usize, f64)>,
    interval: Option<f64>,
    gradient: bool,
}

impl Extras {
    /// No interval and no gradient.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `T_lower` and `T_upper`, which hold the truth for about this share of new rows.
    pub fn interval(self, level: f64) -> Self {
        Self { interval: Some(level), ..self }
    }

    /// Predicts one of a model's classes exactly when its probability is at least `least`. Other rows get the likeliest
    /// other class.
    pub fn threshold(self, model: &Model, class: &str, least: f64) -> Result<Self> {
        let classes = model.classes().ok_or_else(|| invalid!("a threshold needs a model of classes"))?;
        ensure!((0.0..=1.0).contains(&least), "a threshold must lie from 0 to 1, such as 0.2, not {least}");
        let place = find_name(classes, class)?
            .ok_or_else(|| invalid!("there is no class {class:?}; the classes are {}", crate::text::list(classes)))?;
        Ok(Self { threshold: Some((place, least)), ..self })
    }

    /// Adds `dT/dX` for each numeric input X, in the user's units; for a date, per day.
    pub fn gradient(self, gradient: bool) -> Self {
        Self { gradient, ..self }
    }
}

/// Refuses an interval that the model cannot give.
pub fn check_level(model: &Model, level: f64) -> Result<()> {
    ensure!(0.0 < level && level < 1.0, "an interval's level must lie between 0 and 1, such as 0.9, not {level}");
    ensure!(model.classes().is_none(), "a model of classes has no intervals; its probabilities tell how sure it is");
    Ok(())
}

impl Model {
    /// For each row of a table: `T_predicted` for each target T, the probability `T_score_CLASS` of each class, and
    /// `extrapolated`. Columns are found by name, and others are passed over.
    pub fn predict(&self, table: &Table) -> Result<Table> {
        self.predict_with(table, Extras::new())
    }

    /// The same, with intervals or gradients.
    pub fn predict_with(&self, table: &Table, extras: Extras) -> Result<Table> {
        Table::new(self.answer(&self.encoder.fields_of(table)?, extras)?)
    }

    /// The targets, or the probabilities of the classes, for one row of inputs in the order of
    /// [`input_names`](Self::input_names). NaN is a missing value, a date is days since 1970, and a category is
    /// its place in [`categories`](Self::categories). It starts no thread.
    pub fn predict_row(&self, inputs: &[f64]) -> Result<Vec<f64>> {
        ensure!(
            inputs.len() == self.encoder.inputs.len(),
            "the model takes {} inputs, not {}",
            self.encoder.inputs.len(),
            inputs.len()
        );
        let value = |&Feature { input, ref transform }: &Feature| {
            transform.at(self.encoder.inputs[input].coding.cell(inputs[input]))
        };
        let features: Vec<f64> = self.encoder.features.iter().map(value).collect();
        let is_infinite = |(value, input): &(&f64, &Input)| value.is_infinite() && input.coding.span().is_some();
        if let Some((_, input)) = inputs.iter().zip(&self.encoder.inputs).find(is_infinite) {
            return Err(invalid!("the inputs must be finite, but {:?} is infinite", input.name));
        }
        let mut outputs = self.encoder.decode(self.network.predict(&Matrix::from_row(&features))?).row(0);
        Link::apply(&self.links, &mut outputs);
        Ok(outputs)
    }

    /// The categories that an input had in training; `None` for any other input. The empty one is a missing cell.
    pub fn categories(&self, input: &str) -> Option<&[String]> {
        Some(&self.encoder.inputs.iter().find(|own| own.name == input)?.coding.category()?.levels)
    }

    /// The model's inputs from samples, which may have left one out for being constant among their few rows.
    pub(super) fn fields_in(&self, samples: &Samples) -> Result<Vec<Field>> {
        let all: Vec<&Field> = samples.inputs.iter().chain(&samples.idle).collect();
        let places = self.encoder.locate(&all.iter().map(|field| field.name.clone()).collect::<Vec<_>>())?;
        Ok(places.into_iter().map(|place| all[place].clone()).collect())
    }

    /// The targets, or the probabilities of the classes, in the user's units.
    pub(crate) fn outputs(&self, fields: &[Field]) -> Result<Matrix> {
        Ok(self.means(self.network.predict(&self.encoder.inputs(fields, fields[0].content.rows())?)?))
    }

    /// The same from the network's own outputs.
    pub(crate) fn means(&self, outputs: Matrix) -> Matrix {
        Link::means(&self.links, self.encoder.decode(outputs))
    }

    pub(super) fn answer(&self, fields: &[Field], extras: Extras) -> Result<Vec<(String, Values)>> {
        extras.interval.map_or(Ok(()), |level| check_level(self, level))?;
        let x = self.encoder.inputs(fields, fields[0].content.rows())?;
        check_size(x.rows(), self.network.outputs())?;
        let outputs = self.network.evaluate(&x);
        let means = self.means(outputs.clone());
        let (excess, mut extrapolated) = self.coverage.remoteness(&self.encoder, fields, &x);
        let mut contenders = means.clone();
        if let Some((class, least)) = extras.threshold {
            ensure!(self.classes().is_some_and(|classes| class < classes.len()), "the threshold is another model's");
            contenders
                .column_mut(class)
                .iter_mut()
                .for_each(|score| *score = if *score >= least { f64::MAX } else { f64::MIN });
        }
        let (mut columns, mut output_names) = (Vec::new(), Vec::new());
        for (index, (target, predicted)) in
            self.encoder.targets.iter().zip(self.encoder.predictions(&contenders)).enumerate()
        {
            columns.push(predicted);
            match target {
                Target::Number { name, .. } => {
                    output_names.push(name.clone());
                    let own = || self.coverage.excess_of(&self.encoder, fields, index, excess.clone());
                    let ends =
                        extras.interval.map(|level| self.interval(index, level, &x, outputs.column(index), &own()));
                    for (side, ends) in ["lower", "upper"].into_iter().zip(ends.into_iter().flatten()) {
                        columns.push((format!("{name}_{side}"), Values::Numbers(ends)));
                    }
                }
                Target::Classes { .. } => {
                    let scores = self.encoder.probabilities(&means);
                    output_names.extend(scores.iter().map(|(name, _)| name.clone()));
                    columns.extend(scores);
                }
            }
        }
        if extras.gradient {
            columns.extend(self.gradients(fields, &x, outputs, &output_names)?);
        }
        // A row so far out that a number overflows gets a blank there, and costs no other row its answer.
        for (_, values) in &mut columns {
            let Values::Numbers(numbers) = values else { continue };
            for (number, flag) in numbers.iter_mut().zip(&mut extrapolated).filter(|(number, _)| !number.is_finite()) {
                (*number, *flag) = (f64::NAN, true);
            }
        }
        columns.push(("extrapolated".into(), Values::Flags(extrapolated)));
        Ok(columns)
    }

    /// The lower and the upper ends for one numeric target, from its standardised outputs.
    pub(crate) fn interval(
        &self,
        target: usize,
        level: f64,
        x: &Matrix,
        outputs: &[f64],
        excess: &[f64],
    ) -> [Vec<f64>; 2] {
        let (noise, link, (offset, scale)) =
            (&self.noise[target], self.links[target], self.encoder.output_scales()[target]);
        let local = noise.scale.as_ref().map_or(vec![1.0; x.rows()], |local| local.at(x, outputs));
        let [lower, upper] = noise.bounds(level);
        [(lower, -1.0), (upper, 1.0)].map(|(residual, side)| {
            let end = |row: usize| {
                let (output, arm) = (offset + scale * outputs[row], residual * local[row]);
                let arm = arm + side * widening(arm.abs(), scale, level, excess[row]);
                match link {
                    Link::Logarithm => (output + arm).exp(),
                    _ => link.interval_end(link.mean_and_slope(output).0 + arm, side),
                }
            };
            (0..x.rows()).map(end).collect()
        })
    }

    fn gradients(
        &self,
        fields: &[Field],
        x: &Matrix,
        outputs: Matrix,
        names: &[String],
    ) -> Result<Vec<(String, Values)>> {
        let by_feature = self.network.input_gradients(x)?;
        let (scales, decoded) = (self.encoder.output_scales(), self.encoder.decode(outputs));
        let means = Link::means(&self.links, decoded.clone());
        let mut by_input = Vec::new();
        for (place, field) in fields.iter().enumerate() {
            let Some(values) = field.content.numbers() else { continue };
            let mut slopes = Matrix::zeros(x.rows(), names.len());
            for feature in self.encoder.features_of(place) {
                let transform = &self.encoder.features[feature].transform;
                slopes.add(&Matrix::from_fn(x.rows(), names.len(), |row, output| {
                    scales[output].1 * by_feature[output][(row, feature)] * transform.slope(values[row])
                }));
            }
            by_input.push((&field.name, Link::chain(&self.links, &decoded, &means, &slopes)));
        }
        let columns = names.iter().enumerate().flat_map(|(output, name)| {
            let column = move |(input, slopes): &(&String, Matrix)| {
                (format!("d{name}/d{input}"), Values::Numbers(slopes.column(output).to_vec()))
            };
            by_input.iter().map(column)
        });
        Ok(columns.collect())
    }
}
