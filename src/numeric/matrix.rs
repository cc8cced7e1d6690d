//! An owned matrix that a notebook can name and keep.

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::stats::mean;
use crate::error::{Result, ensure};

/// Values that one task checks: far more work than handing it to another thread.
const CHECKED_AT_ONCE: usize = 1 << 20;

/// The most numbers in one matrix: 2 GiB.
const MAX_CELLS: usize = 1 << 28;

/// Refuses a matrix that is too large. A failed allocation would abort the process, and with it
/// every variable of a notebook.
pub fn check_size(rows: usize, columns: usize) -> Result<()> {
    ensure!(
        TooLarge: rows.max(1).checked_mul(columns.max(1)).is_some_and(|cells| cells <= MAX_CELLS),
        "{rows} × {columns} numbers would need {:.1} GiB, and the limit is 2 GiB; use fewer rows, units or steps",
        rows as f64 * columns as f64 * 8.0 / f64::from(1 << 30)
    );
    Ok(())
}

/// A matrix of `f64`, stored column by column.
///
/// Like a slice, it panics when indexed out of range.
///
/// ```
/// let matrix = rbfront::prelude::Matrix::from_rows(&[vec![1.0, 2.0], vec![3.0, 4.0]])?;
/// assert_eq!(matrix.column(1), [2.0, 4.0]);
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// A matrix from its rows, which must be equally long.
    pub fn from_rows(rows: &[Vec<f64>]) -> Result<Self> {
        let columns = common_length(rows, "row")?;
        Ok(Self::from_fn(rows.len(), columns, |row, column| rows[row][column]))
    }

    /// A matrix from its columns, which must be equally long.
    pub fn from_columns(columns: &[Vec<f64>]) -> Result<Self> {
        Ok(Self { rows: common_length(columns, "column")?, columns: columns.len(), values: columns.concat() })
    }

    /// A matrix of one column.
    pub fn from_column(values: &[f64]) -> Self {
        Self { rows: values.len(), columns: 1, values: values.to_vec() }
    }

    /// A matrix of one row.
    pub fn from_row(values: &[f64]) -> Self {
        Self { rows: 1, columns: values.len(), values: values.to_vec() }
    }

    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, values: vec![0.0; rows * columns] }
    }

    pub(crate) fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for column in 0..columns {
            values.extend((0..rows).map(|row| entry(row, column)));
        }
        Self { rows, columns, values }
    }

    /// `column` must give so many rows.
    pub(super) fn from_each_column<I: Iterator<Item = f64>>(
        rows: usize,
        columns: usize,
        column: impl Fn(usize) -> I,
    ) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        (0..columns).for_each(|place| values.extend(column(place)));
        Self { rows, columns, values }
    }

    pub(crate) fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |row, column| f64::from(row == column))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One column.
    #[inline]
    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[column * self.rows..][..self.rows]
    }

    /// A copy of one row.
    pub fn row(&self, row: usize) -> Vec<f64> {
        (0..self.columns).map(|column| self[(row, column)]).collect()
    }

    /// A copy of all rows.
    pub fn to_rows(&self) -> Vec<Vec<f64>> {
        (0..self.rows).map(|row| self.row(row)).collect()
    }

    /// All entries, column after column.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    #[inline]
    pub(crate) fn column_mut(&mut self, column: usize) -> &mut [f64] {
        &mut self.values[column * self.rows..][..self.rows]
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        self.select(rows, &(0..self.columns).collect::<Vec<_>>())
    }

    /// A copy of a stretch of rows.
    pub(crate) fn row_range(&self, rows: std::ops::Range<usize>) -> Self {
        let stretches: Vec<&[f64]> = (0..self.columns).map(|column| &self.column(column)[rows.clone()]).collect();
        Self { rows: rows.len(), columns: self.columns, values: stretches.concat() }
    }

    /// Matrices with the same columns, one under the other.
    pub(crate) fn stacked(parts: &[&Self]) -> Self {
        let (rows, columns) = (parts.iter().map(|part| part.rows).sum(), parts.first().map_or(0, |part| part.columns));
        let stretches: Vec<&[f64]> =
            (0..columns).flat_map(|column| parts.iter().map(move |part| part.column(column))).collect();
        Self { rows, columns, values: stretches.concat() }
    }

    pub(crate) fn select_columns(&self, columns: &[usize]) -> Self {
        let kept: Vec<&[f64]> = columns.iter().map(|&column| self.column(column)).collect();
        Self { rows: self.rows, columns: columns.len(), values: kept.concat() }
    }

    /// This matrix followed by the columns of `right`.
    pub(crate) fn beside(mut self, right: &Self) -> Self {
        assert_eq!(self.rows, right.rows);
        self.values.extend_from_slice(&right.values);
        self.columns += right.columns;
        self
    }

    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self[(column, row)])
    }

    pub(crate) fn minus(mut self, other: &Self) -> Self {
        super::axpy(&mut self.values, -1.0, &other.values);
        self
    }

    pub(crate) fn add(&mut self, other: &Self) {
        super::axpy(&mut self.values, 1.0, &other.values);
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        self.mapped(|value| value * factor)
    }

    pub(crate) fn mapped(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.values.iter_mut().for_each(|value| *value = change(*value));
        self
    }

    pub(crate) fn with_rows_scaled(mut self, factors: &[f64]) -> Self {
        for column in self.values.chunks_mut(self.rows.max(1)) {
            column.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
        }
        self
    }

    /// Lets `change` rewrite each row, given its place.
    pub(crate) fn change_rows(&mut self, mut change: impl FnMut(usize, &mut [f64])) {
        let mut entries = vec![0.0; self.columns];
        for row in 0..self.rows {
            entries.iter_mut().enumerate().for_each(|(column, entry)| *entry = self[(row, column)]);
            change(row, &mut entries);
            entries.iter().enumerate().for_each(|(column, entry)| self[(row, column)] = *entry);
        }
    }

    /// With each entry [`rounded`](super::rounded).
    pub(crate) fn rounded(self) -> Self {
        self.mapped(super::rounded)
    }

    /// The entries at some rows and columns.
    pub(crate) fn select(&self, rows: &[usize], columns: &[usize]) -> Self {
        Self::from_each_column(rows.len(), columns.len(), |place| {
            let column = self.column(columns[place]);
            rows.iter().map(move |&row| column[row])
        })
    }

    pub(crate) fn sum_of_squares(&self) -> f64 {
        super::dot(&self.values, &self.values)
    }

    /// Subtracts each column's mean, and returns the means.
    pub(crate) fn centre_columns(&mut self) -> Vec<f64> {
        let means: Vec<f64> = (0..self.columns).map(|column| mean(self.column(column))).collect();
        for (column, mean) in means.iter().enumerate() {
            self.column_mut(column).iter_mut().for_each(|value| *value -= mean);
        }
        means
    }

    pub(crate) fn add_to_diagonal(&mut self, amount: f64) {
        (0..self.rows.min(self.columns)).for_each(|index| self[(index, index)] += amount);
    }

    /// An error that names the first entry that is NaN or infinite.
    pub(crate) fn check_finite(&self, name: &str) -> Result<()> {
        // A finite sum has only finite terms, and is quicker to find.
        let is_finite = |values: &[f64]| super::sum(values).is_finite();
        let all_are = match self.values.len() / CHECKED_AT_ONCE {
            0..4 => is_finite(&self.values),
            _ => self.values.par_chunks(CHECKED_AT_ONCE).all(is_finite),
        };
        if all_are {
            return Ok(());
        }
        match self.values.iter().position(|value| !value.is_finite()) {
            None => Ok(()),
            Some(at) => Err(crate::error::invalid!(
                "{name} must be finite, but row {} of column {} is {}",
                at % self.rows + 1,
                at / self.rows + 1,
                self.values[at]
            )),
        }
    }

    pub(super) fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.columns)
    }

    pub(super) fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.values, self.rows, self.columns)
    }
}

