//! Expressions and tables as the text of a language.

use serde::Serialize;

use super::expression::{Expression, Formula, INPUTS, Operator};
use super::formulas::ramp;
use super::{Language, Precision};
use crate::network::Sparse;

/// The formulas that a language's library has in double precision, by their names in C, Rust and Python.
const LIBRARY: [(&str, [&str; 3]); 6] = [
    ("max", ["fmax", "f64::max", "np.maximum"]),
    ("min", ["fmin", "f64::min", "np.minimum"]),
    ("abs", ["fabs", "f64::abs", "np.abs"]),
    ("exp", ["exp", "f64::exp", "np.exp"]),
    ("log", ["log", "f64::ln", "np.log"]),
    ("sqrt", ["sqrt", "f64::sqrt", "np.sqrt"]),
];

/// How tightly some text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Sum,
    Product,
    Whole,
}

/// A function to define. One without a result is written out in the templates.
#[derive(Default, Serialize)]
pub struct Helper {
    name: &'static str,
    comment: &'static str,
    parameters: &'static [&'static str],
    steps: Vec<(&'static str, String)>,
    result: String,
}

#[derive(Serialize)]
pub struct Table {
    name: String,
    rows: usize,
    /// Zero for a plain list.
    columns: usize,
    is_bits: bool,
    values: String,
}

/// It gathers the helpers and tables that its text needs, each helper after those that it calls.
pub struct Printer<'a> {
    language: Language,
    precision: &'a Precision,
    /// What the names of C start with.
    prefix: &'a str,
    defined: Vec<&'static str>,
    numbered: usize,
    pub helpers: Vec<Helper>,
    pub tables: Vec<Table>,
}

impl<'a> Printer<'a> {
    pub fn new(language: Language, precision: &'a Precision, prefix: &'a str) -> Self {
        Self { language, precision, prefix, defined: Vec::new(), numbered: 0, helpers: Vec::new(), tables: Vec::new() }
    }

    fn pick<T>(&self, [c, rust, python]: [T; 3]) -> T {
        match self.language {
            Language::C => c,
            Language::Rust => rust,
            _ => python,
        }
    }

    pub fn text(&mut self, expression: &Expression) -> String {
        self.bound(expression, Binding::Choice)
    }

    fn texts(&mut self, expressions: &[Expression]) -> Vec<String> {
        expressions.iter().map(|expression| self.text(expression)).collect()
    }

    /// In brackets unless it holds together at least so tightly.
    fn bound(&mut self, expression: &Expression, least: Binding) -> String {
        let (text, binding) = match expression {
            Expression::Apply(operator, operands) => self.apply(*operator, operands),
            Expression::Number(number) => (self.number(*number), Binding::Whole),
            Expression::Name(name) => ((*name).into(), Binding::Whole),
            Expression::Item(array, place) => (format!("{array}[{place}]"), Binding::Whole),
            Expression::Call(formula, arguments) => {
                (format!("{}({})", self.formula(formula), self.texts(arguments).join(", ")), Binding::Whole)
            }
            Expression::Curve { x, origin, slope, ramps } => (self.curve(x, *origin, *slope, ramps), Binding::Whole),
            Expression::Lookup { input, values, missing, shared } => {
                let place =
                    format!("{}({INPUTS}[{input}], {}, {missing})", self.written_out("place"), values.len() - 1);
                (self.lookup(&place, values, shared.as_ref()), Binding::Whole)
            }
        };
        if binding < least { format!("({text})") } else { text }
    }

    fn apply(&mut self, operator: Operator, operands: &[Expression]) -> (String, Binding) {
        // Rounding depends on the order, so a right operand keeps its brackets.
        let (sign, left, right) = match operator {
            Operator::Add => ("+", Binding::Sum, Binding::Product),
            Operator::Subtract => ("-", Binding::Sum, Binding::Product),
            Operator::Multiply => ("*", Binding::Product, Binding::Whole),
            Operator::Divide => ("/", Binding::Product, Binding::Whole),
            Operator::Negate => return (format!("-{}", self.bound(&operands[0], Binding::Whole)), Binding::Product),
            Operator::IfLess | Operator::IfNan | Operator::IfFinite => {
                return (self.choice(operator, operands), Binding::Choice);
            }
            Operator::Truncate => return self.on_bits("truncate", operands),
            Operator::PowerOfTwo => return self.on_bits("power_of_two", operands),
            Operator::Exponent => return self.on_bits("exponent", operands),
        };
        (format!("{} {sign} {}", self.bound(&operands[0], left), self.bound(&operands[1], right)), left)
    }

    fn on_bits(&mut self, name: &'static str, operands: &[Expression]) -> (String, Binding) {
        (format!("{}({})", self.written_out(name), self.text(&operands[0])), Binding::Whole)
    }

    fn lookup(&mut self, place: &str, values: &[f64], shared: Option<&(f64, Vec<bool>)>) -> String {
        let name = self.numbered("lookup");
        let Some((shared, has_own)) = shared else { return format!("{}[{place}]", self.list(&name, values)) };
        let own = Sparse::of(values.iter().zip(has_own).map(|(&value, has_own)| has_own.then_some([value])));
        let (table, function) = (self.sparse_tables(&name, &own), self.written_out("own_or_shared"));
        let tables = self.pick([
            format!("{table}_bits, {table}"),
            format!("&{table}_BITS, &{table}"),
            format!("{table}_BITS, {table}"),
        ]);
        format!("{function}({tables}, {place}, {})", self.number(*shared))
    }

