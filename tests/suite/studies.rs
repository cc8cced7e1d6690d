//! What a study must do with any learner.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::Rng;
use rand_distr::StandardNormal;
use rbfront::prelude::*;

use crate::common::*;

/// Predicts `x` plus an error of the given size, which follows from its name and its fold.
#[derive(Clone)]
struct Guess {
    name: &'static str,
    error: f64,
    units: usize,
    seed: u64,
    calls: Arc<AtomicUsize>,
}

fn guess(name: &'static str, error: f64, units: usize) -> Guess {
    Guess { name, error, units, seed: name.bytes().map(u64::from).sum(), calls: Arc::default() }
}

impl Learner for Guess {
    fn name(&self) -> String {
        self.name.into()
    }

    fn learn(&self, train: &Samples, seed: u64) -> rbfront::Result<Box<dyn Predictor>> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let lacks_zero = !train.table()?.numbers("x")?.contains(&0.0);
        match self.name {
            "fails" if lacks_zero => Err(rbfront::Error::new(rbfront::ErrorKind::Input, "no zero")),
            "panics" => panic!("on purpose"),
            _ => Ok(Box::new(Guess { seed: self.seed << 32 | seed, ..self.clone() })),
        }
    }

    fn fingerprint(&self) -> Option<String> {
        Some(self.error.to_string())
    }
}

impl Predictor for Guess {
    fn predict(&self, inputs: &Table) -> rbfront::Result<Table> {
        assert_eq!(inputs.names(), ["x"], "a method must not see the test rows' targets");
        let mut random = random(self.seed);
        let mut miss = |x: f64| x + self.error * random.sample::<f64, _>(StandardNormal);
        Table::of_numbers(&[("y_predicted", &inputs.numbers("x")?.into_iter().map(&mut miss).collect::<Vec<_>>())])
    }

    fn units(&self) -> Option<usize> {
        Some(self.units)
    }
}

fn diagonal(rows: u32) -> Samples {
    let x: Vec<f64> = (0..rows).map(f64::from).collect();
    samples(&[("x", &x), ("y", &x)])
}

fn study_of(guesses: &[Guess], tables: u32, rows: u32) -> Study {
    let study = guesses.iter().fold(Study::new().methods(&[]), |study, guess| study.learner(guess.clone()));
    (0..tables).fold(study, |study, table| study.named_table(&format!("t{table}"), diagonal(rows + 5 * table)))
}

fn says(comparison: &Comparison, words: &str) {
    assert_noted(&comparison.conclusion(), words);
}

#[test]
fn on_pure_noise_no_method_beats_the_constant() {
    let columns = uniform(&mut random(1), 80, 4);
    let named: Vec<_> = ["a", "b", "c", "y"].into_iter().zip(columns.values().chunks(80)).collect();
    let comparison = Study::new().table(samples(&named)).run().unwrap();
    let ranking = comparison.ranking();
    assert_eq!((ranking.standings.len(), comparison.tables()[0].failures.len()), (17, 0));
    assert!(ranking.pairs.iter().all(|pair| ranking.standings[pair.worse].method != "constant" || !pair.differ()));
}

#[test]
fn equal_methods_are_told_apart_no_more_often_than_the_level() {
    let equals = [guess("a", 1.0, 1), guess("b", 1.0, 1), guess("c", 1.0, 1)];
    let claims = (0..200).filter(|&seed| {
        let comparison = study_of(&equals, 1, 40).seed(seed).run().unwrap();
        comparison.ranking().pairs.iter().any(|pair| pair.worse < 3 && pair.differ())
    });
    assert!(claims.count() <= 10);
}

#[test]
fn the_constants_score_is_that_of_its_training_mean() {
    // With one row held out of 0, 1, 2, 3, the mean of the others misses by 4/3 of its distance from 1.5.
    let comparison = study_of(&[guess("a", 0.0, 1)], 1, 4).folds(4, 3).run().unwrap();
    let mut scores = comparison.tables()[0].standing("constant").unwrap().scores.clone();
    scores.sort_by(f64::total_cmp);
    assert_close(&scores, &[2.0 / 3.0, 2.0 / 3.0, 2.0, 2.0], 1e-14);
}

