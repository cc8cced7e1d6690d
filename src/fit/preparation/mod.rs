//! From samples to problems: glitches set aside, each target's scale chosen, and the table encoded once.

mod glitches;
mod pilot;
mod scale;

use rayon::prelude::*;

use self::pilot::{Pilot, centre_and_scale};
use super::constants::preparation::{JUDGED_ROWS, SEPARATE_TARGETS};
use super::loss::Loss;
use super::problem::Problem;
use super::screen::screen;
use crate::data::{Encoder, Features, Folds, Logarithms, Samples, Target, scale_of};
use crate::error::{Result, Within};
use crate::model::Link;
use crate::numeric::{Matrix, check_size, in_order, stats};
use crate::progress::Deadline;
use crate::table::{Content, Field};
use crate::text::{exact, list};

pub struct Prepared {
    /// Without the glitches.
    pub samples: Samples,
    /// Its encoder's targets are standardised on their own scales.
    pub features: Features,
    pub links: Vec<Link>,
    /// The targets that are learned together.
    pub bundles: Vec<Vec<usize>>,
    folds: Folds,
    seed: u64,
}

/// What the pilot tells of one numeric target.
struct Finding {
    link: Link,
    glitches: Vec<usize>,
    error: f64,
}

impl Samples {
    /// The rows that a fit would learn from. The notes name the others.
    pub(crate) fn without_glitches(&self) -> Result<Self> {
        Ok(Prepared::of(self, true, 0, Deadline::default())?.samples)
    }
}

impl Prepared {
    /// Only the default fit chooses scales, and gives targets networks of their own.
    pub fn of(samples: &Samples, is_default: bool, seed: u64, deadline: Deadline) -> Result<Self> {
        let plain = if samples.classes().is_some() { Link::Softmax } else { Link::Identity };
        let first = Self::encoded(without_input_glitches(samples), vec![plain; samples.targets.len()], seed)?;
        if samples.classes().is_some() {
            return Ok(first);
        }
        let findings =
            in_order(first.samples.targets.par_iter().map(|target| first.examine(target, is_default, deadline)))?;
        let links = findings.iter().map(|finding| finding.link).collect();
        let mut prepared =
            if findings.iter().any(|finding| !finding.glitches.is_empty()) || first.features.use_targets() {
                let Self { samples, .. } = { first };
                Self::encoded(without_target_glitches(samples, &findings), links, seed)?
            } else {
                Self { links, ..first }
            };
        prepared.features.encoder.targets = standardise(&prepared.samples, &prepared.links).0;
        prepared.bundle(&findings, is_default);
        Ok(prepared)
    }

    fn encoded(samples: Samples, links: Vec<Link>, seed: u64) -> Result<Self> {
        check_size(samples.rows(), samples.classes().map_or(samples.targets.len(), <[String]>::len))?;
        let folds = Folds::of(&samples, seed)?;
        let y = standardise(&samples, &links).1.mapped(|value| if value.is_nan() { 0.0 } else { value });
        let features = Features::of(&samples, &y, &folds.parts)?;
        Ok(Self {
            bundles: (0..links.len()).map(|target| vec![target]).collect(),
            samples,
            features,
            links,
            folds,
            seed,
        })
    }

