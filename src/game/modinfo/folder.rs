//! The names of a mod's folder and of its manifest.

use crate::game::{input::absolute, kind::FileKind};
use std::{
    ffi::OsStr,
    path::{Component, Path},
};

pub const WORKSHOP_PREFIX: &str = "workshop-";
/// The folders that Steam keeps Workshop items in: for Don't Starve Together, and for Don't Starve.
pub const WORKSHOP_FOLDERS: [&str; 2] = ["322330", "219740"];

/// Ids reach 19 digits, so they stay text.
pub fn is_workshop_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The Workshop id of a folder. One that is named by digits alone is a local mod.
pub fn workshop_id(folder: &str) -> Option<&str> {
    folder.strip_prefix(WORKSHOP_PREFIX).filter(|id| is_workshop_id(id))
}

fn is_manifest_name(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(FileKind::Manifest.name())
}

/// Steam's name for an old Workshop item, which is a zip.
pub fn is_legacy_name(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(b"_legacy.bin")
}

/// Whether a file of this name makes its folder a mod.
pub fn makes_a_mod(name: &OsStr) -> bool {
    is_manifest_name(name) || is_legacy_name(name)
}

/// Of the names in a folder, the manifest or else the zip that makes it a mod.
pub fn manifest_among<'a>(names: impl Iterator<Item = &'a OsStr>) -> Option<&'a OsStr> {
    names.filter(|name| makes_a_mod(name)).max_by_key(|name| (is_manifest_name(name), *name))
}

/// What the game calls the folder that holds `file`. Links are not resolved, as the game sees their names.
pub fn folder_name(file: &Path) -> String {
    fn last_two(file: &Path) -> [Option<&OsStr>; 2] {
        [1, 2].map(|up| match file.components().nth_back(up) {
            Some(Component::Normal(name)) => Some(name),
            _ => None,
        })
    }
    let whole;
    let mut names = last_two(file);
    if names.contains(&None) {
        whole = absolute(file);
        names = last_two(&whole);
    }
    let [Some(name), parent] = names else { return "mod".into() };
    let is_item = WORKSHOP_FOLDERS.iter().any(|app| parent.is_some_and(|parent| parent == *app))
        && name.as_encoded_bytes().iter().all(u8::is_ascii_digit);
    format!("{}{}", if is_item { WORKSHOP_PREFIX } else { "" }, name.to_string_lossy())
}
