//! Categories, blanks, dates, far values and repeats, against the formulas that made their tables.

use rbfront::prelude::*;

use crate::common::*;

/// The default fit of some CSV.
fn fitted(text: &str) -> Fitted {
    AutoFit::new().fit(&read(text, &target_y()).unwrap()).unwrap()
}

/// The RMSE on rows whose `y` is the truth.
fn error(fitted: &Fitted, text: &str) -> f64 {
    let table = Table::read(folder_with("new.csv", text).path().join("new.csv")).unwrap();
    let predicted = fitted.best().unwrap().predict(&table).unwrap().numbers("y_predicted").unwrap();
    let misses = paired(&predicted, &table.numbers("y").unwrap(), |predicted, y| predicted - y);
    (dot(&misses, &misses) / misses.len() as f64).sqrt()
}

#[test]
fn each_of_many_levels_keeps_its_own_slope() {
    let slopes = noisy(vec![0.0; 60], 1.0, 1);
    let table = |seed: u64, noise: f64| {
        let (x, noise) = (drawn(seed, 1500, -1.0, 1.0), noisy(vec![0.0; 1500], noise, seed + 1));
        csv("item,x,y", 1500, |row| format!("i{},{},{}", row % 60, x[row], slopes[row % 60] * x[row] + noise[row]))
    };
    // Least squares with a line for each level leaves 0.2 √(120/1500) = 0.057, and any sum of effects 0.58.
    let error = error(&fitted(&table(2, 0.2)), &table(4, 0.0));
    assert!(error < 0.09, "{error}");
}

#[test]
fn a_category_costs_bytes_only_for_the_levels_that_tell() {
    let noise = noisy(vec![0.0; 4000], 0.1, 1);
    let table = |noise: &[f64]| {
        csv("site,y", 4000, |row| format!("s{},{}", row % 1000, 3.0 * f64::from(row % 100 == 7) + noise[row]))
    };
    let fitted = fitted(&table(&noise));
    // Ten of 1,000 levels differ. A number for each level would take 4,000 bytes, and a bit for each takes 125.
    assert!(fitted.best().unwrap().bytes() < 600, "{}", fitted.best().unwrap().bytes());
    assert!(error(&fitted, &table(&[0.0; 4000])) < 0.03);
}

#[test]
fn blanks_tell_what_they_know_however_rare_and_beside_one_value() {
    let (x, noise) = (drawn(1, 600, -1.0, 1.0), noisy(vec![0.0; 600], 0.1, 2));
    let table = |noise: &[f64]| {
        csv("x,rare,promo,y", 600, |row| {
            let (is_blank, has_promo) = (row % 150 == 3, row % 3 == 0);
            let y = x[row] + 4.0 * f64::from(is_blank) + 2.0 * f64::from(has_promo) + noise[row];
            let rare = if is_blank { String::new() } else { x[599 - row].to_string() };
            format!("{},{rare},{},{y}", x[row], if has_promo { "1" } else { "" })
        })
    };
    let fitted = fitted(&table(&noise));
    // Missing the four blanks alone would cost 4 √(4/600) = 0.33.
    assert!(error(&fitted, &table(&[0.0; 600])) < 0.03 && !has_outliers(&fitted));
}

#[test]
fn a_date_gives_the_cycles_of_the_day_the_week_and_the_year() {
    // 2 January 2021 was a Saturday, and day 18,629 since 1970.
    let truth = |day: f64| {
        let turn = |period: f64| (std::f64::consts::TAU * day / period).sin();
        3.0 * turn(365.2425) + 2.0 * f64::from(day % 7.0 < 2.0) + turn(1.0)
    };
    let table = |days: &[f64], noise: f64| {
        let noise = noisy(vec![0.0; days.len()], noise, 3);
        csv("when,y", days.len(), |row| {
            let hours = (24.0 * days[row]).floor();
            let moment = jiff::Timestamp::from_second(3600 * (24 * 18_629 + hours as i64)).unwrap();
            format!("{moment},{}", truth(hours / 24.0) + noise[row])
        })
    };
    let fitted = fitted(&table(&drawn(1, 1500, 0.0, 1000.0), 0.3));
    // On later days, the least of the three cycles has a standard deviation of 0.71.
    let error = error(&fitted, &table(&drawn(2, 500, 1000.0, 1200.0), 0.0));
    assert!(error < 0.3, "{error}");
}

#[test]
fn far_inputs_keep_their_rows_and_their_class() {
    let noise = drawn(1, 300, 1.5, 2.5);
    let text = csv("vibration,y", 300, |row| match row % 33 {
        5 => format!("{},fault", 30.0 * noise[row]),
        _ => format!("{},ok", noise[row]),
    });
    let fitted = fitted(&text);
    assert_eq!(fitted.held_out().rows, 300);
    assert!(fitted.best().unwrap().predict_row(&[60.0]).unwrap()[0] > 0.9);
}