#[test]
fn the_smallest_close_model_needs_its_whole_interval_within_the_margin() {
    let guesses = [guess("large", 1.0, 100), guess("small", 1.04, 10), guess("tiny", 2.0, 1)];
    says(&study_of(&guesses, 1, 20_000).run().unwrap(), "within 10% of the best score is small (10 units)");
    let on_the_margin = [guess("large", 1.0, 100), guess("small", 1.1, 10)];
    says(&study_of(&on_the_margin, 1, 1000).run().unwrap(), "too small to show");
}

#[test]
fn overlapping_methods_have_one_verdict_in_pairs_groups_and_text() {
    let names = ["a", "b", "c", "d", "e", "f", "g"].into_iter().zip(0..);
    let guesses: Vec<_> = names.map(|(name, step)| guess(name, 1.0 + 0.06 * f64::from(step), 1)).collect();
    for (tables, rows) in [(1, 1000), (14, 100)] {
        let comparison = study_of(&guesses, tables, rows).run().unwrap();
        let (ranking, text) = (comparison.ranking(), comparison.conclusion());
        let (groups, beaten) = (ranking.groups(), text.iter().find(|line| line.contains("is better")).unwrap());
        assert!(groups.len() > 2 && ranking.pairs.iter().any(|pair| !pair.differ()));
        for pair in &ranking.pairs {
            let joined = groups.iter().any(|group| group.contains(&pair.better) && group.contains(&pair.worse));
            assert_eq!(pair.differ(), !joined);
            let named = beaten.split([' ', ',', '.']).skip(1).any(|word| word == ranking.standings[pair.worse].method);
            assert!(pair.better > 0 || named == pair.differ());
        }
    }
}

#[test]
fn a_pairs_interval_is_the_corrected_t_interval_at_bonferronis_level() {
    // Each of three pairs has the level 0.05 / 3. Tables give t = 3.960786 for that and 4 degrees of freedom.
    let comparison = study_of(&[guess("a", 1.0, 1), guess("b", 1.02, 1)], 1, 200).folds(5, 1).run().unwrap();
    let ranking = comparison.ranking();
    let pair = ranking.pairs.iter().max_by(|a, b| a.p_value.total_cmp(&b.p_value)).unwrap();
    let [worse, better] = [pair.worse, pair.better].map(|place| &ranking.standings[place].scores);
    let differences: Vec<f64> = worse.iter().zip(better).map(|(worse, better)| worse - better).collect();
    let mean = differences.iter().sum::<f64>() / 5.0;
    let variance = differences.iter().map(|difference| (difference - mean).powi(2)).sum::<f64>() / 4.0;
    let half = 3.960786 * (variance * (1.0 / 5.0 + 1.0 / 4.0)).sqrt();
    assert_close(&[pair.interval.0, pair.interval.1], &[mean - half, mean + half], 1e-5 * half);
}

#[test]
fn all_intervals_of_a_ranking_hold_together() {
    // A guess's mean absolute error is its size times √(2/π). Each table is one draw of a study on the same errors.
    let guesses = [guess("a", 1.0, 1), guess("b", 1.1, 1), guess("c", 2.0, 1), guess("d", 3.0, 1), guess("e", 4.0, 1)];
    let error = |method: &str| guesses.iter().find(|one| one.name == method).map(|one| 0.797_885 * one.error);
    let holds = |ranking: &Ranking, unit: f64| {
        ranking.pairs.iter().all(|pair| {
            let [worse, better] = [pair.worse, pair.better].map(|place| error(&ranking.standings[place].method));
            worse.zip(better).is_none_or(|(a, b)| (pair.interval.0..=pair.interval.1).contains(&((a - b) / unit)))
        })
    };
    let study = study_of(&guesses, 1, 40).metrics(&[Metric::Mae]);
    assert!((0..200).filter(|&seed| holds(study.seed(seed).run().unwrap().ranking(), 1.0)).count() >= 190);
}

#[test]
fn a_control_is_in_every_pair_and_is_not_called_the_best() {
    let guesses = [guess("a", 1.0, 1), guess("b", 2.0, 1), guess("c", 4.0, 1)];
    let comparison = study_of(&guesses, 1, 500).control("b").run().unwrap();
    let places: Vec<_> = comparison.ranking().pairs.iter().map(|pair| (pair.better, pair.worse)).collect();
    assert_eq!(places, [(0, 1), (1, 2), (1, 3)]);
    says(&comparison, "b is worse, beyond chance, than a.");
    says(&comparison, "b is better, beyond chance, than c and constant.");
    assert_fails(study_of(&guesses, 1, 50).control("d").run(), "its methods are constant, a, b and c");
}

