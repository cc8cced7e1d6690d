use std::path::Path;
use std::process::{Command, Output};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rbfront::prelude::*;

pub fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Entries drawn evenly from −1 to 1.
pub fn uniform(random: &mut impl Rng, rows: usize, columns: usize) -> Matrix {
    let column = |_| (0..rows).map(|_| random.gen_range(-1.0..1.0)).collect();
    Matrix::from_columns(&(0..columns).map(column).collect::<Vec<_>>()).unwrap()
}

/// A smooth function of the inputs for each output, with a little noise.
pub fn waves(seed: u64, rows: usize, inputs: usize, outputs: usize) -> Examples {
    let mut random = random(seed);
    let x = uniform(&mut random, rows, inputs);
    let mut target = |row: &Vec<f64>, output: usize| {
        (2.0 * row.iter().sum::<f64>() + output as f64).sin() + random.gen_range(-0.1..0.1)
    };
    let y: Vec<Vec<f64>> =
        x.to_rows().iter().map(|row| (0..outputs).map(|output| target(row, output)).collect()).collect();
    Examples::new(x, Matrix::from_rows(&y).unwrap()).unwrap()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
pub fn assert_close(got: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(got.len(), expected.len());
    for (index, (got, expected)) in got.iter().zip(expected).enumerate() {
        assert!((got - expected).abs() <= tolerance, "at {index}: {got} is not {expected}");
    }
}

#[track_caller]
pub fn assert_fails<T>(result: rbfront::Result<T>, words: &str) {
    let Err(error) = result else { panic!("no error, where one with {words:?} was due") };
    assert!(error.to_string().contains(words), "{error:?} lacks {words:?}");
}

/// The command line, run in `folder`.
pub fn rbfront(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rbfront"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
pub fn refuse(command: &mut Command, code: i32, words: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && message.contains(words), "{}: {message}", output.status);
}

/// A folder with one file in it.
pub fn folder_with(name: &str, content: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    folder
}

/// Reads text as a file would be read.
pub fn read(content: impl AsRef<[u8]>, roles: &Roles) -> rbfront::Result<Samples> {
    roles.read(folder_with("table.csv", content).path().join("table.csv"))
}

pub fn target_y() -> Roles {
    Roles::new().target("y")
}

/// CSV under `header`, with one line for each of `rows` numbers.
pub fn csv(header: &str, rows: usize, line: impl FnMut(usize) -> String) -> String {
    [header.to_owned()].into_iter().chain((0..rows).map(line)).map(|line| line + "\n").collect()
}

/// Samples whose target is `y`.
pub fn samples(columns: &[(&str, &[f64])]) -> Samples {
    Samples::from_table(&Table::of_numbers(columns).unwrap(), "y").unwrap()
}

pub fn predicted(model: &Model, columns: &[(&str, &[f64])]) -> Vec<f64> {
    model.predict(&Table::of_numbers(columns).unwrap()).unwrap().numbers("y_predicted").unwrap()
}

pub fn mapped(values: &[f64], change: impl Fn(f64) -> f64) -> Vec<f64> {
    values.iter().map(|&value| change(value)).collect()
}

#[track_caller]
pub fn assert_noted(notes: &[String], words: &str) {
    assert!(notes.iter().any(|note| note.contains(words)), "{notes:?} lacks {words:?}");
}

/// The command line under a shell's limits.
#[cfg(target_os = "linux")]
pub fn limited(folder: &Path, limits: &str, arguments: &str) -> std::process::Command {
    let mut command = std::process::Command::new("bash");
    command.current_dir(folder).env("RAYON_NUM_THREADS", "2").arg("-c");
    command.arg(format!("ulimit {limits} && exec \"$0\" {arguments}")).arg(env!("CARGO_BIN_EXE_rbfront"));
    command
}

pub fn fit(columns: &[(&str, &[f64])]) -> Fitted {
    AutoFit::new().fit(&samples(columns)).unwrap()
}

pub fn has_outliers(fitted: &Fitted) -> bool {
    fitted.without_outliers().is_some()
}

pub fn best(columns: &[(&str, &[f64])]) -> Model {
    fit(columns).best().unwrap()
}

pub fn grid(last: f64, count: usize) -> Vec<f64> {
    linear_grid(0.0, last, count).unwrap()
}

pub fn noisy(values: Vec<f64>, size: f64, seed: u64) -> Vec<f64> {
    let mut random = random(seed);
    values.into_iter().map(|value| value + size * random.sample::<f64, _>(rand_distr::StandardNormal)).collect()
}

pub fn flags(table: &Table) -> Vec<bool> {
    let Some((_, Values::Flags(flags))) = table.columns().pop() else {
        panic!("`extrapolated` is not the last column")
    };
    flags
}

/// Values drawn evenly from `low` to `high`.
pub fn drawn(seed: u64, rows: usize, low: f64, high: f64) -> Vec<f64> {
    let mut random = random(seed);
    (0..rows).map(|_| random.gen_range(low..high)).collect()
}

pub fn paired(a: &[f64], b: &[f64], formula: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    a.iter().zip(b).map(|(&a, &b)| formula(a, b)).collect()
}

#[track_caller]
pub fn assert_rmse_below(got: &[f64], expected: &[f64], limit: f64) {
    let rmse =
        (paired(got, expected, |got, expected| (got - expected).powi(2)).iter().sum::<f64>() / got.len() as f64).sqrt();
    assert!(rmse < limit, "the RMSE is {rmse}, not under {limit}");
}

pub fn median_relative_error(got: &[f64], expected: &[f64]) -> f64 {
    rbfront::numeric::stats::median(&paired(got, expected, |got, expected| (got / expected - 1.0).abs()))
}

/// The lower and upper ends of the 90% intervals, and the `extrapolated` flags.
pub fn intervals(model: &Model, columns: &[(&str, &[f64])]) -> (Vec<f64>, Vec<f64>, Vec<bool>) {
    let answers = model.predict_with(&Table::of_numbers(columns).unwrap(), Extras::new().interval(0.9)).unwrap();
    (answers.numbers("y_lower").unwrap(), answers.numbers("y_upper").unwrap(), flags(&answers))
}
