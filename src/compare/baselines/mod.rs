//! The methods that ours are measured against, each tuned on inner folds as ours are.

mod candidates;

use self::candidates::Candidate;
use crate::data::{Examples, Folds, Inputs, Samples, Scaling, Standardiser};
use crate::error::Result;
use crate::fit::{Learner, OnFeatures, Predictor, SEARCH_ROWS, Teacher};
use crate::numeric::stats;

/// A standard method from outside the two papers.
///
/// Its settings are those of least error on five inner folds, or on one of them above 2,000 rows. For classes, the last
/// three give calibrated probabilities; the others fit one output a class by least squares, and the largest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// The mean, or the most common class.
    Constant,
    /// A straight line through linfa-linear.
    LeastSquares,
    /// The same with a penalty on its slopes.
    LinearRidge,
    /// Units of one width on linfa's k-means centres, with ridge weights.
    KMeans,
    /// The mean of the nearest rows, which linfa-nn finds.
    Neighbours,
    /// smartcore's random forest or extremely randomised trees.
    Forest,
    /// The default fit's Matérn teacher.
    GaussianProcess,
    /// The default fit's trees, at three depths.
    BoostedTrees,
    /// Logistic regression with a penalty on its slopes, for classes.
    Logistic,
}

impl Baseline {
    /// Every baseline, with its name in a study.
    pub const ALL: [(&'static str, Self); 9] = [
        ("constant", Self::Constant),
        ("least-squares", Self::LeastSquares),
        ("linear-ridge", Self::LinearRidge),
        ("k-means", Self::KMeans),
        ("neighbours", Self::Neighbours),
        ("forest", Self::Forest),
        ("gaussian-process", Self::GaussianProcess),
        ("boosted-trees", Self::BoostedTrees),
        ("logistic", Self::Logistic),
    ];

    fn candidates(self, train: &Examples, seed: u64) -> Vec<Candidate<'_>> {
        match self {
            Self::LeastSquares => vec![candidates::line(train, 1e-12, String::new())],
            Self::LinearRidge => candidates::ridges(train),
            Self::KMeans => candidates::k_means(train, seed),
            Self::Neighbours => candidates::neighbours(train),
            Self::Forest => candidates::forests(train, seed),
            _ => candidates::constant(train),
        }
    }

    /// Methods that measure distances get the scales that ours get. A line stays straight in the user's units.
    fn standardise(self, train: &Samples) -> Result<(Standardiser, Examples)> {
        let bends = matches!(self, Self::KMeans | Self::Neighbours);
        Standardiser::with(train, if bends { Scaling::Resisting } else { Scaling::Plain })
    }

    /// The place of the candidate with the least error on the inner folds.
    fn tune(self, train: &Samples, candidates: usize, seed: u64) -> Result<usize> {
        let (folds, mut losses) = (Folds::of(train, &Inputs::of(train)?, seed)?, vec![0.0; candidates]);
        let at_most = |rows: &[usize]| train.select(&rows[..rows.len().min(SEARCH_ROWS)]).with_all_targets();
        for split in &folds.splits[..folds.judged] {
            let (standardiser, examples) = self.standardise(&at_most(&split.train)?)?;
            let (encoder, held_out) = (standardiser.0, at_most(&split.held_out)?);
            let (x, y) =
                (encoder.inputs(&held_out.inputs, held_out.rows())?, encoder.standardised(encoder.truth(&held_out)));
            for (loss, candidate) in losses.iter_mut().zip(self.candidates(&examples, seed)) {
                let outputs = (candidate.train)().and_then(|trained| (trained.outputs)(&x));
                // A setting that cannot be solved is skipped, as in our own searches.
                *loss += outputs.map_or(f64::NAN, |outputs| outputs.minus(&y).sum_of_squares());
            }
        }
        Ok(stats::least(losses).unwrap_or(0))
    }
}

impl Learner for Baseline {
    fn name(&self) -> String {
        Self::ALL.iter().find(|(_, baseline)| baseline == self).map_or("", |(name, _)| name).into()
    }

    fn learn(&self, train: &Samples, seed: u64) -> Result<Box<dyn Predictor>> {
        let (standardiser, examples) = match self {
            Self::GaussianProcess => return Teacher::Matern.learn(train, seed),
            Self::BoostedTrees => return Teacher::Trees.learn(train, seed),
            Self::Logistic => return Teacher::Line.learn(train, seed),
            _ => self.standardise(train)?,
        };
        let candidates = self.candidates(&examples, seed);
        let chosen = &candidates[if candidates.len() > 1 { self.tune(train, candidates.len(), seed)? } else { 0 }];
        let trained = (chosen.train)()?;
        let choice = chosen.label.clone();
        Ok(Box::new(OnFeatures { standardiser, outputs: trained.outputs, units: trained.units, choice }))
    }

    fn search(&self) -> String {
        match self {
            Self::Constant | Self::LeastSquares => "nothing to tune",
            Self::LinearRidge => "15 penalties, on inner folds",
            Self::KMeans => "8 sizes from 2 to 256 × 7 widths × 4 penalties, on inner folds",
            Self::Neighbours => "10 counts from 1 to 100 × equal or inverse-distance weights, on inner folds",
            Self::Forest => {
                "100 trees: random forest or extra trees × leaves of 1, 5 or 20 rows × a third of the inputs or all, \
                 on inner folds"
            }
            Self::GaussianProcess => {
                "Matérn's kernel with an additive part: each input's width and curve, and the noise, by marginal likelihood"
            }
            Self::BoostedTrees => "3 depths × up to 1,000 rounds at rate 0.07, on inner folds",
            Self::Logistic => "9 penalties, on inner folds",
        }
        .into()
    }

    fn objection(&self, samples: &Samples) -> Option<String> {
        let refuses = *self == Self::Logistic && samples.classes().is_none();
        refuses.then(|| "the method fits classes, but the table has numbers".into())
    }

    fn fingerprint(&self) -> Option<String> {
        Some(format!("{self:?}"))
    }
}
