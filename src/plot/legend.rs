//! Where the legend's entries go. They flow in rows above the plot, so that they never hide data.

use super::figure::{Mark, Series};
use crate::text::shortened;

pub const ROW_HEIGHT: f64 = 18.0;
pub const KEY_WIDTH: f64 = 22.0;

/// A generous mean, since the reader's font is not known.
pub const LETTER_WIDTH: f64 = 7.2;

pub struct Entry<'a> {
    pub series: &'a Series,
    pub text: String,
    pub left: f64,
    pub row: usize,
}

/// The labelled series, placed within `width` pixels.
pub fn lay_out(series: &[Series], width: f64) -> Vec<Entry<'_>> {
    let (mut left, mut row, mut entries) = (0.0, 0, Vec::new());
    for series in series.iter().filter(|series| !series.label.is_empty() && series.mark != Mark::Named) {
        let text = shortened(&series.label, ((width - KEY_WIDTH) / LETTER_WIDTH) as usize);
        let needed =
            KEY_WIDTH + 5.0 + text.chars().map(|letter| if letter.is_uppercase() { 9.4 } else { 6.6 }).sum::<f64>();
        if left > 0.0 && left + needed > width {
            (left, row) = (0.0, row + 1);
        }
        entries.push(Entry { series, text, left, row });
        left += needed + 12.0;
    }
    entries
}
