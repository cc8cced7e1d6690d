//! Stands in for cargo when evcxr calls it. That is how a cell gets our library without waiting for cargo to look at
//! all its dependencies, and how [`patch`] reaches the code that evcxr generates.

mod compile;
mod patch;
mod unused;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use rbfront::Result;
use rbfront::notebook::cell::FOLDER;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::build::Library;
use super::cache::{link_or_copy, update};
use super::process::{failure, found_on, replace_with};
use super::tools::Rust;
use super::workspace::Workspace;
use super::{filter, outline};
use crate::terminal;

/// evcxr asks rustup where cargo is, rust-analyzer looks in `CARGO_HOME`, and a cell starts the filter.
const NAMES: [&str; 3] = ["cargo", "rustup", filter::NAME];

/// The library with the real tools, and the settings that were changed to hide them.
#[derive(Deserialize, Serialize)]
struct Real {
    library: Library,
    path: OsString,
    cargo_home: Option<OsString>,
}

fn program(workspace: &Workspace, name: &str) -> PathBuf {
    workspace.0.join("bin").join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

/// Makes `evcxr` find this program as its cargo. `libraries` go on its `PATH` too.
pub fn install(workspace: &Workspace, library: &Library, libraries: &[PathBuf], evcxr: &mut Command) -> Result<()> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = [workspace.0.join("bin")].into_iter().chain(libraries.to_vec()).chain(std::env::split_paths(&path));
    evcxr.env("PATH", std::env::join_paths(folders).map_err(failure)?);
    evcxr.env("CARGO_HOME", &workspace.0).env(FOLDER, &workspace.0);
    std::fs::create_dir_all(workspace.0.join("bin"))?;
    for name in NAMES {
        link_or_copy(&std::env::current_exe()?, &program(workspace, name))?;
    }
    let real = Real { library: library.clone(), path, cargo_home: std::env::var_os("CARGO_HOME") };
    Ok(std::fs::write(workspace.0.join("real.json"), serde_json::to_string(&real).map_err(failure)?)?)
}

/// Does the tool's work, if this program was started under its name.
pub fn run_if_called() -> Option<ExitCode> {
    let workspace = Workspace(std::env::var_os(FOLDER)?.into());
    let mut arguments = std::env::args_os();
    let called = PathBuf::from(arguments.next()?);
    let name = NAMES.into_iter().find(|name| called.file_stem().is_some_and(|stem| stem == *name))?;
    let outcome = run(workspace, name, &arguments.collect::<Vec<_>>());
    let succeeded = outcome.inspect_err(|error| terminal::notice(&format!("error: {error}"))).unwrap_or(false);
    Some(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run(workspace: Workspace, name: &str, arguments: &[OsString]) -> Result<bool> {
    if name == filter::NAME {
        return filter::run().map(|()| true);
    }
    let real = serde_json::from_slice(&std::fs::read(workspace.0.join("real.json"))?).map_err(failure)?;
    let cargo = StandIn { workspace, real };
    // A cell may run cargo for ends of its own.
    let is_for_cell = std::env::current_dir()?.canonicalize().ok() == cargo.workspace.evcxr().canonicalize().ok();
    let words: Vec<_> = arguments.iter().filter_map(|word| word.to_str()).filter(|word| *word != "--offline").collect();
    match (name, &words[..]) {
        ("rustup", ["which", "cargo"]) => {
            terminal::result(&program(&cargo.workspace, "cargo").to_string_lossy()).map(|()| true)
        }
        ("cargo", [action @ ("build" | "check"), ..]) if is_for_cell => cargo.compile(*action == "check"),
        ("cargo", ["metadata", ..]) if is_for_cell => cargo.describe(),
        _ => {
            let tool = if is_for_cell && name == "cargo" {
                Some(cargo.real.library.rust.cargo.clone())
            } else {
                found_on(&cargo.real.path, name)
            };
            let mut command = Command::new(tool.ok_or_else(|| failure(format!("there is no {name} on PATH")))?);
            replace_with(cargo.unhidden(&mut command).args(arguments)).map(|()| true)
        }
    }
}

struct StandIn {
    workspace: Workspace,
    real: Real,
}

impl StandIn {
    fn unhidden<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        match &self.real.cargo_home {
            Some(home) => command.env("CARGO_HOME", home),
            None => command.env_remove("CARGO_HOME"),
        };
        command.env("PATH", &self.real.path)
    }

    /// The lines that `:dep` has added to evcxr's manifest.
    fn users_dependencies(&self) -> Result<String> {
        let manifest = std::fs::read_to_string(self.workspace.evcxr().join("Cargo.toml"))?;
        Ok(manifest.split_once("[dependencies]").unwrap_or_default().1.trim().into())
    }

    /// The real cargo, on a crate with our dependency and the user's. They share what they have in common.
    fn cargo(&self, action: &str) -> Result<Command> {
        if !self.workspace.build().exists() {
            self.real.library.copy_build(&self.workspace.build())?;
        }
        let manifest = std::fs::read_to_string(self.real.library.manifest())? + &self.users_dependencies()?;
        update(&self.workspace.build().join("Cargo.toml"), &manifest)?;
        let mut cargo = self.real.library.rust.cargo_in(&self.workspace.build());
        self.unhidden(&mut cargo).arg(action).args(std::env::args_os().filter(|word| word == "--offline"));
        Ok(cargo)
    }

    fn describe(&self) -> Result<bool> {
        let mut graph: Value = if self.users_dependencies()?.is_empty() {
            serde_json::from_slice(&std::fs::read(self.real.library.graph())?).map_err(failure)?
        } else {
            let Some(graph) = graph(&mut self.cargo("metadata")?, &self.real.library.rust)? else { return Ok(false) };
            graph
        };
        let folder = &self.workspace.evcxr();
        let cell = graph["packages"].as_array_mut().into_iter().flatten().filter(|package| package["name"] == "ctx");
        cell.for_each(|package| outline::place(package, folder));
        graph["workspace_root"] = folder.to_string_lossy().into();
        terminal::result(&graph.to_string()).map(|()| true)
    }
}

/// Completes and runs a `cargo metadata`, for rust-analyzer. `None` if it has failed and said why.
pub fn graph(metadata: &mut Command, rust: &Rust) -> Result<Option<Value>> {
    metadata.args(["--format-version=1", "--filter-platform", rust.field("host")]);
    let output = metadata.stderr(Stdio::inherit()).output()?;
    let parse = || serde_json::from_slice(&output.stdout).map(outline::of_graph).map_err(failure);
    output.status.success().then(parse).transpose()
}
