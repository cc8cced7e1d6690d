//! Scales, glitches, gaps and orders that must not mislead the default fit.

use rbfront::prelude::*;

use crate::common::*;

fn wave(a: f64, b: f64) -> f64 {
    (6.0 * a).sin() + b * b
}

/// Two inputs from 0 to 1.
fn square(seed: u64, rows: usize) -> (Vec<f64>, Vec<f64>) {
    (drawn(seed, rows, 0.0, 1.0), drawn(seed + 100, rows, 0.0, 1.0))
}

#[track_caller]
fn assert_follows_the_wave(model: &Model, limit: f64) {
    let (a, b) = square(9, 500);
    assert_rmse_below(&predicted(model, &[("a", &a), ("b", &b)]), &paired(&a, &b, wave), limit);
}

#[test]
fn a_target_over_decades_is_learned_on_its_logarithm() {
    let rate = |kelvin: f64, conc: f64| 1e8 * (-8000.0 / kelvin).exp() * conc.powf(1.5);
    let draw = |seed, rows| (drawn(seed, rows, 300.0, 500.0), drawn(seed + 1, rows, 0.1, 2.0));
    let ((kelvin, conc), (new_kelvin, new_conc)) = (draw(1, 150), draw(3, 500));
    let y = paired(&paired(&kelvin, &conc, rate), &noisy(vec![0.0; 150], 0.05, 5), |rate, noise| rate * noise.exp());
    let fitted = fit(&[("kelvin", &kelvin), ("conc", &conc), ("y", &y)]);
    let (model, new) = (fitted.best().unwrap(), [("kelvin", &new_kelvin[..]), ("conc", &new_conc[..])]);
    assert!(median_relative_error(&predicted(&model, &new), &paired(&new_kelvin, &new_conc, rate)) < 0.02);
    assert!(intervals(&model, &new).0.iter().all(|&lower| lower > 0.0) && !has_outliers(&fitted));
    assert_noted(fitted.notes(), "logarithm");
}

#[test]
fn on_a_logarithm_the_prediction_is_the_mean_and_the_tail_stays() {
    let x = drawn(1, 1500, 0.0, 6.0);
    let fitted = fit(&[("x", &x), ("y", &mapped(&noisy(x.clone(), 1.0, 2), f64::exp))]);
    // A lognormal's mean is exp(σ²/2) times its median.
    let new = [1.0, 3.0, 5.0];
    let ratios = paired(&predicted(&fitted.best().unwrap(), &[("x", &new)]), &new, |mean, x| mean / (x + 0.5).exp());
    assert_close(&ratios, &[1.0; 3], 0.15);
    assert!(!has_outliers(&fitted));
}

#[test]
fn a_target_that_is_never_negative_stays_so() {
    let (x, new) = (drawn(1, 150, 0.0, 80.0), grid(100.0, 300));
    let pulse = mapped(&x, |x| 0.2 + 70.0 * (-(x - 14.0).powi(2) / 60.0).exp());
    let with_factors = paired(&pulse, &noisy(vec![0.0; 150], 0.15, 2), |pulse, noise| pulse * noise.exp());
    for y in [with_factors, mapped(&noisy(pulse, 2.0, 3), |y| y.max(0.0))] {
        let model = best(&[("x", &x), ("y", &y)]);
        assert!(
            predicted(&model, &[("x", &new)]).iter().chain(&intervals(&model, &[("x", &new)]).0).all(|&y| y >= 0.0)
        );
    }
}