    fn examine(&self, target: &Field, is_default: bool, deadline: Deadline) -> Result<Finding> {
        let all = target.content.numbers().unwrap_or_default();
        let rows: Vec<usize> = self.folds.all.iter().copied().filter(|&row| !all[row].is_nan()).collect();
        let values: Vec<f64> = rows.iter().map(|&row| all[row]).collect();
        let (low, high) = stats::range(&values);
        if rows.len() < 5 || low == high {
            return Ok(Finding { link: Link::Identity, glitches: Vec::new(), error: 0.0 });
        }
        let (centre, spread) = centre_and_scale(&values);
        let tamed = Matrix::from_column(all).mapped(|value| ((value - centre) / spread).clamp(-5.0, 5.0));
        let variables = screen(&self.features, &rows[..rows.len().min(JUDGED_ROWS)], &tamed)?;
        let x = self.features.x.select(&rows, &self.features.columns(&variables, Logarithms::Skewed)).rounded();
        let has_gap = |place: usize| self.samples.inputs.iter().any(|input| input.content.is_missing(rows[place]));
        // A code that is not positive must be a glitch, and stands at the median meanwhile.
        let positive: Vec<f64> = values.iter().map(|&value| if value > 0.0 { value } else { centre }).collect();
        let may_take_logs = is_default && centre > 0.0 && high > 2.0 * stats::range(&positive).0;
        let codes = values.iter().filter(|&&value| value <= 0.0).count();
        let logs = (may_take_logs && codes <= (rows.len() / 10).max(1))
            .then(|| positive.iter().map(|value| value.ln()).collect::<Vec<_>>());
        let pilot = |values: &[f64]| Pilot::of(&x, values, deadline);
        let (plain, of_logs) = rayon::join(|| pilot(&values), || logs.as_deref().map(pilot));
        let plain = plain?;
        let plain_x =
            self.features.x.select(&rows[..plain.beliefs.len()], &self.features.columns(&variables, Logarithms::None));
        let line = plain.straight_beliefs(&plain_x)?;
        let mut finding = Finding {
            link: Link::Identity,
            glitches: glitches::in_target(&plain, &line, &x, &has_gap),
            error: plain.error(),
        };
        let mut is_sound = vec![true; rows.len()];
        finding.glitches.iter().for_each(|&place| is_sound[place] = false);
        let sound: Vec<usize> = (0..rows.len()).filter(|&place| is_sound[place]).collect();
        let kept: Vec<f64> = sound.iter().map(|&place| values[place]).collect();
        let (low, high) = stats::range(&kept);
        if is_default {
            finding.link = scale::bounds(&plain_x.select_rows(&sound[..sound.len().min(500)]), &kept);
        }
        let allows_logs = |of_logs: &Pilot| (low > 0.0 && high > 2.0 * low) || scale::are_codes(of_logs, &x, &values);
        if let Some(of_logs) = of_logs.transpose()?.filter(allows_logs) {
            let mut glitches = glitches::in_target(&of_logs, &[], &x, &has_gap);
            glitches.extend((0..rows.len()).filter(|&place| values[place] <= 0.0));
            let judged: Vec<usize> = (0..plain.beliefs.len()).filter(|place| !glitches.contains(place)).collect();
            if scale::prefers_logarithm(&plain, &line, &of_logs, &judged) {
                finding = Finding { link: Link::Logarithm, glitches, error: of_logs.error() };
            }
        }
        finding.glitches = finding.glitches.into_iter().map(|place| rows[place]).collect();
        finding.glitches.sort_unstable();
        finding.glitches.dedup();
        Ok(finding)
    }

    /// Many targets share networks if they have the same rows, and errors within a factor of ten.
    fn bundle(&mut self, findings: &[Finding], is_default: bool) {
        if is_default && findings.len() <= SEPARATE_TARGETS {
            return;
        }
        let key = |target: usize| {
            let content = &self.samples.targets[target].content;
            let gaps: Vec<usize> = (0..content.rows()).filter(|&row| content.is_missing(row)).collect();
            (gaps, is_default.then(|| findings[target].error.max(1e-4).log10().floor() as i32))
        };
        let mut bundles = std::collections::BTreeMap::<_, Vec<usize>>::new();
        (0..findings.len()).for_each(|target| bundles.entry(key(target)).or_default().push(target));
        self.bundles = bundles.into_values().collect();
    }

