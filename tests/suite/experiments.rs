//! `design` and `suggest`.

use rbfront::prelude::*;

use crate::common::*;

fn square() -> Space {
    Space::new().range("a", -1.0, 2.0).range("b", 0.0, 3.0)
}

fn made(plan: &Table, name: &str, formula: impl Fn(f64, f64) -> f64) -> Table {
    plan.with_numbers(name, &paired(&plan.numbers("a").unwrap(), &plan.numbers("b").unwrap(), formula)).unwrap()
}

/// The runs after some rounds, and the suggestion that follows them.
fn closed_loop(space: &Space, suggest: Suggest, rounds: usize, make: impl Fn(&Table) -> Table) -> (Table, Suggestion) {
    let (suggest, mut runs) = (suggest.space(space), make(&space.design(8, 0).unwrap()));
    for _ in 0..rounds {
        runs = runs.with_rows(&make(&suggest.after(&runs).unwrap().runs().unwrap())).unwrap();
    }
    let last = suggest.after(&runs).unwrap();
    (runs, last)
}

fn cells(table: Option<Table>, names: &[&str]) -> Vec<f64> {
    names.iter().map(|name| table.as_ref().unwrap().numbers(name).unwrap()[0]).collect()
}

fn closest(table: &Table) -> f64 {
    let rows = Matrix::from_columns(&["a", "b"].map(|name| table.numbers(name).unwrap())).unwrap().to_rows();
    let distances =
        rows.iter().enumerate().flat_map(|(place, a)| rows[..place].iter().map(|b| (a[0] - b[0]).hypot(a[1] - b[1])));
    distances.fold(f64::INFINITY, f64::min)
}

#[test]
fn a_design_has_one_run_in_each_part_and_balanced_levels() {
    let space = Space::new()
        .range("x", 0.0, 12.0)
        .log_range("rate", 1e-12, 1.0)
        .whole_range("n", 2, 5)
        .levels("gas", &["air", "007", "=1"]);
    let design = space.design(12, 3).unwrap();
    let sorted = |name: &str, change: fn(f64) -> f64| {
        let mut values = mapped(&design.numbers(name).unwrap(), change);
        values.sort_by(f64::total_cmp);
        values
    };
    let middles = linear_grid(0.5, 11.5, 12).unwrap();
    assert_close(&sorted("x", |x| x), &middles, 1e-9);
    assert_close(&sorted("rate", |rate| -rate.log10()), &middles, 1e-4);
    assert_eq!(sorted("n", |n| n), [2.0, 2.0, 2.0, 3.0, 3.0, 3.0, 4.0, 4.0, 4.0, 5.0, 5.0, 5.0]);
    assert_eq!([",air", ",007", ",'=1"].map(|level| design.to_csv().matches(level).count()), [4; 3]);
    assert_eq!(design.to_csv(), space.design(12, 3).unwrap().to_csv());
    assert_ne!(design.to_csv(), space.design(12, 4).unwrap().to_csv());
}

#[test]
fn small_designs_reach_the_proven_greatest_spacing() {
    // The optimal squared distances on the grid, from an exhaustive search over all permutations.
    for (runs, square_distance) in [(4, 5.0), (7, 8.0), (9, 10.0)] {
        let spacing = closest(&square().design(runs, 1).unwrap()) * runs as f64 / 3.0;
        assert_close(&[spacing * spacing], &[square_distance], 1e-3);
    }
}

#[test]
fn it_finds_an_optimum_over_many_decades_in_either_direction() {
    let bowl = |a: f64, b: f64| (2.0 * (a - 0.5).powi(2) + 2.0 * (b - a - 1.2).powi(2)).exp();
    for (suggest, sign) in [(Suggest::new("y").minimise(), 1.0), (Suggest::new("y").maximise(), -1.0)] {
        let (_, last) = closed_loop(&square(), suggest, 24, |plan| made(plan, "y", |a, b| sign * bowl(a, b)));
        assert_close(&cells(last.best_so_far(), &["a", "b", "y"]), &[0.5, 1.7, sign], 0.05);
        assert_close(&cells(last.best_predicted(), &["a", "b"]), &[0.5, 1.7], 0.1);
        assert!(cells(last.table().ok(), &["y_lower", "y_predicted", "y_upper"]).is_sorted());
    }
}

#[test]
fn with_noise_and_repeats_the_best_predicted_is_not_the_luckiest_run() {
    let plan = square().design(20, 0).unwrap();
    let plan = plan.with_rows(&plan).unwrap().with_rows(&plan).unwrap();
    let y = made(&plan, "y", |a, b| (a - 0.5).powi(2) + (b - 1.0).powi(2)).numbers("y").unwrap();
    let next = Suggest::new("y").minimise().after(&plan.with_numbers("y", &noisy(y, 0.3, 1)).unwrap()).unwrap();
    let best = cells(next.best_predicted(), &["a", "b", "y_predicted", "y_lower", "y_upper"]);
    assert_close(&best[..3], &[0.5, 1.0, 0.0], 0.2);
    assert!((0.8..1.6).contains(&(best[4] - best[3])), "noise alone gives a width of 0.99, not {}", best[4] - best[3]);
}

