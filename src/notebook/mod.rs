//! How results show themselves in Jupyter, as plain text, and as polars frames.

#[doc(hidden)]
pub mod cell;
mod panics;

use std::fmt;
use std::io::Write;

use crate::compare::{Comparison, Ranking};
use crate::data::{Examples, Partition, Samples};
use crate::error::Result;
use crate::experiment::{Explanation, Interaction, Suggestion};
use crate::fit::Fitted;
use crate::methods::{Candidate, Front, Grown, RegularizationFit, RidgeFit, Thinned, Training, Tuning};
use crate::model::{Effect, Model, Scores};
use crate::network::{Errors, Network, Smoothness};
use crate::numeric::{EllipsoidSolution, L1Path, L1Solution, LeastSquares, Matrix, RidgeScores, Spread, StopReason};
use crate::papers::{Claim, Reproduction, SizeCurve};
use crate::plot::Figure;
use crate::report::{Report, Show};
use crate::table::{DataFrame, Table};

/// The most rows of a table in a cell.
const ROWS: usize = 12;

/// What evcxr reads from standard output to show a result: each form of it, under its media type.
pub fn cell_output(result: &dyn Show) -> Result<String> {
    let rendered = result.view()?.render(ROWS)?;
    let forms = [
        ("text/plain", Some(rendered.plain())),
        ("text/html", Some(rendered.notebook_html()?)),
        ("image/svg+xml", rendered.svg),
    ];
    Ok(forms.into_iter().filter_map(|(kind, content)| Some(block(kind, &content?))).collect())
}

/// A result as plain text and as HTML, for another kernel to show.
pub fn text_and_html(result: &dyn Show) -> Result<(String, String)> {
    let rendered = result.view()?.render(ROWS)?;
    Ok((rendered.plain(), rendered.notebook_html()?))
}

fn block(kind: &str, content: &str) -> String {
    // A word joiner keeps a user's text from passing for one of evcxr's markers.
    format!("EVCXR_BEGIN_CONTENT {kind}\n{}\nEVCXR_END_CONTENT\n", content.replace("EVCXR_", "EVCXR\u{2060}_"))
}

fn display(result: &dyn Show) {
    match cell_output(result) {
        Ok(output) => print(&output),
        Err(error) => display_text(format_args!("cannot show this: {error}")),
    }
}

fn display_text(text: fmt::Arguments<'_>) {
    print(&block("text/plain", &text.to_string()));
}

fn print(output: &str) {
    // If the kernel has gone, there is nobody to tell.
    let _ = std::io::stdout().write_all(output.as_bytes());
}

/// Shows in a notebook what can have no method of ours: a `DataFrame`, or a result inside a `Result` or an `Option`.
/// The rbfront kernel brings it into scope.
pub trait Shown {
    /// evcxr calls it on the last expression of a cell.
    fn evcxr_display(&self);
}

impl<T: Show> Shown for T {
    fn evcxr_display(&self) {
        display(self);
    }
}

impl<T: Shown, E: fmt::Debug> Shown for std::result::Result<T, E> {
    fn evcxr_display(&self) {
        match self {
            Ok(result) => result.evcxr_display(),
            Err(error) => display_text(format_args!("Err({error:?})")),
        }
    }
}

impl<T: Shown> Shown for Option<T> {
    fn evcxr_display(&self) {
        self.as_ref().map_or_else(|| display_text(format_args!("None")), T::evcxr_display);
    }
}

fn plain(result: &dyn Show, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_str(
        &result
            .view()
            .and_then(|view| view.render(ROWS))
            .map_or_else(|error| format!("cannot show this: {error}"), |rendered| rendered.plain()),
    )
}

macro_rules! shown_in_cells {
    ($($kind:ty),+) => {$(
        impl $kind {
            /// Shows this in a notebook. evcxr calls it on the last expression of a cell.
            pub fn evcxr_display(&self) {
                display(self);
            }
        }
    )+};
}

macro_rules! shown_as_text {
    ($($kind:ty),+) => {
        shown_in_cells!($($kind),+);
        $(impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                plain(self, f)
            }
        })+
    };
}

macro_rules! tabular {
    ($($kind:ty),+) => {
        shown_as_text!($($kind),+);
        $(impl $kind {
            /// Its [`table`](Self::table) as a polars `DataFrame`.
            pub fn to_frame(&self) -> Result<DataFrame> {
                Ok(self.table()?.to_frame())
            }
        })+
    };
}

shown_in_cells!(Figure, StopReason);
shown_as_text!(
    Table,
    Partition,
    Spread,
    LeastSquares,
    EllipsoidSolution,
    Candidate,
    RidgeFit,
    RegularizationFit,
    Claim,
    Report
);
tabular!(
    Matrix,
    Examples,
    Samples,
    Network,
    Errors,
    Smoothness,
    RidgeScores,
    L1Path,
    L1Solution,
    Front,
    Tuning,
    Training,
    Grown
);
tabular!(Suggestion, Explanation);
shown_as_text!(Interaction);
tabular!(Thinned, SizeCurve, Reproduction, Fitted, Model, Scores, Effect, Ranking, Comparison);
