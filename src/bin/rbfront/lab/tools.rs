//! Finds or installs what the kernel needs: evcxr, JupyterLab and the standard library's source.

use std::path::{Path, PathBuf};
use std::process::Command;

use rbfront::Result;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, copy_tree, holds, remove, update};
use super::outline;
use super::process::{answer, failure, on_path, run};
use crate::terminal;

const EVCXR_VERSION: &str = "0.22.0";
/// evcxr as it is published has only TCP, which every user of the machine can listen to.
const EVCXR_FEATURES: &str = if cfg!(unix) { "zeromq/ipc-transport" } else { "" };
const SOURCE_IN_SYSROOT: &str = "lib/rustlib/src/rust/library";
const VENV_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

/// The crates of evcxr that a start spends its time in. To optimise the others would double the first build.
const EVCXR_OPTIMISED: &str = "libmimalloc-sys mimalloc ra-ap-rustc_lexer ra_ap_base_db ra_ap_cfg ra_ap_hir_def \
    ra_ap_hir_expand ra_ap_intern ra_ap_mbe ra_ap_parser ra_ap_span ra_ap_stdx ra_ap_syntax ra_ap_syntax-bridge ra_ap_tt \
    ra_ap_vfs rowan salsa smol_str text-size memchr parking_lot dashmap";

/// Settings of the user's that would make cargo build everything again, or elsewhere.
const CARGO_OVERRIDES: [&str; 4] =
    ["CARGO_INCREMENTAL", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_TARGET", "RUSTC_WRAPPER"];

/// The toolchain, found as evcxr finds it.
#[derive(Clone, Deserialize, Serialize)]
pub struct Rust {
    pub cargo: PathBuf,
    pub rustc: PathBuf,
    /// All of `rustc -vV`.
    pub description: String,
}

impl Rust {
    fn find() -> Result<Self> {
        let absent = || failure("the kernel needs Rust's cargo and rustc on PATH; install them from https://rustup.rs");
        let tool = |name| {
            answer(Command::new("rustup").args(["which", name]))
                .map(PathBuf::from)
                .or_else(|| on_path(name))
                .ok_or_else(absent)
        };
        let rustc = tool("rustc")?;
        Ok(Self {
            cargo: tool("cargo")?,
            description: answer(Command::new(&rustc).arg("-vV")).ok_or_else(absent)?,
            rustc,
        })
    }

    /// cargo as it builds the library and the cells, always in the same way.
    pub fn cargo_in(&self, folder: &Path) -> Command {
        let mut cargo = Command::new(&self.cargo);
        for name in CARGO_OVERRIDES {
            cargo.env_remove(name);
        }
        cargo.current_dir(folder).env("RUSTC", &self.rustc).env("RUSTFLAGS", "-Cprefer-dynamic");
        cargo.env("CARGO_TARGET_DIR", "target").env("CARGO_BUILD_BUILD_DIR", "target");
        cargo
    }

    /// One field of `rustc -vV`, such as `host` or `release`.
    pub fn field(&self, name: &str) -> &str {
        self.description.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }
}

pub struct Tools<'a> {
    cache: &'a Cache,
    pub rust: Rust,
}

impl<'a> Tools<'a> {
    pub fn find(cache: &'a Cache) -> Result<Self> {
        Ok(Self { cache, rust: Rust::find()? })
    }

    pub fn evcxr(&self) -> Option<PathBuf> {
        let root = self.cache.root.join("evcxr");
        let program = root.join(format!("bin/evcxr_jupyter{}", std::env::consts::EXE_SUFFIX));
        (program.is_file() && holds(&root.join("ready"), &evcxr_description())).then_some(program)
    }

    /// The part of the standard library's source from which evcxr learns the types of variables.
    pub fn standard_outline(&self) -> Option<PathBuf> {
        let folder = self.cache.root.join("standard");
        if !holds(&folder.join("ready"), &self.rust.description) {
            let source = self.rust_source()?;
            remove(&folder).ok()?;
            outline::STANDARD.iter().try_for_each(|part| copy_tree(&source.join(part), &folder.join(part))).ok()?;
            update(&folder.join("ready"), &self.rust.description).ok()?;
        }
        Some(folder)
    }

    fn rust_source(&self) -> Option<PathBuf> {
        let sysroot = answer(Command::new(&self.rust.rustc).args(["--print", "sysroot"]))
            .map(|root| Path::new(&root).join(SOURCE_IN_SYSROOT));
        let places = [
            std::env::var_os("RUST_SRC_PATH").map(PathBuf::from),
            sysroot,
            Some(self.source_prefix().join(SOURCE_IN_SYSROOT)),
        ];
        places.into_iter().flatten().find(|library| library.join("core/src/lib.rs").is_file())
    }

