//! A file to run, which may have come out of a mod's zip.

use super::files::{Files, unless_absent};
use crate::{
    Chunk, Error, Limit, Limits, Result,
    game::{
        input::{Stream, read_limited},
        kind::FileKind,
        modinfo::{self, Packed, WORKSHOP_PREFIX, folder_name, is_legacy_name},
        sandbox::Options,
    },
};
use std::{
    io::{Cursor, Read, SeekFrom},
    path::{Path, PathBuf},
};

/// Source or bytecode, with what its place says about it.
#[derive(Clone, Debug)]
pub struct Script {
    /// The file that was read: for a zipped mod, the zip. `-` for a stream.
    pub path: PathBuf,
    /// The source or bytecode.
    pub bytes: Vec<u8>,
    /// The name that chooses the profile.
    pub file_name: String,
    /// What the game would call the folder.
    pub folder_name: String,
    /// The mod's other files if it is a zip, and none for a stream. `None` where they lie beside `path`.
    pub(in crate::game) packed_files: Option<Vec<String>>,
}

impl Script {
    /// Reads a stream, such as standard input.
    pub fn read_stream(mut stream: impl Read, limits: &Limits) -> Result<Self> {
        let mut script = Self::unnamed(read_limited(&mut stream, 0, limits)?);
        if modinfo::is_zip(&script.bytes) {
            let zip = Box::new(Cursor::new(std::mem::take(&mut script.bytes)));
            script.take_from_zip(modinfo::unpack(zip, limits)?);
        }
        Ok(script)
    }

    pub(super) fn unnamed(bytes: Vec<u8>) -> Self {
        let packed_files = Some(Vec::new());
        Self { path: "-".into(), bytes, file_name: "stdin".into(), folder_name: "mod".into(), packed_files }
    }

    pub(super) fn read_from(files: &dyn Files, path: &Path, limits: &Limits) -> Result<Self> {
        let mut stream = files.open(path)?;
        let size = stream.seek(SeekFrom::End(0))?;
        stream.rewind()?;
        Self::of_file(path, stream, Some(size), limits)
    }

    /// `size` is that of a regular file.
    pub(in crate::game) fn of_file(
        path: &Path,
        mut file: Stream,
        size: Option<u64>,
        limits: &Limits,
    ) -> Result<Self> {
        // A zip may be far larger than the limit, which then applies to the manifest inside.
        let is_too_large = size.is_some_and(|size| size > limits.source as u64);
        // Asking for no more than the size saves the read that would find the end.
        let wanted = if is_too_large { 4 } else { size.filter(|&size| size > 0).unwrap_or(u64::MAX) };
        let expected = size.unwrap_or(0).min(wanted);
        let bytes = read_limited(
            &mut (&mut file).take(wanted),
            expected,
            &Limits { source: limits.source.max(4), ..*limits },
        )?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let mut script =
            Self { path: path.into(), bytes, file_name, folder_name: folder_name(path), packed_files: None };
        let is_legacy = is_legacy_name(script.file_name.as_ref());
        if modinfo::is_zip(&script.bytes) || is_legacy {
            if !is_legacy && !script.folder_name.starts_with(WORKSHOP_PREFIX) {
                script.folder_name = path.file_stem().unwrap_or_default().to_string_lossy().into();
            }
            let zip: Stream = match is_too_large {
                true => Box::new(std::io::BufReader::new(file)),
                false => Box::new(Cursor::new(std::mem::take(&mut script.bytes))),
            };
            script.take_from_zip(modinfo::unpack(zip, limits)?);
        } else if is_too_large {
            return Err(Error::past(Limit::Source, limits));
        }
        Ok(script)
    }

    fn take_from_zip(&mut self, packed: Packed) {
        self.bytes = packed.bytes;
        self.file_name = FileKind::Manifest.name().into();
        self.packed_files = Some(packed.files);
        if let Some(folder) = packed.folder.filter(|_| !self.folder_name.starts_with(WORKSHOP_PREFIX)) {
            self.folder_name = folder;
        }
    }

    /// `options` with this script's file name, and with its folder name unless that is overridden.
    pub fn options(&self, options: &Options, folder_name: Option<&str>) -> Options {
        let folder_name = folder_name.unwrap_or(&self.folder_name).into();
        Options { file_name: self.file_name.clone(), folder_name, ..options.clone() }
    }

    /// The source, unless this is bytecode.
    pub fn source(&self) -> Option<&[u8]> {
        (!Chunk::is_bytecode(&self.bytes)).then_some(&self.bytes)
    }

    /// Whether the mod has a file at `relative`. `is_there` says so of a path, for a mod that is not packed.
    pub(in crate::game) fn has_file(
        &self,
        relative: &str,
        is_there: impl FnOnce(&Path, &str) -> bool,
    ) -> bool {
        match &self.packed_files {
            Some(files) => files.iter().any(|file| file == relative),
            None => is_there(self.path.parent().unwrap_or(&self.path), relative),
        }
    }

    pub(super) fn has_file_in(&self, files: &dyn Files, relative: &str) -> bool {
        // One that is there but cannot be read is not called missing.
        self.has_file(relative, |folder, relative| {
            !matches!(unless_absent(files.open(&folder.join(relative))), Ok(None))
        })
    }
}
