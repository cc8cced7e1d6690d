//! Grows one regression tree with a vector in each leaf, on histograms.

use std::sync::Arc;

use rand::Rng;

use super::forest::{Split, Tree, bin};
use crate::fit::teachers::segments::knots;
use crate::numeric::{Generator, Matrix, stats};

/// Four sums that one vector instruction adds. A row's or a bin's are its count, its curvature, then its slopes.
pub type Sums = [f32; 4];

/// Each value as the number of its input's thresholds that lie below it.
pub struct Bins {
    /// Row by row.
    codes: Vec<u8>,
    /// For each input, whether its values only name levels, so that their order means nothing.
    are_levels: Vec<bool>,
    pub thresholds: Arc<[Vec<f64>]>,
    /// Where each input's bins start, and at last their number.
    firsts: Vec<usize>,
}

impl Bins {
    pub fn of(x: &Matrix, most: usize, are_levels: Vec<bool>) -> Self {
        let thresholds = |input: usize| {
            if are_levels[input] {
                return (0..=stats::range(x.column(input)).1 as usize).map(|rank| rank as f64 + 0.5).collect();
            }
            let (values, knots) = (x.column(input), knots(x.column(input), most - 1));
            // Halfway to the next value, as is fair to both.
            let mut next = vec![f64::INFINITY; knots.len()];
            for &value in values.iter().filter(|&&value| value > knots[0]) {
                let below = knots.partition_point(|&knot| knot < value) - 1;
                next[below] = next[below].min(value);
            }
            knots
                .iter()
                .zip(next)
                .filter(|(_, next)| next.is_finite())
                .map(|(knot, next)| 0.5 * (knot + next))
                .collect()
        };
        let thresholds: Arc<[Vec<f64>]> = (0..x.columns()).map(thresholds).collect();
        let mut firsts = vec![0];
        thresholds.iter().for_each(|own| firsts.push(firsts[firsts.len() - 1] + own.len() + 1));
        let code = |row, input: usize| bin(&thresholds[input], x[(row, input)]);
        let codes = (0..x.rows()).flat_map(|row| (0..x.columns()).map(move |input| code(row, input) as u8)).collect();
        Self { codes, are_levels, thresholds, firsts }
    }

    fn row(&self, row: u32) -> &[u8] {
        &self.codes[row as usize * self.thresholds.len()..][..self.thresholds.len()]
    }
}

/// How a tree is grown.
pub struct Grower<'a> {
    pub bins: &'a Bins,
    /// `width` for each row.
    pub sums: &'a [Sums],
    pub width: usize,
    pub least_rows: f32,
    pub input_share: f64,
    /// What is added to a leaf's curvature.
    pub ridge: f32,
    pub random: &'a mut Generator,
    /// A leaf's values from its rows.
    pub leaf: &'a dyn Fn(&[u32]) -> Vec<f64>,
    /// Each split adds its gain to its input's.
    pub gains: &'a mut [f64],
}

#[inline(always)]
fn add(sums: &mut [Sums], terms: &[Sums], sign: f32) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = std::array::from_fn(|lane| sum[lane] + sign * term[lane]);
    }
}

