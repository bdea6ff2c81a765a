//! Takes the manifest out of a zipped mod. Nothing else in the zip is unpacked.

use crate::{
    Error, ErrorKind, Limits, Result,
    game::{
        input::{Stream, Zip},
        kind::FileKind,
    },
};

const MANIFEST: &str = FileKind::Manifest.name();

pub struct Packed {
    pub bytes: Vec<u8>,
    /// The folder inside the zip that holds it, if it is not at the root.
    pub folder: Option<String>,
    /// The files beside it and below, relative to it and with `/` between names.
    pub files: Vec<String>,
}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub fn unpack(zip: Stream, limits: &Limits) -> Result<Packed> {
    let mut zip = Zip::open(zip)?;
    let candidates = zip.names().filter_map(|path| {
        let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", &path));
        let is_candidate = !folder.contains(['/', '\\']) && name.eq_ignore_ascii_case(MANIFEST);
        is_candidate.then(|| (folder.to_owned(), name != MANIFEST, path.clone()))
    });
    let missing = || Error::new(ErrorKind::Io, format!("this zip has no {MANIFEST}"));
    let (folder, _, path) = candidates.min().ok_or_else(missing)?;
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let files = zip
        .names()
        .filter_map(|path| path.replace('\\', "/").strip_prefix(&prefix).map(String::from))
        .collect();
    let folder = Some(folder).filter(|folder| !matches!(&**folder, "" | "." | ".."));
    Ok(Packed { bytes: zip.read(&path, limits)?.ok_or_else(missing)?, folder, files })
}
