use rand::Rng;
use rbfront::ErrorKind;
use rbfront::prelude::*;

use crate::common::*;

/// A problem with the usual traps: wide units, repeated centres and rows, ties, and extreme scales.
fn awkward_problem(seed: u64) -> (Matrix, Vec<f64>) {
    let mut random = random(seed);
    let (rows, units, inputs) = (random.gen_range(1..60), random.gen_range(1..40), random.gen_range(1..4));
    let (mut x, mut centres) =
        (uniform(&mut random, rows, inputs).to_rows(), uniform(&mut random, units, inputs).to_rows());
    match seed % 4 {
        0 => x.iter_mut().chain(&mut centres).flatten().for_each(|value| *value = (*value * 3.0).round() / 3.0),
        1 => {
            x.extend(x.clone().iter().map(|row| row.iter().map(|value| -value).collect::<Vec<_>>()));
            centres.extend(centres.clone().iter().map(|row| row.iter().map(|value| -value).collect::<Vec<_>>()));
        }
        2 => centres.extend(centres.clone().iter().map(|row| row.iter().map(|value| value + 1e-9).collect::<Vec<_>>())),
        _ => {}
    }
    let (scale, noise) = (10f64.powi(random.gen_range(-9..9)), if seed % 4 < 2 { 0.0 } else { 0.2 });
    let y = x.iter().map(|row| scale * ((4.0 * dot(row, row)).cos() + noise * random.gen_range(-1.0..1.0))).collect();
    let units = Gaussian::at_rows(&Matrix::from_rows(&centres).unwrap(), 10f64.powf(random.gen_range(-1.3..0.5)));
    (Gaussian::design(&units, &Matrix::from_rows(&x).unwrap()).unwrap(), y)
}

#[test]
fn every_path_is_certified_and_monotone() {
    for seed in 0..2000 {
        let (design, y) = awkward_problem(seed);
        let scale = y.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let path = L1Solver::new().intercept(seed % 3 == 0).path(&design, &y).unwrap();
        let start = path.knots()[0].error;
        for pair in path.knots().windows(2) {
            assert!(pair[1].budget > pair[0].budget && pair[1].multiplier <= pair[0].multiplier, "seed {seed}");
            assert!(pair[1].error <= pair[0].error + 1e-9 * start && pair[1].gap <= 1e-9 * start, "seed {seed}");
        }
        for budget in [0.01, 0.3, 2.0, 20.0, 1e4].map(|multiple| multiple * scale) {
            let answer = match path.at(budget) {
                // The documented limit: a large budget that sets nearly equal columns against each other.
                Err(error) if seed % 4 == 2 && budget > 100.0 * scale && error.kind() == ErrorKind::Uncertified => {
                    continue;
                }
                answer => answer.unwrap_or_else(|error| panic!("seed {seed}: {error}")),
            };
            assert!(answer.weights.iter().map(|weight| weight.abs()).sum::<f64>() <= budget * (1.0 + 1e-12));
            // From the data alone: the excess is at most the error, and at most the Frank-Wolfe gap, whose own
            // rounding grows with the squared budget.
            let residual: Vec<f64> =
                (0..y.len()).map(|row| y[row] - answer.intercept - dot(&design.row(row), &answer.weights)).collect();
            let correlations: Vec<f64> =
                (0..design.columns()).map(|unit| dot(design.column(unit), &residual)).collect();
            let gap = budget * correlations.iter().fold(0.0, |largest, value| value.abs().max(largest))
                - dot(&correlations, &answer.weights);
            let excess = gap.min(0.5 * dot(&residual, &residual));
            assert!(
                excess <= 1e-9 * start + 1e-13 * budget * (budget + scale),
                "seed {seed}, budget {budget}: {excess}"
            );
        }
    }
}

#[test]
fn an_orthogonal_design_gives_soft_thresholding_with_exact_zeros() {
    let design = Matrix::from_rows(&[vec![1.0, 0.0, 0.0], vec![0.0, 1.0, 0.0], vec![0.0, 0.0, 1.0]]).unwrap();
    let path = L1Solver::new().path(&design, &[3.0, -2.0, 0.5]).unwrap();
    let answer = path.at(3.0).unwrap();
    assert_close(&answer.weights, &[2.0, -1.0, 0.0], 1e-14);
    assert_eq!(answer.weights[2], 0.0);
    assert_close(&path.at(1e12).unwrap().weights, &[3.0, -2.0, 0.5], 1e-14);
}

