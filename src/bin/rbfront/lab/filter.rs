//! Stands between a cell and evcxr, and passes on what the cell prints in a form that evcxr cannot misread.
//!
//! evcxr learns how a cell went from markers among the printed lines. It misses one in the middle of a line, and gives
//! up at a line that is not UTF-8; either costs the variables. This is a process of its own, so that a cell that
//! crashes does not take its last words with it.

use std::io::{BufRead, Write};

use rbfront::Result;

/// The name under which this program is the filter.
pub const NAME: &str = "rbfront-filter";

/// Ends a line that the cell did not end.
pub const UNENDED: &str = "\u{3}unended";

/// evcxr 0.22's markers that are a whole line.
const BARE_MARKERS: [&str; 3] = ["EVCXR_EXECUTION_COMPLETE", "EVCXR_PANIC_NOTIFICATION", "EVCXR_ERROR_OCCURRED"];

/// And those that begin one.
const OPENING_MARKERS: [&str; 3] = ["EVCXR_BEGIN_CONTENT ", "EVCXR_VARIABLE_CHANGED_TYPE:", "EVCXR_INPUT_REQUEST"];

/// Copies standard input to standard output, with each marker at the start of a line.
pub fn run() -> Result<()> {
    let mut output = std::io::stdout().lock();
    for line in std::io::stdin().lock().split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        match start_of_marker(&line) {
            None | Some(0) => writeln!(output, "{line}")?,
            Some(start) => writeln!(output, "{}{UNENDED}\n{}", &line[..start], &line[start..])?,
        }
    }
    Ok(())
}

fn start_of_marker(line: &str) -> Option<usize> {
    let bare = BARE_MARKERS.iter().filter_map(|marker| line.strip_suffix(marker)).map(str::len);
    bare.chain(OPENING_MARKERS.iter().filter_map(|marker| line.find(marker))).min()
}