#[test]
fn an_open_pair_has_no_winner_and_says_what_would_settle_it() {
    let comparison = study_of(&[guess("a", 0.1, 1)], 6, 30).learner(guess("b", 0.1, 1)).control("a").run().unwrap();
    // Two tests need p < 0.025, which one method that wins everywhere first has at 7 tables.
    assert_eq!(comparison.ranking().pairs.iter().find(|pair| pair.worse == 2).unwrap().more_needed, Some(1));
    let equals = study_of(&[guess("a", 1.0, 1), guess("b", 1.0, 1)], 1, 100).run().unwrap();
    assert!(equals.conclusion()[0].starts_with("No method is shown to be best"));
    says(&equals, "No number of repeats would settle it");
}

#[test]
fn more_is_better_of_r2_and_every_metric_is_shown_with_its_spread() {
    // The fold is one row of 0, 1, 2, 3, whose variance is 5/4. The constant's squared errors are 4/9 and 4.
    let study = study_of(&[guess("Δ ± Ø", 0.0, 1)], 1, 4).folds(4, 1).metrics(&[Metric::R2, Metric::Mae]);
    let comparison = study.run().unwrap();
    assert_close(&mapped_scores(comparison.ranking()), &[1.0, 1.0 - 20.0 / 9.0 / 1.25], 1e-12);
    assert!(comparison.latex().contains(r"{$\Delta$ $\pm$ \O{}}"));
    assert!(comparison.latex().contains(r"{1.33 $\pm$ 0.77}") && comparison.html().unwrap().contains("± 0.77"));
}

fn mapped_scores(ranking: &Ranking) -> Vec<f64> {
    ranking.standings.iter().map(|standing| standing.score()).collect()
}

#[test]
fn the_baselines_that_give_probabilities_come_near_the_truth() {
    // For P = 1 / (1 + exp(−6x)) with x even on (−1, 1), the entropy is 0.271 and the AUC 0.955, by quadrature.
    let mut random = random(3);
    let x: Vec<f64> = (0..1500).map(|_| random.gen_range(-1.0..1.0)).collect();
    let y: Vec<f64> = x.iter().map(|x| f64::from(random.gen_bool(1.0 / (1.0 + (-6.0 * x).exp())))).collect();
    let table = Roles::new().target("y").classify(true).apply(&Table::of_numbers(&[("x", &x), ("y", &y)]).unwrap());
    let study = Study::new().table(table.unwrap()).methods(&["logistic", "boosted-trees", "gaussian-process"]);
    let folder = tempfile::tempdir().unwrap();
    for (metric, best, constant) in [(Metric::LogLoss, 0.271, 0.693), (Metric::Auc, 0.955, 0.5)] {
        let comparison = study.folds(2, 1).metrics(&[metric]).folder(folder.path()).run().unwrap();
        assert_close(&mapped_scores(comparison.ranking()), &[best, best, best, constant], 0.04);
    }
}

#[test]
fn repeated_rows_do_not_defeat_the_gaussian_process() {
    let study = Study::new().table(Builtin::Cancer.samples().unwrap()).methods(&["gaussian-process"]).folds(5, 1);
    assert!(study.run().unwrap().tables()[0].failures.is_empty());
}

#[test]
fn too_few_tables_are_called_so() {
    // One pair that wins on all n tables has p = 2¹⁻ⁿ, which is first under 0.05 at n = 6.
    says(&study_of(&[guess("a", 0.1, 1)], 5, 30).run().unwrap(), "too few tables");
    says(&study_of(&[guess("a", 0.1, 1)], 6, 30).run().unwrap(), "better, beyond chance, than constant");
}

#[test]
fn a_targets_unit_changes_no_result_over_tables() {
    let scores = |factor: f64| {
        let study = (0..3).fold(Study::new().methods(&["least-squares", "three-step"]).folds(3, 1), |study, table| {
            let data = waves(table, 60, 1, 1);
            let y = mapped(data.y().values(), |y| if table == 0 { factor * y } else { y });
            study.named_table(&table.to_string(), samples(&[("x", data.x().values()), ("y", &y)]))
        });
        study.run().unwrap().ranking().standings.iter().flat_map(|one| one.scores.clone()).collect::<Vec<_>>()
    };
    assert_close(&scores(1000.0), &scores(1.0), 1e-6);
}

