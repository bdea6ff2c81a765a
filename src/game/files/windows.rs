//! Locks on Windows, where a file that exists is always written in place, since that keeps its access list.

use same_file::Handle;
use std::{
    fs::File,
    io,
    os::windows::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
const ERROR_SHARING_VIOLATION: i32 = 32;

/// A lock on the file itself would shut out its readers, the game too. So this is a file beside it, which
/// only one program can have open, and which goes when that program does.
pub struct Lock {
    path: PathBuf,
    _file: File,
}

/// Adds the lock for `path` to `held`, unless another program has it.
pub fn try_lock(path: &Path, _: Option<&Handle>, held: &mut Vec<Lock>) -> io::Result<bool> {
    let path = path.with_added_extension("dstlua-lock");
    if held.iter().any(|lock| lock.path.as_os_str().eq_ignore_ascii_case(&path)) {
        return Ok(true);
    }
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    // Access is also denied for the moment in which the last holder's file is being deleted.
    let opened = options.open(&path).or_else(|_| {
        thread::sleep(Duration::from_millis(5));
        options.open(&path)
    });
    match opened {
        Ok(file) => held.push(Lock { path, _file: file }),
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => return Ok(false),
        Err(error) => return Err(error),
    }
    Ok(true)
}

pub fn create_draft(path: &Path, _: bool) -> io::Result<File> {
    File::create_new(path)
}

pub fn is_replaceable(_: &File) -> io::Result<bool> {
    Ok(false)
}

/// A new file takes its folder's access list by itself.
pub fn inherit_owner(_: &Path, _: &File) {}

pub fn copy_identity(_: &File, _: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
