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

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, job, folder] = &arguments[..] else { return Err("run the benchmark with benches/run".into()) };
    let folder = Path::new(folder);
    let (x, centres, widths) = (read(folder, "x")?, read(folder, "centres")?, read(folder, "widths")?);
    match job.as_str() {
        "sinc-front" => {
            let y = read(folder, "y")?;
            let path = |&width: &f64| {
                L1Solver::new()
                    .least_multiplier(1e-4)
                    .path(&Gaussian::design(&Gaussian::at_rows(&centres, width), &x)?, y.values())
            };
            // One row per knot: the width's number, then the weights.
            let knots = |paths: Vec<L1Path>| {
                let rows =
                    paths.iter().zip(0..).flat_map(|(path, index)| path.knots().iter().map(move |knot| (index, knot)));
                rows.flat_map(|(index, knot)| [&[f64::from(index)], &knot.weights[..]].concat()).collect()
            };
            serve(folder, || widths.values().par_iter().map(path).collect(), knots)
        }
        "predict" => {
            let units = centres
                .to_rows()
                .into_iter()
                .zip(widths.values())
                .map(|(centre, &width)| Gaussian::spherical(centre, width));
            let network = Network::new(x.columns(), units.collect(), read(folder, "weights")?)?;
            serve(folder, || network.predict(&x), |outputs| outputs.values().to_vec())
        }
        other => Err(format!("there is no job {other}").into()),
    }
}
