//! A model as source code, through the templates in `templates/export`.

use serde::Serialize;
use serde_json::Value;

use super::formulas::exp;
use super::printer::{Helper, Printer, Table};
use super::recipe::Stage;
use super::uncertainty::SQUARES;
use super::{Language, Plan, about};
use crate::data::Coding;
use crate::error::Result;
use crate::network::{Shapes, Tables};

#[derive(Serialize)]
pub struct Source<'a> {
    name: &'a str,
    about: Vec<String>,
    is_single: bool,
    /// The type of a number.
    real: &'static str,
    /// As JSON, whose lists, maps and strings Python reads alike.
    input_names: String,
    output_names: String,
    categories: String,
    dates: String,
    missing: String,
    inputs: usize,
    outputs: usize,
    level: String,
    /// What a prediction needs, and then what only the other functions need.
    parts: [Part; 2],
    links: Vec<(usize, String)>,
    /// The name of the exponential, if there is a softmax.
    softmax: String,
    point: Vec<String>,
    anchors: usize,
    excesses: Vec<String>,
    intervals: Vec<Interval>,
}

#[derive(Serialize)]
struct Part {
    helpers: Vec<Helper>,
    tables: Vec<Table>,
    networks: Vec<Network>,
}

#[derive(Serialize)]
struct Interval {
    /// The name of its network, if any.
    noise: String,
    lower: String,
    upper: String,
}

/// A function from a row to a network's sums.
#[derive(Default, Serialize)]
struct Network {
    name: String,
    curves: Vec<String>,
    axes: usize,
    units: usize,
    outputs: usize,
    /// The form of the units' table.
    shape: &'static str,
    /// The name of the function from a squared distance to a unit's value.
    unit: String,
    /// The names of its tables, empty for those that it lacks.
    directions: String,
    shapes: String,
    weights: String,
    intercept: String,
}

impl Network {
    fn of(Stage { curves, network, unit }: &Stage, name: String, printer: &mut Printer<'_>) -> Self {
        let (Tables { directions, shapes, weights }, own) = (network.tables(), |table| format!("{name}_{table}"));
        let (outputs, intercept) = (network.outputs(), printer.list(&own("intercept"), network.intercept()));
        if weights.values.is_empty() {
            return Self { name, outputs, intercept, ..Self::default() };
        }
        let (shape, shapes) = match &shapes {
            Shapes::Spherical(rows) => ("spherical", printer.table(&own("units"), rows)),
            Shapes::Full(rows) => ("full", printer.table(&own("units"), rows)),
            Shapes::Diagonal(terms) if terms.values.is_empty() => ("flat", String::new()),
            Shapes::Diagonal(terms) => ("diagonal", printer.sparse(&own("units"), terms)),
        };
        Self {
            curves: curves.iter().map(|curve| printer.text(curve)).collect(),
            axes: network.axis_count(),
            units: network.units().len(),
            unit: if network.units().is_empty() { String::new() } else { printer.function(&unit(SQUARES)) },
            directions: printer.sparse(&own("directions"), &directions),
            weights: printer.sparse(&own("weights"), &weights),
            name,
            outputs,
            shape,
            shapes,
            intercept,
        }
    }
}

impl Part {
    /// It takes what the printer has gathered since the last part.
    fn of(printer: &mut Printer<'_>, networks: Vec<Network>) -> Self {
        Self { helpers: std::mem::take(&mut printer.helpers), tables: std::mem::take(&mut printer.tables), networks }
    }
}

impl<'a> Source<'a> {
    pub fn of(plan: &'a Plan<'_>, language: Language) -> Self {
        let Plan { model, name, recipe, uncertainty, check, precision, .. } = plan;
        let printer = &mut Printer::new(language, precision, name);
        let network = Network::of(&recipe.stage, "network".into(), printer);
        let links = recipe.links.iter().map(|(output, link)| (*output, printer.text(link))).collect();
        let softmax = if recipe.is_softmax { printer.function(&exp(0.0)) } else { String::new() };
        let prediction = Part::of(printer, vec![network]);

        let (mut networks, mut intervals) = (Vec::new(), Vec::new());
        for (target, interval) in uncertainty.intervals.iter().enumerate() {
            let noise = interval.noise.as_ref().map_or(String::new(), |_| format!("noise_{target}"));
            networks.extend(interval.noise.iter().map(|stage| Network::of(stage, noise.clone(), printer)));
            let [lower, upper] = interval.ends.each_ref().map(|end| printer.text(end));
            intervals.push(Interval { noise, lower, upper });
        }
        let [point, excesses] =
            [&uncertainty.point, &uncertainty.excesses].map(|all| all.iter().map(|one| printer.text(one)).collect());
        printer.table("anchors", &uncertainty.anchors);
        printer.table("check_inputs", &check.inputs);
        printer.table("check_outputs", &check.outputs);
        printer.list("tolerances", &check.tolerances);

        let dates = model.encoder.inputs.iter().filter(|input| matches!(input.coding, Coding::Date { .. }));
        let types = if language == Language::C { ["double", "float"] } else { ["f64", "f32"] };
        Self {
            name,
            about: about::lines(plan),
            is_single: precision.is_single,
            real: types[usize::from(precision.is_single)],
            input_names: Value::from(model.input_names()).to_string(),
            output_names: Value::from(model.output_names()).to_string(),
            categories: about::categories(model).to_string(),
            dates: dates.map(|input| input.name.as_str()).collect::<Value>().to_string(),
            missing: Value::from(about::missing_words(model)).to_string(),
            inputs: model.encoder.inputs.len(),
            outputs: model.network().outputs(),
            level: crate::text::exact(plan.level),
            parts: [prediction, Part::of(printer, networks)],
            anchors: uncertainty.anchors.len(),
            links,
            softmax,
            point,
            excesses,
            intervals,
        }
    }

    pub fn render(&self, template: &str) -> Result<String> {
        crate::report::render(template, self)
    }
}