    fn choice(&mut self, operator: Operator, operands: &[Expression]) -> String {
        let parts: Vec<String> = operands.iter().map(|operand| self.bound(operand, Binding::Sum)).collect();
        let (x, then, otherwise) = (&parts[0], &parts[parts.len() - 2], &parts[parts.len() - 1]);
        let condition = match operator {
            Operator::IfLess => format!("{x} < {}", parts[1]),
            Operator::IfFinite => {
                self.pick([format!("isfinite({x})"), format!("{x}.is_finite()"), format!("np.isfinite({x})")])
            }
            _ => self.pick([format!("isnan({x})"), format!("{x}.is_nan()"), format!("np.isnan({x})")]),
        };
        self.pick([
            format!("{condition} ? {then} : {otherwise}"),
            format!("if {condition} {{ {then} }} else {{ {otherwise} }}"),
            format!("np.where({condition}, {then}, {otherwise})"),
        ])
    }

    fn curve(&mut self, x: &Expression, origin: f64, slope: f64, ramps: &[Vec<f64>]) -> String {
        self.function(&ramp(0.0, 0.0, 0.0, 0.0));
        let ramps = if ramps.is_empty() {
            self.pick(["0, 0", "&[]", "[]"]).into()
        } else {
            let name = self.numbered("ramps");
            let table = self.table(&name, ramps);
            self.pick([format!("{table}, {}", ramps.len()), format!("&{table}"), table])
        };
        let (curve, x) = (self.written_out("curve"), self.text(x));
        format!("{curve}({x}, {}, {}, {ramps})", self.number(origin), self.number(slope))
    }

    /// The name of the formula that a call is to, for a template to call it too.
    pub fn function(&mut self, call: &Expression) -> String {
        let Expression::Call(formula, _) = call else { return String::new() };
        self.formula(formula)
    }

    fn formula(&mut self, formula: &'static Formula) -> String {
        let Formula { name, comment, parameters, steps, result } = formula;
        if let Some((_, names)) = LIBRARY.iter().find(|(own, _)| own == name && !self.precision.is_single) {
            return self.pick(*names).into();
        }
        if !self.defined.contains(name) {
            self.defined.push(name);
            let steps = steps.iter().map(|(name, step)| (*name, self.text(step))).collect();
            let result = self.text(result);
            self.helpers.push(Helper { name, comment, parameters, steps, result });
        }
        self.written_out(name)
    }

    fn written_out(&mut self, name: &'static str) -> String {
        if !self.defined.contains(&name) {
            self.defined.push(name);
            self.helpers.push(Helper { name, ..Helper::default() });
        }
        self.pick([format!("{}_{name}", self.prefix), name.into(), format!("_{name}")])
    }

    fn numbered(&mut self, kind: &str) -> String {
        self.numbered += 1;
        format!("{kind}_{}", self.numbered)
    }

    fn number(&self, number: f64) -> String {
        match (number.is_nan(), self.precision.is_single) {
            (true, is_single) => self.pick(["NAN", if is_single { "f32::NAN" } else { "f64::NAN" }, "np.nan"]).into(),
            (false, true) => format!("{:?}{}", self.precision.narrowed(number), self.pick(["f", "", ""])),
            (false, false) => format!("{number:?}"),
        }
    }

    fn bracketed(&self, items: Vec<String>, indent: &str) -> String {
        let lines: Vec<String> = items.chunks(5).map(|line| line.join(", ")).collect();
        let [open, close] = self.pick([["{", "}"], ["[", "]"], ["[", "]"]]);
        format!("{open}{}{close}", lines.join(&format!(",\n{indent}")))
    }

    fn row(&self, values: &[f64], indent: &str) -> String {
        self.bracketed(values.iter().map(|value| self.number(*value)).collect(), indent)
    }

    /// C has no empty arrays, so those are left out, and have no name.
    fn add(&mut self, name: &str, [rows, columns]: [usize; 2], is_bits: bool, values: String) -> String {
        if rows == 0 {
            return String::new();
        }
        let capitals = name.to_uppercase();
        let name = self.pick([format!("{}_{name}", self.prefix), capitals.clone(), format!("_{capitals}")]);
        self.tables.push(Table { name: name.clone(), rows, columns, is_bits, values });
        name
    }

    pub fn list(&mut self, name: &str, values: &[f64]) -> String {
        self.add(name, [values.len(), 0], false, self.row(values, "    "))
    }

    pub fn table(&mut self, name: &str, rows: &[Vec<f64>]) -> String {
        let columns = rows.first().map_or(0, Vec::len);
        let lines: String = rows.iter().map(|row| format!("    {},\n", self.row(row, "     "))).collect();
        let values = self.bracketed(vec![format!("\n{lines}")], "");
        self.add(name, [if columns == 0 { 0 } else { rows.len() }, columns], false, values)
    }

    /// The name of its numbers; that of its bits has `_bits` after it.
    pub fn sparse(&mut self, name: &str, table: &Sparse) -> String {
        if !table.bits.is_empty() {
            self.written_out("sparse");
        }
        self.sparse_tables(name, table)
    }

    fn sparse_tables(&mut self, name: &str, table: &Sparse) -> String {
        let words = self.bracketed(table.bits.iter().map(|word| format!("{word:#010x}")).collect(), "    ");
        self.add(&format!("{name}_bits"), [table.bits.len(), 0], true, words);
        self.list(name, &table.values)
    }
}
