//! Results on standard output; progress and notices on standard error.

use std::io::{ErrorKind, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rbfront::{Progress, Result};

/// Prints a result. A reader that has gone away, as `head` does, is no error.
pub fn result(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(rbfront::Error::from(error).within("cannot print the result"))
        }
        _ => Ok(()),
    }
}

pub fn notice(text: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// A bar on a terminal, cleared when the last copy is dropped; elsewhere, one line per stage.
pub fn progress() -> Progress {
    if !std::io::stderr().is_terminal() {
        return Progress::new(|stage, done, _| {
            if done == 0 {
                notice(&format!("{stage}…"));
            }
        });
    }
    let style = ProgressStyle::with_template("{msg:20} {wide_bar} {pos}/{len} {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
    Progress::new(move |stage, done, steps| {
        bar.set_length(steps as u64);
        bar.set_position(done as u64);
        bar.set_message(stage.to_owned());
    })
}
