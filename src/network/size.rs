//! A network as the sparse tables that an export stores, and so its size.

use super::Network;
use crate::numeric::{Gaussian, Norm};

/// A table without its zeros: one bit for each entry, and the numbers of those that are there.
#[derive(Default)]
pub struct Sparse {
    pub bits: Vec<u32>,
    pub values: Vec<f64>,
}

impl Sparse {
    pub fn of<const N: usize>(entries: impl Iterator<Item = Option<[f64; N]>>) -> Self {
        let mut table = Self::default();
        for (place, entry) in entries.enumerate() {
            table.bits.resize(place / 32 + 1, 0);
            table.bits[place / 32] |= u32::from(entry.is_some()) << (place % 32);
            table.values.extend(entry.into_iter().flatten());
        }
        if table.values.is_empty() { Self::default() } else { table }
    }

    fn of_numbers(entries: impl Iterator<Item = f64>) -> Self {
        Self::of(entries.map(|entry| (entry != 0.0).then_some([entry])))
    }

    fn numbers(&self) -> usize {
        self.bits.len() + self.values.len()
    }
}

/// The units as `exp(−‖·‖²)`, with their widths inside the factors, in the most general form that any needs.
pub enum Shapes {
    /// Each unit's factor, then its centre.
    Spherical(Vec<Vec<f64>>),
    /// For each unit and each axis that it uses, the centre and the factor.
    Diagonal(Sparse),
    /// Each unit's centre, then its matrix row by row.
    Full(Vec<Vec<f64>>),
}

pub struct Tables {
    /// Direction by direction, the weight of each curve.
    pub directions: Sparse,
    pub shapes: Shapes,
    /// For each axis and then each unit, its weight in each output.
    pub weights: Sparse,
}

impl Tables {
    /// How many of their numbers are words of bits.
    pub fn words(&self) -> usize {
        let units = if let Shapes::Diagonal(terms) = &self.shapes { terms.bits.len() } else { 0 };
        self.directions.bits.len() + units + self.weights.bits.len()
    }
}

impl Gaussian {
    /// An entry of `C / √2σ`.
    pub(crate) fn factor(&self, row: usize, column: usize) -> f64 {
        let entry = match &self.norm {
            Norm::Full(matrix) => matrix[(row, column)],
            Norm::Diagonal(factors) if row == column => factors[row],
            _ => f64::from(row == column),
        };
        entry * std::f64::consts::FRAC_1_SQRT_2 / self.width
    }
}

impl Network {
    /// The tables of a [`compact`](Self::compact) network.
    pub(crate) fn tables(&self) -> Tables {
        let (units, axes) = (self.units.iter(), 0..self.axis_count());
        let shapes = if units.clone().any(|unit| matches!(unit.norm, Norm::Full(_))) {
            let places = axes.clone().flat_map(|row| axes.clone().map(move |column| (row, column)));
            let row = |unit: &Gaussian| {
                unit.centre
                    .iter()
                    .copied()
                    .chain(places.clone().map(|(row, column)| unit.factor(row, column)))
                    .collect()
            };
            Shapes::Full(units.map(row).collect())
        } else if units.clone().all(|unit| unit.norm == Norm::Spherical) {
            Shapes::Spherical(units.map(|unit| [&[unit.factor(0, 0)], &unit.centre[..]].concat()).collect())
        } else {
            let term = |unit: &Gaussian, axis| {
                Some([unit.centre[axis], unit.factor(axis, axis)]).filter(|term| term[1] != 0.0)
            };
            Shapes::Diagonal(Sparse::of(units.flat_map(|unit| axes.clone().map(move |axis| term(unit, axis)))))
        };
        let linear =
            self.linear.as_ref().map_or(vec![0.0; axes.len() * self.outputs()], |linear| linear.to_rows().concat());
        Tables {
            directions: Sparse::of_numbers(self.axes.iter().flat_map(|axes| axes.directions.values()).copied()),
            shapes,
            weights: Sparse::of_numbers(linear.into_iter().chain(self.weights.to_rows().concat())),
        }
    }

    /// The numbers that an export stores, given those that each input needs before its ramps, and whether its
    /// curve is part of them.
    pub(crate) fn numbers(&self, per_input: &dyn Fn(usize) -> (usize, bool)) -> usize {
        let compact = self.compact();
        let Tables { directions, shapes, weights } = compact.tables();
        let shapes = match shapes {
            Shapes::Spherical(rows) | Shapes::Full(rows) => rows.iter().map(Vec::len).sum(),
            Shapes::Diagonal(terms) => terms.numbers(),
        };
        let curves = compact.curves().iter().map(|curve| match per_input(curve.input) {
            (numbers, true) => numbers,
            (numbers, false) => numbers + 3 * curve.ramps.len(),
        });
        curves.sum::<usize>() + directions.numbers() + shapes + weights.numbers() + self.outputs()
    }
}
