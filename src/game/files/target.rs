//! The file that a path really leads to.

use crate::{Limits, Result, game::input::read_limited};
use same_file::Handle;
use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Seek},
    path::{Path, PathBuf},
};

/// As on Linux.
const MAX_LINKS: usize = 40;

/// A file that is to be edited.
pub struct Target {
    /// Where it really is, past any links.
    pub path: PathBuf,
    /// It is open for reading, unless it is missing.
    pub file: Option<Handle>,
}

impl Target {
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = resolve(path)?;
        let file = match fs::metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            metadata => Some(Handle::from_file(open_regular(&path, &metadata?)?)?),
        };
        Ok(Self { path, file })
    }

    pub fn read(&self, limits: &Limits) -> Result<Option<Vec<u8>>> {
        let read = |mut file: &File| {
            file.rewind().map_err(Into::into).and_then(|()| read_limited(&mut file, 0, limits))
        };
        self.file.as_ref().map(|handle| read(handle.as_file())).transpose()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.path == other.path || (self.file.is_some() && self.file == other.file)
    }
}

/// Opening a pipe would wait for ever.
pub fn open_regular(path: &Path, metadata: &Metadata) -> io::Result<File> {
    if metadata.is_file() { File::open(path) } else { Err(io::Error::other("this is not a regular file")) }
}

/// The real path of a file. It may be missing, also behind a link.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        if !path.is_symlink() {
            return Ok(fs::canonicalize(folder)?.join(name));
        }
        path = folder.join(fs::read_link(&path)?);
    }
    Err(io::Error::other("this link leads round in a circle"))
}
