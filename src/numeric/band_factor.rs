//! `B + ridge · I = LDLᵀ` for a symmetric band `B`, and what follows from it.

use pulp::{Arch, Simd, WithSimd};

use super::simd::{TILE, Tile};
use super::{Matrix, axpy, dot};

/// A wider band is quicker to reach, and slower to use.
pub const BAND: usize = 16;

/// A column from the diagonal down, with zeros past the last row.
pub type BandColumn = [f64; BAND + 1];

/// Each column has its entry of `D`, and then those of `L` below the diagonal.
pub struct BandFactor(pub(super) Vec<BandColumn>);

impl BandFactor {
    /// The factor's columns, one at a time.
    pub(super) fn columns(band: &[BandColumn], ridge: f64) -> impl Iterator<Item = BandColumn> {
        // What earlier columns take off the next ones.
        let mut owed = [[0.0; BAND + 1]; BAND];
        band.iter().enumerate().map(move |(k, given)| {
            // The padding gives every loop one length, which the compiler turns into vectors.
            let mut column = [0.0; 2 * BAND + 1];
            let owed_here = std::mem::take(&mut owed[k % BAND]);
            (0..=BAND).for_each(|row| column[row] = given[row] - owed_here[row]);
            column[0] += ridge;
            let gain = column[0].recip();
            let factor: BandColumn = std::array::from_fn(|row| if row == 0 { column[0] } else { column[row] * gain });
            for step in 1..=BAND {
                (0..BAND).for_each(|row| owed[(k + step) % BAND][row] += factor[step] * column[step + row]);
            }
            factor
        })
    }

    /// `(LDLᵀ)⁻¹ · values`, in O(N).
    pub fn solve(&self, values: &[f64]) -> Vec<f64> {
        let mut values = values.to_vec();
        for (k, column) in self.0.iter().enumerate() {
            let solved = values[k];
            axpy(&mut values[k + 1..], -solved, &column[1..]);
        }
        for (k, column) in self.0.iter().enumerate().rev() {
            values[k] = values[k] / column[0] - dot(&column[1..], &values[k + 1..]);
        }
        values
    }
}

/// The diagonal of `Q(LDLᵀ)⁻¹Qᵀ = (QL⁻ᵀ) D⁻¹ (QL⁻ᵀ)ᵀ` for each factor (columns), each in O(N²).
pub fn inverse_diagonals(basis: &Matrix, factors: &[BandFactor]) -> Matrix {
    Arch::new().dispatch(InverseDiagonals { basis, factors })
}

struct InverseDiagonals<'a> {
    basis: &'a Matrix,
    factors: &'a [BandFactor],
}

impl WithSimd for InverseDiagonals<'_> {
    type Output = Matrix;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Matrix {
        let mut diagonals = Matrix::zeros(self.basis.rows(), self.factors.len());
        let mut strip = vec![Tile::ZERO; self.basis.columns()];
        for first in (0..self.basis.rows()).step_by(TILE) {
            Tile::load_rows(&mut strip, self.basis, first);
            for (index, BandFactor(factor)) in self.factors.iter().enumerate() {
                let (mut sums, mut recent) = (Tile::ZERO, [Tile::ZERO; BAND]);
                for (k, mut solved) in strip.iter().copied().enumerate() {
                    for earlier in k.saturating_sub(BAND)..k {
                        solved.add(simd, -factor[earlier][k - earlier], &recent[earlier % BAND]);
                    }
                    recent[k % BAND] = solved;
                    sums.add(simd, factor[k][0].recip(), &solved.times_each(simd, &solved));
                }
                sums.store(&mut diagonals.column_mut(index)[first..]);
            }
        }
        diagonals
    }
}
