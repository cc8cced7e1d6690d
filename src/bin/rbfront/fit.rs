//! `rbfront fit`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rbfront::fit::Part;
use rbfront::prelude::*;
use rbfront::{Error, ErrorKind, files};

use crate::columns::Columns;
use crate::terminal;

/// Find the smallest network that generalises, and write it with a page of evidence
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rbfront fit data/concrete.csv --target strength")]
pub struct Arguments {
    /// The table: CSV and its kin, xlsx, Parquet or a Proben1 .dt file
    data: PathBuf,
    #[command(flatten)]
    columns: Columns,
    /// Run one algorithm in place of the default fit
    #[arg(long, value_name = "M", default_value = "auto", value_parser = PossibleValuesParser::new(Method::ALL.map(|(name, _)| name)).try_map(|name| name.parse::<Method>()))]
    method: Method,
    /// The most hidden units
    #[arg(long, value_name = "H")]
    units: Option<usize>,
    /// The largest size, at four bytes a number
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
    /// The column of each row's weight
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// Choose the model by its error on later rows, in the order of this column
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// An input with which the prediction must never fall; repeat it for several
    #[arg(long, value_name = "COL")]
    increasing: Vec<String>,
    /// An input with which the prediction must never rise; repeat it for several
    #[arg(long, value_name = "COL")]
    decreasing: Vec<String>,
    /// Also save each row's held-out prediction
    #[arg(long, value_name = "FILE.csv")]
    held_out: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// End the search near this many seconds, with the best model so far
    #[arg(long, value_name = "S")]
    time_limit: Option<f64>,
    /// Leave out a part of the default fit, to measure what it is worth; repeat it for several
    #[arg(long, value_name = "PART", hide_short_help = true, value_parser = PossibleValuesParser::new(Part::ALL.map(|(name, _)| name)))]
    without: Vec<String>,
    /// The seed of the folds and the starting points
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The model to write; its page goes beside it as FILE.html [default: DATA-TARGET.json, under a name that is free]
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> rbfront::Result<()> {
    check_output(arguments)?;
    let progress = terminal::progress();
    progress.begin("Reading");
    let roles = arguments.weight.iter().fold(arguments.columns.roles(), |roles, column| roles.weight(column));
    let samples = arguments.time.iter().fold(roles, |roles, column| roles.time(column)).read(&arguments.data)?;
    let mut settings = AutoFit::new().method(arguments.method).seed(arguments.seed).progress(progress.clone());
    if let Some(units) = arguments.units {
        settings = settings.max_units(units);
    }
    settings = arguments.max_bytes.into_iter().fold(settings, AutoFit::max_bytes);
    settings = arguments.increasing.iter().fold(settings, |settings, input| settings.increasing(input));
    settings = arguments.decreasing.iter().fold(settings, |settings, input| settings.decreasing(input));
    let left_out = Part::ALL.into_iter().filter(|(name, _)| arguments.without.iter().any(|own| own == name));
    settings = left_out.fold(settings, |settings, (_, part)| settings.without(part));
    if let Some(seconds) = arguments.time_limit {
        settings = settings.time_limit(seconds);
    }
    let fitted = settings.fit(&samples)?;
    progress.begin("Making the page");
    let (model, page) = (fitted.best()?.to_json()?, fitted.html()?);
    drop((settings, progress));

    let written = write(arguments, &samples.target_names(), [model, page])?;
    arguments.held_out.iter().try_for_each(|path| fitted.held_out_predictions()?.save(path))?;
    let report = written.get(1).map_or(String::new(), |page| format!(", and its report is {}", page.display()));
    let places = format!("The model is {}{report}.", written[0].display());
    if arguments.json {
        terminal::notice(&places);
        return terminal::result(&fitted.summary_json()?);
    }
    terminal::result(&[fitted.summary(), vec![places]].concat().join("\n"))
}

/// The model's file, and its page's if it can have one.
fn with_page(model: &Path) -> rbfront::Result<Vec<PathBuf>> {
    Ok([model.into()].into_iter().chain(files::page_beside(model)?).collect())
}

fn check_output(Arguments { data, out, held_out, .. }: &Arguments) -> rbfront::Result<()> {
    if let Some(path) = held_out {
        files::keep_apart(path, &[data])?;
        let outputs = out.as_deref().map(with_page).transpose()?.unwrap_or_default();
        if outputs.iter().any(|output| std::path::absolute(output).ok() == std::path::absolute(path).ok()) {
            return Err(Error::new(
                ErrorKind::Usage,
                "--held-out names the file of the model or its page; name another",
            ));
        }
    }
    // Any name that is free tells whether the working folder can be written.
    let Some(out) = out else { return files::keep_apart(Path::new("a model here"), &[]) };
    if out.is_dir() || out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html")) {
        let message = format!("the model cannot be {}; name a file that ends in .json", out.display());
        return Err(Error::new(ErrorKind::Input, message));
    }
    [out.clone()]
        .into_iter()
        .chain(files::beside(out, "html"))
        .try_for_each(|output| files::keep_apart(&output, &[data]))?;
    with_page(out).map(drop)
}

/// Without `--out`, the model is `DATA-TARGET.json` in the working folder, numbered if it or its page is there.
fn write(arguments: &Arguments, targets: &[String], texts: [String; 2]) -> rbfront::Result<Vec<PathBuf>> {
    let filled = |paths: &[PathBuf]| paths.iter().cloned().zip(texts.clone()).collect::<Vec<_>>();
    if let Some(paths) = arguments.out.as_deref().map(with_page).transpose()? {
        return files::write_all(&filled(&paths)).map(|()| paths);
    }
    let words = format!("{} {}", arguments.data.file_stem().unwrap_or_default().to_string_lossy(), targets.join(" "));
    let (stem, mut number) = (files::plain_stem(&words, "model"), 1);
    loop {
        let name = if number == 1 { stem.clone() } else { format!("{stem}-{number}") };
        let paths = ["json", "html"].map(|extension| PathBuf::from(format!("{name}.{extension}")));
        if !paths.iter().any(|path| path.exists()) && files::write_new(&filled(&paths))? {
            return Ok(paths.into());
        }
        number += 1;
    }
}