    pub fn jupyter_lab(&self) -> PathBuf {
        let ours = self.venv().join(VENV_PROGRAMS).join("jupyter-lab");
        if self.venv().join("ready").exists() { ours } else { on_path("jupyter-lab").unwrap_or(ours) }
    }

    /// A line on each tool that must be installed; an error at once if one cannot be.
    pub fn missing(&self) -> Result<Vec<&'static str>> {
        let mut steps = Vec::new();
        if self.rust_source().is_none() {
            steps.push("the source of Rust's standard library: under a minute");
        }
        if !self.has_jupyter() {
            python()?;
            steps.push("JupyterLab: about a minute");
        }
        if self.evcxr().is_none() {
            steps.push("evcxr_jupyter 0.22, the Rust kernel: about 6 minutes");
        }
        Ok(steps)
    }

    /// The quick steps come first, so that a failure is seen before the long wait.
    pub fn install_missing(&self) -> Result<()> {
        if self.rust_source().is_none() {
            terminal::notice("Installing the source of Rust's standard library…");
            self.install_rust_source()?;
        }
        if !self.has_jupyter() {
            terminal::notice("Installing JupyterLab…");
            run(Command::new(python()?).args(["-m", "venv"]).arg(self.venv()))?;
            let mut pip = Command::new(self.venv().join(VENV_PROGRAMS).join("python"));
            pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]);
            run(pip.arg("jupyterlab>=4,<5"))?;
            update(&self.venv().join("ready"), "")?;
        }
        if self.evcxr().is_none() {
            terminal::notice("Building evcxr_jupyter…");
            let (root, scratch) = (self.cache.root.join("evcxr"), self.cache.root.join("evcxr-build"));
            let mut cargo = Command::new(&self.rust.cargo);
            cargo.args(["install", "--locked", "--force", "evcxr_jupyter", "--version", EVCXR_VERSION]);
            cargo.args(["--features", EVCXR_FEATURES]);
            // Through rustup's proxy, a dependency's own toolchain file would choose the compiler.
            cargo.env("RUSTC", &self.rust.rustc);
            let optimised = EVCXR_OPTIMISED.split_whitespace();
            let packages =
                optimised.flat_map(|name| ["opt-level", "codegen-units"].map(|key| format!("package.{name}.{key}=1")));
            for setting in ["opt-level=0", "lto='off'", "strip=true"].map(String::from).into_iter().chain(packages) {
                cargo.arg("--config").arg(format!("profile.release.{setting}"));
            }
            run(cargo.arg("--root").arg(&root).arg("--target-dir").arg(&scratch))?;
            update(&root.join("ready"), &evcxr_description())?;
            remove(&scratch)?;
        }
        Ok(())
    }

    fn install_rust_source(&self) -> Result<()> {
        let package = format!("rust-src={}", self.rust.field("release"));
        if answer(Command::new("rustup").args(["component", "add", "rust-src"])).is_none()
            && let Some(conda) = ["micromamba", "mamba", "conda"].into_iter().find_map(on_path)
        {
            // Made under another name, so that an interrupted copy is never taken for a whole one.
            let draft = self.cache.root.join("rust-src-draft");
            remove(&draft)?;
            let options = [
                "create",
                "--yes",
                "--quiet",
                "--no-deps",
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ];
            if run(Command::new(conda).args(options).arg(&draft).arg(&package)).is_ok() {
                std::fs::rename(draft, self.source_prefix())?;
            }
        }
        self.rust_source().map(drop).ok_or_else(|| {
            failure(format!(
                "cannot install the source of Rust's standard library. Run `rustup component add rust-src`; or run \
                 `micromamba create -p {} -c conda-forge --no-deps {package}`; or set RUST_SRC_PATH to its library folder",
                self.source_prefix().display()
            ))
        })
    }

    fn has_jupyter(&self) -> bool {
        self.venv().join("ready").exists() || answer(Command::new("jupyter-lab").arg("--version")).is_some()
    }

    fn venv(&self) -> PathBuf {
        self.cache.root.join("jupyter")
    }

    fn source_prefix(&self) -> PathBuf {
        self.cache.root.join(format!("rust-src-{}", self.rust.field("release")))
    }
}

/// The program tells neither its version nor its features.
fn evcxr_description() -> String {
    format!("{EVCXR_VERSION} {EVCXR_FEATURES}")
}

fn python() -> Result<&'static str> {
    let works = |python: &&str| answer(Command::new(python).args(["-c", "import ensurepip, venv"])).is_some();
    let advice =
        "JupyterLab needs Python 3 with its venv module; on Debian or Ubuntu, run `sudo apt install python3-venv`";
    ["python3", "python"].into_iter().find(works).ok_or_else(|| failure(advice))
}
