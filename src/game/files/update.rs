//! Edits files on disk: all or none of them, each in one step, and one process at a time.

use super::script::{irregular_file, read_limited};
use crate::{
    Error, ErrorKind, Result,
    game::{
        Options,
        edit::{self, Edit, Edited},
    },
};
use same_file::Handle;
use std::{
    fs::{self, File, Metadata},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};
use tempfile::TempPath;

/// As on Linux.
const MAX_LINKS: usize = 40;

/// What an edit does to one file.
#[derive(Clone, Debug)]
pub struct Update {
    /// The path as it was given.
    pub path: PathBuf,
    /// The text before. A missing file has none.
    pub old: Vec<u8>,
    /// The text after, and the warnings.
    pub edited: Edited,
}

/// Why [`update`] or [`preview`] failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {error}", path.display())]
pub struct UpdateError {
    /// The file at fault.
    pub path: PathBuf,
    /// Its text, if the error has a place in it.
    pub text: Vec<u8>,
    /// What went wrong.
    pub error: Error,
}

impl Update {
    /// Whether the edit changes the file.
    pub fn is_change(&self) -> bool {
        self.old != self.edited.source
    }
}

/// What [`update`] would do. Nothing is written or locked.
pub fn preview(paths: &[PathBuf], edit: &Edit, options: &Options) -> Result<Vec<Update>, UpdateError> {
    let preview = |path: &PathBuf| {
        let file = open(path, false).map_err(blame(path))?;
        plan(path, file.as_ref(), edit, options)
    };
    paths.iter().map(preview).collect()
}

/// Makes an edit in each of `paths`, and creates missing files that end in `.lua`. No file is written
/// unless the edit succeeds for all. Paths that lead to one file give one [`Update`].
///
/// A file is replaced in one step, unless that would cut it off from its other names: one with hard
/// links, or one that is itself a mount point, is overwritten in place.
pub fn update(paths: &[PathBuf], edit: &Edit, options: &Options) -> Result<Vec<Update>, UpdateError> {
    let resolved = paths.iter().map(|path| Ok((resolve(path).map_err(blame(path))?, path)));
    let mut targets = resolved.collect::<Result<Vec<_>, _>>()?;
    // Everyone locks in the same order, so that nobody waits in a circle.
    targets.sort();
    targets.dedup_by(|one, other| one.0 == other.0);
    'attempt: loop {
        let (mut updates, mut locks, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (target, path) in &targets {
            let lock = match lock(target, &locks).map_err(blame(path))? {
                Lock::Held(handle) => Some(handle),
                Lock::Missing => None,
                Lock::AlreadyHeld => continue,
            };
            updates.push(plan(path, lock.as_ref().map(Handle::as_file), edit, options)?);
            locks.push(lock);
            places.push(target);
        }
        // A full disk or a read-only folder shows here, before any file has changed.
        let mut drafts = Vec::new();
        for ((update, lock), target) in
            updates.iter().zip(&locks).zip(places).filter(|((it, _), _)| it.is_change())
        {
            let file = lock.as_ref().map(Handle::as_file);
            drafts.push((update, file, target, draft(target, file, update).map_err(blame(&update.path))?));
        }
        // A missing file cannot be locked. Whoever creates it first wins, and the others start over.
        drafts.sort_by_key(|(_, file, ..)| file.is_some());
        for (update, file, target, draft) in drafts {
            match commit(draft, target, file, update) {
                Err(error) if file.is_none() && error.kind() == io::ErrorKind::AlreadyExists => {
                    continue 'attempt;
                }
                outcome => outcome.map_err(blame(&update.path))?,
            }
        }
        return Ok(updates);
    }
}

fn blame<E: Into<Error>>(path: &Path) -> impl Fn(E) -> UpdateError {
    move |error| UpdateError { path: path.into(), text: Vec::new(), error: error.into() }
}

