//! What runs around each cell of the rbfront kernel, and the files through which the kernel's processes talk.
//!
//! `rbfront lab` writes the calls into the code that evcxr generates. Nothing here is for use by hand.

use std::any::Any;
use std::fmt::{Arguments, Debug, Display};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use filedescriptor::{FileDescriptor, StdioDescriptor};
use serde::{Deserialize, Serialize};

use super::{Shown, panics};
use crate::Stop;

/// The variable that names the kernel's own folder.
pub const FOLDER: &str = "RBFRONT_KERNEL";
/// A file there that asks the running cell to stop.
pub const INTERRUPT: &str = "interrupt";
/// A file there that holds the last cell's [`Outcome`].
pub const OUTCOME: &str = "outcome.json";
/// Ends the last line that a cell prints to each stream.
pub const END_OF_TEXT: &str = "\u{3}rbfront";

/// How a cell ended. evcxr calls every cell that compiles a success.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Outcome {
    /// The message of a failed `?` or of a panic.
    pub failure: Option<String>,
    /// Statements that give back the old values of variables that the failed cell was to replace.
    pub recovery: String,
    /// Variables that it consumed, and that could not be copied first.
    pub lost: Vec<String>,
    /// The statements whose `Result` failed and was not used.
    pub unused: Vec<UnusedError>,
}

/// The failures of one statement whose `Result` is not used.
#[derive(Debug, Deserialize, Serialize)]
pub struct UnusedError {
    /// As the user wrote it.
    pub statement: String,
    /// The first error.
    pub message: String,
    /// How often it failed.
    pub count: usize,
}

/// Sends all that this process prints from now on through a program, once for each stream.
pub fn filter_output(program: &str) {
    static FILTERS: Once = Once::new();
    FILTERS.call_once(|| {
        let streams: [(_, Stdio); 2] =
            [(StdioDescriptor::Stdout, std::io::stdout().into()), (StdioDescriptor::Stderr, std::io::stderr().into())];
        for (stream, destination) in streams {
            if let Err(error) = filter_stream(program, stream, destination) {
                eprintln!("The kernel cannot start {program}, so end each line that you print: {error}");
            }
        }
    });
}

/// The program ends with its input, and so with this process.
fn filter_stream(program: &str, stream: StdioDescriptor, destination: Stdio) -> filedescriptor::Result<()> {
    let (reader, writer) = std::io::pipe()?;
    Command::new(program).stdin(reader).stdout(destination).stderr(Stdio::null()).spawn()?;
    FileDescriptor::redirect_stdio(&writer, stream).map(drop)
}

fn unused_errors() -> MutexGuard<'static, Vec<UnusedError>> {
    static UNUSED: Mutex<Vec<UnusedError>> = Mutex::new(Vec::new());
    UNUSED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the error of a `Result` that is not used.
pub fn note_unused(statement: &str, message: String) {
    let mut errors = unused_errors();
    match errors.iter_mut().find(|error| error.statement == statement) {
        Some(error) => error.count += 1,
        None => errors.push(UnusedError { statement: statement.into(), message, count: 1 }),
    }
}

fn failure() -> MutexGuard<'static, Option<String>> {
    static FAILURE: Mutex<Option<String>> = Mutex::new(None);
    FAILURE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the error of a `?`.
pub fn fail(message: Arguments<'_>) {
    *failure() = Some(message.to_string());
}

/// A cell while it runs.
pub struct Cell {
    folder: PathBuf,
    outcome: Outcome,
    running: mpsc::Sender<()>,
    watcher: JoinHandle<()>,
}

impl Cell {
    /// Starts to watch for an interrupt.
    pub fn begin() -> Self {
        panics::enter_cell();
        *failure() = None;
        let folder = PathBuf::from(std::env::var_os(FOLDER).unwrap_or_default());
        let (interrupt, stop, (running, ended)) = (folder.join(INTERRUPT), Stop::of_process(), mpsc::channel());
        let watcher = std::thread::spawn(move || {
            while ended.recv_timeout(Duration::from_millis(50)) == Err(mpsc::RecvTimeoutError::Timeout) {
                if interrupt.exists() {
                    stop.request();
                }
            }
            stop.withdraw();
        });
        Self { folder, outcome: Outcome::default(), running, watcher }
    }

    /// Takes what the cell unwound with.
    pub fn panicked(&self, panic: &(dyn Any + Send)) {
        fail(format_args!("The cell panicked: {}", panics::describe(panic)));
    }

    /// If the cell has failed, hands a variable's old value to `store`, from which `recovery` will take it.
    pub fn rescue<T>(&mut self, name: &str, old: Option<T>, recovery: &str, store: impl FnOnce(T)) {
        match old {
            _ if failure().is_none() => {}
            Some(old) => {
                store(old);
                self.outcome.recovery.push_str(recovery);
            }
            None => self.outcome.lost.push(name.into()),
        }
    }

    /// Tells the kernel how it went.
    pub fn end(self) {
        panics::leave_cell();
        drop(self.running);
        // If the kernel has gone, there is nobody to tell.
        let _ = self.watcher.join();
        let outcome =
            Outcome { failure: failure().take(), unused: std::mem::take(&mut unused_errors()), ..self.outcome };
        let _ = std::fs::write(self.folder.join(OUTCOME), serde_json::to_string(&outcome).unwrap_or_default());
        let _ = writeln!(std::io::stdout(), "{END_OF_TEXT}");
        let _ = writeln!(std::io::stderr(), "{END_OF_TEXT}");
    }
}

/// A value of any type. Where its type has what an inherent method needs, Rust takes that method, and else the
/// one of the same name in [`Otherwise`].
pub struct Value<'a, T: ?Sized>(&'a T);

/// Makes a [`Value`].
pub trait AsValue {
    /// The name is one that no other method has.
    fn rbfront_value(&self) -> Value<'_, Self> {
        Value(self)
    }
}

impl<T: ?Sized> AsValue for T {}

impl<T: Clone> Value<'_, T> {
    /// A copy.
    pub fn rbfront_copy(&self) -> Option<T> {
        Some(self.0.clone())
    }
}

impl<T: Shown + ?Sized> Value<'_, T> {
    /// Shows the value in its own way.
    pub fn rbfront_show(&self) {
        self.0.evcxr_display();
    }
}

impl<T: Display + ?Sized> Value<'_, T> {
    /// An error's message.
    pub fn rbfront_message(self) -> String {
        self.0.to_string()
    }
}

/// What is done with an error that is only `Debug`. It takes `self`, so Rust tries it before [`Otherwise`].
pub trait DebugMessage {
    /// Its `Debug` text.
    fn rbfront_message(self) -> String;
}

impl<T: Debug + ?Sized> DebugMessage for Value<'_, T> {
    fn rbfront_message(self) -> String {
        format!("{:?}", self.0)
    }
}

/// What is done with other values.
pub trait Otherwise<T: ?Sized> {
    /// No copy.
    fn rbfront_copy(&self) -> Option<T>
    where
        T: Sized,
    {
        None
    }

    /// The name of an error's type.
    fn rbfront_message(&self) -> String {
        format!("an error of type {}", std::any::type_name::<T>())
    }

    /// Shows the value as `Debug` text.
    fn rbfront_show(&self)
    where
        T: Debug;
}

impl<T: ?Sized> Otherwise<T> for Value<'_, T> {
    fn rbfront_show(&self)
    where
        T: Debug,
    {
        super::display_text(format_args!("{:?}", self.0));
    }
}
