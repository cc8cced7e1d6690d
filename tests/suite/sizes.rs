//! The front of error against bytes, and the model file.

use rbfront::prelude::*;

use crate::common::*;

#[test]
fn every_point_of_the_front_is_a_model_of_its_size_and_the_teachers_lie_at_its_foot() {
    let fitted = AutoFit::new().fit(&Samples::from_examples(&waves(1, 800, 3, 1)).unwrap()).unwrap();
    let (test, chosen) = (Samples::from_examples(&waves(2, 3000, 3, 1)).unwrap(), fitted.best().unwrap());
    for point in fitted.front() {
        let model = fitted.at_most_bytes(point.bytes).unwrap();
        assert_eq!((model.bytes(), model.units()), (point.bytes, point.units));
        assert_eq!(Model::from_json(&model.to_json().unwrap()).unwrap(), model);
    }
    // The noise is even from −0.1 to 0.1, so no error is much under 0.1/√3.
    let errors = [fitted.held_out().error(), fitted.teachers_error().unwrap(), chosen.evaluate(&test).unwrap().error()];
    assert_close(&errors, &[0.1 / 3f64.sqrt(); 3], 0.012);
    assert!(fitted.plot().svg().unwrap().contains("teachers"));
    assert_fails(fitted.at_most_bytes(1), "at most 1 byte");
}

#[test]
fn a_cap_on_the_bytes_is_kept_and_used() {
    let data = Builtin::Concrete.samples().unwrap().split(0.3, 0).unwrap().0;
    let model = AutoFit::new().max_bytes(500).fit(&data).unwrap().best().unwrap();
    assert!((300..=500).contains(&model.bytes()) && model.units() > 0, "{}", model.bytes());
    assert_fails(AutoFit::new().max_bytes(3).fit(&data), "no model fits into 3 bytes");
}

#[test]
fn sharp_steps_are_followed_with_a_continuous_gradient() {
    let (a, b) = (drawn(1, 600, 0.0, 1.0), drawn(2, 600, 0.0, 1.0));
    let steps = |a: f64, b: f64| f64::from(a > 0.3) - 2.0 * f64::from(b > 0.6);
    let model = best(&[("a", &a), ("b", &b), ("y", &noisy(paired(&a, &b, steps), 0.1, 3))]);
    assert_close(
        &predicted(&model, &[("a", &[0.27, 0.33, 0.5, 0.5]), ("b", &[0.2, 0.2, 0.57, 0.63])]),
        &[0.0, 1.0, 1.0, -1.0],
        0.1,
    );
    // The largest jump between neighbouring points shrinks with their distance only if there is no real one.
    let [coarse, fine] = [20_000, 200_000].map(|count| {
        let table = Table::of_numbers(&[("a", &grid(1.0, count)), ("b", &vec![0.2; count])]).unwrap();
        let slopes = model.predict_with(&table, Extras::new().gradient(true)).unwrap().numbers("dy/da").unwrap();
        slopes.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max)
    });
    assert!(fine < 0.2 * coarse, "{fine} and {coarse}");
}

/// The files hold models that 0.1.0 and 0.2.0 saved, with some rows and all that those versions predicted for them.
#[test]
fn models_of_earlier_formats_predict_as_they_did_before_and_after_saving() {
    let files = [include_str!("../models/version-1-fits.json"), include_str!("../models/version-2-fits.json")];
    for case in files.into_iter().flat_map(|file| serde_json::from_str::<Vec<serde_json::Value>>(file).unwrap()) {
        let old = Model::from_json(&case["model"].to_string()).unwrap();
        let table =
            |name: &str| Table::read(folder_with("a.csv", case[name].as_str().unwrap()).path().join("a.csv")).unwrap();
        let extras = case["level"].as_f64().into_iter().fold(Extras::new().gradient(true), Extras::interval);
        for model in [Model::from_json(&old.to_json().unwrap()).unwrap(), old] {
            let (expected, answers) =
                (table("predicted").columns(), model.predict_with(&table("rows"), extras).unwrap().columns());
            assert_eq!(expected.len(), table("rows").names().len() + answers.len());
            for ((name, expected), (own, values)) in expected[expected.len() - answers.len()..].iter().zip(answers) {
                assert_eq!(*name, own);
                match (expected, values) {
                    (Values::Numbers(expected), Values::Numbers(values)) => assert_close(&values, expected, 1e-10),
                    (Values::Text(expected), Values::Flags(flags)) => {
                        assert!(flags.iter().map(bool::to_string).eq(expected.iter().cloned()))
                    }
                    (expected, values) => assert_eq!(*expected, values),
                }
            }
        }
    }
}

/// The values were worked out from the manual of 0.2.0.
#[test]
fn a_model_of_format_2_means_what_it_did() {
    let model = Model::from_json(include_str!("../models/version-2.json")).unwrap();
    // At x = 4 the features are 0.5 and ln 0.5, and the ramp is a quarter of its width past its centre.
    let curves = [2.0 * 0.5 + 0.4 * (3.0 * 0.5 - 0.125) / 2.0, 0.5f64.ln()];
    let direction = curves[0] - curves[1];
    let output = 0.25 + 0.1 * curves[1] + 3.0 * (-0.5 * (0.5 * (direction - 1.0)).powi(2)).exp();
    let (log, scale) = (1.0 + 0.2 * output, (0.3 * output).exp());
    let (lower, upper, _) = intervals(&model, &[("x", &[4.0])]);
    let expected = [log, log - 0.1 * scale, log + 0.2 * scale].map(f64::exp);
    assert_close(&[model.predict_row(&[4.0]).unwrap()[0], lower[0], upper[0]], &expected, 1e-12);
}

/// The values were worked out from `docs/formats.md`.
#[test]
fn a_model_of_format_3_means_what_the_manual_says() {
    let model = Model::from_json(include_str!("../models/version-3.json")).unwrap();
    // The features are a number with tails, its blank, a weekly wave and a table, with the weights 1, 10, 100 and 1,000.
    let number = |x: f64| (2.0 + (1.0 + (x - 4.0) / 2.0).ln() - 1.0) / 2.0;
    for (row, expected) in [
        ([6.0, 2.0, 0.0], number(6.0) + 100.0 + 500.0),
        ([1e9, 5.5, 1.0], 1.5 - 100.0 - 250.0),
        ([f64::NAN, 9.875, 7.0], 0.25 + 10.0 + 100.0 * (3.0 * 0.5 - 0.125) / 2.0),
    ] {
        assert_close(&model.predict_row(&row).unwrap(), &[expected], 1e-12);
    }
}
