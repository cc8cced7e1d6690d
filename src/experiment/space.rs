//! The inputs of an experiment, and the values that each may take.

use crate::error::{Result, ensure, invalid};
use crate::table::{Values, key};
use crate::text::{brief, exact, list};

pub(super) const MOST_INPUTS: usize = 100;

/// The ranges and levels of an experiment's inputs.
///
/// ```
/// # use rbfront::prelude::*;
/// let space = Space::new().range("speed", 1.0, 5.0).whole_range("blades", 3, 9).levels("gas", &["air", "argon"]);
/// assert_eq!(space.design(12, 0)?.rows(), 12);
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub(super) inputs: Vec<(String, Domain)>,
}

/// One input's values, each with a place in the unit interval. Equal lengths there are equally likely.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Domain {
    Range {
        low: f64,
        high: f64,
        log: bool,
        whole: bool,
    },
    /// Rising numbers.
    Steps(Vec<f64>),
    /// Those past the first `offered` were run before, and are not to be proposed.
    Levels {
        names: Vec<String>,
        offered: usize,
    },
}

impl Space {
    /// No inputs yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an input that takes any number from `low` to `high`.
    pub fn range(&self, name: &str, low: f64, high: f64) -> Self {
        self.with(name, Domain::Range { low, high, log: false, whole: false })
    }

    /// The same, with each decade as important as any other.
    pub fn log_range(&self, name: &str, low: f64, high: f64) -> Self {
        self.with(name, Domain::Range { low, high, log: true, whole: false })
    }

    /// Adds an input that takes the whole numbers from `low` to `high`.
    pub fn whole_range(&self, name: &str, low: i64, high: i64) -> Self {
        self.with(name, Domain::Range { low: low as f64, high: high as f64, log: false, whole: true })
    }

    /// Adds an input as the command line writes it: `LOW:HIGH`, then any of `:log` and `:whole`.
    pub fn range_from_text(&self, name: &str, text: &str) -> Result<Self> {
        let parts: Vec<&str> = text.split(':').map(str::trim).collect();
        let end = |place: usize| parts.get(place).and_then(|part| part.parse().ok());
        let (log, whole) = (parts.contains(&"log"), parts.contains(&"whole") || parts.contains(&"int"));
        match end(0).zip(end(1)) {
            Some((low, high)) if parts.len() == 2 + usize::from(log) + usize::from(whole) => {
                Ok(self.with(name, Domain::Range { low, high, log, whole }))
            }
            _ => Err(invalid!("the range of {name:?} is {text:?}; write it as 0.5:20, 0.001:10:log or 3:9:whole")),
        }
    }

    /// Adds an input that takes only these values. If all are numbers, their order counts. One level fixes the input.
    pub fn levels(&self, name: &str, levels: &[&str]) -> Self {
        let names: Vec<String> = levels.iter().map(|level| level.trim().to_owned()).collect();
        let is_code = |name: &str| name.starts_with('0') && name[1..].starts_with(|next: char| next.is_ascii_digit());
        let number = |name: &String| name.parse::<f64>().ok().filter(|number| number.abs() < 1e15 && !is_code(name));
        match names.iter().map(number).collect::<Option<Vec<f64>>>() {
            Some(mut steps) => {
                steps.sort_by(f64::total_cmp);
                self.with(name, Domain::Steps(steps))
            }
            None => self.with(name, Domain::Levels { offered: names.len(), names }),
        }
    }

    fn with(&self, name: &str, domain: Domain) -> Self {
        Self { inputs: [&self.inputs[..], &[(name.trim().to_owned(), domain)]].concat() }
    }

    pub(super) fn check(&self) -> Result<()> {
        let count = self.inputs.len();
        ensure!(TooLarge: count <= MOST_INPUTS, "there are {count} inputs, and the limit is {MOST_INPUTS}");
        for (place, (name, domain)) in self.inputs.iter().enumerate() {
            ensure!(!name.is_empty(), "every input needs a name");
            ensure!(self.inputs[..place].iter().all(|(other, _)| other != name), "{name:?} is given twice");
            if let &Domain::Range { low, high, log, whole } = domain {
                let given = format!("the range of {name:?} is {low} to {high}");
                ensure!((high - low).is_finite(), "{given}, but both ends must be finite");
                ensure!(low < high, "{given}, but its low end must be under its high one; one level fixes an input");
                ensure!(!log || low > 0.0, "{given}, but a logarithmic range must be above zero");
                ensure!(!whole || low.fract() == 0.0 && high.fract() == 0.0, "{given}, but both ends must be whole");
                continue;
            }
            let keys: std::collections::HashSet<String> = domain.names().iter().map(|level| key(level)).collect();
            ensure!(!keys.is_empty() && !keys.contains(""), "{name:?} has an empty level");
            ensure!(keys.len() == domain.names().len(), "{name:?} has a level twice");
        }
        Ok(())
    }

