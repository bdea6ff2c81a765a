//! The fields of a manifest that the server uses without looking at their types.

use super::manifest::{Keys, Manifest, ROWS};
use crate::{
    ErrorKind, Result,
    game::{
        data::{ITEM_COST, ROW_COST, Reader, Scalar, Value, View},
        diagnostics::{Code, Found},
        source::At,
    },
};

pub const API_VERSION: f64 = 10.0;

/// What it takes for a fault to crash the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// Every manifest in the mods folder is run at each start.
    Installed,
    /// The mod is in the load order.
    Loaded,
    /// `modoverrides.lua` turns it on, even if a standalone mod keeps it from loading.
    Enabled,
    /// It is on, and all players need it, so they are sent its options.
    SentToPlayers,
    /// Any of its options is set.
    Configured,
}

impl When {
    fn consequence(self) -> &'static str {
        match self {
            Self::Installed => "which crashes the server at start, even with the mod disabled",
            Self::Loaded | Self::Enabled => "which crashes a server that enables the mod",
            Self::SentToPlayers => "which crashes the server when it sends the options to a player",
            Self::Configured => "which crashes the server once any of the mod's options is set",
        }
    }

    fn crash(self, code: Code, at: At, fault: impl std::fmt::Display, remedy: &str) -> (Self, Found) {
        let message = format!("{fault}, {}; {remedy}", self.consequence());
        (self, Found { code, at, message, is_fatal: true })
    }
}

/// The first fault of each field.
pub fn of_fields<'vm>(manifest: &Manifest<'vm>) -> Result<Vec<(When, Found)>> {
    let reader = &manifest.reader;
    let mut found = Vec::new();
    let mut crash = |when: When, subject: &str, name: &'static str, value, expected: &str| {
        let fault = format_args!("{subject}`{name}` is {}", reader.quoted(value));
        found.push(when.crash(
            Code::WrongFieldType,
            At::global(name),
            fault,
            &format!("it must be {expected}"),
        ));
    };
    let is_wrong_table = |value: View| value.is_truthy() && !value.is_table();
    let is_wrong_text = |value: View| value.is_truthy() && !value.is_text();

    let api_version = manifest.global(manifest.api_version_name());
    if manifest.error.is_none() && !api_version.is_nil() && api_version.number().is_none() {
        crash(When::Installed, "", manifest.api_version_name(), api_version, "a number");
    }
    if is_wrong_text(manifest.global("name")) {
        // The log names a mod when it loads, and also when it fails for these two reasons.
        let is_logged = match manifest.error {
            Some(error) => error.kind() == ErrorKind::Runtime,
            None => api_version.number().is_some_and(|version| version > API_VERSION),
        };
        crash(
            if is_logged { When::Installed } else { When::Loaded },
            "",
            "name",
            manifest.global("name"),
            "a string",
        );
    }
    if is_wrong_text(manifest.global("version")) {
        crash(When::Installed, "", "version", manifest.global("version"), "a string");
    }
    for (name, value) in ["icon_atlas", "icon"].into_iter().zip(manifest.icon_names().into_iter().flatten()) {
        if !value.is_text() {
            crash(When::Installed, "", name, value, "a string");
        }
    }
    let tags = manifest.global("server_filter_tags");
    if !tags.is_nil() && !tags.is_table() {
        crash(When::Enabled, "", "server_filter_tags", tags, "a table");
    }

    let dependencies = manifest.dependency_list();
    let workshop = reader.key("workshop");
    if is_wrong_table(dependencies) {
        crash(When::Installed, "", "mod_dependencies", dependencies, "a table");
    } else if let Some(entry) = dependencies.items().find(|entry| !entry.is_table()) {
        crash(When::Installed, "an item of ", "mod_dependencies", entry, "a table");
    } else if let Some(id) =
        dependencies.items().map(|entry| entry.get(workshop)).find(|&id| is_wrong_text(id))
    {
        crash(When::Installed, "a `workshop` in ", "mod_dependencies", id, "a string");
    }

    let modes = manifest.global("game_modes");
    let fault_of = |mode: View<'vm>| {
        let [name, settings] = ["name", "settings"].map(|field| reader.field(mode, field));
        let faults = [
            (!mode.is_table(), "an item of ", mode, "a table"),
            (!name.is_key(), "a `name` in ", name, "a string"),
            (is_wrong_table(settings), "a `settings` in ", settings, "a table"),
        ];
        faults.into_iter().find(|fault| fault.0)
    };
    if is_wrong_table(modes) {
        crash(When::Installed, "", "game_modes", modes, "a table");
    } else if let Some((_, subject, value, expected)) =
        reader.pairs(modes, ROW_COST)?.find_map(|(_, mode)| fault_of(mode))
    {
        crash(When::Installed, subject, "game_modes", value, expected);
    }
    Ok(found)
}

/// The first row of each kind that the server trips over. It goes through rows under any key.
pub fn of_rows<'vm>(
    reader: &Reader<'vm>,
    rows: View<'vm>,
    at: fn(Scalar) -> At,
) -> Result<Vec<(When, Found)>> {
    let keys = Keys::new(reader);
    let crash = |when: When, key, fault: &dyn std::fmt::Display, remedy| {
        when.crash(
            Code::BadRow,
            at(At::key(key)),
            format_args!("row {} of the options {fault}", reader.quoted(key)),
            remedy,
        )
    };
    let mut found = Vec::new();
    if let Some((key, row)) = reader.pairs(rows, ITEM_COST)?.find(|(_, row)| !row.is_indexable()) {
        found.push(crash(
            When::Configured,
            key,
            &format_args!("is {}", reader.quoted(row)),
            "it must be a table",
        ));
    }
    if let Some((key, _)) = reader.pairs(rows, ITEM_COST)?.find(|&(_, row)| !keys.name(row).is_key()) {
        found.push(crash(When::SentToPlayers, key, &"has no `name`", "give it one, if only \"\""));
    }
    Ok(found)
}

pub fn at_row(key: Scalar) -> At {
    At::Global(ROWS, vec![key])
}
