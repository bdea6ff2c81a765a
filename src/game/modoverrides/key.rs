//! The keys of `modoverrides.lua`, and the mods that they name.
//!
//! The game takes a key for a folder's name, and failing that puts `workshop-` before it. So
//! `"workshop-123"`, `"123"` and `123` all name one mod, unless a local mod's folder is called `123`.
//!
//! Where a constructor repeats the very same key, Lua keeps the last entry and the game sees no
//! other. Different spellings are different keys: the game applies each of them, setting by
//! setting, in the order of `pairs`. Where they disagree, the file does not say which one wins.

use crate::{
    Error, Result,
    game::{
        data::{Scalar, Value},
        modinfo::{WORKSHOP_PREFIX, is_workshop_id},
    },
};
use std::collections::HashSet;

/// The one top-level key that names no mod.
pub const CLIENT_MODS_DISABLED: &str = "client_mods_disabled";
/// What copying from a web page adds: a zero-width space, marks of direction, and a byte order mark.
const INVISIBLE: [char; 4] = ['\u{200B}', '\u{200E}', '\u{200F}', '\u{FEFF}'];

/// The text of a key that may name a mod: a string other than the reserved one, or a number as `..`
/// writes it. That keeps 14 digits, so a longer id names no mod unless it is quoted.
pub fn text(key: &Scalar) -> Option<String> {
    let bytes = key.to_text();
    (key.is_text() && *bytes != *CLIENT_MODS_DISABLED.as_bytes())
        .then(|| String::from_utf8_lossy(&bytes).into())
}

/// The folders of the installed mods, which decide what a key names. By default none is known.
#[derive(Default)]
pub struct Folders<'a>(pub HashSet<&'a str>);

impl Folders<'_> {
    /// The folder that the game finds for a key. If it finds none, a bare id is a Workshop mod.
    /// All spellings of one mod give the same folder.
    pub fn named(&self, key: &str) -> String {
        let prefixed = format!("{WORKSHOP_PREFIX}{key}");
        let is_short = !self.0.contains(key) && (is_workshop_id(key) || self.0.contains(&*prefixed));
        if is_short { prefixed } else { key.into() }
    }

    /// The folder that someone means by `id`, which may have been pasted with blanks around it.
    pub fn intended(&self, id: &str) -> Result<String> {
        let trim = |text| str::trim_matches(text, |it: char| it.is_whitespace() || INVISIBLE.contains(&it));
        let name = trim(id);
        if let Some(id) = name.strip_prefix(WORKSHOP_PREFIX).map(trim).filter(|id| is_workshop_id(id)) {
            return Ok(format!("{WORKSHOP_PREFIX}{id}"));
        }
        let is_path = |character: char| matches!(character, '/' | '\\') || character.is_control();
        let is_list_of_ids =
            name.contains([' ', ',']) && name.chars().all(|it| it.is_ascii_digit() || " ,".contains(it));
        if name.is_empty() || name == CLIENT_MODS_DISABLED || name.contains(is_path) || is_list_of_ids {
            return Err(Error::refusal(format_args!(
                "{id:?} is not a Workshop id or the name of a mod's folder"
            )));
        }
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::refusal(format_args!(
                "the name of the folder {id:?} is not UTF-8; rename it"
            )));
        }
        Ok(self.named(name))
    }
}
