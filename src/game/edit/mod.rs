//! Edits a file that returns a table, and changes only the bytes that it must.
//!
//! ```
//! use dstlua::game::{Options, edit::{self, Edit}};
//!
//! let source = b"return {\n\t[123] = { enabled=false }, -- Lantern\n}\n";
//! let edited = edit::apply(source, &Edit::Enable(vec!["workshop-123".into()]), &Options::default())?;
//! assert_eq!(edited.source, b"return {\n\t[123] = { enabled=true }, -- Lantern\n}\n");
//! # Ok::<(), dstlua::Error>(())
//! ```
//!
//! Every edit takes the same steps. The file is run for its value (`data`). The edit turns that into
//! the wanted value (`merge`, `mods`). The text is changed where the two differ (`reconcile`). The new
//! text is run, and is refused unless it gives the wanted value.

mod data;
mod layout;
mod literal;
mod merge;
mod mods;
mod places;
mod reconcile;

use super::{Options, Profile, tree::parse};
use crate::{Error, ErrorKind, Result};
use data::Data;
use reconcile::Pass;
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
/// The error is [`ErrorKind::Refused`] if no change to the text gives exactly the wanted value.
pub fn apply(source: &[u8], edit: &Edit, options: &Options) -> Result<Edited> {
    let options = &Options { profile: Some(Profile::Data), ..options.clone() };
    let old = data::evaluate(source, options)?;
    let tree = parse(source, options)?;
    let old = match old {
        Data::Table(_) => old,
        _ if tree.statements().next().is_none() => data::Table::default().into(),
        _ => return Err(refusal("the file does not return a table")),
    };
    let mut warnings = Vec::new();
    let wanted = match edit {
        Edit::Patch(patch) => merge::patched(&old, patch, options.encoding)?,
        Edit::Enable(ids) => mods::switched(&old, ids, true)?,
        Edit::Disable(ids) => mods::switched(&old, ids, false)?,
        Edit::Remove(ids) => mods::without(&old, ids, &mut warnings)?,
        Edit::Set { id, values } => mods::configured(&old, id, values, options.encoding, &mut warnings)?,
    };
    if wanted == old {
        return Ok(Edited { source: source.into(), warnings });
    }
    let (mut source, has_removals) = reconcile::rewrite(&tree, &old, &wanted, Pass::Write)?;
    drop(tree);
    if has_removals {
        source = reconcile::rewrite(&parse(&source, options)?, &old, &wanted, Pass::Remove)?.0;
    }
    confirm(&source, &wanted, options)?;
    Ok(Edited { source, warnings })
}

fn confirm(source: &[u8], wanted: &Data, options: &Options) -> Result<()> {
    match data::evaluate(source, options) {
        Ok(found) if found == *wanted => Ok(()),
        Ok(found) => Err(refusal(format!(
            "the file's own code would give {} another value than the one wanted",
            found.path_to_difference(wanted)
        ))),
        Err(error) if error.kind() == ErrorKind::Limit => Err(error),
        Err(error) => Err(refusal(format!("the new text would not load: {}", error.message()))),
    }
}

fn refusal(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Refused, format!("cannot edit: {reason}"))
}