fn common_length(lines: &[Vec<f64>], name: &str) -> Result<usize> {
    let length = lines.first().map_or(0, Vec::len);
    for (index, line) in lines.iter().enumerate() {
        ensure!(line.len() == length, "{name} {} has {} values, but {name} 1 has {length}", index + 1, line.len());
    }
    Ok(length)
}

/// Checks the two sides of a least-squares problem.
pub(super) fn check_system(design: &Matrix, targets: &Matrix) -> Result<()> {
    ensure!(design.rows > 0 && design.columns > 0, "the design matrix is empty");
    ensure!(
        design.rows == targets.rows,
        "the design matrix has {} rows, but there are {} targets",
        design.rows,
        targets.rows
    );
    design.check_finite("the design matrix")?;
    targets.check_finite("the targets")
}

impl std::ops::Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.column(column)[row]
    }
}

impl std::ops::IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.column_mut(column)[row]
    }
}

impl From<ndarray::ArrayView2<'_, f64>> for Matrix {
    fn from(array: ndarray::ArrayView2<'_, f64>) -> Self {
        Self::from_fn(array.nrows(), array.ncols(), |row, column| array[(row, column)])
    }
}

impl From<&Matrix> for ndarray::Array2<f64> {
    fn from(matrix: &Matrix) -> Self {
        Self::from_shape_fn((matrix.rows, matrix.columns), |at| matrix[at])
    }
}
