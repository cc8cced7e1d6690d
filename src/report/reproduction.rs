//! The page that reproduces both papers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Grid;
use super::grid::cell;
use crate::error::{Result, ensure};
use crate::numeric::Spread;
use crate::papers::table1::{COLUMNS, Table1};
use crate::papers::units::TableStudy;
use crate::papers::{Reproduction, SizeCurve, Verdict};
use crate::plot::{Figure, papers as figures};
use crate::text::{number, significant};

#[derive(Serialize)]
struct Page<'a> {
    run: &'a Reproduction,
    /// How many claims are reproduced, partly so, and not.
    tally: [usize; 3],
    ellipsoid_excess: String,
    /// The SVG panels of each figure, and the HTML of each table, by anchor.
    figures: BTreeMap<&'static str, Vec<String>>,
    tables: BTreeMap<&'static str, String>,
}

impl Reproduction {
    /// The whole reproduction as one HTML page that needs no network.
    pub fn html(&self) -> Result<String> {
        let verdicts = [Verdict::Reproduced, Verdict::Partly, Verdict::NotReproduced];
        let svgs = |(anchor, panels): (&'static str, Vec<Figure>)| {
            Ok((anchor, panels.iter().map(Figure::panel).collect::<Result<_>>()?))
        };
        let page = Page {
            run: self,
            tally: verdicts.map(|verdict| self.claims.iter().filter(|claim| claim.verdict == verdict).count()),
            ellipsoid_excess: significant(self.first.ellipsoid.relative_excess, 1),
            figures: self.figures().into_iter().map(svgs).collect::<Result<_>>()?,
            tables: self
                .tables()
                .into_iter()
                .map(|(anchor, grid)| Ok((anchor, grid.html()?)))
                .collect::<Result<_>>()?,
        };
        super::render("reproduction.html", &page)
    }

    /// Writes the page, and every number on it as JSON beside it. Returns the JSON's path.
    pub fn save(&self, page: impl AsRef<Path>) -> Result<PathBuf> {
        let (page, numbers) = (page.as_ref(), Self::json_path(page.as_ref())?);
        crate::files::write_all(&[(numbers.clone(), self.json()?), (page.into(), self.html()?)])?;
        Ok(numbers)
    }

