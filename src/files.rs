//! Files that are written whole or not at all.

use std::io::{BufWriter, Write};
use std::path::Path;

use crate::error::{Result, Within, ensure};

/// Writes `path` through a temporary file beside it, which replaces it only once `fill` has
/// succeeded. Missing folders are created. A device or a pipe is written directly.
pub fn write_with(path: &Path, fill: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<()> {
    let place = format!("cannot write {}", path.display());
    ensure!(Io: !path.is_dir(), "{place}: it is a folder; name a file");
    if path.exists() && !path.is_file() {
        return fill(&mut std::fs::File::create(path).within(&place)?);
    }
    // Replacing a link would leave the file that it names out of date.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).within(&place)?;
    // Made by `File`, it gets the usual permissions and not a temporary file's private ones.
    let draft = tempfile::Builder::new()
        .prefix(".rbfront-")
        .make_in(folder, |name| std::fs::File::create_new(name))
        .within(&place)?;
    if let Ok(earlier) = path.metadata() {
        draft.as_file().set_permissions(earlier.permissions()).within(&place)?;
    }
    let mut writer = BufWriter::new(draft.as_file());
    fill(&mut writer)?;
    writer.flush().within(&place)?;
    drop(writer);
    draft.as_file().sync_all().within(&place)?;
    draft.persist(&path).map_err(|failure| failure.error).within(&place)?;
    Ok(())
}

/// Writes text to `path`, whole or not at all.
pub fn write(path: &Path, text: &str) -> Result<()> {
    write_with(path, &mut |out| out.write_all(text.as_bytes()).within(format!("cannot write {}", path.display())))
}

/// Refuses an output that is one of the inputs, under any name.
pub fn keep_apart(output: &Path, inputs: &[&Path]) -> Result<()> {
    for input in inputs {
        ensure!(
            !(output.is_file() && same_file::is_same_file(output, input).unwrap_or(false)),
            "{} is an input of this command and would be lost; name another file with --out",
            output.display()
        );
    }
    Ok(())
}
