//! A ranking in plain sentences.

use super::{Ranking, Standing};
use crate::text::{count, list, number, p_value};

impl Standing {
    fn described(&self) -> String {
        match self.units {
            Some(units) => format!("{} ({})", self.method, count(units.round() as usize, "unit")),
            None => self.method.clone(),
        }
    }
}

impl Ranking {
    /// Which method is best, whether its lead is real, and the smallest model that is close to it.
    pub fn conclusion(&self) -> Vec<String> {
        let best = &self.standings[0];
        let tied = self.standings[1..].iter().filter(|other| match self.metric {
            Some(_) => other.score() <= best.score(),
            None => other.mean_rank == best.mean_rank,
        });
        let ties = list(tied.map(|other| &other.method));
        let ties = if ties.is_empty() { ties } else { format!(", tied with {ties}") };
        let mut sentences = vec![match (self.metric, best.mean_rank) {
            (Some(metric), _) => {
                format!("The least {metric}, {}, is that of {}{ties}.", number(best.score()), best.described())
            }
            (None, rank) => format!(
                "Over {} tables the best mean rank, {:.1} of {}, is that of {}{ties}.",
                self.blocks,
                rank.unwrap_or(1.0),
                self.standings.len(),
                best.described()
            ),
        }];
        if self.pairs.is_empty() {
            sentences.push("No other method is left to compare it with.".into());
        } else if let Some(needed) = self.tables_needed() {
            sentences.push(format!(
                "These are too few tables for any difference to show, or any closeness: {} methods need at least {needed} tables. \
                 Each table's own test still holds.",
                self.standings.len()
            ));
        } else {
            sentences.extend(self.lead());
            sentences.extend(self.closeness());
        }
        let failed = self.standings.iter().filter(|standing| standing.failures > 0);
        sentences.extend(failed.map(|standing| {
            let folds = count(standing.failures, "fold");
            format!("{} failed on {folds}, and counts there with the worst score of any method.", standing.method)
        }));
        sentences
    }

    fn lead(&self) -> Vec<String> {
        if let Some(test) = self.friedman.as_ref().filter(|test| test.p_value >= super::ranking::LEVEL) {
            return vec![format!(
                "Friedman's test shows no difference among the methods (p = {}), which does not prove them equal.",
                p_value(test.p_value)
            )];
        }
        let against_best = |verdict: Option<bool>| {
            let pairs = self.pairs.iter().filter(|pair| pair.better == 0);
            let pairs = pairs.filter(|pair| pair.differ().then_some(pair.interval.0 > 0.0) == verdict);
            list(pairs.map(|pair| &self.standings[pair.worse].method))
        };
        let parts = [
            ("It is better, beyond chance, than", against_best(Some(true))),
            ("Despite its rank it is worse, beyond chance, than", against_best(Some(false))),
            ("The study cannot tell it from", against_best(None)),
        ];
        parts
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(claim, names)| format!("{claim} {names}."))
            .collect()
    }

    fn closeness(&self) -> Vec<String> {
        let margin = format!("{}%", crate::text::exact((1e6 * self.margin).round() / 1e4));
        let shown = self.smallest_close();
        let excess = |place: usize| {
            let high = self.pair(0, place).map_or(0.0, |pair| pair.interval.1);
            let share = if high <= 0.0 { 0.0 } else { 100.0 * high / self.standings[0].score() };
            if share.is_finite() { format!("up to {share:.0}% more error") } else { "any amount of error".into() }
        };
        let size_of = |place: Option<usize>| place.map_or(f64::INFINITY, |place| self.standings[place].size());
        let possible =
            self.smallest(|(low, _)| low <= self.allowance()).filter(|&place| size_of(Some(place)) < size_of(shown));
        let mut sentences = Vec::new();
        match shown {
            Some(place @ 1..) => sentences.push(format!(
                "The smallest model shown to be within {margin} of the best is {}: its interval allows {}.",
                self.standings[place].described(),
                excess(place)
            )),
            _ if possible.is_none() => sentences.push(format!("No smaller model is within {margin} of the best.")),
            _ => {}
        }
        sentences.extend(possible.map(|place| {
            format!(
                "The study is too small to show whether {} smaller model is within {margin} of the best: {} may be, \
                 but its interval allows {}.",
                if sentences.is_empty() { "a" } else { "a still" },
                self.standings[place].described(),
                excess(place)
            )
        }));
        sentences
    }
}
