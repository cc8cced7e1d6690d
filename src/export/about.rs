//! What an exported file says about its model.

use std::collections::BTreeSet;

use super::Plan;
use crate::data::{Coding, Target};
use crate::model::{Link, Model};
use crate::table::numbers::is_number;
use crate::text::{count, exact, quoted};

/// How every exported file starts.
pub const OPENING: &str = "A radial basis function network, exported by rbfront";

/// Each categorical input's name, with its categories in the order of their codes.
pub fn categories(model: &Model) -> serde_json::Value {
    let names = model.input_names().into_iter();
    names.filter_map(|name| model.categories(&name).map(|levels| (name, levels.to_vec()))).collect()
}

/// The words and numbers that stood for a missing value in training.
pub fn missing_words(model: &Model) -> Vec<String> {
    let words = model.encoder.inputs.iter().flat_map(|input| input.notation.missing.iter().cloned());
    words.collect::<BTreeSet<_>>().into_iter().collect()
}

/// What a caller that passes plain numbers must know, if any of those is a number.
pub fn missing_codes(model: &Model) -> Option<String> {
    let codes: Vec<String> = missing_words(model).into_iter().filter(|word| is_number(word)).collect();
    (!codes.is_empty()).then(|| format!("Training took {} for a missing value: give NaN in its place.", quoted(codes)))
}

/// Lines that are safe in a line comment of any language. Names are quoted, with every control character
/// escaped, so that no line breaks early or ends in a backslash.
pub fn lines(Plan { model, check, .. }: &Plan<'_>) -> Vec<String> {
    let mut lines = vec![
        format!("{OPENING} {}.", env!("CARGO_PKG_VERSION")),
        format!(
            "It has {} in {}, and learned from {}.",
            count(model.units(), "unit"),
            count(model.bytes() / 4, "number"),
            count(model.origin.rows, "row")
        ),
        String::new(),
        "Inputs, in your own units. NaN or an infinity is a missing value. Outside these ranges the model only guesses.".into(),
    ];
    for (index, input) in model.encoder.inputs.iter().enumerate() {
        let meaning = match &input.coding {
            Coding::Number(coding) => format!("from {} to {}", exact(coding.low), exact(coding.high)),
            Coding::Date { days, .. } => {
                format!("days since 1970-01-01, from {} to {}", exact(days.low), exact(days.high))
            }
            Coding::Category(_) => "a category, by these codes; any other number is an unseen one".into(),
        };
        lines.push(format!("  {index}: {:?}, {meaning}", input.name));
        let Coding::Category(coding) = &input.coding else { continue };
        let levels = coding.levels.iter().enumerate();
        lines.extend(levels.map(|(code, level)| match level.is_empty() {
            true => format!("       {code} or NaN = missing"),
            false => format!("       {code} = {level:?}"),
        }));
    }
    lines.extend(missing_codes(model));
    lines.push(String::new());
    lines.push(match &model.encoder.targets[..] {
        [Target::Classes { name, .. }] if model.links == [Link::Softmax] => {
            format!("Outputs: the probability of each class of {name:?}.")
        }
        [Target::Classes { name, .. }] => format!("Outputs: a score for each class of {name:?}. The highest wins."),
        _ => "Outputs, in your own units.".into(),
    });
    lines.extend(model.output_names().iter().enumerate().map(|(index, name)| format!("  {index}: {name:?}")));
    if !check.roundings.is_empty() {
        lines.push(String::new());
        lines.extend(check.roundings.iter().map(|rounding| format!("Within those ranges, {rounding}.")));
    }
    lines
}
