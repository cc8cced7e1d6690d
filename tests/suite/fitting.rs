//! The default fit, on the inputs that break other tools.

use rbfront::prelude::*;

use crate::common::*;

#[test]
fn a_point_given_twice_is_one_centre_and_stays_in_one_fold() {
    let data = samples(&[("x", &[0.0, 0.0, 1.0, 2.0, 3.0, 4.0]), ("y", &[1.1, 0.9, 3.0, 2.0, 5.0, 4.0])]);
    assert!(data.folds(5, 0).unwrap().iter().any(|fold| fold.contains(&0) && fold.contains(&1)));
    for (_, method) in Method::ALL {
        let model = AutoFit::new().method(method).fit(&data).unwrap().best().unwrap();
        let units = model.network().units();
        assert!(
            (0..units.len()).all(|unit| units[..unit].iter().all(|other| other.centre != units[unit].centre)),
            "{method:?}"
        );
    }
}

#[test]
fn a_constant_column_is_named_and_changes_nothing() {
    let (x, y): (&[f64], &[f64]) = (&[1.0, 2.0, 3.0], &[2.0, 3.0, 5.0]);
    let fitted = fit(&[("x", x), ("c", &[4.0; 3]), ("y", y)]);
    assert_noted(&fitted.summary(), "c (constant)");
    assert_eq!(fitted.best().unwrap(), best(&[("x", x), ("y", y)]));
}

#[test]
fn shifting_and_scaling_the_target_carries_over_to_predictions_and_intervals() {
    let x = grid(6.0, 60);
    let new = Table::of_numbers(&[("x", &[0.33, 2.0, 9.0])]).unwrap();
    let answers = |y: &[f64]| best(&[("x", &x), ("y", y)]).predict_with(&new, Extras::new().interval(0.9)).unwrap();
    for y in [mapped(&x, f64::sin), noisy(mapped(&x, f64::sin), 0.1, 0)] {
        let (plain, shifted, scaled) =
            (answers(&y), answers(&mapped(&y, |y| 1000.0 + y)), answers(&mapped(&y, |y| 1000.0 * y)));
        for column in ["y_predicted", "y_lower", "y_upper"] {
            assert_close(
                &mapped(&shifted.numbers(column).unwrap(), |y| y - 1000.0),
                &plain.numbers(column).unwrap(),
                1e-8,
            );
            assert_close(
                &mapped(&scaled.numbers(column).unwrap(), |y| y / 1000.0),
                &plain.numbers(column).unwrap(),
                1e-8,
            );
        }
    }
}

#[test]
fn an_exact_line_gets_no_units() {
    let x = grid(7.0, 8);
    let fitted = fit(&[("x", &x), ("y", &x)]);
    assert_noted(fitted.notes(), "straight line");
    assert_eq!(fitted.best().unwrap().units(), 0);
    assert_close(&predicted(&fitted.best().unwrap(), &[("x", &[2.5, 70.0])]), &[2.5, 70.0], 1e-10);
    assert!(!fitted.html().unwrap().contains("NaN"));
    assert_eq!(predicted(&best(&[("x", &x), ("y", &[3.0; 8])]), &[("x", &[2.5])]), [3.0]);
}

#[test]
fn four_repeated_points_give_four_centres_and_say_so() {
    let x: Vec<f64> = (0..40).map(|row| f64::from(row % 4)).collect();
    let data = samples(&[("x", &x), ("y", &noisy(mapped(&x, |x| (2.0 * x).sin()), 0.05, 0))]);
    let fitted = ThreeStep::new(6).fit(&data).unwrap();
    assert_eq!(fitted.best().unwrap().units(), 4);
    assert_noted(fitted.notes(), "4 centres and not 6");
    assert_noted(fitted.notes(), "for those settings only");
    assert!(AutoFit::new().fit(&data).unwrap().held_out().error() < 0.08);
}

#[test]
fn a_hopeless_width_is_an_error_that_names_the_conditioning() {
    let x = grid(1.0, 50);
    assert_fails(RegularizationNetwork::new(10.0, 0.0).fit(&samples(&[("x", &x), ("y", &x)])), "ill-conditioned");
}

