//! `A = QTQᵀ` with `T` tridiagonal: all that ridge systems need of an eigendecomposition, at half its cost.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_on_the_left_in_place_scratch as reflection_scratch,
    apply_block_householder_on_the_left_in_place_with_conj as reflect,
};
use faer::{Conj, Par};

use super::symmetric::{subtract_products, trailing_product};
use super::{Matrix, axpy, dot, max_abs};

/// Reflections that are found before the rest of the matrix is updated, and those that join `Q` as one product.
const PANEL: usize = 32;
const BLOCK: usize = 128;

pub struct Tridiagonal {
    diagonal: Vec<f64>,
    /// `beside[k]` joins rows `k − 1` and `k`; the first is zero.
    beside: Vec<f64>,
    /// Below the diagonal, the mirror `v` of each reflection `I − 2vvᵀ/vᵀv`. Its first entry is 1.
    mirrors: Matrix,
}

impl Tridiagonal {
    /// Reduces a symmetric matrix of size N by Householder's reflections, in O(N³).
    ///
    /// faer's own reduction writes the whole matrix at every step. This one only reads it, as `A − VWᵀ − WVᵀ`, and
    /// writes once a panel, which is more than twice as fast when the matrix outgrows the cache.
    pub fn new(mut matrix: Matrix) -> Self {
        let size = matrix.rows();
        let (mut diagonal, mut beside) = (Vec::new(), vec![0.0]);
        for first in (0..size).step_by(PANEL) {
            let (mut v, mut w) = (Matrix::zeros(size, 0), Matrix::zeros(size, 0));
            for k in first..size.min(first + PANEL) {
                let column = &mut matrix.column_mut(k)[k..];
                for earlier in 0..k - first {
                    axpy(column, -w[(k, earlier)], &v.column(earlier)[k..]);
                    axpy(column, -v[(k, earlier)], &w.column(earlier)[k..]);
                }
                diagonal.push(column[0]);
                if k + 1 == size {
                    break;
                }
                beside.push(make_mirror(&mut column[1..]));
                let mirror = column[1..].to_vec();
                let mut image = trailing_product(&matrix, &mirror);
                for earlier in 0..k - first {
                    let (v, w) = (&v.column(earlier)[k + 1..], &w.column(earlier)[k + 1..]);
                    axpy(&mut image, -dot(w, &mirror), v);
                    axpy(&mut image, -dot(v, &mirror), w);
                }
                let scale = 2.0 / dot(&mirror, &mirror);
                let along = dot(&image, &mirror);
                axpy(&mut image, -0.5 * scale * along, &mirror);
                let padded = |values: &[f64]| Matrix::from_column(&[&vec![0.0; k + 1], values].concat());
                (v, w) = (v.beside(&padded(&mirror)), w.beside(&padded(&image).scaled(scale)));
            }
            subtract_products(&mut matrix, size.min(first + PANEL), v, w);
        }
        Self { diagonal, beside, mirrors: matrix }
    }

    /// `Q`, in O(N³).
    pub fn basis(&self) -> Matrix {
        let size = self.diagonal.len();
        let (mut basis, mut buffer) =
            (Matrix::identity(size), MemBuffer::new(reflection_scratch::<f64>(size, BLOCK, size)));
        // From the last block to the first, each changes only the corner from its own rows and columns on.
        for first in (0..size - 1).step_by(BLOCK).rev() {
            let entry = |row, column| if row < column { 0.0 } else { self.mirrors[(first + 1 + row, first + column)] };
            let mirrors = Matrix::from_fn(size - 1 - first, BLOCK.min(size - 1 - first), entry);
            let mut overlaps = mirrors.gram();
            (0..overlaps.rows()).for_each(|mirror| overlaps[(mirror, mirror)] *= 0.5);
            let corner = basis.view_mut().get_mut(first + 1.., first + 1..);
            reflect(mirrors.view(), overlaps.view(), Conj::No, corner, Par::Seq, MemStack::new(&mut buffer));
        }
        basis
    }

