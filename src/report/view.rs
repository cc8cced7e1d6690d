//! What any result looks like: a few sentences, a figure and a table.

use serde::Serialize;

use super::Grid;
use super::excerpt::excerpt;
use crate::error::Result;
use crate::plot::Figure;
use crate::table::Table;

/// A result as people see it, in a notebook or in a [`Report`](super::Report).
#[derive(Clone, Debug, Default)]
pub struct View {
    /// Sentences.
    pub text: Vec<String>,
    /// Its picture.
    pub figure: Option<Figure>,
    /// Its numbers.
    pub table: Option<Table>,
    /// Whether every row of the table matters, so that none may be left out.
    pub whole: bool,
    /// The row of the table that was chosen, which is marked and never left out.
    pub chosen: Option<usize>,
}

/// Anything that can be shown.
pub trait Show {
    /// What to show.
    fn view(&self) -> Result<View>;
}

macro_rules! through_pointers {
    ($($pointer:ty),+) => {$(
        impl<T: Show + ?Sized> Show for $pointer {
            fn view(&self) -> Result<View> {
                T::view(self)
            }
        }
    )+};
}

through_pointers!(&T, Box<T>, std::rc::Rc<T>, std::sync::Arc<T>);

impl View {
    pub(super) fn saying(text: impl Into<String>) -> Self {
        Self { text: vec![text.into()], ..Self::default() }
    }

    pub(super) fn figure(self, figure: Figure) -> Self {
        Self { figure: Some(figure), ..self }
    }

    pub(super) fn table(self, table: Table) -> Self {
        Self { table: Some(table), ..self }
    }

    pub(super) fn chosen(self, chosen: Option<usize>) -> Self {
        Self { chosen, ..self }
    }

    /// Draws the figure, and cuts the table to about `rows` rows.
    pub(crate) fn render(&self, rows: usize) -> Result<Rendered> {
        let rows = if self.whole { usize::MAX } else { rows };
        let (grid, cut) = self.table.as_ref().map(|table| excerpt(table, rows, self.chosen)).unzip();
        Ok(Rendered {
            text: self.text.clone(),
            svg: self.figure.as_ref().map(Figure::svg).transpose()?,
            least_width: self.figure.as_ref().map_or(0.0, Figure::least_width),
            description: self.figure.as_ref().map(Figure::to_string),
            table: grid.as_ref().map(Grid::html).transpose()?,
            plain_table: grid.as_ref().map(Grid::plain),
            cut: cut.flatten(),
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Rendered {
    pub text: Vec<String>,
    pub svg: Option<String>,
    pub least_width: f64,
    /// The figure in words.
    pub description: Option<String>,
    /// HTML.
    pub table: Option<String>,
    pub plain_table: Option<String>,
    /// What was left out of the table.
    pub cut: Option<String>,
}

impl Rendered {
    pub fn plain(&self) -> String {
        let parts = self.text.iter().chain(&self.description).chain(&self.plain_table).chain(&self.cut);
        parts.map(|part| part.trim_end()).collect::<Vec<_>>().join("\n")
    }

    /// HTML for a notebook. The figure is an image, which viewers keep where they strip inline SVG.
    pub fn notebook_html(&self) -> Result<String> {
        use base64::Engine;
        let svg = self.svg.as_ref().map(|svg| base64::engine::general_purpose::STANDARD.encode(svg));
        super::render("cell.html", &Self { svg, ..self.clone() })
    }
}