fn plan(path: &Path, file: Option<&File>, edit: &Edit, options: &Options) -> Result<Update, UpdateError> {
    let old = match file {
        Some(file) => read_limited(file, 0, &options.limits),
        None if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua")) => {
            Ok(Vec::new())
        }
        // Most likely the misspelled name of a folder.
        None => {
            Err(Error::new(ErrorKind::Io, "there is no such folder or file, and a new file must end in .lua"))
        }
    };
    let old = old.map_err(blame(path))?;
    let file_name = path.file_name().unwrap_or_default().to_string_lossy().into();
    match edit::apply(&old, edit, &Options { file_name, ..options.clone() }) {
        Ok(edited) => Ok(Update { path: path.into(), old, edited }),
        Err(error) => Err(UpdateError { path: path.into(), text: old, error }),
    }
}

/// The real path of a file. It may be missing, also behind a link.
fn resolve(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        if !path.is_symlink() {
            return Ok(fs::canonicalize(folder)?.join(name));
        }
        path = folder.join(fs::read_link(&path)?);
    }
    Err(Error::new(ErrorKind::Io, "this link leads round in a circle"))
}

fn open(path: &Path, is_for_writing: bool) -> io::Result<Option<File>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(metadata) if !metadata.is_file() => Err(irregular_file()),
        _ => File::options().read(true).write(is_for_writing).open(path).map(Some),
    }
}

enum Lock {
    Held(Handle),
    AlreadyHeld,
    Missing,
}

fn lock(target: &Path, held: &[Option<Handle>]) -> io::Result<Lock> {
    loop {
        let Some(file) = open(target, true)? else { return Ok(Lock::Missing) };
        let handle = Handle::from_file(file)?;
        if held.iter().flatten().any(|other| *other == handle) {
            return Ok(Lock::AlreadyHeld);
        }
        handle.as_file().lock()?;
        // Whoever had the lock may have put a new file in this one's place.
        if Handle::from_path(target).is_ok_and(|current| current == handle) {
            return Ok(Lock::Held(handle));
        }
    }
}

/// Writes the new text beside `target`.
fn draft(target: &Path, file: Option<&File>, update: &Update) -> io::Result<TempPath> {
    let folder = target.parent().unwrap_or(target);
    let prefix = format!(".{}.dstlua", target.file_name().unwrap_or_default().to_string_lossy());
    let mut builder = tempfile::Builder::new();
    builder.prefix(&prefix);
    if file.is_some() {
        // Under the lock one name will do, and so the draft of a killed process does not stay.
        builder.rand_bytes(0);
        _ = fs::remove_file(folder.join(&prefix));
    }
    let mut draft = builder.make_in(folder, |path| File::create_new(path))?;
    let model = file.map_or_else(|| fs::metadata(folder), File::metadata)?;
    copy_owner(draft.as_file(), &model);
    if file.is_some() {
        draft.as_file().set_permissions(model.permissions())?;
    }
    draft.write_all(&update.edited.source)?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}

fn commit(mut draft: TempPath, target: &Path, file: Option<&File>, update: &Update) -> io::Result<()> {
    let Some(file) = file else { return draft.persist_noclobber(target).map_err(|failure| failure.error) };
    if has_hard_links(&file.metadata()?) {
        return overwrite(file, update);
    }
    // Unlike `persist`, this can replace an open file on Windows.
    match fs::rename(&draft, target) {
        Err(error) if error.kind() == io::ErrorKind::ResourceBusy => overwrite(file, update),
        // From here on the draft's name belongs to the next holder of the lock.
        outcome => outcome.map(|()| draft.disable_cleanup(true)),
    }
}

/// One write, padded to the old length, so that the file is whole even before it is cut short.
fn overwrite(mut file: &File, update: &Update) -> io::Result<()> {
    let mut padded = update.edited.source.clone();
    padded.resize(padded.len().max(update.old.len()), b' ');
    file.rewind()?;
    file.write_all(&padded)?;
    file.set_len(update.edited.source.len() as u64)?;
    file.sync_all()
}

/// Only root may give a file away, but anyone may give it to a group of their own.
#[cfg(unix)]
fn copy_owner(file: &File, model: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(model.uid()), Some(model.gid())).or_else(|_| fchown(file, None, Some(model.gid())));
}

#[cfg(unix)]
fn has_hard_links(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn copy_owner(_: &File, _: &Metadata) {}

#[cfg(not(unix))]
fn has_hard_links(_: &Metadata) -> bool {
    false
}
