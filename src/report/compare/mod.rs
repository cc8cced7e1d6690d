//! A comparison's page, and the files beside it.

mod grids;
mod tables;

use std::path::Path;

use serde::Serialize;

use crate::compare::{Comparison, Ranking, TableResult};
use crate::error::Result;
use crate::files;
use crate::plot::Figure;
use crate::text::{number, p_value};

#[derive(Serialize)]
struct Page<'a> {
    title: &'a str,
    conclusion: Vec<String>,
    several: bool,
    main: Section,
    by_table: String,
    /// Empty for a study of one table.
    tables: Vec<Section>,
    failures: Option<String>,
    absences: Option<String>,
    data: String,
    methods: String,
    grouped: bool,
    version: &'a str,
    seed: u64,
}

#[derive(Serialize)]
struct Section {
    name: String,
    conclusion: Vec<String>,
    reference: String,
    has_control: bool,
    measure: String,
    blocks: usize,
    margin: String,
    too_few: bool,
    friedman: Option<String>,
    standings: String,
    /// The ranking, then error against size and against time.
    figures: Vec<String>,
    matrix: String,
    pairs: String,
    pair_count: usize,
}

fn figures(ranking: &Ranking) -> [(&'static str, Figure); 3] {
    [("ranking", ranking.plot()), ("size", ranking.plot_sizes()), ("time", ranking.plot_times())]
}

impl Section {
    fn new(ranking: &Ranking, table: Option<&TableResult>) -> Result<Self> {
        let freedom = ranking.standings.len() - 1;
        Ok(Self {
            name: table.map_or(String::new(), |table| table.name.clone()),
            reference: ranking.standings[ranking.reference()].method.clone(),
            has_control: ranking.control.is_some(),
            conclusion: ranking.conclusion(),
            measure: ranking.measure(),
            blocks: ranking.blocks,
            margin: number(ranking.allowance()),
            too_few: ranking.tables_needed().is_some(),
            friedman: ranking.friedman.as_ref().map(|test| {
                format!(
                    "χ² = {} with {freedom} degrees of freedom, p = {}",
                    number(test.statistic),
                    p_value(test.p_value)
                )
            }),
            standings: grids::standings(ranking, table).html()?,
            figures: figures(ranking).iter().map(|(_, figure)| figure.panel()).collect::<Result<_>>()?,
            matrix: grids::matrix(ranking).html()?,
            pairs: grids::pairs(ranking).html()?,
            pair_count: ranking.pairs.len(),
        })
    }
}

impl Comparison {
    /// The whole comparison as one HTML page that needs no network.
    pub fn html(&self) -> Result<String> {
        let several = self.tables.len() > 1;
        let own = self.tables.iter().filter(|_| several).map(|table| Section::new(&table.ranking, Some(table)));
        let unless_empty = |grid: super::Grid| (!grid.rows.is_empty()).then(|| grid.html()).transpose();
        let page = Page {
            title: &self.title,
            conclusion: self.conclusion(),
            several,
            main: Section::new(self.ranking(), self.tables.first().filter(|_| !several))?,
            by_table: grids::by_table(self).html()?,
            tables: own.collect::<Result<_>>()?,
            failures: unless_empty(grids::failures(self))?,
            absences: unless_empty(grids::absences(self))?,
            data: grids::data(self).html()?,
            methods: grids::methods(self).html()?,
            grouped: self.tables.iter().any(|table| table.grouped),
            version: env!("CARGO_PKG_VERSION"),
            seed: self.seed,
        };
        super::render("comparison.html", &page)
    }

    /// The ranking as a LaTeX `tabular` that needs no package; for several tables, each one's scores. It has every metric.
    pub fn latex(&self) -> String {
        let (grid, legend) = match self.tables.len() {
            1 => (
                grids::standings(self.ranking(), self.tables.first()),
                "Bold: the smallest model shown to be within the margin.",
            ),
            _ if self.ranking().control.is_some() => (grids::by_table(self), "Bold: the best on a table."),
            _ => (grids::by_table(self), "Bold: the best on a table, and all that cannot be told from it."),
        };
        format!(
            "% {legend}\n% A score is a mean, with its standard deviation over the folds.\n% A dagger marks a method that failed on some folds.\n{}",
            grid.latex()
        )
    }

    /// Writes `report.html`, `scores.csv`, `pairs.csv`, `table.tex` and `figures/` into a folder.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.save_in(folder.as_ref())
    }

    fn save_in(&self, folder: &Path) -> Result<()> {
        Self::check_outputs(folder, &self.inputs)?;
        let csv = |table: crate::table::Table| crate::table::csv(&table.columns());
        let texts = [csv(self.table()?), csv(self.pairs_table()?), self.latex(), self.html()?];
        let mut all = Vec::new();
        let own = self.tables.iter().zip(1..).filter(|_| self.tables.len() > 1);
        let own = own
            .map(|(table, number)| (format!("{number}-{}-", files::plain_stem(&table.name, "table")), &table.ranking));
        for (prefix, ranking) in own.chain([(String::new(), self.ranking())]) {
            for (name, figure) in figures(ranking) {
                all.push((folder.join(format!("figures/{prefix}{name}.svg")), figure.svg()?));
            }
        }
        all.extend(Self::FILES.iter().map(|name| folder.join(name)).zip(texts));
        files::write_all(&all)
    }
}
