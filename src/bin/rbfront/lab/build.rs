//! Builds the library once, exactly as evcxr would ask for it.
//!
//! evcxr rewrites its crate's manifest for each `:dep`, which would drop versions from its lock file.
//! So its crate is made a member of our workspace, whose root keeps the versions and sets the profile.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use include_dir::{Dir, include_dir};
use rbfront::Result;
use toml::{Table, Value};

use super::cache::{Cache, holds, remove, update};
use super::process::{failure, run};
use super::tools::Rust;
use crate::terminal;

static FOLDERS: [(&str, Dir<'_>); 3] = [
    ("src", include_dir!("$CARGO_MANIFEST_DIR/src")),
    ("data", include_dir!("$CARGO_MANIFEST_DIR/data")),
    ("templates", include_dir!("$CARGO_MANIFEST_DIR/templates")),
];
const MANIFEST: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
const LOCK: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.lock"));

/// What a cell knows as `rbfront`: the library as one shared object. A cell then links in a moment, and
/// all cells share one pool of threads.
const SHARED_MANIFEST: &str = r#"[package]
name = "rbfront-shared"
version = "0.0.0"
edition = "2024"

[lib]
name = "rbfront"
path = "lib.rs"
crate-type = ["dylib"]

[target.'cfg(not(rbfront_analysis))'.dependencies]
library = { package = "rbfront", path = "../library", default-features = false }

[target.'cfg(rbfront_analysis)'.dependencies]
outline = { package = "rbfront-outline", path = "../outline" }

[lints.rust]
unexpected_cfgs = "allow"
"#;
const SHARED_SOURCE: &str =
    "#[cfg(not(rbfront_analysis))]\npub use library::*;\n#[cfg(rbfront_analysis)]\npub use outline::*;\n";

/// Most of a restart goes to rust-analyzer, which expands every crate that a cell could reach. Under this flag,
/// which evcxr drops when it compiles, it sees our source with only the crates whose types we hand out.
pub const ANALYSIS_FLAGS: &str = "--cfg rbfront_analysis";
const OUTLINE_MANIFEST: &str = r#"[package]
name = "rbfront-outline"
edition = "2024"

[lib]
path = "../library/src/lib.rs"

[dependencies]
"#;
const PUBLIC_DEPENDENCIES: [&str; 3] = ["linfa", "ndarray", "polars"];

/// The root depends on the library for no platform: enough for the lock file, and nothing to build or analyse.
const WORKSPACE_MANIFEST: &str = r#"[package]
name = "versions"
edition = "2024"

[lib]
path = "versions.rs"

[workspace]
members = ["cell"]

[target.'cfg(any())'.dependencies]
DEPENDENCY

[profile.dev]
opt-level = 3
debug = false
debug-assertions = false
overflow-checks = false
incremental = false
rpath = true
strip = "debuginfo"
"#;

/// A cell's own code keeps evcxr's usual checks.
const CELL_PROFILE: &str = "opt-level = 2\ndebug-assertions = true\noverflow-checks = true\nincremental = true";

/// Settings of the user's that would make cargo build everything again, or elsewhere.
pub const CARGO_OVERRIDES: [&str; 5] =
    ["CARGO_INCREMENTAL", "CARGO_ENCODED_RUSTFLAGS", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET", "RUSTC_WRAPPER"];

pub struct Library<'a> {
    rust: &'a Rust,
    /// Differs for every source and compiler, so that stale code is never taken for current.
    pub key: String,
    /// The workspace that each kernel's own is copied from.
    pub template: PathBuf,
    /// A running kernel keeps its own version's folder through an upgrade.
    pub source: PathBuf,
}

impl<'a> Library<'a> {
    pub fn new(cache: &Cache, rust: &'a Rust) -> Self {
        let mut hasher = DefaultHasher::new();
        (source_files(), WORKSPACE_MANIFEST, OUTLINE_MANIFEST, CELL_PROFILE, &rust.description).hash(&mut hasher);
        let key = format!("{:016x}", hasher.finish());
        Self { rust, template: cache.root.join("template"), source: cache.root.join("source").join(&key), key }
    }

    pub fn is_built(&self) -> bool {
        holds(&self.template.join("ready"), &self.key)
    }

    /// The line that names the library in a manifest, or after `:dep`.
    pub fn dependency(&self) -> String {
        format!("rbfront-shared = {{ path = {} }}", Value::from(self.source.join("shared").to_string_lossy().as_ref()))
    }

    pub fn build(&self) -> Result<()> {
        if self.is_built() {
            return Ok(());
        }
        terminal::notice("Building rbfront for the kernel…");
        remove(&self.template.join("ready"))?;
        if !holds(&self.template.join("compiler"), &self.rust.description) {
            remove(&self.template)?;
            update(&self.template.join("compiler"), &self.rust.description)?;
        }
        if !holds(&self.template.join("building"), &self.key) {
            forget_earlier_versions(&self.template.join("cell/target"))?;
            update(&self.template.join("building"), &self.key)?;
        }
        source_files().iter().try_for_each(|(path, text)| update(&self.source.join(path), text))?;
        let ours = parse(MANIFEST)?;
        let public = PUBLIC_DEPENDENCIES.map(|name| format!("{name} = {}\n", ours["dependencies"][name]));
        update(&self.source.join("outline/Cargo.toml"), &format!("{OUTLINE_MANIFEST}{}", public.concat()))?;
        update(&self.template.join("Cargo.toml"), &self.workspace_manifest()?)?;
        update(&self.template.join("Cargo.lock"), LOCK)?;
        update(&self.template.join("versions.rs"), "")?;
        let cell = format!(
            "[package]\nname = \"ctx\"\nversion = \"1.0.0\"\nedition = \"2024\"\n\n[dependencies]\n{}\n",
            self.dependency()
        );
        update(&self.template.join("cell/Cargo.toml"), &cell)?;
        update(&self.template.join("cell/src/lib.rs"), "")?;
        run(self.cargo().arg("fetch"))?;
        // evcxr answers a mistake in a cell with `cargo check`, which has its own artefacts.
        for action in ["build", "check"] {
            run(self.cargo().args([action, "--target", self.rust.field("host")]))?;
        }
        update(&self.template.join("ready"), &self.key)
    }

    fn cargo(&self) -> Command {
        let mut cargo = Command::new(&self.rust.cargo);
        for name in CARGO_OVERRIDES {
            cargo.env_remove(name);
        }
        cargo
            .current_dir(self.template.join("cell"))
            .env("RUSTC", &self.rust.rustc)
            .env("RUSTFLAGS", "-Cprefer-dynamic");
        cargo.env("CARGO_TARGET_DIR", "target").env("CARGO_BUILD_BUILD_DIR", "target");
        cargo
    }

    /// Each crate is optimised as far as it is in our own release build.
    fn workspace_manifest(&self) -> Result<String> {
        let mut packages = parse(MANIFEST)?["profile"]["release"]["package"].as_table().cloned().unwrap_or_default();
        // The kernel has no command line, and cargo warns of settings for crates that it does not build.
        packages.retain(|name, _| !name.starts_with("clap"));
        packages.insert("ctx".into(), parse(CELL_PROFILE)?.into());
        let root = WORKSPACE_MANIFEST.replace("DEPENDENCY", &self.dependency());
        Ok(format!("{root}package = {}\n", Value::from(packages)))
    }
}

fn parse(text: &str) -> Result<Table> {
    text.parse().map_err(failure)
}

fn source_files() -> Vec<(PathBuf, &'static str)> {
    let mut files = vec![
        ("library/Cargo.toml".into(), MANIFEST),
        ("library/Cargo.lock".into(), LOCK),
        ("library/build.rs".into(), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/build.rs"))),
        ("shared/Cargo.toml".into(), SHARED_MANIFEST),
        ("shared/lib.rs".into(), SHARED_SOURCE),
    ];
    for (name, top) in &FOLDERS {
        let mut folders = vec![top];
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs().filter(|inner| inner.path() != Path::new("bin")));
            files.extend(
                folder.files().filter_map(|file| {
                    Some((Path::new("library").join(name).join(file.path()), file.contents_utf8()?))
                }),
            );
        }
    }
    files.sort();
    files
}

/// Removes what was built from other versions of rbfront, and keeps its dependencies.
fn forget_earlier_versions(folder: &Path) -> Result<()> {
    for entry in std::fs::read_dir(folder).into_iter().flatten() {
        let entry = entry?;
        if ["rbfront", "ctx-"].iter().any(|name| entry.file_name().to_string_lossy().contains(name)) {
            remove(&entry.path())?;
        } else if entry.file_type()?.is_dir() {
            forget_earlier_versions(&entry.path())?;
        }
    }
    Ok(())
}