#[test]
fn it_keeps_a_bound_on_another_output() {
    let make = |plan: &Table| made(&made(plan, "y", |a, b| a + b), "radius", |a, b| (a - 1.0).hypot(b - 2.0));
    let (_, last) = closed_loop(&square(), Suggest::new("y").minimise().at_most("radius", 1.0), 16, make);
    let best = cells(last.best_so_far(), &["y", "radius"]);
    assert!(best[1] <= 1.0 && best[0] < 3.0 - 2f64.sqrt() + 0.02, "{best:?}");
    assert_eq!(last.runs().unwrap().names(), ["a", "b"]);
}

#[test]
fn an_optimum_among_failures_does_not_draw_most_runs_there() {
    let formula = |a: f64, b: f64| if a > 0.6 { f64::NAN } else { (a - 0.7).powi(2) + (3.0 * (b - 0.4)).sin().powi(2) };
    let space = Space::new().range("a", 0.0, 1.0).range("b", 0.0, 1.0);
    let (runs, last) = closed_loop(&space, Suggest::new("y").minimise(), 12, |plan| made(plan, "y", formula));
    let failures = runs.numbers("y").unwrap()[8..].iter().filter(|y| y.is_nan()).count();
    // The least that can be had is 0.01, at the edge.
    assert!(failures < 6 && cells(last.best_so_far(), &["y"])[0] < 0.02, "{failures}: {last}");
}

#[test]
fn it_learns_where_runs_fail_and_repeats_none() {
    let formula = |a: f64, b: f64| if a + b > 3.2 { f64::NAN } else { (a - 0.6).powi(2) + (b - 2.0).powi(2) };
    let (runs, last) = closed_loop(&square(), Suggest::new("y").minimise(), 16, |plan| made(plan, "y", formula));
    let failures = runs.numbers("y").unwrap()[8..].iter().filter(|y| y.is_nan()).count();
    assert!(
        failures <= 4 && closest(&runs) > 0.0 && cells(last.best_so_far(), &["y"])[0] < 0.005,
        "{failures}: {last}"
    );
    assert_noted(&last.summary(), "failed");
}

#[test]
fn levels_and_whole_numbers_are_searched_and_never_left() {
    let space =
        Space::new().whole_range("a", 1, 30).log_range("b", 0.01, 100.0).levels("gas", &["air", "argon", "neon"]);
    let make = |plan: &Table| {
        let Values::Text(gases) = &plan.columns()[2].1 else { panic!("levels are text") };
        let smooth =
            made(plan, "y", |a, b| ((a - 21.0) / 10.0).powi(2) + (b.log10() - 1.0).powi(2)).numbers("y").unwrap();
        let y: Vec<f64> = smooth.iter().zip(gases).map(|(y, gas)| y + f64::from(gas != "argon")).collect();
        plan.with_numbers("y", &y).unwrap()
    };
    let (runs, last) = closed_loop(&space, Suggest::new("y").minimise(), 20, make);
    assert!(runs.numbers("a").unwrap().iter().all(|a| a.fract() == 0.0 && (1.0..=30.0).contains(a)));
    assert!(runs.numbers("b").unwrap().iter().all(|b| (0.01..=100.0).contains(b)));
    assert!(cells(last.best_so_far(), &["y"])[0] < 0.005, "{last}");
}

#[test]
fn a_batch_is_spread_out_and_stays_in_narrowed_ranges() {
    let runs = made(&square().design(20, 0).unwrap(), "y", |a, b| a * a + b);
    let narrow = Space::new().range("a", 1.0, 1.5).range("b", 1.0, 1.5);
    for suggest in [Suggest::new("y"), Suggest::new("y").minimise()] {
        let batch = suggest.space(&narrow).runs(6).after(&runs).unwrap().runs().unwrap();
        assert!(batch.rows() == 6 && closest(&batch) > 0.02, "{batch}");
        assert!(["a", "b"].iter().all(|name| batch.numbers(name).unwrap().iter().all(|x| (1.0..=1.5).contains(x))));
    }
}

#[test]
fn without_a_goal_it_goes_where_no_run_has_been() {
    let x: Vec<f64> = [linear_grid(0.0, 3.0, 8).unwrap(), linear_grid(7.0, 10.0, 8).unwrap()].concat();
    let runs = Table::of_numbers(&[("x", &x), ("y", &mapped(&x, |x| (1.3 * x).sin()))]).unwrap();
    let next = Suggest::new("y").after(&runs).unwrap();
    assert!((4.0..6.0).contains(&cells(next.runs().ok(), &["x"])[0]) && next.best_so_far().is_none());
}

