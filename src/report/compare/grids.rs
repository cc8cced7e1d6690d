//! A comparison's tables as they are shown.

use std::collections::BTreeMap;

use crate::compare::{Comparison, Metric, Pair, Ranking, Standing, TableResult};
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

/// The tests of a ranking. That of one `table` has all its metrics.
pub fn standings(ranking: &Ranking, table: Option<&TableResult>) -> Grid {
    let testable = ranking.tables_needed().is_none();
    let smallest = ranking.smallest_close().filter(|_| testable);
    let row = |(place, standing): (usize, &Standing)| {
        let mut cells = vec![cell(place + 1), cell(name(standing)).marked(smallest == Some(place))];
        cells.extend(standing.mean_rank.map(|rank| cell(format!("{rank:.2}"))));
        match table {
            Some(table) => cells.extend(table.metrics.iter().map(|&metric| score(table, &standing.method, metric))),
            None => cells.push(cell(number(standing.score()))),
        }
        if testable {
            let test = |pair: Pair| [significant(pair.difference, 2), interval(&pair), p_value(pair.corrected)];
            cells.extend(ranking.excess(place).map(test).unwrap_or_default().map(cell));
        }
        cells.extend([
            cell(standing.units.map_or("–".into(), |units| format!("{units:.0}"))),
            seconds(standing.seconds),
        ]);
        cells
    };
    let mut header = vec![String::new(), "method".into()];
    header.extend(table.map_or(vec!["mean rank".into(), ranking.measure()], |table| {
        table.metrics.iter().map(Metric::to_string).collect()
    }));
    let behind = format!("behind {}", ranking.standings[ranking.reference()].method);
    let tests = [behind.as_str(), "joint 95% interval", "corrected p"].into_iter().filter(|_| testable);
    header.extend(tests.chain(["units", "seconds"]).map(String::from));
    Grid::new(header, ranking.standings.iter().enumerate().map(row))
}

fn score(table: &TableResult, method: &str, metric: Metric) -> Cell {
    let shown = |(mean, spread)| cell(number(mean)).detail(format!("± {}", significant(spread, 2)));
    table.mean_and_spread(method, metric).map_or(cell("–"), shown)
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
        let needed = pair.more_needed.map_or(if pair.differ() { "" } else { "∞" }.into(), |more| more.to_string());
        [better, worse]
            .into_iter()
            .chain(numbers)
            .chain([cell(p_value(pair.corrected)).marked(pair.differ()), cell(needed)])
            .collect()
    };
    let more = if ranking.metric.is_some() { "more repeats to settle it" } else { "more tables to settle it" };
    Grid::new(
        ["better", "worse", "difference", "joint 95% interval", "p alone", "corrected p", more],
        ranking.pairs.iter().map(row),
    )
}

/// Each method's score by each metric of each table. The best by the tested metric is marked; and all that do not
/// differ from it, unless a control leaves that untested.
pub fn by_table(comparison: &Comparison) -> Grid {
    let ranked = &comparison.ranking().standings;
    let all = comparison.searches.iter().map(|(method, _)| method);
    let others = all.filter(|method| ranked.iter().all(|one| one.method != **method));
    let methods: Vec<&String> = ranked.iter().map(|one| &one.method).chain(others).collect();
    let row = |(table, metric): (&TableResult, Metric)| {
        let ranking = &table.ranking;
        let of_method = |method: &&String| {
            let mut shown = score(table, method, metric);
            if let Some(place) = ranking.standings.iter().position(|one| one.method == **method) {
                shown.text += if ranking.standings[place].failures > 0 { " †" } else { "" };
                let is_tied = ranking.control.is_none() && ranking.pair(0, place).is_some_and(|pair| !pair.differ());
                shown.marked = metric == table.metrics[0] && (place == 0 || is_tied);
            }
            shown
        };
        [cell(&table.name), cell(metric)].into_iter().chain(methods.iter().map(of_method)).collect()
    };
    let rows = comparison.tables.iter().flat_map(|table| table.metrics.iter().map(move |&metric| (table, metric)));
    let rank = |place: usize| {
        ranked.get(place).and_then(|one| one.mean_rank).map_or("–".into(), |rank| format!("{rank:.2}"))
    };
    let ranks = [cell("mean rank"), cell("")].into_iter().chain((0..methods.len()).map(rank).map(cell)).collect();
    Grid::new(
        ["table", "metric"].into_iter().chain(methods.iter().map(|name| name.as_str())),
        rows.map(row).chain([ranks]),
    )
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
