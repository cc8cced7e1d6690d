//! Arithmetic on one row, written once and then printed in each language, built into a graph, or run.

/// The arrays that an expression may read: the row, the network's sums, and the logarithm of the local noise.
pub const INPUTS: &str = "inputs";
pub const OUTPUTS: &str = "outputs";
pub const NOISE: &str = "noise";

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    /// `a < b ? then : otherwise`.
    IfLess,
    /// `x is NaN ? then : otherwise`.
    IfNan,
    /// The same for a number that is neither NaN nor infinite.
    IfFinite,
    /// The whole part of a number below 2³¹.
    Truncate,
    /// These two work on the bits of a `float`: 2ˣ for a whole x, and `⌊log₂ x⌋`.
    PowerOfTwo,
    Exponent,
}

/// A parameter, or a value that was named.
#[derive(Clone, Copy)]
pub struct Name(pub &'static str);

#[derive(Clone)]
pub enum Expression {
    Number(f64),
    Name(&'static str),
    Item(&'static str, usize),
    Apply(Operator, Vec<Expression>),
    Call(&'static Formula, Vec<Expression>),
    /// `slope · (x − origin)` plus ramps, each with a centre, a sharpness and a height.
    Curve {
        x: Box<Expression>,
        origin: f64,
        slope: f64,
        ramps: Vec<Vec<f64>>,
    },
    /// The value at a category's code. The last is for an unseen one, and NaN has the code `missing`.
    Lookup {
        input: usize,
        values: Vec<f64>,
        missing: usize,
        /// If few values differ from the others: that of the others, and which have their own.
        shared: Option<(f64, Vec<bool>)>,
    },
}

/// A function of numbers, which an exported file defines if it calls it.
pub struct Formula {
    pub name: &'static str,
    pub comment: &'static str,
    pub parameters: &'static [&'static str],
    pub steps: Vec<(&'static str, Expression)>,
    pub result: Expression,
}

impl Formula {
    /// Its result in any kind of value, given a way to work out an expression among named ones.
    pub fn run<T>(&self, arguments: Vec<T>, mut value: impl FnMut(&Expression, &[(&'static str, T)]) -> T) -> T {
        let mut names: Vec<_> = self.parameters.iter().copied().zip(arguments).collect();
        for (name, step) in &self.steps {
            names.push((name, value(step, &names)));
        }
        value(&self.result, &names)
    }
}

/// The latest value of a name. [`formulas`] lets no formula use a name that it has not given a value.
pub fn named<T: Clone + Default>(names: &[(&'static str, T)], name: &str) -> T {
    names.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value.clone()).unwrap_or_default()
}

/// Turns each function into a [`Formula`], and into a Rust function of the same name that gives a call to it.
macro_rules! formulas {
    ($($(#[doc = $comment:literal])? fn $name:ident($($parameter:ident),+) {
        $(let $step:ident = $value:expr;)*
        $result:expr
    })+) => {$(
        pub fn $name($($parameter: impl Into<Expression>),+) -> Expression {
            static FORMULA: std::sync::LazyLock<Formula> = std::sync::LazyLock::new(|| {
                $(let $parameter = Name(stringify!($parameter));)+
                $(let $step = Name(stringify!($step));)*
                Formula {
                    name: stringify!($name),
                    comment: concat!($($comment)?),
                    parameters: &[$(stringify!($parameter)),+],
                    steps: vec![$((stringify!($step), $value)),*],
                    result: $result,
                }
            });
            Expression::Call(&FORMULA, vec![$($parameter.into()),+])
        }
    )+};
}

pub(super) use formulas;

impl From<f64> for Expression {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<Name> for Expression {
    fn from(name: Name) -> Self {
        Self::Name(name.0)
    }
}

impl Operator {
    pub fn of(self, operand: impl Into<Expression>) -> Expression {
        Expression::Apply(self, vec![operand.into()])
    }
}

pub fn if_less(
    a: impl Into<Expression>,
    b: impl Into<Expression>,
    then: impl Into<Expression>,
    otherwise: impl Into<Expression>,
) -> Expression {
    Expression::Apply(Operator::IfLess, vec![a.into(), b.into(), then.into(), otherwise.into()])
}

pub fn if_nan(x: Name, then: impl Into<Expression>, otherwise: impl Into<Expression>) -> Expression {
    Expression::Apply(Operator::IfNan, vec![x.into(), then.into(), otherwise.into()])
}

pub fn if_finite(x: Name, then: impl Into<Expression>, otherwise: impl Into<Expression>) -> Expression {
    Expression::Apply(Operator::IfFinite, vec![x.into(), then.into(), otherwise.into()])
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident $operator:ident),+) => {$(
        arithmetic!(@ $trait $method $operator: Expression, Expression; Expression, Name; Expression, f64;
            Name, Expression; Name, Name; Name, f64; f64, Expression; f64, Name);
    )+};
    (@ $trait:ident $method:ident $operator:ident: $($left:ty, $right:ty);+) => {$(
        impl std::ops::$trait<$right> for $left {
            type Output = Expression;

            fn $method(self, right: $right) -> Expression {
                Expression::Apply(Operator::$operator, vec![self.into(), right.into()])
            }
        }
    )+};
}

arithmetic!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);
