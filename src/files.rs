//! Files that are written whole or not at all.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::error::{Result, Within, ensure};

/// The temporary files of writes that are under way.
static DRAFTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn drafts() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary file of every write that is under way, and lets no other start or end until `exit` has
/// returned. It is for a program that has been told to stop.
pub fn abandon_writes(exit: impl FnOnce()) {
    let drafts = drafts();
    drafts.iter().for_each(|draft| drop(std::fs::remove_file(draft)));
    exit();
}

/// A finished temporary file, and the file that it is to replace.
struct Draft {
    file: NamedTempFile,
    path: PathBuf,
    _listing: Listing,
}

struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        drafts().remove(&self.0);
    }
}

/// Names the file in an error of writing, and leaves the caller's other errors as they are.
struct Named<'a>(&'a File, &'a str);

impl Write for Named<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes).map_err(|error| std::io::Error::new(error.kind(), format!("{}: {error}", self.1)))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

type Fill<'a> = dyn FnMut(&mut dyn Write) -> Result<()> + 'a;

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A rename would replace a read-only file, though its owner has said that it must stay. Returns the nearest folder
/// that exists, or `None` for a device or a pipe.
fn check_permission(path: &Path) -> Result<Option<PathBuf>> {
    let place = cannot_write(path);
    ensure!(Io: !path.is_dir() && !path.to_string_lossy().ends_with(std::path::is_separator), "{place}: it is a folder; name a file");
    if path.exists() && !path.is_file() {
        return Ok(None);
    }
    let is_read_only = |path: &Path| path.metadata().is_ok_and(|metadata| metadata.permissions().readonly());
    ensure!(Io: !is_read_only(path), "{place}: it is read-only");
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = folder_of(&path).ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    ensure!(Io: folder.is_dir(), "{place}: {} is a file, not a folder", folder.display());
    // Windows marks folders so for other reasons.
    ensure!(Io: cfg!(windows) || !is_read_only(folder), "{place}: its folder is read-only");
    Ok(Some(folder.into()))
}

/// `None` for a device or a pipe, which is written directly.
fn draft(path: &Path, fill: &mut Fill<'_>) -> Result<Option<Draft>> {
    let place = cannot_write(path);
    let mut fill = |file: &File| {
        let mut writer = BufWriter::new(Named(file, &place));
        fill(&mut writer).and_then(|()| Ok(writer.flush()?))
    };
    check_permission(path)?;
    if path.exists() && !path.is_file() {
        return fill(&File::create(path).within(&place)?).map(|()| None);
    }
    // Replacing a link would leave the file that it names out of date.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = folder_of(&path);
    std::fs::create_dir_all(folder).within(&place)?;
    let mut listed = drafts();
    // Made by `File`, it gets the usual permissions and not a temporary file's private ones.
    let file =
        tempfile::Builder::new().prefix(".rbfront-").make_in(folder, |name| File::create_new(name)).within(&place)?;
    listed.insert(file.path().into());
    drop(listed);
    let draft = Draft { _listing: Listing(file.path().into()), file, path };
    if let Ok(earlier) = draft.path.metadata() {
        draft.file.as_file().set_permissions(earlier.permissions()).within(&place)?;
    }
    fill(draft.file.as_file())?;
    draft.file.as_file().sync_all().within(&place)?;
    Ok(Some(draft))
}

fn replace(finished: Vec<Draft>) -> Result<()> {
    let (files, _listings): (Vec<_>, Vec<_>) =
        finished.into_iter().map(|draft| ((draft.file, draft.path), draft._listing)).unzip();
    // While this is held, a signal cannot part files that belong together.
    let _all_or_none = drafts();
    files.into_iter().try_for_each(|(file, path)| {
        file.persist(&path).map(drop).map_err(|failure| failure.error).within(cannot_write(&path))
    })
}

