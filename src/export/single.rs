//! A recipe run in single precision, operation by operation as its C and Rust do.

use super::expression::{Expression, INPUTS, Name, Operator, named};
use super::formulas::{exp, ramp};
use super::recipe::Recipe;
use crate::numeric::{Gaussian, Norm};

/// One term of a unit's distance along a row of its norm: the axis, the centre and the factor.
type Term = (usize, f32, f32);

pub struct Single<'a> {
    recipe: &'a Recipe,
    units: Vec<Vec<Vec<Term>>>,
}

#[derive(Default)]
struct Row<'a> {
    inputs: &'a [f32],
    outputs: &'a [f32],
}

impl Row<'_> {
    fn value(&self, expression: &Expression, names: &[(&'static str, f32)]) -> f32 {
        let all = |parts: &[Expression]| parts.iter().map(|part| self.value(part, names)).collect::<Vec<_>>();
        match expression {
            Expression::Number(number) => *number as f32,
            Expression::Name(name) => named(names, name),
            Expression::Item(array, place) => (if *array == INPUTS { self.inputs } else { self.outputs })[*place],
            Expression::Apply(operator, operands) => apply(*operator, |place| self.value(&operands[place], names)),
            Expression::Call(formula, arguments) => formula.run(all(arguments), |step, names| self.value(step, names)),
            Expression::Curve { x, origin, slope, ramps } => {
                let x = self.value(x, names);
                let rise = |own: &Vec<f64>| self.value(&ramp(f64::from(x), own[0], own[1], own[2]), &[]);
                ramps.iter().map(rise).fold(*slope as f32 * (x - *origin as f32), |sum, rise| sum + rise)
            }
            Expression::Lookup { input, values, missing, .. } => {
                let (code, unseen) = (self.inputs[*input], values.len() - 1);
                let place = if code >= 0.0 && code.fract() == 0.0 { unseen.min(code as usize) } else { unseen };
                values[if code.is_nan() { *missing } else { place }] as f32
            }
        }
    }
}

fn apply(operator: Operator, operand: impl Fn(usize) -> f32) -> f32 {
    match operator {
        Operator::Add => operand(0) + operand(1),
        Operator::Subtract => operand(0) - operand(1),
        Operator::Multiply => operand(0) * operand(1),
        Operator::Divide => operand(0) / operand(1),
        Operator::Negate => -operand(0),
        Operator::IfLess => operand(if operand(0) < operand(1) { 2 } else { 3 }),
        Operator::IfNan => operand(if operand(0).is_nan() { 1 } else { 2 }),
        Operator::IfFinite => operand(if operand(0).is_finite() { 1 } else { 2 }),
        Operator::Truncate => operand(0).trunc(),
        Operator::PowerOfTwo => f32::from_bits(((operand(0) + 127.0) as u32) << 23),
        Operator::Exponent => (operand(0).to_bits() >> 23 & 255) as f32 - 127.0,
    }
}

/// A formula of one number.
pub fn at(formula: fn(Name) -> Expression, x: f32) -> f32 {
    Row::default().value(&formula(Name("x")), &[("x", x)])
}

impl<'a> Single<'a> {
    pub fn of(recipe: &'a Recipe) -> Self {
        let axes = recipe.stage.network.axis_count();
        let rows = |unit: &Gaussian| {
            let columns = |row: usize| if matches!(unit.norm, Norm::Full(_)) { 0..axes } else { row..row + 1 };
            let term = |row, column| (column, unit.centre[column] as f32, unit.factor(row, column) as f32);
            (0..axes).map(|row| columns(row).map(|column| term(row, column)).collect()).collect()
        };
        Self { recipe, units: recipe.stage.network.units().iter().map(rows).collect() }
    }

    pub fn predict(&self, inputs: &[f32]) -> Vec<f32> {
        let (stage, row) = (&self.recipe.stage, Row { inputs, outputs: &[] });
        let weighted = |z: &[f32], weights: &[f64]| z.iter().zip(weights).map(|(z, weight)| z * *weight as f32).sum();
        let mut z: Vec<f32> = stage.curves.iter().map(|curve| row.value(curve, &[])).collect();
        if let Some(directions) = stage.network.axes().map(|axes| &axes.directions) {
            (0..directions.columns()).for_each(|direction| z.push(weighted(&z, directions.column(direction))));
        }
        let step = |terms: &Vec<Term>| terms.iter().map(|&(axis, centre, factor)| (z[axis] - centre) * factor).sum();
        let unit =
            |rows: &Vec<Vec<Term>>| at(stage.unit, rows.iter().map(step).map(|step: f32| step * step).sum::<f32>());
        let units: Vec<f32> = self.units.iter().map(unit).collect();
        let sum = |(output, intercept): (usize, &f64)| {
            let line: f32 = stage.network.linear().map_or(0.0, |linear| weighted(&z, linear.column(output)));
            let terms = units.iter().zip(stage.network.weights().column(output));
            terms.fold(line, |sum, (unit, weight)| sum + unit * *weight as f32) + *intercept as f32
        };
        let mut outputs: Vec<f32> = stage.network.intercept().iter().enumerate().map(sum).collect();
        for (output, link) in &self.recipe.links {
            outputs[*output] = Row { inputs, outputs: &outputs }.value(link, &[]);
        }
        if self.recipe.is_softmax {
            let highest = outputs.iter().copied().fold(f32::MIN, f32::max);
            outputs.iter_mut().for_each(|output| *output = at(exp, *output - highest));
            let total: f32 = outputs.iter().sum();
            outputs.iter_mut().for_each(|output| *output /= total);
        }
        outputs
    }
}

#[cfg(test)]
mod tests {
    use super::super::formulas::{dip, log, sqrt};
    use super::*;

    #[test]
    fn the_elementary_functions_are_right_to_their_last_digits() {
        for step in -8700..8800 {
            let (x, epsilon) = (step as f32 / 100.0, f64::from(f32::EPSILON));
            let (wide, power) = (f64::from(x), x.exp());
            assert!((f64::from(at(exp, x)) / wide.exp() - 1.0).abs() < 1.5 * epsilon, "exp {x}");
            let logarithm = f64::from(power).ln();
            assert!((f64::from(at(log, power)) - logarithm).abs() < 1.5 * epsilon * wide.abs().max(1.0), "log {power}");
            assert!(x < -60.0 || (at(sqrt, power) / power.sqrt() - 1.0).abs() < 1e-5, "sqrt {power}");
        }
        for squares in (-300..30).map(|step| (step as f32 / 10.0).exp()) {
            assert!((f64::from(at(dip, squares)) / f64::from(-squares).exp_m1() - 1.0).abs() < 4e-7, "dip {squares}");
        }
        assert_eq!([at(exp, -1e30), at(exp, 0.0), at(exp, 100.0), at(sqrt, 0.0)], [0.0, 1.0, f32::INFINITY, 0.0]);
    }
}
