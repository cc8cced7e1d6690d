//! The command line: one file per command, on the library's public API alone.

mod report;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// Radial basis function networks: how small and smooth can a model be and still generalise?
#[derive(Parser)]
#[command(name = "rbfront", version)]
enum Command {
    Report(report::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Report(arguments) => report::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::notice(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}
