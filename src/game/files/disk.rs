//! The disk as a server's [`Files`], and the questions that take a path on it.

use super::target::{Target, open_regular};
use crate::{
    Result,
    game::{
        diagnostics::Checked,
        input::absolute,
        kind::FileKind,
        sandbox::Options,
        server::{Entry, Files, Installed, Server, Stream},
    },
};
use std::{
    fs::{self, DirEntry},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The file that lists a shard's mods.
pub const MOD_OVERRIDES: &str = FileKind::ModOverrides.name();

/// The file system. It opens only regular files.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let folder = or_current(folder);
        // Windows has no one error for listing a file.
        let entries = fs::read_dir(folder)
            .map_err(|error| if folder.is_file() { io::ErrorKind::NotADirectory.into() } else { error })?;
        entries.filter_map(|entry| entry.and_then(|entry| described(folder, &entry)).transpose()).collect()
    }

    fn open(&self, file: &Path) -> io::Result<Stream> {
        let metadata = fs::metadata(file).map_err(|error| {
            let is_dangling = error.kind() == io::ErrorKind::NotFound && file.is_symlink();
            if is_dangling { io::Error::other("this link leads nowhere") } else { error }
        })?;
        Ok(Box::new(open_regular(file, &metadata)?))
    }

    fn contains(&self, folder: &Path, relative: &Path) -> bool {
        let folder = or_current(folder);
        let mut path = folder.to_path_buf();
        let mut is_file = false;
        for name in relative {
            path.push(name);
            let Ok(metadata) = fs::symlink_metadata(&path) else { return false };
            is_file = metadata.is_file();
            if metadata.is_symlink() {
                match (fs::canonicalize(&path), fs::canonicalize(folder)) {
                    (Ok(target), Ok(home)) if target.starts_with(&home) => is_file = target.is_file(),
                    _ => return false,
                }
            }
        }
        is_file
    }

    fn is_same(&self, one: &Path, other: &Path) -> bool {
        Target::open(one).is_ok_and(|one| Target::open(other).is_ok_and(|other| one.is_same(&other)))
    }
}

/// The folder of a bare name is empty, which the system does not take.
fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// A link back to a folder that the path is already in is left out, so that every search ends.
fn described(folder: &Path, entry: &DirEntry) -> io::Result<Option<Entry>> {
    let kind = entry.file_type()?;
    let path = entry.path();
    let is_folder = match kind.is_symlink().then(|| fs::canonicalize(&path)) {
        None => kind.is_dir(),
        // It may have been a shard's folder, and trying to list it says what is wrong.
        Some(Err(_)) => path.extension().is_none(),
        Some(Ok(target)) => {
            let is_above =
                |outer: &Path| fs::canonicalize(outer).is_ok_and(|outer| outer.starts_with(&target));
            if absolute(folder).ancestors().any(is_above) {
                return Ok(None);
            }
            target.is_dir()
        }
    };
    Ok(Some(Entry { name: entry.file_name(), is_folder }))
}

impl Installed {
    /// As [`Installed::add_folder_in`], on the disk.
    pub fn add_folder(&mut self, folder: &Path, _: &Options) -> Result<()> {
        self.add_folder_in(Arc::new(Disk), folder)
    }
}

/// Checks what is at `path`, as [`Server::check`] does, or standard input for `-`. `folder_name` overrides
/// the name that a mod's path gives. A cluster's own language beats that of `options`.
pub fn check_path(
    path: &Path,
    options: &Options,
    folder_name: Option<&str>,
    installed: Option<&Installed>,
    mut sink: impl FnMut(Checked),
) {
    Server { installed, folder_name, ..Server::new(Arc::new(Disk), path, options) }.check_argument(&mut sink);
}

/// The `modoverrides.lua` of each shard of a cluster's or a shard's folder. Any other path stands for
/// itself, unless it names another of the server's files. The files need not exist.
pub fn overrides_files(path: &Path) -> Result<Vec<PathBuf>> {
    let options = Options::default();
    let files = Server::new(Arc::new(Disk), path, &options).overrides_files();
    files.map_err(|failure| {
        if failure.path == path { failure.error } else { failure.error.about(failure.path.display()) }
    })
}
