//! Our side of the benchmark. `benches/run` starts it with a job and a folder of data.
//!
//! For each line on standard input it runs the job once, writes the answer into the folder and prints the
//! seconds that the job took.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use rbfront::prelude::*;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Reads 64-bit floats: the number of rows, then the entries column by column.
fn read(folder: &Path, name: &str) -> Outcome<Matrix> {
    let bytes = std::fs::read(folder.join(name))?;
    let values: Vec<f64> = bytes.as_chunks().0.iter().map(|&chunk| f64::from_ne_bytes(chunk)).collect();
    Ok(Matrix::from_columns(&values[1..].chunks(values[0] as usize).map(<[f64]>::to_vec).collect::<Vec<_>>())?)
}

fn read_all<const N: usize>(folder: &Path, names: [&str; N]) -> Outcome<[Matrix; N]> {
    let matrices = names.iter().map(|name| read(folder, name)).collect::<Outcome<Vec<_>>>()?;
    Ok(std::array::from_fn(|index| matrices[index].clone()))
}

fn serve<T>(folder: &Path, job: impl Fn() -> rbfront::Result<T>, answer: impl Fn(T) -> Vec<f64>) -> Outcome<()> {
    for _ in std::io::stdin().lines() {
        let start = Instant::now();
        let result = job()?;
        let seconds = start.elapsed().as_secs_f64();
        std::fs::write(
            folder.join("answer"),
            answer(result).into_iter().flat_map(f64::to_ne_bytes).collect::<Vec<_>>(),
        )?;
        println!("{seconds}");
    }
    Ok(())
}

/// The call that `ParetoSearch` makes for each width. The answer has one row per knot: the width's number, then the weights.
fn front(folder: &Path, intercept: bool) -> Outcome<()> {
    let [x, y, centres, widths] = read_all(folder, ["x", "y", "centres", "widths"])?;
    let solver = L1Solver::new().intercept(intercept).least_multiplier(1e-4);
    let path = |&width: &f64| solver.path_of_units(&Gaussian::at_rows(&centres, width), &x, y.values());
    let knots = |paths: Vec<L1Path>| {
        let rows = paths.iter().zip(0..).flat_map(|(path, index)| path.knots().iter().map(move |knot| (index, knot)));
        rows.flat_map(|(index, knot)| [&[f64::from(index)], &knot.weights[..]].concat()).collect()
    };
    serve(folder, || widths.values().par_iter().with_max_len(1).map(path).collect(), knots)
}

fn tune(folder: &Path) -> Outcome<()> {
    let [x, y, widths, ridges] = read_all(folder, ["x", "y", "widths", "ridges"])?;
    let gammas = ridges.values().iter().map(|ridge| ridge / x.rows() as f64).collect();
    let search = RegularizationSearch::new().widths(widths.values().to_vec()).gammas(gammas);
    let examples = Examples::new(x, y)?;
    serve(folder, || search.train(&examples), |tuning| tuning.trials.iter().filter_map(|trial| trial.error).collect())
}

fn gradient(folder: &Path) -> Outcome<()> {
    let [x, y, centres, norms, weights] = read_all(folder, ["x", "y", "centres", "norms", "weights"])?;
    let unit = |(centre, factors)| Gaussian { centre, width: 1.0, norm: Norm::Diagonal(factors) };
    let network =
        Network::new(x.columns(), centres.to_rows().into_iter().zip(norms.to_rows()).map(unit).collect(), weights)?;
    let examples = Examples::new(x, y)?;
    let flat = |all: Vec<rbfront::network::ErrorGradient>| {
        let units = all[0].units.iter().flat_map(|unit| unit.centre.iter().chain(unit.norm.entries()));
        [&all[0].sse].into_iter().chain(all[0].weights.values()).chain(units).copied().collect()
    };
    serve(folder, || (0..50).map(|_| network.error_gradient(&examples)).collect(), flat)
}

fn predict(folder: &Path) -> Outcome<()> {
    let [x, centres, widths, weights] = read_all(folder, ["x", "centres", "widths", "weights"])?;
    let units =
        centres.to_rows().into_iter().zip(widths.values()).map(|(centre, &width)| Gaussian::spherical(centre, width));
    let network = Network::new(x.columns(), units.collect(), weights)?;
    serve(folder, || network.predict(&x), |outputs| outputs.values().to_vec())
}

fn one_row(folder: &Path) -> Outcome<()> {
    let [x, y] = read_all(folder, ["x", "y"])?;
    let rows = x.to_rows();
    let model = ThreeStep::new(100).fit(&Samples::from_examples(&Examples::new(x, y)?)?)?.best()?;
    serve(folder, || rows.iter().map(|row| model.predict_row(row)).collect(), |outputs: Vec<_>| outputs.concat())
}

fn model_fit(folder: &Path) -> Outcome<()> {
    let [x, y] = read_all(folder, ["x", "y"])?;
    let fit = || AutoFit::new().fit(&Samples::from_matrix(&x, y.values())?)?.best();
    serve(folder, fit, |model| vec![model.bytes() as f64])
}

fn model_predict(folder: &Path) -> Outcome<()> {
    let [x, y, new] = read_all(folder, ["x", "y", "new"])?;
    let model = AutoFit::new().fit(&Samples::from_matrix(&x, y.values())?)?.best()?;
    let rows = Examples::new(new.clone(), Matrix::from_column(new.column(0)))?.table()?;
    serve(folder, || model.predict(&rows)?.numbers("y_predicted"), |predictions| predictions)
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, job, folder] = &arguments[..] else { return Err("run the benchmark with benches/run".into()) };
    let folder = Path::new(folder);
    match job.as_str() {
        "sinc-front" => front(folder, false),
        "table-front" => front(folder, true),
        "tune" => tune(folder),
        "gradient" => gradient(folder),
        "predict" => predict(folder),
        "one-row" => one_row(folder),
        "model-fit" => model_fit(folder),
        "model-predict" => model_predict(folder),
        other => Err(format!("there is no job {other}").into()),
    }
}
