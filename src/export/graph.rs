//! Expressions and tables as the nodes of an ONNX graph.

use std::collections::HashMap;

use super::Precision;
use super::expression::{Expression, INPUTS, Name, Operator, named};
use super::formulas::ramp;
use super::protobuf::{Attribute, DOUBLE, FLOAT, Graph, INT64, Node, Tensor};

/// The formulas that are operators.
const OPERATORS: [&str; 6] = ["Max", "Min", "Abs", "Exp", "Log", "Sqrt"];

/// Each method adds nodes or a constant, and returns the name of its value. A number of a row is rows × 1.
pub struct Builder<'a> {
    pub graph: Graph,
    precision: &'a Precision,
    /// The constants and columns that are there already.
    scalars: HashMap<u64, String>,
    columns: HashMap<(String, usize), String>,
}

pub type Names<'a> = &'a [(&'static str, String)];

impl<'a> Builder<'a> {
    pub fn new(precision: &'a Precision) -> Self {
        Self { graph: Graph::default(), precision, scalars: HashMap::new(), columns: HashMap::new() }
    }

    /// The type of its numbers.
    pub fn real(&self) -> i32 {
        if self.precision.is_single { FLOAT } else { DOUBLE }
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str]) -> String {
        self.node_with(operator, inputs, Vec::new())
    }

    pub fn node_with(&mut self, operator: &str, inputs: &[&str], attribute: Vec<Attribute>) -> String {
        let output = format!("v{}", self.graph.node.len());
        let input = inputs.iter().map(|&input| input.into()).collect();
        self.graph.node.push(Node { input, output: output.clone(), op_type: operator.into(), attribute });
        output
    }

    fn constant(&mut self, shape: &[usize], tensor: Tensor) -> String {
        let (name, dims) = (format!("c{}", self.graph.initializer.len()), shape.iter().map(|&size| size as i64));
        self.graph.initializer.push(Tensor { name: name.clone(), dims: dims.collect(), ..tensor });
        name
    }

    fn numbers(&mut self, shape: &[usize], values: &[f64]) -> String {
        let mut tensor = Tensor { data_type: self.real(), ..Tensor::default() };
        match self.precision.is_single {
            true => tensor.float_data = values.iter().map(|&value| self.precision.narrowed(value)).collect(),
            false => tensor.double_data = values.to_vec(),
        }
        self.constant(shape, tensor)
    }

    /// A row has two dimensions even when it is one number: ONNX Runtime would round a scalar factor to single precision.
    pub fn row(&mut self, values: &[f64]) -> String {
        self.numbers(&[1, values.len()], values)
    }

    pub fn number(&mut self, value: f64) -> String {
        let name = self.scalars.get(&value.to_bits()).cloned().unwrap_or_else(|| self.row(&[value]));
        self.scalars.insert(value.to_bits(), name.clone());
        name
    }

    fn integer(&mut self, value: usize) -> String {
        self.constant(&[1], Tensor { data_type: INT64, int64_data: vec![value as i64], ..Tensor::default() })
    }

    pub fn with_table(&mut self, operator: &str, left: &str, shape: &[usize], rows: &[Vec<f64>]) -> String {
        let right = self.numbers(shape, &rows.concat());
        self.node(operator, &[left, &right])
    }

    pub fn sum(&mut self, values: &str, axis: usize, keeps_axis: bool) -> String {
        let axis = self.integer(axis);
        self.node_with("ReduceSum", &[values, &axis], vec![Attribute::integer("keepdims", keeps_axis.into())])
    }

    pub fn column(&mut self, of: &str, place: usize) -> String {
        let name = self.columns.get(&(of.into(), place)).cloned().unwrap_or_else(|| {
            let place = self.integer(place);
            self.node_with("Gather", &[of, &place], vec![Attribute::integer("axis", 1)])
        });
        self.columns.insert((of.into(), place), name.clone());
        name
    }

    pub fn beside(&mut self, parts: &[String]) -> String {
        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        self.node_with("Concat", &parts, vec![Attribute::integer("axis", 1)])
    }

    pub fn values(&mut self, expressions: &[Expression], names: Names<'_>) -> Vec<String> {
        expressions.iter().map(|expression| self.value(expression, names)).collect()
    }

    /// `names` has the arrays too, but for the inputs.
    pub fn value(&mut self, expression: &Expression, names: Names<'_>) -> String {
        match expression {
            Expression::Number(number) => self.number(*number),
            Expression::Name(name) => named(names, name),
            Expression::Item(INPUTS, place) => self.column(INPUTS, *place),
            Expression::Item(array, place) => self.column(&named(names, array), *place),
            Expression::Apply(operator, operands) => {
                let operands = self.values(operands, names);
                self.apply(*operator, &operands.iter().map(String::as_str).collect::<Vec<_>>())
            }
            Expression::Call(formula, arguments) => {
                let arguments = self.values(arguments, names);
                match OPERATORS.iter().find(|operator| operator.eq_ignore_ascii_case(formula.name)) {
                    Some(operator) => self.node(operator, &arguments.iter().map(String::as_str).collect::<Vec<_>>()),
                    None => formula.run(arguments, |step, names| self.value(step, names)),
                }
            }
            Expression::Curve { x, origin, slope, ramps } => {
                let mut names = vec![("x", self.value(x, names))];
                let line = self.value(&(*slope * (Name("x") - *origin)), &names);
                if ramps.is_empty() {
                    return line;
                }
                for (place, name) in ["centres", "sharpnesses", "heights"].into_iter().enumerate() {
                    names.push((name, self.row(&ramps.iter().map(|ramp| ramp[place]).collect::<Vec<_>>())));
                }
                let each = self.value(&ramp(Name("x"), Name("centres"), Name("sharpnesses"), Name("heights")), &names);
                let all = self.sum(&each, 1, true);
                self.node("Add", &[&line, &all])
            }
            Expression::Lookup { input, values, missing, .. } => self.lookup(*input, values, *missing),
        }
    }

    fn apply(&mut self, operator: Operator, operands: &[&str]) -> String {
        let (name, arity) = match operator {
            Operator::Add => ("Add", 2),
            Operator::Subtract => ("Sub", 2),
            Operator::Multiply => ("Mul", 2),
            Operator::Divide => ("Div", 2),
            Operator::Negate => ("Neg", 1),
            Operator::IfLess => ("Less", 2),
            Operator::IfNan => ("IsNaN", 1),
            Operator::IfFinite => {
                let (size, infinity) = (self.node("Abs", &operands[..1]), self.number(f64::INFINITY));
                return self.apply(Operator::IfLess, &[&size, &infinity, operands[1], operands[2]]);
            }
            Operator::Truncate => {
                let whole = self.cast(operands[0], INT64);
                return self.cast(&whole, self.real());
            }
            Operator::PowerOfTwo => {
                let two = self.number(2.0);
                return self.node("Pow", &[&two, operands[0]]);
            }
            Operator::Exponent => unreachable!("only the logarithm reads bits, and that is an operator"),
        };
        let value = self.node(name, &operands[..arity]);
        match operands[arity..] {
            [then, otherwise] => self.node("Where", &[&value, then, otherwise]),
            _ => value,
        }
    }

    fn cast(&mut self, value: &str, to: i32) -> String {
        self.node_with("Cast", &[value], vec![Attribute::integer("to", to.into())])
    }

    fn lookup(&mut self, input: usize, values: &[f64], missing: usize) -> String {
        let [zero, missing, unseen] = [0, missing, values.len() - 1].map(|code| self.number(code as f64));
        let x = self.column(INPUTS, input);
        let code = self.apply(Operator::IfNan, &[&x, &missing, &x]);
        let mut nearest = self.node("Max", &[&code, &zero]);
        nearest = self.node("Min", &[&nearest, &unseen]);
        nearest = self.apply(Operator::Truncate, &[&nearest]);
        let known = self.node("Equal", &[&nearest, &code]);
        let place = self.node("Where", &[&known, &code, &unseen]);
        let (place, values) = (self.cast(&place, INT64), self.numbers(&[values.len()], values));
        self.node("Gather", &[&values, &place])
    }
}
