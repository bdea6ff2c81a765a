//! Keeps other edits off a set of files.

use super::{
    system::{Lock, try_lock},
    target::Target,
};
use crate::game::server::FileError;
use std::{
    io,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(5);

/// Locks all of `paths`. It never waits while it holds any, so no two edits can wait for each other.
/// `on_wait` is as for [`commit`](super::commit).
pub fn lock_all(
    paths: &[PathBuf],
    on_wait: &mut dyn FnMut(&Path) -> io::Result<()>,
) -> Result<(Vec<Target>, Vec<Lock>), FileError> {
    let start = Instant::now();
    'attempt: loop {
        let mut held = Vec::new();
        let mut targets = Vec::new();
        for path in paths {
            let Some(target) = locked(path, &mut held).map_err(FileError::at(path))? else {
                drop((held, targets));
                if start.elapsed() >= PATIENCE {
                    on_wait(path).map_err(FileError::at(path))?;
                }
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
