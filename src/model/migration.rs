//! Earlier model files as today's.

use serde::Deserialize;
use serde::de::Error;
use serde_json::{Value, json};

use crate::data::{Bend, Category, Coding, Feature, Input, Scale, Span, Transform};
use crate::table::{DateOrder, Notation};

/// Format 1 as format 2, with the same predictions, intervals and flags. A damaged file stays damaged, for the
/// reader to refuse.
pub fn from_version_1(file: &mut Value) {
    let Some(file) = file.as_object_mut() else { return };
    let items = |name: &str| file.get(name).and_then(Value::as_array).cloned().unwrap_or_default();
    let (mut inputs, targets, residuals) = (items("inputs"), items("targets"), items("residuals"));
    for input in &mut inputs {
        let place = if input.get("date").is_some() { "/date/days" } else { "/number" };
        if let Some(number) = input.pointer_mut(place).and_then(Value::as_object_mut) {
            let form: Value =
                ["log_offset", "mean", "scale"].into_iter().filter_map(|key| number.remove_entry(key)).collect();
            number.insert("forms".into(), json!([form]));
        }
    }
    // Only the residuals' sizes were kept. With both signs and a zero between them, each keeps its rank from the middle.
    let noise = |sizes: &Value| {
        let sizes: Option<Vec<f64>> =
            sizes.as_array().filter(|sizes| !sizes.is_empty())?.iter().map(Value::as_f64).collect();
        let sizes = sizes?;
        let signed: Vec<f64> = sizes.iter().rev().map(|size| -size).chain([0.0]).chain(sizes.iter().copied()).collect();
        Some(json!({"scale": null, "residuals": signed}))
    };
    if let Some(coverage) = file.get_mut("coverage").and_then(Value::as_object_mut) {
        let features = coverage.get("anchors").and_then(|anchors| anchors[0].as_array()).map_or(0, Vec::len);
        let domain = |input: usize| json!({"input": input, "levels": [], "had_empty_cells": true});
        coverage.insert("inputs".into(), (0..inputs.len()).map(domain).collect());
        coverage.insert("features".into(), (0..features).collect());
    }
    file.insert("noise".into(), residuals.iter().map(noise).collect());
    file.insert("links".into(), targets.iter().map(|_| "identity").collect());
    file.insert("inputs".into(), inputs.into());
    file.insert("axes".into(), Value::Null);
}

/// In format 2, each input held its own features.
#[derive(Deserialize)]
struct Input2 {
    name: String,
    #[serde(flatten)]
    coding: Coding2,
    #[serde(default)]
    notation: Notation,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Coding2 {
    Number(Number2),
    Date { days: Number2, order: Option<DateOrder> },
    Category(Category2),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Number2 {
    low: f64,
    high: f64,
    fill: f64,
    flags_missing: bool,
    forms: Vec<Form2>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Form2 {
    #[serde(deserialize_with = "Option::deserialize")]
    log_offset: Option<f64>,
    mean: f64,
    scale: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Category2 {
    levels: Vec<String>,
    /// A row for each level.
    features: Vec<Vec<f64>>,
    unseen: Vec<f64>,
}

impl Number2 {
    fn migrated(self) -> Option<(Span, Vec<Transform>)> {
        let (low, high, fill, range) = (self.low, self.high, self.fill, self.high - self.low);
        // Its logarithm was that of a share of the range.
        let scale = |&Form2 { log_offset, mean, scale: deviation }: &Form2| match log_offset {
            Some(share) => {
                Scale { bend: Bend::Logarithm { low, offset: share * range }, mean: mean + range.ln(), deviation }
            }
            None => Scale { bend: Bend::Straight, mean, deviation },
        };
        let numbers = self.forms.iter().map(|form| Transform::Number { scale: scale(form), fill, limits: None });
        let span = Span { low, high, median: fill, scale: scale(self.forms.first()?) };
        Some((span, numbers.chain(self.flags_missing.then_some(Transform::Blank)).collect()))
    }
}

impl Category2 {
    fn migrated(self) -> Option<(Category, Vec<Transform>)> {
        let (count, columns) = (self.levels.len(), 0..self.unseen.len());
        self.features.iter().all(|row| row.len() == columns.len()).then_some(())?;
        // A flag was centred, so its least value tells its level's share. Means of the target tell nothing.
        let flagged = columns.clone().map(|flag| -self.features.iter().map(|row| row[flag]).fold(0.0, f64::min));
        let shares = match flagged.collect::<Vec<f64>>() {
            second if (count, second.len()) == (2, 1) => vec![1.0 - second[0], second[0]],
            all if all.len() == count => all,
            _ => vec![1.0 / count as f64; count],
        };
        let table =
            |column| Transform::Table(self.features.iter().chain([&self.unseen]).map(|row| row[column]).collect());
        let tables = columns.map(table).collect();
        Some((Category { levels: self.levels, shares }, tables))
    }
}

impl Coding2 {
    fn migrated(self) -> Option<(Coding, Vec<Transform>)> {
        match self {
            Self::Number(number) => number.migrated().map(|(span, all)| (Coding::Number(span), all)),
            Self::Date { days, order } => days.migrated().map(|(days, all)| (Coding::Date { days, order }, all)),
            Self::Category(category) => category.migrated().map(|(category, all)| (Coding::Category(category), all)),
        }
    }
}

/// Format 2 as format 3, with the same features in the same order.
pub fn from_version_2(file: &mut Value) -> serde_json::Result<()> {
    let old = Vec::<Input2>::deserialize(file.get("inputs").ok_or_else(|| Error::missing_field("inputs"))?)?;
    let (mut inputs, mut features) = (Vec::new(), Vec::new());
    for (input, Input2 { name, coding, notation }) in old.into_iter().enumerate() {
        let impossible = || Error::custom(format!("the coding of the input {name:?} is impossible"));
        let (coding, transforms) = coding.migrated().ok_or_else(impossible)?;
        features.extend(transforms.into_iter().map(|transform| Feature { input, transform }));
        inputs.push(Input { name, coding, notation });
    }
    (file["inputs"], file["features"]) = (serde_json::to_value(inputs)?, serde_json::to_value(features)?);
    Ok(())
}
