//! Bytes as the operating system takes them.

use std::{ffi::OsStr, path::PathBuf};

/// Bytes, such as a Lua string, as the name of a file, a variable or a command.
#[cfg(unix)]
pub fn system_text(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn system_text(bytes: &[u8]) -> PathBuf {
    OsStr::new(&*String::from_utf8_lossy(bytes)).into()
}
