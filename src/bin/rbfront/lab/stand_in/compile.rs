//! Compiles a cell: by rustc alone, or by cargo once the user has added crates.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::io::Seek;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use rbfront::Result;

use super::patch::{self, Generated};
use super::{StandIn, program, unused};
use crate::lab::build::{IS_SHARED, remove_products};
use crate::lab::cache::remove;
use crate::lab::filter;
use crate::lab::group::Group;
use crate::terminal;

/// As `ctx` in the manifest.
const RUSTC_OPTIONS: &str = "src/lib.rs --crate-name=ctx --crate-type=cdylib --edition=2024 --error-format=json \
    -Copt-level=2 -Cdebug-assertions=on -Coverflow-checks=on -Cprefer-dynamic -Cembed-bitcode=no -Cincremental=earlier";

impl StandIn {
    /// Prints the compiler's messages, and returns whether the cell is ready to run.
    pub(super) fn compile(&self, only_checks: bool) -> Result<bool> {
        let code = std::fs::read_to_string(self.workspace.evcxr().join("src/lib.rs"))?;
        let is_alone = self.users_dependencies()?.is_empty();
        let is_direct = is_alone && IS_SHARED;
        let (succeeded, messages) = if only_checks {
            self.attempt(&code, is_direct, true)?
        } else {
            self.build(Generated::new(&code, is_alone && !self.workspace.own_format().exists()), is_direct)?
        };
        // A cell that was interrupted before it began is not run.
        if self.workspace.interrupt().exists() {
            return Ok(false);
        }
        if succeeded && !only_checks {
            std::fs::write(self.workspace.running(), patch::variable_names(&code).join("\n"))?;
        }
        terminal::result(&messages).map(|()| succeeded)
    }

    /// Compiles again for as long as the compiler's messages tell of more to patch.
    fn build(&self, mut cell: Generated<'_>, is_direct: bool) -> Result<(bool, String)> {
        // A library that is not shared could not tell that an earlier cell has started the filter.
        let filter = IS_SHARED.then(|| program(&self.workspace, filter::NAME));
        loop {
            let source = cell.patched(filter.as_deref(), self.workspace.started().exists());
            let (succeeded, messages) = self.attempt(&source, is_direct, false)?;
            if succeeded && let Some(reporting) = unused::reported(&source, &messages) {
                // Some code can hold no report, such as a `const fn`.
                return match self.attempt(&reporting, is_direct, false)? {
                    (false, _) => self.attempt(&source, is_direct, false),
                    built => Ok(built),
                };
            }
            if succeeded || !cell.learn_from(&messages) {
                return Ok((succeeded, messages));
            }
        }
    }

    fn attempt(&self, source: &str, is_direct: bool, only_checks: bool) -> Result<(bool, String)> {
        let mut messages = tempfile::tempfile()?;
        let mut compiler = if is_direct { self.rustc(only_checks)? } else { self.cargo("build")? };
        if is_direct {
            compiler.stderr(messages.try_clone()?);
        } else {
            // It builds even for a check, which would otherwise go through all dependencies once more.
            compiler.args(["--message-format=json", "--target", self.real.library.rust.field("host")]);
            compiler.stdout(messages.try_clone()?);
        }
        let folder = if is_direct { self.workspace.cell() } else { self.workspace.build() }.join("src");
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join("lib.rs"), source)?;
        let mut compiler = Group::spawn(&mut compiler)?;
        let mut status = None;
        while status.is_none() && !self.workspace.interrupt().exists() {
            std::thread::sleep(Duration::from_millis(2));
            status = compiler.status()?;
        }
        drop(compiler);
        let code = status.and_then(|status| status.code());
        if code.is_none() {
            self.forget_earlier_cells()?;
        }
        messages.rewind()?;
        Ok((code == Some(0), std::io::read_to_string(messages)?))
    }

    /// A compiler that is killed can spoil the objects that it keeps from earlier cells, which then never link again.
    /// The code of cells that have run stays loaded.
    fn forget_earlier_cells(&self) -> Result<()> {
        remove(&self.workspace.cell())?;
        remove_products(&self.workspace.build().join("target"), &["ctx"])
    }

    fn rustc(&self, only_checks: bool) -> Result<Command> {
        let (compiled, file) = (self.real.library.compiled(), |name| format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"));
        let option = |name: &str, path: PathBuf| OsString::from_iter([name.into(), path.into_os_string()]);
        let mut rustc = Command::new(&self.real.library.rust.rustc);
        self.unhidden(&mut rustc).current_dir(self.workspace.cell()).args(RUSTC_OPTIONS.split_whitespace());
        rustc.arg(option("--extern=rbfront=", compiled.join(file("rbfront")))).arg(option("-Ldependency=", compiled));
        rustc.args(only_checks.then_some("--emit=metadata"));
        if let Some(answer) = std::env::var_os("EVCXR_EXECUTION_SO_PATH") {
            std::fs::write(answer, self.workspace.cell().join(file("ctx")).to_string_lossy().as_bytes())?;
        }
        Ok(rustc)
    }
}
