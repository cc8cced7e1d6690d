//! Intervals, flags and probabilities that mean what they say.

use rbfront::prelude::*;

use crate::common::*;

fn share_inside(model: &Model, x: &[f64], y: &[f64]) -> f64 {
    let (lower, upper, _) = intervals(model, &[("x", x)]);
    (0..y.len()).filter(|&row| (lower[row]..=upper[row]).contains(&y[row])).count() as f64 / y.len() as f64
}

#[test]
fn intervals_follow_the_local_noise() {
    let targets = |x: &[f64], seed| {
        paired(x, &noisy(vec![0.0; x.len()], 1.0, seed), |x, noise| x.sin() + (0.05 + 0.15 * x) * noise)
    };
    // One table's 160 rows in a fifth fix its coverage only to about three points.
    let models = [1, 11, 21, 31].map(|seed| {
        let x = drawn(seed, 800, 0.0, 10.0);
        best(&[("x", &x), ("y", &targets(&x, seed + 1))])
    });
    for fifth in [drawn(3, 3000, 0.0, 2.0), drawn(4, 3000, 8.0, 10.0)] {
        let shares = models.iter().map(|model| share_inside(model, &fifth, &targets(&fifth, 5)));
        assert_close(&[shares.sum::<f64>() / 4.0], &[0.9], 0.05);
    }
}

#[test]
fn skewed_noise_gives_a_lopsided_interval() {
    let x = drawn(1, 1000, -3.0, 3.0);
    let model = best(&[("x", &x), ("y", &paired(&x, &drawn(2, 1000, 0.0, 1.0), |x, share| x - share.ln()))]);
    // The exponential's 5% and 95% quantiles, on top of x.
    let (lower, upper, _) = intervals(&model, &[("x", &[0.0])]);
    assert_close(&[lower[0], upper[0]], &[-0.95f64.ln(), -0.05f64.ln()], 0.25);
}

#[test]
fn unused_inputs_flag_nothing() {
    let draw = |seed, rows| {
        let x = uniform(&mut random(seed), rows, 80);
        Samples::from_matrix(&x, &noisy(paired(x.column(3), x.column(50), |a, b| 2.0 * a + b), 0.1, seed + 9)).unwrap()
    };
    let model = AutoFit::new().fit(&draw(1, 80)).unwrap().best().unwrap();
    let answers = model.predict_with(&draw(2, 200).table().unwrap(), Extras::new().interval(0.9)).unwrap();
    // Two inputs each fall outside 80 earlier values twice in 81 rows.
    assert!(flags(&answers).iter().filter(|&&flag| flag).count() < 25);
    let widths = paired(&answers.numbers("y_upper").unwrap(), &answers.numbers("y_lower").unwrap(), |upper, lower| {
        upper - lower
    });
    assert_close(&[rbfront::numeric::stats::median(&widths)], &[2.0 * 1.645 * 0.1], 0.1);
}

#[test]
fn rows_between_few_levels_or_with_an_unforeseen_gap_are_flagged_and_wide() {
    let (x, temp): (Vec<f64>, Vec<f64>) =
        (0..120).map(|row| (f64::from(row / 3) / 10.0, [-20.0, 25.0, 85.0][row as usize % 3])).unzip();
    let y = noisy(paired(&x, &temp, |x, temp| (2.0 * x).sin() * (1.5 + temp / 50.0)), 0.02, 1);
    let fitted = fit(&[("x", &x), ("temp", &temp), ("y", &y)]);
    assert_noted(fitted.notes(), "few levels of temp (-20, 25, 85)");
    let (lower, upper, flags) =
        intervals(&fitted.best().unwrap(), &[("x", &[1.0, 1.0, f64::NAN]), ("temp", &[25.0, 55.0, 25.0])]);
    let widths = paired(&upper, &lower, |upper, lower| upper - lower);
    assert!(flags == [false, true, true] && widths[0] < 0.2 && widths[1] > 1.0 && widths[2] > 2.0, "{widths:?}");
}

/// Loans whose chance of going bad is `chance(x)`.
fn loans(rows: usize, chance: impl Fn(f64) -> f64) -> String {
    let (x, luck) = (drawn(1, rows, -2.0, 2.0), drawn(2, rows, 0.0, 1.0));
    csv("x,y", rows, |row| format!("{},{}", x[row], if luck[row] < chance(x[row]) { "bad" } else { "good" }))
}

