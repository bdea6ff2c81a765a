//! The edits that one file can be asked for.

use super::verified::transform;
use crate::{
    Result,
    game::{data::merge, modoverrides, sandbox::Options},
};
use serde_json::{Map, Value as Json};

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
    let mut warnings = Vec::new();
    let source = transform(source, options, &mut |old| match edit {
        Edit::Patch(patch) => merge::patched(old, patch, options.encoding),
        Edit::Enable(ids) => modoverrides::switched(old, ids, true),
        Edit::Disable(ids) => modoverrides::switched(old, ids, false),
        Edit::Remove(ids) => modoverrides::without(old, ids, &mut warnings),
        Edit::Set { id, values } => {
            modoverrides::configured(old, id, values, options.encoding, &mut warnings)
        }
    })?;
    Ok(Edited { source, warnings })
}
