//! Tables of two to about a hundred rows, against their formulas.

use rbfront::prelude::*;

use crate::common::*;

#[test]
fn two_or_three_points_give_their_line() {
    let model = best(&[("volts", &[0.5, 2.5, 4.5]), ("y", &[0.03, 49.98, 100.01])]);
    assert_close(&predicted(&model, &[("volts", &[0.5, 2.5, 4.5, 0.0])]), &[0.0, 50.0, 100.0, -12.5], 0.1);
    for method in [Method::Auto, Method::Regularization] {
        let fitted = AutoFit::new().method(method).fit(&samples(&[("x", &[0.0, 4.0]), ("y", &[-3.0, 5.0])])).unwrap();
        assert_close(&predicted(&fitted.best().unwrap(), &[("x", &[0.0, 1.0, 4.0])]), &[-3.0, -1.0, 5.0], 1e-9);
        assert_noted(fitted.notes(), "Two rows cannot test");
    }
}

#[test]
fn six_exact_points_on_a_parabola_give_the_parabola() {
    for seed in 0..20 {
        let a = [vec![-5.0, 5.0], drawn(seed, 4, -5.0, 5.0)].concat();
        let (model, new) = (best(&[("a", &a), ("y", &mapped(&a, |a| a * a))]), drawn(99, 100, -5.0, 5.0));
        assert_rmse_below(&predicted(&model, &[("a", &new)]), &mapped(&new, |a| a * a), 0.2);
    }
}

#[test]
fn a_steep_calibration_is_close_and_rises() {
    let formula = |volts: f64| 50.0 * (volts / (3.3 - volts)).powf(1.4);
    for seed in 0..5 {
        let (volts, new) = (linear_grid(0.3, 3.0, 9).unwrap(), linear_grid(0.3, 3.0, 200).unwrap());
        let y = paired(&volts, &noisy(vec![1.0; 9], 0.005, seed), |volts, factor| factor * formula(volts));
        let curve = predicted(&best(&[("volts", &volts), ("y", &y)]), &[("volts", &new)]);
        let error = median_relative_error(&curve, &mapped(&new, formula));
        assert!(curve.is_sorted() && error < 0.03, "seed {seed}: {error}");
    }
}

fn surface(a: f64, b: f64, c: f64) -> f64 {
    60.0 + 5.0 * a - 3.0 * b + 2.0 * c - 6.0 * a * a - 4.0 * b * b - 2.0 * c * c + 3.0 * a * b
}

#[test]
fn designed_experiments_get_their_quadratic() {
    let corners = (0..8).map(|bits: i32| [0, 1, 2].map(|bit| f64::from(2 * (bits >> bit & 1) - 1)));
    let stars = (0..6).map(|star| [0, 1, 2].map(|axis| if axis == star / 2 { [-1.68, 1.68][star % 2] } else { 0.0 }));
    let composite: Vec<[f64; 3]> = corners.chain(stars).chain([[0.0; 3]; 6]).collect();
    let replicated: Vec<[f64; 3]> =
        (0..45).map(|run| [f64::from(run % 3 - 1), f64::from(run / 3 % 3 - 1), 0.0]).collect();
    // Least squares on p terms has a mean squared error of about p σ² / N.
    for (runs, terms) in [(composite, 10.0), (replicated, 6.0)] {
        let [a, b, c] = [0, 1, 2].map(|axis| runs.iter().map(|run| run[axis]).collect::<Vec<_>>());
        let y = noisy(runs.iter().map(|&[a, b, c]| surface(a, b, c)).collect(), 0.4, 1);
        let model = best(&[("a", &a), ("b", &b), ("c", &c), ("y", &y)]);
        let reach = if terms > 6.0 { 1.0 } else { 1e-9 };
        let [a, b, c] = [(1, 1.0), (2, 1.0), (3, reach)].map(|(seed, reach)| drawn(seed, 200, -reach, reach));
        let truth: Vec<f64> = (0..200).map(|row| surface(a[row], b[row], c[row])).collect();
        assert_eq!(model.method(), "quadratic");
        let limit = 1.5 * 0.4 * (terms / runs.len() as f64).sqrt();
        assert_rmse_below(&predicted(&model, &[("a", &a), ("b", &b), ("c", &c)]), &truth, limit);
    }
}

#[test]
fn sixty_runs_of_a_few_bumps_beat_the_mean_and_keep_their_peaks() {
    let draw = |seed, rows| {
        let x = uniform(&mut random(seed), rows, 6);
        let bump = |row: &[f64], centre: f64| (-row[..4].iter().map(|x| (x - centre).powi(2)).sum::<f64>()).exp();
        Samples::from_matrix(
            &x,
            &x.to_rows().iter().map(|row| 3.0 * bump(row, 0.4) + bump(row, -0.5)).collect::<Vec<_>>(),
        )
        .unwrap()
    };
    let fitted = AutoFit::new().fit(&draw(1, 60)).unwrap();
    assert!(fitted.best().unwrap().evaluate(&draw(2, 1000)).unwrap().targets[0].r2 > 0.5);
    assert!(!has_outliers(&fitted));
}

#[test]
fn a_model_that_is_the_line_reports_the_lines_error() {
    let x = drawn(1, 30, -1.0, 1.0);
    let fitted = fit(&[("x", &x), ("z", &drawn(2, 30, -1.0, 1.0)), ("y", &noisy(mapped(&x, |x| 3.0 * x), 0.7, 3))]);
    assert_eq!(fitted.best().unwrap().method(), "straight line");
    assert_eq!(fitted.held_out().error(), fitted.line().error());
}
