//! Orthogonal steps on a matrix whose columns enter a triangle in any order.

use super::{Matrix, axpy, dot};

/// Reflects rows `row..` of every column, so that column `pivot` is zero below `row`.
pub fn eliminate(matrix: &mut Matrix, row: usize, pivot: usize) {
    let mut mirror = matrix.column(pivot)[row..].to_vec();
    let length = dot(&mirror, &mirror).sqrt();
    // Below this the squares underflow, and the column is nothing beside any that matters.
    if length > 1e-150 {
        let diagonal = -length.copysign(mirror[0]);
        mirror[0] -= diagonal;
        let scale = 1.0 / (diagonal * mirror[0]);
        for column in 0..matrix.columns() {
            let tail = &mut matrix.column_mut(column)[row..];
            // Columns already in the triangle are zero here.
            let along = dot(&mirror, tail);
            if along != 0.0 {
                axpy(tail, scale * along, &mirror);
            }
        }
        matrix[(row, pivot)] = diagonal;
    }
    matrix.column_mut(pivot)[row + 1..].fill(0.0);
}

/// Rotates rows `row` and `row + 1`, so that column `pivot` is zero in the second.
pub fn rotate(matrix: &mut Matrix, row: usize, pivot: usize) {
    let (upper, lower) = (matrix[(row, pivot)], matrix[(row + 1, pivot)]);
    let length = upper.hypot(lower);
    let (cos, sin) = (upper / length, lower / length);
    for column in 0..matrix.columns() {
        let pair = &mut matrix.column_mut(column)[row..row + 2];
        (pair[0], pair[1]) = (cos * pair[0] + sin * pair[1], cos * pair[1] - sin * pair[0]);
    }
    matrix[(row + 1, pivot)] = 0.0;
}

/// The factor `R` of `matrix = QR`: the same least-squares problems in at most as many rows as columns.
///
/// The rows join the triangle a block at a time, so that the work stays in the cache.
pub fn compress(matrix: &Matrix) -> Matrix {
    let (block, mut triangle) = ((4 * matrix.columns()).max(256), Matrix::zeros(0, matrix.columns()));
    for first in (0..matrix.rows()).step_by(block) {
        let mut work = Matrix::stacked(&[&triangle, &matrix.row_range(first..matrix.rows().min(first + block))]);
        let size = work.rows().min(work.columns());
        (0..size).for_each(|index| eliminate(&mut work, index, index));
        triangle = work.row_range(0..size);
    }
    triangle
}

/// Solves `Rx = values` in place, where `R` is the triangle that `columns` form.
pub fn solve_triangle(matrix: &Matrix, columns: &[usize], values: &mut [f64]) {
    for (row, &column) in columns.iter().enumerate().rev() {
        values[row] /= matrix[(row, column)];
        let solved = values[row];
        axpy(&mut values[..row], -solved, matrix.column(column));
    }
}

/// Solves `Rᵀx = values` in place.
pub fn solve_transposed_triangle(matrix: &Matrix, columns: &[usize], values: &mut [f64]) {
    for (row, &column) in columns.iter().enumerate() {
        values[row] = (values[row] - dot(&values[..row], matrix.column(column))) / matrix[(row, column)];
    }
}
