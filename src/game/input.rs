//! Reads streams and zips within the limit on source.

use crate::{Error, ErrorKind, Limit, Limits, Result};
use std::{
    fmt,
    io::{Read, Seek},
    path::{Component, Path, PathBuf},
};
use zip::{ZipArchive, result::ZipError};

/// The contents of a file. A zip is read only in part, which takes seeking.
pub type Stream = Box<dyn Seekable>;

/// Whatever can be read and can seek.
pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

/// Reads up to the source limit, and no more than one byte past it.
pub fn read_limited(stream: &mut dyn Read, expected: u64, limits: &Limits) -> Result<Vec<u8>> {
    let most = (limits.source as u64).saturating_add(1);
    let mut bytes = Vec::with_capacity(expected.min(most).min(1 << 26) as usize + 1);
    stream.take(most).read_to_end(&mut bytes)?;
    if bytes.len() > limits.source { Err(Error::past(Limit::Source, limits)) } else { Ok(bytes) }
}

/// The path from the root, without `..`. Links are not resolved, as the game sees their names.
pub fn absolute(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => _ = whole.pop(),
            Component::CurDir => {}
            _ => whole.push(component),
        }
    }
    whole
}

pub struct Zip(ZipArchive<Stream>);

fn damaged(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read this zip: {cause}"))
}

impl Zip {
    pub fn open(stream: Stream) -> Result<Self> {
        ZipArchive::new(stream).map(Self).map_err(damaged)
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.file_names().flatten().map(String::from)
    }

    /// Unpacks one file, if there is one of this name.
    pub fn read(&mut self, name: &str, limits: &Limits) -> Result<Option<Vec<u8>>> {
        let mut entry = match self.0.by_name(name) {
            Err(ZipError::FileNotFound) => return Ok(None),
            entry => entry.map_err(damaged)?,
        };
        let size = entry.size();
        let bytes = read_limited(&mut entry, size, limits);
        bytes.map(Some).map_err(|error| if error.kind() == ErrorKind::Io { damaged(error) } else { error })
    }
}
