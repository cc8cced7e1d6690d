//! Inputs that are of no use, and inputs that are too good to be true.

use std::collections::HashSet;

use crate::error::{Result, ensure};
use crate::numeric::{dot, stats};
use crate::table::field::{Content, Field, key};
use crate::text::list;

const MAX_CATEGORIES: usize = 10_000;

const COUNTER_NAMES: [&str; 22] = [
    "",
    "id",
    "idx",
    "index",
    "no",
    "nr",
    "num",
    "number",
    "row",
    "rowid",
    "rownames",
    "rownumber",
    "obs",
    "observation",
    "run",
    "runno",
    "case",
    "sample",
    "record",
    "serial",
    "sno",
    "unnamed0",
];

/// The inputs that can tell anything. Then the others, which are also added to `left_out` with their reasons.
pub fn useful(
    inputs: Vec<Field>,
    left_out: &mut Vec<(String, String)>,
    names: &[String],
) -> Result<(Vec<Field>, Vec<Field>)> {
    let (mut kept, mut idle) = (Vec::new(), Vec::new());
    for input in inputs {
        match uselessness(&input.content) {
            Some(reason) => idle.push((input, reason)),
            None => kept.push(input),
        }
    }
    let (counters, others): (Vec<Field>, Vec<Field>) =
        kept.into_iter().partition(|input| is_row_counter(input) || is_index(input, names));
    let mut counters = counters.into_iter();
    let kept = if others.is_empty() { counters.next_back().into_iter().collect() } else { others };
    idle.extend(counters.map(|counter| (counter, "a row counter")));
    left_out.extend(idle.iter().map(|(input, reason)| (input.name.clone(), (*reason).to_owned())));
    let reasons = list(left_out.iter().map(|(name, reason)| format!("{name:?} ({reason})")));
    ensure!(
        !kept.is_empty(),
        "no column is left to predict from{}{reasons}",
        if reasons.is_empty() { "" } else { "; left out: " }
    );
    for input in &kept {
        if let Content::Categories { levels, .. } = &input.content {
            ensure!(TooLarge: levels.len() <= MAX_CATEGORIES, "{:?} has {} categories, and the limit is {MAX_CATEGORIES}; leave it out with --ignore", input.name, levels.len());
        }
    }
    Ok((kept, idle.into_iter().map(|(input, _)| input).collect()))
}

fn uselessness(content: &Content) -> Option<&'static str> {
    let present: Vec<usize> = (0..content.rows()).filter(|&row| !content.is_missing(row)).collect();
    let Some(&first) = present.first() else { return Some("empty") };
    match content {
        Content::Categories { levels, .. } if levels.len() == 1 => Some("constant"),
        Content::Categories { levels, codes } => {
            // Few filled cells, each with its own remark, are as useless as a name in every row.
            let different = levels.iter().filter(|level| !level.is_empty()).count();
            (2 * different > present.len() && (different > 2 || different == codes.len()))
                .then_some("text that is different in most rows")
        }
        _ => {
            // Values a few bits apart, such as 0.3 and 0.1 + 0.2, differ only by rounding.
            let rounding = 32.0 * f64::EPSILON * content.rank(first).abs();
            let is_first = |row: usize| (content.rank(row) - content.rank(first)).abs() <= rounding;
            (0..content.rows()).all(is_first).then_some("constant")
        }
    }
}

/// pandas and R write their row labels first, under no name. Rows that were filtered leave gaps in them, and tables
/// that were joined start again from 0.
fn is_index(input: &Field, names: &[String]) -> bool {
    let Content::Numbers(numbers) = &input.content else { return false };
    let is_unnamed = ["column_1", "Unnamed: 0"].contains(&input.name.as_str());
    (is_unnamed && names.get(1).is_some_and(|second| second != "column_2"))
        && numbers.iter().all(|number| *number >= 0.0 && number.fract() == 0.0)
        && (numbers.starts_with(&[0.0, 1.0])
            || 2 * numbers.iter().map(|number| number.to_bits()).collect::<HashSet<_>>().len() > numbers.len())
}

fn is_row_counter(input: &Field) -> bool {
    let Content::Numbers(numbers) = &input.content else { return false };
    let name = key(&input.name);
    let letters: String = name.chars().filter(|letter| letter.is_alphanumeric()).collect();
    let unnamed = name.strip_prefix("column_").is_some_and(|position| position.parse::<usize>().is_ok());
    let identifier = name == "id" || name.ends_with("_id") || name.ends_with(" id");
    if !(unnamed || identifier || COUNTER_NAMES.contains(&letters.as_str()))
        || numbers.iter().any(|number| number.fract() != 0.0)
    {
        return false;
    }
    // A counter may have been shuffled, or have lost some rows, but it starts low and never repeats.
    let (low, high) = stats::range(numbers);
    let dense = high - low + 1.0 == numbers.len() as f64
        || (low >= 0.0 && high <= 3.0 * numbers.len() as f64 && numbers.len() >= 20);
    (identifier || dense)
        && numbers.iter().map(|number| number.to_bits()).collect::<HashSet<_>>().len() == numbers.len()
}

/// A warning for each input that alone fixes a target, while there are others to learn from.
pub fn giveaways(inputs: &[Field], targets: &[Field]) -> Vec<String> {
    let rows = targets[0].content.rows();
    if inputs.len() < 2 || rows < 20 {
        return Vec::new();
    }
    let sample: Vec<usize> = (0..rows).step_by(rows.div_ceil(2000)).collect();
    let pairs = targets.iter().flat_map(|target| inputs.iter().map(move |input| (input, target)));
    let warning = |(input, target): (&Field, &Field)| {
        format!(
            "{:?} alone gives {:?} away. If it is not known before the result is, leave it out with --ignore.",
            input.name, target.name
        )
    };
    pairs.filter(|(input, target)| fixes(&input.content, &target.content, &sample)).map(warning).collect()
}

fn fixes(input: &Content, target: &Content, sample: &[usize]) -> bool {
    let mut pairs: Vec<(f64, f64)> = sample
        .iter()
        .filter(|&&row| !input.is_missing(row) && !target.is_missing(row))
        .map(|&row| (input.rank(row), target.rank(row)))
        .collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (x, y): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let changes = y.windows(2).filter(|pair| pair[0] != pair[1]).count();
    if 2 * pairs.len() < sample.len() || changes == 0 {
        return false;
    }
    let is_function = pairs.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1);
    match (input, target) {
        (Content::Categories { .. }, _) => is_function,
        (_, Content::Categories { levels, .. }) => is_function && changes < levels.len(),
        _ => {
            let standard = |values: &[f64]| {
                let (mean, deviation) = (stats::mean(values), stats::deviation(values));
                values.iter().map(|value| (value - mean) / deviation).collect::<Vec<_>>()
            };
            let monotone = is_function && (y.is_sorted() || y.iter().rev().is_sorted());
            monotone || dot(&standard(&x), &standard(&y)).abs() > 0.999 * x.len() as f64
        }
    }
}