#[test]
fn glitches_in_the_target_are_named_and_do_not_steer() {
    let (a, b) = square(1, 200);
    for glitches in [&[9.0, 11.5, 5.0, 12.7, -14.0, -8.0, -11.0, 8.8][..], &[-9999.0; 3]] {
        let mut y = noisy(paired(&a, &b, wave), 0.05, 2);
        y[40..][..glitches.len()].copy_from_slice(glitches);
        let fitted = fit(&[("a", &a), ("b", &b), ("y", &y)]);
        assert_noted(fitted.notes(), "no weight to row 41, row 42");
        let (all, others) = (fitted.held_out(), fitted.without_outliers().unwrap());
        assert_eq!((all.rows, others.rows), (200, 200 - glitches.len()));
        // The wave lies within 2 of zero, so each glitch is missed by about its own size.
        assert_close(&[all.error() / (dot(glitches, glitches) / 200.0).sqrt(), others.error() / 0.05], &[1.0; 2], 0.2);
        assert_follows_the_wave(&fitted.best().unwrap(), 0.03);
    }
}

#[test]
fn heavy_tails_and_narrow_peaks_are_no_glitches() {
    use rand::Rng;
    let (a, b) = square(1, 400);
    let (mut random, student) = (random(2), rand_distr::StudentT::new(2.5).unwrap());
    let heavy: Vec<f64> = paired(&a, &b, wave).iter().map(|y| y + 0.2 * random.sample(student)).collect();
    let peak = noisy(mapped(&a, |a| a + if (0.5..0.515).contains(&a) { 8.0 } else { 0.0 }), 0.05, 3);
    for y in [heavy, peak] {
        assert!(!has_outliers(&AutoFit::new().max_units(2).fit(&samples(&[("a", &a), ("b", &b), ("y", &y)])).unwrap()));
    }
}

#[test]
fn a_few_far_targets_that_an_input_explains_are_no_glitches() {
    for (rows, rare) in [(40, 2), (100, 5), (300, 6)] {
        let a = drawn(1, rows, 0.0, 1.0);
        let flag: Vec<f64> = (0..rows).map(|row| f64::from(row < rare)).collect();
        let mut y = noisy(paired(&a, &flag, |a, flag| a + 50.0 * flag), 0.05, 2);
        let model = best(&[("a", &a), ("flag", &flag), ("y", &y)]);
        assert_rmse_below(&predicted(&model, &[("a", &[0.5, 0.5]), ("flag", &[0.0, 1.0])]), &[0.5, 50.5], 0.2);
        y[..rare].fill(-9999.0);
        let model = best(&[("a", &a), ("flag", &flag), ("y", &y)]);
        assert_rmse_below(&predicted(&model, &[("a", &[0.1, 0.9]), ("flag", &[0.0; 2])]), &[0.1, 0.9], 0.05);
    }
}

#[test]
fn a_far_point_on_a_line_keeps_the_line() {
    for (seed, far) in [(0, 30.0), (1, 30.0), (2, 100.0), (3, 100.0)] {
        let x = [grid(10.0, 24), vec![far]].concat();
        let fitted = fit(&[("x", &x), ("y", &noisy(mapped(&x, |x| 2.0 * x + 1.0), 0.1, seed))]);
        assert!(!has_outliers(&fitted));
        assert_rmse_below(&predicted(&fitted.best().unwrap(), &[("x", &[far / 2.0])]), &[far + 1.0], 0.5);
    }
}

#[test]
fn a_code_in_an_input_is_named_and_does_not_steer() {
    let (mut a, b) = square(1, 200);
    let y = noisy(paired(&a, &b, wave), 0.02, 2);
    a[5] = -9999.0;
    let fitted = fit(&[("a", &a), ("b", &b), ("y", &y)]);
    assert_noted(fitted.notes(), "In row 6, \"a\" is -9999");
    assert_follows_the_wave(&fitted.best().unwrap(), 0.015);
}