    /// The least and the greatest eigenvalue.
    pub fn extremes(&self) -> (f64, f64) {
        let bound = max_abs(&self.diagonal) + 2.0 * max_abs(&self.beside);
        // `T − s` has pivots of one sign exactly when `s` lies on one side of all eigenvalues.
        let nearest = |side: f64| {
            let (mut outside, mut inside) = (-side * bound, side * bound);
            for _ in 0..70 {
                let middle = 0.5 * (outside + inside);
                let is_outside = self.factor(-middle).all(|(_, pivot)| side * pivot > 0.0);
                *(if is_outside { &mut outside } else { &mut inside }) = middle;
            }
            inside
        };
        (nearest(1.0), nearest(-1.0))
    }

    /// Row by row, the entry beside the diagonal of `L`, and that of `D`, in `T + ridge · I = LDLᵀ`.
    fn factor(&self, ridge: f64) -> impl Iterator<Item = (f64, f64)> {
        self.diagonal.iter().zip(&self.beside).scan(1.0, move |pivot, (diagonal, beside)| {
            let multiplier = beside / *pivot;
            *pivot = diagonal + ridge - multiplier * beside;
            Some((multiplier, *pivot))
        })
    }

    /// `(T + ridge · I)⁻¹ · values`, in O(N). The sum must be positive definite.
    pub fn solve(&self, ridge: f64, values: &[f64]) -> Vec<f64> {
        let (factor, mut values): (Vec<_>, _) = (self.factor(ridge).collect(), values.to_vec());
        (1..values.len()).for_each(|k| values[k] -= factor[k].0 * values[k - 1]);
        values.iter_mut().zip(&factor).for_each(|(value, (_, pivot))| *value /= pivot);
        (1..values.len()).rev().for_each(|k| values[k - 1] -= factor[k].0 * values[k]);
        values
    }

    /// The diagonal of `(A + ridge · I)⁻¹ = (QL⁻ᵀ) D⁻¹ (QL⁻ᵀ)ᵀ` for each ridge (columns), each in O(N²).
    pub fn inverse_diagonals(&self, basis: &Matrix, ridges: &[f64]) -> Matrix {
        let mut factors: Vec<_> = ridges.iter().map(|&ridge| self.factor(ridge)).collect();
        let [mut sums, mut solved] = [(); 2].map(|()| Matrix::zeros(basis.rows(), ridges.len()));
        for k in 0..basis.columns() {
            for (ridge, (multiplier, pivot)) in factors.iter_mut().filter_map(Iterator::next).enumerate() {
                let (columns, gain) = (solved.column_mut(ridge).iter_mut().zip(basis.column(k)), pivot.recip());
                for (sum, (solved, entry)) in sums.column_mut(ridge).iter_mut().zip(columns) {
                    *solved = entry - multiplier * *solved;
                    *sum += gain * *solved * *solved;
                }
            }
        }
        sums
    }
}

/// Replaces a vector by the mirror that reflects it onto its first axis, and returns where it lands.
fn make_mirror(values: &mut [f64]) -> f64 {
    let (head, length) = (values[0], dot(values, values).sqrt());
    // Below this the squares underflow, and the vector is nothing beside a kernel's diagonal.
    let scale = if length > 1e-150 { 1.0 / (head + length.copysign(head)) } else { 0.0 };
    values.iter_mut().for_each(|value| *value *= scale);
    values[0] = 1.0;
    -length.copysign(head)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matrix_of_least_indices_has_its_known_inverse_and_eigenvalues() {
        for size in [1, 2, PANEL, PANEL + 1, BLOCK + 1, 2 * BLOCK + 7] {
            // The inverse of min(i, j) is the second difference, with 1 as the last diagonal entry.
            let reduced = Tridiagonal::new(Matrix::from_fn(size, size, |row, column| (row.min(column) + 1) as f64));
            let expected = Matrix::from_fn(size, 1, |row, _| if row + 1 == size { 1.0 } else { 2.0 });
            assert!(max_abs(reduced.inverse_diagonals(&reduced.basis(), &[0.0]).minus(&expected).values()) < 1e-10);
            let angle = std::f64::consts::PI / (4 * size + 2) as f64;
            let eigenvalue = |k: usize| 0.25 / (angle * (2 * k - 1) as f64).sin().powi(2);
            let (least, greatest) = reduced.extremes();
            assert!((least / eigenvalue(size) - 1.0).abs() < 1e-10 && (greatest / eigenvalue(1) - 1.0).abs() < 1e-12);
        }
    }
}
