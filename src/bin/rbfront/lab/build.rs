//! Builds the library once, at our locked versions, for all kernels.

use std::env::consts::DLL_EXTENSION;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use rbfront::Result;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::cache::{Cache, copy_tree, holds, link_or_copy, remove, update};
use super::process::{failure, run};
use super::tools::Rust;
use super::{outline, packing, stand_in};
use crate::terminal;

static FOLDERS: [(&str, Dir<'_>); 3] = [
    ("src", include_dir!("$CARGO_MANIFEST_DIR/src")),
    ("data", include_dir!("$CARGO_MANIFEST_DIR/data")),
    ("templates", include_dir!("$CARGO_MANIFEST_DIR/templates")),
];
const MANIFEST: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
const LOCK: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.lock"));

/// Whether the library is one shared object. A cell then links in a moment, and all cells share one pool of threads.
/// Windows allows such an object fewer names than ours has.
pub const IS_SHARED: bool = !cfg!(windows);

/// What a cell knows as `rbfront`.
const SHARED_MANIFEST: &str = r#"[package]
name = "rbfront-shared"
edition = "2024"

[dependencies]
library = { package = "rbfront", path = "../library", default-features = false }

[lib]
name = "rbfront"
path = "lib.rs"
"#;

/// A cell's own code keeps evcxr's usual checks.
const CELL_MANIFEST: &str = r#"[package]
name = "ctx"
edition = "2024"

[lib]
crate-type = ["cdylib"]

[workspace]

[profile.dev]
opt-level = 3
debug = false
debug-assertions = false
overflow-checks = false
incremental = false
strip = "debuginfo"

[profile.dev.package]
ctx = { opt-level = 2, debug-assertions = true, overflow-checks = true, incremental = true }
rbfront-shared = { strip = "symbols" }
"#;

#[derive(Clone, Deserialize, Serialize)]
pub struct Library {
    pub rust: Rust,
    /// Differs for every source and compiler, so that stale code is never taken for current.
    pub key: String,
    /// cargo's work, which an upgrade takes up.
    template: PathBuf,
    /// A running kernel keeps its own version's folder through an upgrade.
    source: PathBuf,
}

impl Library {
    pub fn new(cache: &Cache, rust: &Rust) -> Self {
        let mut hasher = DefaultHasher::new();
        (source_files(), [MANIFEST, LOCK, SHARED_MANIFEST, CELL_MANIFEST, &rust.description]).hash(&mut hasher);
        let key = format!("{:016x}", hasher.finish());
        Self {
            rust: rust.clone(),
            template: cache.root.join("template"),
            source: cache.root.join("source").join(&key),
            key,
        }
    }

    pub fn is_built(&self) -> bool {
        holds(&self.template.join("ready"), &self.key)
    }

    /// All that rustc needs to build a cell by itself.
    pub fn compiled(&self) -> PathBuf {
        self.source.join("compiled")
    }

    /// A cell's manifest, to which the user's dependencies can be appended.
    pub fn manifest(&self) -> PathBuf {
        self.source.join("cell.toml")
    }

    /// What `cargo metadata` says of that manifest, cut down for rust-analyzer.
    pub fn graph(&self) -> PathBuf {
        self.source.join("graph.json")
    }

    /// Where a build has the crates that a cell links to.
    pub fn crates_in(&self, build: &Path) -> PathBuf {
        build.join("target").join(self.rust.field("host")).join("debug").join("deps")
    }

    pub fn build(&self) -> Result<()> {
        if self.is_built() {
            return Ok(());
        }
        terminal::notice("Building rbfront for the kernel…");
        let (template, build) = (&self.template, self.template.join("build"));
        remove(&template.join("ready"))?;
        if !holds(&template.join("compiler"), &self.rust.description) || !build.exists() {
            remove(template)?;
            update(&template.join("compiler"), &self.rust.description)?;
        }
        if !holds(&template.join("building"), &self.key) {
            // What other versions of rbfront depend on is kept.
            remove_products(&build.join("target"), &["rbfront", "ctx"])?;
            update(&template.join("building"), &self.key)?;
        }
        self.write_source()?;
        let manifest = self.cell_manifest()?;
        update(&self.manifest(), &manifest)?;
        update(&build.join("Cargo.toml"), &manifest)?;
        update(&build.join("Cargo.lock"), LOCK)?;
        update(&build.join("src/lib.rs"), "")?;
        packing::unpack(&build)?;
        run(self.rust.cargo_in(&build).args(["build", "--target", self.rust.field("host")]))?;
        let graph = stand_in::graph(self.rust.cargo_in(&build).arg("metadata"), &self.rust)?;
        let graph = graph.ok_or_else(|| failure("cargo metadata failed; its messages are above"))?;
        update(&self.graph(), &graph.to_string())?;
        if IS_SHARED {
            self.gather_compiled(&build)?;
            packing::pack(&build)?;
        }
        update(&template.join("ready"), &self.key)
    }

    /// Gives a kernel its own linked copy of cargo's work.
    pub fn copy_build(&self, to: &Path) -> Result<()> {
        let _lock = Cache::at(self.template.parent().unwrap_or(&self.template))?.lock()?;
        if !self.is_built() {
            return Err(failure("rbfront has been upgraded since this kernel started; restart it to add a crate"));
        }
        let (build, draft) = (self.template.join("build"), to.with_extension("draft"));
        packing::unpack(&build)?;
        remove(&draft)?;
        copy_tree(&build, &draft)?;
        Ok(std::fs::rename(draft, to)?)
    }

    /// The shared object, each crate's interface, and the compiler's plug-ins.
    fn gather_compiled(&self, build: &Path) -> Result<()> {
        remove(&self.compiled())?;
        std::fs::create_dir_all(self.compiled())?;
        let (crates, plug_ins) = (self.crates_in(build), build.join("target/debug/deps"));
        for (folder, kind) in [(&crates, "rmeta"), (&crates, DLL_EXTENSION), (&plug_ins, DLL_EXTENSION)] {
            for entry in std::fs::read_dir(folder)? {
                let entry = entry?;
                if entry.path().extension().is_some_and(|extension| extension == kind) {
                    link_or_copy(&entry.path(), &self.compiled().join(entry.file_name()))?;
                }
            }
        }
        Ok(())
    }

    fn write_source(&self) -> Result<()> {
        for (path, text) in source_files() {
            update(&self.source.join("library").join(&path), text)?;
            if path.starts_with("src") {
                update(&self.source.join("outline").join(&path), &outline::of_source(text))?;
            }
        }
        // These name files that are not here.
        let mut manifest = parse(MANIFEST)?;
        manifest.retain(|section, _| !["workspace", "bin", "bench"].contains(&section));
        update(&self.source.join("library/Cargo.toml"), &manifest.to_string())?;
        let kind = if IS_SHARED { "dylib" } else { "rlib" };
        update(&self.source.join("shared/Cargo.toml"), &format!("{SHARED_MANIFEST}crate-type = [{kind:?}]\n"))?;
        update(&self.source.join("shared/lib.rs"), "pub use library::*;\n")
    }

    /// Each crate is optimised as far as it is in our own release build.
    fn cell_manifest(&self) -> Result<String> {
        let ours = parse(MANIFEST)?;
        // cargo warns of settings for crates that it does not build, which are those of the command line.
        let is_built = |name: &str| {
            !["clap", "jupyter"].iter().any(|prefix| name.starts_with(prefix))
                && ours["dependencies"].get(name).is_none_or(|crate_| crate_.get("optional").is_none())
        };
        let packages = ours["profile"]["release"]["package"].as_table().into_iter().flatten();
        let settings: String = packages
            .filter(|(name, _)| is_built(name))
            .map(|(name, setting)| format!("{name} = {setting}\n"))
            .collect();
        let shared = Value::from(self.source.join("shared").to_string_lossy().as_ref());
        Ok(format!("{CELL_MANIFEST}{settings}\n[dependencies]\nrbfront-shared = {{ path = {shared} }}\n"))
    }
}

fn parse(text: &str) -> Result<Table> {
    text.parse().map_err(failure)
}

fn source_files() -> Vec<(PathBuf, &'static str)> {
    let mut files = vec![("build.rs".into(), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/build.rs")))];
    for (name, top) in &FOLDERS {
        let mut folders = vec![top];
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs().filter(|inner| inner.path() != Path::new("bin")));
            files.extend(
                folder.files().filter_map(|file| Some((Path::new(name).join(file.path()), file.contents_utf8()?))),
            );
        }
    }
    files.sort();
    files
}

/// Removes all that cargo has built from the crates whose names start so.
pub fn remove_products(folder: &Path, crates: &[&str]) -> Result<()> {
    for entry in std::fs::read_dir(folder).into_iter().flatten() {
        let entry = entry?;
        let file = entry.file_name().to_string_lossy().into_owned();
        if crates.iter().any(|name| file.trim_start_matches("lib").starts_with(name)) {
            remove(&entry.path())?;
        } else if entry.file_type()?.is_dir() {
            remove_products(&entry.path(), crates)?;
        }
    }
    Ok(())
}
