//! Runs the library's work without the interpreter's lock, and gives its errors Python's types.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;
use rbfront::{Error, ErrorKind, Stop};

const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

pub fn raised(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io | ErrorKind::BrokenPipe => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// This thread only listens for Ctrl-C. Since the work gets new threads each time, it also runs in a forked process.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> rbfront::Result<T> + Send) -> PyResult<T> {
    let stop = &Stop::new();
    let threads: Option<usize> = py.import("rbfront._threads")?.call_method0("count")?.extract()?;
    // A stop takes as many threads as the pool that it is called from has.
    let pool = threads.map(|threads| ThreadPoolBuilder::new().num_threads(threads).build()).transpose();
    let pool = pool.map_err(|error| PyOSError::new_err(error.to_string()))?;
    let work = move || match pool {
        Some(pool) => pool.install(|| stop.run(work)),
        None => stop.run(work),
    };
    py.detach(|| {
        std::thread::scope(|scope| {
            let (alive, ended) = channel::<()>();
            let worker = scope.spawn(move || (work(), drop(alive)).0);
            while ended.recv_timeout(SIGNAL_CHECKS) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| stop.request())?;
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(raised)
        })
    })
}
