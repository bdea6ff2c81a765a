//! The edits that one file can be asked for.

use super::verified::transform;
use crate::{
    Result,
    game::{
        data::merge,
        modinfo,
        modoverrides::{self, NewValue, key::Folders},
        sandbox::Options,
    },
};
use serde_json::{Map, Value as Json};
use std::collections::BTreeMap;

/// A change to a file. A mod is named by its Workshop id, with or without `workshop-`, or by its folder.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Applies a JSON merge patch (RFC 7386), which must be an object or an array.
    Patch(Json),
    /// Sets `enabled = true` for these mods, and adds those that are not listed.
    Enable(Vec<String>),
    /// Sets `enabled = false` for these mods, and adds those that are not listed.
    Disable(Vec<String>),
    /// Removes every entry of these mods.
    Remove(Vec<String>),
    /// Gives options of a mod new values. `null` removes one, which restores its default.
    Set {
        /// The mod.
        id: String,
        /// The values by the names of the options.
        values: Map<String, Json>,
    },
    /// As `Set`, with the manifest's own names and values, also those that JSON cannot carry.
    Choose {
        /// The mod.
        id: String,
        /// Its manifest.
        manifest: Vec<u8>,
        /// The language that the form was built in. Without it, the edit is refused if that matters.
        locale: Option<String>,
        /// From a row's position in [`Info`](crate::game::Info) to its choice's. `None` restores the default.
        choices: BTreeMap<usize, Option<usize>>,
    },
}

/// The result of a successful [`apply`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edited {
    /// The new text. It equals the old if there was nothing to change.
    pub source: Vec<u8>,
    /// Where the edit may not do what its author expects.
    pub warnings: Vec<String>,
}

/// Makes an edit to `source`, which is read with the `data` profile. An empty source is an empty table.
///
/// The error is [`Refused`](crate::ErrorKind::Refused) if no change to the text gives exactly the wanted value.
pub fn apply(source: &[u8], edit: &Edit, options: &Options) -> Result<Edited> {
    apply_among(source, edit, &Folders::default(), options)
}

/// As [`apply`], where the installed mods are known.
pub(crate) fn apply_among(
    source: &[u8],
    edit: &Edit,
    folders: &Folders,
    options: &Options,
) -> Result<Edited> {
    let mut warnings = Vec::new();
    let settings: Vec<_> = match edit {
        Edit::Set { values, .. } => values.iter().map(|(name, json)| NewValue::Json(name, json)).collect(),
        Edit::Choose { id, manifest, locale, choices } => {
            let options = &Options { folder_name: folders.intended(id)?, ..options.clone() };
            let chosen = modinfo::chosen(manifest, choices, locale.as_deref(), options)?;
            chosen.into_iter().map(|(name, value)| NewValue::Exact(name, value)).collect()
        }
        Edit::Patch(_) | Edit::Enable(_) | Edit::Disable(_) | Edit::Remove(_) => Vec::new(),
    };
    let source = transform(source, options, &mut |old| match edit {
        Edit::Patch(patch) => merge::patched(old, patch, options.encoding),
        Edit::Enable(ids) => modoverrides::switched(old, ids, folders, true),
        Edit::Disable(ids) => modoverrides::switched(old, ids, folders, false),
        Edit::Remove(ids) => modoverrides::without(old, ids, folders, &mut warnings),
        Edit::Set { id, .. } | Edit::Choose { id, .. } => {
            modoverrides::configured(old, id, folders, &settings, options.encoding, &mut warnings)
        }
    })?;
    Ok(Edited { source, warnings })
}
