//! An exact regularization network with Matérn's kernel, and its posterior: the teacher for tables of any smoothness.

mod kernel;

use rayon::prelude::*;

use self::kernel::Embedded;
pub use self::kernel::Kernel;
use crate::data::{Levels, View};
use crate::error::{Error, ErrorKind, Result};
use crate::fit::constants::matern;
use crate::fit::problem::TrainingSet;
use crate::fit::validation::{Family, Function, Learned, Limits, Path, single};
use crate::network::mean_square;
use crate::numeric::{Cells, Cholesky, Lbfgs, Matrix, dot, in_order};
use crate::progress::Deadline;

/// Rows that are predicted at a time, so that their kernel values stay in the cache.
const CHUNK: usize = 64;

/// Rows with centred targets of about unit size.
#[derive(Clone)]
pub struct Observations {
    pub x: Matrix,
    pub y: Matrix,
    pub weights: Vec<f64>,
}

impl Observations {
    pub fn select(&self, rows: &[usize]) -> Self {
        let weights = rows.iter().map(|&row| self.weights[row]).collect();
        Self { x: self.x.select_rows(rows), y: self.y.select_rows(rows), weights }
    }

    /// The kernel of greatest marginal likelihood. Blocks of neighbouring rows count as independent, so that an
    /// evaluation costs O(Nb²) for blocks of b rows, and still sees the table's own density. Each round has its blocks and iterations.
    pub fn tuned(&self, mut kernel: Kernel, rounds: &[(usize, usize)], deadline: Deadline) -> Kernel {
        let basis = kernel.basis(&self.x);
        // The blocks are drawn again once the curves tell which rows are neighbours.
        for &(count, iterations) in rounds {
            let cells = Cells::of(&kernel.embed(basis.clone()).curves, matern::BLOCK, 0.0);
            let cells = cells.all();
            let block = |rows: &&Vec<usize>| (basis.select_rows(rows), self.select(rows));
            let blocks: Vec<_> = cells.iter().step_by(cells.len().div_ceil(count) | 1).map(block).collect();
            let mut trial = kernel.clone();
            let mut objective = |settings: &[f64], gradient: &mut [f64]| {
                trial.settings = settings.to_vec();
                let penalty = trial.penalty(gradient);
                let terms = blocks.iter().map(|(basis, rows)| trial.add_block(basis, &rows.y, &rows.weights, gradient));
                terms.sum::<Option<f64>>().map_or(f64::INFINITY, |total| penalty + total)
            };
            let mut search = Lbfgs::new(kernel.settings.clone(), &mut objective);
            search.scales = kernel.step_scales(blocks.iter().map(|(_, rows)| rows.y.values().len()).sum());
            // Few rows cost nothing, and need the optimum itself.
            search.run(
                &mut objective,
                iterations * if self.x.rows() < matern::FEW_ROWS { 3 } else { 1 },
                0.1,
                deadline,
            );
            kernel.settings = search.point;
        }
        kernel
    }

    /// The kernel for a table. Few rows cannot show kinks, and get a smooth one if that is likelier.
    pub fn likeliest_kernel(&self, deadline: Deadline) -> Kernel {
        let rough = self.tuned(Kernel::starting(&self.x), &matern::TUNING, deadline);
        if self.x.rows() >= matern::FEW_ROWS {
            return rough;
        }
        let smooth = self.tuned(Kernel::smooth(self.x.columns(), 0), &matern::TUNING, deadline);
        let cost = |kernel| {
            Posterior::of(kernel, self).map_or(f64::INFINITY, |posterior| posterior.negative_log_density(&self.y))
        };
        if cost(&smooth) < cost(&rough) { smooth } else { rough }
    }
}

/// The mean and the variance of a new observation, given some rows. It costs O(N³), and then O(N²) a variance.
#[derive(Clone)]
pub struct Posterior {
    kernel: Kernel,
    rows: Embedded,
    factor: Cholesky,
    coefficients: Matrix,
}

