//! Operations on the lower triangle of a symmetric matrix's last rows and columns.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Par};
use pulp::{Arch, Simd, WithSimd};

use super::simd::quad;
use super::{Matrix, axpy, dot};

/// The product of `v` with the corner of its size. It reads each entry once, which is what bounds its speed.
pub fn trailing_product(matrix: &Matrix, v: &[f64]) -> Vec<f64> {
    let (first, mut product) = (matrix.rows() - v.len(), vec![0.0; v.len()]);
    let column = |index: usize| &matrix.column(first + index)[first..];
    let mut starts: Vec<usize> = (0..v.len()).step_by(4).collect();
    // Corners shrink by one, so each pass begins with what the last one left in the cache.
    if v.len() % 2 == 1 {
        starts.reverse();
    }
    for start in starts {
        let end = v.len().min(start + 4);
        // Below these four columns' own rows, whole vectors end at the last row.
        let body = v.len() - (v.len() - end) / 8 * 8;
        if body < v.len() {
            let (columns, factors) = (quad!(i => &column(start + i)[body..]), quad!(i => v[start + i]));
            let sums =
                Arch::new().dispatch(FourColumns { columns, factors, v: &v[body..], product: &mut product[body..] });
            axpy(&mut product[start..end], 1.0, &sums);
        }
        for index in start..end {
            product[index] += dot(&column(index)[index..body], &v[index..body]);
            axpy(&mut product[index + 1..body], v[index], &column(index)[index + 1..body]);
        }
    }
    product
}

/// Adds the columns, times their factors, to the product, and returns their own products with `v`.
struct FourColumns<'a> {
    columns: [&'a [f64]; 4],
    factors: [f64; 4],
    v: &'a [f64],
    product: &'a mut [f64],
}

impl WithSimd for FourColumns<'_> {
    type Output = [f64; 4];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f64; 4] {
        let v = S::as_simd_f64s(self.v).0;
        let columns = quad!(i => &S::as_simd_f64s(self.columns[i]).0[..v.len()]);
        let (factors, mut sums) = (quad!(i => simd.splat_f64s(self.factors[i])), [simd.splat_f64s(0.0); 4]);
        for (at, (product, v)) in S::as_mut_simd_f64s(self.product).0.iter_mut().zip(v).enumerate() {
            let entries = quad!(i => columns[i][at]);
            sums = quad!(i => simd.mul_add_e_f64s(entries[i], *v, sums[i]));
            for (entry, factor) in entries.into_iter().zip(factors) {
                *product = simd.mul_add_e_f64s(entry, factor, *product);
            }
        }
        quad!(i => simd.reduce_sum_f64s(sums[i]))
    }
}

/// Takes `VWᵀ + WVᵀ` off the corner from row and column `first` on.
pub fn subtract_products(matrix: &mut Matrix, first: usize, v: Matrix, w: Matrix) {
    use BlockStructure::{Rectangular, TriangularLower};
    let (left, right) = (v.clone().beside(&w), w.beside(&v));
    let (left, right) = (left.view().get(first.., ..), right.view().get(first.., ..).transpose());
    let corner = matrix.view_mut().get_mut(first.., first..);
    triangular::matmul(corner, TriangularLower, Accum::Add, left, Rectangular, right, Rectangular, -1.0, Par::Seq);
}