impl Grower<'_> {
    pub fn grow(&mut self, rows: &mut [u32], depth: usize) -> Tree {
        let (mut splits, mut leaves) = (Vec::new(), Vec::new());
        self.divide(&mut splits, 0, rows, self.histogram(rows), depth, &mut leaves);
        leaves.sort_by_key(|(leaf, _)| *leaf);
        Tree { splits, values: leaves.into_iter().flat_map(|(_, values)| values).collect() }
    }

    fn histogram(&self, rows: &[u32]) -> Vec<Sums> {
        #[inline(always)]
        fn fill(grower: &Grower<'_>, rows: &[u32], width: usize) -> Vec<Sums> {
            let mut histogram = vec![[0.0; 4]; width * grower.bins.firsts[grower.bins.thresholds.len()]];
            for &row in rows {
                let own = &grower.sums[row as usize * width..][..width];
                for (&code, first) in grower.bins.row(row).iter().zip(&grower.bins.firsts) {
                    add(&mut histogram[(first + code as usize) * width..][..width], own, 1.0);
                }
            }
            histogram
        }
        if self.width == 1 { fill(self, rows, 1) } else { fill(self, rows, self.width) }
    }

    /// The input, and the first and the last of its bins, whose parting from the others lowers the loss most, among a random share of the inputs.
    #[inline(always)]
    fn best_split(&mut self, histogram: &[Sums], width: usize) -> Option<(usize, [u8; 2])> {
        let (firsts, mut total, mut left) = (&self.bins.firsts, vec![[0.0; 4]; width], vec![[0.0; 4]; width]);
        histogram[..firsts[1] * width].chunks(width).for_each(|bin| add(&mut total, bin, 1.0));
        let (total, squares) =
            (total.as_flattened(), |slopes: &[f32]| slopes.iter().map(|slope| slope * slope).sum::<f32>());
        let whole = squares(&total[2..]) / (total[1] + self.ridge);
        let mut best = (1.0001 * whole, None);
        let always = self.random.gen_range(0..firsts.len() - 1);
        for input in (0..firsts.len() - 1).filter(|&input| input == always || self.random.gen_bool(self.input_share)) {
            let is_level = self.bins.are_levels[input];
            for (bin, sums) in
                histogram[firsts[input] * width..firsts[input + 1] * width].chunks_exact(width).enumerate()
            {
                if is_level || bin == 0 {
                    left[..width].fill([0.0; 4]);
                }
                add(&mut left[..width], sums, 1.0);
                let left = left[..width].as_flattened();
                if sums[0][0] == 0.0 || left[0] < self.least_rows || total[0] - left[0] < self.least_rows {
                    continue;
                }
                let right: f32 =
                    total[2..4 * width].iter().zip(&left[2..]).map(|(total, left)| (total - left).powi(2)).sum();
                let gain = squares(&left[2..]) / (left[1] + self.ridge) + right / (total[1] - left[1] + self.ridge);
                if gain > best.0 {
                    best = (gain, Some((input, [if is_level { bin as u8 } else { 0 }, bin as u8])));
                }
            }
        }
        best.1.inspect(|(input, _)| self.gains[*input] += f64::from(best.0 - whole))
    }

    fn divide(
        &mut self,
        splits: &mut Vec<Split>,
        leaf: i16,
        rows: &mut [u32],
        mut histogram: Vec<Sums>,
        depth: usize,
        leaves: &mut Vec<(i16, Vec<f64>)>,
    ) {
        let split = match self.width {
            _ if depth == 0 || (rows.len() as f32) < 2.0 * self.least_rows => None,
            1 => self.best_split(&histogram, 1),
            width => self.best_split(&histogram, width),
        };
        let Some((input, [first, last])) = split else { return leaves.push((leaf, (self.leaf)(rows))) };
        let mut middle = 0;
        for place in 0..rows.len() {
            let moves = (first..=last).contains(&self.bins.row(rows[place])[input]);
            rows.swap(place, middle);
            middle += usize::from(moves);
        }
        splits.push(Split { leaf, input, bins: [first.into(), last.into()] });
        let (moved, others) = rows.split_at_mut(middle);
        let mut sides = [(splits.len() as i16, moved), (leaf, others)];
        sides.sort_by_key(|(_, rows)| rows.len());
        // The larger side's histogram is what the smaller one's leaves.
        let smaller = if depth > 1 { self.histogram(sides[0].1) } else { Vec::new() };
        add(&mut histogram, &smaller, -1.0);
        for ((leaf, rows), histogram) in sides.into_iter().zip([smaller, histogram]) {
            self.divide(splits, leaf, rows, histogram, depth - 1, leaves);
        }
    }
}
