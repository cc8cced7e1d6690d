//! Tells of a panic in a notebook in one line.
//!
//! evcxr always asks for a backtrace, which would bury the message under frames of generated code.

use std::any::Any;
use std::cell::Cell;
use std::io::Write;
use std::panic::PanicHookInfo;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

thread_local! {
    /// Whether a panic on this thread will become a cell's error. evcxr's thread has no name to know it by.
    static RUNS_CELL: Cell<bool> = const { Cell::new(false) };
}

/// The latest panic's message and place, since what a panic unwinds with has only the message.
fn latest() -> MutexGuard<'static, Option<(String, String)>> {
    static LATEST: Mutex<Option<(String, String)>> = Mutex::new(None);
    LATEST.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn enter_cell() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| std::panic::set_hook(Box::new(note)));
    RUNS_CELL.set(true);
}

pub(super) fn leave_cell() {
    RUNS_CELL.set(false);
}

/// A panic's message, with its place if that is in another crate.
pub(super) fn describe(payload: &(dyn Any + Send)) -> String {
    let message = message(payload);
    match &*latest() {
        Some((noted, place)) if noted == message => format!("{message} (at {place})"),
        _ => message.into(),
    }
}

fn note(panic: &PanicHookInfo<'_>) {
    // A place in generated code would tell the user nothing.
    let place = panic.location().filter(|place| Path::new(place.file()) != Path::new("src/lib.rs"));
    *latest() = place.map(|place| (message(panic.payload()).into(), place.to_string()));
    if !RUNS_CELL.get() {
        // If the kernel has gone, there is nobody to tell.
        let _ = writeln!(std::io::stderr(), "A thread panicked: {}", describe(panic.payload()));
    }
}

fn message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
