//! `rbfront completions`.

use clap_complete::Shell;

use crate::terminal;

/// Print the script that completes rbfront's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(rbfront completions bash)")]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: clap::Command) -> rbfront::Result<()> {
    // The generator panics when a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "rbfront", &mut script);
    terminal::result(String::from_utf8_lossy(&script).trim_end())
}
