//! Reads the file that a path stands for.

use super::find::{FoundMod, Origin, manifest_in};
use crate::{
    Error, ErrorKind, Limits, Result,
    game::{
        kind::FileKind,
        modinfo::{Info, describe, describe_json, is_manifest_name},
        sandbox::{Options, Output},
        server::Script,
    },
};
use std::{
    fs::{self, File, Metadata},
    io,
    path::Path,
};

impl Script {
    /// Reads a file, a mod's folder or a mod's zip.
    pub fn read(path: &Path, limits: &Limits) -> Result<Self> {
        let metadata = fs::symlink_metadata(path)?;
        if metadata.is_dir() || (metadata.is_symlink() && path.is_dir()) {
            let missing =
                || Error::new(ErrorKind::Io, format!("this folder has no {}", FileKind::Manifest.name()));
            let (manifest, metadata) = manifest_in(path)?.ok_or_else(missing)?;
            return Self::read_manifest(&manifest, metadata, limits);
        } else if path.file_name().is_some_and(is_manifest_name) {
            return Self::read_manifest(path, metadata, limits);
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Self::of_file(path, Box::new(file), metadata.is_file().then_some(metadata.len()), limits)
    }

    fn read_manifest(path: &Path, metadata: Metadata, limits: &Limits) -> Result<Self> {
        let (file, size) = open_manifest(path, metadata)?;
        Self::of_file(path, Box::new(file), Some(size), limits)
    }

    /// As [`info`](crate::game::info), with the icon. [`Script::options`] makes the options.
    pub fn info(&self, options: &Options) -> Result<Info> {
        describe(&self.bytes, options, &|path| self.has_file_on_disk(path))
    }

    /// As [`info_json`](crate::game::info_json), with the icon.
    pub fn info_json(&self, options: &Options) -> Result<Output> {
        describe_json(&self.bytes, options, &|path| self.has_file_on_disk(path))
    }

    pub(super) fn has_file_on_disk(&self, relative: &str) -> bool {
        self.has_file(relative, is_file_inside)
    }
}

impl FoundMod {
    /// Reads the manifest.
    pub fn read(&self, limits: &Limits) -> Result<Script> {
        match &self.origin {
            Origin::Named if self.path == Path::new("-") => Script::read_stream(io::stdin().lock(), limits),
            Origin::Named => Script::read(&self.path, limits),
            Origin::Found(metadata) => Script::read_manifest(&self.path, metadata.clone(), limits),
            Origin::Unsearchable(error) => Err(io::Error::new(error.kind(), error.to_string()).into()),
        }
    }
}

/// Opens a file that came with a mod, and so may be anything, and gives its size. `metadata` is that of the
/// path itself, not of where it leads.
pub(super) fn open_manifest(path: &Path, mut metadata: Metadata) -> io::Result<(File, u64)> {
    if metadata.is_symlink() {
        let folder =
            std::path::absolute(path)?.parent().map(fs::canonicalize).transpose()?.unwrap_or_default();
        if !fs::canonicalize(path)?.starts_with(folder) {
            return Err(io::Error::other("this is a link that leads out of the mod's folder"));
        }
        metadata = fs::metadata(path)?;
    }
    Ok((open_regular(path, &metadata)?, metadata.len()))
}

/// Opening a pipe would wait for ever.
pub(super) fn open_regular(path: &Path, metadata: &Metadata) -> io::Result<File> {
    if metadata.is_file() { File::open(path) } else { Err(io::Error::other("this is not a regular file")) }
}

/// Whether there is a regular file at `relative`, which holds only plain names. A link counts if it stays
/// inside `folder`. As for the game, an icon that cannot be reached is no icon.
fn is_file_inside(folder: &Path, relative: &str) -> bool {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let mut path = folder.to_path_buf();
    let mut is_file = false;
    for name in relative.split('/') {
        path.push(name);
        let Ok(metadata) = fs::symlink_metadata(&path) else { return false };
        is_file = metadata.is_file();
        if metadata.is_symlink() {
            let (Ok(target), Ok(home)) = (fs::canonicalize(&path), fs::canonicalize(folder)) else {
                return false;
            };
            if !target.starts_with(home) {
                return false;
            }
            is_file = target.is_file();
        }
    }
    is_file
}