#[test]
fn rows_away_from_the_data_are_marked_and_get_wider_intervals() {
    let x = [grid(1.0, 40), mapped(&grid(1.0, 40), |x| x + 9.0)].concat();
    let model = best(&[("x", &x), ("y", &noisy(mapped(&x, |x| (3.0 * x).sin()), 0.01, 0))]);
    assert!(!flags(&model.predict(&Table::of_numbers(&[("x", &x)]).unwrap()).unwrap()).contains(&true));
    let answers = model
        .predict_with(&Table::of_numbers(&[("x", &[0.51, 10.2, 5.0, 50.0])]).unwrap(), Extras::new().interval(0.9))
        .unwrap();
    assert_eq!(flags(&answers), [false, true, true, true]);
    let widths: Vec<f64> = answers
        .numbers("y_upper")
        .unwrap()
        .iter()
        .zip(answers.numbers("y_lower").unwrap())
        .map(|(upper, lower)| upper - lower)
        .collect();
    assert!(widths.is_sorted_by(|a, b| a < b) && widths[3] > 2.0, "{widths:?}");
}

#[test]
fn the_error_and_the_intervals_hold_on_new_rows() {
    let draw = |seed, rows| {
        let x = uniform(&mut random(seed), rows, 2);
        let y = noisy((0..rows).map(|row| (3.0 * x[(row, 0)]).sin() * x[(row, 1)]).collect(), 0.1, seed + 100);
        samples(&[("a", x.column(0)), ("b", x.column(1)), ("y", &y)])
    };
    let (fitted, new) = (AutoFit::new().fit(&draw(1, 600)).unwrap(), draw(2, 5000));
    let (model, table) = (fitted.best().unwrap(), new.table().unwrap());
    for error in [fitted.held_out().error(), model.evaluate(&new).unwrap().error()] {
        assert!((0.093..0.112).contains(&error), "{error}");
    }
    let answers = model.predict_with(&table, Extras::new().interval(0.9)).unwrap();
    let [lower, y, upper] =
        [answers.numbers("y_lower"), table.numbers("y"), answers.numbers("y_upper")].map(Result::unwrap);
    assert!((4300..4700).contains(&(0..5000).filter(|&row| (lower[row]..=upper[row]).contains(&y[row])).count()));
    assert!(
        fitted.at_most(2).unwrap().units() <= 2
            && fitted.front().is_sorted_by(|a, b| a.bytes < b.bytes && a.error > b.error)
    );
}

#[test]
fn pure_noise_gives_the_mean_even_when_every_row_has_a_twin() {
    let mut means = 0;
    for seed in 0..10 {
        let (x, y) = (uniform(&mut random(seed), 60, 3), noisy(vec![0.0; 60], 1.0, seed + 50));
        let twice = |values: &[f64]| values.repeat(2);
        let fitted = fit(&[
            ("a", &twice(x.column(0))),
            ("b", &twice(x.column(1))),
            ("c", &twice(x.column(2))),
            ("y", &twice(&y)),
        ]);
        assert!(fitted.held_out().error() > 0.9 * fitted.mean().error());
        means += usize::from(fitted.notes().iter().any(|note| note.contains("Nothing clearly beats the mean")));
    }
    assert!(means >= 8, "{means}");
}

#[test]
fn a_slip_gets_no_weight_but_exponential_growth_stays() {
    let x = grid(6.0, 60);
    let mut y = mapped(&x, |x| 10.0 + x.sin());
    y[24] *= 1000.0;
    let fitted = fit(&[("x", &x), ("y", &y)]);
    assert_noted(fitted.notes(), "no weight to row 25");
    assert!(fitted.without_outliers().unwrap().error() < 0.01);
    let doubling = grid(11.0, 12);
    let reciprocal = mapped(&x, |x| x + 0.002);
    for (x, y) in [(&doubling, mapped(&doubling, |x| 10f64.powf(x))), (&reciprocal, mapped(&reciprocal, f64::recip))] {
        assert!(!has_outliers(&fit(&[("x", x), ("y", &y)])));
    }
}

#[test]
fn several_targets_count_alike_whatever_their_units() {
    let x = grid(6.0, 80);
    let (small, large) =
        (noisy(mapped(&x, |x| 1e-6 * (2.0 * x).sin()), 2e-8, 1), noisy(mapped(&x, |x| 1e6 * x.cos()), 2e4, 2));
    let data = Roles::new()
        .target("small")
        .target("large")
        .apply(&Table::of_numbers(&[("x", &x), ("small", &small), ("large", &large)]).unwrap())
        .unwrap();
    let fitted = AutoFit::new().fit(&data).unwrap();
    assert!(fitted.held_out().targets.iter().all(|target| target.r2 > 0.995));
    assert!(fitted.html().unwrap().contains("predicted small"));
}

