use rbfront::prelude::*;

use crate::common::*;

/// The network that each algorithm fits, with six units where it asks.
fn all_algorithms(data: &Examples) -> Vec<Network> {
    vec![
        ParetoSearch::new().units(6).train(data, data).unwrap().best().network,
        RidgeSearch::new(Criterion::Gcv).units(6).train(data).unwrap().network,
        ThreeStep::new(6).norm(NormKind::Full).train(data).unwrap(),
        GradientLearning::new(6).max_iterations(300).train(data, data).unwrap().network,
        Growth::new().max_units(6).train(data, data).unwrap().network,
        Thinning::new(0.5, 1e-6).train(data).unwrap().network(6).unwrap(),
    ]
}

#[test]
fn empty_mismatched_and_non_finite_data_are_refused() {
    assert_fails(Examples::from_pairs(&[], &[]), "no rows");
    assert_fails(Examples::from_pairs(&[1.0, 2.0], &[1.0]), "2 rows of inputs but 1");
    assert_fails(Examples::from_pairs(&[1.0, f64::NAN], &[1.0, 2.0]), "row 2 of column 1 is NaN");
    assert_fails(Examples::from_pairs(&[1.0], &[f64::INFINITY]), "targets must be finite");
    assert_fails(Matrix::from_rows(&[vec![1.0], vec![1.0, 2.0]]), "row 2 has 2 values");
    assert_fails(L1Solver::new().path(&Matrix::default(), &[]), "empty");
    let (narrow, wide) = (waves(0, 20, 1, 1), waves(0, 20, 2, 2));
    assert_fails(GradientLearning::new(2).train(&narrow, &wide), "validation rows");
    assert_fails(ParetoSearch::new().train(&wide, &wide), "one numeric target");
    assert_fails(ParetoSearch::new().centres(wide.x().clone()).train(&narrow, &narrow), "2 coordinates");
    assert_fails(ThreeStep::new(2).train(&narrow).unwrap().predict(wide.x()), "takes 1 inputs");
}

#[test]
fn senseless_settings_are_refused() {
    let data = waves(0, 20, 1, 1);
    assert_fails(ThreeStep::new(0).train(&data), "at least one unit");
    assert_fails(RegularizationNetwork::new(-1.0, 0.1).train(&data), "width");
    assert_fails(RegularizationNetwork::new(1.0, f64::NAN).train(&data), "γ");
    assert_fails(ParetoSearch::new().widths(vec![]).train(&data, &data), "at least one width");
    assert_fails(ParetoSearch::new().budgets(vec![-1.0]).train(&data, &data), "budget");
    assert_fails(
        GradientLearning::new(2).rule(Rule::Momentum { rate: 0.1, momentum: 1.0 }).train(&data, &data),
        "momentum",
    );
    assert_fails(Hessian::Full.theta(0), "inputs");
}

#[test]
fn work_that_cannot_fit_in_memory_is_refused_at_once() {
    let large = waves(0, 30_000, 1, 1);
    assert_fails(RegularizationNetwork::new(1.0, 0.1).train(&large), "14.4 GB");
    assert_fails(ThreeStep::new(usize::MAX).train(&large), "GiB");
    assert_fails(ParetoSearch::new().units(usize::MAX).train(&large, &large), "GiB");
    assert_fails(Sinc::new().rows(usize::MAX).draw(0), "GiB");
    assert_fails(linear_grid(0.0, 1.0, usize::MAX), "GiB");
}

#[test]
fn repeated_rows_give_no_centre_twice() {
    let x: Vec<f64> = (0..40).map(|row| f64::from(row % 4)).collect();
    let data = Examples::from_pairs(&x, &x.iter().map(|x| x * x).collect::<Vec<_>>()).unwrap();
    for network in all_algorithms(&data) {
        assert!(network.units().len() <= 4);
        assert_close(&network.predict_row(&[2.0]).unwrap(), &[4.0], 0.05);
    }
}

#[test]
fn constant_data_give_that_constant() {
    let constant_cases: [(&[f64], &[f64]); 4] =
        [(&[7.0; 5], &[2.0; 5]), (&[7.0], &[2.0]), (&[5.0, 6.0, 7.0, 8.0], &[2.0; 4]), (&[6.0, 7.0], &[0.0; 2])];
    for (x, y) in constant_cases {
        for network in all_algorithms(&Examples::from_pairs(x, y).unwrap()) {
            assert_close(&network.predict_row(&[7.0]).unwrap(), &y[..1], 0.01);
        }
    }
}

#[test]
fn a_dt_file_is_read_whole_or_refused_with_the_place() {
    let folder = tempfile::tempdir().unwrap();
    let read = |text: &str| {
        std::fs::write(folder.path().join("a.dt"), text).unwrap();
        Partition::read_dt(folder.path().join("a.dt"))
    };
    let whole = "bool_in=1\nreal_in=1\nbool_out=0\nreal_out=1\ntraining_examples=2\nvalidation_examples=1\ntest_examples=1\n\
                 0 0.1 1\n1 0.2 2\n0 0.3 3\n1 0.4 4\n";
    let data = read(whole).unwrap();
    assert_eq!(
        (data.train.y().values(), data.validation.x().row(0), data.test.y().values()),
        (&[1.0, 2.0][..], vec![0.0, 0.3], &[4.0][..])
    );
    assert_eq!(read(&format!("\u{feff}{}\r\n", whole.replace('\n', " \r\n"))).unwrap(), data);
    assert_fails(read(""), "bool_in");
    assert_fails(read(&whole.replace("1 0.4 4\n", "")), "3 rows, but the header promises 4");
    assert_fails(read(&whole.replace("0.2 2", "0.2")), "line 9 has 2 values");
    assert_fails(read(&whole.replace("0.3", "nan")), "line 10: \"nan\"");
    assert_fails(read(&whole.replace("real_in=1", "real_in=-1")), "must be a count");
    assert_fails(Partition::read_dt(folder.path().join("b.dt")), "b.dt");
}
