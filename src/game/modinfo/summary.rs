//! What a server needs to know of a mod, which outlives the state that its manifest ran in.

use super::{
    crashes::{self, When},
    info::{Dependency, Scope},
    manifest::{Keys, ROWS, Ran},
    rules,
};
use crate::{
    ErrorKind, Result,
    game::{
        data::{Data, ITEM_COST, ROW_COST, Reader, Scalar, Value, View},
        diagnostics::{Diagnostic, Found, Problem, Problems, Severity},
        kind::FileKind,
        sandbox::{Evaluation, Options, compile},
        source::At,
    },
};
use std::{cell::Cell, path::Path};

pub struct Summary {
    /// The name that players see.
    pub name: String,
    /// What orders mods of one priority: the name, or the folder where that is no string.
    pub sort_name: Vec<u8>,
    pub version: String,
    pub priority: f64,
    pub scope: Scope,
    pub is_dst_compatible: bool,
    pub is_standalone: bool,
    pub dependencies: Vec<Dependency>,
    /// Why the game marks the mod as failed.
    pub failure: Option<Problem>,
    pub crashes: Vec<Crash>,
    pub options: OptionTable,
}

/// A fault in a mod's own files, and what it takes for the server to crash on it.
pub struct Crash {
    pub when: When,
    pub diagnostic: Diagnostic,
}

/// `configuration_options`, or the copy of it that a shard has saved.
#[derive(Default)]
pub struct OptionTable {
    pub is_table: bool,
    /// Whether `#` is above 0. Without that, a saved table takes the place of the manifest's.
    pub has_items: bool,
    /// The rows under any key that have a name, as far as a mod can read them.
    pub rows: Vec<Settable>,
    pub crashes: Vec<Crash>,
}

pub struct Settable {
    pub name: Scalar,
    pub label: String,
    pub is_header: bool,
    pub default: Data,
    /// The values that the game keeps in the row, which a manifest may set too.
    pub saved: Data,
    pub saved_server: Data,
    pub choices: Vec<Data>,
}

impl Summary {
    /// Runs the manifest at `path`. What is kept is paid for from `memory`, which many mods share.
    pub fn read(path: &Path, input: &[u8], options: &Options, memory: &Cell<usize>) -> Result<Self> {
        let ran = Ran::new(input, options);
        if let Some(error) =
            ran.error.as_ref().filter(|it| matches!(it.kind(), ErrorKind::Limit | ErrorKind::Bytecode))
        {
            return Err(error.clone());
        }
        let manifest = ran.manifest();
        let reader = &manifest.reader;
        reader.memory.set(memory.get());
        let mut problems = Problems::for_manifest(options);
        rules::acceptance(&manifest, &mut problems);
        problems.retain(|code| code.severity() == Severity::Error);
        let name = manifest.global("name");
        let version = manifest.global("version");
        reader.keep(2 * name.to_text().len() + version.to_text().len())?;
        let summary = Self {
            name: manifest.text(name)?,
            sort_name: name.bytes().unwrap_or(options.folder_name.as_bytes()).into(),
            version: manifest.version(version)?,
            priority: manifest.priority(),
            scope: manifest.scope(),
            is_dst_compatible: manifest.is_dst_compatible(),
            is_standalone: manifest.global("standalone").as_boolean() == Some(true),
            dependencies: manifest.dependencies()?,
            failure: problems.locate(path, input).into_iter().next().map(|found| found.problem),
            crashes: located(crashes::of_fields(&manifest)?, path, input, options),
            options: OptionTable {
                crashes: located(
                    crashes::of_rows(reader, manifest.global(ROWS), crashes::at_row)?,
                    path,
                    input,
                    options,
                ),
                ..OptionTable::read(reader, manifest.global(ROWS))?
            },
        };
        memory.set(reader.memory.get());
        Ok(summary)
    }
}

impl OptionTable {
    /// Runs a shard's `modconfiguration_FOLDER`.
    pub fn read_saved(path: &Path, input: &[u8], options: &Options, memory: &Cell<usize>) -> Result<Self> {
        let options = &options.for_kind(FileKind::SaveRecord);
        let evaluation = Evaluation::finished(&compile(input, options)?, options)?;
        let reader = &evaluation.reader();
        reader.memory.set(memory.get());
        let rows = evaluation.result().unwrap_or(View::NIL);
        let crashes = located(crashes::of_rows(reader, rows, |_| At::File)?, path, input, options);
        let table = Self { crashes, ..Self::read(reader, rows)? };
        memory.set(reader.memory.get());
        Ok(table)
    }

    fn read<'vm>(reader: &Reader<'vm>, list: View<'vm>) -> Result<Self> {
        let keys = Keys::new(reader);
        let [saved, saved_server] = ["saved", "saved_server"].map(|name| reader.key(name));
        let mut rows = Vec::new();
        for (_, value) in reader.pairs(list, ROW_COST)?.take_while(|(_, row)| row.is_indexable()) {
            let row = keys.row(value);
            let Data::Scalar(name) = reader.copy(row.name)? else { continue };
            let count = row.options.items().count();
            let label = reader.text(row.shown_label())?.unwrap_or_default();
            reader.charge(count.saturating_mul(ITEM_COST))?;
            reader.keep(size_of::<Settable>() + label.len() + count.saturating_mul(size_of::<Data>()))?;
            rows.push(Settable {
                name,
                label: label.into(),
                is_header: keys.is_header(&row),
                default: reader.copy(row.default)?,
                saved: reader.copy(value.get(saved))?,
                saved_server: reader.copy(value.get(saved_server))?,
                choices: row
                    .options
                    .items()
                    .map(|choice| reader.copy(choice.get(keys.data)))
                    .collect::<Result<_>>()?,
            });
        }
        let has_items = list.as_table().is_some_and(|list| list.length() > 0);
        Ok(Self { is_table: list.is_table(), has_items, rows, crashes: Vec::new() })
    }
}

/// Each is placed by itself, so that it keeps its condition. A manifest has at most ten.
fn located(found: Vec<(When, Found)>, path: &Path, input: &[u8], options: &Options) -> Vec<Crash> {
    let locate = |(when, found)| {
        let mut problems = Problems::for_manifest(options);
        problems.add_found(found);
        Some(Crash { when, diagnostic: problems.locate(path, input).pop()? })
    };
    found.into_iter().filter_map(locate).collect()
}
