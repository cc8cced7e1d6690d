//! Work on all cores whose result does not depend on their number.

use std::ops::Range;

use rayon::prelude::*;

use super::Matrix;
use crate::error::Result;

/// Stretches of about equal length that cover the rows. Each is small enough for a core's cache, and their
/// number, a power of two, shares out evenly.
pub fn row_blocks(rows: usize) -> Vec<Range<usize>> {
    let count = (rows / 700).max(1).next_power_of_two();
    let length = rows.div_ceil(count).next_multiple_of(super::simd::TILE);
    (0..rows).step_by(length.max(1)).map(|first| first..rows.min(first + length)).collect()
}

/// Collects results so that the first error is the same on any number of threads.
pub fn in_order<T: Send>(results: impl IndexedParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.with_max_len(1).collect::<Vec<_>>().into_iter().collect()
}

/// Adds up matrices that each block of rows gives, in the order of the blocks.
pub fn sum_in_order<const N: usize>(terms: impl IndexedParallelIterator<Item = [Matrix; N]>) -> [Matrix; N] {
    let add = |mut sums: [Matrix; N], terms: [Matrix; N]| {
        sums.iter_mut().zip(&terms).for_each(|(sum, term)| sum.add(term));
        sums
    };
    terms.collect::<Vec<_>>().into_iter().reduce(add).unwrap_or_else(|| [(); N].map(|()| Matrix::default()))
}