#[test]
fn tied_correlations_give_equal_weights_all_along() {
    let design = Matrix::from_rows(&[vec![0.0, 0.0, 0.0, -1.0, 0.0], vec![0.0, -1.0, 0.0, 0.0, 0.0]]).unwrap();
    let path = L1Solver::new().path(&design, &[-2.5, -2.5]).unwrap();
    for budget in [0.0, 0.1, 2.0, 5.0, 9.0] {
        let half = f64::min(budget / 2.0, 2.5);
        assert_close(&path.at(budget).unwrap().weights, &[0.0, half, 0.0, half, 0.0], 1e-14);
    }
}

fn sinc_problem(width: f64) -> (Matrix, Vec<f64>) {
    let train = Sinc::new().draw(3).unwrap().train;
    (Gaussian::design(&Gaussian::at_rows(&Sinc::centres(), width), train.x()).unwrap(), train.y().values().to_vec())
}

#[test]
fn a_budget_beyond_the_proof_is_an_error() {
    let (design, y) = sinc_problem(0.5);
    let whole = L1Solver::new().path(&design, &y).unwrap();
    assert_eq!(whole.at(1e15).unwrap_err().kind(), ErrorKind::Uncertified);
    let cut_short = L1Solver::new().least_multiplier(0.1).path(&design, &y).unwrap();
    assert_eq!(cut_short.at(100.0).unwrap_err().kind(), ErrorKind::Uncertified);
}

#[test]
fn the_ellipsoid_method_reaches_the_paths_error() {
    let (design, y) = sinc_problem(0.14);
    let one_column = Matrix::from_column(design.column(2));
    for (design, budget) in [(&design, 0.0), (&design, 1.4), (&design, 10.0), (&one_column, 0.3), (&one_column, 5.0)] {
        let exact = L1Solver::new().path(design, &y).unwrap().at(budget).unwrap();
        let answer = Ellipsoid::new().solve(design, &y, budget).unwrap();
        assert_eq!(answer.stop, StopReason::Converged);
        assert_close(&[answer.error], &[exact.error], 1e-9 * 0.5 * dot(&y, &y));
    }
    assert_eq!(Ellipsoid::new().max_iterations(10).solve(&design, &y, 1.0).unwrap().stop, StopReason::LimitReached);
}

#[test]
fn a_short_path_on_a_tall_design_agrees_with_the_whole_one() {
    let data = waves(3, 1500, 2, 1);
    let centres = uniform(&mut random(4), 40, 2);
    for (width, least) in [(0.2, 1e-3), (0.6, 1e-4), (3.0, 1e-5)] {
        let design = Gaussian::design(&Gaussian::at_rows(&centres, width), data.x()).unwrap();
        let solver = L1Solver::new().intercept(true);
        let [whole, short] = [solver.clone(), solver.least_multiplier(least)]
            .map(|solver| solver.path(&design, data.y().values()).unwrap());
        let (first, last) = (&short.knots()[0], &short.knots()[short.knots().len() - 1]);
        assert_close(&[last.multiplier / first.multiplier], &[least], 1e-12);
        for knot in short.knots() {
            assert_close(&[knot.error], &[whole.at(knot.budget).unwrap().error], 2e-9 * first.error);
        }
    }
}

#[test]
fn a_path_made_by_blocks_meets_the_conditions_of_the_optimum_on_sorted_rows() {
    // Sorted rows give each block other means.
    let x = Matrix::from_column(&(0..1000).map(|row| f64::from(row) / 1000.0).collect::<Vec<_>>());
    let y: Vec<f64> = x.values().iter().map(|x| 5.0 + (7.0 * x).sin() + x).collect();
    let units = Gaussian::at_rows(&Matrix::from_column(&[0.0, 0.2, 0.4, 0.6, 0.8, 1.0]), 0.1);
    let design = Gaussian::design(&units, &x).unwrap();
    let answer = L1Solver::new().intercept(true).path_of_units(&units, &x, &y).unwrap().at(1.0).unwrap();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let residual: Vec<f64> =
        (0..1000).map(|row| y[row] - answer.intercept - dot(&design.row(row), &answer.weights)).collect();
    assert_close(&[residual.iter().sum(), 0.5 * dot(&residual, &residual)], &[0.0, answer.error], 1e-8);
    for (unit, weight) in answer.weights.iter().enumerate() {
        let share = dot(design.column(unit), &residual) / answer.multiplier;
        assert!(if *weight == 0.0 { share.abs() < 1.0 } else { (share - weight.signum()).abs() < 1e-9 }, "{share}");
    }
}
