//! `rbfront export`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rbfront::export::identifier;
use rbfront::prelude::*;
use rbfront::text::count;

use crate::terminal;

/// Write a model as one file that needs no rbfront
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rbfront export concrete-strength.json --to c --out strength.c")]
pub struct Arguments {
    /// A model from `rbfront fit`
    model: PathBuf,
    /// The kind of file
    #[arg(long, value_name = "LANGUAGE", value_parser = PossibleValuesParser::new(Language::ALL.map(|(name, _)| name)).try_map(|name| name.parse::<Language>()))]
    to: Language,
    /// The file to write; in C, its stem names the function
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(Arguments { model, to, out }: &Arguments) -> rbfront::Result<()> {
    rbfront::files::keep_apart(out, &[model])?;
    let model = Model::load(model)?;
    model.export(*to, out)?;
    // Standard output may be the file itself.
    let function = if *to == Language::C { format!("{}_predict", identifier(out)) } else { "it".into() };
    terminal::notice(&format!(
        "Wrote {}: {function} takes {} and gives {}.",
        out.display(),
        count(model.input_names().len(), "input"),
        count(model.output_names().len(), "output")
    ));
    Ok(())
}
