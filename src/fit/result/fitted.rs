//! The outcome of a fit: the chosen model, the front that it lies on, and the evidence.

use std::sync::Arc;

use super::assembly::{Assembly, Picks, in_own_units};
use crate::data::{Novelty, Samples};
use crate::error::{Result, invalid};
use crate::fit::choice::Candidate;
use crate::fit::preparation::Prepared;
use crate::fit::search::Outcome;
use crate::fit::settings::Plan;
use crate::model::{FrontPoint, Model, Origin, Scores};
use crate::numeric::{Matrix, stats};
use crate::table::{Table, Values};
use crate::text::{count, list};

/// What [`AutoFit`](crate::fit::AutoFit) found.
#[derive(Clone)]
pub struct Fitted {
    pub(crate) samples: Samples,
    pub(super) assembly: Arc<Assembly>,
    /// For each point of the front.
    picks: Vec<Picks>,
    pub(crate) chosen: usize,
    pub(crate) model: Model,
    /// For each numeric target, the rows in which it is more likely an error than not.
    pub(super) outliers: Vec<Vec<usize>>,
    test: Option<Scores>,
    notes: Vec<String>,
}

impl std::fmt::Debug for Fitted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fitted").field("front", &self.front()).field("notes", &self.notes).finish_non_exhaustive()
    }
}

impl Fitted {
    pub(in crate::fit) fn new(prepared: &Prepared<'_>, outcomes: Vec<Outcome>, plan: &Plan) -> Result<Self> {
        let (samples, targets) =
            (prepared.samples.clone(), prepared.bundles.iter().map(|own| own.targets.clone()).collect());
        let assembly = Assembly { encoder: prepared.encoder(), links: prepared.links(), outcomes, targets };
        let point = |picks: &Picks| {
            let ((units, bytes), picked) = (assembly.size(picks), assembly.picked(picks));
            let methods: std::collections::BTreeSet<&String> =
                picked.clone().map(|(_, candidate)| &candidate.method).collect();
            let error = assembly.error(picked.map(|(_, candidate)| candidate.score.deviance));
            FrontPoint { units, bytes, method: list(methods), error }
        };
        let all = assembly.path().into_iter().map(|picks| (point(&picks), picks));
        let (front, picks): (Vec<FrontPoint>, Vec<Picks>) = all
            .filter(|(point, _)| point.units <= plan.limits.max_units && point.bytes <= plan.limits.max_bytes)
            .unzip();
        let choices: Picks = assembly.outcomes.iter().map(|outcome| outcome.chosen).collect();
        let chosen = picks
            .iter()
            .position(|picks| *picks == choices)
            .or(stats::least(picks.iter().map(|picks| assembly.cost(picks))));
        let chosen =
            chosen.ok_or_else(|| invalid!("no model of all {} targets is that small", samples.targets.len()))?;
        let method = front[chosen].method.clone();
        let origin = Origin {
            rbfront: env!("CARGO_PKG_VERSION").into(),
            method,
            rows: samples.rows(),
            seed: plan.limits.seed,
            front,
            targets: Vec::new(),
        };
        let model = assembly.model(&picks[chosen], &samples, origin)?;
        let test = samples.test_rows().map(|rows| model.evaluate(rows)).transpose()?;
        let outliers = prepared.responses.iter().zip(&samples.targets).map(|(response, target)| {
            let is_outlier = |&row: &usize| response.credibilities[row] <= 0.5 && !target.content.is_missing(row);
            (0..samples.rows()).filter(is_outlier).collect()
        });
        let mut fitted = Self {
            outliers: outliers.collect(),
            samples,
            assembly: Arc::new(assembly),
            picks,
            chosen,
            model,
            test,
            notes: Vec::new(),
        };
        fitted.notes = fitted.all_notes(plan);
        Ok(fitted)
    }

    /// The chosen model, trained on all rows.
    pub fn best(&self) -> Result<Model> {
        Ok(self.model.clone())
    }

    /// Another point on the front: the model of least held-out error with at most `units` units.
    pub fn at_most(&self, units: usize) -> Result<Model> {
        self.best_within(|point| point.units <= units, &count(units, "unit"))
    }

    /// The same with at most so many bytes. Nothing is trained again.
    ///
    /// ```
    /// # use rbfront::prelude::*;
    /// let fitted = AutoFit::new().max_units(4).fit(&Builtin::Concrete.samples()?)?;
    /// assert!(fitted.at_most_bytes(300)?.bytes() <= 300);
    /// # Ok::<(), rbfront::Error>(())
    /// ```
    pub fn at_most_bytes(&self, bytes: usize) -> Result<Model> {
        self.best_within(|point| point.bytes <= bytes, &count(bytes, "byte"))
    }

    fn best_within(&self, fits: impl Fn(&FrontPoint) -> bool, limit: &str) -> Result<Model> {
        let errors = self.front().iter().map(|point| if fits(point) { point.error } else { f64::NAN });
        let place = stats::least(errors).ok_or_else(|| invalid!("no model on the front has at most {limit}"))?;
        let origin = Origin { method: self.front()[place].method.clone(), ..self.model.origin.clone() };
        self.assembly.model(&self.picks[place], &self.samples, origin)
    }

    /// The models that no smaller one matches, by rising size, with their held-out errors.
    pub fn front(&self) -> &[FrontPoint] {
        &self.model.origin.front
    }

    /// The held-out error of the teachers' stacked mean, as in [`front`](Self::front): what a model of any size reaches.
    pub fn teachers_error(&self) -> Option<f64> {
        let deviances = self.assembly.outcomes.iter().map(|outcome| outcome.stacked).collect::<Option<Vec<f64>>>()?;
        Some(self.assembly.error(deviances.into_iter()))
    }

