//! A file to run, which may have come out of a mod's zip.

use super::files::{Files, Listing, unless_absent};
use crate::{
    Chunk, Error, ErrorKind, Limit, Limits, Result,
    game::{
        input::{Stream, read_limited},
        kind::FileKind,
        modinfo::{self, Packed, WORKSHOP_PREFIX, folder_name, is_legacy_name, makes_a_mod, manifest_among},
        sandbox::Options,
    },
};
use std::{
    io::{self, Cursor, Read, SeekFrom},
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
    packed_files: Option<Vec<String>>,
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

    /// Has `read` take in the file at `path` within the limits for its name, which `file_name` overrides.
    pub(crate) fn read_as(
        path: &Path,
        file_name: Option<&str>,
        options: &Options,
        read: impl FnOnce(&Path, &Limits) -> Result<Self>,
    ) -> Result<Self> {
        let own_name = path.file_name().unwrap_or_default().to_string_lossy();
        let script = read(path, &options.limits_for(file_name.unwrap_or(&own_name)))?;
        Ok(Self { file_name: file_name.map_or(script.file_name, String::from), ..script })
    }

    pub(in crate::game) fn read_from(files: &dyn Files, path: &Path, limits: &Limits) -> Result<Self> {
        let mut stream = files.open(path)?;
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name())
            && makes_a_mod(name)
            && !files.contains(folder, name.as_ref())
        {
            return Err(Error::new(ErrorKind::Io, "this is a link that leads out of the mod's folder"));
        }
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
                true => Box::new(io::BufReader::new(file)),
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

    /// Whether the mod has a file of its own at `relative`.
    pub(in crate::game) fn has_file(&self, files: &dyn Files, relative: &str) -> bool {
        match &self.packed_files {
            Some(packed) => packed.iter().any(|file| file == relative),
            None => files.contains(self.path.parent().unwrap_or(&self.path), relative.as_ref()),
        }
    }

    /// Whether the game, which follows any link, may find a file of this name in the mod.
    pub(super) fn may_have_file(&self, files: &dyn Files, name: &str) -> bool {
        match self.packed_files {
            Some(_) => self.has_file(files, name),
            None => !matches!(unless_absent(files.open(&self.path.with_file_name(name))), Ok(None)),
        }
    }
}

/// The file that `path` stands for: itself, or the manifest or the zip of the mod whose folder it is.
pub(in crate::game) fn file_at(files: &dyn Files, path: &Path) -> Result<PathBuf> {
    let usual = FileKind::Manifest.name();
    // Asking for the usual name is cheaper than listing a mod's files.
    if files.contains(path, usual.as_ref()) {
        return Ok(path.join(usual));
    }
    let missing = || Error::new(ErrorKind::Io, format!("this folder has no {usual}"));
    match Listing::of(files, path) {
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => Ok(path.into()),
        folder => Ok(path.join(manifest_among(folder?.names()).ok_or_else(missing)?)),
    }
}