#[test]
fn each_target_uses_its_own_rows_and_spoils_no_other() {
    let (a, b) = square(1, 150);
    // The second target is noisy, and is missing wherever the first one bends most.
    let z = paired(&a, &noisy(b.clone(), 1.0, 2), |a, z| if a > 0.6 { f64::NAN } else { 1e4 * z });
    let table = Table::of_numbers(&[("a", &a), ("b", &b), ("y", &paired(&a, &b, wave)), ("z", &z)]).unwrap();
    let fitted = AutoFit::new().fit(&target_y().target("z").apply(&table).unwrap()).unwrap();
    assert_follows_the_wave(&fitted.best().unwrap(), 1e-3);
    assert_close(&[fitted.held_out().targets[1].rmse], &[1e4], 2e3);
    assert!(!fitted.html().unwrap().contains("NaN"));
}

#[test]
fn many_targets_share_networks() {
    let x = grid(6.0, 80);
    let y: Vec<Vec<f64>> =
        (0..8).map(|target| noisy(mapped(&x, |x| (x + target as f64).sin()), 0.05, target)).collect();
    let data =
        Samples::from_examples(&Examples::new(Matrix::from_column(&x), Matrix::from_columns(&y).unwrap()).unwrap())
            .unwrap();
    let model = AutoFit::new().fit(&data).unwrap().best().unwrap();
    assert_close(
        &model.predict_row(&[2.0]).unwrap(),
        &(0..8).map(|target| (2.0 + f64::from(target)).sin()).collect::<Vec<_>>(),
        0.08,
    );
}

#[test]
fn a_column_that_varies_only_by_rounding_is_constant() {
    let (a, b) = square(1, 40);
    let data = samples(&[("a", &a), ("c", &mapped(&b, |b| if b > 0.5 { 0.3 } else { 0.1 + 0.2 })), ("y", &b)]);
    assert_eq!(data.left_out(), [("c".into(), "constant".into())]);
}

#[test]
fn the_order_and_the_names_of_the_columns_change_nothing() {
    let ((a, b), c) = (square(1, 150), drawn(3, 150, 0.0, 1.0));
    let y = noisy(paired(&a, &b, wave), 0.2, 4);
    let (one, other) =
        ([("a", &a[..]), ("b", &b), ("c", &c), ("y", &y)], [("p", &c[..]), ("y", &y), ("q", &b), ("r", &a)]);
    assert_close(&predicted(&best(&one), &one), &predicted(&best(&other), &other), 1e-9);
}

#[test]
fn nearly_equal_rows_stay_in_one_fold() {
    let twice = |values: Vec<f64>| [mapped(&values, |value| f64::from(value as f32)), values].concat();
    let ((a, b), y) = (square(1, 60), twice(noisy(vec![0.0; 60], 1.0, 2)));
    let data = samples(&[("a", &twice(a)), ("b", &twice(b)), ("y", &y)]);
    assert!(data.folds(5, 0).unwrap().iter().all(|fold| fold.iter().all(|row| fold.contains(&((row + 60) % 120)))));
    assert_eq!(AutoFit::new().fit(&data).unwrap().best().unwrap().method(), "mean");
}

#[test]
fn a_group_of_numbers_is_also_an_input() {
    let (x, temp): (Vec<f64>, Vec<f64>) = (0..120).map(|row| (f64::from(row % 20), f64::from(row / 20) * 10.0)).unzip();
    let table =
        Table::of_numbers(&[("x", &x), ("temp", &temp), ("y", &paired(&x, &temp, |x, temp| x + 0.5 * temp))]).unwrap();
    let data = target_y().group("temp").apply(&table).unwrap();
    assert!(data.folds(3, 0).unwrap().iter().all(|fold| fold.len() == 40));
    assert_close(&AutoFit::new().fit(&data).unwrap().best().unwrap().predict_row(&[3.0, 25.0]).unwrap(), &[15.5], 1e-6);
    assert_fails(target_y().group("temp").ignore("temp").apply(&table).unwrap().folds(3, 0), "join all rows");
}