/// Writes `path` through a temporary file beside it, which replaces it only once `fill` has
/// succeeded. Missing folders are created. A device or a pipe is written directly.
pub fn write_with(path: &Path, fill: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<()> {
    replace(draft(path, fill)?.into_iter().collect())
}

/// Writes text to `path`, whole or not at all.
pub fn write(path: &Path, text: &str) -> Result<()> {
    write_with(path, &mut |out| Ok(out.write_all(text.as_bytes())?))
}

/// Writes files that belong together. None is replaced until all have been written.
pub fn write_all(files: &[(PathBuf, String)]) -> Result<()> {
    replace(draft_all(files)?)
}

fn draft_all(files: &[(PathBuf, String)]) -> Result<Vec<Draft>> {
    files
        .iter()
        .filter_map(|(path, text)| draft(path, &mut |out| Ok(out.write_all(text.as_bytes())?)).transpose())
        .collect()
}

/// Writes files that belong together, unless one of their names is taken, even by another program at this moment.
/// Returns whether it did.
pub fn write_new(files: &[(PathBuf, String)]) -> Result<bool> {
    let finished = draft_all(files)?;
    let (files, _listings): (Vec<_>, Vec<_>) =
        finished.into_iter().map(|draft| ((draft.file, draft.path), draft._listing)).unzip();
    let (_all_or_none, mut written) = (drafts(), Vec::new());
    for (file, path) in files {
        if let Err(failure) = file.persist_noclobber(&path) {
            written.iter().try_for_each(std::fs::remove_file)?;
            let is_taken = failure.error.kind() == std::io::ErrorKind::AlreadyExists;
            return if is_taken { Ok(false) } else { Err(failure.error).within(cannot_write(&path)) };
        }
        written.push(path);
    }
    Ok(true)
}

/// The file with another extension that goes beside `path`. Nothing goes beside a device or a pipe.
pub fn beside(path: &Path, extension: &str) -> Option<PathBuf> {
    let is_stream =
        path.exists() && !path.is_file() || ["/dev", "/dev/fd"].contains(&&*folder_of(path).to_string_lossy());
    (!is_stream).then(|| path.with_extension(extension))
}

/// Whether a file that nobody named may be written: the place is free, or what is there starts as ours do.
pub(crate) fn is_free_or_starts(path: &Path, opening: &str) -> bool {
    let mut start = vec![0; opening.len()];
    !path.is_file()
        || File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == opening.as_bytes()
}

/// The page that goes beside a model, if it can have one. It is an error if another program's page is there.
pub fn page_beside(model: &Path) -> Result<Option<PathBuf>> {
    let opening = include_str!("../templates/page.html").split("<title>").next().unwrap_or_default();
    let checked = |page: PathBuf| {
        ensure!(
            is_free_or_starts(&page, opening),
            "the model's page would replace {}, which is not from rbfront; name another file with --out",
            page.display()
        );
        Ok(page)
    };
    beside(model, "html").map(checked).transpose()
}

/// Refuses, before any work, an output that cannot be written or that is one of the inputs under any name.
pub fn keep_apart(output: &Path, inputs: &[&Path]) -> Result<()> {
    for input in inputs {
        ensure!(
            !(output.is_file() && same_file::is_same_file(output, input).unwrap_or(false)),
            "{} is an input of this command and would be lost; name another file with --out",
            output.display()
        );
    }
    if let Some(folder) = check_permission(output)? {
        tempfile::tempfile_in(folder).within(cannot_write(output))?;
        // Looking for a name that the file system cannot hold fails in its own way.
        output.try_exists().within(cannot_write(output))?;
    }
    Ok(())
}

/// The letters and digits of some text as the stem of a file's name, or `fallback` if it has none.
pub fn plain_stem(text: &str, fallback: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("-");
    // File systems count bytes, and allow 255.
    let stem = &stem[..stem.floor_char_boundary(120)];
    if stem.is_empty() { fallback } else { stem.trim_end_matches('-') }.into()
}

/// A whole file of UTF-8, or of UTF-16 with its mark. One past the limit is refused without being read.
pub(crate) fn read_text(path: &Path, kind: &str, megabytes: u64) -> Result<String> {
    let file = File::open(path).within("cannot read it")?;
    ensure!(TooLarge: file.metadata()?.len() <= megabytes << 20, "{kind} may have at most {megabytes} MB");
    text_of(file, kind, megabytes)
}

pub(crate) fn text_of(input: impl Read, kind: &str, megabytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    let length = input.take((megabytes << 20) + 1).read_to_end(&mut bytes).within("cannot read it")?;
    ensure!(TooLarge: length as u64 <= megabytes << 20, "{kind} may have at most {megabytes} MB");
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!damaged, "it is not UTF-8, as {kind} must be");
    Ok(text.into_owned())
}
