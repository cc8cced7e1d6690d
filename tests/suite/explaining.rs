//! Sobol indices and contributions, on functions whose values are known.

use std::f64::consts::PI;

use rbfront::prelude::*;

use crate::common::*;

fn shares(explanation: &Explanation, input: &str) -> [f64; 2] {
    explanation.indices.iter().find(|one| one.input == input).map(|one| [one.first_order, one.total]).unwrap()
}

/// A model of `y` on a design over three inputs and an idle one.
fn model_of(low: f64, high: f64, settings: AutoFit, formula: impl Fn(f64, f64, f64) -> f64) -> Model {
    let space = ["a", "b", "c", "idle"].iter().fold(Space::new(), |space, name| space.range(name, low, high));
    let plan = space.design(280, 0).unwrap();
    let [a, b, c] = ["a", "b", "c"].map(|name| plan.numbers(name).unwrap());
    let y: Vec<f64> = (0..a.len()).map(|row| formula(a[row], b[row], c[row])).collect();
    settings.fit(&Samples::from_table(&plan.with_numbers("y", &y).unwrap(), "y").unwrap()).unwrap().best().unwrap()
}

#[test]
fn ishigamis_indices_are_found_by_the_closed_form() {
    let ishigami = |a: f64, b: f64, c: f64| a.sin() * (1.0 + 0.1 * c.powi(4)) + 7.0 * b.sin().powi(2);
    let explanation = model_of(-PI, PI, AutoFit::new().method(Method::Thinned), ishigami).explain();
    let (first, second, joint) = (0.5 * (1.0 + 0.02 * PI.powi(4)).powi(2), 49.0 / 8.0, 0.08 * PI.powi(8) / 225.0);
    let parts = [first, first + joint, second, second, 0.0, joint, 0.0, 0.0];
    let found = ["a", "b", "c", "idle"].map(|input| shares(&explanation, input));
    assert_close(found.as_flattened(), &parts.map(|part| part / (first + second + joint)), 0.02);
    assert!(explanation.is_exact && explanation.pairs[0].inputs == ["a", "c"]);
    assert_close(&[explanation.pairs[0].second_order], &[joint / (first + second + joint)], 0.02);
}

#[test]
fn a_product_on_its_logarithm_is_explained_by_sampling() {
    let model = model_of(0.0, 1.0, AutoFit::new(), |a, b, _| (3.0 * a + 2.0 * b).exp());
    // exp(kx) has the mean (eᵏ − 1)/k, and its square is exp(2kx).
    let mean = |k: f64| k.exp_m1() / k;
    let [of_a, of_b] = [3.0, 2.0].map(|k| mean(2.0 * k) / mean(k).powi(2) - 1.0);
    let (whole, explanation) = (of_a + of_b + of_a * of_b, model.explain());
    assert_close(&shares(&explanation, "a"), &[of_a / whole, 1.0 - of_b / whole], 0.01);
    assert_close(&[explanation.pairs[0].second_order], &[of_a * of_b / whole], 0.01);
    assert!(!explanation.is_exact);

    // In a product gh, g earns its rise times the mean of h and h's own mean.
    let parts = model
        .contributions(&Table::of_numbers(&[("a", &[1.0]), ("b", &[0.0]), ("c", &[0.3]), ("idle", &[0.3])]).unwrap())
        .unwrap();
    let (g, mean_g, mean_h) = (3f64.exp(), mean(3.0), mean(2.0));
    let expected = [mean_g * mean_h, (g - mean_g) * (1.0 + mean_h) / 2.0, (1.0 - mean_h) * (g + mean_g) / 2.0, g];
    assert_close(
        &["y_baseline", "y_from_a", "y_from_b", "y_predicted"].map(|name| parts.numbers(name).unwrap()[0]),
        &expected,
        0.5,
    );
}

#[test]
fn a_pure_interaction_is_shared_equally() {
    let model = model_of(-1.0, 1.0, AutoFit::new().method(Method::Grown), |a, b, c| 4.0 + 2.0 * a * b + c);
    let parts = model
        .contributions(&Table::of_numbers(&[("a", &[0.8]), ("b", &[0.5]), ("c", &[-0.7]), ("idle", &[0.9])]).unwrap())
        .unwrap();
    let found =
        ["y_baseline", "y_from_a", "y_from_b", "y_from_c", "y_from_idle"].map(|name| parts.numbers(name).unwrap()[0]);
    assert_close(&found, &[4.0, 0.4, 0.4, -0.7, 0.0], 0.01);
}