#[test]
fn a_date_brings_the_error_on_later_rows() {
    let (a, steps) = (drawn(1, 300, 0.0, 1.0), noisy(vec![0.0; 300], 0.1, 2));
    // A random walk that leaps at the end: neighbouring days tell it, and earlier ones cannot.
    let drift = |row: usize| steps[..row].iter().sum::<f64>() + 0.05 * row.saturating_sub(240) as f64 * 2.0;
    let text = csv("a,day,y", 300, |row| {
        format!("{},{}-{:02}-{:02},{}", a[row], 2023, row / 25 + 1, row % 25 + 1, a[row] + drift(row))
    });
    let random = AutoFit::new().fit(&read(&text, &target_y()).unwrap()).unwrap();
    assert_noted(random.notes(), "\"day\" is a date");
    assert!(random.held_out().error() < 0.3 && random.later().unwrap().error() > 1.0);
    let by_time = AutoFit::new().fit(&read(&text, &target_y().time("day")).unwrap()).unwrap();
    assert!(by_time.held_out().error() > 0.6 && by_time.later().is_none());
    assert_eq!(by_time.held_out_predictions().unwrap().numbers("row").unwrap()[0], 181.0);
}

#[test]
fn a_tenth_of_rows_that_are_not_zero_are_no_glitches() {
    let y: Vec<f64> = (0..200).map(|row| f64::from(row % 10 == 3)).collect();
    let model = best(&[("x", &drawn(1, 200, 0.0, 1.0)), ("y", &y)]);
    assert_close(&predicted(&model, &[("x", &[0.5])]), &[0.1], 0.05);
}

#[test]
fn a_few_settings_in_duplicate_are_fitted() {
    let (x, y) = ([0.0, 0.0, 10.0, 10.0], [50.03, 49.97, 90.1, 89.9]);
    assert_close(&predicted(&best(&[("x", &x), ("y", &y)]), &[("x", &[0.0, 5.0, 10.0])]), &[50.0, 70.0, 90.0], 0.2);
}

#[test]
fn repeats_whose_inputs_jitter_do_not_vouch_for_noise() {
    let thrice = |values: Vec<f64>, jitter: f64, seed: u64| noisy(values.repeat(3), jitter, seed);
    for jitter in [0.001, 0.003, 0.01] {
        let [a, b, c] = [1, 2, 3].map(|seed| thrice(drawn(seed, 60, 0.0, 1.0), jitter, 10 + seed));
        let y = thrice(noisy(vec![0.0; 60], 1.0, 4), 0.01, 5);
        let fitted = fit(&[("a", &a), ("b", &b), ("c", &c), ("y", &y)]);
        let held_out = fitted.held_out_predictions().unwrap();
        let misses = paired(&held_out.numbers("y").unwrap(), &held_out.numbers("y_predicted").unwrap(), |y, p| y - p);
        assert!(dot(&misses, &misses) > 0.7 * dot(&y, &y), "at {jitter}");
    }
}

#[test]
fn a_few_codes_do_not_cost_a_target_its_logarithm_and_a_negative_one_stays_so() {
    let (x, new) = (drawn(1, 150, 0.0, 1.0), grid(1.0, 50));
    let clean = mapped(&noisy(mapped(&x, |x| 9.0 * x), 0.02, 2), f64::exp);
    for code in [-1.0, 0.0] {
        let y: Vec<f64> = (0..150).map(|row| if row % 30 == 7 { code } else { clean[row] }).collect();
        let got = predicted(&best(&[("x", &x), ("y", &y)]), &[("x", &new)]);
        assert!(median_relative_error(&got, &mapped(&new, |x| (9.0 * x).exp())) < 0.01, "with {code}");
    }
    assert!(!has_outliers(&fit(&[("x", &x), ("y", &mapped(&clean, |y| (y / 2.0).floor()))])));
    let model = best(&[("x", &x), ("y", &mapped(&clean, |y| -y))]);
    assert!(intervals(&model, &[("x", &new)]).1.iter().all(|&upper| upper <= 0.0));
}
