//! Checks every case of the high-precision reference values in `tests/oracles`, or in the folder that
//! `RBFRONT_ORACLES` names.

use std::f64::consts::SQRT_2;
use std::path::PathBuf;

use rbfront::numeric::{least_squares, ridge_by_linfa};
use rbfront::prelude::*;
use serde_json::Value;

fn load(file: &str) -> Value {
    let bundled = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/oracles");
    let path = std::env::var_os("RBFRONT_ORACLES").map_or_else(bundled, PathBuf::from).join(format!("{file}.json"));
    serde_json::from_slice(&std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))).unwrap()
}

fn cases(file: &str) -> Vec<Value> {
    let cases = items(&load(file)["cases"]).to_vec();
    assert!(!cases.is_empty(), "{file} has no cases");
    cases
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// All numbers of a value, row after row.
fn flat(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(|| vec![number(value)], |items| items.iter().flat_map(flat).collect())
}

fn matrix(value: &Value) -> Matrix {
    Matrix::from_rows(&items(value).iter().map(flat).collect::<Vec<_>>()).unwrap()
}

fn rows(matrix: &Matrix) -> Vec<f64> {
    matrix.to_rows().concat()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
fn agree(case: &Value, got: &[f64], expected: &Value, tolerance: f64) {
    let expected = flat(expected);
    assert_eq!(got.len(), expected.len(), "{}", case["name"]);
    let allowed = tolerance * expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
    for (got, expected) in got.iter().zip(&expected) {
        assert!((got - expected).abs() <= allowed, "{}: {got} is not {expected}", case["name"]);
    }
}

fn shared_width_design(case: &Value) -> Matrix {
    Gaussian::design(&Gaussian::at_rows(&matrix(&case["centres"]), number(&case["sigma"])), &matrix(&case["x"]))
        .unwrap()
}

fn examples(case: &Value) -> Examples {
    Examples::new(matrix(&case["x"]), matrix(&case["y"])).unwrap()
}

fn weighted_units(case: &Value) -> Vec<Gaussian> {
    let unit = |(index, centre)| Gaussian {
        centre: flat(centre),
        width: number(&case["b"][index]) / SQRT_2,
        norm: Norm::Full(matrix(&case["C"][index])),
    };
    items(&case["centres"]).iter().enumerate().map(unit).collect()
}

#[test]
fn l1_ball() {
    for case in cases("l1_ball") {
        let (design, y) = (shared_width_design(&case), flat(&case["y"]));
        for (variant, intercept) in [("no_intercept", false), ("intercept", true)] {
            let mean = if intercept { rbfront::numeric::stats::mean(&y) } else { 0.0 };
            let at_zero: f64 = y.iter().map(|y| 0.5 * (y - mean).powi(2)).sum();
            let path = L1Solver::new().intercept(intercept).path(&design, &y).unwrap();
            let first_multiplier = path.knots()[0].multiplier;
            for (index, budget) in flat(&case["budgets"]).into_iter().enumerate() {
                let place = format!("{} {variant} at {budget}", case["name"]);
                let answer = path.at(budget).unwrap_or_else(|error| panic!("{place}: {error}"));
                let residual = |(row, y): (usize, &f64)| y - answer.intercept - dot(&design.row(row), &answer.weights);
                let error: f64 = y.iter().enumerate().map(residual).map(|r| 0.5 * r * r).sum();
                let expected = number(&case[variant]["E"][index]);
                for error in [error, answer.error] {
                    assert!(
                        (error - expected).abs() <= 1e-9 * (expected + 1e-6 * at_zero),
                        "{place}: {error} is not {expected}"
                    );
                }
                assert!(
                    answer.weights.iter().map(|weight| weight.abs()).sum::<f64>() <= budget * (1.0 + 1e-12),
                    "{place}"
                );
                let multiplier = number(&case[variant]["multiplier"][index]);
                assert!((answer.multiplier - multiplier).abs() <= 1e-8 * first_multiplier, "{place}: multiplier");
            }
        }
    }
}

#[test]
fn ridge() {
    for case in cases("ridge") {
        let (design, y) = (shared_width_design(&case), flat(&case["y"]));
        let sweep = RidgeSweep::new(&design, &y).unwrap();
        for (index, lambda) in flat(&case["lambdas"]).into_iter().enumerate() {
            let check = |field: &str, got: f64| agree(&case, &[got], &case[field][index], 1e-8);
            let scores = sweep.scores(lambda).unwrap();
            check("sse", scores.sse);
            check("dof", scores.dof);
            check("gcv", scores.gcv);
            check("bic", scores.bic);
            check("loo", sweep.leave_one_out(lambda).unwrap());
            check("noise_variance", scores.noise_variance);
            check("log_marginal_likelihood", scores.log_marginal_likelihood);
            for weights in [sweep.weights(lambda).unwrap(), ridge_by_linfa(&design, &y, lambda).unwrap()] {
                check("w_l1", weights.iter().map(|weight| weight.abs()).sum());
                check("w_l2", dot(&weights, &weights).sqrt());
            }
        }
    }
}

#[test]
fn complexity() {
    let kinds = [("frobenius", Hessian::Full), ("diagonal", Hessian::Diagonal)];
    for theta in items(&load("complexity")["theta"]) {
        for (name, hessian) in kinds {
            agree(theta, &[hessian.theta(number(&theta["n"]) as usize).unwrap()], &theta[name], 1e-9);
        }
    }
    for case in cases("complexity") {
        let (centres, tolerance) = (matrix(&case["centres"]), number(&case["rel_tol"]));
        let units = Gaussian::at_rows(&centres, number(&case["sigma"]));
        let network = Network::new(centres.columns(), units, matrix(&case["weights"])).unwrap();
        for (name, hessian) in kinds {
            let measured = network.smoothness(hessian).unwrap();
            agree(&case, &[measured.integral], &case[format!("integral_{name}")], tolerance);
            agree(&case, &[measured.bound], &case[format!("bound_{name}")], 1e-9);
            agree(&case, &[measured.printed_bound], &case["bound_printed"], 1e-9);
            if hessian == Hessian::Full {
                assert_eq!(
                    measured.integral <= measured.printed_bound * (1.0 + tolerance),
                    case["printed_bound_holds"]
                );
            }
        }
    }
}

#[test]
fn regularization_network() {
    for case in cases("regularization_network") {
        let (data, expected) = (examples(&case), &case["expected"]);
        let check = |got: &[f64], expected: &Value| agree(&case, got, expected, number(&case["tolerance"]));
        let (width, gamma) = (number(&case["b"]) / SQRT_2, number(&case["gamma"]));
        let fit = RegularizationNetwork::new(width, gamma).train(&data).unwrap();
        check(&rows(fit.network.weights()), &expected["coefficients"]);
        check(&rows(&fit.network.predict(data.x()).unwrap()), &expected["fitted"]);
        check(&rows(&fit.network.predict(&matrix(&case["x_new"])).unwrap()), &expected["predictions"]);
        check(&[fit.network.errors(&data).unwrap().mse], &expected["training_mse"]);
        check(&[fit.condition_number], &expected["condition_number"]);
        let n = data.rows() as f64;
        for (field, gamma) in [("loo_fixed_ridge", gamma), ("loo_fixed_gamma", gamma * (n - 1.0) / n)] {
            let fit = RegularizationNetwork::new(width, gamma).train(&data).unwrap();
            let tuned = RegularizationSearch::new().widths(vec![width]).gammas(vec![gamma]).train(&data).unwrap();
            check(&rows(&fit.leave_one_out), &expected[field]["predictions"]);
            check(&[fit.leave_one_out_mse], &expected[field]["mse"]);
            check(&[tuned.best.error.unwrap()], &expected[field]["mse"]);
        }
    }
}

#[test]
fn weighted_norm_network() {
    for case in cases("weighted_norm_network") {
        let (data, expected) = (examples(&case), &case["expected"]);
        let check = |got: &[f64], expected: &Value| agree(&case, got, expected, number(&case["tolerance"]));
        let network = Network::new(data.x().columns(), weighted_units(&case), matrix(&case["weights"])).unwrap();
        check(&rows(&Gaussian::design(network.units(), data.x()).unwrap()), &expected["hidden"]);
        check(&rows(&network.predict(data.x()).unwrap()), &expected["outputs"]);
        let gradient = network.error_gradient(&data).unwrap();
        let gather = |part: fn(&Gaussian) -> Vec<f64>| gradient.units.iter().flat_map(part).collect::<Vec<_>>();
        check(&[gradient.sse], &expected["sse"]);
        check(&gather(|unit| unit.centre.clone()), &expected["gradient"]["centres"]);
        check(&gather(|unit| vec![unit.width / SQRT_2]), &expected["gradient"]["b"]);
        check(
            &gather(|unit| if let Norm::Full(norm) = &unit.norm { rows(norm) } else { Vec::new() }),
            &expected["gradient"]["C"],
        );
        check(&rows(&gradient.weights), &expected["gradient"]["weights"]);
    }
}

#[test]
fn output_weights() {
    for case in cases("output_weights") {
        let (data, expected, units) = (examples(&case), &case["expected"], weighted_units(&case));
        let check = |got: &[f64], expected: &Value| agree(&case, got, expected, number(&case["tolerance"]));
        let design = Gaussian::design(&units, data.x()).unwrap();
        let products = |right: &Matrix| {
            let pairs = (0..design.columns()).flat_map(|unit| (0..right.columns()).map(move |column| (unit, column)));
            pairs.map(|(unit, column)| dot(design.column(unit), right.column(column))).collect::<Vec<_>>()
        };
        check(&products(&design), &expected["Phi"]);
        check(&products(data.y()), &expected["D"]);
        let answer = least_squares(&design, data.y()).unwrap();
        check(&rows(&answer.weights), &expected["weights"]);
        assert_eq!(answer.rank, expected["rank"]);
        assert_eq!(answer.rank == units.len(), expected["weights_unique"]);
        let distinct: Vec<Gaussian> = (0..units.len())
            .filter(|&unit| !units[..unit].contains(&units[unit]))
            .map(|unit| units[unit].clone())
            .collect();
        let once = least_squares(&Gaussian::design(&distinct, data.x()).unwrap(), data.y()).unwrap();
        check(&[once.condition_number], &expected["design_condition_number"]);
        let network = Network::new(data.x().columns(), units, answer.weights).unwrap();
        check(&rows(&network.predict(data.x()).unwrap()), &expected["fitted"]);
        check(&rows(&network.predict(&matrix(&case["x_new"])).unwrap()), &expected["predictions"]);
        check(&[network.error_gradient(&data).unwrap().sse], &expected["sse"]);
    }
}
