//! The kernel that Jupyter starts: a thin layer in front of evcxr, which does the work.

mod address;
mod execute;
#[cfg(unix)]
mod parent;
mod relay;
mod wire;
mod wording;

use std::path::{Path, PathBuf};
use std::process::Command;

use rbfront::Result;

use self::address::Address;
use self::relay::Relay;
use self::wire::Wire;
use super::build::Library;
use super::cache::Cache;
use super::process::{answer, failure};
use super::stand_in;
use super::tools::Tools;
use super::workspace::Workspace;

/// evcxr learns of `?` from a failed build, and would show that cell's result as `Debug` text. The variable has
/// rust-analyzer do its first and longest work before the user waits for it.
const START_UP: &str =
    "use rbfront::{linfa, ndarray, polars};\nlet first = \"0\".parse::<u8>()?.to_string(); drop(first);\n";

/// Serves Jupyter until it asks for the end.
pub fn run(cache: &Cache, connection: &Path) -> Result<()> {
    #[cfg(unix)]
    parent::exit_with_jupyter();
    let wire = Wire::to_jupyter(connection)?;
    let cache_lock = cache.lock()?;
    let tools = Tools::find(cache)?;
    let (Some(evcxr), Some(standard)) = (tools.evcxr(), tools.standard_outline()) else {
        return Err(failure(
            "a part of the kernel is missing, perhaps since Rust or rbfront was upgraded; run `rbfront lab --install-only`",
        ));
    };
    let library = Library::new(cache, &tools.rust);
    library.build()?;
    let (workspace, workspace_lock) = Workspace::claim(cache, &library.key)?;
    drop(cache_lock);

    let address = Address::new()?;
    let settings = workspace.0.join("settings");
    let mut command = Command::new(evcxr);
    command
        .arg("--control_file")
        .arg(address.file())
        .env("EVCXR_TMPDIR", workspace.evcxr())
        .env("EVCXR_CONFIG_DIR", &settings)
        .env("RUST_SRC_PATH", standard)
        // evcxr would otherwise rewrite the user's own `rust` kernel to point at this copy.
        .env("JUPYTER_PATH", &settings)
        // As its unused standard input, the lock lives as long as evcxr and its compilers do.
        .stdin(workspace_lock.try_clone()?);
    find_tools_and_libraries(&mut command, &workspace, &library)?;
    Relay::start(wire, &mut command, address, workspace)?.serve(START_UP)
}

/// A cell must find the standard library and ours when it is loaded.
fn find_tools_and_libraries(evcxr: &mut Command, workspace: &Workspace, library: &Library) -> Result<()> {
    let standard = answer(Command::new(&library.rust.rustc).args(["--print", "target-libdir"])).map(PathBuf::from);
    let mut libraries: Vec<_> =
        [library.crates_in(&workspace.build()), library.compiled()].into_iter().chain(standard).collect();
    if !cfg!(windows) {
        let name = if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };
        let users = std::env::var_os(name).filter(|path| !path.is_empty());
        let all = libraries.drain(..).chain(users.iter().flat_map(std::env::split_paths));
        evcxr.env(name, std::env::join_paths(all).map_err(failure)?);
    }
    stand_in::install(workspace, library, &libraries, evcxr)
}
