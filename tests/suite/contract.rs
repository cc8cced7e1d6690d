//! What every learner promises.

use rbfront::prelude::*;

use crate::common::*;

/// Each learner, and whether it is a convex fit at fixed settings.
fn learners() -> Vec<(AutoFit, bool)> {
    let searches = Method::ALL.map(|(_, method)| (AutoFit::new().method(method).max_units(12), false));
    let fixed = [
        RegularizationNetwork::new(1.0, 1e-3).into(),
        RidgeSearch::new(Criterion::Gcv).widths(vec![1.0]).lambdas(vec![0.1]).into(),
    ];
    searches.into_iter().chain(fixed.map(|learner| (learner, true))).collect()
}

struct Problem {
    a: Vec<f64>,
    b: Vec<f64>,
    y: Vec<f64>,
}

impl Problem {
    fn new(seed: u64) -> Self {
        let data = waves(seed, 90, 2, 1);
        Self { a: data.x().column(0).to_vec(), b: data.x().column(1).to_vec(), y: data.y().values().to_vec() }
    }

    fn columns(&self) -> [(&str, &[f64]); 3] {
        [("a", &self.a), ("b", &self.b), ("y", &self.y)]
    }

    fn fit(&self, learner: &AutoFit) -> Fitted {
        learner.fit(&samples(&self.columns())).unwrap_or_else(|error| panic!("{learner:?}: {error}"))
    }
}

/// Runs a check on each learner, with its model and how far predictions may move and still be "the same":
/// rounding for a convex fit, and a hundredth of the held-out error for a search.
fn for_each_learner(check: impl Fn(&AutoFit, &Model, f64)) {
    for (learner, convex) in learners() {
        let fitted = Problem::new(1).fit(&learner);
        println!("{learner:?}");
        check(&learner, &fitted.best().unwrap(), if convex { 1e-9 } else { 0.01 * fitted.held_out().error() });
    }
}

#[test]
fn it_learns_and_a_refit_is_identical() {
    for_each_learner(|learner, model, _| {
        assert!(model.evaluate(&samples(&Problem::new(2).columns())).unwrap().error() < 0.3);
        assert_eq!(&Problem::new(1).fit(learner).best().unwrap(), model);
    });
}

#[test]
fn row_order_does_not_matter() {
    let (mut reversed, new) = (Problem::new(1), Problem::new(2));
    [&mut reversed.a, &mut reversed.b, &mut reversed.y].into_iter().for_each(|column| column.reverse());
    for_each_learner(|learner, model, same| {
        assert_close(
            &predicted(&reversed.fit(learner).best().unwrap(), &new.columns()),
            &predicted(model, &new.columns()),
            same,
        );
    });
}

#[test]
fn a_change_of_units_changes_only_the_units() {
    let rescaled = |problem: Problem| Problem {
        a: mapped(&problem.a, |a| 1000.0 * a + 273.15),
        y: mapped(&problem.y, |y| 0.001 * y + 5.0),
        ..problem
    };
    for_each_learner(|learner, model, same| {
        let predictions =
            predicted(&rescaled(Problem::new(1)).fit(learner).best().unwrap(), &rescaled(Problem::new(2)).columns());
        assert_close(
            &mapped(&predictions, |y| (y - 5.0) * 1000.0),
            &predicted(model, &Problem::new(2).columns()),
            same,
        );
    });
}

#[test]
fn one_row_predicts_as_it_does_among_many_and_is_too_few_to_fit() {
    let new = Problem::new(2);
    for_each_learner(|learner, model, _| {
        let all = predicted(model, &new.columns());
        assert_eq!(predicted(model, &[("a", &new.a[40..41]), ("b", &new.b[40..41])]), [all[40]]);
        assert_eq!(model.predict_row(&[new.a[40], new.b[40]]).unwrap(), [all[40]]);
        assert_fails(learner.fit(&samples(&new.columns()).take(&[0]).unwrap()), "at least two different rows");
    });
}

#[test]
fn a_blank_is_learned_or_else_stands_for_the_median() {
    let mut gappy = Problem::new(1);
    let median = rbfront::numeric::stats::median(&gappy.a);
    let (least, greatest) = rbfront::numeric::stats::range(&gappy.y);
    (0..90).step_by(15).for_each(|row| gappy.a[row] = f64::NAN);
    for_each_learner(|learner, model, _| {
        let new = [("a", &[f64::NAN, median][..]), ("b", &[0.3, 0.3])];
        let (unlearned, learned) = (predicted(model, &new), predicted(&gappy.fit(learner).best().unwrap(), &new));
        assert!(unlearned[0] == unlearned[1] && (least..greatest).contains(&learned[0]), "{learned:?}");
    });
}

#[test]
fn a_saved_model_reads_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    for_each_learner(|_, model, _| {
        model.save(folder.path().join("model.json")).unwrap();
        assert_eq!(&Model::load(folder.path().join("model.json")).unwrap(), model);
    });
}

#[test]
fn gradients_are_those_of_the_predictions() {
    let skewed = |problem: Problem| Problem {
        a: mapped(&problem.a, |a| 50.0 * (3.0 * a).exp()),
        y: mapped(&problem.y, |y| 7.0 * y),
        ..problem
    };
    let (train, new) = (skewed(Problem::new(1)), skewed(Problem::new(2)));
    let full = AutoFit::from(ThreeStep::new(8).norm(NormKind::Full));
    for learner in learners().into_iter().map(|(learner, _)| learner).chain([full]) {
        let model = train.fit(&learner).best().unwrap();
        let slopes = model
            .predict_with(&Table::of_numbers(&new.columns()).unwrap(), Extras::new().gradient(true))
            .unwrap()
            .numbers("dy/da")
            .unwrap();
        let [ahead, behind] =
            [1e-3, -1e-3].map(|step| predicted(&model, &[("a", &mapped(&new.a, |a| a + step)), ("b", &new.b)]));
        assert_close(
            &slopes,
            &ahead.iter().zip(behind).map(|(ahead, behind)| (ahead - behind) / 2e-3).collect::<Vec<_>>(),
            1e-5,
        );
    }
}