#[test]
fn a_flat_target_and_a_spent_grid_still_give_runs() {
    let space = Space::new().whole_range("a", 0, 1).whole_range("b", 0, 1);
    let runs = Table::of_numbers(&[("a", &[0.0, 0.0, 1.0]), ("b", &[0.0, 1.0, 0.0]), ("y", &[5.0; 3])]).unwrap();
    let batch = Suggest::new("y").maximise().space(&space).runs(5).after(&runs).unwrap().table().unwrap();
    assert_close(&cells(Some(batch), &["a", "b", "y_predicted"]), &[1.0, 1.0, 5.0], 1e-6);
}

#[test]
fn the_commands_close_the_loop_and_take_back_their_own_columns() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    let plan = succeed(&mut rbfront(here, "design --runs 6 --range x=-2:2 --levels <b>=on,off"));
    let result =
        |line: &str| format!("{line},{},\n", (line.split(',').next().unwrap().parse::<f64>().unwrap() - 0.5).powi(2));
    std::fs::write(
        here.join("runs.csv"),
        format!("x,<b>,y,y_predicted\n{}", plan.lines().skip(1).map(result).collect::<String>()),
    )
    .unwrap();
    let next = succeed(&mut rbfront(here, "suggest runs.csv --target y --minimise --runs 2 --page p.html"));
    assert!(next.starts_with("x,<b>,y_predicted,y_lower,y_upper\n") && next.lines().count() == 3, "{next}");
    let page = std::fs::read_to_string(here.join("p.html")).unwrap();
    assert!(page.matches("<svg").count() == 3 && page.contains("Best predicted") && !page.contains("<b>"));

    std::fs::write(here.join("few.csv"), "x,y\n1,2\n2,\n3,1\n").unwrap();
    std::fs::write(here.join("gap.csv"), "x,z,y\n1,5,2\n,3,4\n3,9,1\n7,2,2\n").unwrap();
    for (arguments, code, words) in [
        ("suggest gap.csv --target y", 1, "has no value of \"x\""),
        ("design --runs 5 --range x=3:1", 1, "low end must be under"),
        ("design --runs 5 --range x=0:1:log", 1, "above zero"),
        ("design --runs 5 --range x=0:inf", 1, "finite"),
        ("design --runs 5 --range x=0.5:3:whole", 1, "must be whole"),
        ("design --runs 5 --range x=0-1", 1, "write it as"),
        ("design --runs 5 --range 0:1", 2, "mass=30:60"),
        ("design --runs 5 --range x=0:1 --levels x=a,b", 1, "given twice"),
        ("design --runs 5 --levels x=a,,b", 1, "empty level"),
        ("design --runs 5", 1, "at least one range"),
        ("design --runs 10001 --range x=0:1", 1, "at most 10000"),
        ("suggest runs.csv --target z", 1, "no column \"z\""),
        ("suggest runs.csv --target y --range z=0:1", 1, "no input \"z\""),
        ("suggest runs.csv --target y --range <b>=0:1", 1, "needs levels"),
        ("suggest runs.csv --target <b>", 1, "must hold numbers"),
        ("suggest runs.csv --target y --minimise --maximise", 2, "cannot be used"),
        ("suggest runs.csv --target y --out runs.csv", 1, "runs.csv"),
        ("suggest few.csv --target y", 1, "only 2 runs"),
    ] {
        refuse(&mut rbfront(here, arguments), code, words);
    }
}

#[test]
fn one_penalty_does_not_hide_the_best_setting() {
    let bowl = |a: f64, b: f64| {
        if a > 1.7 && b > 1.5 || a < -0.9 { 9999.0 } else { 1.0 + (a - 0.5).powi(2) + (b - 1.0).powi(2) }
    };
    let runs = made(&square().design(30, 0).unwrap(), "y", bowl);
    let suggestion = Suggest::new("y").minimise().space(&square()).after(&runs).unwrap();
    let best = cells(suggestion.best_predicted(), &["a", "b", "y_predicted"]);
    assert!(runs.numbers("y").unwrap().contains(&9999.0) && bowl(best[0], best[1]) < 1.2 && best[2] < 1.3, "{best:?}");
}

#[test]
fn equal_results_send_the_runs_elsewhere() {
    for centre in [(1.4f64, 0.5f64), (-0.3, 2.4), (0.3, 0.6)] {
        let bump = |a: f64, b: f64| (1.0 - 4.0 * ((a - centre.0).powi(2) + (b - centre.1).powi(2))).max(0.0);
        let (runs, _) = closed_loop(&square(), Suggest::new("y").maximise(), 22, |plan| made(plan, "y", bump));
        assert!(runs.numbers("y").unwrap().iter().any(|&y| y > 0.8), "at {centre:?}");
    }
}
