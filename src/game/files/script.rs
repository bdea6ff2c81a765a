//! Reads the file that a path stands for.

use super::{
    disk::Disk,
    find::{FoundMod, Origin},
};
use crate::{
    Limits, Result,
    game::{
        diagnostics::Checked,
        modinfo::{Info, describe, describe_json, makes_a_mod},
        sandbox::{Options, Output},
        server::{Script, Server, file_at},
    },
};
use std::{
    fs::{self, File},
    io,
    path::Path,
};

const STANDARD_INPUT: &str = "-";

impl Script {
    /// Reads a file, a mod's folder or a mod's zip.
    pub fn read(path: &Path, limits: &Limits) -> Result<Self> {
        match fs::symlink_metadata(path)? {
            metadata if metadata.is_file() => Self::open(path, Some(metadata.len()), limits),
            _ if is_pipe(path) => Self::open(path, None, limits),
            _ => Self::read_from(&Disk, &file_at(&Disk, path)?, limits),
        }
    }

    /// As [`Script::read`], or standard input for `-`.
    pub(crate) fn read_argument(path: &Path, limits: &Limits) -> Result<Self> {
        if path == STANDARD_INPUT {
            Self::read_stream(io::stdin().lock(), limits)
        } else {
            Self::read(path, limits)
        }
    }

    /// For a path that is known to need none of [`Disk`]'s checks.
    fn open(path: &Path, size: Option<u64>, limits: &Limits) -> Result<Self> {
        Self::of_file(path, Box::new(File::open(path)?), size, limits)
    }

    /// As [`info`](crate::game::info), with the icon. [`Script::options`] makes the options.
    pub fn info(&self, options: &Options) -> Result<Info> {
        describe(&self.bytes, options, &|path| self.has_file(&Disk, path))
    }

    /// As [`info_json`](crate::game::info_json), with the icon.
    pub fn info_json(&self, options: &Options) -> Result<Output> {
        describe_json(&self.bytes, options, &|path| self.has_file(&Disk, path))
    }
}

impl FoundMod {
    /// Reads the manifest.
    pub fn read(&self, limits: &Limits) -> Result<Script> {
        match &self.origin {
            Origin::Named => Script::read_argument(&self.path, limits),
            Origin::Found(metadata) if metadata.is_file() => {
                Script::open(&self.path, Some(metadata.len()), limits)
            }
            Origin::Found(_) => Script::read_from(&Disk, &self.path, limits),
            Origin::Unsearchable(error) => Err(io::Error::new(error.kind(), error.to_string()).into()),
        }
    }
}

impl Server<'_> {
    /// As [`Server::check`], but the path may also be a pipe, or `-` for standard input.
    pub(crate) fn check_argument(&self, sink: &mut dyn FnMut(Checked)) {
        if self.path != STANDARD_INPUT && !is_pipe(self.path) {
            return self.check(sink);
        }
        match Script::read_as(self.path, self.file_name, self.options, Script::read_argument) {
            Ok(script) => self.check_script(&script, sink),
            Err(error) => sink(Checked::failed(self.path, &error, self.options)),
        }
    }
}

/// Whether the user means a pipe or a device. One that is named like a manifest came with a mod, and to open
/// it might wait for ever.
fn is_pipe(path: &Path) -> bool {
    !path.file_name().is_some_and(makes_a_mod)
        && fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}