    /// Where [`save`](Self::save) puts the JSON of a page: beside it, or into the same device or pipe.
    pub fn json_path(page: &Path) -> Result<PathBuf> {
        let taken = page.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        ensure!(!taken && !page.is_dir(), "the page cannot be {}; name a file that ends in .html", page.display());
        let Some(numbers) = crate::files::beside(page, "json") else { return Ok(page.into()) };
        ensure!(
            crate::files::is_free_or_starts(&numbers, r#"{"version":""#),
            "the page's numbers would replace {}, which holds something else; name another page with --out",
            numbers.display()
        );
        Ok(numbers)
    }

    fn figures(&self) -> Vec<(&'static str, Vec<Figure>)> {
        let (first, second) = (&self.first, &self.second);
        let by_table = |draw: &dyn Fn(&TableStudy) -> Figure| second.tables.iter().map(draw).collect();
        vec![
            ("fit", vec![figures::fit(&first.example)]),
            ("weights", vec![figures::weights(&first.example)]),
            (
                "targets",
                vec![
                    figures::fit(&first.example).title("sin(x)/x"),
                    figures::fit(&first.example_as_printed).title("sin(πx)/(πx), as printed"),
                ],
            ),
            ("front", vec![figures::front(&first.example), figures::candidates(&first.example)]),
            ("hull", vec![figures::hull(&first.convexity), figures::dents(&first.convexity)]),
            (
                "bound",
                vec![
                    figures::tightness(&first.bound).title("One input"),
                    figures::printed_bound(&first.bound).title("More inputs"),
                ],
            ),
            ("errors", by_table(&|table| figures::errors(table, &table.fixed_rate))),
            ("iterations", by_table(&figures::iterations)),
            ("rates", vec![figures::rates(second, false), figures::rates(second, true)]),
            ("three_step", by_table(&|table| figures::errors(table, &table.three_step))),
            ("adaptive", by_table(&|table| figures::errors(table, &table.adaptive))),
            ("unstopped", by_table(&|table| figures::errors(table, &table.unstopped))),
            ("thinning", by_table(&|table| figures::thinning(&table.thinning).title(table.name))),
            ("conditioning", by_table(&figures::conditioning)),
            ("growth", by_table(&figures::growth)),
            ("gaps", self.distillation.iter().map(figures::gaps).collect()),
        ]
    }

    fn tables(&self) -> Vec<(&'static str, Grid)> {
        let thetas = self.first.bound.single_unit.iter().map(|unit| {
            let last = |values: &[f64]| values[values.len() - 1];
            let values = [
                unit.theta_diagonal,
                unit.theta_full,
                last(&unit.integral),
                last(&unit.printed_bound),
                last(&unit.corrected_bound),
            ];
            let mut row = vec![cell(unit.inputs)];
            row.extend(values.map(|value| cell(format!("{value:.3}"))));
            row[4].marked = values[2] > values[3] * (1.0 + 1e-5);
            row
        });
        vec![
            ("table_1", table1(&self.first.table1)),
            ("table_1_as_printed", table1(&self.first.table1_as_printed)),
            (
                "theta",
                Grid::new(
                    [
                        "inputs n",
                        "Θ(n), diagonal",
                        "Θ(n), full Hessian",
                        "integral",
                        "printed bound",
                        "corrected bound",
                    ],
                    thetas,
                ),
            ),
            ("summary", self.summary()),
            ("official", self.official()),
        ]
    }

    fn summary(&self) -> Grid {
        let row = |table: &TableStudy| {
            let small =
                |curve: &SizeCurve| match curve.points.iter().find(|point| table.is_sufficient(point.test.median)) {
                    Some(point) => cell(point.units).detail(number(point.test.median)),
                    None => cell("–"),
                };
            let reference = &table.regularization;
            vec![
                cell(table.name).detail(format!("{} inputs, {} classes", table.inputs, table.outputs)),
                cell(table.rows[0]).detail(format!(
                    "{} ± {}",
                    number(reference.test),
                    number(reference.standard_error)
                )),
                small(&table.fixed_rate),
                small(&table.adaptive),
                small(&table.three_step),
                cell(table.growth.units.median).detail(number(table.growth.test.median)),
            ]
        };
        Grid::new(
            ["table", "regularization network", "fixed rate", "adaptive rule", "three-step", "growth"],
            self.second.tables.iter().map(row),
        )
    }

    fn official(&self) -> Grid {
        let pair =
            |squared: f64, misclassified: f64| cell(format!("{squared:.2}")).detail(format!("{misclassified:.2}%"));
        let rows = self.official.iter().map(|ours| {
            let published = self.prechelt.iter().filter(|row| row.partition == ours.partition);
            let mut row = vec![cell(&ours.partition)];
            row.extend(published.map(|row| pair(row.squared_error_percentage, row.classification_error)));
            row.push(pair(ours.regularization.test, ours.regularization.test_misclassified));
            row.extend(
                [&ours.three_step, &ours.adaptive]
                    .map(|point| pair(point.test.median, point.test_misclassified.median)),
            );
            row
        });
        Grid::new(
            [
                "partition",
                "Prechelt, linear",
                "Prechelt, pivot",
                "regularization network",
                "three-step, 10 units",
                "adaptive rule, 10 units",
            ],
            rows,
        )
    }
}

fn table1(table: &Table1) -> Grid {
    let ranged = |spread: Spread| {
        cell(number(spread.median)).detail(format!("{} to {}", significant(spread.low, 2), significant(spread.high, 2)))
    };
    let rows = table.rows.iter().flat_map(|row| {
        let (mut published, mut ours) = (vec![cell(row.method), cell("published")], vec![cell(""), cell("ours")]);
        published.extend(row.cells.iter().map(|one| cell(one.published).marked(!one.in_range)).chain([cell("")]));
        let kept = row.non_zero_weights;
        ours.extend(
            row.cells
                .iter()
                .map(|one| ranged(one.ours))
                .chain([cell(kept.median).detail(format!("{:.0} to {:.0}", kept.low, kept.high))]),
        );
        [published, ours]
    });
    Grid::new(["method", "source"].into_iter().chain(COLUMNS).chain(["units"]), rows)
}
