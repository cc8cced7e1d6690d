//! A model as an ONNX file.

use prost::Message;
use serde_json::json;

use super::expression::{Expression, INPUTS, NOISE, OUTPUTS};
use super::graph::{Builder, Names};
use super::protobuf::{self, Attribute, BOOL, Graph, Node, OperatorSet, Property, ValueInfo};
use super::recipe::{Recipe, Stage};
use super::single::at;
use super::uncertainty::{EXCESS, SQUARES, Uncertainty};
use super::{Plan, about};
use crate::numeric::{Gaussian, Norm};

/// The oldest set of operators that has them all in double precision, and its version of the file format.
const OPERATOR_SET: i64 = 13;
const IR_VERSION: i64 = 7;

pub fn write(plan: &Plan<'_>, has_all_outputs: bool) -> Vec<u8> {
    let Plan { model, recipe, check, .. } = plan;
    let (mut builder, outputs) = (Builder::new(&plan.precision), model.network().outputs());
    let (sums, real) = (builder.sums(&recipe.stage, &[]), builder.real());
    let means = builder.means(recipe, &sums);
    builder.output(OUTPUTS, means, real, outputs);
    if has_all_outputs {
        builder.uncertainty(&plan.uncertainty, sums);
    }
    let properties = [
        ("inputs", json!(model.input_names())),
        ("categories", about::categories(model)),
        ("outputs", json!(model.output_names())),
        ("check_inputs", json!(check.inputs)),
        ("check_outputs", json!(check.outputs)),
        ("tolerances", json!(check.tolerances)),
    ];
    let level = (has_all_outputs && model.classes().is_none()).then(|| ("level", json!(plan.level)));
    let property = |(key, value): (&str, serde_json::Value)| Property { key: key.into(), value: value.to_string() };
    let input = ValueInfo::rows(INPUTS, real, model.encoder.inputs.len());
    let file = protobuf::Model {
        ir_version: IR_VERSION,
        producer_name: "rbfront".into(),
        doc_string: about::lines(plan).join("\n"),
        opset_import: OperatorSet { domain: String::new(), version: OPERATOR_SET },
        metadata_props: properties.into_iter().chain(level).map(property).collect(),
        graph: Graph { name: plan.name.clone(), input, ..builder.graph },
    };
    file.encode_to_vec()
}

