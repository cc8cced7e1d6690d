use rbfront::prelude::*;

use crate::common::*;

const NORMS: [NormKind; 3] = [NormKind::Spherical, NormKind::Diagonal, NormKind::Full];

/// Every number of a unit, to be moved one at a time.
fn numbers(unit: &mut Gaussian) -> Vec<&mut f64> {
    let mut numbers: Vec<&mut f64> = unit.centre.iter_mut().chain([&mut unit.width]).collect();
    match &mut unit.norm {
        Norm::Spherical => {}
        Norm::Diagonal(factors) => numbers.extend(factors),
        Norm::Full(matrix) => numbers.push(&mut matrix[(0, 2)]),
    }
    numbers
}

#[test]
fn gradients_match_finite_differences() {
    let mut random = random(3);
    let (data, weights) = (waves(3, 300, 3, 2), uniform(&mut random, 3, 2));
    let norms = [Norm::Spherical, Norm::Diagonal(vec![0.5, -1.2, 0.9]), Norm::Full(uniform(&mut random, 3, 3))];
    let units: Vec<Gaussian> = norms
        .into_iter()
        .map(|norm| Gaussian { centre: uniform(&mut random, 1, 3).row(0), width: 0.8, norm })
        .collect();
    let at = |units: &[Gaussian], weights: &Matrix, intercept: f64| {
        Network::new(3, units.to_vec(), weights.clone())
            .unwrap()
            .with_intercept(vec![0.3, intercept])
            .unwrap()
            .error_gradient(&data)
            .unwrap()
    };
    let slope = |error: &dyn Fn(f64) -> f64| (error(1e-5) - error(-1e-5)) / 2e-5;
    let mut gradient = at(&units, &weights, 0.0);
    assert_close(&gradient.intercept[1..], &[slope(&|step| at(&units, &weights, step).sse)], 1e-5);
    for unit in 0..3 {
        for (index, &mut derivative) in numbers(&mut gradient.units[unit]).into_iter().enumerate() {
            let moved = |step| {
                let mut units = units.clone();
                *numbers(&mut units[unit])[index] += step;
                at(&units, &weights, 0.0).sse
            };
            assert_close(&[derivative], &[slope(&moved)], 1e-5);
        }
        let reweighted = |step| {
            let mut weights = weights.clone();
            weights[(unit, 1)] += step;
            at(&units, &weights, 0.0).sse
        };
        assert_close(&[gradient.weights[(unit, 1)]], &[slope(&reweighted)], 1e-5);
    }
}

#[test]
fn every_rule_and_norm_learns_a_wave() {
    let data = waves(1, 400, 2, 2).partition(0).unwrap();
    for norm in NORMS {
        let three_step = ThreeStep::new(25).norm(norm).intercept(true).train(&data.train).unwrap();
        assert!(three_step.errors(&data.test).unwrap().mse < 0.02, "{norm:?}");
        for rule in [Rule::Adaptive, Rule::Momentum { rate: 0.02, momentum: 0.9 }] {
            let run = GradientLearning::new(12).norm(norm).rule(rule).train(&data.train, &data.validation).unwrap();
            assert!(run.network.errors(&data.test).unwrap().mse < 0.02, "{norm:?} {rule:?}");
            let least = run.history.iter().map(|epoch| epoch.validation).fold(f64::INFINITY, f64::min);
            assert_eq!(run.network.errors(&data.validation).unwrap().mse, least);
        }
    }
}

#[test]
fn each_run_says_why_it_stopped() {
    let data = waves(1, 80, 2, 1).partition(0).unwrap();
    let run = |learning: GradientLearning| learning.train(&data.train, &data.validation).unwrap();
    assert_eq!(run(GradientLearning::new(30)).stop, StopReason::ValidationStalled);
    let cut_short = run(GradientLearning::new(5).max_iterations(3));
    assert_eq!((cut_short.stop, cut_short.history.len()), (StopReason::LimitReached, 4));
    for rate in [50.0, 1e300] {
        let diverged = run(GradientLearning::new(20).rule(Rule::Momentum { rate, momentum: 0.9 }));
        assert_eq!(diverged.stop, StopReason::Diverged);
        assert!(diverged.network.errors(&data.test).unwrap().mse < 1.0);
    }
}

#[test]
fn thinning_lowers_the_true_objective_down_to_the_full_networks() {
    let (data, width, gamma) = (waves(2, 30, 2, 2), 0.4, 1e-3);
    let objective = |network: &Network| {
        let centres =
            Matrix::from_rows(&network.units().iter().map(|unit| unit.centre.clone()).collect::<Vec<_>>()).unwrap();
        2.0 * network.errors(&data).unwrap().mse
            + gamma * dot(network.weights().values(), network.predict(&centres).unwrap().values())
    };
    let least = objective(&RegularizationNetwork::new(width, gamma).train(&data).unwrap().network);
    let thinned = Thinning::new(width, gamma).train(&data).unwrap();
    assert_eq!(thinned.steps().len(), 30);
    for step in thinned.steps() {
        assert_close(&[step.excess], &[objective(&thinned.network(step.units).unwrap()) - least], 1e-11);
        assert!(step.excess <= step.bound);
    }
    assert!(thinned.steps().is_sorted_by(|a, b| a.excess > b.excess));
}

#[test]
fn proben1_measures_follow_their_definitions() {
    // The outputs are always (0.75, 0.25); one row of four belongs to the second class.
    let constant = Network::new(1, Vec::new(), Matrix::from_columns(&[vec![], vec![]]).unwrap())
        .unwrap()
        .with_intercept(vec![0.75, 0.25])
        .unwrap();
    let classes = [vec![1.0, 0.0], vec![1.0, 0.0], vec![1.0, 0.0], vec![0.0, 1.0]];
    let errors = constant.errors(&Examples::from_rows(&vec![vec![0.0]; 4], &classes).unwrap()).unwrap();
    assert_eq!((errors.squared_error_percentage, errors.classification_error), (18.75, 0.25));
}

#[test]
fn the_built_in_tables_have_proben1s_shapes() {
    for (table, rows, outputs) in [
        (Builtin::Cancer, [350, 175, 174], 2),
        (Builtin::Glass, [107, 54, 53], 6),
        (Builtin::Heart, [460, 230, 230], 2),
    ] {
        let data = table.examples().unwrap().partition(0).unwrap();
        assert_eq!(
            ([data.train.rows(), data.validation.rows(), data.test.rows()], data.train.y().columns()),
            (rows, outputs)
        );
        assert!(data.train.x().values().iter().all(|value| (0.0..=1.0).contains(value)));
    }
}
