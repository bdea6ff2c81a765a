//! Takes the manifest out of a zipped mod. Nothing else in the zip is unpacked.

use super::script::{MANIFEST, read_limited};
use crate::{Error, ErrorKind, Limits, Result};
use std::io::{Read, Seek};
use zip::ZipArchive;

pub(super) struct Manifest {
    pub bytes: Vec<u8>,
    /// The folder inside the zip that holds it, if it is not at the root.
    pub folder: Option<String>,
    /// The files beside it and below, relative to it and with `/` between names.
    pub files: Vec<String>,
}

pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub(super) fn read_manifest(zip: impl Read + Seek, limits: &Limits) -> Result<Manifest> {
    let damaged =
        |error: &dyn std::fmt::Display| Error::new(ErrorKind::Io, format!("cannot read this zip: {error}"));
    let mut archive = ZipArchive::new(zip).map_err(|error| damaged(&error))?;
    let candidates = archive.file_names().enumerate().filter_map(|(index, path)| {
        let path = path.ok()?;
        let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", &path));
        let is_candidate = !folder.contains(['/', '\\']) && name.eq_ignore_ascii_case(MANIFEST);
        is_candidate.then(|| (folder.to_owned(), name != MANIFEST, index))
    });
    let (folder, _, index) =
        candidates.min().ok_or_else(|| Error::new(ErrorKind::Io, format!("this zip has no {MANIFEST}")))?;
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let paths = archive.file_names().filter_map(|path| Some(path.ok()?.replace('\\', "/")));
    let files = paths.filter_map(|path| path.strip_prefix(&prefix).map(String::from)).collect();
    let folder = Some(folder).filter(|folder| !matches!(&**folder, "" | "." | ".."));
    let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
    let size = entry.size();
    match read_limited(entry, size, limits) {
        Ok(bytes) => Ok(Manifest { bytes, folder, files }),
        Err(error) if error.kind() == ErrorKind::Io => Err(damaged(&error)),
        Err(error) => Err(error),
    }
}