impl Posterior {
    pub fn of(kernel: &Kernel, observations: &Observations) -> Result<Self> {
        let rows = kernel.embed(kernel.basis(&observations.x));
        let with_factor = |kernel: Kernel| {
            let factor =
                kernel.factor(&rows, kernel.correlations(&rows.curves, &rows.curves), &observations.weights)?;
            Some((kernel, factor))
        };
        // Repeated rows with equal targets can tune the noise down to what rounding drowns on more rows.
        let noisier =
            std::iter::successors(Some(kernel.clone()), |kernel| Some(kernel.with_noise(30.0 * kernel.noise())));
        let (kernel, factor) = noisier
            .take(5)
            .find_map(with_factor)
            .ok_or_else(|| Error::new(ErrorKind::IllConditioned, "its covariance is singular to rounding"))?;
        Ok(Self { kernel, coefficients: factor.solve(observations.y.clone()), rows, factor })
    }

    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// Minus the log density of its targets `y` and its kernel's settings, up to a constant.
    pub fn negative_log_density(&self, y: &Matrix) -> f64 {
        let penalty = self.kernel.penalty(&mut self.kernel.settings.clone());
        penalty
            + 0.5 * (dot(self.coefficients.values(), y.values()) + y.columns() as f64 * self.factor.log_determinant())
    }

    fn prior(&self, a: &Embedded, b: &Embedded) -> Matrix {
        let mut covariances = self.kernel.correlations(&a.curves, &b.curves).scaled(self.kernel.signal());
        covariances.add(&a.additive.times_transposed(&b.additive));
        covariances
    }

    /// The first output's means and variances at a few new rows, without the noise.
    pub fn latent(&self, x: &Matrix) -> Vec<(f64, f64)> {
        let new = self.kernel.embed(self.kernel.basis(x));
        let covariances = self.prior(&self.rows, &new);
        let (means, explained) = (covariances.transposed_times(&self.coefficients), self.factor.forward(covariances));
        let of_row = |row: usize| {
            let (own, explained) = (new.additive.row(row), explained.column(row));
            (means[(row, 0)], (self.kernel.signal() + dot(&own, &own) - dot(explained, explained)).max(0.0))
        };
        (0..x.rows()).map(of_row).collect()
    }

    /// The covariance of the function at each row of `a` with that at each of `b`.
    pub fn covariances(&self, a: &Matrix, b: &Matrix) -> Matrix {
        let [a, b] = [a, b].map(|x| self.kernel.embed(self.kernel.basis(x)));
        let [of_a, of_b] = [&a, &b].map(|new| self.factor.forward(self.prior(&self.rows, new)));
        self.prior(&a, &b).minus(&of_a.transposed_times(&of_b))
    }

    /// The first output's means and variances at any number of new rows, with the noise.
    pub fn at(&self, x: &Matrix) -> Vec<(f64, f64)> {
        let of_chunk = |first: usize| self.latent(&x.row_range(first..x.rows().min(first + 4 * CHUNK)));
        let latent = (0..x.rows()).into_par_iter().step_by(4 * CHUNK).flat_map_iter(of_chunk);
        latent.map(|(mean, variance)| (mean, self.kernel.noise() + variance)).collect()
    }

    /// The same for each of its own rows, with targets `y`, from all the others.
    pub fn leave_one_out(&self, y: &[f64]) -> Vec<(f64, f64)> {
        let inverse = self.factor.inverse_factor();
        let variances = (0..y.len()).map(|row| dot(inverse.column(row), inverse.column(row)).recip());
        variances
            .enumerate()
            .map(|(row, variance)| (y[row] - variance * self.coefficients[(row, 0)], variance))
            .collect()
    }

    /// Rows along the learned curves, where near ones are alike.
    pub fn curves(&self, x: &Matrix) -> Matrix {
        self.kernel.embed(self.kernel.basis(x)).curves
    }
}