    /// The problem of one bundle, on the rows that have its targets.
    pub fn problem(&self, targets: &[usize]) -> Result<Problem<'_>> {
        let (samples, features, weights) = (&self.samples, &self.features, self.samples.relative_weights());
        if let Some(classes) = features.encoder.classes() {
            let truth = features.encoder.truth(samples);
            let (truth, loss) = if classes.len() == 2 {
                (truth.select_columns(&[1]), Loss::TwoClasses)
            } else {
                (truth, Loss::Classes)
            };
            return Problem::new(features, truth.clone(), truth, weights, loss, self.folds.clone());
        }
        let target = &samples.targets[targets[0]];
        let rows: Vec<usize> = (0..samples.rows()).filter(|&row| !target.content.is_missing(row)).collect();
        let folds = match rows.len() == samples.rows() {
            true => self.folds.clone(),
            false => Folds::of(&samples.select(&rows), self.seed)
                .within(format!("the target {:?}", target.name))?
                .among(&rows),
        };
        let scales = features.encoder.output_scales();
        let standardised = |&target: &usize| {
            let (mean, scale) = scales[target];
            let rounded = |value: f64| Matrix::from_row(&[value]).rounded()[(0, 0)];
            let place = |bound: Option<f64>| bound.map(|bound| rounded((bound - mean) / scale));
            match self.links[target] {
                Link::Bounded { floor, ceiling, corner } => (
                    Link::Bounded {
                        floor: place(floor),
                        ceiling: place(ceiling),
                        corner: rounded(corner / scale).max(1e-6),
                    },
                    1.0,
                ),
                link => (link, if link == Link::Logarithm { rounded(scale) } else { 1.0 }),
            }
        };
        let (loss, y) = (
            Loss::Numbers(targets.iter().map(standardised).collect()),
            standardise(samples, &self.links).1.select_columns(targets),
        );
        let truth = loss.without_bounds().means(y.clone());
        Problem::new(features, y, truth, weights, loss, folds)
    }
}

/// The targets' codings and standardised values, on the scales of their links.
fn standardise(samples: &Samples, links: &[Link]) -> (Vec<Target>, Matrix) {
    let mut encoder = Encoder::of_targets(samples);
    let mut values = encoder.truth(samples);
    for (index, target) in encoder.targets.iter_mut().enumerate().filter(|(index, _)| links[*index] == Link::Logarithm)
    {
        values.column_mut(index).iter_mut().for_each(|value| *value = value.ln());
        let known: Vec<f64> = values.column(index).iter().copied().filter(|value| !value.is_nan()).collect();
        *target = Target::Number { name: target.name().into(), mean: stats::mean(&known), scale: scale_of(&known) };
    }
    let standardised = encoder.standardised(values);
    (encoder.targets, standardised)
}

/// Names each glitch of a field.
fn note(samples: &Samples, field: &Field, rows: &[usize], reason: &str) -> Option<String> {
    let cell = |&row: &usize| match &field.content {
        Content::Numbers(values) if exact(values[row]).len() > 8 => crate::text::significant(values[row], 5),
        content => content.select(&[row]).to_values().text(0),
    };
    let (places, cells) = (list(rows.iter().map(|&row| samples.places[row])), list(rows.iter().map(cell)));
    (!rows.is_empty()).then(|| format!("Set aside {places}, where {:?} is {cells}: {reason}.", field.name))
}

fn without_input_glitches(samples: &Samples) -> Samples {
    let found: Vec<Vec<usize>> =
        samples.inputs.par_iter().map(|input| input.content.numbers().map_or(Vec::new(), glitches::in_input)).collect();
    let mut is_kept = vec![true; samples.rows()];
    found.iter().flatten().for_each(|&row| is_kept[row] = false);
    let kept: Vec<usize> = (0..samples.rows()).filter(|&row| is_kept[row]).collect();
    // Far values in so many rows are how this table is.
    if 5 * kept.len() < 4 * samples.rows() {
        return samples.clone();
    }
    let notes = samples
        .inputs
        .iter()
        .zip(&found)
        .filter_map(|(input, rows)| note(samples, input, rows, "far beyond all other rows"));
    let mut kept = samples.keeping(&kept);
    kept.notes.extend(notes);
    kept
}

fn without_target_glitches(mut samples: Samples, findings: &[Finding]) -> Samples {
    for (target, Finding { glitches, .. }) in findings.iter().enumerate() {
        let reason = "nothing in the inputs explains it, and all other rows are fitted far better";
        samples.notes.extend(note(&samples, &samples.targets[target], glitches, reason));
        if let Content::Numbers(values) = &mut samples.targets[target].content {
            glitches.iter().for_each(|&row| values[row] = f64::NAN);
        }
    }
    let has_a_target = |&row: &usize| samples.targets.iter().any(|target| !target.content.is_missing(row));
    samples.keeping(&(0..samples.rows()).filter(has_a_target).collect::<Vec<_>>())
}