#[test]
fn probabilities_are_those_that_made_the_classes() {
    let chance = |x: f64| 1.0 / (1.0 + (1.5 - 1.2 * x * x).exp());
    let fitted = AutoFit::new().fit(&read(loans(1900, chance), &target_y()).unwrap()).unwrap();
    let (model, x) = (fitted.best().unwrap(), linear_grid(-1.9, 1.9, 50).unwrap());
    let answers = model.predict_with(&Table::of_numbers(&[("x", &x)]).unwrap(), Extras::new().gradient(true)).unwrap();
    let [bad, good, slopes] =
        ["y_score_bad", "y_score_good", "dy_score_bad/dx"].map(|name| answers.numbers(name).unwrap());
    assert_rmse_below(&bad, &mapped(&x, chance), 0.04);
    assert_close(&paired(&bad, &good, |bad, good| bad + good), &[1.0; 50], 1e-12);
    let at = |x: f64| model.predict_row(&[x]).unwrap()[0];
    assert_close(&slopes, &mapped(&x, |x| (at(x + 1e-5) - at(x - 1e-5)) / 2e-5), 1e-6);
    // No model can have a lower log loss than the entropy of the true chances.
    let entropy =
        rbfront::numeric::stats::mean(&mapped(&mapped(&x, chance), |p| -p * p.ln() - (1.0 - p) * (1.0 - p).ln()));
    assert_close(&[fitted.held_out().confusion.unwrap().log_loss], &[entropy], 0.04);
    assert!(
        ["share that came true", "false alarms", "recall", "AUC"]
            .iter()
            .all(|words| fitted.html().unwrap().contains(words))
    );
}

#[test]
fn a_rare_class_that_is_never_predicted_is_named_and_a_threshold_catches_it() {
    let folder = folder_with("loans.csv", loans(1000, |x| 0.08 + 0.038 * x));
    let said = succeed(&mut rbfront(folder.path(), "fit loans.csv --target y --out m.json"));
    assert!(
        said.contains("never predicts \"bad\"") && said.contains("0.0% of \"bad\"") && said.contains("AUC"),
        "{said}"
    );
    let output = succeed(&mut rbfront(folder.path(), "predict m.json loans.csv --threshold bad=0.1"));
    let rows: Vec<Vec<&str>> = output.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert!(rows.iter().all(|row| (row[2] == "bad") == (row[3].parse::<f64>().unwrap() >= 0.1)));
    assert!(rows.iter().any(|row| row[2] == "bad"));
    refuse(&mut rbfront(folder.path(), "predict m.json loans.csv --threshold worse=0.1"), 1, "no class \"worse\"");
    refuse(&mut rbfront(folder.path(), "predict m.json loans.csv --threshold bad"), 2, "bad=0.2");
}

#[test]
fn a_target_of_zeros_and_ones_gets_a_hint_and_stays_between_them() {
    let text = loans(100, |x| 0.5 + 0.25 * x).replace("bad", "1").replace("good", "0");
    let fitted = AutoFit::new().fit(&read(text, &target_y()).unwrap()).unwrap();
    assert_noted(fitted.notes(), "--classify");
    assert!(predicted(&fitted.best().unwrap(), &[("x", &[-9.0, 9.0])]).iter().all(|share| (0.0..=1.0).contains(share)));
}

#[test]
fn many_well_separated_classes_are_all_found() {
    let noise = noisy(vec![0.0; 480], 0.05, 1);
    let text = csv("a,b,y", 240, |row| {
        format!("{},{},k{}", (row % 8) as f64 + noise[row], (row / 8 % 5) as f64 + noise[240 + row], row % 40)
    });
    assert_eq!(AutoFit::new().fit(&read(text, &target_y()).unwrap()).unwrap().held_out().error(), 0.0);
}

#[test]
fn a_hole_in_one_input_is_flagged_and_wide() {
    let (a, b) = (mapped(&drawn(1, 200, 0.0, 0.7), |a| if a < 0.35 { a } else { a + 0.3 }), drawn(2, 200, 0.0, 1.0));
    let y = noisy(paired(&a, &b, |a, b| (14.0 * a).sin() + b), 0.05, 3);
    let model = best(&[("a", &a), ("b", &b), ("y", &y)]);
    let (lower, upper, flags) = intervals(&model, &[("a", &[0.2, 0.4, 0.5, 0.8]), ("b", &[0.5; 4])]);
    assert_eq!(flags, [false, true, true, false]);
    assert!(upper[2] - lower[2] > 3.0 * (upper[0] - lower[0]));
}

#[test]
fn a_target_that_is_known_on_half_a_range_extrapolates_alone() {
    let x = drawn(1, 100, 0.0, 1.0);
    let y = noisy(mapped(&x, |x| 3.0 * x), 0.05, 2);
    let w = paired(&x, &y, |x, y| if x < 0.5 { -y } else { f64::NAN });
    let table = Table::of_numbers(&[("x", &x), ("y", &y), ("w", &w)]).unwrap();
    let model = AutoFit::new().fit(&target_y().target("w").apply(&table).unwrap()).unwrap().best().unwrap();
    let answers =
        model.predict_with(&Table::of_numbers(&[("x", &[0.3, 0.9])]).unwrap(), Extras::new().interval(0.9)).unwrap();
    let widths = |name: &str| {
        let [lower, upper] = ["lower", "upper"].map(|end| answers.numbers(&format!("{name}_{end}")).unwrap());
        paired(&upper, &lower, |upper, lower| upper - lower)
    };
    assert_eq!(flags(&answers), [false, true]);
    assert!(widths("w")[1] > 3.0 * widths("w")[0] && widths("y")[1] < 1.5 * widths("y")[0]);
}
