//! The values of a sum of trees. All rows of a block take each split together, in a few vector operations.

use std::sync::Arc;

use pulp::{Arch, Simd, WithSimd};

use crate::fit::validation::Function;
use crate::numeric::Matrix;

/// Rows in a block: few enough that their leaves stay in registers.
const BLOCK: usize = 128;

/// The rows of a leaf that lie in some bins go to a new leaf, whose number is that of the splits so far.
pub struct Split {
    pub leaf: i16,
    pub input: usize,
    /// The first and the last.
    pub bins: [i16; 2],
}

pub struct Tree {
    pub splits: Vec<Split>,
    /// For each leaf, one for each output.
    pub values: Vec<f64>,
}

#[derive(Clone)]
pub struct Forest {
    pub thresholds: Arc<[Vec<f64>]>,
    pub start: Vec<f64>,
    pub trees: Vec<Arc<Tree>>,
}

/// The number of thresholds below a value.
pub fn bin(thresholds: &[f64], value: f64) -> usize {
    thresholds.partition_point(|&limit| limit < value)
}

/// For each block of rows, each input's bins.
pub struct Blocks(Vec<Vec<[i16; BLOCK]>>);

impl Blocks {
    pub fn of(x: &Matrix, thresholds: &[Vec<f64>]) -> Self {
        let of_input = |first: usize, input: usize| {
            let values = &x.column(input)[first..];
            std::array::from_fn(|row| values.get(row).map_or(0, |&value| bin(&thresholds[input], value) as i16))
        };
        let block = |first: usize| (0..x.columns()).map(|input| of_input(first, input)).collect();
        Self((0..x.rows()).step_by(BLOCK).map(block).collect())
    }

    /// Adds the trees' values at each row.
    pub fn add_to(&self, outputs: &mut Matrix, trees: &[Arc<Tree>]) {
        for (place, block) in self.0.iter().enumerate() {
            crate::stop::check_point();
            Arch::new().dispatch(Descent { block, first: place * BLOCK, trees, outputs });
        }
    }
}

struct Descent<'a> {
    block: &'a [[i16; BLOCK]],
    first: usize,
    trees: &'a [Arc<Tree>],
    outputs: &'a mut Matrix,
}

impl WithSimd for Descent<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let count = self.outputs.columns();
        for tree in self.trees {
            let mut leaves = [0i16; BLOCK];
            for (split, new) in tree.splits.iter().zip(1i16..) {
                for (leaf, bin) in leaves.iter_mut().zip(&self.block[split.input]) {
                    // Without a branch, so that the compiler can use vectors. A new leaf has the greatest number.
                    let moves = -i16::from((*leaf == split.leaf) & (*bin >= split.bins[0]) & (*bin <= split.bins[1]));
                    *leaf = (*leaf).max(moves & new);
                }
            }
            for output in 0..count {
                for (sum, &leaf) in self.outputs.column_mut(output)[self.first..].iter_mut().zip(&leaves) {
                    *sum += tree.values[leaf as usize * count + output];
                }
            }
        }
    }
}

impl Function for Forest {
    fn outputs(&self, x: &Matrix) -> Matrix {
        let mut outputs = Matrix::from_fn(x.rows(), self.start.len(), |_, output| self.start[output]);
        Blocks::of(x, &self.thresholds).add_to(&mut outputs, &self.trees);
        outputs
    }
}