impl Builder<'_> {
    fn output(&mut self, name: &str, value: String, kind: i32, columns: usize) {
        let op_type = "Identity".into();
        self.graph.node.push(Node { input: vec![value], output: name.into(), op_type, attribute: Vec::new() });
        self.graph.output.push(ValueInfo::rows(name, kind, columns));
    }

    /// The same values for each row, so that what reads no input has its shape too.
    fn repeated(&mut self, values: &[f64]) -> String {
        let (first, values) = (self.column(INPUTS, 0), self.row(values));
        let any = self.node("IsNaN", &[&first]);
        self.node("Where", &[&any, &values, &values])
    }

    /// From offsets of points × rows × axes to their squared lengths, as rows × points.
    fn squares(&mut self, offsets: &str) -> String {
        let squares = self.node("Mul", &[offsets, offsets]);
        let sums = self.sum(&squares, 2, false);
        self.node("Transpose", &[&sums])
    }

    /// Rows × units. On the way the values are units × rows × axes, since distances come from differences.
    fn hidden(&mut self, z: &str, Stage { network, unit, .. }: &Stage) -> String {
        let (units, axes) = (network.units(), network.axis_count());
        let table = |row: &dyn Fn(&Gaussian) -> Vec<f64>| units.iter().map(row).collect::<Vec<_>>();
        let mut offsets = self.with_table("Sub", z, &[units.len(), 1, axes], &table(&|unit| unit.centre.clone()));
        offsets = if units.iter().any(|unit| matches!(unit.norm, Norm::Full(_))) {
            let transposed = table(&|unit| (0..axes * axes).map(|at| unit.factor(at % axes, at / axes)).collect());
            self.with_table("MatMul", &offsets, &[units.len(), axes, axes], &transposed)
        } else {
            let factors = table(&|unit| (0..axes).map(|axis| unit.factor(axis, axis)).collect());
            self.with_table("Mul", &offsets, &[units.len(), 1, axes], &factors)
        };
        let squares = self.squares(&offsets);
        self.value(&unit(SQUARES), &[(SQUARES.0, squares)])
    }

    fn sums(&mut self, stage @ Stage { curves, network, .. }: &Stage, names: Names<'_>) -> String {
        let Some(axes) = network.axes().filter(|_| !curves.is_empty()) else {
            // Units that read nothing are at their peak everywhere.
            let (peak, weights) = (at(stage.unit, 0.0), network.weights());
            let sum =
                |output| network.intercept()[output] + f64::from(peak) * weights.column(output).iter().sum::<f64>();
            return self.repeated(&(0..network.outputs()).map(sum).collect::<Vec<_>>());
        };
        let columns = self.values(curves, names);
        let mut z = self.beside(&columns);
        if axes.directions.columns() > 0 {
            let shape = [curves.len(), axes.directions.columns()];
            let directions = self.with_table("MatMul", &z, &shape, &axes.directions.to_rows());
            z = self.beside(&[z, directions]);
        }
        let hidden = (!network.units().is_empty()).then(|| (self.hidden(&z, stage), network.weights()));
        let mut sum = self.row(network.intercept());
        for (values, weights) in hidden.into_iter().chain(network.linear().map(|linear| (z, linear))) {
            let term = self.with_table("MatMul", &values, &[weights.rows(), weights.columns()], &weights.to_rows());
            sum = self.node("Add", &[&term, &sum]);
        }
        sum
    }

    fn means(&mut self, recipe: &Recipe, sums: &str) -> String {
        if recipe.is_softmax {
            return self.node_with("Softmax", &[sums], vec![Attribute::integer("axis", 1)]);
        }
        if recipe.links.is_empty() {
            return sums.into();
        }
        let mut means: Vec<_> = (0..recipe.stage.network.outputs()).map(|at| Expression::Item(OUTPUTS, at)).collect();
        recipe.links.iter().for_each(|(output, link)| means[*output] = link.clone());
        let means = self.values(&means, &[(OUTPUTS, sums.into())]);
        self.beside(&means)
    }

    fn uncertainty(&mut self, uncertainty: &Uncertainty, sums: String) {
        let (mut names, zero) = (vec![(OUTPUTS, sums)], self.number(0.0));
        if !uncertainty.point.is_empty() {
            let columns = self.values(&uncertainty.point, &[]);
            let point = self.beside(&columns);
            let offsets =
                self.with_table("Sub", &point, &[uncertainty.anchors.len(), 1, columns.len()], &uncertainty.anchors);
            let squares = self.squares(&offsets);
            names.push((SQUARES.0, self.node_with("ReduceMin", &[&squares], vec![Attribute::integers("axes", 1)])));
        }
        names.push((EXCESS.0, self.repeated(&[0.0])));
        for excess in &uncertainty.excesses {
            names.push((EXCESS.0, self.value(excess, &names)));
        }
        let (excess, mut ends) = (self.value(&EXCESS.into(), &names), [Vec::new(), Vec::new()]);
        for interval in &uncertainty.intervals {
            let noise = interval.noise.as_ref().map(|stage| (NOISE, self.sums(stage, &names)));
            names.extend(noise);
            ends.iter_mut().zip(&interval.ends).for_each(|(columns, end)| columns.push(self.value(end, &names)));
        }
        for (name, columns) in ["lower", "upper"].into_iter().zip(ends).filter(|(_, columns)| !columns.is_empty()) {
            let ends = self.beside(&columns);
            self.output(name, ends, self.real(), columns.len());
        }
        let flags = self.node("Less", &[&zero, &excess]);
        self.output("extrapolated", flags, BOOL, 1);
    }
}
