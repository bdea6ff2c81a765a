//! Writes one locked file in steps: all that is likely to fail comes first, and the change can be undone.

use super::{system, target::Target};
use std::{
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

/// What the names of the drafts of the new text and of the old end with.
const SUFFIXES: [&str; 2] = ["dstlua", "dstlua-old"];

/// A change that is ready to be made. Dropping it removes its drafts.
pub struct Change<'a> {
    target: &'a Target,
    old: &'a [u8],
    new: &'a [u8],
    /// The file, open for writing, unless it is missing.
    file: Option<File>,
    /// Files that can take its place, with the new text and with the old. With none, it is written in place.
    draft: Option<Draft>,
    backup: Option<Draft>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Untouched,
    /// Written to in place, perhaps only in part.
    Written,
    Replaced,
}

struct Draft {
    path: PathBuf,
    file: File,
    is_kept: bool,
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.is_kept {
            _ = fs::remove_file(&self.path);
        }
        // As for a lock, closing is not enough.
        _ = self.file.unlock();
    }
}

/// Under the lock one name will do, and so the draft of a killed process does not stay.
fn draft_path(target: &Path, suffix: &str) -> PathBuf {
    target.with_file_name(format!(".{}.{suffix}", target.file_name().unwrap_or_default().to_string_lossy()))
}

pub fn remove_stale_drafts(target: &Target) {
    SUFFIXES.iter().for_each(|suffix| _ = fs::remove_file(draft_path(&target.path, suffix)));
}

impl Draft {
    /// A file beside `target` that differs from `model` only in its text, or none if there can be no such file.
    fn like(target: &Path, suffix: &str, model: Option<&File>, text: &[u8]) -> io::Result<Option<Self>> {
        let path = draft_path(target, suffix);
        let file = match system::create_draft(&path, model.is_some()) {
            Err(error) if model.is_some() && !is_out_of_space(&error) => return Ok(None),
            file => file?,
        };
        let mut draft = Self { path, file, is_kept: false };
        draft.file.write_all(text)?;
        match model {
            Some(model) if system::copy_identity(model, &draft.file).is_err() => return Ok(None),
            Some(_) => {}
            None => system::inherit_owner(target.parent().unwrap_or(target), &draft.file),
        }
        draft.file.sync_all().map(|()| Some(draft))
    }

    fn put_at(&mut self, target: &Path) -> io::Result<()> {
        fs::rename(&self.path, target).map(|()| self.is_kept = true)
    }
}

fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

impl<'a> Change<'a> {
    /// Changes nothing yet. `may_be_undone` is for a change that others come after.
    pub fn prepare(
        target: &'a Target,
        old: &'a [u8],
        new: &'a [u8],
        may_be_undone: bool,
    ) -> io::Result<Self> {
        let file =
            target.file.as_ref().map(|_| File::options().write(true).open(&target.path)).transpose()?;
        let mut change = Self { target, old, new, file, draft: None, backup: None, state: State::Untouched };
        if change.file.as_ref().map_or(Ok(true), system::is_replaceable)? {
            change.draft = Draft::like(&target.path, SUFFIXES[0], change.file.as_ref(), new)?;
        }
        if may_be_undone && change.draft.is_some() && change.file.is_some() {
            change.backup = Draft::like(&target.path, SUFFIXES[1], change.file.as_ref(), old)?;
            change.draft.take_if(|_| change.backup.is_none());
        }
        Ok(change)
    }

    /// For a file that is written in place, takes the space that it needs. The blanks leave it the same Lua.
    pub fn reserve(&mut self) -> io::Result<()> {
        let Some(mut file) =
            self.file.as_ref().filter(|_| self.draft.is_none() && self.new.len() > self.old.len())
        else {
            return Ok(());
        };
        self.state = State::Written;
        file.seek(SeekFrom::Start(self.old.len() as u64))?;
        file.write_all(&vec![b' '; self.new.len() - self.old.len()])?;
        file.sync_all()
    }

    pub fn make(&mut self) -> io::Result<()> {
        if let Some(draft) = &mut self.draft {
            if self.file.is_none() && fs::exists(&self.target.path)? {
                return Err(io::Error::new(
                    io::ErrorKind::AlreadyExists,
                    "another program has just created this file",
                ));
            }
            match draft.put_at(&self.target.path) {
                Ok(()) => {
                    self.state = State::Replaced;
                    return Ok(());
                }
                Err(error) if self.file.is_none() => return Err(error),
                // A mount point cannot be replaced, nor can another user's file in a sticky folder.
                Err(_) => self.draft = None,
            }
            self.reserve()?;
        }
        self.state = State::Written;
        self.overwrite(self.new)
    }

    /// Puts back the old bytes, or removes a file that was missing.
    pub fn undo(&mut self) -> io::Result<()> {
        match (self.state, &mut self.backup) {
            (State::Untouched, _) => Ok(()),
            (State::Written, _) => self.overwrite(self.old),
            (State::Replaced, Some(backup)) => backup.put_at(&self.target.path),
            (State::Replaced, None) if self.file.is_none() => fs::remove_file(&self.target.path),
            (State::Replaced, None) => Err(io::Error::other("no copy of the old text was kept")),
        }
    }

    /// One write, padded to the present length, so that the file is whole even before it is cut short.
    fn overwrite(&self, text: &[u8]) -> io::Result<()> {
        let Some(mut file) = self.file.as_ref() else { return Ok(()) };
        let mut padded = text.to_vec();
        padded.resize(text.len().max(file.metadata()?.len() as usize), b' ');
        file.rewind()?;
        file.write_all(&padded)?;
        file.set_len(text.len() as u64)?;
        file.sync_all()
    }
}
