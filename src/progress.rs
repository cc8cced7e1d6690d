//! Progress of long work, for whoever wants to show it, and its deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

type Listener = dyn Fn(&str, usize, usize) + Send + Sync;

/// A listener to long work. The default is silent.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Listener>>);

impl Progress {
    /// Calls `listener` with the stage's name, the steps done and the steps in all, from any thread. A
    /// search of unknown length has no steps in all, and counts its units.
    pub fn new(listener: impl Fn(&str, usize, usize) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(crate) fn stage(&self, name: &str, steps: usize) -> Stage {
        let stage = Stage { progress: self.clone(), name: name.into(), steps, done: AtomicUsize::new(0) };
        stage.tell(0);
        stage
    }
}

impl std::fmt::Debug for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Progress")
    }
}

/// When work must end. The default never comes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(start: Instant, seconds: Option<f64>) -> Self {
        Self(seconds.and_then(|seconds| start.checked_add(Duration::try_from_secs_f64(seconds).ok()?)))
    }

    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end)
    }
}

/// One counted stage of the work.
pub(crate) struct Stage {
    progress: Progress,
    name: String,
    steps: usize,
    done: AtomicUsize,
}

impl Stage {
    pub fn step(&self) {
        self.tell(self.done.fetch_add(1, Ordering::Relaxed) + 1);
    }

    /// For a stage whose length is not known: how far it has come.
    pub fn reach(&self, done: usize) {
        self.tell(done.max(1));
    }

    fn tell(&self, done: usize) {
        if let Some(listener) = &self.progress.0 {
            listener(&self.name, done, self.steps);
        }
    }
}
