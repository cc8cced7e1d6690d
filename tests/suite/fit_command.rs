use std::path::Path;

use rbfront::prelude::*;

use crate::common::*;

fn runs() -> String {
    csv("x,kind,y", 60, |row| {
        format!("{},{},{}", row as f64 / 10.0, ["a", "b"][row % 2], (row as f64 / 10.0).sin() + (row % 2) as f64)
    })
}

fn file(folder: &Path, name: &str) -> String {
    std::fs::read_to_string(folder.join(name)).unwrap()
}

#[test]
fn fit_then_predict_keeps_rows_and_columns_and_matches_by_name() {
    let folder = folder_with("runs.csv", runs());
    let here = folder.path();
    let said = succeed(&mut rbfront(here, "fit runs.csv --target Y"));
    assert!(
        said.contains("runs-y.json") && said.contains("straight line") && file(here, "runs-y.html").contains("<svg")
    );
    std::fs::write(here.join("new.csv"), "note;KIND;x\n=1+1;B;1,5\n\"a;b\";c;2\n-3;a;50\n").unwrap();
    let output = succeed(&mut rbfront(here, "predict runs-y.json new.csv --interval 0.9 --gradient"));
    let lines: Vec<&str> = output.lines().collect();
    assert_eq!(lines[0], "note,KIND,x,y_predicted,y_lower,y_upper,dy/dx,extrapolated");
    assert!(
        lines[1].starts_with("'=1+1,B,1.5,")
            && lines[2].starts_with("\"a;b\",c,2,")
            && lines[3].starts_with("-3,a,50,")
    );
    assert_eq!(lines[1..].iter().map(|line| line.ends_with(",true")).collect::<Vec<_>>(), [false, true, true]);
    let numbers: Vec<f64> = lines[1].split(',').skip(3).filter_map(|cell| cell.parse().ok()).collect();
    assert_close(&[numbers[0], numbers[3]], &[1.5f64.sin() + 1.0, 1.5f64.cos()], 0.01);
    assert_eq!(Model::load(here.join("runs-y.json")).unwrap().predict_row(&[1.5, 1.0]).unwrap(), numbers[..1]);

    std::fs::write(here.join("short.csv"), "x\n1\n").unwrap();
    refuse(&mut rbfront(here, "predict runs-y.json short.csv"), 1, "needs the column \"kind\"");
    refuse(&mut rbfront(here, "predict runs-y.json new.csv --interval 90"), 1, "such as 0.9");
}

#[test]
fn the_model_does_not_depend_on_the_threads() {
    let folder = folder_with("a.csv", include_str!("../../data/concrete.csv"));
    for threads in ["1", "3"] {
        succeed(
            rbfront(folder.path(), &format!("fit a.csv --target strength --units 8 --out {threads}.json"))
                .env("RAYON_NUM_THREADS", threads),
        );
    }
    assert!(
        file(folder.path(), "1.json") == file(folder.path(), "3.json")
            && file(folder.path(), "1.html") == file(folder.path(), "3.html")
    );
}

#[test]
fn nothing_is_overwritten_unasked_or_left_half_written() {
    let folder = folder_with("runs.csv", runs());
    let here = folder.path();
    succeed(&mut rbfront(here, "fit runs.csv --target y --units 1"));
    let first = file(here, "runs-y.json");
    assert!(succeed(&mut rbfront(here, "fit runs.csv --target y")).contains("runs-y-2.json"));
    refuse(&mut rbfront(here, "fit runs.csv --target y --out ./runs.csv"), 1, "is an input");
    refuse(&mut rbfront(here, "predict runs-y.json runs.csv --out runs-y.json"), 1, "is an input");
    std::fs::write(
        here.join("late.csv"),
        csv("x,kind", 200_000, |row| if row == 199_999 { "oops,a".into() } else { "1,a".into() }),
    )
    .unwrap();
    std::fs::write(here.join("out.csv"), "earlier").unwrap();
    refuse(&mut rbfront(here, "predict runs-y.json late.csv --out out.csv"), 1, "row 200000");
    assert_eq!(
        (file(here, "runs-y.json"), file(here, "runs.csv"), file(here, "out.csv")),
        (first, runs(), "earlier".into())
    );
    assert_eq!(std::fs::read_dir(here).unwrap().count(), 7);
}

