//! The public tables that ship with the crate. `data/README.md` says where each comes from.

use super::{Examples, Table, Values, proben1};
use crate::error::{Result, invalid};

/// A built-in table. Its last column is the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// 699 breast tumours, benign or malignant, from nine cell measurements.
    Cancer,
    /// 214 glass splinters of six types, from their oxides and refractive index.
    Glass,
    /// 920 patients with or without heart disease, with many missing values.
    Heart,
}

impl Builtin {
    /// The table's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cancer => "cancer",
            Self::Glass => "glass",
            Self::Heart => "heart",
        }
    }

    /// Who collected the data.
    pub fn credit(self) -> &'static str {
        match self {
            Self::Cancer => "W. H. Wolberg (University of Wisconsin Hospitals) and O. L. Mangasarian",
            Self::Glass => "B. German and V. Spiehler",
            Self::Heart => "A. Janosi, W. Steinbrunn, M. Pfisterer and R. Detrano",
        }
    }

    /// The table as it was recorded.
    pub fn table(self) -> Result<Table> {
        parse(match self {
            Self::Cancer => include_str!("../../data/cancer.csv"),
            Self::Glass => include_str!("../../data/glass.csv"),
            Self::Heart => include_str!("../../data/heart.csv"),
        })
    }

    /// The table in Proben1's manner: numbers scaled to [0, 1], one column per category and class,
    /// and a flag beside each number that is sometimes missing.
    pub fn examples(self) -> Result<Examples> {
        proben1::encode(&self.table()?)
    }
}

fn parse(text: &str) -> Result<Table> {
    let rows: std::result::Result<Vec<csv::StringRecord>, _> =
        csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records().collect();
    let rows = rows.map_err(|error| invalid!("{error}"))?;
    let column = |(index, name): (usize, &str)| {
        let cells = rows[1..].iter().map(|row| &row[index]);
        let numbers: Option<Vec<f64>> =
            cells.clone().map(|cell| if cell.is_empty() { Some(f64::NAN) } else { cell.parse().ok() }).collect();
        (name.to_owned(), numbers.map_or_else(|| Values::Text(cells.map(str::to_owned).collect()), Values::Numbers))
    };
    Table::new(rows[0].iter().enumerate().map(column).collect())
}
