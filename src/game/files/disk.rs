//! The disk as a server's [`Files`], and the questions that take a path on it.

use super::script::{open_manifest, open_regular};
use crate::{
    Result,
    game::{
        diagnostics::Checked,
        input::absolute,
        kind::FileKind,
        modinfo::{is_legacy_name, is_manifest_name},
        sandbox::Options,
        server::{Entry, Files, Installed, Script, Server, Stream},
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

/// The file system. It opens only regular files, and no manifest that is a link out of its mod.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        // Windows has no one error for listing a file.
        let entries = fs::read_dir(folder)
            .map_err(|error| if folder.is_file() { io::ErrorKind::NotADirectory.into() } else { error })?;
        entries.filter_map(|entry| entry.and_then(|entry| described(folder, &entry)).transpose()).collect()
    }

    fn open(&self, file: &Path) -> io::Result<Stream> {
        let metadata = fs::symlink_metadata(file)?;
        let opened = match file.file_name() {
            Some(name) if is_manifest_name(name) || is_legacy_name(name) => {
                open_manifest(file, metadata).map(|it| it.0)
            }
            _ if metadata.is_symlink() => {
                fs::metadata(file).and_then(|metadata| open_regular(file, &metadata))
            }
            _ => open_regular(file, &metadata),
        };
        let is_dangling = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
        Ok(Box::new(opened.map_err(|error| {
            if is_dangling(&error) { io::Error::other("this link leads nowhere") } else { error }
        })?))
    }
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
    Server { installed, folder_name, ..Server::new(Arc::new(Disk), path, options) }
        .check_on_disk(None, &mut sink);
}

impl Server<'_> {
    /// As [`Server::check`], but the path may also be a pipe, or `-` for standard input. `file_name` overrides
    /// the name of a file.
    pub fn check_on_disk(&self, file_name: Option<&str>, sink: &mut dyn FnMut(Checked)) {
        let limits = &self.options.limits_for(file_name.unwrap_or_default());
        let is_read_here = |it: fs::Metadata| !it.is_dir() && (!it.is_file() || file_name.is_some());
        let script = match self.path {
            path if path == Path::new("-") => Script::read_stream(io::stdin().lock(), limits),
            path if fs::metadata(path).is_ok_and(is_read_here) => Script::read(path, limits),
            _ => return self.check(sink),
        };
        match script {
            Ok(script) => {
                let file_name = file_name.map_or_else(|| script.file_name.clone(), String::from);
                self.check_script(&Script { file_name, ..script }, sink);
            }
            Err(error) => sink(Checked::failed(self.path, &error, self.options)),
        }
    }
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