#[test]
fn a_dt_file_needs_no_target_and_its_test_rows_are_only_scored() {
    let header =
        "bool_in=0\nreal_in=1\nbool_out=2\nreal_out=0\ntraining_examples=20\nvalidation_examples=10\ntest_examples=10";
    // The test rows contradict all others, so a fit that had seen them would get some right.
    let text = csv(header, 40, |row| {
        format!("{} {}", (row % 2) as f64 + row as f64 / 1e3, ["1 0", "0 1"][(row + row / 30) % 2])
    });
    let said = succeed(&mut rbfront(folder_with("a.dt", text).path(), "fit a.dt"));
    assert!(said.contains("from 30 rows") && said.contains("10 test rows: 100.0% in the wrong class"), "{said}");
}

#[test]
fn names_stay_text_on_the_page() {
    let text = runs().replace("x,kind,y", "<b>x,<script>k,y").replace(",a,", ",<img src=1>,");
    let page = AutoFit::new().fit(&read(text, &target_y()).unwrap()).unwrap().html().unwrap();
    assert!(page.contains("&lt;script&gt;k") && !["<script", "<img", "<b>x"].iter().any(|tag| page.contains(tag)));
}

const VERSION_1: &str = include_str!("../models/version-1.json");

/// The file was written by hand, and these values were worked out from `docs/formats.md`.
#[test]
fn a_model_of_format_version_1_still_opens() {
    let model = Model::from_json(VERSION_1).unwrap();
    // At x = 4, kind = b and day 10 the features are (ln 0.5 + 1) / 2, 0, 0.5 and 0.
    let feature = (0.5f64.ln() + 1.0) / 2.0;
    let units = [
        2.0 * (-(feature * feature + 0.25) / 8.0).exp(),
        -(-0.5 * (3.0 * (feature - 1.0)).powi(2)).exp(),
        0.5 * (-0.5 * (feature + 0.5).powi(2)).exp(),
    ];
    let expected = 100.0 + 10.0 * (units.iter().sum::<f64>() + 0.25 + feature - 0.5);
    let table = Table::read(folder_with("a.csv", "x,kind,day\n4,B,11/01/1970\n").path().join("a.csv")).unwrap();
    let answers = model.predict_with(&table, Extras::new().interval(0.5)).unwrap();
    assert_close(
        &[answers.numbers("y_predicted").unwrap()[0], answers.numbers("y_upper").unwrap()[0]],
        &[expected, expected + 2.0],
        1e-12,
    );
}

#[test]
fn a_damaged_or_later_model_is_an_error_that_names_the_file() {
    let load = |text: &str| Model::load(folder_with("mine.json", text).path().join("mine.json"));
    assert_fails(
        load(&VERSION_1.replace("\"format_version\": 1", "\"format_version\": 99")),
        "mine.json: it has format version 99",
    );
    assert_fails(load(&VERSION_1[..500]), "mine.json: it is not a whole rbfront model");
    for (sound, damaged) in [
        ("\"width\": 2", "\"width\": 0"),
        ("\"weights\": [2]", "\"weights\": []"),
        ("[1, 2, 3]", "[]"),
        ("\"scale\": 2", "\"scale\": 0"),
        ("\"linear\"", "\"lin\""),
        ("\"log_offset\": 0.1,", ""),
    ] {
        assert!(VERSION_1.contains(sound));
        assert_fails(load(&VERSION_1.replace(sound, damaged)), "mine.json");
    }
}

/// The peak is read from `/proc`.
#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat_for_many_rows_and_units() {
    use std::io::{BufRead, BufReader};

    let mut model: serde_json::Value = serde_json::from_str(VERSION_1).unwrap();
    model["units"] = vec![model["units"][0].clone(); 6000].into();
    let folder = folder_with("big.json", model.to_string());
    std::fs::write(folder.path().join("rows.csv"), csv("x,kind,day", 400_000, |row| format!("{},a,", row % 10)))
        .unwrap();
    let mut child =
        rbfront(folder.path(), "predict big.json rows.csv").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.by_ref().take(390_000).count(), 390_000);
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak_kilobytes: usize =
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(peak_kilobytes < 300_000, "{peak_kilobytes} kB, where all unit values at once would take 19 GB");
    drop(lines);
    assert!(child.wait().unwrap().success(), "a closed pipe must end quietly");
}