#[test]
fn contributions_sum_to_every_prediction_with_categories_gaps_and_classes() {
    let table = Builtin::Heart.table().unwrap().head(300);
    for (target, stem, method) in
        [("age", "age", Method::ThreeStep), ("age", "age", Method::Auto), ("disease", "disease_score_", Method::Auto)]
    {
        let samples = Roles::new().target(target).classify(target == "disease").apply(&table).unwrap();
        let model = AutoFit::new().method(method).max_units(3).fit(&samples).unwrap().best().unwrap();
        let (parts, predictions) = (model.contributions(&table).unwrap(), model.predict(&table).unwrap());
        let mut names = parts.names();
        let total = names.pop().unwrap();
        let columns: Vec<Vec<f64>> = names.iter().map(|name| parts.numbers(name).unwrap()).collect();
        let sums: Vec<f64> = (0..300).map(|row| columns.iter().map(|column| column[row]).sum()).collect();
        assert_close(&sums, &predictions.numbers(&total).unwrap(), 1e-8);
        assert!(total.starts_with(stem) && names.len() == 1 + samples.input_names().len());
    }
}

#[test]
fn the_command_and_the_page_give_the_same_figures() {
    // x has the variance 1/12 and the kind's flag 1/4, so 6x holds three quarters beside twice the flag.
    let rows = csv("x,kind,y", 42, |row| {
        format!(
            "{},{},{}",
            (row / 2) as f64 / 20.0,
            ["a", "b"][row % 2],
            0.3 * (row / 2) as f64 + 2.0 * (row % 2) as f64
        )
    });
    let folder = folder_with("a.csv", rows);
    let here = folder.path();
    succeed(&mut rbfront(here, "fit a.csv --target y --out m.json"));
    assert_eq!(succeed(&mut rbfront(here, "explain m.json")), "input,first_order,total\nx,0.75,0.75\nkind,0.25,0.25\n");
    assert_eq!(succeed(&mut rbfront(here, "explain m.json --pairs")), "input,partner,second_order\n");
    assert!(std::fs::read_to_string(here.join("m.html")).unwrap().contains("75.0%"));
    assert!(
        succeed(&mut rbfront(here, "explain m.json a.csv"))
            .starts_with("y_baseline,y_from_x,y_from_kind,y_predicted\n")
    );
    std::fs::write(here.join("short.csv"), "x\n1\n").unwrap();
    refuse(&mut rbfront(here, "explain m.json short.csv"), 1, "needs the column \"kind\"");
}

#[test]
fn a_variance_that_lies_in_one_corner_is_still_shared_rightly() {
    // For exp(kx) on [0, 1], the squared mean over the mean square is r = tanh(k/2) / (k/2).
    let (explanation, r) =
        (model_of(0.0, 1.0, AutoFit::new(), |a, b, c| (12.0 * (a + b + c)).exp()).explain(), 6f64.tanh() / 6.0);
    explanation.indices[..3].iter().for_each(|one| assert_close(&[one.total], &[(1.0 - r) / (1.0 - r.powi(3))], 0.01));
}

#[test]
fn the_baseline_is_the_mean_whatever_the_rows() {
    // exp(3a) has the mean (e³ − 1)/3.
    let model = model_of(0.0, 1.0, AutoFit::new(), |a, _, _| (3.0 * a).exp());
    let baselines = |a: &[f64]| {
        let rows =
            Table::of_numbers(&["a", "b", "c", "idle"].map(|name| (name, if name == "a" { a } else { &[0.5; 2] })));
        model.contributions(&rows.unwrap()).unwrap().numbers("y_baseline").unwrap()
    };
    assert_close(&baselines(&[20.0, 0.5]), &[3f64.exp_m1() / 3.0; 2], 0.05);
    assert_eq!(baselines(&[20.0, 0.5]), baselines(&[0.1, 0.9]));
}