    pub(super) fn domains(&self) -> impl Iterator<Item = &Domain> + Clone {
        self.inputs.iter().map(|(_, domain)| domain)
    }

    /// Two different categories are as far apart as the ends of a range.
    pub(super) fn squared_distance(&self, one: &[f64], other: &[f64]) -> f64 {
        let term = |(domain, (&a, &b)): (&Domain, (&f64, &f64))| match domain.is_ordered() {
            true => (a - b) * (a - b),
            false => f64::from(domain.value(a) != domain.value(b)),
        };
        self.domains().zip(one.iter().zip(other)).map(term).sum()
    }

    /// The nearest point that can be run.
    pub(super) fn snapped(&self, point: &[f64]) -> Vec<f64> {
        self.domains().zip(point).map(|(domain, &place)| domain.place(domain.value(place))).collect()
    }

    /// One column for each input, in the user's units.
    pub(super) fn columns(&self, points: &[Vec<f64>]) -> Vec<(String, Values)> {
        let column = |(input, (name, domain)): (usize, &(String, Domain))| {
            let values = points.iter().map(|point| domain.value(point[input]));
            match domain {
                Domain::Levels { names, .. } => {
                    (name.clone(), Values::Text(values.map(|level| names[level as usize].clone()).collect()))
                }
                _ => (name.clone(), Values::Numbers(values.collect())),
            }
        };
        self.inputs.iter().enumerate().map(column).collect()
    }
}

impl Domain {
    /// Its levels as text; none for a range.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Range { .. } => Vec::new(),
            Self::Steps(steps) => steps.iter().map(|&step| exact(step)).collect(),
            Self::Levels { names, .. } => names.clone(),
        }
    }

    /// How many values it offers; `None` for a continuum.
    pub fn choices(&self) -> Option<usize> {
        match self {
            Self::Range { low, high, whole, .. } => whole.then_some((high - low + 1.0) as usize),
            Self::Steps(steps) => Some(steps.len()),
            Self::Levels { offered, .. } => Some(*offered),
        }
    }

    pub fn is_ordered(&self) -> bool {
        !matches!(self, Self::Levels { .. })
    }

    /// Whether its values are many enough to pass for a continuum.
    pub fn is_fine(&self) -> bool {
        self.is_ordered() && self.choices().is_none_or(|choices| choices > 8)
    }

    /// The value at a place, never outside the domain. For a level it is its position.
    pub fn value(&self, place: f64) -> f64 {
        let position = |count: usize| ((place * count as f64) as usize).min(count - 1);
        match *self {
            Self::Range { low, high, log, whole } => {
                let [from, to] = ends(low, high, log, whole);
                let bent = from + place.clamp(0.0, 1.0) * (to - from);
                let value = if log { bent.exp() } else { bent };
                // Digits past a millionth of the range would only clutter a table.
                let decimals = (6.0 - ((to - from) * if log { value } else { 1.0 }).log10().floor()).max(0.0) as usize;
                let rounded = format!("{value:.*}", if whole { 0 } else { decimals }).parse().unwrap_or(value);
                rounded.clamp(low, high) + 0.0
            }
            Self::Steps(ref steps) => steps[position(steps.len())],
            Self::Levels { offered, .. } => position(offered) as f64,
        }
    }

    /// The place of a value. It goes on beyond the unit interval, and is NaN where a logarithm fails.
    pub fn place(&self, value: f64) -> f64 {
        match *self {
            Self::Range { low, high, log, whole } => {
                let [from, to] = ends(low, high, log, whole);
                (if log { value.ln() } else { value } - from) / (to - from)
            }
            Self::Steps(ref steps) if steps.len() == 1 => 0.5 + (value - steps[0]) / steps[0].abs().max(1.0),
            Self::Steps(ref steps) => {
                let above = steps.partition_point(|&step| step < value).clamp(1, steps.len() - 1);
                (above as f64 - 0.5 + (value - steps[above - 1]) / (steps[above] - steps[above - 1]))
                    / steps.len() as f64
            }
            Self::Levels { offered, .. } => (value + 0.5) / offered as f64,
        }
    }
}

/// The ends of a range on its own scale. A whole number owns all that rounds to it.
fn ends(low: f64, high: f64, log: bool, whole: bool) -> [f64; 2] {
    let margin = if whole { 0.5 } else { 0.0 };
    [low - margin, high + margin].map(|end| if log { end.ln() } else { end })
}

impl std::fmt::Display for Domain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let &Self::Range { low, high, log, whole } = self else { return f.write_str(&list(self.names())) };
        let [whole, log] = [(whole, ", whole"), (log, ", logarithmic")].map(|(is, word)| if is { word } else { "" });
        write!(f, "{} to {}{whole}{log}", brief(low), brief(high))
    }
}