#[test]
fn failures_are_recorded_and_count_as_the_worst_score() {
    let guesses = [guess("fails", 0.0, 1), guess("panics", 0.0, 1), guess("sound", 1.0, 5)];
    let comparison = study_of(&guesses, 1, 50).folds(5, 1).run().unwrap();
    let table = &comparison.tables()[0];
    let failure = table.failures.iter().find(|failure| failure.method == "fails").unwrap();
    let score = |method| table.standing(method).unwrap().scores[failure.fold - 1];
    assert_eq!((table.failures.len(), &*failure.cause, score("fails")), (6, "no zero", score("constant")));
    says(&comparison, "fails failed on 1 fold");
    says(&comparison, "it panicked: on purpose");
    let scores = comparison.table().unwrap().numbers("score").unwrap();
    assert_eq!((scores.len(), scores.iter().filter(|score| score.is_nan()).count()), (20, 6));
}

#[test]
fn saved_work_serves_only_the_same_data_folds_and_settings() {
    let (folder, first, added) = (tempfile::tempdir().unwrap(), guess("a", 1.0, 1), guess("b", 1.0, 1));
    let calls = |study: Study| {
        study.folder(folder.path()).run().unwrap();
        [&first, &added].map(|guess| guess.calls.swap(0, Ordering::Relaxed))
    };
    let both = [first.clone(), added.clone()];
    assert_eq!(calls(study_of(&both[..1], 1, 50)), [10, 0]);
    assert_eq!(calls(study_of(&both, 1, 50)), [0, 10]);
    assert_eq!(calls(study_of(&[Guess { error: 2.0, ..first.clone() }, added.clone()], 1, 50)), [10, 0]);
    assert_eq!(calls(study_of(&both, 1, 51)), [10, 10]);
    assert_eq!(calls(study_of(&both, 1, 50).seed(1)), [10, 10]);
    for entry in folder.path().join("work").read_dir().unwrap() {
        std::fs::write(entry.unwrap().path(), "{\"sco").unwrap();
    }
    assert_eq!(calls(study_of(&both, 1, 50)), [10, 10]);
}

#[test]
fn a_method_that_does_not_suit_is_absent_with_its_reason() {
    let study = Study::new().table(Builtin::Glass.samples().unwrap()).methods(&["pareto", "least-squares"]);
    says(&study.run().unwrap(), "Not ranked: pareto. The reason: the method fits one numeric target");
}

#[test]
fn names_stay_text_in_every_file() {
    const NAME: &str = "=<script>&_%$#{\\~^ 中";
    let folder = tempfile::tempdir().unwrap();
    let study = study_of(&[guess(NAME, 1.0, 1)], 1, 30).named_table(NAME, diagonal(40)).title(NAME);
    study.run().unwrap().save(folder.path()).unwrap();
    let text = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(["report.html", "figures/size.svg"].iter().all(|name| !text(name).contains("<script>")));
    assert!(text("scores.csv").contains(&format!("\n'{NAME},'{NAME},1,1,rmse,")));
    let escaped = r"=$<$script$>$\&\_\%\$\#\{\textbackslash{}\textasciitilde{}\textasciicircum{} [U+4E2D]";
    assert!(text("table.tex").contains(escaped));
}

#[test]
fn no_fold_is_scored_by_a_metric_that_means_nothing_on_it() {
    let study = |ill: usize| {
        let line = |row: usize| format!("p{},{row},{}", row / 5, if row / 5 < ill { "ill" } else { "well" });
        let samples = read(csv("patient,x,y", 60, line), &target_y().group("patient")).unwrap();
        Study::new().methods(&[]).learner(Baseline::Logistic).metrics(&[Metric::Auc]).table(samples).run()
    };
    // A threshold on x parts the classes.
    let comparison = study(3).unwrap();
    assert_eq!(comparison.ranking().standings[0].score(), 1.0);
    assert!(comparison.html().unwrap().contains("It has 3 folds"));
    assert_fails(study(1), "one holds a single class");
}
