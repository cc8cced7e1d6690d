//! What users know and ask for: weights, trends, time limits, and results for programs.

use rbfront::prelude::*;

use crate::common::*;

#[test]
fn rows_count_by_their_weights() {
    // Every other row is off by 1, so the weighted mean is off by a tenth.
    let x = drawn(1, 200, 0.0, 6.0);
    let text = csv("x,w,y", 200, |row| format!("{},{},{}", x[row], [9, 1][row % 2], x[row].sin() + (row % 2) as f64));
    let data = read(&text, &target_y().weight("w")).unwrap();
    assert_eq!(data.input_names(), ["x"]);
    for method in [Method::Auto, Method::ThreeStep] {
        let (fitted, new) = (AutoFit::new().method(method).fit(&data).unwrap(), grid(6.0, 50));
        assert_rmse_below(&predicted(&fitted.best().unwrap(), &[("x", &new)]), &mapped(&new, |x| x.sin() + 0.1), 0.08);
        assert_close(&[fitted.held_out().error()], &[0.3], 0.03);
    }
    assert_fails(read(text.replacen(",9,", ",-9,", 1), &target_y().weight("w")), "row 1 (line 2) needs a weight");
    assert_fails(read(text.replacen(",9,", ",,", 1), &target_y().weight("w")), "row 1 (line 2) has no weight");
    assert_eq!(read(text.replacen(",9,", ",0,", 1), &target_y().weight("w")).unwrap().rows(), 199);
}

#[test]
fn trends_hold_throughout_the_ranges_at_every_size() {
    let formula = |a: f64, b: f64| (8.0 * (a - 0.5)).tanh() * (1.0 + b) - 3.0 * b * b - b;
    let (a, b) =
        ([vec![0.0, 1.0], drawn(1, 198, 0.0, 1.0)].concat(), [vec![1.0, 0.0], drawn(2, 198, 0.0, 1.0)].concat());
    let data = samples(&[("a", &a), ("b", &b), ("y", &noisy(paired(&a, &b, formula), 0.3, 3))]);
    let fitted = AutoFit::new().increasing("a").decreasing("b").fit(&data).unwrap();
    let (a, b): (Vec<f64>, Vec<f64>) =
        (0..101 * 101).map(|place| (f64::from(place % 101) / 100.0, f64::from(place / 101) / 100.0)).unzip();
    for point in fitted.front() {
        let model = fitted.at_most_bytes(point.bytes).unwrap();
        let slopes = model
            .predict_with(&Table::of_numbers(&[("a", &a), ("b", &b)]).unwrap(), Extras::new().gradient(true))
            .unwrap();
        assert!(slopes.numbers("dy/da").unwrap().iter().all(|&slope| slope >= 0.0), "{point:?}");
        assert!(slopes.numbers("dy/db").unwrap().iter().all(|&slope| slope <= 0.0), "{point:?}");
    }
    assert_rmse_below(&predicted(&fitted.best().unwrap(), &[("a", &a), ("b", &b)]), &paired(&a, &b, formula), 0.15);
}

#[test]
fn of_two_numbered_classes_a_trend_is_that_of_the_greater() {
    let x = drawn(1, 80, 0.0, 1.0);
    let data = read(
        csv("x,y", 80, |row| format!("{},{}", x[row], if x[row] > 0.5 { 10 } else { 5 })),
        &target_y().classify(true),
    )
    .unwrap();
    let model = AutoFit::new().increasing("x").fit(&data).unwrap().best().unwrap();
    let scores =
        model.predict(&Table::of_numbers(&[("x", &[0.1, 0.9])]).unwrap()).unwrap().numbers("y_score_10").unwrap();
    assert_close(&scores, &[0.0, 1.0], 0.1);
}

#[test]
fn groups_stay_apart_when_later_rows_are_held_out() {
    // Each subject keeps one input and one level, which are unrelated. No model can predict a new one.
    let (a, level) = (drawn(1, 30, 0.0, 1.0), noisy(vec![0.0; 30], 1.0, 2));
    let text =
        csv("subject,day,a,y", 300, |row| format!("s{},{},{},{}", row / 10, row % 10, a[row / 10], level[row / 10]));
    let fitted = AutoFit::new().fit(&read(text, &target_y().group("subject").time("day")).unwrap()).unwrap();
    assert!(fitted.table().unwrap().numbers("held_out_rmse").unwrap().iter().all(|&rmse| rmse > 0.5), "{fitted}");
}

#[test]
fn a_trend_beats_an_exact_line_that_breaks_it_and_senseless_ones_are_refused() {
    let x = grid(1.0, 30);
    let data = samples(&[("x", &x), ("y", &x)]);
    let flat = predicted(&AutoFit::new().decreasing("x").fit(&data).unwrap().best().unwrap(), &[("x", &[0.0, 1.0])]);
    assert!(flat[0] >= flat[1]);
    assert_fails(AutoFit::new().increasing("z").fit(&data), "no input \"z\"");
    assert_fails(AutoFit::new().increasing("x").decreasing("x").fit(&data), "both");
    assert_fails(AutoFit::new().increasing("x").method(Method::Pareto).fit(&data), "only the default");
    assert_fails(AutoFit::new().increasing("sodium").fit(&Builtin::Glass.samples().unwrap()), "two classes");
}

#[test]
fn every_method_gives_a_model_when_there_is_no_time_and_says_so_only_then() {
    let data = Samples::from_examples(&waves(1, 60, 2, 1)).unwrap();
    for (name, method) in Method::ALL {
        let is_cut = |seconds| {
            let fitted = AutoFit::new().method(method).max_units(4).time_limit(seconds).fit(&data).unwrap();
            fitted.notes().iter().any(|note| note.contains("time limit"))
        };
        assert!(is_cut(1e-9) && !is_cut(1e6), "{name}");
    }
}

#[test]
fn the_json_summary_and_the_held_out_file_agree() {
    let x = drawn(1, 80, 0.0, 6.0);
    let y = noisy(mapped(&x, f64::sin), 0.1, 2);
    let folder = folder_with("runs.csv", csv("x,y", 80, |row| format!("{},{}", x[row], y[row])));
    let said =
        succeed(&mut rbfront(folder.path(), "fit runs.csv --target y --json --held-out held.csv --max-bytes 200"));
    let (summary, held_out) = (
        serde_json::from_str::<serde_json::Value>(&said).unwrap(),
        Table::read(folder.path().join("held.csv")).unwrap(),
    );
    assert_eq!(held_out.numbers("y").unwrap(), y);
    let residuals = paired(&held_out.numbers("y_predicted").unwrap(), &y, |predicted, y| predicted - y);
    assert_close(
        &[summary["held_out"]["targets"][0]["rmse"].as_f64().unwrap()],
        &[(dot(&residuals, &residuals) / 80.0).sqrt()],
        1e-12,
    );
    assert!(summary["bytes"].as_u64().unwrap() <= 200);
    refuse(&mut rbfront(folder.path(), "fit runs.csv --target y --held-out runs.csv"), 1, "is an input");
    refuse(&mut rbfront(folder.path(), "fit runs.csv --target y --out m.json --held-out m.html"), 2, "--held-out");
}