#[test]
fn a_far_value_leads_nowhere_far_unless_it_follows_a_law() {
    let (a, b) = (drawn(1, 300, 0.0, 1.0), drawn(2, 300, 0.0, 1.0));
    let y = noisy(paired(&a, &b, |a, b| (5.0 * a).sin() + 2.0 * b), 0.1, 3);
    let model = best(&[("a", &a), ("b", &b), ("y", &y)]);
    let far = predicted(&model, &[("a", &[9999.0, -9999.0, 0.5, 0.5]), ("b", &[0.5, 0.5, 9999.0, -9999.0])]);
    // The target lies between −1 and 3.
    assert!(far.iter().all(|y| (-5.0..7.0).contains(y)), "{far:?}");

    let law = best(&[("a", &a), ("b", &b), ("y", &noisy(paired(&a, &b, |a, b| 3.0 * a - b), 0.01, 4))]);
    assert_close(&predicted(&law, &[("a", &[20.0]), ("b", &[-10.0])]), &[70.0], 0.2);
}

#[test]
fn a_far_value_hides_no_extrapolation_and_wins_no_importance() {
    let (mut a, b) = (drawn(1, 200, 0.0, 1.0), drawn(3, 200, 0.0, 1.0));
    let y = noisy(paired(&a, &b, |a, b| a + 3.0 * b), 0.05, 2);
    a[5] = 1e7;
    let model = best(&[("a", &a), ("b", &b), ("y", &y)]);
    let rows = Table::of_numbers(&[("a", &[0.5, 1.5, 5000.0]), ("b", &[0.5; 3])]).unwrap();
    assert_eq!(flags(&model.predict(&rows).unwrap()), [false, true, true]);
    // The variances are as 1 to 9.
    let of_a = model.explain().indices.into_iter().find(|own| own.input == "a").unwrap();
    assert_close(&[of_a.total], &[0.1], 0.03);
}

#[test]
fn a_row_that_overflows_costs_no_other_its_answer() {
    let a = drawn(1, 60, 0.0, 10.0);
    let model = best(&[("a", &a), ("y", &mapped(&a, |a| (0.5 * a).exp()))]);
    let rows = Table::of_numbers(&[("a", &[5.0, 9999.0, 4.0])]).unwrap();
    let answers = model.predict_with(&rows, Extras::new().interval(0.9).gradient(true)).unwrap();
    let y = answers.numbers("y_predicted").unwrap();
    assert_close(&[y[0], y[2]], &[2.5f64.exp(), 2f64.exp()], 1e-3);
    assert_eq!(flags(&answers), [false, true, false]);
}

#[test]
fn doses_over_many_decades_are_told_apart() {
    let response = |dose: f64| 100.0 * dose / (dose + 1e-7);
    let doses: Vec<f64> =
        (0..48).map(|row| if row < 3 { 0.0 } else { 10f64.powf(f64::from(row / 3 - 21) / 2.0) }).collect();
    let model = best(&[("dose", &doses), ("y", &noisy(mapped(&doses, response), 2.0, 1))]);
    assert_rmse_below(&predicted(&model, &[("dose", &doses)]), &mapped(&doses, response), 2.0);
}

#[test]
fn classes_that_are_tight_clusters_are_found() {
    let (centres, jitter) = (uniform(&mut random(1), 30, 3), noisy(vec![0.0; 900], 0.002, 2));
    let text = csv("a,b,c,y", 300, |row| {
        let [a, b, c] = [0, 1, 2].map(|axis| centres[(row % 30, axis)] + jitter[3 * row + axis]);
        format!("{a},{b},{c},k{}", row % 30)
    });
    assert!(fitted(&text).held_out().error() < 0.03);
}

#[test]
fn repeated_settings_get_both_errors_and_a_model_that_knows_them() {
    // Nothing carries over from one setting to the next, but each is met again.
    let (x, level, noise) = (grid(1.0, 25), noisy(vec![0.0; 25], 1.0, 1), noisy(vec![0.0; 400], 0.1, 2));
    let fitted = fitted(&csv("x,y", 400, |row| format!("{},{}", x[row % 25], level[row % 25] + noise[row])));
    assert!(fitted.held_out().error() > 0.7 && fitted.repeats().unwrap().error() < 0.25, "{fitted}");
    assert_rmse_below(&predicted(&fitted.best().unwrap(), &[("x", &x)]), &level, 0.2);
}

#[test]
fn a_wide_table_keeps_a_step_and_a_category_among_its_inputs() {
    let table = |seed: u64, noise: f64| {
        let (x, noise) = (uniform(&mut random(seed), 500, 100), noisy(vec![0.0; 500], noise, seed + 1));
        let header: String = (0..100).map(|input| format!("x{input},")).collect();
        csv(&format!("{header}kind,y"), 500, |row| {
            let band = f64::from((0.2..0.5).contains(&x[(row, 42)]));
            let cells: String = x.row(row).iter().map(|cell| format!("{cell},")).collect();
            format!("{cells}k{},{}", row % 25, 3.0 * band + f64::from(row % 25 % 3 == 0) + noise[row])
        })
    };
    // Without the band the error would be 1.07, and without the category 0.48.
    let error = error(&fitted(&table(1, 0.1)), &table(3, 0.0));
    assert!(error < 0.35, "{error}");
}
