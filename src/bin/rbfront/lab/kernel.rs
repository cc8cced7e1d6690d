//! Registers the kernel with Jupyter, and starts evcxr when Jupyter asks.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use etcetera::BaseStrategy;
use rbfront::Result;

use super::build::{ANALYSIS_FLAGS, CARGO_OVERRIDES, Library};
use super::cache::{Cache, remove, try_lock, update};
use super::process::{answer, failure, on_path, replace_with};
use super::tools::{Rust, Tools};

/// evcxr learns of `?` from a failed build, and may then show that cell's result as raw `Debug` text.
const FIRST_QUESTION_MARK: &str = "\"0\".parse::<u8>()?;";

const LIBRARY_PATH: &str = if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };

/// Writes the kernel's spec, and returns its folder.
pub fn register(cache: &Cache, rust: &Rust) -> Result<PathBuf> {
    // An editor may start Jupyter without the shell's PATH.
    let cargo = on_path("cargo").unwrap_or_else(|| rust.cargo.clone());
    let path = std::env::join_paths([Path::new("${PATH}"), cargo.parent().unwrap_or(&cargo)]).map_err(failure)?;
    let spec = serde_json::json!({
        "argv": [std::env::current_exe()?.to_string_lossy(), "lab", "--kernel", cache.root.to_string_lossy(), "{connection_file}"],
        "display_name": "rbfront",
        "language": "rust",
        "interrupt_mode": "message",
        "env": { "PATH": path.to_string_lossy() },
    });
    let folder = jupyter_data()?.join("kernels/rbfront");
    update(&folder.join("kernel.json"), &format!("{spec:#}\n"))?;
    Ok(folder)
}

fn jupyter_data() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("JUPYTER_DATA_DIR").filter(|folder| !folder.is_empty()) {
        return Ok(folder.into());
    }
    let user = etcetera::choose_base_strategy().map_err(failure)?;
    Ok(if cfg!(target_os = "macos") {
        user.home_dir().join("Library/Jupyter")
    } else {
        user.data_dir().join("jupyter")
    })
}

/// Becomes evcxr, in a workspace that no other running kernel has.
pub fn start(cache: &Cache, connection: &Path) -> Result<()> {
    let cache_lock = cache.lock()?;
    let tools = Tools::find(cache)?;
    let (Some(evcxr), Some(rust_source)) = (tools.evcxr(), tools.rust_source()) else {
        return Err(failure(
            "a part of the kernel is missing, perhaps since Rust was upgraded; run `rbfront lab --install-only`",
        ));
    };
    let library = Library::new(cache, &tools.rust);
    library.build()?;
    let (workspace, workspace_lock) = claim_workspace(cache, &library)?;
    let start_up = format!(
        ":linker system\n:dep {}\nuse rbfront::{{linfa, ndarray, polars}};\n{FIRST_QUESTION_MARK}\n",
        library.dependency()
    );
    update(&workspace.join("settings/init.evcxr"), &start_up)?;
    drop(cache_lock);

    let mut command = Command::new(evcxr);
    for name in CARGO_OVERRIDES {
        command.env_remove(name);
    }
    command
        .arg("--control_file")
        .arg(connection)
        .env("EVCXR_TMPDIR", workspace.join("cell"))
        .env("EVCXR_CONFIG_DIR", workspace.join("settings"))
        .env("RUSTFLAGS", ANALYSIS_FLAGS)
        .env("RUST_SRC_PATH", rust_source)
        .env(LIBRARY_PATH, library_path(&workspace, &tools.rust)?)
        // evcxr would otherwise rewrite the user's own `rust` kernel to point at this copy.
        .env("JUPYTER_PATH", workspace.join("settings"))
        // As its unused standard input, the lock lives exactly as long as evcxr does.
        .stdin(workspace_lock);
    replace_with(&mut command)
}

/// Where a cell finds the standard library and ours. evcxr moves a cell's file after it is linked, which breaks
/// the relative paths in it.
fn library_path(workspace: &Path, rust: &Rust) -> Result<OsString> {
    let standard = answer(Command::new(&rust.rustc).args(["--print", "target-libdir"])).map(PathBuf::from);
    let ours = workspace.join("cell/target").join(rust.field("host")).join("debug/deps");
    let users = std::env::var_os(LIBRARY_PATH).filter(|path| !path.is_empty());
    std::env::join_paths([ours].into_iter().chain(standard).chain(users.iter().flat_map(std::env::split_paths)))
        .map_err(failure)
}

/// Takes the first free workspace, and clears away what no running kernel needs.
fn claim_workspace(cache: &Cache, library: &Library<'_>) -> Result<(PathBuf, File)> {
    let kernels = cache.root.join("kernels");
    std::fs::create_dir_all(&kernels)?;
    let (mut claimed, mut keys_in_use) = (None, vec![library.key.clone()]);
    for number in 1.. {
        let workspace = kernels.join(format!("{number}"));
        let lock_file = workspace.with_extension("lock");
        if claimed.is_some() && !lock_file.exists() {
            break;
        }
        match try_lock(&lock_file)? {
            Some(lock) => {
                // A kernel that was killed may have left anything, and a fresh copy takes a moment.
                remove(&workspace)?;
                claimed = claimed.or(Some((workspace, lock)));
            }
            None => keys_in_use.extend(std::fs::read_to_string(workspace.join("ready"))),
        }
    }
    for entry in std::fs::read_dir(cache.root.join("source"))? {
        let source = entry?.path();
        if !keys_in_use.iter().any(|key| source.ends_with(key)) {
            remove(&source)?;
        }
    }
    let (workspace, lock) = claimed.ok_or_else(|| failure("no workspace is free"))?;
    copy_tree(&library.template, &workspace)?;
    Ok((workspace, lock))
}

/// Copies a workspace with its dates, which is how cargo knows that nothing has changed. Compiled code is
/// linked instead: the compiler replaces such files, and never writes into them.
fn copy_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(to)?;
    for entry in std::fs::read_dir(from)? {
        let entry = entry?;
        let (source, target, details) = (entry.path(), to.join(entry.file_name()), entry.metadata()?);
        if details.is_dir() {
            copy_tree(&source, &target)?;
        } else if details.len() < 200_000 || std::fs::hard_link(&source, &target).is_err() {
            std::fs::copy(&source, &target)?;
            File::open(&target)?.set_modified(details.modified()?)?;
        }
    }
    Ok(())
}
