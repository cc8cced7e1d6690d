//! A comparison's tables as they are shown.

use std::collections::BTreeMap;

use crate::compare::{Comparison, Pair, Ranking, Standing, TableResult};
use crate::numeric::stats;
use crate::report::Grid;
use crate::report::grid::{Cell, cell};
use crate::text::{count, list, number, p_value, significant};

fn name(standing: &Standing) -> String {
    format!("{}{}", standing.method, if standing.failures > 0 { " †" } else { "" })
}

fn interval(pair: &Pair) -> String {
    let (low, high) = pair.interval;
    if low.is_finite() { format!("{} to {}", significant(low, 2), significant(high, 2)) } else { "unbounded".into() }
}

fn seconds(seconds: Option<f64>) -> Cell {
    cell(significant(seconds.unwrap_or(f64::NAN), 2))
}

pub fn standings(ranking: &Ranking) -> Grid {
    let testable = ranking.tables_needed().is_none();
    let smallest = ranking.smallest_close().filter(|_| testable);
    let row = |(place, standing): (usize, &Standing)| {
        let mut cells = vec![cell(place + 1), cell(name(standing)).marked(smallest == Some(place))];
        cells.extend(standing.mean_rank.map(|rank| cell(format!("{rank:.2}"))));
        cells.push(cell(number(standing.score())));
        if testable {
            let against_best = |pair: &Pair| [significant(pair.difference, 2), interval(pair), p_value(pair.corrected)];
            cells.extend(ranking.pair(0, place).map(against_best).unwrap_or_default().map(cell));
        }
        cells.extend([
            cell(standing.units.map_or("–".into(), |units| format!("{units:.0}"))),
            seconds(standing.seconds),
        ]);
        cells
    };
    let measure = ranking.measure();
    let header =
        ["", "method"].into_iter().chain(ranking.metric.is_none().then_some("mean rank")).chain([measure.as_str()]);
    let tests = ["minus the best", "95% interval", "corrected p"].into_iter().filter(|_| testable);
    Grid::new(header.chain(tests).chain(["units", "seconds"]), ranking.standings.iter().enumerate().map(row))
}

/// The corrected p-value of every pair.
pub fn matrix(ranking: &Ranking) -> Grid {
    let others = ranking.standings.len() - 1;
    let row = |(place, standing): (usize, &Standing)| {
        let against = |other: usize| match ranking.pair(other, place).filter(|_| other < place) {
            Some(pair) if pair.corrected < 0.001 => cell("<0.001").marked(pair.differ()),
            Some(pair) => cell(p_value(pair.corrected)).marked(pair.differ()),
            None => cell(""),
        };
        [cell(place + 1), cell(name(standing))].into_iter().chain((0..others).map(against)).collect()
    };
    let header = [String::new(), "method".into()].into_iter().chain((1..=others).map(|place| place.to_string()));
    Grid::new(header, ranking.standings.iter().enumerate().map(row))
}

pub fn pairs(ranking: &Ranking) -> Grid {
    let row = |pair: &Pair| {
        let [better, worse] = [pair.better, pair.worse].map(|place| cell(name(&ranking.standings[place])));
        let numbers = [number(pair.difference), interval(pair), p_value(pair.p_value)].map(cell);
        [better, worse]
            .into_iter()
            .chain(numbers)
            .chain([cell(p_value(pair.corrected)).marked(pair.differ())])
            .collect()
    };
    Grid::new(
        ["better", "worse", "difference", "95% interval", "p alone", "corrected p"],
        ranking.pairs.iter().map(row),
    )
}

/// Each method's mean score on each table. Those that cannot be told from a table's best are marked.
pub fn by_table(comparison: &Comparison) -> Grid {
    let ranked = &comparison.ranking().standings;
    let others = comparison
        .searches
        .iter()
        .map(|(method, _)| method)
        .filter(|method| ranked.iter().all(|one| one.method != **method));
    let row = |(method, rank): (&String, Option<f64>)| {
        let score = |TableResult { ranking, .. }: &TableResult| {
            let Some(place) = ranking.standings.iter().position(|one| one.method == *method) else {
                return cell("–");
            };
            let standing = &ranking.standings[place];
            let text = format!("{}{}", number(standing.score()), if standing.failures > 0 { " †" } else { "" });
            cell(text).marked(ranking.pair(0, place).is_none_or(|pair| !pair.differ()))
        };
        let rank = cell(rank.map_or("–".into(), |rank| format!("{rank:.2}")));
        [cell(method)].into_iter().chain(comparison.tables.iter().map(score)).chain([rank]).collect()
    };
    let tables = comparison.tables.iter().map(|table| format!("{} ({})", table.name, table.ranking.measure()));
    let methods = ranked.iter().map(|one| (&one.method, one.mean_rank)).chain(others.map(|method| (method, None)));
    Grid::new(["method".into()].into_iter().chain(tables).chain(["mean rank".into()]), methods.map(row))
}

pub fn failures(comparison: &Comparison) -> Grid {
    let rows = comparison.tables.iter().flat_map(|table| {
        table
            .failures
            .iter()
            .map(|one| vec![cell(&table.name), cell(&one.method), cell(one.repeat), cell(one.fold), cell(&one.cause)])
    });
    Grid::new(["table", "method", "repeat", "fold", "cause"], rows)
}

pub fn absences(comparison: &Comparison) -> Grid {
    let rows = comparison.tables.iter().flat_map(|table| {
        let alike = table.absent.chunk_by(|a, b| a.1 == b.1);
        alike.map(|absent| {
            vec![cell(&table.name), cell(list(absent.iter().map(|(method, _)| method))), cell(&absent[0].1)]
        })
    });
    Grid::new(["table", "absent", "reason"], rows)
}

pub fn data(comparison: &Comparison) -> Grid {
    let row = |table: &TableResult| {
        let parts = table.folds.iter().map(|(_, number)| *number).max().unwrap_or(1);
        vec![
            cell(&table.name).detail(table.credit.unwrap_or("")),
            cell(&table.description).detail(table.notes.join(" ")),
            cell(format!("{parts} folds, {}", count(table.folds.len() / parts, "repeat"))),
            cell(table.ranking.measure()),
        ]
    };
    Grid::new(["table", "holds", "split", "tested by"], comparison.tables.iter().map(row))
}

pub fn methods(comparison: &Comparison) -> Grid {
    let row = |(method, search): &(String, String)| {
        let all = comparison.tables.iter().flat_map(|table| &table.records).filter(|(name, _)| name == method);
        let records: Vec<_> = all.flat_map(|(_, records)| records).collect();
        let mut choices = BTreeMap::new();
        records
            .iter()
            .filter(|record| !record.choice.is_empty())
            .for_each(|record| *choices.entry(&record.choice).or_insert(0) += 1);
        let usual = choices.into_iter().max_by_key(|(_, times)| *times);
        let usual = usual.map(|(choice, times)| format!("most often: {choice} ({times} of {} folds)", records.len()));
        let times: Vec<f64> = records.iter().filter_map(|record| record.seconds).collect();
        vec![cell(method), cell(search).detail(usual.unwrap_or_default()), seconds(Some(stats::mean(&times)))]
    };
    Grid::new(
        ["method", "what it tunes, on a fold's training rows alone", "seconds a fold"],
        comparison.searches.iter().map(row),
    )
}
