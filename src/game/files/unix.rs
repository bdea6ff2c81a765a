//! Locks on Unix, and all that a file is there besides its text.

use same_file::Handle;
use std::{
    ffi::OsString,
    fs::{self, File, TryLockError},
    io,
    os::unix::fs::{MetadataExt, OpenOptionsExt, fchown},
    path::Path,
};
use xattr::FileExt;

/// A lock on the file itself, or on the folder of one that is missing.
pub struct Lock(Handle);

impl Drop for Lock {
    /// Closing is not enough: a process that was forked meanwhile has the file open too, for as long as it lives.
    fn drop(&mut self) {
        _ = self.0.as_file().unlock();
    }
}

/// Adds the lock for `path` to `held`, unless another program has it. `file` is open on that path.
pub fn try_lock(path: &Path, file: Option<&Handle>, held: &mut Vec<Lock>) -> io::Result<bool> {
    let handle = match file {
        Some(file) => Handle::from_file(file.as_file().try_clone()?)?,
        None => Handle::from_path(path.parent().unwrap_or(path))?,
    };
    if held.iter().all(|Lock(other)| *other != handle) {
        match handle.as_file().try_lock() {
            Ok(()) => held.push(Lock(handle)),
            Err(TryLockError::WouldBlock) => return Ok(false),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(true)
}

/// A draft of a file that exists is private until it has that file's permissions. It is locked, so that the
/// next edit still waits once this is the file.
pub fn create_draft(path: &Path, is_private: bool) -> io::Result<File> {
    let mode = if is_private { 0o600 } else { 0o666 };
    let file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    file.try_lock()?;
    Ok(file)
}

/// Replacing a file would cut it off from its other names.
pub fn is_replaceable(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.nlink() <= 1)
}

/// A new file belongs to whoever has its folder. Only root may give a file away, but anyone may give it to
/// a group of their own.
pub fn inherit_owner(folder: &Path, file: &File) {
    if let Ok(folder) = fs::metadata(folder) {
        _ = fchown(file, Some(folder.uid()), Some(folder.gid()))
            .or_else(|_| fchown(file, None, Some(folder.gid())));
    }
}

/// Gives `draft` the owner, the mode and the extended attributes of `model`, its access list among them.
pub fn copy_identity(model: &File, draft: &File) -> io::Result<()> {
    let metadata = model.metadata()?;
    fchown(draft, Some(metadata.uid()), Some(metadata.gid()))?;
    // The draft may have inherited some from its folder.
    for name in names(draft)?.into_iter().chain(names(model)?) {
        match model.get_xattr(&name)? {
            wanted if wanted == draft.get_xattr(&name)? => {}
            Some(value) => draft.set_xattr(&name, &value)?,
            None => draft.remove_xattr(&name)?,
        }
    }
    draft.set_permissions(metadata.permissions())?;
    let copied = draft.metadata()?;
    let identity = |it: &fs::Metadata| (it.uid(), it.gid(), it.mode());
    if identity(&copied) == identity(&metadata) { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}

fn names(file: &File) -> io::Result<Vec<OsString>> {
    match file.list_xattr() {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(Vec::new()),
        names => Ok(names?.collect()),
    }
}
