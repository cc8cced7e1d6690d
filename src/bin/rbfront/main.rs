//! The command line: one file per command, on the library's public API alone.

mod columns;
mod compare;
mod fit;
mod lab;
mod predict;
mod report;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// Radial basis function networks: how small and smooth can a model be and still generalise?
#[derive(Parser)]
#[command(name = "rbfront", version)]
enum Command {
    Fit(fit::Arguments),
    Predict(predict::Arguments),
    Compare(compare::Arguments),
    Report(report::Arguments),
    Lab(lab::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Predict(arguments) => predict::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Lab(arguments) => lab::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // A reader that has gone away, as `head` does, is no error.
        Err(error) if error.kind() == rbfront::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            terminal::notice(&format!("error: {error}"));
            ExitCode::from(if error.kind() == rbfront::ErrorKind::Usage { 2 } else { 1 })
        }
    }
}
