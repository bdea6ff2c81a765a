//! The edits that one file can be asked for.

use super::verified::transform;
use crate::{
    Error, Result,
    game::{
        data::merge,
        kind::FileKind,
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

impl From<Vec<u8>> for Edited {
    fn from(source: Vec<u8>) -> Self {
        Self { source, warnings: Vec::new() }
    }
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
    refuse_other_kinds(edit, &options.file_name)?;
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

/// An empty file, or one of comments, would take any edit.
fn refuse_other_kinds(edit: &Edit, file_name: &str) -> Result<()> {
    match (FileKind::of(file_name), edit) {
        (Some(FileKind::Setup | FileKind::ModSettings), Edit::Patch(_)) => {
            Err(Error::refusal("this file is made of calls, and returns no table"))
        }
        // The default name is a manifest's, and a real one returns no table. Saves are refused as such.
        (_, Edit::Patch(_))
        | (
            None
            | Some(FileKind::ModOverrides | FileKind::Manifest | FileKind::Snapshot | FileKind::SaveRecord),
            _,
        ) => Ok(()),
        (Some(FileKind::LevelData | FileKind::Worldgen | FileKind::Setup | FileKind::ModSettings), _) => {
            Err(Error::refusal(modoverrides::WRONG_FILE))
        }
    }
}
