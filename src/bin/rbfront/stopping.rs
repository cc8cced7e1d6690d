//! The ends that a command does not choose: signals and panics.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind, set_hook};
use std::sync::Mutex;

use crate::terminal;

/// On Ctrl-C or `kill`, removes half-written files and then ends as the signal asks.
#[cfg(unix)]
pub fn clean_up_on_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    // Once it is caught, a limit on the size of files is an ordinary error of writing.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            rbfront::files::abandon_writes(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
        }
    });
}

#[cfg(not(unix))]
pub fn clean_up_on_signals() {}

/// Shows a panic only if it ends the command. The library turns those of other crates, on a damaged file or in one
/// fold of a study, into errors with messages of their own.
pub fn with_quiet_panics<T>(command: impl FnOnce() -> T) -> T {
    static LAST: Mutex<String> = Mutex::new(String::new());
    set_hook(Box::new(|panic| drop(LAST.lock().map(|mut last| *last = panic.to_string()))));
    catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|panic| {
        terminal::notice(&format!(
            "This is a bug: rbfront {}",
            LAST.lock().map(|last| last.clone()).unwrap_or_default()
        ));
        resume_unwind(panic)
    })
}
