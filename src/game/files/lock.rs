//! Keeps other edits off a set of files.

use super::{
    disk::open_regular,
    system::{Lock, try_lock},
};
use crate::{
    Limits, Result,
    game::{input::read_limited, server::FileError},
};
use same_file::Handle;
use std::{
    fs::{self, File},
    io::{self, ErrorKind, Seek},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

/// As on Linux.
const MAX_LINKS: usize = 40;
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(5);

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

/// Locks all of `paths`. It never waits while it holds any, so no two edits can wait for each other.
/// `on_wait` is told once which file is in use, if that lasts a second.
pub fn lock_all(
    paths: &[PathBuf],
    on_wait: &mut dyn FnMut(&Path),
) -> Result<(Vec<Target>, Vec<Lock>), FileError> {
    let mut deadline = Some(Instant::now() + PATIENCE);
    'attempt: loop {
        let mut held = Vec::new();
        let mut targets = Vec::new();
        for path in paths {
            let Some(target) = locked(path, &mut held).map_err(FileError::at(path))? else {
                drop((held, targets));
                deadline.take_if(|deadline| Instant::now() >= *deadline).inspect(|_| on_wait(path));
                thread::sleep(PAUSE);
                continue 'attempt;
            };
            targets.push(target);
        }
        return Ok((targets, held));
    }
}

fn locked(path: &Path, held: &mut Vec<Lock>) -> io::Result<Option<Target>> {
    let target = Target::open(path)?;
    let is_locked = try_lock(&target.path, target.file.as_ref(), held)?;
    // Whoever had the lock may have put a new file in this one's place.
    Ok((is_locked && Target::open(path)?.file == target.file).then_some(target))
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