#[test]
fn classes_come_from_text_or_on_request() {
    let x = uniform(&mut random(3), 200, 2);
    let ring = |row: usize| usize::from(x[(row, 0)].hypot(x[(row, 1)]) > 0.75);
    for (labels, roles) in [(["in", "out"], target_y()), (["3", "10"], target_y().classify(true))] {
        let data =
            read(csv("a,b,y", 200, |row| format!("{},{},{}", x[(row, 0)], x[(row, 1)], labels[ring(row)])), &roles)
                .unwrap();
        let fitted = AutoFit::new().fit(&data).unwrap();
        assert!(fitted.held_out().error() < 0.08 && fitted.line().error() > 0.3);
        let answers = fitted
            .best()
            .unwrap()
            .predict(&Table::of_numbers(&[("a", &[0.0, 0.8]), ("b", &[0.0, 0.7])]).unwrap())
            .unwrap();
        assert_eq!(answers.columns()[0], ("y_predicted".into(), Values::Text(labels.map(String::from).to_vec())));
        assert!(answers.numbers(&format!("y_score_{}", labels[0])).unwrap()[0] > 0.7);
    }
}

#[test]
fn a_category_of_many_values_is_learned_without_leaking_its_target() {
    let effects = noisy(vec![0.0; 100], 1.0, 1);
    let y = noisy((0..800).map(|row| effects[row % 100] + f64::from(row as u32 % 7)).collect(), 0.3, 2);
    let text = csv("site,junk,x,y", 800, |row| format!("s{},j{},{},{}", row % 100, row * 37 % 301, row % 7, y[row]));
    let (train, test) = read(text, &target_y()).unwrap().split(0.75, 0).unwrap();
    assert!(AutoFit::new().fit(&train).unwrap().best().unwrap().evaluate(&test).unwrap().error() < 0.42);
}

#[test]
fn a_time_limit_that_ends_the_search_says_so() {
    let fitted = AutoFit::new().time_limit(1e-9).fit(&Builtin::Concrete.samples().unwrap()).unwrap();
    assert_noted(fitted.notes(), "time limit");
    assert!(fitted.held_out().error() <= fitted.line().error() * 1.01);
}

#[test]
fn a_very_wide_table_is_screened_down_to_the_inputs_that_matter() {
    let x = uniform(&mut random(1), 200, 1000);
    let y = noisy((0..200).map(|row| (2.0 * x[(row, 17)]).sin() + 2.0 * x[(row, 600)].powi(2)).collect(), 0.05, 2);
    let data = Samples::from_examples(&Examples::new(x, Matrix::from_column(&y)).unwrap()).unwrap();
    let fitted = AutoFit::new().fit(&data).unwrap();
    assert_noted(fitted.notes(), "screened");
    assert!(fitted.held_out().error() < 0.08);
    let importance = fitted.best().unwrap().importance(&data).unwrap();
    assert!(importance[..2].iter().all(|(name, _)| name == "x18" || name == "x601"));
}

#[test]
fn all_rows_of_a_long_table_inform_the_weights() {
    let x = grid(1.0, 60_000);
    let model = best(&[("x", &x), ("y", &noisy(x.clone(), 1.0, 3))]);
    // Four standard errors of a line through 60,000 rows, at its ends.
    assert_close(&predicted(&model, &[("x", &[0.0, 1.0])]), &[0.0, 1.0], 4.0 * 2.0 / 60_000f64.sqrt());
}

#[test]
fn a_long_table_gives_one_model_on_any_number_of_threads() {
    let (train, test) = (Samples::from_examples(&waves(1, 13_000, 2, 1)).unwrap(), waves(2, 2000, 2, 1));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| AutoFit::new().method(Method::Grown).max_units(12).fit(&train).unwrap().best().unwrap())
    });
    assert_eq!(one, three);
    // The noise is even from −0.1 to 0.1, so no model's error is much under 0.1/√3.
    assert!(one.evaluate(&Samples::from_examples(&test).unwrap()).unwrap().error() < 1.05 * 0.1 / 3f64.sqrt());
}

#[test]
fn two_inputs_that_act_only_together_are_found_among_many() {
    let product = |seed, rows| {
        let x = uniform(&mut random(seed), rows, 150);
        let y: Vec<f64> = x.column(17).iter().zip(x.column(140)).map(|(a, b)| a * b).collect();
        Samples::from_examples(&Examples::new(x, Matrix::from_column(&y)).unwrap()).unwrap()
    };
    let model = AutoFit::new().max_units(16).fit(&product(1, 300)).unwrap().best().unwrap();
    assert!(model.evaluate(&product(2, 500)).unwrap().targets[0].r2 > 0.95);
}
