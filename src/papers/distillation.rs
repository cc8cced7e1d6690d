//! The experiment that joins the papers to the default fit: how a student's gap to its teachers falls with its units.

use serde::Serialize;

use crate::Progress;
use crate::data::Builtin;
use crate::error::Result;
use crate::fit::AutoFit;
use crate::numeric::stats;

#[derive(Clone, Debug, Serialize)]
pub struct Gaps {
    pub name: &'static str,
    /// For each size of the student, its mean units over the folds.
    pub units: Vec<f64>,
    /// The root mean square distance to the teachers' stacked mean on held-out rows, over that mean's own standard deviation.
    pub gaps: Vec<f64>,
    /// On logarithmic axes, where 1/√h has −0.5.
    pub slope: f64,
}

pub fn run(seed: u64, quick: bool, progress: &Progress) -> Result<Vec<Gaps>> {
    let tables = &[Builtin::Concrete, Builtin::Cancer, Builtin::Glass, Builtin::Heart][..if quick { 1 } else { 4 }];
    let stage = progress.stage("Students and teachers", tables.len());
    let study = |table: Builtin| {
        let fitted = AutoFit::new().seed(seed).fit(&table.samples()?)?;
        let (units, gaps): (Vec<f64>, Vec<f64>) =
            fitted.gaps().iter().copied().filter(|(units, _)| *units >= 1.0).unzip();
        stage.step();
        Ok(Gaps { name: table.name(), slope: stats::log_log_slope(&units, &gaps), units, gaps })
    };
    tables.iter().copied().map(study).collect()
}
