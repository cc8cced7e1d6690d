//! `rbfront lab`: the evcxr kernel, set up so that a restart builds nothing.

mod build;
mod cache;
mod filter;
mod group;
mod kernel;
mod outline;
mod packing;
mod process;
mod spec;
pub mod stand_in;
mod tools;
mod workspace;

use std::path::{Path, PathBuf};
use std::process::Command;

use include_dir::{Dir, include_dir};
use rbfront::Result;

use self::build::Library;
use self::cache::Cache;
use self::tools::Tools;
use crate::terminal;

static NOTEBOOKS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/notebooks");

const JUPYTER_OPTIONS: [&str; 2] =
    ["--LabApp.default_url=/lab/tree/1-tour.ipynb", "--MultiKernelManager.default_kernel_name=rbfront"];

/// Set up the Jupyter kernel named rbfront, and open the notebooks in JupyterLab
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rbfront lab\n  rbfront lab -- --no-browser --port 9000")]
pub struct Arguments {
    /// Stop before opening JupyterLab, for VS Code and CI
    #[arg(long)]
    install_only: bool,
    /// Options for JupyterLab
    #[arg(last = true, value_name = "JUPYTER OPTIONS")]
    jupyter: Vec<String>,
    /// How Jupyter starts the kernel: the cache folder, then its connection file
    #[arg(long, hide = true, num_args = 2)]
    kernel: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if let [cache, connection] = &arguments.kernel[..] {
        return kernel::run(&Cache::at(cache)?, connection);
    }
    let cache = Cache::of_user()?;
    let lock = cache.lock()?;
    let tools = Tools::find(&cache)?;
    let library = Library::new(&cache, &tools.rust);
    let mut plan = tools.missing()?;
    plan.extend((!library.is_built()).then_some("rbfront for the kernel: about 8 minutes, or 3 after an upgrade"));
    if !plan.is_empty() {
        terminal::notice(&format!(
            "Installing into {} (1 GB in the end, and 3 GB on the way). On two cores:",
            cache.root.display()
        ));
        plan.iter().for_each(|step| terminal::notice(&format!("  - {step}")));
        terminal::notice("This happens once. If you interrupt it, the same command goes on from there.");
    }
    tools.install_missing()?;
    library.build()?;
    let spec = spec::register(&cache, &tools.rust)?;
    drop(lock);

    let folder = Path::new("notebooks");
    for notebook in NOTEBOOKS.files().filter(|notebook| !folder.join(notebook.path()).exists()) {
        rbfront::files::write(&folder.join(notebook.path()), notebook.contents_utf8().unwrap_or_default())?;
    }
    terminal::result(&format!(
        "The kernel rbfront is registered in {}.\nThe notebooks are in {}/.",
        spec.display(),
        folder.display()
    ))?;
    if arguments.install_only {
        return Ok(());
    }
    let mut jupyter = Command::new(tools.jupyter_lab());
    jupyter.current_dir(folder).args(JUPYTER_OPTIONS).args(&arguments.jupyter);
    process::replace_with(&mut jupyter)
}
