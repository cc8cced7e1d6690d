//! A program and all that it starts, which cannot outlive this process.

use std::io::Result;
use std::process::{Child, Command, ExitStatus};

/// Dropping it kills the whole group.
pub struct Group {
    program: Child,
    /// Leads the process group, and kills it when its input closes. The system closes that however this process ends,
    /// so that not even `SIGKILL` leaves a part behind.
    guard: Option<Child>,
}

impl Group {
    #[cfg(unix)]
    pub fn spawn(command: &mut Command) -> Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", "read -r line; kill -s KILL 0"]).process_group(0);
        let guard = guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { program: command.process_group(guard.id().cast_signed()).spawn()?, guard: Some(guard) })
    }

    /// Without process groups, only the program itself is killed.
    #[cfg(not(unix))]
    pub fn spawn(command: &mut Command) -> Result<Self> {
        Ok(Self { program: command.spawn()?, guard: None })
    }

    /// How the program ended, if it has.
    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        self.program.try_wait()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the guard's input.
        let _ = self.guard.as_mut().map(Child::wait);
        let _ = self.program.kill().and_then(|()| self.program.wait());
    }
}
