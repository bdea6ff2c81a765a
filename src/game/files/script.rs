//! Reads the file that a path stands for.

use super::archive;
use crate::{Chunk, Error, ErrorKind, Limits, Result, game::Options};
use std::{
    ffi::OsStr,
    fs::{self, File, Metadata},
    io::Read,
    path::{Component, Path, PathBuf},
};

pub(super) const MANIFEST: &str = "modinfo.lua";
/// The folders that Steam keeps Workshop items in: for Don't Starve Together, and for Don't Starve.
const WORKSHOP_FOLDERS: [&str; 2] = ["322330", "219740"];

/// Source or bytecode, with what its place on disk says about it.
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
    pub(super) packed_files: Option<Vec<String>>,
}

impl Script {
    /// Reads a file, a mod's folder or a mod's zip.
    pub fn read(path: &Path, limits: &Limits) -> Result<Self> {
        let metadata = fs::symlink_metadata(path)?;
        if metadata.is_dir() || (metadata.is_symlink() && path.is_dir()) {
            let missing = || Error::new(ErrorKind::Io, format!("this folder has no {MANIFEST}"));
            let (manifest, metadata) = super::find::manifest_in(path)?.ok_or_else(missing)?;
            return Self::read_manifest(&manifest, metadata, limits);
        } else if path.file_name().is_some_and(is_manifest_name) {
            return Self::read_manifest(path, metadata, limits);
        }
        Self::read_file(path, limits)
    }

    /// Reads a stream, such as standard input.
    pub fn read_stream(stream: impl Read, limits: &Limits) -> Result<Self> {
        let bytes = read_limited(stream, 0, limits)?;
        let mut script = Self {
            path: "-".into(),
            bytes,
            file_name: "stdin".into(),
            folder_name: "mod".into(),
            packed_files: Some(Vec::new()),
        };
        if archive::is_zip(&script.bytes) {
            script.take_from_zip(archive::read_manifest(std::io::Cursor::new(&script.bytes), limits)?);
        }
        Ok(script)
    }

    /// Reads a file that came with a mod, and so may be anything. `metadata` is that of the path
    /// itself, not of where it leads.
    pub(super) fn read_manifest(path: &Path, mut metadata: Metadata, limits: &Limits) -> Result<Self> {
        if metadata.is_symlink() {
            let folder =
                std::path::absolute(path)?.parent().map(fs::canonicalize).transpose()?.unwrap_or_default();
            if !fs::canonicalize(path)?.starts_with(folder) {
                return Err(Error::new(ErrorKind::Io, "this is a link that leads out of the mod's folder"));
            }
            metadata = fs::metadata(path)?;
        }
        if !metadata.is_file() {
            return Err(irregular_file().into());
        }
        Self::from_file(path, File::open(path)?, Some(metadata.len()), limits)
    }

    fn read_file(path: &Path, limits: &Limits) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Self::from_file(path, file, metadata.is_file().then_some(metadata.len()), limits)
    }

    /// `size` is that of a regular file.
    fn from_file(path: &Path, mut file: File, size: Option<u64>, limits: &Limits) -> Result<Self> {
        // A zip may be far larger than the limit, which then applies to the manifest inside.
        let is_too_large = size.is_some_and(|size| size > limits.source as u64);
        // Asking for no more than the size saves the read that would find the end.
        let wanted = if is_too_large { 4 } else { size.filter(|&size| size > 0).unwrap_or(u64::MAX) };
        let bytes = read_limited(
            (&mut file).take(wanted),
            size.unwrap_or(0),
            &Limits { source: limits.source.max(4), ..*limits },
        )?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let mut script =
            Self { path: path.into(), bytes, file_name, folder_name: folder_name(path), packed_files: None };
        if archive::is_zip(&script.bytes) || is_legacy_name(script.file_name.as_ref()) {
            if !is_legacy_name(script.file_name.as_ref()) && !script.folder_name.starts_with("workshop-") {
                script.folder_name = path.file_stem().unwrap_or_default().to_string_lossy().into();
            }
            script.take_from_zip(match size {
                Some(_) if is_too_large => archive::read_manifest(std::io::BufReader::new(file), limits)?,
                _ => archive::read_manifest(std::io::Cursor::new(&script.bytes), limits)?,
            });
        } else if is_too_large {
            return Err(Error::source_limit(limits));
        }
        Ok(script)
    }

    fn take_from_zip(&mut self, manifest: archive::Manifest) {
        (self.bytes, self.file_name) = (manifest.bytes, MANIFEST.into());
        self.packed_files = Some(manifest.files);
        if let Some(folder) = manifest.folder.filter(|_| !self.folder_name.starts_with("workshop-")) {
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
}

pub(super) fn irregular_file() -> std::io::Error {
    std::io::Error::other("this is not a regular file")
}

pub(super) fn is_manifest_name(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(MANIFEST)
}

/// Steam's name for an old Workshop item, which is a zip.
pub(super) fn is_legacy_name(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(b"_legacy.bin")
}

/// Reads up to the source limit, and no more than one byte past it.
pub(super) fn read_limited(stream: impl Read, expected: u64, limits: &Limits) -> Result<Vec<u8>> {
    let most = (limits.source as u64).saturating_add(1);
    let mut bytes = Vec::with_capacity(expected.min(most).min(1 << 26) as usize + 1);
    stream.take(most).read_to_end(&mut bytes)?;
    if bytes.len() > limits.source { Err(Error::source_limit(limits)) } else { Ok(bytes) }
}

/// What the game calls the folder that holds `file`. Links are not resolved, as the game sees their names.
pub(super) fn folder_name(file: &Path) -> String {
    fn last_two(file: &Path) -> Option<(&OsStr, &OsStr)> {
        match [1, 2].map(|up| file.components().nth_back(up)) {
            [Some(Component::Normal(name)), Some(Component::Normal(parent))] => Some((name, parent)),
            [Some(Component::Normal(name)), Some(Component::RootDir)] => Some((name, OsStr::new(""))),
            _ => None,
        }
    }
    let name_of = |(name, parent): (&OsStr, &OsStr)| {
        let is_item = WORKSHOP_FOLDERS.iter().any(|app| parent == *app)
            && name.as_encoded_bytes().iter().all(u8::is_ascii_digit);
        format!("{}{}", if is_item { "workshop-" } else { "" }, name.to_string_lossy())
    };
    last_two(file).map(name_of).unwrap_or_else(|| {
        let mut whole = PathBuf::new();
        for component in std::path::absolute(file).unwrap_or_default().components() {
            if component == Component::ParentDir { _ = whole.pop() } else { whole.push(component) }
        }
        last_two(&whole).map_or("mod".into(), name_of)
    })
}
