//! One kind of teacher by itself, as a study's baseline.

use super::learner::Predictor;
use crate::Progress;
use crate::data::{Encoder, Samples, Scaling};
use crate::error::{Result, invalid};
use crate::fit::preparation::Prepared;
use crate::fit::problem::{Loss, Problem};
use crate::fit::result::in_own_units;
use crate::fit::teachers::{Boosting, Line, Matern};
use crate::fit::validation::{Calibration, Family, Learned, Limits, Run};
use crate::numeric::{Matrix, stats};
use crate::table::Table;

#[derive(Clone, Copy, PartialEq)]
pub enum Teacher {
    Matern,
    Trees,
    Line,
}

/// What was learned of one bundle of targets.
struct Part {
    targets: Vec<usize>,
    model: Learned,
    calibration: Option<Calibration>,
    loss: Loss,
    choice: String,
}

struct Baseline {
    encoder: Encoder,
    parts: Vec<Part>,
    units: Option<usize>,
}

impl Teacher {
    /// It gets the folds and the features that it would get in the default fit, and the target on its own scale.
    pub fn learn(self, train: &Samples, seed: u64) -> Result<Box<dyn Predictor>> {
        let prepared = Prepared::of(train, false, Limits::none(seed))?;
        let part = |bundle: &crate::fit::preparation::Bundle| {
            self.part(&prepared.problem(bundle), &bundle.targets, Limits::none(seed))
        };
        let parts = prepared.bundles.iter().map(part).collect::<Result<_>>()?;
        let units = match self {
            Self::Matern => Some(train.rows().min(Matern.most_rows())),
            Self::Trees => None,
            Self::Line => Some(0),
        };
        Ok(Box::new(Baseline { encoder: prepared.encoder(), parts, units }))
    }

    fn families(self) -> Vec<(Box<dyn Family>, String)> {
        let trees =
            |most_depth| (Box::new(Boosting { most_depth, ..Boosting::USUAL }) as _, format!("depth ≤ {most_depth}"));
        match self {
            Self::Matern => vec![(Box::new(Matern), String::new())],
            Self::Trees => [2, 4, Boosting::USUAL.most_depth].map(trees).into(),
            Self::Line => vec![(Box::new(Line(Scaling::Plain)), String::new())],
        }
    }

    fn part(self, problem: &Problem<'_>, targets: &[usize], limits: Limits) -> Result<Part> {
        let families = self.families();
        // The likelihood tunes a process. Only for classes does it need folds, to turn its outputs into probabilities.
        let validated = families.iter().filter(|_| self != Self::Matern || problem.loss.has_classes());
        let runs = validated.map(|(family, _)| Run::of(problem, family.as_ref(), limits, &Progress::default()));
        let runs = runs.collect::<Result<Vec<Run>>>()?;
        let best = stats::least(runs.iter().map(Run::error)).unwrap_or(0);
        let ((family, choice), run) = (&families[best], runs.get(best));
        let step = run.and_then(Run::best);
        let path = family.start(problem, problem.all_rows(), limits)?;
        let model = path.take(step.unwrap_or(0) + 1).last();
        Ok(Part {
            targets: targets.to_vec(),
            model: model.ok_or_else(|| invalid!("it found no model"))??,
            calibration: run.zip(step).map(|(run, step)| run.steps[step].calibration.clone()),
            loss: problem.loss.clone(),
            choice: choice.clone(),
        })
    }
}

impl Predictor for Baseline {
    fn predict(&self, inputs: &Table) -> Result<Table> {
        let fields = self.encoder.fields_of(inputs)?;
        let cells = |input: usize| self.encoder.inputs[input].coding.cells(&fields[input].content);
        let mut all = Matrix::zeros(inputs.rows(), self.encoder.output_scales().len());
        for Part { targets, model, calibration, loss, .. } in &self.parts {
            let outputs = model.function.outputs(&model.encoding.encode(inputs.rows(), cells));
            let outputs = calibration.iter().fold(outputs, |outputs, calibration| calibration.apply(outputs));
            let means = in_own_units(&self.encoder, loss, targets, loss.means(outputs));
            let outputs = if loss.has_classes() { (0..means.columns()).collect() } else { targets.clone() };
            outputs
                .iter()
                .zip(0..)
                .for_each(|(&output, own)| all.column_mut(output).copy_from_slice(means.column(own)));
        }
        Table::new([self.encoder.predictions(&all), self.encoder.probabilities(&all)].concat())
    }

    fn units(&self) -> Option<usize> {
        self.units
    }

    fn choice(&self) -> String {
        self.parts[0].choice.clone()
    }
}
