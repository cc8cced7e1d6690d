//! The runs so far, as points of their space.

use super::space::{Domain, Space};
use crate::data::Samples;
use crate::error::{Result, ensure, invalid};
use crate::numeric::stats;
use crate::table::{Content, Field, Table, find_name};
use crate::text::{count, list, quoted};

const FEWEST: usize = 3;
const MOST_LEVELS: usize = 100;

pub(super) struct Runs {
    /// With a domain for each input, in the table's order.
    pub space: Space,
    pub points: Vec<Vec<f64>>,
    /// Whether each lies in the space. The others still teach the model.
    pub is_inside: Vec<bool>,
    /// The inputs of `space`, then the target and the bounded outputs, which are NaN where a run failed.
    pub samples: Samples,
    pub notes: Vec<String>,
}

impl Runs {
    /// An input that `given` does not name gets the range or the levels that it has in the runs.
    pub fn of(mut samples: Samples, table: &Table, given: &Space) -> Result<Self> {
        let mut fields: Vec<Field> = samples.inputs.iter().chain(&samples.idle).cloned().collect();
        let names = table.names();
        fields.sort_by_key(|field| names.iter().position(|name| *name == field.name));
        let candidates: Vec<String> = fields.iter().map(|field| field.name.clone()).collect();
        let mut domains = vec![None; fields.len()];
        for (name, domain) in &given.inputs {
            let place = find_name(&candidates, name)?
                .ok_or_else(|| invalid!("there is no input {name:?}; the inputs are {}", quoted(&candidates)))?;
            ensure!(domains[place].replace(domain.clone()).is_none(), "{name:?} is given twice");
            samples.left_out.retain(|(other, _)| *other != candidates[place]);
        }
        let (mut space, mut inputs, mut columns, mut found) = (Space::new(), Vec::new(), Vec::new(), Vec::new());
        for (field, domain) in fields.into_iter().zip(domains) {
            let mut domain = match (domain, &field.content) {
                (Some(domain), _) => domain,
                _ if samples.inputs.iter().all(|input| input.name != field.name) => continue,
                (None, Content::Dates(..)) => {
                    samples.left_out.push((field.name, "a date".into()));
                    continue;
                }
                (None, content) => {
                    let domain = domain_of(content);
                    found.push(format!("{} ({domain})", field.name));
                    domain
                }
            };
            if let Some(row) = (0..samples.rows()).find(|&row| field.content.is_missing(row)) {
                let (place, name) = (samples.places[row], &field.name);
                return Err(invalid!(
                    "{place} has no value of {name:?}; fill it, or leave the column out with --ignore"
                ));
            }
            columns.push(places(&field, &mut domain)?);
            space.inputs.push((field.name.clone(), domain));
            inputs.push(field);
        }
        ensure!(!inputs.is_empty(), "no column is left as an input");
        space.check()?;
        samples.inputs = inputs;
        let rows = 0..samples.rows();
        let points = rows.clone().map(|row| columns.iter().map(|column| column[row].0).collect()).collect();
        let is_inside = rows.map(|row| columns.iter().all(|column| column[row].1)).collect();
        let mut notes: Vec<String> = samples.notes.iter().cloned().chain(samples.left_out_sentence()).collect();
        notes
            .extend((!found.is_empty()).then(|| format!("Inputs with the range of the runs so far: {}.", list(found))));
        let runs = Self { space, points, is_inside, samples, notes };
        runs.check_outputs().map(|()| runs)
    }

    fn check_outputs(&self) -> Result<()> {
        for Field { name, content } in &self.samples.targets {
            let values = content.numbers().ok_or_else(|| {
                invalid!("{name:?} must hold numbers; leave a failed run's cell empty, or name its word with --missing")
            })?;
            let known = values.iter().filter(|value| !value.is_nan()).count();
            ensure!(
                known >= FEWEST,
                "{name:?} is known for only {}, and at least {FEWEST} are needed; `design` plans the first runs",
                count(known, "run")
            );
        }
        Ok(())
    }

    /// The target for 0, and then each bounded output.
    pub fn values(&self, output: usize) -> &[f64] {
        self.samples.targets[output].content.numbers().unwrap_or_default()
    }
}

fn domain_of(content: &Content) -> Domain {
    let Some(values) = content.numbers() else {
        let Content::Categories { levels, .. } = content else { return Domain::Steps(Vec::new()) };
        return Domain::Levels { names: levels.clone(), offered: levels.len() };
    };
    let (low, high) = stats::range(values);
    let log = low > 0.0 && high > 30.0 * low && stats::median(values) < 0.15 * high;
    Domain::Range { low, high, log, whole: values.iter().all(|value| value.fract() == 0.0) }
}

/// Each run's place, and whether the domain offers it. Levels that only the runs have are added to the domain.
fn places(Field { name, content }: &Field, domain: &mut Domain) -> Result<Vec<(f64, bool)>> {
    if let (Domain::Steps(steps), None) = (&domain, content.numbers()) {
        *domain = Domain::Levels { offered: steps.len(), names: domain.names() };
    }
    if let Domain::Levels { names, offered } = domain {
        let cells = content.to_values();
        let place = |row: usize| {
            let cell = cells.text(row);
            let position = find_name(names, &cell)?.unwrap_or(names.len());
            names.extend((position == names.len()).then_some(cell));
            ensure!(TooLarge: names.len() <= MOST_LEVELS, "{name:?} has more than {MOST_LEVELS} levels");
            Ok(((position as f64 + 0.5) / *offered as f64, position < *offered))
        };
        return (0..cells.rows()).map(place).collect();
    }
    let Content::Numbers(values) = content else {
        return Err(invalid!("{name:?} does not hold numbers, so it needs levels and not a range"));
    };
    let place = |&value: &f64| {
        let place = domain.place(value);
        ensure!(place.abs() < 1e6, "a run has {name} = {value}, which is far from its range of {domain}");
        Ok(match domain {
            Domain::Range { low, high, .. } => (place, (*low..=*high).contains(&value)),
            _ => (place, domain.value(place) == value),
        })
    };
    values.iter().map(place).collect()
}