/// The posterior mean. A long table is cut into overlapping cells that are each solved exactly, at O(N^1.4) in all.
pub struct Matern;

/// One cell's centres and their weights, and the weights of the additive part.
struct Expansion {
    centres: Matrix,
    weights: Matrix,
    additive: Matrix,
}

struct CellMeans {
    kernel: Kernel,
    cells: Cells<Vec<usize>>,
    expansions: Vec<Expansion>,
    means: Vec<f64>,
}

impl Family for Matern {
    fn name(&self) -> String {
        "Matérn network".into()
    }

    fn view(&self) -> View {
        View { levels: Levels::Pooled(matern::FLAGS), ..View::POOLED }
    }

    fn most_rows(&self) -> usize {
        matern::MOST_ROWS
    }

    fn path(&self, train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let scale = mean_square(&train.y).sqrt().max(1e-9);
        let y = train.y.scaled(scale.recip());
        let all = Observations { x: train.x, y, weights: train.weights };
        let kernel = all.likeliest_kernel(limits.deadline.share(0.4));
        let most = if all.x.rows() <= matern::EXACT_ROWS { matern::EXACT_ROWS } else { matern::CELL };
        let cells = Cells::of(&kernel.embed(kernel.basis(&all.x)).curves, most, matern::OVERLAP);
        let expansion = |rows: &Vec<usize>| {
            let Some(rows) = Some(rows).filter(|_| !limits.deadline.has_passed()) else { return Ok(None) };
            let Posterior { rows, coefficients, .. } = Posterior::of(&kernel, &all.select(rows))?;
            let additive = rows.additive.transposed_times(&coefficients).scaled(scale);
            Ok(Some(Expansion {
                centres: rows.curves,
                weights: coefficients.scaled(scale * kernel.signal()),
                additive,
            }))
        };
        match in_order(cells.all().into_par_iter().map(expansion))?.into_iter().collect() {
            Some(expansions) => {
                single(Learned::new(&train.encoding, CellMeans { kernel, cells, expansions, means: train.means }))
            }
            None => Ok(Box::new(std::iter::empty())),
        }
    }
}

impl Function for CellMeans {
    fn outputs(&self, x: &Matrix) -> Matrix {
        let new = self.kernel.embed(self.kernel.basis(x));
        let mut outputs = Matrix::zeros(x.rows(), self.means.len());
        for (cell, rows) in self.expansions.iter().zip(self.cells.route(&new.curves, (0..x.rows()).collect())) {
            for rows in rows.chunks(CHUNK) {
                let mut sums = self
                    .kernel
                    .correlations(&cell.centres, &new.curves.select_rows(rows))
                    .transposed_times(&cell.weights);
                sums.add(&new.additive.select_rows(rows).times(&cell.additive));
                for (output, mean) in self.means.iter().enumerate() {
                    rows.iter().zip(sums.column(output)).for_each(|(&row, sum)| outputs[(row, output)] = mean + sum);
                }
            }
        }
        outputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_one_out_is_the_posterior_of_the_other_rows() {
        let x = Matrix::from_fn(12, 2, |row, input| ((row * (3 + input)) as f64).sin());
        let y = Matrix::from_fn(12, 1, |row, _| x[(row, 0)] * x[(row, 1)]);
        let all = Observations { x, y, weights: vec![1.0; 12] };
        let kernel = Kernel::starting(&all.x);
        let left_out = Posterior::of(&kernel, &all).unwrap().leave_one_out(all.y.values())[0];
        let others = Posterior::of(&kernel, &all.select(&(1..12).collect::<Vec<_>>())).unwrap();
        let direct = others.at(&all.x.row_range(0..1))[0];
        assert!((left_out.0 - direct.0).abs() < 1e-9 && (left_out.1 - direct.1).abs() < 1e-9);
    }
}
