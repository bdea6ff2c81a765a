//! The keys of `modoverrides.lua`, and the mods that they name.
//!
//! The game takes a key for a folder's name, and failing that puts `workshop-` before it. So
//! `"workshop-123"`, `"123"` and `123` all name one mod.
//!
//! Where a constructor repeats the very same key, Lua keeps the last entry and the game sees no
//! other. Different spellings are different keys: the game applies each of them, setting by
//! setting, in the order of `pairs`. Where they disagree, the file does not say which one wins.

use crate::{number, vm::Value};
use std::borrow::Cow;

/// The one top-level key that names no mod.
pub(super) const CLIENT_MODS_DISABLED: &str = "client_mods_disabled";
const WORKSHOP_PREFIX: &str = "workshop-";

fn is_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The folder that a key names when the installed mods are unknown: a bare id is a Workshop mod.
/// All spellings of one mod give the same folder.
pub(super) fn folder(key: &str) -> Cow<'_, str> {
    if is_id(key) { format!("{WORKSHOP_PREFIX}{key}").into() } else { key.into() }
}

/// The installed folder that the game finds for a key, if any.
pub(super) fn resolve(key: &str, is_installed: impl Fn(&str) -> bool) -> Option<String> {
    [key.into(), format!("{WORKSHOP_PREFIX}{key}")].into_iter().find(|folder| is_installed(folder))
}

/// The Workshop id in a key or a folder's name. Ids reach 19 digits, so they stay text.
pub(super) fn workshop_id(key: &str) -> Option<&str> {
    Some(key.strip_prefix(WORKSHOP_PREFIX).unwrap_or(key)).filter(|id| is_id(id))
}

/// The Workshop id of a folder. Unlike a key, a folder named by digits alone is a local mod.
pub(super) fn workshop_id_of_folder(folder: &str) -> Option<&str> {
    workshop_id(folder).filter(|id| id.len() < folder.len())
}

/// The text of a key that may name a mod: a string other than the reserved one, or a number as `..`
/// writes it. That keeps 14 digits, so a longer id names no mod unless it is quoted.
pub(super) fn text(key: Value) -> Option<String> {
    let mut digits = Vec::new();
    let bytes = match key.as_number() {
        Some(id) => {
            number::write(id, &mut digits);
            &digits
        }
        None => key.as_string()?.bytes(),
    };
    (bytes != CLIENT_MODS_DISABLED.as_bytes()).then(|| String::from_utf8_lossy(bytes).into())
}