    /// The errors to expect on new rows: those of the chosen model's whole procedure, run without each held-out row.
    /// They count every row, outliers too.
    pub fn held_out(&self) -> Scores {
        self.scores(self.held_out_rows())
    }

    /// The errors of a straight line on the same rows; for classes, of logistic regression.
    pub fn line(&self) -> Scores {
        self.scores(self.gathered(Novelty::New, |bundle| self.assembly.outcomes[bundle].baselines[1].clone()))
    }

    /// The errors of the mean, or of the classes' shares, on the same rows.
    pub fn mean(&self) -> Scores {
        self.scores(self.gathered(Novelty::New, |bundle| self.assembly.outcomes[bundle].baselines[0].clone()))
    }

    /// If an input is a date, and the held-out rows are random ones: the errors on the latest fifth of the rows, from
    /// the earlier ones alone.
    pub fn later(&self) -> Option<Scores> {
        self.scores_of(Novelty::Later)
    }

    /// If settings repeat: the errors on rows whose setting was among the training rows. [`held_out`](Self::held_out)
    /// is at new settings.
    pub fn repeats(&self) -> Option<Scores> {
        self.scores_of(Novelty::Repeat)
    }

    /// If some targets look like errors, and so were given little weight: the held-out errors without them.
    pub fn without_outliers(&self) -> Option<Scores> {
        self.outliers.iter().flatten().next()?;
        let (samples, mut predictions) = self.held_out_rows();
        for (target, rows) in self.outliers.iter().enumerate() {
            let places: std::collections::HashSet<usize> =
                rows.iter().map(|&row| self.samples.places[row].row).collect();
            let held_out = predictions.column_mut(target).iter_mut().zip(&samples.places);
            held_out.filter(|(_, place)| places.contains(&place.row)).for_each(|(predicted, _)| *predicted = f64::NAN);
        }
        let kept: Vec<usize> =
            (0..samples.rows()).filter(|&row| predictions.row(row).iter().any(|own| !own.is_nan())).collect();
        Some(self.scores((samples.select(&kept), predictions.select_rows(&kept))))
    }

    /// The errors on the test rows of a `.dt` file.
    pub fn test(&self) -> Option<&Scores> {
        self.test.as_ref()
    }

    /// What the user should know: rows that were left out, suspect inputs, limits that were met.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// For each held-out row: its `row` in the table, its targets, `T_predicted` and any `T_score_CLASS`.
    pub fn held_out_predictions(&self) -> Result<Table> {
        let (samples, predictions) = self.held_out_rows();
        let mut name = "row".to_owned();
        while samples.target_names().contains(&name) {
            name.push('_');
        }
        let mut columns = vec![(name, Values::Numbers(samples.places.iter().map(|place| place.row as f64).collect()))];
        columns.extend(samples.targets.iter().map(|target| (target.name.clone(), target.content.to_values())));
        columns.extend(self.model.encoder.predictions(&predictions));
        columns.extend(self.model.encoder.probabilities(&predictions));
        Table::new(columns)
    }

    /// For each size of the first target's student: its units, and its gap to the teachers.
    pub(crate) fn gaps(&self) -> &[(f64, f64)] {
        &self.assembly.outcomes[0].gaps
    }

    /// The held-out rows in the table's order, and their means or probabilities.
    pub(crate) fn held_out_rows(&self) -> (Samples, Matrix) {
        self.gathered(Novelty::New, |bundle| self.chosen_means(bundle))
    }

    pub(super) fn chosen_candidates(&self) -> impl Iterator<Item = (&Outcome, &Candidate)> {
        self.assembly.picked(&self.picks[self.chosen])
    }

    fn chosen_means(&self, bundle: usize) -> Matrix {
        let outcome = &self.assembly.outcomes[bundle];
        outcome.loss.means(outcome.front[self.picks[self.chosen][bundle]].outputs.clone())
    }

    fn scores_of(&self, novelty: Novelty) -> Option<Scores> {
        let rows = self.gathered(novelty, |bundle| self.chosen_means(bundle));
        (rows.0.rows() > 0).then(|| self.scores(rows))
    }

    /// Puts the bundles' means at one kind of held-out rows side by side, in the user's units. Where a bundle did not
    /// hold a row out, there is NaN.
    fn gathered(&self, novelty: Novelty, means: impl Fn(usize) -> Matrix) -> (Samples, Matrix) {
        let mut all =
            Matrix::from_fn(self.samples.rows(), self.assembly.encoder.output_scales().len(), |_, _| f64::NAN);
        let mut rows = std::collections::BTreeSet::new();
        for (bundle, outcome) in self.assembly.outcomes.iter().enumerate() {
            let values =
                in_own_units(&self.assembly.encoder, &outcome.loss, &self.assembly.targets[bundle], means(bundle));
            let (held_out, outputs) = (outcome.folds.held_out(), self.assembly.outputs(bundle));
            for (place, row) in outcome.folds.places(novelty).into_iter().map(|place| (place, held_out[place])) {
                outputs.iter().enumerate().for_each(|(own, &output)| all[(row, output)] = values[(place, own)]);
                rows.insert(row);
            }
        }
        let rows: Vec<usize> = rows.into_iter().collect();
        (self.samples.select(&rows), all.select_rows(&rows))
    }

    fn scores(&self, (samples, predictions): (Samples, Matrix)) -> Scores {
        Scores::of(&self.model.encoder, &samples, &predictions)
    }
}
