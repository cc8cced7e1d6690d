//! The folder of one running kernel, and the files there that its processes share.

use std::fs::File;
use std::path::PathBuf;

use rbfront::Result;
use rbfront::notebook::cell;

use super::cache::{Cache, remove, try_lock, update};
use super::process::failure;

pub struct Workspace(pub PathBuf);

impl Workspace {
    /// Takes the first free one, for as long as the file is open, and clears away what no running kernel needs.
    /// `key` names the version of the library.
    pub fn claim(cache: &Cache, key: &str) -> Result<(Self, File)> {
        let kernels = cache.root.join("kernels");
        std::fs::create_dir_all(&kernels)?;
        let (mut claimed, mut keys_in_use) = (None, vec![key.to_owned()]);
        for number in 1.. {
            let folder = kernels.join(format!("{number}"));
            let lock_file = folder.with_extension("lock");
            if claimed.is_some() && !lock_file.exists() {
                break;
            }
            match try_lock(&lock_file)? {
                // A kernel that was killed may have left anything. On Windows one that is still ending keeps its
                // files, and the next folder serves.
                Some(lock) if remove(&folder).is_ok() => claimed = claimed.or(Some((folder, lock))),
                Some(_) => {}
                None => keys_in_use.extend(std::fs::read_to_string(folder.join("ready"))),
            }
        }
        for entry in std::fs::read_dir(cache.root.join("source"))? {
            let source = entry?.path();
            if !keys_in_use.iter().any(|key| source.ends_with(key)) {
                remove(&source)?;
            }
        }
        let (folder, lock) = claimed.ok_or_else(|| failure("no workspace is free"))?;
        update(&folder.join("ready"), key)?;
        Ok((Self(folder), lock))
    }

    /// The crate that evcxr writes.
    pub fn evcxr(&self) -> PathBuf {
        self.0.join("evcxr")
    }

    /// Where rustc alone builds a cell.
    pub fn cell(&self) -> PathBuf {
        self.0.join("cell")
    }

    /// Where cargo builds one: a linked copy of the library's build, which is made when it is first needed.
    pub fn build(&self) -> PathBuf {
        self.0.join("build")
    }

    /// Exists once the kernel is ready for the user's cells.
    pub fn started(&self) -> PathBuf {
        self.0.join("started")
    }

    /// Exists once the cell is compiled, and names the variables that it runs with.
    pub fn running(&self) -> PathBuf {
        self.0.join("running")
    }

    /// Exists once the user has told evcxr how to format values.
    pub fn own_format(&self) -> PathBuf {
        self.0.join("own-format")
    }

    pub fn interrupt(&self) -> PathBuf {
        self.0.join(cell::INTERRUPT)
    }

    pub fn outcome(&self) -> PathBuf {
        self.0.join(cell::OUTCOME)
    }
}
